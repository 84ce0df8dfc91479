#include "driver/source_linker.h"

#include "driver/host.h"
#include "driver/shipment.h"
#include "driver/ufunc_module.h"
#include "runtime/vocabulary.h"

namespace hasten::driver {
namespace {

Target targetFor(const SourceLinker& linker, const std::string& entry, const std::string& name,
                 const Options& options) {
  ModuleFiles all = linker.modules;
  std::vector<LibrarySource> sources;
  for (const auto& [module, file] : linker.modules)
    if (!PyDict_GetItemString(linker.packages.get(), module.c_str()))
      sources.push_back({.name = module, .file = file});
  for (const auto& [module, file] : vocabulary::kPostModules)
    all[std::string(module)] = packageDirectory() / "vocabulary" / file;
  sources.push_back({.name = "postpyc.math", .file = all.at("postpyc.math")});

  Target target{.name = name, .job = jobForSource({}, fs::path(all.at(entry)).parent_path(), options)};
  CompileRequest& request = target.job.request;
  request.program.sources = std::move(sources);
  request.program.linksUfuncs = true;
  request.hostCpu = options.hostCpu;
  request.extensionInits = {initSymbolOf(name)};
  target.modules = filesOfLibrary(target.job);
  Shipment shipment(request);
  shipment.addSources(all);
  for (const auto& [module, file] : linker.modules) shipment.addVocabularyFor(file);
  shipment.setNames("roots", {});
  shipment.set("entry", py::str(entry));
  shipment.set("packages", linker.packages);
  request.shipment = shipment.bytes();
  return target;
}

} // namespace

std::optional<UfuncModule> UfuncModule::find(const Options& options) {
  const fs::path file = options.targets.size() == 1 ? entryFileOf(options.targets.front()) : fs::path();
  const bool renamesPackage =
      options.pythonExtension && options.moduleName && isPackageFile(options.targets.front());
  if (!options.extModule && !renamesPackage) return std::nullopt;
  const bool namesFile = options.output.ends_with(".so");
  const ImportPath entry = file.empty() ? ImportPath() : importPathOf(file);
  const std::optional<SourceLinker> linker =
      file.empty() ? std::nullopt : std::optional(SourceLinker(entry, options.searchPath));
  if (!linker || !linker->hasUfuncs) {
    if (namesFile && options.extModule)
      throw Failure(
          "only one module or package with a `@vectorize` or `@guvectorize` builds into a single file",
          "give `-o` a directory");
    return std::nullopt;
  }
  if (!linker->missing.empty()) throw Failure(linker->missing, "give its directory with `--search-path`");

  const std::string name = options.moduleName.value_or(stemOfEntry(file));
  if (!isDottedName(name))
    throw Failure(quote(name) + " cannot be the name of a module", "give another with `--module-name`");
  const fs::path directory = options.output.empty() ? file.parent_path() : fs::path(options.output);
  const fs::path output =
      namesFile ? directory : directory / (name.substr(name.rfind('.') + 1) + abiSuffix());
  return UfuncModule{targetFor(*linker, entry.name, name, options), resolved(output)};
}

void UfuncModule::write(const fs::path& artifact) const {
  const std::string before = readFile(output).value_or("");
  if (!before.empty() && !before.starts_with("\177ELF"))
    throw Failure(displayPath(output) + " is in the way, and is no extension", "give another path with `-o`");
  replaceFile(output, contentOf(artifact), true);
}

} // namespace hasten::driver
