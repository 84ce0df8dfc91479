#include "check/contracts/flows.h"
#include "runtime/vocabulary.h"

namespace hasten::check {
namespace {

bool liesWithin(Span inner, Span outer) {
  return std::pair(inner.line, inner.column) >= std::pair(outer.line, outer.column) &&
         std::pair(inner.endLine, inner.endColumn) <= std::pair(outer.endLine, outer.endColumn);
}

/// The types often have a vaguer complaint about the same mistake.
bool supersedes(const Diagnostic& contract, const Diagnostic& type) {
  if (contract.code == Code::PostUntypedParameter)
    return type.code == Code::ImplicitAny && type.span.line == contract.span.line;
  if (contract.code == Code::BadDirective) return type.span.line == contract.span.line;
  const bool isSpecific = contract.code == Code::UnknownDirective || contract.code == Code::WrongLength;
  return isSpecific && liesWithin(type.span, contract.span);
}

/// In the kernel language an int literal is an `int32`, and a file that `hasten kernel` starts at its `run`
/// has the language's names without an import. `hasten kernel` checks both.
void excuseKernel(const contracts::Outline& outline, Diagnostics& types) {
  using syntax::Kind;
  if (types.empty()) return;
  bool hasImports = false, importsKernel = false;
  for (const Node statement : outline.module.root().list("body")) {
    hasImports |= statement.is(Kind::Import, Kind::ImportFrom);
    importsKernel |= statement.is(Kind::ImportFrom) && statement.name("module") == "hasten.kernel";
  }
  const bool standsAlone = !hasImports && contracts::functionOf(outline.module.scope().find("run"));
  const Module* language = standsAlone ? outline.workspace.import(outline.module, "hasten.kernel") : nullptr;
  std::erase_if(types, [&](const Diagnostic& type) {
    const std::string& text = type.message;
    if (type.code == Code::UndefinedName) {
      const std::string name = text.substr(1, text.find('`', 1) - 1);
      const bool isOfSimulator =
          name.starts_with("output_") ||
          contracts::isAmong(name, "print_int32 print_int64 dbl_nan dbl_inf dbg_stack_address");
      return language && (isOfSimulator || language->scope().find(name));
    }
    const bool isMismatch =
        type.code == Code::TypeMismatch || type.code == Code::BadReturn || type.code == Code::BadCall;
    // In older stubs of NumPy both are aliases of `signedinteger`.
    const auto isNamed = [&](const char* name) { return text.find(name) != std::string::npos; };
    return importsKernel && isMismatch && (isNamed("int32") || isNamed("int64") || isNamed("signedinteger"));
  });
}

Diagnostics findingsIn(Workspace& workspace, const Module& module, const Policy& policy) {
  if (module.syntaxError) {
    Diagnostic error = *module.syntaxError;
    if (policy.post)
      error.code =
          error.message.find("'exec'") == std::string::npos ? Code::PostSyntax : Code::PostExecStatement;
    return {error};
  }
  // POST Python reads a package's `__init__.py` only for what it exports.
  if (policy.post && module.isPackage) return {};

  Diagnostics types = workspace.check(module);
  contracts::Outline outline(workspace, module);
  excuseKernel(outline, types);
  contracts::checkDirectives(outline);
  contracts::checkAccelerators(outline);
  contracts::checkEffects(outline);
  const std::vector<contracts::Flow> flows = contracts::flowsIn(outline);
  contracts::checkRanges(outline, flows);
  contracts::checkDynamicValues(outline, flows);
  policy.post ? contracts::checkPostSubset(outline) : contracts::checkDynamicFeatures(outline, policy);

  Diagnostics& found = outline.found;
  std::erase_if(types, [&](const Diagnostic& type) {
    return std::ranges::any_of(found, [&](const Diagnostic& contract) { return supersedes(contract, type); });
  });
  std::erase_if(found,
                [&](const Diagnostic& contract) { return workspace.isIgnored(module, contract.span.line); });
  found.insert(found.end(), types.begin(), types.end());
  return std::move(found);
}

} // namespace

Diagnostics checkModule(Workspace& workspace, const Module& module, const Policy& policy) {
  Diagnostics diagnostics = findingsIn(workspace, module, policy);
  settle(diagnostics, policy);
  return diagnostics;
}

CompilerContracts compilerContractsOf(Workspace& workspace, const Module& module) {
  using namespace contracts;
  CompilerContracts result;
  const auto mentions = [&](const char* word) { return module.text.find(word) != std::string::npos; };
  if (!mentions("require") && !mentions("parallel") && !mentions("vectorize") && !mentions("kernel") &&
      !mentions("xla"))
    return result;
  const Outline outline(workspace, module);
  for (const Site& site : outline.sites) {
    const Node node = site.node;
    if (node.is(Kind::For) && node["iter"].is(Kind::Call) &&
        outline.nameOf(node["iter"]["func"]) == "hasten.parallel.range") {
      const Span loop = node.span(), call = node["iter"].span();
      result.parallelLoops.push_back({loop.line, loop.column, call.endLine, call.endColumn});
    }
    for (const Node decorator :
         node.is(Kind::FunctionDef, Kind::AsyncFunctionDef) ? node.list("decorator_list") : Nodes()) {
      const std::string name = outline.nameOf(headOf(decorator));
      const Node required =
          isAmong(name, "hasten.native hasten.parallel") ? keywordOf(decorator, "require") : Node();
      result.hasRequirements |=
          required && (!required.is(Kind::Constant) || required.value("value").isTrue());
      result.hasAcceleratedFunctions |=
          isAmong(name, "hasten.cuda.kernel hasten.hip.kernel hasten.tile.kernel "
                        "hasten.xla.jit hasten.xla.compile");
      result.hasUfuncs |= !vocabulary::ufuncDecoratorOf(name).empty();
    }
  }
  return result;
}

} // namespace hasten::check
