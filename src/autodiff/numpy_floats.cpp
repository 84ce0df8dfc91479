#include "autodiff/numpy_floats.h"

#include "autodiff/activity.h"
#include "autodiff/writer.h"

namespace hasten::autodiff {
namespace {

using namespace ir;

/// What Python's operators are made of. The functions of `math` give Python's floats.
bool keepsKindOfFloat(const Module& module, const Inst& inst) {
  if (inst.op != Op::CallExtern)
    return info(inst.op).results == "f" && inst.op != Op::FloatSqrt && inst.op != Op::IntToFloat;
  const std::string& symbol = module.externs[ExternId(inst.imm)].symbol;
  return symbol == "pow" || symbol == "fmod" || primitiveNamed(symbol) == Primitive::Constant;
}

} // namespace

void tellNumpyFloats(Module& module) {
  const Activity found = propagate(module, [&](FunctionId, const Inst& inst, const FunctionActivity& own) {
    const Primitive primitive = primitiveOf(module, inst);
    if (primitive == Primitive::Depend) return own.isVaried(inst.operands[0]);
    return primitive == Primitive::AsNumpy ||
           (keepsKindOfFloat(module, inst) &&
            llvm::any_of(inst.operands, [&](ValueId operand) { return own.isVaried(operand); }));
  });
  for (const FunctionId id : module.functions.ids())
    rewriteInstructions(module, module.functions[id], [&](const Writer&, Inst& inst) {
      const Primitive primitive = primitiveOf(module, inst);
      if (primitive == Primitive::IsNumpy)
        inst = {.op = Op::BoolConstant,
                .results = inst.results,
                .imm = found.functions[id].isVaried(inst.operands[0]) ? 1 : 0};
      return primitive == Primitive::AsNumpy || primitive == Primitive::AsPython ? inst.operands[0]
                                                                                 : ValueId();
    });
}

} // namespace hasten::autodiff
