#include "driver/commands/commands.h"

namespace hasten::driver {

int lspCommand(const Options&) { throw Failure("`hasten lsp` is not implemented yet"); }

} // namespace hasten::driver
