// Control flow.
#include "check/inference/walker.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

constexpr int kMostRounds = 4;
/// After so many statements, no loop is walked twice.
constexpr size_t kMostSteps = 20'000;

/// An unknown function of such a name is likely never to return.
bool soundsFinal(std::string name) {
  std::ranges::transform(name, name.begin(), [](char each) { return char(std::tolower(uint8_t(each))); });
  for (const char* word : {"fail", "exit", "error", "abort", "die", "raise", "throw", "panic", "skip",
                           "fatal", "never", "usage", "unreachable"})
    if (name.find(word) != std::string::npos) return true;
  return false;
}

} // namespace

Walker::Walker(Analyzer& analyzer, const Scope& scope)
    : types_(analyzer), host_(hostOf(scope)), module_(*scope.module), facts_(analyzer.factsOf(module_)),
      scope_(&scope) {}

TypeRef Walker::evaluateAlone(Node expression) {
  isAlone_ = true;
  return evaluate(expression);
}

void Walker::walkOnce() {
  flow_ = {};
  diagnostics_.clear();
  returned_.clear();
  yielded_.clear();
  wantsAnotherRound_ = false;
  if (host_.function) enterFunction(*host_.function);
  block(host_.node.list("body"));
  if (host_.function) finishFunction(*host_.function);
}

void Walker::run() {
  const Function* function = host_.function;
  if (function && module_.isStub) return;
  // A function that calls itself starts from giving nothing, and is walked until its result stops growing.
  const bool mayRecur =
      function && !function->node["returns"] && !types_.assumptions.contains(function->node);
  for (int round = 1;; ++round) {
    TypeRef before = mayRecur && round == 1 ? types_.never : function ? function->inferredResult : nullptr;
    if (mayRecur) provisionalResult_ = round < kMostRounds ? before : types_.unknown;
    hasRecurred_ = false;
    walkOnce();
    const bool hasGrown = hasRecurred_ && function->inferredResult->plain != before->plain;
    if (round == kMostRounds || !(hasGrown || (wantsAnotherRound_ && steps_ < kMostSteps))) break;
  }
  if (!isLost_)
    std::ranges::move(diagnostics_, std::back_inserter(facts_.diagnostics));
  else if (function)
    function->inferredResult = types_.unknown;
}

void Walker::finishFunction(const Function& function) {
  const Nodes body = function.node.list("body");
  statement_ = function.node;
  if (flow_.isLive()) returned_.push_back(types_.none);
  if (declaredResult_ && flow_.isLive() && !function.isGenerator && !isPlaceholder(body) &&
      !types_.isAssignable(types_.none, declaredResult_)) {
    const std::string wanted = describe(declaredResult_);
    if (declaredResult_->is(TypeKind::Never))
      report(Code::BadReturn, function.node["returns"].span(),
             backquoted(function.name) + " is declared never to return, but it can reach its end",
             "end it with a `raise`");
    else
      report(Code::BadReturn, function.node["returns"].span(),
             backquoted(function.name) + " must return " + backquoted(wanted) +
                 ", but it can reach its end and return None",
             "add a `return` or a `raise` at the end, or declare " + backquoted("-> " + wanted + " | None"));
  }
  TypeRef result = types_.widen(types_.unite(returned_, true));
  if (function.isGenerator) {
    TypeRef item = yielded_.empty() ? types_.unknown : types_.widen(types_.unite(yielded_, true));
    result = function.isAsync ? types_.named("typing.AsyncGenerator", {item, types_.any})
                              : types_.named("typing.Generator", {item, types_.any, result});
  }
  function.inferredResult = result;
}

