// One call of a compiled gradient. They take turns, as they share a tape and each library has one heap.
#pragma once

#include "driver/gradients/forms.h"

namespace hasten::driver::gradients {

using Entry = int64_t (*)(HastenGradCall*);

class Session {
public:
  /// Waits, without the GIL, for another thread's. Throws GiveUp within one of this thread's.
  Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Forgets what was put in before.
  Input& freshInput(size_t count);
  /// Runs both sweeps on the input, and gives the function's value. Throws GiveUp, or py::Raised for what a
  /// signal's handler has raised. Nothing if the tape has had to grow, and the input has to be given again.
  std::optional<double> run(Entry entry);
};

} // namespace hasten::driver::gradients
