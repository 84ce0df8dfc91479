// Definitions and references.
#include "lsp/features.h"

namespace hasten::lsp {
namespace {

/// Each overload of a function, or else where a name is annotated or first bound.
std::vector<Span> definingSpans(const check::Symbol& symbol) {
  std::vector<Span> spans;
  std::optional<size_t> annotated;
  for (size_t index = 0; index < symbol.declarations.size(); ++index) {
    const check::Declaration& declaration = symbol.declarations[index];
    if (declaration.kind == check::Declaration::Kind::Function) spans.push_back(symbol.nameSpan(index));
    if (declaration.annotation && !annotated) annotated = index;
  }
  if (spans.empty()) spans.push_back(symbol.nameSpan(annotated.value_or(0)));
  return spans;
}

std::set<std::string> filesThatMayUse(const Meaning& target, Session& session, const Document& document) {
  std::set<std::string> files = {document.path};
  if (target.symbol && target.symbol->module().origin == check::Module::Origin::Project)
    files.insert(target.symbol->module().path);
  // Elsewhere a function's own variable can only be named as a keyword argument.
  if (target.symbol && target.symbol->scope->kind != check::Scope::Kind::Module &&
      target.symbol->scope->kind != check::Scope::Kind::Class &&
      target.symbol->declarations.front().kind != check::Declaration::Kind::Parameter)
    return files;
  for (const auto& [path, stamp] : document.project->files) files.insert(path);
  for (const auto& [uri, other] : session.documents())
    if (other.project == document.project && !other.isLibrary) files.insert(other.path);
  return files;
}

/// `names` are those under which the target may appear. Renaming imports add to them.
void findUses(const Meaning& target, std::vector<std::string>& names, check::Workspace& workspace,
              const std::string& path, const Text& text, std::set<Span>& uses) {
  for (size_t index = 0; index < names.size(); ++index) {
    for (const Place place : text.findWord(names[index])) {
      const check::Module* module = workspace.open(path);
      if (module == nullptr) return;
      const Meaning found = meaningAt(workspace, *module, text, place);
      if (found.symbol != target.symbol || found.module != target.module) continue;
      uses.insert(found.span);
      if (!isOfClass(found.node, "alias")) continue;
      if (std::string name = found.node.name("asname"); !name.empty() && !llvm::is_contained(names, name))
        names.push_back(std::move(name));
    }
  }
}

} // namespace

json::Value definition(Session& session, Document& document, Place place) {
  const check::Module& module = session.moduleOf(document);
  const Meaning meaning = meaningAt(*document.project->workspace, module, document.text, place);
  const check::Module* home = meaning.symbol ? &meaning.symbol->module() : meaning.module;
  if (home == nullptr || home->path.empty()) return nullptr;
  const Text text = session.textOf(home->path);
  json::Array locations;
  for (const Span span : meaning.symbol ? definingSpans(*meaning.symbol) : std::vector<Span>{{1, 0, 1, 0}})
    locations.push_back(session.location(home->path, text, span));
  return locations;
}

json::Value references(Session& session, Document& document, Place place, bool includesDeclarations,
                       const std::function<void()>& checkpoint) {
  const check::Module& module = session.moduleOf(document);
  check::Workspace& workspace = *document.project->workspace;
  const Meaning target = meaningAt(workspace, module, document.text, place);
  if (!target.symbol && !target.module) return nullptr;
  const std::string& fullName = target.symbol ? target.symbol->name : target.module->name;
  std::vector<std::string> names = {fullName.substr(fullName.rfind('.') + 1)};

  // A file may import the target under a name that a later file gives it.
  std::map<std::string, std::pair<Text, std::set<Span>>> found;
  for (size_t searched = 0; std::exchange(searched, names.size()) < names.size();) {
    for (const std::string& path : filesThatMayUse(target, session, document)) {
      checkpoint();
      Text text = session.textOf(path);
      std::set<Span> uses;
      findUses(target, names, workspace, path, text, uses);
      if (!uses.empty()) found.insert_or_assign(path, std::pair(std::move(text), std::move(uses)));
    }
  }
  json::Array locations;
  for (auto& [path, inFile] : found) {
    auto& [text, uses] = inFile;
    if (!includesDeclarations && target.symbol && path == target.symbol->module().path)
      for (const Span span : definingSpans(*target.symbol)) uses.erase(span);
    for (const Span span : uses) locations.push_back(session.location(path, text, span));
  }
  return locations;
}

} // namespace hasten::lsp
