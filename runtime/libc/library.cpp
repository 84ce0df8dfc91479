// The calls that C makes into a library. One runs at a time, since the allocator and the globals are shared.
#include "runtime/library.h"

#include "runtime/common/characters.h"
#include "runtime/libc/program.h"

#include <pthread.h>

using namespace hasten::runtime;

namespace {

/// Zeros are an unlocked mutex, whose size differs between machines.
alignas(16) char libraryLock[64];
bool isLoaded;

/// What a thread's calls have left for it. Each text is from `malloc`.
struct Caller {
  char* error;
  char* result;
  /// A C function that the library calls may call it back.
  int64_t depth;
  bool hasFailed;
  bool keepsError;
  bool isKnown;
};
thread_local Caller caller;
pthread_key_t callerKey;

pthread_mutex_t* mutexOfLibrary() { return reinterpret_cast<pthread_mutex_t*>(libraryLock); }

void forgetCaller(void*) {
  free(caller.error);
  free(caller.result);
  caller = {};
}

/// Leaves null, and an exception, if there is no room.
void keepText(char*& kept, PyObject* text) {
  if (!std::exchange(caller.isKnown, true)) pthread_setspecific(callerKey, &caller);
  free(std::exchange(kept, nullptr));
  const Ref bytes(text ? PyUnicode_AsUTF8String(text) : nullptr);
  if (bytes && !(kept = strdup(PyBytes_AS_STRING(bytes)))) raiseNoMemory();
}

} // namespace

HastenThread* hasten_enter_library() {
  if (caller.depth++ == 0) pthread_mutex_lock(mutexOfLibrary());
  if (!isLoaded && !(isLoaded = loadProgram() && pthread_key_create(&callerKey, forgetCaller) == 0)) {
    caller.hasFailed = true;
    if (--caller.depth == 0) pthread_mutex_unlock(mutexOfLibrary());
    return nullptr;
  }
  return onlyThread();
}

void hasten_leave_library(bool hasFailed) {
  if (!std::exchange(caller.keepsError, false)) caller.hasFailed = hasFailed;
  if (hasFailed) {
    keepText(caller.error, Ref(lastLineOf(Ref(hasten_op_catch()))));
    PyErr_Clear();
  }
  if (--caller.depth == 0) pthread_mutex_unlock(mutexOfLibrary());
}

int64_t hasten_previous_error() {
  caller.keepsError = true;
  return reinterpret_cast<int64_t>(!caller.hasFailed ? nullptr : caller.error ? caller.error : "MemoryError");
}

PyObject* hasten_text_from_c(int64_t address) {
  const char* text = reinterpret_cast<const char*>(address);
  return PyUnicode_DecodeUTF8(text, int64_t(strlen(text)), nullptr);
}

int64_t hasten_text_for_c(PyObject* text) {
  keepText(caller.result, text);
  return caller.result ? reinterpret_cast<int64_t>(caller.result) : -1;
}
