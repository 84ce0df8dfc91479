// One function for each command. Each returns the exit status, or throws Failure.
#pragma once

#include "driver/options.h"

namespace hasten::driver {

/// Does not return once the program has started.
int runCommand(const Options& options);
int buildCommand(const Options& options);
int emitCommand(const Options& options);
int bindHeaderCommand(const Options& options);
int kernelBuildCommand(const Options& options);
int kernelRunCommand(const Options& options);
int kernelSymbolizeCommand(const Options& options);
int explainCommand(const Options& options);
int inspectCommand(const Options& options);
int checkCommand(const Options& options);
int convertCommand(const Options& options);
int migrateCommand(const Options& options);
int fmtCommand(const Options& options);
int lintCommand(const Options& options);
int lspCommand(const Options& options);
int testCommand(const Options& options);
int doctorCommand(const Options& options);
int cacheStatusCommand(const Options& options);
int cacheCleanCommand(const Options& options);
int cacheGcCommand(const Options& options);
int cleanCommand(const Options& options);

} // namespace hasten::driver