void Walker::block(const Nodes& body) {
  const Analyzer::Nesting nesting(types_.depth);
  isLost_ |= nesting.exceeds();
  if (isLost_) return;
  const Node outer = statement_;
  for (Node node : body) {
    statement_ = node;
    ++steps_;
    if (isRecording() && flow_.state != Flow::State::Ended) facts_.reached.insert(node);
    statement(node);
    if (!raising_.empty() && flow_.state != Flow::State::Ended) merge(raising_.back(), flow_);
  }
  statement_ = outer;
  if (body.empty() || !body.back().is(Kind::Expr)) return;
  const Node last =
      body.back()["value"].is(Kind::Await) ? body.back()["value"]["value"] : body.back()["value"];
  if (last.is(Kind::Call) && recorded(last)->isDynamic() && soundsFinal(lastName(last)) &&
      (declaredResult_ || outer))
    flow_.weaken(Flow::State::Impossible);
}

void Walker::statement(Node node) {
  switch (node.kind()) {
  case Kind::FunctionDef:
  case Kind::AsyncFunctionDef: return functionDefinition(node);
  case Kind::ClassDef: return classDefinition(node);
  case Kind::Import:
  case Kind::ImportFrom: return importStatement(node);
  case Kind::TypeAlias: {
    const Scope* inner = module_.openedBy(node);
    checkAnnotation(node["value"], inner ? *inner : *scope_);
    return bindDefinition(node["name"]);
  }
  case Kind::Assign:
  case Kind::AnnAssign: return assignment(node);
  case Kind::AugAssign: return augmentedAssignment(node);
  case Kind::Delete:
    for (Node target : node.list("targets")) remove(target);
    return;
  case Kind::If: return ifStatement(node);
  case Kind::For:
  case Kind::AsyncFor:
  case Kind::While: return loop(node);
  case Kind::Try:
  case Kind::TryStar: return tryStatement(node);
  case Kind::With:
  case Kind::AsyncWith: return withStatement(node);
  case Kind::Match: return matchStatement(node);
  case Kind::Return: return returnStatement(node);
  case Kind::Expr: evaluate(node["value"]); return;
  case Kind::Assert: {
    Branches branches = condition(node["test"]);
    flow_ = std::move(branches.whenFalse);
    evaluate(node["msg"]);
    flow_ = std::move(branches.whenTrue);
    return;
  }
  case Kind::Raise:
    if (TypeRef raised = evaluate(node["exc"]);
        raised->cls && raised->cls->scope->module->name == "builtins" && !raised->isOf("builtins.object") &&
        !raised->isOf("builtins.type") && !raised->cls->derivesFrom("builtins.BaseException"))
      report(Code::UnsupportedOperation, node["exc"].span(),
             "only an exception can be raised, but this is " + backquoted(describe(raised)),
             "wrap it, as in `raise ValueError(...)`");
    evaluate(node["cause"]);
    return flow_.weaken(Flow::State::Ended);
  case Kind::Break:
  case Kind::Continue:
    if (!loops_.empty()) merge(node.is(Kind::Break) ? loops_.back().breaks : loops_.back().continues, flow_);
    return flow_.weaken(Flow::State::Ended);
  default: return;
  }
}

void Walker::ifStatement(Node node) {
  // A long chain of `elif` is no deeper than one `if`.
  Flow joined = Flow::ended();
  Nodes rest{node};
  while (rest.size() == 1 && rest[0].is(Kind::If)) {
    statement_ = node = rest[0];
    if (isRecording() && flow_.state != Flow::State::Ended) facts_.reached.insert(node);
    Branches branches = condition(node["test"]);
    if (const auto truth = staticTruth(node["test"])) {
      flow_ = std::move(*truth ? branches.whenTrue : branches.whenFalse);
      rest = node.list(*truth ? "body" : "orelse");
      continue;
    }
    flow_ = std::move(branches.whenTrue);
    block(node.list("body"));
    merge(joined, flow_);
    flow_ = std::move(branches.whenFalse);
    rest = node.list("orelse");
  }
  block(rest);
  merge(joined, flow_);
  flow_ = std::move(joined);
}

