#include "check/inference/binder.h"

#include "check/inference/trees.h"
#include "syntax/scopes.h"

namespace hasten::check::inference {
namespace {

constexpr int kDeepestBinding = 1000;

class Binder {
public:
  explicit Binder(Module& module) : module_(module) {}

  void run() {
    scope_ = &module_.scopes.emplace_back(Scope{.node = module_.root(), .module = &module_});
    visitAll(module_.root().list("body"));
    // These wait until their scopes have all of their own names, so that those come first.
    for (auto& [name, declaration] : shared_) declareShared(name, declaration);
    for (auto& [scope, declaration] : attributes_) {
      const std::string name = declaration.node.name("attr");
      const bool isNew = !scope->find(name);
      add(*scope, name, declaration).isInstanceAttribute |= isNew;
    }
  }

private:
  using Sort = Declaration::Kind;

  /// The binder owns every scope while it runs.
  static Scope& owned(const Scope* scope) { return *const_cast<Scope*>(scope); }

  Symbol& add(Scope& scope, const std::string& name, const Declaration& declaration) {
    Symbol& symbol = scope.symbols[name];
    symbol.name = name;
    symbol.scope = &scope;
    symbol.declarations.push_back(declaration);
    module_.bound[declaration.node] = &symbol;
    return symbol;
  }

  const Symbol* declare(const std::string& name, Sort kind, Node node, Node annotation = {},
                        Node value = {}) {
    const Declaration declaration{kind, node, statement_, annotation, value, scope_};
    if (name == "__all__" && !scope_->parent) module_.exportStatements.push_back(statement_);
    if (!scope_->globals.contains(name) && !scope_->nonlocals.contains(name))
      return &add(*scope_, name, declaration);
    shared_.emplace_back(name, declaration);
    return nullptr;
  }

  void declareShared(const std::string& name, const Declaration& declaration) {
    const Scope* home = declaration.scope;
    const bool isGlobal = home->globals.contains(name);
    while (home->parent && (isGlobal || home->kind != Scope::Kind::Function || !home->find(name)))
      home = home->parent;
    add(owned(home), name, declaration).isShared = true;
  }

  Scope& open(Scope::Kind kind, Node node) {
    scope_ =
        &module_.scopes.emplace_back(Scope{.kind = kind, .node = node, .parent = scope_, .module = &module_});
    module_.opened[node] = scope_;
    return *scope_;
  }

  void openTypeParameters(Node definition) {
    const Nodes parameters = definition.typeParameters();
    if (parameters.empty()) return;
    open(Scope::Kind::TypeParameters, definition);
    for (Node parameter : parameters) declare(parameter.name("name"), Sort::TypeParameter, parameter);
  }

  /// The class of which `expression` is the `self` or `cls` of a method.
  const Class* selfClass(Node expression) const {
    if (!expression.is(Kind::Name)) return nullptr;
    const std::string name = expression.name("id");
    for (const Scope* scope = scope_; scope; scope = scope->parent) {
      const Symbol* symbol = scope->find(name);
      if (!symbol) continue;
      const Function* method = scope->function;
      if (!method || !method->owner) return nullptr;
      if (method->name == "__new__") return method->owner;
      const Nodes parameters = syntax::parametersOf(method->node);
      const bool isFirst = !parameters.empty() && parameters[0] == symbol->declarations[0].node;
      return isFirst && method->role != Function::Role::Static ? method->owner : nullptr;
    }
    return nullptr;
  }

  void noteFiller(Node container) {
    if (container.is(Kind::Name, Kind::Attribute)) module_.fillers[lastName(container)].insert(scope_);
  }

  void bindTarget(Node target, Node annotation = {}, Node value = {}) {
    if (target.is(Kind::Name)) {
      declare(target.name("id"), Sort::Variable, target, annotation, value);
    } else if (target.is(Kind::Tuple, Kind::List)) {
      for (Node item : target.list("elts")) bindTarget(item);
    } else if (target.is(Kind::Starred)) {
      bindTarget(target["value"]);
    } else if (target.is(Kind::Attribute)) {
      if (const Class* cls = selfClass(target["value"]))
        attributes_.push_back(
            {&owned(cls->scope), {Sort::Variable, target, statement_, annotation, value, scope_}});
      else
        module_.foreignAttributes.insert(target.name("attr"));
      visit(target);
    } else {
      if (target.is(Kind::Subscript)) noteFiller(target["value"]);
      visit(target);
    }
  }

