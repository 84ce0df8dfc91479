#include "runtime/bare.h"

int64_t hasten_truncate_float(double value) {
  if (value > -0x1p63 && value < 0x1p63) [[likely]]
    return static_cast<int64_t>(value);
  return value > 0 ? INT64_MAX : value < 0 ? INT64_MIN : 0;
}
