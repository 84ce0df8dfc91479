#include "driver/traceless.h"

namespace hasten::driver {
namespace {

py::Object copyOf(const char* name) { return py::Object::own(PyDict_Copy(py::sys(name).get())); }

void dropNewKeys(const char* name, const py::Object& before) {
  const py::Object now = py::sys(name);
  for (const py::Object& key : now.items())
    if (PyDict_Contains(before.get(), key.get()) == 0) py::check(PyDict_DelItem(now.get(), key.get()));
}

/// The interpreter remembers the list of filters that it last consulted, and goes on using it once
/// `warnings` is gone. That may be a temporary list, so have it consult the real one.
void reinstateWarningFilters() {
  if (!py::importedModule("warnings")) return;
  const py::Object filters = py::import("warnings").attr("filters");
  const py::Object ignoreAll =
      py::Object::own(Py_BuildValue("sOOOi", "ignore", Py_None, PyExc_Warning, Py_None, 0));
  py::check(PyList_Insert(filters.get(), 0, ignoreAll.get()));
  py::check(PyErr_WarnExplicit(PyExc_Warning, "", "", 0, "", nullptr));
  py::check(PySequence_DelItem(filters.get(), 0));
}

} // namespace

Traceless::Traceless()
    : modules_(copyOf("modules")), importers_(copyOf("path_importer_cache")),
      recursionLimit_(Py_GetRecursionLimit()) {
  // Python would only note a Ctrl-C, and raise it after the compiler had finished or in the middle of it.
  sigaction(SIGINT, nullptr, &onInterrupt_);
  if (onInterrupt_.sa_handler != SIG_IGN) std::signal(SIGINT, SIG_DFL);
}

Traceless::~Traceless() {
  sigaction(SIGINT, &onInterrupt_, nullptr);
  Py_SetRecursionLimit(recursionLimit_);
  PyErr_Clear();
  try {
    reinstateWarningFilters();
    dropNewKeys("modules", modules_);
    dropNewKeys("path_importer_cache", importers_);
  } catch (const py::Error& error) {
    PySys_FormatStderr("hasten: cannot restore the interpreter after compiling: %s\n", error.what());
  }
}

} // namespace hasten::driver
