#include "driver/artifact.h"

#include "driver/builtin_backends.h"
#include "driver/commands/commands.h"
#include "driver/compiler.h"
#include "driver/host.h"
#include "driver/installed_backend.h"
#include "driver/machines.h"
#include "driver/plugins.h"
#include "support/external_tool.h"
#include "support/libdevice.h"

#include <algorithm>
#include <llvm/ADT/StringExtras.h>
#include <sys/utsname.h>

namespace hasten::driver {
namespace {

void printRow(std::string label, const std::string& value) {
  constexpr size_t kLabelWidth = 14;
  label.resize(kLabelWidth, ' ');
  print(label + value + "\n");
}

void printRows(std::string label, const std::vector<std::string>& values) {
  for (const std::string& value : values) printRow(std::exchange(label, ""), value);
}

template <class Check>
bool printCheck(const std::string& label, Check check) {
  try {
    printRow(label, check());
    return true;
  } catch (const std::exception& error) {
    printRow(label, paint(Stream::Out, Style::Error, "problem: ") + error.what());
    return false;
  }
}

std::string checkCache(const fs::path& root) {
  const Cache cache(root);
  cache.open();
  writeFile(ScratchDirectory(cache.directory()).path() / "probe", "probe");
  const CacheUsage usage = cache.usage();
  std::string summary = counted(usage.builds, "build") + ", " + counted(usage.bytes, "byte");
  if (usage.exposedFiles > 0)
    summary += "; not using " + counted(usage.exposedFiles, "file") + " that other users could change";
  return root.string() + " (" + summary + ")";
}

/// Takes a small program all the way, so that every part of the installation is used.
std::string checkCompiler(const Options& options) {
  const ScratchDirectory scratch;
  const fs::path source = scratch.path() / "probe.py";
  writeFile(scratch.path() / "pyproject.toml", "");
  writeFile(source, "total = 0\nfor i in range(1000):\n    total += i * i\nassert total == 332833500\n");
  Job job = jobForScript(source, options);
  CompileRequest& request = job.request;
  request.artifactPath = scratch.path() / "probe.so";
  request.compileAll = true;
  const CompileResult result = invokeCompiler(job);
  if (!result.wroteArtifact) throw Failure("a simple loop was not compiled");

  const Build build{.artifact = request.artifactPath, .dependencies = dependenciesOf(result)};
  const LoadedProgram program = loadArtifact(build);
  if (!program.main) throw Failure("the compiled loop declined to run; has something replaced a builtin?");
  const py::Object globals = py::Object::own(Py_BuildValue("{ss}", "__name__", "__main__"));
  py::import("builtins").attr("exec")(program.main->code, globals);
  if (program.readCounters()[0].toLong() == 0) throw Failure("the compiled loop ran as Python");
  return "compiles, links and runs";
}

std::string toolchainOfC() {
  const std::string command = environment("CC").empty() ? "cc" : environment("CC");
  const std::string program = findTool(command) ? command : command.substr(0, command.find(' '));
  return findTool(program).value_or("missing: there is no " + quote(program) + ", which only `build` needs");
}

/// A missing toolchain is no problem of Hasten's.
bool printBackends(const Project& project) {
  constexpr size_t kFingerprintLength = 16;
  std::vector<BackendStatus> backends;
  for (const auto& [name, kinds] : builtinBackends())
    if (!name.empty())
      backends.push_back(
          {name,
           {"builtin", "formats: " + (kinds.empty() ? "none" : llvm::join(kinds, ", ")),
            "toolchain: " + (name == "c" ? toolchainOfC() : "included"),
            "fingerprint: " +
                readFile(packageDirectory() / "build-id").value_or("").substr(0, kFingerprintLength)}});
  llvm::append_range(backends, surveyInstalledBackends(project));
  bool healthy = true;
  for (const auto& [name, facts, problems] : backends) {
    printRow("backend", name + ": " + llvm::join(facts, "; "));
    for (const std::string& problem : problems)
      printRow("", paint(Stream::Out, Style::Error, "problem: ") + problem);
    healthy &= problems.empty();
  }
  return healthy;
}

bool printPlugins(const Project& project) {
  bool healthy = true;
  for (const auto& [summary, problem] : surveyPlugins(project)) {
    printRow("plugin", summary);
    if (!problem.empty()) printRow("", paint(Stream::Out, Style::Error, "problem: ") + problem);
    healthy &= problem.empty();
  }
  return healthy;
}

/// Whatever is missing, the rest of Hasten works.
std::vector<std::string> describeDevices() {
  try {
    return py::import("hasten.kernel._link").attr("describe_devices")().toStrings();
  } catch (const py::Error& error) {
    return {std::string("none, since `hasten.kernel` cannot be imported: ") + error.what()};
  }
}

std::vector<std::string> describeGpus() {
  try {
    return py::import("hasten.gpu._devices").attr("describe")().toStrings();
  } catch (const py::Error& error) {
    return {std::string("none, since `hasten.gpu` cannot be used: ") + error.what()};
  }
}

std::string describeLibdevice() {
  std::string file = findLibdevice(py::sys("path").toStrings());
  if (!file.empty() && isFile(file)) return file;
  return (file.empty() ? "missing" : "missing at " + file) + "; only some of `math` on a GPU needs it";
}

std::vector<std::string> packageFiles() {
  std::vector<std::string> rows;
  for (const auto& entry :
       fs::recursive_directory_iterator(packageDirectory(), fs::directory_options::follow_directory_symlink))
    if (entry.is_regular_file() && entry.path().extension() != ".pyc")
      rows.push_back(entry.path().lexically_relative(packageDirectory()).string() + " (" +
                     counted(entry.file_size(), "byte") + ")");
  std::ranges::sort(rows);
  return rows;
}

} // namespace

int doctorCommand(const Options& options) {
  const std::string python = Py_GetVersion();
  utsname system{};
  uname(&system);
  printRow("hasten", std::string(version()) + " in " + packageDirectory().string());
  bool healthy = printCheck("build", buildId);
  printRow("python", python.substr(0, python.find(' ')) + " at " + py::sys("executable").toString());
  printRow("machine", std::string(system.sysname) + " " + system.machine);
  printRows("targets", describeTargets());
  printRows("devices", describeDevices());
  printRows("gpu", describeGpus());
  printRow("libdevice", describeLibdevice());
  healthy &= printCheck("llvm", llvmVersion);

  const Project project = findProject(fs::current_path());
  printRow("project", project.root);
  printRow("configuration", project.configFile.empty() ? "defaults" : project.configFile.string());
  printRow("opt-level", std::to_string(options.optLevel.value_or(project.optLevel)));
  printRows("source-roots", {project.sourceRoots.begin(), project.sourceRoots.end()});
  healthy &= printCheck("cache", [&] { return checkCache(project.cacheDirectory); });
  healthy &= printCheck("native code", [&] { return checkCompiler(options); });
  healthy &= printBackends(project);
  healthy &= printPlugins(project);
  if (options.verbose) {
    printRows("sys.path", py::sys("path").toStrings());
    printRows("files", packageFiles());
  }
  return healthy ? 0 : kExitProblemFound;
}

} // namespace hasten::driver
