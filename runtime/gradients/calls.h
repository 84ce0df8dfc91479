// What a compiled gradient calls. prelude/grad/runtime.py and src/autodiff name these.
#pragma once

#include "runtime/gradients.h"
#include "runtime/runtime.h"

namespace hasten::runtime::gradients {

/// The library's lock keeps calls apart.
extern HastenGradCall* call;
extern int32_t roundsUntilPoll;

inline HastenGradArray* arrayOf(int64_t handle) { return reinterpret_cast<HastenGradArray*>(handle); }
[[gnu::cold]] int64_t firstAdjoints(int64_t handle);
[[gnu::cold]] int32_t pollHost();
[[gnu::cold]] int64_t firstChange(int64_t handle);
int32_t pullAfter(int64_t handle);

} // namespace hasten::runtime::gradients

extern "C" {

void hasten_grad_begin(int64_t call);
void hasten_grad_result(double value);
void hasten_grad_tape_is_full();
/// Forgets the pending exception, if there is one.
void hasten_grad_abandon();
int32_t hasten_grad_poll();

// Each of these has the meaning of its namesake in HastenGradHost.
int64_t hasten_grad_number(double value);
/// The same, for one that is active.
int64_t hasten_grad_variable(double value);
int64_t hasten_grad_integer(int64_t value);
/// Gives one more than `count`.
int64_t hasten_grad_operand(int64_t count, int64_t handle, int64_t shift, int64_t rank, int64_t extent0,
                            int64_t extent1, int64_t extent2, int64_t extent3, int64_t stride0,
                            int64_t stride1, int64_t stride2, int64_t stride3);
int64_t hasten_grad_apply(int64_t count, PyObject* name, int64_t parameter, int64_t dtype, int64_t rank,
                          int64_t leeway);
/// The handle may be the 0 that stands for a union's absent member.
int64_t hasten_grad_adjoints(int64_t handle);
/// The element need not exist if the share is zero.
void hasten_grad_add(int64_t adjoints, int64_t index, double share);
/// Gives the adjoint of a variable.
double hasten_grad_pull(int64_t handle);
/// Comes before each change to an array. Gives the handle of the newest one.
int64_t hasten_grad_change(int64_t handle);
/// Runs the pullbacks of all that was made since that was the newest.
int32_t hasten_grad_rewind(int64_t newest);
double hasten_grad_ufunc(PyObject* name, double a, double b);
}
