#include "runtime/core/sorter.h"

int64_t hasten_sorter_left(int64_t sorter) {
  return reinterpret_cast<hasten::runtime::Question*>(sorter)->left;
}
int64_t hasten_sorter_right(int64_t sorter) {
  return reinterpret_cast<hasten::runtime::Question*>(sorter)->right;
}

void hasten_sorter_answer(int64_t sorter, bool isLess) {
  auto& question = *reinterpret_cast<hasten::runtime::Question*>(sorter);
  question.answer = isLess;
  question.left = -1;
  question.asker.resume();
}
