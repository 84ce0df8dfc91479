// Each block gets a *mirror*, which undoes its instructions from last to first and then goes to the mirror of
// the block that came before. An adjoint is live there just where its value is live going forward, so a
// mirror's parameters are the adjoints of what is live at the end of its block.
//
// A loop with several exits would be entered in several places. So every way into a round leads through one
// head, which keeps control flow reducible.
#include "autodiff/backward.h"

#include "autodiff/rules.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace hasten::autodiff {
namespace {

using namespace ir;

/// By the forward sweep's values. One that is absent is zero.
using Adjoints = std::map<ValueId, ValueId>;

class BackwardWriter {
public:
  BackwardWriter(const Subject& subject, FunctionId id, Function& backward)
      : subject_(subject), forward_(subject.module.functions[id]), shape_(subject.shapes[id]),
        activity_(subject.activity.functions[id]), cells_(subject.cells[id]), cfg_(forward_),
        dominators_(forward_, cfg_), out_{subject.module, backward, backward.blocks.add({})},
        recall_(forward_, shape_, out_, mirrors_, heads_), zero_(out_.real(-0.0)),
        tape_(out_.load(subject.registers.tape)) {}

  std::vector<Note> run() {
    addMirrors();
    for (const LoopId loop : shape_.loops.ids()) addHead(loop);
    for (const LoopId loop : shape_.loops.ids()) writeHead(loop);
    writeEntry();
    for (const BlockId id : cfg_.order())
      if (!isDeadEnd(forward_.blocks[id])) writeMirror(id);
    return recall_.finish();
  }

private:
  struct Round {
    /// The blocks in which a round can end.
    std::vector<BlockId> ends;
    std::set<ValueId> live;
    ValueId whichEnd;
  };

  bool isActive(ValueId value) const { return activity_.isActive(forward_, value); }
  BlockId before(BlockId block) const { return cfg_.incoming(block).front().block; }

  void addMirrors() {
    const Liveness liveness(forward_, cfg_);
    for (const Block& block : forward_.blocks) {
      llvm::BitVector live(forward_.values.size());
      liveness.stepBack(block.insts.back(), live);
      const Writer mirror = out_.in(out_.newBlock(block.cold));
      if (isDeadEnd(block)) mirror.add({});
      mirrors_.add(mirror.block);
      std::set<ValueId>& active = liveAtEnd_.emplace_back();
      for (const unsigned index : live.set_bits())
        if (isActive(ValueId(index))) active.emplace(index), mirror.param(kFloat);
      isInert_.add(llvm::none_of(block.params, [&](ValueId param) { return isActive(param); }) &&
                   llvm::none_of(block.insts, [&](const Inst& inst) { return hasWork(inst); }));
    }
  }

  bool hasWork(const Inst& inst) const {
    const Primitive primitive = primitiveOf(subject_.module, inst);
    if (primitive == Primitive::Number || primitive == Primitive::Result) return isActive(inst.operands[0]);
    if (primitive == Primitive::Change || primitive == Primitive::Write) return true;
    return (inst.op == Op::CallFunction && subject_.backwardOf[FunctionId(inst.imm)]) ||
           llvm::any_of(inst.results, [&](ValueId v) { return isActive(v) || cells_.storedAt.contains(v); });
  }

  void addHead(LoopId loop) {
    const LoopShape& shape = shape_.loops[loop];
    const Writer head = out_.in(out_.newBlock(forward_.blocks[shape.header].cold));
    const bool leavesAtHeader = shape.landings.size() == 1 && before(shape.landings[0]) == shape.header;
    Round& round = rounds_.emplace_back();
    if (!leavesAtHeader) round.ends.push_back(shape.latch);
    for (const BlockId landing : shape.landings) round.ends.push_back(before(landing));
    for (const BlockId end : round.ends) round.live.insert(liveAtEnd_[end].begin(), liveAtEnd_[end].end());
    for (size_t count = round.live.size(); count > 0; --count) head.param(kFloat);
    round.whichEnd = head.param({Rep::Int, {0, Wide(round.ends.size()) - 1}});
    heads_.add({head.block, head.param(kRoundCount), leavesAtHeader});
  }

  Adjoints adjointsAt(BlockId block, const std::set<ValueId>& live) const {
    Adjoints adjoints;
    for (const auto [value, param] : llvm::zip(live, out_.function.blocks[block].params))
      adjoints[value] = param;
    return adjoints;
  }

