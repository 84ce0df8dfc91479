#include "backend/llvm/optimize.h"

#include "backend/llvm/bare_metal.h"
#include "backend/llvm/directives.h"
#include "backend/llvm/finite_tests.h"
#include "backend/llvm/hoist_checks.h"
#include "backend/llvm/list_header.h"
#include "backend/llvm/narrow_integers.h"
#include "backend/llvm/pass_runner.h"
#include "backend/llvm/retarget.h"
#include "backend/llvm/stack_structs.h"
#include "backend/llvm/vectorize_checked.h"
#include "backend/llvm/x86_tests.h"
#include "support/fault.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

namespace hasten::backend {
namespace {

// These are LLVM's usual passes in their usual order, less those that find nothing in generated code.
// mldst-motion must stay out: it could sink a store to a list below the release that frees the list.

constexpr std::string_view kPrepare = "always-inline,elim-avail-extern,globaldce,"
                                      "function(sroa,simplifycfg,early-cse),ipsccp,"
                                      "function(instcombine<no-verify-fixpoint>,simplifycfg)";

constexpr std::string_view kSimplify = "sroa,early-cse<memssa>,jump-threading,correlated-propagation,"
                                       "simplifycfg,instcombine<no-verify-fixpoint>,"
                                       "stack-structs,reassociate,constraint-elimination,"
                                       "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-"
                                       "allowspeculation>,loop-rotate,licm<allowspeculation>,"
                                       "simple-loop-unswitch),simplifycfg";

constexpr std::string_view kLoops =
    "loop-simplify,hoist-checks,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm<allowspeculation>)"
    ","
    "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),gvn,sccp,bdce,instcombine<no-verify-fixpoint>,"
    "jump-threading,correlated-propagation,adce,dse,loop-mssa(licm<allowspeculation>),"
    "simplifycfg<hoist-common-insts;sink-common-insts>";

constexpr std::string_view kVectorize =
    "instcombine<no-verify-fixpoint>,loop(loop-rotate,loop-deletion),vectorize-checked,loop-vectorize,"
    "loop-load-elim,merge-finite-tests,instcombine<no-verify-fixpoint>,"
    "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;hoist-common-insts;"
    "sink-common-insts>,slp-vectorizer,vector-combine";

constexpr std::string_view kFinish =
    "instcombine<no-verify-fixpoint>,loop-mssa(licm<allowspeculation>),div-rem-pairs,simplifycfg";

bool asksForBody(const llvm::User* user) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
  return call && call->getAttributes().hasFnAttr(llvm::Attribute::AlwaysInline);
}

/// Leaves bodies only for what `module` wants to inline. The archive has the real definitions.
void keepWantedBodies(llvm::Module& runtime, const llvm::Module& module) {
  for (llvm::Function& function : runtime) {
    if (!function.hasExternalLinkage() || function.isDeclaration()) continue;
    const llvm::Function* declared = module.getFunction(function.getName());
    if (declared && llvm::any_of(declared->users(), asksForBody))
      function.setLinkage(llvm::Function::AvailableExternallyLinkage);
    else
      function.deleteBody();
  }
  for (llvm::GlobalVariable& variable : runtime.globals())
    if (variable.hasExternalLinkage()) variable.setInitializer(nullptr);
}

void linkRuntimeBitcode(llvm::Module& module, const llvm::TargetMachine& machine,
                        const LlvmOptions& options) {
  const std::string path = options.runtimeDirectory + "/inline.bc";
  std::unique_ptr<llvm::Module> runtime = readRuntime(path, module.getContext(), machine);
  keepWantedBodies(*runtime, module);
  if (options.device) {
    readBodies(*runtime);
    fitToDevice(*runtime, *options.device, PointerUse::AnyWord);
  }
  if (llvm::Linker::linkModules(module, std::move(runtime), llvm::Linker::LinkOnlyNeeded))
    fault("cannot link " + path);
}

/// Tells LLVM that a new struct overlaps nothing. That is not said of a cyclic one, which the collector can
/// read while nothing points to it.
void describeAllocator(llvm::Module& module) {
  llvm::Function* allocate = module.getFunction("hasten_struct_allocate");
  if (!allocate) return;
  allocate->setWillReturn();
  allocate->setReturnDoesNotAlias();
  allocate->setOnlyAccessesInaccessibleMemory();
}

/// LLVM inlines any function that has one caller, which can fold a whole program into one body, and several
/// of its passes are quadratic in that. Gives the size that `function` may grow to.
size_t limitGrowth(llvm::Function& function, llvm::DenseMap<llvm::Function*, size_t>& sizes) {
  constexpr size_t kMostInlined = 10'000;
  constexpr size_t kAlwaysWorthIt = 300;
  if (const auto [known, added] = sizes.try_emplace(&function, 0); !added) return known->second;
  size_t inlined = 0;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !callee->getName().starts_with("py::") || !callee->hasLocalLinkage()) continue;
    const size_t size = limitGrowth(*callee, sizes);
    if (size > kAlwaysWorthIt && inlined + size > kMostInlined &&
        !callee->hasFnAttribute(llvm::Attribute::AlwaysInline))
      call->setIsNoInline();
    else
      inlined += size;
  }
  return sizes[&function] = function.getInstructionCount() + inlined;
}

