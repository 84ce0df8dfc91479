// The state of this artifact's program, from hasten_open on. All threads share it: see worker.h for the rest.
#pragma once

#include "runtime/cpython/builtins.h"

namespace hasten::runtime {

/// The fields of a site in the payload.
enum SiteField {
  kSiteModule,
  kSiteName,
  kSiteLine,
  kSiteColumn,
  kSiteEndLine,
  kSiteEndColumn,
  kSiteError,
  kSiteMessage,
  kSiteFirstLine,
  kSiteQualifiedName
};

struct Program {
  /// Parts of the payload, as runtime/abi.h describes them. They are never freed.
  PyObject* modules = nullptr;
  PyObject* late = nullptr;
  PyObject* sites = nullptr;
  PyObject* entries = nullptr;
  /// Null unless this is a library.
  PyObject* bindings = nullptr;
  int64_t constantCount = 0;

  /// The dict of each module, or null until its body starts. See holdUntilExit.
  PyObject** globals = nullptr;
  /// The code that stands for each site in tracebacks, or null until it is needed.
  PyObject** stubs = nullptr;

  Assumptions assumptions;
  /// Set once the modules' state is not what native code would take it for.
  bool abandoned = false;
};

extern Program program;

/// Keeps the object alive until the interpreter starts to shut down, which does not delay its finalizer.
/// False if that point has passed, or memory has run out.
bool holdUntilExit(PyObject* object);

/// Fills the module's Globals constants.
void recordGlobals(int64_t module, PyObject* globals);

/// Code that is never run and has only the site's position.
PyObject* makeSiteCode(PyObject* site, int flags);

/// The object that replaces the placeholder in the prologue of this code.
PyObject* makeEntry(int64_t index, PyCodeObject* code);

} // namespace hasten::runtime
