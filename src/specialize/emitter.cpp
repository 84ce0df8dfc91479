#include "specialize/emitter.h"

#include "support/fault.h"

#include <algorithm>

namespace hasten::specialize {
namespace {

using ir::Op;
using ir::Range;
using ir::Rep;
using ir::ValueId;

/// Forgetting the oldest facts keeps a long function's paths cheap to copy.
constexpr size_t kMostFacts = 48;

const PathFact* find(const std::vector<PathFact>& facts, ValueId value) {
  const auto found = std::ranges::find(facts, value, &PathFact::value);
  return found == facts.end() ? nullptr : &*found;
}

void keepShared(std::vector<PathFact>& facts, const std::vector<PathFact>& others) {
  std::erase_if(facts, [&](const PathFact& fact) { return find(others, fact.value) == nullptr; });
  for (PathFact& fact : facts) {
    const PathFact& other = *find(others, fact.value);
    const bool anyClass = fact.classes.empty() || other.classes.empty();
    fact = {fact.value, fact.range.join(other.range), fact.kinds | other.kinds,
            anyClass ? ClassSet() : fact.classes | other.classes};
  }
}

Range excluding(Range range, Range other) {
  if (other.single() == range.low)
    ++range.low;
  else if (other.single() == range.high)
    --range.high;
  return range;
}

} // namespace

Emitter::Emitter() { path_.block = addBlock(); }

ir::Function Emitter::finish() {
  std::vector<ir::Inst>& first = function_.blocks[ir::Function::kEntry].insts;
  first.insert(first.begin(), constants_.begin(), constants_.end());
  return std::move(function_);
}

ir::BlockId Emitter::addBlock(bool cold) { return function_.blocks.add({.cold = cold}); }

ir::ValueList Emitter::addParams(ir::BlockId block, llvm::ArrayRef<ir::Value> values) {
  ir::ValueList added;
  for (const ir::Value& value : values) added.push_back(function_.values.add(value));
  function_.blocks[block].params.append(added);
  return added;
}

Path Emitter::meetingPoint(llvm::ArrayRef<const Path*> paths) {
  const bool cold =
      std::ranges::all_of(paths, [&](const Path* p) { return function_.blocks[p->block].cold; });
  Path meeting{addBlock(cold), paths.front()->facts};
  for (const Path* path : paths.drop_front()) keepShared(meeting.facts, path->facts);
  return meeting;
}

void Emitter::locate(Span span) {
  if (!location_ || function_.locations[location_].span != span) location_ = function_.locations.add({span});
}

ir::Inst& Emitter::emit(Op op, llvm::ArrayRef<ValueId> operands, llvm::ArrayRef<ir::Value> results,
                        int64_t imm, int64_t imm2) {
  HASTEN_ASSERT(path_, "emitting on a path that has ended");
  ir::Inst& inst = function_.blocks[path_.block].insts.emplace_back();
  inst.op = op;
  inst.operands.assign(operands.begin(), operands.end());
  inst.imm = imm;
  inst.imm2 = imm2;
  inst.location = location_;
  effects_ += results.empty() ? 1 : 0;
  for (const ir::Value& result : results) inst.results.push_back(function_.values.add(result));
  return inst;
}

void Emitter::jump(ir::BlockId target, ir::ValueList arguments) {
  emit(Op::Jump).edges.push_back({target, std::move(arguments)});
  path_ = {};
}

void Emitter::leave(Op op, llvm::ArrayRef<ValueId> operands) {
  emit(op, operands);
  path_ = {};
}

void Emitter::deadEnd() {
  if (path_) leave(Op::Unreachable);
  throw DeadEnd{};
}

std::pair<Path, Path> Emitter::branch(ValueId condition) {
  if (const std::optional<bool> truth = truthOf(condition))
    return *truth ? std::pair(suspend(), Path{}) : std::pair(Path{}, suspend());
  const Path before = suspend();
  const auto arm = [&](bool truth) {
    const bool cold = function_.blocks[before.block].cold || isRare(condition, truth);
    path_ = {addBlock(cold), before.facts};
    assume(condition, truth);
    return suspend();
  };
  std::pair<Path, Path> arms{arm(true), arm(false)};
  path_.block = before.block;
  emit(Op::Branch, condition).edges = {{arms.first.block}, {arms.second.block}};
  path_ = {};
  return arms;
}

void Emitter::check(ValueId condition, const ir::Edge& otherwise) {
  if (truthOf(condition) == false) {
    jump(otherwise.target, otherwise.arguments);
    deadEnd();
  }
  emit(Op::Check, condition).edges.push_back(otherwise);
  assume(condition, true);
}

ValueId Emitter::pooled(Op op, ir::Wide immediate, ir::Value value) {
  const uint32_t sort = static_cast<uint32_t>(op) << 8 | static_cast<uint32_t>(value.rep);
  ValueId& id = pool_[{sort, static_cast<uint64_t>(immediate >> 64), static_cast<uint64_t>(immediate)}];
  if (id) return id;
  id = function_.values.add(value);
  ir::Inst& inst =
      constants_.emplace_back(ir::Inst{.op = op, .results = {id}, .imm = static_cast<int64_t>(immediate)});
  if (op == Op::IntConstant) inst.setWideImmediate(immediate);
  return id;
}

ValueId Emitter::intConstant(ir::Wide value) {
  return pooled(Op::IntConstant, value, {Rep::Int, Range::only(value)});
}
ValueId Emitter::floatConstant(int64_t bits) { return pooled(Op::FloatConstant, bits, {Rep::F64}); }
ValueId Emitter::constant(ir::ConstantId id) { return pooled(Op::Constant, id.index, {Rep::Object}); }

ValueId Emitter::boolConstant(bool value) {
  const int bit = value ? 1 : 0;
  return pooled(Op::BoolConstant, bit, {Rep::Bool, Range::only(bit)});
}

ValueId Emitter::zero(Rep rep) {
  if (rep == Rep::Bool) return boolConstant(false);
  if (rep == Rep::F64) return floatConstant(0);
  return ir::isInteger(rep) ? intConstant(0) : pooled(Op::Null, 0, {rep});
}

ValueId Emitter::defineCondition(Op op, llvm::ArrayRef<ValueId> operands, const Condition& condition) {
  const ValueId result = emit(op, operands, ir::Value{Rep::Bool}).result();
  conditions_[result.index] = condition;
  return result;
}

ValueId Emitter::negate(ValueId condition) {
  if (const std::optional<bool> truth = truthOf(condition)) return boolConstant(!*truth);
  const ValueId result = defineCondition(Op::BoolNot, condition, {Condition::Form::Not, condition});
  for (const bool truth : {false, true})
    if (isRare(condition, truth)) rareWhen_[result.index] = !truth;
  return result;
}

ValueId Emitter::compare(Op op, ValueId a, Range aRange, ValueId b, Range bRange) {
  const bool less = op == Op::IntLess;
  if (a == b) return boolConstant(!less);
  if (less && aRange.high < bRange.low) return boolConstant(true);
  if (less && aRange.low >= bRange.high) return boolConstant(false);
  if (!less && aRange.meet(bRange).empty()) return boolConstant(false);
  if (!less && aRange.single() && aRange == bRange) return boolConstant(true);
  return defineCondition(op, {a, b},
                         {less ? Condition::Form::Less : Condition::Form::Equal, a, b, aRange, bRange});
}

ValueId Emitter::testTag(ValueId tag, Kinds possible, Kinds wanted) {
  possible = possible & factAbout(tag).kinds;
  wanted = wanted & possible;
  if (wanted.empty() || wanted == possible) return boolConstant(!wanted.empty());
  if (wanted.count() > (possible - wanted).count()) return negate(testTag(tag, possible, possible - wanted));
  llvm::SmallVector<int> numbers;
  for (const Kind kind : wanted) numbers.push_back(static_cast<int>(kind));
  const ValueId result = isAnyOf(tag, numbers);
  if (isSeldomObject(tag) && (wanted == Kind::Object || possible - wanted == Kind::Object))
    rareWhen_[result.index] = wanted == Kind::Object;
  consequences_[{result, true}] = {{tag, Range::all(), wanted}};
  consequences_[{result, false}] = {{tag, Range::all(), possible - wanted}};
  return result;
}

ValueId Emitter::testClass(ValueId instance, ValueId number, const ClassSet& possible,
                           const ClassSet& wanted) {
  const ClassSet others = possible - wanted;
  if (wanted.size() > others.size()) return negate(testClass(instance, number, possible, others));
  const llvm::SmallVector<int> numbers(wanted.begin(), wanted.end());
  const ValueId result = isAnyOf(number, numbers);
  consequences_[{result, true}] = {{.value = instance, .classes = wanted}};
  consequences_[{result, false}] = {{.value = instance, .classes = others}};
  return result;
}

ValueId Emitter::isAnyOf(ValueId value, llvm::ArrayRef<int> numbers) {
  ValueId result;
  for (const int number : numbers) {
    const ValueId same = emit(Op::IntEqual, {value, intConstant(number)}, ir::Value{Rep::Bool}).result();
    result = result ? emit(Op::BoolOr, {result, same}, ir::Value{Rep::Bool}).result() : same;
  }
  return result;
}

void Emitter::noteMerge(ValueId merged, llvm::ArrayRef<Path> paths, llvm::ArrayRef<ValueId> conditions) {
  Path current = suspend();
  for (const bool truth : {false, true}) {
    bool first = true;
    bool cold = true;
    std::vector<PathFact>& common = consequences_[{merged, truth}];
    for (const auto [path, condition] : llvm::zip(paths, conditions)) {
      path_ = path;
      if (truthOf(condition) == !truth) continue;
      assume(condition, truth);
      if (std::exchange(first, false)) common = path_.facts;
      keepShared(common, path_.facts);
      cold &= function_.blocks[path.block].cold || isRare(condition, truth);
    }
    if (cold) rareWhen_[merged.index] = truth;
  }
  resume(std::move(current));
}

bool Emitter::isRare(ValueId condition, bool truth) const {
  const auto rare = rareWhen_.find(condition.index);
  return rare != rareWhen_.end() && rare->second == truth;
}

void Emitter::markRare(ValueId condition) {
  // A constant is shared by the whole function.
  if (!function_.rangeOf(condition).single()) rareWhen_[condition.index] = true;
}

PathFact Emitter::factAbout(ValueId value) const {
  if (const PathFact* fact = find(path_.facts, value)) return *fact;
  const Range range = function_.rangeOf(value);
  const std::optional<ir::Wide> only = range.single();
  const bool isTag = only && *only >= 0 && *only <= static_cast<int>(kLastKind);
  return {value, range, isTag ? Kinds(static_cast<Kind>(*only)) : Kinds::all()};
}

std::optional<bool> Emitter::truthOf(ValueId condition) const {
  const std::optional<ir::Wide> only = factAbout(condition).range.single();
  return only ? std::optional(*only != 0) : std::nullopt;
}

void Emitter::learn(PathFact fact) {
  if (function_.rangeOf(fact.value).single()) return;
  const PathFact old = factAbout(fact.value);
  const bool oneSet = fact.classes.empty() || old.classes.empty();
  fact = {fact.value, fact.range.meet(old.range), fact.kinds & old.kinds,
          oneSet ? fact.classes | old.classes : fact.classes & old.classes};
  // A contradiction means that the path never runs, so it does not matter what is believed on it.
  if (fact.range.empty() || fact.kinds.empty() || fact == old) return;
  std::erase_if(path_.facts, [&](const PathFact& other) { return other.value == fact.value; });
  if (path_.facts.size() == kMostFacts) path_.facts.erase(path_.facts.begin());
  path_.facts.push_back(fact);
}

void Emitter::assume(ValueId condition, bool truth) {
  learn({condition, Range::only(truth ? 1 : 0)});
  if (const auto merged = consequences_.find({condition, truth}); merged != consequences_.end())
    for (const PathFact& fact : merged->second) learn(fact);
  const auto found = conditions_.find(condition.index);
  if (found == conditions_.end()) return;
  const auto& [form, a, b, aRange, bRange] = found->second;
  switch (form) {
  case Condition::Form::Not: return assume(a, !truth);
  case Condition::Form::Equal:
    learn({a, truth ? aRange.meet(bRange) : excluding(aRange, bRange)});
    return learn({b, truth ? aRange.meet(bRange) : excluding(bRange, aRange)});
  case Condition::Form::Less:
    learn({a, aRange.meet(truth ? bRange.subtract(Range::atLeast(1)) : bRange.add(Range::atLeast(0)))});
    return learn(
        {b, bRange.meet(truth ? aRange.add(Range::atLeast(1)) : aRange.subtract(Range::atLeast(0)))});
  }
}

} // namespace hasten::specialize
