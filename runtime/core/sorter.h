// Sorts the numbers below n by asking its caller to compare them, one pair at a time. It asks what CPython's
// sort would, in the same order, which shows whenever `<` has effects, raises or is not a total order.
#pragma once

#include "runtime/runtime.h"

#include <coroutine>

namespace hasten::runtime {

/// The part of a sorter that generated code touches for each comparison.
struct Question {
  /// Is item `left` less than item `right`? `left` is -1 once there are no more questions.
  int64_t left = -1;
  int64_t right = 0;
  bool answer = false;
  std::coroutine_handle<> asker;
};

} // namespace hasten::runtime

// A sorter goes by its address.
extern "C" {
/// `version` is as in 313.
int64_t hasten_sorter_new(int64_t count, bool reverse, int64_t version);
int64_t hasten_sorter_left(int64_t sorter);
int64_t hasten_sorter_right(int64_t sorter);
void hasten_sorter_answer(int64_t sorter, bool isLess);
/// Ends the questions. If some were left, the order is the one that CPython leaves after an error.
void hasten_sorter_stop(int64_t sorter);
/// After that, which item goes at this place.
int64_t hasten_sorter_item(int64_t sorter, int64_t place);
void hasten_sorter_free(int64_t sorter);
}
