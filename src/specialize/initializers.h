#pragma once

#include "specialize/classes.h"

namespace hasten::specialize {

/// The fields that `__init__` is sure to have set before anything else can see the instance. They need no
/// room for "not set", and reading them needs no test.
std::set<std::string> certainFields(Program& program, const Classes& classes, ClassBody cls);

} // namespace hasten::specialize
