// Replaces an expression by its constant value, and a call by its function's body.
// A body is inlined only if, for these arguments, no part of it can raise or run other code. So its frame
// could never have been in a traceback, or been seen by anything.
#include "bytecode/passes.h"
#include "bytecode/trees.h"
#include "bytecode/walker.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace hasten::bytecode {
namespace {

/// In nodes of the tree, at -O2 and at -O3.
constexpr int kLargestInlined = 100, kLargestInlinedEagerly = 300;
constexpr size_t kDeepestInlining = 3;

/// What each variable of the callee stands for at the call.
using Substitutions = std::map<std::string, Object>;

struct Callee {
  /// A copy from before any change, without the docstring.
  std::vector<Object> body;
  /// How often each name is read.
  std::map<std::string, int> reads;
  int size = 0;
};

bool isLiteral(Node expression) {
  return expression.is(Kind::Constant) || (expression.is(Kind::UnaryOp) && expression["op"].is(Kind::USub) &&
                                           expression["operand"].is(Kind::Constant));
}

bool isArithmetic(Node expression) {
  if (expression.is(Kind::Call) && !isPlainCall(expression)) return false;
  if (expression.is(Kind::Constant, Kind::Name) || !expression.value("_fields").isTrue()) return true;
  return expression.is(Kind::BinOp, Kind::UnaryOp, Kind::Compare, Kind::BoolOp, Kind::IfExp, Kind::Call,
                       Kind::Attribute) &&
         llvm::all_of(expression.children(), isArithmetic);
}

bool canBeAnExpression(Node statement) {
  if (statement.is(Kind::If))
    return isArithmetic(statement["test"]) && llvm::all_of(statement.list("body"), canBeAnExpression) &&
           llvm::all_of(statement.list("orelse"), canBeAnExpression);
  if (statement.is(Kind::Assign, Kind::AnnAssign, Kind::AugAssign)) {
    const Nodes targets = syntax::targetsOf(statement);
    if (targets.size() != 1 || !targets[0].is(Kind::Name)) return false;
  } else if (!statement.is(Kind::Return)) {
    return false;
  }
  return statement["value"] && isArithmetic(statement["value"]);
}

std::optional<Callee> describeCallee(Node function) {
  Nodes body = function.list("body");
  if (syntax::docstringOf(body)) body.erase(body.begin());
  if (!llvm::all_of(body, canBeAnExpression)) return std::nullopt;
  Callee callee;
  for (const Node statement : body) {
    callee.body.push_back(copyTree(statement));
    forEachNode(statement, [&](Node node) {
      callee.size += node.value("_fields").isTrue() ? 1 : 0;
      if (node.is(Kind::Name) && node["ctx"].is(Kind::Load)) ++callee.reads[node.name("id")];
      if (node.is(Kind::AugAssign)) ++callee.reads[node["target"].name("id")];
    });
  }
  return callee;
}

class Inliner final : public Walker {
public:
  Inliner(ModuleFacts& facts, int level, Changes& changes) : Walker(facts, level), changes_(changes) {
    for (const Scope& scope : facts.file().scopes->all)
      if (scope.node.is(Kind::FunctionDef) && scope.kind == Scope::Kind::Function && !scope.parent->parent)
        if (std::optional<Callee> callee = describeCallee(scope.node))
          callees_[scope.node] = std::move(*callee);
  }

private:
  /// One call that is being inlined.
  struct Site {
    const Callee& callee;
    const Scope& scope;
    Node call;
    /// All the new nodes lie here, so that the caller keeps its lines.
    Span span;
    /// An `if` repeats what follows it.
    int nodesLeft;
  };

  Object rewrite(Node expression, Role role) override {
    if (isLiteral(expression)) return {};
    // Where the value is passed on, it stays the very object that the variable holds.
    if (expression.is(Kind::Name, Kind::Attribute) && role != Role::Operand)
      return walkParts(expression), Object();
    if (Object constant = fold(expression)) return constant;
    walkParts(expression);
    Object inlined = expression.is(Kind::Call) && level() >= 2 ? inlineCall(expression) : Object();
    // Inlining may have made constants of the parts.
    return inlined ? inlined : fold(expression);
  }

  Object fold(Node expression) {
    const Evaluation evaluation = facts().evaluate(expression, place());
    if (!evaluation.isMovable() || !evaluation.fact.constant) return {};
    ++changes_.folded;
    return makeConstant(evaluation.fact.constant, expression.span());
  }

