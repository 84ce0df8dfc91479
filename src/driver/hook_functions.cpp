#include "driver/hook_functions.h"

#include "driver/digest.h"
#include "driver/extracted_functions.h"
#include "driver/host.h"
#include "driver/import_hook.h"
#include "driver/jit_switch.h"
#include "driver/kernel_functions.h"
#include "driver/library_order.h"
#include "driver/prebuilt.h"
#include "driver/stats.h"
#include "support/fault.h"

namespace hasten::driver {
namespace {

using py::Object;

Object orNone(const Object& value) { return value.get() ? value : py::none(); }

template <class... Items>
Object tuple(const Items&... items) {
  return Object::own(PyTuple_Pack(sizeof...(items), items.get()...));
}

Object findPpy(const Object& arguments) {
  const std::string leaf = arguments[0].toString();
  std::vector<std::string> directories;
  bool mayBePpy = false;
  for (const Object& entry : arguments[1].items()) {
    if (!PyUnicode_Check(entry.get())) continue;
    directories.push_back(entry.toString());
    const fs::path stem = fs::path(directories.back()) / leaf;
    mayBePpy = mayBePpy || isFile(stem.string() + ".ppy") || isFile(stem / "__init__.ppy");
  }
  const std::string file = mayBePpy ? locateModule(leaf, directories).file : "";
  return file.ends_with(".ppy") ? py::str(absoluteAsPython(file)) : py::none();
}

Object configuration(const Object& arguments) {
  const Project project = findProject(absoluteAsPython(arguments[0].toString()));
  return tuple(py::list(project.modules), py::list({project.sourceRoots.begin(), project.sourceRoots.end()}),
               Object::borrow(project.nativeImport ? Py_True : Py_False));
}

Object digest(const Object& arguments) {
  const std::string file = arguments[0].toString();
  return py::str(Dependency::of(file, readFile(file)).digest);
}

Object keepSource(const Object& arguments) {
  const Cache cache(findProject(fs::current_path()).cacheDirectory);
  cache.open();
  return py::str(cache.keepSource(arguments[0].toString()).native());
}

Object describe(const OrderedLibrary& library) {
  const LoadedProgram& program = library.program;
  writeStatsAtExit(program.readCounters);
  const Object digests = Object::own(PyDict_New());
  for (const Dependency& file : library.build.dependencies)
    if (!file.digest.empty())
      py::check(PyDict_SetItem(digests.get(), py::str(file.path).get(), py::str(file.digest).get()));
  const Object modules = Object::own(PyDict_New());
  for (const CompiledModule& module : program.imports) {
    const Object row = tuple(py::integer(module.index), py::str(module.source.path), module.code,
                             Object::borrow(module.warns ? Py_True : Py_False));
    py::check(PyDict_SetItem(modules.get(), py::str(module.name).get(), row.get()));
  }
  return tuple(digests, modules, orNone(program.adopt), py::utf8(library.build.reportJson));
}

Object loadLibrary(const Object& arguments) {
  const std::optional<OrderedLibrary> library = obtainLibrary(arguments[0]);
  return library ? describe(*library) : py::none();
}

Object loadPrebuilt(const Object& arguments) { return describe(loadForWorker(arguments[0].toString())); }

Object carryOut(const Object& arguments) { return carryOutOrder(arguments[0].toString()), py::none(); }

Object takeFromProgram(const Object& arguments) {
  const std::optional<CompiledModule> module =
      takeCompiledModule(arguments[0].toString(), arguments[1].toString(), arguments[2].isTrue());
  return module ? tuple(module->code, Object::borrow(module->warns ? Py_True : Py_False)) : py::none();
}

Object codeOfProgram(const Object& arguments) { return orNone(compiledCodeOf(arguments[0].toString())); }

Object note(const Object& arguments) { return printNote(arguments[0].toUtf8()), py::none(); }

Object suggestion(const Object& arguments) {
  return py::utf8(suggest(arguments[0].toUtf8(), arguments[1].toStrings()));
}

Object counters(const Object&) {
  writeStatsAtExit({});
  const std::array<long, 3> counts = readCounters();
  return tuple(py::integer(counts[0]), py::integer(counts[1]), py::integer(counts[2]));
}

Object liveBytes(const Object&) { return py::integer(measureLiveBytes()); }

/// No C++ exception may reach the interpreter.
template <Object (*Function)(const Object&)>
PyObject* fromPython(PyObject*, PyObject* arguments) {
  py::leaveInterruptsToPython();
  if (isSwitchedOn("HASTEN_QUIET")) configureConsole(ColorChoice::Auto, true);
  try {
    return Function(Object::borrow(arguments)).release();
  } catch (const py::Raised&) {
    return nullptr;
  } catch (const InternalFault& fault) {
    if (!isSwitchedOn("HASTEN_STRICT"))
      return PyErr_Format(PyExc_RuntimeError, "of a bug in Hasten: %s", fault.what());
    printError(std::string("internal fault: ") + fault.what(),
               "this is a bug in Hasten, not in your program");
    PyErr_SetObject(PyExc_SystemExit, py::integer(kExitInternalFault).get());
    return nullptr;
  } catch (const std::exception& error) {
    return PyErr_Format(PyExc_RuntimeError, "%s", error.what());
  }
}

PyMethodDef functions[] = {{"find_ppy", fromPython<findPpy>, METH_VARARGS},
                           {"configuration", fromPython<configuration>, METH_VARARGS},
                           {"digest", fromPython<digest>, METH_VARARGS},
                           {"keep_source", fromPython<keepSource>, METH_VARARGS},
                           {"load_library", fromPython<loadLibrary>, METH_VARARGS},
                           {"load_prebuilt", fromPython<loadPrebuilt>, METH_VARARGS},
                           {"carry_out_order", fromPython<carryOut>, METH_VARARGS},
                           {"take_from_program", fromPython<takeFromProgram>, METH_VARARGS},
                           {"code_of_program", fromPython<codeOfProgram>, METH_VARARGS},
                           {"note", fromPython<note>, METH_VARARGS},
                           {"suggest", fromPython<suggestion>, METH_VARARGS},
                           {"counters", fromPython<counters>, METH_VARARGS},
                           {"live_bytes", fromPython<liveBytes>, METH_VARARGS},
                           {"compile_function", fromPython<compileLiveFunction>, METH_VARARGS},
                           {"compile_kernel", fromPython<compileLiveKernel>, METH_VARARGS},
                           {"compile_kernel_file", fromPython<compileKernelFile>, METH_VARARGS},
                           {"symbolize_kernel", fromPython<symbolizeKernelAddress>, METH_VARARGS},
                           {"make_switch", makeJitSwitch, METH_O},
                           {}};

} // namespace

int addHookFunctions(PyObject* module) { return PyModule_AddFunctions(module, functions); }

} // namespace hasten::driver
