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

void hasten_grad_result(double value) { hasten::runtime::gradients::call->value = value; }
