#include "backend/llvm/slice.h"

#include "ir/cfg.h"
#include "ir/text.h"
#include "runtime/plugin_names.h"
#include "support/fault.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

namespace hasten::backend {
namespace {

using ir::Op;

/// Numbers the ids of one table in the order in which they are met.
template <class IdType>
class Renumbering {
public:
  IdType operator()(IdType id) {
    const auto [found, added] = numbers_.try_emplace(id.index, originals.size());
    if (added) originals.push_back(id);
    return IdType(found->second);
  }

  std::vector<IdType> originals;

private:
  llvm::DenseMap<uint32_t, uint32_t> numbers_;
};

/// Drops the constants that nothing uses, such as the site of an overflow that became an exit. Then numbers
/// the values in order, which leaves no trace of what earlier passes made and removed.
void compact(ir::Function& function) {
  llvm::BitVector isUsed(function.values.size());
  for (const ir::Block& block : function.blocks)
    for (const ir::Inst& inst : block.insts)
      ir::forEachUse(inst, [&](ir::ValueId id) { isUsed.set(id.index); });
  const auto original = std::exchange(function.values, {});
  Table<ir::ValueId, ir::ValueId> numbers(original.size());
  const auto renumber = [&](ir::ValueId& id) {
    if (!numbers[id]) numbers[id] = function.values.add(original[id]);
    id = numbers[id];
  };
  for (ir::Block& block : function.blocks) {
    std::erase_if(block.insts,
                  [&](const ir::Inst& inst) { return isConstant(inst.op) && !isUsed[inst.result().index]; });
    llvm::for_each(block.params, renumber);
    for (ir::Inst& inst : block.insts) {
      ir::forEachUse(inst, renumber);
      llvm::for_each(inst.results, renumber);
    }
  }
  llvm::for_each(function.ownedParams, renumber);
}

/// The values that hold the number of a site: constants, and the parameters that take them to a `traceback`.
llvm::BitVector findSiteValues(const ir::Function& function) {
  llvm::BitVector isSite(function.values.size());
  for (size_t count = ~size_t{0}; std::exchange(count, isSite.count()) != isSite.count();)
    for (const ir::Block& block : llvm::reverse(function.blocks))
      for (const ir::Inst& inst : block.insts) {
        if (inst.op == Op::Traceback) isSite.set(inst.operands[0].index);
        for (const ir::Edge& edge : inst.edges)
          for (const auto [param, argument] : llvm::zip(function.blocks[edge.target].params, edge.arguments))
            if (isSite[param.index]) isSite.set(argument.index);
      }
  return isSite;
}

bool usesSiteAsNumber(const ir::Function& function, const ir::Inst& inst, const llvm::BitVector& isSite) {
  const auto holdsSite = [&](ir::ValueId value) { return isSite[value.index]; };
  for (const ir::Edge& edge : inst.edges)
    for (const auto [param, argument] : llvm::zip(function.blocks[edge.target].params, edge.arguments))
      if (holdsSite(argument) && !holdsSite(param)) return true;
  return (inst.op != Op::Traceback && llvm::any_of(inst.operands, holdsSite)) ||
         (inst.op != Op::IntConstant && llvm::any_of(inst.results, holdsSite));
}

class Slicer {
public:
  explicit Slicer(const PlannedProgram& program) : program_(program) {}

  Slice run(llvm::ArrayRef<ir::FunctionId> defined) && {
    for (const ir::FunctionId id : defined) functions_(id);
    for (const ir::FunctionId id : defined) define(id);
    for (const ir::FunctionId id : llvm::ArrayRef(functions_.originals).drop_front(defined.size()))
      declare(id);
    for (const ir::FunctionId id : slice_.plan.ids())
      if (const ir::FunctionId general = slice_.module.functions[id].general) slice_.plan[general].fast = id;

    const ir::Module& whole = program_.module;
    for (const ir::ExternId id : externs_.originals) slice_.module.externs.add(whole.externs[id]);
    for (const ir::LayoutId id : layouts_.originals) slice_.module.layouts.add(whole.layouts[id]);
    for (const ir::StaticId id : statics_.originals) slice_.module.statics.add(whole.statics[id]);
    for (const ir::ConstantId id : constants_.originals) addConstant(whole.constants[id]);
    slice_.bindings.functions = std::move(functions_.originals);
    slice_.bindings.constants = std::move(constants_.originals);
    slice_.bindings.statics = std::move(statics_.originals);
    slice_.bindings.sites = std::move(sites_.originals);
    return std::move(slice_);
  }

private:
  void define(ir::FunctionId id) {
    ir::Function function = program_.module.functions[id];
    FunctionPlan plan = program_.plan[id];
    Origin origin = program_.origins[id];
    plan.linkage = Linkage::Internal;
    if (plan.fast) plan.fast = functions_(plan.fast);
    if (function.general) function.general = functions_(function.general);
    origin.line = lineNumber(origin.file, origin.line);
    compact(function);
    renumberLines(function, origin.file);
    renumberSites(function);
    for (ir::Block& block : function.blocks)
      for (ir::Inst& inst : block.insts) renumberImmediate(inst);
    slice_.module.functions.add(std::move(function));
    slice_.plan.add(std::move(plan));
    slice_.origins.add(std::move(origin));
  }

  void declare(ir::FunctionId id) {
    const ir::Function& original = program_.module.functions[id];
    ir::Function function{.name = original.name, .results = original.results};
    ir::Block entry{.insts = {ir::Inst{}}};
    for (const ir::ValueId param : original.params())
      entry.params.push_back(function.values.add(original.values[param]));
    function.blocks.add(std::move(entry));
    FunctionPlan plan = program_.plan[id];
    plan.fast = {};
    // Only its other body cares how it transfers.
    if (!program_.plan[id].fast && !isFastBodyOfDefined(id)) plan.transfers.clear();
    slice_.module.functions.add(std::move(function));
    slice_.plan.add(std::move(plan));
    slice_.origins.add({});
  }

