// Finds values that are sure to break the promise of a width, a `Range` or a `Length`. One that only might is
// no error: the compiler trusts no marker.
#include "check/contracts/calls.h"
#include "check/contracts/flows.h"

#include <charconv>

namespace hasten::check::contracts {
namespace {

using syntax::Object;

constexpr int kDeepestEstimate = 12;
constexpr int kLargestExponent = 256;

/// The ends are included. They are Python's numbers, so the arithmetic is exact, and null where there is no
/// limit.
struct Interval {
  Object low, high;
  bool isConstant() const {
    return low && high && PyObject_RichCompareBool(low.get(), high.get(), Py_EQ) == 1;
  }
};

bool isBelow(const Object& a, const Object& b) {
  return a && b && PyObject_RichCompareBool(a.get(), b.get(), Py_LT) == 1;
}

Object compute(PyObject* (*operation)(PyObject*, PyObject*), const Object& a, const Object& b) {
  const Object result = a && b ? Object::attempt(operation(a.get(), b.get())) : Object();
  // This also leaves out what is not finite, and ints too long to print.
  const bool isUsable = result && (PyLong_Check(result.get()) || PyFloat_Check(result.get())) &&
                        isBelow(result, Object::take(PyFloat_FromDouble(1e300))) &&
                        isBelow(Object::take(PyFloat_FromDouble(-1e300)), result);
  return isUsable ? result : Object();
}

Object plus(const Object& number, int step) { return compute(PyNumber_Add, number, Object::integer(step)); }
Object negated(const Object& number) { return compute(PyNumber_Subtract, Object::integer(0), number); }
Object power(int exponent) { return compute(PyNumber_Lshift, Object::integer(1), Object::integer(exponent)); }
std::string shown(const Object& number) { return Object::take(PyObject_Repr(number.get())).text(); }

Object numberIn(const std::string& text) {
  if (Object integer = Object::attempt(PyLong_FromString(text.c_str(), nullptr, 10))) return integer;
  return plus(Object::attempt(PyFloat_FromString(Object::string(text).get())), 0);
}

std::optional<int> countIn(const Marker* marker) {
  if (!marker || marker->arguments.empty()) return std::nullopt;
  const std::string& text = marker->arguments[0];
  int count = 0;
  const bool isNumber = std::from_chars(text.data(), text.data() + text.size(), count).ec == std::errc();
  return isNumber ? std::optional(count) : std::nullopt;
}

struct Promise {
  Interval interval;
  /// As in "u8".
  std::string name;
};

std::vector<Promise> promisesOf(TypeRef type) {
  std::vector<Promise> promises;
  const Marker* width = markerOf(type, "IntWidth");
  if (const std::optional<int> bits = countIn(width); bits && *bits > 0 && *bits <= kLargestExponent) {
    const bool isSigned = width->arguments.back() == "True";
    const Object limit = power(isSigned ? *bits - 1 : *bits);
    promises.push_back({{isSigned ? negated(limit) : Object::integer(0), plus(limit, -1)},
                        (isSigned ? "i" : "u") + std::to_string(*bits)});
  }
  if (const Marker* range = markerOf(type, "Range"); range && range->arguments.size() == 2) {
    const std::vector<std::string>& ends = range->arguments;
    promises.push_back({{numberIn(ends[0]), numberIn(ends[1])}, "Range(" + ends[0] + ", " + ends[1] + ")"});
  }
  return promises;
}

Interval intervalOf(TypeRef type) {
  Interval result;
  for (const Promise& promise : promisesOf(type)) {
    if (!result.low || isBelow(result.low, promise.interval.low)) result.low = promise.interval.low;
    if (!result.high || isBelow(promise.interval.high, result.high)) result.high = promise.interval.high;
  }
  return result;
}

/// For an operation that is monotonic in each operand.
Interval corners(PyObject* (*operation)(PyObject*, PyObject*), const Interval& a, const Interval& b) {
  Interval result;
  for (const Object& left : {a.low, a.high}) {
    for (const Object& right : {b.low, b.high}) {
      const Object corner = compute(operation, left, right);
      if (!corner) return {};
      if (!result.low || isBelow(corner, result.low)) result.low = corner;
      if (!result.high || isBelow(result.high, corner)) result.high = corner;
    }
  }
  return result;
}

Interval combine(Kind operation, const Interval& a, const Interval& b) {
  const Object zero = Object::integer(0);
  const bool isPositive = isBelow(zero, b.low), isSmall = isBelow(b.high, Object::integer(kLargestExponent));
  const bool areConstant = a.isConstant() && b.isConstant();
  switch (operation) {
  case Kind::Add: return {compute(PyNumber_Add, a.low, b.low), compute(PyNumber_Add, a.high, b.high)};
  case Kind::Sub:
    return {compute(PyNumber_Subtract, a.low, b.high), compute(PyNumber_Subtract, a.high, b.low)};
  case Kind::Mult: return corners(PyNumber_Multiply, a, b);
  case Kind::Div: return isPositive ? corners(PyNumber_TrueDivide, a, b) : Interval();
  case Kind::FloorDiv: return isPositive ? corners(PyNumber_FloorDivide, a, b) : Interval();
  case Kind::LShift: return isSmall ? corners(PyNumber_Lshift, a, b) : Interval();
  case Kind::RShift: return corners(PyNumber_Rshift, a, b);
  case Kind::Mod:
    if (areConstant) return corners(PyNumber_Remainder, a, b);
    return isPositive ? Interval{zero, b.high} : Interval();
  case Kind::BitAnd:
    if (areConstant) return corners(PyNumber_And, a, b);
    return isPositive ? Interval{zero, b.high} : Interval();
  case Kind::BitOr: return areConstant ? corners(PyNumber_Or, a, b) : Interval();
  case Kind::BitXor: return areConstant ? corners(PyNumber_Xor, a, b) : Interval();
  case Kind::Pow: {
    const auto raise = [](PyObject* base, PyObject* exponent) {
      return PyNumber_Power(base, exponent, Py_None);
    };
    return areConstant && isSmall ? corners(raise, a, b) : Interval();
  }
  default: return {};
  }
}

class RangeChecker {
public:
  explicit RangeChecker(Outline& outline) : outline_(outline), workspace_(outline.workspace) {}

