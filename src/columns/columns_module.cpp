// hasten._columns: what the pandas and PyArrow plugins do in C++.
#include "columns/evaluation.h"
#include "columns/mapping.h"
#include "driver/module_slots.h"

#include <atomic>

namespace hasten::columns {
namespace {

constinit std::atomic<long long> fusedCount, mappedCount;

PyObject* evaluate(PyObject*, PyObject* const* arguments, Py_ssize_t count) {
  if (count < 2 || !PyTuple_Check(arguments[1]))
    return PyErr_Format(PyExc_TypeError, "evaluate() takes the glue, a tuple of nodes, and the leaves");
  return answerOf([&] {
    Handle result = evaluateRegion(Handle::borrow(arguments[0]), Handle::borrow(arguments[1]),
                                   {arguments + 2, arguments + count});
    if (result) ++fusedCount;
    return result;
  });
}

PyObject* mapOver(PyObject*, PyObject* const* arguments, Py_ssize_t count) {
  if (count != 4) return PyErr_Format(PyExc_TypeError, "map_series() takes 4 arguments");
  bool looped = false;
  PyObject* result = answerOf([&] {
    return mapSeries(Handle::borrow(arguments[0]), Handle::borrow(arguments[1]), Handle::borrow(arguments[2]),
                     Handle::borrow(arguments[3]), looped);
  });
  mappedCount += looped;
  return result;
}

PyObject* counts(PyObject*, PyObject*) { return Py_BuildValue("LL", fusedCount.load(), mappedCount.load()); }

PyMethodDef methods[] = {
    {"evaluate", reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(evaluate)), METH_FASTCALL, nullptr},
    {"map_series", reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(mapOver)), METH_FASTCALL, nullptr},
    {"counts", counts, METH_NOARGS, nullptr},
    {}};

auto slots = driver::moduleSlots([](PyObject*) { return 0; });
PyModuleDef definition{.m_base = PyModuleDef_HEAD_INIT,
                       .m_name = "hasten._columns",
                       .m_methods = methods,
                       .m_slots = slots.data()};

} // namespace
} // namespace hasten::columns

PyMODINIT_FUNC PyInit__columns() { return PyModuleDef_Init(&hasten::columns::definition); }
