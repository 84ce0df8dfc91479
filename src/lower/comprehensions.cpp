// Comprehensions run in place. So does a generator expression whose consumer turns out to be known.
#include "lower/lowerer.h"

namespace hasten::lower {
namespace {

/// Where a failure to get the outermost iterator is shown. From 3.15 on, a generator's own code gets it.
Span startSpan(Node expression, Span ofClause) {
  return kPythonVersion >= 315 && expression.is(Kind::GeneratorExp) ? expression.span() : ofClause;
}

} // namespace

Span Lowerer::clauseSpan(Node expression, size_t clause) {
  return (kMarksIterable ? expression.list("generators")[clause]["iter"] : expression).span();
}

ValueId Lowerer::outermostIterable(Node expression) {
  Node clause = expression.list("generators")[0], source = clause["iter"];
  // 3.15 makes a real set of a display here, whose order need not be that of the constant.
  return kPythonVersion >= 315 && source.is(Kind::Set) ? value(source) : sourceOf(clause);
}

ValueId Lowerer::comprehension(Node expression) {
  auto [make, add] = expression.is(Kind::ListComp)  ? std::pair(Op::MakeList, Op::ListAppend)
                     : expression.is(Kind::SetComp) ? std::pair(Op::MakeSet, Op::SetAdd)
                                                    : std::pair(Op::MakeDict, Op::SetItem);
  ValueId result;
  runInPlace(
      expression, outermostIterable(expression), [&] { result = emit(make); },
      [&](ValueList operands, BlockId) {
        operands.insert(operands.begin(), result);
        emit(add, operands);
      });
  return result;
}

ValueId Lowerer::generatorExpression(Node expression, ValueId source) {
  auto here = at(expression);
  if (surroundings_.scopes.openedBy(expression).suspends) refuse("an async generator expression");
  ValueId function = closure(expression);
  auto atIterable = at(startSpan(expression, clauseSpan(expression, 0)));
  return emit(Op::StartGenerator, {function, source});
}

void Lowerer::runClauses(Node expression, const std::vector<LocalId>& iterators, BlockId done,
                         const Action& body) {
  if (expression.is(Kind::DictComp) ? !expression["value"] : expression["elt"].is(Kind::Starred))
    refuse("unpacking in a comprehension");
  Nodes clauses = expression.list("generators");
  BlockId header;
  for (size_t i = 0; i < clauses.size(); ++i) {
    if (i > 0) {
      ValueId items = sourceOf(clauses[i]);
      auto here = at(clauseSpan(expression, i));
      emitOn(iterators[i], Op::LoopBegin, {itemsOf(clauses[i], items)});
    }
    BlockId outerHeader = std::exchange(header, newBlock());
    BlockId exhausted = i == 0 ? done : newBlock();
    jump(header);
    if (i > 0) {
      continueIn(exhausted);
      emitOn(iterators[i], Op::ClearLocal);
      jump(outerHeader);
    }
    continueIn(header);
    {
      auto atIterable = at(isAsyncLoop(clauses[i]) ? expression.span() : clauseSpan(expression, i));
      assign(clauses[i]["target"], nextItem(iterators[i], exhausted));
    }
    for (Node test : clauses[i].list("ifs")) requireCondition(test, header);
  }
  body();
  jump(header);
}

ValueId Lowerer::callOnGenerator(ValueId callable, ValueId self, Node generator) {
  ValueId source = outermostIterable(generator);
  LocalId result = temporary();
  LocalId accumulator = temporary();
  BlockId folded = newBlock();
  BlockId done = newBlock();
  require(emit(Op::FoldAccepts, {callable, self}), folded, false);
  emitOn(result, Op::StoreLocal,
         {emit(Op::Call, {callable, self, none(), generatorExpression(generator, source)})});
  jump(done);

  continueIn(folded);
  runInPlace(
      generator, source,
      [&] { emitOn(accumulator, Op::StoreLocal, {emit(Op::FoldBegin, {callable, self})}); },
      [&](const ValueList& item, BlockId stop) {
        ValueId fed = emit(Op::FoldFeed, {emitOn(accumulator, Op::LoadLocal), item.front()});
        emitOn(accumulator, Op::StoreLocal, {fed});
        require(emit(Op::FoldDone, {fed}), stop, false);
      });
  emitOn(result, Op::StoreLocal, {emit(Op::FoldEnd, {emitOn(accumulator, Op::LoadLocal)})});
  fallInto(done);
  return emitOn(result, Op::LoadLocal);
}

void Lowerer::runInPlace(Node expression, ValueId source, const Action& start, const Consumer& consume) {
  const Scope& scope = surroundings_.scopes.openedBy(expression);
  bool isGenerator = expression.is(Kind::GeneratorExp);
  Nodes clauses = expression.list("generators");
  std::vector<LocalId> iterators;
  for (size_t i = 0; i < clauses.size(); ++i) iterators.push_back(iterator());
  std::vector<LocalId> locals(iterators.rbegin(), iterators.rend());
  for (const std::string& name : scope.bound) locals.push_back(declare(scope, name));
  auto clearLocals = [&] {
    for (LocalId local : locals) emitOn(local, Op::ClearLocal);
  };
  {
    auto here = at(startSpan(expression, clauseSpan(expression, 0)));
    emitOn(iterators[0], Op::LoopBegin, {itemsOf(clauses[0], source)});
  }
  BlockId cleanup = newHandler([&] {
    clearLocals();
    jump(handler_);
  });
  Override whileRunning(handler_, cleanup);
  start();

  Span outerSpan = span_;
  ir::ConstantId outerFrame = frame_;
  BlockId done = newBlock();
  {
    bool hasFrame = isGenerator || kPythonVersion < 312;
    Override leavesFrame(handler_, !hasFrame ? cleanup : newHandler([&] {
                           ValueId exception = emit(Op::Catch);
                           raise(Op::Reraise,
                                 {isGenerator ? emit(Op::GeneratorException, {exception}) : exception}, 1);
                         }));
    Override inFrame(frame_, hasFrame ? constants_.string(scope.name()) : frame_);
    Override inScope(scope_, &scope);
    auto here = at(expression);

    runClauses(expression, iterators, done, [&] {
      Nodes parts = expression.is(Kind::DictComp) ? Nodes{expression["key"], expression["value"]}
                                                  : Nodes{expression["elt"]};
      ValueList made = values(parts);
      if (isGenerator) {
        Override consumerHandler(handler_, cleanup);
        Override consumerFrame(frame_, outerFrame);
        auto atCall = at(outerSpan);
        consume(made, done);
      } else {
        Span first = parts.front().span();
        Span last = parts.back().span();
        auto atItem =
            at(kPythonVersion < 312 ? span_ : Span{first.line, first.column, last.endLine, last.endColumn});
        consume(made, done);
      }
    });
  }
  continueIn(done);
  clearLocals();
}

} // namespace hasten::lower
