// CPython as the host of runtime/common.
#include "runtime/common/host.h"

#include "runtime/core/tagged.h"

namespace hasten::runtime {

PyObject* host::repeatText(PyObject* text, int64_t times) {
  return Py_TYPE(text)->tp_as_sequence->sq_repeat(text, times);
}

PyObject* host::strInCase(PyObject* text, HastenCase wanted) {
  static constinit Name methods[] = {Name("lower"), Name("upper"),    Name("capitalize"),
                                     Name("title"), Name("swapcase"), Name("casefold")};
  return PyObject_CallMethodNoArgs(text, methods[int(wanted)]);
}

int64_t host::hashStr(PyObject* text) { return PyUnicode_Type.tp_hash(text); }

PyObject* host::intToStr(HastenInt value) { return PyLong_Type.tp_repr(untagBig(value)); }

PyObject* host::floatToStr(double value) {
  const Ref number(PyFloat_FromDouble(value));
  return number ? PyFloat_Type.tp_repr(number) : nullptr;
}

HastenInt host::textToInt(PyObject* text, int64_t base) {
  const Ref number(PyBytes_CheckExact(text) ? PyNumber_Long(text)
                                            : PyLong_FromUnicodeObject(text, int(base)));
  return number ? hasten_unbox_int(number) : kHastenIntError;
}

double host::textToFloat(PyObject* text) {
  const Ref number(PyFloat_FromString(text));
  return number ? PyFloat_AS_DOUBLE(number.get()) : -1;
}

PyObject* host::format(PyObject* value, PyObject* spec, bool percent) {
  const Ref owner(value);
  if (!value) return nullptr;
  return percent ? PyUnicode_Format(spec, value) : PyObject_Format(value, spec);
}

} // namespace hasten::runtime
