// Plans the loop that generated code has for a whole expression of arrays. That loop sees only blocks of
// elements side by side, so one copy of it serves every shape and stride.
//
// A plan gives up whenever NumPy might do more than compute: shapes that do not agree, an order of results
// that is in doubt, a floating-point flag to warn of. The caller then has NumPy evaluate the expression.
#include "runtime/numpy/cursor.h"
#include "runtime/numpy/warnings.h"
#include "runtime/parallel/helpers.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cstring>
#include <utility>

namespace hasten::numpy {
namespace {

using runtime::Ref;

/// Less work than this would not repay waking a thread.
constexpr int64_t kShortestPiece = 4 * kBlockLength;
/// So that the threads end together.
constexpr unsigned kPiecesPerThread = 8;

/// The cursor of the first seat follows it in memory.
class Plan : Task {
public:
  void reset() {
    slotCount = arrayCount_ = pieceCount = piecesTaken = 0;
    state_ = State::Running;
    hasLoops_ = isBuffered = hasFailed = false;
    array_ = nullptr;
    helpersCursors_ = nullptr;
  }

  void release() {
    for (int i = 0; i < slotCount; ++i) Py_XDECREF(slots[i].owner);
    Py_XDECREF(array_);
    if (helpersCursors_) PyMem_RawFree(helpersCursors_);
  }

  Slot& add() {
    Slot& slot = slots[slotCount++];
    slot.owner = nullptr;
    slot.loop = {};
    return slot;
  }

  void addArray(PyObject* owner, bool isOwner, int64_t of, int64_t rank, char* data, bool isWritable) {
    Slot& slot = add();
    slot.owner = Py_NewRef(owner), slot.isOwner = isOwner, slot.isWritable = isWritable;
    slot.dtype = of, slot.itemSize = itemSize(of), slot.data = data;
    takeNotedAxes(slot.axes, rank, of);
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
    if (!condition) state_ = State::Refused, pieceCount = 0;
    return state_ == State::Running;
  }

  void startNew(int64_t of) {
    if (!findShape() || !require(chooseOrder()) || !allocate(of, shape_, isReversed_)) return;
    begin(Sink::Fill, of);
  }

  void startStore() {
    const Slot& target = this->target();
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
    if (slotCount == 2 && isRead && slots[0].dtype == target.dtype) return void(state_ = State::Done);
    isReversed_ = !isEntangled && !isOrdered(target.axes, false) && isOrdered(target.axes, true);
    if (isEntangled && !allocate(target.dtype, shape_, false)) return;
    // A block that raises a flag has to be left as it was, for NumPy to start from.
    isBuffered = isRead && hasFloats;
    begin(isEntangled ? Sink::FillAndCopy : Sink::Store, target.dtype);
  }

  void startSum(int64_t of, int64_t axis, bool keepsAxis, bool isMean) {
    if (!findShape() || !require(chooseOrder() && (axis < 0 || !isReversed_))) return;
    int64_t inner = 1;
    Axes kept{};
    for (int i = 0; axis >= 0 && i < shape_.rank; ++i) {
      if (i != axis || keepsAxis) kept.shape[kept.rank++] = i == axis ? 1 : shape_.shape[i];
      if (i > axis) inner *= shape_.shape[i];
    }
    if (kept.rank > 0 && !allocate(of, kept, false)) return;
    isMean_ = isMean;
    require(summer.start(of, axis < 0 ? sizeOf(shape_) : shape_.shape[axis], inner, array_ ? result : total_,
                         sizeOf(kept)));
    begin(Sink::Sum, of);
    // NumPy sums an array that is there already as it lies, and not as a new one would.
    if (slotCount == 1 && of > kUInt64)
      require(walk.rank() == 1 && (shape_.rank == 1 || !hasStrideBelow(slots[0].axes, 0)));
  }

  void startFold(PyObject* name, int64_t of) {
    fold = findLoop(name, of, of);
    isReversed_ = false;
    if (findShape() && require(static_cast<bool>(fold))) begin(Sink::Fold, of);
  }

