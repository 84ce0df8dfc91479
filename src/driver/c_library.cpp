#include "driver/source_linker.h"

#include "driver/builder.h"
#include "driver/bundle.h"
#include "driver/c_library.h"
#include "driver/compiler.h"
#include "driver/host.h"
#include "driver/reports.h"
#include "driver/syntax_errors.h"
#include "runtime/vocabulary.h"
#include "support/c_names.h"

namespace hasten::driver {
namespace {

bool namesLibraryFile(const Options& options) { return options.output.ends_with(".so"); }

CLibrary::Abi abiOf(const Options& options) {
  if (!options.emitKind.empty()) return CLibrary::Abi::Either;
  return options.hasPostAbi() || namesLibraryFile(options) ? CLibrary::Abi::Post : CLibrary::Abi::Marked;
}

/// It finds the rest from its own place, so the directory can move.
std::string pkgConfigOf(const std::string& name) {
  return "prefix=${pcfiledir}/../..\nlibdir=${prefix}/lib\nincludedir=${prefix}/include\n\nName: " + name +
         "\nDescription: The Python module " + name +
         ", compiled by Hasten\nVersion: 0\nLibs: -L${libdir} -l" + name + "\nCflags: -I${includedir}\n";
}

fs::path installCLibrary(const std::string& name, const fs::path& artifact, const CInterface& interface,
                         const fs::path& prefix, const fs::path& manifests) {
  const fs::path library = fs::path("lib") / ("lib" + name + ".so");
  Bundle bundle(prefix);
  bundle.add(library, contentOf(artifact), true);
  bundle.add(fs::path("include") / (name + ".h"), interface.header);
  bundle.add(fs::path("lib") / "pkgconfig" / (name + ".pc"), pkgConfigOf(name));
  bundle.add(manifests / (name + ".json"), interface.manifest);
  bundle.write({"lib" + name});
  return bundle.directory() / library;
}

/// `mark` is what each file that Hasten writes of this kind has near its start.
void requireReplaceable(const fs::path& file, std::string_view mark) {
  const std::string before = readFile(file).value_or("");
  if (!before.empty() && before.substr(0, 200).find(mark) == std::string::npos)
    throw Failure(displayPath(file) + " is in the way, and is not from a build",
                  "give another path with `-o`");
}

} // namespace

Job jobForCLibrary(const fs::path& target, const Options& options) {
  const fs::path file = entryFileOf(target);
  if (file.empty()) throw Failure(target.string() + " is neither a source file nor a package");
  const ImportPath entry = importPathOf(file);
  const std::string name = options.moduleName.value_or(stemOfEntry(file));
  if (!isDottedName(entry.name)) throw Failure(quote(entry.name) + " cannot be the name of a module");
  if (!isCIdentifier(name))
    throw Failure(quote(name) + " cannot be the name of a C library", "give another with `--module-name`");

  Job job = jobForScript(file, options);
  job.isScript = false;
  job.request.hostCpu = options.hostCpu;
  ProgramRequest& program = job.request.program;
  program.isStandalone = program.linksUfuncs = true;
  program.cLibrary = {.name = name, .entry = entry.name, .abi = abiOf(options)};
  if (job.firstPathEntry) program.searchPath.erase(program.searchPath.begin());
  std::vector<std::string> own{entry.root};
  for (const std::string& directory : options.searchPath) own.push_back(resolved(directory));
  program.searchPath.insert(program.searchPath.begin(), own.begin(), own.end());
  program.projectRoots.insert(program.projectRoots.end(), own.begin(), own.end());

  const SourceLinker linker(entry, options.searchPath);
  if (!linker.missing.empty()) throw Failure(linker.missing, "give its directory with `--search-path`");
  const bool followsPost = program.cLibrary->abi == CLibrary::Abi::Post ||
                           (program.cLibrary->abi == CLibrary::Abi::Either && linker.hasUfuncs);
  for (const auto& [module, path] : linker.modules) {
    LibrarySource& source = program.sources.emplace_back(LibrarySource{.name = module, .file = path});
    if (followsPost && linker.packageTexts.contains(module)) source.text = linker.packageTexts.at(module);
  }
  program.sources.push_back({.name = std::string(vocabulary::kPostMath.name),
                             .file = packageDirectory() / "vocabulary" / vocabulary::kPostMath.file});
  return job;
}

fs::path writeCLibrary(const std::string& name, const fs::path& artifact, const CInterface& interface,
                       const Options& options, const fs::path& home, const fs::path& root) {
  if (!options.prefix.empty())
    return installCLibrary(name, artifact, interface, options.prefix, "share/postpyc");
  if (abiOf(options) == CLibrary::Abi::Marked || (options.library && !namesLibraryFile(options)))
    return installCLibrary(name, artifact, interface,
                           options.output.empty() ? root / "build" / "hasten" : fs::path(options.output),
                           "share/hasten");
  const fs::path directory = options.output.empty() ? home : fs::path(options.output);
  const fs::path library = resolved(namesLibraryFile(options) ? directory : directory / (name + ".so"));
  const fs::path header = fs::path(library).replace_extension(".h");
  const fs::path manifest = fs::path(library).replace_extension(".json");
  requireReplaceable(library, "\177ELF");
  if (options.emitsHeader) requireReplaceable(header, "written by Hasten");
  if (options.emitsManifest) requireReplaceable(manifest, "\"post_abi\"");
  replaceFile(library, contentOf(artifact), true);
  if (options.emitsHeader) replaceFile(header, interface.header, false);
  if (options.emitsManifest) replaceFile(manifest, interface.manifest, false);
  return library;
}

int buildCLibrary(const Options& options) {
  if (options.targets.size() != 1) throw Failure("a C library is built from one module or package");
  if (!options.prefix.empty() && !options.output.empty())
    throw Failure("`--prefix` says where the files go, so `-o` cannot");
  Job job = jobForCLibrary(options.targets.front(), options);
  const ScratchDirectory scratch;
  job.request.artifactPath = scratch.path() / "library.so";
  CompileResult result = compileWithCachedUnits(job);
  if (!result.valid) {
    printSyntaxError(job);
    return kExitProblemFound;
  }
  const ProgramRequest& program = job.request.program;
  const fs::path library =
      writeCLibrary(program.cLibrary->name, job.request.artifactPath, result.report.interface, options,
                    fs::path(program.file).parent_path(), job.project.root);
  printProgress("built " + displayPath(library));
  // It only imports the entry module.
  std::erase_if(result.report.functions,
                [](const FunctionReport& function) { return function.module == "__main__"; });
  deliverReport(result.report, options, Stream::Out, &job);
  return 0;
}

} // namespace hasten::driver
