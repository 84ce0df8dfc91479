#include "runtime/plugins/callbacks.h"

int64_t hasten_callback_int(int64_t call, int64_t index) {
  return reinterpret_cast<hasten::plugin::Callback*>(call)->ints[index];
}

double hasten_callback_float(int64_t call, int64_t index) {
  return reinterpret_cast<hasten::plugin::Callback*>(call)->floats[index];
}

void hasten_callback_give(int64_t call, int64_t integer, double real) {
  reinterpret_cast<hasten::plugin::Callback*>(call)->intResult = integer;
  reinterpret_cast<hasten::plugin::Callback*>(call)->floatResult = real;
}
