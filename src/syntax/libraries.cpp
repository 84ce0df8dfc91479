#include "syntax/libraries.h"

#include "runtime/cpython/library_members.h"

#include <map>
#include <vector>

namespace hasten::syntax {
namespace {

void addWithImports(const std::string& name, std::set<std::string>& found) {
  static const std::map<std::string, std::vector<std::string>> kImports = {
      {"argparse", {"gettext", "re", "warnings"}},
      {"collections", {"heapq", "itertools", "keyword", "operator", "reprlib"}},
      {"copy", {"copyreg", "itertools", "types", "weakref"}},
      {"dataclasses", {"copy", "inspect", "typing"}},
      {"enum", {"functools"}},
      {"functools", {"abc", "collections", "types"}},
      {"inspect", {"ast", "dis", "importlib", "linecache", "opcode", "token", "tokenize"}},
      {"json", {"re"}},
      {"random", {"bisect", "hashlib", "itertools", "math", "operator", "warnings"}},
      {"re", {"copyreg", "enum"}},
      {"string", {"re"}},
      {"typing", {"contextlib", "re", "warnings"}}};
  const auto imports = kImports.find(name);
  if (!found.insert(name).second || imports == kImports.end()) return;
  for (const std::string& imported : imports->second) addWithImports(imported, found);
}

} // namespace

std::set<std::string> modulesBehind(const std::string& name) {
  std::set<std::string> found;
  if (library::isModule(name)) addWithImports(name, found);
  return found;
}

bool isSlowToImport(const std::string& name) { return modulesBehind(name).contains("enum"); }

} // namespace hasten::syntax