  /// Gives the number of seats.
  int divide(int threads) {
    if (pieceCount == 0 || threads == 1) return 1;
    // A power of two, as a pairwise sum is cut in halves.
    const auto count = static_cast<int>(std::bit_floor<uint64_t>(
        std::min<int64_t>({walk.total() / kShortestPiece, kMostPieces, kPiecesPerThread * threads,
                           sink == Sink::Sum ? summer.mostParts() : kMostPieces})));
    const int seats = std::min(count, threads);
    if (seats <= 1) return 1;
    helpersCursors_ = static_cast<char*>(PyMem_RawMalloc((seats - 1) * Cursor::sizeFor(slotCount)));
    if (!helpersCursors_) return 1;
    pieceCount = count;
    const auto boundary = [&](int number) {
      if (number == count) return walk.total();
      if (sink == Sink::Sum) return summer.startOfPart(number, count);
      return walk.total() / kBlockLength * number / count * kBlockLength;
    };
    for (int i = 0; i < count; ++i) pieces[i] = {boundary(i), boundary(i + 1)};
    return seats;
  }

  Cursor& cursor(int64_t seat) {
    char* place = seat == 0 ? reinterpret_cast<char*>(this + 1)
                            : helpersCursors_ + (seat - 1) * Cursor::sizeFor(slotCount);
    auto& cursor = *reinterpret_cast<Cursor*>(place);
    cursor.start(*this);
    return cursor;
  }

  bool finish() {
    if (state_ != State::Running) return state_ == State::Done;
    if (hasFailed) {
      state_ = sink == Sink::Store && unfinished() < walk.total() ? State::PartlyStored : State::Refused;
      return false;
    }
    if (sink == Sink::Sum) finishSum();
    if (sink == Sink::Fold) finishFold();
    if (sink == Sink::FillAndCopy) {
      const Ref target(operand(slotCount - 1));
      if (!require(target && copyInto(target, array_))) PyErr_Clear();
    }
    return state_ == State::Running;
  }

  char* total() { return total_; }
  PyObject* array() const { return array_; }

  PyObject* operand(int64_t index) {
    const Slot& slot = slots[index];
    if (state_ != State::PartlyStored)
      return slot.isOwner ? Py_NewRef(slot.owner)
                          : newView(slot.owner, slot.dtype, slot.axes, slot.data, slot.isWritable);
    const Py_ssize_t rest = unfinished();
    PyObject* copy = newArray(slot.dtype, 1, &rest);
    if (copy) moveUnfinished(&Walk::gather, slot, copy);
    return copy;
  }

  void finishStore(PyObject* stored) {
    if (state_ == State::PartlyStored) moveUnfinished(&Walk::scatter, target(), stored);
  }

private:
  enum class State : uint8_t { Running, Done, Refused, PartlyStored };

  int64_t unfinished() const {
    int64_t count = 0;
    for (int i = 0; i < pieceCount; ++i) count += pieces[i].end - pieces[i].next;
    return count;
  }

  /// Between a slot's elements that are yet to be stored, and a flat array of them.
  void moveUnfinished(decltype(&Walk::gather) move, const Slot& slot, PyObject* flat) const {
    char* place = as<ArrayObject>(flat)->data;
    for (int i = 0; i < pieceCount; ++i) {
      const int64_t count = pieces[i].end - pieces[i].next;
      if (count == 0) continue;
      Walk rest;
      rest.startAt(walk, pieces[i].next);
      (rest.*move)(slot, count, place);
      place += count * slot.itemSize;
    }
  }

  /// The shape of the arrays among these slots, broadcast together. False if they cannot be.
  bool shapeOf(int first, int end, Axes& shape) const {
    shape.rank = 0;
    return std::all_of(slots + first, slots + end,
                       [&](const Slot& slot) { return !slot.owner || broadcast(shape, slot.axes); });
  }

