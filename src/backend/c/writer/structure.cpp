// The dominator tree gives the nesting. A node that one edge leads to is written in place of that edge. Any
// other comes after the code of its dominator, or after the loops that it lies outside of.
#include "backend/c/writer/structure.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace hasten::backend::c {
namespace {

/// In statements. More than this is not nested inside a loop that it leaves, or in an `else` that can be
/// avoided.
constexpr size_t kShortCode = 8;
/// Compilers limit the nesting of braces.
constexpr size_t kDeepestNesting = 24;

struct Placement {
  uint32_t position = 0;
  /// Absent for a root.
  NodeId dominator;
  uint32_t depth = 0;
  std::vector<NodeId> sources, latches;
  /// The header of the innermost loop that it is in, and for a header that of the next one out.
  NodeId loop, outerLoop;
  /// The statements in all that it dominates.
  size_t weight = 0;
  /// The least depth that an edge from those leads to.
  uint32_t shallowest = ~uint32_t{0};
  bool isSeen = false, leadsToExit = false, isInPlace = false, isNamed = false;
  std::vector<NodeId> after, afterLoop;
};

class Structurer {
public:
  explicit Structurer(const Routine& routine) : nodes_(routine.nodes), places_(nodes_.size()) {}

  Statements run() {
    findOrder();
    findDominators();
    findLoops();
    weigh();
    placeNodes();
    Statements whole;
    writeAll(top_, {}, whole);
    finish(whole);
    if (!whole.empty() && whole.back().kind == Statement::Kind::Return && !whole.back().value)
      whole.pop_back();
    return whole;
  }

private:
  using Kind = Statement::Kind;

  struct Context {
    /// Where control goes if it falls off the end, and with `continue` and `break`.
    NodeId next, header, afterLoop;
    size_t nesting = 0;
  };

  llvm::ArrayRef<NodeId> targetsOf(NodeId id) const {
    if (nodes_[id].end == Node::End::JumpIn) return {};
    return nodes_[id].targets;
  }

  /// It costs no more than the `goto` that would lead to it.
  bool isRepeatable(NodeId id) const {
    const Node& node = nodes_[id];
    return node.steps.empty() && node.targets.empty() && (!node.value || node.value->size() == 1);
  }

  void findOrder() {
    Table<NodeId, uint8_t> isTarget(nodes_.size());
    for (const Node& node : nodes_)
      for (const NodeId target : node.targets) isTarget[target] = true;
    for (const NodeId root : nodes_.ids()) {
      if ((root.index > 0 && !isTarget[root]) || std::exchange(places_[root].isSeen, true)) continue;
      std::vector<std::pair<NodeId, size_t>> stack{{root, targetsOf(root).size()}};
      while (!stack.empty()) {
        auto& [id, left] = stack.back();
        if (left == 0) {
          order_.push_back(id);
          stack.pop_back();
        } else if (const NodeId next = targetsOf(id)[--left]; !std::exchange(places_[next].isSeen, true)) {
          stack.emplace_back(next, targetsOf(next).size());
        }
      }
    }
    std::ranges::reverse(order_);
    for (const auto [position, id] : llvm::enumerate(order_)) places_[id].position = position;
  }

  bool goesBack(NodeId from, NodeId to) const { return places_[to].position <= places_[from].position; }

  NodeId commonDominator(NodeId a, NodeId b) const {
    while (a && b && a != b) {
      NodeId& later = goesBack(a, b) ? a : b;
      later = places_[later].dominator;
    }
    return a == b ? a : NodeId();
  }

  void findDominators() {
    for (const NodeId id : order_) {
      Placement& place = places_[id];
      if (!place.sources.empty()) place.dominator = place.sources.front();
      for (const NodeId source : place.sources) place.dominator = commonDominator(place.dominator, source);
      if (place.dominator) place.depth = places_[place.dominator].depth + 1;
      for (const NodeId target : targetsOf(id))
        if (!goesBack(id, target))
          places_[target].sources.push_back(id);
        else if (commonDominator(id, target) == target)
          places_[target].latches.push_back(id);
    }
  }

  void findLoops() {
    for (const NodeId header : order_) {
      if (places_[header].latches.empty()) continue;
      places_[header].outerLoop = std::exchange(places_[header].loop, header);
      for (std::vector<NodeId> work = places_[header].latches; !work.empty();) {
        Placement& member = places_[work.back()];
        work.pop_back();
        if (std::exchange(member.loop, header) == header) continue;
        llvm::append_range(work, member.sources);
        llvm::append_range(work, member.latches);
      }
    }
  }

