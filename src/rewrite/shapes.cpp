#include "rewrite/shapes.h"

namespace hasten::rewrite {
namespace {

TypeRef emptyInstance(check::Workspace& workspace, const std::string& name) {
  const TypeRef never = workspace.unite({});
  if (isOneOf(name, {"builtins.list", "builtins.set", "collections.deque", "collections.Counter"}))
    return workspace.instance(name, {never});
  if (isOneOf(name, {"builtins.dict", "collections.defaultdict", "collections.OrderedDict"}))
    return workspace.instance(name, {never, never});
  return nullptr;
}

bool breaksOut(const Module& module, Node loop) {
  return std::ranges::any_of(nodesUnder(loop), [&](Node node) {
    if (!node.is(Kind::Break)) return false;
    while (!node.is(Kind::For, Kind::AsyncFor, Kind::While)) node = module.parentOf(node);
    return node == loop;
  });
}

bool isConstantly(Node test, bool truth) {
  return test.is(Kind::Constant) && test.value("value").isTrue() == truth;
}

bool canPass(const Program& program, const Module& module, Node statement) {
  auto passes = [&](Node owner, const char* field) {
    return canReachEnd(program, module, owner.list(field));
  };
  auto anyPasses = [&](const Nodes& clauses) {
    return std::ranges::any_of(clauses, [&](Node clause) { return passes(clause, "body"); });
  };
  switch (statement.kind()) {
  case Kind::Return:
  case Kind::Raise: return false;
  case Kind::Assert: return !isConstantly(statement["test"], false);
  case Kind::If: return passes(statement, "body") || passes(statement, "orelse");
  case Kind::While:
    return breaksOut(module, statement) ||
           (!isConstantly(statement["test"], true) && passes(statement, "orelse"));
  case Kind::For:
  case Kind::AsyncFor: return breaksOut(module, statement) || passes(statement, "orelse");
  case Kind::With:
  case Kind::AsyncWith:
    return passes(statement, "body") || std::ranges::any_of(statement.list("items"), [&](Node item) {
             const Node manager = item["context_expr"];
             return manager.is(Kind::Call) && module.meaningOf(manager["func"]) == "contextlib.suppress";
           });
  case Kind::Try:
  case Kind::TryStar:
    return passes(statement, "finalbody") && ((passes(statement, "body") && passes(statement, "orelse")) ||
                                              anyPasses(statement.list("handlers")));
  case Kind::Match: {
    const Node last = statement.list("cases").back(), pattern = last["pattern"];
    return anyPasses(statement.list("cases")) || last["guard"] || !pattern.is(Kind::MatchAs) ||
           pattern["pattern"];
  }
  case Kind::Expr: {
    if (!statement["value"].is(Kind::Call)) return true;
    const auto& callees = program.calleesOf(module, statement["value"]);
    const check::Function* callee = callees.size() == 1 ? callees[0].function : nullptr;
    return !callee || !callee->node["returns"] || !program.workspace.returnType(*callee)->is(TypeKind::Never);
  }
  default: return true;
  }
}

} // namespace

TypeRef hollowTypeOf(const Program& program, const Module& module, Node value) {
  check::Workspace& workspace = program.workspace;
  auto itemOf = [&](Node item) {
    return isNone(item) ? workspace.none() : hollowTypeOf(program, module, item);
  };
  auto listOf = [&](TypeRef item) { return item ? workspace.instance("builtins.list", {item}) : nullptr; };
  switch (value.kind()) {
  case Kind::List: {
    const Nodes items = value.list("elts");
    if (items.empty()) return emptyInstance(workspace, "builtins.list");
    const TypeRef first = itemOf(items[0]);
    return std::ranges::all_of(items, [&](Node item) { return itemOf(item) == first; }) ? listOf(first)
                                                                                        : nullptr;
  }
  case Kind::ListComp: return listOf(itemOf(value["elt"]));
  case Kind::BinOp:
    return value["op"].is(Kind::Mult) && value["left"].is(Kind::List) ? itemOf(value["left"]) : nullptr;
  case Kind::Dict: {
    const Nodes keys = value.list("keys"), items = value.list("values");
    if (items.empty()) return emptyInstance(workspace, "builtins.dict");
    const TypeRef first = itemOf(items[0]);
    if (!first || keys.size() != items.size()) return nullptr;
    Types keyTypes;
    for (size_t i = 0; i < items.size(); ++i) {
      if (!keys[i] || itemOf(items[i]) != first) return nullptr;
      keyTypes.push_back(program.typeOf(module, keys[i]));
    }
    return workspace.instance("builtins.dict", {workspace.unite(keyTypes), first});
  }
  case Kind::DictComp: {
    const TypeRef item = itemOf(value["value"]);
    return item ? workspace.instance("builtins.dict", {program.typeOf(module, value["key"]), item}) : nullptr;
  }
  case Kind::Call: {
    const std::string name = module.meaningOf(value["func"]);
    const Nodes arguments = value.list("args");
    if (!value.list("keywords").empty() && name != "collections.deque") return nullptr;
    if (arguments.empty()) return emptyInstance(workspace, name);
    if (name != "collections.defaultdict" || arguments.size() != 1) return nullptr;
    const std::string factory = module.meaningOf(arguments[0]);
    const TypeRef item = isOneOf(factory, {"builtins.int", "builtins.float", "builtins.str", "builtins.bool"})
                             ? workspace.instance(factory)
                             : emptyInstance(workspace, factory);
    return item ? workspace.instance(name, {workspace.unite({}), item}) : nullptr;
  }
  default: return nullptr;
  }
}

bool canReachEnd(const Program& program, const Module& module, const Nodes& statements) {
  return std::ranges::all_of(statements, [&](Node statement) { return canPass(program, module, statement); });
}

Node defaultOf(Node function, Node parameter) {
  const Node arguments = function["args"];
  Nodes positional = arguments.list("posonlyargs");
  std::ranges::copy(arguments.list("args"), std::back_inserter(positional));
  for (const auto& [names, values] : {std::pair(positional, arguments.list("defaults")),
                                      std::pair(arguments.list("kwonlyargs"), arguments.list("kw_defaults"))})
    for (size_t i = 0; i < values.size(); ++i)
      if (names[names.size() - values.size() + i] == parameter) return values[i];
  return {};
}

} // namespace hasten::rewrite
