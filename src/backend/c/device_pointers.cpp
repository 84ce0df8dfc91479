// Elements flow forward with the address and writes flow backward, so each assignment is one that C++ allows.
#include "backend/c/device_pointers.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace hasten::backend::c {

std::string typeOfElement(ir::Element element) {
  constexpr std::array kTypes = {"bool",     "int8_t",  "uint8_t",  "int16_t", "uint16_t", "int32_t",
                                 "uint32_t", "int64_t", "uint64_t", "float",   "double"};
  return kTypes.at(llvm::to_underlying(element));
}

std::string DevicePointer::type() const {
  const auto only = static_cast<ir::Element>(std::countr_zero(elements));
  return (isWritten ? "" : "const ") + (std::has_single_bit(elements) ? typeOfElement(only) : "void") + "*";
}

DevicePointers::DevicePointers(const gpu::Kernel& kernel) : pointers_(kernel.module.functions.size()) {
  const auto& functions = kernel.module.functions;
  for (const ir::FunctionId id : functions.ids())
    pointers_[id].resize(functions[id].values.size() + functions[id].results.size());
  const auto value = [&](ir::FunctionId id, ir::ValueId which) { return &pointers_[id][which.index]; };
  const auto result = [&](ir::FunctionId id, size_t index) {
    return &pointers_[id].rbegin()[ptrdiff_t(index)];
  };

  const ir::ValueId* parameter = functions[kernel.entry].params().begin();
  for (const gpu::Argument& argument : kernel.arguments)
    for (const gpu::Word& word : argument.words)
      *value(kernel.entry, *parameter++) = {1U << llvm::to_underlying(word.element),
                                            !argument.form.ends_with("const]"), true};

  std::vector<std::pair<DevicePointer*, DevicePointer*>> flows;
  const auto visit = [&](ir::FunctionId id, const ir::Inst& inst) {
    for (const ir::Edge& edge : inst.edges)
      for (const auto [argument, param] : llvm::zip(edge.arguments, functions[id].blocks[edge.target].params))
        flows.emplace_back(value(id, argument), value(id, param));
    if (inst.op == ir::Op::Return) {
      for (const auto [index, operand] : llvm::enumerate(inst.operands))
        flows.emplace_back(value(id, operand), result(id, index));
    } else if (inst.op == ir::Op::CallFunction) {
      const ir::FunctionId callee(inst.imm);
      for (const auto [argument, param] : llvm::zip(inst.operands, functions[callee].params()))
        flows.emplace_back(value(id, argument), value(callee, param));
      // The callee may write it through a pointer, which takes the very same type.
      for (const auto [index, given] : llvm::enumerate(inst.results)) {
        flows.emplace_back(result(callee, index), value(id, given));
        flows.emplace_back(value(id, given), result(callee, index));
      }
    } else if (inst.op == ir::Op::CallExtern) {
      const gpu::Operation& operation = kernel.operations[ir::ExternId(inst.imm)];
      if (operation.writes()) value(id, inst.operands[0])->isWritten = true;
      if (operation.kind == gpu::Operation::Kind::Allocate)
        value(id, inst.result())->elements =
            1U << llvm::to_underlying(kernel.memories[operation.number].element);
    }
  };
  for (const ir::FunctionId id : functions.ids())
    for (const ir::Block& block : functions[id].blocks)
      for (const ir::Inst& inst : block.insts) visit(id, inst);

  for (bool changed = true; std::exchange(changed, false);)
    for (const auto [from, to] : flows) {
      changed |= (from->elements & ~to->elements) != 0 || (from->mayBeGlobal && !to->mayBeGlobal) ||
                 (to->isWritten && !from->isWritten);
      to->elements |= from->elements;
      to->mayBeGlobal |= from->mayBeGlobal;
      from->isWritten |= to->isWritten;
    }
}

} // namespace hasten::backend::c
