// The three ways to carry out an operation: inline a prelude function, call the runtime, or ask CPython.

#include "lower/form_text.h"
#include "specialize/interpreter.h"
#include "support/fault.h"

#include <llvm/Support/SaveAndRestore.h>

namespace hasten::specialize {
namespace {

using ir::Op;
using ir::Rep;

/// True if the operation is certain to raise TypeError or AttributeError because an operand is None.
/// Knowing that keeps the Object that it would otherwise give out of the types of `x or None` values.
bool failsOnNone(Op op, llvm::ArrayRef<Val> operands, int64_t imm, const ir::ConstantPool& constants) {
  const auto isNone = [](const Val& value) { return value.type.is(Kind::None); };
  const auto isOpaque = [](const Val& value) {
    return value.type.has({Kind::Object, Kind::Known, Kind::Struct});
  };
  if (op == Op::GetAttribute || op == Op::SetAttribute)
    return isNone(operands[0]) && !constants[operands[1].type.constant].text.starts_with("__");
  if (op == Op::GetItem || op == Op::SetItem || op == Op::GetSlice || op == Op::Contains || op == Op::Unary)
    return isNone(operands[0]);
  if (op != Op::Binary && op != Op::InPlace && op != Op::Compare) return false;
  const auto which = static_cast<ir::Operator>(imm);
  const bool formats = which == ir::Operator::Modulo &&
                       operands[0].type.has({Kind::Char, Kind::Str, Kind::Bytes, Kind::ByteArray});
  return which != ir::Operator::Equal && which != ir::Operator::NotEqual && !formats &&
         std::ranges::any_of(operands, isNone) && std::ranges::none_of(operands, isOpaque);
}

bool isScratch(Flow& flow, const Type& type) {
  for (const Kind kind : type.kinds& kNatives)
    if (flow[type.native(kind)].scratch) return true;
  return type.has(Kind::Tuple) &&
         std::ranges::any_of(type.tuple.items(), [&](const Type& item) { return isScratch(flow, item); });
}

void collectClasses(const Type& type, std::vector<ClassId>& classes) {
  for (const Kind kind : type.kinds& kNatives) classes.push_back(type.native(kind));
  for (const Kind kind : type.kinds& kAggregates)
    for (const Type& item : type.aggregate(kind).items()) collectClasses(item, classes);
}

} // namespace

std::string Interpreter::modelPrefix(const Type& member) const {
  if (member.is(Kind::Record)) return std::string(headOfForm(constants_[member.record.name].text));
  if (member.buffer != 0) return "buffer";
  if (member.has(kLibraryStructs)) return std::string(headOfForm(flow_[member.native()].what));
  return std::string(nameOf(member.is(Kind::Char) ? Kind::Str : member.kind()));
}

std::string Interpreter::modelKey(const Type& member, std::string_view method, bool orAny) const {
  const std::string suffix = "." + std::string(method);
  if (std::string own = modelPrefix(member) + suffix; world_.library.model(own)) return own;
  if (std::string shared = std::string(nameOf(member.kind())) + suffix; world_.library.model(shared))
    return shared;
  return orAny && world_.library.model("*" + suffix) ? "*" + suffix : "";
}

// What a context remembers is joined with what comes next, so it must not be given another list's call.
Context& Interpreter::contextFor(SourceFunctionId function, Values arguments) {
  uint64_t kinds = 0;
  std::vector<ClassId> classes;
  for (const Val& argument : arguments) {
    kinds = (kinds * 65599) + argument.type.kinds.bits() + (uint64_t(argument.type.buffer) << 32);
    if (argument.type.has(Kind::Record) && constants_[argument.type.record.name].text.ends_with(']'))
      kinds += uint64_t{argument.type.record.name.index} << 40;
    collectClasses(argument.type, classes);
  }
  const auto sameClass = [&](ClassId a, ClassId b) { return flow_.root(a) == flow_.root(b); };
  std::list<Context>& contexts = frame_->context->calls[{frame_->inst, function, kinds}];
  const auto found = std::ranges::find_if(contexts, [&](const Context& context) {
    return context.pass != instance_.passes && std::ranges::equal(context.arguments, classes, sameClass);
  });
  Context& context = found == contexts.end() ? contexts.emplace_back(Context{.arguments = classes}) : *found;
  context.pass = instance_.passes;
  return context;
}

Val Interpreter::inlineCall(SourceFunctionId function, Values arguments, Context& context) {
  const llvm::SaveAndRestore depth(frameDepth_, frameDepth_ + 1);
  const std::string& name = program_.functions[function].name;
  const llvm::SaveAndRestore loops(preludeLoops_, preludeLoopDepth());
  Frame frame{.source = function, .body = world_.bodyOf(function), .context = &context};
  HASTEN_ASSERT(frame.body != nullptr, "the prelude's " + name + " cannot be lowered");
  frame.state.variables.assign(arguments.begin(), arguments.end());
  frame.state.variables.resize(frame.body->variableCount(), {Type::of(Kind::Nothing)});
  frame.arrivals.resize(frame.body->function.blocks.size());
  arrive(frame, ir::Function::kEntry);
  runFrame(frame);
  return merge(std::move(frame.returns));
}

Interpreter::Arguments Interpreter::expectedBy(const std::string& key, Arguments arguments) {
  const auto isObject = [](const Val& value) { return value.type.has(Kind::Object); };
  if (std::ranges::none_of(arguments.values, isObject)) return arguments;
  std::string hook = key + ".__expects__";
  if (!world_.library.model(hook) && !key.ends_with("__"))
    hook = key.substr(0, key.find('.')) + ".__expects__";
  if (!world_.library.model(hook)) return arguments;
  const Kinds kinds = kindsNamed(textOf(callHook(hook, {})));
  for (Val& value : arguments.values) value = expect(value, kinds - Kind::Object);
  return arguments;
}

Val Interpreter::callModel(const std::string& key, const Arguments& arguments, Fallback byCPython) {
  const auto withoutCPython = [&](Handover) { return callModel("standalone." + key, arguments, byCPython); };
  const Fallback fallback = program_.isStandalone && world_.library.model("standalone." + key)
                                ? Fallback(withoutCPython)
                                : byCPython;
  const SourceFunctionId function = world_.library.model(key);
  // The dtype and rank of what one of NumPy's functions gives have to be constants.
  if (function && key.starts_with("numpy") && !key.ends_with("__") && !world_.library.fuses(function))
    for (const auto [index, argument] : llvm::enumerate(arguments.values))
      if (refined(argument).type.isUnion())
        return split(argument, [&](const Val& member) {
          Arguments chosen = arguments;
          chosen.values[index] = member;
          return callModel(key, chosen, fallback);
        });
  const std::optional<std::vector<Val>> bound =
      function ? bindArguments(function, {}, expectedBy(key, arguments)) : std::nullopt;
  if (!bound) return fallback(Handover::Itself);
  Context& context = contextFor(function, *bound);
  // The records that this call makes have escaped, so it has to make the real thing.
  if (context.records && flow_.escaped(context.records)) return fallback(Handover::Itself);

  const llvm::SaveAndRestore current(model_,
                                     ModelCall{&context, fallback, arguments.keywords, key, !inPrelude()});
  const Val result = world_.library.isOutlined(function) ? callPrelude(function, *bound)
                                                         : inlineCall(function, *bound, context);
  notePassed(result);
  return inPrelude() ? result : published(result);
}

Val Interpreter::published(const Val& result) {
  if (!isScratch(flow_, result.type)) return result;
  return split(result, [&](const Val& member) {
    if (!isScratch(flow_, member.type)) return member;
    if (!member.type.is(Kind::Tuple)) return objectVal(box(member, Handover::Shallow));
    std::vector<Val> items = member.items();
    for (Val& item : items) item = published(item);
    return Val::ofItems(items, Kind::Tuple, member.type.tuple.origin, member.type.tuple.name);
  });
}

Val Interpreter::callHook(const std::string& key, Values arguments) {
  return callModel(key, {arguments.vec()},
                   [&](Handover) -> Val { fault("the prelude does not provide " + key); });
}

Val Interpreter::callPrelude(SourceFunctionId function, Values arguments) {
  if (world_.library.isPrimitive(function))
    return callPrimitive(program_.functions[function].name, arguments);
  if (world_.library.isOutlined(function)) return callInstance(instanceFor(function, arguments), arguments);
  if (!world_.library.external(function))
    return inlineCall(function, arguments, contextFor(function, arguments));
  const ir::Extern callee = world_.module.externs[world_.library.external(function)];
  const auto isObject = [](const Parameter& parameter) { return parameter.annotation == "Object"; };
  if (callee.fails && callee.effects == ir::Extern::Effects::Opaque &&
      std::ranges::any_of(program_.functions[function].parameters, isObject))
    product_.objectUses.push_back(step());
  if (program_.isStandalone)
    if (std::optional<Val> text = ownExceptionText(function, arguments)) return std::move(*text);
  return callExternal(function, arguments, true);
}

Val Interpreter::callRuntime(std::string_view name, Values arguments, bool mayFail) {
  const SourceFunctionId function = world_.library.function(name);
  HASTEN_ASSERT(function, "the prelude does not declare " + std::string(name));
  return callExternal(function, arguments, mayFail);
}

Val Interpreter::callExternal(SourceFunctionId function, Values arguments, bool mayFail) {
  const ir::ExternId id = world_.library.external(function);
  const ir::Extern callee = world_.module.externs[id];
  requireOfHost(callee.symbol);
  std::vector<Val> values;
  for (const Val& argument : arguments) values.push_back(refined(argument));
  const ClassId data = passData(Op::CallExtern, 0, values);
  ir::ValueList parts;
  for (const auto [i, argument] : llvm::enumerate(values)) {
    if (callee.params[i] == Rep::Native && argument.type.isValueInstance()) {
      parts.push_back(addressOfNative(argument));
      continue;
    }
    HASTEN_ASSERT(callee.params[i] == Rep::Object || argument.parts.size() == 1,
                  "a bad argument to " + callee.symbol);
    parts.push_back(callee.params[i] == Rep::Object ? box(argument) : argument.part());
  }
  llvm::SmallVector<ir::Value, 1> results;
  if (callee.result)
    results.push_back(
        {ir::isInteger(callee.result->rep) ? Rep::Int : callee.result->rep, callee.result->range});
  const std::optional<ir::Edge> edge = callee.fails && mayFail ? std::optional(failure()) : std::nullopt;
  ir::Inst& inst = emit_.emit(Op::CallExtern, parts, results, id.index);
  if (edge) inst.edges.push_back(*edge);

  if (results.empty()) return none();
  const std::string& annotation = program_.functions[function].returnAnnotation;
  // Only its caller knows the type.
  if (results[0].rep == Rep::Native) return {{}, inst.results};
  if (results[0].rep == Rep::Int) return {Type::ofInts(results[0].range), inst.results};
  return {annotation == "Object" ? Type{.kinds = Kind::Object, .data = data}
                                 : Type::of(kindsNamed(annotation)),
          inst.results};
}

std::vector<Val> Interpreter::objectOp(Op op, Values operands, int64_t imm, size_t resultCount,
                                       Handover how) {
  requireOfHost(op, operands, imm);
  std::vector<Val> passed;
  for (const Val& value : operands) passed.push_back(refined(value));
  const ClassId data = passData(op, imm, passed);
  ir::ValueList objects;
  for (const Val& value : passed) objects.push_back(box(value, how));
  const bool givesBool = ir::info(op).results == "b";
  const std::vector<ir::Value> results(resultCount, {givesBool ? Rep::Bool : Rep::Object});
  const std::optional<ir::Edge> edge = ir::has(op, ir::Fails) ? std::optional(failure()) : std::nullopt;
  product_.objectUses.push_back(step());
  ir::Inst& inst = emit_.emit(op, objects, results, ir::info(op).immediates.empty() ? 0 : imm);
  if (edge) inst.edges.push_back(*edge);
  std::vector<Val> values;
  for (const ir::ValueId result : inst.results)
    values.push_back(
        {givesBool ? Type::of(Kind::Bool) : Type{.kinds = Kind::Object, .data = data}, {result}});
  return values;
}

Val Interpreter::objectOp(Op op, Values operands, int64_t imm, Handover how) {
  std::vector<Val> current;
  for (const Val& value : operands) current.push_back(refined(value));
  // On None, the other operands make no difference, and need not escape.
  if ((op == Op::SetAttribute || op == Op::SetItem) && current[0].type.is(Kind::None))
    current.back() = none();
  const bool fails = failsOnNone(op, current, imm, constants_);
  const std::vector<Val> results =
      objectOp(op, current, imm, ir::info(op).results.size(), fails ? Handover::Deep : how);
  if (fails) emit_.deadEnd();
  return results.empty() ? none() : dataResult(op, imm, current, results.front());
}

Val Interpreter::dispatch(std::string_view method, Op op, Values operands, int64_t imm) {
  return split(operands.front(), [&](const Val& receiver) {
    Arguments arguments{operands.vec()};
    arguments.values[0] = receiver;
    if (inPrelude() && receiver.type.has(kLibraryStructs) && op == Op::GetAttribute)
      return loadField(receiver, std::string(textOf(operands[1])));
    if (inPrelude() && receiver.type.has(kLibraryStructs) && op == Op::SetAttribute)
      return storeField(receiver, std::string(textOf(operands[1])), published(operands[2]), true), none();
    if (op == Op::GetAttribute)
      if (std::optional<Val> found = getAttribute(receiver, std::string(textOf(operands[1]))))
        return std::move(*found);
    if (op == Op::SetAttribute && program_.isStandalone && receiver.type.known.what == Known::What::Module)
      return setMemberWithoutCPython(SourceModuleId(receiver.type.known.id), textOf(operands[1]),
                                     operands[2]),
             none();
    if (op == Op::SetAttribute && setAttribute(receiver, std::string(textOf(operands[1])), operands[2]))
      return none();
    if ((op == Op::Unary || op == Op::Truth) && isEnum(receiver.type, ClassShape::Sort::IntEnum))
      return dispatch(method, op, asNumber(receiver), imm);
    if (op == Op::Unary && flow_.hasForeignRecord(receiver.type))
      return numpyOperator(op, static_cast<ir::Operator>(imm), receiver);
    if (receiver.type.is(Kind::Struct)) return structOp(method, op, arguments.values, imm);
    if (receiver.type.has(kSequences | Kinds{Kind::Str, Kind::Bytes, Kind::Tuple}) &&
        (op == Op::GetItem || op == Op::SetItem))
      arguments.values[1] = asNumber(operands[1]);
    const auto byModel = [&] {
      return callModel(modelKey(receiver.type, method, true), arguments,
                       [&](Handover how) { return objectOp(op, arguments.values, imm, how); });
    };
    const bool isAttribute = op == Op::GetAttribute || op == Op::SetAttribute;
    return isAttribute && receiver.type.is(Kind::Object)
               ? accessObjectAttribute(op, arguments.values, byModel)
               : byModel();
  });
}

} // namespace hasten::specialize
