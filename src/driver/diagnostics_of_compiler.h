// The diagnostics that come from the specializer's report.
#pragma once

#include "check/contracts/contracts.h"
#include "driver/options.h"

namespace hasten::driver {

/// Those for the file's own functions, not yet settled. It loads the compiler only if there is something to
/// ask.
check::Diagnostics diagnosticsOfCompiler(const std::string& file, const check::CompilerContracts& contracts,
                                         bool wantsRemarks, const Options& options);

} // namespace hasten::driver
