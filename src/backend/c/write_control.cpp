// Blocks, edges and values. A side edge ends a node, so one block of the IR becomes several.
#include "backend/c/function_writer.h"
#include "backend/c/writer/literals.h"
#include "backend/common/settle_points.h"
#include "ir/cfg.h"
#include "runtime/plugin_names.h"

#include <bit>

namespace hasten::backend::c {

using ir::Op;

FunctionWriter::FunctionWriter(SourceUnit& unit, ir::FunctionId id)
    : unit_(unit), id_(id), source_(unit.module.functions[id]), signature_(unit.signatures[id]),
      nodes_(source_.blocks.size()), variables_(source_.values.size()), constants_(findConstants(source_)),
      isResumed_(source_.values.size()), isSiteParam_(source_.values.size()) {
  for (const ir::Block& block : source_.blocks)
    for (const ir::Inst& inst : block.insts)
      if (inst.op == Op::Resume)
        for (const ir::ValueId operand : inst.operands) isResumed_[operand] = true;
  if (unit.isHosted()) {
    settlePoints_ = findSettlePoints(unit.module, unit.plan, source_);
    gil_ = findGilPoints(unit.module, unit.plan, id);
  } else {
    findSiteParams();
  }
}

std::string FunctionWriter::returnType() const {
  if (isGeneral()) return "int";
  if (signature_.returnsResult) return unit_.typeOf(source_.results[0].rep);
  return unit_.plan[id_].fails ? "bool" : "void";
}

void FunctionWriter::declareParameters() {
  if (signature_.takesThread) thread_ = out_.addParameter("HastenThread*", "thread");
  if (signature_.takesDepth) depth_ = out_.addParameter("int64_t", "depth");
  for (const ir::ValueId param : source_.params()) {
    out_.routine.parameters.push_back(variableOf(param));
    if (Variable& variable = out_.routine.variables[variableOf(param)]; variable.name.empty())
      variable.name = "argument";
  }
  if (!signature_.returnsResult)
    for (const ir::Value& result : source_.results)
      results_.push_back(out_.addParameter(unit_.typeOf(result.rep) + "*", "result"));
  const char* frame = source_.pinCount > 0 ? "pins" : "stack";
  if (const size_t words = source_.pinCount + stackBytesOf(source_) / sizeof(int64_t); words > 0)
    pins_ = isGeneral() ? out_.addParameter("int64_t*", frame) : addArray("int64_t", frame, words);
  prepareTransfers();
}

Routine FunctionWriter::run() {
  declareParameters();
  const ir::Cfg cfg(source_);
  const NodeId start = out_.current;
  const auto overflows = [&](ir::BlockId id) {
    return source_.general && source_.blocks[id].cold && source_.blocks[id].insts.back().op == Op::Transfer;
  };
  for (const ir::BlockId id : cfg.order())
    if (!overflows(id)) nodes_[id] = out_.addNode();
  for (const ir::BlockId id : source_.blocks.ids())
    if (overflows(id)) nodes_[id] = out_.addNode("overflow");
  const int32_t firstLine = unit_.originOf(id_).line;
  // A block starts at the line that first leads to it.
  Table<ir::BlockId, int32_t> lines(source_.blocks.size());
  for (const ir::BlockId id : cfg.order()) {
    out_.current = nodes_[id];
    out_.line = lines[id];
    for (const ir::Inst& inst : source_.blocks[id].insts) {
      const int32_t line = inst.location ? source_.locations[inst.location].span.line : out_.line;
      for (const ir::Edge& edge : inst.edges)
        if (lines[edge.target] == 0) lines[edge.target] = line;
      // A jump has the line that it goes to, and the ways out have that of the `def`.
      const bool leaves = inst.op == Op::Return || inst.op == Op::Unwind;
      if (inst.op != Op::Jump && (!leaves || line != firstLine)) out_.line = line;
      write(inst);
    }
  }
  out_.line = 0;
  if (generalCall_) writeGeneralCall();
  out_.current = start;
  if (isGeneral())
    dispatchResumes(unit_.plan[id_].fast, true);
  else
    out_.jump(nodes_[ir::Function::kEntry]);
  return std::move(out_.routine);
}

void FunctionWriter::write(const ir::Inst& inst) {
  writeGilChanges(inst);
  if (settlePoints_.contains(&inst)) out_.evaluate(finish({"hasten_settle_traceback"}, "void"));
  if (has(inst.op, ir::Runtime)) return writeObjectOp(inst);
  if (isConstant(inst.op)) return isResumed_[inst.result()] ? define(inst, materialize(inst)) : void();
  if (inst.op == Op::IntRefine && literalOf(inst.operands[0]) && !isResumed_[inst.result()]) {
    constants_[inst.result()] = literalOf(inst.operands[0]);
    return;
  }
  switch (inst.op) {
  case Op::Jump: return follow(inst.edges[0]);
  case Op::Branch:
    out_.divertIf(use(inst.operands[0]), [&] { follow(inst.edges[0]); });
    return follow(inst.edges[1]);
  case Op::Return: return writeReturn(inst);
  case Op::Unwind: return leave(true);
  case Op::Unreachable: out_.routine.nodes[out_.current].isExit = true; return;
  case Op::Check: return inst.edges.empty() ? void() : failIf(inst, negation(use(inst.operands[0])));

  case Op::IntAdd:
  case Op::IntSubtract:
  case Op::IntMultiply:
  case Op::IntFloorDivide:
  case Op::IntModulo:
  case Op::IntAnd:
  case Op::IntOr:
  case Op::IntXor:
  case Op::IntShiftLeft:
  case Op::IntShiftRight: return writeArithmetic(inst);
  case Op::IntEqual:
  case Op::IntLess:
  case Op::IntBelow: return define(inst, compare(inst));
  case Op::IntConvert: return writeConversion(inst);
  case Op::IntToFloat: return writeToFloat(inst);
  case Op::IntFromFloat: return writeFromFloat(inst);

  case Op::ListNew:
  case Op::ListLength:
  case Op::ListReserve:
  case Op::ListSetLength:
  case Op::ListMove: return writeListOp(inst);
  case Op::ListLoad:
  case Op::ListTake:
  case Op::ListInit:
  case Op::StaticLoad:
  case Op::StaticTake:
  case Op::StaticInit: return writeSlotOp(inst);
  case Op::MemoryLoad:
  case Op::MemoryStore: return writeArrayAccess(inst);
  case Op::StackMemory: return writeStackMemory(inst);

  case Op::CallFunction: return writeFunctionCall(inst);
  case Op::CallExtern: return writeExternCall(inst);
  case Op::FixedGlobal:
  case Op::LookupGlobal: return writeGlobal(inst);
  case Op::Poll:
  case Op::CheckDepth: return writePoll(inst);
  case Op::Traceback: return isSiteParam_[inst.operands[0]] ? void() : writeTraceback(inst.operands[0]);
  case Op::Pin:
  case Op::ReleasePins: return writePin(inst);
  case Op::Retain:
  case Op::Release: return writeCount(inst);
  case Op::Resume: return writeResume(inst);
  case Op::Transfer: return writeTransfer(inst);
  default: return define(inst, scalar(inst));
  }
}

void FunctionWriter::writeReturn(const ir::Inst& inst) {
  if (signature_.returnsResult) return out_.leave(use(inst.operands[0]));
  for (const auto [pointer, value] : llvm::zip_equal(results_, inst.operands))
    out_.evaluate(store(prefix("*", valueOf(pointer)), use(value)));
  leave(false);
}

void FunctionWriter::leave(bool hasFailed) {
  out_.routine.nodes[out_.current].isExit |= hasFailed;
  if (isGeneral()) return out_.leave(atom(hasFailed ? "HASTEN_FAILED" : "HASTEN_RETURNED"));
  out_.leave(unit_.plan[id_].fails ? std::optional(truth(!hasFailed)) : std::nullopt);
}

VariableId FunctionWriter::variableOf(ir::ValueId id) {
  VariableId& variable = variables_[id];
  if (variable) return variable;
  const auto name = source_.names.find(id);
  const bool isNamed = name != source_.names.end();
  return variable = out_.routine.variables.add(
             {unit_.typeOf(source_.repOf(id)), isNamed ? name->second : "", isNamed});
}

VariableId FunctionWriter::addArray(std::string type, std::string name, size_t length) {
  return out_.routine.variables.add({std::move(type), std::move(name), false, std::max<uint32_t>(length, 1)});
}

Expr FunctionWriter::use(ir::ValueId id) {
  return literalOf(id) ? materialize(*literalOf(id)) : valueOf(variableOf(id));
}

FunctionWriter::Exprs FunctionWriter::useAll(llvm::ArrayRef<ir::ValueId> ids) {
  Exprs values;
  for (const ir::ValueId id : ids) values.push_back(use(id));
  return values;
}

Expr FunctionWriter::materialize(const ir::Inst& inst) {
  switch (inst.op) {
  case Op::Constant: return objectConstant(ir::ConstantId(inst.imm));
  case Op::Null: return atom("NULL");
  case Op::BoolConstant: return truth(inst.imm != 0);
  case Op::FloatConstant: return floatLiteral(std::bit_cast<double>(inst.imm));
  default: return intLiteral(inst.wideImmediate(), source_.repOf(inst.result()));
  }
}

Expr FunctionWriter::objectConstant(ir::ConstantId id) {
  using Kind = ir::Constant::Kind;
  const ir::Constant& constant = unit_.module.constants[id];
  if (constant.kind == Kind::None) return atom("HASTEN_NONE");
  if (constant.kind == Kind::Bool) return atom(constant.number ? "HASTEN_TRUE" : "HASTEN_FALSE");
  const std::string shown = unit_.describe(id);
  Expr slot = element(atom("hasten_constants"),
                      atom(std::to_string(id.index) + (shown.empty() ? "" : " " + comment(shown))));
  // A module's dict arrives only when the module starts to run.
  if (constant.kind == Kind::Globals) return load(std::move(slot));
  if (constant.kind != Kind::Builtin || !isBoundLate(constant.text)) return slot;
  return finish({"hasten_numpy_member", {prefix("&", std::move(slot))}, {"void*"}}, "void*", Effect::Reads);
}

void FunctionWriter::follow(const ir::Edge& edge) {
  if (const ir::ValueId peeked = gil_.peeks.lateRetains.lookup(&edge)) {
    out_.evaluate(finish({"hasten_hold_gil"}, "void"));
    out_.evaluate(finish(runtimeCall("hasten_retain_object", peeked), "void"));
  }
  std::vector<std::pair<VariableId, Expr>> copies;
  for (const auto [param, argument] : llvm::zip_equal(source_.blocks[edge.target].params, edge.arguments)) {
    if (isSiteParam_[param] && !isSiteParam_[argument]) writeTraceback(argument);
    copies.emplace_back(variableOf(param), use(argument));
  }
  out_.assignAll(std::move(copies));
  out_.jump(nodes_[edge.target]);
}

void FunctionWriter::failIf(const ir::Inst& inst, Expr failed) {
  out_.divertIf(std::move(failed), [&] {
    if (!inst.edges.empty()) return follow(inst.edges[0]);
    out_.evaluate(finish({"hasten_no_memory"}, "void"));
    out_.routine.nodes[out_.current].isExit = true;
  });
}

} // namespace hasten::backend::c
