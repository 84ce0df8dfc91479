// Drives the loop that generated code has for a whole expression of arrays. That loop sees only blocks of
// elements side by side, so one copy of it serves every shape and stride.
//
// A plan gives up whenever NumPy might do more than compute: shapes that do not agree, an order of results
// that is in doubt, a floating-point flag to warn of. The caller then has NumPy evaluate the expression.
#include "runtime/numpy/blocks.h"
#include "runtime/numpy/sums.h"
#include "runtime/numpy/warnings.h"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <utility>

namespace hasten::numpy {
namespace {

using runtime::Ref;

/// prelude/ndarrays/fusion.py keeps an expression below this.
constexpr int kMostSlots = 64;
constexpr int64_t kLargestItem = 16;
/// The odd cache line keeps the buffers from falling on the same sets.
constexpr int64_t kBufferSize = kBlockLength * kLargestItem + 5 * 64;

struct Slot : Operand {
  /// Null unless it is an array.
  PyObject* owner;
  bool isOwner;
  bool isWritable;
  int64_t dtype;
  /// The element that fills its buffer, and how far.
  char* filledFrom;
  int64_t filledLength;

  Loop loop;
  int64_t outputSize;
  int firstInput;
};

class Plan {
public:
  void reset() {
    slotCount_ = arrayCount_ = 0;
    state_ = State::Running;
    hasLoops_ = isBuffered_ = false;
    result_ = nullptr;
    length_ = 0;
  }

  void release() {
    for (int i = 0; i < slotCount_; ++i) Py_XDECREF(slots_[i].owner);
    Py_XDECREF(result_);
  }

  Slot& add() {
    Slot& slot = slots_[slotCount_++];
    slot.owner = nullptr;
    slot.loop = {};
    return slot;
  }

  void addArray(PyObject* owner, bool isOwner, int64_t dtype, int64_t rank, char* data, bool isWritable) {
    Slot& slot = add();
    slot.owner = Py_NewRef(owner), slot.isOwner = isOwner, slot.isWritable = isWritable;
    slot.dtype = dtype, slot.itemSize = itemSize(dtype), slot.data = data, slot.filledFrom = nullptr;
    takeNotedAxes(slot.axes, rank, dtype);
    arrays_[arrayCount_++] = &slot;
  }

  void addLoop(PyObject* name, int64_t input, int64_t output, int64_t first) {
    Slot& slot = add();
    slot.loop = findLoop(name, input, output);
    slot.itemSize = itemSize(input), slot.outputSize = itemSize(output),
    slot.firstInput = static_cast<int>(first);
    hasLoops_ = true;
    require(static_cast<bool>(slot.loop));
  }

  bool require(bool condition) {
    if (!condition) state_ = State::Refused;
    return state_ == State::Running;
  }

  void startNew(int64_t dtype) {
    if (!findShape() || !require(chooseOrder()) || !allocate(dtype, shape_, isReversed_)) return;
    begin(Sink::Fill, dtype);
  }

  void startStore() {
    Slot& target = slots_[slotCount_ - 1];
    if (!findShape() ||
        !require(target.isWritable && !repeatsElements(target.axes) && shape_.rank == target.axes.rank &&
                 std::equal(shape_.shape, shape_.shape + shape_.rank, target.axes.shape)))
      return;
    bool isEntangled = false, isRead = false, hasFloats = hasLoops_ || target.dtype > kUInt64;
    for (int i = 0; i + 1 < arrayCount_; ++i) {
      (areSame(*arrays_[i], target) ? isRead : isEntangled) |= mayOverlap(*arrays_[i], target);
      hasFloats |= static_cast<Slot*>(arrays_[i])->dtype > kUInt64;
    }
    // As `a[i:j] += b` ends by doing.
    if (slotCount_ == 2 && isRead && slots_[0].dtype == target.dtype) return void(state_ = State::Done);
    isReversed_ = !isEntangled && !isOrdered(target.axes, false) && isOrdered(target.axes, true);
    if (isEntangled && !allocate(target.dtype, shape_, false)) return;
    // A block that raises a flag has to be left as it was, for NumPy to start from.
    isBuffered_ = isRead && hasFloats;
    begin(isEntangled ? Sink::FillAndCopy : Sink::Store, target.dtype);
  }

