#include "syntax/folding.h"

namespace hasten::syntax {
namespace {

constexpr double kMaxBits = 128;
constexpr double kMaxTupleLength = 256;
constexpr double kMaxTextLength = 4096;

double bitLength(const Object& integer) { return integer["bit_length"].call().toInt(); }

/// The value of an int, saturated.
double magnitude(const Object& integer) {
  return static_cast<double>(PyNumber_AsSsize_t(integer.get(), nullptr));
}

double nestedLength(const Object& value) {
  if (!PyTuple_Check(value.get())) return 0;
  double length = 0;
  for (const Object& item : value.items()) length += 1 + nestedLength(item);
  return length;
}

bool isText(const Object& value) { return value.isString() || PyBytes_Check(value.get()); }

bool isSmallRepetition(const Object& sequence, const Object& count) {
  if (!PyLong_Check(count.get())) return true;
  if (PyTuple_Check(sequence.get())) return nestedLength(sequence) * magnitude(count) <= kMaxTupleLength;
  return !isText(sequence) || double(PyObject_Length(sequence.get())) * magnitude(count) <= kMaxTextLength;
}

bool hasSmallResult(Kind op, const Object& left, const Object& right) {
  bool areIntegers = PyLong_Check(left.get()) && PyLong_Check(right.get());
  switch (op) {
  case Kind::Mult:
    if (areIntegers) return bitLength(left) + bitLength(right) <= kMaxBits;
    return isSmallRepetition(left, right) && isSmallRepetition(right, left);
  case Kind::Pow: return !areIntegers || bitLength(left) * magnitude(right) <= kMaxBits;
  case Kind::LShift: return !areIntegers || bitLength(left) + magnitude(right) <= kMaxBits;
  case Kind::Mod: return !isText(left);
  default: return true;
  }
}

PyObject* applyBinary(Kind op, PyObject* left, PyObject* right) {
  switch (op) {
  case Kind::Add: return PyNumber_Add(left, right);
  case Kind::Sub: return PyNumber_Subtract(left, right);
  case Kind::Mult: return PyNumber_Multiply(left, right);
  case Kind::Div: return PyNumber_TrueDivide(left, right);
  case Kind::FloorDiv: return PyNumber_FloorDivide(left, right);
  case Kind::Mod: return PyNumber_Remainder(left, right);
  case Kind::Pow: return PyNumber_Power(left, right, Py_None);
  case Kind::LShift: return PyNumber_Lshift(left, right);
  case Kind::RShift: return PyNumber_Rshift(left, right);
  case Kind::BitOr: return PyNumber_Or(left, right);
  case Kind::BitXor: return PyNumber_Xor(left, right);
  case Kind::BitAnd: return PyNumber_And(left, right);
  default: return nullptr;
  }
}

PyObject* applyUnary(Kind op, PyObject* operand) {
  switch (op) {
  case Kind::USub: return PyNumber_Negative(operand);
  case Kind::UAdd: return PyNumber_Positive(operand);
  // `~True` warns.
  case Kind::Invert: return PyBool_Check(operand) ? nullptr : PyNumber_Invert(operand);
  default: return PyBool_FromLong(PyObject_Not(operand));
  }
}

} // namespace

Object Folder::fold(Node expression) {
  if (expression.is(Kind::Constant)) return expression.value("value");
  if (!expression.is(Kind::Name, Kind::UnaryOp, Kind::BinOp, Kind::Tuple, Kind::Subscript)) return {};
  if (!foldsOperators && (expression.is(Kind::BinOp) ||
                          (expression.is(Kind::UnaryOp) && !expression["operand"].is(Kind::Constant))))
    return {};
  auto [found, added] = results_.try_emplace(expression);
  if (added) found->second = evaluate(expression);
  return found->second;
}

Object Folder::foldAll(const Nodes& expressions) {
  std::vector<Object> values;
  for (Node expression : expressions)
    if (!values.emplace_back(fold(expression))) return {};
  return Object::tuple(values);
}

Object Folder::evaluate(Node expression) {
  switch (expression.kind()) {
  case Kind::Name: {
    std::string name = expression.name("id");
    if (name == "__debug__") return Object::boolean(optimizationLevel() == 0);
    return names_ ? names_(name) : Object();
  }
  case Kind::Tuple: return foldAll(expression.list("elts"));
  case Kind::UnaryOp: {
    Object operand = fold(expression["operand"]);
    return operand ? Object::attempt(applyUnary(expression["op"].kind(), operand.get())) : Object();
  }
  case Kind::Subscript: {
    Object container = fold(expression["value"]);
    Object index = container ? fold(expression["slice"]) : Object();
    return index ? Object::attempt(PyObject_GetItem(container.get(), index.get())) : Object();
  }
  default: {
    Kind op = expression["op"].kind();
    Object right = fold(expression["right"]);
    Object left = right ? fold(expression["left"]) : Object();
    if (!left || !hasSmallResult(op, left, right)) return {};
    return Object::attempt(applyBinary(op, left.get(), right.get()));
  }
  }
}

} // namespace hasten::syntax
