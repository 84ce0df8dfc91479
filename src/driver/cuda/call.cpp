#include "driver/cuda/call.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace hasten::cuda {
namespace {

// backend/gpu/kernel.h has the same limits, behind headers that are too heavy for this module.
constexpr long kMostThreads = 1024;
constexpr std::array<long, 6> kLargestSizes{2147483647,   65535,        65535,
                                            kMostThreads, kMostThreads, kMostThreads};

/// Only a class that is written in C has a dot in its name.
bool hasType(PyObject* value, std::string_view name) { return Py_TYPE(value)->tp_name == name; }

bool derivesFrom(PyObject* value, std::string_view name) {
  for (const PyTypeObject* type = Py_TYPE(value); type; type = type->tp_base)
    if (type->tp_name == name) return true;
  return false;
}

} // namespace

Regions joined(Regions regions) {
  std::ranges::sort(regions, {}, &Region::begin);
  Regions result;
  for (const Region& region : regions) {
    if (region.size() == 0) continue;
    if (!result.empty() && region.begin < result.back().end)
      result.back().end = std::max(result.back().end, region.end);
    else
      result.push_back(region);
  }
  return result;
}

size_t layOut(Regions& regions) {
  constexpr uint64_t kLine = 256, kWidestItem = 8;
  uint64_t size = 0;
  for (Region& region : regions) {
    region.copy = (size + kLine - 1) / kLine * kLine + region.begin % kWidestItem;
    size = region.copy + region.size();
  }
  return size;
}

uint64_t copyOf(const Regions& regions, uint64_t address) {
  for (const Region& region : regions)
    if (region.begin <= address && address < region.end) return region.copy + (address - region.begin);
  return address;
}

Call::Call(PyObject* grid, PyObject* block, PyObject* arguments, PyObject* pointerType,
           std::string_view declared)
    : pointerType_(pointerType) {
  loans_.keep(py::Object::borrow(arguments));
  readSizes(grid, 0);
  readSizes(block, 3);
  if (long{sizes[3]} * sizes[4] * sizes[5] > kMostThreads) problem = "has too many threads";
  // The rest are read after one that is unsuitable, since the emulation needs the tensors.
  for (; std::cmp_less(argument_, PyTuple_GET_SIZE(arguments)); ++argument_) {
    const auto blame = [&](std::string text) {
      if (!problem.empty()) return;
      problem = std::move(text);
      culprit = static_cast<long>(argument_);
    };
    if (argument_ != 0) forms += ' ';
    try {
      add(PyTuple_GET_ITEM(arguments, argument_),
          declared.substr(std::min(2 * argument_, declared.size()), 2), 0);
    } catch (const Unsuitable& reason) {
      blame(reason.what());
    } catch (const py::Error& error) {
      blame(std::string("does not lend its memory: ") + error.what());
    }
  }
}

void Call::readSizes(PyObject* given, size_t first) {
  const bool isTuple = PyTuple_Check(given);
  const Py_ssize_t count = isTuple ? PyTuple_GET_SIZE(given) : 1;
  bool fits = count >= 1 && count <= 3;
  for (Py_ssize_t axis = 0; fits && axis < 3; ++axis) {
    long size = 1;
    if (axis < count) {
      PyObject* item = isTuple ? PyTuple_GET_ITEM(given, axis) : given;
      int overflow = 0;
      size = PyLong_Check(item) ? PyLong_AsLongAndOverflow(item, &overflow) : -1;
    }
    fits = size >= 0 && size <= kLargestSizes[first + axis];
    sizes[first + axis] = fits ? size : 0;
  }
  if (!fits) problem = "is larger than CUDA's limit of 2147483647 by 65535 by 65535 blocks";
}

void Call::add(PyObject* value, std::string_view declared, int depth) {
  constexpr int kDeepestTuple = 8;
  if (Py_IS_TYPE(value, reinterpret_cast<PyTypeObject*>(pointerType_))) {
    addPointer(py::Object::borrow(value));
  } else if (PyLong_CheckExact(value)) {
    addInt(value);
  } else if (PyFloat_CheckExact(value)) {
    forms += "float";
    words.push_back(std::bit_cast<uint64_t>(PyFloat_AS_DOUBLE(value)));
  } else if (PyBool_Check(value)) {
    forms += "bool";
    words.push_back(value == Py_True);
  } else if (value == Py_None) {
    forms += "none";
  } else if (PyTuple_CheckExact(value) && depth < kDeepestTuple) {
    forms += "tuple[";
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(value); ++index) {
      if (index != 0) forms += ',';
      add(PyTuple_GET_ITEM(value, index), {}, depth + 1);
    }
    forms += ']';
  } else if (derivesFrom(value, "numpy.number") || hasType(value, "numpy.bool") ||
             hasType(value, "numpy.bool_")) {
    addScalar(borrowBuffer(value, loans_));
  } else {
    addMemory(value, declared, depth);
  }
}

