// What each lowered op means to the specializer. An op with no case here is left to CPython.

#include "lower/dialect.h"
#include "specialize/interpreter.h"
#include "support/fault.h"

namespace hasten::specialize {

using ir::Op;

namespace {

/// The ops that native code does much faster than the bytecode interpreter, and so count as gain.
bool isOperation(Op op) {
  return op == Op::Binary || op == Op::InPlace || op == Op::Compare || op == Op::Unary || op == Op::GetItem ||
         op == Op::SetItem || op == Op::Contains || op == Op::LoopNext || op == Op::Call ||
         op == Op::GetAttribute || op == Op::SetAttribute || op == Op::FoldFeed || op == Op::ListAppend;
}

/// As `2**100 - 1` is, which is too large for CPython to fold.
bool isOfLiterals(const Body& body, const ir::Inst& inst) {
  return inst.op == Op::Constant || ((inst.op == Op::Binary || inst.op == Op::Unary) &&
                                     std::ranges::all_of(inst.operands, [&](ir::ValueId id) {
                                       return isOfLiterals(body, body.definitionOf(id));
                                     }));
}

} // namespace

void Interpreter::runInst(const ir::Inst& inst) {
  if (!inPrelude() && isOperation(inst.op)) product_.operations.push_back(step());
  if (program_.dialect != nullptr && !inPrelude() && runInDialect(inst)) return;
  const auto variable = static_cast<uint32_t>(inst.imm);
  const auto which = static_cast<ir::Operator>(inst.imm);
  const auto special = [&](std::string_view method) {
    return dispatch(method, inst.op, operands(inst), inst.imm);
  };
  const auto defineAll = [&](std::vector<Val> values) {
    for (size_t i = 0; i < inst.results.size(); ++i) frame_->values[inst.results[i]] = std::move(values[i]);
  };

  switch (inst.op) {
  case Op::Jump: return goTo(inst.edges[0].target);
  case Op::Branch: return runBranch(inst);
  case Op::Return: {
    Val value = inPrelude() ? operand(inst, 0) : settle(operand(inst, 0));
    if (generator_ && !inPrelude()) return returnFromGenerator(value);
    return frame_->returns.push_back({emit_.suspend(), std::move(value)});
  }
  case Op::Unwind:
    if (generator_) finishGenerator();
    if (!pins_.empty()) emit_.emit(Op::ReleasePins, {}, {}, 1);
    return emit_.leave(Op::Unwind);
  case Op::Unreachable: return emit_.leave(Op::Unreachable);
  case Op::Poll:
    // The prelude's loops end in a time bounded by memory, as CPython's own do.
    // A gradient is built as a standalone program, but runs in Python's process.
    if (!inPrelude() &&
        (!program_.isStandalone || (program_.dialect != nullptr && program_.dialect->name() == "grad"))) {
      const ir::Edge edge = failure();
      emit_.emit(Op::Poll).edges.push_back(edge);
    }
    return;

  case Op::LoadLocal: return define(inst, loadLocal(variable));
  case Op::StoreLocal: return storeLocal(variable, operand(inst, 0));
  case Op::DeleteLocal: loadLocal(variable); return storeLocal(variable, {Type::of(Kind::Nothing)});
  case Op::ClearLocal: return clearLocal(variable);
  case Op::CellOf: return define(inst, cellOf(variable));
  case Op::LoadGlobal: return define(inst, loadGlobal(inst));
  case Op::StoreGlobal: return storeGlobal(inst, operand(inst, 0));
  case Op::DeleteGlobal: return deleteGlobal(inst);

  case Op::LoopBegin: return assign(variable, cursorOf(operand(inst, 0)));
  case Op::LoopNext:
  case Op::DelegateNext: return loopNext(inst);
  case Op::Yield: return yield(inst);
  case Op::Resumed: return define(inst, resumed());
  case Op::StartGenerator: return define(inst, startGenerator(operand(inst, 0), operand(inst, 1)));
  case Op::DelegateBegin: return assign(variable, beginDelegation(inst));
  case Op::DelegateEnd:
    return define(inst, split(root_.state.variables[variable], [&](const Val& source) {
                    return source.type.is(Kind::Generator) ? takeResult(source) : none();
                  }));
  case Op::FoldAccepts: return define(inst, boolVal(emit_.boolConstant(foldModel(inst).has_value())));
  case Op::FoldBegin:
  case Op::FoldFeed:
  case Op::FoldDone:
  case Op::FoldEnd: return define(inst, fold(inst));
  case Op::Hook:
    if (std::exchange(fusedHook_, nullptr) == &inst) return;
    if (constants_[ir::ConstantId(inst.imm)].text.starts_with("async."))
      return define(inst, runAsyncHook(inst, [&] { return operand(inst, 0); }));
    return define(inst, callHook(constants_[ir::ConstantId(inst.imm)].text, operands(inst)));
  case Op::Region: return;
  case Op::Intercept: return define(inst, intercept(inst));
  case Op::ParallelAccepts:
  case Op::ParallelApart:
  case Op::ParallelEnter:
  case Op::ParallelLeave: return runParallelOp(inst);

  case Op::Constant: return define(inst, constantVal(ir::ConstantId(inst.imm)));
  case Op::BoolConstant: return define(inst, boolVal(emit_.boolConstant(inst.imm != 0)));
  case Op::BoolNot: return define(inst, boolVal(emit_.negate(operand(inst, 0).part())));
  case Op::FromBool: return define(inst, operand(inst, 0));
  case Op::Is: return define(inst, identical(operand(inst, 0), operand(inst, 1)));
  case Op::Truth: return define(inst, truth(operand(inst, 0)));
  case Op::Binary:
  case Op::InPlace:
  case Op::Compare:
  case Op::Unary: {
    const auto exact = [&] {
      return inst.op == Op::Unary ? special("__" + std::string(ir::nameOf(which)) + "__")
                                  : binary(inst.op, which, operand(inst, 0), operand(inst, 1));
    };
    const bool wraps = program_.safeguards == Safeguards::Off && !inPrelude() && !runsAsPython_ &&
                       !isOfLiterals(*root_.body, inst);
    const Val result = wraps ? unguarded(which, operands(inst), exact) : exact();
    const bool checks = program_.sanitizers.overflow && !inPrelude() && !runsAsPython_;
    return define(inst, checks ? sanitizedArithmetic(which, operands(inst), result, exact) : result);
  }
  case Op::Contains:
    return define(inst, dispatch("__contains__", inst.op, {searchable(operand(inst, 0)), operand(inst, 1)}));

  case Op::GetItem: return define(inst, special("__getitem__"));
  case Op::SetItem: special("__setitem__"); return;
  case Op::DeleteItem: special("__delitem__"); return;
  case Op::GetSlice: return define(inst, special("__getslice__"));
  case Op::SetSlice: special("__setslice__"); return;
  case Op::DeleteSlice: special("__delslice__"); return;
  case Op::Length: return define(inst, special("__len__"));
  case Op::IsSequence: return define(inst, special("__is_sequence__"));
  case Op::IsMapping: return define(inst, special("__is_mapping__"));
  case Op::MatchKeys: return define(inst, special("__match_keys__"));
  case Op::GetAttribute:
  case Op::ImportFrom: {
    const std::optional<Val> member = moduleMember(inst.op, operand(inst, 0), operand(inst, 1));
    return define(inst, member ? *member : special("__getattr__"));
  }
  case Op::SetAttribute: special("__setattr__"); return;
  case Op::ImportName: return define(inst, importName(inst));

  case Op::Raise:
  case Op::RaiseFrom: {
    std::vector<Val> raised = operands(inst);
    if (program_.isStandalone)
      for (Val& value : raised) value = raisable(value);
    objectOp(inst.op, raised, inst.imm, 0, Handover::Itself);
    return;
  }
  case Op::ContextMethods: return defineAll(contextMethods(operand(inst, 0)));
  case Op::MayMatchClass: return define(inst, mayMatchClass(operand(inst, 0), operand(inst, 1)));
  case Op::MatchClass: return define(inst, matchClass(inst));

  case Op::GetMethod: return getMethod(inst);
  case Op::Call:
  case Op::CallUnpacked: {
    const auto call = [&] { return inst.op == Op::Call ? callInst(inst) : callUnpacked(inst); };
    if (!runAsyncCall(inst, call)) define(inst, call());
    return;
  }
  case Op::KeywordsOf: return define(inst, keywordsOf(operand(inst, 0), operand(inst, 1)));
  case Op::MergeKeywords:
    objectOp(inst.op,
             {operand(inst, 0), objectVal(box(operand(inst, 1), Handover::Shallow)), operand(inst, 2)});
    return;
  case Op::MakeFunction: return define(inst, makeFunction(inst));

  case Op::MakeTuple: return define(inst, makeTuple(operands(inst)));
  case Op::MakeSlice: {
    const std::vector<Val> parts = operands(inst);
    return define(
        inst, callModel("numpy slice.__new__", {parts}, [&](Handover) { return objectOp(inst.op, parts); }));
  }
  case Op::MakeList: return define(inst, makeList(operands(inst)));
  case Op::ListAppend: special("__display_append__"); return;
  case Op::ListExtend: special("__display_extend__"); return;
  case Op::ListToTuple: {
    const Val items = operand(inst, 0);
    return define(inst, callModel("builtins.tuple", {{items}},
                                  [&](Handover) { return objectOp(inst.op, items, 0, Handover::Shallow); }));
  }
  case Op::MakeSet:
  case Op::MakeDict: return define(inst, makeTable(inst.op, operands(inst)));
  case Op::MakeNamespace:
    return define(inst, program_.isStandalone ? keywordsRecord(operands(inst))
                                              : objectOp(Op::MakeDict, operands(inst)));
  case Op::SetAdd: special("__display_add__"); return;
  case Op::SetUpdate:
  case Op::DictUpdate:
    if (operand(inst, 0).type.has(kNatives))
      special("__display_update__");
    else
      objectOp(inst.op, operands(inst), 0, Handover::Shallow);
    return;
  case Op::Unpack: return defineAll(unpack(inst));

  case Op::Format: {
    const std::vector<Val> values = operands(inst);
    return define(inst, callModel("*.__field__", {{values[0], intVal(inst.imm), values[1]}}, [&](Handover) {
                    // An arbitrary `__format__` may return a subclass of str.
                    const Val text = objectOp(inst.op, values, inst.imm, Handover::Deep);
                    return refined(values[0]).type.has(Kind::Object)
                               ? text
                               : unbox(text.part(), Type::of(Kind::Str));
                  }));
  }
  case Op::JoinStrings: {
    const Val text = objectOp(inst.op, operands(inst));
    // The runtime copies the pieces itself.
    product_.objectUses.pop_back();
    return define(inst, unbox(text.part(), Type::of(Kind::Str)));
  }

  default:
    HASTEN_ASSERT(ir::has(inst.op, ir::Runtime), "lowering emitted " + std::string(ir::info(inst.op).text));
    return defineAll(objectOp(inst.op, operands(inst), inst.imm, inst.results.size(), Handover::Itself));
  }
}

} // namespace hasten::specialize
