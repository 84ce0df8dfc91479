#include "driver/python_backend.h"

#include "bytecode/optimizer.h"
#include "driver/builder.h"
#include "driver/builtin_backends.h"
#include "driver/host.h"
#include "driver/stored_ir.h"
#include "driver/syntax_errors.h"
#include "driver/traceless.h"
#include "driver/vocabulary.h"
#include "support/fault.h"

#include <algorithm>
#include <llvm/Support/JSON.h>
#include <marshal.h>

namespace hasten::driver {
namespace {

struct OptimizedProgram {
  std::unique_ptr<syntax::Project> project;
  bytecode::Optimization optimization;
};

std::optional<OptimizedProgram> optimizeProgram(const Job& job) {
  const ProgramRequest& program = job.request.program;
  // `import` overlooks bytes that are not UTF-8 in a comment, and the reader of scripts does not.
  if (job.isScript && !llvm::json::isUTF8(readFile(program.file).value_or("")) &&
      syntaxErrorOfScript(program.file))
    return std::nullopt;
  auto project =
      std::make_unique<syntax::Project>(program.searchPath, program.projectRoots, packageDirectory());
  if (!project->load(program.file, program.package)) return std::nullopt;
  // CPython converts a tree for its compiler by recursion that counts against the limit, and inlining deepens
  // the tree.
  constexpr int kRoomForTrees = 10000;
  Py_SetRecursionLimit(std::max(Py_GetRecursionLimit(), kRoomForTrees));
  bytecode::Optimization optimization = bytecode::optimize(*project, job.request.optLevel);
  return OptimizedProgram{std::move(project), std::move(optimization)};
}

std::string describeOptimization(const bytecode::Optimization& optimization) {
  if (!optimization.obstacle.empty()) return "left as it is, because of " + optimization.obstacle;
  const bytecode::Changes& changes = optimization.changes;
  return counted(changes.folded, "constant") + " folded, " + counted(changes.inlined, "call") + " inlined, " +
         counted(changes.hoisted, "invariant") + " hoisted";
}

/// The artifact is a marshalled summary, and then the name, file, code and `warns` of each module.
std::optional<Build> compileToBytecode(const Job& job, const fs::path& directory) {
  const Traceless traceless;
  const std::optional<OptimizedProgram> program = optimizeProgram(job);
  if (!program) return std::nullopt;
  using syntax::Object;
  std::vector<Object> rows;
  for (const syntax::ProjectModule& module : program->project->modules)
    rows.push_back(Object::tuple({Object::string(module.name), Object::path(module.file->path),
                                  module.file->code, Object::boolean(module.file->warns)}));
  const Object whole =
      Object::tuple({Object::path(describeOptimization(program->optimization)), Object::tuple(rows)});
  // CPython cannot marshal functions that are nested very deeply.
  const Object content = Object::attempt(PyMarshal_WriteObjectToString(whole.get(), Py_MARSHAL_VERSION));
  if (!content)
    throw Failure(displayPath(job.request.program.file) + " is nested too deeply to keep in the cache");
  Build build{.artifact = directory / "bytecode"};
  writeFile(build.artifact, content.text());
  for (const auto& [path, input] : program->project->inputs)
    build.dependencies.push_back(Dependency::of(path, input));
  return build;
}

struct Bytecode {
  LoadedProgram program;
  std::string summary;
  bool isCached = false;
};

std::optional<Bytecode> obtainBytecode(Job job) {
  // This keeps its key apart from that of the native build.
  job.request.shipment = "bytecode";
  Builder builder(job, [&](const fs::path& directory) { return compileToBytecode(job, directory); });
  const std::optional<Build> build = builder.obtain();
  if (!build) return std::nullopt;
  const std::optional<std::string> content = readFile(build->artifact);
  if (!content) throw Failure(build->artifact.string() + " has been removed");
  const py::Object whole = py::Object::own(
      PyMarshal_ReadObjectFromString(content->data(), static_cast<Py_ssize_t>(content->size())));
  Bytecode bytecode{.summary = whole[0].toString(), .isCached = builder.isCached()};
  for (const py::Object& row : whole[1].items()) {
    const auto source = std::ranges::find(build->dependencies, row[1].toString(), &Dependency::path);
    HASTEN_ASSERT(source != build->dependencies.end(),
                  row[1].toString() + " is not among the build's inputs");
    CompiledModule module{
        .name = row[0].toString(), .source = *source, .code = row[2], .warns = row[3].isTrue()};
    if (bytecode.program.main)
      bytecode.program.imports.push_back(std::move(module));
    else
      bytecode.program.main = std::move(module);
  }
  return bytecode;
}

} // namespace

LoadedProgram prepareBytecode(const Job& job, const Options& options) {
  requireOnlyPythonOptions(options);
  loadVocabularyFor(job.request.program.file);
  // A debugger or a measure of coverage has to see every line and call.
  if (py::sys("gettrace")().get() != Py_None || py::sys("getprofile")().get() != Py_None) return {};
  try {
    std::optional<Bytecode> bytecode = obtainBytecode(job);
    if (!bytecode) return {};
    for (const CompiledModule& module : bytecode->program.imports) loadVocabularyFor(module.source.path);
    return std::move(bytecode->program);
  } catch (const InternalFault& fault) {
    if (isSwitchedOn("HASTEN_STRICT")) throw;
    printNote(std::string("running as plain Python because of a bug in Hasten: ") + fault.what());
  } catch (const Failure& failure) {
    printWarning(std::string("running as plain Python: ") + failure.what());
  }
  return {};
}

int buildBytecode(const Options& options) {
  requireOnlyPythonOptions(options);
  std::vector<fs::path> files;
  for (const std::string& target : options.targets) {
    if (isStoredIr(target))
      throw Failure("the backend `python` reads Python source, and " + target + " is IR");
    std::ranges::copy(sourcesOfTarget(target), std::back_inserter(files));
  }
  int status = 0;
  for (const fs::path& file : files) {
    const Job job = jobForScript(file, options);
    requirePrivateCache(job);
    const std::optional<Bytecode> bytecode = obtainBytecode(job);
    if (!bytecode) {
      printSyntaxError(job);
      status = kExitProblemFound;
      continue;
    }
    if (!bytecode->isCached) throw Failure("the cache did not take the build of " + displayPath(file));
    printProgress("cached " + displayPath(file) + " (" +
                  counted(bytecode->program.imports.size() + 1, "module") + ", " + bytecode->summary + ")");
  }
  return status;
}

std::optional<std::string> optimizedSource(const Job& job) {
  const Traceless traceless;
  const std::optional<OptimizedProgram> program = optimizeProgram(job);
  if (!program) return std::nullopt;
  const syntax::SourceFile& file = *program->project->modules.front().file;
  if (file.tooDeepAt != 0)
    throw Failure(displayPath(file.path) + ":" + std::to_string(file.tooDeepAt) +
                  ": this is nested too deeply");
  if (!program->optimization.obstacle.empty())
    printNote("the program is " + describeOptimization(program->optimization));
  return py::import("ast").attr("unparse")(py::Object::borrow(file.tree.get())).toUtf8() + "\n";
}

} // namespace hasten::driver
