// One walk records where names are bound and used; then each use is resolved, which fills in the closures.
// CPython has already compiled the file, so its scoping errors need no checks here.
#include "syntax/scopes.h"

#include "support/limits.h"

#include <algorithm>

namespace hasten::syntax {

std::string Scope::mangle(std::string name) const {
  size_t start = className.find_first_not_of('_');
  if (start == std::string::npos || !name.starts_with("__") || name.ends_with("__") ||
      name.find('.') != std::string::npos)
    return name;
  return "_" + className.substr(start) + name;
}

const Scope* Scope::owner(const std::string& name) const {
  for (const Scope* scope = this; scope->kind != Kind::Module; scope = scope->parent) {
    if (scope != this && scope->kind == Kind::Class) {
      if (name == "__class__") return scope;
      continue;
    }
    if (scope->declaredGlobal.contains(name)) return nullptr;
    if (scope->bound.contains(name) && !scope->declaredNonlocal.contains(name)) return scope;
  }
  return nullptr;
}

std::string Scope::name() const {
  if (kind == Kind::Annotations) return "__annotate__";
  if (kind == Kind::TypeParameters) {
    std::string defined = node.is(syntax::Kind::TypeAlias) ? node["name"].name("id") : node.name("name");
    return node.typeParameters().empty() ? defined : "<generic parameters of " + defined + ">";
  }
  switch (node.kind()) {
  case syntax::Kind::FunctionDef:
  case syntax::Kind::AsyncFunctionDef:
  case syntax::Kind::ClassDef: return node.name("name");
  case syntax::Kind::Lambda: return "<lambda>";
  case syntax::Kind::ListComp: return "<listcomp>";
  case syntax::Kind::SetComp: return "<setcomp>";
  case syntax::Kind::DictComp: return "<dictcomp>";
  case syntax::Kind::GeneratorExp: return "<genexpr>";
  default: return "<module>";
  }
}

std::string nameBoundBy(Node alias) {
  std::string name = alias.name("asname");
  if (name.empty()) name = alias.name("name");
  return name.substr(0, name.find('.'));
}

class ScopeBuilder {
public:
  ScopeBuilder(Scopes& scopes, bool postponesAnnotations)
      : scopes_(scopes), postponesAnnotations_(postponesAnnotations) {}

  void build(Node root) {
    scope_ = &scopes_.all.emplace_back();
    if (root.is(Kind::Module)) {
      scope_->node = root;
      if (docstringOf(root.list("body"))) use("__doc__", Access::Write, 1);
      visitBody(root);
    } else {
      visit(root);
    }
    for (const Use& use : uses_) resolve(use);
  }

private:
  enum class Access : uint8_t { Read, Write, Delete, Mention };
  struct Use {
    Scope* scope;
    std::string name;
    Access access;
    int line;
  };

  static Scope& hostOf(Scope* scope) { return const_cast<Scope&>(scope->host()); }

  void resolve(const Use& use) {
    const Scope* owner = use.scope->owner(use.name);
    // A class body reads the global until it has bound its own name.
    if (use.access == Access::Read && (!owner || owner->kind == Scope::Kind::Class))
      hostOf(use.scope).globalsRead.insert(use.name);
    if (use.access == Access::Write || use.access == Access::Delete)
      ++(owner ? const_cast<Scope&>(*owner) : scopes_.all.front()).bindings[use.name];
    if (!owner) {
      if (use.access == Access::Read || use.access == Access::Mention) return;
      hostOf(use.scope).globalsWritten.insert(use.name);
      scopes_.globalLines.try_emplace(use.name, use.line);
      if (use.access == Access::Delete) scopes_.deletedGlobals.insert(use.name);
      return;
    }
    bool captured = false;
    Scope* scope = use.scope;
    for (; scope != owner; scope = scope->parent) {
      if (scope->kind == Scope::Kind::Comprehension) continue;
      scope->free[use.name] = owner;
      captured = true;
    }
    if (captured) scope->captured.insert(use.name);
    if (use.access == Access::Delete) scope->deleted.insert(use.name);
  }

  void use(const std::string& name, Access access, int line = 0) {
    uses_.push_back({scope_, scope_->mangle(name), access, line});
  }

  void bind(const std::string& name, Node where, Access access = Access::Write) {
    if (name.empty()) return;
    scope_->bound.insert(scope_->mangle(name));
    use(name, access, where.span().line);
  }

  void open(Scope::Kind kind, Node node) {
    scope_ = &scopes_.all.emplace_back(Scope{kind, node, scope_, scope_->className});
    scopes_.opened_[node] = scope_;
  }

  void visitAll(const Nodes& nodes) {
    for (Node node : nodes) visit(node);
  }

  void visitBody(Node owner) {
    Nodes body = owner.list("body");
    if (docstringOf(body)) body.erase(body.begin());
    visitAll(body);
  }

  void visitAnnotation(Node annotation) {
    if (!postponesAnnotations_) visit(annotation);
  }

