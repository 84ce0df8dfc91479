#pragma once

#include "driver/python.h"

#include <csignal>

namespace hasten::driver {

/// Undoes, when it ends, what our own use of the interpreter would show the program that runs next.
class Traceless {
public:
  Traceless();
  Traceless(const Traceless&) = delete;
  Traceless& operator=(const Traceless&) = delete;
  ~Traceless();

private:
  py::Object modules_;
  py::Object importers_;
  int recursionLimit_;
  struct sigaction onInterrupt_{};
};

} // namespace hasten::driver
