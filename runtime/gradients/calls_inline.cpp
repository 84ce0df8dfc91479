#include "runtime/gradients/calls.h"

int32_t hasten_grad_poll() {
  using namespace hasten::runtime::gradients;
  return __builtin_expect(--roundsUntilPoll > 0, 1) ? 0 : pollHost();
}

int64_t hasten_grad_adjoints(int64_t handle) {
  using namespace hasten::runtime::gradients;
  if (handle == 0) return 0;
  const auto address = reinterpret_cast<int64_t>(arrayOf(handle)->adjoints);
  return __builtin_expect(address > 0, 1) ? address : firstAdjoints(handle);
}

int64_t hasten_grad_change(int64_t handle) {
  using namespace hasten::runtime::gradients;
  const auto newest = reinterpret_cast<int64_t>(*call->newest);
  return __builtin_expect(arrayOf(handle)->isChanged, 1) ? newest : firstChange(handle);
}

int32_t hasten_grad_rewind(int64_t newest) {
  using namespace hasten::runtime::gradients;
  return __builtin_expect(*call->newest == arrayOf(newest), 1) ? 0 : pullAfter(newest);
}

void hasten_grad_add(int64_t adjoints, int64_t index, double share) {
  if (share != 0) reinterpret_cast<double*>(adjoints)[index] += share;
}

void hasten_grad_result(double value) { hasten::runtime::gradients::call->value = value; }
