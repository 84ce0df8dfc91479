// Native functions have no frames, yet a callee may ask who called it: to place a warning, to fill in a log
// record, or to give a new class its `__module__`.
#pragma once

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

/// While it lives, the thread's newest frame is one that stands at `hasten_site`. Make it before anything
/// else in an operation can run Python code, which would change that variable.
class StandIn {
public:
  StandIn();
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn();

private:
  struct Spare* spare_ = nullptr;
  PyThreadState* thread_;
  Frame* hidden_;
};

} // namespace hasten::runtime
