// Hands native code to a library as a C function. It is only good on the same thread, until the library
// returns.
#pragma once

#include "runtime/plugins.h"
#include "runtime/team.h"

namespace hasten::plugin {

struct Callback {
  static constexpr int kMostInts = 6, kMostFloats = 4;

  int64_t ints[kMostInts];
  double floats[kMostFloats];
  int64_t intResult;
  double floatResult;

  HastenThread* thread;
  int64_t depth;
  HastenShare share;
  void* arguments;
  /// Owned, or null. Once there is one, the library gets zeros and native code is left alone.
  PyObject* exception;
  /// The last array that the callback was given.
  PyObject* array;
};

bool isCallbackPending();
int32_t runWithCallback(HastenThread* thread, int64_t depth, HastenShare share, void* arguments);

} // namespace hasten::plugin
