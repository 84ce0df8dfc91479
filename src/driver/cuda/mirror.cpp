#include "driver/cuda/mirror.h"

#include <memory>

namespace hasten::cuda {

Mirror::~Mirror() {
  std::free(host_);
  if (!device_) return;
  const UsingDevices lock;
  freeDeviceCopy();
}

void Mirror::freeDeviceCopy() {
  try {
    const Device::Current current(*device_);
    if (address_ != 0) api().release(address_);
  } catch (const Error&) { // NOLINT(bugprone-empty-catch): it went with its context.
  }
  device_ = nullptr;
  isCurrentOnDevice_ = false;
}

void Mirror::bringHome() {
  if (!host_ && !(host_ = std::calloc(std::max<size_t>(size_, 1), 1))) throw std::bad_alloc();
  if (isCurrentOnHost_) return;
  const Device::Current current(*device_);
  download(host_, address_, size_);
  isCurrentOnHost_ = true;
}

void* Mirror::addView(bool mayWrite) {
  bringHome();
  isCurrentOnDevice_ &= !mayWrite;
  ++views_;
  return host_;
}

Address Mirror::bringTo(Device& device) {
  if (device_ && device_ != &device) {
    bringHome();
    freeDeviceCopy();
  }
  if (!device_) {
    address_ = device.allocate(size_);
    device_ = &device;
  }
  if (isCurrentOnDevice_) return address_;
  // Another thread may have taken a view since the launch looked.
  const bool mayChange = isViewed();
  if (host_)
    upload(address_, host_, size_);
  else if (size_ != 0)
    check(api().fill(address_, 0, size_), "cuMemsetD8");
  isCurrentOnDevice_ = !mayChange;
  return address_;
}

void Mirror::noteWrittenOnDevice() {
  isCurrentOnHost_ = false;
  isCurrentOnDevice_ = !isViewed();
  if (!isCurrentOnDevice_) bringHome();
}

namespace {

struct DeviceMemory {
  PyObject base;
  Mirror mirror;
};

/// The buffer protocol cannot tell one who only reads from one who asks for whatever there is.
thread_local bool isOnlyReading = false;

Mirror& mirrorIn(PyObject* object) { return reinterpret_cast<DeviceMemory*>(object)->mirror; }

PyObject* newMemory(PyTypeObject* type, PyObject* arguments, PyObject*) {
  Py_ssize_t size = 0;
  if (!PyArg_ParseTuple(arguments, "n", &size)) return nullptr;
  if (size < 0) return PyErr_Format(PyExc_ValueError, "the size cannot be negative");
  PyObject* object = PyType_GenericAlloc(type, 0);
  if (object) std::construct_at(&mirrorIn(object), size);
  return object;
}

void deleteMemory(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  std::destroy_at(&mirrorIn(object));
  type->tp_free(object);
  Py_DECREF(type);
}

void* viewOnHost(Mirror& mirror, bool mayWrite) {
  // Each load and store of a pointer comes here, and must not give the GIL away.
  if (const std::unique_lock lock(deviceMutex(), std::try_to_lock); lock && mirror.isCurrentOnHost())
    return mirror.addView(mayWrite);
  const UsingDevices lock;
  return mirror.addView(mayWrite);
}

int getBuffer(PyObject* object, Py_buffer* view, int flags) try {
  const bool isReadOnly = std::exchange(isOnlyReading, false) && !(flags & PyBUF_WRITABLE);
  Mirror& mirror = mirrorIn(object);
  view->obj = nullptr;
  void* start = viewOnHost(mirror, !isReadOnly);
  return PyBuffer_FillInfo(view, object, start, static_cast<Py_ssize_t>(mirror.size()), isReadOnly, flags);
} catch (...) {
  raiseInPython();
  return -1;
}

void releaseBuffer(PyObject* object, Py_buffer*) { mirrorIn(object).dropView(); }

PyObject* viewToRead(PyObject* object, PyObject*) {
  isOnlyReading = true;
  PyObject* view = PyMemoryView_FromObject(object);
  isOnlyReading = false;
  return view;
}

PyObject* reduceMemory(PyObject* object, PyObject*) {
  return Py_BuildValue("O(N)", &PyByteArray_Type, PyBytes_FromObject(object));
}

Py_ssize_t sizeOfMemory(PyObject* object) { return static_cast<Py_ssize_t>(mirrorIn(object).size()); }

} // namespace

int addDeviceMemory(PyObject* module) {
  static PyMethodDef methods[] = {
      {"view_to_read", viewToRead, METH_NOARGS}, {"__reduce__", reduceMemory, METH_NOARGS}, {}};
  PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void*>(newMemory)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(deleteMemory)},
                         {Py_bf_getbuffer, reinterpret_cast<void*>(getBuffer)},
                         {Py_bf_releasebuffer, reinterpret_cast<void*>(releaseBuffer)},
                         {Py_sq_length, reinterpret_cast<void*>(sizeOfMemory)},
                         {Py_tp_methods, methods},
                         {}};
  PyType_Spec spec{"hasten._cuda.DeviceMemory", sizeof(DeviceMemory), 0, Py_TPFLAGS_IMMUTABLETYPE, slots};
  PyObject* type = PyType_FromSpec(&spec);
  const int status = type ? PyModule_AddObjectRef(module, "DeviceMemory", type) : -1;
  Py_XDECREF(type);
  return status;
}

Mirror* mirrorOf(PyObject* object) {
  return Py_TYPE(object)->tp_dealloc == deleteMemory ? &mirrorIn(object) : nullptr;
}

} // namespace hasten::cuda
