// Evaluates a region's nodes in Python's order. No operation changes a tensor or draws a random number, so on
// a miss the values are dropped and the original code starts again, to give its own errors and warnings.
#include "runtime/cpython/ref.h"
#include "torch/fusion.h"
#include "torch/recording.h"
#include "torch/region.h"

#include <memory_resource>

namespace hasten::torch {

Counts counts;

namespace {

/// A region that misses late more than once in five tries is given up.
constexpr int kWasteOfMiss = 4;
constexpr int kMostWaste = 4 * kWasteOfMiss;

/// Each function that gives a bool gives false for a miss.
class Evaluation {
public:
  Evaluation(Region& region, ThreadMode mode)
      : region_(region), values_(region.nodes.size(), &arena_), states_(region.nodes.size(), &arena_),
        isRecording_(mode == ThreadMode::Recording),
        mayFuse_(!region.hasMetNan.load(std::memory_order_relaxed) && isArithmeticStandard()) {}

  /// Null for a miss.
  PyObject* run(std::span<PyObject* const> leaves) {
    if (!readLeaves(leaves)) return nullptr;
    for (int i = 0; i < std::ssize(values_); ++i) {
      if (!evaluate(i)) return nullptr;
      if (!values_[i].deferred())
        releaseInputs(i);
      else if (region_.nodes[i].uses != 1 && !compute(i))
        return nullptr;
    }
    runtime::Ref result(region_.outputs.size() == 1 ? Py_XNewRef(objectOf(region_.outputs[0]))
                                                    : tupleOf(region_.outputs));
    // Bytecode is faster at what has no tensor in it.
    return hasWorked() ? result.release() : nullptr;
  }

  bool hasWorked() const { return operators_ + fusedOperations_ != 0; }
  void addToCounts() const {
    counts.regions.fetch_add(1, std::memory_order_relaxed);
    counts.operators.fetch_add(operators_, std::memory_order_relaxed);
    counts.fusedOperations.fetch_add(fusedOperations_, std::memory_order_relaxed);
  }

private:
  struct State {
    int usesSoFar = 0;
    /// For a deferred node: what ATen is to call if it is not fused after all.
    const Candidate* candidate = nullptr;
  };
  using ArgumentBuffer = std::array<Value*, kMostArguments>;

  /// They come first, so that an unusual tensor wastes no work.
  bool readLeaves(std::span<PyObject* const> leaves) {
    for (size_t i = 0; i < values_.size(); ++i) {
      if (region_.nodes[i].kind != Node::Kind::Leaf) continue;
      PyObject* leaf = leaves[region_.nodes[i].leaf];
      values_[i].adopt(Py_NewRef(leaf));
      if (!values_[i].tensor() && isAnyTensor(leaf)) return false;
    }
    return true;
  }

  bool evaluate(int index) {
    const Node& node = region_.nodes[index];
    Value& value = values_[index];
    const Value* first = node.inputs.empty() ? nullptr : &values_[node.inputs[0]];
    switch (node.kind) {
    case Node::Kind::Leaf:
    case Node::Kind::Unused: return true;
    case Node::Kind::Constant: return value.adopt(Py_NewRef(node.object));
    case Node::Kind::Tuple: return value.adopt(tupleOf(node.inputs));
    case Node::Kind::Attribute:
      return first->isTensor() ? dispatch(index, node.members)
                               : value.adopt(lookUpAttribute(first->object(), node.object));
    case Node::Kind::Item: {
      if (first->isTensor()) return dispatch(index, node.members);
      const Value& key = values_[node.inputs[1]];
      return !key.isTensor() && value.adopt(lookUpItem(first->object(), key.object()));
    }
    case Node::Kind::Operator: return evaluateOperator(index);
    case Node::Kind::Call: return !first->isTensor() && dispatch(index, node.others, first->object());
    case Node::Kind::MemberCall: {
      if (first->isTensor()) return dispatch(index, node.members);
      const runtime::Ref callee(lookUpAttribute(first->object(), node.object));
      return callee && dispatch(index, node.others, callee);
    }
    }
    return false;
  }

