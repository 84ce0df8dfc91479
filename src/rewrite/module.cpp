#include "rewrite/module.h"

#include "support/fault.h"

namespace hasten::rewrite {

std::unique_ptr<Module> Module::load(std::filesystem::path path, std::string name, const std::string& bytes) {
  std::optional<Text> text = Text::decode(bytes);
  if (!text) return nullptr;
  std::unique_ptr<Module> module(new Module(std::move(*text)));
  module->path = std::move(path);
  module->name = std::move(name);
  return module->parse() ? std::move(module) : nullptr;
}

void Module::apply(const Edits& edits) {
  if (edits.empty()) return;
  text_ = text_.edited(edits);
  if (!parse()) throw InternalFault("the edits to " + path.string() + " are not valid Python");
}

bool Module::replace(const std::string& bytes) {
  std::optional<Text> text = Text::decode(bytes);
  if (!text) return false;
  text_ = std::move(*text);
  return parse();
}

bool Module::parse() {
  const std::optional<std::string> bytes = text_.encode();
  if (!bytes) return false;
  bytes_ = *bytes;
  file_ = syntax::SourceFile::load(bytes_, path);
  if (!file_ || file_->tooDeepAt) return false;
  indexAll();
  return true;
}

void Module::adopt(const syntax::Object& tree) {
  if (tree.get() == file_->tree.get()) return;
  file_ = syntax::SourceFile::ofTree(tree, path);
  HASTEN_ASSERT(file_, "the other tree of " + path.string() + " does not compile");
  indexAll();
}

void Module::indexAll() {
  nodes_.clear();
  places_.clear();
  meanings_.clear();
  uses_.clear();
  starSources.clear();
  identifiers.clear();
  body_ = file_->root().list("body");
  for (size_t i = 0; i < body_.size(); ++i) index(body_[i], {file_->root(), &scopes().module(), i});
  for (const Scope& scope : scopes().all) identifiers.insert(scope.bound.begin(), scope.bound.end());
}

void Module::index(Node node, Place place) {
  if (node.is(Kind::Load, Kind::Store, Kind::Del)) return;
  nodes_.push_back(node);
  places_[node] = place;
  const Scope& scope = *place.scope;
  if (node.is(Kind::Name)) {
    const std::string id = scope.mangle(node.name("id"));
    identifiers.insert(id);
    uses_[{&homeOf(scope, id), id}].push_back(node);
  }
  if (node.is(Kind::Import, Kind::ImportFrom)) noteImport(node, scope);
  if ((isDefinition(node) || node.is(Kind::ClassDef)) && &scope == &scopes().module())
    meanings_[{&scope, node.name("name")}] = name + "." + node.name("name");

  // A postponed annotation has no scopes of its own, so they are looked for and not assumed.
  const bool opens = isDefinition(node) || node.is(Kind::ClassDef, Kind::Lambda, Kind::ListComp,
                                                   Kind::SetComp, Kind::DictComp, Kind::GeneratorExp);
  const Scope* inner = &scope;
  if (opens)
    for (const Scope& candidate : scopes().all)
      if (candidate.node == node && candidate.kind < Scope::Kind::TypeParameters) inner = &candidate;
  Nodes inside;
  if (inner != &scope)
    inside = node.is(Kind::Lambda)                           ? Nodes{node["body"]}
             : isDefinition(node) || node.is(Kind::ClassDef) ? node.list("body")
                                                             : node.children();
  // The first iterable of a comprehension is evaluated outside it.
  const Node outer = place.parent.is(Kind::ListComp, Kind::SetComp, Kind::DictComp, Kind::GeneratorExp) &&
                             scope.node == place.parent && place.parent.list("generators")[0] == node
                         ? node["iter"]
                         : Node();
  for (Node child : node.children()) {
    const bool isInside = std::ranges::find(inside, child) != inside.end();
    index(child, {node, child == outer ? scope.parent : isInside ? inner : &scope, place.position});
  }
}

void Module::noteImport(Node statement, const Scope& scope) {
  for (Node alias : statement.list("names")) {
    const std::string imported = alias.name("name"), bound = scope.mangle(syntax::nameBoundBy(alias));
    if (imported == "*") {
      starSources.push_back(sourceOf(statement));
      continue;
    }
    meanings_[{&homeOf(scope, bound), bound}] = statement.is(Kind::ImportFrom)
                                                    ? sourceOf(statement) + "." + imported
                                                : alias.name("asname").empty() ? bound
                                                                               : imported;
  }
}

bool Module::runsAtImport(Node node) const {
  for (const Scope* scope = &scopeOf(node); scope; scope = scope->parent)
    if (scope->kind == Scope::Kind::Function || scope->kind == Scope::Kind::Lambda) return false;
  return true;
}

const Scope& Module::homeOf(const Scope& scope, const std::string& name) const {
  const Scope* owner = scope.owner(name);
  return owner ? *owner : scopes().module();
}

const Nodes& Module::usesOf(const Scope& home, const std::string& name) const {
  static const Nodes none;
  const auto found = uses_.find({&home, name});
  return found == uses_.end() ? none : found->second;
}

std::string Module::meaningOf(const Scope& scope, const std::string& name) const {
  const Scope& home = homeOf(scope, name);
  if (!home.parent && home.bindingsOf(name) == 0) return "builtins." + name;
  const auto found = meanings_.find({&home, name});
  return found != meanings_.end() && home.bindingsOf(name) == 1 ? found->second : "";
}

std::string Module::meaningOf(Node expression) const {
  if (expression.is(Kind::Name)) {
    const Scope& scope = scopeOf(expression);
    return meaningOf(scope, scope.mangle(expression.name("id")));
  }
  const std::string base = expression.is(Kind::Attribute) ? meaningOf(expression["value"]) : "";
  return base.empty() ? base : base + "." + expression.name("attr");
}

std::string Module::sourceOf(Node importFrom) const {
  const int level = importFrom.value("level").toInt();
  std::string tail = importFrom.name("module");
  if (level == 0) return tail;
  std::string package = name;
  for (int step = isPackage() ? 1 : 0; step < level; ++step)
    package.resize(package.find('.') == std::string::npos ? 0 : package.rfind('.'));
  return package + (package.empty() || tail.empty() ? "" : ".") + tail;
}

const Module* findModule(const Modules& modules, const std::string& name) {
  const auto found = std::ranges::find(modules, name, &Module::name);
  return found == modules.end() ? nullptr : found->get();
}

Nodes plainArguments(Node call, size_t count) {
  if (!call.is(Kind::Call) || !call.list("keywords").empty()) return {};
  Nodes arguments = call.list("args");
  return arguments.size() == count && !syntax::hasStarred(arguments) ? arguments : Nodes();
}

Nodes nodesUnder(Node node) {
  Nodes nodes{node};
  for (size_t i = 0; i < nodes.size(); ++i)
    for (Node child : nodes[i].children())
      if (!child.is(Kind::Load, Kind::Store, Kind::Del)) nodes.push_back(child);
  return nodes;
}

int firstLineOf(const Module& module, size_t position) {
  const Node statement = module.body()[position];
  const Text& text = module.text();
  int line = statement.span().line;
  if (isDefinition(statement) || statement.is(Kind::ClassDef))
    if (const Nodes decorators = statement.list("decorator_list"); !decorators.empty())
      for (line = decorators[0].span().line; line > 1 && !text.line(line).starts_with('@');) --line;
  // Comments that open the file are about the file, and may be a `#!` or an encoding.
  const int floor = position == 0 ? 0 : module.body()[position - 1].span().endLine;
  int first = line;
  while (first - 1 > floor && text.line(first - 1).starts_with('#')) --first;
  return position == 0 && first <= 2 ? line : first;
}

} // namespace hasten::rewrite
