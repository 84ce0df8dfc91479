// Arithmetic, comparison and formatting of arbitrary objects.
#include "runtime/cpython/objects.h"

#include "runtime/core/operator.h"
#include "runtime/cpython/stand_in.h"

using namespace hasten::runtime;

namespace {

bool isCompactInt(PyObject* object) { return PyLong_CheckExact(object) && isCompact(object); }

/// Reads an exact float, or an int that converts without rounding.
bool readReal(PyObject* object, double& value) {
  if (PyFloat_CheckExact(object))
    value = PyFloat_AS_DOUBLE(object);
  else if (isCompactInt(object))
    value = static_cast<double>(compactValue(object));
  else
    return false;
  return true;
}

// These two decline whatever could raise. Compact ints have 30 bits, so nothing here overflows.
bool computeInts(Operator op, int64_t a, int64_t b, int64_t& result) {
  switch (op) {
  case Operator::Add: result = a + b; return true;
  case Operator::Subtract: result = a - b; return true;
  case Operator::Multiply: result = a * b; return true;
  case Operator::And: result = a & b; return true;
  case Operator::Or: result = a | b; return true;
  case Operator::Xor: result = a ^ b; return true;
  case Operator::FloorDivide:
  case Operator::Modulo:
    if (b == 0) return false;
    result = op == Operator::Modulo ? floorModulo(a, b) : floorDivide(a, b);
    return true;
  case Operator::ShiftLeft:
  case Operator::ShiftRight:
    if (b < 0 || b > 32) return false;
    result = op == Operator::ShiftLeft ? a << b : a >> b;
    return true;
  default: return false;
  }
}

bool computeReals(Operator op, double a, double b, double& result) {
  switch (op) {
  case Operator::Add: result = a + b; return true;
  case Operator::Subtract: result = a - b; return true;
  case Operator::Multiply: result = a * b; return true;
  case Operator::TrueDivide: result = a / b; return b != 0;
  default: return false;
  }
}

PyObject* power(PyObject* a, PyObject* b) { return PyNumber_Power(a, b, Py_None); }
PyObject* powerInPlace(PyObject* a, PyObject* b) { return PyNumber_InPlacePower(a, b, Py_None); }

struct Protocol {
  binaryfunc plain;
  binaryfunc inPlace;
};

Protocol protocolOf(Operator op) {
  switch (op) {
  case Operator::Add: return {PyNumber_Add, PyNumber_InPlaceAdd};
  case Operator::Subtract: return {PyNumber_Subtract, PyNumber_InPlaceSubtract};
  case Operator::Multiply: return {PyNumber_Multiply, PyNumber_InPlaceMultiply};
  case Operator::MatrixMultiply: return {PyNumber_MatrixMultiply, PyNumber_InPlaceMatrixMultiply};
  case Operator::TrueDivide: return {PyNumber_TrueDivide, PyNumber_InPlaceTrueDivide};
  case Operator::FloorDivide: return {PyNumber_FloorDivide, PyNumber_InPlaceFloorDivide};
  case Operator::Modulo: return {PyNumber_Remainder, PyNumber_InPlaceRemainder};
  case Operator::Power: return {power, powerInPlace};
  case Operator::ShiftLeft: return {PyNumber_Lshift, PyNumber_InPlaceLshift};
  case Operator::ShiftRight: return {PyNumber_Rshift, PyNumber_InPlaceRshift};
  case Operator::And: return {PyNumber_And, PyNumber_InPlaceAnd};
  case Operator::Or: return {PyNumber_Or, PyNumber_InPlaceOr};
  case Operator::Xor: return {PyNumber_Xor, PyNumber_InPlaceXor};
  default: Py_FatalError("hasten: not a binary operator");
  }
}

PyObject* arithmetic(Operator op, PyObject* a, PyObject* b, binaryfunc Protocol::* form) {
  if (int64_t result;
      isCompactInt(a) && isCompactInt(b) && computeInts(op, compactValue(a), compactValue(b), result))
    return PyLong_FromLongLong(result);
  if (double x, y, result; readReal(a, x) && readReal(b, y) && computeReals(op, x, y, result))
    return PyFloat_FromDouble(result);
  const StandIn caller;
  return (protocolOf(op).*form)(a, b);
}

} // namespace

PyObject* hasten_op_binary(int64_t op, PyObject* a, PyObject* b) {
  return arithmetic(Operator{op}, a, b, &Protocol::plain);
}

PyObject* hasten_op_in_place(int64_t op, PyObject* a, PyObject* b) {
  return arithmetic(Operator{op}, a, b, &Protocol::inPlace);
}

PyObject* hasten_op_compare(int64_t op, PyObject* a, PyObject* b) {
  if (double x, y; readReal(a, x) && readReal(b, y)) Py_RETURN_RICHCOMPARE(x, y, op);
  if ((op == Py_EQ || op == Py_NE) && hasten_is_str(a) && hasten_is_str(b))
    return boxBool(hasten_str_equal(a, b) == (op == Py_EQ));
  const StandIn caller;
  return PyObject_RichCompare(a, b, static_cast<int>(op));
}

PyObject* hasten_op_unary(int64_t op, PyObject* operand) {
  const StandIn caller;
  switch (Operator{op}) {
  case Operator::Negative: return PyNumber_Negative(operand);
  case Operator::Positive: return PyNumber_Positive(operand);
  case Operator::Invert: return PyNumber_Invert(operand);
  default: Py_FatalError("hasten: not a unary operator");
  }
}

int32_t hasten_op_contains(PyObject* container, PyObject* item) {
  return PySequence_Contains(container, item);
}

HastenInt hasten_index(PyObject* object) {
  const Ref number(PyNumber_Index(object));
  return number ? hasten_unbox_int(number) : kHastenIntError;
}

PyObject* hasten_op_format(int64_t conversion, PyObject* value, PyObject* spec) {
  const Ref converted(conversion == 's'   ? PyObject_Str(value)
                      : conversion == 'r' ? PyObject_Repr(value)
                      : conversion == 'a' ? PyObject_ASCII(value)
                                          : Py_NewRef(value));
  return converted ? PyObject_Format(converted, nullIfNone(spec)) : nullptr;
}
