// NumPy's arrays and scalars are records whose names start with "numpy ", as in "numpy array[float64,2]".
//
// Each stands for a real object, so every model but those of prelude/ndarrays takes it for one: `is_a` says
// "object", and whatever needs the object gets it from the record's `__copy__` model.

#include "lower/form_text.h"
#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

using ir::Op;

/// In the order of runtime/operators.def.
constexpr std::string_view kUfuncOfOperator[] = {
    "less",        "less_equal", "equal",      "not_equal",   "greater",     "greater_equal",
    "add",         "subtract",   "multiply",   "matmul",      "divide",      "floor_divide",
    "remainder",   "power",      "left_shift", "right_shift", "bitwise_and", "bitwise_or",
    "bitwise_xor", "negative",   "positive",   "invert"};

} // namespace

bool Interpreter::hasRecord(const Type& type, std::string_view head) const {
  return type.has(Kind::Record) && headOfForm(constants_[type.record.name].text) == head;
}

Kinds Interpreter::kindsMeant(const Type& type, Kinds named) const {
  if (!flow_.hasForeignRecord(type)) return named;
  return named.any(Kind::Object) ? named | Kind::Record : named - Kind::Record;
}

bool Interpreter::mayBePythonNumber(const Type& type) const {
  if (!hasRecord(type, "numpy scalar")) return false;
  const ir::ConstantId isFromNumpy = type.record.items()[1].constant;
  return !isFromNumpy || constants_[isFromNumpy].number == 0;
}

// After `total = 0.0` and `total += a[i]`, one register serves for both, where a union would need a branch.
Type Interpreter::absorbed(const Type& type, bool widen) {
  if (!hasRecord(type, "numpy scalar")) return type;
  const Type held = type.record.items()[0];
  const bool isAlike = held.is(Kind::Int) || constants_[type.record.name].text == "numpy scalar[float64]";
  if (!isAlike || !type.has(held.kinds)) return type;
  Type result = type.only(Kinds::all() - held.kinds);
  result.record = Aggregate::of({flow_.join(held, type.only(held.kinds), widen), Type::of(Kind::Bool)}, {},
                                type.record.name);
  return result;
}

Val Interpreter::numpyOperator(Op op, ir::Operator which, Values operands) {
  const auto number = static_cast<size_t>(which);
  Arguments all{{stringVal(kUfuncOfOperator[number]), intVal(number)}};
  llvm::append_range(all.values, operands);
  return callModel(op == Op::InPlace ? "numpy.__in_place__" : "numpy.__operator__", all,
                   [&](Handover how) { return objectOp(op, operands, static_cast<int64_t>(which), how); });
}

Val Interpreter::numpyBinary(Op op, ir::Operator which, const Val& a, const Val& b) {
  const auto prepared = [&](const Val& value, const Type& other) {
    // The prelude counts on a float's staying one.
    const Type type = inPrelude() ? value.type : absorbed(value.type);
    Val tested = expect({type, convert(value, type)}, {Kind::Int, Kind::Float});
    if (!type.has(Kind::Object) || type.has(Kind::Record) || type.known || !mayRepeat() ||
        !hasRecord(other, "numpy scalar"))
      return tested;
    // An object that meets a scalar is often another of its dtype, as `a.max()` gives.
    return split(tested, [&](const Val& member) {
      return member.type.is(Kind::Object) ? unboxNumpy(member.part(), other.only(Kind::Record), false)
                                          : member;
    });
  };
  const Val first = prepared(refined(a), refined(b).type);
  const Val second = prepared(refined(b), refined(a).type);
  return split(first, [&](const Val& left) {
    return split(second, [&](const Val& right) {
      if (!flow_.hasForeignRecord(left.type) && !flow_.hasForeignRecord(right.type))
        return binaryOfMembers(op, which, left, right);
      const auto isModelled = [&](const Type& type) {
        return type.has(kNumbers) || flow_.hasForeignRecord(type) ||
               (type.is(Kind::Record) && modelPrefix(type) == "complex");
      };
      if (isModelled(left.type) && isModelled(right.type)) return numpyOperator(op, which, {left, right});
      const auto real = [&](const Val& v) { return flow_.hasForeignRecord(v.type) ? objectVal(box(v)) : v; };
      const Val object = real(left);
      return binaryOfMembers(op, which, object, real(right));
    });
  });
}

Val Interpreter::unboxNumpy(ir::ValueId object, const Type& type, bool isSure) {
  const Val sample{Type::ofAggregate(Kind::Record, Aggregate::of({}, {}, type.record.name))};
  const std::string key = modelKey(sample.type, "__unbox__");
  if (key.empty() || type.has({Kind::Object, Kind::Known})) return objectVal(object);
  Kinds others = type.kinds - Kind::Record;
  if (mayBePythonNumber(type)) others = others | type.record.items()[0].kinds;
  const Val isOnly = boolVal(emit_.boolConstant(isSure && others.empty()));
  return split(callHook(key, {objectVal(object), sample, isOnly}), [&](const Val& found) {
    return isSure && found.type.is(Kind::Object) && !others.empty() ? unbox(object, Type::of(others)) : found;
  });
}

ir::ValueId Interpreter::boxNumpy(const Val& value, Handover how) {
  if (evaluated_ && hasRecord(value.type, "numpy expression")) return evaluated_;
  // Each use would get an object of its own, so the next pass makes one where the view is taken.
  if (value.type.record.origin && how != Handover::Deep) flow_.moveToHeap(value.type.record.origin);
  return box(callHook(modelKey(value.type, "__copy__"), value));
}

} // namespace hasten::specialize