  bool isFastBodyOfDefined(ir::FunctionId id) const {
    const ir::FunctionId general = program_.module.functions[id].general;
    return general && llvm::is_contained(functions_.originals, general);
  }

  void renumberImmediate(ir::Inst& inst) {
    if ((inst.op == Op::MemoryLoad || inst.op == Op::MemoryStore) && inst.imm2 != 0)
      inst.imm2 = regions_.try_emplace(inst.imm2, regions_.size() + 1).first->second;
    const std::string_view kinds = info(inst.op).immediates;
    switch (kinds.empty() ? '#' : kinds.front()) {
    case 'C': inst.imm = constants_(ir::ConstantId(inst.imm)).index; break;
    case 'X': inst.imm = externs_(ir::ExternId(inst.imm)).index; break;
    case 'Y': inst.imm = layouts_(ir::LayoutId(inst.imm)).index; break;
    case 'S': inst.imm = statics_(ir::StaticId(inst.imm)).index; break;
    case 'U': inst.imm = functions_(program_.standIns[ir::FunctionId(inst.imm)]).index; break;
    default: break;
    }
  }

  void renumberSites(ir::Function& function) {
    const llvm::BitVector isSite = findSiteValues(function);
    for (const unsigned index : isSite.set_bits())
      function.values[ir::ValueId(index)].range = ir::Range::unsignedBits(31);
    for (ir::Block& block : function.blocks)
      for (ir::Inst& inst : block.insts) {
        HASTEN_ASSERT(!usesSiteAsNumber(function, inst, isSite), "a site is a number in " + function.name);
        if (inst.op == Op::IntConstant && isSite[inst.result().index])
          inst.setWideImmediate(sites_(ir::SiteId(inst.imm)).index);
      }
  }

  /// An instruction keeps a location only where the line changes.
  void renumberLines(ir::Function& function, const std::string& file) {
    const auto original = std::exchange(function.locations, {});
    for (ir::Block& block : function.blocks) {
      int32_t previous = 0;
      for (ir::Inst& inst : block.insts) {
        const int32_t line = inst.location ? original[inst.location].span.line : 0;
        inst.location = {};
        if (line != 0 && std::exchange(previous, line) != line)
          inst.location = function.locations.add({{.line = lineNumber(file, line)}});
      }
    }
  }

  int32_t lineNumber(const std::string& file, int32_t line) {
    if (line == 0) return 0;
    std::vector<int32_t>& lines = slice_.bindings.lines;
    const auto [found, added] = lineNumbers_[file].try_emplace(line, lines.size() + 1);
    if (added) lines.push_back(line);
    return found->second;
  }

  /// Generated code names None, True and False, and gets any other constant from a slot.
  void addConstant(const ir::Constant& constant) {
    using Kind = ir::Constant::Kind;
    ir::ConstantPool& pool = slice_.module.constants;
    if (constant.kind == Kind::None || constant.kind == Kind::Bool)
      pool.intern(constant);
    else if (constant.kind == Kind::Builtin && isBoundLate(constant.text))
      pool.builtin("numpy." + std::to_string(pool.size()));
    else
      pool.intern({constant.kind == Kind::Globals ? Kind::Globals : Kind::Code, std::ssize(pool)});
  }

  const PlannedProgram& program_;
  Slice slice_;
  Renumbering<ir::FunctionId> functions_;
  Renumbering<ir::ConstantId> constants_;
  Renumbering<ir::ExternId> externs_;
  Renumbering<ir::LayoutId> layouts_;
  Renumbering<ir::StaticId> statics_;
  Renumbering<ir::SiteId> sites_;
  llvm::DenseMap<int64_t, int64_t> regions_;
  std::map<std::string, llvm::DenseMap<int32_t, int32_t>> lineNumbers_;
};

class Digest {
public:
  template <class... Fields>
  void add(const Fields&... fields) {
    (addOne(fields), ...);
  }
  std::string hex() { return llvm::toHex(state_.final(), true); }

private:
  template <class Number>
    requires std::is_scalar_v<Number>
  void addOne(Number number) {
    state_.update(std::bit_cast<std::array<uint8_t, 8>>(static_cast<int64_t>(number)));
  }
  void addOne(std::string_view text) {
    addOne(text.size());
    state_.update(text);
  }

  llvm::BLAKE3 state_;
};

} // namespace

Slice sliceOf(const PlannedProgram& program, llvm::ArrayRef<ir::FunctionId> defined) {
  return Slicer(program).run(defined);
}

std::string digestOf(const Slice& slice, std::string_view context) {
  Digest digest;
  digest.add(context, ir::print(slice.module));
  for (const ir::Extern& callee : slice.module.externs) digest.add(callee.firmwareSignature);
  // These bindings stop compiling when a field is added, so none can be forgotten.
  for (const auto& [module, file, line, isPrelude] : slice.origins) digest.add(module, file, line, isPrelude);
  for (const auto& [symbol, tier, linkage, fails, touchesNative, exposesTraceback, gil, meetsCollector,
                    isParallel, sharesNatives, isEntry, fast, transfers] : slice.plan) {
    digest.add(symbol, tier, linkage, fails, touchesNative, exposesTraceback, gil, meetsCollector, isParallel,
               sharesNatives, isEntry, fast.index, transfers.size());
    for (const auto& [point, reps] : transfers) {
      digest.add(point, reps.size());
      for (const ir::Rep rep : reps) digest.add(rep);
    }
  }
  return digest.hex();
}

} // namespace hasten::backend
