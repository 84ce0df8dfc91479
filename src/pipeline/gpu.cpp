#include "pipeline/gpu.h"

#include "backend/c/gpu_source.h"
#include "backend/gpu/programs.h"
#include "backend/llvm/gpu_kernels.h"
#include "support/libdevice.h"
#include "support/refusal.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten {
namespace {

/// The oldest that CUDA 13 takes.
constexpr const char* kDefaultArchitecture = "sm_75";

bool asksFor(const std::string& option, const extract::Extracted& function, const FunctionRequest& request) {
  return request.option(option) == "1" ||
         llvm::any_of(function.directives, [&](const extract::Directive& each) {
           return each.name == option || (each.options.contains(option) && each.options.at(option) == "True");
         });
}

int numberOption(const FunctionRequest& request, const std::string& name, int usual) {
  const std::string text = request.option(name);
  int number = usual;
  if (!text.empty() &&
      (llvm::StringRef(text).getAsInteger(10, number) || number < 1 || number > gpu::kMostThreads))
    throw Refusal("the option `" + name + "` cannot be `" + text + "`");
  return number;
}

} // namespace

gpu::Kernel kernelOf(extract::Extracted function, const FunctionRequest& request, Phases& phases) {
  const std::string place = function.place.file + ":" + std::to_string(function.place.line);
  const bool isHip =
      request.product == "hip" || (request.product != "cuda" && function.directive("hip.kernel") != nullptr);
  gpu::KernelSource source{.name = function.name,
                           .origin = {.file = function.place.file, .line = function.place.line},
                           .warpSize = numberOption(request, "warp", isHip ? 64 : 32),
                           .isUnsafe =
                               request.safeguards == Safeguards::Off || asksFor("unsafe", function, request),
                           .fastmath = asksFor("fastmath", function, request)};
  if (source.warpSize != 32 && source.warpSize != 64) throw Refusal("a warp has 32 or 64 threads");
  for (auto& [name, form] : function.arguments) {
    if (!request.file.empty()) form = gpu::formOfAnnotation(form);
    if (form.empty())
      throw Refusal(place + ": the parameter `" + name +
                    "` needs an annotation that a GPU kernel can take, such as " +
                    "`int`, `float`, `native.ptr[float]` or `Buffer[float]`");
    try {
      source.arguments.push_back({name, form, gpu::wordsOf(form)});
    } catch (const Refusal& refusal) {
      throw Refusal(place + ": " + refusal.what());
    }
  }
  FunctionRequest own = request;
  if (source.isUnsafe) own.safeguards = Safeguards::Off;
  const bool isTiled = function.directive("tile.kernel") != nullptr;
  const std::map<std::string, int> answers{
      {"warp size", source.warpSize}, {"tiled", isTiled}, {"fastmath", source.fastmath}};
  TypedProgram typed = specializeFunction(function, own, phases, [&](const std::string& question, auto) {
    return std::to_string(answers.at(question));
  });
  source.module = std::move(typed.input.module);
  source.origins = std::move(typed.input.origins);
  source.body = typed.body;
  gpu::Kernel kernel = gpu::lowerKernel(std::move(source));
  kernel.isTiled = isTiled;
  if (isTiled) gpu::finishPrograms(kernel);
  phases.finished("device IR");
  return kernel;
}

void completeGpuOptions(FunctionRequest& request) {
  if (request.product != "ptx" && request.product != "nvvm-ir") return;
  std::string& architecture = request.options["arch"];
  for (const char* name : {"HASTEN_CUDA_ARCH", "PPY_CUDA_ARCH"})
    if (const char* value = std::getenv(name); value != nullptr && architecture.empty()) architecture = value;
  if (architecture.empty()) architecture = kDefaultArchitecture;
  if (!request.option("libdevice").empty()) return;
  std::vector<std::string> directories;
  for (const syntax::Object& entry : syntax::Object::import("sys")["path"].items())
    if (entry.isString()) directories.push_back(entry.text());
  request.options["libdevice"] = findLibdevice(directories);
}

FunctionOutput compileForGpu(std::vector<extract::Extracted> functions, const FunctionRequest& request,
                             Phases& phases) {
  const std::string& product = request.product;
  std::vector<gpu::Kernel> kernels;
  std::vector<std::string> facts;
  for (extract::Extracted& function : functions) {
    gpu::Kernel kernel = kernelOf(std::move(function), request, phases);
    // A file may define a name twice.
    while (llvm::is_contained(llvm::map_range(kernels, std::mem_fn(&gpu::Kernel::symbol)), kernel.symbol))
      kernel.symbol += '_';
    facts.push_back(gpu::factsOf(kernels.emplace_back(std::move(kernel))));
  }
  FunctionOutput output{.facts = request.file.empty() ? facts[0] : "[" + llvm::join(facts, ",") + "]"};
  if (product == "device-ir")
    output.content = llvm::join(llvm::map_range(kernels, gpu::print), "\n");
  else if (product == "ptx" || product == "nvvm-ir")
    output.content =
        backend::emitPtx(kernels, {.architecture = request.option("arch"),
                                   .libdevice = request.option("libdevice"),
                                   .mostThreads = numberOption(request, "threads", gpu::kMostThreads),
                                   .stopsAtIr = product == "nvvm-ir"});
  else if (product == "cuda" || product == "hip")
    output.content = backend::emitGpuSource(
        kernels, product == "cuda" ? backend::GpuLanguage::Cuda : backend::GpuLanguage::Hip,
        request.safeguards == Safeguards::Off);
  else if (product == "cpu" && kernels.size() == 1)
    output.content = backend::buildGridLibrary(kernels[0], request.runtimeDirectory);
  else
    throw Refusal("these kernels cannot be compiled to `" + product + "`");
  return output;
}

} // namespace hasten
