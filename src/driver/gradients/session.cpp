#include "driver/gradients/session.h"

#include "driver/gradients/operations.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <pthread.h>
#include <unistd.h>

namespace hasten::driver::gradients {
namespace {

/// In bytes. A position on the tape has 31 bits.
constexpr size_t kFirstTape = size_t{64} << 20, kLargestTape = size_t{16} << 30;
/// Native frames are small, but a thread's stack may be too.
constexpr int kDeepestRecursion = 10'000;

struct Shared {
  Arrays arrays;
  Input input{arrays};
  std::span<std::byte> tape;
  /// A Python exception is pending, and is for the caller.
  bool isInterrupted = false;
};

constinit std::mutex turn;
thread_local bool hasTurn = false;
/// Made on first use, and never destroyed.
Shared* shared = nullptr;
/// A thread that was in a gradient does not exist in the child of a fork, and its library stays locked.
bool isAbandoned = false;

void noteFork() { turn.try_lock() ? turn.unlock() : void(isAbandoned = !hasTurn); }

/// No C++ exception may pass through compiled code.
template <class Work>
auto orZero(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const py::Raised&) {
    shared->isInterrupted = true;
  } catch (...) { // NOLINT(bugprone-empty-catch): the reference will meet the same error, and report it.
  }
  return {};
}

double applyToNumbers(const char* name, double a, double b) {
  const services::UfuncLoop& loop = operationNamed(name).loop;
  if (!loop.function) throw GiveUp();
  constexpr size_t kApart = numpy::kLaneRowBytes / sizeof(double);
  double lanes[3][kApart];
  lanes[0][0] = a;
  lanes[1][0] = b;
  double* places[] = {lanes[0], lanes[loop.inputCount == 1 ? 2 : 1], lanes[2]};
  const intptr_t count = 1;
  const intptr_t steps[3] = {};
  loop.function(reinterpret_cast<char**>(places), &count, steps, loop.data);
  return lanes[2][0];
}

bool letOthersIn() {
  PyEval_RestoreThread(PyEval_SaveThread());
  return !(shared->isInterrupted = PyErr_CheckSignals() < 0);
}

constexpr HastenGradHost kHost{
    .number = [](double value, bool isActive) -> HastenGradArray* {
      return orZero([&] { return &shared->arrays.newNumber(value, isActive); });
    },
    .integer = [](int64_t value) -> HastenGradArray* {
      return orZero([&] { return &shared->arrays.newInteger(value); });
    },
    .operand =
        [](HastenGradArray* array, int64_t shift, int64_t rank, const HastenGradAxes& axes) {
          return orZero([&] {
            return shared->arrays.pending.push_back({static_cast<Node*>(array), shift, {axes, int(rank)}}),
                   true;
          });
        },
    .apply = [](const char* name, int64_t count, int64_t parameter, int64_t dtype, int64_t rank,
                HastenGradLeeway leeway) -> HastenGradArray* {
      return orZero([&] {
        if (PyErr_CheckSignals() < 0) throw py::Raised();
        Node& result = apply(shared->arrays, operationNamed(name), count, parameter, int(dtype), int(rank));
        result.isTemporary = leeway == HastenGradLeeway::Temporary;
        if (leeway == HastenGradLeeway::None) finishOperations(shared->arrays);
        return &result;
      });
    },
    .adjoints =
        [](HastenGradArray* array) {
          return orZero([&] { return shared->arrays.adjointsOf(*static_cast<Node*>(array)); });
        },
    .pull =
        [](HastenGradArray* array) {
          return orZero([&] { return shared->arrays.pullBackTo(static_cast<Node*>(array)), true; });
        },
    .allowChanges =
        [](HastenGradArray* array) {
          Node& owner = static_cast<Node*>(array)->owner();
          return !owner.isGiven && (array->isChanged = owner.isActive = true);
        },
    .ufunc =
        [](const char* name, double a, double b) {
          return orZero([&] { return std::optional(applyToNumbers(name, a, b)); }).value_or(NAN);
        },
    .poll = letOthersIn,
};

/// A tape never moves, so that compiled code can keep its address. A call that fills it starts again.
void growTape() {
  const size_t half = size_t(sysconf(_SC_PHYS_PAGES)) * size_t(sysconf(_SC_PAGESIZE)) / 2;
  const size_t size = std::min({4 * shared->tape.size(), kLargestTape, half});
  try {
    if (size <= shared->tape.size()) throw std::bad_alloc();
    unmapPages(std::exchange(shared->tape, {}));
    shared->tape = mapPages(size);
  } catch (const std::bad_alloc&) {
    // The reference would need far more.
    unmapPages(std::exchange(shared->tape, {}));
    PyErr_SetString(PyExc_MemoryError, "the gradient's tape does not fit in memory");
    throw py::Raised();
  }
}

} // namespace

Session::Session() {
  if (hasTurn || isAbandoned) throw GiveUp();
  if (!turn.try_lock()) {
    PyThreadState* thread = PyEval_SaveThread();
    turn.lock();
    PyEval_RestoreThread(thread);
  }
  hasTurn = true;
  if (shared) return;
  shared = new Shared;
  pthread_atfork(nullptr, nullptr, noteFork);
}

Session::~Session() {
  shared->arrays.clear();
  hasTurn = false;
  turn.unlock();
}

Input& Session::freshInput(size_t count) {
  shared->arrays.clear();
  shared->input.begin(count);
  return shared->input;
}

std::optional<double> Session::run(Entry entry) {
  if (shared->tape.empty()) shared->tape = mapPages(kFirstTape);
  HastenGradCall call{.tape = reinterpret_cast<int64_t*>(shared->tape.data()),
                      .tapeLimit =
                          int64_t(shared->tape.size() / sizeof(int64_t)) - kHastenGradLargestRecord - 1,
                      .input = shared->input.finish(),
                      .host = &kHost,
                      .newest = shared->arrays.newest(),
                      .recursionLimit = std::min(Py_GetRecursionLimit(), kDeepestRecursion)};
  const bool hasFinished = entry(&call) != 0;
  offerPages(hasFinished ? shared->tape.first(call.tapeUsed * sizeof(int64_t)) : shared->tape);
  if (std::exchange(shared->isInterrupted, false)) throw py::Raised();
  if (call.isTapeFull) return growTape(), std::nullopt;
  if (!hasFinished || !std::isfinite(call.value)) throw GiveUp();
  shared->arrays.pullBackTo(nullptr);
  return call.value;
}

} // namespace hasten::driver::gradients
