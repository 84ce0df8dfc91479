// From a module of narrowed IR to an artifact. Each unit is found in the store, or else emitted, optimized if
// hot and compiled. Then they are linked with the program's data and the runtime.
#include "backend/llvm/backend.h"

#include "backend/llvm/bare_metal.h"
#include "backend/llvm/line_table.h"
#include "backend/llvm/link.h"
#include "backend/llvm/optimize.h"
#include "backend/llvm/recovery.h"
#include "backend/llvm/retarget.h"
#include "backend/llvm/sanitize.h"
#include "backend/llvm/unit.h"
#include "backend/llvm/workers.h"
#include "support/fault.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Target/TargetMachine.h>

#include <atomic>

namespace hasten::backend {
namespace {

const TargetInfo& targetOf(const LlvmOptions& options) {
  if (options.device) return options.device->machine;
  const TargetInfo* target = findTarget(options.triple);
  HASTEN_ASSERT(target && (target->isHost() || options.form != Form::Hosted),
                "this cannot be built for " + options.triple);
  return *target;
}

std::unique_ptr<llvm::TargetMachine> makeMachine(Tier tier, const LlvmOptions& options) {
  // At level 0, only directives make code hot.
  const int hotLevel = options.optLevel == 0 ? 2 : options.optLevel;
  auto level = llvm::CodeGenOpt::getLevel(tier == Tier::Hot ? hotLevel : 0);
  HASTEN_ASSERT(level, "there is no optimization level " + std::to_string(options.optLevel));
  // Cold code gains nothing from the processor's features.
  return createMachine(targetOf(options), *level,
                       options.hostCpu && options.triple.empty() && tier == Tier::Hot);
}

PlannedProgram planProgram(const ir::Module& module, const LlvmOptions& options, Origins origins) {
  PlannedProgram program{module, makePlan(module, options.optLevel > 0), std::move(origins)};
  program.origins.resize(module.functions.size());
  for (const ir::FunctionId id : program.plan.ids()) {
    program.standIns.add(id);
    if (const ir::FunctionId fast = program.plan[id].fast) program.origins[id] = program.origins[fast];
  }
  return program;
}

/// One program, on its way through the backend.
class Compilation {
public:
  using Translation =
      llvm::function_ref<std::unique_ptr<llvm::Module>(llvm::LLVMContext&, llvm::TargetMachine&)>;

  Compilation(const ir::Module& module, const LlvmOptions& options, Origins origins)
      : options_(options), target_(targetOf(options)),
        program_(planProgram(module, options, std::move(origins))), units_(partition(program_)),
        bindings_(units_.size()) {
    requireBackend(target_);
  }

  /// The contents of the object files.
  std::vector<std::string> compileAll(std::string_view payload, const BuildServices& services,
                                      UnitCounts& counts) {
    const std::string hot = describeTarget(Tier::Hot);
    const std::string cold = describeTarget(Tier::Cold);
    // Another machine's runtime is one more unit. It takes longest, so it goes first.
    const size_t runtimes = target_.isHost() || options_.device ? 0 : 1;
    std::vector<std::string> objects(runtimes + units_.size());
    std::atomic<size_t> done = 0;
    std::atomic<size_t> reused = 0;
    const auto obtain = [&](const std::string& key, llvm::function_ref<std::string()> make) {
      if (std::optional<std::string> kept = services.store ? services.store->find(key) : std::nullopt)
        return ++reused, std::move(*kept);
      std::string object = make();
      if (services.store) services.store->keep(key, object);
      return object;
    };
    services.report("generating code", 0, objects.size());
    forEachInParallel(objects.size(), services.jobs, [&](size_t index) {
      if (index < runtimes) {
        objects[index] = obtain(keyOfRuntime(), [&] { return compileRuntime(); });
      } else {
        const UnitPlan& unit = units_[index - runtimes];
        const Slice slice = cut(index - runtimes);
        objects[index] = obtain(digestOf(slice, (unit.tier == Tier::Hot ? hot : cold) + unit.prefix), [&] {
          return compile(*makeMachine(unit.tier, options_), [&](auto& context, auto& machine) {
            return translate(unit, slice, context, machine);
          });
        });
        runRecoverably([&] { bindLines(objects[index], slice.bindings.lines); });
      }
      services.report("generating code", ++done, objects.size());
    });
    counts = {objects.size() - reused, reused};
    objects.push_back(compile(*makeMachine(Tier::Cold, options_), [&](auto& context, auto& machine) {
      return translateData(payload, context, machine);
    }));
    return objects;
  }

  /// All units in one module. It has no line tables, whose numbers would be placeholders.
  std::unique_ptr<llvm::Module> translateAll(llvm::LLVMContext& context) {
    std::vector<std::unique_ptr<llvm::Module>> modules;
    for (const auto [index, unit] : llvm::enumerate(units_)) {
      Slice slice = cut(index);
      slice.origins.assign(slice.origins.size(), {});
      modules.push_back(translate(unit, slice, context, *makeMachine(unit.tier, options_)));
    }
    std::unique_ptr<llvm::Module> whole = translateData("", context, *makeMachine(Tier::Cold, options_));
    for (std::unique_ptr<llvm::Module>& module : modules)
      if (llvm::Linker::linkModules(*whole, std::move(module))) fault("the units do not link");
    return whole;
  }

private:
  /// What a unit's code depends on besides its slice and the build of Hasten, which the store accounts for.
  std::string describeTarget(Tier tier) const {
    const std::unique_ptr<llvm::TargetMachine> machine = makeMachine(tier, options_);
    return llvm::join_items('\n', machine->getTargetTriple().str(), machine->getTargetCPU(),
                            machine->getTargetFeatureString(), std::to_string(options_.optLevel),
                            options_.form == Form::Hosted ? ""
                            : options_.device             ? "bare"
                                                          : "libc");
  }

