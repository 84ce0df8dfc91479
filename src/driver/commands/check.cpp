#include "driver/commands/commands.h"

namespace hasten::driver {

int checkCommand(const Options&) { throw Failure("`hasten check` is not implemented yet"); }

} // namespace hasten::driver
