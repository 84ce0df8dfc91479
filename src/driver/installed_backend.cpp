#include "driver/installed_backend.h"

#include "driver/builtin_backends.h"
#include "driver/bundle.h"
#include "driver/compiler.h"
#include "driver/reports.h"
#include "driver/stored_ir.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hasten::driver {
namespace {

/// They concern Hasten's own work, whichever backend follows.
constexpr std::string_view kOptionsOfEveryBackend[] = {"--backend",      "--output",     "--compile-all",
                                                       "--stress-exits", "--report-opt", "--report-opt-json"};

py::Object backendHost() { return py::import("hasten.backends._host"); }

/// A `Problem` that it raises becomes a Failure.
template <class... Arguments>
py::Object callHost(const py::Object& function, const Arguments&... arguments) {
  const py::Object problemClass = backendHost().attr("Problem");
  PyObject* result = PyObject_CallFunctionObjArgs(function.get(), arguments.get()..., nullptr);
  if (result || !PyErr_ExceptionMatches(problemClass.get())) return py::Object::own(result);
  const py::Object problem = py::takeException();
  for (const py::Object& detail : problem.attr("details").items()) printError(detail.toUtf8());
  const std::string advice = problem.attr("advice").toUtf8();
  throw Failure(problem.attr("message").toUtf8(),
                suggest(problem.attr("unknown").toString(), problem.attr("known").toStrings(), advice));
}

py::Object registryFor(const Project& project) {
  const py::Object kinds = py::Object::own(PyDict_New());
  for (const BuiltinBackend& backend : builtinBackends())
    py::check(PyDict_SetItemString(kinds.get(), backend.name.c_str(), py::list(backend.kinds).get()));
  const py::Object lines = py::Object::own(PyDict_New());
  for (const auto& [key, line] : project.backendLines)
    py::check(PyDict_SetItem(lines.get(), py::utf8(key).get(), py::integer(line).get()));
  return backendHost().attr("Registry")(kinds, py::str(displayPath(project.configFile)), lines);
}

} // namespace

InstalledBackend InstalledBackend::named(const Options& options, const fs::path& target) {
  return {"session_of_backend", options.backend, options, target};
}

InstalledBackend InstalledBackend::forFormat(const Options& options, const fs::path& target) {
  return {"session_of_format", options.emitKind, options, target};
}

InstalledBackend::InstalledBackend(const char* opener, const std::string& name, const Options& options,
                                   const fs::path& target)
    : options_(options), project_(findProject(isDirectory(target) ? target : resolved(target).parent_path())),
      session_(callHost(registryFor(project_).attr(opener), py::str(name))),
      name_(session_.attr("name").toString()) {
  const std::vector<std::string> understood = session_.attr("options").toStrings();
  for (const std::string& option : options.given)
    if (!llvm::is_contained(kOptionsOfEveryBackend, option) && !llvm::is_contained(understood, option))
      throw Failure("the backend " + quote(name_) + " does not understand " + quote(option),
                    understood.empty() ? "" : "it has " + llvm::join(understood, ", "));
  callHost(session_.attr("require_toolchain"));
  // The machine is the backend's business, and need not be one that Hasten knows.
  triple_ = std::exchange(options_.triple, {});
  if (options.standalone || options.library || options.pythonExtension || isStoredIr(target)) return;
  const std::string form = session_.attr("default_form").toString();
  options_.standalone = form == "executable";
  options_.library = form == "library";
}

std::optional<CompileResult> InstalledBackend::prepare(const fs::path& source) const {
  std::optional<CompileResult> compiled(std::in_place);
  Job job;
  if (isStoredIr(source)) {
    job = StoredIr(source, options_).job;
  } else {
    if (!(compiled = compileToIr(source, options_))) return std::nullopt;
    job.request.stored = {"the IR of " + displayPath(source), compiled->text};
  }
  job.request.product = CompileRequest::Product::IrView;
  const auto flag = [](bool value) { return py::Object::borrow(value ? Py_True : Py_False); };
  callHost(session_.attr("start"), py::bytes(invokeCompiler(job).text), py::str(displayPath(source)),
           py::integer(options_.optLevel.value_or(project_.optLevel)), py::str(triple_),
           flag(options_.hostCpu));

  for (const py::Object& pass : callHost(session_.attr("passes")).items()) {
    job.request.stored = {"<its result>", callHost(session_.attr("run_pass"), pass[0], pass[1]).toUtf8()};
    std::string view;
    try {
      view = invokeCompiler(job).text;
    } catch (const Failure& broken) {
      throw Failure("the pass " + quote(pass[0].toUtf8()) + " of the backend " + quote(name_) +
                    " broke the IR: " + broken.what());
    }
    callHost(session_.attr("take"), py::bytes(view));
  }
  callHost(session_.attr("validate"));
  return compiled;
}

std::optional<std::string> InstalledBackend::emit(const fs::path& source) const {
  if (!prepare(source)) return std::nullopt;
  return callHost(session_.attr("emit")).toString();
}

bool InstalledBackend::build(const fs::path& source) const {
  const std::optional<CompileResult> compiled = prepare(source);
  if (!compiled) return false;
  // A backend that fails half-way leaves the last build as it was.
  const ScratchDirectory scratch;
  const std::vector<std::string> notes =
      callHost(session_.attr("build"), py::str(scratch.path().native())).toStrings();
  Bundle bundle(options_.output.empty() ? project_.root / "build" / "hasten" / name_
                                        : fs::path(options_.output));
  std::set<fs::path> places;
  for (const fs::path& file : fs::recursive_directory_iterator(scratch.path()))
    if (isFile(file))
      bundle.add(*places.insert(file.lexically_relative(scratch.path())).first, contentOf(file),
                 (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none);
  if (places.empty()) throw Failure("the backend " + quote(name_) + " wrote nothing");
  bundle.write(
      {"backend " + quote(name_) + " of " + quote(session_.attr("program").attr("name").toString())});
  for (const fs::path& place : places) printProgress("built " + displayPath(bundle.directory() / place));
  for (const std::string& note : notes) printNote(note);
  deliverReport(compiled->report, options_, Stream::Out);
  return true;
}

std::vector<BackendStatus> surveyInstalledBackends(const Project& project) {
  std::vector<BackendStatus> survey;
  for (const py::Object& row : callHost(registryFor(project).attr("survey")).items())
    survey.push_back({row[0].toString(), row[1].toStrings(), row[2].toStrings()});
  return survey;
}

} // namespace hasten::driver
