// RPCs, and exceptions in both directions.
#pragma once

#include "runtime/firmware/link.h"

namespace hasten::firmware {

enum class ExceptionId : uint32_t { RtioUnderflow = 0, RtioOverflow = 1, TimeoutError = 16, ValueError = 18 };

/// The kernel sees it when the current call returns.
void raise(ExceptionId id, const char* message, int64_t first = 0, int64_t second = 0, int64_t third = 0);
/// False if the host has answered with an exception, which is then raised.
bool awaitAnswer(Received& answer);
/// Forgets what the last kernel has left unfinished.
void resetCalls();

} // namespace hasten::firmware
