// What a function does to anything that it did not allocate, followed through the project's calls.
#pragma once

#include "check/contracts/calls.h"
#include "check/contracts/library_effects.h"
#include "check/contracts/origins.h"

namespace hasten::check::contracts {

struct Step {
  const Function* function = nullptr;
  Span span;
};

struct Effect {
  enum class Kind : uint8_t {
    Outside, ///< Input, output, the clock and their like.
    Unknown,
    Changes, ///< The object that `root` is.
    Rebinds, ///< The variable of `root`.
    Keeps,   ///< Puts a parameter, `root`, in `holder`, or in a variable if that has no symbol.
    Returns,
    Lends, ///< Gives `root` to a `Mut` parameter.
    Gives, ///< Gives `root` to an `Owned` parameter.
  };
  Kind kind = Kind::Outside;
  Root root = {};
  Root holder = {};
  /// As in "writes output with `print`", or where a value goes.
  std::string action = {};
  /// The place in the function itself, and then one in each callee down to where it happens.
  std::vector<Step> chain = {};

  auto identity() const { return std::tie(kind, root, holder); }
};

struct Summary {
  /// For each place in the function.
  std::vector<Effect> effects;
  Value result;
};

class Effects {
public:
  explicit Effects(Workspace& workspace) : workspace_(workspace) {}

  const Summary& of(const Function& function);

private:
  friend class EffectWalker;
  /// As far as it is known. Inside a recursion that is last round's.
  const Summary& visit(const Function& function);

  Workspace& workspace_;
  std::map<const Function*, Summary> summaries_;
  std::set<const Function*> finished_, visited_, running_;
  bool grew_ = false;
  bool recursed_ = false;
  /// Of calls and expressions together.
  int nesting_ = 0;
};

/// Interprets one body over Values, in the order of its control flow.
class EffectWalker {
public:
  EffectWalker(Effects& effects, const Function& function);
  Summary run();

private:
  /// Absent where control cannot be.
  using Variables = std::optional<std::map<const Symbol*, Value>>;
  struct Loop {
    Variables broken, continued;
  };
  /// An argument, and the expression that it came from, if there is one.
  struct Operand {
    Value value;
    Node node = {};
  };
  struct Call {
    Node node;
    Operand receiver;
    std::vector<Operand> positional;
    std::map<Node, Value> values;
  };
  using Bindings = std::map<const Symbol*, Operand>;

  // effects.cpp
  static void merge(Variables& into, const Variables& other);
  void walk(const Nodes& block);
  void walk(Node statement);
  void walkLoop(Node loop);
  void walkTry(Node statement);
  void walkMatch(Node statement);
  void walkAugmented(Node statement);
  void bindItems(Node target, Node iterable);
  void assign(Node target, const Value& value);
  void leave(Node expression, const char* action);
  Value evaluate(Node expression);
  Value evaluateNested(Node expression);
  Value evaluateDisplay(const Nodes& items);
  Value evaluateComprehension(Node expression);
  Value evaluateSubscript(Node expression);

  const Symbol* variable(Node name) const;
  bool isLocal(const Symbol& symbol) const;
  bool isParameter(const Symbol& symbol) const;
  Value read(const Symbol& symbol) const;
  TypeRef typeOf(Node expression) const { return workspace_.typeOf(module_, expression); }
  /// A copy of a builtin container shares its items. That of an array does not.
  Value copyOf(const Value& value, Node expression) const;

  void add(Effect effect, Span span);
  /// Adds the effect for each of the value's roots.
  void addForRoots(Effect effect, const Value& value, Span span);
  /// Adds the effect for each parameter that the value is or holds.
  void addForParameters(Effect effect, const Value& value, Span span);
  void store(const Operand& container, const Value& item, Span span, const Effect& cause);

  // effects_of_calls.cpp
  Value evaluateCall(Node node);
  Value callProject(const Target& target, const Call& call);
  Value callMethod(const Call& call, const std::string& method);
  Value callLibrary(const Call& call, const std::string& name);
  Value construct(const Class& cls, const Call& call);
  void applyLibrary(LibraryEffect effect, const Operand& subject, const Call& call, const std::string& shown);
  /// A function that is handed to another is taken to be called.
  void mention(Node argument);
  /// Runs the project's special methods behind an operator, a subscript or a property.
  std::optional<Value> callImplicitly(Node node, const std::vector<Operand>& operands);
  Value apply(const Function& callee, const Bindings& bindings, Span span,
              const Symbol* constructed = nullptr);
  Value substitute(Root root, const Function& callee, const Bindings& bindings) const;

  Effects& effects_;
  Workspace& workspace_;
  const Function& function_;
  const Module& module_;
  Variables variables_;
  std::vector<Loop> loops_;
  Summary summary_;
};

} // namespace hasten::check::contracts
