#include "runtime/libc/tokens.h"
#include "runtime/standalone_library.h"

using namespace hasten::runtime;

PyObject* hasten_new_function(int64_t number) {
  PyObject* object = allocate(ObjectKind::Token, sizeof(FunctionToken));
  if (object) as<FunctionToken>(object)->number = number;
  return object;
}

bool hasten_is_function_number(PyObject* function, int64_t number) {
  return as<FunctionToken>(function)->number == number;
}

bool hasten_is_token(PyObject* object) { return object->kind == ObjectKind::Token; }
