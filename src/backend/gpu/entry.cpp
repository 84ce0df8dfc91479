// Makes the module's body the kernel. It absorbs the kernel's function, and any other that reads a capture or
// makes memory, so that arguments can be its parameters and each `shared` or `local` has memory of its own.

#include "backend/gpu/lowering.h"
#include "optimize/edit.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace hasten::gpu {
namespace {

/// As CUDA allows a thread.
constexpr uint64_t kMostLocalBytes = uint64_t{512} * 1024;

/// The call is instruction `index` of the block. The caller never catches, so the callee's `unwind`s stay.
void inlineAt(ir::Function& caller, ir::BlockId id, size_t index, const ir::Function& callee) {
  std::vector<ir::Inst>& insts = caller.blocks[id].insts;
  const ir::Inst call = insts[index];
  ir::Block rest{
      call.results, {insts.begin() + static_cast<ptrdiff_t>(index) + 1, insts.end()}, caller.blocks[id].cold};
  const uint32_t firstValue = caller.values.size(), firstLocation = caller.locations.size();
  const ir::BlockId after(caller.blocks.size()), first(after.index + 1);
  insts.resize(index);
  insts.push_back(optimize::jumpTo({first, call.operands}));
  caller.blocks.add(std::move(rest));

  llvm::append_range(caller.values, callee.values);
  llvm::append_range(caller.locations, callee.locations);
  for (const auto& [value, name] : callee.names) caller.names[ir::ValueId(value.index + firstValue)] = name;
  const auto shift = [&](ir::ValueId& value) { value.index += firstValue; };
  for (ir::Block block : callee.blocks) {
    llvm::for_each(block.params, shift);
    for (ir::Inst& inst : block.insts) {
      ir::forEachUse(inst, shift);
      llvm::for_each(inst.results, shift);
      if (inst.location) inst.location.index += firstLocation;
      for (ir::Edge& edge : inst.edges) edge.target.index += first.index;
      if (inst.op == ir::Op::Return) inst = optimize::jumpTo({after, inst.operands});
    }
    caller.blocks.add(std::move(block));
  }
}

void absorbFunctions(Lowering& lowering, ir::Function& entry) {
  std::set<int64_t> absorbed;
  const auto isAbsorbed = [&](const ir::Inst& inst) {
    return inst.op == ir::Op::CallFunction && absorbed.contains(inst.imm);
  };
  for (const ir::FunctionId id : lowering.functions)
    forEachInst(lowering.module.functions[id], [&](const ir::Inst& inst) {
      const Meaning::Sort sort = lowering.meaningOf(inst).sort;
      if (isAbsorbed(inst) || (sort >= Meaning::Sort::Argument && sort <= Meaning::Sort::Local))
        absorbed.insert(id.index);
      if (id == lowering.kernel.entry && inst.op == ir::Op::CallFunction) absorbed.insert(inst.imm);
    });
  for (ir::BlockId id(0); id.index < entry.blocks.size(); ++id.index) {
    const std::vector<ir::Inst>& insts = entry.blocks[id].insts;
    if (const auto call = llvm::find_if(insts, isAbsorbed); call != insts.end())
      inlineAt(entry, id, call - insts.begin(), lowering.module.functions[ir::FunctionId(call->imm)]);
  }
  ir::removeUnreachableBlocks(entry);
}

void takeParameters(Lowering& lowering, ir::Function& entry) {
  std::vector<ir::ValueList> words;
  for (const Argument& argument : lowering.kernel.arguments) {
    words.emplace_back();
    for (const Word& word : argument.words) {
      // typeAddresses follows an address from here.
      const ir::Rep rep = word.rep == ir::Rep::Native ? ir::Rep::I64 : word.rep;
      const ir::ValueId param = entry.values.add({rep, rep == ir::Rep::I64 ? word.range : ir::Range::all()});
      entry.names[param] = argument.name + word.suffix;
      entry.blocks[ir::Function::kEntry].params.push_back(param);
      words.back().push_back(param);
    }
  }
  std::map<ir::ValueId, ir::ValueId> replaced;
  for (ir::Block& block : entry.blocks)
    std::erase_if(block.insts, [&](const ir::Inst& inst) {
      if (lowering.meaningOf(inst).sort != Meaning::Sort::Argument) return false;
      replaced[inst.result()] =
          words[constantOf(entry, inst.operands[0])][constantOf(entry, inst.operands[1])];
      return true;
    });
  forEachInst(entry, [&](ir::Inst& inst) {
    ir::forEachUse(
        inst, [&](ir::ValueId& value) { value = replaced.contains(value) ? replaced.at(value) : value; });
  });
}

/// In the emulation, the nth `shared` that any thread reaches is the same memory.
void placeMemories(Lowering& lowering, ir::Function& entry) {
  Kernel& kernel = lowering.kernel;
  const ir::Cfg cfg(entry);
  const std::vector<ir::Loop> loops = ir::findLoops(entry, cfg);
  Table<ir::BlockId, int> sharedSoFar(entry.blocks.size());
  std::map<std::tuple<int, ir::Element, uint64_t>, uint32_t> shared;
  for (const ir::BlockId id : cfg.order()) {
    for (const ir::EdgeRef& edge : cfg.incoming(id))
      sharedSoFar[id] = std::max(sharedSoFar[id], sharedSoFar[edge.block]);
    for (ir::Inst& inst : entry.blocks[id].insts) {
      auto [sort, operation] = lowering.meaningOf(inst);
      if (sort < Meaning::Sort::Shared || sort > Meaning::Sort::Local) continue;
      const bool isShared = sort == Meaning::Sort::Shared, isLocal = sort == Meaning::Sort::Local;
      if (isShared && llvm::any_of(loops, [&](const ir::Loop& loop) { return loop.contains(id); }))
        lowering.refuse(kernel.entry, inst.location,
                        "each round of a loop would get new shared memory here; ask for it before the loop");
      const Memory memory{isLocal ? Space::Local : Space::Shared, operation.element,
                          static_cast<uint64_t>(constantOf(entry, inst.operands[0]))};
      operation.number = kernel.memories.size();
      if (!isLocal)
        operation.number = shared
                               .try_emplace({isShared ? ++sharedSoFar[id] : 0, memory.element, memory.count},
                                            operation.number)
                               .first->second;
      if (operation.number == kernel.memories.size()) kernel.memories.push_back(memory);
      if (kernel.bytesOf(Space::Local) > kMostLocalBytes)
        lowering.refuse(kernel.entry, inst.location, "a thread has at most 512 KiB of local memory");
      inst.operands.clear();
      inst.imm = lowering
                     .declare(operation, "allocate_" + std::to_string(operation.number), {},
                              ir::Value{ir::Rep::Native})
                     .index;
    }
  }
}

} // namespace

void buildEntry(Lowering& lowering) {
  ir::Function& entry = lowering.module.functions[lowering.kernel.entry];
  absorbFunctions(lowering, entry);
  takeParameters(lowering, entry);
  placeMemories(lowering, entry);
  entry.name = lowering.source.name;
}

} // namespace hasten::gpu
