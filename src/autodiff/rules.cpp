// A rule may use anything that it is given: what no share depends on is never put on the tape.
#include "autodiff/rules.h"

#include <numbers>

namespace hasten::autodiff {
namespace {

using namespace ir;

/// A value of the backward sweep, whose operators write instructions.
struct Real {
  const Writer* out = nullptr;
  ValueId id;

  Real op(Op which, ValueList operands) const { return {out, out->emit(which, std::move(operands), kFloat)}; }
  Real constant(double value) const { return {out, out->real(value)}; }
  Real libm(const char* name) const { return {out, out->call(name, {id}, kFloat)}; }
  Real libm(const char* name, Real other) const { return {out, out->call(name, {id, other.id}, kFloat)}; }
  Real sqrt() const { return op(Op::FloatSqrt, {id}); }
  /// 0 at 0.
  Real sign() const {
    const auto isLess = [&](ValueId a, ValueId b) {
      return out->emit(Op::IntFromBool, {out->emit(Op::FloatLess, {a, b}, kBool)}, {Rep::Int, {0, 1}});
    };
    const ValueId zero = out->real(0);
    return op(Op::IntToFloat,
              {out->emit(Op::IntSubtract, {isLess(zero, id), isLess(id, zero)}, {Rep::Int, {-1, 1}})});
  }

