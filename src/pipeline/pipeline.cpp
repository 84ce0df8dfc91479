#include "pipeline/pipeline.h"

#include "backend/llvm/backend.h"
#include "ir/text.h"
#include "pipeline/c_interface.h"
#include "pipeline/image.h"
#include "pipeline/phases.h"
#include "pipeline/products.h"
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
  program->namesValues = form != Form::Hosted || request.usesCBackend || request.product == Product::CSource;
  if (form != Form::Hosted)
    program->hostSymbols = backend::symbolsOfRuntime(runtimeDirectoryOf(request, form));
  request.services.report("inferring types");
  auto [module, report, sources] = specialize::specialize(*program, request.compileAll);
  result.report = std::move(report);
  phases.finished("specialize", module, ir::Stage::Specialized);
  if (request.product == Product::Report || !result.report.refusals.empty()) return result;
  // Such code has all the features that it could ever find.
  if (request.hostCpu)
    for (ir::Function& function : module.functions) function.directives.features.clear();
  optimizeModule(module, request.stressExits, phases);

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
