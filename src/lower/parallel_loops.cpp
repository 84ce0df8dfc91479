// A loop whose rounds a team of threads shares out. prelude/vocabulary/teams.py has the hooks.
#include "lower/lowerer.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

bool multiplies(const Nodes& updates) { return updates.front()["op"].is(Kind::Mult); }
std::string totalName(const Nodes& updates) { return updates.front()["target"].name("id"); }

} // namespace

ValueId Lowerer::hook(std::string_view name, const ValueList& operands) {
  return emit(Op::Hook, operands, constants_.string("team." + std::string(name)).index);
}

void Lowerer::parallelLoop(Node node, const LoopSplit& split, ValueId source) {
  const BlockId serial = newBlock();
  const BlockId done = newBlock();
  const auto number = static_cast<int64_t>(split.number);
  require(emit(Op::ParallelAccepts, {}, number), serial);
  {
    const Override outer(hoisted_, hoisted_);
    ValueList paths;
    ValueList totals;
    {
      // A name that is not bound is an error only in the round that reads it.
      const Override failing(handler_, newHandler([&] { emit(Op::Catch), jump(serial); }));
      for (const Nodes& uses : split.uses) {
        paths.push_back(value(uses.front()));
        const LocalId early = temporary();
        emitOn(early, Op::StoreLocal, {paths.back()});
        for (const Node use : uses) hoisted_[use] = early;
      }
      for (const Nodes& updates : split.updates) totals.push_back(load(totalName(updates)));
    }
    const ValueId isApart = emit(Op::ParallelApart, paths, number);
    const ValueId seats = hook(
        "begin", {source, isApart, constant(Object::integer(split.lowestOffset)), integer(totals.size())});
    ValueList ledgers;
    for (const auto [slot, updates] : llvm::enumerate(split.updates))
      ledgers.push_back(hook("open", {totals[slot], integer(slot), integer(multiplies(updates)), seats}));
    shareOfLoop(node, split, source, totals, ledgers);
    for (const auto [slot, updates] : llvm::enumerate(split.updates))
      store(totalName(updates),
            hook("close", {totals[slot], integer(slot), integer(multiplies(updates)), ledgers[slot]}));
  }
  jump(done);
  continueIn(serial);
  loopOver(node, source);
  fallInto(done);
}

void Lowerer::shareOfLoop(Node node, const LoopSplit& split, ValueId source, const ValueList& totals,
                          const ValueList& ledgers) {
  const auto number = static_cast<int64_t>(split.number);
  emit(Op::ParallelEnter, {}, number);
  const Override leaving(handler_, newHandler([&] {
                           emit(Op::ParallelLeave, {}, number);
                           lastInst().imm2 = 1;
                           jump(handler_);
                         }));
  const Override outer(replaced_, replaced_);
  const ValueId member = hook("member", {});
  std::vector<LocalId> parts;
  for (const auto [slot, updates] : llvm::enumerate(split.updates)) {
    const LocalId part = parts.emplace_back(temporary());
    emitOn(part, Op::StoreLocal, {integer(multiplies(updates))});
    for (const Node update : updates)
      replaced_[update] = [&, slot, update, part, isProduct = multiplies(updates)] {
        const ValueId term = value(update["value"]);
        emitOn(part, Op::StoreLocal,
               {hook("feed", {totals[slot], integer(slot), integer(isProduct), member,
                              emitOn(part, Op::LoadLocal), term, integer(split.reassociates)})});
      };
  }
  const BlockId header = newBlock();
  const BlockId finished = newBlock();
  fallInto(header);
  emit(Op::Poll);
  require(asBool(hook("next", {member})), finished);
  loopOver(node, hook("rounds", {member, source}));
  jump(header);
  continueIn(finished);
  for (const auto [part, ledger] : llvm::zip(parts, ledgers))
    hook("keep", {member, ledger, emitOn(part, Op::LoadLocal)});
  emit(Op::ParallelLeave, {}, number);
}

} // namespace hasten::lower
