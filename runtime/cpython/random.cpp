#include "runtime/common/random.h"

using namespace hasten::runtime;

double hasten_random_gauss(PyObject* generator) {
  static Name spareName("gauss_next");
  const Ref spare(PyObject_GetAttr(generator, spareName));
  if (!spare) return -1;
  if (spare != Py_None)
    return PyObject_SetAttr(generator, spareName, Py_None) < 0 ? -1 : PyFloat_AsDouble(spare);
  double next;
  const double first = drawNormalPair(generator, next);
  const Ref second(PyFloat_FromDouble(next));
  return second && PyObject_SetAttr(generator, spareName, second) == 0 ? first : -1;
}
