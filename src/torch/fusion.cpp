#include "torch/fusion.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace hasten::torch {
namespace {

constexpr int kMostFused = 24;
/// ATen's own `GRAIN_SIZE`: fewer elements than this stay on one thread.
constexpr int64_t kGrain = 32768;
constexpr int64_t kBlockBytes = 2048;

int64_t elementsIn(std::span<const int64_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
}

/// Other strides, even of a dimension of size 1, would show in those of ATen's result.
bool hasStandardStrides(std::span<const int64_t> sizes, const int64_t* strides) {
  int64_t expected = 1;
  for (size_t i = sizes.size(); i-- > 0; expected *= sizes[i])
    if (strides[i] != expected) return false;
  return expected != 0;
}

/// Element `i` of the result reads the operand's element `i / repeats % period`.
struct Broadcast {
  int64_t repeats = 1;
  int64_t period = 1;
};

/// Nothing, unless the operand is stretched only along the outermost and the innermost dimensions.
std::optional<Broadcast> broadcastTo(std::span<const int64_t> result, std::span<const int64_t> operand) {
  if (operand.size() > result.size()) return std::nullopt;
  result = result.last(operand.size());
  Broadcast broadcast;
  size_t i = operand.size();
  while (i > 0 && operand[i - 1] == 1) broadcast.repeats *= result[--i];
  while (i > 0 && operand[i - 1] == result[i - 1]) broadcast.period *= result[--i];
  while (i > 0 && operand[i - 1] == 1) --i;
  return i == 0 ? std::optional(broadcast) : std::nullopt;
}

int operationsIn(const Value* value) { return value && value->deferred() ? value->deferred()->count : 0; }

/// The tree in postfix order, for a machine with a stack of blocks.
template <class Element>
class FusedLoop {
public:
  FusedLoop(const Value& root, std::span<const int64_t> sizes, Element* output)
      : sizes_(sizes), output_(output) {
    append(root);
  }

  static void runPart(int64_t begin, int64_t end, void* context) {
    auto* loop = static_cast<FusedLoop*>(context);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return loop->runWithAvx2(begin, end);
#endif
    loop->run(begin, end);
  }
  bool hasMetNan() const { return hasMetNan_.load(std::memory_order_relaxed); }

private:
  static constexpr int64_t kBlock = kBlockBytes / sizeof(Element);

  /// With no operation, it pushes an operand: `number` if there is no `data`.
  struct Step {
    Elementwise operation;
    bool isBinary;
    const Element* data;
    Element number;
    int64_t repeats, period;
  };
  struct Block {
    const Element* data;
    Element number;
  };

  void append(const Value& value) {
    Step step{};
    if (const Value::Deferred* deferred = value.deferred()) {
      for (const Value* operand : deferred->operands)
        if (operand) append(*operand);
      step = {.operation = deferred->operation, .isBinary = deferred->operands[1] != nullptr};
    } else if (const Elements* elements = value.elements()) {
      const Broadcast broadcast = *broadcastTo(sizes_, elements->sizes);
      step = {.data = static_cast<const Element*>(elements->data),
              .repeats = broadcast.repeats,
              .period = broadcast.period};
    } else {
      step.number = value.rounded<Element>();
    }
    steps_[count_++] = step;
  }

  [[gnu::always_inline]] static Block load(const Step& step, int64_t start, int64_t count, Element* scratch) {
    if (!step.data) return {.number = step.number};
    if (step.period == 1) return {.number = *step.data};
    if (step.repeats == 1) {
      int64_t at = start < step.period ? start : start % step.period;
      if (at + count <= step.period) return {.data = step.data + at};
      for (int64_t done = 0, run; done < count; done += run, at = 0)
        std::copy_n(step.data + at, run = std::min(step.period - at, count - done), scratch + done);
      return {.data = scratch};
    }
    int64_t at = start / step.repeats % step.period;
    int64_t left = step.repeats - start % step.repeats;
    if (left >= count) return {.number = step.data[at]};
    for (int64_t done = 0; done < count; done += left, left = step.repeats) {
      std::fill_n(scratch + done, std::min(left, count - done), step.data[at]);
      if (++at == step.period) at = 0;
    }
    return {.data = scratch};
  }

  /// `out` may be one of the operands, but overlaps them in no other way.
  template <class Function>
  [[gnu::always_inline]] static void map(Block a, Block b, Element* out, int64_t count, Function function) {
    if (a.data && b.data) {
#pragma clang loop vectorize(assume_safety)
      for (int64_t i = 0; i < count; ++i) out[i] = function(a.data[i], b.data[i]);
    } else if (a.data) {
#pragma clang loop vectorize(assume_safety)
      for (int64_t i = 0; i < count; ++i) out[i] = function(a.data[i], b.number);
    } else if (b.data) {
#pragma clang loop vectorize(assume_safety)
      for (int64_t i = 0; i < count; ++i) out[i] = function(a.number, b.data[i]);
    } else {
      std::fill_n(out, count, function(a.number, b.number));
    }
  }

