// An elementwise operation on arrays can give an expression that has not been evaluated, which the next such
// operation extends: see prelude/ndarrays/fusion.py. This file decides how long that may go on.
//
// An expression is only ever a temporary of the user's code, with one use. It waits while the instructions
// that follow cannot change an array, and is evaluated in front of the first that might.

#include "specialize/interpreter.h"

#include <llvm/ADT/StringRef.h>

namespace hasten::specialize {
namespace {

using ir::Op;

bool onlyComputes(llvm::StringRef builtin) {
  static const std::set<std::string_view> kBuiltins = {"builtins.len", "builtins.float", "builtins.int",
                                                       "builtins.min", "builtins.max"};
  return builtin.starts_with("math.") || kBuiltins.contains(builtin);
}

} // namespace

bool Interpreter::runsNoCode(const Type& outermost) {
  return !flow_.anyWithin(outermost, [&](const Type& type) {
    if (type.has(Kind::Known)) return type.known.what != Known::What::Builtin;
    if (type.has(Kind::Record) && !flow_.hasForeignRecord(type))
      return constants_[type.record.name].text != "complex";
    return type.has(kClassed | kLibraryStructs) || (type.has(Kind::Object) && !type.constant);
  });
}

Interpreter::Laziness Interpreter::lazinessOfCall(const ir::Inst& inst) {
  const Type callee = operand(inst, 0).type;
  const Val self = operand(inst, 1);
  const auto method = frame_->methods.find(inst.operands[0]);
  Arguments arguments = argumentsOf(inst);
  std::string key;
  if (callee.is(Kind::Known)) {
    key = builtinModelKey(constants_[ir::ConstantId(callee.known.id)].text, arguments);
    if (onlyComputes(key)) return Laziness::Waits;
  } else if (callee.is(Kind::None) && method != frame_->methods.end() && !self.type.isUnion()) {
    key = modelKey(self.type, std::string(constants_[method->second].text));
    arguments.values.insert(arguments.values.begin(), self);
  }
  const SourceFunctionId model = world_.library.model(key);
  if (!model || !world_.library.fuses(model)) return Laziness::Ends;
  const std::vector<Parameter>& parameters = program_.functions[model].parameters;
  const auto taken = matchArguments(parameters, arguments);
  return taken && (parameters.back().name != "out" || taken->back().empty()) ? Laziness::Extends
                                                                             : Laziness::Ends;
}

Interpreter::Laziness Interpreter::lazinessOf(const ir::Inst& inst) {
  if (inst.op == Op::LoadLocal || inst.op == Op::LoadGlobal || inst.op == Op::Constant)
    return Laziness::Waits;
  if (inst.operands.empty()) return Laziness::Ends;
  const Val first = operand(inst, 0);
  if (inst.op == Op::GetAttribute && first.type.is(Kind::Struct)) {
    const auto isField = [&](ClassBody cls) { return world_.classes.isField(cls, textOf(operand(inst, 1))); };
    return std::ranges::all_of(classesOf(first), isField) ? Laziness::Waits : Laziness::Ends;
  }
  if (!std::ranges::all_of(inst.operands,
                           [&](ir::ValueId id) { return runsNoCode(frame_->values[id].type); }))
    return Laziness::Ends;
  switch (inst.op) {
  case Op::MakeTuple:
  case Op::MakeSlice:
  case Op::FromBool:
  case Op::GetItem:
  case Op::GetSlice:
  case Op::GetAttribute: return Laziness::Waits;
  case Op::Binary:
  case Op::Compare:
  case Op::Unary: return Laziness::Extends;
  case Op::InPlace:
  case Op::SetItem:
  case Op::SetSlice:
    return !first.type.isUnion() && hasRecord(first.type, "numpy array") ? Laziness::Stores : Laziness::Ends;
  case Op::GetMethod:
    return !first.type.isUnion() && !modelKey(first.type, textOf(operand(inst, 1))).empty()
               ? Laziness::Extends
               : Laziness::Waits;
  case Op::Call: return lazinessOfCall(inst);
  default: return Laziness::Ends;
  }
}

void Interpreter::runLazily(const ir::Inst& inst) {
  const Laziness laziness = lazinessOf(inst);
  for (const ir::ValueId id : std::exchange(waiting_, {})) {
    const bool isOperand = llvm::is_contained(inst.operands, id);
    if (isOperand &&
        (laziness == Laziness::Extends || (laziness == Laziness::Stores && id == inst.operands.back()))) {
      product_.fused.insert(&root_.body->definitionOf(id));
      continue;
    }
    if (!isOperand && (laziness == Laziness::Waits || laziness == Laziness::Extends)) {
      waiting_.push_back(id);
      continue;
    }
    const llvm::SaveAndRestore maker(root_.inst, &root_.body->definitionOf(id));
    root_.values[id] = callHook("numpy expression.__evaluate__", root_.values[id]);
  }
  // An expression must not meet another value, as it would if there were several paths through the operation.
  // A union makes those, and so does an object, which is tested for a number.
  const auto forks = [&](ir::ValueId id) {
    const Type type = refined(root_.values[id]).type;
    return type.isUnion() || type.has(Kind::Object);
  };
  mayDefer_ = laziness == Laziness::Extends && !root_.body->isShared(inst.result()) &&
              std::ranges::none_of(inst.operands, forks);
  runInst(inst);
  for (const ir::ValueId id : inst.results)
    if (hasRecord(root_.values[id].type, "numpy expression")) waiting_.push_back(id);
}

} // namespace hasten::specialize
