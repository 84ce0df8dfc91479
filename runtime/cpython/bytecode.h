// Tiny code objects. Some stand for native frames in tracebacks. Others have the interpreter itself carry out
// an instruction whose C code it does not export, which gives each release's own behaviour and messages.
#pragma once

#include "runtime/cpython/ref.h"

#include <initializer_list>

namespace hasten::runtime {

/// At most 12 instructions, none with an inline cache. They leave one value, which is returned.
using Instructions = std::initializer_list<Instruction>;

/// As in `co_positions`. A negative column is unknown.
struct SourceRange {
  int64_t line = 1;
  int64_t column = -1;
  int64_t endLine = 1;
  int64_t endColumn = -1;
  /// `co_firstlineno`, which is at most `line`.
  int64_t firstLine = 1;
};

/// Code that is all at `range`, with no locals and one stack slot. `constants` is a tuple that is not empty.
PyObject* makeStubCode(PyObject* file, PyObject* name, PyObject* qualifiedName, SourceRange range,
                       PyObject* constants, int flags);

/// Runs the instructions with the operands on the stack. `function` starts as null and caches the work of
/// assembling them; `name`, if given, is name 0. The frame is left out of a traceback.
PyObject* interpret(PyObject*& function, Instructions instructions, std::initializer_list<PyObject*> operands,
                    PyObject* name = nullptr);

/// Runs the instructions as the body of the module with those globals. Constant 0 is `constant`.
PyObject* interpretInModule(Instructions instructions, PyObject* constant, PyObject* globals);

/// The frame of the exception's newest traceback entry, or null.
Frame* newestFrame(PyObject* exception);
void dropNewestFrame(PyObject* exception);
/// Drops that entry if it belongs to `code`.
void hideCode(PyObject* exception, PyObject* code);

} // namespace hasten::runtime
