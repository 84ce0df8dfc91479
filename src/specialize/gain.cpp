#include "specialize/gain.h"

#include <cmath>

namespace hasten::specialize {
namespace {

using ir::Op;

/// Entering from Python costs about this much.
constexpr double kLeastGain = 12;
/// A coroutine also needs a stack.
constexpr double kLeastGainOfCoroutine = 30;
/// Calling bytecode from native code costs about this much more than a native call.
constexpr double kCallToPython = 5;
/// An operation that has both a native way and CPython's is expected to take the native one often.
constexpr double kGuardedGain = 0.4;
/// Guards make long code, which is slow to compile and to fetch. What exceeds this size has to earn its
/// place.
constexpr double kFreeInstructions = 600;
constexpr double kInstructionsForAGain = 50;

/// An `await` that is a call saves this much. That of an object goes through bytecode and back, and loses it.
constexpr double kAwait = 5;

bool isAwait(const Program& program, const ir::Inst& inst) {
  return inst.op == Op::Hook && program.constants[ir::ConstantId(inst.imm)].text.starts_with("async.await");
}

double rounds(unsigned loopDepth) { return std::pow(10, std::min(loopDepth, 3U)); }

double lossOf(Op op) {
  if (op == Op::GetAttribute || op == Op::SetAttribute) return 0.5;
  // The runtime caches methods, and does the others in place for lists and tuples.
  if (op == Op::GetMethod || op == Op::GetItem || op == Op::SetItem || op == Op::LoopNext || op == Op::Unpack)
    return 0;
  return op == Op::Call ? 0.7 : 0.2;
}

double costOfSize(const Product& product) {
  if (product.guesses.empty()) return 0;
  size_t size = 0;
  for (const ir::Block& block : product.code.blocks) size += block.insts.size();
  return std::max(0.0, static_cast<double>(size) - kFreeInstructions) / kInstructionsForAGain;
}

bool isUsual(const Instance& instance, const Step& step) {
  return step.inst != nullptr && !instance.product.code.blocks[step.block].cold;
}

/// What an outlined function of the prelude asks of CPython counts against the operation that called it.
bool outlinesObjectUse(World& world, InstanceId id, std::set<InstanceId>& seen) {
  const Instance& instance = world[id];
  if (!world.library.contains(instance.source) || !seen.insert(id).second) return false;
  return std::ranges::any_of(instance.product.objectUses,
                             [&](const Step& step) { return isUsual(instance, step); }) ||
         std::ranges::any_of(instance.product.calls, [&](const Product::Call& call) {
           return isUsual(instance, call.step) && outlinesObjectUse(world, call.callee, seen);
         });
}

} // namespace

std::vector<Step> usualObjectUses(World& world, const Instance& instance) {
  std::vector<Step> uses;
  std::ranges::copy_if(instance.product.objectUses, std::back_inserter(uses),
                       [&](const Step& step) { return isUsual(instance, step); });
  for (const auto& [step, callee] : instance.product.calls) {
    std::set<InstanceId> seen;
    if (isUsual(instance, step) && outlinesObjectUse(world, callee, seen)) uses.push_back(step);
  }
  return uses;
}

Gain::Gain(World& world) : world_(world), graph_(world) {
  for (const InstanceId id : graph_.reached) estimates_[id].own = ownGain(id);
  for (const InstanceId id : graph_.reached)
    for (const auto& [step, callee] : world[id].product.calls)
      if (callee != id)
        estimates_[id].callees +=
            rounds(step.loopDepth) * (std::max(0.0, estimates_[callee].own) + estimates_[callee].callees);
}

double Gain::ownGain(InstanceId id) {
  const Instance& instance = world_[id];
  std::map<const ir::Inst*, Step> byCPython;
  for (const Step& step : usualObjectUses(world_, instance)) byCPython.try_emplace(step.inst, step);
  double gain = 0;
  for (const Step& step : instance.product.operations) {
    if (!isUsual(instance, step)) continue;
    const auto use = byCPython.find(step.inst);
    if (isAwait(world_.program, *step.inst)) {
      gain += (use == byCPython.end() ? kAwait : -kAwait) * rounds(step.loopDepth);
    } else if (use == byCPython.end()) {
      gain += (instance.product.guesses.contains(step.inst) ? kGuardedGain : 1) * rounds(step.loopDepth);
    } else if (instance.product.inPlace.contains(step.inst) ||
               (use->second.block != step.block && step.inst->op != Op::Call)) {
      gain += kGuardedGain * rounds(step.loopDepth);
      byCPython.erase(use);
    }
  }
  for (const auto& [inst, step] : byCPython) gain -= lossOf(inst->op) * rounds(step.loopDepth);
  return gain * rounds(graph_.recursive.contains(id) ? 2 : 0) - costOfSize(instance.product);
}

bool Gain::worthwhile(InstanceId id) {
  const Product& product = world_[id].product;
  if (world_.program.functions[world_[id].source].forcesNative || !product.splits.empty() ||
      !product.splitExpressions.empty())
    return true;
  const double gain = estimates_[id].own, beyond = estimates_[id].callees;
  if (world_.program.functions[world_[id].source].isAsync) return gain + beyond >= kLeastGainOfCoroutine;
  return std::max(gain, 0.0) + beyond >= kLeastGain;
}

bool Gain::loses(InstanceId id) {
  const Instance& instance = world_[id];
  if (worthwhile(id)) return false;
  if (world_.program.functions[instance.source].kind == SourceFunction::Kind::ModuleBody) return true;
  // Its callers' speed may rest on the types that pass through it.
  const auto isNative = [&](const Fact& fact) { return world_.flow.current(fact.type).contains(kNatives); };
  const Type result = world_.flow.current(instance.result.type);
  return estimates_[id].own < -kCallToPython && std::ranges::none_of(instance.params, isNative) &&
         (result.has(Kind::Object) || result.kinds.within(Kind::None));
}

std::vector<SourceFunctionId> Gain::losers() {
  // A function that only Python calls needs no new round: rejecting its entry is enough.
  std::map<SourceFunctionId, bool> allLose;
  for (const InstanceId caller : graph_.reached)
    for (const Product::Call& call : world_[caller].product.calls) {
      const SourceFunctionId source = world_[call.callee].source;
      const bool isBody = world_.program.functions[source].kind == SourceFunction::Kind::ModuleBody;
      if (world_.library.contains(source)) continue;
      if (isBody || (!world_[caller].isEntry && call.callee != caller))
        allLose.try_emplace(source, true).first->second &= loses(call.callee);
    }
  std::vector<SourceFunctionId> losers;
  for (const auto& [source, lose] : allLose)
    if (lose) losers.push_back(source);
  return losers;
}

void Gain::rejectEntries() {
  for (const InstanceId entry : graph_.entries) {
    // The main module's body, if it is still compiled, owns globals that its bytecode would not fill.
    if (world_.program.functions[world_[entry].source].kind == SourceFunction::Kind::ModuleBody) continue;
    for (const Product::Call& call : world_[entry].product.calls) {
      if (worthwhile(call.callee)) continue;
      world_[call.callee].rejected = true;
      world_.worklist.add(entry);
    }
  }
}

} // namespace hasten::specialize
