// Puts in place of each outside name what it is bound to. What is wrong becomes a call that is refused only
// if it is reached.

#include "extract/extractor.h"
#include "support/refusal.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hasten::extract {
namespace {

class Closer {
public:
  Closer(Extractor& extractor, Node definition, Object function)
      : extractor_(extractor), function_(std::move(function)), scopes_(definition, true),
        scope_(&scopes_.module()) {}

  void root(Node definition) {
    const Node parameters = definition["args"];
    const auto given = [&](const Object& value) {
      return extractor_.expressionFor({value, {}, "a default argument"}, definition.span());
    };
    // The function is the holder of its defaults.
    std::vector<Object> defaults, keywordDefaults;
    if (const Object live = function_["__defaults__"]; live.get() != Py_None) {
      extractor_.assume({live, function_, "__defaults__"});
      for (const Object& value : live.items()) defaults.push_back(given(value));
    }
    for (const Node parameter : parameters.list("kwonlyargs")) {
      const Object live = function_["__kwdefaults__"], value = syntax::entryOf(live, parameter.name("arg"));
      if (value) {
        extractor_.assume({live, function_, "__kwdefaults__"});
        extractor_.assume({value, live, std::string(parameter.name("arg"))});
      }
      keywordDefaults.push_back(value ? given(value) : Object::none());
    }
    parameters.object().set("defaults", Object::list(defaults));
    parameters.object().set("kw_defaults", Object::list(keywordDefaults));
    definition.object().set("decorator_list", Object::list({}));
    body(definition);
  }

private:
  void body(Node definition) {
    for (const Node parameter : syntax::parametersOf(definition))
      parameter.object().set("annotation", Object::none());
    definition.object().set("returns", Object::none());
    const llvm::SaveAndRestore inside(scope_, &scopes_.openedBy(definition));
    if (syntax::kPythonVersion >= 312) definition.object().set("type_params", Object::list({}));
    std::vector<Object> statements;
    for (const Node statement : definition.list("body")) statements.push_back(rewrite(statement));
    definition.object().set("body", Object::list(statements));
  }

  void children(Node node) {
    syntax::replaceChildren(node, [&](Node child) { return rewrite(child); });
  }

  Object rewrite(Node node) {
    const bool isStatement = node.kind() > Kind::Module && node.kind() <= Kind::Continue;
    try {
      return isStatement ? statement(node) : expression(node);
    } catch (const Refusal& problem) {
      const Span span = node.span();
      const Object call = callAt(".refuse", {constantAt(Object::string(problem.what()), span)}, span);
      return isStatement ? syntax::makeNode("Expr", {call}, span) : call;
    }
  }

  Object statement(Node node) {
    switch (node.kind()) {
    case Kind::FunctionDef:
      if (!node.list("decorator_list").empty())
        throw Refusal("a nested function cannot have a decorator here");
      for (const Node parameter : syntax::parametersOf(node))
        parameter.object().set("annotation", Object::none());
      return children(node["args"]), body(node), node.object();
    case Kind::AsyncFunctionDef:
    case Kind::ClassDef:
    case Kind::Import:
    case Kind::ImportFrom:
    case Kind::With: throw Refusal("this statement needs CPython");
    case Kind::AnnAssign:
      if (!node["value"]) return syntax::statementAt("pass", node.span());
      return syntax::makeNode("Assign", {Object::list({rewrite(node["target"])}), rewrite(node["value"])},
                              node.span());
    default: return children(node), node.object();
    }
  }

  Object expression(Node node) {
    if (const Binding outside = lookUp(node); outside.value) {
      Object made = extractor_.expressionFor(outside, node.span());
      if (!nodeOf(made).is(Kind::Name) || !isLocal(nodeOf(made).name("id"))) return made;
      return dottedName(extractor_.aliasOf(nodeOf(made).name("id")), node.span());
    }
    switch (node.kind()) {
    case Kind::Constant: return node.object();
    case Kind::Call: return call(node);
    case Kind::ListComp:
    case Kind::SetComp:
    case Kind::DictComp:
    case Kind::GeneratorExp: return comprehension(node);
    case Kind::Lambda: {
      children(node["args"]);
      const llvm::SaveAndRestore inside(scope_, &scopes_.openedBy(node));
      return node.object().set("body", rewrite(node["body"])), node.object();
    }
    default: return children(node), node.object();
    }
  }

