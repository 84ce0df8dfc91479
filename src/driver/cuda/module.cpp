// hasten._cuda: the host's side of GPU kernels. python/hasten/_cuda.pyi documents it.
#include "driver/cuda/program.h"

#include "driver/module_slots.h"

#include <span>

namespace hasten::cuda {
namespace {

using py::Object;
using Arguments = std::span<PyObject* const>;

template <class Held>
constexpr const char* kCapsuleName =
    std::is_same_v<Held, Call> ? "hasten._cuda.Call" : "hasten._cuda.Program";

template <class Held>
Held& heldBy(PyObject* capsule) {
  void* held = PyCapsule_GetPointer(capsule, kCapsuleName<Held>);
  if (!held) throw py::Raised{};
  return *static_cast<Held*>(held);
}

template <class Held>
Object capsuleOf(std::unique_ptr<Held> held) {
  Object capsule = Object::own(
      PyCapsule_New(held.get(), kCapsuleName<Held>, [](PyObject* self) { delete &heldBy<Held>(self); }));
  std::ignore = held.release();
  return capsule;
}

template <class... Items>
Object tupleOf(const Items&... items) {
  return Object::own(PyTuple_Pack(sizeof...(items), items.get()...));
}

Object tupleOfInts(std::span<const int64_t> numbers) {
  Object tuple = Object::own(PyTuple_New(std::ssize(numbers)));
  for (size_t index = 0; index < numbers.size(); ++index)
    PyTuple_SET_ITEM(tuple.get(), index, py::integer(numbers[index]).release());
  return tuple;
}

std::string_view contentOf(PyObject* bytes) {
  char* start = nullptr;
  Py_ssize_t size = 0;
  if (PyBytes_AsStringAndSize(bytes, &start, &size) < 0) throw py::Raised{};
  return {start, static_cast<size_t>(size)};
}

Object surveyDevices(Arguments) {
  int version = 0;
  std::vector<DeviceFacts> found;
  {
    const UsingDevices lock;
    check(api().driverVersion(&version), "cuDriverGetVersion");
    for (int ordinal = 0, count = deviceCount(); ordinal < count; ++ordinal)
      found.push_back(factsOfDevice(ordinal));
  }
  const Object devices = Object::own(PyList_New(0));
  for (const DeviceFacts& device : found) {
    const Object row = tupleOf(py::utf8(device.name), py::integer(device.capability),
                               py::integer(static_cast<long>(device.bytes)));
    py::check(PyList_Append(devices.get(), row.get()));
  }
  return tupleOf(py::str(driverFile()), py::integer(version), devices);
}

Object prepareCall(Arguments arguments) {
  if (!PyTuple_Check(arguments[2])) throw std::invalid_argument("the arguments have to be a tuple");
  auto call =
      std::make_unique<Call>(arguments[0], arguments[1], arguments[2], arguments[3], contentOf(arguments[4]));
  const Object forms = call->problem.empty() ? py::utf8(call->forms) : py::none();
  const Object ordinal = py::integer(call->ordinal.value_or(0));
  return tupleOf(capsuleOf(std::move(call)), forms, ordinal);
}

Object problemOf(Arguments arguments) {
  const Call& call = heldBy<Call>(arguments[0]);
  return tupleOf(py::integer(call.culprit), py::utf8(call.problem));
}

Object loadProgram(Arguments arguments) {
  const Object given = Object::borrow(arguments[1]), ordinal = Object::borrow(arguments[2]);
  KernelFacts facts{.symbol = given[0].toUtf8(),
                    .reads = given[1].toString(),
                    .writes = given[2].toString(),
                    .retries = given[3].toString(),
                    .words = static_cast<size_t>(given[4].toLong()),
                    .casts = given[5].isTrue()};
  const std::string_view content = contentOf(arguments[0]);
  return capsuleOf(ordinal.isNone()
                       ? loadOnCpu(content, std::move(facts))
                       : loadOnGpu(std::string(content), std::move(facts), int(ordinal.toLong())));
}

Object launchProgram(Arguments arguments) {
  const Outcome outcome = heldBy<Program>(arguments[0]).launch(heldBy<Call>(arguments[1]));
  if (outcome.kind == Outcome::Kind::Finished) return py::none();
  if (outcome.kind == Outcome::Kind::Declined) return py::utf8(outcome.reason);
  return tupleOf(py::integer(static_cast<long>(outcome.site)),
                 Object::own(PyBool_FromLong(outcome.kind == Outcome::Kind::Undone)));
}

Object copyTensorsToHost(Arguments arguments) {
  Call& call = heldBy<Call>(arguments[0]);
  const Object copies = Object::own(PyDict_New());
  if (!call.tensors.empty()) call.bringHome();
  for (const auto& [place, array] : call.tensors) {
    const Object memory =
        call.hostCopy.get() ? call.hostCopy : Object::own(PyByteArray_FromStringAndSize("", 0));
    const auto start = reinterpret_cast<uint64_t>(PyByteArray_AS_STRING(memory.get()));
    const uint64_t offset = array.count() == 0 ? 0 : copyOf(call.copied, array.address) - start;
    const Object layout = tupleOf(tupleOfInts(array.shape), py::utf8(array.dtype.name()), memory,
                                  py::integer(static_cast<long>(offset)), tupleOfInts(array.strides));
    const Object row = tupleOf(layout, Object::own(PyBool_FromLong(array.isReadOnly)));
    py::check(PyDict_SetItem(copies.get(), py::integer(static_cast<long>(place)).get(), row.get()));
  }
  return copies;
}

Object copyTensorsBack(Arguments arguments) {
  Call& call = heldBy<Call>(arguments[0]);
  // The emulation uses a tensor in a tuple or a global as it is, so the copy of that one is stale.
  std::string written(call.spans.empty() ? 0 : call.spans.back().argument + 1, '\0');
  for (const Object& place : Object::borrow(arguments[1]).items()) written.at(place.toLong()) = '\1';
  call.sendBack(written);
  return py::none();
}

/// No C++ exception may reach the interpreter.
template <Object (*Function)(Arguments), Py_ssize_t Count>
PyObject* enterFromPython(PyObject*, PyObject* const* arguments, Py_ssize_t count) try {
  if (count != Count) return PyErr_Format(PyExc_TypeError, "expected %zd arguments", Count);
  return Function({arguments, Count}).release();
} catch (...) {
  raiseInPython();
  return nullptr;
}

template <Object (*Function)(Arguments), Py_ssize_t Count>
PyMethodDef offered(const char* name) {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(enterFromPython<Function, Count>)),
          METH_FASTCALL};
}

int initializeModule(PyObject* module) {
  py::leaveInterruptsToPython();
  return addDeviceMemory(module);
}

PyMethodDef moduleFunctions[] = {offered<surveyDevices, 0>("survey"),
                                 offered<prepareCall, 5>("prepare"),
                                 offered<problemOf, 1>("problem_of"),
                                 offered<loadProgram, 3>("load"),
                                 offered<launchProgram, 2>("launch"),
                                 offered<copyTensorsToHost, 1>("copy_tensors_to_host"),
                                 offered<copyTensorsBack, 2>("copy_tensors_back"),
                                 {}};
auto slotsOfModule = driver::moduleSlots(initializeModule);
PyModuleDef moduleDefinition{.m_base = PyModuleDef_HEAD_INIT,
                             .m_name = "hasten._cuda",
                             .m_methods = moduleFunctions,
                             .m_slots = slotsOfModule.data()};

} // namespace
} // namespace hasten::cuda

PyMODINIT_FUNC PyInit__cuda() { return PyModuleDef_Init(&hasten::cuda::moduleDefinition); }