  /// Visits the annotations of a function or of the module. Those in a class or a generic definition count as
  /// that scope's own, since it stays bytecode as they do.
  void visitAnnotations(Node owner, const Nodes& annotations) {
    Scope* outer = scope_;
    if (kDefersAnnotations && outer->kind != Scope::Kind::Class &&
        outer->kind != Scope::Kind::TypeParameters) {
      Scope*& own = scopes_.annotations_[owner];
      if (!own)
        own = &scopes_.all.emplace_back(
            Scope{Scope::Kind::Annotations, annotations[0], outer, outer->className});
      if (owner != outer->node) own->node = owner;
      scope_ = own;
    }
    for (Node annotation : annotations) visitAnnotation(annotation);
    scope_ = outer;
  }

  void openTypeParameters(Node definition) {
    Nodes parameters = definition.typeParameters();
    if (parameters.empty() && !definition.is(Kind::TypeAlias)) return;
    open(Scope::Kind::TypeParameters, definition);
    for (Node parameter : parameters) bind(parameter.name("name"), parameter);
    visitAll(parameters);
  }

  void visitFunction(Node node) {
    Scope* outer = scope_;
    bool isLambda = node.is(Kind::Lambda);
    Nodes parameters = parametersOf(node);
    visitAll(node["args"].list("defaults"));
    visitAll(node["args"].list("kw_defaults"));
    if (!isLambda) {
      bind(node.name("name"), node);
      visitAll(node.list("decorator_list"));
      openTypeParameters(node);
      Nodes annotations;
      for (Node parameter : parameters) annotations.push_back(parameter["annotation"]);
      annotations.push_back(node["returns"]);
      std::erase(annotations, Node());
      if (!annotations.empty()) visitAnnotations(node, annotations);
    }
    open(isLambda ? Scope::Kind::Lambda : Scope::Kind::Function, node);
    scope_->suspends = scope_->awaits = node.is(Kind::AsyncFunctionDef);
    for (Node parameter : parameters) bind(parameter.name("arg"), parameter);
    isLambda ? visit(node["body"]) : visitBody(node);
    scope_ = outer;
  }

  void visitClass(Node node) {
    Scope* outer = scope_;
    bind(node.name("name"), node);
    visitAll(node.list("decorator_list"));
    openTypeParameters(node);
    visitAll(node.list("bases"));
    visitAll(node.list("keywords"));
    open(Scope::Kind::Class, node);
    scope_->className = node.name("name");
    scope_->globalsRead.insert("__name__");
    visitBody(node);
    scope_ = outer;
  }

  void visitComprehension(Node node) {
    Nodes clauses = node.list("generators");
    visit(clauses[0]["iter"]);
    open(node.is(Kind::GeneratorExp) ? Scope::Kind::Generator : Scope::Kind::Comprehension, node);
    for (Node clause : clauses) {
      if (clause.value("is_async").isTrue()) hostOf(scope_).suspends = hostOf(scope_).awaits = true;
      visit(clause["target"]);
      if (clause != clauses[0]) visit(clause["iter"]);
      visitAll(clause.list("ifs"));
    }
    visitAll(node.is(Kind::DictComp) ? Nodes{node["key"], node["value"]} : Nodes{node["elt"]});
    scope_ = scope_->parent;
  }

  void visitWalrus(Node node) {
    visit(node["value"]);
    Scope* target = scope_;
    while (target->kind == Scope::Kind::Comprehension || target->kind == Scope::Kind::Generator)
      target = target->parent;
    std::string name = node["target"].name("id");
    target->bound.insert(scope_->mangle(name));
    use(name, Access::Write, node.span().line);
  }

  /// `node` is a Name or an Attribute. `lookedUp` is an attribute that `getattr` or `hasattr` reads from it.
  void visitReference(Node node, Node call = {}, Node lookedUp = {}) {
    Reference reference{scope_, {}, node, call, !node["ctx"].is(Kind::Load)};
    if (lookedUp) reference.path.push_back(lookedUp.name("value"));
    Node base = node;
    for (; base.is(Kind::Attribute); base = base["value"]) {
      reference.path.push_back(scope_->mangle(base.name("attr")));
      scopes_.attributes.push_back(base);
    }
    if (!base.is(Kind::Name)) return visit(base);

    std::string name = base.name("id");
    if (Node context = base["ctx"]; context.is(Kind::Load))
      use(name, Access::Read);
    else
      bind(name, base, context.is(Kind::Del) ? Access::Delete : Access::Write);
    if (name == "super" && base["ctx"].is(Kind::Load) && scope_->kind != Scope::Kind::Class)
      use("__class__", Access::Mention);
    reference.path.push_back(scope_->mangle(name));
    std::ranges::reverse(reference.path);
    scopes_.references.push_back(std::move(reference));
  }

