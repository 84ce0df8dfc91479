#pragma once

#include "ir/ir.h"
#include "lower/c_library.h"

namespace hasten::specialize {

/// The parameters, with names that C allows, and the result. It has no symbol and no function.
ir::Export signatureInC(const CFunction& function);

} // namespace hasten::specialize
