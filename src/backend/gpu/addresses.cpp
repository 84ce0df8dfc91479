// The prelude holds an address as an int. This follows each from where it is born, makes it a `native`, and
// so learns which arguments are read and written. Needs: the finished entry.

#include "backend/gpu/lowering.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace hasten::gpu {
namespace {

class AddressFlow {
public:
  explicit AddressFlow(Lowering& lowering)
      : lowering_(lowering), kernel_(lowering.kernel), module_(lowering.module) {}

  void run() {
    const ir::ValueId* param = module_.functions[kernel_.entry].params().begin();
    for (const auto [index, argument] : llvm::enumerate(kernel_.arguments))
      for (const Word& word : argument.words)
        if (const ir::ValueId value = *param++; word.rep == ir::Rep::Native)
          sources_[{kernel_.entry, value.index}].insert(index);
    forEachInst(module_.functions[kernel_.entry], [&](const ir::Inst& inst) {
      if (const std::optional<size_t> source = sourceMadeBy(inst))
        sources_[{kernel_.entry, inst.result().index}].insert(*source);
    });
    while (spread()) {
    }
    refuseOlderLocals();
    for (const ir::FunctionId id : lowering_.functions) retype(id);
  }

private:
  /// A value, or from -1 down, a result of the function.
  using Holder = std::pair<ir::FunctionId, int64_t>;
  /// The arguments are numbered first, and then the memories.
  using Sources = std::set<size_t>;

  std::optional<size_t> sourceMadeBy(const ir::Inst& inst) const {
    const auto [sort, operation] = lowering_.meaningOf(inst);
    if (sort != Meaning::Sort::Device || operation.kind != Operation::Kind::Allocate) return std::nullopt;
    return kernel_.arguments.size() + operation.number;
  }

  bool isLocal(size_t source) const {
    return source >= kernel_.arguments.size() &&
           kernel_.memories[source - kernel_.arguments.size()].space == Space::Local;
  }

  /// Visits each use that only hands a value on, with what receives it.
  template <class Visit>
  void forEachHandover(ir::FunctionId id, ir::Inst& inst, Visit visit) {
    for (ir::Edge& edge : inst.edges)
      for (const auto [param, argument] :
           llvm::zip(module_.functions[id].blocks[edge.target].params, edge.arguments))
        visit(argument, Holder{id, param.index});
    for (const auto [index, operand] : llvm::enumerate(inst.operands)) {
      if (inst.op == ir::Op::Return) visit(operand, Holder{id, -1 - static_cast<int64_t>(index)});
      if (const ir::FunctionId callee(inst.imm); inst.op == ir::Op::CallFunction)
        visit(operand, Holder{callee, module_.functions[callee].params()[index].index});
    }
  }

  bool spread() {
    bool changed = false;
    const auto flow = [&](Holder from, Holder to) {
      if (!sources_.contains(from)) return;
      for (const size_t source : sources_.at(from)) changed |= sources_[to].insert(source).second;
    };
    for (const ir::FunctionId id : lowering_.functions)
      forEachInst(module_.functions[id], [&](ir::Inst& inst) {
        forEachHandover(id, inst, [&](ir::ValueId value, Holder to) { flow({id, value.index}, to); });
        if (inst.op != ir::Op::CallFunction) return;
        for (const auto [index, result] : llvm::enumerate(inst.results))
          flow({ir::FunctionId(inst.imm), -1 - static_cast<int64_t>(index)}, {id, result.index});
      });
    return changed;
  }

  /// Each round of a loop gets the same memory, which shows only if it keeps that of the round before.
  void refuseOlderLocals() {
    const ir::Function& entry = module_.functions[kernel_.entry];
    const ir::Cfg cfg(entry);
    for (const ir::Loop& loop : ir::findLoops(entry, cfg))
      for (const ir::BlockId id : loop.blocks)
        for (const ir::Inst& inst : entry.blocks[id].insts) {
          const std::optional<size_t> source = sourceMadeBy(inst);
          const auto keepsIt = [&](ir::ValueId param) {
            const auto found = sources_.find({kernel_.entry, param.index});
            return found != sources_.end() && found->second.contains(*source);
          };
          if (source && isLocal(*source) && llvm::any_of(entry.blocks[loop.header].params, keepsIt))
            lowering_.refuse(kernel_.entry, inst.location,
                             "this local memory outlives the round of the loop that makes it");
        }
  }

  void noteAccess(ir::FunctionId id, const ir::Inst& inst, const Operation& operation) {
    const auto found = sources_.find({id, inst.operands[0].index});
    for (const size_t source : found != sources_.end() ? found->second : Sources()) {
      if (operation.isAtomic() && isLocal(source))
        lowering_.refuse(id, inst.location, "a GPU has no atomics on local memory");
      if (source >= kernel_.arguments.size()) continue;
      kernel_.casts |= llvm::any_of(kernel_.arguments[source].words, [&](const Word& word) {
        return word.rep == ir::Rep::Native && sizeOf(word.element) < sizeOf(operation.element);
      });
      kernel_.arguments[source].isWritten |= operation.writes();
      kernel_.arguments[source].isRead |=
          operation.kind != Operation::Kind::Store && operation.kind != Operation::Kind::AtomicStore;
    }
  }

  void retype(ir::FunctionId id) {
    ir::Function& function = module_.functions[id];
    for (const ir::ValueId value : function.values.ids())
      if (sources_.contains({id, value.index})) function.values[value] = {ir::Rep::Native};
    for (const auto [index, result] : llvm::enumerate(function.results))
      if (sources_.contains({id, -1 - static_cast<int64_t>(index)})) result = {ir::Rep::Native};
    // Where a union has no address, it has a zero.
    const ir::ValueId null = function.values.add({ir::Rep::Native});
    const auto asAddress = [&](ir::ValueId& value) {
      if (function.repOf(value) != ir::Rep::Native) value = null;
    };
    forEachInst(function, [&](ir::Inst& inst) {
      forEachHandover(id, inst, [&](ir::ValueId& value, Holder to) {
        if (sources_.contains(to)) asAddress(value);
      });
      const auto [sort, operation] = lowering_.meaningOf(inst);
      if (sort == Meaning::Sort::SameAddress) {
        inst = {.op = ir::Op::NativeSame, .results = inst.results, .operands = inst.operands};
        llvm::for_each(inst.operands, asAddress);
      } else if (operation.accessesMemory()) {
        noteAccess(id, inst, operation);
        asAddress(inst.operands[0]);
        module_.externs[ir::ExternId(inst.imm)].params[0] = ir::Rep::Native;
      }
    });
    std::vector<ir::Inst>& first = function.blocks[ir::Function::kEntry].insts;
    first.insert(first.begin(), {.op = ir::Op::Null, .results = {null}});
  }

  Lowering& lowering_;
  Kernel& kernel_;
  ir::Module& module_;
  std::map<Holder, Sources> sources_;
};

} // namespace

void typeAddresses(Lowering& lowering) { AddressFlow(lowering).run(); }

} // namespace hasten::gpu
