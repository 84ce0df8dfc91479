// Arithmetic, comparison and conversion. C's own operators are used where the ranges show that they agree
// with Python's and are defined.
#include "backend/c/function_writer.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace hasten::backend::c {
namespace {

using ir::Op;
using ir::Range;
using ir::Rep;

bool wraps(const ir::Inst& inst) { return inst.imm == 1; }

/// "add" for `int.add`.
std::string shortNameOf(Op op) { return std::string(info(op).text.substr(sizeof("int.") - 1)); }

Expr logical(Expr a, const char* op, Expr b) {
  const bool decisive = op[0] == '|';
  if (b.kind == Expr::Kind::Atom) std::swap(a, b);
  if (a.kind == Expr::Kind::Atom) return a == truth(decisive) ? a : b;
  return binary(std::move(a), op, std::move(b));
}

} // namespace

int FunctionWriter::bitsOf(Rep rep) const { return rep == Rep::I128 ? 128 : unit_.options.intWidth; }

Range FunctionWriter::rangeOf(ir::ValueId id) const {
  const Range range = backend::rangeOf(source_, constants_, id);
  if (constants_[id] || source_.repOf(id) != Rep::I64) return range;
  const Range whole = Range::signedBits(bitsOf(Rep::I64));
  return range.meet(whole).empty() ? whole : range.meet(whole);
}

Expr FunctionWriter::intLiteral(ir::Wide value, Rep rep) const {
  const auto low = static_cast<int64_t>(value);
  if (rep == Rep::Tagged) return call("hasten_tag", {number(low)});
  if (rep == Rep::I64 || value == low) return number(low);
  const auto hex = [](uint64_t word) { return atom("0x" + llvm::utohexstr(word, true)); };
  return call("HASTEN_WIDE", {hex(static_cast<uint64_t>(value >> 64)), hex(low)});
}

Expr FunctionWriter::callSized(const std::string& name, Rep rep, Exprs arguments) const {
  const int bits = bitsOf(rep);
  return call("hasten_" + name + (bits == 64 ? "" : std::to_string(bits)), std::move(arguments));
}

Expr FunctionWriter::changeRep(Expr value, Range range, Rep from, Rep to) {
  if (from == to) return value;
  if (from != Rep::Tagged && to != Rep::Tagged) return cast(unit_.typeOf(to), std::move(value));
  const bool isSmall = range.within(Range::small());
  if (to == Rep::Tagged) {
    if (isSmall) return call("hasten_tag", {from == Rep::I64 ? value : cast("int64_t", value)});
    if (from == Rep::I128) return call("hasten_int_from_wide", {std::move(value)}, Effect::Writes);
    return finish({"hasten_int_from_i64", {std::move(value)}, {"int64_t"}}, Rep::Tagged);
  }
  if (!isSmall && to == Rep::I128) return call("hasten_int_to_wide", {std::move(value)}, Effect::Reads);
  if (!isSmall)
    return finish({"hasten_int_to_i64", {std::move(value)}, {"HastenInt"}}, Rep::I64, Effect::Reads);
  value = call("hasten_untag", {std::move(value)});
  return bitsOf(to) == 64 ? value : cast(unit_.typeOf(to), value);
}

void FunctionWriter::writeArithmetic(const ir::Inst& inst) {
  if (source_.repOf(inst.result()) == Rep::Tagged)
    return writeFallible(inst, runtimeCall("hasten_int_" + shortNameOf(inst.op), inst.operands));
  const bool canOverflow = inst.op == Op::IntFloorDivide ? rangeOf(inst.operands[1]).contains(-1)
                                                         : info(inst.op).immediates == "#" && !wraps(inst);
  if (canOverflow && !inst.edges.empty()) return writeChecked(inst);
  define(inst, unchecked(inst));
}

void FunctionWriter::writeChecked(const ir::Inst& inst) {
  Exprs arguments = useAll(inst.operands);
  arguments.push_back(output(variableOf(inst.result())));
  const std::string name = shortNameOf(inst.op) + "_overflow";
  Expr overflows = inst.op == Op::IntFloorDivide || inst.op == Op::IntShiftLeft
                       ? callSized(name, source_.repOf(inst.result()), std::move(arguments))
                       : call("__builtin_" + name, std::move(arguments));
  overflows.effect = Effect::Writes;
  failIf(inst, std::move(overflows));
}

