#pragma once

#include "driver/artifact.h"

namespace hasten::driver {

/// Has Python's own import system run compiled code for the modules in `program`, the main one included if
/// `runpy` is going to ask for it. Does nothing when there are none.
void serveCompiledModules(LoadedProgram program);

} // namespace hasten::driver
