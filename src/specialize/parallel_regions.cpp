#include "specialize/parallel_regions.h"

#include "ir/externs.h"
#include "support/fault.h"
#include "support/remarks.h"

namespace hasten::specialize {
namespace {

using ir::Op;

/// Some of a block's instructions.
struct Stretch {
  ir::BlockId block;
  size_t start = 0;
  size_t end = 0;

  llvm::ArrayRef<ir::Inst> in(const ir::Function& function) const {
    return llvm::ArrayRef(function.blocks[block].insts).slice(start, end - start);
  }
};

/// A stretch that ends before its block does is followed by a parallel.leave. The first follows the entry.
using Region = std::vector<Stretch>;

Region regionFrom(const ir::Function& function, ir::BlockId block, size_t start) {
  Region region{{block, start}};
  std::set<ir::BlockId> seen;
  for (size_t next = 0; next < region.size(); ++next) {
    const std::vector<ir::Inst>& insts = function.blocks[region[next].block].insts;
    size_t end = region[next].start;
    for (; end < insts.size() && insts[end].op != Op::ParallelLeave; ++end)
      for (const ir::Edge& edge : insts[end].edges)
        if (seen.insert(edge.target).second) region.push_back({edge.target});
    region[next].end = end;
  }
  return region;
}

/// By the numbers of their loops.
std::map<int64_t, Region> regionsOf(const ir::Function& function) {
  std::map<int64_t, Region> regions;
  for (const ir::BlockId id : function.blocks.ids())
    for (const auto [index, inst] : llvm::enumerate(function.blocks[id].insts))
      if (inst.op == Op::ParallelEnter) regions[inst.imm] = regionFrom(function, id, index + 1);
  return regions;
}

/// Looks for what threads cannot do side by side: changing anything but a round's own elements, or needing
/// the GIL where nothing has gone wrong.
class RegionChecker {
public:
  RegionChecker(World& world, const ParallelLoop& loop, const LoopOutcome& outcome)
      : world_(world), loop_(loop), outcome_(outcome) {}

  std::string obstacleIn(const ir::Function& function, const Region& region, bool isOutermost,
                         bool isCold = false) {
    std::set<ir::ValueId> fresh;
    for (const Stretch& stretch : region)
      for (const ir::Inst& inst : stretch.in(function))
        if (inst.op == Op::ListNew) fresh.insert(inst.result());
    for (const Stretch& stretch : region)
      for (const ir::Inst& inst : stretch.in(function)) {
        const Span span = inst.location ? function.locations[inst.location].span : Span();
        const bool isRare = isCold || function.blocks[stretch.block].cold;
        const bool isOwn = (isOutermost && (loop_.stores.contains(span) || span == loop_.span)) ||
                           (!inst.operands.empty() && fresh.contains(inst.operands[0]));
        std::string cause = inst.op == Op::CallFunction
                                ? obstacleInCallee(InstanceId(inst.imm), isRare)
                                : obstacleAt(function, inst, isOwn, isRare, isOutermost);
        if (!cause.empty()) return isOutermost ? "line " + std::to_string(span.line) + " " + cause : cause;
      }
    return "";
  }

private:
  static constexpr const char* kChanges =
      "changes a container, an instance or a global that the rounds share";
  static constexpr const char* kNeedsGil =
      "makes or uses a container, text or Python object, which needs the GIL";

  std::string obstacleAt(const ir::Function& function, const ir::Inst& inst, bool isOwn, bool isRare,
                         bool isOutermost) const {
    const auto storage = [&] { return world_.module.layouts[ir::LayoutId(inst.imm)].columns[inst.imm2]; };
    switch (inst.op) {
    case Op::ParallelEnter: return "has a parallel loop of its own";
    case Op::MemoryStore: return isOwn ? "" : kChanges;
    case Op::ListTake:
    case Op::ListInit:
      return !isOwn || storage() == ir::Storage::Native    ? kChanges
             : storage() == ir::Storage::Object && !isRare ? kNeedsGil
                                                           : "";
    case Op::ListReserve:
    case Op::ListSetLength:
    case Op::ListMove: return isOwn && isRare ? "" : kChanges;
    // The compiler's own flags are set like this.
    case Op::StaticInit: return isRare && function.repOf(inst.operands[0]) == ir::Rep::Bool ? "" : kChanges;
    case Op::StaticTake:
    case Op::WriteGlobal: return kChanges;
    case Op::Pin: return isOutermost || function.repOf(inst.operands[0]) == ir::Rep::Native ? kNeedsGil : "";
    case Op::CallExtern: {
      const ir::Extern& callee = world_.module.externs[ir::ExternId(inst.imm)];
      if (callee.effects == ir::Extern::Effects::Native) return kChanges;
      return needsGil(callee) && !isRare ? kNeedsGil : "";
    }
    default: return (inst.op == Op::ListNew || has(inst.op, ir::Runtime)) && !isRare ? kNeedsGil : "";
    }
  }