  void visitCall(Node node) {
    Node callee = node["func"];
    Nodes arguments = node.list("args");
    callee.is(Kind::Name, Kind::Attribute) ? visitReference(callee, node) : visit(callee);
    if (callee.is(Kind::Attribute)) scopes_.methodCalls.push_back({scope_, node});
    std::string name = callee.is(Kind::Name) ? callee.name("id") : "";
    if ((name == "getattr" || name == "hasattr") && arguments.size() >= 2 &&
        arguments[0].is(Kind::Name, Kind::Attribute) && arguments[1].isString()) {
      visitReference(arguments[0], {}, arguments[1]);
      arguments.erase(arguments.begin());
    }
    visitAll(arguments);
    visitAll(node.list("keywords"));
  }

  void visitComparison(Node node) {
    Nodes parts = node.children();
    auto isModuleName = [](Node part) { return part.is(Kind::Name) && part.name("id") == "__name__"; };
    if (std::ranges::any_of(parts, isModuleName)) std::erase_if(parts, [](Node n) { return n.isString(); });
    visitAll(parts);
  }

  void visitImport(Node node) {
    scopes_.imports.push_back({scope_, node});
    for (Node alias : node.list("names")) {
      std::string name = alias.name("name");
      if (name == "*") continue;
      bind(nameBoundBy(alias), node);
      if (scope_->kind == Scope::Kind::Module) scopes_.importedGlobals.insert(nameBoundBy(alias));
    }
  }

  void visitAnnotatedAssignment(Node node) {
    Node target = node["target"];
    bool isSimple = node.value("simple").isTrue();
    if (node["value"] || !target.is(Kind::Name))
      visit(target);
    else if (isSimple)
      scope_->bound.insert(scope_->mangle(target.name("id")));
    const bool isGlobal = isSimple && scope_->kind == Scope::Kind::Module;
    if (!kDefersAnnotations || postponesAnnotations_ || scope_->kind == Scope::Kind::Class) {
      if (isGlobal) use("__annotations__", Access::Read);
      visitAnnotation(node["annotation"]);
    } else if (isGlobal) {
      visitAnnotations(scope_->node, {node["annotation"]});
    }
    visit(node["value"]);
  }

  void visitAugmentedAssignment(Node node) {
    Node target = node["target"];
    if (target.is(Kind::Name)) use(target.name("id"), Access::Read);
    visitAll(node.children());
  }

  void visitDeclaration(Node node) {
    for (const std::string& name : node.value("names").texts()) {
      (node.is(Kind::Global) ? scope_->declaredGlobal : scope_->declaredNonlocal)
          .insert(scope_->mangle(name));
      use(name, Access::Mention);
    }
  }

  void visitTypeAlias(Node node) {
    visit(node["name"]);
    openTypeParameters(node);
    visit(node["value"]);
    scope_ = scope_->parent;
  }

  void visit(Node node) {
    if (!node) return;
    if (++depth_ > limits::kDeepestInFile && PyObject_HasAttrString(node.object().get(), "lineno"))
      throw NestedTooDeeply{node.span().line};
    dispatch(node);
    --depth_;
  }

  void dispatch(Node node) {
    switch (node.kind()) {
    case Kind::FunctionDef:
    case Kind::AsyncFunctionDef:
    case Kind::Lambda: return visitFunction(node);
    case Kind::ClassDef: return visitClass(node);
    case Kind::TypeAlias: return visitTypeAlias(node);
    case Kind::ListComp:
    case Kind::SetComp:
    case Kind::DictComp:
    case Kind::GeneratorExp: return visitComprehension(node);
    case Kind::NamedExpr: return visitWalrus(node);
    case Kind::Name:
    case Kind::Attribute: return visitReference(node);
    case Kind::Call: return visitCall(node);
    case Kind::Compare: return visitComparison(node);
    case Kind::Import:
    case Kind::ImportFrom: return visitImport(node);
    case Kind::AnnAssign: return visitAnnotatedAssignment(node);
    case Kind::AugAssign: return visitAugmentedAssignment(node);
    case Kind::Global:
    case Kind::Nonlocal: return visitDeclaration(node);
    case Kind::Yield:
    case Kind::YieldFrom: hostOf(scope_).suspends = hostOf(scope_).yields = true; break;
    case Kind::Await: hostOf(scope_).suspends = hostOf(scope_).awaits = true; break;
    case Kind::ExceptHandler: bind(node.name("name"), node, Access::Delete); break;
    case Kind::MatchAs:
    case Kind::MatchStar: bind(node.name("name"), node); break;
    case Kind::MatchMapping: bind(node.name("rest"), node); break;
    case Kind::Set: scopes_.setDisplays.push_back(node); break;
    case Kind::Constant:
      if (node.isString()) scopes_.strings.push_back(node);
      break;
    default: break;
    }
    visitAll(node.children());
  }

  Scopes& scopes_;
  bool postponesAnnotations_;
  Scope* scope_ = nullptr;
  std::vector<Use> uses_;
  int depth_ = 0;
};

Scopes::Scopes(Node root, bool postponesAnnotations) {
  ScopeBuilder(*this, postponesAnnotations).build(root);
}

} // namespace hasten::syntax
