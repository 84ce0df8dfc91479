// The operations that move, gather and combine elements.

#include "backend/stablehlo/operations.h"
#include "support/refusal.h"

#include <llvm/ADT/STLExtras.h>
#include <numeric>

namespace hasten::stablehlo {
namespace {

using OperationForm = Operation::Form;

std::string bracketed(const std::vector<int64_t>& numbers) { return "[" + listed(numbers) + "]"; }
std::string attributeArray(const std::vector<int64_t>& numbers) {
  return "array<i64: " + listed(numbers) + ">";
}

/// The result has the operands' elements. XLA is never shown an operation that gives none.
Value moved(const std::string& name, const Values& operands, const std::string& suffix, const Shape& shape) {
  Graph& graph = operands[0].graph();
  const Type type{operands[0].dtype(), shape};
  if (sizeOf(shape) == 0) return zeros(graph, type);
  return graph.append({OperationForm::Typed, "stablehlo." + name, operands, suffix}, type);
}

/// How far each axis of the window reaches.
Shape spansOf(const Window& window) {
  Shape spans;
  for (const auto [size, stride] : llvm::zip(window.sizes, window.strides))
    spans.push_back((size - 1) * stride + 1);
  return spans;
}

/// Puts `strides - 1` zeros between the elements.
Value spread(Value x, const Window& window) {
  Shape gaps = window.strides;
  for (int64_t& gap : gaps) --gap;
  const std::string none = bracketed(Shape(x.rank()));
  return moved("pad", {x, like(x, 0)},
               ", low = " + none + ", high = " + none + ", interior = " + bracketed(gaps), spansOf(window));
}

} // namespace

Axes axesBelow(int64_t count) {
  Axes axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

std::string shapeText(const Shape& shape) { return "(" + listed(shape) + (shape.size() == 1 ? ",)" : ")"); }

Shape broadcastShape(const Shape& a, const Shape& b) {
  Shape shape = a.size() < b.size() ? b : a;
  for (const auto [extent, other] :
       llvm::zip(llvm::reverse(shape), llvm::reverse(a.size() < b.size() ? a : b))) {
    if (extent != other && extent != 1 && other != 1)
      throw Refusal("the shapes " + shapeText(a) + " and " + shapeText(b) + " cannot be broadcast together");
    if (extent == 1) extent = other;
  }
  return shape;
}

Value broadcast(Value x, const Shape& shape) {
  if (x.shape() == shape) return x;
  if (broadcastShape(x.shape(), shape) != shape)
    throw Refusal("the shape " + shapeText(x.shape()) + " cannot be broadcast to " + shapeText(shape));
  Axes axes = axesBelow(x.rank());
  for (int64_t& axis : axes) axis += std::ssize(shape) - x.rank();
  return x.graph().append(
      {OperationForm::Typed, "stablehlo.broadcast_in_dim", {x}, ", dims = " + bracketed(axes)},
      {x.dtype(), shape});
}

Value zeros(Graph& graph, const Type& type) { return broadcast(graph.integer(0, type.dtype), type.shape); }

Value iota(Graph& graph, const Shape& shape, int64_t axis) {
  return graph.append({OperationForm::OneType, "stablehlo.iota", {}, "dim = " + std::to_string(axis)},
                      {kInt64, shape});
}

Value reshape(Value x, const Shape& shape) {
  return x.shape() == shape ? x : moved("reshape", {x}, "", shape);
}

Value transpose(Value x, const Axes& order) {
  if (std::ranges::is_sorted(order)) return x;
  Shape shape;
  for (const int64_t axis : order) shape.push_back(x.shape()[axis]);
  return moved("transpose", {x}, ", dims = " + bracketed(order), shape);
}

Value reverse(Value x, const Axes& axes) {
  return axes.empty() ? x : moved("reverse", {x}, ", dims = " + bracketed(axes), x.shape());
}

Value concatenate(const Values& parts, int64_t axis) {
  Shape shape = parts[0].shape();
  shape[axis] = 0;
  Values filled;
  for (const Value part : parts) {
    shape[axis] += part.shape()[axis];
    if (part.shape()[axis] != 0) filled.push_back(part);
  }
  if (filled.size() <= 1) return filled.empty() ? parts[0] : filled[0];
  return moved("concatenate", filled, ", dim = " + std::to_string(axis), shape);
}

Value sliceAlong(Value x, int64_t axis, int64_t start, int64_t end) {
  Window window{Values(x.rank(), x.graph().integer(0)), x.shape(), Shape(x.rank(), 1)};
  window.starts[axis] = x.graph().integer(start);
  window.sizes[axis] = end - start;
  return readWindow(x, window);
}

Value readWindow(Value x, const Window& window) {
  if (window.sizes == x.shape()) return x;
  if (sizeOf(window.sizes) == 0) return zeros(x.graph(), {x.dtype(), window.sizes});
  const Shape spans = spansOf(window);
  if (std::ranges::any_of(window.starts, [](Value start) { return !start.integer(); })) {
    Values operands{x};
    llvm::append_range(operands, window.starts);
    const Value whole = moved("dynamic_slice", operands, ", sizes = " + bracketed(spans), spans);
    return readWindow(whole, {Values(x.rank(), x.graph().integer(0)), window.sizes, window.strides});
  }
  std::string ranges;
  for (const auto [start, span, stride] : llvm::zip(window.starts, spans, window.strides))
    ranges += (ranges.empty() ? "" : ", ") + std::to_string(*start.integer()) + ":" +
              std::to_string(*start.integer() + span) + (stride == 1 ? "" : ":" + std::to_string(stride));
  return moved("slice", {x}, " [" + ranges + "]", window.sizes);
}

Value withWindow(Value x, const Window& window, Value contents) {
  if (window.sizes == x.shape()) return contents;
  if (sizeOf(window.sizes) == 0) return x;
  if (const Shape spans = spansOf(window); spans != window.sizes)
    contents = select(spread(broadcast(x.graph().truth(true), window.sizes), window),
                      spread(contents, window), readWindow(x, {window.starts, spans, Shape(x.rank(), 1)}));
  Values operands{x, contents};
  llvm::append_range(operands, window.starts);
  return moved("dynamic_update_slice", operands, "", x.shape());
}

Value gather(Value x, int64_t first, const Values& indexes) {
  const Shape& each = indexes[0].shape();
  const int64_t count = std::ssize(indexes), rank = std::ssize(each);
  Shape column = each, sizes = x.shape(), shape = x.shape();
  column.push_back(1);
  Values columns;
  for (const Value index : indexes) columns.push_back(reshape(index, column));
  std::fill_n(sizes.begin() + first, count, 1);
  shape.insert(shape.erase(shape.begin() + first, shape.begin() + first + count), each.begin(), each.end());
  if (sizeOf(shape) == 0 || sizeOf(x.shape()) == 0) return zeros(x.graph(), {x.dtype(), shape});
  Axes taken = axesBelow(count), others = axesBelow(std::ssize(shape));
  for (int64_t& axis : taken) axis += first;
  others.erase(others.begin() + first, others.begin() + first + rank);
  return x.graph().append({OperationForm::Generic,
                           "stablehlo.gather",
                           {x, concatenate(columns, rank)},
                           " <{dimension_numbers = #stablehlo.gather<offset_dims = " + bracketed(others) +
                               ", collapsed_slice_dims = " + bracketed(taken) + ", start_index_map = " +
                               bracketed(taken) + ", index_vector_dim = " + std::to_string(rank) +
                               ">, slice_sizes = " + attributeArray(sizes) + "}>"},
                          {x.dtype(), shape});
}

Value reduce(const std::string& name, Value x, Value start, const Axes& axes) {
  if (axes.empty()) return x;
  if (name == "add") x = x.graph().rounded(x);
  Shape shape;
  for (const auto [axis, extent] : llvm::enumerate(x.shape()))
    if (!llvm::is_contained(axes, static_cast<int64_t>(axis))) shape.push_back(extent);
  if (sizeOf(x.shape()) == 0) return broadcast(start, shape);
  return x.graph().append({OperationForm::Reduce,
                           "stablehlo.reduce",
                           {x, start},
                           " applies stablehlo." + name + " across dimensions = " + bracketed(axes)},
                          {x.dtype(), shape});
}

Value accumulate(const std::string& name, Value x, Value start, int64_t axis) {
  if (sizeOf(x.shape()) == 0) return x;
  Shape window(x.rank(), 1);
  window[axis] = x.shape()[axis];
  std::string padding;
  for (const int64_t size : window) padding += (padding.empty() ? "" : ", ") + bracketed({size - 1, 0});
  const std::string scalar = start->type.text();
  return x.graph().append({OperationForm::Generic,
                           "stablehlo.reduce_window",
                           {x, start},
                           " <{window_dimensions = " + attributeArray(window) + ", padding = dense<[" +
                               padding + "]> : " + Type{kInt64, {x.rank(), 2}}.text() +
                               "}> ({ ^both(%a: " + scalar + ", %b: " + scalar + "): %r = stablehlo." + name +
                               " %a, %b : " + scalar + " stablehlo.return %r : " + scalar + " })"},
                          x->type);
}

Value allOf(Value truths) {
  return reduce("and", truths, truths.graph().truth(true), axesBelow(truths.rank()));
}

Value dot(Value a, Value b, int64_t batch, int64_t axisOfA, int64_t axisOfB) {
  Shape shape = a.shape(), rest = b.shape();
  shape.erase(shape.begin() + axisOfA);
  rest.erase(rest.begin() + axisOfB);
  shape.insert(shape.end(), rest.begin() + batch, rest.end());
  if (sizeOf(a.shape()) == 0 || sizeOf(b.shape()) == 0) return zeros(a.graph(), {a.dtype(), shape});
  const std::string shared = bracketed(axesBelow(batch));
  // By default an accelerator may multiply with fewer bits than the dtype has.
  return a.graph().append({OperationForm::Typed,
                           "stablehlo.dot_general",
                           {a, b},
                           (batch == 0 ? "" : ", batching_dims = " + shared + " x " + shared) +
                               ", contracting_dims = " + bracketed({axisOfA}) + " x " + bracketed({axisOfB}) +
                               ", precision = [HIGHEST, HIGHEST]"},
                          {a.dtype(), shape});
}

} // namespace hasten::stablehlo
