// The way from a prologue into native code, and what that code asks of the interpreter while it runs.
#include "runtime/cpython/program.h"

#include "runtime/core/host.h"
#include "runtime/cpython/assumed_globals.h"
#include "runtime/cpython/bytecode.h"
#include "runtime/cpython/coroutines.h"
#include "runtime/cpython/dynamo.h"
#include "runtime/cpython/entry.h"
#include "runtime/cpython/gil.h"
#include "runtime/cpython/shortcut.h"
#include "runtime/cpython/stand_in.h"
#include "runtime/cpython/trail.h"
#include "runtime/cpython/worker.h"

#include <algorithm>
#include <new>

using namespace hasten::runtime;

namespace {

/// Deeper recursion through Python goes on in bytecode, which takes no C stack.
constexpr int kMostNestedEntries = 40;

constinit thread_local ThreadState threadState;

struct EntryObject {
  PyObject base;
  HastenEntry native;
  int64_t module;
  bool isModuleBody;
  bool isCoroutine;
  int64_t ufuncOperands;
  Shortcut shortcut;
};

PyObject* entryTypeObject;

/// The call's arguments are in `frame`, or if that is null, in `arguments`.
[[gnu::always_inline]] inline HastenOutcome runIfValid(const EntryObject& entry, PyThreadState* python,
                                                       PyObject* function, Frame* frame,
                                                       PyObject* const* arguments, void** result,
                                                       bool isUfuncLoop = false) {
  const PyObject* globals = frame ? frame->f_globals : as<PyFunctionObject>(function)->func_globals;
  // Finalization clears the dicts that native code has borrowed its fixed globals from.
  if (program.abandoned || globals != program.globals[entry.module] || isObserved(python) ||
      isFinalizing(python) || !program.assumptions.hold())
    return HastenOutcome::Missed;
  ThreadState* state = stateOf(python);
  // Keeps the compiler from asking the dynamic linker for that address again at each use.
  asm("" : "+r"(state));
  if (state->nesting >= kMostNestedEntries) return HastenOutcome::Missed;

  EntryCall call{
      {static_cast<const uint32_t*>(interruptWord(python)), kInterruptMask, &recursionLimit(python), frame},
      function,
      arguments,
      isUfuncLoop};
  call.watched = watchedAtEntry(call.interrupt);
  const int64_t depth = recursionLimit(python) - recursionRemaining(python) + (frame ? 0 : 1);
  ++state->nesting;
  // Counted first, since the program may read the counts, or end, before this returns.
  count(worker().counts.nativeEntries);
  const HastenOutcome outcome =
      entry.isCoroutine ? startCoroutine(entry.native, call, depth, reinterpret_cast<PyObject**>(result))
      : entry.native.deepStack ? state->deepStack.run(entry.native, &call, depth, result)
                               : entry.native.run(&call, depth, result);
  --state->nesting;
  settleTrail();
  if (outcome == HastenOutcome::Missed) count(worker().counts.nativeEntries, -1);
  if (outcome != HastenOutcome::Returned || !frame) return outcome;
  if (entry.isModuleBody)
    Py_XDECREF(static_cast<PyObject*>(*result));
  else
    state->result = static_cast<PyObject*>(*result);
  return outcome;
}

/// The entry in the function's own prologue, or null. Only a docstring, or None, can come before it.
EntryObject* entryOf(PyFunctionObject* function) {
  PyObject* constants = as<PyCodeObject>(function->func_code)->co_consts;
  const auto at = [&](Py_ssize_t index) {
    const bool isEntry = index < PyTuple_GET_SIZE(constants) &&
                         Py_IS_TYPE(PyTuple_GET_ITEM(constants, index), as<PyTypeObject>(entryTypeObject));
    return isEntry ? as<EntryObject>(PyTuple_GET_ITEM(constants, index)) : nullptr;
  };
  EntryObject* entry = at(1) ? at(1) : at(0);
  return entry && entry->shortcut.serves(function) ? entry : nullptr;
}

/// A value for each parameter, which `room` holds if some are defaults. Null if they do not fit.
PyObject* const* withDefaults(PyFunctionObject* function, PyObject* const* given, Py_ssize_t count,
                              PyObject** room) {
  const Py_ssize_t missing = as<PyCodeObject>(function->func_code)->co_argcount - count;
  if (missing == 0) [[likely]]
    return count == 0 ? room : given;
  PyObject* defaults = function->func_defaults;
  if (missing < 0 || !defaults || PyTuple_GET_SIZE(defaults) < missing) return nullptr;
  std::copy_n(as<PyTupleObject>(defaults)->ob_item + PyTuple_GET_SIZE(defaults) - missing, missing,
              std::copy_n(given, count, room));
  return room;
}

/// The vectorcall slot of a function whose shortcut is open.
PyObject* enterDirectly(PyObject* callable, PyObject* const* given, size_t countAndFlag,
                        PyObject* keywordNames) {
  auto* function = as<PyFunctionObject>(callable);
  const Py_ssize_t count = PyVectorcall_NARGS(countAndFlag);
  const EntryObject* entry = keywordNames ? nullptr : entryOf(function);
  PyObject* room[Shortcut::kMostParameters];
  PyObject* const* arguments = entry ? withDefaults(function, given, count, room) : nullptr;
  PyThreadState* python = PyThreadState_Get();
  // A stand-in needs a frame below it, and would take one of the same name for that of the prologue.
  if (arguments && allDieUnnoticed(given, count) && hasFrame(python) &&
      frameCode(currentFrame(python))->co_name != as<PyCodeObject>(function->func_code)->co_name) [[likely]] {
    joinWorkers();
    releaseReturned();
    void* result = nullptr;
    const HastenOutcome outcome = runIfValid(*entry, python, callable, nullptr, arguments, &result);
    if (outcome == HastenOutcome::Returned)
      return result ? static_cast<PyObject*>(result) : Py_NewRef(Py_None);
    if (outcome == HastenOutcome::Failed) return nullptr;
  }
  return Shortcut::leave(callable, given, countAndFlag, keywordNames);
}

PyObject* enter(PyObject* self) {
  EntryObject& entry = *as<EntryObject>(self);
  PyThreadState* python = PyThreadState_Get();
  Frame* frame = currentFrame(python);
  if (entry.isModuleBody) {
    // Native code takes the body's names for globals, and takes some of them to be bound only once.
    // That of a library does not, so its modules can be reloaded.
    PyObject* known = program.globals[entry.module];
    const bool isReload = program.bindings && known == frame->f_globals;
    if ((known && !isReload) || frame->f_locals != frame->f_globals || importsLazily(python))
      program.abandoned = true;
    else if (!isReload)
      recordGlobals(entry.module, frame->f_globals);
  }
  if (!entry.native.run) return boxBool(false);

  joinWorkers();
  releaseReturned();
  PyObject* function = frameFunction(frame);
  if (entry.shortcut.isDue(frame)) Shortcut::open(as<PyFunctionObject>(function), enterDirectly);
  void* result = nullptr;
  const HastenOutcome outcome = runIfValid(entry, python, function, frame, nullptr, &result);
  if (outcome == HastenOutcome::Failed) return nullptr;
  if (outcome == HastenOutcome::Missed) {
    count(worker().counts.pythonFallbacks);
    entry.shortcut.noteMiss();
    // The globals that the body would have kept natively are never going to be set.
    if (entry.isModuleBody) program.abandoned = true;
  }
  if (outcome == HastenOutcome::Returned && entry.isCoroutine)
    return std::exchange(threadState.result, nullptr);
  return boxBool(outcome == HastenOutcome::Returned);
}

/// `run_loop(function, arrays)` says whether native code has run the loop of the function's ufunc.
PyObject* runUfuncLoop(PyObject* self, PyObject* arguments) {
  PyObject *function, *arrays;
  if (!PyArg_ParseTuple(arguments, "O!O!", &PyFunction_Type, &function, &PyTuple_Type, &arrays))
    return nullptr;
  const EntryObject& entry = *as<EntryObject>(self);
  if (entry.ufuncOperands == 0 || PyTuple_GET_SIZE(arrays) != entry.ufuncOperands) return boxBool(false);
  joinWorkers();
  releaseReturned();
  void* result = nullptr;
  const HastenOutcome outcome = runIfValid(entry, PyThreadState_Get(), function, nullptr,
                                           as<PyTupleObject>(arrays)->ob_item, &result, true);
  return outcome == HastenOutcome::Failed ? nullptr : boxBool(outcome == HastenOutcome::Returned);
}

PyObject* takeResult(PyObject*) {
  PyObject* result = threadState.result;
  threadState.result = nullptr;
  return result ? result : Py_NewRef(Py_None);
}

PyObject* hidePrologue(PyObject*) {
  const Ref exception(PyErr_GetHandledException());
  if (exception && newestFrame(exception) == currentFrame(PyThreadState_Get())) dropNewestFrame(exception);
  return Py_NewRef(Py_None);
}

/// Code that is pickled by value gets 0 in place of the entry, and `-0` is a miss.
PyObject* reduce(PyObject*, PyObject*) { return Py_BuildValue("O(i)", &PyLong_Type, 0); }

PyTypeObject* entryType() {
  static PyMethodDef methods[] = {
      {"__reduce__", reduce, METH_NOARGS, nullptr}, {"run_loop", runUfuncLoop, METH_VARARGS, nullptr}, {}};
  if (!entryTypeObject) {
    PyType_Slot slots[] = {{Py_nb_negative, reinterpret_cast<void*>(enter)},
                           {Py_nb_positive, reinterpret_cast<void*>(takeResult)},
                           {Py_nb_invert, reinterpret_cast<void*>(hidePrologue)},
                           {Py_nb_matrix_multiply, reinterpret_cast<void*>(sealClass)},
                           {Py_tp_methods, methods},
                           {Py_tp_getset, attributesForDynamo()},
                           {}};
    PyType_Spec spec = {"hasten.Entry", sizeof(EntryObject), 0,
                        Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    entryTypeObject = PyType_FromSpec(&spec);
  }
  return as<PyTypeObject>(entryTypeObject);
}

bool isTooDeep(const HastenThread& thread, int64_t depth) {
  return depth > *thread.recursionLimit || threadState.deepStack.isNearlyFull() ||
         (threadState.fiber && threadState.fiber->isNearlyFull()) ||
         (duty && !threadState.nesting &&
          reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < duty->stackFloor);
}

bool isInCell(Frame* frame, int64_t parameter) {
  return PyBytes_AS_STRING(frameCode(frame)->co_localspluskinds)[parameter] & CO_FAST_CELL;
}

} // namespace

// Asking the dynamic linker for a thread's variable takes a good part of a short call.
ThreadState* hasten::runtime::stateOf(const PyThreadState* python) {
  if constexpr (kFreeThreaded) return &threadState;
  // The GIL guards these, and no later thread has the same id.
  static uint64_t lastId;
  static ThreadState* lastState;
  if (lastId != python->id) [[unlikely]] {
    lastId = python->id;
    lastState = &threadState;
  }
  return lastState;
}

PyObject* hasten::runtime::makeEntry(int64_t index, PyCodeObject* code) {
  PyTypeObject* type = entryType();
  EntryObject* entry = type ? PyObject_New(EntryObject, type) : nullptr;
  if (!entry) return nullptr;
  PyObject* row = PyTuple_GET_ITEM(program.entries, index);
  entry->native = hasten_program.entries[index];
  entry->module = intItem(row, 0);
  entry->isModuleBody = intItem(row, 1) != 0;
  entry->isCoroutine = (code->co_flags & CO_COROUTINE) != 0;
  entry->ufuncOperands = intItem(row, 2);
  new (&entry->shortcut) Shortcut(code);
  return &entry->base;
}

PyObject* hasten::runtime::peekInFrame(Frame* frame, int64_t parameter) {
  PyObject* local = frameLocal(frame, parameter);
  return isInCell(frame, parameter) ? cellContent(local) : newReference(local);
}

void hasten_drop_argument(HastenThread* thread, int64_t index) {
  auto* frame = static_cast<Frame*>(thread->frame);
  if (!frame) return;
  isInCell(frame, index) ? hasten_op_write_cell(frameLocal(frame, index), Py_None)
                         : clearFrameLocal(frame, index);
}

PyObject* hasten_current_function(HastenThread* thread) {
  return Py_NewRef(static_cast<EntryCall*>(thread)->function);
}

int32_t hasten_poll(int64_t site) {
  // A lower round of a parallel loop has raised the exception that counts.
  if (duty && duty->isStopped()) return PyErr_SetNone(PyExc_GeneratorExit), -1;
  settleTrail();
  const StandIn interrupted(site);
  releaseReturned();
  if (PyErr_CheckSignals() < 0) return -1;
  // Every function starts by doing all that the interpreter has been asked to.
  static PyObject* identity;
  return Ref(interpret(identity, {}, {Py_None})) ? 0 : -1;
}

int32_t hasten_check_depth(HastenThread* thread, int64_t depth) {
  if (isTooDeep(*thread, depth)) {
    if (depth <= *thread->recursionLimit && !duty && threadState.deepStack.isCramped())
      return PyErr_NoMemory(), -1;
    return fail(PyExc_RecursionError, "maximum recursion depth exceeded");
  }
  return *thread->interrupt & thread->interruptMask ? hasten_poll(-1) : 0;
}

int32_t hasten_check_depth_and_release(HastenThread* thread, int64_t depth) {
  if (isTooDeep(*thread, depth)) {
    host::holdGil();
    return hasten_check_depth(thread, depth);
  }
  return *thread->watched & thread->interruptMask ? hasten_poll_and_release(thread, -1) : 0;
}

void hasten_count_exit() {
  host::holdGil();
  count(worker().counts.guardExits);
}

bool hasten_stress_tick(int64_t period) {
  static HASTEN_PER_THREAD int64_t ticks;
  if (++ticks < period) return true;
  ticks = 0;
  return false;
}
