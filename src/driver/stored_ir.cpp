#include "driver/python.h"

#include "driver/builder.h"
#include "driver/c_library.h"
#include "driver/compiler.h"
#include "driver/extension.h"
#include "driver/manifest.h"
#include "driver/prebuilt.h"
#include "driver/stored_ir.h"
#include "driver/syntax_errors.h"

#include <cstring>
#include <llvm/ADT/STLExtras.h>

namespace hasten::driver {
namespace {

using backend::Form;

constexpr const char* kMainModule = "__main__";

void pack(Packaging& packaging, const fs::path& place, const fs::path& file) {
  packaging.files[place] = {contentOf(file),
                            (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none};
}

/// What `build` would copy beside a hosted artifact.
void packSources(Packaging& packaging, const ModuleFiles& modules, const ProgramRequest& program,
                 const std::vector<Input>& inputs) {
  ModuleFiles imported = modules;
  imported.erase(kMainModule);
  Bundle bundle("/");
  bundle.addRoots({}, rootsOf(imported, program.searchPath));
  for (const auto& [place, file] : bundle.copies())
    if (file.extension() != kIrExtension) pack(packaging, place, file);
  for (const auto& [name, file] : modules)
    pack(packaging,
         packaging.modules[name] = name == kMainModule ? fs::path(file).filename() : placeOf(name, file),
         file);
  // The compiler may have read a module and left it alone.
  for (const Input& input : inputs) {
    if (!input.content || llvm::is_contained(llvm::make_second_range(modules), input.path)) continue;
    std::string nearest;
    for (const std::string& entry : program.searchPath)
      if (input.path.starts_with((fs::path(entry) / "").native()) && entry.size() > nearest.size())
        nearest = entry;
    if (!nearest.empty()) pack(packaging, fs::path(input.path).lexically_relative(nearest), input.path);
  }
}

Target targetToEmit(const fs::path& source, const Options& options) {
  if (options.library) {
    Job job = jobForCLibrary(source, options);
    return {job.request.program.cLibrary->name, job};
  }
  Options asBuild = options;
  asBuild.targets = {source};
  if (!options.pythonExtension && !readFile(source))
    throw Failure("cannot read " + source.string() + ": " + std::strerror(errno));
  Target target = resolveTargets(asBuild);
  if (options.pythonExtension) {
    Bundle unwritten("/");
    const Extension completesTheRequest(target, options, unwritten);
  }
  return target;
}

void requireFittingOptions(const StoredIr& stored, const std::string& file, const Options& options) {
  for (const char* name : {"--warm", "--compile-all", "--stress-exits", "--unsafe", "--safeguards",
                           "--sanitize", "--prover", "--pgo", "--search-path", "--module-name",
                           "--ext-module", "--report-opt", "--report-opt-json", "--int-width"})
    if (options.has(name))
      throw Failure(quote(name) + " concerns Python source, and " + file + " is past that stage");
  const bool isExtension = stored.form == Form::Hosted && !stored.packaging.modules.contains(kMainModule);
  const std::string holds = file + " holds " +
                            (stored.form == Form::Executable ? "a standalone program"
                             : stored.form == Form::Library  ? "a C library"
                             : isExtension                   ? "an extension"
                                                             : "a program for CPython");
  const auto requireIf = [&](bool fits, std::initializer_list<const char*> names) {
    for (const char* name : names)
      if (options.has(name) && !fits)
        throw Failure(quote(name) + " cannot be used, because " + holds,
                      "the form is chosen by `hasten emit ir`");
  };
  requireIf(stored.form == Form::Executable, {"--standalone"});
  requireIf(stored.form == Form::Library, {"--library", "--emit-header", "--emit-manifest", "--prefix"});
  if (stored.form == Form::Library && options.hasPostAbi() &&
      stored.interface.manifest.find("\"post_abi\"") == std::string::npos)
    throw Failure(holds + " of `@native.export` functions, which does not have POST's ABI");
  if (options.has("--prefix") && options.has("--output"))
    throw Failure("`--prefix` says where the files go, so `-o` cannot");
  requireIf(isExtension, {"--python-extension", "--abi-suffix"});
  // Its test of the processor is in the payload.
  requireIf(!isExtension, {"--host-cpu"});
}

void requireSameInterpreter(const Packaging& packaging, const std::string& file) {
  const Manifest host = Manifest::ofThisHost(false);
  if (packaging.python != host.python)
    throw Failure(file + " holds bytecode of Python " + packaging.python + ", but this is Python " +
                      host.python,
                  "emit it again under this Python, or with `--standalone` or `--library`, which need none");
  if (packaging.optimize != host.optimize)
    throw Failure(file + " was written with Python's optimization level (`python -O`) at " +
                  std::to_string(packaging.optimize) + ", but it is " + std::to_string(host.optimize));
}

/// Puts the sources back in `directory`, where they make the same target that they once did.
fs::path writeHosted(const StoredIr& stored, Build build, const fs::path& directory, const Options& options,
                     Bundle& bundle) {
  for (const auto& [place, file] : stored.packaging.files) {
    replaceFile(directory / place, file.content, file.isExecutable);
    build.dependencies.push_back(Dependency::of(directory / place, file.content));
  }
  Target target{.name = stored.packaging.name, .job = stored.job};
  for (const auto& [name, place] : stored.packaging.modules) target.modules[name] = directory / place;
  CompileRequest& request = target.job.request;
  request.stored.reset();
  request.program.searchPath = {directory};
  if (!target.modules.contains(kMainModule)) return Extension(target, options, bundle).write(build.artifact);
  request.program.file = target.modules.at(kMainModule);
  target.start = {Start::Kind::Script, fs::path(request.program.file).filename()};
  return writePrebuilt(target, build, target.modules, bundle);
}

} // namespace

std::optional<CompileResult> compileToIr(const fs::path& source, const Options& options) {
  Target target = targetToEmit(source, options);
  CompileRequest& request = target.job.request;
  const Manifest host = Manifest::ofThisHost(false);
  request.product = CompileRequest::Product::Ir;
  request.packaging = {
      .name = target.name, .python = host.python, .optimize = static_cast<int>(host.optimize)};
  CompileResult result = invokeCompiler(target.job);
  if (!result.valid) return printSyntaxError(target.job), std::nullopt;
  if (result.form != Form::Hosted) return result;

  // Only now is it known which files the program has.
  for (const FunctionReport& function : result.report.functions)
    if (target.start) target.modules.try_emplace(function.module, function.file);
  packSources(request.packaging, target.modules, request.program, result.inputs);
  requireCurrent({.dependencies = dependenciesOf(result)});
  request.stored = {"the IR of " + displayPath(source), std::move(result.text)};
  result.text = invokeCompiler(target.job).text;
  return result;
}

StoredIr::StoredIr(const fs::path& file, Options options) {
  const std::optional<std::string> text = readFile(file);
  if (!text) throw Failure("cannot read " + file.string() + ": " + std::strerror(errno));
  job.request = {.product = CompileRequest::Product::Report, .stored = {{displayPath(file), *text}}};
  CompileResult contents = invokeCompiler(job);
  form = contents.form;
  packaging = std::move(contents.packaging);
  interface = std::move(contents.report.interface);
  requireFittingOptions(*this, displayPath(file), options);
  if (form == Form::Hosted) requireSameInterpreter(packaging, displayPath(file));

  // The other options then mean what they would for its source.
  options.standalone = form == Form::Executable;
  options.library = form == Form::Library;
  auto stored = std::move(job.request.stored);
  job = jobForScript(file, options);
  job.isScript = false;
  job.request.stored = std::move(stored);
  job.request.hostCpu = options.hostCpu;
}

void buildStoredIr(const Options& options) {
  StoredIr stored(options.targets.front(), options);
  const std::string& name = stored.packaging.name;
  Bundle bundle(options.output.empty() ? stored.job.project.root / "build" / "hasten"
                                       : fs::path(options.output));
  const ScratchDirectory scratch;
  Job job = stored.job;
  job.request.product = CompileRequest::Product::Artifact;
  job.request.artifactPath = scratch.path() / "artifact";
  const CompileResult result = invokeCompiler(job);

  fs::path place = name;
  if (stored.form == Form::Hosted) {
    place = writeHosted(stored, {.artifact = result.wroteArtifact ? job.request.artifactPath : ""},
                        scratch.path() / "sources", options, bundle);
  } else if (stored.form == Form::Library) {
    place = writeCLibrary(name, job.request.artifactPath, result.report.interface, options,
                          resolved(options.targets.front()).parent_path(), job.project.root);
  } else {
    bundle.add(name, contentOf(job.request.artifactPath), true);
    bundle.write({name});
  }
  printProgress("built " + displayPath(bundle.directory() / place));
}

} // namespace hasten::driver
