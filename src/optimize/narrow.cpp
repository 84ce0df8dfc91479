// Gives every int a width.
//
// A cold function gets the general body, where an int with no proven range is tagged. A hot one also gets
// a fast body, which bets that such ints fit 64 bits. When a bet is lost, the fast body transfers to the
// general one at the last point that no effect has followed, and the pure work since then is done again. So
// checks between two effects share one exit, and no effect is repeated or undone.
//
// The general body tries to go back at the head of each outermost loop. Going back into an inner loop would
// make the fast body's control flow irreducible, and put a call in the loops that most need to have none.
//
// Needs: simplified code. Leaves: Stage::Narrowed. No later pass may change what is live at a resume point.

#include "optimize/body_writer.h"
#include "optimize/edit.h"
#include "optimize/passes.h"

#include <map>

namespace hasten::optimize {
namespace {

using namespace ir;
using Point = Dominators::Point;

/// A place where one body continues the other's work.
struct Crossing {
  Point point;
  /// Values of the original function.
  ValueList values;
};

/// So that a conversion on an edge has a place: only a jump, or an edge of constants, passes ints.
void splitEdgesThatPassInts(Function& function) {
  llvm::BitVector constant(function.values.size());
  for (const Block& block : function.blocks)
    for (const Inst& inst : block.insts)
      if (inst.op == Op::IntConstant) constant.set(inst.result().index);
  const auto needsPlace = [&](ValueId value) {
    return isInteger(function.repOf(value)) && !constant[value.index];
  };
  std::vector<Block> added;
  for (Block& block : function.blocks)
    for (Inst& inst : block.insts)
      for (Edge& edge : inst.edges) {
        if (inst.op == Op::Jump || std::ranges::none_of(edge.arguments, needsPlace)) continue;
        added.push_back({.insts = {jumpTo(edge)}, .cold = block.cold || function.blocks[edge.target].cold});
        edge = {BlockId(function.blocks.size() + added.size() - 1)};
      }
  for (Block& block : added) function.blocks.add(std::move(block));
}

/// A function that only moves ints about, as most `__init__`s do, has nothing to bet on.
bool computesWithInts(const Function& function) {
  const auto isUnproven = [&](ValueId value) {
    return isInteger(function.repOf(value)) && !function.rangeOf(value).within(Range::small());
  };
  for (const Block& block : function.blocks)
    for (const Inst& inst : block.insts) {
      const bool moves = inst.op == Op::ListLoad || inst.op == Op::ListTake || inst.op == Op::ListInit ||
                         inst.op == Op::Return || inst.op == Op::CallFunction;
      if (!moves &&
          (std::ranges::any_of(inst.operands, isUnproven) || std::ranges::any_of(inst.results, isUnproven)))
        return true;
    }
  return false;
}

class FastWriter final : public BodyWriter {
public:
  FastWriter(Module& module, const Function& original, const Cfg& cfg, int stressExits)
      : BodyWriter(module, original, cfg, fastWidths(module, original, cfg)), liveness_(original, cfg),
        stressExits_(stressExits), atEnd_(original.blocks.size()) {}

  /// Numbered as the general body's resume points.
  std::vector<Crossing> exits;

  /// Adds a resume point in front of each outermost loop of the finished body, and gives them in order.
  std::vector<Crossing> addReentries(Function& fast) const {
    std::vector<Crossing> reentries;
    const Cfg cfg(fast);
    for (const Loop& loop : findLoops(original_, cfg_)) {
      if (loop.depth > 1 || original_.blocks[loop.header].cold) continue;
      Block front;
      for (const ValueId param : fast.blocks[loop.header].params)
        front.params.push_back(fast.values.add(Value(fast.values[param])));
      Crossing crossing{{loop.header, 0}, original_.blocks[loop.header].params};
      Inst resume{.op = Op::Resume, .operands = front.params, .imm = static_cast<int64_t>(reentries.size())};
      for (const unsigned index : liveness_.liveIn(loop.header).set_bits()) {
        const ValueId value(index);
        // An int parameter that has been untagged is a new value here.
        if (isAlwaysThere(value) && current(value) == value) continue;
        crossing.values.push_back(value);
        resume.operands.push_back(current(value));
      }
      front.insts = {std::move(resume), jumpTo({loop.header, front.params})};
      const BlockId added = fast.blocks.add(std::move(front));
      for (const EdgeRef& edge : cfg.incoming(loop.header))
        if (!cfg.isBackEdge(edge.block, loop.header)) edge.in(fast).target = added;
      reentries.push_back(std::move(crossing));
    }
    return reentries;
  }

private:
  /// The latest point with no effect after it, and its exit once a check has needed one.
  struct Restart {
    Point point;
    std::shared_ptr<BlockId> exit = std::make_shared<BlockId>();
  };

