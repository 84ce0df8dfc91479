// Class patterns of `match`.

#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

/// A pattern of one of these with one argument matches that against the subject itself.
constexpr std::string_view kSelfMatching[] = {"builtins.bool", "builtins.bytearray", "builtins.bytes",
                                              "builtins.dict", "builtins.float",     "builtins.frozenset",
                                              "builtins.int",  "builtins.list",      "builtins.set",
                                              "builtins.str",  "builtins.tuple"};

} // namespace

bool Interpreter::isPatternClass(const Val& cls) const {
  const Known& known = cls.type.known;
  if (!cls.type.is(Kind::Known)) return false;
  if (known.what == Known::What::Class) return !world_.classes.shapeOf(ClassBody(known.id)).virtualSubclasses;
  return known.what == Known::What::Builtin &&
         llvm::is_contained(kSelfMatching, constants_[ir::ConstantId(known.id)].text);
}

Val Interpreter::mayMatchClass(const Val& subject, const Val& cls) {
  const ir::ValueId yes = emit_.boolConstant(true);
  if (!isPatternClass(cls) && !isExceptionClass(cls)) return boolVal(yes);
  return split(subject, [&](const Val& member) {
    if (member.type.is(Kind::Object) && !isExceptionClass(cls)) return boolVal(yes);
    return call(knownVal(Known::What::Builtin, constants_.builtin("builtins.isinstance").index), none(),
                {{member, cls}});
  });
}

/// The attributes that a pattern takes. Nothing if it is an error, or only CPython can tell.
std::optional<std::vector<std::string>> Interpreter::patternNames(ClassBody cls, size_t positional,
                                                                  const Val& keywords) {
  std::vector<std::string> names;
  const ClassMember* declared = world_.classes.find(cls, "__match_args__");
  if (declared != nullptr && declared->kind == ClassMember::Kind::Constant &&
      constants_[declared->constant].kind == ir::Constant::Kind::Tuple)
    for (const ir::ConstantId name : constants_[declared->constant].items)
      if (names.size() < positional && constants_[name].kind == ir::Constant::Kind::Str)
        names.push_back(constants_[name].text);
  if (names.size() != positional || !keywords.type.is(Kind::Tuple)) return std::nullopt;
  for (const Val& name : keywords.items()) names.push_back(textOf(name));
  return std::set(names.begin(), names.end()).size() == names.size() ? std::optional(names) : std::nullopt;
}

Val Interpreter::matchClass(const ir::Inst& inst) {
  const Val cls = operand(inst, 1);
  const Val keywords = operand(inst, 2);
  return split(operand(inst, 0), [&](const Val& subject) {
    const auto byCPython = [&] {
      return objectOp(inst.op, {subject, cls, objectVal(box(keywords, Handover::Shallow))}, inst.imm);
    };
    // mayMatchClass has tested an exception's class in full.
    const bool isException = isExceptionClass(cls) && cls.type.known.what != Known::What::Several;
    if (isException && inst.imm == 0 && keywords.type.is(Kind::Tuple) && keywords.items().empty())
      return Val::ofItems({});
    if ((subject.type.is(Kind::Object) && !isException) || !isPatternClass(cls)) return byCPython();
    if (cls.type.known.what == Known::What::Builtin) {
      const bool isSimple = inst.imm <= 1 && keywords.type.is(Kind::Tuple) && keywords.items().empty();
      return isSimple ? Val::ofItems(std::vector(inst.imm, subject)) : byCPython();
    }
    const auto names = patternNames(ClassBody(cls.type.known.id), inst.imm, keywords);
    if (!names) return byCPython();
    // A missing attribute is a mismatch.
    Outcomes outcomes;
    explore(emit_.suspend(), outcomes, [&] {
      std::vector<Val> items;
      for (const std::string& name : *names) {
        const Val item = optionalAttribute(subject, name);
        auto [missing, found] = emit_.branch(test(item, Kind::Nothing));
        if (missing) outcomes.push_back({std::move(missing), none()});
        emit_.resume(std::move(found));
        items.push_back(restricted(item, Kinds::all() - Kind::Nothing));
      }
      return Val::ofItems(items);
    });
    return merge(std::move(outcomes));
  });
}

} // namespace hasten::specialize
