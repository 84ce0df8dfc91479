#include "driver/syntax_trees.h"

#include "driver/shipment.h"
#include "driver/source_linker.h"
#include "runtime/vocabulary.h"

namespace hasten::driver {
namespace {

using py::Object;

std::string topOf(const std::string& name) { return name.substr(0, name.find('.')); }

std::vector<Object> nodesIn(const Object& tree) {
  return Object::own(PySequence_List(py::import("ast").attr("walk")(tree).get())).items();
}

bool isPostModule(const std::string& name) {
  return std::ranges::count(vocabulary::kPostModules, topOf(name), &vocabulary::PostModule::name) != 0;
}

} // namespace

SourceLinker::SourceLinker(const ImportPath& entry, const std::vector<std::string>& searchPath)
    : root_(entry.root), top_(topOf(entry.name)) {
  for (const std::string& directory : searchPath) searchPath_.push_back(resolved(directory));
  add(entry.name);
}

ModuleLocation SourceLinker::locate(const std::string& name) const {
  if (isPostModule(name) || vocabulary::owns(name) ||
      PySet_Contains(py::sys("stdlib_module_names").get(), py::str(topOf(name)).get()) == 1)
    return {};
  std::vector<std::string> directories = searchPath_;
  // Beside an installed package are others, which are no part of it.
  const bool isAmongOthers = root_.filename() == "site-packages" || root_.filename() == "dist-packages";
  if (!isAmongOthers || topOf(name) == top_) directories.insert(directories.begin(), root_);
  return locateModule(name, directories);
}

bool SourceLinker::add(const std::string& name) {
  const ModuleLocation location = locate(name);
  if (location.file.empty()) return !location.directories.empty();
  if (!modules.try_emplace(name, location.file).second) return true;
  if (const size_t dot = name.rfind('.'); dot != std::string::npos) add(name.substr(0, dot));
  const std::optional<Object> tree = syntaxTreeOf(location.file);
  if (!tree) return hasUfuncs = true;
  isPackageFile(location.file) ? readPackage(name, *tree) : readModule(name, *tree);
  return true;
}

std::vector<std::string> SourceLinker::importedBy(const Object& statement,
                                                  const std::string& importer) const {
  std::vector<std::string> names;
  if (isNode(statement, "ImportFrom")) {
    std::string base = isPackageFile(modules.at(importer)) ? importer + "." : importer;
    const long level = statement.attr("level").toLong();
    for (long step = 0; step < level; ++step)
      base.resize(base.rfind('.') == std::string::npos ? 0 : base.rfind('.'));
    const std::string written = statement.attr("module").isNone() ? "" : statement.attr("module").toString();
    names.push_back(level == 0 ? written : written.empty() ? base : base + "." + written);
  } else if (!isNode(statement, "Import")) {
    return names;
  }
  const std::string prefix = names.empty() ? "" : names.front() + ".";
  for (const Object& alias : statement.attr("names").items())
    names.push_back(prefix + alias.attr("name").toString());
  return names;
}

void SourceLinker::readModule(const std::string& name, const Object& tree) {
  for (const Object& statement : tree.attr("body").items()) {
    const std::vector<std::string> imported = importedBy(statement, name);
    for (const std::string& other : imported) add(other);
    if (imported.empty() || !missing.empty() || isAvailable(imported.front())) continue;
    missing = displayPath(modules.at(name)) + ":" + std::to_string(statement.attr("lineno").toLong()) +
              ": there is no module " + quote(imported.front());
  }
  const std::string source = contentOf(modules.at(name));
  hasUfuncs |= source.find("vectorize") != std::string::npos &&
               std::ranges::any_of(tree.attr("body").items(), [&](const Object& statement) {
                 return std::ranges::any_of(importedBy(statement, name), [](const std::string& other) {
                   return topOf(other) == "postpyc" || vocabulary::owns(other);
                 });
               });
}

bool SourceLinker::isAvailable(const std::string& name) {
  if (add(name) || isPostModule(name) || vocabulary::owns(name)) return true;
  return !add(topOf(name)) && !py::import("importlib.util").attr("find_spec")(py::str(topOf(name))).isNone();
}

void SourceLinker::readPackage(const std::string& name, const Object& tree) {
  const Object kept = Object::own(PyList_New(0));
  std::set<std::string> bound{"float", "int", "complex"};
  for (const Object& statement : tree.attr("body").items()) {
    bool isKept = false;
    for (const std::string& other : importedBy(statement, name))
      isKept |= add(other) || isPostModule(other) || topOf(other) == "math" || other == "__future__";
    const std::vector<Object> nodes = nodesIn(statement);
    if (isNode(statement, "Assign") || isNode(statement, "AnnAssign") ||
        (isNode(statement, "Expr") && isNode(statement.attr("value"), "Constant")))
      isKept = std::ranges::none_of(nodes, [&](const Object& node) {
        return isNode(node, "Name") && isNode(node.attr("ctx"), "Load") &&
               !bound.contains(node.attr("id").toString());
      });
    if (!isKept) continue;
    py::check(PyList_Append(kept.get(), statement.get()));
    for (const Object& node : nodes) {
      if (isNode(node, "Name")) bound.insert(node.attr("id").toString());
      if (isNode(node, "alias"))
        bound.insert(topOf(node.attr(node.attr("asname").isNone() ? "name" : "asname").toString()));
    }
  }
  std::string& text = packageTexts[name];
  for (const Object& statement : kept.items()) {
    // Each stays on its line, where it can.
    text.append(std::max(0L, statement.attr("lineno").toLong() - 1 - std::ranges::count(text, '\n')), '\n');
    text += py::import("ast").attr("unparse")(statement).toString() + "\n";
  }
  tree.setAttr("body", kept);
  const Object code = py::import("hasten._live_code")
                          .attr("compile_again")(tree, py::str(placeOf(name, modules.at(name)).native()));
  py::check(PyDict_SetItem(packages.get(), py::str(name).get(), code.get()));
}

fs::path entryFileOf(const fs::path& path) {
  if (!isDirectory(path)) return isFile(path) && isSourceFile(path) ? path : fs::path();
  const std::string manifest = sourceFileAt(path / "__post__");
  return manifest.empty() ? sourceFileAt(path / "__init__") : manifest;
}

std::string stemOfEntry(const fs::path& file) {
  return isPackageFile(file) || file.stem() == "__post__" ? resolved(file).parent_path().filename()
                                                          : file.stem();
}

} // namespace hasten::driver
