#pragma once

#include <cstdint>

namespace hasten::runtime {

enum class Operator : int64_t {
#define OPERATOR(Name, text, symbol) Name,
#include "runtime/operators.def"
#undef OPERATOR
};

} // namespace hasten::runtime
