#include "runtime/cpython/last_resort.h"

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

void* lastResort;

void renewLastResort() {
  // Its pages are never touched, so it costs only address space.
  constexpr size_t kSize = size_t{2} << 20;
  if (observe(PyThreadState_Get()->async_exc)) return;
  free(__atomic_exchange_n(&lastResort, malloc(kSize), __ATOMIC_ACQ_REL));
}

void spendLastResort() {
  void* block = __atomic_exchange_n(&lastResort, nullptr, __ATOMIC_ACQ_REL);
  if (!block) hasten_no_memory();
  free(block);
  PyErr_Clear();
  PyThreadState_SetAsyncExc(PyThreadState_Get()->thread_id, PyExc_MemoryError);
}

} // namespace hasten::runtime
