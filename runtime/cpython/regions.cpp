#include "runtime/cpython/regions.h"

#include "runtime/cpython/dynamo.h"
#include "runtime/cpython/shortcut.h"
#include "runtime/region_constants.h"

#include <marshal.h>

#include <algorithm>
#include <cstddef>
#include <ctime>
#include <structmember.h>

using namespace hasten::runtime;
namespace region = hasten::region;

namespace {

/// After this many misses in a row, each doubles the rest that follows it.
constexpr int kFreeMisses = 16;
constexpr int kMostDoublings = 12;

/// Results on their way from `-R` to `+R`. It is a stack, since a signal's handler may run between the two.
constinit thread_local PyObject* waitingResults;

PyObject* field(const RegionObject& region, region::Field which) {
  return PyTuple_GET_ITEM(region.description, which);
}

bool isForReceiver(const RegionObject& region) { return field(region, region::kNodes) == Py_None; }

bool hasLibrary(const RegionObject& region) {
  PyObject* libraries = field(region, region::kLibraries);
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(libraries); ++i)
    if (PyDict_Contains(PyImport_GetModuleDict(), PyTuple_GET_ITEM(libraries, i)) > 0) return true;
  return false;
}

/// Drops an ordinary error, which the original code will raise again if it is the program's. False for one
/// that has to get through, such as KeyboardInterrupt.
bool dropsError() {
  if (!PyErr_ExceptionMatches(PyExc_Exception)) return false;
  return PyErr_Clear(), true;
}

/// Borrowed. Null on an error that has to get through.
PyObject* evaluatorOf(RegionObject& region) {
  if (PyObject* known = observe(region.evaluator)) return known;
  if (!hasLibrary(region)) return Py_None;
  const Ref module(PyImport_Import(field(region, region::kEvaluator)));
  PyObject* made = !module ? nullptr
                   : isForReceiver(region)
                       ? PyObject_GetAttrString(module, "intercept")
                       : PyObject_CallMethod(module, "prepare", "OO", field(region, region::kNodes),
                                             field(region, region::kOutputs));
  if (!made && !dropsError()) return nullptr;
  return publish(region.evaluator, made ? made : Py_None);
}

PyObject* noteMiss(RegionObject& region) {
  const int misses =
      publish(region.misses, std::min(observe(region.misses) + 1, kFreeMisses + kMostDoublings));
  if (misses > kFreeMisses) publish(region.rests, int64_t{1} << (misses - kFreeMisses));
  return Py_NewRef(Py_NotImplemented);
}

int64_t coarseTime() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

/// A rest that counted calls would also pass by the large operands that may come next.
PyObject* noteTooSmall(RegionObject& region) {
  if (publish(region.misses, std::min(observe(region.misses) + 1, kFreeMisses)) == kFreeMisses)
    publish(region.tooSmallAt, coarseTime());
  return Py_NewRef(Py_NotImplemented);
}

/// NotImplemented for a miss.
PyObject* ask(RegionObject& region, PyObject* const* leaves, Py_ssize_t count) {
  PyThreadState* python = PyThreadState_Get();
  if (allDieUnnoticed(leaves, count) || isObserved(python) || isFinalizing(python)) return noteMiss(region);
  if (const int64_t tick = observe(region.tooSmallAt); tick != 0 && tick == coarseTime())
    return Py_NewRef(Py_NotImplemented);
  PyObject* evaluator = evaluatorOf(region);
  if (!evaluator) return nullptr;
  if (evaluator == Py_None) return noteMiss(region);
  Ref result(PyObject_Vectorcall(evaluator, leaves, count, nullptr));
  if (!result && !dropsError()) return nullptr;
  if (!result || result == Py_NotImplemented) return noteMiss(region);
  if (result == Py_None) return noteTooSmall(region);
  publish(region.misses, 0);
  return result.release();
}

