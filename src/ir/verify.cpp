#include "ir/verify.h"

#include "ir/cfg.h"

namespace hasten::ir {
namespace {

class Verifier {
public:
  Verifier(const Module& module, const Function& function, Stage stage)
      : module_(module), function_(function), stage_(stage), defined_(function.values.size()) {}

  void run() {
    require(!function_.blocks.empty(), "it has no blocks");
    require(!function_.general || function_.general.index < module_.functions.size(), "no such general body");
    for (const BlockId id : function_.blocks.ids()) checkBlock(id);
    block_ = {};
    const Cfg cfg(function_);
    require(cfg.incoming(Function::kEntry).empty(), "an edge leads to the entry block");
    // Each value has one definition, so one that is live on entry has a use that it does not dominate.
    const int early = Liveness(function_, cfg).liveIn(Function::kEntry).find_first();
    if (early >= 0) fail("%" + std::to_string(early) + " can be used before it is defined");
  }

private:
  [[noreturn]] void fail(const std::string& message) const {
    std::string place = "in `" + function_.name + "`";
    if (block_) place += ", b" + std::to_string(block_.index);
    if (block_ && inst_ != nullptr) place += ", `" + std::string(info(inst_->op).text) + "`";
    Violation violation{place + ": " + message, {.block = block_}};
    if (block_ && inst_ != nullptr) violation.place.inst = inst_ - function_.blocks[block_].insts.data();
    throw std::move(violation);
  }

  void require(bool condition, const char* message) const {
    if (!condition) fail(message);
  }

  Rep repOf(ValueId value) const {
    require(value.index < function_.values.size(), "no such value");
    return function_.repOf(value);
  }

  /// Until narrowing chooses widths, any integer passes for any other.
  bool agrees(Rep actual, Rep expected) const {
    return actual == expected || (stage_ != Stage::Narrowed && isInteger(actual) && isInteger(expected));
  }

  void define(ValueId value) {
    const Rep rep = repOf(value);
    require(!defined_.test(value.index), "a value is defined twice");
    defined_.set(value.index);
    require(stage_ != Stage::Lowered || rep == Rep::Object || rep == Rep::Bool, "lowered code has no types");
    require(stage_ != Stage::Narrowed || rep != Rep::Int, "an int has no width");
  }

  void checkBlock(BlockId id) {
    const Block& block = function_.blocks[id];
    block_ = id;
    inst_ = nullptr;
    require(!block.insts.empty(), "the block is empty");
    require(stage_ != Stage::Lowered || block.params.empty(), "lowered code has no block parameters");
    for (const ValueId param : block.params) define(param);
    for (const Inst& inst : block.insts) {
      inst_ = &inst;
      require(has(inst.op, Terminator) == (&inst == &block.insts.back()),
              "a block ends with its one terminator");
      require(stage_ == Stage::Lowered || !has(inst.op, Lowered), "this op does not outlive specialization");
      for (const ValueId result : inst.results) define(result);
      checkLetters(inst.operands, info(inst.op).operands);
      checkLetters(inst.results, info(inst.op).results);
      checkImmediate(inst);
      checkEdges(inst);
      checkSignature(inst);
    }
  }

  bool fits(Rep rep, char letter) const {
    switch (letter) {
    case 'o': return rep == Rep::Object;
    case 'n': return rep == Rep::Native;
    case 'r': return rep == Rep::Object || rep == Rep::Native;
    case 'b': return rep == Rep::Bool;
    case 'f': return rep == Rep::F64;
    case 'i': return isInteger(rep);
    default: return true;
    }
  }

  void checkLetters(const ValueList& values, std::string_view letters) const {
    const bool variadic = letters.ends_with('*');
    const size_t fixed = letters.size() - (variadic ? 2 : 0);
    require(variadic ? values.size() >= fixed : values.size() == fixed,
            "wrong number of operands or results");
    for (size_t i = 0; i < values.size(); ++i) {
      const char letter = letters[std::min(i, fixed)];
      require(letter != 'o' || repOf(values[i]) != Rep::Native, "a native value reaches an object op");
      require(fits(repOf(values[i]), letter), "an operand or result has the wrong rep");
    }
  }

  void checkImmediate(const Inst& inst) const {
    const std::string_view kinds = info(inst.op).immediates;
    const auto below = [&](size_t count) { require(static_cast<size_t>(inst.imm) < count, "no such id"); };
    switch (kinds.empty() ? '#' : kinds[0]) {
    case 'C': return below(module_.constants.size());
    case 'L': return below(function_.locals.size());
    case 'X': return below(module_.externs.size());
    case 'U': return below(module_.functions.size());
    case 'Y': return below(module_.layouts.size());
    case 'S': return below(module_.statics.size());
    default: return inst.op == Op::Pin ? below(function_.pinCount) : void();
    }
  }

  static std::pair<size_t, size_t> edgeCounts(Op op, Stage stage) {
    if (op == Op::Jump || op == Op::Check || op == Op::Yield) return {1, 1};
    if (op == Op::Branch || op == Op::LoopNext || op == Op::DelegateNext) return {2, 2};
    if (!has(op, Fails)) return {0, 0};
    // A temporary that carries a value across a yield is always bound.
    return {stage == Stage::Lowered && op != Op::LoadLocal ? 1 : 0, 1};
  }

