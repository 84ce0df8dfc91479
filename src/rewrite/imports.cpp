#include "rewrite/imports.h"

#include "support/module_files.h"

namespace hasten::rewrite {
namespace {

/// How many statements nothing may come before.
size_t preambleOf(const Module& module) {
  const Nodes& body = module.body();
  size_t count = syntax::docstringOf(body) ? 1 : 0;
  while (count < body.size() && syntax::isFutureImport(body[count])) ++count;
  return count;
}

bool startsLine(const Module& module, size_t position) {
  const Nodes& body = module.body();
  return position == 0 || (position < body.size() && body[position].span().column == 0 &&
                           body[position].span().line > body[position - 1].span().endLine);
}

/// The position before which new imports go.
size_t endOfImports(const Module& module) {
  size_t end = preambleOf(module);
  for (size_t next = end;
       next < module.body().size() && module.body()[next].is(Kind::Import, Kind::ImportFrom);)
    if (startsLine(module, ++next)) end = next;
  return end;
}

/// The position of the top-level `from typing import TYPE_CHECKING`, or past the end.
size_t positionOfGuard(const Module& module) {
  const auto found = std::ranges::find_if(module.body(), [](Node statement) {
    return statement.is(Kind::ImportFrom) && std::ranges::any_of(statement.list("names"), [](Node alias) {
             return syntax::nameBoundBy(alias) == "TYPE_CHECKING";
           });
  });
  return found - module.body().begin();
}

std::vector<std::string> statementsFor(const Imports& imports, bool forCheckers) {
  std::vector<std::string> plain, from;
  std::string source;
  for (const Import& import : imports) {
    if (import.isForCheckers != forCheckers) continue;
    if (import.name.empty())
      plain.push_back("import " + import.source);
    else if (std::exchange(source, import.source) == import.source)
      from.back() += ", " + import.name;
    else
      from.push_back("from " + import.source + " import " + import.name);
  }
  plain.insert(plain.end(), from.begin(), from.end());
  return plain;
}

std::string indentationOf(const Module& module) {
  for (Node statement : module.body())
    if (isDefinition(statement) || statement.is(Kind::ClassDef))
      if (const std::string line = module.text().line(statement.list("body")[0].span().line);
          line[0] == ' ' || line[0] == '\t')
        return line.substr(0, line.find_first_not_of(" \t"));
  return "    ";
}

std::string topOf(const std::string& name) { return name.substr(0, name.find('.')); }

bool needsHook(const Modules& modules, const Module& module, Node statement,
               const std::vector<std::string>& searchPath) {
  const bool isFrom = statement.is(Kind::ImportFrom);
  if (isFrom && statement.value("level").isTrue()) return false;
  for (Node alias : statement.list("names")) {
    const std::string name = (isFrom ? statement.name("module") + "." : "") + alias.name("name") + ".";
    // A module of the same package came through the hook itself.
    if (topOf(name) == topOf(module.name)) continue;
    for (size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
      const std::string file = locateModule(name.substr(0, dot), searchPath).file;
      if (file.ends_with(".ppy")) return true;
      if (!file.empty() &&
          std::ranges::count(modules, std::filesystem::path(file).replace_extension(".ppy"), &Module::path))
        return true;
    }
  }
  return false;
}

/// As by `dir()` or a loop over `globals()`, where a new name would show.
bool listsItsGlobals(const Module& module) {
  const Scope& top = module.scopes().module();
  for (const std::string name : {"globals", "dir", "vars", "locals"})
    for (Node use : module.usesOf(top, name)) {
      const Node call = module.parentOf(use);
      if (call.is(Kind::Call) && call["func"] == use && call.list("args").empty() &&
          !module.parentOf(call).is(Kind::Subscript) && (name == "globals" || &module.scopeOf(use) == &top))
        return true;
    }
  return false;
}

/// A script that imports by a computed name may mean any of the modules that became `.ppy`.
bool mayImportAnyModule(const Modules& modules, const Module& module) {
  const auto isOtherPpy = [&](const auto& other) {
    return other.get() != &module && other->path.extension() == ".ppy";
  };
  return !module.isPackage() && module.name.find('.') == std::string::npos &&
         std::ranges::any_of(modules, isOtherPpy) && std::ranges::any_of(module.nodes(), [&](Node node) {
           return node.is(Kind::Call) &&
                  isOneOf(module.meaningOf(node["func"]), {"importlib.import_module", "builtins.__import__"});
         });
}

Edits editsToImportHasten(const Modules& modules, const Module& module, size_t position) {
  while (position > preambleOf(module) && !startsLine(module, position)) --position;
  if (!startsLine(module, position)) return {};
  const bool isOwn = module.meaningOf(module.scopes().module(), "hasten") == "hasten";
  if (position == endOfImports(module) && isFreeName(modules, module, "hasten", "hasten"))
    return editsToImport(module, {{"hasten", ""}});
  const size_t start = module.text().startOfLine(firstLineOf(module, position));
  const bool isFree = isOwn || isFreeName(modules, module, "hasten", "hasten");
  return {{{start, start},
           (isFree ? "import hasten" : "import hasten as _hasten_hook") + module.text().newline()}};
}

} // namespace

bool isFreeName(const Modules& modules, const Module& module, const std::string& name,
                const std::string& meaning) {
  if (module.identifiers.contains(name) || listsItsGlobals(module)) return false;
  return std::ranges::none_of(modules, [&](const auto& other) {
    return other->hasStarImport() && other->identifiers.contains(name) &&
           other->meaningOf(other->scopes().module(), name) != meaning;
  });
}

bool canAddImports(const Module& module) { return startsLine(module, endOfImports(module)); }

bool canGuardImports(const Modules& modules, const Module& module) {
  if (module.meaningOf(module.scopes().module(), "TYPE_CHECKING") == "typing.TYPE_CHECKING")
    return positionOfGuard(module) < endOfImports(module);
  return isFreeName(modules, module, "TYPE_CHECKING", "typing.TYPE_CHECKING") &&
         !findModule(modules, "typing");
}

Edits editsToImport(const Module& module, Imports imports) {
  if (imports.empty()) return {};
  const Text& text = module.text();
  const std::string newline = text.newline();
  const std::vector<std::string> guarded = statementsFor(imports, true);
  const size_t position = endOfImports(module);
  if (!guarded.empty() && positionOfGuard(module) >= position) imports.insert({"typing", "TYPE_CHECKING"});
  std::string lines;
  for (const std::string& statement : statementsFor(imports, false)) lines += statement + newline;
  if (!guarded.empty()) lines += newline + "if TYPE_CHECKING:" + newline;
  for (const std::string& statement : guarded) lines += indentationOf(module) + statement + newline;

  if (position == 0) {
    const size_t start = text.startOfLine(firstLineOf(module, 0));
    const bool isBlock = isDefinition(module.body()[0]) || module.body()[0].is(Kind::ClassDef);
    return {{{start, start}, lines + newline + (isBlock ? newline : "")}};
  }
  const size_t start = text.startOfLine(module.body()[position - 1].span().endLine + 1);
  return {{{start, start}, (position == preambleOf(module) ? newline : "") + lines}};
}

Edits editsToInstallHook(const Modules& modules, const Module& module,
                         const std::vector<std::string>& searchPath) {
  for (const auto& [scope, statement] : module.scopes().imports) {
    const std::string first =
        statement.is(Kind::ImportFrom) ? module.sourceOf(statement) : statement.list("names")[0].name("name");
    if (isOneOf(topOf(first), {"hasten", "ppy"}) && module.parentOf(statement).is(Kind::Module)) return {};
    if (needsHook(modules, module, statement, searchPath))
      return editsToImportHasten(modules, module,
                                 std::min(module.positionOf(statement), endOfImports(module)));
  }
  return mayImportAnyModule(modules, module) ? editsToImportHasten(modules, module, endOfImports(module))
                                             : Edits();
}

} // namespace hasten::rewrite
