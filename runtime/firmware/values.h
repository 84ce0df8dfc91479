// Between values as C lays them out and as messages hold them.
#pragma once

#include "runtime/firmware/link.h"

namespace hasten::firmware {

void putValue(Message& message, const char* tag, const void* value);

/// How many bytes the lists, arrays and strings within the value at the start of the stream need.
size_t roomInside(const char* tag, Received stream);
/// Those go in `room`.
void layOut(const char* tag, Received stream, void* value, void* room);

/// What follows the colon.
const char* resultTagOf(const char* tag);

} // namespace hasten::firmware