  void bindParameters(Node function) {
    for (Node parameter : syntax::parametersOf(function))
      declare(parameter.name("arg"), Sort::Parameter, parameter, parameter["annotation"]);
  }

  void visitDefaults(Node function) {
    if (module_.isStub) return;
    visitAll(function["args"].list("defaults"));
    visitAll(function["args"].list("kw_defaults"));
  }

  void bindFunction(Node node) {
    Function& function = module_.functions.emplace_back(Function{.name = node.name("name"),
                                                                 .node = node,
                                                                 .owner = scope_->cls,
                                                                 .isAsync = node.is(Kind::AsyncFunctionDef)});
    if (function.owner && function.name == "__new__") function.role = Function::Role::Static;
    if (isOneOf(function.name, "__init_subclass__ __class_getitem__")) function.role = Function::Role::Class;
    for (Node decorator : node.list("decorator_list")) {
      const std::string name = lastName(decorator);
      if (name == "overload") function.isOverload = true;
      if (name == "staticmethod") function.role = Function::Role::Static;
      if (name == "classmethod") function.role = Function::Role::Class;
      if (function.owner &&
          (name.ends_with("property") || isOneOf(name, "_magic_enum_attr DynamicClassAttribute")))
        function.role = Function::Role::Property;
      if (function.owner && isOneOf(name, "setter deleter getter")) function.role = Function::Role::Accessor;
      visit(decorator);
    }
    visitDefaults(node);
    function.symbol = declare(function.name, Sort::Function, node);
    Scope* outer = scope_;
    openTypeParameters(node);
    function.scope = &open(Scope::Kind::Function, node);
    scope_->function = &function;
    if (!module_.isStub) {
      bindParameters(node);
      visitAll(node.list("body"));
    }
    scope_ = outer;
  }

  void bindClass(Node node) {
    Class& cls = module_.classes.emplace_back(Class{.name = node.name("name"), .node = node});
    for (const char* field : {"decorator_list", "bases", "keywords"}) visitAll(node.list(field));
    for (Node decorator : node.list("decorator_list")) module_.isOpen |= lastName(decorator) == "global_enum";
    cls.symbol = declare(cls.name, Sort::Class, node);
    cls.fullName = cls.symbol ? cls.symbol->fullName() : module_.name + "." + cls.name;
    Scope* outer = scope_;
    openTypeParameters(node);
    cls.scope = &open(Scope::Kind::Class, node);
    scope_->cls = &cls;
    visitAll(node.list("body"));
    scope_ = outer;
  }

  void bindComprehension(Node node) {
    const Nodes clauses = node.list("generators");
    visit(clauses[0]["iter"]);
    Scope* outer = scope_;
    open(Scope::Kind::Comprehension, node);
    for (Node clause : clauses) {
      bindTarget(clause["target"]);
      if (clause != clauses[0]) visit(clause["iter"]);
      visitAll(clause.list("ifs"));
    }
    if (node.is(Kind::DictComp)) visit(node["key"]);
    visit(node[node.is(Kind::DictComp) ? "value" : "elt"]);
    scope_ = outer;
  }

  void noteAbsent(Nodes pending) {
    while (!pending.empty()) {
      const Node node = pending.back();
      pending.pop_back();
      if (node.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef)) {
        module_.absentNames.insert(node.name("name"));
      } else if (node.is(Kind::Import, Kind::ImportFrom)) {
        for (Node alias : node.list("names")) module_.absentNames.insert(syntax::nameBoundBy(alias));
      } else if (node.is(Kind::Name, Kind::Attribute)) {
        if (node["ctx"].is(Kind::Store)) module_.absentNames.insert(lastName(node));
      } else {
        std::ranges::copy(node.children(), std::back_inserter(pending));
      }
    }
  }

  /// Notes the calls that make names or attributes which no statement binds.
  void noteCall(Node call) {
    const Node callee = call["func"];
    const std::string name = lastName(callee);
    if (callee.is(Kind::Attribute) && isOneOf(name, kFillingMethods)) {
      noteFiller(callee["value"]);
      if (spell(callee["value"]) == "__all__") module_.exportStatements.push_back(statement_);
    }
    if (isOneOf(name, "globals exec _convert_") || (!scope_->parent && isOneOf(name, "vars locals")))
      module_.isOpen = true;
    if (!isOneOf(name, "setattr hasattr __setattr__ vars")) return;
    const Nodes arguments = call.list("args");
    if (arguments.size() > 1 && arguments[1].isString()) {
      module_.foreignAttributes.insert(*stringValue(arguments[1]));
    } else if (!arguments.empty() && name != "hasattr") {
      if (const Class* cls = selfClass(arguments[0]))
        cls->isOpen = true;
      else if (name != "vars")
        module_.foreignAttributes.insert("*");
    }
  }