  Object inlineCall(Node call) {
    const Node function = facts().functionOf(call["func"], *place().scope);
    const auto callee = callees_.find(function);
    const int largest = level() >= 3 ? kLargestInlinedEagerly : kLargestInlined;
    if (callee == callees_.end() || callee->second.size > largest || active_.size() == kDeepestInlining ||
        llvm::is_contained(active_, function) || !fillsParameters(call, function) ||
        !facts().isAvailable(call["func"], place()))
      return {};
    const Changes before = changes_;
    Site site{callee->second, facts().file().scopes->openedBy(function), call, call.span(), largest};
    active_.push_back(function);
    Object result = bindArguments(site, 0, {});
    active_.pop_back();
    result ? void(++changes_.inlined) : void(changes_ = before);
    return result;
  }

  Object bindArguments(Site& site, size_t index, const Substitutions& names) {
    const Nodes parameters = syntax::parametersOf(site.scope.node);
    if (index == parameters.size()) {
      Nodes body;
      for (const Object& statement : site.callee.body) body.emplace_back(statement.get());
      return translate(site, body, names);
    }
    const Node argument = site.call.list("args")[index];
    if (!facts().evaluate(argument, place()).fact.isOnly(Fact::kScalars))
      return bindIfTyped(site, index, names);
    return bind(site, parameters[index].name("arg"), argument.object(), names,
                [&](const Substitutions& more) { return bindArguments(site, index + 1, more); });
  }

  /// An annotation says what to test an unknown argument for:
  ///   BODY if type(temporary := argument) is int else function((temporary, temporary := None)[0])
  /// The temporary lets go of any other object, which so dies when it would have.
  Object bindIfTyped(Site& site, size_t index, Substitutions names) {
    const Nodes parameters = syntax::parametersOf(site.scope.node), arguments = site.call.list("args");
    const Node annotation = parameters[index]["annotation"];
    const std::string type = annotation.is(Kind::Name) ? annotation.name("id") : "";
    const auto load = [&](const std::string& name) { return makeName(name, "Load", site.span); };
    const auto isBuiltin = [&](const std::string& name) {
      const Object node = load(name);
      return facts().libraryNameOf(Node(node.get()), *place().scope) == "builtins." + name &&
             facts().isAvailable(Node(node.get()), place());
    };
    // The later arguments are written twice.
    const auto isShort = [](Node argument) { return argument.is(Kind::Name) || isLiteral(argument); };
    if ((type != "int" && type != "float") || !allowsTemporaries() || !isBuiltin(type) ||
        !isBuiltin("type") || !llvm::all_of(llvm::drop_begin(arguments, index + 1), isShort))
      return {};

    const std::string temporary =
        facts().addTemporary(Fact::ofTypes(type == "int" ? Fact::Int : Fact::Float));
    const auto make = [&](const char* kind, const std::vector<Object>& fields) {
      return syntax::makeNode(kind, fields, site.span);
    };
    const auto store = [&](const Object& value) {
      return make("NamedExpr", {makeName(temporary, "Store", site.span), value});
    };
    std::vector<Object> given;
    for (size_t i = 0; i < arguments.size(); ++i)
      given.push_back(i < index   ? copyTree(Node(names.at(parameters[i].name("arg")).get()))
                      : i > index ? copyTree(arguments[i])
                                  : Object());
    const Object pair =
        make("Tuple", {Object::list({load(temporary), store(makeConstant(Object::none(), site.span))}),
                       makeMark("Load")});
    given[index] = make("Subscript", {pair, makeConstant(Object::integer(0), site.span), makeMark("Load")});

    names[parameters[index].name("arg")] = load(temporary);
    const Object body = bindArguments(site, index + 1, names);
    if (!body) return {};
    const Object typeOf =
        make("Call", {load("type"), Object::list({store(arguments[index].object())}), Object::list({})});
    return make("IfExp",
                {make("Compare", {typeOf, Object::list({makeMark("Is")}), Object::list({load(type)})}), body,
                 make("Call", {copyTree(site.call["func"]), Object::list(given), Object::list({})})});
  }