void Call::addInt(PyObject* value) {
  int overflow = 0;
  const long number = PyLong_AsLongAndOverflow(value, &overflow);
  words.push_back(overflow == 0 ? number : PyLong_AsUnsignedLong(value));
  if (overflow != 0 && PyErr_Occurred()) {
    PyErr_Clear();
    throw Unsuitable("is an int of more than 64 bits");
  }
  forms += overflow != 0 ? "uint64" : std::in_range<int32_t>(number) ? "int32" : "int64";
}

void Call::addScalar(const Array& scalar) {
  // A timedelta64 gives its bytes.
  if (!scalar.shape.empty()) throw Unsuitable("is a NumPy scalar that is no plain number");
  const Dtype dtype = scalar.dtype;
  uint64_t bits = 0;
  std::memcpy(&bits, reinterpret_cast<const void*>(scalar.address), dtype.size);
  const int unused = 64 - 8 * dtype.size;
  if (dtype.kind == 'i') bits = static_cast<int64_t>(bits << unused) >> unused;
  if (dtype == Dtype{'f', 4}) bits = std::bit_cast<uint64_t>(double{std::bit_cast<float>(uint32_t(bits))});
  addForm("scalar", dtype, "", false);
  words.push_back(bits);
}

void Call::addPointer(const py::Object& pointer) {
  constexpr long kFarthest = 1L << 48;
  static const std::array<PyObject*, 4> kNames{
      PyUnicode_InternFromString("memory"), PyUnicode_InternFromString("index"),
      PyUnicode_InternFromString("code"), PyUnicode_InternFromString("mutable")};
  const auto field = [&](int which) {
    return py::Object::own(PyObject_GetAttr(pointer.get(), kNames[which]));
  };
  const py::Object memory = field(0);
  const long index = field(1).toLong();
  if (index <= -kFarthest || index >= kFarthest) throw Unsuitable("points far outside its memory");
  const Dtype dtype = Dtype::ofCode(static_cast<char>(PyUnicode_ReadChar(field(2).get(), 0)));
  py::check(PyErr_Occurred() ? -1 : 0);

  Span span{.argument = argument_, .word = words.size(), .isReadOnly = !field(3).isTrue()};
  if (const Mirror* mirror = mirrorOf(memory.get()); mirror && !mirror->isViewed()) {
    loans_.keep(memory);
    span.place = Span::Place::Mirror;
    span.memory = memory.get();
    span.end = mirror->size();
  } else {
    const Py_buffer& view = loans_.buffer(memory.get(), PyBUF_C_CONTIGUOUS);
    span.begin = reinterpret_cast<uint64_t>(view.buf);
    span.end = span.begin + view.len;
    span.isReadOnly |= view.readonly != 0;
  }
  const uint64_t size = span.end - span.begin;
  if (size != 0 && span.begin % dtype.size != 0) throw Unsuitable("is not aligned for its type");
  hasOddPointer |= size != 0 && (span.begin % 8 != 0 || size % dtype.size != 0);
  spans.push_back(span);
  words.append({span.begin, size / dtype.size});
  if (index != 0) words.push_back(index);
  addForm("ptr", dtype, index != 0 ? ",offset" : "", span.isReadOnly);
}

void Call::addMemory(PyObject* value, std::string_view declared, int depth) {
  const bool isDeclared = declared.size() == 2 && declared[0] != ' ';
  const bool isArray = hasType(value, "numpy.ndarray");
  const std::string_view sequence = PyBytes_CheckExact(value) || PyByteArray_CheckExact(value) ? "bytes"
                                    : PyMemoryView_Check(value)                                ? "view"
                                    : hasType(value, "array.array")                            ? "buffer"
                                                                                               : "";
  std::optional<Array> array;
  if (isArray || !sequence.empty() || (isDeclared && derivesFrom(value, "numpy.ndarray")))
    array = borrowBuffer(value, loans_);
  // A subclass, such as a masked array, may index in its own way.
  else if (!derivesFrom(value, "numpy.ndarray"))
    array = borrowTensor(py::Object::borrow(value), loans_);
  if (!array) throw Unsuitable(std::string("is of type `") + Py_TYPE(value)->tp_name + "`");
  if (array->isOnDevice && depth == 0) tensors.emplace_back(argument_, *array);
  addAddress(*array);

  if (isDeclared) {
    if (array->dtype != Dtype::ofCode(declared[0]) || !array->isContiguous())
      throw Unsuitable("is not what its annotation points to");
    hasOddPointer |= array->address % 8 != 0;
    words.push_back(array->count());
    addForm("ptr", array->dtype, "", array->isReadOnly || declared[1] == 'r');
  } else if (!sequence.empty()) {
    if (array->shape.size() != 1 || !array->isContiguous())
      throw Unsuitable("is a memoryview that has gaps, or other than one axis");
    words.push_back(array->count());
    addForm(sequence, array->dtype, "", array->isReadOnly);
  } else {
    addArray(*array);
  }
}

