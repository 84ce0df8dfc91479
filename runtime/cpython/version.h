// CPython's headers, and everything in which its versions differ. Include this before any other header.
#pragma once

#define Py_BUILD_CORE_MODULE
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#if PY_VERSION_HEX < 0x030B0000 || defined(Py_GIL_DISABLED)
#error "The runtime needs CPython 3.11 or later, with the GIL"
#elif PY_VERSION_HEX >= 0x030E0000
// frameLocals and keepInFrame have to handle _PyStackRef, and the deep stack has to be announced to the
// interpreter, which now detects overflow by the address of the stack.
#error "The runtime does not support CPython 3.14 yet"
#endif

#define HASTEN_PYTHON_312 (PY_VERSION_HEX >= 0x030C0000)
#define HASTEN_PYTHON_313 (PY_VERSION_HEX >= 0x030D0000)

// These bring in headers that are not valid C++, and no layout depends on them.
#undef HAVE_STD_ATOMIC
#undef WITH_MIMALLOC

#include <frameobject.h>
#include <opcode.h>

extern "C" {
#include <internal/pycore_code.h>
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_interp.h>

// Every version exports these, but declares them in a different header.
PyAPI_FUNC(int) _PyObject_GetMethod(PyObject*, PyObject*, PyObject**);
PyAPI_FUNC(PyObject*) _PyObject_FunctionStr(PyObject*);
PyAPI_FUNC(PyObject*) _PyList_Extend(PyListObject*, PyObject*);
PyAPI_FUNC(int) _PySet_Update(PyObject*, PyObject*);
PyAPI_DATA(PyObject*) _PySet_Dummy;
PyAPI_FUNC(int) _PyDict_SetItem_KnownHash(PyObject*, PyObject*, PyObject*, Py_hash_t);
PyAPI_FUNC(int) _PyDict_MergeEx(PyObject*, PyObject*, int);
PyAPI_FUNC(PyObject*) _PyUnicode_JoinArray(PyObject*, PyObject* const*, Py_ssize_t);
}

#include <cstdint>