  Edge edgeTo(BlockId block, const std::set<ValueId>& live, const Adjoints& adjoints) const {
    Edge edge{block};
    for (const ValueId value : live)
      edge.arguments.push_back(adjoints.contains(value) ? adjoints.at(value) : zero_);
    return edge;
  }

  /// Calls `write` with an index and a block for each value that `choice` can have.
  void forEachChoice(Writer out, ValueId choice, size_t count,
                     llvm::function_ref<void(size_t, Writer)> write) {
    for (size_t index = 0; index + 1 < count; ++index) {
      const BlockId chosen = out.newBlock();
      const BlockId other = out.newBlock();
      out.branch(out.emit(Op::IntEqual, {choice, out.integer(int64_t(index))}, kBool), chosen, other);
      write(index, out.in(chosen));
      out.block = other;
    }
    write(count - 1, out);
  }

  void writeHead(LoopId loop) {
    const Round& round = rounds_[loop];
    const Adjoints adjoints = adjointsAt(heads_[loop].block, round.live);
    forEachChoice(out_.in(heads_[loop].block), round.whichEnd, round.ends.size(),
                  [&](size_t index, Writer out) {
                    out.jump(edgeTo(mirrors_[round.ends[index]], liveAtEnd_[round.ends[index]], adjoints));
                  });
  }

  /// With no landing, it is for the round before this one.
  void goToHead(const Writer& out, LoopId loop, const Adjoints& adjoints, BlockId landing = {}) {
    const Round& round = rounds_[loop];
    LoopHead& head = heads_[loop];
    Edge edge = edgeTo(head.block, round.live, adjoints);
    edge.arguments.push_back(
        out.integer(landing ? llvm::find(round.ends, before(landing)) - round.ends.begin() : 0));
    edge.arguments.push_back(landing ? recall_.value(shape_.loops[loop].count, landing)
                                     : out.plus(head.count, -1, kRoundCount));
    out.jump(std::move(edge));
    head.arrivals.emplace_back(out.block, landing);
  }

  /// `block` is the forward sweep's, and in the same loop as the one that came after it or in the parent.
  void goTo(const Writer& out, BlockId block, const Adjoints& adjoints) {
    const LoopId loop = shape_.loopOf[block];
    if (loop && shape_.loops[loop].header == block && heads_[loop].leavesAtHeader)
      return goToHead(out, loop, adjoints);
    out.jump(edgeTo(mirrors_[block], liveAtEnd_[block], adjoints));
  }

  void add(const Writer& out, Adjoints& adjoints, ValueId value, ValueId share) const {
    if (!isActive(value)) return;
    const auto [found, isFirst] = adjoints.try_emplace(value, share);
    if (!isFirst) found->second = out.emit(Op::FloatAdd, {found->second, share}, kFloat);
  }

  /// Moves the adjoints of the target's parameters to the edge's arguments.
  Adjoints across(const Writer& out, const Edge& edge, Adjoints adjoints) const {
    std::vector<std::pair<ValueId, ValueId>> moved;
    for (const auto [param, argument] : llvm::zip(forward_.blocks[edge.target].params, edge.arguments))
      if (auto node = adjoints.extract(param)) moved.emplace_back(argument, node.mapped());
    for (const auto& [argument, adjoint] : moved) add(out, adjoints, argument, adjoint);
    return adjoints;
  }

  void writeEntry() {
    if (!shape_.exit) return out_.add({});
    Adjoints adjoints;
    for (const ValueId result : forward_.blocks[shape_.exit].params)
      if (isActive(result)) adjoints[result] = out_.param(kFloat);
    goTo(out_, shape_.exit, adjoints);
  }

  void writeMirror(BlockId id) {
    const Writer out = out_.in(mirrors_[id]);
    Adjoints arrived = adjointsAt(out.block, liveAtEnd_[id]);
    // The block's own shares are summed first, so an adjoint that goes round a loop waits for one addition.
    Adjoints shares;
    const auto take = [&](ValueId value) {
      if (auto node = shares.extract(value)) add(out, arrived, value, node.mapped());
      auto node = arrived.extract(value);
      return node ? node.mapped() : ValueId();
    };
    for (const Inst& inst : llvm::reverse(forward_.blocks[id].insts))
      if (hasWork(inst)) undo(id, inst, llvm::map_to_vector(inst.results, take), shares);
    for (const auto& [value, share] : shares) add(out, arrived, value, share);
    leave(id, arrived);
  }

