#include "pipeline/products.h"

#include "backend/c/backend.h"
#include "backend/llvm/backend.h"
#include "pipeline/ir_file.h"
#include "pipeline/ir_view.h"

namespace hasten {
namespace {

backend::LlvmOptions llvmOptionsOf(const backend::Input& input, const CompileRequest& request) {
  return {.optLevel = request.optLevel,
          .hostCpu = request.hostCpu,
          .runtimeDirectory = runtimeDirectoryOf(request, input.form),
          .extensionInits = input.extensionInits,
          .form = input.form,
          .libraryName = input.libraryName,
          .triple = request.triple};
}

backend::COptions cOptionsOf(const backend::Input& input, const CompileRequest& request) {
  backend::COptions options = request.c;
  options.runtimeDirectory = runtimeDirectoryOf(request, input.form);
  options.optLevel = request.optLevel;
  options.hostCpu = request.hostCpu;
  return options;
}

void writeArtifact(const backend::Input& input, const CompileRequest& request, CompileResult& result) {
  if (input.module.functions.empty() && (input.form != backend::Form::Hosted || input.payload.empty()))
    return;
  if (request.usesCBackend)
    backend::buildThroughC(input, cOptionsOf(input, request), request.artifactPath);
  else
    result.units = backend::buildArtifact(input.module, input.payload, llvmOptionsOf(input, request),
                                          request.artifactPath, input.origins, request.services);
  result.wroteArtifact = true;
}

} // namespace

std::string runtimeDirectoryOf(const CompileRequest& request, backend::Form form) {
  return request.runtimeDirectory + (form == backend::Form::Hosted ? "" : "/libc");
}

void makeProduct(const backend::Input& input, const CompileRequest& request, CompileResult& result) {
  using Product = CompileRequest::Product;
  result.form = input.form;
  switch (request.product) {
  case Product::Report:
  case Product::LoweredIr:
  case Product::SpecializedIr:
  case Product::CanonicalIr: break;
  case Product::Ir: result.text = printIrFile(input, request.packaging); break;
  case Product::IrView: result.text = viewOfIr(input, request.packaging); break;
  case Product::LlvmIr:
    result.text = backend::emitLlvmIr(input.module, llvmOptionsOf(input, request), input.origins);
    break;
  case Product::CSource: result.text = backend::emitC(input, cOptionsOf(input, request)); break;
  case Product::CHeader: result.text = input.header; break;
  case Product::Artifact: writeArtifact(input, request, result); break;
  }
}

} // namespace hasten
