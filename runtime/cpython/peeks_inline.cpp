#include "runtime/cpython/peeks.h"

#include "runtime/cpython/gil.h"

using namespace hasten::runtime;

PyObject* hasten_global_peek(HastenGlobalPeek* peek, PyObject* globals, PyObject* name) {
  if (hasReleasedGil) {
    const uint64_t* source = __atomic_load_n(&peek->source, __ATOMIC_ACQUIRE);
    if (source &&
        __atomic_load_n(source, __ATOMIC_RELAXED) == __atomic_load_n(&peek->version, __ATOMIC_ACQUIRE))
      return static_cast<PyObject*>(__atomic_load_n(&peek->value, __ATOMIC_RELAXED));
  } else if (PyObject* value = valueAtEntry(globals, peek->cache.words[0], name);
             value && !isLazyImport(value)) {
    return value;
  }
  return peekUncached(*peek, globals, name);
}