  std::string obstacleInCallee(InstanceId id, bool isRare) {
    if (!seen_.emplace(id, isRare).second) return "";
    const Instance& callee = world_[id];
    const SourceFunction& source = world_.program.functions[callee.source];
    Region whole;
    for (const ir::BlockId block : callee.product.code.blocks.ids())
      whole.push_back({block, 0, callee.product.code.blocks[block].insts.size()});
    std::string cause = obstacleIn(callee.product.code, whole, false, isRare);
    if (world_.library.contains(callee.source)) return cause;
    if (cause.empty() && readsWritten(callee.source))
      cause = "reads a global that may hold what the loop writes";
    return cause.empty() ? "" : "calls `" + source.qualifiedName + "`, which " + cause;
  }

  /// A function can also get at a value through a default, a class or another module.
  bool readsWritten(SourceFunctionId function) {
    const auto shares = [&](const Type& type) {
      return std::ranges::any_of(
          outcome_.written, [&](const Type& written) { return mayShareElements(world_, written, type); });
    };
    std::set<std::string> names = world_.program.functions[function].globalsRead;
    const Body& body = *world_.bodyOf(function);
    for (const ir::Block& block : body.function.blocks)
      for (const ir::Inst& inst : block.insts)
        if (inst.op == Op::GetAttribute || inst.op == Op::GetMethod)
          names.insert(
              world_.program.constants[ir::ConstantId(body.definitionOf(inst.operands[1]).imm)].text);
    for (const SourceModuleId module : world_.program.modules.ids())
      for (const std::string& name : names)
        if (const Global* global = world_.globals.find(module, name); global && shares(global->value.type))
          return true;
    for (const SourceFunctionId cls : world_.program.functions.ids())
      for (const auto& [name, variable] : world_.factsOf(cls).variables)
        if (names.contains(name) && shares(variable.value.type)) return true;
    return std::ranges::any_of(llvm::make_second_range(world_.factsOf(function).nativeDefaults),
                               [&](const Statics& held) { return shares(held.value.type); });
  }

