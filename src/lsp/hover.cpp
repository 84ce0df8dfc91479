// What a name is: its declaration, its docstring, and what the specializer made of it.
#include "lsp/features.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::lsp {
namespace {

using check::Declaration;
using check::Workspace;
using syntax::Kind;
using syntax::Node;
using syntax::Object;

constexpr size_t kMostOverloads = 6;

std::string unparse(Node node) {
  const Object text = Object::import("ast")["unparse"].tryCall({node.object()});
  return text ? text.text() : "...";
}

std::string headerOfFunction(Workspace& workspace, const check::Module& module, Node node) {
  std::string result = node["returns"] ? unparse(node["returns"]) : "";
  if (const check::Scope* body = module.openedBy(node); result.empty() && body && body->function)
    if (const check::TypeRef type = workspace.returnType(*body->function); !type->hasUnknown)
      result = Workspace::describe(type);
  return (node.is(Kind::AsyncFunctionDef) ? "async def " : "def ") + node.name("name") + "(" +
         unparse(node["args"]) + ")" + (result.empty() ? "" : " -> " + result);
}

/// Every overload, or else the one definition.
std::vector<std::string> headersOf(Workspace& workspace, const check::Symbol& symbol) {
  std::vector<std::string> headers;
  for (const Declaration& declaration : symbol.declarations) {
    if (declaration.kind != Declaration::Kind::Function) continue;
    if (headers.size() == kMostOverloads) {
      headers.emplace_back("...");
      break;
    }
    headers.push_back(headerOfFunction(workspace, symbol.module(), declaration.node));
  }
  return headers;
}

std::string headerOfClass(Workspace& workspace, const check::Symbol& symbol, Node node) {
  std::vector<std::string> bases;
  for (const Node base : node.list("bases")) bases.push_back(unparse(base));
  std::string header = "class " + symbol.name + (bases.empty() ? "" : "(" + llvm::join(bases, ", ") + ")");
  const check::Scope* body = symbol.module().openedBy(node);
  if (body == nullptr) return header;
  if (const check::Symbol* initializer = body->find("__init__"))
    for (const std::string& line : headersOf(workspace, *initializer)) header += "\n    " + line;
  else
    for (const check::Field& field : workspace.fieldsOf(*body->cls))
      header += "\n    " + field.symbol->name + ": " + Workspace::describe(workspace.typeOf(*field.symbol));
  return header;
}

std::string headerOf(Workspace& workspace, const Meaning& meaning, std::string_view name) {
  if (meaning.module) return "module " + meaning.module->name;
  if (const check::Symbol* symbol = meaning.symbol) {
    const Declaration& first = symbol->declarations.front();
    if (first.kind == Declaration::Kind::Function) return llvm::join(headersOf(workspace, *symbol), "\n");
    if (first.kind == Declaration::Kind::Class) return headerOfClass(workspace, *symbol, first.node);
    if (first.kind == Declaration::Kind::Alias) return unparse(first.statement);
  }
  const check::TypeRef type = meaning.type ? meaning.type : workspace.typeOf(*meaning.symbol);
  return std::string(name) + ": " + Workspace::describe(type->isLoose ? workspace.widen(type) : type);
}

/// Stubs have no docstrings. The interpreter has those of its own modules, and loading one that is built in
/// runs no Python.
Object docstringInInterpreter(const check::Module& module, llvm::StringRef path) {
  const Object sys = Object::import("sys");
  const bool isAtHand = PyDict_GetItemString(sys["modules"].get(), module.name.c_str()) ||
                        llvm::is_contained(sys["builtin_module_names"].texts(), module.name);
  if (module.origin != check::Module::Origin::Typeshed || !isAtHand) return {};
  Object owner = Object::attempt(PyImport_ImportModule(module.name.c_str()));
  for (const llvm::StringRef name : llvm::split(path, '.'))
    if (owner && !name.empty())
      owner = Object::attempt(PyObject_GetAttrString(owner.get(), name.str().c_str()));
  return owner ? Object::attempt(PyObject_GetAttrString(owner.get(), "__doc__")) : Object();
}

Object rawDocstring(const Meaning& meaning) {
  if (meaning.module) {
    const Node text = syntax::docstringOf(meaning.module->root().list("body"));
    return text ? text.value("value") : docstringInInterpreter(*meaning.module, "");
  }
  if (meaning.symbol == nullptr) return {};
  bool isDefinition = false;
  for (const Declaration& declaration : meaning.symbol->declarations) {
    if (declaration.kind != Declaration::Kind::Function && declaration.kind != Declaration::Kind::Class)
      continue;
    isDefinition = true;
    if (const Node text = syntax::docstringOf(declaration.node.list("body"))) return text.value("value");
  }
  const check::Module& module = meaning.symbol->module();
  return isDefinition ? docstringInInterpreter(module, meaning.symbol->fullName().substr(module.name.size()))
                      : Object();
}

std::string docstringText(const Meaning& meaning) {
  const Object raw = rawDocstring(meaning);
  return raw.isString() ? Object::import("inspect")["cleandoc"].call({raw}).text() : "";
}

/// The fence is longer than any run of backquotes inside, so the text cannot become markup.
std::string fenced(const std::string& text, const char* language) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fence + language + "\n" + text + "\n" + fence;
}

/// Our messages have code in backquotes, and all else is plain.
std::string escapedOutsideCode(const std::string& text) {
  std::string escaped;
  bool isCode = false;
  for (const char byte : text) {
    isCode ^= byte == '`';
    if (!isCode && llvm::StringRef("\\*_[]<>&").contains(byte)) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

} // namespace

json::Value documentationOf(Workspace& workspace, const Meaning& meaning, std::string_view name,
                            const std::vector<std::string>& notes, bool isMarkdown) {
  const std::string header = headerOf(workspace, meaning, name), docstring = docstringText(meaning);
  std::string text = isMarkdown ? fenced(header, "python") : header;
  for (const std::string& note : notes) text += "\n\n" + (isMarkdown ? escapedOutsideCode(note) : note);
  if (!docstring.empty()) text += "\n\n" + (isMarkdown ? fenced(docstring, "text") : docstring);
  return json::Object{{"kind", isMarkdown ? "markdown" : "plaintext"}, {"value", jsonText(text)}};
}

json::Value hover(Session& session, Document& document, Place place, const Abilities& abilities) {
  const check::Module& module = session.moduleOf(document);
  Workspace& workspace = *document.project->workspace;
  const Meaning meaning = meaningAt(workspace, module, document.text, place);
  if (!meaning) return nullptr;
  std::vector<std::string> notes;
  if (meaning.symbol)
    for (const auto& [uri, owner] : session.documents())
      if (owner.path == meaning.symbol->module().path) notes = compilerNotes(owner, *meaning.symbol);
  return json::Object{{"contents", documentationOf(workspace, meaning, document.text.spelling(meaning.span),
                                                   notes, abilities.hoversInMarkdown)},
                      {"range", document.text.range(meaning.span)}};
}

} // namespace hasten::lsp
