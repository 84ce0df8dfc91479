#include "autodiff/writer.h"

#include "optimize/edit.h"

#include <bit>

namespace hasten::autodiff {

using namespace ir;

ValueId Writer::param(Value value) const {
  return function.blocks[block].params.emplace_back(function.values.add(value));
}

void Writer::add(Inst inst) const {
  std::vector<Inst>& insts = function.blocks[block].insts;
  const bool isClosed = !insts.empty() && has(insts.back().op, Terminator);
  insts.insert(insts.end() - (isClosed ? 1 : 0), std::move(inst));
}

ValueId Writer::emit(Op op, ValueList operands, Value result, int64_t imm, int64_t imm2) const {
  const ValueId id = function.values.add(result);
  add({.op = op, .results = {id}, .operands = std::move(operands), .imm = imm, .imm2 = imm2});
  return id;
}

ValueId Writer::call(const std::string& symbol, ValueList operands, std::optional<Value> result,
                     BlockId onFailure) const {
  const auto inC = [](Rep rep) { return isInteger(rep) ? Rep::I64 : rep; };
  Extern callee{.symbol = symbol, .fails = bool(onFailure)};
  if (!symbol.starts_with("hasten_")) callee.effects = Extern::Effects::Pure;
  for (const ValueId operand : operands) callee.params.push_back(inC(function.repOf(operand)));
  if (result) callee.result = {inC(result->rep), result->range};
  Inst inst{
      .op = Op::CallExtern, .operands = std::move(operands), .imm = optimize::declare(module, callee).index};
  const ValueId id = result ? inst.results.emplace_back(function.values.add(*result)) : ValueId();
  if (onFailure) inst.edges.push_back({onFailure});
  add(std::move(inst));
  return id;
}

ValueId Writer::integer(int64_t value) const {
  return emit(Op::IntConstant, {}, {Rep::Int, Range::only(value)}, value, value < 0 ? -1 : 0);
}

ValueId Writer::real(double value) const {
  return emit(Op::FloatConstant, {}, kFloat, std::bit_cast<int64_t>(value));
}

ValueId Writer::plus(ValueId value, int64_t amount, Value result) const {
  return amount == 0 ? value : emit(Op::IntAdd, {value, integer(amount)}, result);
}

ValueId Writer::load(Element element, Region region, ValueId address, ValueId index, Value result) const {
  return emit(Op::MemoryLoad, {noOwner(), address, index}, result, int64_t(element), region);
}

void Writer::store(Element element, Region region, ValueId address, ValueId index, ValueId value) const {
  add({.op = Op::MemoryStore,
       .operands = {noOwner(), address, index, value},
       .imm = int64_t(element),
       .imm2 = region});
}

void rewriteInstructions(Module& module, Function& function,
                         llvm::function_ref<ValueId(const Writer&, Inst&)> rewrite) {
  removeUnreachableBlocks(function);
  Table<ValueId, ValueId> replacement(function.values.size());
  for (const BlockId id : function.blocks.ids()) {
    const Writer out{module, function, id};
    for (Inst& inst : std::exchange(function.blocks[id].insts, {})) {
      forEachUse(inst, [&](ValueId& value) { value = replacement[value] ? replacement[value] : value; });
      if (const ValueId other = rewrite(out, inst))
        replacement[inst.result()] = other;
      else
        out.add(std::move(inst));
    }
  }
}

BlockId addFailure(Function& function) {
  Block block{.cold = true};
  if (function.pinCount > 0) block.insts.push_back({.op = Op::ReleasePins});
  block.insts.push_back({.op = Op::Unwind});
  return function.blocks.add(std::move(block));
}

} // namespace hasten::autodiff
