// Follows the statements of one module or function, with the class bodies, lambdas and comprehensions in it.
//
// It carries a Flow forwards and goes round a loop until that settles. Each expression is evaluated once in
// a round, but for a lambda, which waits for the type that is expected of it.
#pragma once

#include "check/inference/printing.h"

namespace hasten::check::inference {

class Walker {
public:
  Walker(Analyzer& analyzer, const Scope& scope);

  /// The scope is a module or a function. Leaves its findings in the module's Facts.
  void run();
  /// With no flow: each name has its symbol's type. Nothing is recorded.
  TypeRef evaluateAlone(Node expression);

private:
  /// The flows after a condition.
  struct Branches {
    Flow whenTrue;
    Flow whenFalse;
  };
  /// A type, split by a test.
  struct Split {
    TypeRef passing;
    TypeRef failing;
  };
  struct Loop {
    Flow breaks = Flow::ended();
    Flow continues = Flow::ended();
  };
  /// The exceptions that an enclosing `try` or `with` expects, as a mask.
  enum Caught : uint8_t {
    CatchesImport = 1,
    CatchesName = 2,
    CatchesAttribute = 4,
    CatchesType = 8,
    CatchesAll = 15
  };

  // ---- statements.cpp
  void walkOnce();
  void finishFunction(const Function& function);
  void block(const Nodes& body);
  void statement(Node node);
  void ifStatement(Node node);
  void loop(Node node);
  void tryStatement(Node node);
  void withStatement(Node node);
  void returnStatement(Node node);
  void merge(Flow& into, const Flow& other) { into.merge(other, host_, types_); }

  // ---- definitions.cpp
  void functionDefinition(Node node);
  void classDefinition(Node node);
  void importStatement(Node node);
  void enterFunction(const Function& function);
  TypeRef checkAnnotation(Node node, const Scope& scope);
  /// For a definition or an import. With null, the symbol has the type.
  void bindDefinition(Node node, TypeRef type = nullptr);

  // ---- assignments.cpp
  void assignment(Node node);
  void augmentedAssignment(Node node);
  /// `value` is the expression that errors point at, and may be absent.
  void assign(Node target, TypeRef type, Node value = {});
  void assignVariable(const Symbol& symbol, Node target, TypeRef type, Node value);
  void assignAttribute(Node target, TypeRef type, Node value);
  void assignItem(Node target, TypeRef type, Node value);
  void unpack(Node target, TypeRef type, Node value);
  void remove(Node target);
  TypeRef expectedBy(Node target);
  TypeRef narrowedByAssignment(TypeRef declared, TypeRef type);
  void noteContents(Node container, TypeRef type, const Types& contents);
  void noteFillingCall(Node callee, TypeRef receiver, const std::vector<Argument>& arguments);
  void checkWritable(Node target, TypeRef receiver);

  // ---- expressions.cpp
  TypeRef evaluate(Node node, TypeRef expected = nullptr);
  TypeRef dispatch(Node node, TypeRef expected);
  TypeRef name(Node node);
  TypeRef attribute(Node node, TypeRef receiver);
  TypeRef display(Node node, TypeRef expected);
  TypeRef tupleDisplay(Node node, TypeRef expected);
  TypeRef dictDisplay(Node node, TypeRef expected);
  TypeRef typedDictDisplay(Node node, TypeRef expected);
  TypeRef comprehension(Node node, TypeRef expected);
  TypeRef lambda(Node node, TypeRef expected);
  TypeRef yield(Node node);
  TypeRef container(const std::string& cls, const std::vector<Types>& columns);
  /// What `expected` asks of an argument of a builtin container. Null if nothing.
  TypeRef expectedArgument(TypeRef expected, const std::string& cls, size_t index);

  // ---- operators.cpp
  TypeRef booleanOperation(Node node, TypeRef expected);
  /// Null if they do not support it. Neither is a union.
  TypeRef tryOperator(Kind op, bool isInPlace, const Argument& left, const Argument& right,
                      std::vector<Callee>& callees);
  TypeRef unaryOperation(Node node);
  TypeRef comparison(Node node, Types& operands);
  TypeRef applyOperator(Node node, Kind op, const Argument& left, const Argument& right);
  TypeRef subscript(Node node, TypeRef receiver);
  TypeRef itemOf(Node node, TypeRef receiver, TypeRef index, std::vector<Callee>& callees);
  TypeRef typedDictItem(Node key, TypeRef receiver, TypeRef index, bool isCertain);
  TypeRef iterate(Node node, TypeRef iterable, bool isAsync = false);
  /// Does `use` for each member, and reports those for which it gives null. `what` is as in "indexed".
  TypeRef forEachMember(Node node, TypeRef type, const std::string& what,
                        const std::function<TypeRef(TypeRef)>& use);

