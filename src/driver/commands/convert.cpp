#include "driver/commands/commands.h"

namespace hasten::driver {

int convertCommand(const Options&) { throw Failure("`hasten convert` is not implemented yet"); }
int migrateCommand(const Options&) { throw Failure("`hasten migrate` is not implemented yet"); }

} // namespace hasten::driver
