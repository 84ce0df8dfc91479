#include "lower/type_expressions.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Meaning;
using syntax::Node;
using syntax::Scope;

constexpr std::string_view kReaders[] = {"__annotations__",   "__annotate__",
                                         "__annotate_func__", "__annotations_cache__",
                                         "__args__",          "__origin__",
                                         "__value__",         "__bound__",
                                         "__constraints__",   "__default__",
                                         "__supertype__",     "__metadata__",
                                         "__orig_bases__",    "__orig_class__",
                                         "__type_params__",   "__dataclass_fields__",
                                         "get_type_hints",    "get_args",
                                         "get_origin",        "get_original_bases",
                                         "singledispatch",    "singledispatchmethod"};

bool isReader(std::string_view name) { return llvm::is_contained(kReaders, name); }

/// A union of one class is that class, and so can be called.
bool differ(const Meaning& a, const Meaning& b) {
  return a.kind == Meaning::Kind::Unknown || a.name != b.name || a.module != b.module;
}

constexpr std::string_view kMetadata[] = {"hasten.Range", "hasten.Length",     "hasten.Shape",
                                          "hasten.DType", "hasten.Contiguous", "hasten.NoAlias"};
constexpr std::string_view kGenericMarkers[] = {"hasten.Array", "hasten.Vector", "hasten.Buffer",
                                                "hasten.Tensor"};

bool hasNames(Node node) { return node.is(Kind::Name) || std::ranges::any_of(node.children(), hasNames); }

/// True for a subscript that holds values of the program, as `Literal[Color.RED]` does. They get hashed and
/// shown.
bool holdsValues(const Meaning& head, Node slice, llvm::function_ref<Meaning(Node)> meaningOf) {
  if (head.libraryName().ends_with(".Literal")) return hasNames(slice);
  if (!head.libraryName().ends_with(".Annotated") || !slice.is(Kind::Tuple)) return false;
  const syntax::Nodes items = slice.list("elts");
  return !items.empty() && std::ranges::any_of(llvm::drop_begin(items), [&](Node item) {
    return hasNames(item) &&
           !llvm::is_contained(kMetadata, meaningOf(item.is(Kind::Call) ? item["func"] : item).libraryName());
  });
}

} // namespace

TypeExpressions::TypeExpressions(const syntax::Project& project, const syntax::Exposures& exposures,
                                 const syntax::Meanings& meanings)
    : areRead_(exposures.foreign || !exposures.dynamic.empty()) {
  for (const syntax::ProjectModule& module : project.modules) {
    findReaders(module, meanings);
    for (const Scope& scope : module.file->scopes->all)
      hooksSubscripts_ |= scope.bound.contains("__class_getitem__");
  }
  for (const syntax::ProjectModule& module : project.modules)
    for (const Scope& scope : module.file->scopes->all)
      if (scope.kind == Scope::Kind::Module || scope.kind == Scope::Kind::Class ||
          scope.kind == Scope::Kind::Function)
        for (const Node statement : scope.node.list("body")) findIn({module, scope, meanings}, statement);
}

void TypeExpressions::findReaders(const syntax::ProjectModule& module, const syntax::Meanings& meanings) {
  const syntax::Scopes& scopes = *module.file->scopes;
  areRead_ |= module.imports.contains("inspect") || module.imports.contains("annotationlib");
  for (const Node attribute : scopes.attributes) areRead_ |= isReader(attribute.name("attr"));
  for (const Node string : scopes.strings) areRead_ |= isReader(string.name("value"));
  for (const auto& [scope, statement] : scopes.imports)
    for (const Node alias : statement.list("names"))
      areRead_ |=
          isReader(alias.name("name")) || (alias.name("name") == "fields" && statement.is(Kind::ImportFrom) &&
                                           module.sourceOf(statement) == "dataclasses");
  for (const syntax::Reference& reference : scopes.references) {
    areRead_ |= isReader(reference.path[0]);
    if (reference.path.back() != "fields") continue;
    const Meaning meaning = meanings.of(module, *reference.scope, reference.node);
    areRead_ |= meaning.libraryName() == "dataclasses.fields" ||
                (module.imports.contains("dataclasses") && reference.call &&
                 meaning.kind == Meaning::Kind::Unknown && reference.path[0] != "self");
  }
}

