// The contract between a compiled gradient, which is a library on the libc host, and the driver that calls
// it. The driver is its *host*: it holds the arrays, has NumPy compute with them, and pulls their adjoints
// back.
#pragma once

#include <cstdint>

/// `int64_t (HastenGradCall*)`. It runs both sweeps, and gives 0 if either gave up.
constexpr const char* kHastenGradExport = "hasten_grad_run";
/// In words. The tape has this many past its limit.
constexpr int64_t kHastenGradLargestRecord = 1 << 16;
constexpr int kHastenGradMostAxes = 4;

/// Strides count elements.
struct HastenGradAxes {
  int64_t shape[kHastenGradMostAxes];
  int64_t strides[kHastenGradMostAxes];
};

/// Compiled code knows an array by the address of one of these, its *handle*. prelude/grad reads its words.
struct HastenGradArray {
  char* data;
  HastenGradAxes axes;
  /// Laid out as the data is. Null until they are asked for.
  double* adjoints;
  /// The host has allowed its elements to be changed.
  bool isChanged;
};

enum class HastenGradLeeway : int64_t {
  None,
  /// The result need have no floats until an operation that has no leeway.
  MayWait,
  /// Besides, compiled code uses it only once, as an operand.
  Temporary,
};

/// Each gives null or false if the gradient has to give up.
struct HastenGradHost {
  HastenGradArray* (*number)(double value, bool isActive);
  HastenGradArray* (*integer)(int64_t value);
  /// Pushes a view that starts `shift` elements into the array.
  bool (*operand)(HastenGradArray* array, int64_t shift, int64_t rank, const HastenGradAxes& axes);
  /// Pops the operands. The result has to have this dtype and rank. The name lasts as long as the process.
  HastenGradArray* (*apply)(const char* name, int64_t count, int64_t parameter, int64_t dtype, int64_t rank,
                            HastenGradLeeway leeway);
  double* (*adjoints)(HastenGradArray* array);
  /// Runs the pullbacks of all that was made after the array.
  bool (*pull)(HastenGradArray* array);
  /// Fails for an array that the function has not made itself.
  bool (*allowChanges)(HastenGradArray* array);
  /// A NaN if that cannot be done.
  double (*ufunc)(const char* name, double a, double b);
  /// Lets signals and other threads in.
  bool (*poll)();
};

struct HastenGradCall {
  int64_t* tape;
  /// No record may start at this word or past it.
  int64_t tapeLimit;
  /// src/driver/gradients/forms.h gives the layout.
  const int64_t* input;
  const HastenGradHost* host;
  /// The last array that has been made, and whose pullback has not run.
  HastenGradArray* const* newest;
  int64_t recursionLimit;
  // Compiled code fills in the rest.
  double value;
  int64_t tapeUsed;
  bool isTapeFull;
};
