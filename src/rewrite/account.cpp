#include "rewrite/account.h"

#include "check/contracts/contracts.h"
#include "rewrite/readers.h"

namespace hasten::rewrite {
namespace {

Classification classify(const check::Diagnostic& diagnostic) {
  using check::Code;
  switch (diagnostic.code) {
  case Code::DynamicCode: return Classification::Unsupported;
  case Code::DynamicNamespace:
  case Code::DynamicImport:
  case Code::DynamicAttribute:
  case Code::DynamicClass:
  case Code::Patching: return Classification::DynamicBoundary;
  default:
    return diagnostic.severity == check::Severity::Remark ? Classification::OptimizationOpportunity
                                                          : Classification::RequiresRewrite;
  }
}

/// The checker's advice for a missing annotation is to run this very command.
void explainOmission(check::Diagnostic& diagnostic, const Program& program, const AnnotationReaders& readers,
                     const Module& module) {
  for (const check::Function& function : program.analysisOf(module).functions)
    for (Node parameter : syntax::parametersOf(function.node)) {
      if (parameter.span().line != diagnostic.span.line || parameter.span().column != diagnostic.span.column)
        continue;
      const std::string objection = readers.objectionTo(module, function);
      diagnostic.help = objection.empty() ? "the calls in these files do not settle its type: write it"
                                          : "`" + function.name + "` was left alone, because " + objection;
    }
}

} // namespace

Account takeAccount(Modules& modules, check::Workspace& workspace, const check::Policy& policy,
                    const std::vector<Rewrite>& rewrites, const Outcome& outcome) {
  const Program program(modules, workspace);
  const AnnotationReaders readers(program);
  Account account;
  for (const auto& owned : modules) {
    const Module* module = owned.get();
    for (const Rewrite& rewrite : rewrites)
      if (rewrite.module == module)
        account.findings.push_back({Classification::Autofixed, module, rewrite.span, rewrite.pass,
                                    "`" + rewrite.before + "` is now `" + rewrite.after + "`"});
    for (check::Diagnostic diagnostic : check::checkModule(workspace, program.analysisOf(*module), policy)) {
      if (diagnostic.code == check::Code::ImplicitAny && module->isRewritten)
        explainOmission(diagnostic, program, readers, *module);
      account.strictErrors += diagnostic.severity == check::Severity::Error;
      account.findings.push_back({classify(diagnostic), module, diagnostic.span,
                                  std::string(check::infoOf(diagnostic.code).id), diagnostic.message,
                                  diagnostic.help});
      account.diagnostics.push_back(std::move(diagnostic));
    }
    for (const check::Function& function : program.analysisOf(*module).functions)
      for (Node parameter : syntax::parametersOf(function.node))
        if (!function.owner &&
            outcome.possibleBuffers.contains({module, function.name, parameter.name("arg")}))
          account.findings.push_back(
              {Classification::OptimizationOpportunity, module, parameter.span(), "promote-buffers",
               "`" + parameter.name("arg") + "` is a list of numbers that is only read",
               "`--promote-buffers` makes it a `Buffer`, while it has no annotation"});
  }
  return account;
}

} // namespace hasten::rewrite
