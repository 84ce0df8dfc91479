#include "python.h"

namespace hasten::runtime {
namespace {

PyObject* require(PyObject* result) {
  if (result) return result;
  PyErr_Print();
  std::abort();
}

class Interpreter : public testing::Environment {
  void SetUp() override {
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.site_import = 0;
    config.write_bytecode = 0;
    ASSERT_FALSE(PyStatus_Exception(PyConfig_SetBytesString(&config, &config.program_name, HASTEN_PYTHON)));
    ASSERT_FALSE(PyStatus_Exception(Py_InitializeFromConfig(&config)));
    PyConfig_Clear(&config);
    execute(R"(
import builtins, math, sys
def describe(e):
    return f"raised {e!r} name={getattr(e, 'name', None)!r} cause={e.__cause__!r} context={e.__context__!r} {e.__suppress_context__}"
)");
  }
};
const auto* const kInterpreter = testing::AddGlobalTestEnvironment(new Interpreter);

} // namespace

PyObject* testGlobals() { return PyModule_GetDict(PyImport_AddModule("__main__")); }

void execute(const std::string& statements) {
  Py_DECREF(require(PyRun_String(statements.c_str(), Py_file_input, testGlobals(), testGlobals())));
}

PyObject* value(const std::string& expression) {
  return require(PyRun_String(expression.c_str(), Py_eval_input, testGlobals(), testGlobals()));
}

std::string outcome(PyObject* result) {
  const Ref owner(result), exception(takeException());
  if (!result == !exception)
    return result ? "both a result and an exception" : "neither a result nor an exception";
  const Ref text(require(result ? PyObject_Repr(result) : PyObject_CallOneArg(value("describe"), exception)));
  return PyUnicode_AsUTF8(text);
}

std::string outcome(int32_t status, PyObject* result) {
  return outcome(status < 0 ? nullptr : Py_NewRef(result));
}

std::string oracle(const std::string& statements) {
  const Ref code(require(Py_CompileString(("r = None\n" + statements).c_str(), "<oracle>", Py_file_input)));
  const Ref done(PyEval_EvalCode(code, testGlobals(), testGlobals()));
  return outcome(done ? Py_NewRef(PyDict_GetItemString(testGlobals(), "r")) : nullptr);
}

} // namespace hasten::runtime
