// Moving between the fast and general bodies of a function, and to the threads of a team.
//
// The fast body owns the frame. To transfer, it fills an array on its stack and calls
//     int general(its own parameters..., pins, int point, union HastenSlot* state)
// which answers HASTEN_FAILED, HASTEN_RETURNED, or a resume point of the fast body with that point's values
// in the array. So going back and forth never grows the stack.
#include "backend/c/function_writer.h"

namespace hasten::backend::c {

Expr FunctionWriter::stateSlot(VariableId state, size_t index, ir::Rep rep) const {
  constexpr std::array kMembers = {".truth",   "",      ".integer", ".wide",
                                   ".integer", ".real", ".object",  ".native"};
  return load(member(element(valueOf(state), number(static_cast<int64_t>(index))),
                     kMembers.at(static_cast<size_t>(rep))));
}

void FunctionWriter::prepareTransfers() {
  if (isGeneral()) {
    point_ = out_.addParameter("int", "point");
    state_ = out_.addParameter("union HastenSlot*", "state");
  } else if (source_.general) {
    size_t slots = 0;
    for (const ir::FunctionId body : {id_, source_.general})
      for (const auto& [point, reps] : unit_.plan[body].transfers) slots = std::max(slots, reps.size());
    point_ = out_.addVariable("int", "point");
    state_ = addArray("union HastenSlot", "state", slots);
  }
}

void FunctionWriter::writeResume(const ir::Inst& inst) {
  const NodeId node = out_.addNode("resume");
  out_.jump(node);
  out_.current = node;
  resumes_.try_emplace(inst.imm, &inst, node);
}

void FunctionWriter::writeTransfer(const ir::Inst& inst) {
  HASTEN_ASSERT(state_, source_.name + " has no other body to transfer to");
  for (const auto [index, value] : llvm::enumerate(inst.operands))
    out_.evaluate(store(stateSlot(state_, index, source_.repOf(value)), use(value)));
  if (isGeneral()) return out_.leave(number(inst.imm));
  if (!generalCall_) generalCall_ = out_.addNode("general");
  out_.assign(point_, number(inst.imm));
  out_.jump(generalCall_);
}

void FunctionWriter::writeGeneralCall() {
  out_.current = generalCall_;
  out_.routine.nodes[generalCall_].isExit = true;
  if (unit_.isHosted()) out_.evaluate(finish({"hasten_count_exit"}, "void"));
  Exprs arguments = unit_.contextFor(source_.general, valueOf(thread_), valueOf(depth_));
  llvm::append_range(arguments, useAll(source_.params()));
  for (const VariableId result : results_) arguments.push_back(valueOf(result));
  if (pins_) arguments.push_back(valueOf(pins_));
  arguments.insert(arguments.end(), {valueOf(point_), valueOf(state_)});
  out_.assign(point_, call(unit_.signatures[source_.general].name, std::move(arguments), Effect::Writes));
  dispatchResumes(source_.general, false);
  out_.leave(comparison(valueOf(point_), "==", atom("HASTEN_RETURNED")));
}

/// Goes to each resume point that `sender` transfers to.
void FunctionWriter::dispatchResumes(ir::FunctionId sender, bool isExhaustive) {
  const Transfers& transfers = unit_.plan[sender].transfers;
  for (const auto& [point, reps] : transfers) {
    const auto found = resumes_.find(point);
    HASTEN_ASSERT(found != resumes_.end() && found->second.first->operands.size() == reps.size(),
                  "a transfer does not match a resume point in " + source_.name);
    const auto [resume, node] = found->second;
    const bool isLast = isExhaustive && point == transfers.rbegin()->first;
    out_.divertIf(isLast ? truth(true) : comparison(valueOf(point_), "==", number(point)), [&] {
      for (const auto [index, id, rep] : llvm::enumerate(resume->operands, reps)) {
        Expr value = stateSlot(state_, index, rep);
        if (rep == ir::Rep::I64 && bitsOf(rep) < 64) value = cast(unit_.typeOf(rep), std::move(value));
        const ir::Rep held = source_.repOf(id);
        out_.assign(variableOf(id), rep == held ? value : changeRep(value, rangeOf(id), rep, held));
      }
      out_.jump(node, Node::End::JumpIn);
    });
  }
}

/// See hasten_team_run in runtime/team.h.
void FunctionWriter::writeParallelCall(const ir::Inst& inst) {
  const ir::FunctionId callee(inst.imm);
  const VariableId shared = addArray("union HastenSlot", "shared", inst.operands.size());
  for (const auto [index, value] : llvm::enumerate(inst.operands))
    out_.evaluate(store(stateSlot(shared, index, source_.repOf(value)), use(value)));

  const std::string name =
      unit_.define(unit_.signatures[callee].name + "_share", [&](const std::string& claimed) {
        RoutineBuilder share;
        const VariableId thread = share.addParameter("HastenThread*", "thread");
        const VariableId depth = share.addParameter("int64_t", "depth");
        const VariableId given = share.addParameter("void*", "given");
        const VariableId slots = share.addVariable("union HastenSlot*", "shared");
        share.assign(slots, cast("union HastenSlot*", valueOf(given)));
        if (unit_.isHosted() && unit_.plan[callee].gil == GilUse::Needs)
          share.evaluate(finish({"hasten_hold_gil"}, "void"));
        Exprs arguments = unit_.contextFor(callee, valueOf(thread), valueOf(depth));
        for (const auto [index, value] : llvm::enumerate(inst.operands))
          arguments.push_back(stateSlot(slots, index, source_.repOf(value)));
        const Expr made = call(unit_.signatures[callee].name, std::move(arguments), Effect::Writes);
        if (!unit_.plan[callee].fails) share.evaluate(made);
        share.leave(unit_.plan[callee].fails ? conditional(made, number(0), number(-1)) : number(0));
        const FunctionText text =
            finishFunction("static int32_t " + claimed, writeBody(std::move(share.routine), unit_.names));
        return Helper{text.prototype, text.definition};
      });
  failIf(inst, hasFailed({"hasten_team_run",
                          {valueOf(thread_), valueOf(depth_), cast("void*", atom(name)), valueOf(shared)},
                          {"void*", "int64_t", "void*", "void*"}}));
}

} // namespace hasten::backend::c