  /// Evaluates `value` and then `rest`, in which `name` stands for it.
  Object bind(const Site& site, const std::string& name, const Object& value, Substitutions names,
              llvm::function_ref<Object(const Substitutions&)> rest) {
    const Node node(value.get());
    const Evaluation evaluation = facts().evaluate(node, place());
    // Anything else may have a finalizer, or be None.
    if (!evaluation.fact.isOnly(Fact::kScalars)) return {};
    const auto reads = site.callee.reads.find(name);
    const bool isReadOnce = reads == site.callee.reads.end() || reads->second == 1;
    if (evaluation.isMovable() && (isReadOnce || isLiteral(node) || node.is(Kind::Name))) {
      names[name] = value;
      return rest(names);
    }
    if (!allowsTemporaries()) return {};
    const std::string temporary = facts().addTemporary(evaluation.fact);
    names[name] = makeName(temporary, "Load", site.span);
    const Object result = rest(names);
    if (!result) return {};
    // `result if (temporary := value) is not None else None` is the cheapest sequence that is an expression.
    const auto none = [&] { return makeConstant(Object::none(), site.span); };
    const Object binding =
        syntax::makeNode("NamedExpr", {makeName(temporary, "Store", site.span), value}, site.span);
    const Object test = syntax::makeNode(
        "Compare", {binding, Object::list({makeMark("IsNot")}), Object::list({none()})}, site.span);
    return syntax::makeNode("IfExp", {test, result, none()}, site.span);
  }

  /// The value that these statements return, as an expression. Null unless all of it is safe.
  Object translate(Site& site, llvm::ArrayRef<Node> statements, const Substitutions& names) {
    if (statements.empty()) return {};
    const Node statement = statements[0];
    if (statement.is(Kind::Return)) return adopt(site, statement["value"], names, Role::Value);
    if (statement.is(Kind::If)) return translateIf(site, statement, statements.drop_front(), names);
    const std::string name = syntax::targetsOf(statement)[0].name("id");
    const Object source = statement.is(Kind::AugAssign)
                              ? syntax::makeNode("BinOp",
                                                 {makeName(name, "Load", site.span), statement.value("op"),
                                                  statement.value("value")},
                                                 site.span)
                              : statement.value("value");
    const Object value = adopt(site, Node(source.get()), names, Role::Value);
    if (!value) return {};
    return bind(site, name, value, names,
                [&](const Substitutions& more) { return translate(site, statements.drop_front(), more); });
  }

  Object translateIf(Site& site, Node statement, llvm::ArrayRef<Node> following, const Substitutions& names) {
    const auto branch = [&](const char* field) {
      Nodes statements = statement.list(field);
      llvm::append_range(statements, following);
      return translate(site, statements, names);
    };
    const Object test = adopt(site, statement["test"], names, Role::Operand);
    if (!test) return {};
    if (const Node known(test.get()); known.is(Kind::Constant))
      return branch(known.value("value").isTrue() ? "body" : "orelse");
    const Object ifTrue = branch("body"), ifFalse = ifTrue ? branch("orelse") : Object();
    return ifFalse ? syntax::makeNode("IfExp", {test, ifTrue, ifFalse}, site.span) : Object();
  }

  /// An expression of the callee, as one of the caller. Null unless it is safe there.
  Object adopt(Site& site, Node expression, const Substitutions& names, Role role) {
    bool meansTheSame = true;
    Object copy = copyTree(expression, site.span, [&](Node node) -> Object {
      site.nodesLeft -= node.value("_fields").isTrue() ? 1 : 0;
      if (!node.is(Kind::Name)) return {};
      const std::string name = node.name("id");
      if (const auto found = names.find(name); found != names.end())
        return copyTree(Node(found->second.get()), site.span);
      meansTheSame &= !site.scope.owner(name) && variableOf(*place().scope, name) == Variable(nullptr, name);
      return {};
    });
    if (!meansTheSame || site.nodesLeft < 0) return {};
    if (Object simpler = walk(Node(copy.get()), role)) copy = std::move(simpler);
    return facts().evaluate(Node(copy.get()), place()).isSafe ? copy : Object();
  }

  Changes& changes_;
  std::map<Node, Callee> callees_;
  /// The functions that are being inlined, outermost first.
  Nodes active_;
};

} // namespace

void foldAndInline(ModuleFacts& facts, int level, Changes& changes) {
  Inliner(facts, level, changes).walkModule();
}

} // namespace hasten::bytecode
