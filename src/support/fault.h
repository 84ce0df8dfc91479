#pragma once

#include <stdexcept>
#include <string>

namespace hasten {

/// A bug in Hasten, never in the user's program. `run` reports it in one note and runs the Python.
class InternalFault : public std::logic_error {
public:
  using std::logic_error::logic_error;
};

[[noreturn]] inline void fault(const std::string& message) { throw InternalFault(message); }

} // namespace hasten

#define HASTEN_ASSERT(condition, message) ((condition) ? void() : ::hasten::fault(message))
