// Native functions have no frames, so an exception that passes through one is given a frame that never ran:
// its code has only a position, and it holds the objects that the function's variables did.
#include "runtime/cpython/program.h"

#include "runtime/core/host.h"
#include "runtime/core/shortage.h"
#include "runtime/cpython/bytecode.h"
#include "runtime/cpython/namespaces.h"
#include "runtime/cpython/objects.h"
#include "runtime/cpython/trail.h"
#include "runtime/cpython/worker.h"

#include <algorithm>
#include <utility>

using namespace hasten::runtime;

namespace {

/// No compiled source has a class for its constant.
bool isStub(PyCodeObject* code) {
  return PyTuple_GET_SIZE(code->co_consts) == 1 && PyTuple_GET_ITEM(code->co_consts, 0) == PyExc_SystemError;
}

/// The messages of NameError have the variable in the first pair of quotes.
PyObject* quotedName(PyObject* message) {
  const Py_ssize_t length = PyUnicode_GET_LENGTH(message);
  const Py_ssize_t open = PyUnicode_FindChar(message, '\'', 0, length, 1);
  const Py_ssize_t close = PyUnicode_FindChar(message, '\'', open + 1, length, 1);
  return close < 0 ? Py_NewRef(Py_None) : PyUnicode_Substring(message, open + 1, close);
}

void raiseSiteError(PyObject* className, PyObject* message) {
  // Neither ever dies, and a loop mostly raises one class.
  static HASTEN_PER_THREAD PyObject *lastName, *lastType;
  if (std::exchange(lastName, className) != className) lastType = originalBuiltin(className);
  PyObject* type = lastType;
  if (!type) {
    PyErr_Format(PyExc_SystemError, "hasten: %R is not a builtin exception", className);
  } else if (type != PyExc_NameError || message == Py_None) {
    hasten_raise_builtin(type, message);
  } else if (const Ref name(quotedName(message)); name) {
    raiseNameError(message, name);
  }
}

PyObject* makeFrame(int64_t siteIndex) {
  PyObject* site = PyTuple_GET_ITEM(program.sites, siteIndex);
  PyObject* stub = observe(program.stubs[siteIndex]);
  if (!stub && !(stub = makeSiteCode(site, CO_OPTIMIZED | CO_NEWLOCALS))) return nullptr;
  publish(program.stubs[siteIndex], stub);
  PyObject* recorded = program.globals[intItem(site, kSiteModule)];
  const Ref globals(recorded ? Py_NewRef(recorded) : PyDict_New());
  if (!globals) return nullptr;
  return reinterpret_cast<PyObject*>(
      PyFrame_New(PyThreadState_Get(), as<PyCodeObject>(stub), globals, nullptr));
}

/// With no memory for the entry, the exception goes on without it.
void addEntry(PyObject* exception, int64_t site) {
  const Ref frame(makeFrame(site));
  restoreException(Py_NewRef(exception));
  if (frame) PyTraceBack_Here(as<PyFrameObject>(frame));
  Py_XDECREF(takeException());
}

/// An object that takes over the pin's reference. Null for an empty pin, and when memory runs out.
PyObject* adoptPin(uintptr_t& pin) {
  PyObject* owner = reinterpret_cast<PyObject*>(pin);
  if (pin & 1) {
    if (!pinnedList(pin)) return nullptr;
    owner = wrapNative(pinnedList(pin));
  }
  if (owner) pin = 0;
  return owner;
}

void movePinsToFrame(uintptr_t* pins, int64_t count, Frame* frame) {
  PyObject* kept = PyTuple_New(count + 1);
  if (!kept) return;
  // A frame releases its variables from the first on, and a tuple its items from the last.
  auto put = [&](int64_t position, PyObject* owned) {
    PyTuple_SET_ITEM(kept, count - position, owned ? owned : Py_NewRef(Py_None));
  };
  for (int64_t i = 0; i < count; ++i) put(i + 1, adoptPin(pins[i]));
  put(0, keepInFrame(frame, kept));
}

} // namespace

HASTEN_PER_THREAD Trail hasten::runtime::trail;

PyObject* hasten::runtime::makeSiteCode(PyObject* site, int flags) {
  const Ref constants(PyTuple_Pack(1, PyExc_SystemError));
  if (!constants) return nullptr;
  PyObject* file = PyTuple_GET_ITEM(PyTuple_GET_ITEM(program.modules, intItem(site, kSiteModule)), 1);
  const SourceRange range{intItem(site, kSiteLine), intItem(site, kSiteColumn), intItem(site, kSiteEndLine),
                          intItem(site, kSiteEndColumn), intItem(site, kSiteFirstLine)};
  return makeStubCode(file, PyTuple_GET_ITEM(site, kSiteName), PyTuple_GET_ITEM(site, kSiteQualifiedName),
                      range, constants, flags);
}

void hasten_traceback(int64_t site) {
  host::holdGil();
  PyObject* row = PyTuple_GET_ITEM(program.sites, site);
  if (PyObject* error = nullIfNone(PyTuple_GET_ITEM(row, kSiteError)))
    raiseSiteError(error, PyTuple_GET_ITEM(row, kSiteMessage));
  else if (const PyObject* pending = PyErr_Occurred(); !pending)
    PyErr_SetString(PyExc_SystemError, "error return without exception set");
  else if (pending == PyExc_MemoryError)
    shortage::note();

  if (!trail.exception || !isPending(trail.exception) || trail.length == Trail::kCapacity) {
    PyObject* exception = takeException();
    // A finalizer that this runs may leave a trail of its own.
    while (trail.exception) hasten_settle_traceback();
    trail.exception = Py_NewRef(exception);
    trail.length = 0;
    restoreException(exception);
  }
  trail.sites[trail.length++] = static_cast<int32_t>(site);
}

void hasten_settle_traceback() {
  host::holdGil();
  PyObject* exception = trail.exception;
  if (!exception) return;
  trail.exception = nullptr;
  if (isOnlyReference(exception) && !Py_TYPE(exception)->tp_finalize) return discardException(exception);
  // Making a frame can start the collector, and so run native code.
  const Trail passed = trail;
  PyObject* pending = takeException();
  for (int i = 0; i < passed.length; ++i) addEntry(exception, passed.sites[i]);
  Py_DECREF(exception);
  if (pending) restoreException(pending);
}

void hasten_release_pins(uintptr_t* pins, int64_t count, bool toTraceback) {
  if (std::all_of(pins, pins + count, [](uintptr_t pin) { return pin == 0; })) return;
  host::holdGil();
  if (toTraceback) settleTrail();
  if (PyObject* exception = toTraceback ? takeException() : nullptr) {
    if (Frame* frame = newestFrame(exception); frame && isStub(frameCode(frame)))
      movePinsToFrame(pins, count, frame);
    restoreException(exception);
  }
  for (int64_t i = 0; i < count; ++i)
    if (pins[i] != 0) hasten_set_pin(&pins[i], 0);
}
