// The code behind each function of a C library. It runs the modules' bodies if they have not run, makes
// Python's values of C's with the models of prelude/c_library, and calls the function.

#include "specialize/array_guesses.h"
#include "specialize/c_signatures.h"
#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

ir::Value valueOfElement(ir::Element element) {
  using ir::Element;
  if (element == Element::Bool || element >= Element::F32) return {ir::repOfElement(element)};
  const int place = int(element) - int(Element::I8);
  const unsigned bits = 8U << (place / 2);
  return {ir::Rep::Int, place % 2 == 0 ? ir::Range::signedBits(bits) : ir::Range::unsignedBits(bits)};
}

} // namespace

Val Interpreter::cParameter(ir::Element element) {
  const ir::Value value = valueOfElement(element);
  const ir::ValueList parts = emit_.addParams(ir::Function::kEntry, value);
  if (value.rep == ir::Rep::Int) return {Type::ofInts(value.range), parts};
  return {Type::of(value.rep == ir::Rep::Bool ? Kind::Bool : Kind::Float), parts};
}

Val Interpreter::exportedCallee(const CFunction& function) {
  const SourceFunction& source = program_.functions[function.function];
  runModule(program_.projectModule(program_.cLibrary->entry));
  runModule(source.module);
  return memberWithoutCPython(ir::Op::GetAttribute, source.module, source.name);
}

std::vector<Val> Interpreter::argumentsFromC(const CFunction& function, Values given) {
  const Values coreSizes = given.take_back(function.coreDimensions.size());
  const bool hasLayout = program_.functions[function.function].ufunc.has_value();
  std::vector<Val> arguments;
  for (const auto [index, parameter] : llvm::enumerate(function.parameters)) {
    const CType& type = parameter.type;
    std::vector<Val> sizes;
    if (type.kind == CType::Kind::Buffer) sizes.push_back(given[1]);
    for (const size_t axis : parameter.axes) sizes.push_back(coreSizes[axis]);
    if (type.kind == CType::Kind::Array && !hasLayout)
      sizes.resize(likelyRank(world_, function.function, index), none());
    arguments.push_back(
        callHook("c.__argument__", {intVal(int(type.kind)), stringVal(type.dtype), stringVal(parameter.name),
                                    given[0], Val::ofItems(sizes)}));
    given = given.drop_front(type.kind == CType::Kind::Buffer ? 2 : 1);
  }
  return arguments;
}

Val Interpreter::runUfuncLoopFromC(const CFunction& function, Values given) {
  const bool returnsOutput = function.result.kind != CType::Kind::Void;
  size_t stride = function.parameters.size() + returnsOutput;
  std::vector<Val> operands;
  for (const CParameter& parameter : function.parameters) {
    std::vector<Val> axes;
    for (const size_t axis : parameter.axes) axes.push_back(intVal(axis));
    operands.push_back(Val::ofItems({stringVal(parameter.type.dtype),
                                     boolVal(emit_.boolConstant(parameter.type.kind == CType::Kind::Array)),
                                     Val::ofItems(axes), intVal(stride)}));
    stride += axes.size();
  }
  return callHook("c.__loop__", {exportedCallee(function), Val::ofItems(operands),
                                 stringVal(function.result.dtype), given[0], given[1], given[2]});
}

void Interpreter::runCEntry(const CFunction& function) {
  const ir::Export signature = signatureInC(function);
  std::vector<Val> given;
  for (const ir::CValue& param : signature.params) given.push_back(cParameter(param.element));
  if (signature.result) emit_.function().results = {valueOfElement(signature.result->element)};

  const auto answer = [&] {
    if (function.role == CFunction::Role::LastError) return callRuntime("previous_error", {});
    if (function.role == CFunction::Role::UfuncLoop) return runUfuncLoopFromC(function, given);
    const Val callee = exportedCallee(function);
    const Arguments arguments{argumentsFromC(function, given)};
    const Val result = split(callee, [&](const Val& member) { return call(member, none(), arguments); });
    return callHook("c.__result__",
                    {intVal(int(function.result.kind)), stringVal(function.result.dtype), result});
  };
  Outcomes ignored;
  explore(emit_.suspend(), ignored, [&] {
    const Val result = leavingUncaught(answer);
    return emit_.leave(ir::Op::Return, signature.result ? result.parts : ir::ValueList()), none();
  });
}

} // namespace hasten::specialize