  Object comprehension(Node node) {
    const Node first = node.list("generators")[0];
    const Object source = rewrite(first["iter"]);
    first.object().set("iter", syntax::expressionAt("0", node.span()));
    const llvm::SaveAndRestore inside(scope_, &scopes_.openedBy(node));
    children(node);
    return first.object().set("iter", source), node.object();
  }

  // `shared[float, 8]()` is `shared("float64", 8)`.
  Object call(Node node) {
    const Object callee = node.value("func");
    const Node subscript = nodeOf(callee);
    const Object generic = subscript.is(Kind::Subscript) ? lookUp(subscript["value"]).value : Object();
    if (!generic || !libraryName(generic).starts_with("hasten.")) return children(node), node.object();
    node.object().set("func", subscript.value("value"));
    children(node);
    std::vector<Object> arguments;
    const Node inside = subscript["slice"];
    for (const Node item : inside.is(Kind::Tuple) ? inside.list("elts") : syntax::Nodes{inside}) {
      const Binding named = lookUp(item);
      const Object dtype = named.value ? glue()["dtype_name"].call({named.value}) : Object();
      if (dtype.isString()) extractor_.assume(named);
      arguments.push_back(dtype.isString() ? constantAt(dtype, item.span()) : rewrite(item));
    }
    llvm::append_range(arguments, node.value("args").items());
    return node.object().set("args", Object::list(arguments)), node.object();
  }

  bool isLocal(const std::string& name) const { return scope_->owner(name) != nullptr; }

  /// It has no value unless the expression names something outside, through modules alone.
  Binding lookUp(Node node) {
    if (!node.is(Kind::Name, Kind::Attribute) || !node["ctx"].is(Kind::Load)) return {};
    if (node.is(Kind::Name)) return isLocal(node.name("id")) ? Binding() : variable(node.name("id"));
    const Binding owner = lookUp(node["value"]);
    if (!owner.value) return {};
    const std::string library = libraryName(owner.value), name = node.name("attr");
    const bool isModule = PyModule_Check(owner.value.get());
    if (!isModule && library != "hasten.native" && library != "hasten.parallel") return {};
    extractor_.assume(owner);
    const Object holder = library.empty() ? owner.value["__dict__"] : Object();
    const Object value = holder ? syntax::entryOf(holder, name) : syntax::attributeOf(owner.value, name);
    if (!value) throw Refusal("`" + owner.name + "` has no attribute `" + name + "`");
    return {value, holder, name};
  }

  Binding variable(const std::string& name) const {
    const std::vector<std::string> free = function_["__code__"]["co_freevars"].texts();
    Binding found{.name = name};
    if (const auto place = llvm::find(free, name); place != free.end()) {
      found.holder = function_["__closure__"].items()[place - free.begin()];
      found.value = syntax::attributeOf(found.holder, "cell_contents");
    } else {
      for (const char* space : {"__builtins__", "__globals__"})
        if (const Object value = syntax::entryOf(function_[space], name))
          found = {value, function_[space], name};
    }
    if (!found.value) throw Refusal("`" + name + "` is not bound to a constant or a function");
    return found;
  }

  Extractor& extractor_;
  const Object function_;
  const syntax::Scopes scopes_;
  const syntax::Scope* scope_;
};

/// Such a statement changes what names mean, whether or not it is reached.
void requireNoOutsideStores(Node definition, const Object& function) {
  const std::vector<std::string> free = function["__code__"]["co_freevars"].texts();
  for (syntax::Nodes pending{definition}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (node.is(Kind::Global, Kind::Nonlocal))
      for (const std::string& name : node.value("names").texts())
        if (node.is(Kind::Global) || llvm::is_contained(free, name))
          throw Refusal("`" + name + "` is outside the function, which therefore cannot assign it");
    llvm::append_range(pending, node.children());
  }
}

} // namespace

void closeDefinition(Extractor& extractor, Node definition, const Object& function) {
  requireNoOutsideStores(definition, function);
  try {
    Closer(extractor, definition, function).root(definition);
  } catch (const syntax::NestedTooDeeply&) {
    throw Refusal("it is nested too deeply");
  }
}

} // namespace hasten::extract