  [[gnu::always_inline]] static void apply(Elementwise operation, Block a, Block b, Element* out,
                                           int64_t count) {
    using E = Element;
    switch (operation) {
    case Elementwise::Add: return map(a, b, out, count, [](E x, E y) { return x + y; });
    case Elementwise::Subtract: return map(a, b, out, count, [](E x, E y) { return x - y; });
    case Elementwise::ReversedSubtract: return map(a, b, out, count, [](E x, E y) { return y - x; });
    case Elementwise::Multiply: return map(a, b, out, count, [](E x, E y) { return x * y; });
    case Elementwise::Divide: return map(a, b, out, count, [](E x, E y) { return x / y; });
    case Elementwise::ReversedDivide: return map(a, b, out, count, [](E x, E y) { return 1 / x * y; });
    case Elementwise::Square: return map(a, {}, out, count, [](E x, E) { return x * x; });
    case Elementwise::Cube: return map(a, {}, out, count, [](E x, E) { return x * x * x; });
    case Elementwise::Negate: return map(a, {}, out, count, [](E x, E) { return -x; });
    case Elementwise::Absolute: return map(a, {}, out, count, [](E x, E) { return std::abs(x); });
    // ATen keeps a negative zero.
    case Elementwise::Relu: return map(a, {}, out, count, [](E x, E) { return x < 0 ? 0 : x; });
    case Elementwise::Reciprocal: return map(a, {}, out, count, [](E x, E) { return 1 / x; });
    case Elementwise::None:
    case Elementwise::Power: break;
    }
  }

  [[gnu::always_inline]] void run(int64_t begin, int64_t end) {
    alignas(64) Element scratch[kMostFused + 1][kBlock];
    Block stack[kMostFused + 1];
    for (int64_t start = begin; start < end && !hasMetNan(); start += kBlock) {
      const int64_t count = std::min(kBlock, end - start);
      Element* result = output_ + start;
      int top = -1;
      for (int i = 0; i < count_; ++i) {
        const Step& step = steps_[i];
        if (step.operation == Elementwise::None) {
          ++top;
          stack[top] = load(step, start, count, scratch[top]);
          continue;
        }
        const Block second = step.isBinary ? stack[top--] : Block{};
        Element* out = i + 1 == count_ ? result : scratch[top];
        apply(step.operation, stack[top], second, out, count);
        stack[top].data = out;
      }
      std::conditional_t<sizeof(Element) == 4, int32_t, int64_t> nans = 0;
      for (int64_t i = 0; i < count; ++i) nans += std::isnan(result[i]);
      if (nans != 0) hasMetNan_.store(true, std::memory_order_relaxed);
    }
  }
#ifdef __x86_64__
  [[gnu::target("avx2")]] void runWithAvx2(int64_t begin, int64_t end) { run(begin, end); }
#endif

  std::span<const int64_t> sizes_;
  Element* output_;
  std::array<Step, 2 * kMostFused + 1> steps_;
  int count_ = 0;
  std::atomic<bool> hasMetNan_ = false;
};

template <class Element>
FusionOutcome runFused(const Value& root, const Tensor& result, int64_t elements) {
  FusedLoop<Element> loop(root, root.deferred()->result.sizes,
                          static_cast<Element*>(const_cast<void*>(dataOf(result))));
  if (elements <= kGrain) {
    loop.runPart(0, elements, &loop);
  } else {
    const WithoutGil released;
    if (!splitAmongThreads(elements, kGrain, loop.runPart, &loop)) return FusionOutcome::NoGain;
  }
  return loop.hasMetNan() ? FusionOutcome::MetNan : FusionOutcome::Done;
}

} // namespace

const Elements* Value::elements() const {
  if (deferred()) return &deferred_.result;
  if (tensor_ && !elements_.data) {
    elements_ = {.sizes = sizesOf(*tensor_), .dtype = dtypeOf(*tensor_)};
    if (isFloat32Or64(elements_.dtype) && hasStandardStrides(elements_.sizes, stridesOf(*tensor_)))
      elements_.data = dataOf(*tensor_);
  }
  return elements_.data ? &elements_ : nullptr;
}

bool isArithmeticStandard() {
#ifdef __x86_64__
  constexpr unsigned kDenormalsAreZero = 0x40;
  return (_mm_getcsr() & (_MM_ROUND_MASK | _MM_FLUSH_ZERO_MASK | kDenormalsAreZero)) == 0;
#else
  return false;
#endif
}

FusionPlan planFusion(Elementwise operation, Arguments arguments) {
  const Value* first = arguments[0];
  const Value* second = arguments.size() > 1 ? arguments[1] : nullptr;
  const Elements* like = first->elements();
  if (!like) return {};
  if (operation == Elementwise::Power) {
    const double exponent = second->isNumber() ? second->rounded<double>() : 0;
    if (exponent != 2 && exponent != 3) return {};
    operation = exponent == 2 ? Elementwise::Square : Elementwise::Cube;
    second = nullptr;
  }
  if (second && !second->isNumber()) {
    const Elements* other = second->elements();
    if (!other || other->dtype != like->dtype) return {};
    const std::span<const int64_t> left = like->sizes, right = other->sizes;
    if (!std::ranges::equal(left, right)) {
      const Value* smaller = second;
      if (!broadcastTo(left, right)) {
        if (!broadcastTo(right, left)) return {};
        smaller = first;
        like = other;
      }
      if (smaller->deferred()) return {.computeFirst = smaller};
    }
  }
  const int count = 1 + operationsIn(first) + operationsIn(second);
  if (count > kMostFused) return {.computeFirst = first->deferred() ? first : second};
  return {.deferred = Value::Deferred{operation, count, {first, second}, {like->sizes, like->dtype}}};
}

FusionOutcome computeFused(Value& value) {
  const Elements& like = value.deferred()->result;
  const int64_t elements = elementsIn(like.sizes);
  // One operation on a small tensor still saves ATen's planning.
  constexpr int64_t kSmall = 2048;
  if (value.deferred()->count == 1 && elements > kSmall) return FusionOutcome::NoGain;

  const Dtype dtype = like.dtype;
  Tensor* result = allocateTensor(like.sizes, dtype);
  const FusionOutcome outcome = dtype == Dtype::Float32 ? runFused<float>(value, *result, elements)
                                                        : runFused<double>(value, *result, elements);
  if (outcome == FusionOutcome::Done)
    value.adopt(result);
  else
    deleteTensor(result);
  return outcome;
}

} // namespace hasten::torch
