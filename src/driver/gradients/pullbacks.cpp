#include "driver/gradients/pullbacks.h"

#include "driver/gradients/operations.h"
#include "driver/gradients/slopes.h"

#include <algorithm>

namespace hasten::driver::gradients {
namespace {

Strided adjointsOfResult(Node& node) { return {node.adjoints, node.isUniform ? Axes{} : node.whole().axes}; }

/// True if a walk of this shape meets each of the node's adjoints once, and is the first to meet them.
bool isFirstVisit(const View& operand, const Axes& shape) {
  const Node& node = *operand.node;
  return !node.adjoints && !node.isView && operand.shift == 0 && operand.axes.hasShapeOf(shape) &&
         operand.axes.hasLayoutOf(operand.node->whole().axes);
}

/// Adds a slope to the operand's adjoints. The inputs are broadcast to the shape.
void share(Arrays& arrays, const View& operand, const Slope& slope, const Axes& shape,
           const std::array<Strided, 4>& inputs) {
  if (!operand.node->isActive) return;
  const bool assigns = isFirstVisit(operand, shape);
  // What a sum gives each of its terms. No other share will be added to a temporary's.
  if (assigns && slope.add == kWhole.add && inputs[0].axes.rank == 0 && shape.rank > 0 &&
      operand.node->isTemporary && operand.node->pullback == pullElementwise) {
    operand.node->adjoints = inputs[0].data;
    operand.node->isUniform = true;
    return;
  }
  double* adjoints = assigns ? arrays.newAdjoints(*operand.node) : arrays.adjointsOf(*operand.node);
  spread(arrays.backlog, slope, shape, {adjoints + operand.shift, operand.axes}, assigns, inputs);
}

void shareWhole(Arrays& arrays, const View& operand, const Strided& adjoints) {
  share(arrays, operand, kWhole, operand.axes, {adjoints});
}

/// The result of a reduction, or its adjoints, with the axes that it has lost.
Strided withReducedAxes(Strided reduced, const Node& node) {
  if ((node.parameter & Operation::kKeepsAxes) != 0) return reduced;
  for (int axis = 0; axis < kMostAxes; ++axis)
    if ((node.parameter >> axis & 1) != 0) reduced.axes = reduced.axes.with(axis, 1, 0);
  return reduced;
}

/// The elements that tie have equal shares.
void pullExtreme(Arrays& arrays, Node& node) {
  const View& operand = node.operands[0];
  const Axes reduced = node.whole().axes.dense();
  const Strided ties{arrays.newBuffer(reduced.size()), reduced};
  std::fill_n(ties.data, reduced.size(), 0.0);
  const std::array inputs{withReducedAxes(adjointsOfResult(node), node), valuesOf(operand),
                          withReducedAxes(ties, node), withReducedAxes(valuesOf(node.whole()), node)};
  spread(arrays.backlog, kTie, operand.axes, inputs[2], false, inputs);
  share(arrays, operand, kShareOfTie, operand.axes, inputs);
}

void pullChoice(Arrays& arrays, Node& node) {
  const std::array<Strided, 4> inputs{
      adjointsOfResult(node), {}, {}, valuesOf(asFloats(arrays, node.operands[0]))};
  share(arrays, node.operands[1], kIfTrue, node.whole().axes, inputs);
  share(arrays, node.operands[2], kIfFalse, node.whole().axes, inputs);
}

Strided transposed(Strided matrices) {
  Axes& axes = matrices.axes;
  if (axes.rank < 2) return matrices;
  std::swap(axes.shape[axes.rank - 2], axes.shape[axes.rank - 1]);
  std::swap(axes.strides[axes.rank - 2], axes.strides[axes.rank - 1]);
  return matrices;
}

Strided asColumns(const Strided& rows) { return {rows.data, rows.axes.with(rows.axes.rank, 1, 0)}; }

Strided floatsIn(Arrays& arrays, const py::Object& array, int rank) {
  Node* node = arrays.adopt(array, numpy::kFloat64, rank);
  if (!node) throw GiveUp();
  return valuesOf(node->whole());
}

/// Adds `left @ right` to the operand's adjoints. It has this rank.
void shareProduct(Arrays& arrays, const View& operand, const Strided& left, const Strided& right, int rank) {
  const py::Object matmul = py::Object::borrow(operationNamed("matmul").callable);
  const Strided product = floatsIn(
      arrays, matmul(Arrays::objectOver(left.data, left.axes), Arrays::objectOver(right.data, right.axes)),
      rank);
  if (isFirstVisit(operand, product.axes) && !operand.node->isArgument &&
      operand.axes.hasLayoutOf(product.axes))
    operand.node->adjoints = product.data;
  else
    share(arrays, operand, kWhole, product.axes, {product});
}

void pullProduct(Arrays& arrays, Node& node) {
  const View &left = node.operands[0], &right = node.operands[1];
  const Strided g = adjointsOfResult(node);
  const Strided a = valuesOf(asFloats(arrays, left)), b = valuesOf(asFloats(arrays, right));
  if (a.axes.rank > 1 && b.axes.rank > 1) {
    if (left.node->isActive) shareProduct(arrays, left, g, transposed(b), g.axes.rank);
    if (right.node->isActive) shareProduct(arrays, right, transposed(a), g, g.axes.rank);
    return;
  }
  // `vector @ matrices` is `transposed matrices @ vector`.
  const bool isSwapped = b.axes.rank > 1;
  const Strided matrices = isSwapped ? transposed(b) : a;
  const View& vector = isSwapped ? left : right;
  const View& owner = isSwapped ? right : left;
  if (isSwapped)
    share(arrays, owner, kTimes, b.axes, {transposed(asColumns(g)), asColumns(a)});
  else
    share(arrays, owner, kTimes, a.axes, {asColumns(g), b});
  if (matrices.axes.rank != 2)
    share(arrays, vector, kTimes, matrices.axes, {asColumns(g), matrices});
  else if (vector.node->isActive)
    shareProduct(arrays, vector, transposed(matrices), g, 1);
}

/// Each element gets the sum of the adjoints from its place on.
void pullRunningSum(Arrays& arrays, Node& node) {
  const int axis = int(node.operands[1].node->number.integer);
  const Strided g = adjointsOfResult(node);
  const auto reversed = [&](Strided floats) {
    floats.data += std::max<int64_t>(floats.axes.shape[axis] - 1, 0) * floats.axes.strides[axis];
    floats.axes.strides[axis] *= -1;
    return floats;
  };
  const py::Object sums = py::Object::borrow(operationNamed("ndarray.cumsum").callable)(
      Arrays::objectOver(reversed(g).data, reversed(g).axes), py::integer(axis));
  shareWhole(arrays, node.operands[0], reversed(floatsIn(arrays, sums, node.rank)));
}

void pullJoined(Arrays& arrays, Node& node) {
  const int axis = int(node.parameter);
  Strided part = adjointsOfResult(node);
  const int64_t stride = part.axes.strides[axis];
  for (View operand : node.operands) {
    if (operand.axes.rank < node.rank) operand.axes = operand.axes.with(axis, 1, 0);
    part.axes.shape[axis] = operand.axes.shape[axis];
    shareWhole(arrays, operand, part);
    part.data += operand.axes.shape[axis] * stride;
  }
}

void pullSubscript(Arrays& arrays, Node& node) {
  const View& operand = node.operands[0];
  py::Object::borrow(operationNamed("add.at").callable)(
      Arrays::objectOver(arrays.adjointsOf(*operand.node) + operand.shift, operand.axes),
      keyOf(arrays, node.operands, node.parameter), Arrays::objectOver(node.adjoints, node.whole().axes));
}

} // namespace

void pullElementwise(Arrays& arrays, Node& node) {
  const Axes shape = node.whole().axes;
  const std::span<View> operands = node.operands;
  const std::array inputs{adjointsOfResult(node), valuesOf(asFloats(arrays, operands.front())),
                          valuesOf(asFloats(arrays, operands.back())), valuesOf(node.whole())};
  const auto slopeOf = [&](size_t index) -> const Slope& {
    return index == 0 ? node.elementwise->first : node.elementwise->second;
  };
  const auto canInherit = [&](const View& operand) {
    return !node.isUniform && operand.node->isActive && !operand.node->isArgument &&
           isFirstVisit(operand, shape) && operand.axes.hasLayoutOf(shape);
  };
  // The operand that comes last can have the result's adjoints turned into its own, where they are.
  const size_t last = canInherit(operands.front()) ? 0 : operands.size() - 1;
  if (operands.size() == 2) share(arrays, operands[1 - last], slopeOf(1 - last), shape, inputs);
  if (!canInherit(operands[last])) return share(arrays, operands[last], slopeOf(last), shape, inputs);
  operands[last].node->adjoints = std::exchange(node.adjoints, nullptr);
  if (slopeOf(last).add != kWhole.add) spread(arrays.backlog, slopeOf(last), shape, inputs[0], true, inputs);
}

void pullSum(Arrays& arrays, Node& node) {
  const Strided adjoints = adjointsOfResult(node);
  shareWhole(arrays, node.operands[0], node.rank == 0 ? adjoints : withReducedAxes(adjoints, node));
}

void pullReshaped(Arrays& arrays, Node& node) {
  shareWhole(arrays, node.operands[0], {node.adjoints, node.operands[0].axes.dense()});
}

void pullAssignment(Arrays& arrays, Node& node) {
  const View& target = node.operands[0];
  const Strided adjoints{arrays.adjointsOf(*target.node) + target.shift, target.axes};
  copyFloats(arrays.backlog, valuesOf(target), valuesOf(node.whole()));
  // The source may be a part of the same array.
  copyFloats(arrays.backlog, adjointsOfResult(node), adjoints);
  copyFloats(arrays.backlog, adjoints, valuesOf(arrays.newNumber(0, false).whole()));
  share(arrays, node.operands[1], kWhole, target.axes, {adjointsOfResult(node)});
}

Pullback pullbackNamed(std::string_view name) {
  if (name == "copyto") return pullAssignment;
  if (name == "add.reduce") return pullSum;
  if (name == "maximum.reduce" || name == "minimum.reduce") return pullExtreme;
  if (name == "matmul" || name == "dot") return pullProduct;
  if (name == "concatenate" || name == "stack") return pullJoined;
  if (name == "ndarray.cumsum") return pullRunningSum;
  if (name == "where") return pullChoice;
  if (name == "ndarray.reshape" || name == "ndarray.ravel" || name == "ndarray.flatten") return pullReshaped;
  return name == "ndarray.__getitem__" ? pullSubscript : nullptr;
}

} // namespace hasten::driver::gradients
