#include "driver/c_library.h"
#include "driver/commands/commands.h"
#include "driver/compiler.h"
#include "driver/syntax_errors.h"

#include <algorithm>

namespace hasten::driver {
namespace {

struct Kind {
  std::string_view name;
  CompileRequest::Product product;
  std::string_view extension;
};

constexpr Kind kKinds[] = {
    {"ir", CompileRequest::Product::Ir, ".ir"},
    {"linked-ir", CompileRequest::Product::Ir, ".ir"},
    {"lowered-ir", CompileRequest::Product::LoweredIr, ".lowered.ir"},
    {"llvm-ir", CompileRequest::Product::LlvmIr, ".ll"},
    {"c", CompileRequest::Product::CSource, ".c"},
    {"cpp", CompileRequest::Product::CSource, ".cpp"},
    {"header", CompileRequest::Product::CHeader, ".h"},
};
constexpr std::string_view kPlannedKinds[] = {"cuda", "hip", "nvvm-ir", "ptx", "stablehlo"};

const Kind& kindNamed(const std::string& name) {
  std::vector<std::string> names;
  for (const Kind& kind : kKinds) {
    if (kind.name == name) return kind;
    names.emplace_back(kind.name);
  }
  const std::string choices = "the kinds are lowered-ir, ir, linked-ir and llvm-ir";
  if (std::ranges::find(kPlannedKinds, name) != std::end(kPlannedKinds))
    throw Failure(quote("emit " + name) + " is not implemented yet", choices);
  throw Failure("unknown kind " + quote(name), suggest(name, names, choices));
}

fs::path outputFor(const fs::path& source, const Kind& kind, const Options& options) {
  const bool fromDirectory = isDirectory(options.target);
  if (!fromDirectory && !isDirectory(options.output) && !options.output.ends_with('/')) {
    std::error_code ignored;
    if (fs::equivalent(source, options.output, ignored))
      throw Failure("`-o` would overwrite " + source.string());
    return options.output;
  }
  fs::path output =
      options.output / (fromDirectory ? source.lexically_relative(options.target) : source.filename());
  std::error_code error;
  fs::create_directories(output.parent_path(), error);
  if (error) throw Failure("cannot create " + output.parent_path().string() + ": " + error.message());
  return output.replace_extension(kind.extension);
}

Job jobFor(const fs::path& source, const Options& options) {
  const bool isC = options.emitKind == "c" || options.emitKind == "cpp" || options.emitKind == "header";
  if (options.library || (isC && !options.standalone && !options.pythonExtension))
    return jobForCLibrary(source, options);
  if (!options.pythonExtension) return jobForScript(source, options);
  const fs::path file = fs::absolute(source);
  return jobForSource({file.stem(), file}, file.parent_path(), options);
}

} // namespace

int emitCommand(const Options& options) {
  const Kind& kind = kindNamed(options.emitKind);
  if (isDirectory(options.target) && options.output.empty())
    throw Failure(options.target + " is a directory", "name a directory for the output with `-o`");
  int status = 0;
  for (const fs::path& source : sourcesOfTarget(options.target)) {
    Job job = jobFor(source, options);
    job.request.product = kind.product;
    job.request.c.isCpp = kind.name == "cpp";
    const CompileResult result = invokeCompiler(job);
    // In a directory, each file has its own turn.
    if (!isDirectory(options.target)) warnOfBrokenModules(dependenciesOf(result), result.report);
    if (!result.valid) {
      printSyntaxError(job);
      status = kExitProblemFound;
    } else if (options.output.empty()) {
      print(result.text);
    } else {
      writeFile(outputFor(source, kind, options), result.text);
    }
  }
  return status;
}

} // namespace hasten::driver