/// Null if a name has no place, or has two, as a comprehension's variable may.
const int* placesIn(RegionObject& region, PyCodeObject* code) {
  if (const int* known = observe(region.places)) return known;
  // A tool that folds constants asks from a frame of its own.
  PyObject** constants = as<PyTupleObject>(code->co_consts)->ob_item;
  if (std::count(constants, constants + PyTuple_GET_SIZE(code->co_consts), &region.base) == 0) return nullptr;
  PyObject* names = field(region, region::kNames);
  auto* places = static_cast<int*>(PyMem_RawCalloc(PyTuple_GET_SIZE(names), sizeof(int)));
  for (Py_ssize_t leaf = 0; places && leaf < PyTuple_GET_SIZE(names); ++leaf) {
    PyObject* row = PyTuple_GET_ITEM(names, leaf);
    places[leaf] = -1;
    if (PyTuple_GET_ITEM(row, 1) == Py_False) continue;
    int found = 0;
    for (int i = 0; i < code->co_nlocalsplus; ++i)
      if (PyUnicode_Compare(PyTuple_GET_ITEM(code->co_localsplusnames, i), PyTuple_GET_ITEM(row, 0)) == 0)
        places[leaf] = i, ++found;
    if (found != 1) return PyMem_RawFree(places), nullptr;
  }
  return publish(region.places, places);
}

PyObject* globalOrBuiltin(Frame* frame, PyObject* name) {
  for (PyObject* names : {frame->f_globals, frame->f_builtins}) {
    if (!PyDict_CheckExact(names)) return nullptr;
    if (PyDict_Contains(names, name) <= 0) continue;
    return PyObject_GetItem(names, name);
  }
  return nullptr;
}

/// Null if it is not bound, which the original code then finds at the right moment.
PyObject* leafIn(Frame* frame, PyObject* name, int place) {
  PyCodeObject* code = frameCode(frame);
  if (place < 0)
    return (code->co_flags & CO_OPTIMIZED) || frame->f_locals == frame->f_globals
               ? globalOrBuiltin(frame, name)
               : nullptr;
  // Another tool may have moved the region to code of its own making.
  if (place >= code->co_nlocalsplus ||
      PyUnicode_Compare(PyTuple_GET_ITEM(code->co_localsplusnames, place), name) != 0)
    return nullptr;
  PyObject* local = frameLocal(frame, place);
  const bool isShared = PyBytes_AS_STRING(code->co_localspluskinds)[place] & (CO_FAST_CELL | CO_FAST_FREE);
  return local && isShared && PyCell_Check(local) ? cellContent(local) : Py_XNewRef(local);
}

PyObject* askWithFrame(RegionObject& region) {
  Frame* frame = currentFrame(PyThreadState_Get());
  const int* places = hasFrame(PyThreadState_Get()) ? placesIn(region, frameCode(frame)) : nullptr;
  if (!places) return noteMiss(region);
  PyObject* names = field(region, region::kNames);
  PyObject* leaves[region::kMostNodes];
  Py_ssize_t count = 0;
  for (; count < PyTuple_GET_SIZE(names); ++count)
    if (!(leaves[count] = leafIn(frame, PyTuple_GET_ITEM(PyTuple_GET_ITEM(names, count), 0), places[count])))
      break;
  PyErr_Clear();
  PyObject* result = count == PyTuple_GET_SIZE(names) ? ask(region, leaves, count) : noteMiss(region);
  while (count > 0) Py_DECREF(leaves[--count]);
  return result;
}

PyObject* offer(PyObject* self) {
  RegionObject& region = *as<RegionObject>(self);
  if (!isDue(region)) return boxBool(false);
  const Ref result(askWithFrame(region));
  if (!result) return nullptr;
  if (result == Py_NotImplemented) return boxBool(false);
  const Ref below(waitingResults ? waitingResults : Py_NewRef(Py_None));
  waitingResults = PyTuple_Pack(2, result.get(), below.get());
  return waitingResults ? boxBool(true) : nullptr;
}

