// Builtin constants: finding the genuine objects, and noticing when one is rebound.
#pragma once

#include "runtime/cpython/ref.h"

namespace hasten::runtime {

/// The standard module or member named as in "math" or "builtins.len". Null, with no exception, if it is
/// missing or something else has taken its place.
PyObject* findGenuineBuiltin(PyObject* dottedName);

/// What the interpreter itself put in `builtins` under that name, borrowed, or null.
PyObject* originalBuiltin(PyObject* name);

/// The members of standard modules, and the globals of a library, that native code has bound early.
class Assumptions {
public:
  /// False on an error.
  bool add(PyObject* dottedName, PyObject* genuine);
  /// For a library's module that has just been given its dict.
  void addModule(int64_t module);
  bool hold() {
    if (observe(waiting_) && !bindNumpy()) [[unlikely]]
      return false;
    if (observe(waitingMembers_) && !bindMembers()) [[unlikely]]
      return false;
    const uint64_t version = watch_.version();
    const uint64_t verdict = observe(verdict_);
    return version != DictWatch::kUnknown && verdict >> 1 == version ? verdict & 1 : recheck(version);
  }

private:
  bool bind(PyObject* module, PyObject* member, PyObject* genuine);
  /// Does nothing until NumPy has been imported. False if one of its members is not genuine.
  bool bindNumpy();
  /// The same for the libraries of plugins, each member once its module has it.
  bool bindMembers();
  bool recheck(uint64_t version);

  /// The names under "numpy" that are not among the bindings yet.
  PyObject* waiting_ = nullptr;
  /// What plugin::splitMember gives for each such member, or None once it is bound.
  PyObject* waitingMembers_ = nullptr;
  /// A list of (module dict, name, genuine object).
  PyObject* bindings_ = nullptr;
  DictWatch watch_;
  /// The watch's version when they were last checked, then a bit that says whether they held.
  uint64_t verdict_ = 0;
};

} // namespace hasten::runtime
