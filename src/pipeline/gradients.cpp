// A gradient is a library on the libc host. runtime/gradients.h says how it is called.
#include "autodiff/autodiff.h"
#include "backend/llvm/backend.h"
#include "ir/text.h"
#include "pipeline/functions.h"
#include "pipeline/image.h"
#include "support/fault.h"
#include "support/refusal.h"
#include "syntax/source_file.h"

#include <filesystem>
#include <unistd.h>

namespace hasten {
namespace {

/// The linker writes only to a path.
class LinkerOutput {
public:
  LinkerOutput() : path_(std::filesystem::temp_directory_path() / "hasten-gradient-XXXXXX") {
    const int file = mkstemp(path_.data());
    if (file < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
    close(file);
  }
  LinkerOutput(const LinkerOutput&) = delete;
  LinkerOutput& operator=(const LinkerOutput&) = delete;
  ~LinkerOutput() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

private:
  std::string path_;
};

void addBackwardSweeps(TypedProgram& typed, const WrittenPlace& entry) {
  try {
    autodiff::differentiate(typed.input.module, typed.body);
  } catch (const autodiff::Obstacle& obstacle) {
    const backend::Origin& origin = typed.input.origins[obstacle.function];
    const bool isWritten = !origin.isPrelude && !origin.file.empty();
    const WrittenPlace place = isWritten ? WrittenPlace{origin.file, origin.line} : entry;
    throw Refusal(place.file + ":" + std::to_string(place.line) + ": " + obstacle.cause);
  }
}

} // namespace

FunctionOutput compileGradient(std::vector<extract::Extracted> functions, const FunctionRequest& request,
                               Phases& phases) {
  if (!llvm::is_contained({"library", "sweeps", "llvm-ir"}, request.product))
    throw Refusal("a gradient cannot be compiled to `" + request.product + "`");
  TypedProgram typed = specializeFunction(functions[0], request, phases);
  ir::Module& module = typed.input.module;
  addBackwardSweeps(typed, functions[0].place);
  phases.finished("differentiate", module, ir::Stage::Specialized, true);
  optimizeModule(module, 0, phases);
  if (request.product == "sweeps") return {ir::print(module, ir::Names::Keep)};

  const backend::LlvmOptions options{.runtimeDirectory = request.runtimeDirectory + "/libc",
                                     .form = backend::Form::Library,
                                     .libraryName = "gradient"};
  if (request.product == "llvm-ir") return {backend::emitLlvmIr(module, options)};
  const LinkerOutput output;
  backend::buildArtifact(module, makeImage(module), options, output.path(), {}, request.services);
  const std::optional<std::string> content = syntax::readFile(output.path());
  HASTEN_ASSERT(content, "cannot read " + output.path());
  return {*content};
}

} // namespace hasten
