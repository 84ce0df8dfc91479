#include "kernel/timeline.h"

namespace hasten::kernel {
namespace {

/// Empty unless the statement is a block of the timeline.
std::string blockNameOf(Node statement) {
  Node manager = statement.is(Kind::With) ? statement.list("items")[0]["context_expr"] : Node();
  if (manager.is(Kind::Call) && manager.list("args").empty()) manager = manager["func"];
  for (const char* name : {"parallel", "legacy_parallel", "sequential"})
    if (manager.is(Kind::Name) && manager.name("id") == builtin(name)) return name;
  return "";
}

/// Each access to a pinned cursor is one to hardware, so a cast or a check is not made a branch.
bool mayMoveCursor(Node call) {
  const std::string callee = call["func"].is(Kind::Name) ? call["func"].name("id") : "";
  if (callee == builtin("at_mu") || callee == builtin("delay_mu")) return true;
  return !callee.starts_with(kBuiltinPrefix) && !callee.starts_with(kMathPrefix);
}

} // namespace

void Blocks::markBranches(Node node, const Branch& branch) {
  // These run as functions of their own.
  if (node.is(Kind::FunctionDef, Kind::Lambda, Kind::GeneratorExp)) return;
  const std::string block = blockNameOf(node);
  if (!block.empty() || (node.is(Kind::Call) && mayMoveCursor(node))) branches_[node] = branch;
  if (block.ends_with("parallel")) return;
  for (const Node child : node.children())
    markBranches(child, {branch.start, branch.end, branch.rewinds && block.empty()});
}

void Blocks::finish(const Branch& branch, Lowering& lowering) {
  lowering.store(branch.end, lowering.callModel("__latest__", {lowering.load(branch.end)}));
  if (branch.rewinds) lowering.callModel("at_mu", {lowering.load(branch.start)});
}

void Blocks::after(Node node, Lowering& lowering) const {
  if (const auto branch = branches_.find(node); branch != branches_.end()) finish(branch->second, lowering);
}

void Blocks::lowerParallel(Node statement, bool byStatements, Lowering& lowering) {
  const Branch block{lowering.newVariable(), lowering.newVariable()};
  const ir::ValueId now = lowering.callModel("now_mu", {});
  lowering.store(block.start, now);
  lowering.store(block.end, now);
  const auto body = [&] {
    for (const Node node : statement.list("body")) {
      if (byStatements)
        lowering.ensure([&] { lowering.statements({node}); }, [&] { finish(block, lowering); }, false);
      else
        markBranches(node, block), lowering.statements({node});
    }
  };
  lowering.ensure(body, [&] { lowering.callModel("at_mu", {lowering.load(block.end)}); }, false);
}

void Blocks::lowerWith(Node statement, Lowering& lowering) {
  const std::string block = blockNameOf(statement);
  if (!block.empty()) {
    const auto body = [&] {
      block == "sequential" ? lowering.statements(statement.list("body"))
                            : lowerParallel(statement, block == "legacy_parallel", lowering);
    };
    return lowering.ensure(body, [&] { after(statement, lowering); }, false);
  }
  const Node item = statement.list("items")[0];
  const ir::LocalId manager = lowering.newVariable();
  lowering.store(manager, lowering.value(item["context_expr"]));
  const ir::ValueId entered = lowering.callModel("__enter__", {lowering.load(manager)});
  const auto body = [&] {
    if (const Node target = item["optional_vars"]) lowering.assign(target, entered);
    lowering.statements(statement.list("body"));
  };
  lowering.ensure(body, [&] { lowering.callModel("__exit__", {lowering.load(manager)}); }, true);
}

} // namespace hasten::kernel
