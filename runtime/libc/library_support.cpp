// Small services for the models of the standard library.
#include "runtime/core/tagged.h"
#include "runtime/libc/text_api.h"
#include "runtime/pointers.h"
#include "runtime/standalone_library.h"

#include <cerrno>
#include <cmath>
#include <ctime>

using namespace hasten::runtime;

double hasten_object_as_real(PyObject* object) {
  if (object->kind == ObjectKind::Float) return hasten_unbox_float(object);
  if (object->kind == ObjectKind::Int) return hasten_int_to_float(valueOfInt(object));
  if (object->kind == ObjectKind::Bool) return object == &_Py_TrueStruct;
  const Ref name(hasten_type_name(object));
  const Ref spelled(name ? PyUnicode_AsUTF8String(name) : nullptr);
  if (spelled) raise(Error::TypeError, "must be real number, not %s", PyBytes_AS_STRING(spelled));
  return -1;
}

PyObject* hasten_plain_object(PyObject* object) {
  return object->kind == ObjectKind::Int ? hasten_box_int(valueOfInt(object)) : newReference(object);
}

bool hasten_is_token(PyObject* object) { return object->kind == ObjectKind::Token; }

int64_t hasten_float_exponent(double value) {
  int exponent = 0;
  if (std::isfinite(value)) frexp(value, &exponent);
  return exponent;
}

void hasten_sleep(double seconds) {
  timespec left{time_t(seconds), long((seconds - std::floor(seconds)) * 1e9)};
  while (nanosleep(&left, &left) != 0 && errno == EINTR) {
  }
}

// What is awaited can only be a thread of the C program that has called a library.
void hasten_give_way(int64_t tries) {
  constexpr int64_t kSpins = 1000;
  if (tries >= kSpins) hasten_sleep(1e-4);
}

// OrderedDict raises a tuple's items as the arguments.
int32_t hasten_raise_unpacked_key_error(PyObject* key) {
  if (key->kind != ObjectKind::Tuple) return hasten_raise_key_error(key);
  const Ref error(hasten_new_exception(classOf(Error::KeyError), key));
  return error ? hasten_op_raise(error) : -1;
}