  bool evaluateOperator(int index) {
    const Node& node = region_.nodes[index];
    const Value& left = values_[node.inputs.front()];
    const Value& right = values_[node.inputs.back()];
    if (left.isTensor()) {
      // Python asks a subclass first, and the order of the operands decides the result's strides.
      const auto holdsParameter = [](const Value& value) {
        return value.object() && isParameter(value.object());
      };
      const bool isReflected =
          node.isComparison && right.isTensor() && holdsParameter(right) && !holdsParameter(left);
      return dispatch(index, isReflected ? node.others : node.members);
    }
    if (!left.isNumber()) return false;
    if (right.isTensor()) return dispatch(index, node.others);
    return right.isNumber() && node.arithmetic &&
           values_[index].adopt(node.arithmetic(left.object(), right.object()));
  }

  /// Nothing, if one that must have its default does not.
  std::optional<Arguments> gather(const Candidate& candidate, ArgumentBuffer& buffer) {
    size_t count = 0;
    for (const Candidate::Source& source : candidate.sources) {
      Value* value = source.node < 0 ? source.parameter->fallback : &values_[source.node];
      if (!source.parameter->mustBeDefault)
        buffer[count++] = value;
      else if (value->object() != source.parameter->fallback->object())
        return std::nullopt;
    }
    return Arguments(buffer.data(), count);
  }

  /// `callee` is null for a member of a tensor.
  bool dispatch(int index, std::span<const Candidate> candidates, PyObject* callee = nullptr) {
    for (const Candidate& candidate : candidates) {
      const Spelling& spelling = *candidate.spelling;
      if (callee && spelling.callee() != callee) continue;
      ArgumentBuffer buffer;
      const std::optional<Arguments> arguments = gather(candidate, buffer);
      if (!arguments || !spelling.isIntactFor(*(*arguments)[0])) continue;
      const bool isElementwise = mayFuse_ && spelling.operation->elementwise != Elementwise::None;
      const bool isRecorded = isElementwise && isRecording_ && std::ranges::any_of(*arguments, needsGradient);
      if (isElementwise && !isRecorded && defer(index, candidate, *arguments)) return true;
      if (!computeInputs(index)) return false;
      if (isRecorded && spelling.redispatch && computeAndRecord(index, spelling, *arguments)) return true;
      if (call(index, spelling, *arguments)) return true;
      if (PyErr_Occurred()) return false;
    }
    return false;
  }

  static bool needsGradient(const Value* value) {
    return value->tensor() && requiresGradient(*value->tensor());
  }

  /// This and the next give false if ATen has to do it.
  bool defer(int index, const Candidate& candidate, Arguments arguments) {
    FusionPlan plan;
    while ((plan = planFusion(candidate.spelling->operation->elementwise, arguments)).computeFirst)
      if (!compute(static_cast<int>(plan.computeFirst - values_.data()))) return false;
    if (!plan.deferred) return false;
    values_[index].defer(*plan.deferred);
    states_[index].candidate = &candidate;
    return true;
  }

  bool computeAndRecord(int index, const Spelling& spelling, Arguments arguments) {
    const FusionPlan plan = planFusion(spelling.operation->elementwise, arguments);
    if (!plan.deferred) return false;
    Value result;
    result.defer(*plan.deferred);
    return fuse(result) && values_[index].adopt(record(spelling.operation->recording.invoker,
                                                       spelling.redispatch, arguments, *result.tensor()));
  }

  bool fuse(Value& value) {
    const int count = value.deferred()->count;
    const FusionOutcome outcome = mayFuse_ ? computeFused(value) : FusionOutcome::NoGain;
    if (outcome == FusionOutcome::Done) fusedOperations_ += count;
    if (outcome == FusionOutcome::MetNan) {
      mayFuse_ = false;
      region_.hasMetNan.store(true, std::memory_order_relaxed);
    }
    return outcome == FusionOutcome::Done;
  }

