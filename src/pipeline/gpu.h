// The road of GPU kernels. Its products are "device-ir", "nvvm-ir", "ptx", "cuda", "hip" and "cpu", whose
// facts are those of gpu::factsOf, in an array if the request is for a file. Its options:
//   warp       32 or 64. By default it is 64 for a `hip.kernel`.
//   unsafe     1, or the directive's `unsafe=True`.
//   fastmath   1, or the directive's `fastmath=True`, or `@fastmath`.
//   arch       As in sm_90.
//   threads    The most that a launch of the PTX has in a block. By default 1024.
//   libdevice  The path of its bitcode.
#pragma once

#include "backend/gpu/kernel.h"
#include "pipeline/functions.h"

namespace hasten {

/// Throws Refusal.
gpu::Kernel kernelOf(extract::Extracted function, const FunctionRequest& request, Phases& phases);

} // namespace hasten
