// Functions made inside other code. One that CPython never sees is a struct of what it captures: the value of
// each variable that is never bound again, and the cell of any other.

#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

using ir::Op;
using ir::Rep;

// The operands of make_function.
constexpr size_t kDefaults = 2;
constexpr size_t kKeywordDefaults = 3;

std::string capturedField(SourceFunctionId function, size_t index) {
  return fieldOf(function, "captured " + std::to_string(index));
}

std::string defaultField(SourceFunctionId function, size_t fromEnd) {
  return fieldOf(function, "default " + std::to_string(fromEnd));
}

} // namespace

Val Interpreter::newCell(uint32_t variable) {
  // A closure lives as long as its cell may, so one class serves wherever the variable starts afresh.
  ClassId& id = root_.context->births[{nullptr, variable}];
  if (!id) id = flow_.add(Kind::Handle, "cell");
  if (flow_.escaped(id)) return objectOp(Op::MakeCell, {});
  const Val cell = newNative(Kind::Handle, id, intVal(1));
  if (world_.captureOf(root_.source, variable).mayBeUnbound) storeField(cell, "value", nothing(), false);
  return cell;
}

Val Interpreter::readCell(const Val& cell) {
  return split(cell, [&](const Val& member) {
    if (member.type.is(Kind::Handle)) return loadField(member, "value");
    const ir::ValueId content = objectOp(Op::ReadCell, member).part();
    const ir::ValueId empty =
        emit_.emit(Op::Is, {content, emit_.zero(Rep::Object)}, ir::Value{Rep::Bool}).result();
    emit_.markRare(empty);
    return choose(empty, nothing, [&] { return objectVal(content); });
  });
}

void Interpreter::writeCell(const Val& cell, const Val& value) {
  split(cell, [&](const Val& member) {
    if (!member.type.is(Kind::Handle)) return objectOp(Op::WriteCell, {member, value});
    return storeField(member, "value", value, true), none();
  });
}

Val Interpreter::captured(const Val& function, uint32_t variable, size_t index) {
  const bool byValue = !inCell(variable);
  if (!function.type.is(Kind::Closure)) {
    const Val cell = callRuntime("closure_cell", {function, intVal(index)});
    return byValue ? readCell(cell) : cell;
  }
  return world_.isOwnName(root_.source, variable) ? function
                                                  : loadField(function, capturedField(root_.source, index));
}

Val Interpreter::makeFunction(const ir::Inst& inst) {
  const std::vector<Val> values = operands(inst);
  const SourceFunctionId function(constants_[values[0].type.constant].number);
  const SourceFunction& source = program_.functions[function];
  const bool isTopLevel =
      source.kind == SourceFunction::Kind::Function && !program_.functions[source.parent].parent;
  const bool hasDefaults = !values[kDefaults].type.is(Kind::None);
  if (isTopLevel || program_.rewritesFunctions || !world_.isCompiled(function) ||
      (hasDefaults && !values[kDefaults].type.is(Kind::Tuple)))
    return makeRealFunction(inst, values);
  const ClassId id = birth(Kind::Closure, "function");
  if (flow_.escaped(id)) return makeRealFunction(inst, values);

  const Val closure = newClassed(Kind::Closure, id, function);
  const std::vector<Val> defaults = hasDefaults ? values[kDefaults].items() : std::vector<Val>();
  for (size_t fromEnd = 0; fromEnd < defaults.size(); ++fromEnd)
    storeField(closure, defaultField(function, fromEnd), defaults[defaults.size() - 1 - fromEnd], false);
  if (!values[kKeywordDefaults].type.is(Kind::None))
    storeField(closure, fieldOf(function, "keyword defaults"), values[kKeywordDefaults], false);
  for (size_t i = kFirstCell; i < values.size(); ++i)
    storeField(closure, capturedField(function, i - kFirstCell), values[i], false);
  return closure;
}

