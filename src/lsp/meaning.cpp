#include "lsp/meaning.h"

namespace hasten::lsp {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Nodes;

bool isDefinitionNode(Node node) {
  return node.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef);
}

bool descendTo(Span wanted, Node node, Nodes& path) {
  // A few nodes, such as `arguments` and `comprehension`, have no place but that of their children.
  const bool hasPlace = PyObject_HasAttrString(node.object().get(), "lineno");
  if (hasPlace) {
    const Span span = node.span();
    Place start = startOf(span);
    if (endOf(span) < endOf(wanted)) return false;
    if (isDefinitionNode(node))
      for (const Node decorator : node.list("decorator_list"))
        start = std::min(start, startOf(decorator.span()));
    if (startOf(wanted) < start) return false;
  }
  path.push_back(node);
  Nodes children = node.children();
  // On 3.11 each literal part of an f-string claims the whole of it.
  if (node.is(Kind::JoinedStr)) std::erase_if(children, [](Node part) { return part.is(Kind::Constant); });
  for (const Node child : children)
    if (descendTo(wanted, child, path)) return true;
  if (hasPlace && !node.is(Kind::FormattedValue)) return true;
  path.pop_back();
  return false;
}

bool isInAnnotation(const Nodes& path) {
  for (size_t index = 1; index < path.size(); ++index) {
    const Node parent = path[index - 1];
    if (parent.is(Kind::FunctionDef, Kind::AsyncFunctionDef) && parent["returns"] == path[index]) return true;
    if ((parent.is(Kind::AnnAssign) || isOfClass(parent, "arg")) && parent["annotation"] == path[index])
      return true;
  }
  return false;
}

class MeaningFinder {
public:
  MeaningFinder(check::Workspace& workspace, const check::Module& module, const Text& text, Span word)
      : workspace_(workspace), module_(module), word_(text.spelling(word)),
        before_(text.line(word.line).substr(0, word.column)), path_(nodesAround(module, word)),
        meaning_{.span = word} {}

  Meaning run() {
    if (path_.empty()) return {};
    const Node node = meaning_.node = path_.back();
    if (node.is(Kind::Name) || (node.is(Kind::Attribute) && endOf(node.span()) == endOf(meaning_.span))) {
      asExpression(node);
    } else if (isOfClass(node, "arg") || isOfClass(node, "keyword")) {
      if (startOf(node.span()) == startOf(meaning_.span))
        meaning_.symbol = workspace_.symbolOf(module_, node);
    } else if (isDefinitionNode(node)) {
      if (follows("def") || follows("class")) meaning_.symbol = workspace_.symbolOf(module_, node);
    } else if (isOfClass(node, "alias")) {
      asImported(node, path_[path_.size() - 2]);
    } else if (node.is(Kind::ImportFrom)) {
      const std::string name = dottedName();
      if (before_.drop_back(name.size() - word_.size()).rtrim().ends_with("from"))
        meaning_.module = workspace_.import(module_, absoluteModuleName(module_, name));
    } else if (isNamedBy(node)) {
      asNameInScope();
    }
    return meaning_;
  }

private:
  bool follows(llvm::StringRef keyword) const {
    llvm::StringRef front = before_.rtrim();
    return front.consume_back(keyword) && (front.empty() || !isNameByte(front.back())) &&
           !front.contains('#');
  }

  /// The word with the names and dots that lead up to it.
  std::string dottedName() const {
    size_t start = before_.size();
    while (start > 0 && (isNameByte(before_[start - 1]) || before_[start - 1] == '.')) --start;
    return before_.substr(start).str() + word_;
  }

  /// Whether the word is a name that has no node of its own.
  bool isNamedBy(Node node) const {
    if (node.is(Kind::Global, Kind::Nonlocal)) return llvm::is_contained(node.value("names").texts(), word_);
    if (node.is(Kind::ExceptHandler)) return follows("as") && node.name("name") == word_;
    if (node.is(Kind::MatchMapping)) return node.name("rest") == word_;
    if (node.is(Kind::MatchAs, Kind::MatchStar) || isOfClass(node, "TypeVar") ||
        isOfClass(node, "ParamSpec") || isOfClass(node, "TypeVarTuple"))
      return node.name("name") == word_;
    return node.isString() && !before_.ends_with(".") && isInAnnotation(path_) && !isLiteralValue();
  }

  bool isLiteralValue() const {
    return llvm::any_of(path_, [&](Node node) {
      return node.is(Kind::Subscript) &&
             workspace_.importedName(module_, node["value"]).ends_with(".Literal");
    });
  }

  void asExpression(Node node) {
    meaning_.type = workspace_.typeOf(module_, node);
    meaning_.symbol = workspace_.symbolOf(module_, node);
    if (meaning_.symbol) return;
    if (meaning_.type->is(check::TypeKind::Module))
      meaning_.module = meaning_.type->module;
    else if (node.is(Kind::Name))
      asNameInScope();
  }

  void asNameInScope(const std::string& name = {}) {
    const check::Scope& scope = module_.scopeAt(meaning_.span.line, meaning_.span.column);
    const check::Symbol* symbol = workspace_.lookUp(scope, name.empty() ? word_ : name);
    if (symbol == nullptr) return;
    if ((meaning_.symbol = workspace_.definitionOf(*symbol))) return;
    if (const check::TypeRef type = workspace_.typeOf(*symbol); type->is(check::TypeKind::Module))
      meaning_.module = type->module;
    else
      meaning_.symbol = symbol;
  }

  void asImported(Node alias, Node statement) {
    if (word_ == "as") return;
    const std::string newName = alias.name("asname");
    if (statement.is(Kind::Import))
      meaning_.module = workspace_.import(module_, follows("as") ? alias.name("name") : dottedName());
    else
      meaning_.symbol = workspace_.symbolOf(module_, alias);
    if (!meaning_ && (statement.is(Kind::ImportFrom) || follows("as") || !before_.ends_with(".")))
      asNameInScope(newName);
  }

  check::Workspace& workspace_;
  const check::Module& module_;
  std::string word_;
  /// The line up to the word.
  llvm::StringRef before_;
  Nodes path_;
  Meaning meaning_;
};

} // namespace

bool isOfClass(Node node, std::string_view name) {
  return node && Py_TYPE(node.object().get())->tp_name == name;
}

Nodes nodesAround(const check::Module& module, Span span) {
  Nodes path;
  descendTo(span, module.root(), path);
  return path;
}

std::string absoluteModuleName(const check::Module& from, llvm::StringRef name) {
  const llvm::StringRef rest = name.ltrim('.');
  if (rest.size() == name.size()) return name.str();
  llvm::StringRef package = from.name;
  for (size_t level = from.isPackage ? 1 : 0; level < name.size() - rest.size(); ++level) {
    if (!package.contains('.')) return {};
    package = package.rsplit('.').first;
  }
  return rest.empty() ? package.str() : package.str() + "." + rest.str();
}

Meaning meaningAt(check::Workspace& workspace, const check::Module& module, const Text& text, Place place) {
  const Span word = text.wordAt(place);
  return word.column == word.endColumn ? Meaning() : MeaningFinder(workspace, module, text, word).run();
}

} // namespace hasten::lsp
