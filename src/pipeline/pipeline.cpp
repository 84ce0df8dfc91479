#include "pipeline/pipeline.h"

#include "backend/llvm/backend.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "optimize/passes.h"
#include "pipeline/c_interface.h"
#include "pipeline/image.h"
#include "pipeline/products.h"
#include "specialize/specialize.h"
#include "support/fault.h"

#include <chrono>

namespace hasten {
namespace {

using Product = CompileRequest::Product;

/// Times each phase, and verifies what it leaves.
class Phases {
public:
  Phases(const CompileRequest& request, CompileResult& result) : request_(request), result_(result) {}

  void finished(const std::string& name) {
    const auto now = std::chrono::steady_clock::now();
    result_.timings.emplace_back(name,
                                 std::chrono::duration<double>(now - std::exchange(start_, now)).count());
  }

  void finished(const std::string& name, const ir::Module& module, ir::Stage stage, bool always = false) {
    if (always || request_.verifyEachPass)
      if (const std::optional<std::string> problem = ir::verify(module, stage))
        fault("after " + name + ", " + *problem);
    finished(name);
  }

private:
  const CompileRequest& request_;
  CompileResult& result_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

std::string loweredText(Program& program) {
  ir::Module module;
  for (const SourceFunctionId id : program.functions.ids())
    if (!program.modules[program.functions[id].module].isPrelude)
      if (const ir::Function* function = program.lowered(id)) module.functions.add(*function);
  module.constants = program.constants;
  return ir::print(module);
}

backend::Origins originsOf(const Program& program, llvm::ArrayRef<SourceFunctionId> sources) {
  backend::Origins origins;
  for (const SourceFunctionId id : sources) {
    const SourceFunction& function = program.functions[id];
    const SourceModule& module = program.modules[function.module];
    const bool isNamed = !module.isPrelude && module.name != "__main__";
    origins.add({isNamed ? module.name : "", module.file, function.span.line, module.isPrelude});
  }
  return origins;
}

void optimizeModule(ir::Module& module, const CompileRequest& request, Phases& phases) {
  using ir::Stage;
  // Such code has all the features that it could ever find.
  if (request.hostCpu)
    for (ir::Function& function : module.functions) function.directives.features.clear();
  optimize::simplify(module);
  phases.finished("simplify", module, Stage::Specialized);
  optimize::dropPolls(module);
  optimize::moveMemoryToStack(module);
  optimize::keepLowBits(module);
  optimize::simplify(module);
  optimize::expandWatches(module);
  phases.finished("polls, low bits and watches", module, Stage::Specialized);
  optimize::narrow(module, request.stressExits);
  optimize::expandPositions(module);
  phases.finished("narrow", module, Stage::Narrowed);
  optimize::insertOwnership(module);
  phases.finished("ownership", module, Stage::Narrowed, true);
}

} // namespace

CompileResult compile(const CompileRequest& request) {
  CompileResult result;
  Phases phases(request, result);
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
  program->namesValues = form != Form::Hosted || request.usesCBackend || request.product == Product::CSource;
  if (form != Form::Hosted)
    program->hostSymbols = backend::symbolsOfRuntime(runtimeDirectoryOf(request, form));
  request.services.report("inferring types");
  auto [module, report, sources] = specialize::specialize(*program, request.compileAll);
  result.report = std::move(report);
  phases.finished("specialize", module, ir::Stage::Specialized);
  if (request.product == Product::Report || !result.report.refusals.empty()) return result;
  optimizeModule(module, request, phases);

  backend::Input input{.module = std::move(module),
                       .origins = originsOf(*program, sources),
                       .form = form,
                       .extensionInits = request.extensionInits};
  if (form != Form::Hosted)
    input.payload = makeImage(input.module);
  else if (!input.module.functions.empty() || !input.extensionInits.empty())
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
