// Takes a pass to each expression that may be replaced, and keeps track of what is bound there.
#pragma once

#include "bytecode/module_facts.h"

namespace hasten::bytecode {

/// What is done with an expression's value.
enum class Role : uint8_t {
  Operand, ///< An operator or a condition takes it.
  Value,   ///< It may be kept.
  Kept,    ///< Its identity is tested, or it is discarded. Only its parts may be replaced.
};

class Walker {
public:
  Walker(ModuleFacts& facts, int level) : facts_(facts), level_(level) {}
  virtual ~Walker() = default;
  void walkModule();

protected:
  /// Gives the replacement, or null. It calls `walkParts` to go further in.
  virtual Object rewrite(Node expression, Role role) = 0;
  virtual void enterLoop(Node) {}
  /// Gives the statements to put before the loop.
  virtual std::vector<Object> leaveLoop() { return {}; }

  void walkParts(Node expression);
  Object walk(Node expression, Role role);
  Place place() const { return {scope_, &bound_, bound_.size()}; }
  /// Whether a `:=` may stand here, and bind a temporary.
  bool allowsTemporaries() const { return facts_.allowsTemporaries(*scope_) && !isInIterable_; }
  /// That of `-O`, or of `@hasten.opt` on the function.
  int level() const { return level_; }
  ModuleFacts& facts() const { return facts_; }

private:
  void walkField(Node owner, const char* field, Role role);
  void walkComprehension(Node comprehension);
  void walkDefinition(Node definition);
  /// Gives the variables that it is sure to bind, and forgets them.
  std::vector<Variable> walkBranch(Node owner, const char* field, Node target = {});
  void walkBlock(Node owner, const char* field);
  std::vector<Object> walkStatement(Node statement);
  std::vector<Object> walkLoop(Node loop);
  void walkCompound(Node statement);
  void bindTarget(Node target);
  bool mayBecomeConstant(Node expression) const;
  bool isInert(Node statement) const;
  bool isInertAnnotation(Node annotation) const;

  ModuleFacts& facts_;
  int level_;
  const Scope* scope_ = nullptr;
  BoundVariables bound_;
  bool isInIterable_ = false;
};

} // namespace hasten::bytecode
