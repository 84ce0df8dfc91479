// The road from a `.hir` file to a product.
#include "backend/llvm/backend.h"
#include "pipeline/ir_file.h"
#include "pipeline/products.h"
#include "support/fault.h"
#include "support/refusal.h"
#include "support/target_info.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten {
namespace {

[[noreturn]] void refuseStored(const CompileRequest& request, int line, const std::string& message) {
  throw Refusal(request.stored->file + ":" + std::to_string(line) + ": " + message);
}

/// Empty unless the instruction is a call of a function of ours.
std::string runtimeFunctionOf(const ir::Module& module, const ir::Inst& inst) {
  if (has(inst.op, ir::Runtime)) return "hasten_op_" + std::string(info(inst.op).text);
  if (inst.op != ir::Op::CallExtern) return {};
  const std::string& symbol = module.externs[ir::ExternId(inst.imm)].symbol;
  return symbol.starts_with("hasten_") ? symbol : "";
}

/// A hosted artifact would link without them, and fail only when it is loaded.
void requireRuntimeFunctions(const IrFile& file, const CompileRequest& request) {
  const ir::Module& module = file.input.module;
  const auto defined = backend::symbolsOfRuntime(runtimeDirectoryOf(request, file.input.form));
  for (const auto [index, function] : llvm::enumerate(module.functions))
    for (const ir::BlockId block : function.blocks.ids())
      for (const auto [position, inst] : llvm::enumerate(function.blocks[block].insts))
        if (const std::string symbol = runtimeFunctionOf(module, inst);
            !symbol.empty() && !defined.contains(symbol))
          refuseStored(request, file.lines.at({ir::Place::Kind::Function, index, block, position}),
                       "this Hasten's runtime has no `" + symbol + "`; emit the IR again from its source");
}

/// The IR is the same for each machine, and only a library's manifest names one.
void retargetManifest(std::string& manifest, const std::string& triple) {
  constexpr std::string_view kField = R"("target": ")";
  if (const size_t field = manifest.find(kField); field != std::string::npos) {
    const size_t start = field + kField.size();
    manifest.replace(start, manifest.find('"', start) - start, triple.empty() ? hostTarget().triple : triple);
  }
}

} // namespace

CompileResult compileStored(const CompileRequest& request) {
  using Product = CompileRequest::Product;
  auto outcome = readIrFile(request.stored->text);
  if (const auto* error = std::get_if<ir::ParseError>(&outcome))
    refuseStored(request, error->line, error->message);
  IrFile& file = std::get<IrFile>(outcome);
  if (request.product != Product::Report && request.product != Product::Ir &&
      request.product != Product::IrView)
    requireRuntimeFunctions(file, request);

  if (request.product == Product::CHeader && file.input.form != backend::Form::Library)
    throw Refusal(request.stored->file + " is not a C library, so it has no header");
  if (request.product == Product::Artifact) retargetManifest(file.input.manifest, request.triple);

  CompileRequest completed = request;
  if (request.packaging.name.empty()) completed.packaging = std::move(file.packaging);
  CompileResult result{.valid = true};
  result.report.interface = {file.input.header, file.input.manifest};
  try {
    makeProduct(file.input, completed, result);
  } catch (const InternalFault& problem) {
    if (file.isSealed) throw;
    throw Refusal(request.stored->file + " has been edited, and the backend fails on it: " + problem.what());
  }
  result.packaging = std::move(completed.packaging);
  return result;
}

} // namespace hasten