  void visitAll(const Nodes& nodes) {
    for (Node node : nodes) visit(node);
  }

  void visit(Node node) {
    if (!node || node.is(Kind::Name, Kind::Constant, Kind::Load)) return;
    if (depth_ > kDeepestBinding) {
      module_.isOpen = true;
      return;
    }
    const Node outer = statement_;
    if (node.kind() > Kind::Module && node.kind() <= Kind::Continue) statement_ = node;
    ++depth_;
    if (!module_.isStub || statement_ == node) dispatch(node);
    --depth_;
    statement_ = outer;
  }

  void dispatch(Node node) {
    switch (node.kind()) {
    case Kind::FunctionDef:
    case Kind::AsyncFunctionDef: return bindFunction(node);
    case Kind::ClassDef: return bindClass(node);
    case Kind::ListComp:
    case Kind::SetComp:
    case Kind::DictComp:
    case Kind::GeneratorExp: return bindComprehension(node);
    case Kind::Lambda: {
      visitDefaults(node);
      Scope* outer = scope_;
      open(Scope::Kind::Lambda, node);
      bindParameters(node);
      visit(node["body"]);
      scope_ = outer;
      return;
    }
    case Kind::Assign:
      visit(node["value"]);
      for (Node target : node.list("targets")) bindTarget(target, {}, node["value"]);
      return;
    case Kind::AnnAssign:
      visit(node["value"]);
      return bindTarget(node["target"], node["annotation"], node["value"]);
    case Kind::AugAssign: visit(node["value"]); return bindTarget(node["target"]);
    case Kind::NamedExpr: {
      visit(node["value"]);
      Scope* inner = scope_;
      while (scope_->kind == Scope::Kind::Comprehension) scope_ = &owned(scope_->parent);
      bindTarget(node["target"]);
      scope_ = inner;
      return;
    }
    case Kind::TypeAlias: {
      declare(node["name"].name("id"), Sort::Alias, node["name"], {}, node["value"]);
      Scope* outer = scope_;
      openTypeParameters(node);
      scope_ = outer;
      return;
    }
    case Kind::For:
    case Kind::AsyncFor: bindTarget(node["target"]); break;
    case Kind::With:
    case Kind::AsyncWith:
      for (Node item : node.list("items")) bindTarget(item["optional_vars"]);
      break;
    case Kind::If:
      if (const auto truth = staticTruth(node["test"])) {
        noteAbsent(node.list(*truth ? "orelse" : "body"));
        visit(node["test"]);
        return visitAll(node.list(*truth ? "body" : "orelse"));
      }
      break;
    case Kind::Import:
    case Kind::ImportFrom:
      for (Node alias : node.list("names")) {
        if (alias.name("name") == "*")
          module_.starImports.push_back(node);
        else
          declare(syntax::nameBoundBy(alias), node.is(Kind::Import) ? Sort::Import : Sort::ImportFrom, alias);
      }
      return;
    case Kind::Global:
    case Kind::Nonlocal:
      if (!scope_->parent) return;
      for (std::string& name : node.value("names").texts())
        (node.is(Kind::Global) ? scope_->globals : scope_->nonlocals).insert(std::move(name));
      return;
    case Kind::ExceptHandler:
    case Kind::MatchAs:
    case Kind::MatchStar:
    case Kind::MatchMapping:
      if (const std::string name = node.name(node.is(Kind::MatchMapping) ? "rest" : "name"); !name.empty())
        declare(name, Sort::Variable, node);
      break;
    case Kind::MatchSingleton: return;
    case Kind::Yield:
    case Kind::YieldFrom:
      if (scope_->function) const_cast<Function*>(scope_->function)->isGenerator = true;
      break;
    case Kind::Call: noteCall(node); break;
    case Kind::Attribute:
      if (node.name("attr") == "__dict__")
        if (const Class* cls = selfClass(node["value"])) cls->isOpen = true;
      return visit(node["value"]);
    default: break;
    }
    visitAll(node.children());
  }

  Module& module_;
  Scope* scope_ = nullptr;
  Node statement_;
  int depth_ = 0;
  std::vector<std::pair<std::string, Declaration>> shared_;
  std::vector<std::pair<Scope*, Declaration>> attributes_;
};

} // namespace

void bindNames(Module& module) { Binder(module).run(); }

} // namespace hasten::check::inference
