#include "driver/library_order.h"

#include "driver/builder.h"
#include "driver/compiler_process.h"
#include "driver/host.h"
#include "support/fault.h"

#include <cstring>
#include <fcntl.h>
#include <llvm/ADT/StringRef.h>
#include <mutex>
#include <set>
#include <spawn.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kOrderFile = "order";
/// The application's `sys.path`, which leads to the plugins and their libraries.
constexpr const char* kPathFile = "path";

Words textsOf(const py::Object& texts) {
  Words result;
  for (const py::Object& text : texts.items()) result.push_back(text.toUtf8());
  return result;
}

Job jobForOrder(const py::Object& order) {
  const py::Object flags = order[3];
  Options options{.compileAll = flags[1].isTrue(), .stressExits = static_cast<int>(flags[2].toLong())};
  if (!flags[0].isNone()) options.optLevel = static_cast<int>(flags[0].toLong());
  const std::string name = order[0].toString();
  const std::string directory = order[1].toString();
  const py::Object given = order[2];
  if (given.isNone()) return jobForLibrary({name}, {directory}, options);

  LibrarySource source{.name = name, .file = given[0].toString(), .boundElsewhere = textsOf(given[1])};
  for (const py::Object& seen : given[2].items())
    source.signatures.push_back({seen[0].toUtf8(), static_cast<int>(seen[1].toLong()), textsOf(seen[2])});
  return jobForSource(std::move(source), directory, options);
}

Words compilerCommand(const fs::path& directory) {
  const py::Object executable = py::sys("executable");
  if (!executable.isTrue()) throw Failure("`sys.executable` names no interpreter to compile with");
  Words command{executable.toString(), "-S", "-P"};
  const py::Object flags = py::sys("flags");
  command.insert(command.end(), flags.attr("optimize").toLong(), "-O");
  if (flags.attr("ignore_environment").isTrue()) command.emplace_back("-E");
  if (flags.attr("dont_write_bytecode").isTrue()) command.emplace_back("-B");
  if (PyMapping_HasKeyString(py::sys("_xoptions").get(), "no_debug_ranges"))
    command.emplace_back("-Xno_debug_ranges");
  command.insert(command.end(),
                 {"-c",
                  "import sys; sys.path.append(sys.argv[1]); import hasten; hasten.uninstall(); "
                  "hasten._driver.carry_out_order(sys.argv[2])",
                  packageDirectory().parent_path(), directory});
  return command;
}

/// Without the variables that would put the application's modules or habits into the compiler.
Words compilerEnvironment() {
  Words variables;
  for (char** entry = environ; *entry; ++entry) {
    const llvm::StringRef name = llvm::StringRef(*entry).split('=').first;
    if (!name.starts_with("PYTHON") || name == "PYTHONHOME" || name == "PYTHONHASHSEED" ||
        name == "PYTHONNODEBUGRANGES" || name == "PYTHONUTF8" || name == "PYTHONPYCACHEPREFIX")
      variables.emplace_back(*entry);
  }
  return variables;
}

std::vector<char*> pointersTo(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t startCompiler(const fs::path& directory) {
  Words command = compilerCommand(directory);
  Words variables = compilerEnvironment();
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const std::optional<fs::path> errors = errorsFileIn(directory);
  if (errors)
    posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, errors->c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t process = 0;
  const int error = posix_spawn(&process, command.front().c_str(), &streams, nullptr,
                                pointersTo(command).data(), pointersTo(variables).data());
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) throw Failure("cannot start " + command.front() + ": " + std::strerror(error));
  return process;
}

std::optional<Build> compileElsewhere(const py::Object& order, const fs::path& directory) {
  writeObject(directory / kOrderFile, order);
  Words searchPath;
  for (const py::Object& entry : py::sys("path").items())
    if (PyUnicode_Check(entry.get())) searchPath.push_back(absoluteAsPython(entry.toString()));
  writeObject(directory / kPathFile, py::list(searchPath));
  return awaitOutcome(startCompiler(directory), directory);
}

LoadedProgram loadCopy(Build build, const fs::path& parent) {
  const ScratchDirectory scratch(parent);
  fs::copy_file(build.artifact, scratch.path() / "copy.so");
  build.artifact = scratch.path() / "copy.so";
  return loadArtifact(build);
}

/// An artifact's state is static, and the system maps a file only once.
LoadedProgram loadAfresh(const Build& build) {
  if (build.artifact.empty()) return {};
  static std::mutex guard;
  static auto& loaded = *new std::set<fs::path>;
  const auto isFirst = [&] { return std::scoped_lock(guard), loaded.insert(build.artifact).second; };
  try {
    return isFirst() ? loadArtifact(build) : loadCopy(build, build.artifact.parent_path());
  } catch (const InternalFault&) {
    throw;
  } catch (const std::runtime_error&) {
    // The cache is read-only, or mounted `noexec`.
    return loadCopy(build, fs::temp_directory_path());
  }
}

} // namespace

std::optional<OrderedLibrary> obtainLibrary(const py::Object& order) {
  const Job job = jobForOrder(order);
  Builder builder(job, [&](const fs::path& directory) { return compileElsewhere(order, directory); });
  const std::optional<Build> build = builder.obtain();
  if (!build) return std::nullopt;
  return OrderedLibrary{.build = *build, .program = loadAfresh(*build)};
}

void carryOutOrder(const fs::path& directory) {
  leaveOutcome(directory, [&] {
    const std::optional<py::Object> order = readObject(directory / kOrderFile);
    if (!order) throw Failure("there is no order in " + directory.string());
    // After the standard library, so that no module of the application stands in for one of that.
    for (const py::Object& entry : readObject(directory / kPathFile).value_or(py::list({})).items())
      py::check(PyList_Append(py::sys("path").get(), entry.get()));
    return compileHere(jobForOrder(*order), directory);
  });
}

} // namespace hasten::driver
