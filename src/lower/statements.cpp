// Assignments, branches, loops and the ways out of them.
#include "lower/lowerer.h"
#include "syntax/code_objects.h"

namespace hasten::lower {

void Lowerer::statements(const Nodes& body) {
  for (Node node : body)
    if (isReachable()) statement(node);
}

void Lowerer::statement(Node node) {
  auto nested = deeper();
  auto here = at(node);
  switch (node.kind()) {
  case Kind::Pass:
  case Kind::Global:
  case Kind::Nonlocal: return;
  case Kind::Expr:
    if (!node["value"].is(Kind::Constant)) value(node["value"]);
    return;
  case Kind::Delete:
    for (Node target : node.list("targets")) deleteTarget(target);
    return;
  case Kind::Assign: return assignment(node);
  case Kind::AugAssign: return replaced_.contains(node) ? replaced_.at(node)() : augmentedAssignment(node);
  case Kind::AnnAssign: return annotatedAssignment(node);
  case Kind::If: return ifStatement(node);
  case Kind::While: return whileLoop(node);
  case Kind::For:
  case Kind::AsyncFor: return forLoop(node);
  case Kind::Break: return leaveLoop(false);
  case Kind::Continue: return leaveLoop(true);
  case Kind::Return: return returnStatement(node);
  case Kind::Raise: return raiseStatement(node);
  case Kind::Assert: return assertStatement(node);
  case Kind::Try:
  case Kind::TryStar: return tryStatement(node);
  case Kind::With: return surroundings_.frontEnd ? withByFrontEnd(node) : withStatement(node, 0);
  case Kind::AsyncWith: return withStatement(node, 0);
  case Kind::Match: return matchStatement(node);
  case Kind::FunctionDef:
  case Kind::AsyncFunctionDef:
  case Kind::ClassDef: return definition(node);
  case Kind::Import: return importStatement(node);
  case Kind::ImportFrom: return importFrom(node);
  case Kind::TypeAlias: return typeAlias(node);
  default: refuse("this kind of statement");
  }
}

void Lowerer::assignment(Node node) {
  Nodes targets = node.list("targets");
  Node source = node["value"];
  if (targets.size() == 1 && targets[0].is(Kind::Tuple, Kind::List) && source.is(Kind::Tuple)) {
    Nodes left = targets[0].list("elts");
    Nodes right = source.list("elts");
    if (left.size() == right.size() && !hasStarred(left) && !hasStarred(right)) {
      ValueList items = values(right);
      for (size_t i = 0; i < left.size(); ++i) assign(left[i], items[i]);
      return;
    }
  }
  ValueId result = value(source);
  for (Node target : targets) assign(target, result);
}

void Lowerer::augmentedAssignment(Node node) {
  Node target = node["target"];
  auto updated = [&](ValueId old) {
    return emitOperator(Op::InPlace, operatorOf(node["op"]), {old, value(node["value"])});
  };
  if (target.is(Kind::Name)) return assign(target, updated(value(target)));
  Place where = place(target);
  accessPlace(where, where.store, updated(accessPlace(where, where.load)));
}

void Lowerer::annotatedAssignment(Node node) {
  Node target = node["target"];
  if (node["value"])
    assign(target, value(node["value"]));
  else if (!target.is(Kind::Name))
    place(target); // `a[i]: int` evaluates `a` and `i`, and stores nothing.
  if (root_.kind != Scope::Kind::Module || surroundings_.isStandalone) return;
  if (syntax::kDefersAnnotations && !node.value("simple").isTrue()) return;
  if (syntax::kDefersAnnotations && !surroundings_.file->postponesAnnotations) {
    // The module's `__annotate__` leaves out the statements that have not run.
    const std::optional<int> number = syntax::annotationNumber(surroundings_.file->code, node);
    if (!number) refuse("an annotated global in code without column numbers");
    emit(Op::SetAdd, {emit(Op::GetItem, {globals(), string("__conditional_annotations__")}),
                      constant(Object::integer(*number))});
    return;
  }
  ValueId annotated = annotation(node["annotation"]);
  const Override marked(inAnnotation_, surroundings_.types.contains(node["annotation"]));
  if (node.value("simple").isTrue())
    emit(Op::SetItem, {load("__annotations__"), string(target.name("id")), annotated});
}

void Lowerer::ifStatement(Node node) {
  BlockId done = newBlock();
  // A long chain of `elif` nests deeply in the tree.
  Nodes rest{node};
  while (rest.size() == 1 && rest[0].is(Kind::If) && isReachable()) {
    Node link = rest[0];
    auto here = at(link);
    BlockId otherwise = newBlock();
    requireCondition(link["test"], otherwise);
    statements(link.list("body"));
    jump(done);
    continueIn(otherwise);
    rest = link.list("orelse");
  }
  statements(rest);
  fallInto(done);
}

void Lowerer::loopBody(Node node, const Region& region) {
  regions_.push_back(region);
  statements(node.list("body"));
  regions_.pop_back();
  auto here = at(node);
  jump(region.header);
}

void Lowerer::whileLoop(Node node) {
  Region loop{[] {}, handler_, newBlock(), newBlock(), span_};
  BlockId finished = newBlock();
  fallInto(loop.header);
  emit(Op::Poll);
  requireCondition(node["test"], finished);
  loopBody(node, loop);
  continueIn(finished);
  statements(node.list("orelse"));
  fallInto(loop.exit);
}

void Lowerer::forLoop(Node node) {
  const ValueId source = [&] {
    auto here = at(kMarksIterable ? node["iter"] : node);
    return itemsOf(node, sourceOf(node));
  }();
  const LoopSplit* split = surroundings_.vocabulary.splitOf(node);
  split ? parallelLoop(node, *split, source) : loopOver(node, source);
}

void Lowerer::loopOver(Node node, ValueId source) {
  LocalId items = iterator();
  Region loop{[&] { emitOn(items, Op::ClearLocal); }, handler_, newBlock(), newBlock(), span_};
  BlockId exhausted = newBlock();
  {
    auto here = at(kMarksIterable ? node["iter"] : node);
    emitOn(items, Op::LoopBegin, {source});
    Override inLoop(handler_, newHandler([&] {
                      loop.leave();
                      jump(handler_);
                    }));
    fallInto(loop.header);
    auto atNext = at(isAsyncLoop(node) ? node.span() : span_);
    assign(node["target"], nextItem(items, exhausted));
    loopBody(node, loop);
  }
  continueIn(exhausted);
  loop.leave();
  statements(node.list("orelse"));
  fallInto(loop.exit);
}

void Lowerer::leaveRegions(size_t count) {
  Override regions(regions_, regions_);
  Override handler(handler_, handler_);
  while (regions_.size() > count && isReachable()) {
    Region region = regions_.back();
    regions_.pop_back();
    handler_ = region.outerHandler;
    region.leave();
  }
}

void Lowerer::leaveLoop(bool continues) {
  size_t index = regions_.size() - 1;
  while (!regions_[index].header) --index;
  Region loop = regions_[index];
  leaveRegions(continues ? index + 1 : index);
  auto here = at(continues ? loop.span : span_);
  jump(continues ? loop.header : loop.exit);
}

void Lowerer::returnStatement(Node node) {
  ValueId result = valueOrNone(node["value"]);
  leaveRegions(0);
  terminate(Op::Return, {result});
}

} // namespace hasten::lower
