#include "driver/gradients/operations.h"

#include "driver/gradients/pullbacks.h"
#include "driver/gradients/slopes.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <bit>
#include <cfenv>

namespace hasten::driver::gradients {
namespace {

using Style = Operation::Style;

constexpr int kWarnedOf = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW;

Operation findOperation(llvm::StringRef name) {
  py::Object callable = py::import("numpy");
  for (const llvm::StringRef part : llvm::split(name, '.')) callable = callable.attr(part.str().c_str());
  const Elementwise* elementwise = elementwiseNamed(name);
  // It has the same bits as a product, whose loop has wider vectors.
  const services::UfuncLoop loop =
      name == "square" ? findOperation("multiply").loop : services::floatLoopOf(callable.get());
  return {.style = name.ends_with(".reduce")                  ? Style::Reduction
                   : name == "concatenate" || name == "stack" ? Style::Joining
                   : name == "ndarray.__getitem__"            ? Style::Subscript
                                                              : Style::Plain,
          .callable = Py_NewRef(callable.get()),
          .loop = loop,
          .elementwise = elementwise,
          .pullback = elementwise ? pullElementwise : pullbackNamed(name)};
}

/// True if NumPy would lay out as C does what it computes from this.
bool isInCOrder(const View& view) {
  int64_t outer = INT64_MAX;
  for (int axis = 0; axis < view.axes.rank; ++axis) {
    const int64_t stride = view.axes.strides[axis];
    if (view.axes.shape[axis] == 1 || stride == 0) continue;
    if (stride < 0 || stride > std::exchange(outer, stride)) return false;
  }
  return true;
}

Axes broadcastShape(std::span<const View> operands, int rank) {
  Axes shape{{}, rank};
  std::fill_n(shape.shape, rank, 1);
  for (const View& operand : operands)
    for (int axis = 0; axis < operand.axes.rank; ++axis) {
      const int64_t own = operand.axes.shape[axis];
      int64_t& extent = shape.shape[axis + rank - operand.axes.rank];
      if (own != 1 && extent != 1 && own != extent) throw GiveUp();
      if (own != 1) extent = own;
    }
  return shape;
}

/// Gives up where NumPy would warn. The flags are rarely set, and slow to clear.
template <class Work>
void runQuietly(Work work) {
  work();
  if (std::fetestexcept(kWarnedOf) == 0) return;
  std::feclearexcept(kWarnedOf);
  work();
  if (std::fetestexcept(kWarnedOf) != 0) throw GiveUp();
}

/// True if a share that the pullback of an elementwise operation will compute reads that input.
bool readsInput(const Elementwise& elementwise, std::span<const View> operands, bool Slope::* input) {
  return (operands[0].node->isActive && elementwise.first.*input) ||
         (operands.size() > 1 && operands[1].node->isActive && elementwise.second.*input);
}

void discardTemporaries(Arrays& arrays, const Elementwise& elementwise, std::span<const View> operands) {
  for (size_t index = 0; index < operands.size(); ++index) {
    Node& node = *operands[index].node;
    if (node.isTemporary && !node.isView &&
        !readsInput(elementwise, operands, index == 0 ? &Slope::readsA : &Slope::readsB) &&
        (!node.isActive ||
         (node.elementwise && !readsInput(*node.elementwise, node.operands, &Slope::readsY))))
      arrays.backlog.discard(node.whole().floats(), node.whole().axes.size());
  }
}

/// This spares the call's overhead, and puts the result in memory that the last call has warmed.
Node& runInnerLoop(Arrays& arrays, const Operation& operation, std::span<View> operands, int rank) {
  for (View& operand : operands) operand = asFloats(arrays, operand);
  Node& result = arrays.newFloats(broadcastShape(operands, rank));
  const Strided output = valuesOf(result.whole());
  const auto work = [&] {
    runLoop(arrays.backlog, operation.loop, output.axes, valuesOf(operands.front()),
            valuesOf(operands.back()), output);
  };
  if (!arrays.backlog.isOpen() && output.axes.size() >= Backlog::kShortestRow) {
    std::feclearexcept(kWarnedOf);
    arrays.backlog.open();
  }
  arrays.backlog.isOpen() ? work() : runQuietly(work);
  if (arrays.backlog.isWaiting()) discardTemporaries(arrays, *operation.elementwise, operands);
  return result;
}

/// NumPy sums a dense array with one call of this loop, unless it is longer than a buffer.
Node* sumByInnerLoop(Arrays& arrays, const View& operand) {
  constexpr int64_t kBufferLength = 8192;
  const services::UfuncLoop& add = operationNamed("add").loop;
  if (!add.function || operand.axes.size() > kBufferLength || !operand.axes.hasLayoutOf(operand.axes.dense()))
    return nullptr;
  Node& result = arrays.newNumber(0, false);
  const Strided total = valuesOf(result.whole());
  runQuietly(
      [&] { *total.data = 0, runLoop(arrays.backlog, add, operand.axes, total, valuesOf(operand), total); });
  return &result;
}

py::Object axesOf(int64_t bits) {
  const py::Object axes = py::Object::own(PyTuple_New(std::popcount(uint64_t(bits % Operation::kKeepsAxes))));
  for (int axis = 0, place = 0; axis < kMostAxes; ++axis)
    if ((bits >> axis & 1) != 0) PyTuple_SET_ITEM(axes.get(), place++, py::integer(axis).release());
  return axes;
}

py::Object callNumpy(Arrays& arrays, const Operation& operation, std::span<const View> operands,
                     int64_t parameter) {
  const py::Object callable = py::Object::borrow(operation.callable);
  if (operation.style == Style::Subscript)
    return callable(arrays.objectOf(operands[0]), keyOf(arrays, operands, parameter));
  if (operation.style == Style::Reduction)
    return callable(arrays.objectOf(operands[0]), axesOf(parameter), py::none(), py::none(),
                    py::Object::borrow((parameter & Operation::kKeepsAxes) != 0 ? Py_True : Py_False));
  const py::Object objects = py::Object::own(PyTuple_New(std::ssize(operands)));
  for (size_t index = 0; index < operands.size(); ++index)
    PyTuple_SET_ITEM(objects.get(), index, arrays.objectOf(operands[index]).release());
  if (operation.style == Style::Joining) return callable(objects, py::integer(parameter));
  return py::Object::own(PyObject_Call(operation.callable, objects.get(), nullptr));
}

/// `stack` is written in Python, and takes microseconds for each number.
Node& gatherNumbers(Arrays& arrays, std::span<const View> operands) {
  Node& result = arrays.newFloats({{{std::ssize(operands)}}, 1});
  std::ranges::transform(operands, result.whole().floats(),
                         [&](const View& operand) { return *asFloats(arrays, operand).floats(); });
  return result;
}

/// The result holds what was overwritten.
Node& assign(Arrays& arrays, std::span<View> operands) {
  finishOperations(arrays);
  const View& target = operands[0];
  const View& source = operands[1] = asFloats(arrays, operands[1]);
  if (source.axes.rank > target.axes.rank ||
      !broadcastShape(operands, target.axes.rank).hasShapeOf(target.axes))
    throw GiveUp();
  const auto copyOf = [&](const View& view) -> Node& {
    Node& copy = arrays.newFloats(view.axes);
    copyFloats(arrays.backlog, valuesOf(copy.whole()), valuesOf(view));
    return copy;
  };
  const bool mayOverlap = &source.node->owner() == &target.node->owner();
  const View steady = mayOverlap ? copyOf(source).whole() : source;
  Node& old = copyOf(target);
  copyFloats(arrays.backlog, valuesOf(target), valuesOf(steady));
  old.operands = operands;
  old.pullback = pullAssignment;
  // A pullback runs only if there are some.
  old.adjoints = old.whole().floats();
  return old;
}

Node& compute(Arrays& arrays, const Operation& operation, std::span<View> operands, int64_t parameter,
              int dtype, int rank) {
  const auto isFloat = [](const View& view) { return view.node->dtype == numpy::kFloat64; };
  const auto isNumber = [](const View& view) { return view.axes.rank == 0; };
  const auto suitsLoop = [&](const View& view) {
    return isNumber(view) || (isFloat(view) && isInCOrder(view));
  };
  if (dtype == numpy::kFloat64 && operation.elementwise && operation.loop.function &&
      std::ranges::all_of(operands, suitsLoop))
    return runInnerLoop(arrays, operation, operands, rank);
  finishOperations(arrays);
  if (dtype == numpy::kFloat64 && operation.style == Style::Joining && rank == 1 &&
      std::ranges::any_of(operands, isFloat) && std::ranges::all_of(operands, isNumber))
    return gatherNumbers(arrays, operands);
  if (operation.pullback == pullSum && rank == 0 && isFloat(operands[0]))
    if (Node* total = sumByInnerLoop(arrays, operands[0])) return *total;
  Node* result = arrays.adopt(callNumpy(arrays, operation, operands, parameter), dtype, rank);
  if (!result) throw GiveUp();
  return *result;
}

} // namespace

const Operation& operationNamed(const char* name) {
  static auto& known = *new llvm::DenseMap<const char*, const Operation*>;
  const Operation*& found = known[name];
  if (!found) found = new Operation(findOperation(name));
  return *found;
}

void finishOperations(Arrays& arrays) {
  if (!arrays.backlog.isOpen()) return;
  arrays.backlog.close();
  if (std::fetestexcept(kWarnedOf) != 0) throw GiveUp();
}

View asFloats(Arrays& arrays, const View& view) {
  if (view.node->dtype == numpy::kFloat64) return view;
  if (view.axes.rank == 0) return arrays.newNumber(double(view.node->number.integer), false).whole();
  const py::Object cast = py::Object::borrow(operationNamed("float64").callable)(arrays.objectOf(view));
  Node* result = arrays.adopt(cast, numpy::kFloat64, view.axes.rank);
  if (!result) throw GiveUp();
  return result->whole();
}

py::Object keyOf(Arrays& arrays, std::span<const View> operands, int64_t slices) {
  const Py_ssize_t count = std::ssize(operands) - 1 + std::popcount(uint64_t(slices));
  const py::Object key = py::Object::own(PyTuple_New(count));
  for (Py_ssize_t place = 0, next = 1; place < count; ++place) {
    py::Object item = (slices >> place & 1) != 0 ? py::Object::own(PySlice_New(nullptr, nullptr, nullptr))
                                                 : arrays.objectOf(operands[next++]);
    PyTuple_SET_ITEM(key.get(), place, item.release());
  }
  return key;
}

Node& apply(Arrays& arrays, const Operation& operation, int64_t count, int64_t parameter, int dtype,
            int rank) {
  const std::span<View> operands = arrays.kept(std::span(arrays.pending).last(count));
  arrays.pending.resize(arrays.pending.size() - count);
  for (const View& operand : operands) operand.node->isActive = operand.node->owner().isActive;
  if (operation.pullback == pullAssignment) return assign(arrays, operands);
  Node& result = compute(arrays, operation, operands, parameter, dtype, rank);
  result.operands = operands;
  result.isView = operation.pullback == pullReshaped && dtype == numpy::kFloat64 &&
                  result.whole().floats() == operands[0].floats();
  const bool isStep = operation.elementwise && !operation.elementwise->first.add;
  if (dtype != numpy::kFloat64 || isStep ||
      std::ranges::none_of(operands, [](const View& operand) { return operand.node->isActive; }))
    return result;
  if (!operation.pullback) throw GiveUp();
  result.isActive = true;
  result.pullback = result.isView ? nullptr : operation.pullback;
  result.elementwise = operation.elementwise;
  result.parameter = parameter;
  return result;
}

} // namespace hasten::driver::gradients