  World& world_;
  const ParallelLoop& loop_;
  const LoopOutcome& outcome_;
  std::set<std::pair<InstanceId, bool>> seen_;
};

/// The function that runs the region, and the values that it takes from the code around it.
ir::Function cutOut(const ir::Function& whole, const Region& region) {
  ir::Function part{
      .name = whole.name + ".parallel", .values = whole.values, .locations = whole.locations, .hot = true};
  part.directives = whole.directives;
  part.directives.parallel = true;
  part.directives.inlining = ir::Directives::Inlining::Never;
  std::map<ir::BlockId, ir::BlockId> blocks;
  for (const Stretch& stretch : llvm::drop_begin(region))
    blocks.try_emplace(stretch.block, blocks.size() + 1);
  std::set<ir::ValueId> defined;
  std::set<ir::ValueId> used;
  for (const Stretch& stretch : region) {
    const ir::Block& original = whole.blocks[stretch.block];
    ir::Block block{stretch.start == 0 ? original.params : ir::ValueList(), stretch.in(whole).vec(),
                    original.cold};
    if (stretch.end < original.insts.size())
      block.insts.push_back({.op = original.insts[stretch.end].imm2 == 0 ? Op::Return : Op::Unwind});
    defined.insert(block.params.begin(), block.params.end());
    for (ir::Inst& inst : block.insts) {
      defined.insert(inst.results.begin(), inst.results.end());
      ir::forEachUse(inst, [&](ir::ValueId value) { used.insert(value); });
      for (ir::Edge& edge : inst.edges) edge.target = blocks.at(edge.target);
    }
    part.blocks.add(std::move(block));
  }
  ir::Block& entry = part.blocks[ir::Function::kEntry];
  for (const ir::Inst& inst : whole.blocks[ir::Function::kEntry].insts)
    if (ir::isConstant(inst.op) && used.contains(inst.result()) && defined.insert(inst.result()).second)
      entry.insts.insert(entry.insts.begin(), inst);
  std::ranges::set_difference(used, defined, std::back_inserter(entry.params));
  return part;
}

/// Puts a call in the region's place.
void replaceRegion(ir::Function& function, const Region& region, const ir::Function& part,
                   ir::FunctionId callee) {
  // Where the code goes on, and where it does after an exception.
  ir::Block rest[] = {{.insts = {{.op = Op::Unreachable}}}, {.insts = {{.op = Op::Unwind}}, .cold = true}};
  for (const Stretch& stretch : region) {
    std::vector<ir::Inst>& insts = function.blocks[stretch.block].insts;
    if (stretch.end == insts.size()) continue;
    rest[insts[stretch.end].imm2].insts = llvm::ArrayRef(insts).drop_front(stretch.end + 1).vec();
    insts.resize(stretch.end);
    insts.push_back({.op = Op::Unreachable});
  }
  const ir::BlockId next = function.blocks.add(std::move(rest[0]));
  const ir::BlockId failed = function.blocks.add(std::move(rest[1]));
  std::vector<ir::Inst>& insts = function.blocks[region.front().block].insts;
  insts.resize(region.front().start);
  insts.back() = {Op::CallFunction, {}, part.params(), callee.index, 0, {{failed}}, insts.back().location};
  insts.push_back({.op = Op::Jump, .edges = {{next}}});
}

} // namespace

bool mayShareElements(World& world, const Type& written, const Type& other) {
  Flow& flow = world.flow;
  const auto isArray = [&](const Type& type) {
    return type.has(Kind::Record) &&
           world.program.constants[type.record.name].text.starts_with("numpy array[");
  };
  // As in prelude/ndarrays/views.py. 0 may be any.
  const auto regionOf = [](const Type& array) {
    const ir::Range region = array.record.items()[3].ints;
    return region.single() ? region.low : 0;
  };
  return flow.anyWithin(flow.current(other), [&](const Type& type) {
    if (isArray(written) && flow.hasClosedRecord(type) && !flow.hasForeignRecord(type)) return true;
    if (isArray(written))
      return isArray(type) &&
             (regionOf(type) == 0 || regionOf(written) == 0 || regionOf(type) == regionOf(written));
    return type.has(Kind::List) && flow.anyWithin(flow.current(written), [&](const Type& own) {
      return own.has(Kind::List) && flow.root(own.native(Kind::List)) == flow.root(type.native(Kind::List));
    });
  });
}

bool rejectRegions(World& world) {
  bool hasRejected = false;
  for (const auto [id, instance] : llvm::enumerate(world.instances)) {
    if (instance.product.splits.empty()) continue;
    const std::map<int64_t, Region> regions = regionsOf(instance.product.code);
    for (const auto& [number, outcome] : instance.product.splits) {
      std::string obstacle = outcome.obstacle;
      if (obstacle.empty() && regions.contains(number))
        obstacle =
            RegionChecker(world, world.program.functions[instance.source].parallelLoops[number], outcome)
                .obstacleIn(instance.product.code, regions.at(number), true);
      if (obstacle.empty()) continue;
      instance.serialLoops[number] = obstacle;
      world.worklist.add(InstanceId(id));
      hasRejected = true;
    }
  }
  return hasRejected;
}

std::vector<Remark> remarksOnSerialLoops(World& world, SourceFunctionId function,
                                         llvm::ArrayRef<InstanceId> instances) {
  std::vector<Remark> remarks;
  for (const auto [index, loop] : llvm::enumerate(world.program.functions[function].parallelLoops)) {
    const auto number = static_cast<int64_t>(index);
    std::string obstacle = loop.obstacle;
    for (const InstanceId id : instances)
      if (obstacle.empty() && world[id].serialLoops.contains(number))
        obstacle = world[id].serialLoops.at(number);
    const auto splits = [&](InstanceId id) { return world[id].product.splits.contains(number); };
    if (!obstacle.empty() && std::ranges::none_of(instances, splits))
      remarks.push_back(makeRemark(RemarkKind::SerialLoop, loop.span, {obstacle}));
  }
  return remarks;
}

void outlineRegions(ir::Module& module, Table<ir::FunctionId, SourceFunctionId>& sources) {
  for (const ir::FunctionId id : module.functions.ids())
    for (std::map<int64_t, Region> regions; !(regions = regionsOf(module.functions[id])).empty();) {
      const Region& region = regions.begin()->second;
      const ir::FunctionId part = module.functions.add(cutOut(module.functions[id], region));
      sources.add(SourceFunctionId(sources[id]));
      replaceRegion(module.functions[id], region, module.functions[part], part);
      ir::removeUnreachableBlocks(module.functions[id]);
    }
}

} // namespace hasten::specialize