void Walker::loop(Node node) {
  const bool isWhile = node.is(Kind::While);
  TypeRef item = isWhile ? nullptr : iterate(node["iter"], evaluate(node["iter"]), node.is(Kind::AsyncFor));
  const auto marks = std::tuple(diagnostics_.size(), returned_.size(), yielded_.size());
  Flow entry = flow_;
  Flow exit;
  Loop exits;
  for (int round = 1;; ++round) {
    const size_t unboundBefore = unboundReads_;
    flow_ = entry;
    statement_ = node;
    if (isWhile) {
      Branches branches = condition(node["test"]);
      flow_ = std::move(branches.whenTrue);
      exit = std::move(branches.whenFalse);
    } else {
      assign(node["target"], item);
    }
    loops_.emplace_back();
    block(node.list("body"));
    exits = std::move(loops_.back());
    loops_.pop_back();
    merge(exits.continues, flow_);

    Flow next = entry;
    merge(next, exits.continues);
    bool isSettled = unboundReads_ == unboundBefore || next.entries.size() == entry.entries.size();
    for (const auto& [reference, type] : entry.entries) {
      const Flow::Entry* now = next.find(reference);
      if (now && now->second == type) continue;
      isSettled = false;
      if (now && round >= kMostRounds) next.narrow(reference, types_.unknown);
    }
    entry = std::move(next);
    isLost_ |= !isSettled && steps_ > 10 * kMostSteps;
    if (isSettled || isLost_ || round > kMostRounds + 1) break;
    diagnostics_.resize(std::get<0>(marks));
    returned_.resize(std::get<1>(marks));
    yielded_.resize(std::get<2>(marks));
  }
  flow_ = isWhile ? std::move(exit) : entry;
  // Nothing but a `break` ends a loop over these.
  if (!isWhile && node["iter"].is(Kind::Call) &&
      isOneOf(types_.importedName(*scope_, node["iter"]["func"]), "itertools.count itertools.cycle"))
    flow_.weaken(Flow::State::Impossible);
  flow_.adopt(entry, host_);
  block(node.list("orelse"));
  merge(flow_, exits.breaks);
  flow_.adopt(entry, host_);
}

void Walker::tryStatement(Node node) {
  const Nodes handlers = node.list("handlers");
  const Nodes cleanup = node.list("finalbody");
  const uint8_t outerCaught = caught_;
  for (Node handler : handlers) {
    const Node type = handler["type"];
    for (Node each : type.is(Kind::Tuple) ? type.list("elts") : Nodes{type}) {
      const std::string name = lastName(each);
      if (!each || isOneOf(name, "Exception BaseException")) caught_ |= CatchesImport | CatchesName;
      if (isOneOf(name, "ImportError ModuleNotFoundError")) caught_ |= CatchesImport;
      if (isOneOf(name, "NameError UnboundLocalError")) caught_ |= CatchesName;
      if (name == "AttributeError") caught_ |= CatchesAttribute;
      if (name == "TypeError") caught_ |= CatchesType;
    }
  }
  raising_.push_back(flow_);
  block(node.list("body"));
  caught_ = outerCaught;
  const Flow raised = raising_.back();
  block(node.list("orelse"));
  Flow joined = flow_;
  for (Node handler : handlers) {
    flow_ = raised;
    statement_ = handler;
    // The fallback for a missing module is for another installation.
    if (isOneOf(lastName(handler["type"]), "ImportError ModuleNotFoundError")) caught_ |= CatchesImport;
    TypeRef classes = evaluate(handler["type"]);
    TypeRef exception = byClasses(types_.unknown, classes).passing;
    capture(handler, node.is(Kind::TryStar) ? types_.unknown : exception);
    block(handler.list("body"));
    caught_ = outerCaught;
    merge(joined, flow_);
  }
  Flow escaping = std::move(raising_.back());
  raising_.pop_back();
  if (!cleanup.empty()) {
    // Once in silence for the code that follows, and once for every way in.
    merge(escaping, joined);
    flow_ = std::move(joined);
    const bool hasTime = steps_ < kMostSteps;
    ++quiet_;
    if (hasTime) block(cleanup);
    --quiet_;
    joined = std::exchange(flow_, escaping);
    block(cleanup);
    escaping = flow_;
    if (!hasTime) joined = {std::max(joined.state, flow_.state), flow_.entries};
    for (Flow* exit :
         loops_.empty() ? std::vector<Flow*>() : std::vector{&loops_.back().breaks, &loops_.back().continues})
      exit->adopt(flow_, host_);
  }
  if (!raising_.empty()) merge(raising_.back(), escaping);
  flow_ = std::move(joined);
}

