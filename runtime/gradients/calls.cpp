#include "runtime/gradients/calls.h"

#include "runtime/common/characters.h"

namespace hasten::runtime::gradients {
namespace {

constexpr int32_t kRoundsBetweenPolls = 1 << 20;

/// Which exception makes no difference, and this one needs no memory.
int giveUp() { return raiseNoMemory(), -1; }
int64_t addressOrFailure(const void* address) {
  return address ? reinterpret_cast<int64_t>(address) : giveUp();
}
/// A str ends with a zero.
const char* textOfName(PyObject* name) { return reinterpret_cast<const char*>(Characters(name).data); }

} // namespace

HastenGradCall* call;
int32_t roundsUntilPoll = kRoundsBetweenPolls;

int64_t firstAdjoints(int64_t handle) { return addressOrFailure(call->host->adjoints(arrayOf(handle))); }

int64_t firstChange(int64_t handle) {
  return addressOrFailure(call->host->allowChanges(arrayOf(handle)) ? *call->newest : nullptr);
}

int32_t pullAfter(int64_t handle) { return call->host->pull(arrayOf(handle)) ? 0 : giveUp(); }

int32_t pollHost() {
  roundsUntilPoll = kRoundsBetweenPolls;
  return call->host->poll() ? 0 : giveUp();
}

} // namespace hasten::runtime::gradients

using namespace hasten::runtime::gradients;

void hasten_grad_begin(int64_t address) {
  call = reinterpret_cast<HastenGradCall*>(address);
  hasten_set_recursion_limit(call->recursionLimit);
}

void hasten_grad_tape_is_full() { call->isTapeFull = true; }
void hasten_grad_abandon() { hasten_release_object(hasten_op_catch()); }

int64_t hasten_grad_number(double value) { return addressOrFailure(call->host->number(value, false)); }
int64_t hasten_grad_variable(double value) { return addressOrFailure(call->host->number(value, true)); }
int64_t hasten_grad_integer(int64_t value) { return addressOrFailure(call->host->integer(value)); }

int64_t hasten_grad_operand(int64_t count, int64_t handle, int64_t shift, int64_t rank, int64_t extent0,
                            int64_t extent1, int64_t extent2, int64_t extent3, int64_t stride0,
                            int64_t stride1, int64_t stride2, int64_t stride3) {
  const HastenGradAxes axes{{extent0, extent1, extent2, extent3}, {stride0, stride1, stride2, stride3}};
  return call->host->operand(arrayOf(handle), shift, rank, axes) ? count + 1 : giveUp();
}

int64_t hasten_grad_apply(int64_t count, PyObject* name, int64_t parameter, int64_t dtype, int64_t rank,
                          int64_t leeway) {
  return addressOrFailure(
      call->host->apply(textOfName(name), count, parameter, dtype, rank, HastenGradLeeway(leeway)));
}

double hasten_grad_pull(int64_t handle) {
  if (!call->host->pull(arrayOf(handle))) return giveUp();
  return arrayOf(handle)->adjoints ? *arrayOf(handle)->adjoints : -0.0;
}

double hasten_grad_ufunc(PyObject* name, double a, double b) {
  return call->host->ufunc(textOfName(name), a, b);
}
