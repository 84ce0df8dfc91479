#include "lower/loop_split.h"

#include "runtime/team_limits.h"

#include <algorithm>
#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Nodes;
using syntax::Object;

struct Obstacle {
  std::string cause;
};

std::string sourceText(Node node) {
  const Object module = Object::take(PyImport_ImportModule("ast"));
  return Object::take(PyObject_CallMethod(module.get(), "unparse", "O", node.object().get())).text();
}

std::string cited(Node node) {
  return "`" + sourceText(node) + "` on line " + std::to_string(node.span().line);
}

std::optional<int64_t> smallLiteral(Node node) {
  if (!node.is(Kind::Constant) || !PyLong_CheckExact(node.value("value").get())) return std::nullopt;
  int overflow = 0;
  const int64_t number = PyLong_AsLongLongAndOverflow(node.value("value").get(), &overflow);
  return overflow == 0 && number < (1 << 30) ? std::optional(number) : std::nullopt;
}

bool isOperation(Node node, Kind op) { return node.is(Kind::BinOp) && node["op"].is(op); }
bool isComprehension(Node node) {
  return node.is(Kind::ListComp, Kind::SetComp, Kind::DictComp, Kind::GeneratorExp);
}

class LoopReader {
public:
  LoopReader(const syntax::Scope& scope, Node statement, ParallelLoop& loop)
      : scope_(scope), statement_(statement), loop_(loop) {}

  LoopSplit run() && {
#ifdef Py_GIL_DISABLED
    throw Obstacle{"this is a free-threaded build of CPython"};
#endif
    if (scope_.suspends) throw Obstacle{"it is in a generator or a coroutine"};
    if (!statement_["target"].is(Kind::Name)) throw Obstacle{"its target is not one variable"};
    if (!statement_.list("orelse").empty()) throw Obstacle{"it has an `else`"};
    counter_ = statement_["target"].name("id");
    for (const Node statement : statement_.list("body")) survey(statement, statement_, false);
    sortVariables();
    for (const Node statement : statement_.list("body")) collect(statement);
    for (const bool wanted : {true, false})
      for (const auto& [text, path] : paths_) {
        if (std::ranges::any_of(path.accesses, &Access::stores) != wanted) continue;
        if (wanted) checkWritten(text, path.accesses), ++loop_.writtenCount;
        loop_.paths.push_back(text);
        split_.uses.push_back(path.uses);
      }
    return std::move(split_);
  }

private:
  struct Variable {
    /// The statements, or other nodes, that bind it.
    Nodes binders;
    size_t reads = 0;
  };

  struct Access {
    Node node;
    /// Those of all its subscripts, so that `a[i][j]` is like `a[i, j]`.
    Nodes keys;
    bool stores = false;
  };

  struct Path {
    Nodes uses;
    std::vector<Access> accesses;
  };

  /// Finds what the body binds, and refuses the statements that have no meaning on several threads.
  void survey(Node node, Node binder, bool inInnerLoop) {
    if (node.is(Kind::Return) || (node.is(Kind::Break) && !inInnerLoop))
      throw Obstacle{cited(node) + " leaves it early"};
    if (node.is(Kind::Try, Kind::TryStar, Kind::With, Kind::Match, Kind::FunctionDef, Kind::AsyncFunctionDef,
                Kind::ClassDef, Kind::Lambda, Kind::Import, Kind::ImportFrom, Kind::Delete, Kind::TypeAlias))
      throw Obstacle{"line " + std::to_string(node.span().line) +
                     " has a `try`, `with`, `match`, `del`, import or definition"};
    if (node.is(Kind::Attribute) && !node["ctx"].is(Kind::Load))
      throw Obstacle{cited(node) + " assigns an attribute"};
    if (node.is(Kind::Name) && node["ctx"].is(Kind::Load)) ++variables_[node.name("id")].reads;
    if (node.is(Kind::Name) && node["ctx"].is(Kind::Store) && !isComprehension(binder))
      variables_[node.name("id")].binders.push_back(binder);
    if (node.is(Kind::Assign, Kind::AnnAssign, Kind::AugAssign, Kind::For, Kind::NamedExpr) ||
        isComprehension(node))
      binder = node;
    const Nodes body = node.is(Kind::For, Kind::While) ? node.list("body") : Nodes();
    for (const Node child : node.children())
      survey(child, binder, inInnerLoop || llvm::is_contained(body, child));
  }