  void check(const Flow& flow) {
    for (const Promise& promise : promisesOf(flow.declared))
      if (checkRange(flow, promise)) break;
    const std::optional<int> wanted = countIn(markerOf(flow.declared, "Length"));
    const std::optional<int> length = wanted ? lengthOf(outline_.module, flow.value, 0) : std::nullopt;
    if (!length || length == wanted) return;
    flow.noteDeclaration(outline_.report(Code::WrongLength, flow.value.span(),
                                         flow.place + " must have a length of " + std::to_string(*wanted) +
                                             ", but this has " + std::to_string(*length)));
  }

private:
  bool checkRange(const Flow& flow, const Promise& promise) {
    const Interval value = estimate(outline_.module, flow.value, 0);
    const Interval& allowed = promise.interval;
    const bool isTooLow = isBelow(value.high, allowed.low);
    if (!isTooLow && !isBelow(allowed.high, value.low)) return false;
    const std::string subject = value.isConstant() ? shown(value.low)
                                : isTooLow         ? "at most " + shown(value.high)
                                                   : "at least " + shown(value.low);
    std::string message = flow.place + " is " + inQuotes(promise.name),
                help = "change the value or the range";
    if (!promise.name.starts_with("Range")) {
      message += ", which holds " + shown(allowed.low) + " to " + shown(allowed.high);
      help = "nothing wraps it; " + widerThan(value, allowed);
    }
    flow.noteDeclaration(
        outline_.report(Code::OutOfRange, flow.value.span(), message + ", but this is " + subject, help));
    return true;
  }

  static std::string widerThan(const Interval& value, const Interval& allowed) {
    for (const int bits : {16, 32, 64}) {
      const Object limit = power(bits - 1);
      if (isBelow(allowed.high, limit) && isBelow(value.high, limit) &&
          isBelow(plus(negated(limit), -1), value.low))
        return "declare `i" + std::to_string(bits) + "` if the value is right";
    }
    return "declare `int` if the value is right";
  }

  /// The one place that binds a variable, unless a test of it could make this use dead code.
  const Declaration* soleDeclarationOf(const Module& module, Node name) {
    const Symbol* symbol = name.is(Kind::Name, Kind::Attribute) ? workspace_.symbolOf(module, name) : nullptr;
    if (!symbol || symbol->declarations.size() != 1 || symbol->isShared || symbol->isInstanceAttribute ||
        symbol->scope->kind == Scope::Kind::Class || !hasBodies(symbol->module()) ||
        symbol->module().isOpen || outline_.module.foreignAttributes.contains(symbol->name))
      return nullptr;
    const Declaration& declaration = symbol->declarations[0];
    return declaration.kind == Declaration::Kind::Parameter || !isCompared(symbol) ? &declaration : nullptr;
  }

