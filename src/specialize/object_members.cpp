// The methods and properties of objects that Python owns. CPython finds the function, through a cache. If it
// is one of the project's that has the name, native code calls it directly.

#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

/// Each candidate costs a test, and perhaps an instance.
constexpr size_t kMostCandidates = 4;

bool isBuiltinMethod(const Library& library, const std::string& name) {
  return std::ranges::any_of(std::array{"list.", "dict.", "set.", "str.", "deque."},
                             [&](const char* type) { return static_cast<bool>(library.model(type + name)); });
}

} // namespace

bool Interpreter::isOnSelf(const ir::Inst& access) const {
  const SourceFunction& source = program_.functions[root_.source];
  const ir::Inst& owner = frame_->body->definitionOf(access.operands[0]);
  return owner.op == ir::Op::LoadLocal && owner.imm == 0 && !source.parameters.empty() &&
         program_.functions[source.parent].kind == SourceFunction::Kind::ClassBody;
}

std::vector<SourceFunctionId> Interpreter::likelyMembers(const std::string& name, Classes::Role role,
                                                         const ir::Inst& access) {
  if (inPrelude() || runsAsPython_ || !mayRepeat()) return {};
  const bool onSelf = isOnSelf(access);
  if (!onSelf && role == Classes::Role::Method && isBuiltinMethod(world_.library, name)) return {};
  std::vector<SourceFunctionId> candidates = world_.classes.functionsNamed(name, role);
  // A class that Python cannot reach has no real instances.
  std::erase_if(candidates, [&](SourceFunctionId id) { return !world_.isExposed(id); });
  const auto isInherited = [&](SourceFunctionId id) {
    const ClassBody own = program_.functions[root_.source].parent;
    const ClassBody other = program_.functions[id].parent;
    return onSelf && (own == other || (program_.functions[own].shape && world_.classes.inherits(own, other)));
  };
  std::ranges::sort(candidates, {}, [&](SourceFunctionId id) { return std::pair(!isInherited(id), id); });
  if (candidates.size() > kMostCandidates) std::erase_if(candidates, std::not_fn(isInherited));
  if (candidates.size() > kMostCandidates) return {};
  std::erase_if(candidates, [&](SourceFunctionId id) { return !world_.isCompiled(id); });
  return candidates;
}

Val Interpreter::callAmong(llvm::ArrayRef<SourceFunctionId> candidates, const Val& function,
                           const Arguments& arguments, Code otherwise) {
  if (candidates.empty()) return otherwise();
  const SourceFunctionId id = candidates.front();
  const auto next = [&] { return callAmong(candidates.drop_front(), function, arguments, otherwise); };
  const Val code = constantVal(constants_.intern({ir::Constant::Kind::Code, id.index}));
  const ir::ValueId differs = emit_.negate(
      callRuntime("is_function", {function, code, globalsOf(program_.functions[id].module)}).part());
  if (candidates.size() == 1) emit_.markRare(differs);
  return choose(differs, next, [&] {
    const Val callee{Type::ofKnown({.what = Known::What::Function, .id = id.index}), function.parts};
    std::optional<Val> result = callSource(id, callee, arguments);
    return result ? std::move(*result) : otherwise();
  });
}

Val Interpreter::callFoundMethod(const ir::Inst& lookup, const std::string& name, const Val& callee,
                                 const Val& self, const Arguments& arguments) {
  const auto byCPython = [&](Handover how = Handover::Itself) {
    return callObject(callee, self, arguments, how);
  };
  // Even a method of the project's may be overridden.
  if (!isBuiltinMethod(world_.library, name) || (!inPrelude() && isOnSelf(lookup))) noteCallOut();
  if (!self.type.is(Kind::Object)) return byCPython();
  Arguments all = arguments;
  all.values.insert(all.values.begin(), self);
  if (const std::string key = "object." + name + ".__in_place__"; world_.library.model(key) && mayRepeat())
    if (inPrelude() || !isOnSelf(lookup)) return callModel(key, all, byCPython);

  std::vector<SourceFunctionId> candidates;
  if (!self.type.data) candidates = likelyMembers(name, Classes::Role::Method, lookup);
  std::erase_if(candidates,
                [&](SourceFunctionId id) { return !matchArguments(program_.functions[id].parameters, all); });
  if (candidates.empty()) return byCPython();
  // A function that was found without a receiver is no method.
  return callAmong(candidates, callRuntime("as_method", {callee, self}), all, [&] { return byCPython(); });
}

Val Interpreter::accessObjectAttribute(ir::Op op, Values operands, Code byCPython) {
  const std::string name = textOf(operands[1]);
  if (inPrelude() || root_.inst == nullptr || root_.inst->op != op || operands[0].type.data ||
      operands[0].type.known)
    return byCPython();
  const bool sets = op == ir::Op::SetAttribute;
  if (const std::string key = "object." + name + ".__attribute__";
      !sets && mayRepeat() && world_.library.model(key))
    return callModel(key, {{operands[0]}}, [&](Handover) { return byCPython(); });
  const std::vector<SourceFunctionId> candidates =
      likelyMembers(name, sets ? Classes::Role::Setter : Classes::Role::Getter, *root_.inst);
  // A property's name is also stored, or declared, when another class has it as a plain attribute.
  const bool mayBeField = world_.classes.mayBeField(name);
  if (mayBeField) product_.inPlace.insert(root_.inst);
  if (candidates.empty() || (mayBeField && !isOnSelf(*root_.inst))) return byCPython();

  const Val function =
      callRuntime("property_function", {operands[0], operands[1], boolVal(emit_.boolConstant(sets))});
  Arguments arguments{{operands[0]}};
  if (sets) arguments.values.push_back(operands[2]);
  return callAmong(candidates, function, arguments, byCPython);
}

} // namespace hasten::specialize
