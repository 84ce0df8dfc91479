#include "backend/c/writer/routine.h"

#include <algorithm>

namespace hasten::backend::c {

VariableId RoutineBuilder::addVariable(std::string type, std::string name) {
  return routine.variables.add({std::move(type), std::move(name)});
}

VariableId RoutineBuilder::addParameter(std::string type, std::string name) {
  return routine.parameters.emplace_back(addVariable(std::move(type), std::move(name)));
}

void RoutineBuilder::assign(VariableId target, Expr value) {
  routine.nodes[current].steps.push_back({target, std::move(value), line});
}

void RoutineBuilder::assignAll(std::vector<std::pair<VariableId, Expr>> copies) {
  std::erase_if(copies, [](const auto& copy) { return copy.second == valueOf(copy.first); });
  const auto forEachRead = [&](VariableId variable, const auto& visit) {
    for (auto& [target, value] : copies)
      forEachNode(value, [&](Expr& each) {
        if (each.variable == variable && target != variable) visit(each);
      });
  };
  while (!copies.empty()) {
    auto ready = std::ranges::find_if(copies, [&](const auto& copy) {
      bool isRead = false;
      forEachRead(copy.first, [&](Expr&) { isRead = true; });
      return !isRead;
    });
    if (ready == copies.end()) {
      ready = copies.begin();
      const VariableId saved = addVariable(routine.variables[ready->first].type);
      assign(saved, valueOf(ready->first));
      forEachRead(ready->first, [&](Expr& read) { read.variable = saved; });
    }
    assign(ready->first, std::move(ready->second));
    copies.erase(ready);
  }
}

void RoutineBuilder::jump(NodeId target, Node::End end) {
  Node& node = routine.nodes[current];
  node.end = end;
  node.targets = {target};
  node.line = line;
}

void RoutineBuilder::branch(Expr condition, NodeId whenTrue, NodeId whenFalse) {
  jump(whenTrue, Node::End::Branch);
  routine.nodes[current].targets.push_back(whenFalse);
  routine.nodes[current].value = std::move(condition);
}

void RoutineBuilder::leave(std::optional<Expr> value) {
  Node& node = routine.nodes[current];
  node.end = Node::End::Return;
  node.value = std::move(value);
  node.line = line;
}

void RoutineBuilder::divertIf(Expr condition, llvm::function_ref<void()> emit) {
  const NodeId side = addNode(), rest = addNode();
  branch(std::move(condition), side, rest);
  current = side;
  emit();
  current = rest;
}

void RoutineBuilder::onlyIf(Expr condition, llvm::function_ref<void()> emit) {
  const NodeId side = addNode(), rest = addNode();
  branch(std::move(condition), side, rest);
  current = side;
  emit();
  jump(rest);
  current = rest;
}

} // namespace hasten::backend::c
