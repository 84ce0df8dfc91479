// The model of real-time input and output. docs/kernels.md states its rules.
#pragma once

#include "runtime/firmware/link.h"

namespace hasten::firmware {

struct Settings {
  /// Where this process takes over from an earlier one.
  int64_t clock, cursor, lastOutput;
  int64_t eventCost, counterCost, rpcCost, asyncRpcCost, inputDepth, heapBytes;
};

const Settings& settings();
void setUp(Received message);

int64_t readClock();
int64_t readCursor();
/// Also lets all that is due by then happen.
void advanceClock(int64_t duration);

} // namespace hasten::firmware
