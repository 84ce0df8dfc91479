#include "driver/stats.h"

#include "driver/console.h"
#include "driver/host.h"
#include "driver/traceless.h"

#include <unistd.h>

namespace hasten::driver {
namespace {

/// `state` is (file, process id, readCounters or None).
PyObject* writeStats(PyObject* state, PyObject*) {
  try {
    const py::Object fields = py::Object::borrow(state);
    // A forked child has the handler too, but only a part of the counts.
    if (fields[1].toLong() != getpid()) Py_RETURN_NONE;
    const py::Object counters = fields[2].isNone() ? py::none() : fields[2]();
    const auto count = [&](int which) {
      return std::to_string(counters.isNone() ? 0 : counters[which].toLong());
    };
    writeFile(fields[0].toString(), "{\"native_entries\": " + count(0) + ", \"python_fallbacks\": " +
                                        count(1) + ", \"guard_exits\": " + count(2) + "}\n");
  } catch (const std::exception& error) {
    printWarning(std::string("HASTEN_STATS: ") + error.what());
  }
  Py_RETURN_NONE;
}

PyMethodDef definition{.ml_name = "write_stats", .ml_meth = writeStats, .ml_flags = METH_NOARGS};

} // namespace

void writeStatsAtExit(const py::Object& readCounters) {
  const std::string file = environment("HASTEN_STATS");
  if (file.empty()) return;
  const Traceless traceless;
  const py::Object state =
      py::Object::own(Py_BuildValue("OiO", py::str(absoluteAsPython(file)).get(), getpid(),
                                    readCounters.get() ? readCounters.get() : Py_None));
  // The first handler to be registered is the last to run.
  py::import("atexit").attr("register")(py::Object::own(PyCFunction_New(&definition, state.get())));
}

} // namespace hasten::driver
