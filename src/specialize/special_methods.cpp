// Operators on the instances of the user's classes.

#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

using ir::Op;
using ir::Operator;

std::string special(std::string_view prefix, Operator which) {
  return "__" + std::string(prefix) + std::string(ir::nameOf(which)) + "__";
}

/// The method of the right operand that stands in for the left one's.
std::string reflection(Operator which) {
  if (!isComparison(which)) return special("r", which);
  constexpr std::array kSwapped = {Operator::Greater,  Operator::GreaterEqual, Operator::Equal,
                                   Operator::NotEqual, Operator::Less,         Operator::LessEqual};
  return special("", kSwapped[static_cast<size_t>(which)]);
}

} // namespace

Val Interpreter::structOp(std::string_view special, Op op, Values operands, int64_t imm) {
  const Val& self = operands.front();
  const std::string name(op == Op::GetIterator ? "__iter__" : special);
  const bool direct = op == Op::GetItem || op == Op::SetItem || op == Op::DeleteItem || op == Op::Unary;
  if (!direct && op != Op::Contains && op != Op::Truth && op != Op::GetIterator)
    return callModel(modelKey(self.type, name, true), {operands.vec()},
                     [&](Handover) { return objectOp(op, operands, imm); });

  const auto byMethod = [&] {
    return split(callClassMethod(refined(self), name, {operands.drop_front().vec()}), [&](const Val& result) {
      if (op == Op::Contains) return truth(result);
      const bool fits = op == Op::GetIterator ? isIterator(result) : direct || result.type.is(Kind::Bool);
      return fits ? result : objectOp(op, operands, imm);
    });
  };
  const auto otherwise = [&] {
    if (op != Op::Truth || definesMethod(self, name) != false) return objectOp(op, operands, imm);
    return choose(
        hasMethod(self, "__len__"), [&] { return truth(callHook("builtins.len", refined(self))); },
        [&] {
          return definesMethod(self, "__len__") == false ? boolVal(emit_.boolConstant(true))
                                                         : objectOp(op, operands, imm);
        });
  };
  return choose(hasMethod(self, name), byMethod, otherwise);
}

ir::ValueId Interpreter::hasMethod(const Val& value, const std::string& name) {
  if (!value.type.is(Kind::Struct)) return emit_.boolConstant(definesMethod(value, name) == true);
  return hasClass(value, [&](ClassBody cls) {
    const ClassMember* member = world_.classes.find(cls, name);
    return member != nullptr && member->isMethod();
  });
}

Val Interpreter::notImplemented() {
  return knownVal(Known::What::Builtin, constants_.intern({ir::Constant::Kind::NotImplemented}).index);
}

/// Nothing where the method is missing or gives NotImplemented.
Val Interpreter::tryOperator(const Val& self, const std::string& name, const Val& other) {
  const auto call = [&] {
    return split(callClassMethod(refined(self), name, {{refined(other)}}), [&](const Val& result) {
      if (!result.type.has({Kind::Known, Kind::Object})) return result;
      return choose(identical(result, notImplemented()).part(), nothing, [&] { return result; });
    });
  };
  const auto missing = [&] {
    // A member that is not a method, such as None, is for CPython to judge.
    if (definesMethod(self, name) != false) box(self);
    if (name != "__ne__") return nothing();
    return split(tryOperator(self, "__eq__", other), [&](const Val& same) {
      return same.type.is(Kind::Nothing) ? same : boolVal(emit_.negate(truth(same).part()));
    });
  };
  return choose(hasMethod(self, name), call, missing);
}

