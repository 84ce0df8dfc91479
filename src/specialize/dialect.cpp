// The user's code in a dialect. With D for its name, whichever of these models it has are consulted
// first:
//   D.builtins.len and the like   replace a builtin.
//   D.__operator__                (name, is in place, *operands), for each member of a union. `nothing()`
//                                 leaves the operator its usual meaning.
//   D.__plain__                   (value) gives what a record stands for as a list's index or in an f-string.
//   D.__field__                   (instance, name, value, is being initialized) gives what to store.
//   D.__raises__                  is never called. With it, a certain TypeError is raised and not refused.
//   D.slice.__new__               (start, stop, step)
// prelude/dialect/primitives.py documents the primitives.

#include "specialize/interpreter.h"
#include "specialize/sketch.h"
#include "support/refusal.h"

namespace hasten::specialize {
namespace {

ir::Value valueOfLetter(char letter) {
  using ir::Range;
  using ir::Rep;
  if (letter == 'b' || letter == 'f') return {letter == 'b' ? Rep::Bool : Rep::F64};
  return {Rep::I64, letter == 'i'   ? Range::signedBits(32)
                    : letter == 'u' ? Range::unsignedBits(32)
                                    : Range::i64()};
}

ir::ExternId declareFirmware(ir::Module& module, const std::string& symbol, const std::string& signature) {
  for (const ir::ExternId id : module.externs.ids())
    if (module.externs[id].symbol == symbol && module.externs[id].firmwareSignature == signature) return id;
  ir::Extern callee{.symbol = symbol, .firmwareSignature = signature};
  for (const char letter : signature.substr(0, signature.find(':')))
    callee.params.push_back(valueOfLetter(letter).rep);
  if (signature.back() != 'n') callee.result = valueOfLetter(signature.back());
  return module.externs.add(std::move(callee));
}

} // namespace

std::string Interpreter::dialectKey(std::string_view name) const {
  if (program_.dialect == nullptr || inPrelude()) return {};
  const std::string key = program_.dialect->name() + "." + std::string(name);
  return world_.library.model(key) ? key : "";
}

Val Interpreter::dialectOperator(const ir::Inst& inst, Values operands) {
  for (const auto [index, operand] : llvm::enumerate(operands))
    if (operand.type.isUnion())
      return split(operand, [&](const Val& member) {
        std::vector<Val> chosen = operands.vec();
        chosen[index] = member;
        return dialectOperator(inst, chosen);
      });
  const auto which = static_cast<ir::Operator>(inst.imm);
  std::vector<Val> arguments{stringVal(ir::nameOf(which)),
                             boolVal(emit_.boolConstant(inst.op == ir::Op::InPlace))};
  llvm::append_range(arguments, operands);
  Val result = callHook(dialectKey("__operator__"), arguments);
  if (!result.type.is(Kind::Nothing)) return result;
  return operands.size() == 2
             ? binary(inst.op, which, operands[0], operands[1])
             : dispatch("__" + std::string(ir::nameOf(which)) + "__", inst.op, operands, inst.imm);
}

bool Interpreter::runInDialect(const ir::Inst& inst) {
  using ir::Op;
  const auto defines = [&](std::string_view name) { return !dialectKey(name).empty(); };
  const auto makePlain = [&](size_t index) {
    if (operand(inst, index).type.has(Kind::Record) && defines("__plain__"))
      frame_->values[inst.operands[index]] = callHook(dialectKey("__plain__"), operand(inst, index));
  };
  switch (inst.op) {
  case Op::Binary:
  case Op::InPlace:
  case Op::Compare:
  case Op::Unary:
    if (!defines("__operator__")) return false;
    return define(inst, dialectOperator(inst, operands(inst))), true;
  case Op::MakeSlice:
    if (!defines("slice.__new__")) return false;
    return define(inst, callHook(dialectKey("slice.__new__"), operands(inst))), true;
  case Op::Format: return makePlain(0), false;
  case Op::GetItem:
  case Op::SetItem:
    if (operand(inst, 0).type.has({Kind::List, Kind::Tuple, Kind::Str})) makePlain(1);
    return false;
  case Op::SetAttribute: {
    std::vector<Val> values = operands(inst);
    if (!values[0].type.is(Kind::Struct) || !defines("__field__")) return false;
    const SourceFunction& source = program_.functions[root_.source];
    values.push_back(boolVal(emit_.boolConstant(source.name == "__init__" || !source.parent)));
    values[2] = callHook(dialectKey("__field__"), values);
    return dispatch("__setattr__", inst.op, Values(values).drop_back()), true;
  }
  default: return false;
  }
}

std::optional<Val> Interpreter::dialectBuiltin(const std::string& global) {
  const std::string name = program_.dialect != nullptr ? program_.dialect->builtinNamed(global) : "";
  if (name.empty()) return std::nullopt;
  if (!world_.library.model(name) && !world_.library.model(name + ".__value__") &&
      !world_.library.model("standalone." + name))
    refuseWithoutCPython(askDialect("undefined", stringVal(name)));
  return builtinVal(name);
}

std::string Interpreter::askDialect(const std::string& question, Values subjects) {
  std::vector<Sketch> sketches;
  for (const Val& subject : subjects) sketches.push_back(sketchOf(world_, refined(subject).type));
  try {
    return program_.dialect->answer(question, sketches);
  } catch (const Refusal& refusal) {
    refuseWithoutCPython(refusal.what());
  }
}

Val Interpreter::callFirmware(const std::string& symbol, const std::string& signature, Values arguments) {
  ir::ValueList parts;
  for (const Val& argument : arguments)
    parts.push_back(argument.type.is(Kind::Int) ? lowWord(argument) : argument.part());
  const ir::ExternId id = declareFirmware(world_.module, symbol, signature);
  if (signature.back() == 'n') return emit_.emit(ir::Op::CallExtern, parts, {}, id.index), none();
  const ir::Value result = valueOfLetter(signature.back());
  const Type type = result.rep == ir::Rep::I64
                        ? Type::ofInts(result.range)
                        : Type::of(result.rep == ir::Rep::Bool ? Kind::Bool : Kind::Float);
  return {type, emit_.emit(ir::Op::CallExtern, parts, partsOf(type), id.index).results};
}

std::optional<Val> Interpreter::callDialectPrimitive(const std::string& name, Values arguments) {
  if (program_.dialect == nullptr) return std::nullopt;
  const auto answer = [&] { return askDialect(std::string(textOf(arguments[0])), arguments.drop_front()); };
  if (name == "program_arguments") refuseWithoutCPython();
  if (name == "ask") return stringVal(answer());
  if (name == "ask_for_bytes")
    return constantVal(constants_.intern({.kind = ir::Constant::Kind::Bytes, .text = answer()}));
  if (name == "refuse") {
    std::string cause;
    for (const Val& piece : arguments)
      cause += piece.type.is(Kind::Int) ? std::to_string(int64_t(piece.type.ints.low)) : textOf(piece);
    refuseWithoutCPython(cause);
  }
  if (name == "call_firmware")
    return callFirmware(std::string(textOf(arguments[0])), std::string(textOf(arguments[1])),
                        arguments[2].items());
  if (name == "program_class")
    return classVal(world_.classes.named(SourceModuleId(0), textOf(arguments[0])), true);
  if (name != "blank_instance") return std::nullopt;
  const ClassBody cls(arguments[0].type.known.id);
  const ClassId id = birthOfInstance(cls);
  if (flow_.escaped(id)) refuseWithoutCPython(askDialect("escaped", arguments[0]));
  flow_.moveToHeap(id);
  return newClassed(Kind::Struct, id, cls);
}

} // namespace hasten::specialize
