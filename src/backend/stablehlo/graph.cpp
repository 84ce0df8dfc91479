#include "backend/stablehlo/graph.h"

#include "backend/stablehlo/operations.h"
#include "runtime/dtypes.h"
#include "support/refusal.h"

#include <bit>
#include <llvm/Support/SaveAndRestore.h>

namespace hasten::stablehlo {

Dtype Dtype::named(std::string_view name) {
  const numpy::Dtype* found = numpy::dtypeNamed(name);
  if (found == nullptr || found->kind == 'c' || found->number == numpy::kFloat16)
    throw Refusal("the dtype `" + std::string(name) + "` is not translated for XLA");
  return {found->kind, found->size};
}

std::string Dtype::name() const {
  if (isBool()) return "bool";
  return (isFloat() ? "float" : kind == 'u' ? "uint" : "int") + std::to_string(8 * size);
}

int64_t sizeOf(const Shape& shape) {
  int64_t size = 1;
  for (const int64_t extent : shape)
    if (__builtin_mul_overflow(size, extent, &size) || size > int64_t{1} << 48)
      throw Refusal("an array is too big");
  return size;
}

std::string listed(const std::vector<int64_t>& numbers) {
  std::string text;
  for (const int64_t number : numbers) text += (text.empty() ? "" : ", ") + std::to_string(number);
  return text;
}

std::string Type::text() const {
  std::string text = "tensor<";
  for (const int64_t extent : shape) text += std::to_string(extent) + "x";
  if (dtype.isBool()) return text + "i1>";
  return text +
         (dtype.isFloat()     ? "f"
          : dtype.kind == 'u' ? "ui"
                              : "i") +
         std::to_string(8 * dtype.size) + ">";
}

std::optional<double> Value::real() const {
  if (!node_->bits) return std::nullopt;
  return dtype().isFloat() ? std::bit_cast<double>(*node_->bits) : static_cast<double>(*node_->bits);
}

Value Graph::fresh(Type type) {
  sizeOf(type.shape);
  return Value(nodes_.emplace_back(Node{.graph = this, .number = nodes_.size(), .type = std::move(type)}));
}

Value Graph::constant(Dtype dtype, int64_t bits) {
  Value& known = constants_[{dtype, bits}];
  if (!known) {
    known = fresh({dtype});
    nodes_.back().bits = bits;
  }
  return known;
}

Value Graph::integer(int64_t value, Dtype dtype) {
  if (dtype.isFloat()) return real(static_cast<double>(value), dtype);
  return constant(dtype, dtype.isBool() ? int64_t{value != 0} : value);
}

Value Graph::real(double value, Dtype dtype) {
  return constant(dtype, std::bit_cast<int64_t>(dtype.size == 4 ? double{static_cast<float>(value)} : value));
}

void Graph::append(Operation operation) {
  const Operation& kept = operations_.emplace_back(std::move(operation));
  for (const Value result : kept.results) nodes_[result->number].maker = &kept;
  current_->operations.push_back(&kept);
}

Value Graph::append(Operation operation, Type type) {
  const Value result = fresh(std::move(type));
  // LLVM can see through much, such as `abs(x * x)`, so the mark passes through every operation.
  nodes_.back().isProduct = result.dtype().isFloat() &&
                            (operation.name == "stablehlo.multiply" ||
                             std::ranges::any_of(operation.operands, [](Value x) { return x->isProduct; }));
  operation.results = {result};
  append(std::move(operation));
  return result;
}

// XLA has no option against fusing `a * b + c`, which rounds once where Python rounds twice. But fusing
// `(a * b) * one + c` changes nothing.
Value Graph::rounded(Value x) {
  if (!x->isProduct) return x;
  Value& one = opaqueOnes_[x.dtype()];
  if (!one) {
    one = fresh({x.dtype()});
    nodes_.back().isOpaqueOne = true;
  }
  const Value result =
      append({Operation::Form::OneType, "stablehlo.multiply", {x, broadcast(one, x.shape())}}, x->type);
  nodes_.back().isProduct = false;
  return result;
}

void Graph::appendAll(const Region& region) {
  current_->operations.insert(current_->operations.end(), region.operations.begin(), region.operations.end());
}

void Graph::within(Region& region, llvm::function_ref<void()> write) {
  const llvm::SaveAndRestore outer(current_, &region);
  write();
}

} // namespace hasten::stablehlo
