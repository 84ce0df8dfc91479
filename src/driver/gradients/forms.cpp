#include "driver/gradients/forms.h"

#include "driver/gradients/operations.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace hasten::driver::gradients {
namespace {

using Kind = Form::Kind;

constexpr Py_ssize_t kLongestTuple = 16;
constexpr int kDeepestNesting = 6;

bool isNumpyFloat(PyObject* value) {
  return PyFloat_Check(value) && std::string_view(Py_TYPE(value)->tp_name) == "numpy.float64";
}

std::optional<int64_t> smallInt(PyObject* value) {
  if (!PyLong_CheckExact(value)) return std::nullopt;
  int overflows = 0;
  const int64_t number = PyLong_AsLongLongAndOverflow(value, &overflows);
  return overflows != 0 ? std::nullopt : std::optional(number);
}

bool isShortTuple(PyObject* value) {
  return PyTuple_CheckExact(value) && PyTuple_GET_SIZE(value) <= kLongestTuple;
}
bool isSequence(PyObject* value) { return PyList_CheckExact(value) || isShortTuple(value); }
bool isEmptyList(PyObject* value) { return PyList_CheckExact(value) && PyList_GET_SIZE(value) == 0; }

/// Without a GIL, another thread could change a list while it is read.
py::Object steadyItems(PyObject* sequence) {
#ifdef Py_GIL_DISABLED
  return py::Object::own(PySequence_Tuple(sequence));
#else
  return py::Object::borrow(sequence);
#endif
}

std::optional<Form> formOfItems(PyObject* value, bool isVaried, int depth) {
  Form form{isShortTuple(value) ? Kind::Tuple : Kind::List, isVaried};
  for (const py::Object& item : py::Object::borrow(value).items()) {
    if (form.kind == Kind::List && isEmptyList(item.get())) continue;
    const std::optional<Form> own = Form::of(item.get(), isVaried, depth + 1);
    if (!own) return std::nullopt;
    if (form.kind == Kind::Tuple || form.items.empty()) form.items.push_back(*own);
    if (form.items.back() != *own) return std::nullopt;
  }
  if (form.kind == Kind::List && form.items.empty()) {
    form.items.push_back({Kind::Float, isVaried});
    if (!isEmptyList(value)) form.items = {form};
  }
  return form;
}

} // namespace

std::optional<Form> Form::of(PyObject* value, bool isVaried, int depth) {
  if (PyFloat_CheckExact(value)) return Form{Kind::Float, isVaried};
  if (isNumpyFloat(value)) return Form{Kind::NumpyFloat, isVaried};
  if (smallInt(value)) return Form{isVaried ? Kind::Float : Kind::Int, isVaried};
  if ((PyBool_Check(value) || value == Py_None) && !isVaried)
    return Form{value == Py_None ? Kind::None : Kind::Bool};
  if (isSequence(value) && depth < kDeepestNesting) return formOfItems(value, isVaried, depth);
  services::ArrayFacts facts{};
  if (!services::describeArray(value, facts) || facts.rank < 1 || facts.rank > kMostAxes ||
      (facts.dtype != numpy::kFloat64 && facts.dtype != numpy::kInt64 && facts.dtype != numpy::kBool))
    return std::nullopt;
  return Form{Kind::Array, isVaried, facts.dtype, facts.rank};
}

std::string Form::text() const {
  const auto marked = [&](const std::string& plain) { return isVaried ? "varied[" + plain + "]" : plain; };
  switch (kind) {
  case Kind::None: return "none";
  case Kind::Bool: return "bool";
  case Kind::Int: return "int";
  case Kind::Float: return marked("float");
  case Kind::NumpyFloat: return marked("float64");
  case Kind::Array: {
    const auto* held =
        std::ranges::find(numpy::kDtypes, isVaried ? numpy::kFloat64 : dtype, &numpy::Dtype::number);
    return marked("array[" + std::string(held->name) + "," + std::to_string(rank) + "]");
  }
  case Kind::Tuple:
  case Kind::List: break;
  }
  std::string listed;
  for (const Form& item : items) listed += (listed.empty() ? "[" : ",") + item.text();
  return (kind == Kind::Tuple ? "tuple" : "list") + listed + (items.empty() ? "" : "]");
}

