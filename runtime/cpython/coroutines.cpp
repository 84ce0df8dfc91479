#include "runtime/cpython/coroutines.h"

#include "runtime/awaited.h"
#include "runtime/cpython/bytecode.h"
#include "runtime/cpython/gil.h"
#include "runtime/cpython/trail.h"

#include <new>

using namespace hasten::runtime;
using hasten::Awaited;

namespace {

struct Driver {
  enum class Stage : uint8_t {
    Running,
    Waiting,  ///< For its prologue to await `value`.
    Answered, ///< `value` is what that gave.
    Thrown,   ///< `value` is what that raised.
    Over,     ///< `value` is the result, or null.
  };
  PyObject base;
  Stage stage;
  HastenOutcome outcome;
  PyObject* value;
  Fiber* fiber;
  HastenEntry entry;
  EntryCall call;
  int64_t depth;
  /// How often GeneratorExit has been thrown in.
  int64_t closings;
  /// These are set from its first await on: a weak reference, its last thread, and its place in the list.
  PyObject* coroutine;
  uint64_t thread;
  Driver *older, *newer;
};
using Stage = Driver::Stage;

/// Those that have awaited, and are not over.
Driver *oldestDriver, *newestDriver;
constinit thread_local Driver* runningDriver;

void freeDriver(PyObject* self);

void unlist(Driver& driver) {
  if (!driver.coroutine) return;
  (driver.older ? driver.older->newer : oldestDriver) = driver.newer;
  (driver.newer ? driver.newer->older : newestDriver) = driver.older;
  Py_CLEAR(driver.coroutine);
}

bool enlist(Driver& driver) {
  char* coroutine = static_cast<char*>(driver.call.frame) - offsetof(PyCoroObject, cr_iframe);
  if (!(driver.coroutine = PyWeakref_NewRef(reinterpret_cast<PyObject*>(coroutine), nullptr))) return false;
  driver.older = std::exchange(newestDriver, &driver);
  (driver.older ? driver.older->newer : oldestDriver) = &driver;
  return true;
}

void runOnFiber(void* opaque) {
  Driver& driver = *static_cast<Driver*>(opaque);
  void* result = nullptr;
  driver.outcome = driver.entry.run(&driver.call, driver.depth, &result);
  if (driver.outcome == HastenOutcome::Returned)
    driver.value = result ? static_cast<PyObject*>(result) : Py_NewRef(Py_None);
  driver.stage = Stage::Over;
  driver.fiber->finish();
}

/// Up to its next await, or its end.
void proceed(Driver& driver) {
  PyThreadState* python = PyThreadState_Get();
  ThreadState& state = *stateOf(python);
  driver.thread = python->id;
  driver.call.interrupt = static_cast<const uint32_t*>(interruptWord(python));
  driver.call.watched = watchedAtEntry(driver.call.interrupt);
  const DeepStack::Excursion excursion(state.deepStack);
  Fiber* outerFiber = std::exchange(state.fiber, driver.fiber);
  Driver* outerDriver = std::exchange(runningDriver, &driver);
  ++state.nesting;
  driver.fiber->resume();
  --state.nesting;
  runningDriver = outerDriver;
  state.fiber = outerFiber;
  settleTrail();
  if (driver.stage != Stage::Over) return;
  std::exchange(driver.fiber, nullptr)->release();
  unlist(driver);
}

PyObject* goOn(PyObject* self) {
  Driver& driver = *as<Driver>(self);
  if (driver.stage != Stage::Answered && driver.stage != Stage::Thrown)
    return boxBool(driver.stage == Stage::Waiting);
  // The globals that its code has borrowed may be gone.
  if (isFinalizing(PyThreadState_Get())) {
    if (std::exchange(driver.stage, Stage::Over) == Stage::Thrown)
      return restoreException(std::exchange(driver.value, nullptr)), nullptr;
    return PyErr_Format(PyExc_RuntimeError,
                        "a compiled coroutine cannot go on while the interpreter shuts down");
  }
  proceed(driver);
  return driver.stage == Stage::Over && !driver.value ? nullptr : boxBool(driver.stage == Stage::Waiting);
}

PyObject* takeValue(PyObject* self) {
  PyObject* value = std::exchange(as<Driver>(self)->value, nullptr);
  return value ? value : Py_NewRef(Py_None);
}

void deliver(Driver& driver, Stage stage, PyObject* value) {
  driver.stage = stage;
  Py_XSETREF(driver.value, Py_NewRef(value));
}

PyObject* noteAnswer(PyObject* self, PyObject* answer) {
  // The slot is also called for `x << driver`.
  if (Py_TYPE(self)->tp_dealloc == freeDriver && as<Driver>(self)->stage == Stage::Waiting)
    deliver(*as<Driver>(self), Stage::Answered, answer);
  return Py_NewRef(Py_None);
}

PyObject* noteException(PyObject* self) {
  Driver& driver = *as<Driver>(self);
  const Ref exception(PyErr_GetHandledException());
  if (exception && newestFrame(exception) == currentFrame(PyThreadState_Get())) dropNewestFrame(exception);
  if (driver.stage == Stage::Over || !exception) return boxBool(true);
  // The prologue would run the signal's handler next, outside its `try`, and the native code would never
  // know.
  if (PyErr_CheckSignals() < 0) return deliver(driver, Stage::Thrown, Ref(takeException())), boxBool(false);
  driver.closings += PyErr_GivenExceptionMatches(exception, PyExc_GeneratorExit);
  return deliver(driver, Stage::Thrown, exception), boxBool(false);
}

// A fiber that is still suspended belongs to a coroutine that would not be closed. It is never used again.
void freeDriver(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  unlist(*as<Driver>(self));
  Py_XDECREF(as<Driver>(self)->value);
  PyObject_Free(self);
  Py_DECREF(type);
}

PyTypeObject* driverType() {
  static PyObject* type;
  if (!type) {
    PyType_Slot slots[] = {{Py_nb_negative, reinterpret_cast<void*>(goOn)},
                           {Py_nb_positive, reinterpret_cast<void*>(takeValue)},
                           {Py_nb_lshift, reinterpret_cast<void*>(noteAnswer)},
                           {Py_nb_invert, reinterpret_cast<void*>(noteException)},
                           {Py_tp_dealloc, reinterpret_cast<void*>(freeDriver)},
                           {}};
    PyType_Spec spec = {"hasten.Coroutine", sizeof(Driver), 0,
                        Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    type = PyType_FromSpec(&spec);
  }
  return as<PyTypeObject>(type);
}

/// What has to be awaited in place of a value whose `__await__` has been called.
struct Begun {
  PyObject base;
  PyObject* iterator;
};

PyObject* begunWith(PyObject* iterator) {
  static PyObject* type;
  if (!type) {
    const unaryfunc await = [](PyObject* self) { return Py_NewRef(as<Begun>(self)->iterator); };
    const destructor destroy = [](PyObject* self) {
      Py_DECREF(as<Begun>(self)->iterator);
      PyObject_Free(self);
      Py_DECREF(type);
    };
    PyType_Slot slots[] = {
        {Py_am_await, reinterpret_cast<void*>(await)}, {Py_tp_dealloc, reinterpret_cast<void*>(destroy)}, {}};
    PyType_Spec spec = {"hasten.Awaitable", sizeof(Begun), 0,
                        Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    if (!(type = PyType_FromSpec(&spec))) return nullptr;
  }
  Begun* begun = PyObject_New(Begun, as<PyTypeObject>(type));
  if (!begun) return nullptr;
  begun->iterator = Py_NewRef(iterator);
  return &begun->base;
}

/// `async with` and `async for` have their own errors for a wrong value.
PyObject* checkedAwaitable(PyObject* value, Awaited what) {
  const PyAsyncMethods* methods = Py_TYPE(value)->tp_as_async;
  if (what == Awaited::Expression || PyCoro_CheckExact(value) ||
      (methods && methods->am_await == PyObject_SelfIter))
    return Py_NewRef(value);
  static PyObject* attempts[3];
  const auto argument = static_cast<uint8_t>(what == Awaited::Next ? Awaited::Expression : what);
  if (const Ref iterator(interpret(attempts[argument], {{GET_AWAITABLE, argument}}, {value})); iterator)
    return iterator.get() == value && PyGen_CheckExact(value) ? Py_NewRef(value) : begunWith(iterator);
  if (what != Awaited::Next) return nullptr;
  const Ref cause(takeException());
  const Ref message(PyUnicode_FromFormat("'async for' received an invalid object from __anext__: %.100s",
                                         Py_TYPE(value)->tp_name));
  if (PyObject* error = causedBy(cause, PyExc_TypeError, message)) restoreException(error);
  return nullptr;
}

bool isAliveThread(uint64_t id) {
  PyThreadState* thread = PyInterpreterState_ThreadHead(PyInterpreterState_Get());
  while (thread && thread->id != id) thread = PyThreadState_Next(thread);
  return thread;
}

} // namespace

HastenOutcome hasten::runtime::startCoroutine(const HastenEntry& entry, const EntryCall& call, int64_t depth,
                                              PyObject** made) {
  PyTypeObject* type = driverType();
  Driver* driver = type ? PyObject_New(Driver, type) : nullptr;
  if (!driver) return HastenOutcome::Failed;
  new (driver) Driver{.base = PyObject(driver->base), .entry = entry, .call = call, .depth = depth};
  // That of the thread would end with it.
  driver->call.recursionLimit = &PyInterpreterState_Get()->ceval.recursion_limit;
  Ref owner(&driver->base);
  if (!(driver->fiber = Fiber::acquire(entry.deepStack, runOnFiber, driver))) return HastenOutcome::Missed;
  proceed(*driver);
  if (driver->stage == Stage::Over && driver->outcome != HastenOutcome::Returned) return driver->outcome;
  *made = owner.release();
  return HastenOutcome::Returned;
}

void hasten::runtime::closeSuspendedCoroutines() {
  while (Driver* driver = oldestDriver) {
    const Ref coroutine(PyObject_CallNoArgs(driver->coroutine));
    // A daemon thread never lets go of its own.
    const bool isDropped = driver->thread == PyThreadState_Get()->id || !isAliveThread(driver->thread);
    const Ref kept(Py_NewRef(&driver->base));
    if (coroutine && coroutine.get() != Py_None && isDropped && driver->stage == Stage::Waiting)
      PyObject_CallFinalizer(coroutine);
    unlist(*driver);
  }
}

PyObject* hasten_await(PyObject* awaitable, int64_t what) {
  Ref checked(checkedAwaitable(awaitable, Awaited(what)));
  if (!checked) return nullptr;
  Driver& driver = *runningDriver;
  if (!driver.coroutine && !enlist(driver)) return nullptr;
  deliver(driver, Stage::Waiting, checked);
  checked.reset(nullptr);
  driver.fiber->suspend();
  PyObject* value = std::exchange(driver.value, nullptr);
  if (std::exchange(driver.stage, Stage::Running) == Stage::Answered) return value;
  return restoreException(value), nullptr;
}

int64_t hasten_closings() { return runningDriver->closings; }

int32_t hasten_go_on_closing(int64_t closings) {
  return runningDriver->closings == closings ? 0 : (PyErr_SetNone(PyExc_GeneratorExit), -1);
}

PyObject* hasten_async_iterator_of(PyObject* source) {
  static PyObject* function;
  return interpret(function, {{GET_AITER}}, {source});
}

PyObject* hasten_checked_async_iterator(PyObject* iterator) {
  if (PyAIter_Check(iterator)) return Py_NewRef(iterator);
  return PyErr_Format(
      PyExc_TypeError,
      "'async for' received an object from __aiter__ that does not implement __anext__: %.100s",
      Py_TYPE(iterator)->tp_name);
}

PyObject* hasten_next_awaitable(PyObject* iterator) {
  if (PyAIter_Check(iterator)) return Py_TYPE(iterator)->tp_as_async->am_anext(iterator);
  return PyErr_Format(PyExc_TypeError, "'async for' requires an iterator with __anext__ method, got %.100s",
                      Py_TYPE(iterator)->tp_name);
}

bool hasten_is_key(PyObject* table, int64_t key) {
  const Ref number(PyLong_FromLongLong(key));
  return number ? PyDict_Contains(table, number) == 1 : (PyErr_Clear(), false);
}