void Walker::withStatement(Node node) {
  const bool isAsync = node.is(Kind::AsyncWith);
  const uint8_t outerCaught = caught_;
  // Whether control can go on after an exception in the body.
  Flow::State resumption = Flow::State::Ended;
  for (Node item : node.list("items")) {
    const Node manager = item["context_expr"];
    const std::string maker = lastName(manager);
    if (maker.starts_with("assertRaises") || isOneOf(maker, "raises suppress")) caught_ = CatchesAll;
    TypeRef entered =
        forEachMember(manager, evaluate(manager), "used in a `with`", [&](TypeRef each) -> TypeRef {
          const auto result = [&](const char* method, size_t count) -> TypeRef {
            TypeRef type = types_
                               .callSpecial(each, std::string(isAsync ? "__a" : "__") + method,
                                            std::vector<Argument>(count, {types_.unknown}))
                               .type;
            if (!type || !isAsync) return type;
            TypeRef awaited = type->is(TypeKind::Union) ? nullptr : types_.awaitedType(type);
            return awaited ? awaited : types_.unknown;
          };
          TypeRef swallows = result("exit__", 3);
          if (swallows && swallows->isOf("builtins.bool") && swallows->text != "False" &&
              !swallows->isLoose && !each->isOf("contextlib.ExitStack"))
            resumption =
                std::min(resumption, caught_ == CatchesAll ? Flow::State::Live : Flow::State::Impossible);
          else if (!swallows || !swallows->is(TypeKind::None))
            resumption = std::min(resumption, Flow::State::Impossible);
          return result("enter__", 0);
        });
    if (const Node target = item["optional_vars"]) assign(target, entered);
  }
  raising_.push_back(flow_);
  block(node.list("body"));
  caught_ = outerCaught;
  Flow raised = std::move(raising_.back());
  raising_.pop_back();
  if (!raising_.empty()) merge(raising_.back(), raised);
  raised.weaken(resumption);
  if (resumption != Flow::State::Ended) merge(flow_, raised);
}

void Walker::returnStatement(Node node) {
  const Node value = node["value"];
  const Function* function = host_.function;
  TypeRef wanted = function && !function->isGenerator ? declaredResult_ : nullptr;
  TypeRef type = value ? evaluate(value, wanted) : types_.none;
  if (wanted && !types_.isAssignable(type, wanted)) {
    if (!value)
      report(Code::BadReturn, node.span(),
             backquoted(function->name) + " must return " + backquoted(describe(wanted)) +
                 ", but this returns None",
             "return a value, or declare " + backquoted("-> " + describe(wanted) + " | None"));
    else
      reportMismatch(Code::BadReturn, value, type, wanted, backquoted(function->name) + " must return",
                     function->node["returns"], &module_);
  }
  // `return self` gives whatever subclass the method was called on.
  const bool isMethod = function && function->owner && function->role == Function::Role::Plain &&
                        !function->signature->parameters.empty();
  if (isMethod && value.is(Kind::Name) && value.name("id") == function->signature->parameters[0].name &&
      type == types_.ownInstance(*function->owner))
    type = types_.self;
  if (flow_.state != Flow::State::Ended) returned_.push_back(type);
  flow_.weaken(Flow::State::Ended);
}

} // namespace hasten::check::inference
