// Calls of the methods of plain classes: by name, through `super()`, and for operators.

#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

using ir::Op;
using ir::Operator;
using MemberKind = ClassMember::Kind;

bool isCallable(const ClassMember* member) {
  return member != nullptr &&
         (member->kind == MemberKind::Method || member->kind == MemberKind::StaticMethod ||
          member->kind == MemberKind::ClassMethod);
}

std::string special(std::string_view prefix, Operator which) {
  return "__" + std::string(prefix) + std::string(ir::nameOf(which)) + "__";
}

/// The method of the right operand that stands in for the left one's.
std::string reflection(Operator which) {
  if (which > Operator::GreaterEqual) return special("r", which);
  constexpr std::array kSwapped = {Operator::Greater,  Operator::GreaterEqual, Operator::Equal,
                                   Operator::NotEqual, Operator::Less,         Operator::LessEqual};
  return special("", kSwapped[static_cast<size_t>(which)]);
}

} // namespace

bool Interpreter::isSuper(const Val& value) const {
  return value.type.is(Kind::Record) && modelPrefix(value.type) == "super";
}

Val Interpreter::makeSuper(const Val& callee, const Arguments& arguments) {
  const std::vector<Val>& given = arguments.values;
  if (given.size() == 2 && !arguments.keywords && given[0].type.is(Kind::Known) &&
      given[0].type.known.what == Known::What::Class && given[1].type.is(Kind::Struct)) {
    const ClassBody cls(given[0].type.known.id);
    const ClassId id = birth(Kind::Record, "super");
    const ir::ValueId fits =
        hasClass(given[1], [&](ClassBody other) { return world_.classes.inherits(other, cls); });
    if (!flow_.escaped(id) && emit_.truthOf(fits) == true)
      return Val::ofItems(given, Kind::Record, id, constants_.string("super"));
  }
  return callObject(callee, none(), arguments, Handover::Itself);
}

/// True if `receiver.name(...)` is a call that callClassMethod can make, and so needs no lookup.
bool Interpreter::findsMethod(const Val& receiver, const std::string& name) {
  if (isSuper(receiver)) {
    const ClassMember* member =
        world_.classes.find(world_.classes.baseOf(ClassBody(receiver.items()[0].type.known.id)), name);
    return member == nullptr ? name == "__init__" : member->kind == MemberKind::Method;
  }
  if (receiver.type.is(Kind::Known) && receiver.type.known.what == Known::What::Class) {
    const ClassBody cls(receiver.type.known.id);
    return world_.classes.isDefined(cls) && isCallable(world_.classes.find(cls, name));
  }
  if (!receiver.type.is(Kind::Struct) ||
      flow_.fieldKinds(receiver.type.native(), name, receiver.type.classes()) != Kind::Nothing)
    return false;
  const auto lookup = [&](ClassBody cls) { return world_.classes.find(cls, name); };
  const std::vector<ClassBody> all = classesOf(receiver);
  if (std::ranges::any_of(all,
                          [&](ClassBody cls) { return lookup(cls) != nullptr && !isCallable(lookup(cls)); }))
    return false;
  // A missing method is an error before the arguments are evaluated.
  const auto complain = [&](ClassBody cls) -> Val {
    if (lookup(cls) == nullptr) raiseNoAttribute(receiver, cls, name);
    emit_.deadEnd();
  };
  choose(
      hasClass(receiver, [&](ClassBody cls) { return lookup(cls) == nullptr; }),
      [&] { return byMember(receiver, name, complain); }, none);
  return true;
}

Val Interpreter::callClassMethod(const Val& receiver, const std::string& name, const Arguments& arguments) {
  if (receiver.type.is(Kind::Known))
    return callMember(receiver, name, ClassBody(receiver.type.known.id), arguments);
  if (isSuper(receiver)) {
    const std::vector<Val> items = receiver.items();
    const ClassBody base = world_.classes.baseOf(ClassBody(items[0].type.known.id));
    if (world_.classes.find(base, name) != nullptr) return callMember(items[1], name, base, arguments);
    // This is `object.__init__`, which does nothing, and takes nothing.
    return arguments.values.empty() ? none() : objectVal(box(receiver));
  }
  return byMember(receiver, name, [&](ClassBody cls) {
    if (world_.classes.find(cls, name) == nullptr) emit_.deadEnd();
    return callMember(receiver, name, cls, arguments);
  });
}

