#include "pipeline/pipeline.h"

#include "backend/llvm/backend.h"
#include "ir/text.h"
#include "optimize/passes.h"
#include "pipeline/c_interface.h"
#include "pipeline/image.h"
#include "pipeline/phases.h"
#include "pipeline/products.h"
#include "pipeline/region_report.h"
#include "specialize/profiles.h"
#include "specialize/specialize.h"

namespace hasten {
namespace {

using Product = CompileRequest::Product;

std::string loweredText(Program& program) {
  ir::Module module;
  for (const SourceFunctionId id : program.functions.ids())
    if (!program.modules[program.functions[id].module].isPrelude)
      if (const ir::Function* function = program.lowered(id)) module.functions.add(*function);
  module.constants = program.constants;
  return ir::print(module);
}

/// Gives the remarks on a stale profile.
std::vector<Remark> instrument(Program& program, const ProgramRequest& request) {
  if (request.isProfiled) specialize::prepareForProfiling(program);
  // The calls that these add keep a loop on one thread.
  if (request.isProfiled || request.sanitizers.any())
    for (SourceFunction& function : program.functions) function.requiresParallel.reset();
  return request.profile ? specialize::followProfile(program, *request.profile) : std::vector<Remark>();
}

void noteOptimizations(const Program& program, const specialize::Result& typed,
                       llvm::ArrayRef<optimize::RemovedCheck> removed, Report& report) {
  std::set<std::tuple<SourceFunctionId, std::string, Span>> seen;
  const auto note = [&](ir::FunctionId id, const char* category, Span span, const char* message) {
    if (id.index >= typed.sources.size()) return;
    const SourceFunction& source = program.functions[typed.sources[id]];
    const SourceModule& home = program.modules[source.module];
    if (!home.isPrelude && seen.emplace(typed.sources[id], category, span).second)
      report.optimizations.push_back(
          {category, home.file, span.line != 0 ? span : source.span, message, "", source.qualifiedName});
  };
  for (const auto& [id, span, isBounds] : removed)
    note(id, isBounds ? "bounds guard removed" : "overflow guard proven unnecessary", span,
         "Z3 has proved it needless");
  for (const ir::FunctionId id : typed.module.functions.ids()) {
    const ir::Function& function = typed.module.functions[id];
    if (function.directives.inlining == ir::Directives::Inlining::Always)
      note(id, "function inlined", {}, "it is inlined at each call");
    for (const ir::Block& block : function.blocks)
      if (std::ranges::count(block.insts, ir::Op::StackMemory, &ir::Inst::op) != 0)
        note(id, "allocation stack-promoted", {}, "its `stack_alloc` is on the stack");
  }
}

} // namespace

CompileResult compile(const CompileRequest& request) {
  CompileResult result;
  Phases phases(result.timings, request.verifyEachPass);
  request.services.report("reading");
  const std::unique_ptr<Program> program = loadProgram(request.program);
  if (!program) return result;
  result.valid = true;
  result.inputs = program->inputs;
  phases.finished("read");
  if (request.product == Product::LoweredIr) {
    result.text = loweredText(*program);
    return result;
  }

  using backend::Form;
  const Form form = !program->isStandalone ? Form::Hosted
                    : program->cLibrary    ? Form::Library
                                           : Form::Executable;
  const bool showsTypedIr =
      request.product == Product::SpecializedIr || request.product == Product::CanonicalIr;
  program->namesValues =
      form != Form::Hosted || request.usesCBackend || request.product == Product::CSource || showsTypedIr;
  if (form != Form::Hosted)
    program->hostSymbols = backend::symbolsOfRuntime(runtimeDirectoryOf(request, form));
  request.services.report("inferring types");
  const std::vector<Remark> stale = instrument(*program, request.program);
  specialize::Result typed =
      specialize::specialize(*program, request.compileAll || request.program.isProfiled);
  noteRegions(*program, typed);
  auto& [module, report, sources] = typed;
  result.report = std::move(report);
  llvm::append_range(result.report.remarks, stale);
  phases.finished("specialize", module, ir::Stage::Specialized);
  if (request.product == Product::Report || !result.report.refusals.empty()) return result;
  if (showsTypedIr) {
    if (request.product == Product::CanonicalIr) optimize::simplify(module);
    result.text = ir::print(module, ir::Names::Keep);
    return result;
  }
  std::vector<optimize::RemovedCheck> removed;
  if (!request.prover.empty()) {
    optimize::simplify(module);
    removed = optimize::removeProvedChecks(module, request.prover);
    phases.finished("proofs", module, ir::Stage::Specialized);
  }
  // Such code has all the features that it could ever find.
  if (request.hostCpu)
    for (ir::Function& function : module.functions) function.directives.features.clear();
  optimizeModule(module, request.stressExits, phases);
  noteOptimizations(*program, typed, removed, result.report);

  backend::Input input{.module = std::move(module),
                       .origins = originsOf(*program, sources),
                       .form = form,
                       .extensionInits = request.extensionInits};
  if (form != Form::Hosted)
    input.payload = makeImage(input.module);
  else if (!input.module.functions.empty() || !input.extensionInits.empty() || program->regions != nullptr)
    input.payload = program->payload(input.module) + request.shipment;
  if (form == Form::Library) {
    result.report.interface = describeForC(*program, request.triple);
    input.libraryName = program->cLibrary->name;
    input.header = result.report.interface.header;
    input.manifest = result.report.interface.manifest;
  }
  phases.finished("bytecode");
  makeProduct(input, request, result);
  phases.finished("backend");
  return result;
}

} // namespace hasten
