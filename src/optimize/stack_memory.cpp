// Moves what `native.stack_alloc` allocates from the heap to the frame, where its size is a small constant
// and no pointer into it can outlast the call. Its view, which every access names, becomes null. Needs:
// simplified code. Keeps: the CFG, less the edges of allocations that can no longer fail.

#include "ir/cfg.h"
#include "optimize/edit.h"
#include "optimize/passes.h"

#include <llvm/Support/MathExtras.h>
#include <set>

namespace hasten::optimize {
namespace {

using namespace ir;

constexpr int64_t kMostStackBytes = 16 << 10;
/// The stack of a recursion is sized for small frames.
constexpr int64_t kMostStackBytesInRecursion = 128;

class MemoryMover {
public:
  explicit MemoryMover(Module& module) : module_(module) {}

  void run(FunctionId id) {
    Function& function = module_.functions[id];
    int64_t used = 0;
    for (const BlockId block : function.blocks.ids())
      for (size_t place = 0; place < function.blocks[block].insts.size(); ++place) {
        const Inst& inst = function.blocks[block].insts[place];
        if (!calls(inst, "hasten_new_memory")) continue;
        const std::optional<Wide> size = function.rangeOf(inst.operands[0]).single();
        if (!size || used + *size > (recurses(function) ? kMostStackBytesInRecursion : kMostStackBytes))
          continue;
        visited_.clear();
        made_ = {id, inst.result()};
        if (escapes(id, inst.result()) || outlastsRound(id, block)) continue;
        move(function, block, place, used, static_cast<int64_t>(*size));
        used += static_cast<int64_t>(llvm::alignTo(static_cast<uint64_t>(*size), sizeof(int64_t)));
      }
  }

private:
  using Place = std::pair<FunctionId, ValueId>;

  bool calls(const Inst& inst, std::string_view symbol) const {
    return inst.op == Op::CallExtern && module_.externs[ExternId(inst.imm)].symbol == symbol;
  }

  static bool recurses(const Function& function) {
    return std::ranges::count(function.blocks[Function::kEntry].insts, Op::CheckDepth, &Inst::op) != 0;
  }

  /// `value` is the view, or the memory that it views.
  bool escapes(FunctionId id, ValueId value) {
    if (!visited_.emplace(id, value).second) return false;
    const Function& function = module_.functions[id];
    for (const Block& block : function.blocks)
      for (const Inst& inst : block.insts) {
        for (const auto [index, operand] : llvm::enumerate(inst.operands))
          if (operand == value && escapesThrough(id, inst, index)) return true;
        for (const Edge& edge : inst.edges)
          for (const auto [param, argument] : llvm::zip(function.blocks[edge.target].params, edge.arguments))
            if (argument == value && escapes(id, param)) return true;
      }
    return false;
  }

  bool escapesThrough(FunctionId id, const Inst& inst, size_t index) {
    if (inst.op == Op::CallFunction)
      return escapes(FunctionId(inst.imm), module_.functions[FunctionId(inst.imm)].params()[index]);
    if (inst.op == Op::MemoryLoad || inst.op == Op::MemoryStore || inst.op == Op::Pin ||
        calls(inst, "hasten_memory_to_read") || calls(inst, "hasten_keep_alive"))
      return false;
    if (Place(id, inst.operands[index]) != made_) return true;
    if (calls(inst, "hasten_viewed_object")) return escapes(id, inst.result());
    return !calls(inst, "hasten_view_address") && !calls(inst, "hasten_view_size");
  }

  /// Each round of a loop gets the same memory, so the last one's must be out of reach.
  bool outlastsRound(FunctionId id, BlockId block) const {
    const Function& function = module_.functions[id];
    return std::ranges::any_of(findLoops(function, Cfg(function)), [&](const Loop& loop) {
      return llvm::is_contained(loop.blocks, block) &&
             std::ranges::any_of(function.blocks[loop.header].params,
                                 [&](ValueId param) { return visited_.contains({id, param}); });
    });
  }

  void move(Function& function, BlockId block, size_t place, int64_t offset, int64_t size) const {
    const ValueId view = made_.second;
    const ValueId count = function.blocks[block].insts[place].operands[0];
    const ValueId address = function.values.add({Rep::Int, Range::i64()});
    for (Block& each : function.blocks)
      for (Inst& inst : each.insts) {
        if (inst.op != Op::CallExtern || inst.operands.empty() || inst.operands[0] != view) continue;
        if (calls(inst, "hasten_viewed_object"))
          inst = {.op = Op::Null, .results = inst.results};
        else
          inst = {.op = Op::IntRefine,
                  .results = inst.results,
                  .operands = {calls(inst, "hasten_view_size") ? count : address}};
      }
    std::vector<Inst>& insts = function.blocks[block].insts;
    insts[place] = {.op = Op::StackMemory,
                    .results = {address},
                    .imm = offset,
                    .imm2 = size,
                    .location = insts[place].location};
    insts.insert(insts.begin() + static_cast<ptrdiff_t>(place), {.op = Op::Null, .results = {view}});
  }

  Module& module_;
  Place made_;
  std::set<Place> visited_;
};

} // namespace

void moveMemoryToStack(Module& module) {
  if (std::ranges::count(module.externs, "hasten_new_memory", &Extern::symbol) == 0) return;
  for (const FunctionId id : module.functions.ids()) MemoryMover(module).run(id);
}

} // namespace hasten::optimize
