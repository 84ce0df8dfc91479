#pragma once

#include <cstdint>

namespace hasten {

/// Where an awaited value comes from, which the error for a wrong one says. The first three are the arguments
/// of GET_AWAITABLE.
enum class Awaited : uint8_t { Expression, Enter, Exit, Next };

} // namespace hasten