void TypeExpressions::findIn(const Place& place, Node statement) {
  switch (statement.kind()) {
  case Kind::FunctionDef:
  case Kind::AsyncFunctionDef:
    for (const Node parameter : syntax::parametersOf(statement)) consider(place, parameter["annotation"]);
    return consider(place, statement["returns"]);
  case Kind::TypeAlias: return consider(place, statement["value"]);
  case Kind::AnnAssign: consider(place, statement["annotation"]); [[fallthrough]];
  case Kind::Assign:
    if (place.scope.kind == Scope::Kind::Module && isAlias(place, statement["value"]))
      add(statement["value"]);
    return;
  case Kind::ClassDef:
  case Kind::Expr:
  case Kind::Return:
  case Kind::AugAssign: return;
  default:
    for (const Node child : statement.children()) findIn(place, child);
  }
}

void TypeExpressions::consider(const Place& place, Node expression) {
  if (expression && isInert(place, expression)) add(expression);
}

bool TypeExpressions::isInert(const Place& place, Node expression) const {
  const auto inert = [&](Node part) { return isInert(place, part); };
  switch (expression.kind()) {
  case Kind::Constant:
  case Kind::Name: return true;
  case Kind::Attribute: return inert(expression["value"]);
  case Kind::UnaryOp: return expression["operand"].is(Kind::Constant);
  case Kind::Tuple:
  case Kind::List: return std::ranges::all_of(expression.list("elts"), inert);
  case Kind::BinOp:
    return expression["op"].is(Kind::BitOr) && inert(expression["left"]) && inert(expression["right"]);
  case Kind::Subscript: {
    const Meaning head = place.meaningOf(expression["value"]);
    const bool isGeneric =
        head.kind == Meaning::Kind::Library ||
        (head.statement.is(Kind::ClassDef) && head.statement.list("keywords").empty() && !hooksSubscripts_);
    const auto meaning = [&](Node node) { return place.meaningOf(node); };
    return isGeneric && !holdsValues(head, expression["slice"], meaning) && inert(expression["slice"]);
  }
  case Kind::Call:
    return llvm::is_contained(kMetadata, place.meaningOf(expression["func"]).libraryName()) &&
           expression.list("keywords").empty() && std::ranges::none_of(expression.list("args"), hasNames);
  default: return false;
  }
}

/// False for an alias through which a class of the project can be called, such as `Box[int]`.
bool TypeExpressions::isAlias(const Place& place, Node value) const {
  const auto meaning = [&](Node node) { return place.meaningOf(node); };
  const auto inert = [&](Node part) { return isInert(place, part); };
  if (value.is(Kind::Call)) {
    const std::string callee = meaning(value["func"]).libraryName();
    return (callee == "typing.TypeVar" || callee == "typing.NewType") &&
           std::ranges::all_of(value.list("args"), inert) &&
           std::ranges::all_of(value.list("keywords"), [&](Node keyword) { return inert(keyword["value"]); });
  }
  if (value.is(Kind::BinOp) && inert(value)) {
    const auto isType = [&](Node side) {
      const Meaning found = meaning(side);
      return found.statement.is(Kind::ClassDef) || found.libraryName().starts_with("builtins.") ||
             (side.is(Kind::Constant) && side.value("value").get() == Py_None) || isAlias(place, side);
    };
    return isType(value["left"]) && isType(value["right"]) &&
           differ(meaning(value["left"]), meaning(value["right"]));
  }
  if (!value.is(Kind::Subscript) || !inert(value)) return false;
  const std::string head = meaning(value["value"]).libraryName();
  if (head == "typing.Union") {
    const syntax::Nodes options =
        value["slice"].is(Kind::Tuple) ? value["slice"].list("elts") : syntax::Nodes();
    return options.size() > 1 && differ(meaning(options[0]), meaning(options[1]));
  }
  if (llvm::is_contained(kGenericMarkers, head)) return true;
  return head != "typing.Annotated" && head != "typing.ClassVar" &&
         (head.starts_with("typing.") || head.starts_with("builtins.") || head.starts_with("collections."));
}

void TypeExpressions::add(Node expression) {
  nodes_.insert(expression);
  for (const Node child : expression.children()) add(child);
}

std::map<const Scope*, std::set<std::string>>
TypeExpressions::globalsOnlyHere(const syntax::Scopes& scopes) const {
  std::map<const Scope*, std::set<std::string>> names;
  for (const syntax::Reference& reference : scopes.references) {
    const Scope& host = reference.scope->host();
    if (contains(reference.node) && host.globalsRead.contains(reference.path[0]))
      names[&host].insert(reference.path[0]);
  }
  for (const syntax::Reference& reference : scopes.references)
    if (const auto found = names.find(&reference.scope->host());
        found != names.end() && !contains(reference.node))
      found->second.erase(reference.path[0]);
  return names;
}

} // namespace hasten::lower
