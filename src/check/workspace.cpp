#include "check/workspace.h"

#include "check/inference/printing.h"

#include <algorithm>

namespace hasten::check {
namespace {

/// With more stale modules than this, starting afresh is cheaper than keeping them.
/// The keystroke that does so pays for freeing them all.
constexpr size_t kMostStaleModules = 6;

void replaceText(std::unique_ptr<inference::Analyzer>& analyzer, const std::string& path,
                 std::optional<std::string> text) {
  analyzer->modules.replace(path, std::move(text));
  analyzer->assumptions.clear();
  if (analyzer->modules.staleCount() <= kMostStaleModules) return;
  analyzer->modules.clear();
  analyzer = std::make_unique<inference::Analyzer>(analyzer->settings, std::move(analyzer->modules));
}

Module::Facts& walkedFacts(inference::Analyzer& analyzer, const Module& module) {
  Module::Facts& facts = analyzer.factsOf(module);
  if (std::exchange(facts.isWalked, true)) return facts;
  for (const Scope& scope : module.scopes) analyzer.analyze(scope);
  return facts;
}

template <class Value>
const Value* factOf(const NodeMap<Value>& facts, Node node) {
  const auto found = facts.find(node);
  return found == facts.end() ? nullptr : &found->second;
}

} // namespace

Workspace::Workspace(WorkspaceSettings settings) {
  inference::Modules modules(settings.searchPath);
  analyzer_ = std::make_unique<inference::Analyzer>(std::move(settings), std::move(modules));
}

Workspace::~Workspace() = default;

bool Workspace::hasTypeshed() const { return analyzer_->modules.hasTypeshed(); }
void Workspace::setText(const std::string& path, std::string text) {
  replaceText(analyzer_, path, std::move(text));
}
void Workspace::forget(const std::string& path) { replaceText(analyzer_, path, std::nullopt); }
const Module* Workspace::open(const std::string& path) { return analyzer_->modules.open(path); }
const Module* Workspace::import(const Module& from, const std::string& name) {
  return analyzer_->modules.find(from, name).module;
}

const std::vector<Diagnostic>& Workspace::check(const Module& module) {
  Module::Facts& facts = walkedFacts(*analyzer_, module);
  if (std::exchange(facts.isChecked, true)) return facts.diagnostics;
  const auto error =
      module.syntaxError || module.isStub ? module.syntaxError : inference::compileError(module);
  if (error) facts.diagnostics = {*error};
  const auto key = [](const Diagnostic& each) { return std::tie(each.span, each.code, each.message); };
  std::ranges::sort(facts.diagnostics, {}, key);
  const auto repeats = std::ranges::unique(facts.diagnostics, {}, key);
  facts.diagnostics.erase(repeats.begin(), repeats.end());
  return facts.diagnostics;
}

bool Workspace::isIgnored(const Module& module, int line) { return analyzer_->isIgnored(module, line, line); }

TypeRef Workspace::typeOf(const Module& module, Node expression) {
  const TypeRef* type = factOf(walkedFacts(*analyzer_, module).types, expression);
  return type ? *type : unknown();
}

const Symbol* Workspace::symbolOf(const Module& module, Node node) {
  const Symbol* const* symbol = factOf(walkedFacts(*analyzer_, module).symbols, node);
  if (!symbol) symbol = factOf(module.bound, node);
  return symbol && *symbol ? definitionOf(**symbol) : nullptr;
}

const std::vector<Callee>& Workspace::calleesOf(const Module& module, Node node) {
  return walkedFacts(*analyzer_, module).callees[node];
}

std::string Workspace::importedName(const Module& module, Node expression) {
  Node start = expression;
  while (start.is(syntax::Kind::Attribute)) start = start["value"];
  if (!start.is(syntax::Kind::Name)) return "";
  const Scope* const* scope = factOf(walkedFacts(*analyzer_, module).scopes, start);
  return analyzer_->importedName(scope ? **scope : module.scopeAt(start.span().line, start.span().column),
                                 expression);
}

bool Workspace::isReachable(const Module& module, Node statement) {
  return walkedFacts(*analyzer_, module).reached.contains(statement);
}

TypeRef Workspace::typeOf(const Symbol& symbol) { return analyzer_->typeOf(symbol); }
TypeRef Workspace::annotationType(const Scope& scope, Node annotation) {
  return analyzer_->annotation(annotation, {&scope});
}
TypeRef Workspace::signatureOf(const Function& function) { return analyzer_->signatureOf(function); }
TypeRef Workspace::returnType(const Function& function) { return analyzer_->returnType(function); }
const Symbol* Workspace::lookUp(const Scope& scope, std::string_view name) {
  return analyzer_->lookUp(scope, name);
}

const Symbol* Workspace::definitionOf(const Symbol& symbol) {
  const Symbol* definition = analyzer_->follow(symbol).symbol;
  if (const Class* cls = analyzer_->classOfSymbol(definition)) analyzer_->instanceOf(*cls);
  return definition;
}

const Symbol* Workspace::findMember(const Class& cls, std::string_view name) {
  analyzer_->instanceOf(cls);
  return inference::Analyzer::findMember(cls, name);
}

std::vector<Field> Workspace::fieldsOf(const Class& cls) { return analyzer_->fieldsOf(cls); }
std::vector<Completion> Workspace::namesIn(const Scope& scope) { return analyzer_->namesIn(scope); }
std::vector<Completion> Workspace::membersOf(TypeRef type) { return analyzer_->membersOf(type); }

TypeRef Workspace::memberType(TypeRef type, const std::string& name) {
  Types found;
  for (TypeRef each : type->members())
    if (TypeRef member = analyzer_->member(each, name).type) found.push_back(member);
  return found.empty() ? nullptr : unite(found);
}

TypeRef Workspace::itemType(TypeRef iterable) { return analyzer_->itemsOfAny(iterable); }
TypeRef Workspace::unknown() { return analyzer_->unknown; }
TypeRef Workspace::none() { return analyzer_->none; }
TypeRef Workspace::instance(const std::string& fullName, Types arguments) {
  return analyzer_->named(fullName, std::move(arguments));
}
TypeRef Workspace::instance(const Class& cls, Types arguments) {
  return analyzer_->instanceOf(cls, std::move(arguments));
}
TypeRef Workspace::tuple(Types items) { return analyzer_->tuple(std::move(items)); }
TypeRef Workspace::unite(const Types& types) { return analyzer_->unite(types); }
TypeRef Workspace::widen(TypeRef type) { return analyzer_->widen(type); }
bool Workspace::isAssignable(TypeRef source, TypeRef target) {
  return analyzer_->isAssignable(source, target);
}
std::string Workspace::describe(TypeRef type) { return inference::describe(type); }

std::optional<Annotation> Workspace::annotationFor(TypeRef type, const Module& module) {
  return inference::annotationFor(*analyzer_, type, module);
}

void Workspace::assume(Node place, TypeRef type) {
  if (type)
    analyzer_->assumptions[place] = type;
  else
    analyzer_->assumptions.erase(place);
}

void Workspace::reanalyze() { analyzer_->forgetInferences(); }

} // namespace hasten::check
