// Removes the checks that a solver proves needless. It is told how the ints in question were computed, and
// which tests have passed on every way there. That relates values to each other, as ranges cannot: `i < n`
// says nothing of the range of `n - i`. Needs: specialized code.

#include "optimize/edit.h"
#include "optimize/passes.h"
#include "optimize/z3.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace hasten::optimize {
namespace {

using namespace ir;
using Point = Dominators::Point;

/// Any beyond these are only left out, which loses proofs and no more.
constexpr size_t kMostDefinitions = 200;
constexpr size_t kMostPassedTests = 40;

std::string numeral(Wide value) { return value < 0 ? "(- " + toString(-value) + ")" : toString(value); }

std::string applied(std::string_view op, const std::string& a, const std::string& b) {
  return "(" + std::string(op) + " " + a + " " + b + ")";
}

std::string isWithin(const std::string& term, Range range) {
  return applied("and", range.low == -Range::kInfinity ? "true" : applied("<=", numeral(range.low), term),
                 range.high == Range::kInfinity ? "true" : applied("<=", term, numeral(range.high)));
}

/// The layouts of the lists whose lengths a function may change. Nothing means any.
using Resized = std::optional<std::set<int64_t>>;

Table<FunctionId, Resized> findResized(const Module& module) {
  Table<FunctionId, Resized> all;
  for (size_t i = 0; i < module.functions.size(); ++i) all.add(std::set<int64_t>());
  for (bool hasGrown = true; std::exchange(hasGrown, false);)
    for (const FunctionId id : module.functions.ids()) {
      Resized resized = all[id];
      for (const Block& block : module.functions[id].blocks)
        for (const Inst& inst : block.insts) {
          const Resized* callee = inst.op == Op::CallFunction ? &all[FunctionId(inst.imm)] : nullptr;
          if ((callee != nullptr && !*callee) ||
              (inst.op == Op::CallExtern &&
               module.externs[ExternId(inst.imm)].effects == Extern::Effects::Native))
            resized.reset();
          if (resized && callee != nullptr) resized->insert((*callee)->begin(), (*callee)->end());
          if (resized && inst.op == Op::ListSetLength) resized->insert(inst.imm);
        }
      hasGrown |= std::exchange(all[id], resized) != resized;
    }
  return all;
}

/// What is known at one point. Each value in it is defined before that point, so its range holds too.
class Query {
public:
  Query(const Function& function, const Table<ValueId, const Inst*>& definitions, const Resized& resized)
      : function_(function), definitions_(definitions), resized_(resized) {}

  std::string term(ValueId value) {
    std::string name = "v" + std::to_string(value.index);
    if (!declared_.insert(name).second) return name;
    const bool isBool = function_.repOf(value) == Rep::Bool;
    script += "(declare-const " + name + (isBool ? " Bool)" : " Int)");
    if (!isBool) assume(isWithin(name, function_.rangeOf(value)));
    if (const Inst* inst = definitions_[value]; inst != nullptr && declared_.size() < kMostDefinitions)
      if (const std::string meaning = meaningOf(*inst); !meaning.empty()) assume(applied("=", name, meaning));
    return name;
  }

  void assume(const std::string& fact) { script += "(assert " + fact + ")"; }

  /// For an instruction that has gone on to the next.
  bool assumePassed(const Inst& inst) {
    if (inst.op == Op::Check) return assume(term(inst.operands[0])), true;
    if (inst.op != Op::IntPosition) return false;
    return assume(applied("<", term(inst.result()), term(inst.operands[1]))), true;
  }

  /// Empty where the solver is not told.
  std::string meaningOf(const Inst& inst) {
    const auto operand = [&](size_t index) { return term(inst.operands[index]); };
    const auto both = [&](std::string_view op) {
      const std::string first = operand(0);
      return applied(op, first, operand(1));
    };
    const Range right = inst.operands.size() == 2 ? function_.rangeOf(inst.operands[1]) : Range::all();
    const Wide constant = right.single().value_or(-1);
    switch (inst.op) {
    case Op::IntConstant: return numeral(inst.wideImmediate());
    case Op::BoolConstant: return inst.imm != 0 ? "true" : "false";
    case Op::BoolNot: return "(not " + operand(0) + ")";
    case Op::BoolAnd: return both("and");
    case Op::BoolOr: return both("or");
    case Op::IntEqual: return both("=");
    case Op::IntLess: return both("<");
    case Op::IntBelow: return applied("and", applied("<=", "0", operand(0)), both("<"));
    case Op::IntRefine: return operand(0);
    case Op::IntFromBool: return "(ite " + operand(0) + " 1 0)";
    case Op::IntAdd: return inst.imm == 0 ? both("+") : "";
    case Op::IntSubtract: return inst.imm == 0 ? both("-") : "";
    case Op::IntMultiply: return inst.imm == 0 ? both("*") : "";
    // SMT-LIB's division is Python's only for a positive divisor.
    case Op::IntFloorDivide: return right.low >= 0 ? both("div") : "";
    case Op::IntModulo: return right.low >= 0 ? both("mod") : "";
    case Op::IntShiftRight:
      return constant >= 0 && constant < 100 ? applied("div", operand(0), numeral(Wide{1} << constant)) : "";
    case Op::IntAnd:
      return constant >= 0 && (constant & (constant + 1)) == 0
                 ? applied("mod", operand(0), numeral(constant + 1))
                 : "";
    case Op::IntPosition:
      return "(ite " + applied("<", operand(0), "0") + " " + both("+") + " " + operand(0) + ")";
    case Op::ListLength: return resized_ && !resized_->contains(inst.imm) ? lengthOf(inst.operands[0]) : "";
    default: return "";
    }
  }