Expr FunctionWriter::infix(const ir::Inst& inst, std::string op) {
  Expr a = use(inst.operands[0]), b = use(inst.operands[1]);
  if (op == "+" && a.kind == Expr::Kind::Atom && a.text.starts_with('-')) std::swap(a, b);
  if (op == "+" && b.kind == Expr::Kind::Atom && b.text.starts_with('-')) op = "-", b.text.erase(0, 1);
  // A literal may be only an `int`.
  const bool isShift = op.size() > 1;
  if (a.kind == Expr::Kind::Atom && (isShift || b.kind == Expr::Kind::Atom))
    a = cast(unit_.typeOf(source_.repOf(inst.result())), std::move(a));
  return binary(std::move(a), std::move(op), std::move(b));
}

Expr FunctionWriter::unchecked(const ir::Inst& inst) {
  const Rep rep = source_.repOf(inst.result());
  const Range a = rangeOf(inst.operands[0]), b = rangeOf(inst.operands[1]);
  const auto helper = [&](const char* kind) {
    return callSized(kind + shortNameOf(inst.op), rep, useAll(inst.operands));
  };
  const bool countFits = b.within({0, bitsOf(rep) - 1});
  // Compilers warn of an overflow between literals, even where it never runs.
  const bool mayWrap = wraps(inst) || (a.single() && b.single()) ||
                       (bitsOf(rep) == 32 && !ir::resultRange(inst.op, a, b).within(Range::signedBits(32)));
  switch (inst.op) {
  case Op::IntAdd: return mayWrap ? helper("wrapping_") : infix(inst, "+");
  case Op::IntSubtract: return mayWrap ? helper("wrapping_") : infix(inst, "-");
  case Op::IntMultiply: return mayWrap ? helper("wrapping_") : infix(inst, "*");
  case Op::IntAnd: return infix(inst, "&");
  case Op::IntOr: return infix(inst, "|");
  case Op::IntXor: return infix(inst, "^");
  case Op::IntShiftLeft: return mayWrap || a.low < 0 || !countFits ? helper("wrapping_") : infix(inst, "<<");
  case Op::IntShiftRight: return countFits ? infix(inst, ">>") : helper("");
  default: return division(inst);
  }
}

Expr FunctionWriter::division(const ir::Inst& inst) {
  const Rep rep = source_.repOf(inst.result());
  const bool isModulo = inst.op == Op::IntModulo;
  const Range a = rangeOf(inst.operands[0]), b = rangeOf(inst.operands[1]);
  const auto divisor = static_cast<uint64_t>(b.low);
  if (b.single() && b.low == divisor && std::has_single_bit(divisor) && !a.single())
    return isModulo ? binary(use(inst.operands[0]), "&", intLiteral(divisor - 1, rep))
                    : binary(use(inst.operands[0]), ">>", number(std::countr_zero(divisor)));
  if (a.low >= 0 && b.low >= 0 && b.high > 0) return infix(inst, isModulo ? "%" : "/");
  return callSized(shortNameOf(inst.op), rep, useAll(inst.operands));
}

Expr FunctionWriter::compare(const ir::Inst& inst) {
  const Rep rep = source_.repOf(inst.operands[0]);
  const Range a = rangeOf(inst.operands[0]), b = rangeOf(inst.operands[1]);
  // A compiler would warn that the type decides it.
  if (bitsOf(rep) == 32 && rep == Rep::I64 && !a.join(b).within(Range::signedBits(32)))
    return inst.op == Op::IntBelow && a.high < b.low ? comparison(use(inst.operands[0]), ">=", number(0))
                                                     : truth(inst.op == Op::IntLess && a.high < b.low);
  if (rep == Rep::Tagged) {
    // Tagging keeps the order of small ints, and a big int never equals a small one.
    const int smallCount = a.within(Range::small()) + b.within(Range::small());
    if (smallCount < (inst.op == Op::IntEqual ? 1 : 2))
      return finish(runtimeCall("hasten_int_" + shortNameOf(inst.op), inst.operands), Rep::Bool,
                    Effect::Reads);
  }
  if (inst.op == Op::IntBelow && a.low < 0)
    return rep == Rep::Tagged ? call("hasten_below", useAll(inst.operands))
                              : callSized("below", rep, useAll(inst.operands));
  return comparison(use(inst.operands[0]), inst.op == Op::IntEqual ? "==" : "<", use(inst.operands[1]));
}

