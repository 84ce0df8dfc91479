#include "optimize/body_writer.h"

#include "optimize/edit.h"

namespace hasten::optimize {

using namespace ir;

BodyWriter::BodyWriter(Module& module, const Function& original, const Cfg& cfg, Widths widths)
    : module_(module), original_(original), cfg_(cfg), definitions_(findDefinitions(original)),
      copy_(original), widths_(std::move(widths)), used_(original.values.size()) {
  copy_.values = widths_;
  for (const ValueId value : original.values.ids()) current_.add(value);
  for (Block& block : copy_.blocks) {
    for (const Inst& inst : block.insts) forEachUse(inst, [&](ValueId value) { used_.set(value.index); });
    block.insts.clear();
  }
}

Function BodyWriter::write() {
  for (Value& result : copy_.results)
    if (isInteger(result.rep)) result.rep = naturalRep(result.range);
  for (const ValueId param : original_.params())
    if (isInteger(original_.repOf(param)))
      copy_.values[param] = {naturalRep(original_.rangeOf(param)), original_.rangeOf(param)};

  for (const BlockId id : cfg_.order()) {
    block_ = id;
    enterBlock(id);
    for (const ValueId param : original_.blocks[id].params) settle(param);
    const std::vector<Inst>& source = original_.blocks[id].insts;
    for (uint32_t i = 0; i < source.size(); ++i) {
      reach({id, i});
      writeInst(source[i], {id, i});
    }
    leaveBlock(id);
  }
  for (Block& block : copy_.blocks)
    if (block.insts.empty()) block.insts.emplace_back();
  return std::move(copy_);
}

ValueId BodyWriter::emitConvert(ValueId value, Value to, std::optional<Edge> otherwise) {
  const Op op = copy_.repOf(value) == to.rep ? Op::IntRefine : Op::IntConvert;
  const ValueId result = copy_.values.add(to);
  Inst& inst = insts().emplace_back(Inst{.op = op, .results = {result}, .operands = {value}});
  if (otherwise) inst.edges.push_back(std::move(*otherwise));
  if (const auto named = copy_.names.find(value); named != copy_.names.end())
    copy_.names[result] = named->second;
  return result;
}

ValueId BodyWriter::constantAs(Wide value, Rep rep) {
  if (capacityOf(rep).contains(value)) return addIntConstant(copy_, insts(), rep, value);
  // Only code that never runs passes a constant where it cannot fit.
  if (rep != Rep::Tagged) return addIntConstant(copy_, insts(), rep, 0);
  const ValueId object = copy_.values.add({Rep::Object});
  const ValueId tagged = copy_.values.add({Rep::Tagged, Range::only(value)});
  const ExternId unbox = declare(module_, {"hasten_unbox_int", {Rep::Object}, Value{Rep::Tagged}});
  insts().push_back({.op = Op::Constant, .results = {object}, .imm = module_.constants.integer(value).index});
  insts().push_back({.op = Op::CallExtern, .results = {tagged}, .operands = {object}, .imm = unbox.index});
  return tagged;
}

ValueId BodyWriter::as(ValueId original, Rep rep, Range range) {
  const Inst* definition = definitions_[original];
  if (definition != nullptr && definition->op == Op::IntConstant)
    return constantAs(definition->wideImmediate(), rep);
  const ValueId value = current_[original];
  const Value from = copy_.values[value];
  if (from.rep == rep) return value;
  Range known = from.range.meet(range).meet(rep == Rep::Tagged ? Range::all() : capacityOf(rep));
  if (known.empty()) known = capacityOf(rep);
  // Leaving is better than making a big int here, since what receives it would only leave in its turn.
  if (from.rep == Rep::I64 && rep == Rep::Tagged && !known.within(Range::small()))
    if (std::optional<Edge> exit = lostBet())
      return emitConvert(value, {rep, known.meet(Range::small()).join(Range::only(0))}, std::move(exit));
  return emitConvert(value, {rep, known}, std::nullopt);
}

void BodyWriter::settle(ValueId original) {
  const Value produced = copy_.values[current_[original]];
  const Value chosen = widths_[original];
  if (produced.rep == chosen.rep || !used_[original.index]) return;
  const bool sure = produced.range.within(chosen.range);
  current_[original] = emitConvert(current_[original], chosen, sure ? std::nullopt : lostBet());
  replaced();
}

void BodyWriter::writeInst(Inst inst, Point point) {
  const OpInfo& row = info(inst.op);
  if (inst.op == Op::Jump) return writeJump(std::move(inst));
  // Each use gets a constant of its own, in the rep that it needs.
  if (inst.op == Op::IntConstant) return;
  for (Edge& edge : inst.edges)
    for (const auto [param, argument] : llvm::zip(original_.blocks[edge.target].params, edge.arguments))
      argument = isInteger(original_.repOf(argument)) ? as(argument, widths_[param].rep) : argument;
  if (row.operands == "ii" && row.results == "b") return writeComparison(std::move(inst));
  if (row.operands == "ii" && inst.op != Op::IntPosition) return writeArithmetic(std::move(inst));

  const Inst source = inst;
  for (size_t i = 0; i < inst.operands.size(); ++i) {
    if (!isInteger(original_.repOf(inst.operands[i]))) continue;
    const Rep rep = fixedOperandRep(module_, original_, source, i).value_or(widths_[inst.operands[i]].rep);
    inst.operands[i] = as(inst.operands[i], rep);
  }
  for (size_t i = 0; i < inst.results.size(); ++i)
    if (const std::optional<Rep> rep =
            isInteger(original_.repOf(inst.results[i])) ? fixedResultRep(module_, source, i) : std::nullopt)
      copy_.values[inst.results[i]] = {*rep, original_.rangeOf(inst.results[i])};

  if (inst.op == Op::IntRefine) {
    const Value from = copy_.values[inst.operands[0]];
    const Range range = from.range.meet(original_.rangeOf(inst.result()));
    copy_.values[inst.result()] = {from.rep, range.empty() ? from.range : range};
  } else if (inst.op == Op::IntConvert && copy_.repOf(inst.operands[0]) == Rep::I64) {
    inst = {.op = Op::IntRefine, .results = inst.results, .operands = inst.operands};
  } else if (inst.op == Op::IntToFloat && copy_.repOf(inst.operands[0]) != Rep::Tagged) {
    inst.edges.clear();
  } else if (inst.op == Op::IntFromFloat && widths_[inst.result()].rep == Rep::I64) {
    inst.edges = {lostBet().value()};
  }
  // Betting that an overwritten int is small leaves nothing to release, and so no call in the loop.
  if (inst.op == Op::ListTake && copy_.repOf(inst.result()) == Rep::Tagged && !used_[inst.result().index]) {
    if (std::optional<Edge> exit = lostBet()) {
      inst.op = Op::ListLoad;
      insts().push_back(inst);
      emitConvert(inst.result(), {Rep::I64, Range::small()}, std::move(exit));
      return;
    }
  }
  const bool effect = hasEffect(module_, inst) && inst.op != Op::Poll && inst.op != Op::CheckDepth;
  insts().push_back(std::move(inst));
  if (effect) passEffect({point.block, point.inst + 1});
  for (const ValueId result : source.results) settle(result);
}

void BodyWriter::writeArithmetic(Inst inst) {
  const Rep rep = workingRep(widths_, inst);
  const Range exact = exactRange(widths_, original_, inst);
  for (ValueId& operand : inst.operands) operand = as(operand, rep);
  copy_.values[inst.result()] = {rep, exact};
  if (rep != Rep::Tagged) {
    inst.edges.clear();
    if (!exact.within(capacityOf(rep))) {
      inst.edges.push_back(lostBet().value());
      copy_.values[inst.result()].range = exact.meet(capacityOf(rep));
    }
  }
  const ValueId result = inst.result();
  insts().push_back(std::move(inst));
  settle(result);
}

void BodyWriter::writeComparison(Inst inst) {
  const Range a = widths_[inst.operands[0]].range;
  const Range b = widths_[inst.operands[1]].range;
  const bool always = inst.op == Op::IntLess && a.high < b.low;
  const bool never = inst.op == Op::IntLess ? a.low >= b.high && a.low != -Range::kInfinity
                                            : inst.op == Op::IntEqual && a.meet(b).empty();
  if (always || never) {
    // Not a constant op itself: resume points may list the result.
    const ValueId opposite = copy_.values.add({Rep::Bool});
    insts().push_back({.op = Op::BoolConstant, .results = {opposite}, .imm = always ? 0 : 1});
    insts().push_back({.op = Op::BoolNot, .results = inst.results, .operands = {opposite}});
    return;
  }
  const Rep rep = workingRep(widths_, inst);
  for (ValueId& operand : inst.operands) operand = as(operand, rep);
  insts().push_back(std::move(inst));
}

void BodyWriter::writeJump(Inst inst) {
  Edge& edge = inst.edges[0];
  for (const auto [param, argument] : llvm::zip(original_.blocks[edge.target].params, edge.arguments)) {
    if (!isInteger(original_.repOf(argument))) continue;
    const Value from = widths_[argument];
    const Value to = widths_[param];
    if (from.rep <= to.rep || from.range.meet(original_.rangeOf(param)).within(to.range))
      argument = as(argument, to.rep, to.range);
    else
      argument = emitConvert(as(argument, from.rep), to, lostBet());
  }
  insts().push_back(std::move(inst));
}

} // namespace hasten::optimize
