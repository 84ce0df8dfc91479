// A second way into the compiler. It gives the main module's tree, with its names already resolved to
// whatever they mean on the host, and has its own rules for `with`. What it gives is built as a standalone
// program.
#pragma once

#include "ir/ir.h"
#include "lower/dialect.h"
#include "syntax/node.h"

#include <functional>

namespace hasten {

/// What a front end may add to the function that is being lowered.
class Lowering {
public:
  using Step = std::function<void()>;

  virtual ir::ValueId value(syntax::Node expression) = 0;
  virtual void assign(syntax::Node target, ir::ValueId value) = 0;
  virtual void statements(const syntax::Nodes& body) = 0;
  /// Calls the dialect's model of this name.
  virtual ir::ValueId callModel(std::string_view name, const ir::ValueList& operands) = 0;
  virtual ir::LocalId newVariable() = 0;
  virtual ir::ValueId load(ir::LocalId variable) = 0;
  virtual void store(ir::LocalId variable, ir::ValueId value) = 0;
  /// Runs `leave` on every way out of `body`, or on every way but an exception.
  virtual void ensure(const Step& body, const Step& leave, bool evenOnError) = 0;

protected:
  ~Lowering() = default;
};

class FrontEnd : public Dialect {
public:
  /// A Module that CPython compiles. Operators are never folded in it, since they are the dialect's.
  virtual syntax::Object tree() const = 0;
  virtual void lowerWith(syntax::Node statement, Lowering& lowering) = 0;
  /// Follows the code of each Call.
  virtual void afterCall(syntax::Node call, Lowering& lowering) = 0;
};

} // namespace hasten
