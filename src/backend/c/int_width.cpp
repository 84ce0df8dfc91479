#include "backend/c/int_width.h"

#include "backend/common/patterns.h"
#include "ir/cfg.h"
#include "support/refusal.h"

namespace hasten::backend::c {
namespace {

/// Empty if there is none.
std::string obstacleIn(const ir::Module& module, const ir::Function& function, const ConstantInsts& constants,
                       const ir::Inst& inst) {
  using ir::Op;
  if (inst.op == Op::MemoryLoad || inst.op == Op::MemoryStore || inst.op == Op::StackMemory)
    return "a pointer or a buffer";
  if (info(inst.op).immediates.starts_with('Y'))
    return module.layouts[ir::LayoutId(inst.imm)].isList() ? "a list, dict or set"
                                                           : "a dict, set, instance, closure or generator";
  if (inst.op == Op::CallExtern) {
    const ir::Extern& callee = module.externs[ir::ExternId(inst.imm)];
    if (callee.result && callee.result->rep == ir::Rep::I64 &&
        !function.rangeOf(inst.result()).within({INT32_MIN, ir::Range::length().high}))
      return "the 64-bit result of `" + callee.symbol + "`";
    const ir::Inst* boxed = callee.symbol == "hasten_unbox_int" ? constants[inst.operands[0]] : nullptr;
    if (boxed && boxed->op == Op::Constant)
      return "the constant " + module.constants[ir::ConstantId(boxed->imm)].text;
  }
  // A comparison is as good with either width.
  if (info(inst.op).operands == "ii" && info(inst.op).results == "b") return "";
  std::string obstacle;
  ir::forEachUse(inst, [&](ir::ValueId id) {
    const ir::Inst* constant = constants[id];
    if (constant && constant->op == Op::IntConstant &&
        !ir::Range::signedBits(32).contains(constant->wideImmediate()))
      obstacle = "the constant " + ir::toString(constant->wideImmediate());
  });
  return obstacle;
}

} // namespace

void requireScalars(const SourceUnit& unit, ir::FunctionId id) {
  // All that it does is to make `sys.argv`, which the program would have to read as a list.
  if (unit.plan[id].isEntry) return;
  const ir::Function& function = unit.module.functions[id];
  const ConstantInsts constants = findConstants(function);
  const Origin origin = unit.originOf(id);
  int32_t line = origin.line;
  for (const ir::Block& block : function.blocks)
    for (const ir::Inst& inst : block.insts) {
      if (inst.location) line = function.locations[inst.location].span.line;
      const std::string obstacle = obstacleIn(unit.module, function, constants, inst);
      if (obstacle.empty()) continue;
      const std::string place = origin.file.empty() || origin.isPrelude
                                    ? "in `" + function.name + "`"
                                    : origin.file + ":" + std::to_string(line);
      throw Refusal(place + ": " + obstacle + " needs `--int-width 64`");
    }
}

} // namespace hasten::backend::c
