// The elements of a fused expression are cut into pieces, and each thread that works on it takes them through
// a cursor of its own. Nothing here needs the GIL.
#pragma once

#include "runtime/numpy/blocks.h"
#include "runtime/numpy/sums.h"

namespace hasten::numpy {

/// prelude/ndarrays/fusion.py keeps an expression below this.
constexpr int kMostSlots = 64;
constexpr int kMostPieces = 256;
constexpr int64_t kLargestItem = 16;

struct Slot : Operand {
  /// Null unless it is an array.
  PyObject* owner;
  bool isOwner;
  bool isWritable;
  int64_t dtype;

  Loop loop;
  int64_t outputSize;
  int firstInput;
};

enum class Sink : uint8_t { Fill, FillAndCopy, Store, Sum, Fold };

struct Piece {
  /// The elements that have yet to reach the sink.
  int64_t next, end;
  /// Its part of a whole reduction.
  alignas(kLargestItem) char total[kLargestItem];
};

/// What the cursors share.
struct Task {
  Slot& target() { return slots[slotCount - 1]; }

  Sink sink;
  /// Results wait in a buffer until they are known to have raised no flag.
  bool isBuffered;
  /// The floating-point flags that NumPy would warn of.
  int watched;
  int64_t dtype, outputSize;
  /// The elements of the new array, if there is one.
  char* result;
  Loop fold;
  int slotCount, pieceCount;
  /// These two are atomic.
  int piecesTaken;
  bool hasFailed;
  /// As they are before the first element.
  Walk walk;
  Summer summer;
  Slot slots[kMostSlots];
  Piece pieces[kMostPieces];
};

/// Its buffers follow it in memory. Only the pages that are used ever take any.
class Cursor {
public:
  static constexpr size_t sizeFor(int slotCount) {
    return sizeof(Cursor) + (2 * slotCount + 1) * kBufferSize + kCacheLine;
  }

  /// On the thread that will use it.
  void start(Task& task);
  int64_t next();
  char* block(int64_t index);
  char* spare(int64_t index) { return buffer(task_->slotCount + index); }
  char* output() const { return output_; }
  void runLoop(int64_t index, char* a, int64_t stepOfA, char* b, int64_t stepOfB, char* output);

private:
  static constexpr int64_t kCacheLine = 64;
  /// The odd cache lines keep the buffers from falling on the same sets.
  static constexpr int64_t kBufferSize = kBlockLength * kLargestItem + 5 * kCacheLine;

  /// The element that fills a slot's buffer, and how far.
  struct Filling {
    char* element;
    int64_t length;
  };

  char* buffer(int64_t index);
  bool takePiece();
  bool takeBlock();
  bool hasRaisedFlag() const;

  Task* task_;
  Piece* piece_;
  bool isFirstOfPiece_;
  /// Flags that a loop of NumPy's may have cleared since.
  int raised_;
  /// Of the current block.
  int64_t length_;
  char* output_;
  Walk walk_;
  Summer summer_;
  Filling fillings_[kMostSlots];
};

} // namespace hasten::numpy
