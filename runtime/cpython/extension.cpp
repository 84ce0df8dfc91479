// What makes an artifact an extension module. The linker exports hasten_init_extension as each `PyInit_NAME`,
// and makes every symbol of CPython weak, so that any interpreter gets as far as being told that it is the
// wrong one. The importing itself is done by python/hasten/_extension_loader.py.
//
// The payload of an extension ends with a *shipment* and its size in 8 bytes. The shipment is
// `marshal.dumps((the loader's code, the description that its create_module takes))`.
#include "runtime/cpython/program.h"

#include "runtime/core/processor.h"
#include "runtime/cpython/relocation.h"
#include "runtime/services.h"

#include <marshal.h>

#include <atomic>
#include <link.h>
#include <unistd.h>
#include <utility>

using namespace hasten::runtime;

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker defines it.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[];

namespace {

/// Uses only functions that every CPython 3 has, and no macro that reads an object.
bool checkInterpreter() {
  const char* version = Py_GetVersion();
  constexpr char kBuiltFor[] = Py_STRINGIFY(PY_MAJOR_VERSION) "." Py_STRINGIFY(PY_MINOR_VERSION) ".";
  PyObject* flags = PySys_GetObject("abiflags");
  const char* flagsText = flags ? PyUnicode_AsUTF8(flags) : "";
  if (!flagsText) return false;
  const bool freeThreaded = strchr(flagsText, 't') != nullptr;
  if (strncmp(version, kBuiltFor, sizeof kBuiltFor - 1) == 0 && freeThreaded == kFreeThreaded) return true;

  char running[16] = {};
  for (size_t i = 0, dots = 0; i + 1 < sizeof running && version[i] != '\0'; ++i) {
    if (version[i] == '.' && ++dots == 2) break;
    running[i] = version[i];
  }
  const auto kind = [](bool isFreeThreaded) { return isFreeThreaded ? "free-threaded " : ""; };
  PyErr_Format(PyExc_ImportError, "Hasten compiled this module for %sPython %d.%d, but this is %sPython %s",
               kind(kFreeThreaded), PY_MAJOR_VERSION, PY_MINOR_VERSION, kind(freeThreaded), running);
  return false;
}

/// A weak symbol of CPython that this interpreter lacks, as an earlier patch release may. Otherwise null.
const char* findMissingSymbol() {
  const auto base = reinterpret_cast<uintptr_t>(__ehdr_start);
  const auto valueOf = [](int64_t tag) -> uintptr_t {
    for (const ElfW(Dyn)* entry = _DYNAMIC; entry->d_tag != DT_NULL; ++entry)
      if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
  };
  // Whether the dynamic linker has added the base to these depends on the platform.
  const auto addressOf = [&](int64_t tag) {
    return valueOf(tag) < base ? base + valueOf(tag) : valueOf(tag);
  };
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(addressOf(DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(addressOf(DT_STRTAB));
  for (const auto& [start, size] : {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)}) {
    const auto* relocations = reinterpret_cast<const ElfW(Rela)*>(addressOf(start));
    for (size_t i = 0; i < valueOf(size) / sizeof *relocations; ++i) {
      const char* name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
      const bool isPythons = strncmp(name, "Py", 2) == 0 || strncmp(name, "_Py", 3) == 0;
      if (isPythons && !*reinterpret_cast<void* const*>(base + relocations[i].r_offset)) return name;
    }
  }
  return nullptr;
}

/// The runtime reads the interpreter's private state, which a patch release is free to rearrange.
bool knowsInterpreterLayout() {
  const Ref builtins(PyImport_ImportModule("builtins")), sys(PyImport_ImportModule("sys"));
  const PyInterpreterState* state = PyInterpreterState_Get();
  return builtins && sys && state->builtins == PyModule_GetDict(builtins) &&
         state->sysdict == PyModule_GetDict(sys);
}

/// Two threads can import two packages of one library at once, and opening it imports modules.
PyObject* openOnce() {
  static std::atomic<unsigned long> opener;
  const unsigned long self = PyThread_get_thread_ident();
  for (unsigned long other = 0; !opener.compare_exchange_strong(other, self); other = 0) {
    if (other == self) return Py_NewRef(Py_None);
    PyThreadState* saved = PyEval_SaveThread();
    usleep(100);
    PyEval_RestoreThread(saved);
  }
  auto* opened = static_cast<PyObject*>(hasten_open());
  opener = 0;
  return opened;
}

/// What hasten_open gives, with each module moved to `files[name]`.
PyObject* openArtifact(PyObject*, PyObject* files) {
  // The program's state is static, so it belongs to the first main interpreter.
  static enum : uint8_t { kUnused, kInUse, kFinalized } state;
  if (PyInterpreterState_Get() != PyInterpreterState_Main() || state == kFinalized ||
      !knowsInterpreterLayout())
    return PyErr_Occurred() ? nullptr : Py_NewRef(Py_None);
  // The table of these is small. If it is full, a host that starts Python twice has other problems.
  if (std::exchange(state, kInUse) == kUnused) Py_AtExit([] { state = kFinalized; });

  Ref opened(openOnce());
  if (!opened || opened == Py_None) return opened.release();
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(program.modules); ++i) {
    PyObject* row = PyTuple_GET_ITEM(program.modules, i);
    if (PyTuple_GET_ITEM(row, 2) == Py_None) continue;
    const Ref file(PyObject_GetItem(files, PyTuple_GET_ITEM(row, 0)));
    if (!file || !relocateModule(row, file)) return nullptr;
  }
  return opened.release();
}

PyObject* listProcessorFeatures(PyObject*, PyObject*) {
  Ref names(PyList_New(0));
  forEachProcessorFeature([&](const char* feature) {
    const Ref name(names ? PyUnicode_FromString(feature) : nullptr);
    if (!name || PyList_Append(names, name) < 0) names.reset(nullptr);
  });
  return names.release();
}

PyObject* readShipment() {
  int64_t size = 0;
  const char* end = hasten_program.payload + hasten_program.payloadSize - sizeof size;
  memcpy(&size, end, sizeof size);
  return PyMarshal_ReadObjectFromString(end - size, size);
}

PyObject* createModule(PyObject* spec, PyModuleDef*) {
  static PyMethodDef functions[] = {{"open_artifact", openArtifact, METH_O, nullptr},
                                    {"processor_features", listProcessorFeatures, METH_NOARGS, nullptr},
                                    {"make_ufunc", hasten::services::makeUfunc, METH_VARARGS, nullptr},
                                    {"swap_bytes", hasten::services::swapBytes, METH_VARARGS, nullptr},
                                    {}};
  const Ref shipment(readShipment());
  const Ref loader(shipment ? PyModule_New("hasten._extension_loader") : nullptr);
  if (!loader || PyModule_AddFunctions(loader, functions) < 0 ||
      PyModule_AddObjectRef(loader, "__builtins__", PyEval_GetBuiltins()) < 0)
    return nullptr;
  PyObject* globals = PyModule_GetDict(loader);
  if (!Ref(PyEval_EvalCode(PyTuple_GET_ITEM(shipment.get(), 0), globals, globals))) return nullptr;
  return PyObject_CallMethod(loader, "create_module", "OO", spec, PyTuple_GET_ITEM(shipment.get(), 1));
}

/// `import` asks the spec's new loader instead. This is for a caller that has kept the extension's.
int executeModule(PyObject* module) {
  const Ref spec(PyObject_GetAttrString(module, "__spec__"));
  const Ref loader(spec ? PyObject_GetAttrString(spec, "hasten_loader") : nullptr);
  return loader && Ref(PyObject_CallMethod(loader, "take_over", "O", module)) ? 0 : -1;
}

PyModuleDef_Slot slots[] = {{Py_mod_create, reinterpret_cast<void*>(createModule)},
                            {Py_mod_exec, reinterpret_cast<void*>(executeModule)},
#if HASTEN_PYTHON_312
                            {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
#endif
#if HASTEN_PYTHON_313
                            {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
                            {}};
PyModuleDef definition{.m_base = PyModuleDef_HEAD_INIT, .m_name = "hasten.extension", .m_slots = slots};

} // namespace

extern "C" PyObject* hasten_init_extension() {
  if (!checkInterpreter()) return nullptr;
  if (const char* symbol = findMissingSymbol())
    return PyErr_Format(PyExc_ImportError,
                        "Hasten compiled this module for Python %s, but Python %s lacks %s", PY_VERSION,
                        Py_GetVersion(), symbol);
  return PyModuleDef_Init(&definition);
}
