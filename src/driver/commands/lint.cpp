#include "driver/commands/commands.h"

namespace hasten::driver {

int lintCommand(const Options&) { throw Failure("`hasten lint` is not implemented yet"); }

} // namespace hasten::driver
