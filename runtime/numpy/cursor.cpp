#include "runtime/numpy/cursor.h"

#include <algorithm>
#include <cfenv>
#include <cstring>

namespace hasten::numpy {

void Cursor::start(Task& task) {
  task_ = &task;
  piece_ = nullptr;
  raised_ = 0;
  std::fill_n(fillings_, task.slotCount, Filling{});
  if (task.pieceCount > 0 && fetestexcept(task.watched)) feclearexcept(task.watched);
}

char* Cursor::buffer(int64_t index) {
  const uintptr_t first = (reinterpret_cast<uintptr_t>(this + 1) + kCacheLine - 1) & -kCacheLine;
  return reinterpret_cast<char*>(first) + index * kBufferSize;
}

bool Cursor::hasRaisedFlag() const { return (raised_ | fetestexcept(task_->watched)) != 0; }

bool Cursor::takePiece() {
  Task& task = *task_;
  const int number =
      task.pieceCount > 1 ? __atomic_fetch_add(&task.piecesTaken, 1, __ATOMIC_RELAXED) : task.piecesTaken++;
  if (number >= task.pieceCount) return false;
  piece_ = &task.pieces[number];
  isFirstOfPiece_ = true;
  walk_.startAt(task.walk, piece_->next);
  if (task.sink == Sink::Sum) summer_.startPart(task.summer, piece_->next, piece_->end, piece_->total);
  return true;
}

bool Cursor::takeBlock() {
  Task& task = *task_;
  if (hasRaisedFlag()) return false;
  if (task.sink == Sink::Store && output_ == spare(task.slotCount))
    walk_.scatter(task.target(), length_, output_);
  if (task.sink == Sink::Sum) summer_.take(output_, length_);
  if (task.sink == Sink::Fold) {
    if (isFirstOfPiece_) memcpy(piece_->total, output_, task.outputSize);
    task.fold(length_, piece_->total, 0, output_, task.outputSize, piece_->total, 0);
  }
  isFirstOfPiece_ = false;
  walk_.advance(length_);
  return task.sink != Sink::Sum || !hasRaisedFlag();
}

int64_t Cursor::next() {
  Task& task = *task_;
  if (piece_ && !takeBlock()) __atomic_store_n(&task.hasFailed, true, __ATOMIC_RELAXED);
  const bool hasFailed = __atomic_load_n(&task.hasFailed, __ATOMIC_RELAXED);
  if (!piece_ || hasFailed || walk_.done() == piece_->end) {
    // Not after each block, as the neighbouring pieces are other threads'.
    if (piece_) piece_->next = walk_.done();
    if (hasFailed || !takePiece()) return 0;
  }
  length_ = std::min(walk_.goodLength(), piece_->end - walk_.done());
  if (task.sink == Sink::Sum) length_ = summer_.nextLength(length_);
  output_ = nullptr;
  if (task.sink == Sink::Fill || task.sink == Sink::FillAndCopy)
    output_ = task.result + walk_.done() * task.outputSize;
  else if (task.sink == Sink::Store && !task.isBuffered)
    output_ = walk_.inPlace(task.target(), length_);
  else if (task.sink != Sink::Store && task.slotCount == 1 && task.slots[0].dtype == task.dtype)
    output_ = block(0);
  if (!output_) output_ = spare(task.slotCount);
  return length_;
}

char* Cursor::block(int64_t index) {
  const Slot& slot = task_->slots[index];
  char* own = buffer(index);
  if (!slot.owner) return own;
  if (char* direct = walk_.inPlace(slot, length_)) return direct;
  char* element = walk_.repeated(slot, length_);
  Filling& filling = fillings_[index];
  if (element && element == filling.element && length_ <= filling.length) return own;
  filling = {element, length_};
  walk_.gather(slot, length_, own);
  return own;
}

void Cursor::runLoop(int64_t index, char* a, int64_t stepOfA, char* b, int64_t stepOfB, char* output) {
  const Slot& slot = task_->slots[index];
  // Some loops clear the flags.
  raised_ |= fetestexcept(task_->watched);
  slot.loop(length_, a, stepOfA * slot.itemSize, b, stepOfB * slot.itemSize, output, slot.outputSize);
}

namespace {

Cursor& cursorAt(int64_t address) { return *reinterpret_cast<Cursor*>(address); }
char* bytesAt(int64_t address) { return reinterpret_cast<char*>(address); }
int64_t addressOf(char* pointer) { return reinterpret_cast<int64_t>(pointer); }

} // namespace
} // namespace hasten::numpy

using namespace hasten::numpy;

int64_t hasten_fusion_next(int64_t cursor) { return cursorAt(cursor).next(); }
int64_t hasten_fusion_block(int64_t cursor, int64_t slot) { return addressOf(cursorAt(cursor).block(slot)); }
int64_t hasten_fusion_spare(int64_t cursor, int64_t slot) { return addressOf(cursorAt(cursor).spare(slot)); }
int64_t hasten_fusion_output(int64_t cursor) { return addressOf(cursorAt(cursor).output()); }

void hasten_fusion_run_loop(int64_t cursor, int64_t slot, int64_t a, int64_t stepOfA, int64_t b,
                            int64_t stepOfB, int64_t output) {
  cursorAt(cursor).runLoop(slot, bytesAt(a), stepOfA, bytesAt(b), stepOfB, bytesAt(output));
}
