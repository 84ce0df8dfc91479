#include "driver/cuda/arrays.h"

#include "driver/cuda/dlpack.h"

#include <algorithm>
#include <bit>

namespace hasten::cuda {

Dtype Dtype::of(char kind, long size) {
  const bool isInt =
      (kind == 'i' || kind == 'u') && size > 0 && size <= 8 && std::has_single_bit(size_t(size));
  if (!isInt && !(kind == 'f' && (size == 4 || size == 8)) && !(kind == 'b' && size == 1))
    throw Unsuitable("holds something other than bools, ints, or floats of 32 or 64 bits");
  return {kind, static_cast<int>(size)};
}

Dtype Dtype::ofFormat(std::string_view format, long size) {
  if (format.starts_with('@') || format.starts_with('=') || format.starts_with('<')) format.remove_prefix(1);
  const auto isAmong = [&](std::string_view codes) {
    return format.size() == 1 && codes.find(format[0]) != std::string_view::npos;
  };
  return of(isAmong("bhilqn")   ? 'i'
            : isAmong("BHILQN") ? 'u'
            : isAmong("fd")     ? 'f'
            : isAmong("?")      ? 'b'
                                : '?',
            size);
}

Dtype Dtype::ofCode(char code) {
  const auto isAmong = [&](std::string_view codes) { return codes.find(code) != std::string_view::npos; };
  return ofFormat({&code, 1}, isAmong("?bB") ? 1 : isAmong("hH") ? 2 : isAmong("iIf") ? 4 : 8);
}

std::string_view Dtype::name() const {
  constexpr std::string_view kUnsigned[] = {"uint8", "uint16", "uint32", "uint64"};
  if (kind == 'b') return "bool";
  if (kind == 'f') return size == 4 ? "float32" : "float64";
  return kUnsigned[std::countr_zero(unsigned(size))].substr(kind == 'i');
}

int64_t Array::count() const {
  int64_t count = 1;
  for (const int64_t length : shape) count *= length;
  return count;
}

bool Array::isContiguous() const {
  int64_t expected = dtype.size;
  for (size_t axis = shape.size(); axis-- > 0; expected *= shape[axis])
    if (shape[axis] != 1 && strides[axis] != expected) return count() == 0;
  return true;
}

std::pair<uint64_t, uint64_t> Array::extent() const {
  if (count() == 0) return {address, address};
  uint64_t begin = address, end = address + dtype.size;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    (strides[axis] < 0 ? begin : end) += strides[axis] * (shape[axis] - 1);
  return {begin, end};
}

Loans::~Loans() {
  for (Py_buffer& view : views_) PyBuffer_Release(&view);
}

const Py_buffer& Loans::buffer(PyObject* object, int flags) {
  Py_buffer& view = views_.emplace_front();
  py::check(PyObject_GetBuffer(object, &view, flags));
  return view;
}

namespace {

/// Tests the shape, and gives C's order to an array that came without strides.
Array completed(Array array) {
  constexpr int64_t kMostItems = int64_t{1} << 48;
  int64_t items = 1;
  for (const int64_t length : array.shape)
    if (length < 0 || __builtin_mul_overflow(items, std::max<int64_t>(length, 1), &items) ||
        items >= kMostItems)
      throw Unsuitable("has a shape that is negative or too large");
  if (array.strides.empty()) {
    array.strides.resize(array.shape.size());
    int64_t stride = array.dtype.size;
    for (size_t axis = array.shape.size(); axis-- > 0; stride *= array.shape[axis])
      array.strides[axis] = stride;
  }
  if (array.strides.size() != array.shape.size()) throw Unsuitable("has more or fewer strides than axes");
  return array;
}

/// Null if it has none.
py::Object attributeIfAny(const py::Object& object, const char* name) {
  PyObject* found = PyObject_GetAttrString(object.get(), name);
  if (found || !PyErr_ExceptionMatches(PyExc_AttributeError)) return py::Object::own(found);
  PyErr_Clear();
  return {};
}

py::Object entryOf(const py::Object& interface, const char* key) {
  return interface.attr("get")(py::str(key));
}

Array fromArrayInterface(const py::Object& interface) {
  constexpr long kNewestVersion = 3;
  for (const char* key : {"version", "shape", "typestr", "data"})
    if (entryOf(interface, key).isNone())
      throw Unsuitable(std::string("has no `") + key + "` in its array interface");
  if (entryOf(interface, "version").toLong() > kNewestVersion)
    throw Unsuitable("has a version of the CUDA array interface past 3");
  if (!entryOf(interface, "mask").isNone()) throw Unsuitable("has a mask");
  const std::string type = entryOf(interface, "typestr").toString();
  const bool isPlain = type.size() == 3 && (type[0] != '>' || type[2] == '1');
  const py::Object data = entryOf(interface, "data");
  Array array{.dtype = isPlain ? Dtype::of(type[1], type[2] - '0') : Dtype::of('?', 0),
              .address = data[0].isNone() ? 0 : static_cast<uint64_t>(data[0].toLong()),
              .isReadOnly = data[1].isTrue(),
              .isOnDevice = true};
  for (const py::Object& length : entryOf(interface, "shape").items()) array.shape.push_back(length.toLong());
  if (const py::Object strides = entryOf(interface, "strides"); !strides.isNone())
    for (const py::Object& stride : strides.items()) array.strides.push_back(stride.toLong());
  if (const py::Object stream = entryOf(interface, "stream"); !stream.isNone()) {
    if (stream.toLong() == 0) throw Unsuitable("names stream 0, which the CUDA array interface forbids");
    if (stream.toLong() != kLegacyStream) array.stream = reinterpret_cast<Stream>(stream.toLong());
  }
  array = completed(std::move(array));
  if (array.count() != 0)
    check(api().pointerAttribute(&array.ordinal.emplace(), PointerAttribute::DeviceOrdinal, array.address),
          "cuPointerGetAttribute");
  return array;
}

py::Object exportCapsule(const py::Object& method, bool isOnDevice) {
  // The producer makes this stream wait for its own work.
  const py::Object stream = isOnDevice ? py::integer(kLegacyStream) : py::none();
  const py::Object empty = py::Object::own(PyTuple_New(0));
  const py::Object keywords = py::Object::own(
      Py_BuildValue("{sOs(ii)}", "stream", stream.get(), "max_version", dlpack::kMajorVersion, 0));
  PyObject* capsule = PyObject_Call(method.get(), empty.get(), keywords.get());
  if (capsule || !PyErr_ExceptionMatches(PyExc_TypeError)) return py::Object::own(capsule);
  PyErr_Clear();
  py::check(PyDict_DelItemString(keywords.get(), "max_version"));
  return py::Object::own(PyObject_Call(method.get(), empty.get(), keywords.get()));
}

char kindOf(const dlpack::Tensor& tensor) {
  if (tensor.lanes != 1 || tensor.bits % 8 != 0) return '?';
  switch (tensor.kind) {
  case dlpack::Kind::Int: return 'i';
  case dlpack::Kind::Unsigned: return 'u';
  case dlpack::Kind::Float: return 'f';
  case dlpack::Kind::Bool: return 'b';
  }
  return '?';
}

/// The capsule is never renamed, so its own destructor gives the tensor back.
Array fromDlpack(const py::Object& object, const py::Object& method, Loans& loans) {
  using dlpack::Place;
  const auto place = static_cast<Place>(object.attr("__dlpack_device__")()[0].toLong());
  const bool isOnDevice = place == Place::Cuda || place == Place::CudaManaged;
  if (!isOnDevice && place != Place::Cpu && place != Place::CudaHost)
    throw Unsuitable("is on a device that is not CUDA's");
  if (!isOnDevice && PyObject_CheckBuffer(object.get())) return borrowBuffer(object.get(), loans);

  const py::Object capsule = exportCapsule(method, isOnDevice);
  loans.keep(capsule);
  const dlpack::Tensor* tensor = nullptr;
  bool isReadOnly = false;
  if (PyCapsule_IsValid(capsule.get(), "dltensor_versioned")) {
    const auto& held =
        *static_cast<dlpack::Versioned*>(PyCapsule_GetPointer(capsule.get(), "dltensor_versioned"));
    if (held.major != dlpack::kMajorVersion) throw Unsuitable("has a version of DLPack other than 1");
    if (held.flags & dlpack::kCopied) throw Unsuitable("lends only a copy of its memory");
    tensor = &held.tensor;
    isReadOnly = held.flags & dlpack::kReadOnly;
  } else if (PyCapsule_IsValid(capsule.get(), "dltensor")) {
    tensor = static_cast<dlpack::Tensor*>(PyCapsule_GetPointer(capsule.get(), "dltensor"));
    // This older capsule cannot say that an array is immutable, as JAX's are.
    if (const py::Object interface =
            isOnDevice ? attributeIfAny(object, "__cuda_array_interface__") : py::Object();
        interface.get())
      isReadOnly = entryOf(interface, "data")[1].isTrue();
  } else {
    throw Unsuitable("has a `__dlpack__` that gives no DLPack capsule");
  }
  Array array{.dtype = Dtype::of(kindOf(*tensor), tensor->bits / 8),
              .address = reinterpret_cast<uint64_t>(tensor->data) + tensor->byteOffset,
              .isReadOnly = isReadOnly,
              .isOnDevice = isOnDevice,
              .ordinal = isOnDevice ? std::optional(tensor->ordinal) : std::nullopt};
  for (int axis = 0; axis < tensor->axes; ++axis) {
    array.shape.push_back(tensor->shape[axis]);
    if (tensor->strides) array.strides.push_back(tensor->strides[axis] * array.dtype.size);
  }
  return completed(std::move(array));
}

} // namespace

Array borrowBuffer(PyObject* object, Loans& loans) {
  const Py_buffer& view = loans.buffer(object, PyBUF_RECORDS_RO);
  Array array{.dtype = Dtype::ofFormat(view.format ? view.format : "B", view.itemsize),
              .address = reinterpret_cast<uint64_t>(view.buf),
              .isReadOnly = view.readonly != 0};
  for (int axis = 0; axis < view.ndim; ++axis) {
    array.shape.push_back(view.shape[axis]);
    if (view.strides) array.strides.push_back(view.strides[axis]);
  }
  return completed(std::move(array));
}

std::optional<Array> borrowTensor(const py::Object& object, Loans& loans) {
  loans.keep(object);
  // DLPack comes first, because PyTorch's array interface does not name the stream that made the data.
  const py::Object method = attributeIfAny(object, "__dlpack__");
  try {
    if (method.get()) return fromDlpack(object, method, loans);
  } catch (const py::Error&) {
    // PyTorch lends a tensor of a device that is not its current one only by the other protocol.
    if (!attributeIfAny(object, "__cuda_array_interface__").get()) throw;
  }
  const py::Object interface = attributeIfAny(object, "__cuda_array_interface__");
  return interface.get() ? std::optional(fromArrayInterface(interface)) : std::nullopt;
}

} // namespace hasten::cuda
