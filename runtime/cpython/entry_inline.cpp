#include "runtime/cpython/entry.h"

using namespace hasten::runtime;

PyObject* hasten_peek_argument(HastenThread* thread, int64_t index) {
  if (thread->frame) return peekInFrame(static_cast<Frame*>(thread->frame), index);
  return newReference(static_cast<EntryCall*>(thread)->arguments[index]);
}

bool hasten_is_ufunc_loop(HastenThread* thread) { return static_cast<EntryCall*>(thread)->isUfuncLoop; }
