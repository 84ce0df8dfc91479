#include "driver/commands/commands.h"

namespace hasten::driver {

int inspectCommand(const Options&) { throw Failure("`hasten inspect` is not implemented yet"); }

} // namespace hasten::driver