  Real operator-() const { return op(Op::FloatNegate, {id}); }
  Real operator+(Real other) const { return op(Op::FloatAdd, {id, other.id}); }
  Real operator-(Real other) const { return op(Op::FloatSubtract, {id, other.id}); }
  Real operator*(Real other) const { return op(Op::FloatMultiply, {id, other.id}); }
  Real operator/(Real other) const { return op(Op::FloatDivide, {id, other.id}); }
  Real operator*(double other) const { return *this * constant(other); }
};

/// The adjoint `g`, the operands, and the result `y`.
struct Given {
  Real g, a, b, c, y, one;
};
using Shares = llvm::SmallVector<Real, 3>;
using In = const Given&;

struct Rule {
  /// An op's text, or an extern's symbol.
  std::string_view name;
  Shares (*shares)(In);
};

Real bellCurve(Real x) { return (-(x * x)).libm("exp") * (2 * std::numbers::inv_sqrtpi); }
Shares sharesOfRemainder(In v) { return {v.g, -v.g * ((v.a - v.y) / v.b).libm("rint")}; }

// A quotient is computed apart from `g`, which keeps its latency out of the chain of adjoints.
constexpr Rule kRules[] = {
    {"float.add", [](In v) { return Shares{v.g, v.g}; }},
    {"float.sub", [](In v) { return Shares{v.g, -v.g}; }},
    {"float.mul", [](In v) { return Shares{v.g * v.b, v.g * v.a}; }},
    {"float.div",
     [](In v) {
       const Real share = v.g * (v.one / v.b);
       return Shares{share, -(share * v.y)};
     }},
    {"float.neg", [](In v) { return Shares{-v.g}; }},
    {"float.abs", [](In v) { return Shares{v.g * v.a.sign()}; }},
    {"float.sqrt", [](In v) { return Shares{v.g * (v.one / v.y * 0.5)}; }},
    {"hasten_grad_depend", [](In v) { return Shares{v.g, v.g * v.c}; }},
    {"sin", [](In v) { return Shares{v.g * v.a.libm("cos")}; }},
    {"cos", [](In v) { return Shares{v.g * -v.a.libm("sin")}; }},
    {"tan", [](In v) { return Shares{v.g * (v.one + (v.y * v.y))}; }},
    {"asin", [](In v) { return Shares{v.g / ((v.one - v.a) * (v.one + v.a)).sqrt()}; }},
    {"acos", [](In v) { return Shares{-v.g / ((v.one - v.a) * (v.one + v.a)).sqrt()}; }},
    {"atan", [](In v) { return Shares{v.g / (v.one + (v.a * v.a))}; }},
    {"sinh", [](In v) { return Shares{v.g * v.a.libm("cosh")}; }},
    {"cosh", [](In v) { return Shares{v.g * v.a.libm("sinh")}; }},
    {"tanh", [](In v) { return Shares{v.g * (v.one - (v.y * v.y))}; }},
    {"asinh", [](In v) { return Shares{v.g / ((v.a * v.a) + v.one).sqrt()}; }},
    {"acosh", [](In v) { return Shares{v.g / ((v.a - v.one) * (v.a + v.one)).sqrt()}; }},
    {"atanh", [](In v) { return Shares{v.g / ((v.one - v.a) * (v.one + v.a))}; }},
    {"exp", [](In v) { return Shares{v.g * v.y}; }},
    {"exp2", [](In v) { return Shares{v.g * (v.y * std::numbers::ln2)}; }},
    {"expm1", [](In v) { return Shares{v.g * (v.y + v.one)}; }},
    {"log", [](In v) { return Shares{v.g * (v.one / v.a)}; }},
    {"log2", [](In v) { return Shares{v.g / (v.a * std::numbers::ln2)}; }},
    {"log10", [](In v) { return Shares{v.g / (v.a * std::numbers::ln10)}; }},
    {"log1p", [](In v) { return Shares{v.g / (v.one + v.a)}; }},
    {"cbrt", [](In v) { return Shares{v.g / (v.y * v.y * 3)}; }},
    {"erf", [](In v) { return Shares{v.g * bellCurve(v.a)}; }},
    {"erfc", [](In v) { return Shares{v.g * -bellCurve(v.a)}; }},
    {"pow",
     [](In v) {
       // An exponent of 0 stays so, or a base of 0 would give a NaN.
       const Real lower = v.b - v.b.op(Op::FloatAbs, {v.b.sign().id});
       return Shares{v.g * (v.b * v.a.libm("pow", lower)), v.g * (v.y * v.a.libm("log"))};
     }},
    {"atan2",
     [](In v) {
       const Real share = v.g / ((v.a * v.a) + (v.b * v.b));
       return Shares{share * v.b, -(share * v.a)};
     }},
    {"hypot", [](In v) { return Shares{v.g * (v.a / v.y), v.g * (v.b / v.y)}; }},
    {"fmod", sharesOfRemainder},
    {"remainder", sharesOfRemainder},
    {"copysign", [](In v) { return Shares{v.g * (v.a.sign() * v.y.sign())}; }},
    {"nextafter", [](In v) { return Shares{v.g}; }},
    {"scalbln", [](In v) { return Shares{v.g.libm("scalbln", v.b)}; }},
    {"fma", [](In v) { return Shares{v.g * v.b, v.g * v.a, v.g}; }},
};

std::string_view nameOfOperation(const Module& module, const Inst& inst) {
  return inst.op == Op::CallExtern ? module.externs[ExternId(inst.imm)].symbol : info(inst.op).text;
}

const Rule* findRule(const Module& module, const Inst& inst) {
  const Rule* found = std::ranges::find(kRules, nameOfOperation(module, inst), &Rule::name);
  return found == std::end(kRules) ? nullptr : found;
}

} // namespace

bool hasRule(const Module& module, const Inst& inst) { return findRule(module, inst) != nullptr; }

bool isStepFunction(const Module& module, const Inst& inst) {
  const std::string_view name = nameOfOperation(module, inst);
  return name == "float.floor" || name == "rint" || name == "hasten_round_float" ||
         name == "hasten_unit_scale";
}

ValueList sharesOf(const Writer& out, const Inst& inst, ValueId adjoint, llvm::ArrayRef<ValueId> operands,
                   ValueId result) {
  const auto operand = [&](size_t index) {
    return Real{&out, index < operands.size() ? operands[index] : ValueId()};
  };
  const Given given{{&out, adjoint}, operand(0), operand(1), operand(2), {&out, result}, {&out, out.real(1)}};
  ValueList shares;
  for (const Real& share : findRule(out.module, inst)->shares(given)) shares.push_back(share.id);
  return shares;
}

} // namespace hasten::autodiff
