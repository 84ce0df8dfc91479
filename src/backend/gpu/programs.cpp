#include "backend/gpu/programs.h"

#include "ir/cfg.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace hasten::gpu {
namespace {

bool isOperation(const Kernel& kernel, const ir::Inst& inst, Operation::Kind kind) {
  return inst.op == ir::Op::CallExtern && kernel.operations[ir::ExternId(inst.imm)].kind == kind;
}

/// Works on the entry. A barrier inside a callee stays, and is not relied on.
class BarrierThinner {
public:
  explicit BarrierThinner(Kernel& kernel)
      : kernel_(kernel), entry_(kernel.module.functions[kernel.entry]), spaces_(entry_.values.size()) {
    for (const ir::ValueId parameter : entry_.params()) spaces_[parameter] = kGlobal;
    for (const ir::Block& block : entry_.blocks)
      for (const ir::Inst& inst : block.insts)
        if (isOperation(kernel, inst, Operation::Kind::Allocate)) spaces_[inst.result()] = kShared;
  }

  void run() {
    for (const ir::BlockId id : entry_.blocks.ids())
      for (uint32_t index = 0; index < entry_.blocks[id].insts.size();) {
        std::vector<ir::Inst>& insts = entry_.blocks[id].insts;
        if (isBarrier(insts[index]) && !conflict(accessesBefore(id, index), accessesAfter(id, index + 1)))
          insts.erase(insts.begin() + index);
        else
          ++index;
      }
  }

private:
  static constexpr uint8_t kGlobal = 1, kShared = 2, kEither = kGlobal | kShared;
  struct Accesses {
    uint8_t reads = 0, writes = 0;
  };

  static bool conflict(Accesses a, Accesses b) {
    return ((a.writes & (b.reads | b.writes)) | (a.reads & b.writes)) != 0;
  }

  bool isBarrier(const ir::Inst& inst) const {
    return isOperation(kernel_, inst, Operation::Kind::SyncThreads);
  }

  void add(Accesses& accesses, const ir::Inst& inst) const {
    const auto isAddress = [&](ir::ValueId value) { return entry_.repOf(value) == ir::Rep::Native; };
    if (inst.op == ir::Op::CallFunction && llvm::any_of(inst.operands, isAddress)) accesses.writes = kEither;
    if (inst.op != ir::Op::CallExtern) return;
    const Operation& operation = kernel_.operations[ir::ExternId(inst.imm)];
    if (!operation.accessesMemory()) return;
    const uint8_t space = spaces_[inst.operands[0]];
    (operation.writes() ? accesses.writes : accesses.reads) |= space != 0 ? space : kEither;
  }

  /// Those from this instruction on, up to the next barriers.
  Accesses accessesAfter(ir::BlockId start, uint32_t first) const {
    Accesses accesses;
    std::set<ir::BlockId> seen;
    for (std::vector<std::pair<ir::BlockId, uint32_t>> work{{start, first}}; !work.empty();) {
      const auto [id, index] = work.back();
      work.pop_back();
      for (const ir::Inst& inst : llvm::drop_begin(entry_.blocks[id].insts, index)) {
        if (isBarrier(inst)) break;
        add(accesses, inst);
        for (const ir::Edge& edge : inst.edges)
          if (seen.insert(edge.target).second) work.emplace_back(edge.target, 0);
      }
    }
    return accesses;
  }

  Accesses accessesBefore(ir::BlockId start, uint32_t end) const {
    Accesses accesses;
    const ir::Cfg cfg(entry_);
    std::set<ir::BlockId> seen;
    for (std::vector<std::pair<ir::BlockId, uint32_t>> work{{start, end}}; !work.empty();) {
      auto [id, index] = work.back();
      work.pop_back();
      const std::vector<ir::Inst>& insts = entry_.blocks[id].insts;
      for (; index > 0 && !isBarrier(insts[index - 1]); --index) add(accesses, insts[index - 1]);
      if (index == 0 && seen.insert(id).second)
        for (const ir::EdgeRef& edge : cfg.incoming(id)) work.emplace_back(edge.block, edge.inst + 1);
    }
    return accesses;
  }