  void sortVariables() {
    if (!variables_[counter_].binders.empty()) throw Obstacle{"it assigns `" + counter_ + "` again"};
    variables_[counter_].binders = {statement_};
    for (const auto& [name, variable] : variables_) {
      if (variable.binders.empty()) continue;
      const auto allUse = [&](Kind op) {
        return std::ranges::all_of(variable.binders,
                                   [&](Node node) { return node.is(Kind::AugAssign) && node["op"].is(op); });
      };
      const std::string mangled = scope_.mangle(name);
      if (scope_.parent && scope_.owner(mangled) != &scope_)
        throw Obstacle{"it assigns `" + name + "`, which is not a variable of the function"};
      const bool isTotal = variable.reads == 0 && (allUse(Kind::Add) || allUse(Kind::Mult));
      (isTotal ? loop_.totals : loop_.privates).push_back(mangled);
      if (isTotal) split_.updates.push_back(variable.binders);
    }
    if (loop_.totals.size() > team::kMostTotals)
      throw Obstacle{"it has more than " + std::to_string(team::kMostTotals) + " totals"};
  }

  bool isBoundHere(const std::string& name) const {
    return llvm::is_contained(hidden_, name) ||
           (variables_.contains(name) && !variables_.at(name).binders.empty());
  }

  /// A name from outside the loop, with any attributes.
  bool isPath(Node node) const {
    return node.is(Kind::Attribute) ? isPath(node["value"])
                                    : node.is(Kind::Name) && !isBoundHere(node.name("id"));
  }

  /// The one statement that binds a variable in the loop, if it binds nothing else.
  Node soleBinderOf(Node name) const {
    if (!name.is(Kind::Name) || llvm::is_contained(hidden_, name.name("id")) || !isBoundHere(name.name("id")))
      return {};
    const Nodes& binders = variables_.at(name.name("id")).binders;
    if (binders.size() != 1 || !binders[0].is(Kind::For, Kind::Assign, Kind::AnnAssign)) return {};
    const Nodes targets =
        binders[0].is(Kind::For) ? Nodes{binders[0]["target"]} : syntax::targetsOf(binders[0]);
    return targets.size() == 1 && targets[0].is(Kind::Name) ? binders[0] : Node();
  }

  /// Looks through a variable that only names an expression from an earlier line, as in `row = grid[i]`.
  Node resolved(Node node) const {
    const Node binder = soleBinderOf(node);
    const bool isAlias = binder.is(Kind::Assign, Kind::AnnAssign) && binder["value"] &&
                         binder.span().endLine < node.span().line;
    return isAlias ? resolved(binder["value"]) : node;
  }

  /// Gives what the subscripts are applied to.
  Node gatherKeys(Node node, Nodes& keys) const {
    if (resolved(node).is(Kind::Subscript)) node = resolved(node);
    if (!node.is(Kind::Subscript)) return node;
    const Node base = gatherKeys(node["value"], keys);
    llvm::append_range(keys,
                       node["slice"].is(Kind::Tuple) ? node["slice"].list("elts") : Nodes{node["slice"]});
    return base;
  }

  void collectSubscript(Node node) {
    Access access{node, {}, node["ctx"].is(Kind::Store)};
    const Node base = gatherKeys(node, access.keys);
    if (isPath(base))
      paths_[sourceText(base)].accesses.push_back(access);
    else if (access.stores)
      throw Obstacle{cited(node) + " stores into something that the loop has chosen"};
    for (; node.is(Kind::Subscript); node = node["value"]) collect(node["slice"]);
    isPath(node) ? paths_[sourceText(node)].uses.push_back(node) : collect(node);
  }

  void collectComprehension(Node node) {
    const size_t outer = hidden_.size();
    for (const Node clause : node.list("generators")) {
      collect(clause["iter"]);
      for (Nodes targets{clause["target"]}; !targets.empty();) {
        const Node target = targets.back();
        targets.pop_back();
        target.is(Kind::Name) ? hidden_.push_back(target.name("id"))
                              : llvm::append_range(targets, target.children());
      }
      for (const Node test : clause.list("ifs")) collect(test);
    }
    for (const Node part : node.is(Kind::DictComp) ? Nodes{node["key"], node["value"]} : Nodes{node["elt"]})
      collect(part);
    hidden_.resize(outer);
  }

  bool callsBuiltin(Node node, const std::string& name) const {
    return node.is(Kind::Call) && node["func"].is(Kind::Name) && node["func"].name("id") == name &&
           scope_.owner(name) == nullptr && !isBoundHere(name) && !outermost().bound.contains(name);
  }

  const syntax::Scope& outermost() const {
    const syntax::Scope* scope = &scope_;
    while (scope->parent) scope = scope->parent;
    return *scope;
  }

  void collect(Node node) {
    if (node.is(Kind::Subscript)) return collectSubscript(node);
    if (isComprehension(node)) return collectComprehension(node);
    if (isPath(node)) {
      paths_[sourceText(node)].uses.push_back(node);
      return paths_[sourceText(node)].accesses.push_back({node});
    }
    // An annotation in a function is not evaluated.
    const Node skipped = node.is(Kind::AnnAssign) ? node["annotation"] : Node();
    for (const Node child : node.children()) {
      if (callsBuiltin(node, "len") && child != node["func"] && isPath(child))
        paths_[sourceText(child)].uses.push_back(child);
      else if (node.is(Kind::Call) && child == node["func"] && child.is(Kind::Attribute))
        collect(child["value"]);
      else if (child != skipped)
        collect(child);
    }
  }

