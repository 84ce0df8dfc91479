// From Bindings to Python. Nothing of the header reaches the text except as an identifier, a number, an
// escaped string, or printable ASCII in a comment.
#include "driver/python.h"

#include "driver/bind/bindings.h"

#include <llvm/ADT/StringExtras.h>
#include <map>
#include <set>

namespace hasten::driver {
namespace {

using Texts = std::vector<std::string>;

constexpr size_t kLineLength = 100;
/// The module's own lines use these.
constexpr const char* kNamesInUse[] = {"Final",  "bool", "dataclass", "ffi",   "float",
                                       "hasten", "int",  "lib",       "native"};

/// Gives the names of one scope, each an identifier that is no keyword and differs from the others. One that
/// Python allows as it is stays so, and the first to ask for it gets it.
Texts identifiersFor(const Texts& names, std::set<std::string> taken = {}) {
  for (const std::string& keyword : py::import("keyword").attr("kwlist").toStrings()) taken.insert(keyword);
  const auto isPlain = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  Texts result(names.size());
  for (const auto [name, chosen] : llvm::zip(names, result))
    if (llvm::all_of(name, isPlain) && taken.insert(name).second) chosen = name;
  for (const auto [name, chosen] : llvm::zip(names, result)) {
    if (!chosen.empty()) continue;
    for (const char letter : name) chosen += isPlain(letter) ? letter : '_';
    if (chosen.starts_with("__") || chosen == "_") chosen.insert(0, "c");
    while (!taken.insert(chosen).second) chosen += '_';
  }
  return result;
}

/// C libraries start these with underscores, only to keep clear of macros.
Texts declarationsOf(const std::vector<Bindings::Typed>& members) {
  Texts names;
  for (const auto& [name, type] : members) {
    const std::string bare = name.starts_with("__") ? llvm::StringRef(name).ltrim('_').str() : name;
    names.push_back(bare.empty() || llvm::isDigit(bare[0]) ? "arg" + std::to_string(names.size()) : bare);
  }
  Texts declarations = identifiersFor(names);
  for (const auto [declaration, member] : llvm::zip(declarations, members)) declaration += ": " + member.type;
  return declarations;
}

std::string stringLiteral(const std::string& text) {
  const std::string escaped = py::Object::own(PyObject_ASCII(py::str(text).get())).toString();
  return text.find_first_of("\"'") == std::string::npos ? '"' + escaped.substr(1, escaped.size() - 2) + '"'
                                                        : escaped;
}

std::string comment(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return !llvm::isPrint(letter); }, '?');
  return "# " + text + "\n";
}

std::string stubOf(const Bindings::Function& function, const std::string& name) {
  const Texts params = declarationsOf(function.params);
  const std::string start = "def " + name + "(";
  const std::string end = ") -> " + function.result + ": ...\n";
  std::string list = llvm::join(params, ", ");
  if (!params.empty() && (start + list + end).size() > kLineLength)
    list = "\n    " + llvm::join(params, ",\n    ") + ",\n";
  return comment("C: " + function.declaration) + "@ffi.bind(lib, symbol=" + stringLiteral(function.symbol) +
         ")\n" + start + list + end;
}

/// In the order in which `definitionsOf` takes them. Functions have the first choice.
Texts globalNamesOf(const Bindings& bindings) {
  Texts names;
  for (const Bindings::Function& function : bindings.functions) names.push_back(function.name);
  for (const Bindings::Constant& constant : bindings.constants) names.push_back(constant.name);
  for (const Bindings::Typed& alias : bindings.aliases) names.push_back(alias.name);
  for (const Bindings::Struct& record : bindings.structs) {
    names.push_back(record.name);
    llvm::append_range(names, record.otherNames);
  }
  return identifiersFor(names, {std::begin(kNamesInUse), std::end(kNamesInUse)});
}

std::string definitionsOf(const Bindings& bindings) {
  const Texts names = globalNamesOf(bindings);
  auto next = names.begin();
  std::string stubs, constants, aliases, classes;
  for (const Bindings::Function& function : bindings.functions) stubs += "\n\n" + stubOf(function, *next++);
  for (const Bindings::Constant& constant : bindings.constants)
    constants += *next++ + ": Final[" + constant.type + "] = " + constant.value + "\n";
  for (const Bindings::Typed& alias : bindings.aliases) aliases += *next++ + " = " + alias.type + "\n";
  for (const Bindings::Struct& record : bindings.structs) {
    const std::string& name = *next++;
    classes += "\n\n@dataclass\nclass " + name + ":\n    " +
               (record.fields.empty() ? "pass" : llvm::join(declarationsOf(record.fields), "\n    ")) + "\n";
    for (size_t other = 0; other < record.otherNames.size(); ++other)
      classes += (other == 0 ? "\n\n" : "") + *next++ + " = " + name + "\n";
  }
  return (constants.empty() ? "" : "\n" + constants) + (aliases.empty() ? "" : "\n" + aliases) + classes +
         stubs;
}

std::string omissionsOf(const Bindings& bindings) {
  std::string text;
  if (!bindings.skipped.empty()) text += "\n\n" + comment("Left out:");
  // The dash keeps a name such as `type` or `noqa` from making a directive of the comment.
  for (const auto& [name, reason] : bindings.skipped) text += comment("- " + name + ": " + reason);
  if (bindings.reserved.empty()) return text;
  text += "\n\n" + comment("Left out, because C reserves their names:");
  std::string line;
  for (const std::string& name : bindings.reserved) {
    if (!line.empty() && line.size() + name.size() + 4 > kLineLength)
      text += comment(std::exchange(line, {}));
    line += " " + name;
  }
  return text + comment(line);
}

} // namespace

std::string moduleText(const Bindings& bindings, const std::string& header, const std::string& library) {
  const std::string definitions = definitionsOf(bindings);
  const auto uses = [&](const char* module) { return definitions.find(module) != std::string::npos; };
  std::string fileName = header;
  std::ranges::replace_if(
      fileName,
      [](char letter) { return !llvm::isAlnum(letter) && !llvm::StringRef("._+-").contains(letter); }, '?');
  std::string text = R"("""Bindings for )" + fileName + R"(, written by `hasten bind header`.""")" + "\n\n";
  if (!bindings.structs.empty()) text += "from dataclasses import dataclass\n";
  if (!bindings.constants.empty()) text += "from typing import Final\n";
  if (!bindings.structs.empty() || !bindings.constants.empty()) text += "\n";
  if (uses("hasten.")) text += "import hasten\n";
  text += uses("native.") ? "from hasten import ffi, native\n" : "from hasten import ffi\n";
  text += "\nlib = ffi.library(" + stringLiteral(library) + ")\n" + definitions;
  return text + omissionsOf(bindings);
}

} // namespace hasten::driver