  const Kernel& kernel_;
  ir::Function& entry_;
  /// 0 where it is not known.
  Table<ir::ValueId, uint8_t> spaces_;
};

/// A thread that has failed adds nothing more to a reduction, and a loop may be waiting for that to change.
/// So it raises a flag in shared memory, which the others look at after each barrier in a loop. Reductions
/// and atomics use shared memory, which puts them all in the entry.
class FailureSharer {
public:
  explicit FailureSharer(Kernel& kernel) : kernel_(kernel), entry_(kernel.module.functions[kernel.entry]) {}

  void run() {
    std::set<ir::BlockId> waiting;
    for (const ir::Loop& loop : ir::findLoops(entry_, ir::Cfg(entry_)))
      for (const ir::BlockId id : loop.blocks)
        if (llvm::any_of(entry_.blocks[id].insts, [&](const ir::Inst& inst) { return isBarrier(inst); }))
          waiting.insert(id);
    if (waiting.empty() || kernel_.sites.empty() || kernel_.memories.empty()) return;
    allocateFlag();
    const ir::ExternId store = declare("hasten_gpu_store_bool", Operation::Kind::Store,
                                       {ir::Rep::Native, ir::Rep::I64, ir::Rep::Bool});
    for (ir::Block& block : entry_.blocks)
      if (block.insts.back().op == ir::Op::Unwind)
        block.insts.insert(block.insts.end() - 1,
                           {.op = ir::Op::CallExtern, .operands = {flag_, zero_, true_}, .imm = store.index});
    const ir::ExternId load = declare("hasten_gpu_load_bool", Operation::Kind::Load,
                                      {ir::Rep::Native, ir::Rep::I64}, ir::Value{ir::Rep::Bool});
    const ir::BlockId exit = entry_.blocks.add({.insts = {{.op = ir::Op::Return}}, .cold = true});
    for (const ir::BlockId id : waiting) {
      std::vector<ir::Inst>& insts = entry_.blocks[id].insts;
      const ir::ValueId isSet = entry_.values.add({ir::Rep::Bool}),
                        isClear = entry_.values.add({ir::Rep::Bool});
      insts.insert(
          llvm::find_if(insts, [&](const ir::Inst& inst) { return isBarrier(inst); }) + 1,
          {{.op = ir::Op::CallExtern, .results = {isSet}, .operands = {flag_, zero_}, .imm = load.index},
           {.op = ir::Op::BoolNot, .results = {isClear}, .operands = {isSet}},
           {.op = ir::Op::Check, .operands = {isClear}, .edges = {ir::Edge{exit}}}});
    }
  }

private:
  bool isBarrier(const ir::Inst& inst) const {
    return isOperation(kernel_, inst, Operation::Kind::SyncThreads);
  }

  ir::ExternId declare(std::string symbol, Operation::Kind kind, std::vector<ir::Rep> params,
                       std::optional<ir::Value> result = {}) {
    for (const ir::ExternId id : kernel_.module.externs.ids())
      if (kernel_.module.externs[id].symbol == symbol) return id;
    const auto memory =
        static_cast<uint32_t>(kind == Operation::Kind::Allocate ? kernel_.memories.size() - 1 : 0);
    kernel_.operations.add({kind, ir::Element::Bool, memory});
    return kernel_.module.externs.add({std::move(symbol), std::move(params), result});
  }

  void allocateFlag() {
    kernel_.memories.push_back({Space::Shared, ir::Element::Bool, 1});
    const ir::ExternId allocate =
        declare("hasten_gpu_allocate_flag", Operation::Kind::Allocate, {}, ir::Value{ir::Rep::Native});
    flag_ = entry_.values.add({ir::Rep::Native});
    zero_ = entry_.values.add({ir::Rep::I64, ir::Range::only(0)});
    true_ = entry_.values.add({ir::Rep::Bool});
    entry_.names[flag_] = "has_failed";
    std::vector<ir::Inst>& insts = entry_.blocks[ir::Function::kEntry].insts;
    insts.insert(insts.begin(), {{.op = ir::Op::CallExtern, .results = {flag_}, .imm = allocate.index},
                                 {.op = ir::Op::IntConstant, .results = {zero_}},
                                 {.op = ir::Op::BoolConstant, .results = {true_}, .imm = 1}});
  }

  Kernel& kernel_;
  ir::Function& entry_;
  ir::ValueId flag_, zero_, true_;
};

} // namespace

void finishPrograms(Kernel& kernel) {
  BarrierThinner(kernel).run();
  FailureSharer(kernel).run();
}

} // namespace hasten::gpu
