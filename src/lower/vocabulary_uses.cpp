#include "lower/vocabulary_uses.h"

#include "lower/directives.h"
#include "lower/foreign_stubs.h"
#include "lower/ufuncs.h"
#include "syntax/vocabulary.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Nodes;
using syntax::Scope;
using Fidelity = TypeForm::Fidelity;

constexpr std::string_view kParallelRange = "hasten.parallel.range";

/// These read the annotations of a dataclass, and the last two make instances of what they find there.
constexpr std::string_view kFieldReaders[] = {"hasten.check", "hasten.input", "hasten.Vec"};

const Scope& scopeAround(const Scope& definition) {
  return definition.parent->kind == Scope::Kind::TypeParameters ? *definition.parent->parent
                                                                : *definition.parent;
}

/// True if the call cannot be `Vec[T](n)`, which needs all of T for its zeros.
bool needsOnlyConversions(std::string_view head, Node call) {
  const Nodes arguments = call.list("args");
  return isCollection(head) && (head != "Vec" || arguments.empty() ||
                                arguments[0].is(Kind::List, Kind::Tuple, Kind::ListComp, Kind::GeneratorExp));
}

/// What an argument is to be tested for, as an annotation. Empty if it is no number.
std::string plainNumberOf(const std::string& form) {
  const std::string_view head = headOfForm(form);
  if (head == "range" || head == "length") return plainNumberOf(argumentsOfForm(form).front());
  if (head == "int" || head == "width") return "int";
  return head == "float" || head == "single" ? "float" : "";
}

} // namespace

class VocabularyUses::Finder {
public:
  VocabularyUses& uses;
  Program& program;
  const syntax::Project& project;
  const syntax::ProjectModule& module;
  const syntax::Meanings& meanings;
  const TypeExpressions& types;
  const ScopeIds& ids;
  TypeForms forms{meanings, &program, &ids};
  std::map<Node, const Scope*> scopes;

  void run() {
    for (const syntax::Reference& reference : module.file->scopes->references)
      scopes[reference.node] = reference.scope;
    for (const Scope& scope : module.file->scopes->all)
      if (scope.kind == Scope::Kind::Function || scope.kind == Scope::Kind::Class) readDefinition(scope);
    visit(module.file->root(), {});
    for (const Scope& scope : module.file->scopes->all)
      if (scope.kind == Scope::Kind::Function || scope.kind == Scope::Kind::Module)
        for (const Node statement : scope.node.list("body")) findParallelLoops(scope, statement);
  }

private:
  /// The name of the function whose result a loop goes through.
  std::string sourceOf(const Scope& scope, Node loop) const {
    if (!loop.is(Kind::For) || !loop["iter"].is(Kind::Call)) return "";
    const Node function = loop["iter"]["func"];
    const std::string imported = syntax::importedVocabulary(project, module, scope, function);
    return imported.empty() ? meanings.of(module, scope, function).libraryName() : imported;
  }

  bool hasMarkedLoop(const Scope& scope, Node node) const {
    return sourceOf(scope, node) == kParallelRange ||
           std::ranges::any_of(node.children(), [&](Node child) { return hasMarkedLoop(scope, child); });
  }