void Call::addAddress(const Array& array) {
  if (array.ordinal && ordinal && ordinal != array.ordinal)
    throw std::invalid_argument("a kernel's tensors have to be on one device, but these are on " +
                                std::to_string(*ordinal) + " and " + std::to_string(*array.ordinal));
  if (array.ordinal) ordinal = array.ordinal;
  const auto [begin, end] = array.extent();
  spans.push_back({.place = array.isOnDevice ? Span::Place::Device : Span::Place::Host,
                   .begin = begin,
                   .end = end,
                   .argument = argument_,
                   .word = words.size(),
                   .isReadOnly = array.isReadOnly,
                   .stream = array.stream});
  words.push_back(array.address);
  if (begin != end && array.address % array.dtype.size != 0) throw Unsuitable("is not aligned for its type");
}

void Call::addArray(const Array& array) {
  const bool isStrided = !array.isContiguous();
  words.append(array.shape.begin(), array.shape.end());
  for (size_t axis = 0; isStrided && axis < array.shape.size(); ++axis) {
    const int64_t stride = array.shape[axis] > 1 ? array.strides[axis] : 0;
    if (stride % array.dtype.size != 0) throw Unsuitable("is not aligned for its type");
    words.push_back(stride / array.dtype.size);
  }
  addForm("array", array.dtype, "," + std::to_string(array.shape.size()) + (isStrided ? ",strided" : ""),
          array.isReadOnly);
}

void Call::addForm(std::string_view head, Dtype dtype, std::string_view details, bool isReadOnly) {
  forms.append(head).append("[").append(dtype.name()).append(details).append(isReadOnly ? ",const]" : "]");
}

void Call::awaitStreams() const {
  for (const Span& span : spans)
    if (span.stream) check(api().synchronize(span.stream), "cuStreamSynchronize");
}

void Call::bringHome() {
  if (ordinal && !hostCopy.get()) {
    copied = regionsOf(spans, [](const Span& span) { return span.place == Span::Place::Device; });
    const auto size = static_cast<Py_ssize_t>(layOut(copied));
    PyObject* made = PyByteArray_FromStringAndSize(nullptr, 0);
    if (made) hostCopy = py::Object::own(made);
    if (!made || PyByteArray_Resize(made, size) < 0) throw py::Raised{};
    for (Region& region : copied) region.copy += reinterpret_cast<uint64_t>(PyByteArray_AS_STRING(made));
    loans_.buffer(made, PyBUF_SIMPLE);
    const UsingDevices lock;
    const Device::Current current(Device::withOrdinal(*ordinal));
    awaitStreams();
    for (const Region& region : copied)
      download(reinterpret_cast<void*>(region.copy), region.begin, region.size());
  }
  for (Span& span : spans) {
    if (span.place == Span::Place::Host) continue;
    if (span.place == Span::Place::Device) spansOnDevice_.push_back(span);
    const uint64_t begin = span.place == Span::Place::Device
                               ? copyOf(copied, span.begin)
                               : reinterpret_cast<uint64_t>(loans_.buffer(span.memory, PyBUF_SIMPLE).buf);
    words[span.word] += begin - span.begin;
    span.end += begin - span.begin;
    span.begin = begin;
    span.place = Span::Place::Host;
  }
}

void Call::sendBack(std::string_view written) {
  const Regions changed =
      regionsOf(spansOnDevice_, [&](const Span& span) { return written[span.argument] && !span.isReadOnly; });
  if (changed.empty()) return;
  const UsingDevices lock;
  const Device::Current current(Device::withOrdinal(*ordinal));
  for (const Region& region : changed)
    upload(region.begin, reinterpret_cast<const void*>(copyOf(copied, region.begin)), region.size());
  // A copy from pageable memory may return before it has arrived, and the tensor's own stream does not wait.
  check(api().synchronize(nullptr), "cuStreamSynchronize");
}

} // namespace hasten::cuda
