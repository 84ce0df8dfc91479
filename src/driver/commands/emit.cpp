#include "driver/installed_backend.h"

#include "driver/builtin_backends.h"
#include "driver/c_library.h"
#include "driver/c_source.h"
#include "driver/commands/commands.h"
#include "driver/compiler.h"
#include "driver/emitted_functions.h"
#include "driver/stored_ir.h"
#include "driver/syntax_errors.h"

#include <functional>
#include <unistd.h>

namespace hasten::driver {
namespace {

fs::path outputFor(const fs::path& source, std::string_view extension, const Options& options) {
  const bool fromDirectory = isDirectory(options.target);
  if (!fromDirectory && !isDirectory(options.output) && !options.output.ends_with('/')) {
    if (isSameFile(source, options.output)) throw Failure("`-o` would overwrite " + source.string());
    return options.output;
  }
  fs::path output =
      options.output / (fromDirectory ? source.lexically_relative(options.target) : source.filename());
  std::error_code error;
  fs::create_directories(output.parent_path(), error);
  if (error) throw Failure("cannot create " + output.parent_path().string() + ": " + error.message());
  output.replace_extension(extension);
  if (isSameFile(source, output)) throw Failure("`-o` would overwrite " + source.string());
  return output;
}

Job jobFor(const fs::path& source, const Options& options) {
  const bool isC = options.emitKind == "c" || options.emitKind == "cpp" || options.emitKind == "header";
  if (options.library || (isC && !options.standalone && !options.pythonExtension))
    return jobForCLibrary(source, options);
  if (!options.pythonExtension) return jobForScript(source, options);
  const fs::path file = fs::absolute(source);
  return jobForSource({file.stem(), file}, file.parent_path(), options);
}

std::optional<CompileResult> compileForKind(const fs::path& source, const EmitKind& kind,
                                            const Options& options) {
  using Product = CompileRequest::Product;
  if (isStoredIr(source) && kind.product == Product::LoweredIr)
    throw Failure("`lowered-ir` is made from Python source, and " + source.string() + " is past that stage");
  if (!isStoredIr(source) && kind.product == Product::Ir) return compileToIr(source, options);
  Job job = isStoredIr(source) ? StoredIr(source, options).job : jobFor(source, options);
  job.request.product = kind.product;
  job.request.c.isCpp = kind.name == "cpp";
  CompileResult result = invokeCompiler(job);
  if (!result.valid) return printSyntaxError(job), std::nullopt;
  if (options.formats) result.text = formatC(result.text, source);
  return result;
}

/// `translate` gives nothing for a file that is not valid Python.
int emitEach(const Options& options, std::string_view extension,
             const std::function<std::optional<std::string>(const fs::path&)>& translate,
             bool skipsEmpty = false) {
  if (isDirectory(options.target) && options.output.empty())
    throw Failure(options.target + " is a directory", "name a directory for the output with `-o`");
  int status = 0;
  for (const fs::path& source : sourcesOfTarget(options.target)) {
    const std::optional<std::string> content = translate(source);
    if (!content)
      status = kExitProblemFound;
    else if (options.output.empty())
      print(*content);
    else if (!content->empty() || !skipsEmpty)
      writeFile(outputFor(source, extension, options), *content);
  }
  return status;
}

int emitInstalledFormat(const Options& options) {
  const InstalledBackend backend = InstalledBackend::forFormat(options, options.target);
  if (backend.isBinary() && options.output.empty() && isatty(STDOUT_FILENO) != 0)
    throw Failure(quote(options.emitKind) + " is a binary format", "name a file for it with `-o`");
  return emitEach(options, backend.extension(), [&](const fs::path& source) { return backend.emit(source); });
}

int emitMarkedFunctions(const EmitKind& kind, const Options& options) {
  checkFunctionFlags(kind, options);
  bool hasAny = false;
  const auto translate = [&](const fs::path& source) {
    if (isStoredIr(source))
      throw Failure(quote(options.emitKind) + " is made from Python source, unlike " + source.string());
    std::optional<std::string> text = emitFunctions(source, kind, options);
    hasAny |= !text || !text->empty();
    return text;
  };
  const int status = emitEach(options, kind.extension, translate, true);
  if (!hasAny) throw absenceOfFunctions(options.target, kind);
  return status;
}

} // namespace

int emitCommand(const Options& options) {
  const EmitKind* kind = builtinKind(options.emitKind);
  if (!kind) return emitInstalledFormat(options);
  if (!kind->dialect.empty()) return emitMarkedFunctions(*kind, options);
  checkCFlags(options);
  if (kind->product == CompileRequest::Product::CHeader && (options.standalone || options.pythonExtension))
    throw Failure("only a C library has a header");
  if (kind->backend.empty() && options.has("--target"))
    throw Failure("the IR is the same for each machine, so " + quote("emit " + options.emitKind) +
                      " takes no `--target`",
                  "give it to `build`");
  return emitEach(options, kind->extension, [&](const fs::path& source) -> std::optional<std::string> {
    std::optional<CompileResult> result = compileForKind(source, *kind, options);
    if (!result) return std::nullopt;
    // In a directory, each file has its own turn.
    if (!isDirectory(options.target)) warnOfBrokenModules(dependenciesOf(*result), result->report);
    return std::move(result->text);
  });
}

} // namespace hasten::driver
