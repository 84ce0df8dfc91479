#include "driver/builtin_backends.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::driver {
namespace {

constexpr EmitKind kEmitKinds[] = {
    {"lowered-ir", "", CompileRequest::Product::LoweredIr, ".lowered.ir"},
    {"ir", "", CompileRequest::Product::Ir, ".ir"},
    {"linked-ir", "", CompileRequest::Product::Ir, ".ir"},
    {.name = "stablehlo", .extension = ".mlir", .dialect = "xla"},
    {"llvm-ir", "llvm", CompileRequest::Product::LlvmIr, ".ll"},
    {.name = "nvvm-ir", .backend = "llvm", .extension = ".nvvm.ll", .dialect = "gpu"},
    {.name = "ptx", .backend = "llvm", .extension = ".ptx", .dialect = "gpu"},
    {"c", "c", CompileRequest::Product::CSource, ".c"},
    {"cpp", "c", CompileRequest::Product::CSource, ".cpp"},
    {"header", "c", CompileRequest::Product::CHeader, ".h"},
    {.name = "cuda", .backend = "c", .extension = ".cu", .dialect = "gpu"},
    {.name = "hip", .backend = "c", .extension = ".hip", .dialect = "gpu"},
};

} // namespace

const EmitKind* builtinKind(const std::string& name) {
  const EmitKind* found = std::ranges::find(kEmitKinds, name, &EmitKind::name);
  return found == std::end(kEmitKinds) ? nullptr : found;
}

std::vector<BuiltinBackend> builtinBackends() {
  std::vector<BuiltinBackend> backends;
  for (const EmitKind& kind : kEmitKinds) {
    if (backends.empty() || backends.back().name != kind.backend)
      backends.push_back({std::string(kind.backend)});
    backends.back().kinds.emplace_back(kind.name);
  }
  backends.push_back({"python"});
  return backends;
}

bool choosesBuiltinBackend(const Options& options) {
  const auto refuse = [&](std::initializer_list<const char*> names, const char* advice) {
    for (const char* name : names)
      if (options.has(name))
        throw Failure("the backend " + quote(options.backend) + " does not understand " + quote(name),
                      advice);
  };
  if (options.backend == "llvm") refuse({"--cc", "--cflags", "--keep-c"}, "it is for `--backend c`");
  if (options.backend == "c") refuse({"--warm"}, "`run` uses only what the backend `llvm` builds");
  return options.backend == "llvm" || options.backend == "c" || options.backend == "python";
}

void requireOnlyPythonOptions(const Options& options) {
  for (const std::string& name : options.given)
    if (name != "--backend")
      throw Failure("the backend `python` does not understand " + quote(name),
                    name == "--output" ? "its modules go to the cache, which HASTEN_CACHE_DIR moves"
                                       : "it takes only `-O`");
}

} // namespace hasten::driver
