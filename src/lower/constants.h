// Converts between Python's literal values and the IR's constants.
#pragma once

#include "ir/constants.h"
#include "syntax/python.h"

namespace hasten::lower {

/// `value` is one that a literal can spell, or a tuple of them.
ir::ConstantId intern(ir::ConstantPool& pool, const syntax::Object& value);
ir::ConstantId internFrozenSet(ir::ConstantPool& pool, const syntax::Object& items);

/// The value of a constant that has no items and is not a Code, Globals or Builtin.
syntax::Object scalarValue(const ir::Constant& constant);

} // namespace hasten::lower
