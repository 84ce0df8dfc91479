#include "driver/stats.h"

#include "driver/console.h"
#include "driver/host.h"

#include <unistd.h>

namespace hasten::driver {
namespace {

/// A list that is never freed: static destructors run after the interpreter has gone.
PyObject* counterReaders = nullptr;

bool isSpawnedChild() {
  PyObject* process = py::importedModule("multiprocessing.process");
  return process && !py::Object::borrow(process).attr("parent_process")().isNone();
}

/// Ours, and those of the extensions: see `LibraryFinder` in python/hasten/_extension_loader.py.
py::Object allReaders() {
  py::Object readers = py::Object::own(PySet_New(counterReaders));
  for (const py::Object& finder : py::sys("meta_path").items())
    if (PyObject_HasAttrString(reinterpret_cast<PyObject*>(Py_TYPE(finder.get())), "hasten_counters"))
      if (const py::Object reader = finder.attr("hasten_counters"); !reader.isNone())
        py::check(PySet_Add(readers.get(), reader.get()));
  return readers;
}

/// `state` is (file, process id).
PyObject* writeStats(PyObject* state, PyObject*) {
  try {
    const py::Object fields = py::Object::borrow(state);
    // A child may have the handler too, but only a part of the counts.
    if (fields[1].toLong() != getpid() || isSpawnedChild()) Py_RETURN_NONE;
    const std::array<long, 3> counts = readCounters();
    const auto count = [&](int which) { return std::to_string(counts.at(which)); };
    writeFile(fields[0].toString(),
              "{\"native_entries\": " + count(0) + ", \"python_fallbacks\": " + count(1) +
                  ", \"guard_exits\": " + count(2) +
                  ", \"native_live_bytes\": " + std::to_string(measureLiveBytes()) + "}\n");
  } catch (const py::Raised&) {
    return nullptr;
  } catch (const std::exception& error) {
    printWarning(std::string("HASTEN_STATS: ") + error.what());
  }
  Py_RETURN_NONE;
}

PyMethodDef statsWriter{.ml_name = "write_stats", .ml_meth = writeStats, .ml_flags = METH_NOARGS};

} // namespace

std::array<long, 3> readCounters() {
  std::array<long, 3> sums{};
  for (const py::Object& reader : allReaders().items()) {
    const std::vector<py::Object> counts = reader().items();
    for (size_t i = 0; i < sums.size(); ++i) sums.at(i) += counts.at(i).toLong();
  }
  return sums;
}

long measureLiveBytes() {
  long sum = 0;
  for (const py::Object& reader : allReaders().items())
    // An extension from an earlier release has none.
    if (const py::Object measurer = reader.attr("__self__"); !measurer.isNone()) sum += measurer().toLong();
  return sum;
}

void writeStatsAtExit(const py::Object& readCounters) {
  const bool isFirst = counterReaders == nullptr;
  if (isFirst) counterReaders = py::list({}).release();
  if (readCounters.get()) py::check(PyList_Append(counterReaders, readCounters.get()));
  const std::string file = environment("HASTEN_STATS");
  if (file.empty() || !isFirst) return;
  const py::Object state =
      py::Object::own(Py_BuildValue("Oi", py::str(absoluteAsPython(file)).get(), getpid()));
  py::callAtExit(py::Object::own(PyCFunction_New(&statsWriter, state.get())));
}

} // namespace hasten::driver
