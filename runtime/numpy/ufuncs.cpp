// Makes a numpy.ufunc whose loop is a Python callable.
#include "runtime/numpy/api.h"

#include "runtime/services.h"

#include <cfenv>

namespace hasten::services {
namespace {

using namespace numpy;
using runtime::Ref;

constexpr int kMostOperands = 32;

/// A ufunc's tables, for its one loop.
struct Recipe {
  Loop::Function function;
  void* data;
  PyObject* loop;
  int inputCount, operandCount;
  char dtypes[kMostOperands];
  /// For each operand, which of the ufunc's dimensions its core ones are.
  int ranks[kMostOperands];
  char dimensions[kMostOperands][kMostDimensions];
};

/// An array of each operand. Its first axis is the one to loop over, and the others are its core.
PyObject* viewsOf(const Recipe& recipe, char** data, const Py_ssize_t* sizes, const Py_ssize_t* steps) {
  Ref views(PyTuple_New(recipe.operandCount));
  const Py_ssize_t* coreStep = steps + recipe.operandCount;
  for (int operand = 0; views && operand < recipe.operandCount; ++operand) {
    Axes axes{recipe.ranks[operand] + 1, {sizes[0]}, {steps[operand]}};
    for (int axis = 1; axis < axes.rank; ++axis) {
      axes.shape[axis] = sizes[1 + recipe.dimensions[operand][axis - 1]];
      axes.strides[axis] = *coreStep++;
    }
    PyObject* view =
        newView(Py_None, recipe.dtypes[operand], axes, data[operand], operand >= recipe.inputCount);
    if (!view) return nullptr;
    PyTuple_SET_ITEM(views.get(), operand, view);
  }
  return views.release();
}

void callLoop(const Recipe& recipe, char** data, const Py_ssize_t* sizes, const Py_ssize_t* steps) {
  const Ref views(viewsOf(recipe, data, sizes, steps));
  if (!views) return;
  Py_XDECREF(PyObject_CallOneArg(recipe.loop, views));
  // A traceback may keep a view for longer than its memory lasts.
  for (int operand = 0; operand < recipe.operandCount; ++operand)
    as<ArrayObject>(PyTuple_GET_ITEM(views.get(), operand))->shape[0] = 0;
}

/// NumPy looks for an exception only after the last call.
void runLoop(char** data, const Py_ssize_t* sizes, const Py_ssize_t* steps, void* recipe) {
  const PyGILState_STATE state = PyGILState_Ensure();
  if (!PyErr_Occurred()) callLoop(*static_cast<Recipe*>(recipe), data, sizes, steps);
  PyGILState_Release(state);
  // Python's arithmetic gives no warnings, and NumPy's within the loop has given its own.
  if (fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT)) feclearexcept(FE_ALL_EXCEPT);
}

bool readOperands(Recipe& recipe, PyObject* operands) {
  if (PyTuple_GET_SIZE(operands) > kMostOperands)
    return runtime::fail(PyExc_ValueError, "too many operands"), false;
  recipe.operandCount = static_cast<int>(PyTuple_GET_SIZE(operands));
  for (int operand = 0; operand < recipe.operandCount; ++operand) {
    const char *name, *dimensions;
    Py_ssize_t rank;
    if (!PyArg_ParseTuple(PyTuple_GET_ITEM(operands, operand), "sy#", &name, &dimensions, &rank))
      return false;
    if (!dtypeNamed(name) || rank >= kMostDimensions)
      return runtime::fail(PyExc_ValueError, "a ufunc cannot take %zd dimensions of %s", rank, name), false;
    recipe.dtypes[operand] = static_cast<char>(dtypeNamed(name)->number);
    recipe.ranks[operand] = static_cast<int>(rank);
    memcpy(recipe.dimensions[operand], dimensions, rank);
  }
  return true;
}

PyObject* newUfunc(Recipe& recipe, const char* name, const char* doc, const char* layout) {
  constexpr int kFromLoopsAndLayout = 31, kNoIdentity = -1;
  const Ref capsule(load() ? PyObject_GetAttrString(coreModule(), "_UFUNC_API") : nullptr);
  auto** table = static_cast<void**>(capsule ? PyCapsule_GetPointer(capsule, nullptr) : nullptr);
  using Make = PyObject* (*)(Loop::Function*, void**, char*, int, int, int, int, const char*, const char*,
                             int, const char*);
  if (!table) return nullptr;
  return reinterpret_cast<Make>(table[kFromLoopsAndLayout])(
      &recipe.function, &recipe.data, recipe.dtypes, 1, recipe.inputCount,
      recipe.operandCount - recipe.inputCount, kNoIdentity, name, doc, 0, layout);
}

} // namespace

PyObject* makeUfunc(PyObject*, PyObject* arguments) {
  auto* recipe = static_cast<Recipe*>(PyMem_RawCalloc(1, sizeof(Recipe)));
  if (!recipe) return PyErr_NoMemory();
  *recipe = {runLoop, recipe};
  const char *name, *doc, *layout;
  PyObject* operands;
  const bool isRead = PyArg_ParseTuple(arguments, "szzO!iO", &name, &doc, &layout, &PyTuple_Type, &operands,
                                       &recipe->inputCount, &recipe->loop) &&
                      readOperands(*recipe, operands);
  PyObject* made = isRead ? newUfunc(*recipe, name, doc, layout) : nullptr;
  if (!made) return PyMem_RawFree(recipe), nullptr;
  as<UfuncObject>(made)->memory = recipe;
  as<UfuncObject>(made)->owned = Py_NewRef(arguments);
  if (!PyObject_GC_IsTracked(made)) PyObject_GC_Track(made);
  return made;
}

} // namespace hasten::services
