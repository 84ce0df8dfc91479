#include "runtime/cpython/gil.h"

#include "runtime/parallel/waiting.h"
#include "runtime/pointers.h"

using namespace hasten::runtime;

PyObject* hasten_new_memory(int64_t size) {
  const Ref memory(PyByteArray_FromStringAndSize(nullptr, 0));
  if (!memory || PyByteArray_Resize(memory, size) < 0) return nullptr;
  memset(PyByteArray_AS_STRING(memory.get()), 0, size);
  return PyMemoryView_FromObject(memory);
}

PyObject* hasten_viewed_object(PyObject* view) { return Py_NewRef(PyMemoryView_GET_BASE(view)); }

PyObject* hasten_memory_to_read(PyObject* memory, int64_t address, int64_t size) {
  return memory ? Py_NewRef(memory)
                : PyByteArray_FromStringAndSize(reinterpret_cast<const char*>(address), size);
}

void hasten_give_way(int64_t tries) {
  constexpr int64_t kSpins = 1000, kLongestSleep = 1'000'000;
  if (tries < kSpins) return hasten::team::relax();
  const WithoutGil waiting;
  const timespec pause{.tv_nsec = std::min((tries - kSpins) * 2000, kLongestSleep)};
  pause.tv_nsec == 0 ? sched_yield() : nanosleep(&pause, nullptr);
}