  bool isCounter(Node node) const { return soleBinderOf(resolved(node)) == statement_; }

  /// True if it is sure to be at least 0 and less than `width`.
  bool staysBelow(Node node, Node width) const {
    if (smallLiteral(node)) return smallLiteral(width) && smallLiteral(node) < smallLiteral(width);
    const Node inner = soleBinderOf(resolved(node));
    if (!inner.is(Kind::For) || inner == statement_ || !callsBuiltin(inner["iter"], "range")) return false;
    const Nodes bounds = inner["iter"].list("args");
    if (bounds.empty() || bounds.size() > 2 || (bounds.size() == 2 && !smallLiteral(bounds[0]))) return false;
    Node end = bounds.back();
    if (isOperation(end, Kind::Sub) && smallLiteral(end["right"])) end = end["left"];
    return sourceText(end) == sourceText(width);
  }

  /// The `width` of `i * width`.
  Node widthIn(Node node) const {
    node = resolved(node);
    if (!isOperation(node, Kind::Mult)) return {};
    const Node other = isCounter(node["left"])    ? node["right"]
                       : isCounter(node["right"]) ? node["left"]
                                                  : Node();
    return isPath(other) || smallLiteral(other) > 0 ? other : Node();
  }

  /// Two keys with the same answer never select one place in different rounds. Empty for any other key.
  std::string shareOf(Node key) {
    key = resolved(key);
    if (isCounter(key)) return "+0";
    if (const Node width = widthIn(key); smallLiteral(width)) return "*" + sourceText(width);
    const bool isSum = isOperation(key, Kind::Add);
    if (!isSum && !isOperation(key, Kind::Sub)) return "";
    for (const auto& [first, second] : {std::pair(key["left"], key["right"]), {key["right"], key["left"]}}) {
      if (isCounter(first) && smallLiteral(second)) {
        const int64_t offset = smallLiteral(second).value_or(0) * (isSum ? 1 : -1);
        split_.lowestOffset = std::min(split_.lowestOffset, offset);
        return "+" + std::to_string(offset);
      }
      if (!isSum) break;
      if (const Node width = widthIn(first); width && staysBelow(second, width))
        return "*" + sourceText(width);
    }
    return "";
  }

  std::string shareAt(const Access& access, size_t axis) {
    if (axis >= access.keys.size()) return "";
    // These shift the axes that follow them.
    const auto isIndex = [](Node key) {
      return !key.is(Kind::Slice, Kind::Starred, Kind::Constant) || smallLiteral(key);
    };
    return std::ranges::all_of(llvm::ArrayRef(access.keys).take_front(axis), isIndex)
               ? shareOf(access.keys[axis])
               : "";
  }

  void checkWritten(const std::string& text, const std::vector<Access>& accesses) {
    const Access& store = *std::ranges::find_if(accesses, &Access::stores);
    split_.lowestOffset = std::min<int64_t>(split_.lowestOffset, 0);
    size_t axis = 0;
    while (axis < store.keys.size() && shareAt(store, axis).empty()) ++axis;
    if (axis == store.keys.size())
      throw Obstacle{"two rounds may store into the same element, with " + cited(store.node)};
    for (const Access& access : accesses) {
      if (access.keys.empty())
        throw Obstacle{"line " + std::to_string(access.node.span().line) + " uses all of `" + text +
                       "` while other rounds change it"};
      if (shareAt(access, axis) != shareAt(store, axis))
        throw Obstacle{cited(access.node) + " may be what another round stores with " + cited(store.node)};
      if (access.stores) loop_.stores.insert(access.node.span());
      for (Node node = access.node; axis > 0 && node.is(Kind::Subscript); node = resolved(node["value"]))
        loop_.countedSubscripts.insert(node.span());
    }
  }

  const syntax::Scope& scope_;
  Node statement_;
  ParallelLoop& loop_;
  LoopSplit split_;
  std::string counter_;
  std::map<std::string, Variable> variables_;
  std::map<std::string, Path> paths_;
  /// The variables of the comprehensions around the current node.
  std::vector<std::string> hidden_;
};

} // namespace

LoopSplit planSplit(const syntax::Scope& scope, Node statement, ParallelLoop& loop) {
  loop.span = statement.span();
  try {
    return LoopReader(scope, statement, loop).run();
  } catch (const Obstacle& obstacle) {
    loop.obstacle = obstacle.cause;
    return {};
  }
}

} // namespace hasten::lower