  void startSum(int64_t dtype, int64_t axis, bool keepsAxis, bool isMean) {
    if (!findShape() || !require(chooseOrder() && (axis < 0 || !isReversed_))) return;
    int64_t inner = 1;
    Axes kept{};
    for (int i = 0; axis >= 0 && i < shape_.rank; ++i) {
      if (i != axis || keepsAxis) kept.shape[kept.rank++] = i == axis ? 1 : shape_.shape[i];
      if (i > axis) inner *= shape_.shape[i];
    }
    if (kept.rank > 0 && !allocate(dtype, kept, false)) return;
    isMean_ = isMean;
    require(summer_.start(dtype, axis < 0 ? sizeOf(shape_) : shape_.shape[axis], inner,
                          result_ ? as<ArrayObject>(result_)->data : total_, sizeOf(kept)));
    begin(Sink::Sum, dtype);
    // NumPy sums an array that is there already as it lies, and not as a new one would.
    if (slotCount_ == 1 && dtype > kUInt64)
      require(walk_.rank() == 1 && (shape_.rank == 1 || !hasStrideBelow(slots_[0].axes, 0)));
  }

  void startFold(PyObject* name, int64_t dtype) {
    fold_ = findLoop(name, dtype, dtype);
    isReversed_ = false;
    if (findShape() && require(static_cast<bool>(fold_))) begin(Sink::Fold, dtype);
  }

  int64_t next() {
    if (state_ != State::Running) return 0;
    if (length_ > 0 && !takeBlock()) return 0;
    if (walk_.done() == walk_.total()) return finish(), 0;
    length_ = sink_ == Sink::Sum ? summer_.nextLength(walk_.goodLength()) : walk_.goodLength();
    output_ = nullptr;
    if (sink_ == Sink::Fill || sink_ == Sink::FillAndCopy)
      output_ = as<ArrayObject>(result_)->data + walk_.done() * outputSize_;
    else if (sink_ == Sink::Store && !isBuffered_)
      output_ = walk_.inPlace(slots_[slotCount_ - 1], length_);
    else if (sink_ != Sink::Store && slotCount_ == 1 && slots_[0].dtype == dtype_)
      output_ = block(0);
    if (!output_) output_ = buffer(2 * slotCount_);
    return length_;
  }

  char* block(int64_t index) {
    Slot& slot = slots_[index];
    char* own = buffer(index);
    if (!slot.owner) return own;
    if (char* direct = walk_.inPlace(slot, length_)) return direct;
    char* element = walk_.repeated(slot, length_);
    if (element && element == slot.filledFrom && length_ <= slot.filledLength) return own;
    slot.filledFrom = element, slot.filledLength = length_;
    walk_.gather(slot, length_, own);
    return own;
  }

  char* spare(int64_t index) { return buffer(slotCount_ + index); }
  char* output() const { return output_; }
  char* total() { return total_; }
  PyObject* result() const { return result_; }
  bool succeeded() const { return state_ == State::Done; }

  void runLoop(int64_t index, char* a, int64_t stepOfA, char* b, int64_t stepOfB, char* output) {
    const Slot& slot = slots_[index];
    // Some loops clear the flags.
    raised_ |= fetestexcept(watched_);
    slot.loop(length_, a, stepOfA * slot.itemSize, b, stepOfB * slot.itemSize, output, slot.outputSize);
  }

  PyObject* operand(int64_t index) {
    const Slot& slot = slots_[index];
    if (state_ != State::PartlyStored)
      return slot.isOwner ? Py_NewRef(slot.owner)
                          : newView(slot.owner, slot.dtype, slot.axes, slot.data, slot.isWritable);
    const Py_ssize_t rest = walk_.total() - walk_.done();
    PyObject* copy = newArray(slot.dtype, 1, &rest);
    if (copy) walk_.gather(slot, rest, as<ArrayObject>(copy)->data);
    return copy;
  }

  void finishStore(PyObject* target) {
    if (state_ == State::PartlyStored)
      walk_.scatter(slots_[slotCount_ - 1], walk_.total() - walk_.done(), as<ArrayObject>(target)->data);
  }

private:
  enum class State : uint8_t { Running, Done, Refused, PartlyStored };
  enum class Sink : uint8_t { Fill, FillAndCopy, Store, Sum, Fold };

