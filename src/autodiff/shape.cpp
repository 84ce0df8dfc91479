#include "autodiff/shape.h"

#include "autodiff/writer.h"

namespace hasten::autodiff {
namespace {

using namespace ir;

void endBlocksAtCalls(const Writer& out) {
  Function& function = out.function;
  for (BlockId id(0); id.index < function.blocks.size(); ++id.index) {
    const std::vector<Inst>& insts = function.blocks[id].insts;
    const auto call = std::ranges::find(insts, Op::CallFunction, &Inst::op);
    if (call != insts.end()) out.in(id).jump({splitBlock(function, id, call - insts.begin() + 1)});
  }
}

BlockId joinReturns(const Writer& out) {
  Function& function = out.function;
  const BlockId exit(function.blocks.size());
  bool returns = false;
  for (Block& block : function.blocks)
    if (Inst& last = block.insts.back(); last.op == Op::Return) {
      last = {.op = Op::Jump, .edges = {{exit, last.operands}}};
      returns = true;
    }
  if (!returns) return {};
  const Writer joined = out.in(out.newBlock());
  for (const Value& result : function.results) joined.param(result);
  joined.add({.op = Op::Return, .operands = function.blocks[exit].params});
  return exit;
}

/// Leads the edges, which have one target, through a new block.
BlockId funnel(const Writer& out, llvm::ArrayRef<EdgeRef> edges) {
  Function& function = out.function;
  const Writer through = out.in(out.newBlock());
  Edge onward = edges.front().in(function);
  std::vector<ValueList> differing(edges.size());
  for (const auto [index, argument] : llvm::enumerate(onward.arguments)) {
    const auto passed = [&](const EdgeRef& edge) { return edge.in(function).arguments[index]; };
    if (llvm::all_equal(llvm::map_range(edges, passed))) continue;
    for (const auto [edge, arguments] : llvm::zip(edges, differing)) arguments.push_back(passed(edge));
    argument = through.param(function.values[function.blocks[onward.target].params[index]]);
  }
  for (const auto [edge, arguments] : llvm::zip(edges, differing))
    edge.in(function) = {through.block, arguments};
  through.jump(std::move(onward));
  return through.block;
}

LoopShape shapeHeader(const Writer& out, const Cfg& cfg, BlockId header) {
  std::vector<EdgeRef> entries;
  std::vector<EdgeRef> repeats;
  for (const EdgeRef& edge : cfg.incoming(header))
    (cfg.isBackEdge(edge.block, header) ? repeats : entries).push_back(edge);
  LoopShape loop{.preheader = funnel(out, entries), .header = header, .latch = funnel(out, repeats)};
  loop.count = out.in(header).param(kRoundCount);
  const auto pass = [&](BlockId from, ValueId count) {
    out.function.blocks[from].insts.back().edges[0].arguments.push_back(count);
  };
  pass(loop.preheader, out.in(loop.preheader).integer(0));
  pass(loop.latch, out.in(loop.latch).plus(loop.count, 1, kRoundCount));
  return loop;
}

void shapeLoops(const Writer& out, Shape& shape) {
  Function& function = out.function;
  std::map<BlockId, LoopShape> byHeader;
  const Cfg before(function);
  for (const Loop& loop : findLoops(function, before))
    byHeader[loop.header] = shapeHeader(out, before, loop.header);

  const Cfg cfg(function);
  shape.loopOf.resize(function.blocks.size());
  for (const Loop& loop : findLoops(function, cfg)) {
    const LoopId id = shape.loops.add(byHeader.at(loop.header));
    shape.loops[id].parent = shape.loopOf[loop.header];
    for (const BlockId block : loop.blocks) shape.loopOf[block] = id;
  }
  // The landings that are added get their turn too, so an edge that leaves several loops gets one for each.
  for (BlockId id(0); id.index < function.blocks.size(); ++id.index) {
    const LoopId loop = shape.loopOf[id];
    const uint32_t last = function.blocks[id].insts.size() - 1;
    for (uint32_t index = 0; loop && index < function.blocks[id].insts[last].edges.size(); ++index) {
      const EdgeRef edge{id, last, index};
      const BlockId target = edge.in(function).target;
      if (isDeadEnd(function.blocks[target]) || shape.contains(loop, target)) continue;
      shape.loops[loop].landings.push_back(funnel(out, edge));
      shape.loopOf.add(shape.loops[loop].parent);
    }
  }
}

void addChoices(const Writer& out, Shape& shape) {
  Function& function = out.function;
  const Cfg cfg(function);
  shape.choice.resize(function.blocks.size());
  for (const BlockId id : cfg.order()) {
    const llvm::ArrayRef<EdgeRef> incoming = cfg.incoming(id);
    const bool isHeader = shape.loopOf[id] && shape.loops[shape.loopOf[id]].header == id;
    if (incoming.size() < 2 || isHeader || isDeadEnd(function.blocks[id])) continue;
    shape.choice[id] = out.in(id).param({Rep::Int, {0, Wide(incoming.size()) - 1}});
    for (const auto [index, edge] : llvm::enumerate(incoming)) {
      const ValueId number = out.in(edge.block).integer(int64_t(index));
      function.blocks[edge.block].insts.back().edges[edge.edge].arguments.push_back(number);
    }
  }
}

} // namespace

BlockId splitBlock(Function& function, BlockId id, size_t position) {
  std::vector<Inst>& insts = function.blocks[id].insts;
  Block rest{.cold = function.blocks[id].cold};
  std::move(insts.begin() + ptrdiff_t(position), insts.end(), std::back_inserter(rest.insts));
  insts.resize(position);
  return function.blocks.add(std::move(rest));
}

Shape shapeForReversal(Module& module, Function& function) {
  const Writer out{module, function};
  endBlocksAtCalls(out);
  Shape shape{.exit = joinReturns(out)};
  shapeLoops(out, shape);
  addChoices(out, shape);
  return shape;
}

} // namespace hasten::autodiff
