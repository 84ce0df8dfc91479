// Failures share the code that releases their values, and pass it the number of their site for its
// `traceback`. Without CPython a site can do nothing but raise its error, so that is done where the failure
// is, and no number has to be passed on.
#include "backend/c/function_writer.h"
#include "backend/c/writer/literals.h"

namespace hasten::backend::c {

void FunctionWriter::findSiteParams() {
  // Those that are sure to reach a `traceback`, with nothing on the way that could tell when it was raised.
  const auto visit = [&](const ir::Block& block) {
    const auto isInvisible = [](const ir::Inst& inst) { return isOnlyCleanup(inst) && inst.edges.empty(); };
    const ir::Inst& first = *llvm::find_if_not(block.insts, isInvisible);
    ir::ValueId site = first.op == ir::Op::Traceback ? first.operands[0] : ir::ValueId();
    if (first.op == ir::Op::Jump)
      for (const auto [param, argument] :
           llvm::zip(source_.blocks[first.edges[0].target].params, first.edges[0].arguments))
        if (isSiteParam_[param]) site = argument;
    return site && llvm::is_contained(block.params, site) && !isResumed_[site] &&
           &block != &source_.blocks.front() && !std::exchange(isSiteParam_[site], true);
  };
  while (llvm::count_if(source_.blocks, visit) > 0) {
  }
}

void FunctionWriter::writeTraceback(ir::ValueId site) {
  Expr number = word(site);
  if (const ir::Inst* literal = literalOf(site)) {
    const ir::Site& raised = unit_.module.sites[ir::SiteId(literal->imm)];
    if (!raised.error && !unit_.isHosted()) return;
    number = c::number(literal->imm);
    if (raised.error) number.text += " " + comment(unit_.module.constants[raised.error].text);
  } else if (Variable& variable = out_.routine.variables[variableOf(site)]; variable.name.empty()) {
    variable.name = "site";
  }
  out_.evaluate(finish({"hasten_traceback", {std::move(number)}, {"int64_t"}}, "void"));
}

void FunctionWriter::announceSite(const ir::Inst& failing) {
  if (unit_.isHosted())
    out_.evaluate(store(atom("hasten_site"), number(siteOf(source_, constants_, failing))));
}

} // namespace hasten::backend::c
