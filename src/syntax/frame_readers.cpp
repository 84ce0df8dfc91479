#include "syntax/frame_readers.h"

#include <algorithm>
#include <initializer_list>

namespace hasten::syntax {
namespace {

using Words = std::initializer_list<std::string_view>;

bool isOneOfWords(std::string_view name, Words words) {
  return std::ranges::find(words, name) != words.end();
}

bool importsAnyPackage(const Project& project, Words packages) {
  return std::ranges::any_of(project.modules, [&](const ProjectModule& module) {
    return std::ranges::any_of(module.imports,
                               [&](const std::string& name) { return isOneOfWords(name, packages); });
  });
}

/// The names that the project's imports give to members, by the names that those have at home.
using Renamings = std::multimap<std::string, std::string>;

Renamings renamingsIn(const Project& project) {
  Renamings found;
  for (const ProjectModule& module : project.modules)
    for (const ScopedNode& import : module.file->scopes->imports)
      for (const Node alias : import.node.list("names"))
        found.emplace(alias.name("name"), nameBoundBy(alias));
  return found;
}

/// pydantic looks up the names in string annotations among its caller's variables. Empty if it does not here.
std::string readByPydantic(Node node, const Renamings& renamings) {
  if (node.is(Kind::ClassDef) && !(node.list("bases").empty() && node.list("decorator_list").empty()))
    return "class " + node.name("name");
  if (!node.is(Kind::Name, Kind::Attribute)) return {};
  std::string name = node.name(node.is(Kind::Name) ? "id" : "attr");
  for (const char* reader : {"TypeAdapter", "model_rebuild", "rebuild_dataclass", "validate_call"}) {
    if (name == reader) return name;
    for (auto [each, end] = renamings.equal_range(reader); each != end; ++each)
      if (each->second == name) return name;
  }
  return node.is(Kind::Attribute) && name == "rebuild" ? name : "";
}

bool isMaskOrLabel(Node key) {
  if (key.is(Kind::BinOp)) return key["op"].is(Kind::BitAnd, Kind::BitOr) && key["left"].is(Kind::Compare);
  return key.isString() || key.is(Kind::Compare, Kind::List);
}

/// As `frame["a"]`, `frame[frame.a > 0]` and `frame.loc[i]` are, but not `grid[i]`.
bool looksLikeSelection(Node node) {
  if (!node.is(Kind::Subscript)) return false;
  const Node owner = node["value"];
  return isMaskOrLabel(node["slice"]) ||
         (owner.is(Kind::Attribute) && isOneOfWords(owner.name("attr"), {"loc", "iloc"}));
}

bool isItemOfTemporary(Node item) {
  const Node owner = item["value"];
  return looksLikeSelection(owner) || owner.is(Kind::BinOp) ||
         (owner.is(Kind::Call) && isMaskOrLabel(item["slice"]));
}

/// pandas warns of a change to a temporary, which it knows by its references and its caller's opcode.
std::string readByPandas(Node node) {
  if (node.is(Kind::Subscript) && node["ctx"].is(Kind::Store) && isItemOfTemporary(node))
    return "chained assignment";
  if (!node.is(Kind::Call) || !node["func"].is(Kind::Attribute)) return {};
  const Node receiver = node["func"]["value"];
  std::string method = node["func"].name("attr");
  if (isOneOfWords(method, {"eval", "query"}) || (method == "update" && looksLikeSelection(receiver)))
    return method;
  const bool isInPlace =
      std::ranges::any_of(node.list("keywords"), [](Node given) { return given.name("arg") == "inplace"; });
  return isInPlace && !receiver.is(Kind::Name) ? "inplace=" : "";
}

/// Leaves out the body of a definition, which runs in a frame of its own.
void addPartsRunHere(Node node, Nodes& pending) {
  const bool isDefinition = node.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef);
  if (node.is(Kind::Lambda)) return pending.push_back(node["args"]);
  const Nodes body = isDefinition ? node.list("body") : Nodes();
  for (const Node child : node.children())
    if (std::ranges::find(body, child) == body.end()) pending.push_back(child);
}

} // namespace

std::vector<std::pair<const Scope*, Culprit>> findFramesReadByPackages(const Project& project) {
  const bool hasPydantic = importsAnyPackage(project, {"pydantic", "pydantic_settings", "sqlmodel"});
  const bool hasPandas = importsAnyPackage(project, {"pandas"});
  if (!hasPydantic && !hasPandas) return {};
  const Renamings renamings = renamingsIn(project);
  std::vector<std::pair<const Scope*, Culprit>> found;
  for (const ProjectModule& module : project.modules)
    for (const Scope& scope : module.file->scopes->all) {
      const bool isModule = scope.kind == Scope::Kind::Module;
      if (!isModule && scope.kind != Scope::Kind::Function && scope.kind != Scope::Kind::Lambda) continue;
      Nodes pending = scope.kind == Scope::Kind::Lambda
                          ? Nodes{scope.node["body"]}
                          : (isModule ? module.file->root() : scope.node).list("body");
      while (!pending.empty()) {
        const Node node = pending.back();
        pending.pop_back();
        // A module's variables are in its dict, where pydantic finds them.
        std::string construct = hasPydantic && !isModule ? readByPydantic(node, renamings) : "";
        if (construct.empty() && hasPandas) construct = readByPandas(node);
        if (!construct.empty()) {
          found.emplace_back(&scope, Culprit{std::move(construct), &module, node.span()});
          break;
        }
        addPartsRunHere(node, pending);
      }
    }
  return found;
}

} // namespace hasten::syntax