  void weigh() {
    for (const NodeId id : llvm::reverse(order_)) {
      Placement& place = places_[id];
      const auto leadsToExit = [&](NodeId target) { return places_[target].leadsToExit; };
      place.leadsToExit =
          nodes_[id].isExit || (!targetsOf(id).empty() && llvm::all_of(targetsOf(id), leadsToExit));
      place.weight += nodes_[id].steps.size() + 1 + (place.loop == id ? kShortCode : 0);
      for (const NodeId target : targetsOf(id))
        if (!leadsToExit(target) && !isRepeatable(target))
          place.shallowest = std::min(place.shallowest, places_[target].depth + goesBack(id, target));
      if (!place.dominator || place.leadsToExit) continue;
      Placement& above = places_[place.dominator];
      above.weight += place.weight;
      above.shallowest = std::min(above.shallowest, place.shallowest);
    }
  }

  bool isInLoop(NodeId id, NodeId header) const {
    NodeId loop = places_[id].loop;
    while (loop && loop != header) loop = places_[loop].outerLoop;
    return loop == header;
  }

  /// The outermost loop that holds `from` but not `to`.
  NodeId loopLeft(NodeId from, NodeId to) const {
    NodeId left;
    for (NodeId loop = places_[from].loop; loop && !isInLoop(to, loop); loop = places_[loop].outerLoop)
      left = loop;
    return left;
  }

  /// Of the nodes that could be written inside the loop that they leave, chooses those that had better follow
  /// it.
  void chooseLoopEnd(NodeId header, const std::vector<NodeId>& exits, size_t sharedExits) {
    std::vector<NodeId>& after = places_[header].afterLoop;
    const auto goesOn = [&](NodeId id) { return places_[id].shallowest <= places_[id].depth; };
    const size_t waysOn = sharedExits + llvm::count_if(exits, goesOn);
    NodeId usual;
    if (after.empty() && waysOn == 0 && !exits.empty())
      usual = *std::ranges::max_element(exits, {}, [&](NodeId id) {
        return std::pair(places_[id].dominator == header, places_[id].weight);
      });
    for (const NodeId id : exits)
      if (id == usual || places_[id].weight > kShortCode * (goesOn(id) ? 1 : 3) ||
          (waysOn == 1 && goesOn(id))) {
        places_[id].isInPlace = false;
        after.push_back(id);
      }
    std::ranges::sort(after, {}, [&](NodeId id) { return places_[id].position; });
  }

  void placeNodes() {
    Table<NodeId, std::vector<NodeId>> exits(nodes_.size());
    Table<NodeId, size_t> sharedExits(nodes_.size());
    std::vector<NodeId> last;
    top_.emplace_back(0);
    for (const NodeId id : order_) {
      if (id.index == 0) continue;
      Placement& place = places_[id];
      const bool isShared = place.sources.size() != 1;
      const NodeId left = place.dominator ? loopLeft(place.dominator, id) : NodeId();
      if (place.leadsToExit && (isShared || !nodes_[id].label.empty()) && !isRepeatable(id)) {
        last.push_back(id);
      } else if (!place.dominator) {
        top_.push_back(id);
      } else if (!isShared || (place.leadsToExit && isRepeatable(id))) {
        place.isInPlace = true;
        if (left && !place.leadsToExit) exits[left].push_back(id);
      } else {
        (left ? places_[left].afterLoop : places_[place.dominator].after).push_back(id);
        for (const NodeId source : place.sources)
          if (const NodeId loop = loopLeft(source, id); loop && !isRepeatable(id)) ++sharedExits[loop];
      }
    }
    // Those with names of their own come in the order in which they were made.
    std::ranges::sort(last, {}, [&](NodeId id) {
      return std::pair(nodes_[id].label.empty() ? NodeId() : id, places_[id].position);
    });
    llvm::append_range(top_, last);
    for (const NodeId id : order_)
      if (places_[id].loop == id) chooseLoopEnd(id, exits[id], sharedExits[id]);
  }

  // Each of these gives true if control can fall off the end of what it has written.

  bool writeAll(llvm::ArrayRef<NodeId> ids, Context context, Statements& out) {
    const NodeId next = context.next;
    bool falls = false;
    for (size_t index = 0; index < ids.size(); ++index) {
      context.next = index + 1 < ids.size() ? ids[index + 1] : next;
      // What ends the function's usual path does not fall into its exits.
      if (context.next && places_[context.next].leadsToExit && !places_[ids[index]].leadsToExit)
        context.next = {};
      falls = write(ids[index], context, out);
    }
    return falls;
  }

