// The members of an enum are CPython's own objects, each of which the compiler can name.

#include "specialize/interpreter.h"

namespace hasten::specialize {

using ir::Op;

Val Interpreter::enumVal(const Known& member) {
  const auto [cls, enumerator] = world_.classes.enumerator(member);
  const SourceFunction& source = program_.functions[cls];
  Type type = Type::ofKnown(member);
  // The prelude takes a Known for something that is no number, so the member of an IntEnum is an object.
  if (source.shape->sort == ClassShape::Sort::IntEnum) {
    type.kinds = Kind::Object;
    world_.expose(member);
  }
  return {type, lookUp(Op::FixedGlobal, source.module, source.name + "." + enumerator->name, false).parts};
}

std::vector<Val> Interpreter::enumMembers(ClassBody cls) {
  std::vector<Val> members;
  for (const auto [index, enumerator] : llvm::enumerate(world_.classes.shapeOf(cls).enumerators))
    if (enumerator.canonical == index)
      members.push_back(enumVal(world_.classes.enumerator(cls, enumerator.name).value()));
  return members;
}

std::optional<Val> Interpreter::enumAttribute(const Val& member, const std::string& name) {
  const Enumerator& enumerator = *world_.classes.enumerator(member.type.known).second;
  if (name == "value" || name == "_value_") return constantVal(enumerator.value);
  if (name == "name" || name == "_name_") return stringVal(enumerator.name);
  return std::nullopt;
}

Val Interpreter::enumOf(ClassBody cls, const Val& value, Code byCPython) {
  const std::vector<Val> members = enumMembers(cls);
  Type any;
  for (const Val& member : members) any = flow_.join(any, member.type);
  if (!any.known) return byCPython();
  Outcomes outcomes;
  for (const Val& member : members) {
    const Val own = enumAttribute(member, "value").value();
    if (!value.type.is(Kind::Int) || !own.type.is(Kind::Int)) break;
    auto [found, rest] = emit_.branch(binary(Op::Compare, ir::Operator::Equal, refined(value), own).part());
    if (found) outcomes.push_back({std::move(found), member});
    emit_.resume(std::move(rest));
    if (!emit_.block()) break;
  }
  if (emit_.block() && !outcomes.empty()) emit_.function().blocks[emit_.block()].cold = true;
  explore(emit_.suspend(), outcomes, [&] { return Val{any, byCPython().parts}; });
  return merge(std::move(outcomes));
}

bool Interpreter::isEnum(const Type& type, ClassShape::Sort sort) const {
  return !type.isUnion() && type.known && type.known.trust == Known::Trust::Certain &&
         std::ranges::all_of(type.known.each(), [&](const Known& known) {
           return known.what == Known::What::Member &&
                  world_.classes.shapeOf(world_.classes.enumerator(known).first).sort == sort;
         });
}

Val Interpreter::asNumber(const Val& value) {
  if (!isEnum(value.type.only(Kind::Object), ClassShape::Sort::IntEnum)) return value;
  Type numbers;
  for (const Known& member : value.type.known.each())
    numbers = flow_.join(numbers, constantVal(world_.classes.enumerator(member).second->value).type);
  return split(value, [&](const Val& member) {
    return member.type.is(Kind::Object) ? unbox(member.part(), numbers) : member;
  });
}

std::optional<Val> Interpreter::enumBinary(ir::Op op, ir::Operator which, const Val& a, const Val& b) {
  const bool isEquality = which == ir::Operator::Equal || which == ir::Operator::NotEqual;
  const auto isKnownToCompare = [&](const Val& value) {
    const bool isInt = isEnum(value.type.only(Kind::Object), ClassShape::Sort::IntEnum);
    const Kinds rest = isInt ? value.type.kinds - Kind::Object : value.type.kinds;
    return rest.within(kNumbers) || (isEquality && !rest.any({Kind::Object, Kind::Known, Kind::Struct}));
  };
  if (isKnownToCompare(a) && isKnownToCompare(b) && (a.type.has(Kind::Object) || b.type.has(Kind::Object)))
    return binary(op, which, asNumber(a), asNumber(b));
  // Each member has its own class, where that may define the operator.
  const auto mayAnswer = [&](const Val& value) {
    return !isEquality && value.type.is(Kind::Known) && value.type.known.what == Known::What::Several &&
           std::ranges::any_of(value.type.known.each(),
                               [&](const Known& known) { return known.what == Known::What::Member; });
  };
  if (mayAnswer(a)) return splitKnown(a, [&](const Val& member) { return binary(op, which, member, b); });
  if (mayAnswer(refined(b)))
    return splitKnown(refined(b), [&](const Val& member) { return binary(op, which, a, member); });
  return std::nullopt;
}

} // namespace hasten::specialize