  std::string keyOfRuntime() const {
    return llvm::toHex(
        llvm::BLAKE3::hash(llvm::arrayRefFromStringRef("runtime " + std::string(target_.triple))), true);
  }

  /// It is the same whatever the options.
  std::string compileRuntime() const {
    return compile(*createMachine(target_, llvm::CodeGenOptLevel::Default, false),
                   [&](auto& context, auto& machine) {
                     std::unique_ptr<llvm::Module> runtime =
                         readRuntime(options_.runtimeDirectory + kPortableRuntime, context, machine);
                     readBodies(*runtime);
                     optimizeWholeRuntime(*runtime, machine);
                     widenArguments(*runtime, target_.widening);
                     verify(*runtime);
                     return runtime;
                   });
  }

  Slice cut(size_t index) {
    Slice slice = sliceOf(program_, units_[index].defined);
    for (const auto [plan, id] : llvm::zip(slice.plan, units_[index].defined))
      if (std::ranges::binary_search(units_[index].exported, id)) plan.linkage = Linkage::Exported;
    // A function with no line table would lose the lines of those that LLVM inlines into it.
    if (options_.device)
      for (Origin& origin : slice.origins)
        if (origin.file.empty()) origin = {.file = "<generated>", .isPrelude = true};
    bindings_[index] = slice.bindings;
    return slice;
  }

  std::unique_ptr<llvm::Module> translate(const UnitPlan& planned, const Slice& slice,
                                          llvm::LLVMContext& context, llvm::TargetMachine& machine) const {
    std::unique_ptr<llvm::Module> module = makeModule(planned.prefix, context, machine);
    Unit unit(slice.module, slice.plan, planned.tier, *module);
    emitFunctions(unit, slice.origins);
    emitEntryWrappers(unit);
    if (options_.device) fitToDevice(*module, *options_.device, PointerUse::Addresses);
    verify(*module);
    if (planned.tier == Tier::Hot) {
      optimize(*module, machine, options_);
      verify(*module);
    }
    // The libc host has the functions that LLVM calls for them.
    if (options_.form == Form::Hosted) expandWideDivisions(*module);
    widenArguments(*module, target_.widening);
    return module;
  }

  std::unique_ptr<llvm::Module> translateData(std::string_view payload, llvm::LLVMContext& context,
                                              llvm::TargetMachine& machine) const {
    std::unique_ptr<llvm::Module> module = makeModule("program", context, machine);
    Unit unit(program_.module, program_.plan, Tier::Cold, *module);
    emitProgram(unit, payload, units_, bindings_);
    if (options_.device) {
      emitDeviceData(unit, options_.deviceDataSize);
      fitToDevice(*module, *options_.device, PointerUse::Addresses);
    }
    widenArguments(*module, target_.widening);
    verify(*module);
    return module;
  }

  std::string compile(llvm::TargetMachine& machine, Translation translation) const {
    std::string object;
    runRecoverably([&] {
      llvm::LLVMContext context;
      configure(context);
      std::unique_ptr<llvm::Module> module = translation(context, machine);
      if (options_.form == Form::Hosted) sanitizeIfConfigured(*module);
      object = generateCode(*module, machine);
    });
    return object;
  }

  const LlvmOptions& options_;
  const TargetInfo& target_;
  PlannedProgram program_;
  const std::vector<UnitPlan> units_;
  std::vector<Bindings> bindings_;
};

} // namespace

std::string emitLlvmIr(const ir::Module& module, const LlvmOptions& options, Origins origins) {
  LlvmSession session;
  Compilation compilation(module, options, std::move(origins));
  std::string text;
  runRecoverably([&] {
    llvm::LLVMContext context;
    configure(context);
    llvm::raw_string_ostream stream(text);
    compilation.translateAll(context)->print(stream, nullptr);
  });
  return text;
}

UnitCounts buildArtifact(const ir::Module& module, std::string_view payload, const LlvmOptions& options,
                         const std::string& path, Origins origins, const BuildServices& services) {
  LlvmSession session;
  UnitCounts counts;
  // It throws if they are missing, which is better learnt before the work than after.
  if (!targetOf(options).isHost()) findSystemFiles(targetOf(options));
  const std::vector<std::string> objects =
      Compilation(module, options, std::move(origins)).compileAll(payload, services, counts);
  services.report("linking");
  if (options.form == Form::Executable)
    linkExecutable(objects, targetOf(options), options.runtimeDirectory, path);
  else if (options.form == Form::Library)
    linkLibrary(objects, targetOf(options), options.runtimeDirectory, path, options.libraryName,
                module.exports);
  else
    linkArtifact(objects, options.runtimeDirectory + kRuntimeArchive, path, options.extensionInits);
  return counts;
}

std::vector<std::string> compileObjects(const Input& input, const LlvmOptions& options,
                                        const BuildServices& services) {
  LlvmSession session;
  UnitCounts counts;
  return Compilation(input.module, options, input.origins).compileAll(input.payload, services, counts);
}

std::set<std::string, std::less<>> symbolsOfRuntime(const std::string& runtimeDirectory) {
  return symbolsOfArchive(runtimeDirectory + kRuntimeArchive);
}

std::string llvmVersion() { return LLVM_VERSION_STRING; }

} // namespace hasten::backend
