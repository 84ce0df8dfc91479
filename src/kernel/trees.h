// The pieces of syntax that a kernel's program is made of.
#pragma once

#include "kernel/host.h"
#include "lower/line_map.h"

namespace hasten::kernel {

using syntax::expressionAt;
using syntax::Kind;
using syntax::Node;
using syntax::nodeOf;
using syntax::Nodes;
using syntax::parseStatements;
using syntax::statementAt;

/// A call of the builtin on the value, and then on constant strings.
Object callOn(const std::string& name, const Object& value, const std::vector<std::string>& texts, Span span);

} // namespace hasten::kernel
