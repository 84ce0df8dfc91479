#include "lower/builder.h"

#include "lower/constants.h"
#include "lower/lower.h"
#include "support/limits.h"

namespace hasten::lower {

Builder::Builder(ir::ConstantPool& constants, const std::string& frameName, Span span)
    : constants_(constants), span_(span), frame_(constants.string(frameName)) {
  current_ = newBlock();
  reached_[current_] = true;
  handler_ = newHandler([&] { terminate(Op::Unwind); });
}

ValueList Builder::emitAll(Op op, const ValueList& operands, int64_t imm, size_t extraResults) {
  if (function_.values.size() + function_.blocks.size() > limits::kLargestLowered)
    throw Refusal{RemarkKind::TooLarge, span_, limits::size(limits::kLargestLowered)};
  ir::Inst inst{.op = op, .operands = operands, .imm = imm};
  std::string_view letters = ir::info(op).results;
  size_t count = letters.ends_with('*') ? extraResults : letters.size();
  for (size_t i = 0; i < count; ++i)
    inst.results.push_back(function_.values.add({letters[0] == 'b' ? ir::Rep::Bool : ir::Rep::Object}));
  auto [location, added] =
      locationIds_.try_emplace({span_, frame_, inAnnotation_}, function_.locations.size());
  if (added) function_.locations.add(location->first);
  inst.location = location->second;
  function_.blocks[current_].insts.push_back(inst);
  if (ir::has(op, ir::Fails)) addEdge(handler_);
  return inst.results;
}

ValueId Builder::emit(Op op, const ValueList& operands, int64_t imm) {
  ValueList results = emitAll(op, operands, imm);
  return results.empty() ? ValueId() : results.front();
}

ValueId Builder::call(ValueId callable, const ValueList& arguments) {
  ValueId absent = none();
  ValueList operands{callable, absent, absent};
  operands.append(arguments);
  return emit(Op::Call, operands);
}

ValueId Builder::constant(const syntax::Object& value) { return constant(intern(constants_, value)); }

ValueId Builder::stringTuple(const std::vector<std::string>& texts) {
  ir::Constant tuple{ir::Constant::Kind::Tuple};
  for (const std::string& text : texts) tuple.items.push_back(constants_.string(text));
  return constant(constants_.intern(tuple));
}

BlockId Builder::newBlock() {
  reached_.add(false);
  return function_.blocks.add({});
}

BlockId Builder::newHandler(const Action& body) {
  BlockId handler = newBlock();
  function_.blocks[handler].cold = true;
  // Its edges come later; `finish` drops it if none does.
  reached_[handler] = true;
  Override inHandler(current_, handler);
  body();
  return handler;
}

void Builder::addEdge(BlockId target) {
  function_.blocks[current_].insts.back().edges.push_back({target});
  reached_[target] |= reached_[current_];
}

void Builder::terminate(Op op, const ValueList& operands, std::initializer_list<BlockId> targets) {
  emit(op, operands);
  for (BlockId target : targets) addEdge(target);
  current_ = newBlock();
}

void Builder::jump(BlockId target) { terminate(Op::Jump, {}, {target}); }

void Builder::raise(Op op, const ValueList& operands, int64_t imm) {
  emit(op, operands, imm);
  terminate(Op::Unreachable);
}

void Builder::fallInto(BlockId target) {
  jump(target);
  continueIn(target);
}

void Builder::require(ValueId test, BlockId other, bool expected) {
  BlockId next = newBlock();
  branch(test, expected ? next : other, expected ? other : next);
  continueIn(next);
}

ValueId Builder::nextItem(LocalId iterator, BlockId exhausted) {
  emit(Op::Poll);
  ValueId item = emitOn(iterator, Op::LoopNext);
  addEdge(exhausted);
  return item;
}

ir::Function Builder::finish() {
  Table<BlockId, uint8_t> isLive(function_.blocks.size());
  std::vector<BlockId> pending{ir::Function::kEntry};
  while (!pending.empty()) {
    BlockId block = pending.back();
    pending.pop_back();
    if (std::exchange(isLive[block], true)) continue;
    for (const ir::Inst& inst : function_.blocks[block].insts)
      for (const ir::Edge& edge : inst.edges) pending.push_back(edge.target);
  }
  Table<BlockId, ir::Block> blocks;
  Table<BlockId, BlockId> newIds(function_.blocks.size());
  for (BlockId block : function_.blocks.ids())
    if (isLive[block]) newIds[block] = blocks.add(std::move(function_.blocks[block]));
  for (ir::Block& block : blocks)
    for (ir::Inst& inst : block.insts)
      for (ir::Edge& edge : inst.edges) edge.target = newIds[edge.target];
  function_.blocks = std::move(blocks);
  return std::move(function_);
}

} // namespace hasten::lower