  bool isAlwaysThere(ValueId value) const {
    if (definitions_[value] != nullptr) return isConstant(definitions_[value]->op);
    return llvm::is_contained(original_.params(), value) && !llvm::is_contained(original_.ownedParams, value);
  }

  void enterBlock(BlockId block) override {
    const llvm::ArrayRef<EdgeRef> incoming = cfg_.incoming(block);
    const bool follows = incoming.size() == 1 &&
                         has(original_.blocks[incoming[0].block].insts[incoming[0].inst].op, Terminator);
    restart_ = follows ? atEnd_[incoming[0].block] : Restart{{block, 0}};
  }
  void leaveBlock(BlockId block) override { atEnd_[block] = restart_; }
  void passEffect(Point after) override {
    restart_ = {after};
    fresh_ = true;
  }
  void reach(Point /*point*/) override { fresh_ = false; }
  // The exit so far carries an effect's result as it came. Later checks need not keep that form alive.
  void replaced() override {
    if (fresh_) restart_ = {restart_.point};
  }

  std::optional<Edge> lostBet() override {
    if (!*restart_.exit) *restart_.exit = addExit(restart_.point);
    Edge exit{*restart_.exit};
    if (stressExits_ > 0) {
      const ExternId tick = declare(module_, {"hasten_stress_tick", {Rep::I64}, Value{Rep::Bool}});
      const ValueId period = addIntConstant(copy_, insts(), Rep::I64, stressExits_);
      const ValueId stay = copy_.values.add({Rep::Bool});
      insts().push_back({.op = Op::CallExtern, .results = {stay}, .operands = {period}, .imm = tick.index});
      insts().push_back({.op = Op::Check, .operands = {stay}, .edges = {exit}});
    }
    return exit;
  }

  BlockId addExit(Point point) {
    llvm::BitVector live(original_.values.size());
    for (const Inst& inst :
         llvm::reverse(llvm::ArrayRef(original_.blocks[point.block].insts).drop_front(point.inst)))
      liveness_.stepBack(inst, live);
    Crossing& crossing = exits.emplace_back(Crossing{point});
    Inst transfer{.op = Op::Transfer, .imm = static_cast<int64_t>(exits.size() - 1)};
    for (const unsigned index : live.set_bits()) {
      if (isAlwaysThere(ValueId(index))) continue;
      crossing.values.emplace_back(index);
      transfer.operands.push_back(current(ValueId(index)));
    }
    return copy_.blocks.add({.insts = {std::move(transfer)}, .cold = true});
  }

  Liveness liveness_;
  int stressExits_;
  Restart restart_;
  /// No instruction has been written since the last effect.
  bool fresh_ = false;
  Table<BlockId, Restart> atEnd_;
};

class GeneralWriter final : public BodyWriter {
public:
  GeneralWriter(Module& module, const Function& original, const Cfg& cfg)
      : BodyWriter(module, original, cfg, generalWidths(original)) {}