  // ---- call_sites.cpp
  TypeRef call(Node node);
  Arguments argumentsOf(Node call, TypeRef callee);
  /// Null if the call needs no rule of its own.
  TypeRef specialCall(Node node, TypeRef callee, TypeRef receiver, const Arguments& arguments);
  TypeRef superAttribute(Node node);
  TypeRef typedFunction(Node subscript, TypeRef function);

  // ---- narrowing.cpp and patterns.cpp
  /// Evaluates it. The caller goes on with one of the flows.
  Branches condition(Node test, TypeRef* type = nullptr, TypeRef expected = nullptr);
  void narrowByComparison(Node test, const Types& operands, Branches& branches);
  void narrowByCall(Node test, Branches& branches);
  void narrowByValue(Node subject, TypeRef type, Kind op, TypeRef other, Branches& branches);
  void narrow(Node subject, TypeRef type, Split split, Branches& branches);
  void narrowIn(Flow& flow, Node subject, TypeRef before, TypeRef after);
  const Reference* referenceOf(Node node);
  Split byTruth(TypeRef type);
  Split byValue(TypeRef type, TypeRef value, bool isIdentity);
  /// `classes` is the value of the second argument of `isinstance`.
  Split byClasses(TypeRef type, TypeRef classes);
  Split byInstance(TypeRef type, TypeRef instance);
  void matchStatement(Node node);
  Split pattern(Node node, TypeRef subject);
  Split sequencePattern(Node node, TypeRef subject);
  Split classPattern(Node node, TypeRef subject);
  void capture(Node pattern, TypeRef type);

  // ---- messages.cpp
  bool isReporting() const { return flow_.isLive() && quiet_ == 0 && !isAlone_; }
  bool isRecording() const { return quiet_ == 0 && !isAlone_; }
  /// In untyped code, whether a value of this type may well be of a subclass that can do more.
  bool isDoubtful(TypeRef type) const;
  Diagnostic* report(Code code, Span span, std::string message, std::string help = "");
  void reportNone(Node value, TypeRef type, const std::string& consequence);
  /// `place` is as in "`x` is declared as", and is followed by the type that is wanted.
  void reportMismatch(Code code, Node value, TypeRef type, TypeRef wanted, const std::string& place,
                      Node declaration = {}, const Module* home = nullptr);
  void reportUndefined(Node name);
  void reportMissingAttribute(Node node, TypeRef receiver, TypeRef lacking);
  void reportCall(Node call, const CallProblem& problem, const Arguments& arguments);
  void reportOperands(Node node, Kind op, const Argument& left, const Argument& right);
  void suggestName(Diagnostic* diagnostic, Span span, const std::string& name,
                   const std::vector<std::string>& candidates);
  std::string adviceFor(Node value, TypeRef type, TypeRef wanted);
  /// The type that was last recorded for it.
  TypeRef recorded(Node node) const;

  Analyzer& types_;
  const Scope& host_;
  const Module& module_;
  Module::Facts& facts_;
  const Scope* scope_;
  Flow flow_;
  Node statement_;
  Diagnostics diagnostics_;
  std::vector<Loop> loops_;
  /// For each enclosing `try` or `with`, what may hold when an exception leaves its body.
  std::vector<Flow> raising_;
  uint8_t caught_ = 0;
  /// The types of expressions that were evaluated in silence.
  NodeMap<TypeRef> unrecorded_;

  TypeRef declaredResult_ = nullptr;
  /// What a call of this very function gives in this round, if it declares no result.
  TypeRef provisionalResult_ = nullptr;
  bool hasRecurred_ = false;
  Types returned_;
  Types yielded_;

  bool isAlone_ = false;
  /// A function of a `.py` file that has no annotation has promised nothing, so only what is sure counts.
  bool isUntyped_ = false;
  int quiet_ = 0;
  int lambdaDepth_ = 0;
  size_t steps_ = 0;
  size_t unboundReads_ = 0;
  /// The walk has learned something that an earlier statement needed.
  bool wantsAnotherRound_ = false;
  /// Code was too deep to follow, so the flow can no longer be trusted.
  bool isLost_ = false;
};

/// As in "+".
std::string_view operatorSign(Kind op);

/// Some code in backquotes.
inline std::string backquoted(const std::string& code) { return "`" + code + "`"; }

} // namespace hasten::check::inference
