// The function's loop turns a copy of the elements into its results, in place. Where those are not simply
// numbers, strings or containers, or it raises, pandas runs its own method after all, on a function that
// replays them. So the program's function runs once for each element, and the dtype and the traceback are
// still pandas' work.
#include "columns/mapping.h"

#include "runtime/region_constants.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <tuple>

namespace hasten::columns {
namespace {

using region::Mapped;

Handle entryOf(const Handle& function) {
  if (!PyFunction_Check(function.get())) return {};
  const Handle constants = function.attribute("__code__").attribute("co_consts");
  for (Py_ssize_t i = 0; i < constants.size(); ++i)
    if (std::string_view(Py_TYPE(constants[i].get())->tp_name) == "hasten.Entry") return constants[i];
  return {};
}

/// Arrow refuses a surrogate, and that has to be raised from within pandas.
bool isEncodableString(PyObject* item) {
  if (!PyUnicode_CheckExact(item)) return false;
  if (PyUnicode_KIND(item) == PyUnicode_1BYTE_KIND) return true;
  for (Py_ssize_t i = 0; i < PyUnicode_GET_LENGTH(item); ++i)
    if (Py_UNICODE_IS_SURROGATE(PyUnicode_READ_CHAR(item, i))) return false;
  return true;
}

bool isPlainContainer(PyObject* item) {
  return PyTuple_CheckExact(item) || PyList_CheckExact(item) || PyDict_CheckExact(item);
}

struct Results {
  Handle array;
  int64_t* values = nullptr;
  std::vector<Mapped> kinds;
  Handle others;
  /// The parts of the exception that ended the loop, if one did.
  Handle errorType, error, traceback;
  size_t replayed = 0;

  PyObject* next() {
    if (errorType) return PyErr_Restore(errorType.release(), error.release(), traceback.release()), nullptr;
    if (replayed == kinds.size()) return Py_NewRef(Py_None);
    const int64_t value = values[replayed];
    switch (kinds[replayed++]) {
    case Mapped::Float: return PyFloat_FromDouble(std::bit_cast<double>(value));
    case Mapped::Int: return PyLong_FromLongLong(value);
    case Mapped::Bool: return PyBool_FromLong(value);
    case Mapped::Other: return Py_XNewRef(PyList_GetItem(others.get(), value));
    case Mapped::Pending: return Py_NewRef(Py_None);
    }
  }

  void takeException() {
    PyObject *type = nullptr, *value = nullptr, *trail = nullptr;
    PyErr_Fetch(&type, &value, &trail);
    errorType = Handle::ownOrNull(type), error = Handle::ownOrNull(value),
    traceback = Handle::ownOrNull(trail);
  }

  bool areAll(bool (*isWanted)(PyObject*)) const {
    if (std::cmp_not_equal(PyList_GET_SIZE(others.get()), kinds.size())) return false;
    PyObject** items = PySequence_Fast_ITEMS(others.get());
    return std::all_of(items, items + kinds.size(), isWanted);
  }

  /// Makes floats of ints that are among floats. Null if pandas has to decide.
  const char* settleDtype() {
    uint8_t least = UINT8_MAX, most = 0;
    for (const Mapped kind : kinds)
      least = std::min(least, static_cast<uint8_t>(kind)), most = std::max(most, static_cast<uint8_t>(kind));
    const auto lowest = static_cast<Mapped>(least), highest = static_cast<Mapped>(most);
    if (lowest == highest && lowest != Mapped::Other)
      return lowest == Mapped::Float ? "float64" : lowest == Mapped::Int ? "int64" : "bool";
    if (lowest != Mapped::Float || highest != Mapped::Int) return nullptr;
    constexpr int64_t kExact = int64_t{1} << 53;
    bool areExact = true;
    for (size_t i = 0; i < kinds.size(); ++i)
      areExact &= kinds[i] != Mapped::Int || (-kExact <= values[i] && values[i] <= kExact);
    if (!areExact) return nullptr;
    for (size_t i = 0; i < kinds.size(); ++i) {
      const int64_t keeps = -static_cast<int64_t>(kinds[i] == Mapped::Float);
      values[i] = (values[i] & keeps) | (std::bit_cast<int64_t>(static_cast<double>(values[i])) & ~keeps);
    }
    return "float64";
  }
};

/// A traceback may keep the function, so it owns the results.
Handle replayOf(Results results) {
  static PyMethodDef replay = {"replay",
                               [](PyObject* capsule, PyObject*) {
                                 return static_cast<Results*>(PyCapsule_GetPointer(capsule, nullptr))->next();
                               },
                               METH_O, nullptr};
  auto owned = std::make_unique<Results>(std::move(results));
  const Handle capsule = Handle::own(PyCapsule_New(owned.get(), nullptr, [](PyObject* dying) {
    delete static_cast<Results*>(PyCapsule_GetPointer(dying, nullptr));
  }));
  std::ignore = owned.release();
  return Handle::own(PyCFunction_New(&replay, capsule.get()));
}

} // namespace

Handle mapSeries(const Handle& glue, const Handle& series, const Handle& method, const Handle& function,
                 bool& looped) {
  const auto byPandas = [&](const Handle& mapper) {
    return Handle::own(PyObject_CallMethodOneArg(series.get(), method.get(), mapper.get()));
  };
  const Handle entry = entryOf(function);
  if (!entry) return byPandas(function);
  Results results{.array = glue.call("copy_of_elements", "(O)", series.get()),
                  .others = Handle::own(PyList_New(0))};
  if (!results.array) return byPandas(function);
  const BufferView view(results.array, PyBUF_CONTIG | PyBUF_FORMAT);
  results.values = static_cast<int64_t*>(view->buf);
  results.kinds.resize(view->len / sizeof(int64_t));
  const Handle ran = Handle::ownOrNull(PyObject_CallMethod(
      entry.get(), "run_loop", "O(NNnOO)", function.get(), PyLong_FromVoidPtr(results.values),
      PyLong_FromVoidPtr(results.kinds.data()), std::ssize(results.kinds),
      view->format[0] == 'd' ? Py_True : Py_False, results.others.get()));
  if (ran.get() == Py_False) return byPandas(function);
  looped = true;
  if (!ran)
    results.takeException();
  else if (results.areAll(isEncodableString) || results.areAll(isPlainContainer))
    return glue.call("finish_mapping", "(OOs)", series.get(), results.others.get(), "object");
  else if (const char* dtype = results.settleDtype())
    return glue.call("finish_mapping", "(OOs)", series.get(), results.array.get(), dtype);
  return byPandas(replayOf(std::move(results)));
}

} // namespace hasten::columns