  void addToMemory(const Writer& out, Region region, ValueId address, ValueId index, ValueId share) const {
    const ValueId old = out.load(Element::F64, region, address, index, kFloat);
    out.store(Element::F64, region, address, index, out.emit(Op::FloatAdd, {old, share}, kFloat));
  }

  void undo(BlockId at, const Inst& inst, llvm::ArrayRef<ValueId> ofResults, Adjoints& shares) {
    const Writer out = out_.in(mirrors_[at]);
    const auto recalled = [&](ValueId value) { return recall_.value(value, at); };
    const Primitive primitive = primitiveOf(subject_.module, inst);
    if (inst.op == Op::CallFunction) return undoCall(out, inst, ofResults, shares);
    if (primitive == Primitive::Result) return add(out, shares, inst.operands[0], out.real(1));
    if (primitive == Primitive::Write) return undoWrite(at, inst, shares);
    const ValueId result = inst.result();
    if (primitive == Primitive::Change) return rewind(at, result);
    if (primitive == Primitive::Number)
      return add(out, shares, inst.operands[0],
                 out.call("hasten_grad_pull", {recalled(result)}, kFloat, recall_.failure()));
    if (const auto stored = cells_.storedAt.find(result); stored != cells_.storedAt.end())
      return add(out, shares, stored->second, recall_.cell(result, at));
    const ValueId adjoint = ofResults[0];
    if (!adjoint) return;
    if (const auto position = cells_.positionOf.find(result); position != cells_.positionOf.end())
      return addToMemory(out, kTapeRegion, tape_, recalled(position->second), adjoint);
    if (primitive == Primitive::StandIn)
      return void(out.call("hasten_grad_add",
                           {recall_.adjoints(inst.operands[0], at), recalled(inst.operands[1]), adjoint}));
    if (primitive == Primitive::Read) {
      const ValueId address = recall_.adjoints(inst.operands[0], at);
      return addToMemory(out, kAdjointRegion, address, recalled(inst.operands[2]), adjoint);
    }
    const auto operands = llvm::map_to_vector(inst.operands, recalled);
    for (const auto [operand, share] :
         llvm::zip(inst.operands, sharesOf(out, inst, adjoint, operands, recalled(result))))
      add(out, shares, operand, share);
  }

  void rewind(BlockId at, ValueId newest) {
    out_.in(mirrors_[at]).call("hasten_grad_rewind", {recall_.value(newest, at)}, {}, recall_.failure());
  }

  /// The element gets its old value back, for the pullbacks of the operations that saw it.
  void undoWrite(BlockId at, const Inst& inst, Adjoints& shares) {
    enum : uint8_t { Handle, Address, Index, New, Old, Newest };
    const Writer out = out_.in(mirrors_[at]);
    const auto recalled = [&](size_t operand) { return recall_.value(inst.operands[operand], at); };
    rewind(at, inst.operands[Newest]);
    const ValueId adjoints = recall_.adjoints(inst.operands[Handle], at);
    const ValueId index = recalled(Index);
    add(out, shares, inst.operands[New], out.load(Element::F64, kAdjointRegion, adjoints, index, kFloat));
    out.store(Element::F64, kAdjointRegion, adjoints, index, out.real(0));
    out.store(Element::F64, kDataRegion, recalled(Address), index, recalled(Old));
  }

  void undoCall(const Writer& out, const Inst& inst, llvm::ArrayRef<ValueId> ofResults, Adjoints& shares) {
    const FunctionId id(inst.imm);
    const Function& callee = subject_.module.functions[id];
    Inst call{.op = Op::CallFunction, .imm = subject_.backwardOf[id].index, .edges = {{recall_.failure()}}};
    for (const auto [result, adjoint] : llvm::zip(inst.results, ofResults))
      if (isActive(result)) call.operands.push_back(adjoint ? adjoint : zero_);
    ValueList receivers;
    for (const auto [param, operand] : llvm::zip(callee.params(), inst.operands)) {
      if (!subject_.activity.functions[id].isActive(callee, param)) continue;
      receivers.push_back(operand);
      call.results.push_back(out.function.values.add(kFloat));
    }
    out.add(call);
    for (const auto [operand, share] : llvm::zip(receivers, call.results)) add(out, shares, operand, share);
  }

