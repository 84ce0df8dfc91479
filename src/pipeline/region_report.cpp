#include "pipeline/region_report.h"

#include "lower/regions.h"

namespace hasten {
namespace {

std::set<std::string_view> constantsUsedIn(const ir::Module& module) {
  std::set<std::string_view> used;
  for (const ir::Function& function : module.functions)
    for (const ir::Block& block : function.blocks)
      for (const ir::Inst& inst : block.insts)
        if (inst.op == ir::Op::Constant) used.insert(module.constants[ir::ConstantId(inst.imm)].text);
  return used;
}

const FunctionReport* functionAround(const Report& report, const lower::Region& region) {
  const syntax::Scope* scope = region.scope;
  while (scope->parent && scope->kind != syntax::Scope::Kind::Function &&
         scope->kind != syntax::Scope::Kind::Lambda)
    scope = scope->parent;
  const auto found = std::ranges::find_if(report.functions, [&](const FunctionReport& function) {
    return function.file == region.file->path &&
           (scope->parent ? function.span == scope->node.span() && function.name != "<module>"
                          : function.name == "<module>");
  });
  return found == report.functions.end() ? nullptr : &*found;
}

} // namespace

void noteRegions(const Program& program, specialize::Result& typed) {
  if (program.regions == nullptr) return;
  const std::set<std::string_view> used = constantsUsedIn(typed.module);
  for (const lower::Region& region : program.regions->all) {
    const FunctionReport* function = functionAround(typed.report, region);
    if (region.kind == lower::Region::Kind::Receiver || function == nullptr ||
        (function->status != FunctionStatus::Python && !used.contains(region.placeholder)))
      continue;
    const auto category = region.plugin->regions.find("category");
    const bool isNamed = category != region.plugin->regions.end() && !category->second.empty();
    typed.report.optimizations.push_back(
        {isNamed ? category->second.front() : "library ops fused", region.file->path, region.span,
         std::to_string(region.operationCount) + " operations run as one if " + region.plugin->name +
             " has made their operands",
         region.listing, function->name});
  }
}

} // namespace hasten
