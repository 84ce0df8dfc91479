#include "check/contracts/effects.h"

namespace hasten::check::contracts {
namespace {

/// Beyond this the C++ stack is at risk, and code is taken to have no effect.
constexpr int kDeepestNesting = 400;
/// Loops nested more deeply are walked once, since each level doubles the work.
constexpr size_t kDeepestRepeatedLoop = 4;
constexpr int kMostRounds = 20;

bool derivesFromAny(TypeRef type, std::string_view classes) {
  type = withoutNone(type);
  return type->is(TypeKind::Instance, TypeKind::Tuple) &&
         std::ranges::any_of(wordsOf(classes),
                             [&](const std::string& name) { return type->cls->derivesFrom(name); });
}

} // namespace

const Summary& Effects::of(const Function& function) {
  for (int round = 0; round < kMostRounds && !finished_.contains(&function); ++round) {
    visited_.clear();
    grew_ = recursed_ = false;
    visit(function);
    if (!grew_ || !recursed_) finished_.insert(visited_.begin(), visited_.end());
  }
  return summaries_[&function];
}

const Summary& Effects::visit(const Function& function) {
  Summary& summary = summaries_[&function];
  recursed_ |= running_.contains(&function);
  if (finished_.contains(&function) || nesting_ > kDeepestNesting || !visited_.insert(&function).second)
    return summary;
  running_.insert(&function);
  Summary next = EffectWalker(*this, function).run();
  running_.erase(&function);
  grew_ |= next.effects.size() != summary.effects.size() || next.result != summary.result;
  return summary = std::move(next);
}

EffectWalker::EffectWalker(Effects& effects, const Function& function)
    : effects_(effects), workspace_(effects.workspace_), function_(function),
      module_(*function.scope->module), variables_(std::in_place) {}

Summary EffectWalker::run() {
  const Node signature = function_.node["args"];
  for (const Node parameter : syntax::parametersOf(function_.node)) {
    const Symbol* symbol = variableOf(function_, parameter);
    if (!symbol) continue;
    const bool collects = parameter == signature["vararg"] || parameter == signature["kwarg"];
    (*variables_)[symbol] = collects ? Value::of(*symbol).shallowCopy() : Value::of(*symbol);
  }
  walk(function_.node.list("body"));
  return std::move(summary_);
}

void EffectWalker::merge(Variables& into, const Variables& other) {
  if (!other) return;
  if (!into) into.emplace();
  for (const auto& [symbol, value] : *other) (*into)[symbol].join(value);
}

void EffectWalker::walk(const Nodes& block) {
  if (effects_.nesting_ > kDeepestNesting) return;
  ++effects_.nesting_;
  for (const Node statement : block) {
    if (variables_ && !workspace_.isReachable(module_, statement)) variables_.reset();
    if (variables_) walk(statement);
  }
  --effects_.nesting_;
}

void EffectWalker::walk(Node statement) {
  switch (statement.kind()) {
  case Kind::Assign:
  case Kind::AnnAssign: {
    const Node source = statement["value"];
    if (!source) return;
    const Nodes targets = syntax::targetsOf(statement);
    if (targets.size() == 1 && targets[0].is(Kind::Tuple) && source.is(Kind::Tuple)) {
      const Nodes left = targets[0].list("elts"), right = source.list("elts");
      if (left.size() == right.size() && !syntax::hasStarred(left) && !syntax::hasStarred(right)) {
        std::vector<Value> values;
        for (const Node item : right) values.push_back(evaluate(item));
        for (size_t i = 0; i < left.size(); ++i) assign(left[i], values[i]);
        return;
      }
    }
    const Value value = evaluate(source);
    for (const Node target : targets) assign(target, value);
    return;
  }
  case Kind::AugAssign: return walkAugmented(statement);
  case Kind::Delete:
    for (const Node target : statement.list("targets")) assign(target, {});
    return;
  case Kind::Return:
    if (const Node value = statement["value"]) leave(value, "returns");
    return variables_.reset();
  case Kind::Raise:
    for (const Node child : statement.children()) evaluate(child);
    return variables_.reset();
  case Kind::Break:
  case Kind::Continue:
    if (!loops_.empty())
      merge(statement.is(Kind::Break) ? loops_.back().broken : loops_.back().continued, variables_);
    return variables_.reset();
  case Kind::If: {
    evaluate(statement["test"]);
    Variables other = variables_;
    walk(statement.list("body"));
    std::swap(other, variables_);
    walk(statement.list("orelse"));
    return merge(variables_, other);
  }
  case Kind::For:
  case Kind::AsyncFor:
  case Kind::While: return walkLoop(statement);
  case Kind::With:
  case Kind::AsyncWith:
    for (const Node item : statement.list("items")) {
      const Node manager = item["context_expr"];
      callImplicitly(item, {{evaluate(manager), manager}});
      if (const Node target = item["optional_vars"]) assign(target, Value::own());
    }
    return walk(statement.list("body"));
  case Kind::Try:
  case Kind::TryStar: return walkTry(statement);
  case Kind::Match: return walkMatch(statement);
  case Kind::Expr:
  case Kind::Assert:
    for (const Node child : statement.children()) evaluate(child);
    return;
  default: return;
  }
}

void EffectWalker::walkLoop(Node loop) {
  const bool isWhile = loop.is(Kind::While);
  const Variables before = variables_;
  loops_.emplace_back();
  // The second time shows what one round leaves for the next.
  for (int rounds = loops_.size() <= kDeepestRepeatedLoop ? 2 : 1; rounds > 0; --rounds) {
    if (isWhile) {
      evaluate(loop["test"]);
    } else {
      bindItems(loop["target"], loop["iter"]);
    }
    walk(loop.list("body"));
    merge(variables_, loops_.back().continued);
    merge(variables_, before);
  }
  const Variables broken = std::move(loops_.back().broken);
  loops_.pop_back();
  if (isWhile && loop["test"].is(Kind::Constant) && loop["test"].value("value").isTrue()) variables_.reset();
  walk(loop.list("orelse"));
  merge(variables_, broken);
}

void EffectWalker::walkTry(Node statement) {
  Variables raised = variables_;
  walk(statement.list("body"));
  merge(raised, variables_);
  walk(statement.list("orelse"));
  Variables after = variables_;
  for (const Node handler : statement.list("handlers")) {
    variables_ = raised;
    walk(handler.list("body"));
    merge(after, variables_);
  }
  variables_ = after ? after : raised;
  walk(statement.list("finalbody"));
  if (!after) variables_.reset();
}

void EffectWalker::walkMatch(Node statement) {
  evaluate(statement["subject"]);
  Variables unmatched = variables_, after;
  for (const Node arm : statement.list("cases")) {
    variables_ = unmatched;
    const Node guard = arm["guard"], pattern = arm["pattern"];
    if (guard && variables_) evaluate(guard);
    walk(arm.list("body"));
    merge(after, variables_);
    if (!guard && pattern.is(Kind::MatchAs) && !pattern["pattern"]) unmatched.reset();
  }
  merge(after, unmatched);
  variables_ = std::move(after);
}

void EffectWalker::walkAugmented(Node statement) {
  const Node target = statement["target"], source = statement["value"];
  const Operand left{evaluate(target), target}, right{evaluate(source), source};
  if (const std::optional<Value> result = callImplicitly(statement, {left, right}))
    return assign(target, *result);
  const TypeRef type = typeOf(target);
  const bool isInPlace =
      (type->isDynamic() && source.is(Kind::List, Kind::ListComp)) ||
      derivesFromAny(type, "builtins.list builtins.set builtins.dict builtins.bytearray collections.deque "
                           "array.array numpy.ndarray hasten.vocabulary.portable.sequences.Vec");
  if (isInPlace) store(left, copyOf(right.value, source).everyItem(), target.span(), {});
  if (!isInPlace || !target.is(Kind::Name)) assign(target, isInPlace ? Value() : Value::own());
}

void EffectWalker::bindItems(Node target, Node iterable) {
  if (iterable.is(Kind::Call) && target.is(Kind::Tuple) &&
      workspace_.importedName(module_, iterable["func"]) == "builtins.zip") {
    const Nodes targets = target.list("elts"), sources = iterable.list("args");
    if (targets.size() == sources.size() && !syntax::hasStarred(targets) && !syntax::hasStarred(sources)) {
      for (size_t i = 0; i < targets.size(); ++i) bindItems(targets[i], sources[i]);
      return;
    }
  }
  const Value items = evaluate(iterable);
  const bool meetsEach = iterable.is(Kind::Tuple, Kind::List) && target.is(Kind::Name);
  assign(target, meetsEach ? items.everyItem() : items.item());
}

void EffectWalker::assign(Node target, const Value& value) {
  if (target.is(Kind::Tuple, Kind::List)) {
    for (const Node item : target.list("elts"))
      item.is(Kind::Starred) ? assign(item["value"], value.item().held()) : assign(item, value.item());
  } else if (target.is(Kind::Attribute, Kind::Subscript)) {
    const Operand container{evaluate(target["value"]), target["value"]};
    const Node index = target.is(Kind::Subscript) ? target["slice"] : Node();
    if (index) evaluate(index);
    store(container, index.is(Kind::Slice) ? value.everyItem() : value, target.span(), {});
  } else if (const Symbol* symbol = target.is(Kind::Name) ? variable(target) : nullptr) {
    if (isLocal(*symbol)) {
      (*variables_)[symbol] = value;
      return;
    }
    add({Effect::Kind::Rebinds, {symbol}}, target.span());
    if (symbol->scope->kind == Scope::Kind::Module)
      addForParameters({.kind = Effect::Kind::Keeps, .action = inQuotes(symbol->name)}, value, target.span());
  }
}

void EffectWalker::leave(Node expression, const char* action) {
  const Value value = evaluate(expression);
  addForParameters({.kind = Effect::Kind::Returns, .action = action}, value, expression.span());
  summary_.result.join(function_.isGenerator ? value.held() : value);
}

Value EffectWalker::evaluate(Node expression) {
  if (!expression || effects_.nesting_ > kDeepestNesting) return Value::own();
  ++effects_.nesting_;
  Value value = evaluateNested(expression);
  --effects_.nesting_;
  return value;
}

Value EffectWalker::evaluateNested(Node expression) {
  switch (expression.kind()) {
  case Kind::Name: {
    const Symbol* symbol = variable(expression);
    return symbol ? read(*symbol) : Value::own();
  }
  case Kind::Attribute: {
    const Operand owner{evaluate(expression["value"]), expression["value"]};
    const Symbol* global =
        typeOf(owner.node)->is(TypeKind::Module) ? workspace_.symbolOf(module_, expression) : nullptr;
    return global ? read(*global) : callImplicitly(expression, {owner}).value_or(owner.value.item());
  }
  case Kind::Subscript: return evaluateSubscript(expression);
  case Kind::Call: return evaluateCall(expression);
  case Kind::List:
  case Kind::Tuple:
  case Kind::Set: return evaluateDisplay(expression.list("elts"));
  case Kind::Dict: {
    const Nodes keys = expression.list("keys"), values = expression.list("values");
    Value result = Value::emptyContainer();
    for (size_t i = 0; i < keys.size(); ++i) {
      evaluate(keys[i]);
      result.insert(1, keys[i] ? evaluate(values[i]) : evaluate(values[i]).everyItem());
    }
    return result;
  }
  case Kind::ListComp:
  case Kind::SetComp:
  case Kind::DictComp:
  case Kind::GeneratorExp: return evaluateComprehension(expression);
  case Kind::IfExp: {
    evaluate(expression["test"]);
    Value result = evaluate(expression["body"]);
    result.join(evaluate(expression["orelse"]));
    return result;
  }
  case Kind::BoolOp: {
    // `and` gives an earlier operand only if that is empty or None.
    const bool isAnd = expression["op"].is(Kind::And);
    Value result;
    for (const Node operand : expression.list("values")) {
      if (isAnd) result = {};
      result.join(evaluate(operand));
    }
    return result;
  }
  case Kind::NamedExpr: {
    Value value = evaluate(expression["value"]);
    assign(expression["target"], value);
    return value;
  }
  case Kind::BinOp: {
    const Operand left{evaluate(expression["left"]), expression["left"]};
    const Operand right{evaluate(expression["right"]), expression["right"]};
    Value result = copyOf(left.value, left.node);
    if (!expression["op"].is(Kind::Mult)) result.join(copyOf(right.value, right.node));
    return callImplicitly(expression, {left, right}).value_or(result);
  }
  case Kind::Compare:
  case Kind::UnaryOp: {
    for (const Node child : expression.children()) evaluate(child);
    callImplicitly(expression, {});
    return Value::own();
  }
  case Kind::Yield:
    if (const Node value = expression["value"]) leave(value, "yields");
    return Value::own();
  case Kind::Lambda: evaluate(expression["body"]); return Value::own();
  case Kind::Await:
  case Kind::Starred: return evaluate(expression["value"]);
  default:
    for (const Node child : expression.children()) evaluate(child);
    return Value::own();
  }
}

Value EffectWalker::evaluateDisplay(const Nodes& items) {
  Value result = Value::emptyContainer();
  for (const Node item : items)
    result.insert(1, item.is(Kind::Starred) ? evaluate(item).everyItem() : evaluate(item));
  return result;
}

Value EffectWalker::evaluateComprehension(Node expression) {
  for (const Node clause : expression.list("generators")) {
    bindItems(clause["target"], clause["iter"]);
    for (const Node test : clause.list("ifs")) evaluate(test);
  }
  if (!expression.is(Kind::DictComp)) return evaluate(expression["elt"]).held();
  evaluate(expression["key"]);
  return evaluate(expression["value"]).held();
}

Value EffectWalker::evaluateSubscript(Node expression) {
  const Operand owner{evaluate(expression["value"]), expression["value"]};
  const Operand index{evaluate(expression["slice"]), expression["slice"]};
  if (const std::optional<Value> result = callImplicitly(expression, {owner, index})) return *result;
  const bool hasViews = derivesFromAny(typeOf(owner.node), "numpy.ndarray builtins.memoryview");
  if (index.node.is(Kind::Slice)) return hasViews ? owner.value : copyOf(owner.value, owner.node);
  // An array's items that a mask or other arrays pick are copies.
  const auto picksMany = [&](Node part) {
    const TypeRef type = typeOf(part);
    return part.is(Kind::Compare) || derivesFromAny(type, "numpy.ndarray builtins.list") ||
           (hasViews && !part.is(Kind::Slice) && type->isDynamic());
  };
  const Nodes parts = index.node.is(Kind::Tuple) ? index.node.list("elts") : Nodes{index.node};
  return std::ranges::any_of(parts, picksMany) ? Value::own() : owner.value.item();
}

const Symbol* EffectWalker::variable(Node name) const {
  const Symbol* symbol = workspace_.symbolOf(module_, name);
  return symbol ? symbol : workspace_.lookUp(*function_.scope, name.name("id"));
}

bool EffectWalker::isLocal(const Symbol& symbol) const {
  const Scope* scope = symbol.scope;
  while (scope->kind == Scope::Kind::Comprehension || scope->kind == Scope::Kind::Lambda)
    scope = scope->parent;
  return scope == function_.scope;
}

bool EffectWalker::isParameter(const Symbol& symbol) const {
  return symbol.scope == function_.scope && symbol.declarations.front().kind == Declaration::Kind::Parameter;
}

Value EffectWalker::read(const Symbol& symbol) const {
  if (!isLocal(symbol)) return Value::of(symbol);
  const auto found = variables_->find(&symbol);
  return found == variables_->end() ? Value::own() : found->second;
}

Value EffectWalker::copyOf(const Value& value, Node expression) const {
  const bool sharesItems = derivesFromAny(
      typeOf(expression), "builtins.list builtins.tuple builtins.dict builtins.set collections.deque");
  return sharesItems ? value.shallowCopy() : Value::own();
}

void EffectWalker::add(Effect effect, Span span) {
  effect.chain.insert(effect.chain.begin(), {&function_, span});
  for (Effect& known : summary_.effects) {
    if (known.chain.front().span != span || known.identity() != effect.identity()) continue;
    if (effect.chain.size() < known.chain.size()) known = std::move(effect);
    return;
  }
  summary_.effects.push_back(std::move(effect));
}

void EffectWalker::addForRoots(Effect effect, const Value& value, Span span) {
  for (const Root root : value.roots()) {
    effect.root = root;
    add(effect, span);
  }
}

void EffectWalker::addForParameters(Effect effect, const Value& value, Span span) {
  for (const Origins& level : value.levels) {
    for (const Root root : level.roots) {
      effect.root = root;
      if (root.depth == 0 && isParameter(*root.symbol)) add(effect, span);
    }
  }
}

void EffectWalker::store(const Operand& container, const Value& item, Span span, const Effect& cause) {
  if (cause.chain.empty()) addForRoots({Effect::Kind::Changes}, container.value, span);
  for (const Root holder : container.value.roots())
    addForParameters({Effect::Kind::Keeps, {}, holder, inQuotes(holder.symbol->name), cause.chain}, item,
                     span);
  int depth = 1;
  Node path = container.node;
  for (; path.is(Kind::Attribute, Kind::Subscript); path = path["value"]) ++depth;
  const Symbol* symbol = path.is(Kind::Name) ? variable(path) : nullptr;
  if (symbol && variables_->contains(symbol) && container.value.roots().empty())
    (*variables_)[symbol].insert(depth, item);
}

} // namespace hasten::check::contracts