  /// True if nothing between the two needs undoing, so that it does not matter which way was taken.
  bool isInertBetween(BlockId first, BlockId last) const {
    if (llvm::any_of(forward_.blocks[last].params, [&](ValueId param) { return isActive(param); }))
      return false;
    std::set<BlockId> seen{first};
    for (llvm::SmallVector<BlockId> work{last}; !work.empty();)
      for (const EdgeRef& edge : cfg_.incoming(work.pop_back_val())) {
        if (!seen.insert(edge.block).second) continue;
        if (!isInert_[edge.block]) return false;
        work.push_back(edge.block);
      }
    return true;
  }

  void leaveLanding(BlockId id, LoopId loop, const Adjoints& adjoints) {
    const Writer out = out_.in(mirrors_[id]);
    const bool isInert = llvm::all_of(
        cfg_.order(), [&](BlockId block) { return isInert_[block] || !shape_.contains(loop, block); });
    isInert ? goTo(out, shape_.loops[loop].preheader, adjoints) : goToHead(out, loop, adjoints, id);
  }

  void leaveHeader(LoopId loop, const Adjoints& adjoints) {
    const LoopShape& shape = shape_.loops[loop];
    forEachChoice(out_.in(mirrors_[shape.header]), heads_[loop].count, 2, [&](size_t index, Writer out) {
      const BlockId from = index == 0 ? shape.preheader : shape.latch;
      const Adjoints passed = across(out, forward_.blocks[from].insts.back().edges[0], adjoints);
      index == 0 || heads_[loop].leavesAtHeader ? goTo(out, from, passed) : goToHead(out, loop, passed);
    });
  }

  void leave(BlockId id, const Adjoints& adjoints) {
    const Writer mirror = out_.in(mirrors_[id]);
    if (id == Function::kEntry) {
      Inst last{.op = Op::Return};
      for (const ValueId param : forward_.params())
        if (isActive(param)) last.operands.push_back(adjoints.contains(param) ? adjoints.at(param) : zero_);
      return mirror.add(std::move(last));
    }
    const llvm::ArrayRef<EdgeRef> incoming = cfg_.incoming(id);
    const LoopId own = shape_.loopOf[id];
    if (own && shape_.loops[own].header == id) return leaveHeader(own, adjoints);
    if (const LoopId left = shape_.loopOf[before(id)]; left != own) return leaveLanding(id, left, adjoints);
    BlockId first = dominators_.parent(id).block;
    while (shape_.loopOf[first] != own) first = shape_.loops[shape_.loopOf[first]].preheader;
    // No block in between has a record then, since the same test spares each of them its choice.
    if (incoming.size() > 1 && isInertBetween(first, id)) return goTo(mirror, first, adjoints);
    const ValueId choice = incoming.size() > 1 ? recall_.value(shape_.choice[id], id) : ValueId();
    forEachChoice(mirror, choice, incoming.size(), [&](size_t index, Writer out) {
      const EdgeRef& edge = incoming[index];
      goTo(out, edge.block, across(out, edge.in(forward_), adjoints));
    });
  }

  const Subject& subject_;
  const Function& forward_;
  const Shape& shape_;
  const FunctionActivity& activity_;
  const Cells& cells_;
  const Cfg cfg_;
  const Dominators dominators_;
  const Writer out_;
  Table<BlockId, BlockId> mirrors_;
  Table<BlockId, std::set<ValueId>> liveAtEnd_;
  Table<BlockId, bool> isInert_;
  Table<LoopId, LoopHead> heads_;
  Table<LoopId, Round> rounds_;
  Recall recall_;
  /// Negative, since adding that changes nothing and is optimized away.
  const ValueId zero_;
  const ValueId tape_;
};

} // namespace

Backward writeBackward(const Subject& subject, FunctionId id) {
  const Function& forward = subject.module.functions[id];
  Backward backward{{.name = forward.name + ".backward", .hot = forward.hot}};
  for (const ValueId param : forward.params())
    if (subject.activity.functions[id].isActive(forward, param)) backward.function.results.push_back(kFloat);
  backward.notes = BackwardWriter(subject, id, backward.function).run();
  return backward;
}

} // namespace hasten::autodiff