  bool findShape() {
    if (!require(shapeOf(0, slotCount, shape_) && sizeOf(shape_) > 0)) return false;
    for (int i = 0; hasLoops_ && i < slotCount; ++i) {
      const Slot& slot = slots[i];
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

  bool allocate(int64_t of, const Axes& shape, bool isReversed) {
    array_ = newArray(of, shape.rank, shape.shape, isReversed);
    if (!array_) PyErr_Clear();
    result = array_ ? as<ArrayObject>(array_)->data : nullptr;
    return require(array_);
  }

  void begin(Sink into, int64_t of) {
    sink = into, dtype = of, outputSize = itemSize(of);
    walk.start(shape_, isReversed_, arrays_, arrayCount_);
    watched = flagsToWarnOf();
    pieces[0] = {0, walk.total()};
    pieceCount = require(watched >= 0) ? 1 : 0;
  }

  void finishSum() {
    if (pieceCount > 1) {
      feclearexcept(watched);
      summer.joinParts(pieces[0].total, sizeof(Piece), pieceCount);
      require(!fetestexcept(watched));
    }
    if (isMean_) summer.divide();
  }

  void finishFold() {
    memcpy(total_, pieces[0].total, outputSize);
    for (int i = 1; i < pieceCount; ++i) fold(1, total_, 0, pieces[i].total, outputSize, total_, 0);
    // Which zero is the largest does depend on the order.
    if (dtype == kFloat32) require(*reinterpret_cast<const float*>(total_) != 0);
    if (dtype == kFloat64) require(*reinterpret_cast<const double*>(total_) != 0);
  }

  State state_;
  bool hasLoops_, isReversed_, isMean_;
  int arrayCount_;
  /// The new array, if there is one.
  PyObject* array_;
  char* helpersCursors_;
  alignas(kLargestItem) char total_[kLargestItem];
  Axes shape_;
  Operand* arrays_[kMostSlots];
};

/// One plan is kept for the next expression, by whichever thread comes first.
Plan* idle;

Plan& planIn(PyObject* capsule) { return *static_cast<Plan*>(PyCapsule_GetPointer(capsule, nullptr)); }

void retire(Plan* plan) {
  plan->release();
  PyMem_RawFree(__atomic_exchange_n(&idle, plan, __ATOMIC_ACQ_REL));
}

} // namespace
} // namespace hasten::numpy

using namespace hasten::numpy;

PyObject* hasten_fusion_new() {
  Plan* plan = __atomic_exchange_n(&idle, nullptr, __ATOMIC_ACQ_REL);
  if (!plan) plan = static_cast<Plan*>(PyMem_RawMalloc(sizeof(Plan) + Cursor::sizeFor(kMostSlots)));
  if (!plan) return PyErr_NoMemory();
  plan->reset();
  PyObject* capsule = PyCapsule_New(plan, nullptr, [](PyObject* dying) { retire(&planIn(dying)); });
  if (!capsule) retire(plan);
  return capsule;
}

void hasten_fusion_add_array(PyObject* plan, PyObject* owner, bool isOwner, int64_t dtype, int64_t rank,
                             int64_t data, bool isWritable) {
  planIn(plan).addArray(owner, isOwner, dtype, rank, reinterpret_cast<char*>(data), isWritable);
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

int64_t hasten_fusion_divide(PyObject* plan, int64_t threads) {
  return planIn(plan).divide(hasten::team::threadCount(static_cast<int>(threads)));
}

int64_t hasten_fusion_cursor(PyObject* plan, int64_t seat) {
  return reinterpret_cast<int64_t>(&planIn(plan).cursor(seat));
}

bool hasten_fusion_finish(PyObject* plan) { return planIn(plan).finish(); }
PyObject* hasten_fusion_result(PyObject* plan) { return Py_NewRef(planIn(plan).array()); }
int64_t hasten_fusion_total(PyObject* plan) { return reinterpret_cast<int64_t>(planIn(plan).total()); }
PyObject* hasten_fusion_operand(PyObject* plan, int64_t slot) { return planIn(plan).operand(slot); }
void hasten_fusion_finish_store(PyObject* plan, PyObject* target) { planIn(plan).finishStore(target); }