  bool isCompared(const Symbol* symbol) {
    if (!compared_) {
      compared_.emplace();
      std::set<Node> inComparisons;
      for (const Site& site : outline_.sites) {
        if (!site.parent.is(Kind::Compare) && !inComparisons.contains(site.parent)) continue;
        inComparisons.insert(site.node);
        if (site.node.is(Kind::Name, Kind::Attribute)) compared_->insert(outline_.symbolOf(site.node));
      }
    }
    return compared_->contains(symbol);
  }

  Interval estimate(const Module& module, Node value, int depth) {
    if (depth > kDeepestEstimate) return {};
    const auto part = [&](Node node) { return estimate(module, node, depth + 1); };
    if (value.is(Kind::Constant)) {
      const Object number = plus(value.value("value"), 0);
      return {number, number};
    }
    if (value.is(Kind::BinOp)) return combine(value["op"].kind(), part(value["left"]), part(value["right"]));
    if (value.is(Kind::UnaryOp) && !value["op"].is(Kind::Not)) {
      const Interval operand = part(value["operand"]);
      const int step = value["op"].is(Kind::Invert) ? -1 : 0;
      return value["op"].is(Kind::UAdd)
                 ? operand
                 : Interval{plus(negated(operand.high), step), plus(negated(operand.low), step)};
    }
    if (value.is(Kind::Call)) {
      if (workspace_.importedName(module, value["func"]) == "builtins.len") return {Object::integer(0), {}};
      const std::vector<Target> targets = targetsOfCall(workspace_, module, value);
      if (targets.size() != 1 || targets[0].constructs || !targets[0].function->node["returns"]) return {};
      return intervalOf(workspace_.returnType(*targets[0].function));
    }
    const Declaration* declaration = soleDeclarationOf(module, value);
    if (!declaration) return {};
    const Module& home = *declaration->scope->module;
    if (declaration->value) return estimate(home, declaration->value, depth + 1);
    if (declaration->annotation) return intervalOf(workspace_.typeOf(*workspace_.symbolOf(module, value)));
    const Node loop = declaration->statement;
    if (!loop.is(Kind::For) || loop["target"] != declaration->node || !loop["iter"].is(Kind::Call) ||
        workspace_.importedName(home, loop["iter"]["func"]) != "builtins.range")
      return {};
    const Nodes ends = loop["iter"].list("args");
    if (ends.empty() || ends.size() > 2) return {};
    const Interval counter{ends.size() == 1 ? Object::integer(0) : estimate(home, ends[0], depth + 1).low,
                           plus(estimate(home, ends.back(), depth + 1).high, -1)};
    return isBelow(counter.high, counter.low) ? Interval() : counter;
  }

  std::optional<int> lengthOf(const Module& module, Node value, int depth) {
    if (depth > kDeepestEstimate) return std::nullopt;
    if (value.is(Kind::List, Kind::Tuple)) {
      const Nodes items = value.list("elts");
      return syntax::hasStarred(items) ? std::nullopt : std::optional<int>(items.size());
    }
    if (value.is(Kind::Constant)) {
      const Object constant = value.value("value");
      const bool isText = constant.isString() || PyBytes_Check(constant.get());
      return isText ? std::optional<int>(PyObject_Length(constant.get())) : std::nullopt;
    }
    if (value.is(Kind::BinOp) && value["op"].is(Kind::Mult)) {
      constexpr int kLargestFactor = 1 << 15;
      const std::optional<int> unit = lengthOf(module, value["left"], depth + 1);
      const Interval times = estimate(module, value["right"], 0);
      const bool isKnown = unit && *unit < kLargestFactor && times.isConstant() &&
                           PyLong_Check(times.low.get()) && isBelow(Object::integer(-1), times.low) &&
                           isBelow(times.low, Object::integer(kLargestFactor));
      return isKnown ? std::optional(*unit * times.low.toInt()) : std::nullopt;
    }
    // A list's length can change, and a tuple's cannot.
    const TypeRef type = workspace_.typeOf(module, value);
    if (type->is(TypeKind::Tuple)) return type->arguments.size();
    const Declaration* declaration = soleDeclarationOf(module, value);
    const bool isDeclared = declaration && declaration->annotation && type->isOf("builtins.tuple");
    return isDeclared ? countIn(markerOf(type, "Length")) : std::nullopt;
  }

  Outline& outline_;
  Workspace& workspace_;
  std::optional<std::set<const Symbol*>> compared_;
};

} // namespace

void checkRanges(Outline& outline, const std::vector<Flow>& flows) {
  RangeChecker checker(outline);
  for (const Flow& flow : flows) checker.check(flow);
}

} // namespace hasten::check::contracts