  bool write(NodeId id, const Context& context, Statements& out) {
    if (!isRepeatable(id))
      out.push_back({.kind = Kind::Label, .node = id, .isExit = places_[id].leadsToExit});
    const Placement& place = places_[id];
    if (place.loop != id) return writeContents(id, context, out);
    const NodeId after = place.afterLoop.empty() ? context.next : place.afterLoop.front();
    out.push_back({.kind = Kind::While, .line = nodes_[id].line});
    writeContents(id, {id, id, after, context.nesting + 1}, out.back().body);
    return place.afterLoop.empty() || writeAll(place.afterLoop, context, out);
  }

  bool writeContents(NodeId id, const Context& context, Statements& out) {
    for (const Step& step : nodes_[id].steps) out.push_back({Kind::Step, step.line, step.value, step.target});
    const std::vector<NodeId>& after = places_[id].after;
    if (after.empty()) return writeEnd(nodes_[id], context, out);
    Context inner = context;
    inner.next = after.front();
    writeEnd(nodes_[id], inner, out);
    return writeAll(after, context, out);
  }

  bool writeEnd(const Node& node, const Context& context, Statements& out) {
    switch (node.end) {
    case Node::End::Unreachable: out.push_back({Kind::Unreachable}); return false;
    case Node::End::Return: out.push_back({Kind::Return, node.line, node.value}); return false;
    case Node::End::JumpIn: return writeGoto(node.targets[0], out);
    case Node::End::Jump: return writeEdge(node.targets[0], context, out);
    case Node::End::Branch: break;
    }
    return writeBranch(node, context, out);
  }

  bool writeGoto(NodeId target, Statements& out) {
    if (isRepeatable(target)) return writeEnd(nodes_[target], {}, out);
    places_[target].isNamed = true;
    out.push_back({.kind = Kind::Goto, .node = target, .isExit = places_[target].leadsToExit});
    return false;
  }

  bool writeEdge(NodeId target, const Context& context, Statements& out) {
    if (target == context.next) return true;
    if (target != context.header && target != context.afterLoop) {
      const bool isFirstVisit = places_[target].isInPlace && !isRepeatable(target);
      if (!isFirstVisit) return writeGoto(target, out);
      places_[target].isInPlace = false;
      return write(target, context, out);
    }
    out.push_back({target == context.header ? Kind::Continue : Kind::Break});
    return false;
  }

  /// The shorter side goes inside the `if`, so that the longer one often needs no `else`.
  bool writeBranch(const Node& node, const Context& context, Statements& out) {
    const auto weightOf = [&](NodeId id) -> size_t {
      if (id == context.next) return 2;
      return places_[id].leadsToExit ? 0 : places_[id].isInPlace ? places_[id].weight + 2 : 1;
    };
    const size_t shorter = weightOf(node.targets[1]) < weightOf(node.targets[0]);
    const NodeId longer = node.targets[1 - shorter];
    Context inner = context;
    ++inner.nesting;
    Context first = inner;
    const bool canContinue = context.next == context.header && weightOf(node.targets[shorter]) < kShortCode;
    if (inner.nesting > kDeepestNesting || (canContinue && weightOf(longer) > 3 * kShortCode))
      first.next = {};

    out.push_back({Kind::If, node.line, shorter == 0 ? *node.value : negation(*node.value)});
    if (!writeEdge(node.targets[shorter], first, out.back().body)) return writeEdge(longer, context, out);
    Statement& choice = out.back();
    writeEdge(longer, inner, choice.otherwise);
    if (choice.body.empty() || (shorter == 1 && !choice.otherwise.empty())) {
      std::swap(choice.body, choice.otherwise);
      choice.value = negation(std::move(*choice.value));
    }
    return true;
  }

  /// Drops the labels that nothing names, and gives loops their conditions.
  void finish(Statements& statements) const {
    std::erase_if(statements, [&](const Statement& each) {
      return each.kind == Kind::Label && !places_[each.node].isNamed;
    });
    for (Statement& statement : statements) {
      finish(statement.body);
      finish(statement.otherwise);
      if (statement.kind != Kind::While || statement.body.empty()) continue;
      Statement& test = statement.body.front();
      if (test.kind != Kind::If || !test.otherwise.empty() || test.body.size() != 1 ||
          test.body[0].kind != Kind::Break)
        continue;
      statement.value = negation(std::move(*test.value));
      statement.body.erase(statement.body.begin());
    }
  }

  const Table<NodeId, Node>& nodes_;
  Table<NodeId, Placement> places_;
  /// Reverse postorder.
  std::vector<NodeId> order_;
  /// What is not nested in anything.
  std::vector<NodeId> top_;
};

} // namespace

Statements structure(const Routine& routine) { return Structurer(routine).run(); }

} // namespace hasten::backend::c
