// `raise`, `assert`, `try` and `with`. What runs on the way out of a region is lowered again for each way
// out.
#include "lower/lowerer.h"

#include <algorithm>

namespace hasten::lower {

void Lowerer::raiseStatement(Node node) {
  if (!node["exc"]) return raise(Op::Reraise, {emit(Op::ActiveException)});
  if (!node["cause"]) return raise(Op::Raise, {value(node["exc"])});
  raise(Op::RaiseFrom, {value(node["exc"]), value(node["cause"])});
}

void Lowerer::assertStatement(Node node) {
  if (syntax::optimizationLevel() > 0) return;
  BlockId failed = newBlock();
  BlockId passed = newBlock();
  function_.blocks[failed].cold = true;
  condition(node["test"], passed, failed);
  continueIn(failed);
  if (isReachable()) {
    ValueId error = constant(constants_.builtin("builtins.AssertionError"));
    if (Node message = node["msg"]) error = call(error, {value(message)});
    auto here = at(node["test"]);
    raise(Op::Raise, {error});
  }
  continueIn(passed);
}

void Lowerer::protect(BlockId handler, const Action& body, const Action& leave) {
  regions_.push_back({leave, handler_});
  {
    Override inside(handler_, handler);
    body();
  }
  regions_.pop_back();
  if (isReachable()) leave();
}

void Lowerer::ensure(const Action& body, const Action& leave) {
  BlockId handler = newHandler([&] {
    ValueId exception = emit(Op::Catch);
    leave();
    raise(Op::Reraise, {exception});
  });
  protect(handler, body, leave);
}

void Lowerer::handle(const std::function<void(ValueId)>& body) {
  ValueId exception = emit(Op::Catch);
  ValueId previous = emit(Op::EnterHandler, {exception});
  Override handling(cleanups_, cleanups_ + 1);
  ensure([&] { body(exception); }, [&] { emit(Op::LeaveHandler, {previous}); });
}

void Lowerer::attempt(const Action& body, const Action& recover, const Action& otherwise) {
  BlockId done = newBlock();
  BlockId handler = newHandler([&] {
    recover();
    jump(done);
  });
  protect(handler, body, [] {});
  otherwise();
  fallInto(done);
}

void Lowerer::tryStatement(Node node) {
  Nodes last = node.list("finalbody");
  if (last.empty()) return tryExcept(node);
  BlockId handler = newHandler([&] {
    handle([&](ValueId exception) {
      statements(last);
      raise(Op::Reraise, {exception});
    });
  });
  Override guarded(cleanups_, cleanups_ + 1);
  protect(handler, [&] { tryExcept(node); }, [&] { statements(last); });
}

void Lowerer::tryExcept(Node node) {
  Nodes clauses = node.list("handlers");
  if (clauses.empty()) return statements(node.list("body"));
  auto runHandlers = [&](ValueId exception) {
    node.is(Kind::TryStar) ? exceptStarClauses(clauses, exception) : exceptClauses(clauses, exception);
  };
  auto guardedBody = [&] {
    const bool notices =
        std::ranges::any_of(clauses, [&](Node clause) { return mayCatchClosing(clause["type"]); });
    Override guarded(cleanups_, cleanups_ + (notices ? 1 : 0));
    statements(node.list("body"));
  };
  attempt(guardedBody, [&] { handle(runHandlers); }, [&] { statements(node.list("orelse")); });
}

void Lowerer::clauseBody(Node clause, ValueId exception) {
  std::string name = clause.name("name");
  if (name.empty()) return statements(clause.list("body"));
  store(name, exception);
  ensure([&] { statements(clause.list("body")); },
         [&] {
           LocalId local = localNamed(name);
           if (local && function_.locals[local].kind == ir::Local::Kind::Variable) {
             emitOn(local, Op::ClearLocal);
           } else {
             // The body may have deleted it already, and a closure has to keep sharing its cell.
             store(name, none());
             erase(name);
           }
         });
}

void Lowerer::exceptClauses(const Nodes& clauses, ValueId exception) {
  BlockId handled = newBlock();
  for (Node clause : clauses) {
    auto here = at(clause);
    BlockId next = newBlock();
    if (Node type = clause["type"]) require(emit(Op::ExceptionMatches, {exception, value(type)}), next);
    clauseBody(clause, exception);
    jump(handled);
    continueIn(next);
  }
  raise(Op::Reraise, {exception});
  continueIn(handled);
}

void Lowerer::exceptStarClauses(const Nodes& clauses, ValueId exception) {
  ValueId raised = emit(Op::MakeList);
  ValueId rest = exception;
  for (Node clause : clauses) {
    auto here = at(clause);
    BlockId next = newBlock();
    ValueList parts = emitAll(Op::SplitGroup, {rest, value(clause["type"])});
    rest = parts[1];
    require(emit(Op::Is, {parts[0], none()}), next, false);
    attempt([&] { clauseBody(clause, parts[0]); }, [&] { emit(Op::ListAppend, {raised, emit(Op::Catch)}); },
            [] {});
    fallInto(next);
  }
  emit(Op::ListAppend, {raised, rest});
  ValueId merged = emit(Op::MergeGroup, {exception, raised});
  BlockId handled = newBlock();
  require(emit(Op::Is, {merged, none()}), handled, false);
  raise(Op::Reraise, {merged});
  continueIn(handled);
}

void Lowerer::withStatement(Node node, size_t item) {
  Nodes items = node.list("items");
  if (item == items.size()) return statements(node.list("body"));
  Node manager = items[item]["context_expr"];
  Span span = (kMarksContextManager ? manager : node).span();
  auto here = at(span);
  const bool isAsync = node.is(Kind::AsyncWith);
  const auto finished = [&](ValueId result, Awaited what) { return isAsync ? await(result, what) : result; };
  ValueList methods = isAsync ? emitAll(Op::Unpack, {asyncHook("context", {value(manager)})}, -1, 2)
                              : emitAll(Op::ContextMethods, {value(manager)});
  ValueId entered = finished(call(methods[0], {}), Awaited::Enter);
  ValueId exit = methods[1];

  BlockId done = newBlock();
  BlockId handler = newHandler([&] {
    handle([&](ValueId exception) {
      ValueList info = emitAll(Op::ExceptionInfo, {exception});
      BlockId suppressed = newBlock();
      require(asBool(finished(call(exit, {info[0], exception, info[1]}), Awaited::Exit)), suppressed, false);
      raise(Op::Reraise, {exception});
      continueIn(suppressed);
    });
    jump(done);
  });
  // Whether a generator may be suspended in here depends on the manager, which the specializer knows.
  auto body = [&] {
    Override guarded(cleanups_, cleanups_ + (isAsync ? 1 : 0));
    if (Node target = items[item]["optional_vars"]) assign(target, entered);
    withStatement(node, item + 1);
  };
  protect(handler, body, [&] {
    auto atManager = at(span);
    ValueId absent = none();
    finished(call(exit, {absent, absent, absent}), Awaited::Exit);
  });
  fallInto(done);
}

} // namespace hasten::lower
