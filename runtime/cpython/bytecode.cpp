#include "runtime/cpython/bytecode.h"

namespace hasten::runtime {
namespace {

class Bytes {
public:
  void add(uint64_t byte) { data_[size_++] = static_cast<char>(byte); }
  size_t size() const { return size_; }
  PyObject* finish() const { return PyBytes_FromStringAndSize(data_, static_cast<Py_ssize_t>(size_)); }

  void addInstruction(Instruction instruction) {
    if (instruction.argument > 0xff) addInstruction({EXTENDED_ARG, instruction.argument >> 8});
    add(instruction.opcode);
    add(instruction.argument);
  }

  /// Six bits a byte, low ones first, with bit 6 set on all but the last.
  void addVarint(uint32_t value) {
    for (; value >= 64; value >>= 6) add(64 | (value & 63));
    add(value);
  }

private:
  char data_[160];
  size_t size_ = 0;
};

/// A location table that puts every code unit at `range`.
PyObject* makeLocations(size_t units, SourceRange range) {
  constexpr size_t kLongestRun = 8;
  Bytes table;
  // Each entry's line is relative to the last one's, with its sign in the low bit.
  int64_t lineStep = (range.line - range.firstLine) << 1;
  for (size_t run = 0; units > 0; units -= run, lineStep = 0) {
    run = Py_MIN(units, kLongestRun);
    table.add(0x80 | PY_CODE_LOCATION_INFO_LONG << 3 | (run - 1));
    for (const int64_t field : {lineStep, range.endLine - range.line, range.column + 1, range.endColumn + 1})
      table.addVarint(static_cast<uint32_t>(Py_MAX(field, 0)));
  }
  return table.finish();
}

struct CodeParts {
  Instructions instructions;
  int parameterCount = 0;
  int flags = CO_OPTIMIZED | CO_NEWLOCALS;
  PyObject* constants = nullptr;
  PyObject* names = nullptr;
  PyObject* file = nullptr;
  PyObject* name = nullptr;
  PyObject* qualifiedName = nullptr;
  SourceRange range;
};

PyObject* assemble(const CodeParts& parts) {
  static Name anonymous("<hasten>");
  static Name parameterNames[] = {Name("a"), Name("b"), Name("c")};
  PyObject* parameters[3];

  Bytes units;
  units.addInstruction({RESUME});
  for (int i = 0; i < kResumeCacheUnits; ++i) units.addInstruction({CACHE});
  for (int i = 0; i < parts.parameterCount; ++i) {
    units.addInstruction({LOAD_FAST, uint32_t(i)});
    parameters[i] = parameterNames[i];
  }
  for (const Instruction instruction : parts.instructions) units.addInstruction(instruction);
  units.addInstruction({RETURN_VALUE});

  const Ref code(units.finish());
  const Ref locations(makeLocations(units.size() / 2, parts.range));
  const Ref variables(hasten_op_make_tuple(parameters, parts.parameterCount));
  const Ref noItems(PyTuple_New(0));
  const Ref noHandlers(Bytes().finish());
  if (!code || !locations || !variables || !noItems || !noHandlers) return nullptr;
  PyObject* name = parts.name ? parts.name : anonymous;
  const int count = parts.parameterCount;
  return reinterpret_cast<PyObject*>(newCode(
      count, 0, 0, count, /*stacksize=*/count + 1, parts.flags, code,
      parts.constants ? parts.constants : noItems, parts.names ? parts.names : noItems, variables, noItems,
      noItems, parts.file ? parts.file : anonymous, name, parts.qualifiedName ? parts.qualifiedName : name,
      static_cast<int>(parts.range.firstLine), locations, noHandlers));
}

/// Calls the function as if its frame were not there.
PyObject* callHidden(PyObject* function, std::initializer_list<PyObject*> operands) {
  int& remaining = recursionRemaining(PyThreadState_Get());
  ++remaining;
  PyObject* result = PyObject_Vectorcall(function, operands.begin(), operands.size(), nullptr);
  --remaining;
  if (!result) {
    PyObject* exception = takeException();
    hideCode(exception, PyFunction_GET_CODE(function));
    restoreException(exception);
  }
  return result;
}

PyObject* makeFunction(const CodeParts& parts, PyObject* globals) {
  const Ref code(assemble(parts));
  return code ? PyFunction_New(code, globals) : nullptr;
}

PyTracebackObject* tracebackOf(PyObject* exception) {
  PyObject* traceback = as<PyBaseExceptionObject>(exception)->traceback;
  return traceback && PyTraceBack_Check(traceback) ? as<PyTracebackObject>(traceback) : nullptr;
}

} // namespace

PyObject* makeStubCode(PyObject* file, PyObject* name, PyObject* qualifiedName, SourceRange range,
                       PyObject* constants, int flags) {
  return assemble({.instructions = {{LOAD_CONST}},
                   .flags = flags,
                   .constants = constants,
                   .file = file,
                   .name = name,
                   .qualifiedName = qualifiedName,
                   .range = range});
}

PyObject* interpret(PyObject*& function, Instructions instructions, std::initializer_list<PyObject*> operands,
                    PyObject* name) {
  if (!observe(function)) {
    const Ref names(hasten_op_make_tuple(&name, name ? 1 : 0));
    const Ref globals(names ? PyDict_New() : nullptr);
    if (!globals) return nullptr;
    PyObject* made = makeFunction(
        {.instructions = instructions, .parameterCount = int(operands.size()), .names = names}, globals);
    if (!made) return nullptr;
    publish(function, made);
  }
  return callHidden(observe(function), operands);
}

PyObject* interpretInModule(Instructions instructions, PyObject* constant, PyObject* globals) {
  const Ref constants(PyTuple_Pack(1, constant));
  if (!constants) return nullptr;
  // A function whose code is not optimized has its globals for locals.
  const Ref function(
      makeFunction({.instructions = instructions, .flags = 0, .constants = constants}, globals));
  return function ? callHidden(function, {}) : nullptr;
}

Frame* newestFrame(PyObject* exception) {
  PyTracebackObject* traceback = tracebackOf(exception);
  return traceback ? traceback->tb_frame->f_frame : nullptr;
}

void dropNewestFrame(PyObject* exception) {
  PyObject* rest = Py_XNewRef(tracebackOf(exception)->tb_next);
  Py_SETREF(as<PyBaseExceptionObject>(exception)->traceback, rest);
}

void hideCode(PyObject* exception, PyObject* code) {
  if (Frame* frame = newestFrame(exception); frame && frameCode(frame) == as<PyCodeObject>(code))
    dropNewestFrame(exception);
}

} // namespace hasten::runtime
