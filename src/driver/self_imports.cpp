#include "driver/syntax_trees.h"

#include "driver/self_imports.h"

#include <algorithm>

namespace hasten::driver {
namespace {

using py::Object;

bool isTypeChecking(const Object& test) {
  return (isNode(test, "Name") && test.attr("id").toUtf8() == "TYPE_CHECKING") ||
         (isNode(test, "Attribute") && test.attr("attr").toUtf8() == "TYPE_CHECKING");
}

bool imports(const Object& statement, const std::string& package) {
  std::string prefix;
  if (isNode(statement, "ImportFrom") && !statement.attr("level").isTrue())
    prefix = statement.attr("module").toString() + ".";
  else if (!isNode(statement, "Import"))
    return false;
  return std::ranges::any_of(statement.attr("names").items(), [&](const Object& alias) {
    return (prefix + alias.attr("name").toString() + ".").starts_with(package + ".");
  });
}

std::optional<long> search(const Object& node, const std::string& package) {
  if (imports(node, package)) return node.attr("lineno").toLong();
  const bool skipsBody = isNode(node, "If") && isTypeChecking(node.attr("test"));
  for (const char* field : {"body", "handlers", "cases", "orelse", "finalbody"}) {
    if (!PyObject_HasAttrString(node.get(), field) || (skipsBody && field == std::string_view("body")))
      continue;
    for (const Object& inner : node.attr(field).items())
      if (const std::optional<long> line = search(inner, package)) return line;
  }
  return std::nullopt;
}

} // namespace

std::optional<long> lineOfAbsoluteImport(const std::string& file, const std::string& package) {
  const std::optional<Object> tree = syntaxTreeOf(file);
  return tree ? search(*tree, package) : std::nullopt;
}

} // namespace hasten::driver
