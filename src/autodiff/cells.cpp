#include "autodiff/cells.h"

#include "autodiff/writer.h"
#include "ir/cfg.h"

namespace hasten::autodiff {
namespace {

using namespace ir;

Cells addCellsTo(Module& module, Function& function, const FunctionActivity& activity,
                 const std::map<Column, int64_t>& companions) {
  Cells cells;
  const Cfg cfg(function);
  for (const BlockId id : cfg.order()) {
    const Writer out{module, function, id};
    for (Inst& inst : std::exchange(function.blocks[id].insts, {})) {
      const bool isAccess = inst.op == Op::ListLoad || inst.op == Op::ListTake || inst.op == Op::ListInit;
      const auto companion = isAccess ? companions.find({LayoutId(inst.imm), inst.imm2}) : companions.end();
      if (companion != companions.end() && inst.op != Op::ListInit) {
        cells.positionOf[inst.result()] =
            out.emit(Op::ListLoad, inst.operands, kTapePosition, inst.imm, companion->second);
      } else if (companion != companions.end()) {
        const ValueId stored = inst.operands.back();
        // A float that only moves keeps its cell.
        const auto known = cells.positionOf.find(stored);
        const ValueId position =
            known != cells.positionOf.end() ? known->second : out.emit(Op::IntConstant, {}, kTapePosition);
        if (known == cells.positionOf.end() && activity.isVaried(stored)) cells.storedAt[position] = stored;
        Inst beside = inst;
        beside.operands.back() = position;
        beside.imm2 = companion->second;
        out.add(std::move(beside));
      }
      out.add(std::move(inst));
    }
  }
  return cells;
}

} // namespace

Table<FunctionId, Cells> addCells(Module& module, const Activity& activity) {
  std::map<Column, int64_t> companions;
  for (const Column& column : activity.columns) {
    std::vector<Storage>& columns = module.layouts[column.first].columns;
    if (columns[column.second] != Storage::F64) continue;
    companions[column] = std::ssize(columns);
    columns.push_back(Storage::I32);
  }
  Table<FunctionId, Cells> cells;
  for (const FunctionId id : module.functions.ids())
    cells.add(addCellsTo(module, module.functions[id], activity.functions[id], companions));
  return cells;
}

} // namespace hasten::autodiff