PyObject* takeOffered(PyObject*) {
  const Ref top(waitingResults);
  if (!top) return fail(PyExc_SystemError, "hasten: no region has a result"), nullptr;
  waitingResults = Py_XNewRef(nullIfNone(PyTuple_GET_ITEM(top.get(), 1)));
  return Py_NewRef(PyTuple_GET_ITEM(top.get(), 0));
}

PyObject* callRegion(PyObject* self, PyObject* const* arguments, size_t countAndFlag, PyObject*) {
  if (PyVectorcall_NARGS(countAndFlag) != 1) return fail(PyExc_TypeError, "expected one receiver"), nullptr;
  return hasten_intercept(self, arguments[0]);
}

/// Code that is pickled by value gets 0, for which `-0` is a miss, or a function that gives its argument.
PyObject* reduceRegion(PyObject* self, PyObject*) {
  if (!isForReceiver(*as<RegionObject>(self))) return Py_BuildValue("O(i)", &PyLong_Type, 0);
  const Ref module(PyImport_ImportModule("pkgutil"));
  return module ? Py_BuildValue("N(s)", PyObject_GetAttrString(module, "resolve_name"), "_typing:_idfunc")
                : nullptr;
}

PyTypeObject* regionType() {
  static PyObject* type;
  static PyMethodDef methods[] = {{"__reduce__", reduceRegion, METH_NOARGS, nullptr}, {}};
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(RegionObject, call), READONLY, nullptr}, {}};
  if (!type) {
    PyType_Slot slots[] = {{Py_nb_negative, reinterpret_cast<void*>(offer)},
                           {Py_nb_positive, reinterpret_cast<void*>(takeOffered)},
                           {Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                           {Py_tp_methods, methods},
                           {Py_tp_getset, attributesForDynamo()},
                           {Py_tp_members, members},
                           {}};
    PyType_Spec spec = {
        "hasten.plugins.Region", sizeof(RegionObject), 0,
        Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_HAVE_VECTORCALL, slots};
    type = PyType_FromSpec(&spec);
  }
  return as<PyTypeObject>(type);
}

} // namespace

PyObject* hasten::runtime::makeRegion(PyObject* constant) {
  const auto skipped = static_cast<Py_ssize_t>(region::kPrefix.size());
  if (!PyBytes_CheckExact(constant) || PyBytes_GET_SIZE(constant) <= skipped ||
      memcmp(PyBytes_AS_STRING(constant), region::kPrefix.data(), region::kPrefix.size()) != 0)
    return nullptr;
  Ref description(PyMarshal_ReadObjectFromString(PyBytes_AS_STRING(constant) + skipped,
                                                 PyBytes_GET_SIZE(constant) - skipped));
  // The program's own bytes may start in the same way.
  if (!description || !PyTuple_CheckExact(description) ||
      PyTuple_GET_SIZE(description.get()) != region::kFieldCount)
    return PyErr_Clear(), nullptr;
  PyTypeObject* type = regionType();
  PyObject* made = type ? PyType_GenericAlloc(type, 0) : nullptr;
  if (!made) return nullptr;
  as<RegionObject>(made)->call = callRegion;
  as<RegionObject>(made)->description = description.release();
  return made;
}

PyObject* hasten_run_region(PyObject* region, PyObject* leaves) {
  return ask(*as<RegionObject>(region), as<PyTupleObject>(leaves)->ob_item, PyTuple_GET_SIZE(leaves));
}

PyObject* hasten_intercept(PyObject* region, PyObject* receiver) {
  if (!isDue(*as<RegionObject>(region))) return Py_NewRef(receiver);
  Ref standIn(ask(*as<RegionObject>(region), &receiver, 1));
  return standIn == Py_NotImplemented ? Py_NewRef(receiver) : standIn.release();
}
