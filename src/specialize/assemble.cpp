#include "specialize/assemble.h"

#include "specialize/c_signatures.h"

#include <ranges>

namespace hasten::specialize {
namespace {

bool isModuleBody(World& world, InstanceId id) {
  return world.program.functions[world[id].source].kind == SourceFunction::Kind::ModuleBody;
}

/// An instance is hot if it may run often, or loops itself, and is not too large to optimize.
std::set<InstanceId> findHot(World& world, const CallGraph& graph) {
  std::set<InstanceId> often = graph.recursive;
  for (const InstanceId entry : graph.entries)
    if (!isModuleBody(world, entry)) often.insert(entry);
  // A device has deadlines even for code that runs once.
  for (const InstanceId id : graph.reached)
    if ((world.program.dialect != nullptr && !isModuleBody(world, id)) ||
        world.program.functions[world[id].source].isCalledOften)
      often.insert(id);
  std::set<InstanceId> hot;
  for (const InstanceId id : std::views::reverse(graph.reached)) {
    const Product& product = world[id].product;
    for (const auto& [step, callee] : product.calls)
      if ((often.contains(id) || step.loopDepth > 0) && !isModuleBody(world, callee)) often.insert(callee);
    std::set<const ir::Inst*> byCPython;
    for (const Step& step : product.objectUses) byCPython.insert(step.inst);
    const auto isNative = [&](const Step& step) { return !byCPython.contains(step.inst); };
    const bool loops = !ir::findLoops(product.code, ir::Cfg(product.code)).empty();
    const bool works =
        world.library.contains(world[id].source) || std::ranges::any_of(product.operations, isNative);
    if ((often.contains(id) || (loops && works)) && product.size <= limits::kLargestOptimized) hot.insert(id);
  }
  return hot;
}

bool isKernel(const SourceFunction& function) { return function.ufunc || function.isMapped; }

/// The small functions behind a ufunc or a mapped function, and those that a profile has seen called often.
/// LLVM would count their rare paths against inlining them.
std::set<InstanceId> findWorthInlining(World& world, const CallGraph& graph) {
  constexpr size_t kMostUsualInstructions = 250;
  std::set<InstanceId> behind;
  for (const InstanceId id : std::views::reverse(graph.reached))
    if (behind.contains(id) ||
        (isKernel(world.program.functions[world[id].source]) && behind.insert(id).second))
      for (const Product::Call& call : world[id].product.calls)
        if (!isModuleBody(world, call.callee)) behind.insert(call.callee);
  std::map<InstanceId, size_t> sizes;
  std::set<InstanceId> small;
  for (const InstanceId id : graph.reached) {
    const bool isWanted = behind.contains(id) || world.program.functions[world[id].source].isCalledOften;
    if (!isWanted || world[id].isEntry || world.library.contains(world[id].source)) continue;
    size_t& size = sizes[id];
    for (const ir::Block& block : world[id].product.code.blocks)
      for (const ir::Inst& inst : block.insts) {
        size += !block.cold && !ir::isConstant(inst.op) && inst.op != ir::Op::Jump;
        if (inst.op == ir::Op::CallFunction && small.contains(InstanceId(inst.imm)))
          size += sizes[InstanceId(inst.imm)];
      }
    if (size <= kMostUsualInstructions && !graph.recursive.contains(id)) small.insert(id);
  }
  return small;
}

} // namespace

ir::Module assemble(World& world, const CallGraph& graph) {
  if (graph.entries.empty()) return {};
  ir::Module module = std::move(world.module);
  const std::set<InstanceId> hot = findHot(world, graph);
  const std::set<InstanceId> inlined = findWorthInlining(world, graph);
  std::map<InstanceId, ir::FunctionId> ids;
  for (const InstanceId id : graph.reached) ids[id] = module.functions.add(std::move(world[id].product.code));

  std::set<InstanceId> recurses = graph.recursive;
  for (const InstanceId id : graph.reached) {
    for (const Product::Call& call : world[id].product.calls)
      if (recurses.contains(call.callee)) recurses.insert(id);
    ir::Function& function = module.functions[ids[id]];
    function.hot = hot.contains(id);
    if (!world[id].isEntry) function.directives = world.program.functions[world[id].source].directives;
    function.directives.pinsChecks = world.program.safeguards == Safeguards::Inline;
    if (inlined.contains(id) && function.directives.inlining == ir::Directives::Inlining::Default)
      function.directives.inlining = ir::Directives::Inlining::Always;
    for (ir::Block& block : function.blocks) {
      if (!graph.recursive.contains(id))
        std::erase_if(block.insts, [](const ir::Inst& inst) { return inst.op == ir::Op::CheckDepth; });
      for (ir::Inst& inst : block.insts)
        if (inst.op == ir::Op::CallFunction) inst.imm = ids.at(InstanceId(inst.imm)).index;
    }
  }

  module.constants = world.program.constants;
  if (world.program.cLibrary) {
    for (const InstanceId entry : graph.entries)
      for (const std::string& symbol : world[entry].cFunction->symbols) {
        ir::Export& added = module.exports.emplace_back(signatureInC(*world[entry].cFunction));
        added.symbol = symbol;
        added.function = ids[entry];
      }
    return module;
  }
  std::set<SourceFunctionId> entered;
  for (const InstanceId entry : graph.entries) {
    entered.insert(world[entry].source);
    module.entries.push_back({world[entry].source.index, ids[entry], recurses.contains(entry)});
  }
  for (const SourceModule& source : world.program.modules)
    if (!source.isPrelude && !entered.contains(source.body)) module.entries.push_back({source.body.index});
  return module;
}

} // namespace hasten::specialize
