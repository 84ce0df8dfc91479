#pragma once

#include "specialize/body.h"
#include "specialize/classes.h"

namespace hasten::specialize {

/// The fields that `__init__` is sure to have set before anything else can see the instance. They need no
/// room for "not set", and reading them needs no test.
std::set<std::string> certainFields(Program& program, const Classes& classes, ClassBody cls);

/// For an `__init__` that only copies parameters into attributes of the first: which one each attribute gets.
std::optional<std::map<std::string, size_t>> copiedParameters(const Body& body,
                                                              const ir::ConstantPool& constants);

} // namespace hasten::specialize
