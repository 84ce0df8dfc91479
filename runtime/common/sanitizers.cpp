#include "runtime/core/operator.h"
#include "runtime/instruments.h"

bool hasten_is_outside(int64_t index, int64_t size) { return index < 0 || index >= size; }

int32_t hasten_is_wrong_result(int64_t which, HastenInt a, HastenInt b, HastenInt result) {
  using hasten::runtime::Operator;
  const auto op = static_cast<Operator>(which);
  const HastenInt exact = op == Operator::Add        ? hasten_int_add(a, b)
                          : op == Operator::Subtract ? hasten_int_sub(a, b)
                                                     : hasten_int_mul(a, b);
  if (exact == kHastenIntError) return -1;
  const bool isRight = hasten_int_eq(exact, result);
  hasten_release_tagged(exact);
  return isRight ? 0 : 1;
}
