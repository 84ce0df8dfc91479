#pragma once

#include "driver/bind/bindings.h"
#include "driver/bind/libclang.h"

#include <map>

namespace hasten::driver {

/// Those of the macros `names` that stand for one number at the end of the header, with the value that C
/// gives each. `parsed` is the header, as read with `flags`.
std::map<std::string, Bindings::Constant> numericMacros(const std::vector<std::string>& names,
                                                        const clang::ParsedFile& parsed,
                                                        const std::string& header,
                                                        const std::vector<std::string>& flags);

} // namespace hasten::driver
