// Puts the file together: the helpers that are used, the device's functions, and a launch for each kernel.
#include "backend/c/gpu_source.h"

#include "backend/c/device_writer.h"
#include "backend/c/writer/literals.h"
#include "backend/gpu/programs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace hasten::backend {
namespace c {
namespace {

constexpr size_t kWidestHead = 100;

constexpr std::string_view kDeviceIncludes = R"c(#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __FAST_MATH__
#error "fast math would change Python's results"
#endif
)c";

/// What generated code names without a prefix, besides <math.h>, and macros of the two runtimes' headers.
constexpr llvm::StringLiteral kDeviceNames =
    "threadIdx blockIdx blockDim gridDim warpSize dim3 atomicAdd atomicAnd atomicCAS atomicExch atomicOr "
    "atomicXor fabs floor sqrt kernels alloca major minor math_errhandling L_tmpnam P_tmpdir";

const std::string& pythonNameOf(const gpu::Kernel& kernel) {
  return kernel.module.functions[kernel.entry].name;
}

/// `start(items)`, with as many lines as that takes.
std::string withList(const std::string& start, llvm::ArrayRef<std::string> items) {
  std::string whole = start + "(" + listed(items) + ")";
  if (whole.size() <= kWidestHead) return whole;
  const std::string indent = "\n" + std::string(start.find_first_not_of(' ') + 8, ' ');
  std::string text = start + "(";
  for (const std::string& item : items) {
    const bool fits = text.size() - (text.rfind('\n') + 1) + item.size() + 2 <= kWidestHead;
    if (&item != items.begin()) text += fits ? ", " : ",";
    text += (fits ? "" : indent) + item;
  }
  return text + ")";
}

class GpuFileWriter {
public:
  GpuFileWriter(GpuLanguage language, bool isUnsafe) : language_(language), isUnsafe_(isUnsafe) {
    helpers_.addTable(deviceTable(language));
    for (const llvm::StringRef name : llvm::split(kDeviceNames, ' ')) names_.reserve(name);
  }

  std::string run(llvm::ArrayRef<gpu::Kernel> kernels) {
    for (const gpu::Kernel& each : kernels)
      for (const ir::Extern& callee : each.module.externs) names_.reserve(callee.symbol);
    std::vector<std::string> names;
    for (const gpu::Kernel& each : kernels) names.push_back(names_.claim(unlikeMacros(pythonNameOf(each))));
    for (const auto [each, name] : llvm::zip(kernels, names)) writeKernel(each, name);

    std::string failures;
    for (const std::string& failure : failures_) failures += "\n    " + stringLiteral(failure) + ",";
    helpers_.add("hasten_failures", {"static const char* const hasten_failures[] = {" +
                                     (failures.empty() ? "NULL" : failures + "\n") + "};"});
    const std::string device = "namespace kernels {\n" + functions_ + "\n} // namespace kernels\n";
    const std::string ofDevice = helpers_.declarationsFor(device),
                      ofHost = helpers_.declarationsFor(launches_);
    const bool isCuda = language_ == GpuLanguage::Cuda;
    return std::string(kFirstLineOfC) +
           (isCuda ? "#include <cuda_runtime.h>\n" : "#include <hip/hip_runtime.h>\n") +
           std::string(kDeviceIncludes) +
           (isCuda ? "\n/* Each float operation rounds, as Python's does: __dmul_rn is never fused with a "
                     "sum. */\n"
                   : "\n/* Each float operation rounds, as Python's does. */\n#pragma clang fp "
                     "contract(off)\n") +
           section("What the kernels use", ofDevice) + section("The kernels", device) +
           section("What the launches use", ofHost) + section("The launches", launchNote() + launches_);
  }

private:
  std::string runtimeName(const char* rest) const {
    return (language_ == GpuLanguage::Cuda ? "cuda" : "hip") + std::string(rest);
  }

  std::string launchNote() const {
    const std::string always = "/* Each takes pointers to the device's memory, and waits for its kernel.";
    if (isUnsafe_) return always + " Nothing is checked. */\n";
    return always + " A size counts items.\n   Where Python would raise, it gives " +
           runtimeName("ErrorAssert") + ", and sets *failure unless that is NULL. */\n";
  }

  size_t numberOf(const gpu::FailureSite& site) {
    const std::string text = llvm::sys::path::filename(site.file).str() + ":" + std::to_string(site.line) +
                             ": " + site.error + (site.message.empty() ? "" : ": " + site.message);
    if (!llvm::is_contained(failures_, text)) failures_.push_back(text);
    return llvm::find(failures_, text) - failures_.begin();
  }

