// Builtin constants: finding the genuine objects, and noticing when one is rebound.
#pragma once

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

/// The standard module or member named as in "math" or "builtins.len". Null, with no exception, if it is
/// missing or something else has taken its place.
PyObject* findGenuineBuiltin(PyObject* dottedName);

/// What the interpreter itself put in `builtins` under that name, borrowed, or null.
PyObject* originalBuiltin(PyObject* name);

/// The members of standard modules that native code has bound early.
class Assumptions {
public:
  /// False on an error.
  bool add(PyObject* dottedName, PyObject* genuine);
  bool hold() { return watch_.mayHaveChanged() ? recheck() : hold_; }

private:
  bool recheck();

  /// A list of (module dict, name, genuine object).
  PyObject* bindings_ = nullptr;
  DictWatch watch_;
  bool hold_ = true;
};

} // namespace hasten::runtime
