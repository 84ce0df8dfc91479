#include "backend/llvm/directives.h"

#include "support/fault.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

namespace hasten::backend {
namespace {

constexpr llvm::StringLiteral kOptLevel = "hasten-opt-level";

int levelOf(const llvm::Function& function, int programLevel) {
  return static_cast<int>(function.getFnAttributeAsParsedInteger(kOptLevel, programLevel));
}

bool hasLoop(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

} // namespace

void applyDirectives(llvm::Function& function, const ir::Directives& directives) {
  using Inlining = ir::Directives::Inlining;
  if (directives.optLevel) function.addFnAttr(kOptLevel, std::to_string(*directives.optLevel));
  if (directives.inlining == Inlining::Always) function.addFnAttr(llvm::Attribute::AlwaysInline);
  if (directives.inlining == Inlining::Never) function.addFnAttr(llvm::Attribute::NoInline);
  if (directives.pinsChecks) function.addFnAttr(kPinsChecks);
}

void keepOptLevelsApart(llvm::Module& module, int programLevel) {
  for (llvm::Function& function : module)
    if (!function.isDeclaration() && levelOf(function, programLevel) != programLevel &&
        !function.hasFnAttribute(llvm::Attribute::AlwaysInline) && hasLoop(function))
      function.addFnAttr(llvm::Attribute::NoInline);
}

ByOptLevel::ByOptLevel(llvm::PassBuilder& builder, std::string (*passesFor)(int), int programLevel)
    : programLevel_(programLevel) {
  for (const auto [level, passes] : llvm::enumerate(passes_))
    if (llvm::Error error = builder.parsePassPipeline(passes, passesFor(static_cast<int>(level))))
      fault(llvm::toString(std::move(error)));
}

llvm::PreservedAnalyses ByOptLevel::run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  return passes_.at(levelOf(function, programLevel_)).run(function, analyses);
}

} // namespace hasten::backend