Val Interpreter::callMember(const Val& receiver, const std::string& name, ClassBody cls,
                            const Arguments& arguments) {
  const ClassMember& member = *world_.classes.find(cls, name);
  Arguments all = arguments;
  if (member.kind == MemberKind::ClassMethod)
    all.values.insert(all.values.begin(), classVal(cls, false));
  else if (member.kind != MemberKind::StaticMethod && receiver.type.is(Kind::Struct))
    all.values.insert(all.values.begin(), refined(receiver));

  const auto isComputed = [](const Parameter& p) { return p.hasDefault && !p.constantDefault; };
  const bool needsObject = std::ranges::any_of(program_.functions[member.function].parameters, isComputed);
  if (world_.isCompiled(member.function) && !world_.hasClosure(member.function) &&
      (!needsObject || member.kind != MemberKind::ClassMethod)) {
    Val function = knownVal(Known::What::Function, member.function.index);
    if (needsObject)
      function.parts = objectOp(Op::GetAttribute, {classVal(cls, false), stringVal(name)}).parts;
    if (std::optional<Val> result = callSource(member.function, function, all)) return std::move(*result);
  }
  if (receiver.type.is(Kind::Struct))
    flow_.escape(receiver.type.native(), "is given to `" + program_.functions[member.function].qualifiedName +
                                             "`, which runs as Python");
  const std::vector<Val> found = objectOp(Op::GetMethod, {receiver, stringVal(name)}, 0, 2, Handover::Itself);
  return callObject(found[0], found[1], arguments, Handover::Itself);
}

std::optional<bool> Interpreter::definesMethod(const Val& self, const std::string& name) {
  std::set<std::optional<bool>> answers;
  for (const ClassBody cls : classesOf(self)) {
    const ClassMember* member = world_.classes.find(cls, name);
    answers.insert(member == nullptr || member->kind == MemberKind::Method ? std::optional(member != nullptr)
                                                                           : std::nullopt);
  }
  return answers.size() == 1 ? *answers.begin() : std::nullopt;
}

Val Interpreter::structOp(std::string_view special, Op op, Values operands, int64_t imm) {
  const Val& self = operands.front();
  if (op == Op::GetAttribute) return loadAttribute(self, std::string(textOf(operands[1])));
  if (op == Op::SetAttribute)
    return storeAttribute(self, std::string(textOf(operands[1])), operands[2]), none();
  if (op == Op::IsSequence || op == Op::IsMapping) return boolVal(emit_.boolConstant(false));

  if (op == Op::GetIterator && definesMethod(self, "__iter__") == true) {
    return split(callClassMethod(self, "__iter__", {}),
                 [&](const Val& made) { return isIterator(made) ? made : objectOp(Op::GetIterator, self); });
  }

  const std::string name(special);
  const bool direct = op == Op::GetItem || op == Op::SetItem || op == Op::DeleteItem || op == Op::Unary;
  if ((direct || op == Op::Contains || op == Op::Truth) && definesMethod(self, name) == true) {
    Val result = callClassMethod(self, name, {operands.drop_front().vec()});
    if (op == Op::Contains) return truth(result);
    if (direct || result.type.is(Kind::Bool)) return result;
  } else if (op == Op::Truth && definesMethod(self, name) == false) {
    if (definesMethod(self, "__len__") == false) return boolVal(emit_.boolConstant(true));
    return truth(callHook("builtins.len", self));
  }
  return objectOp(op, operands, imm);
}

std::optional<Val> Interpreter::structBinary(Op op, Operator which, const Val& a, const Val& b) {
  // An object may be an instance of a subclass, whose reflected method goes first.
  if (a.type.has({Kind::Object, Kind::Known}) || b.type.has({Kind::Object, Kind::Known})) return std::nullopt;
  const auto defines = [&](const Val& value, const std::string& name) {
    return value.type.is(Kind::Struct) ? definesMethod(value, name) : std::optional(false);
  };
  const auto call = [&](const Val& self, const std::string& name, const Val& other) -> std::optional<Val> {
    const Val result = callClassMethod(self, name, {{other}});
    // An object may be NotImplemented, and then CPython has to carry on.
    return result.type.has(Kind::Object) ? std::nullopt : std::optional(result);
  };
  const std::string inPlace = special("i", which);
  if (op == Op::InPlace && defines(a, inPlace) != false)
    return defines(a, inPlace) ? call(a, inPlace, b) : std::nullopt;

  const std::optional<bool> own = defines(a, special("", which));
  const std::optional<bool> reflected = defines(b, reflection(which));
  if (!own || !reflected) return std::nullopt;
  if (*own) {
    const auto classes = [&](const Val& value) { return classesOf(value); };
    const bool mayGoFirst = *reflected && (classes(a).size() > 1 || classes(a) != classes(b));
    return mayGoFirst ? std::nullopt : call(a, special("", which), b);
  }
  if (which == Operator::NotEqual && !*reflected) {
    const std::optional<Val> same = structBinary(op, Operator::Equal, a, b);
    return same ? std::optional(boolVal(emit_.negate(truth(*same).part()))) : std::nullopt;
  }
  // Of the builtin types, these have no operator that accepts an instance.
  const bool declines = a.type.has({Kind::None, Kind::Bool, Kind::Int, Kind::Float, Kind::Struct});
  // Two instances of one class get no reflected arithmetic.
  const bool mayBeAlike = which > Operator::GreaterEqual && !(a.type.classes() & b.type.classes()).empty();
  if (*reflected)
    return declines && !mayBeAlike && (which != Operator::NotEqual || !a.type.is(Kind::Struct))
               ? call(b, reflection(which), a)
               : std::nullopt;
  return which == Operator::Equal ? std::optional(identical(a, b)) : std::nullopt;
}

} // namespace hasten::specialize