  /// Gives its name. Kernels that have the same function share it.
  std::string writeDeviceFunction(DeviceUnit& unit, ir::FunctionId id) {
    using Inlining = ir::Directives::Inlining;
    const ir::Function& function = unit.kernel.module.functions[id];
    DeviceFunctionWriter writer(unit, id, names_);
    const Body body = writer.finishBody([](size_t) { return false; });
    const char* inlining = function.directives.inlining == Inlining::Always  ? "__forceinline__ "
                           : function.directives.inlining == Inlining::Never ? "__noinline__ "
                                                                             : "";
    const std::string start = "static __device__ " + (inlining + writer.resultType()) + " ";
    const std::string wanted = unlikeMacros(plainNameOf(function));
    std::string& name = written_[start + wanted + "(" + listed(body.parameters) + ")" + body.text];
    if (name.empty()) {
      name = names_.claim(wanted);
      functions_ += "\n" + withList(start + name, body.parameters) + " {\n" + body.text + "}\n";
    }
    return name;
  }

  void writeKernel(const gpu::Kernel& kernel, const std::string& name) {
    DeviceUnit unit(kernel, language_);
    for (const gpu::FailureSite& site : kernel.sites) unit.siteNumbers.push_back(numberOf(site));
    for (const ir::FunctionId id : kernel.module.functions.ids())
      if (id != kernel.entry) unit.source.signatures[id].name = writeDeviceFunction(unit, id);

    // Only guards read the size of what a pointer points to.
    std::vector<bool> isFixed;
    for (const gpu::Argument& argument : kernel.arguments)
      for (const gpu::Word& word : argument.words)
        isFixed.push_back(!isUnsafe_ || word.suffix.empty() || !argument.form.starts_with("ptr["));
    const Body body = DeviceFunctionWriter(unit, kernel.entry, names_).finishBody([&](size_t index) {
      return isFixed[index];
    });
    functions_ += "\n" + withList("__global__ void " + name, body.parameters) + " {\n" + body.text + "}\n";
    writeLaunch(kernel, name, body.parameters, unit.source.signatures[kernel.entry].takesThread);
  }

  void writeLaunch(const gpu::Kernel& kernel, const std::string& name, llvm::ArrayRef<std::string> ofKernel,
                   bool canFail) {
    Names scope(&names_);
    std::vector<std::string> parameters, arguments;
    for (const llvm::StringRef parameter : ofKernel.drop_back(canFail ? 1 : 0)) {
      const auto [type, wanted] = parameter.rsplit(' ');
      parameters.push_back(type.str() + " " + arguments.emplace_back(scope.claim(wanted)));
    }
    const std::string grid = scope.claim("grid"), block = scope.claim("block"),
                      launch = scope.claim("launch");
    const std::string failure = scope.claim("failure");
    std::string body;
    if (kernel.isTiled) {
      const std::string programs = scope.claim("programs");
      parameters.insert(parameters.begin(), "unsigned " + programs);
      body = "    const dim3 " + grid + "(" + programs + "), " + block + "(" +
             std::to_string(gpu::kProgramThreads) + ");\n";
    } else {
      parameters.insert(parameters.begin(), {"dim3 " + grid, "dim3 " + block});
    }
    if (!isUnsafe_) parameters.push_back("const char** " + failure);
    if (canFail) arguments.push_back(launch + ".status");
    body += "    HastenLaunch " + launch + ";\n    if (hasten_begin(" + listed({"&" + launch, grid, block}) +
            ")" + (canFail ? " && hasten_add_status(&" + launch + ")" : "") + ")\n" +
            withList("        kernels::" + name + "<<<" + grid + ", " + block + ">>>", arguments) + ";\n";
    const std::string ending = isUnsafe_ && !canFail
                                   ? "hasten_wait(&" + launch
                                   : "hasten_report(&" + launch + ", " + (isUnsafe_ ? "NULL" : failure);
    const std::string start = "extern \"C\" " + runtimeName("Error_t ") +
                              launchNames_.claim("launch_" + identifierFrom(pythonNameOf(kernel)));
    launches_ += "\n" + withList(start, parameters) + " {\n" + body + "    return " + ending + ");\n}\n";
  }

  const GpuLanguage language_;
  const bool isUnsafe_;
  Helpers helpers_;
  Names names_, launchNames_;
  std::vector<std::string> failures_;
  /// The name of each device function, by its text.
  std::map<std::string, std::string> written_;
  std::string functions_, launches_;
};

} // namespace
} // namespace c

std::string emitGpuSource(llvm::ArrayRef<gpu::Kernel> kernels, GpuLanguage language, bool isUnsafe) {
  return c::GpuFileWriter(language, isUnsafe).run(kernels);
}

} // namespace hasten::backend
