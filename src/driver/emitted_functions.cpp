#include "driver/emitted_functions.h"

#include "driver/c_source.h"
#include "driver/extracted_functions.h"
#include "driver/syntax_errors.h"

namespace hasten::driver {
namespace {

FunctionResult compileFromFile(const fs::path& source, FunctionRequest request, const Options& options) {
  const Project project = findProject(resolved(source).parent_path());
  request.file = source.string();
  request.safeguards = options.safeguards.empty() ? project.safeguards : *safeguardsNamed(options.safeguards);
  return compileExtracted(std::move(request), project);
}

struct RemarkedDialect {
  const char* name;
  /// The one that is quickest to make.
  const char* product;
  const char* success;
  const char* refusal;
  check::Code codeOfRefusal;
};

constexpr RemarkedDialect kRemarkedDialects[] = {
    {"gpu", "device-ir", "GPU kernel emitted for ", " is not compiled for a GPU: ", check::Code::NotOnGpu},
    {"xla", "stablehlo", "StableHLO region emitted for ",
     " is not compiled for XLA: ", check::Code::NotOnXla},
};

check::Diagnostic refusalInFile(const std::string& file, int line, const std::string& subject,
                                const RemarkedDialect& dialect, const Failure& failure) {
  // The cause starts with its place, which may be in another file.
  std::string cause = failure.what();
  for (const std::string& path : {file, displayPath(file)}) {
    llvm::StringRef rest = cause;
    if (int written = 0;
        rest.consume_front(path + ":") && !rest.consumeInteger(10, written) && rest.consume_front(": "))
      line = written, cause = rest.str();
  }
  return {dialect.codeOfRefusal, file, {line, 0, line, 0}, subject + dialect.refusal + cause};
}

} // namespace

void checkFunctionFlags(const EmitKind& kind, const Options& options) {
  const bool isSource = kind.name == "cuda" || kind.name == "hip";
  const auto refuse = [&](const std::string& name) {
    throw Failure(quote(name) + " has no effect on " +
                  (kind.dialect == "gpu" ? "a GPU kernel" : "StableHLO") +
                  (name == "--format" && kind.dialect == "gpu" ? ", except as `cuda` or `hip`" : ""));
  };
  for (const std::string& name : options.given) {
    const bool isGuard = name == "--unsafe" || name == "--safeguards";
    const bool isUnderstood = name == "--output" || name == "--stage" || (name == "--format" && isSource) ||
                              (isGuard && kind.dialect == "gpu");
    if (name.starts_with("--") && !isUnderstood) refuse(name);
  }
  if (options.optLevel) refuse("--opt-level");
}

std::optional<std::string> emitFunctions(const fs::path& source, const EmitKind& kind,
                                         const Options& options) {
  if (const std::optional<std::string> error = syntaxErrorOfModule(source))
    return printToStderr(*error), std::nullopt;
  const FunctionResult result = compileFromFile(
      source, {.dialect = std::string(kind.dialect), .product = std::string(kind.name)}, options);
  return options.formats && !result.functions.empty() ? formatC(result.output.content, source)
                                                      : result.output.content;
}

Failure absenceOfFunctions(const std::string& target, const EmitKind& kind) {
  if (kind.dialect == "gpu")
    return Failure(target + " has no GPU kernel",
                   "mark a function at the top level with `cuda.kernel`, `hip.kernel` or `tile.kernel`");
  return Failure(target + " has no function for XLA", "mark one at the top level with `xla.jit`");
}

std::vector<FunctionRemark> remarksOnFunctions(const std::string& file, const Options& options) {
  std::vector<FunctionRemark> remarks;
  for (const RemarkedDialect& dialect : kRemarkedDialects) {
    std::vector<std::pair<std::string, int>> functions;
    try {
      functions = compileFromFile(file, {.dialect = dialect.name, .product = "names"}, options).functions;
    } catch (const Failure& failure) {
      remarks.push_back({"", refusalInFile(file, 1, "a function", dialect, failure)});
    }
    for (const auto& [name, line] : functions) {
      try {
        compileFromFile(file,
                        {.dialect = dialect.name, .product = dialect.product, .options = {{"only", name}}},
                        options);
        remarks.push_back(
            {name, {check::Code::IsOnAccelerator, file, {line, 0, line, 0}, dialect.success + quote(name)}});
      } catch (const Failure& failure) {
        remarks.push_back({name, refusalInFile(file, line, quote(name), dialect, failure)});
      }
    }
  }
  return remarks;
}

} // namespace hasten::driver