  char* buffer(int64_t index) {
    return reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(buffers_ + 63) & ~uintptr_t{63}) +
           index * kBufferSize;
  }

  /// The shape of the arrays among these slots, broadcast together. False if they cannot be.
  bool shapeOf(int first, int end, Axes& shape) const {
    shape.rank = 0;
    return std::all_of(slots_ + first, slots_ + end,
                       [&](const Slot& slot) { return !slot.owner || broadcast(shape, slot.axes); });
  }

  bool findShape() {
    if (!require(shapeOf(0, slotCount_, shape_) && sizeOf(shape_) > 0)) return false;
    for (int i = 0; hasLoops_ && i < slotCount_; ++i) {
      const Slot& slot = slots_[i];
      // Going backward, some loops compute in another way.
      if (slot.owner) require(!hasStrideBelow(slot.axes, 0));
      // A costly function of a small operand is better computed once.
      if (Axes own; slot.loop && shapeOf(slot.firstInput, i, own)) require(sizeOf(own) > sizeOf(shape_) / 4);
    }
    return state_ == State::Running;
  }

  /// A new array's axes are in the order of its operands'. False if they disagree.
  bool chooseOrder() {
    const auto all = [&](auto test) { return std::all_of(arrays_, arrays_ + arrayCount_, test); };
    isReversed_ = !all([](const Operand* array) { return isOrdered(array->axes, false); });
    return all([&](const Operand* array) {
      return !repeatsElements(array->axes) &&
             (!isReversed_ || (isOrdered(array->axes, true) && sizeOf(array->axes) == sizeOf(shape_)));
    });
  }

  bool allocate(int64_t dtype, const Axes& shape, bool isReversed) {
    result_ = newArray(dtype, shape.rank, shape.shape, isReversed);
    if (!result_) PyErr_Clear();
    return require(result_);
  }

  void begin(Sink sink, int64_t dtype) {
    sink_ = sink, dtype_ = dtype, outputSize_ = itemSize(dtype);
    walk_.start(shape_, isReversed_, arrays_, arrayCount_);
    watched_ = flagsToWarnOf();
    raised_ = 0;
    if (require(watched_ >= 0) && fetestexcept(watched_)) feclearexcept(watched_);
  }

  bool hasRaisedFlag() const { return (raised_ | fetestexcept(watched_)) != 0; }

  bool takeBlock() {
    if (hasRaisedFlag()) {
      state_ = sink_ == Sink::Store && walk_.done() > 0 ? State::PartlyStored : State::Refused;
      return false;
    }
    if (sink_ == Sink::Store && output_ == buffer(2 * slotCount_))
      walk_.scatter(slots_[slotCount_ - 1], length_, output_);
    if (sink_ == Sink::Sum) summer_.take(output_, length_);
    if (sink_ == Sink::Fold) {
      if (walk_.done() == 0) memcpy(total_, output_, outputSize_);
      fold_(length_, total_, 0, output_, outputSize_, total_, 0);
    }
    walk_.advance(length_);
    return true;
  }

  bool isTotalZero() const {
    if (dtype_ != kFloat32 && dtype_ != kFloat64) return false;
    return dtype_ == kFloat32 ? *reinterpret_cast<const float*>(total_) == 0
                              : *reinterpret_cast<const double*>(total_) == 0;
  }

  void finish() {
    if (sink_ == Sink::Sum && require(!hasRaisedFlag()) && isMean_) summer_.divide();
    // Which zero is the largest does depend on the order.
    if (sink_ == Sink::Fold) require(!isTotalZero());
    if (sink_ == Sink::FillAndCopy) {
      const Ref target(operand(slotCount_ - 1));
      if (!require(target && copyInto(target, result_))) PyErr_Clear();
    }
    if (state_ == State::Running) state_ = State::Done;
  }

