#include "driver/commands/commands.h"

namespace hasten::driver {

int fmtCommand(const Options&) { throw Failure("`hasten fmt` is not implemented yet"); }

} // namespace hasten::driver
