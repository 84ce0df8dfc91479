#include "runtime/foreign.h"
#include "runtime/common/characters.h"
#include "runtime/libc/errors.h"

#include <dlfcn.h>

using namespace hasten::runtime;

void* hasten_before_blocking() { return nullptr; }
void hasten_after_blocking(void*) {}

int64_t hasten_find_symbol(PyObject* library, PyObject* symbol) {
  const Ref file(PyUnicode_AsUTF8String(library)), name(file ? PyUnicode_AsUTF8String(symbol) : nullptr);
  if (!name) return -1;
  const bool isProcess = PyBytes_GET_SIZE(file) == 0;
  // CPython's process has libm, which this one may not have needed.
  if (isProcess) dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL);
  void* handle = dlopen(isProcess ? nullptr : PyBytes_AS_STRING(file), RTLD_NOW);
  void* address = handle ? dlsym(handle, PyBytes_AS_STRING(name)) : nullptr;
  if (address) return reinterpret_cast<int64_t>(address);
  const char* cause = dlerror();
  return raise(handle ? Error::AttributeError : Error::OSError, "%s", cause ? cause : "the symbol is null"),
         -1;
}