  State state_;
  Sink sink_;
  bool hasLoops_, isReversed_, isBuffered_, isMean_;
  int slotCount_, arrayCount_;
  /// Floating-point flags.
  int watched_, raised_;
  int64_t dtype_, outputSize_;
  /// Of the current block.
  int64_t length_;
  char* output_;
  PyObject* result_;
  alignas(kLargestItem) char total_[kLargestItem];
  Loop fold_;
  Axes shape_;
  Walk walk_;
  Summer summer_;
  Operand* arrays_[kMostSlots];
  Slot slots_[kMostSlots];
  /// Only the pages that are used ever take memory.
  char buffers_[(2 * kMostSlots + 1) * kBufferSize + 64];
};

/// One plan is kept for the next expression, by whichever thread comes first.
Plan* idle;

Plan& planIn(PyObject* capsule) { return *static_cast<Plan*>(PyCapsule_GetPointer(capsule, nullptr)); }

void retire(Plan* plan) {
  plan->release();
  PyMem_RawFree(__atomic_exchange_n(&idle, plan, __ATOMIC_ACQ_REL));
}

char* pointerTo(int64_t address) { return reinterpret_cast<char*>(address); }
int64_t addressOf(char* pointer) { return reinterpret_cast<int64_t>(pointer); }

} // namespace
} // namespace hasten::numpy

using namespace hasten::numpy;

PyObject* hasten_fusion_new() {
  Plan* plan = __atomic_exchange_n(&idle, nullptr, __ATOMIC_ACQ_REL);
  if (!plan && !(plan = static_cast<Plan*>(PyMem_RawMalloc(sizeof(Plan))))) return PyErr_NoMemory();
  plan->reset();
  PyObject* capsule = PyCapsule_New(plan, nullptr, [](PyObject* dying) { retire(&planIn(dying)); });
  if (!capsule) retire(plan);
  return capsule;
}

void hasten_fusion_add_array(PyObject* plan, PyObject* owner, bool isOwner, int64_t dtype, int64_t rank,
                             int64_t data, bool isWritable) {
  planIn(plan).addArray(owner, isOwner, dtype, rank, pointerTo(data), isWritable);
}

void hasten_fusion_add_node(PyObject* plan, bool isPossible) {
  planIn(plan).add();
  planIn(plan).require(isPossible);
}

void hasten_fusion_add_loop(PyObject* plan, PyObject* name, int64_t input, int64_t output, int64_t first) {
  planIn(plan).addLoop(name, input, output, first);
}

void hasten_fusion_start_new(PyObject* plan, int64_t dtype) { planIn(plan).startNew(dtype); }
void hasten_fusion_start_store(PyObject* plan) { planIn(plan).startStore(); }

void hasten_fusion_start_sum(PyObject* plan, int64_t dtype, int64_t axis, bool keepsAxis, bool isMean) {
  planIn(plan).startSum(dtype, axis, keepsAxis, isMean);
}

void hasten_fusion_start_fold(PyObject* plan, PyObject* name, int64_t dtype) {
  planIn(plan).startFold(name, dtype);
}
int64_t hasten_fusion_next(PyObject* plan) { return planIn(plan).next(); }
int64_t hasten_fusion_block(PyObject* plan, int64_t slot) { return addressOf(planIn(plan).block(slot)); }
int64_t hasten_fusion_spare(PyObject* plan, int64_t slot) { return addressOf(planIn(plan).spare(slot)); }
int64_t hasten_fusion_output(PyObject* plan) { return addressOf(planIn(plan).output()); }

void hasten_fusion_run_loop(PyObject* plan, int64_t slot, int64_t a, int64_t stepOfA, int64_t b,
                            int64_t stepOfB, int64_t output) {
  planIn(plan).runLoop(slot, pointerTo(a), stepOfA, pointerTo(b), stepOfB, pointerTo(output));
}

bool hasten_fusion_succeeded(PyObject* plan) { return planIn(plan).succeeded(); }
PyObject* hasten_fusion_result(PyObject* plan) { return Py_NewRef(planIn(plan).result()); }
int64_t hasten_fusion_total(PyObject* plan) { return addressOf(planIn(plan).total()); }
PyObject* hasten_fusion_operand(PyObject* plan, int64_t slot) { return planIn(plan).operand(slot); }
void hasten_fusion_finish_store(PyObject* plan, PyObject* target) { planIn(plan).finishStore(target); }
