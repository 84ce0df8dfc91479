#include "autodiff/prepare.h"

#include "autodiff/shape.h"
#include "autodiff/writer.h"
#include "optimize/edit.h"

namespace hasten::autodiff {
namespace {

using namespace ir;

/// In instructions.
constexpr size_t kLargestInlined = 200, kLargestInliner = 3000;

bool raisesOrCatches(const Block& block) {
  return llvm::any_of(block.insts, [](const Inst& inst) {
    return inst.op == Op::Traceback || inst.op == Op::Raise || inst.op == Op::RaiseFrom ||
           inst.op == Op::Reraise || inst.op == Op::Catch;
  });
}

void turnChecksIntoBranches(Function& function) {
  for (BlockId id(0); id.index < function.blocks.size(); ++id.index) {
    const std::vector<Inst>& insts = function.blocks[id].insts;
    const auto check = std::ranges::find_if(insts, [&](const Inst& inst) {
      return inst.op == Op::Check && !raisesOrCatches(function.blocks[inst.edges[0].target]) &&
             !isDeadEnd(function.blocks[inst.edges[0].target]);
    });
    if (check == insts.end()) continue;
    const BlockId rest = splitBlock(function, id, check - insts.begin() + 1);
    Inst& last = function.blocks[id].insts.back();
    last.op = Op::Branch;
    last.edges.insert(last.edges.begin(), {rest});
  }
}

llvm::BitVector findReturningBlocks(const Function& function) {
  const Cfg cfg(function);
  llvm::BitVector returns(function.blocks.size());
  std::vector<BlockId> work;
  const auto reach = [&](BlockId id) {
    if (returns[id.index] || raisesOrCatches(function.blocks[id])) return;
    returns.set(id.index);
    work.push_back(id);
  };
  for (const BlockId id : cfg.order())
    if (function.blocks[id].insts.back().op == Op::Return) reach(id);
  while (!work.empty()) {
    const BlockId id = work.back();
    work.pop_back();
    for (const EdgeRef& edge : cfg.incoming(id))
      if (has(function.blocks[edge.block].insts[edge.inst].op, Terminator)) reach(edge.block);
  }
  return returns;
}

size_t sizeOfBody(const Function& function) {
  size_t size = 0;
  for (const Block& block : function.blocks)
    size += llvm::count_if(block.insts, [](const Inst& inst) { return !isConstant(inst.op); });
  return size;
}

bool canBeInlined(const Function& function) {
  const auto needsOwnFrame = [](const Inst& inst) {
    return inst.op == Op::CheckDepth || inst.op == Op::StackMemory;
  };
  return function.pinCount == 0 && function.ownedParams.empty() && sizeOfBody(function) <= kLargestInlined &&
         llvm::none_of(function.blocks,
                       [&](const Block& block) { return llvm::any_of(block.insts, needsOwnFrame); });
}

void inlineCall(Function& caller, BlockId id, size_t position, const Function& callee) {
  const BlockId rest = splitBlock(caller, id, position + 1);
  const BlockId failure = addFailure(caller);
  const uint32_t firstValue = caller.values.size();
  const uint32_t firstBlock = caller.blocks.size();
  const Inst call = std::move(caller.blocks[id].insts.back());
  caller.blocks[id].insts.back() = {.op = Op::Jump, .edges = {{BlockId(firstBlock), call.operands}}};
  caller.blocks[rest].params = call.results;
  llvm::append_range(caller.values, callee.values);
  const auto rename = [&](ValueId& value) { value.index += firstValue; };
  for (Block block : callee.blocks) {
    block.cold |= caller.blocks[id].cold;
    llvm::for_each(block.params, rename);
    for (Inst& inst : block.insts) {
      forEachUse(inst, rename);
      llvm::for_each(inst.results, rename);
      for (Edge& edge : inst.edges) {
        const bool fails = callee.blocks[edge.target].insts.back().op == Op::Unwind;
        edge.target = fails ? failure : BlockId(firstBlock + edge.target.index);
      }
      if (inst.op == Op::Return) inst = {.op = Op::Jump, .edges = {{rest, inst.operands}}};
    }
    caller.blocks.add(std::move(block));
  }
}

} // namespace

void dropErrorPaths(Function& function) {
  turnChecksIntoBranches(function);
  const llvm::BitVector returns = findReturningBlocks(function);
  const BlockId failure = addFailure(function);
  const BlockId never = function.blocks.add({.insts = {Inst{}}, .cold = true});
  if (!returns[Function::kEntry.index])
    function.blocks[Function::kEntry].insts = function.blocks[failure].insts;
  for (const unsigned index : returns.set_bits())
    for (Inst& inst : function.blocks[BlockId(index)].insts)
      for (Edge& edge : inst.edges) {
        if (has(inst.op, Terminator) && returns[edge.target.index]) continue;
        const bool isPromise = function.blocks[edge.target].insts.front().op == Op::Unreachable;
        edge = {isPromise ? never : failure};
      }
  removeUnreachableBlocks(function);
}

void inlineSmallCalls(Module& module) {
  llvm::BitVector isSmall(module.functions.size());
  for (const FunctionId id : module.functions.ids()) {
    Function& caller = module.functions[id];
    size_t size = sizeOfBody(caller);
    for (BlockId block(0); block.index < caller.blocks.size() && size < kLargestInliner; ++block.index) {
      const std::vector<Inst>& insts = caller.blocks[block].insts;
      const auto call = std::ranges::find_if(
          insts, [&](const Inst& inst) { return inst.op == Op::CallFunction && isSmall[inst.imm]; });
      if (call == insts.end()) continue;
      const Function& callee = module.functions[FunctionId(call->imm)];
      size += sizeOfBody(callee);
      inlineCall(caller, block, call - insts.begin(), callee);
    }
    dropErrorPaths(caller);
    isSmall[id.index] = canBeInlined(caller);
  }
}

void mergeRepeatedWork(Module& module) {
  using Work = std::tuple<Op, int64_t, int64_t, std::vector<ValueId>>;
  for (Function& function : module.functions) {
    std::map<Work, ValueId> computed;
    std::map<Work, ValueId> loaded;
    rewriteInstructions(module, function, [&](const Writer&, Inst& inst) {
      const bool hasEffect = optimize::hasEffect(module, inst);
      const Primitive primitive = primitiveOf(module, inst);
      const bool mayWrite = primitive == Primitive::Write || primitive == Primitive::Change ||
                            (inst.op == Op::CallFunction && changesArrays(module));
      if (has(inst.op, Terminator) || mayWrite) computed.clear();
      if (has(inst.op, Terminator) || hasEffect) loaded.clear();
      if (hasEffect || inst.results.size() != 1 || function.repOf(inst.result()) == Rep::Object)
        return ValueId();
      const Work work{inst.op, inst.imm, inst.imm2, {inst.operands.begin(), inst.operands.end()}};
      const auto [known, isNew] = (has(inst.op, Reads) ? loaded : computed).emplace(work, inst.result());
      // A later one may have a narrower range.
      return !isNew && function.values[known->second] == function.values[inst.result()] ? known->second
                                                                                        : ValueId();
    });
  }
}

} // namespace hasten::autodiff
