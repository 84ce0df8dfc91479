// Finds the syntax of a live function.

#include "extract/extractor.h"
#include "support/refusal.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::extract {
namespace {

bool definesCode(Node node, const std::string& name, int firstLine) {
  if (node.is(Kind::Lambda)) return name == "<lambda>" && node.span().line == firstLine;
  if (!node.is(Kind::FunctionDef) || node.name("name") != name) return false;
  const syntax::Nodes decorators = node.list("decorator_list");
  return (decorators.empty() ? node : decorators[0]).span().line == firstLine;
}

/// How many of the code's instructions come from the lambda's body.
size_t instructionsWithin(Node lambda, const Object& code) {
  const Span body = lambda["body"].span();
  const Object positions = Object::take(PySequence_List(code["co_positions"].call().get()));
  return llvm::count_if(positions.items(), [&](const Object& position) {
    const std::vector<Object> parts = position.items();
    if (llvm::any_of(parts, [](const Object& part) { return part.get() == Py_None; })) return false;
    return std::pair(parts[0].toInt(), parts[2].toInt()) >= std::pair<int, int>(body.line, body.column) &&
           std::pair(parts[1].toInt(), parts[3].toInt()) <= std::pair<int, int>(body.endLine, body.endColumn);
  });
}

/// Of several lambdas on a line, it is the innermost that has the most of the code's instructions.
Node findCode(Node root, const Object& code) {
  const std::string name = code["co_name"].text();
  const int line = code["co_firstlineno"].toInt();
  syntax::Nodes found;
  for (syntax::Nodes pending{root}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (definesCode(node, name, line)) found.push_back(node);
    llvm::append_range(pending, node.children());
  }
  if (found.size() <= 1) return found.empty() ? Node() : found[0];
  const Node best =
      std::ranges::max(llvm::reverse(found), {}, [&](Node node) { return instructionsWithin(node, code); });
  return instructionsWithin(best, code) > 0 ? best : Node();
}

} // namespace

Object definitionOf(const Object& function) {
  const Object code = function["__code__"];
  const std::string name = "`" + code["co_name"].text() + "`";
  if ((code["co_flags"].toInt() & (CO_COROUTINE | CO_ASYNC_GENERATOR)) != 0)
    throw Refusal(name + " is async");
  const Object tree = glue()["tree_of"].call({function});
  const Node found = tree.get() != Py_None ? findCode(nodeOf(tree), code) : Node();
  if (!found) throw Refusal("the source of " + name + " cannot be found, or has changed since it ran");
  if (!found.is(Kind::Lambda)) return found.object();
  Object definition = syntax::statementAt("def function(): return", found.span());
  definition.set("args", found.value("args"));
  definition["body"].items()[0].set("value", found.value("body"));
  return definition;
}

} // namespace hasten::extract
