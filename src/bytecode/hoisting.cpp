// Moves arithmetic that a loop does not change in front of the loop. Only what cannot raise is moved, so it
// does not matter that the loop may never reach it. Module-level loops are left, since a temporary there
// would be a global.
#include "bytecode/passes.h"
#include "bytecode/trees.h"
#include "bytecode/walker.h"

namespace hasten::bytecode {
namespace {

class Hoister final : public Walker {
public:
  Hoister(ModuleFacts& facts, int level, Changes& changes) : Walker(facts, level), changes_(changes) {}

private:
  struct Loop {
    /// Just before it.
    Place entry;
    Span span;
    std::set<std::string> assigned;
    std::vector<Object> hoisted;
  };

  void enterLoop(Node node) override {
    Loop& loop = loops_.emplace_back(place(), node.span());
    loop.span.endLine = loop.span.line, loop.span.endColumn = loop.span.column;
    forEachNode(node, [&](Node part) {
      if (part.is(Kind::Name) && !part["ctx"].is(Kind::Load))
        loop.assigned.insert(loop.entry.scope->mangle(part.name("id")));
    });
  }

  std::vector<Object> leaveLoop() override {
    std::vector<Object> hoisted = std::move(loops_.back().hoisted);
    loops_.pop_back();
    return hoisted;
  }

  bool isInvariant(Node expression, const Loop& loop) const {
    if (loop.entry.scope != place().scope) return false;
    bool isChanged = false;
    forEachNode(expression, [&](Node part) {
      isChanged |= part.is(Kind::Name) && loop.assigned.contains(loop.entry.scope->mangle(part.name("id")));
    });
    return !isChanged && facts().evaluate(expression, loop.entry).isMovable();
  }

  bool isWorthHoisting(Node expression, Role role) const {
    if (loops_.empty() || level() < 2 || !facts().allowsTemporaries(*place().scope) ||
        !expression.is(Kind::BinOp, Kind::UnaryOp, Kind::Compare, Kind::Call, Kind::BoolOp, Kind::IfExp))
      return false;
    const Fact fact = facts().evaluate(expression, place()).fact;
    // A float may be a NaN, which a container would know by its identity.
    return !fact.constant && fact.isOnly(role == Role::Operand ? Fact::kNumbers : Fact::kIntegers);
  }

  Object rewrite(Node expression, Role role) override {
    if (isWorthHoisting(expression, role))
      for (size_t depth = 0; depth < loops_.size(); ++depth)
        if (isInvariant(expression, loops_[depth])) return hoist(expression, depth);
    walkParts(expression);
    return {};
  }

  Object hoist(Node expression, size_t depth) {
    const std::string name = facts().addTemporary(facts().evaluate(expression, place()).fact);
    const Span span = loops_[depth].span;
    const Object value = copyTree(expression, span);
    // Its parts may go further out.
    std::vector<Loop> inner(std::make_move_iterator(loops_.begin() + static_cast<ptrdiff_t>(depth)),
                            std::make_move_iterator(loops_.end()));
    loops_.resize(depth);
    walkParts(Node(value.get()));
    std::ranges::move(inner, std::back_inserter(loops_));
    loops_[depth].hoisted.push_back(
        syntax::makeNode("Assign", {Object::list({makeName(name, "Store", span)}), value}, span));
    ++changes_.hoisted;
    return makeName(name, "Load", expression.span());
  }

  Changes& changes_;
  std::vector<Loop> loops_;
};

} // namespace

void hoistInvariants(ModuleFacts& facts, int level, Changes& changes) {
  Hoister(facts, level, changes).walkModule();
}

} // namespace hasten::bytecode
