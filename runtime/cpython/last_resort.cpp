#include "runtime/cpython/last_resort.h"

#include "runtime/cpython/ref.h"

namespace hasten::runtime {
namespace {

/// Its pages are never touched, so it costs only address space.
constexpr size_t kReserveSize = size_t{2} << 20;

/// Without the GIL, objects come from memory that mimalloc has mapped, and `free` adds nothing to that.
/// PyMem_Free does at once, where PyObject_Free would wait for the other threads.
void* forObjects;

} // namespace

void* lastResort;

void renewLastResort() {
  if (observe(PyThreadState_Get()->async_exc)) return;
  free(__atomic_exchange_n(&lastResort, malloc(kReserveSize), __ATOMIC_ACQ_REL));
  if (kFreeThreaded)
    PyMem_Free(__atomic_exchange_n(&forObjects, PyMem_Malloc(kReserveSize), __ATOMIC_ACQ_REL));
}

void spendLastResort() {
  void* block = __atomic_exchange_n(&lastResort, nullptr, __ATOMIC_ACQ_REL);
  if (!block) hasten_no_memory();
  free(block);
  if (kFreeThreaded) PyMem_Free(__atomic_exchange_n(&forObjects, nullptr, __ATOMIC_ACQ_REL));
  PyErr_Clear();
  PyThreadState_SetAsyncExc(PyThreadState_Get()->thread_id, PyExc_MemoryError);
}

} // namespace hasten::runtime