Node* Input::takeArray(const Form& form, PyObject* value) {
  services::ArrayFacts facts{};
  if (!services::describeArray(value, facts)) return nullptr;
  Node* node = arrays_.adopt(py::Object::borrow(value), form.dtype, form.rank);
  if (node) node->isGiven = true;
  if (!node || !form.isVaried) return node;
  node = asFloats(arrays_, node->whole()).node;
  const Axes axes = node->whole().axes;
  if (!axes.hasLayoutOf(axes.dense()) && !axes.hasLayoutOf(axes.dense(true))) {
    arrays_.pending.push_back(node->whole());
    node = &apply(arrays_, operationNamed("ndarray.copy"), 1, 0, numpy::kFloat64, form.rank);
  }
  node->isGiven = node->isActive = node->isArgument = true;
  return node;
}

bool Input::writeItems(size_t word, const Form& form, PyObject* value) {
  const bool isTuple = form.kind == Kind::Tuple;
  if (!isSequence(value) || isTuple != isShortTuple(value)) return false;
  const py::Object items = steadyItems(value);
  const size_t count = PySequence_Fast_GET_SIZE(items.get());
  if (isTuple && count != form.items.size()) return false;
  words_[word] = std::ssize(words_);
  if (!isTuple) words_.push_back(int64_t(count));
  const size_t first = words_.size();
  words_.resize(first + count);
  if (form.isVaried) variedWords_ = words_.size();
  for (size_t index = 0; index < count; ++index) {
    // NumPy lets other threads run while it converts an item.
    if (std::cmp_not_equal(PySequence_Fast_GET_SIZE(items.get()), count)) throw GiveUp();
    PyObject* item = PySequence_Fast_GET_ITEM(items.get(), index);
    const Form& own = form.items[isTuple ? index : 0];
    if (own.kind == Kind::Float && PyFloat_CheckExact(item))
      words_[first + index] = std::bit_cast<int64_t>(PyFloat_AS_DOUBLE(item));
    else if (!write(first + index, own, item))
      return false;
  }
  return true;
}

bool Input::write(size_t word, const Form& form, PyObject* value) {
  const auto set = [&](auto content) { return words_[word] = std::bit_cast<int64_t>(content), true; };
  switch (form.kind) {
  case Kind::None: return value == Py_None;
  case Kind::Bool: return PyBool_Check(value) && set(int64_t{value == Py_True});
  case Kind::Float:
    if (PyFloat_CheckExact(value)) return set(PyFloat_AS_DOUBLE(value));
    [[fallthrough]];
  case Kind::Int: {
    const std::optional<int64_t> number = smallInt(value);
    return number && (form.kind == Kind::Int ? set(*number) : form.isVaried && set(double(*number)));
  }
  case Kind::NumpyFloat: return isNumpyFloat(value) && set(PyFloat_AS_DOUBLE(value));
  case Kind::Array: {
    const HastenGradArray* array = takeArray(form, value);
    return array && set(array);
  }
  case Kind::Tuple:
  case Kind::List: break;
  }
  return writeItems(word, form, value);
}

const int64_t* Input::finish() {
  adjoints_.assign(variedWords_, 0.0);
  handle_.adjoints = adjoints_.data();
  words_[0] = reinterpret_cast<int64_t>(&handle_);
  return words_.data();
}

py::Object Input::read(size_t word, const Form& form, PyObject* value) {
  if (form.kind == Kind::Array) {
    Node& node = *static_cast<Node*>(std::bit_cast<HastenGradArray*>(words_[word]));
    if (!areFinite(arrays_.adjointsOf(node), node.whole().axes.size())) throw GiveUp();
    return py::Object::borrow(node.adjointObject);
  }
  if (form.kind != Kind::Tuple && form.kind != Kind::List) {
    if (!std::isfinite(adjoints_[word])) throw GiveUp();
    return py::Object::own(PyFloat_FromDouble(adjoints_[word]));
  }
  const bool isTuple = form.kind == Kind::Tuple;
  const size_t first = words_[word] + (isTuple ? 0 : 1);
  const Py_ssize_t count = isTuple ? std::ssize(form.items) : words_[first - 1];
  if (!isSequence(value)) throw GiveUp();
  const py::Object items = steadyItems(value);
  if (PySequence_Fast_GET_SIZE(items.get()) != count) throw GiveUp();
  const py::Object result =
      py::Object::own(PyList_CheckExact(value) ? PyList_New(count) : PyTuple_New(count));
  for (Py_ssize_t index = 0; index < count; ++index)
    PySequence_Fast_ITEMS(result.get())[index] =
        read(first + index, form.items[isTuple ? index : 0], PySequence_Fast_GET_ITEM(items.get(), index))
            .release();
  return result;
}

} // namespace hasten::driver::gradients
