// Reference counts and type tests.
#include "runtime/libc/objects.h"

using namespace hasten::runtime;

void hasten_retain_object(PyObject* object) {
  if (object) newReference(object);
}

void hasten_release_object(PyObject* object) {
  if (object && dropReference(object)) finishDrop(object);
}

// One with a width is a member of an IntEnum.
bool hasten_is_int(PyObject* object) { return object->kind == ObjectKind::Int && object->width == 0; }
bool hasten_is_bool(PyObject* object) { return object->kind == ObjectKind::Bool; }

bool hasten_is_float(PyObject* object) {
  return object->kind == ObjectKind::Float && !__builtin_isnan(hasten_unbox_float(object));
}

double hasten_unbox_float(PyObject* object) { return as<FloatObject>(object)->value; }
int64_t hasten_object_address(PyObject* object) { return reinterpret_cast<intptr_t>(object); }

// There is no other thread, no traceback and no counter.
void hasten_offer_gil(HastenThread*) {}
void hasten_settle_traceback() {}
void hasten_count_exit() {}