  void serve(const FastWriter& fast, std::vector<Crossing> reentries) {
    fast_ = &fast;
    reentries_ = std::move(reentries);
    for (size_t i = 0; i < fast.exits.size(); ++i)
      resumes_.emplace(std::pair(fast.exits[i].point.block, fast.exits[i].point.inst), i);
  }

private:
  void reach(Point point) override {
    for (const auto& [where, number] : llvm::make_range(resumes_.equal_range({point.block, point.inst}))) {
      Inst resume{.op = Op::Resume, .imm = static_cast<int64_t>(number)};
      for (const ValueId value : fast_->exits[number].values) resume.operands.push_back(current(value));
      insts().push_back(std::move(resume));
    }
  }

  // The tests come before any resume point of the header, so each visit gets through at least one round.
  void enterBlock(BlockId block) override {
    const auto reentry = std::ranges::find(reentries_, Point{block, 0}, &Crossing::point);
    if (reentry == reentries_.end()) return;
    const Edge stay{copy_.blocks.add({})};
    // Even if every value is sure to fit, the loop has to stay reachable: it has resume points.
    const ValueId yes = copy_.values.add({Rep::Bool});
    insts().push_back({.op = Op::BoolConstant, .results = {yes}, .imm = 1});
    insts().push_back({.op = Op::Check, .operands = {yes}, .edges = {stay}});
    Inst transfer{.op = Op::Transfer, .imm = reentry - reentries_.begin()};
    for (const ValueId value : reentry->values)
      transfer.operands.push_back(isInteger(original_.repOf(value)) ? fitted(value, stay) : value);
    insts().push_back(std::move(transfer));
    block_ = stay.target;
  }

  /// The value as the fast body holds it, provided that it is within the range that the fast body assumes.
  ValueId fitted(ValueId original, const Edge& otherwise) {
    const Value wanted = fast_->widths()[original];
    ValueId value = current(original);
    Range known = copy_.rangeOf(value);
    const Rep rep = copy_.repOf(value);
    if (rep > wanted.rep) {
      known = known.meet(capacityOf(rep == Rep::Tagged ? rep : wanted.rep)).join(Range::only(0));
      value = emitConvert(value, {wanted.rep, known}, otherwise);
    } else if (rep < wanted.rep) {
      value = emitConvert(value, {wanted.rep, known}, std::nullopt);
    }
    const auto requireLess = [&](ValueId a, ValueId b) {
      const ValueId less = copy_.values.add({Rep::Bool});
      insts().push_back({.op = Op::IntLess, .results = {less}, .operands = {a, b}});
      insts().push_back({.op = Op::Check, .operands = {less}, .edges = {otherwise}});
    };
    if (known.low < wanted.range.low) requireLess(constantAs(wanted.range.low - 1, wanted.rep), value);
    if (known.high > wanted.range.high) requireLess(value, constantAs(wanted.range.high + 1, wanted.rep));
    return value;
  }

  const FastWriter* fast_ = nullptr;
  std::vector<Crossing> reentries_;
  std::multimap<std::pair<BlockId, uint32_t>, size_t> resumes_;
};

} // namespace

void narrow(Module& module, int stressExits) {
  // Calls are converted by their callees' ranges, so the originals stay in place until all are written.
  std::vector<Function> narrowed;
  std::vector<Function> generals;
  for (Function& function : module.functions) {
    splitEdgesThatPassInts(function);
    const Cfg cfg(function);
    GeneralWriter general(module, function, cfg);
    if ((!function.hot && stressExits == 0) || !computesWithInts(function)) {
      narrowed.push_back(general.write());
      continue;
    }
    FastWriter writer(module, function, cfg, stressExits);
    Function& fast = narrowed.emplace_back(writer.write());
    if (writer.exits.empty()) continue;
    general.serve(writer, writer.addReentries(fast));
    fast.general = FunctionId(module.functions.size() + generals.size());
    Function& slow = generals.emplace_back(general.write());
    slow.name += ".general";
    slow.hot = false;
    slow.directives = {};
  }
  module.functions.assign(std::make_move_iterator(narrowed.begin()), std::make_move_iterator(narrowed.end()));
  for (Function& general : generals) module.functions.add(std::move(general));
}

} // namespace hasten::optimize