  bool call(int index, const Spelling& spelling, Arguments arguments) {
    if (!spelling.function) return values_[index].adopt(callPython(spelling, arguments));
    if (!values_[index].adopt(spelling.operation->signature.invoker(spelling.function, arguments)))
      return false;
    ++operators_;
    return true;
  }

  static PyObject* callPython(const Spelling& spelling, Arguments arguments) {
    std::array<PyObject*, kMostArguments> objects;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const bool isReceiver = i == 0 && spelling.kind != Spelling::Kind::Function;
      if (!(isReceiver || arguments[i]->isNumber()) || !(objects[i] = arguments[i]->wrapped()))
        return nullptr;
    }
    PyObject* callee = spelling.callee();
    if (spelling.kind == Spelling::Kind::Attribute)
      return Py_TYPE(callee)->tp_descr_get(callee, objects[0], nullptr);
    return PyObject_Vectorcall(callee, objects.data(), arguments.size(), nullptr);
  }

  bool computeInputs(int index) {
    return std::ranges::all_of(region_.nodes[index].inputs, [&](int input) { return compute(input); });
  }

  /// Makes a tensor of a deferred value.
  bool compute(int index) {
    Value& value = values_[index];
    if (!value.deferred()) return true;
    if (!fuse(value)) {
      const Candidate& candidate = *states_[index].candidate;
      ArgumentBuffer buffer;
      if (!computeInputs(index) || !call(index, *candidate.spelling, *gather(candidate, buffer)))
        return false;
    }
    releaseInputs(index);
    return true;
  }

  /// Frees each tensor after its last use, as Python would.
  void releaseInputs(int index) {
    for (const int input : region_.nodes[index].inputs) {
      if (++states_[input].usesSoFar < region_.nodes[input].uses) continue;
      if (values_[input].deferred()) releaseInputs(input);
      values_[input].clear();
    }
  }

  /// Borrowed, or null.
  PyObject* objectOf(int index) { return compute(index) ? values_[index].wrapped() : nullptr; }

  PyObject* tupleOf(std::span<const int> indices) {
    runtime::Ref tuple(PyTuple_New(std::ssize(indices)));
    for (size_t i = 0; tuple && i < indices.size(); ++i) {
      PyObject* item = objectOf(indices[i]);
      if (!item) return nullptr;
      PyTuple_SET_ITEM(tuple.get(), i, Py_NewRef(item));
    }
    return tuple.release();
  }

  Region& region_;
  /// glibc merges its small free blocks at each large request, and then ATen's own allocations are slower.
  std::array<std::byte, 12288> room_;
  std::pmr::monotonic_buffer_resource arena_{room_.data(), room_.size(), std::pmr::new_delete_resource()};
  std::pmr::vector<Value> values_;
  std::pmr::vector<State> states_;
  bool isRecording_;
  bool mayFuse_;
  int operators_ = 0;
  int fusedOperations_ = 0;
};

PyObject* tryRegion(Region& region, std::span<PyObject* const> leaves) {
  const int waste = region.waste.load(std::memory_order_relaxed);
  const ThreadMode mode = threadMode();
  if (waste >= kMostWaste || mode == ThreadMode::Unusual) return nullptr;
  Evaluation evaluation(region, mode);
  runtime::Ref result;
  try {
    const WarningTrap trap;
    result.reset(evaluation.run(leaves));
    if (trap.isSprung()) result.reset(nullptr);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the original code raises it again.
  }
  if (result) evaluation.addToCounts();
  const int change = result ? -std::min(waste, 1) : evaluation.hasWorked() ? kWasteOfMiss : 0;
  if (change != 0) region.waste.store(waste + change, std::memory_order_relaxed);
  return result.release();
}

} // namespace

PyObject* evaluateRegion(Region& region, std::span<PyObject* const> leaves) {
  if (PyObject* result = tryRegion(region, leaves)) return result;
  counts.misses.fetch_add(1, std::memory_order_relaxed);
  // A long power of ints may have been interrupted.
  if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return nullptr;
  PyErr_Clear();
  Py_RETURN_NOTIMPLEMENTED;
}

} // namespace hasten::torch
