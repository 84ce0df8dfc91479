#include "autodiff/primitives.h"

#include "autodiff/writer.h"
#include "optimize/edit.h"

#include <llvm/ADT/StringSwitch.h>

namespace hasten::autodiff {

using namespace ir;

Primitive primitiveNamed(std::string_view symbol) {
  return llvm::StringSwitch<Primitive>(symbol)
      .Case("hasten_grad_constant", Primitive::Constant)
      .Case("hasten_grad_depend", Primitive::Depend)
      .Case("hasten_grad_no_derivative", Primitive::NoDerivative)
      .Case("hasten_grad_varied", Primitive::Varied)
      .Case("hasten_grad_as_numpy", Primitive::AsNumpy)
      .Case("hasten_grad_as_python", Primitive::AsPython)
      .Case("hasten_grad_is_numpy", Primitive::IsNumpy)
      .Case("hasten_grad_input", Primitive::Input)
      .Case("hasten_grad_read", Primitive::Read)
      .Case("hasten_grad_stand_in", Primitive::StandIn)
      .Case("hasten_grad_write", Primitive::Write)
      .Case("hasten_grad_change", Primitive::Change)
      .Case("hasten_grad_number", Primitive::Number)
      .Case("hasten_grad_operand", Primitive::Operand)
      .Case("hasten_grad_apply", Primitive::Apply)
      .Case("hasten_grad_result", Primitive::Result)
      .Default(Primitive::None);
}

Primitive primitiveOf(const Module& module, const Inst& inst) {
  return inst.op == Op::CallExtern ? primitiveNamed(module.externs[ExternId(inst.imm)].symbol)
                                   : Primitive::None;
}

bool changesArrays(const Module& module) {
  return llvm::any_of(module.externs, [](const Extern& callee) {
    return primitiveNamed(callee.symbol) == Primitive::Change;
  });
}

void expandPrimitives(Module& module, const Registers& registers) {
  const ExternId poll = optimize::declare(module, {.symbol = "hasten_grad_poll", .fails = true});
  for (Function& function : module.functions)
    rewriteInstructions(module, function, [&](const Writer& out, Inst& inst) {
      const Primitive primitive = primitiveOf(module, inst);
      if (inst.op == Op::Poll) inst = {.op = Op::CallExtern, .imm = poll.index, .edges = inst.edges};
      if (primitive == Primitive::Input)
        inst = {.op = Op::StaticLoad, .results = inst.results, .imm = registers.input.index};
      if (primitive == Primitive::Write)
        inst = {.op = Op::MemoryStore,
                .operands = {out.noOwner(), inst.operands[1], inst.operands[2], inst.operands[3]},
                .imm = int64_t(Element::F64),
                .imm2 = kDataRegion};
      if (primitive == Primitive::StandIn) return out.real(0);
      if (primitive == Primitive::Read)
        return out.load(Element::F64, kDataRegion, inst.operands[1], inst.operands[2], kFloat);
      return isIdentity(primitive) ? inst.operands[0] : ValueId();
    });
}

} // namespace hasten::autodiff
