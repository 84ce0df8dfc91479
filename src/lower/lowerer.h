// The state of lowering one scope. Its methods are defined in a file for each family of constructs.
#pragma once

#include "lower/builder.h"
#include "lower/lower.h"
#include "runtime/awaited.h"
#include "syntax/folding.h"

namespace hasten::lower {

using syntax::Kind;
using syntax::kPythonVersion;
using syntax::Node;
using syntax::Nodes;
using syntax::Object;
using syntax::Scope;

/// From these releases on, a traceback marks the iterable or the context manager, not the whole construct.
constexpr bool kMarksIterable = PY_VERSION_HEX >= 0x030C0500;
constexpr bool kMarksContextManager = PY_VERSION_HEX >= 0x030C0900;

/// CPython builds a display or an argument list piece by piece when it has more items than this.
constexpr size_t kMaxStackedItems = 30;

/// The operator of a BinOp, AugAssign, UnaryOp or Compare, but for `not`, `is` and `in`.
ir::Operator operatorOf(Node op);
/// For a `for` statement, or a comprehension's clause.
bool isAsyncLoop(Node loop);
/// `span`, moved to start at the attribute's name when that is on a later line.
Span startingAtName(Span span, Node attribute);

class Lowerer : Builder {
public:
  Lowerer(const Surroundings& surroundings, const Scope& scope);
  ir::Function run() &&;

private:
  /// Something that `break`, `continue` and `return` have to pass on their way out.
  struct Region {
    /// Runs under `outerHandler`.
    Action leave;
    BlockId outerHandler;
    /// Set for a loop.
    BlockId header;
    BlockId exit;
    Span span;
  };
  /// An attribute, item or slice whose parts have been evaluated.
  struct Place {
    Op load, store, erase;
    ValueList operands;
    Span span;
  };
  /// The names that a pattern binds once all of it has matched.
  using Captures = std::vector<std::pair<std::string, ValueId>>;
  /// Takes what a comprehension makes in one turn, and the block that ends the comprehension early.
  using Consumer = std::function<void(const ValueList&, BlockId)>;

  Override<Span> at(Span span) { return {span_, span}; }
  Override<Span> at(Node node) { return at(node.span()); }

  // variables.cpp
  Override<int> deeper();
  [[noreturn]] void refuse(std::string construct);
  void declareVariables();
  void body();
  LocalId declare(const Scope& owner, const std::string& name);
  /// None for a global.
  LocalId localNamed(const std::string& name);
  ValueId access(const std::string& name, Op onLocal, Op onGlobal, const ValueList& operands = {});
  ValueId load(const std::string& name) { return access(name, Op::LoadLocal, Op::LoadGlobal); }
  void store(const std::string& name, ValueId value) {
    access(name, Op::StoreLocal, Op::StoreGlobal, {value});
  }
  void erase(const std::string& name) { access(name, Op::DeleteLocal, Op::DeleteGlobal); }
  ValueId globals();
  Place place(Node target);
  ValueId accessPlace(const Place& place, Op op, ValueId stored = {});
  ValueList unpack(ValueId iterable, const Nodes& targets);
  void assign(Node target, ValueId value);
  void deleteTarget(Node target);

  // expressions.cpp
  ValueId value(Node expression) {
    return surroundings_.regions ? valueWithRegions(expression) : plainValue(expression);
  }
  ValueId plainValue(Node expression);
  ValueId valueOrNone(Node expression) { return expression ? value(expression) : none(); }
  ValueList values(const Nodes& expressions);
  ValueList sliceParts(Node slice);
  ValueId binary(Node expression);
  ValueId unary(Node expression);
  bool holdsTooMany(const Nodes& items);
  ValueId collection(const Nodes& items, Op make, Op add, Op extend);
  ValueId listOf(const Nodes& items) {
    return collection(items, Op::MakeList, Op::ListAppend, Op::ListExtend);
  }
  ValueId tupleOf(const Nodes& items);
  ValueId setOf(const Nodes& items);
  ValueId frozenSet(const Object& items, bool isSearched = false);
  ValueId dictOf(const Nodes& keys, const Nodes& items);
  ValueId plainDict(const Nodes& pairs);
  /// The value of an expression that is only iterated over or searched.
  ValueId iterable(Node expression, bool isSearched = false);

  // strings.cpp
  ValueId formatted(Node field);
  ValueId joined(const ValueList& pieces);
  /// None unless CPython turns this `"..." % (a, b)` into an f-string.
  ValueId percentFormat(Node expression);

  // conditions.cpp
  void condition(Node test, BlockId ifTrue, BlockId ifFalse);
  /// Goes on only if `test` is true.
  void requireCondition(Node test, BlockId ifFalse);
  void comparisonCondition(Node test, BlockId ifTrue, BlockId ifFalse);
  /// A Bool for `is` and `in`, and otherwise an object.
  ValueId compare(Node op, ValueId left, ValueId right);
  ValueId comparand(Node comparison, size_t index);
  ValueId asBool(ValueId value);
  ValueId asObject(ValueId value);
  ValueId comparison(Node expression);
  ValueId booleanOperation(Node expression);
  void shortCircuit(Node operation, LocalId result, BlockId ifTrue, BlockId ifFalse);
  ValueId conditional(Node expression);

  // calls.cpp
  ValueId callExpression(Node expression);
  Span callSpan(Node expression);
  /// `leading` go before the written arguments.
  ValueId callWith(ValueId callable, ValueId self, const ValueList& leading, const Nodes& arguments,
                   const Nodes& keywords);
  ValueId spread(const Nodes& arguments);
  ValueId keywordDict(ValueId callable, const Nodes& keywords);
  ValueId implicitSuper(ValueId callable);

