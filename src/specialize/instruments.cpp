// The code that `--profile` and `--sanitize` add, and what `--pgo` says of a branch. Each addition is a call
// of the runtime, which no later pass can see into or remove.

#include "specialize/describe.h"
#include "specialize/interpreter.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::specialize {

using ir::Op;
using ir::Operator;

namespace {

bool isBookkeeping(const ir::Inst& inst) {
  return !inst.location || ir::has(inst.op, ir::Terminator) || inst.op == Op::ClearLocal ||
         inst.op == Op::Resumed;
}

/// The block goes on with a line that has begun, as after an `and`.
bool continuesLine(const ir::Function& function, ir::BlockId block, int line) {
  bool hasPredecessor = false;
  for (const ir::BlockId other : function.blocks.ids()) {
    const auto& insts = function.blocks[other].insts;
    const auto leadsHere = [&](const ir::Edge& edge) { return edge.target == block; };
    if (insts.empty() || std::ranges::none_of(insts.back().edges, leadsHere)) continue;
    const auto last = std::find_if_not(insts.rbegin(), insts.rend(), isBookkeeping);
    if (last == insts.rend() || function.locations[last->location].span.line != line) return false;
    hasPredecessor = true;
  }
  return hasPredecessor;
}

} // namespace

bool Interpreter::isProfiled() const {
  return !inPrelude() && !instance_.isEntry && !program_.functions[root_.source].eventPrefix.empty();
}

Val Interpreter::eventName(ProfileEvent event, llvm::ArrayRef<std::string> details) {
  std::string name = program_.functions[root_.source].eventPrefix + static_cast<char>(event);
  for (const std::string& detail : details) name += kEventSeparator + detail;
  return stringVal(name);
}

void Interpreter::countCall(Values arguments) {
  if (!isProfiled()) return;
  callRuntime("count_event", eventName(ProfileEvent::Call));
  for (const auto [parameter, argument] : llvm::zip(program_.functions[root_.source].parameters, arguments)) {
    const std::string& name = parameter.name;
    split(argument, [&](const Val& member) {
      if (member.type.is(Kind::Object))
        return callRuntime("count_argument", {eventName(ProfileEvent::Argument, name), member});
      // Only a profile's reader gains from more than this: native callers need no test.
      return callRuntime("count_event",
                         eventName(ProfileEvent::Argument, {name, typeInProfile(member.type)}));
    });
  }
}

std::string Interpreter::typeInProfile(const Type& member) const {
  if (member.is(Kind::Struct) || member.is(Kind::Known)) return describe(world_, member);
  const std::string name =
      member.is(Kind::Record) ? constants_[member.record.name].text : modelPrefix(member);
  if (llvm::StringRef form = name; form.consume_front("numpy array")) return "ndarray" + form.str();
  return member.is(Kind::None) ? "None" : name;
}

void Interpreter::countLine(const ir::Inst& inst) {
  if (!isProfiled()) return;
  const ir::Function& function = root_.body->function;
  const ir::Block& block = function.blocks[root_.block];
  // Nothing may come between an exception and the code that takes it.
  if (block.cold) return;
  if (&inst == &block.insts.front()) countedLine_ = 0;
  if (isBookkeeping(inst)) return;
  const int line = function.locations[inst.location].span.line;
  if (line == countedLine_ && product_.calls.size() == countedCalls_) return;
  const bool goesOn = countedLine_ == 0 ? continuesLine(function, root_.block, line) : line == countedLine_;
  const ProfileEvent event = goesOn ? ProfileEvent::Return : ProfileEvent::Line;
  callRuntime("count_event",
              eventName(event, std::to_string(line - program_.functions[root_.source].span.line)));
  countedLine_ = line;
  countedCalls_ = product_.calls.size();
}

void Interpreter::runBranch(const ir::Inst& inst) {
  const ir::BlockId block = emit_.block();
  auto [ifTrue, ifFalse] = emit_.branch(operand(inst, 0).part());
  if (const FunctionProfile* profile = program_.functions[root_.source].profile;
      profile != nullptr && !inPrelude() && ifTrue && ifFalse)
    if (const auto seen = profile->branches.find(root_.block.index); seen != profile->branches.end()) {
      const auto [taken, notTaken] = seen->second;
      const double share = double(taken) / std::max(double(taken) + double(notTaken), 1.0);
      emit_.function().blocks[block].insts.back().imm =
          std::clamp(int64_t(share * ir::kBranchOdds), int64_t{1}, ir::kBranchOdds - 1);
    }
  const std::string number = std::to_string(root_.block.index);
  const auto take = [&](size_t edge) {
    if (isProfiled())
      callRuntime("count_event", eventName(ProfileEvent::Branch, {number, std::to_string(edge)}));
    return goTo(inst.edges[edge].target), none();
  };
  Outcomes ignored;
  explore(std::move(ifTrue), ignored, [&] { return take(0); });
  explore(std::move(ifFalse), ignored, [&] { return take(1); });
}

void Interpreter::sanitize(std::string_view kind, const Val& isWrong, std::string_view problem) {
  const SourceFunction& source = program_.functions[root_.source];
  const std::string place = outlined_ ? "" : " in `" + source.qualifiedName + "`";
  callRuntime("sanitizer_check",
              {isWrong, stringVal(std::string(kind) + ": " + std::string(problem) + place)});
  product_.sanitized.insert(root_.inst);
}

Val Interpreter::sanitizedIndex(const Val& index, const Val& size) {
  if (program_.sanitizers.bounds)
    sanitize("bounds", callRuntime("is_outside_bounds", {index, size}), "an index is out of bounds");
  return index;
}

Val Interpreter::sanitizedArithmetic(Operator which, Values operands, const Val& result, Code exact) {
  const auto isInt = [](const Val& value) { return value.type.is(Kind::Int); };
  if (!isInt(result) || !std::ranges::all_of(operands, isInt)) return result;
  const bool wraps = program_.safeguards == Safeguards::Off;
  // The exact result would rest on the same proofs as this one, so the runtime works these out for itself.
  if (which == Operator::Add || which == Operator::Subtract || which == Operator::Multiply)
    sanitize("overflow",
             callRuntime("is_wrong_result", {intVal(int(which)), operands[0], operands[1], result}),
             "an int has overflowed");
  else if (wraps)
    sanitize("overflow", binary(Op::Compare, Operator::NotEqual, result, exact()), "an int has overflowed");
  return result;
}

} // namespace hasten::specialize
