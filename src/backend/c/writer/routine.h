// A function on its way to C: a graph of assignments to variables. Both Hasten's IR and the runtime's bitcode
// are turned into this, and `writeBody` makes it readable.
#pragma once

#include "backend/c/writer/expression.h"
#include "backend/c/writer/names.h"

#include <optional>

namespace hasten::backend::c {

using NodeId = Id<struct NodeTag>;

struct Variable {
  std::string type;
  /// What to call it. It need not be a valid or an unused identifier, and may be empty.
  std::string name;
  /// The name is the user's, so the variable stays even if it is read only once.
  bool isUsers = false;
  /// Not 0 for an array, whose elements count as memory.
  uint32_t length = 0;
};

struct Step {
  /// Absent if the value is only evaluated.
  VariableId target;
  Expr value;
  /// Of the source, or 0.
  int32_t line = 0;
};

struct Node {
  enum class End : uint8_t {
    Unreachable,
    Return,
    Jump,
    /// A jump into the middle of other code, whose loops and branches are laid out as if it were not there.
    JumpIn,
    /// To the first target if the value is true.
    Branch,
  };
  std::vector<Step> steps;
  End end = End::Unreachable;
  std::optional<Expr> value;
  std::vector<NodeId> targets;
  int32_t line = 0;
  /// What to call its label, if it needs one.
  std::string label;
  /// It is rare, and belongs at the end of the function. So does whatever is shared and leads only there.
  bool isExit = false;
};

/// Each variable has to be written before it is read, on every path.
struct Routine {
  Table<VariableId, Variable> variables;
  std::vector<VariableId> parameters;
  /// The first is the entry. Where only a JumpIn reaches some, the lowest is taken for their start.
  Table<NodeId, Node> nodes;
};

/// Appends to one node after another.
class RoutineBuilder {
public:
  Routine routine;
  NodeId current = routine.nodes.add({});
  int32_t line = 0;

  NodeId addNode(std::string label = {}) { return routine.nodes.add({.label = std::move(label)}); }
  VariableId addVariable(std::string type, std::string name = {});
  VariableId addParameter(std::string type, std::string name);
  void assign(VariableId target, Expr value);
  void evaluate(Expr value) { assign({}, std::move(value)); }
  /// As if all the values were read first.
  void assignAll(std::vector<std::pair<VariableId, Expr>> copies);
  void jump(NodeId target, Node::End end = Node::End::Jump);
  void branch(Expr condition, NodeId whenTrue, NodeId whenFalse);
  void leave(std::optional<Expr> value = {});
  /// What `emit` adds runs only under the condition. It has to end its last node.
  void divertIf(Expr condition, llvm::function_ref<void()> emit);
  /// The same, but control goes on afterwards.
  void onlyIf(Expr condition, llvm::function_ref<void()> emit);
};

/// Removes copies and what nothing reads, and moves a value that is read once to where it is read.
void tidy(Routine& routine);

struct BodyStyle {
  /// Gives whole lines to put before a statement that comes from a line of the source.
  llvm::function_ref<std::string(int32_t line, const std::string& indent)> introduce;
};

struct Body {
  /// Each with its type.
  std::vector<std::string> parameters;
  /// What goes between the braces.
  std::string text;
};

/// No variable hides one of the `outer` names.
Body writeBody(Routine routine, const Names& outer, const BodyStyle& style = {});

} // namespace hasten::backend::c
