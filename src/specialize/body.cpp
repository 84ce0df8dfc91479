#include "specialize/body.h"

#include <algorithm>
#include <ranges>

namespace hasten::specialize {
namespace {

using ir::Op;

bool overwrites(Op op) {
  return op == Op::StoreLocal || op == Op::ClearLocal || op == Op::LoopBegin || op == Op::DelegateBegin ||
         op == Op::StoreGlobal;
}

bool changes(Op op) {
  return overwrites(op) || op == Op::DeleteLocal || op == Op::DeleteGlobal || op == Op::LoopNext ||
         op == Op::DelegateNext;
}

} // namespace

Body::Body(const ir::Function& function, const SourceFunction& source)
    : function(function), cfg(function),
      parameterCount(source.kind == SourceFunction::Kind::GeneratorExpression ? 1 : source.parameters.size()),
      definitions_(function.values.size()), uses_(function.values.size()),
      loopsAround_(function.blocks.size()) {
  for (const ir::Block& block : function.blocks)
    for (const ir::Inst& inst : block.insts) {
      for (const ir::ValueId result : inst.results) definitions_[result] = &inst;
      // Where a generator expression is lowered twice, only one of the two runs.
      if (inst.op != Op::StartGenerator)
        for (const ir::ValueId operand : inst.operands) ++uses_[operand];
      if (inst.op == Op::Yield) resumptions_.push_back(inst.edges.front().target);
      delegates_ |= inst.op == Op::DelegateBegin;
    }
  if (source.kind == SourceFunction::Kind::ModuleBody)
    for (const ir::Block& block : function.blocks)
      for (const ir::Inst& inst : block.insts)
        if (inst.op == Op::StoreGlobal) globals_.try_emplace(ir::ConstantId(inst.imm), variableCount());
  findLoopVariables();
  findLiveVariables();
}

std::optional<uint32_t> Body::variableOf(const ir::Inst& inst) const {
  if (ir::info(inst.op).immediates == "L") return inst.imm;
  if (inst.op != Op::LoadGlobal && inst.op != Op::StoreGlobal && inst.op != Op::DeleteGlobal)
    return std::nullopt;
  const auto found = globals_.find(ir::ConstantId(inst.imm));
  return found == globals_.end() ? std::nullopt : std::optional(found->second);
}

std::string Body::nameOf(uint32_t variable, const ir::ConstantPool& constants) const {
  if (variable < function.locals.size()) {
    const ir::Local& local = function.locals[ir::LocalId(variable)];
    return local.kind <= ir::Local::Kind::Free ? local.name : "";
  }
  return constants[std::ranges::find(globals_, variable, [](const auto& each) { return each.second; })->first]
      .text;
}

bool Body::isOnlyPassedOn(uint32_t variable) const {
  int balance = 0;
  for (const ir::Block& block : function.blocks)
    for (const ir::Inst& inst : block.insts) {
      if (variableOf(inst) == variable) ++balance;
      if (inst.op == Op::KeywordsOf && !isShared(inst.operands[0]) &&
          variableOf(definitionOf(inst.operands[0])) == variable)
        --balance;
    }
  return balance == 0;
}

bool Body::outlastsYield(ir::ValueId value) const {
  for (const ir::Block& block : function.blocks)
    for (const ir::Inst& inst : block.insts)
      if (inst.op == Op::StoreLocal && inst.operands[0] == value)
        return std::ranges::any_of(resumptions_, [&](ir::BlockId next) { return liveIn_[next][inst.imm]; });
  return false;
}

bool Body::storesOnce(ir::ConstantId name) const {
  const auto found = globals_.find(name);
  return found != globals_.end() && stores_[found->second] == 1;
}

const llvm::BitVector* Body::changedInLoop(ir::BlockId block) const {
  const auto found = changedInLoop_.find(block);
  return found == changedInLoop_.end() ? nullptr : &found->second;
}

void Body::findLoopVariables() {
  const auto forEachChange = [&](ir::BlockId block, auto visit) {
    for (const ir::Inst& inst : function.blocks[block].insts)
      if (const auto variable = variableOf(inst); variable && changes(inst.op)) visit(*variable);
  };
  for (const ir::Loop& loop : ir::findLoops(function, cfg)) {
    if (std::ranges::any_of(resumptions_, [&](ir::BlockId block) { return loop.contains(block); }))
      resumedLoops_.insert(resumedLoops_.begin(), loop);
    llvm::BitVector& changed = changedInLoop_[loop.header];
    changed.resize(variableCount());
    for (const ir::BlockId block : loop.blocks) {
      loopsAround_[block].push_back(loop.header);
      forEachChange(block, [&](uint32_t variable) { changed.set(variable); });
    }
  }
  stores_.resize(variableCount());
  for (const ir::BlockId block : cfg.order())
    forEachChange(block, [&](uint32_t variable) { stores_[variable] += 1 + loopDepth(block); });
}

void Body::findLiveVariables() {
  // A store through a cell needs the cell, so it does not end the variable's life.
  const auto inCell = [&](uint32_t variable) {
    if (variable >= function.locals.size()) return false;
    const ir::Local::Kind kind = function.locals[ir::LocalId(variable)].kind;
    return kind == ir::Local::Kind::Cell || kind == ir::Local::Kind::Free;
  };
  liveIn_.assign(function.blocks.size(), llvm::BitVector(variableCount()));
  for (bool changed = true; changed;) {
    changed = false;
    for (const ir::BlockId block : std::views::reverse(cfg.order())) {
      llvm::BitVector live(variableCount());
      for (const ir::Inst& inst : std::views::reverse(function.blocks[block].insts)) {
        if (const auto variable = variableOf(inst))
          live[*variable] = !overwrites(inst.op) || (inst.op == Op::StoreLocal && inCell(*variable));
        for (const ir::Edge& edge : inst.edges) live |= liveIn_[edge.target];
      }
      changed |= live != liveIn_[block];
      liveIn_[block] = std::move(live);
    }
  }
}

} // namespace hasten::specialize
