// Expressions of C, as trees. Each is also valid C++.
#pragma once

#include "support/id.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

namespace hasten::backend::c {

using VariableId = Id<struct VariableTag>;

/// What evaluating something does besides reading variables.
enum class Effect : uint8_t { None, Reads, Writes };

struct Expr {
  enum class Kind : uint8_t {
    Atom, ///< A literal, or a name from outside the function.
    Variable,
    Output, ///< The address of a variable, given to a call that only writes it.
    Prefix, ///< Casts too.
    Member,
    Index,
    Call, ///< The first operand is what is called. A macro has to evaluate each argument once.
    Binary,
    Comparison, ///< Of integers or pointers, so it has an opposite.
    Conditional,
  };
  Kind kind = Kind::Atom;
  std::string text;
  std::vector<Expr> operands;
  VariableId variable;
  /// That of this node alone.
  Effect effect = Effect::None;

  bool operator==(const Expr&) const = default;
  bool is(std::string_view atom) const { return kind == Kind::Atom && text == atom; }
  /// The greatest in the tree.
  Effect wholeEffect() const;
  size_t size() const;
};

Expr atom(std::string text);
Expr number(int64_t value);
Expr truth(bool value);
Expr valueOf(VariableId variable);
Expr output(VariableId variable);
Expr prefix(std::string op, Expr operand);
Expr cast(std::string_view type, Expr operand);
/// `access` is as in "->length".
Expr member(Expr object, std::string access);
Expr element(Expr array, Expr index);
Expr call(Expr callee, std::vector<Expr> arguments, Effect effect = Effect::None);
Expr call(std::string callee, std::vector<Expr> arguments, Effect effect = Effect::None);
Expr binary(Expr left, std::string op, Expr right);
Expr comparison(Expr left, std::string op, Expr right);
Expr conditional(Expr condition, Expr whenTrue, Expr whenFalse);
Expr negation(Expr condition);
/// Marks a place in memory as read.
Expr load(Expr place);
Expr store(Expr place, Expr value);

template <class ExprType, class Visit>
void forEachNode(ExprType& expr, const Visit& visit) {
  visit(expr);
  for (auto& operand : expr.operands) forEachNode(operand, visit);
}

using VariableNamer = llvm::function_ref<std::string(VariableId)>;
std::string spell(const Expr& expr, VariableNamer nameOf);

} // namespace hasten::backend::c
