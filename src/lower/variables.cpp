// A function's frame: its variables, and the targets that can be assigned and deleted.
#include "lower/lowerer.h"
#include "support/limits.h"

#include <algorithm>

namespace hasten::lower {
namespace {

Span openingSpan(const Scope& scope) { return scope.parent ? scope.node.span() : Span{1, 0, 1, 0}; }

/// A function that names type parameters only in `Vec[T]()` or in annotations can be called with no closure.
/// Free variables are found by position, so either all of them go or none.
void dropUnusedTypeParameters(ir::Function& function, const Scope& scope) {
  const auto isTypeParameter = [](auto& variable) {
    return variable.second->kind == Scope::Kind::TypeParameters;
  };
  if (scope.free.empty() || !std::ranges::all_of(scope.free, isTypeParameter)) return;
  for (const ir::Block& block : function.blocks)
    for (const ir::Inst& inst : block.insts)
      if (ir::info(inst.op).immediates == "L" &&
          function.locals[LocalId(inst.imm)].kind == ir::Local::Kind::Free)
        return;
  for (ir::Local& local : function.locals)
    if (local.kind == ir::Local::Kind::Free) local.kind = ir::Local::Kind::Temporary;
}

} // namespace

ir::Function lowerScope(const Surroundings& surroundings, const Scope& scope) {
  ir::Function function = Lowerer(surroundings, scope).run();
  dropUnusedTypeParameters(function, scope);
  return function;
}

Lowerer::Lowerer(const Surroundings& surroundings, const Scope& scope)
    : Builder(surroundings.constants, scope.name(), openingSpan(scope)), surroundings_(surroundings),
      root_(scope), scope_(&scope), folder_([this](const std::string& name) {
        const auto* known = surroundings_.constantGlobals;
        return known && known->contains(name) && !scope_->owner(name) ? known->at(name) : Object();
      }) {
  folder_.foldsOperators = !surroundings.frontEnd;
}

ir::Function Lowerer::run() && {
  if (root_.kind == Scope::Kind::Class) refuse("a class body");
  if (root_.kind == Scope::Kind::TypeParameters) refuse("a scope of type parameters");
  if (root_.kind == Scope::Kind::Annotations) refuse("a scope of annotations");
  if (root_.awaits && root_.kind != Scope::Kind::Function) refuse("an async generator expression");
  if (root_.awaits && syntax::kIsFreeThreaded && !surroundings_.isStandalone)
    refuse("an async function on free-threaded CPython");
  if (auto need = surroundings_.exposures.needsFrame.find(&root_);
      need != surroundings_.exposures.needsFrame.end())
    throw Refusal{RemarkKind::InspectsFrames, need->second.span, need->second.construct};

  function_.results.push_back({ir::Rep::Object});
  root_.parent ? declareVariables() : startModule();
  if (root_.yields || root_.kind == Scope::Kind::Generator) return generator();
  if (root_.awaits) handler_ = stoppingHandler();
  body();
  return finish();
}

void Lowerer::body() {
  if (root_.kind == Scope::Kind::Lambda) {
    terminate(Op::Return, {value(root_.node["body"])});
  } else {
    statements(root_.node.list("body"));
    terminate(Op::Return, {none()});
  }
}

Override<int> Lowerer::deeper() {
  if (depth_ >= limits::kDeepestInFunction)
    throw Refusal{RemarkKind::TooLarge, span_, limits::nesting(limits::kDeepestInFunction)};
  return {depth_, depth_ + 1};
}

void Lowerer::refuse(std::string construct) {
  throw Refusal{RemarkKind::NotLowered, span_, std::move(construct)};
}

void Lowerer::declareVariables() {
  if (root_.kind == Scope::Kind::Generator)
    iterator();
  else
    for (Node parameter : syntax::parametersOf(root_.node))
      declare(root_, root_.mangle(parameter.name("arg")));
  // Variables are released in the order of their declarations, which has to be that of CPython's frame.
  std::vector<std::string> names;
  if (surroundings_.code) names = surroundings_.code["co_varnames"].texts();
  names.insert(names.end(), root_.bound.begin(), root_.bound.end());
  for (const std::string& name : names)
    if (root_.owner(name) == &root_ && !locals_.contains({&root_, name})) declare(root_, name);
  for (const auto& [name, owner] : root_.free)
    locals_[{owner, name}] = function_.locals.add({name, ir::Local::Kind::Free});
}

LocalId Lowerer::declare(const Scope& owner, const std::string& name) {
  auto kind = owner.captured.contains(name) ? ir::Local::Kind::Cell : ir::Local::Kind::Variable;
  return locals_[{&owner, name}] = function_.locals.add({name, kind});
}

LocalId Lowerer::localNamed(const std::string& name) {
  std::string mangled = scope_->mangle(name);
  const Scope* owner = scope_->owner(mangled);
  return owner ? locals_.at({owner, mangled}) : LocalId();
}

ValueId Lowerer::access(const std::string& name, Op onLocal, Op onGlobal, const ValueList& operands) {
  if (LocalId local = localNamed(name)) return emitOn(local, onLocal, operands);
  return emit(onGlobal, operands, constants_.string(scope_->mangle(name)).index);
}

ValueId Lowerer::globals() {
  return constant(constants_.intern({ir::Constant::Kind::Globals, surroundings_.module.index}));
}

Span startingAtName(Span span, Node attribute) {
  Span name = attribute.span();
  if (span.line == name.endLine) return span;
  // CPython takes the name's length in characters from a column in bytes.
  auto length = static_cast<int32_t>(PyUnicode_GetLength(attribute.value("attr").get()));
  span.line = name.endLine;
  span.column = std::max(0, name.endColumn - length);
  span.endLine = std::max(span.line, span.endLine);
  if (span.line == span.endLine) span.endColumn = std::max(span.column, span.endColumn);
  return span;
}

Lowerer::Place Lowerer::place(Node target) {
  ValueList operands{value(target["value"])};
  if (target.is(Kind::Attribute)) {
    operands.push_back(string(scope_->mangle(target.name("attr"))));
    return {Op::GetAttribute, Op::SetAttribute, Op::DeleteAttribute, operands,
            startingAtName(target.span(), target)};
  }
  if (Node index = target["slice"]; index.is(Kind::Slice)) {
    operands.append(sliceParts(index));
    return {Op::GetSlice, Op::SetSlice, Op::DeleteSlice, operands, target.span()};
  }
  operands.push_back(value(target["slice"]));
  return {Op::GetItem, Op::SetItem, Op::DeleteItem, operands, target.span()};
}

ValueId Lowerer::accessPlace(const Place& place, Op op, ValueId stored) {
  auto here = at(place.span);
  ValueList operands = place.operands;
  if (stored) operands.push_back(stored);
  return emit(op, operands);
}

ValueList Lowerer::unpack(ValueId iterable, const Nodes& targets) {
  auto star =
      std::ranges::find_if(targets, [](Node target) { return target.is(Kind::Starred, Kind::MatchStar); });
  return emitAll(Op::Unpack, {iterable}, star == targets.end() ? -1 : star - targets.begin(), targets.size());
}

void Lowerer::assign(Node target, ValueId value) {
  auto here = at(target);
  if (target.is(Kind::Name)) return store(target.name("id"), value);
  if (target.is(Kind::Starred)) return assign(target["value"], value);
  if (target.is(Kind::Tuple, Kind::List)) {
    Nodes targets = target.list("elts");
    ValueList items = unpack(value, targets);
    for (size_t i = 0; i < targets.size(); ++i) assign(targets[i], items[i]);
    return;
  }
  Place where = place(target);
  accessPlace(where, where.store, value);
}

void Lowerer::deleteTarget(Node target) {
  auto here = at(target);
  if (target.is(Kind::Name)) return erase(target.name("id"));
  if (target.is(Kind::Tuple, Kind::List)) {
    for (Node item : target.list("elts")) deleteTarget(item);
    return;
  }
  Place where = place(target);
  accessPlace(where, where.erase);
}

} // namespace hasten::lower