std::string latePasses(int level) {
  // Unrolling a loop of unknown length costs more compile time than it saves.
  const char* unroll = level == 3 ? ",loop-unroll<O3>," : ",loop-unroll<O2;no-runtime>,";
  return (level >= 2 ? std::string(kVectorize) + unroll : "") + std::string(kFinish);
}

/// A kernel has to compile quickly and import little, so its loops are neither vectorized nor unrolled.
std::string latePassesFor(const Device& device) {
  if (device.pointerSize == sizeof(int64_t)) return std::string(kFinish);
  return "instcombine<no-verify-fixpoint>,loop-mssa(licm<allowspeculation>),simplifycfg,narrow-integers,adce,"
         "early-cse,div-rem-pairs";
}

void runPasses(llvm::Module& module, llvm::TargetMachine& machine, const std::string& pipeline, int level) {
  PassRunner runner(machine);
  runner.builder.registerPipelineParsingCallback(
      [&](llvm::StringRef name, llvm::FunctionPassManager& passes, auto) {
        if (name == "hoist-checks")
          passes.addPass(HoistChecks());
        else if (name == "vectorize-checked")
          passes.addPass(VectorizeChecked(VectorMath(machine)));
        else if (name == "merge-finite-tests")
          passes.addPass(MergeFiniteTests());
        else if (name == "stack-structs")
          passes.addPass(StackStructs());
        else if (name == "narrow-integers")
          passes.addPass(NarrowIntegers());
        else if (name == "late")
          passes.addPass(ByOptLevel(runner.builder, latePasses, level));
        else
          return false;
        return true;
      });
  runner.run(module, pipeline);
}

} // namespace

void optimize(llvm::Module& module, llvm::TargetMachine& machine, const LlvmOptions& options) {
  linkRuntimeBitcode(module, machine, options);
  describeAllocator(module);
  keepOptLevelsApart(module, options.optLevel);
  llvm::DenseMap<llvm::Function*, size_t> sizes;
  for (llvm::Function& function : module) limitGrowth(function, sizes);
  runPasses(module, machine,
            std::string(kPrepare) + ",require<profile-summary>,cgscc(inline,function(" +
                std::string(kSimplify) + "),function-attrs),deadargelim,function(" + std::string(kLoops) +
                ")",
            options.optLevel);
  lowerListHeaders(module);
  runPasses(module, machine,
            "function(" + (options.device ? latePassesFor(*options.device) : "late") + "),globaldce",
            options.optLevel);
  if (!module.getTargetTriple().isX86()) return;
  llvm::for_each(module, splitZeroTests);
  llvm::for_each(module, testConvertedInts);
}

void expandWideDivisions(llvm::Module& module) {
  std::vector<llvm::BinaryOperator*> divisions;
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy(128))
        divisions.push_back(llvm::cast<llvm::BinaryOperator>(&instruction));
  for (llvm::BinaryOperator* division : divisions) {
    auto opcode = division->getOpcode();
    if (opcode == llvm::Instruction::UDiv || opcode == llvm::Instruction::SDiv)
      llvm::expandDivision(division);
    else
      llvm::expandRemainder(division);
  }
}

} // namespace hasten::backend