namespace hasten::runtime {

// ---- Reference counts

/// Py_DECREF, except that it leaves the freeing to the caller. True if that was the last reference.
inline bool dropReference(PyObject* object) {
#if HASTEN_PYTHON_312
  if (_Py_IsImmortal(object)) return false;
#endif
  return --object->ob_refcnt == 0;
}

// ---- Ints and strings

/// The number of digits, with the sign of the value.
inline Py_ssize_t signedDigitCount(PyObject* number) {
#if HASTEN_PYTHON_312
  const uintptr_t tag = reinterpret_cast<PyLongObject*>(number)->long_value.lv_tag;
  return (1 - Py_ssize_t(tag & _PyLong_SIGN_MASK)) * Py_ssize_t(tag >> _PyLong_NON_SIZE_BITS);
#else
  return Py_SIZE(number);
#endif
}

inline const digit* digitsOf(PyObject* number) {
#if HASTEN_PYTHON_312
  return reinterpret_cast<PyLongObject*>(number)->long_value.ob_digit;
#else
  return reinterpret_cast<PyLongObject*>(number)->ob_digit;
#endif
}

/// An int whose digits the caller writes. Null when memory runs out.
inline PyObject* blankInt(Py_ssize_t digitCount, bool negative) {
  PyLongObject* number = _PyLong_New(digitCount);
#if HASTEN_PYTHON_312
  constexpr uintptr_t kNegative = 2;
  if (number && negative) number->long_value.lv_tag |= kNegative;
#else
  if (number && negative) Py_SET_SIZE(number, -digitCount);
#endif
  return reinterpret_cast<PyObject*>(number);
}

/// Whether the int has at most one digit. Even zero has room for one.
inline bool isCompact(PyObject* number) { return size_t(signedDigitCount(number) + 1) <= 2; }
inline int64_t compactValue(PyObject* number) {
  return signedDigitCount(number) * int64_t(digitsOf(number)[0]);
}

/// False for a str that an old extension has made from wide characters and nothing has read yet.
inline bool hasCharacters([[maybe_unused]] PyObject* text) {
#if HASTEN_PYTHON_312
  return true;
#else
  return PyUnicode_IS_READY(text);
#endif
}

/// True for an ASCII str that is one block of memory, which no table of CPython's points to.
inline bool isPlainAscii(PyObject* text) {
  const auto* header = reinterpret_cast<PyASCIIObject*>(text);
#if !HASTEN_PYTHON_312
  if (header->wstr) return false;
#endif
  return header->state.ascii && header->state.compact && !header->state.interned;
}

/// The characters of an exact str. It has no branch, so that it can be hoisted out of a loop.
inline const void* charactersOf(PyObject* text) {
  const auto state = reinterpret_cast<PyASCIIObject*>(text)->state;
  const void* inside =
      reinterpret_cast<char*>(text) + (state.ascii ? sizeof(PyASCIIObject) : sizeof(PyCompactUnicodeObject));
#if HASTEN_PYTHON_312
  return inside;
#else
  // A compact str is too short to have the pointer, so any word of its header is read instead.
  const size_t offset = state.compact ? offsetof(PyObject, ob_type) : offsetof(PyUnicodeObject, data);
  const void* outside = *reinterpret_cast<void**>(reinterpret_cast<char*>(text) + offset);
  return state.compact ? inside : outside;
#endif
}

// ---- Exceptions

/// Clears the pending exception and returns it, with its traceback attached. Null if there is none.
inline PyObject* takeException() {
#if HASTEN_PYTHON_312
  return PyErr_GetRaisedException();
#else
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  if (!type) return nullptr;
  PyErr_NormalizeException(&type, &value, &traceback);
  PyException_SetTraceback(value, traceback ? traceback : Py_None);
  Py_DECREF(type);
  Py_XDECREF(traceback);
  return value;
#endif
}

inline bool isPending(PyObject* exception) {
#if HASTEN_PYTHON_312
  return PyThreadState_Get()->current_exception == exception;
#else
  const PyThreadState* thread = PyThreadState_Get();
  return thread->curexc_value == exception && thread->curexc_type == PyExceptionInstance_Class(exception);
#endif
}

/// The reverse of takeException. It consumes the exception and leaves its context alone.
inline void restoreException(PyObject* exception) {
#if HASTEN_PYTHON_312
  PyErr_SetRaisedException(exception);
#else
  PyErr_Restore(Py_NewRef(Py_TYPE(exception)), exception, PyException_GetTraceback(exception));
#endif
}

/// What the interpreter takes for the arguments of the pending KeyError when `**` fails. Borrowed, or null.
inline PyObject* pendingKeyErrorArguments() {
#if HASTEN_PYTHON_312
  return reinterpret_cast<PyBaseExceptionObject*>(PyThreadState_Get()->current_exception)->args;
#else
  return PyThreadState_Get()->curexc_value;
#endif
}

// ---- Threads

inline bool isFinalizing() {
#if HASTEN_PYTHON_313
  return Py_IsFinalizing();
#else
  return _Py_IsFinalizing();
#endif
}

/// Whether a debugger, profiler or coverage tool expects to see bytecode run.
inline bool isObserved(PyThreadState* thread) {
  uintptr_t any = uintptr_t(thread->c_tracefunc) | uintptr_t(thread->c_profilefunc);
#if HASTEN_PYTHON_312
  for (PyObject* tool : thread->interp->monitoring_tool_names) any |= uintptr_t(tool);
#endif
  return any != 0;
}

#if HASTEN_PYTHON_313
static_assert(PY_LITTLE_ENDIAN, "the requests are in the low byte of a 64-bit word");
constexpr uint32_t kInterruptMask = 0xff;
inline const void* interruptWord(PyThreadState* thread) { return &thread->eval_breaker; }
#else
constexpr uint32_t kInterruptMask = ~0U;
inline const void* interruptWord(PyThreadState* thread) { return &thread->interp->ceval.eval_breaker; }
#endif

#if HASTEN_PYTHON_312
inline int& recursionLimit(PyThreadState* thread) { return thread->py_recursion_limit; }
inline int& recursionRemaining(PyThreadState* thread) { return thread->py_recursion_remaining; }
#else
inline int& recursionLimit(PyThreadState* thread) { return thread->recursion_limit; }
inline int& recursionRemaining(PyThreadState* thread) { return thread->recursion_remaining; }
#endif

// ---- Frames, functions and code

using Frame = _PyInterpreterFrame;

inline Frame*& currentFrame(PyThreadState* thread) {
#if HASTEN_PYTHON_313
  return thread->current_frame;
#else
  return thread->cframe->current_frame;
#endif
}

inline PyCodeObject* frameCode(Frame* frame) {
#if HASTEN_PYTHON_313
  return _PyFrame_GetCode(frame);
#else
  return frame->f_code;
#endif
}

inline PyObject* frameFunction(Frame* frame) {
#if HASTEN_PYTHON_312
  return frame->f_funcobj;
#else
  return reinterpret_cast<PyObject*>(frame->f_func);
#endif
}

/// Fills a zeroed frame, as if the function had just started. The frame owns nothing.
inline void startFrame(Frame& frame, PyFunctionObject* function) {
  auto* code = reinterpret_cast<PyCodeObject*>(function->func_code);
#if HASTEN_PYTHON_313
  frame.f_executable = function->func_code;
  frame.instr_ptr = _PyCode_CODE(code);
#else
  frame.f_code = code;
  frame.prev_instr = _PyCode_CODE(code);
#endif
#if HASTEN_PYTHON_312
  frame.f_funcobj = reinterpret_cast<PyObject*>(function);
#else
  frame.f_func = function;
#endif
  frame.f_builtins = function->func_builtins;
  frame.owner = FRAME_OWNED_BY_THREAD;
}

inline PyObject** frameLocals(Frame* frame) { return frame->localsplus; }

/// Puts the object, which it consumes, in the one stack slot of a frame that has no locals and never runs.
/// Returns what was there, or null. The frame's own traversal, clearing and freeing then see to it.
inline PyObject* keepInFrame(Frame* frame, PyObject* object) {
  PyObject* previous = frame->stacktop > 0 ? frame->localsplus[0] : nullptr;
  frame->localsplus[0] = object;
  frame->stacktop = 1;
  return previous;
}

/// Lets the interpreter specialize calls of a new function.
inline void setFunctionVersion([[maybe_unused]] PyFunctionObject* function) {
#if HASTEN_PYTHON_312
  function->func_version = reinterpret_cast<PyCodeObject*>(function->func_code)->co_version;
#endif
}

#if HASTEN_PYTHON_312
constexpr auto newCode = PyUnstable_Code_NewWithPosOnlyArgs;
#else
constexpr auto newCode = PyCode_NewWithPosOnlyArgs;
#endif

struct Instruction {
  uint8_t opcode;
  uint32_t argument = 0;
};

// The first pops a module and pushes nothing, with the help of the second. The third does what ends
// `except*`.
#if HASTEN_PYTHON_312
constexpr Instruction kImportStar{CALL_INTRINSIC_1, 2};
constexpr Instruction kAfterImportStar{POP_TOP};
constexpr Instruction kMergeGroup{CALL_INTRINSIC_2, 1};
#else
constexpr Instruction kImportStar{IMPORT_STAR};
constexpr Instruction kAfterImportStar{NOP};
constexpr Instruction kMergeGroup{PREP_RERAISE_STAR};
#endif

/// Turns (name, type parameters or None, function that computes the value) into an alias. From 3.12 on.
constexpr Instruction kMakeTypeAlias{kImportStar.opcode, 11};

// ---- Dicts

/// Tells cheaply that none of a few dicts has changed. An artifact has one.
class DictWatch {
public:
#if HASTEN_PYTHON_312
  void add(PyObject* dict) {
    if (watcher_ == kNoWatcher && !blind_) watcher_ = PyDict_AddWatcher(notice);
    // An interpreter has only a few watchers to give out.
    if (watcher_ == kNoWatcher || PyDict_Watch(watcher_, dict) < 0) {
      PyErr_Clear();
      blind_ = changed_ = true;
    }
  }
  bool mayHaveChanged() const { return changed_; }
  void reset() { changed_ = blind_; }

private:
  static int notice(PyDict_WatchEvent, PyObject*, PyObject*, PyObject*) {
    changed_ = true;
    return 0;
  }
  static constexpr int kNoWatcher = -1;
  static inline bool changed_ = false;
  int watcher_ = kNoWatcher;
  bool blind_ = false;
#else
  void add(PyObject* dict) {
    for (int i = 0; i < count_; ++i)
      if (dicts_[i] == dict) return;
    if (count_ == kCapacity)
      blind_ = true;
    else
      dicts_[count_++] = dict;
  }
  bool mayHaveChanged() const { return blind_ || versionSum() != seen_; }
  void reset() { seen_ = versionSum(); }

private:
  /// Versions only go up, so any change shows in their sum.
  uint64_t versionSum() const {
    uint64_t sum = 0;
    for (int i = 0; i < count_; ++i) sum += reinterpret_cast<PyDictObject*>(dicts_[i])->ma_version_tag;
    return sum;
  }
  static constexpr int kCapacity = 32;
  PyObject* dicts_[kCapacity] = {};
  int count_ = 0;
  uint64_t seen_ = 0;
  bool blind_ = false;
#endif
};

} // namespace hasten::runtime
