// Calls of the stubs of `hasten.ffi`. prelude/vocabulary/foreign.py converts the arguments and makes the
// call.

#include "specialize/interpreter.h"

namespace hasten::specialize {

Val Interpreter::foreignAddress(SourceFunctionId stub, const Val& callee) {
  ir::StaticId& slot = world_.factsOf(stub).address;
  if (!slot) slot = world_.module.statics.add(ir::Storage::I64);
  const ir::Value word{ir::Rep::Int, ir::Range::i64()};
  Val kept{Type::ofInts(word.range), emit_.emit(ir::Op::StaticLoad, {}, word, slot.index).results};
  const ir::ValueId isUnknown = binary(ir::Op::Compare, ir::Operator::Equal, kept, intVal(0)).part();
  emit_.markRare(isUnknown);
  const auto find = [&] {
    const ForeignFunction& foreign = *program_.functions[stub].foreign;
    Val found = program_.isStandalone
                    ? callRuntime("find_symbol", {stringVal(foreign.library), stringVal(foreign.symbol)})
                    : callRuntime("address_behind_stub", objectVal(callee.part()));
    emit_.emit(ir::Op::StaticInit, found.part(), {}, slot.index);
    return found;
  };
  return choose(isUnknown, find, [&] { return kept; });
}

std::optional<Val> Interpreter::callForeign(SourceFunctionId stub, const Val& callee,
                                            const Arguments& arguments) {
  const SourceFunction& source = program_.functions[stub];
  const auto isComputed = [](const Parameter& p) { return p.hasDefault && !p.constantDefault; };
  if (runsAsPython_ || program_.rewritesFunctions || std::ranges::any_of(source.parameters, isComputed))
    return std::nullopt;
  const std::optional<std::vector<Val>> values = bindArguments(stub, callee, arguments);
  if (!values) return std::nullopt;
  std::vector<Val> types;
  for (const CType& type : source.foreign->parameters) {
    const auto counted = std::ranges::find(source.parameters, type.lengthOf, &Parameter::name);
    if (!type.lengthOf.empty() && (counted == source.parameters.end() || type.kind != CType::Kind::Number))
      return std::nullopt;
    types.push_back(Val::ofItems({intVal(int(type.kind)), stringVal(type.dtype),
                                  boolVal(emit_.boolConstant(type.isNullable)),
                                  intVal(type.lengthOf.empty() ? -1 : counted - source.parameters.begin())}));
  }
  const Arguments all{{foreignAddress(stub, callee), Val::ofItems(types), Val::ofItems(*values),
                       stringVal(source.foreign->result.dtype),
                       boolVal(emit_.boolConstant(source.foreign->isPure))}};
  return callModel("c.__call__", all, [&](Handover how) {
    return callObject(objectVal(callee.part()), none(), arguments, how);
  });
}

} // namespace hasten::specialize