  /// Only the outermost loop that can be split is.
  void findParallelLoops(const Scope& scope, Node node) {
    if (node.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef)) return;
    SourceFunction& function = program.functions[ids.at(&scope)];
    const std::string source = sourceOf(scope, node);
    if (source == kParallelRange ||
        (source == "builtins.range" && function.splitsLoops && !hasMarkedLoop(scope, node))) {
      LoopSplit split = planSplit(scope, node, function.parallelLoops.emplace_back());
      split.number = function.parallelLoops.size() - 1;
      split.reassociates = function.directives.fastmath;
      if (function.parallelLoops.back().obstacle.empty())
        return uses.splits_.emplace(node, std::move(split)), void();
    }
    for (const Node child : node.children()) findParallelLoops(scope, child);
  }

  void readDefinition(const Scope& scope) {
    const Scope& outer = scopeAround(scope);
    SourceFunction& function = program.functions[ids.at(&scope)];
    for (const Node decorator : scope.node.list("decorator_list")) {
      if (lower::isDirective(meanings, module, outer, decorator)) uses.directives_.insert(decorator);
      applyDirective(function, project, meanings, module, outer, decorator);
    }
    if (scope.kind == Scope::Kind::Class) return;
    if (program.modules[function.module].exposure == Exposure::Closed &&
        std::ranges::all_of(function.parameters, isPositional))
      function.foreign = describeStub(program, meanings, module, scope.node);
    if (function.foreign && program.isStandalone)
      uses.linked_.insert(scope.node.list("decorator_list").front());
    if (const Node decorator = ufuncDecoratorOf(module, scope)) {
      function.ufunc = describeUfunc(meanings, module, scope);
      function.forcesNative = true;
      if (program.linksUfuncs) uses.linked_.insert(decorator);
    }
    for (auto [parameter, node] : llvm::zip(function.parameters, syntax::parametersOf(scope.node))) {
      const auto form =
          node["annotation"] ? forms.of(module, *scope.parent, node["annotation"]) : std::nullopt;
      if (form && !plainNumberOf(form->text).empty()) parameter.annotation = plainNumberOf(form->text);
    }
  }

  /// `call` is the one that calls `node`, if any does.
  void visit(Node node, Node call) {
    if (types.contains(node) ||
        ((node.is(Kind::Subscript) || (call && node.is(Kind::Name))) && claim(node, call)))
      return;
    for (const Node child : node.children())
      visit(child, node.is(Kind::Call) && child == node["func"] ? node : Node());
  }

  bool claim(Node node, Node call) {
    const Node generic = node.is(Kind::Subscript) ? node["value"] : node;
    const auto scope = scopes.find(generic);
    if (scope == scopes.end() || !node["ctx"].is(Kind::Load)) return false;
    const syntax::Meaning meaning = meanings.of(module, *scope->second, generic);
    const bool isAlias = generic == node && meaning.statement.is(Kind::Assign, Kind::AnnAssign);
    if (!isAlias && (generic == node || !meaning.libraryName().starts_with("hasten."))) return false;

    forms.namesInFields.clear();
    const std::optional<TypeForm> form = forms.of(module, *scope->second, node);
    const bool isCallable = form && (isCollection(form->head()) || isTypedFunction(form->head()));
    const bool isEmpty = isCallable && call && needsOnlyConversions(form->head(), call);
    const Fidelity needed = isEmpty ? Fidelity::Conversions : call ? Fidelity::Behaviour : Fidelity::Exact;
    const bool isClaimed = isCallable && form->fidelity >= needed;
    if (isClaimed) uses.names_[node] = "hasten." + form->text;

    const std::string name = isCallable ? "hasten." + std::string(form->head()) : meaning.libraryName();
    if (!isEmpty && llvm::is_contained(kFieldReaders, name)) exposeFields(form, isClaimed);
    return isClaimed;
  }

  /// For when CPython reads the annotations of the classes in a form.
  void exposeFields(const std::optional<TypeForm>& form, bool isClaimed) {
    const bool isPartial = !form || form->text.find('?') != std::string::npos;
    if ((!form || form->head() != "check") &&
        (isPartial || (!isClaimed && classesInForm(form->text).size() > 1)))
      program.listsSubclasses = true;
    if (isClaimed && !isPartial && form->head() == "check") return;
    for (const auto& [home, name] : forms.namesInFields)
      if (home->file->postponesAnnotations)
        program.modules[program.functions[ids.at(&home->file->scopes->module())].module].rebound.insert(name);
  }
};

VocabularyUses::VocabularyUses(Program& program, const syntax::Project& project,
                               const syntax::Meanings& meanings, const TypeExpressions& types,
                               const ScopeIds& ids) {
  for (const syntax::ProjectModule& module : project.modules)
    Finder{*this, program, project, module, meanings, types, ids}.run();
}

} // namespace hasten::lower
