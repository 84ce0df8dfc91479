// A library as one header, which any number of a program's files may include, along with other such headers.
#pragma once

#include "backend/c/source_unit.h"

namespace hasten::backend::c {

/// The library's ordinary header, with its functions `static inline`.
std::string inlineInterface(const std::string& header);

/// Makes each function of the code `static inline`, and each variable weak, so that a program has one of it.
/// The runtime's names get the library's in front.
std::string inlineCode(const SourceUnit& unit, const std::string& code);

} // namespace hasten::backend::c
