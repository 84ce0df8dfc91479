#include "check/contracts/outline.h"

namespace hasten::check::contracts {
namespace {

bool isStatement(Node node) { return node.kind() >= Kind::FunctionDef && node.kind() <= Kind::Continue; }
bool isContextOrOperator(Node node) { return node.kind() >= Kind::Load && node.kind() <= Kind::NotIn; }

} // namespace

Outline::Outline(Workspace& workspace, const Module& module) : workspace(workspace), module(module) {
  // An expression can be nested more deeply than the C++ stack allows.
  std::vector<Site> pending{{.node = module.root(), .scope = &module.scope()}};
  while (!pending.empty()) {
    Site site = pending.back();
    pending.pop_back();
    const Node node = site.node;
    if (isStatement(node) && !workspace.isReachable(module, node)) continue;

    const bool isFunction = node.is(Kind::FunctionDef, Kind::AsyncFunctionDef);
    const bool isDefinition = isFunction || node.is(Kind::ClassDef);
    const bool isScopedExpression =
        node.is(Kind::Lambda, Kind::ListComp, Kind::SetComp, Kind::DictComp, Kind::GeneratorExp);
    const Scope* inner = isDefinition || isScopedExpression ? module.openedBy(node) : site.scope;
    if (!inner) continue;
    if (isDefinition)
      for (const Node decorator : node.list("decorator_list")) site.inBoundary |= isBoundary(decorator);
    if (node.is(Kind::With))
      for (const Node item : node.list("items")) site.inBoundary |= isBoundary(item["context_expr"]);
    sites.push_back(site);

    const bool isParameter = Py_TYPE(node.object().get())->tp_name == std::string_view("arg");
    if (isParameter || node.is(Kind::TypeAlias)) continue;
    const Node annotation = isFunction                 ? node["returns"]
                            : node.is(Kind::AnnAssign) ? node["annotation"]
                                                       : Node();
    const Nodes children = node.children();
    for (auto child = children.rbegin(); child != children.rend(); ++child) {
      if (*child == annotation || isContextOrOperator(*child)) continue;
      const bool isInside = isScopedExpression || isStatement(*child);
      pending.push_back({*child, node, isInside ? inner : site.scope, site.inBoundary});
    }
  }
}

bool Outline::isBoundary(Node expression) const { return nameOf(headOf(expression)) == "hasten.dynamic"; }

Diagnostic& Outline::report(Code code, Span span, std::string message, std::string help) {
  return found.emplace_back(Diagnostic{code, module.path, span, std::move(message), std::move(help)});
}

bool isAmong(std::string_view word, std::string_view words) {
  if (word.empty()) return false;
  for (size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

std::vector<std::string> wordsOf(std::string_view words) {
  std::vector<std::string> result;
  for (size_t start = 0, end = 0; start < words.size(); start = end + 1) {
    end = std::min(words.find(' ', start), words.size());
    result.emplace_back(words.substr(start, end - start));
  }
  return result;
}

Node decoratorNamed(Workspace& workspace, const Module& module, Node definition, std::string_view name) {
  for (const Node decorator : definition.list("decorator_list"))
    if (workspace.importedName(module, headOf(decorator)) == name) return decorator;
  return {};
}

Node keywordOf(Node call, std::string_view name) {
  if (!call.is(Kind::Call)) return {};
  for (const Node keyword : call.list("keywords"))
    if (keyword.name("arg") == name) return keyword["value"];
  return {};
}

std::string dottedText(Node expression) {
  std::string members;
  for (; expression.is(Kind::Attribute); expression = expression["value"])
    members.insert(0, "." + expression.name("attr"));
  return expression.is(Kind::Name) ? expression.name("id") + members : "";
}

Span attributeSpan(Node attribute) {
  const Span whole = attribute.span();
  const int length = static_cast<int>(attribute.name("attr").size());
  return {whole.endLine, std::max(whole.endColumn - length, 0), whole.endLine, whole.endColumn};
}

Span nameSpanOf(const Function& function) {
  for (size_t i = 0; function.symbol && i < function.symbol->declarations.size(); ++i)
    if (function.symbol->declarations[i].node == function.node) return function.symbol->nameSpan(i);
  return function.node.span();
}

const Function* functionOf(const Symbol* symbol) {
  if (!symbol || symbol->declarations.back().kind != Declaration::Kind::Function) return nullptr;
  const Scope* body = symbol->module().openedBy(symbol->declarations.back().node);
  return body ? body->function : nullptr;
}

const Declaration* annotatedDeclarationOf(const Symbol* symbol) {
  if (!symbol) return nullptr;
  for (const Declaration& declaration : symbol->declarations)
    if (declaration.annotation) return &declaration;
  return nullptr;
}

TypeRef withoutNone(TypeRef type) {
  if (!type->is(TypeKind::Union) || type->arguments.size() != 2) return type;
  const Types& members = type->arguments;
  return members[0]->is(TypeKind::None) ? members[1] : members[1]->is(TypeKind::None) ? members[0] : type;
}

const Marker* markerOf(TypeRef type, std::string_view name) {
  const Marker* marker = type->marker(name);
  return marker ? marker : withoutNone(type)->marker(name);
}

} // namespace hasten::check::contracts
