#include "lower/constants.h"

#include "support/fault.h"

#include <bit>

namespace hasten::lower {
namespace {

using syntax::Object;
using ConstantKind = ir::Constant::Kind;

ir::ConstantId internFloat(ir::ConstantPool& pool, double value) {
  return pool.intern({ConstantKind::Float, std::bit_cast<int64_t>(value)});
}

ir::ConstantId internCollection(ir::ConstantPool& pool, ConstantKind kind, const Object& items) {
  ir::Constant collection{kind};
  for (const Object& item : items.items()) collection.items.push_back(intern(pool, item));
  return pool.intern(collection);
}

} // namespace

ir::ConstantId intern(ir::ConstantPool& pool, const Object& value) {
  PyObject* raw = value.get();
  if (raw == Py_None) return pool.none();
  if (raw == Py_Ellipsis) return pool.intern({ConstantKind::Ellipsis});
  if (PyBool_Check(raw)) return pool.intern({ConstantKind::Bool, raw == Py_True});
  if (PyLong_Check(raw))
    return pool.intern({ConstantKind::Int, 0, Object::take(PyNumber_ToBase(raw, 16)).text()});
  if (PyFloat_Check(raw)) return internFloat(pool, PyFloat_AS_DOUBLE(raw));
  if (PyUnicode_Check(raw)) return pool.string(value.text());
  if (PyBytes_Check(raw)) return pool.intern({ConstantKind::Bytes, 0, value.text()});
  if (PyTuple_Check(raw)) return internCollection(pool, ConstantKind::Tuple, value);
  HASTEN_ASSERT(PyComplex_Check(raw), std::string("a constant of type ") + Py_TYPE(raw)->tp_name);
  Py_complex parts = PyComplex_AsCComplex(raw);
  return pool.intern(
      {ConstantKind::Complex, 0, "", {internFloat(pool, parts.real), internFloat(pool, parts.imag)}});
}

ir::ConstantId internFrozenSet(ir::ConstantPool& pool, const Object& items) {
  return internCollection(pool, ConstantKind::FrozenSet, items);
}

Object scalarValue(const ir::Constant& constant) {
  switch (constant.kind) {
  case ConstantKind::None: return Object::none();
  case ConstantKind::Ellipsis: return Object::borrow(Py_Ellipsis);
  case ConstantKind::Bool: return Object::boolean(constant.number != 0);
  case ConstantKind::Int: return Object::take(PyLong_FromString(constant.text.c_str(), nullptr, 0));
  case ConstantKind::Float: return Object::take(PyFloat_FromDouble(std::bit_cast<double>(constant.number)));
  case ConstantKind::Str: return Object::string(constant.text);
  case ConstantKind::Bytes: return Object::bytes(constant.text);
  default: fault("this constant is not a scalar");
  }
}

} // namespace hasten::lower