void FunctionWriter::writeConversion(const ir::Inst& inst) {
  const Expr value = use(inst.operands[0]);
  Range range = rangeOf(inst.operands[0]);
  const Rep from = source_.repOf(inst.operands[0]), to = source_.repOf(inst.result());
  // Only a copy is being made, for a call or a slot.
  if (to == Rep::Tagged) out_.routine.variables[variableOf(inst.result())] = {unit_.typeOf(to)};
  if (inst.imm == 1 || from == to) return define(inst, changeRep(value, range, from, to));
  if (inst.edges.empty()) {
    if (const Range both = range.meet(rangeOf(inst.result())); !both.empty()) range = both;
  } else if (from == Rep::Tagged || to == Rep::Tagged) {
    if (!range.within(Range::small()))
      failIf(inst,
             from == Rep::Tagged
                 ? call("hasten_is_big", {value})
                 : negation(call(from == Rep::I64 ? "hasten_is_small" : "hasten_is_small128", {value})));
    range = Range::small();
  } else if (to == Rep::I64) {
    failIf(inst, negation(call("hasten_fits_word", {value})));
  }
  define(inst, changeRep(value, range, from, to));
}

void FunctionWriter::writeToFloat(const ir::Inst& inst) {
  const ir::ValueId from = inst.operands[0];
  if (rangeOf(from).within(Range::i64())) return define(inst, cast("double", word(from)));
  if (source_.repOf(from) == Rep::I128) return define(inst, cast("double", use(from)));
  writeFallible(inst, runtimeCall("hasten_int_to_float", from));
}

void FunctionWriter::writeFromFloat(const ir::Inst& inst) {
  const Rep rep = source_.repOf(inst.result());
  if (rep == Rep::Tagged) return writeFallible(inst, runtimeCall("hasten_int_from_float", inst.operands));
  HASTEN_ASSERT(rep == Rep::I64, "int.from_float gives an i128 in " + source_.name);
  // In a variable, so that a literal which is out of range draws no warning.
  const VariableId from = out_.addVariable("double");
  out_.assign(from, use(inst.operands[0]));
  if (!inst.edges.empty())
    failIf(inst, negation(binary(call("__builtin_fabs", {valueOf(from)}), "<", atom("0x1p63"))));
  const Expr whole = cast("int64_t", valueOf(from));
  define(inst, bitsOf(rep) == 64 ? whole : cast(unit_.typeOf(rep), whole));
}

Expr FunctionWriter::scalar(const ir::Inst& inst) {
  Exprs operands = useAll(inst.operands);
  const auto both = [&](const char* op) {
    return binary(std::move(operands[0]), op, std::move(operands[1]));
  };
  switch (inst.op) {
  case Op::Is:
  case Op::NativeSame:
    if (operands[0].kind == Expr::Kind::Atom && operands[1].kind == Expr::Kind::Atom)
      return truth(operands[0] == operands[1]);
    return comparison(std::move(operands[0]), "==", std::move(operands[1]));
  case Op::FromBool: return conditional(std::move(operands[0]), atom("HASTEN_TRUE"), atom("HASTEN_FALSE"));
  case Op::BoolNot: return negation(std::move(operands[0]));
  case Op::BoolAnd: return logical(std::move(operands[0]), "&&", std::move(operands[1]));
  case Op::BoolOr: return logical(std::move(operands[0]), "||", std::move(operands[1]));
  case Op::IntRefine: return operands[0];
  case Op::IntFromBool:
    return changeRep(cast(unit_.typeOf(Rep::I64), std::move(operands[0])), {0, 1}, Rep::I64,
                     source_.repOf(inst.result()));
  case Op::FloatAdd: return both("+");
  case Op::FloatSubtract: return both("-");
  case Op::FloatMultiply: return both("*");
  case Op::FloatDivide: return both("/");
  case Op::FloatNegate: return prefix("-", std::move(operands[0]));
  case Op::FloatAbs: return call("__builtin_fabs", std::move(operands));
  case Op::FloatSqrt: return call("__builtin_sqrt", std::move(operands));
  case Op::FloatFloor: return call("__builtin_floor", std::move(operands));
  case Op::FloatEqual: return both("==");
  case Op::FloatLess: return both("<");
  case Op::FloatLessEqual: return both("<=");
  default: fault(std::string(info(inst.op).text) + " reached the backend in " + source_.name);
  }
}

} // namespace hasten::backend::c