  // comprehensions.cpp
  ValueId comprehension(Node expression);
  ValueId generatorExpression(Node expression, ValueId source);
  ValueId callOnGenerator(ValueId callable, ValueId self, Node generator);
  ValueId outermostIterable(Node expression);
  Span clauseSpan(Node expression, size_t clause);
  /// `start` runs once the outermost iterator exists. It and `consume` belong to the enclosing frame.
  void runInPlace(Node expression, ValueId source, const Action& start, const Consumer& consume);

  /// Runs the loops and tests of the clauses around `body`. The first iterator has been started.
  void runClauses(Node expression, const std::vector<LocalId>& iterators, BlockId done, const Action& body);

  // generators.cpp
  /// Turns a StopIteration that leaves the function into a RuntimeError.
  BlockId stoppingHandler();
  ir::Function generator();
  /// Yields, and gives what is sent.
  ValueId suspend(ValueId item);
  ValueId yieldFrom(Node expression);
  bool mayCatchClosing(Node classes);

  // coroutines.cpp
  ValueId asyncHook(std::string_view name, const ValueList& operands);
  ValueId await(ValueId awaitable, Awaited what = Awaited::Expression);
  /// The value of a loop's `iter`, and what loop.begin is given for that.
  ValueId sourceOf(Node loop);
  ValueId itemsOf(Node loop, ValueId source);

  // statements.cpp
  void statements(const Nodes& body);
  void statement(Node node);
  void assignment(Node node);
  void augmentedAssignment(Node node);
  void annotatedAssignment(Node node);
  void ifStatement(Node node);
  void loopBody(Node node, const Region& region);
  void whileLoop(Node node);
  void forLoop(Node node);
  void loopOver(Node node, ValueId source);
  void leaveLoop(bool continues);
  void returnStatement(Node node);
  /// Leaves every region but the outermost `count`.
  void leaveRegions(size_t count);

  // parallel_loops.cpp
  ValueId hook(std::string_view name, const ValueList& operands);
  void parallelLoop(Node node, const LoopSplit& split, ValueId source);
  /// What each thread of the team runs.
  void shareOfLoop(Node node, const LoopSplit& split, ValueId source, const ValueList& totals,
                   const ValueList& ledgers);

  // exceptions.cpp
  void raiseStatement(Node node);
  void assertStatement(Node node);
  /// Runs `body` under `handler`, and then `leave` on every way out but an exception.
  void protect(BlockId handler, const Action& body, const Action& leave);
  /// Runs `leave` on every way out of `body`.
  void ensure(const Action& body, const Action& leave);
  /// Takes the pending exception, and runs `body` with it as the one being handled.
  void handle(const std::function<void(ValueId)>& body);
  /// Runs `body`; if that fails, goes on in `recover`.
  void attempt(const Action& body, const Action& recover, const Action& otherwise);
  void tryStatement(Node node);
  void tryExcept(Node node);
  void clauseBody(Node clause, ValueId exception);
  void exceptClauses(const Nodes& clauses, ValueId exception);
  void exceptStarClauses(const Nodes& clauses, ValueId exception);
  void withStatement(Node node, size_t item);

  // region_edits.cpp
  ValueId valueWithRegions(Node expression);

  // front_end.cpp
  class ForFrontEnd;
  void withByFrontEnd(Node statement);
  ValueId callSeenByFrontEnd(Node expression);

  // patterns.cpp
  void matchStatement(Node node);
  void pattern(Node node, ValueId subject, BlockId mismatch, Captures& captures);
  void subpatterns(const Nodes& patterns, ValueId items, BlockId mismatch, Captures& captures);
  void requireLength(ValueId subject, ir::Operator relation, size_t length, BlockId mismatch);
  void sequencePattern(Node node, ValueId subject, BlockId mismatch, Captures& captures);
  void mappingPattern(Node node, ValueId subject, BlockId mismatch, Captures& captures);
  void classPattern(Node node, ValueId subject, BlockId mismatch, Captures& captures);
  void alternatives(Node node, ValueId subject, BlockId mismatch, Captures& captures);

  // definitions.cpp
  void startModule();
  ValueId codeOf(const Scope& scope);
  ValueId closure(const Scope& scope, ValueId defaults, ValueId keywordDefaults, ValueId annotations);
  ValueId closure(const Scope& scope);
  ValueId closure(Node definition) { return closure(surroundings_.scopes.openedBy(definition)); }
  /// `defaults` and `keywordDefaults` are absent when the function has none.
  ValueId genericFunction(const Scope& scope, ValueId defaults, ValueId keywordDefaults);
  ValueId functionObject(Node definition);
  ValueId annotation(Node expression);
  ValueId annotations(Node definition);
  void evaluateClassBody(Node definition);
  ValueId standaloneClass(Node definition);
  ValueId classObject(Node definition);
  void definition(Node node);
  void typeAlias(Node node);
  void importStatement(Node node);
  void importFrom(Node node);

  const Surroundings& surroundings_;
  const Scope& root_;
  /// `root_`, or a comprehension that is being lowered in place.
  const Scope* scope_;
  syntax::Folder folder_;
  std::map<std::pair<const Scope*, std::string>, LocalId> locals_;
  std::vector<Region> regions_;
  /// In a parallel loop: the expressions that were evaluated before it, and what stands for a total's
  /// updates.
  std::map<Node, LocalId> hoisted_;
  std::map<Node, Action> replaced_;
  int depth_ = 0;
  /// How many of the regions around here would notice a GeneratorExit.
  int cleanups_ = 0;
};

} // namespace hasten::lower