Val Interpreter::makeRealFunction(const ir::Inst& inst, std::vector<Val> values) {
  const SourceFunctionId function(constants_[values[0].type.constant].number);
  if (values[kDefaults].type.is(Kind::Tuple)) {
    std::vector<Val> items = values[kDefaults].items();
    for (auto [index, item] : llvm::enumerate(items))
      item = keepDefault(function, items.size() - 1 - index, item);
    values[kDefaults] = Val::ofItems(items);
  }
  const Type defaults = values[kDefaults].type;
  const size_t count = std::ranges::count_if(program_.functions[function].parameters, [](const Parameter& p) {
    return isPositional(p) && p.hasDefault;
  });
  for (size_t fromEnd = 0; fromEnd < count; ++fromEnd) {
    const Type type =
        defaults.is(Kind::Tuple) ? defaults.tuple.items()[count - 1 - fromEnd] : Type::of(Kind::Object);
    flow_.grow(world_.factsOf(function).defaults[fromEnd], boxedType(type));
  }
  // That of a keyword-only parameter goes by the parameter's place, which is past every `fromEnd`.
  if (const std::optional<Arguments> named = gatheredKeywords(values[kKeywordDefaults]);
      named && program_.isStandalone)
    for (const auto [index, parameter] : llvm::enumerate(program_.functions[function].parameters))
      for (const auto [at, value] : llvm::enumerate(named->values))
        if (constants_[constants_[named->keywords].items[at]].text == parameter.name)
          keepDefault(function, index, value);
  if (program_.isStandalone && values.size() == kFirstCell)
    return {Type::ofKnown({.what = Known::What::Function, .id = function.index}),
            callRuntime("new_function", intVal(function.index)).parts};
  values[kDefaults] = objectVal(box(values[kDefaults], Handover::Shallow));

  // Nothing can tell a new cell from a shared one when its variable does not change.
  std::optional<Val> ownName;
  for (size_t i = kFirstCell; i < values.size(); ++i) {
    const auto variable = static_cast<uint32_t>(root_.body->definitionOf(inst.operands[i]).imm);
    if (inCell(variable) || !world_.isCapturedByValue(root_.source, variable)) continue;
    const Val cell = objectOp(Op::MakeCell, {});
    writeCell(cell, std::exchange(values[i], cell));
    if (world_.captureOf(root_.source, variable).recursion == &inst) ownName = cell;
  }
  const Val made{Type::ofKnown({.what = Known::What::Function, .id = function.index}),
                 objectOp(inst.op, values).parts};
  if (ownName) writeCell(*ownName, made);
  return made;
}

Val Interpreter::defaultValue(SourceFunctionId function, const Val& callee, size_t index) {
  const std::vector<Parameter>& parameters = program_.functions[function].parameters;
  const Parameter& parameter = parameters[index];
  // In the prelude, a default of `...` stands for an argument that was not given.
  if (world_.library.contains(function) && parameter.constantDefault &&
      constants_[parameter.constantDefault].kind == ir::Constant::Kind::Ellipsis)
    return nothing();
  if (parameter.constantDefault) return constantVal(parameter.constantDefault);
  const size_t fromEnd = std::ranges::count_if(parameters, isPositional) - 1 - index;
  if (callee.type.is(Kind::Closure)) {
    if (isPositional(parameter)) return loadField(callee, defaultField(function, fromEnd));
    return objectOp(Op::GetItem,
                    {loadField(callee, fieldOf(function, "keyword defaults")), stringVal(parameter.name)});
  }
  const Val object = objectVal(callee.part());
  if (Statics* statics =
          program_.isStandalone && !isPositional(parameter) ? nativeDefault(function, index) : nullptr)
    return loadStatics(*statics);
  if (!isPositional(parameter))
    return callRuntime("function_keyword_default", {object, stringVal(parameter.name)});

  if (Statics* statics = nativeDefault(function, fromEnd)) return loadStatics(*statics);
  Val value = callRuntime("function_default", {object, intVal(fromEnd)});
  // Where the program is open, a guessed callee may have been made by code that was not analysed.
  if (program_.modules[program_.functions[function].module].exposure != Exposure::Closed) return value;
  const SourceFunctionId parent = program_.functions[function].parent;
  if (program_.functions[parent].parent &&
      (world_.factsOf(parent).exposed || world_.bodyOf(parent) == nullptr))
    return value;
  return unbox(value.part(), flow_.read(world_.factsOf(function).defaults[fromEnd]));
}

} // namespace hasten::specialize
