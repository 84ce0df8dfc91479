#pragma once

#include <stdexcept>

namespace hasten {

/// What was asked for cannot be built, through no fault of the compiler. The message is for the user.
class Refusal : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

} // namespace hasten