  void checkEdges(const Inst& inst) const {
    const auto [least, most] = edgeCounts(inst.op, stage_);
    require(inst.edges.size() >= least && inst.edges.size() <= most, "wrong number of edges");
    require(stage_ != Stage::Lowered || !has(inst.op, Fails) || inst.location,
            "it can fail but has no location");
    for (const Edge& edge : inst.edges) {
      require(edge.target.index < function_.blocks.size(), "no such block");
      checkReps(edge.arguments, function_.blocks[edge.target].params, [&](ValueId v) { return repOf(v); });
    }
  }

  template <class Expected, class RepOf>
  void checkReps(llvm::ArrayRef<ValueId> values, const Expected& expected, RepOf repOfExpected) const {
    require(values.size() == expected.size(), "wrong number of values");
    for (size_t i = 0; i < values.size(); ++i)
      require(agrees(repOf(values[i]), repOfExpected(expected[i])), "a value has the wrong rep");
  }

  void checkSlot(ValueId value, Storage storage) const {
    require(agrees(repOf(value), repOfStorage(storage)), "a value does not match its slot");
  }

  void checkColumn(const Inst& inst, ValueId value) const {
    const std::vector<Storage>& columns = module_.layouts[LayoutId(inst.imm)].columns;
    require(static_cast<size_t>(inst.imm2) < columns.size(), "no such column");
    checkSlot(value, columns[inst.imm2]);
  }

  /// The rules that a row of ops.def cannot state.
  void checkSignature(const Inst& inst) const {
    const auto repOfValue = [](const Value& value) { return value.rep; };
    const std::string_view operands = info(inst.op).operands;
    if (inst.op == Op::Return && stage_ != Stage::Lowered) {
      checkReps(inst.operands, function_.results, repOfValue);
    } else if (inst.op == Op::CallFunction) {
      const Function& callee = module_.functions[FunctionId(inst.imm)];
      require(!callee.blocks.empty(), "the callee has no body");
      checkReps(inst.operands, callee.params(), [&](ValueId param) { return callee.repOf(param); });
      checkReps(inst.results, callee.results, repOfValue);
    } else if (inst.op == Op::CallExtern || inst.op == Op::FloatWatch) {
      const Extern& callee = module_.externs[ExternId(inst.imm)];
      checkReps(inst.operands, callee.params, [](Rep rep) { return rep; });
      checkReps(inst.results, callee.result ? llvm::ArrayRef(*callee.result) : llvm::ArrayRef<Value>(),
                repOfValue);
    } else if (inst.op == Op::ListLoad || inst.op == Op::ListTake || inst.op == Op::ListInit) {
      checkColumn(inst, inst.op == Op::ListInit ? inst.operands.back() : inst.result());
    } else if (inst.op == Op::MemoryLoad || inst.op == Op::MemoryStore) {
      require(inst.imm >= 0 && inst.imm <= static_cast<int64_t>(Element::F64), "no such element");
      require(agrees(repOf(inst.op == Op::MemoryLoad ? inst.result() : inst.operands.back()),
                     repOfElement(static_cast<Element>(inst.imm))),
              "a value does not match its element");
    } else if (info(inst.op).immediates == "S") {
      checkSlot(inst.op == Op::StaticInit ? inst.operands.back() : inst.result(),
                module_.statics[StaticId(inst.imm)]);
    } else if (operands == "ii") {
      const Rep rep = repOf(inst.operands[0]);
      require(agrees(repOf(inst.operands[1]), rep), "the operands differ in width");
      require(info(inst.op).results != "i" || agrees(repOf(inst.result()), rep),
              "the result differs in width");
    }
  }

  const Module& module_;
  const Function& function_;
  Stage stage_;
  llvm::BitVector defined_;
  BlockId block_;
  const Inst* inst_ = nullptr;
};

bool fitsExport(const Module& module, const Export& exported, Stage stage) {
  if (exported.function.index >= module.functions.size()) return false;
  const Function& function = module.functions[exported.function];
  const auto holds = [&](const CValue& value, Rep rep) {
    const Rep wanted = repOfElement(value.element);
    return rep == wanted || (stage != Stage::Narrowed && isInteger(rep) && isInteger(wanted));
  };
  return !function.blocks.empty() && function.results.size() == (exported.result ? 1 : 0) &&
         (!exported.result || holds(*exported.result, function.results[0].rep)) &&
         std::ranges::equal(exported.params, function.params(), holds, {},
                            [&](ValueId param) { return function.repOf(param); });
}

} // namespace

std::optional<Violation> findViolation(const Module& module, const Function& function, Stage stage) {
  try {
    Verifier(module, function, stage).run();
  } catch (Violation& violation) {
    return std::move(violation);
  }
  return std::nullopt;
}

std::optional<std::string> verify(const Module& module, const Function& function, Stage stage) {
  const std::optional<Violation> violation = findViolation(module, function, stage);
  return violation ? std::optional(violation->message) : std::nullopt;
}

std::optional<std::string> verify(const Module& module, Stage stage) {
  for (const Entry& entry : module.entries)
    if (entry.function && entry.function.index >= module.functions.size())
      return "an entry has no such function";
  for (const Export& exported : module.exports)
    if (!fitsExport(module, exported, stage))
      return "the export " + exported.symbol + " does not fit its function";
  for (const Function& function : module.functions)
    if (std::optional<std::string> message = verify(module, function, stage)) return message;
  return std::nullopt;
}

} // namespace hasten::ir