/// True where the right operand's class derives from the left one's, and so is asked first.
ir::ValueId Interpreter::reflectedGoesFirst(Operator which, const Val& a, const Val& b) {
  const std::string name = reflection(which);
  const auto precedes = [&](ClassBody right, ClassBody left) {
    return right != left && world_.classes.inherits(right, left) &&
           (isComparison(which) || world_.classes.find(right, name) != world_.classes.find(left, name));
  };
  if (!a.type.is(Kind::Struct) || !b.type.is(Kind::Struct)) return emit_.boolConstant(false);
  const std::vector<ClassBody> rights = classesOf(b);
  const auto hasAny = [&](ClassBody left) {
    return std::ranges::any_of(rights, [&](ClassBody right) { return precedes(right, left); });
  };
  const auto exactly = [&](ClassBody left) {
    return boolVal(hasClass(b, [&](ClassBody right) { return precedes(right, left); }));
  };
  return choose(
             hasClass(a, hasAny), [&] { return byClass(a, exactly); },
             [&] { return boolVal(emit_.boolConstant(false)); })
      .part();
}

ir::ValueId Interpreter::haveOneClass(const Val& a, const Val& b) {
  if (!a.type.is(Kind::Struct) || !b.type.is(Kind::Struct) || (a.type.classes() & b.type.classes()).empty())
    return emit_.boolConstant(false);
  if (a.type.classes().size() == 1)
    return hasClass(b, [&](ClassBody cls) { return a.type.classes().contains(cls.index); });
  return binary(Op::Compare, Operator::Equal, classNumber(a), classNumber(b)).part();
}

std::optional<Val> Interpreter::instanceBinary(Op op, Operator which, const Val& a, const Val& b) {
  const bool leftIsOwn = a.type.is(Kind::Struct) || definesMethod(a, special("", which)) == true;
  if (!leftIsOwn && !b.type.is(Kind::Struct) && definesMethod(b, reflection(which)) != true)
    return std::nullopt;
  if (which == Operator::Modulo && a.type.has({Kind::Char, Kind::Str})) return std::nullopt;
  const auto byCPython = [&] { return objectOp(op, {a, b}, static_cast<int64_t>(which)); };
  // Any other operand has operators of its own to try, or a sequence's to fall back on.
  const auto isInert = [&](const Val& value) {
    return value.type.has({Kind::None, Kind::Bool, Kind::Int, Kind::Float, Kind::Struct}) ||
           (isEnum(value.type, ClassShape::Sort::Enum) && isComparison(which)) ||
           (isComparison(which) && !value.type.has({Kind::Object, Kind::Known}));
  };
  // An object may be an instance of a subclass, whose reflected method goes first.
  const auto hasRealInstances = [&](ClassBody cls) { return world_.hasRealInstances(cls); };
  const bool mayBeDerived = b.type.is(Kind::Object) &&
                            (!a.type.is(Kind::Struct) || std::ranges::any_of(classesOf(a), hasRealInstances));
  if ((!leftIsOwn && !isInert(a)) || mayBeDerived) return byCPython();

  const auto orElse = [&](const Val& result, Code next) {
    return choose(test(result, Kind::Nothing), next,
                  [&] { return restricted(result, Kinds::all() - Kind::Nothing); });
  };
  const auto forward = [&] { return tryOperator(a, special("", which), b); };
  const auto backward = [&] {
    // Two instances of one class get no reflected arithmetic.
    return choose(isComparison(which) ? emit_.boolConstant(false) : haveOneClass(a, b), nothing,
                  [&] { return tryOperator(b, reflection(which), a); });
  };
  const auto either = [&] {
    return choose(
        reflectedGoesFirst(which, a, b), [&] { return orElse(backward(), forward); },
        [&] { return orElse(forward(), backward); });
  };
  const auto unsupported = [&] {
    if (!isInert(a) || !isInert(b)) return byCPython();
    if (which == Operator::Equal || which == Operator::NotEqual) {
      const Val same = identical(a, b);
      return which == Operator::Equal ? same : boolVal(emit_.negate(same.part()));
    }
    const std::string symbol = std::string(ir::symbolOf(which)) + (op == Op::InPlace ? "=" : "");
    return callHook("*.__unsupported__",
                    {a, b, stringVal(symbol), boolVal(emit_.boolConstant(isComparison(which)))});
  };
  return orElse(op == Op::InPlace ? orElse(tryOperator(a, special("i", which), b), either) : either(),
                unsupported);
}

} // namespace hasten::specialize