  std::string script;

private:
  std::string lengthOf(ValueId list) {
    std::string name = "length" + std::to_string(list.index);
    if (declared_.insert(name).second) script += "(declare-const " + name + " Int)";
    return name;
  }

  const Function& function_;
  const Table<ValueId, const Inst*>& definitions_;
  const Resized& resized_;
  std::set<std::string> declared_;
};

class Prover {
public:
  Prover(const Function& function, const Resized& resized, const Solver& solver)
      : function_(function), resized_(resized), solver_(solver), cfg_(function), dominators_(function, cfg_),
        definitions_(findDefinitions(function)) {}

  bool proves(Point point) const {
    const Inst& inst = function_.blocks[point.block].insts[point.inst];
    const bool grows = (inst.op == Op::IntAdd || inst.op == Op::IntSubtract || inst.op == Op::IntMultiply) &&
                       inst.imm == 0 && !function_.rangeOf(inst.result()).within(Range::i64());
    if ((!grows && inst.op != Op::IntPosition) || !cfg_.reachable(point.block)) return false;
    Query query(function_, definitions_, resized_);
    assumeWayTo(point, query);
    const std::string goal = grows ? isWithin(query.meaningOf(inst), Range::i64())
                                   : query.meaningOf({.op = Op::IntBelow, .operands = inst.operands});
    query.assume("(not " + goal + ")");
    return solver_.isContradiction(query.script);
  }

private:
  void assumeWayTo(Point point, Query& query) const {
    for (size_t tests = 0; tests < kMostPassedTests; point = dominators_.parent(point.block)) {
      for (const Inst& inst : llvm::ArrayRef(function_.blocks[point.block].insts).take_front(point.inst))
        tests += query.assumePassed(inst);
      if (point.block == Function::kEntry) return;
      const llvm::ArrayRef<EdgeRef> incoming = cfg_.incoming(point.block);
      const Inst& source = function_.blocks[incoming[0].block].insts[incoming[0].inst];
      if (incoming.size() != 1 || source.op != Op::Branch) continue;
      const std::string test = query.term(source.operands[0]);
      query.assume(incoming[0].edge == 0 ? test : "(not " + test + ")");
      ++tests;
    }
  }

  const Function& function_;
  const Resized& resized_;
  const Solver& solver_;
  const Cfg cfg_;
  const Dominators dominators_;
  const Table<ValueId, const Inst*> definitions_;
};

} // namespace

std::vector<RemovedCheck> removeProvedChecks(Module& module, const std::string& solverLibrary) {
  const Solver solver(solverLibrary);
  const Table<FunctionId, Resized> resized = findResized(module);
  std::vector<RemovedCheck> removed;
  for (const FunctionId id : module.functions.ids()) {
    Function& function = module.functions[id];
    if (!function.hot) continue;
    // Every proof is about the code as it was.
    std::vector<Point> proved;
    const Prover prover(function, resized[id], solver);
    for (const BlockId block : function.blocks.ids())
      for (uint32_t i = 0; i < function.blocks[block].insts.size() && !function.blocks[block].cold; ++i)
        if (prover.proves({block, i})) proved.push_back({block, i});
    for (const Point point : proved) {
      Inst& inst = function.blocks[point.block].insts[point.inst];
      const bool isBounds = inst.op == Op::IntPosition;
      removed.push_back({id, inst.location ? function.locations[inst.location].span : Span(), isBounds});
      if (isBounds)
        inst = {.op = Op::IntRefine,
                .results = inst.results,
                .operands = {inst.operands[0]},
                .location = inst.location};
      else if (const Range narrow = function.rangeOf(inst.result()).meet(Range::i64()); !narrow.empty())
        function.values[inst.result()].range = narrow;
    }
    removeUnreachableBlocks(function);
  }
  return removed;
}

} // namespace hasten::optimize
