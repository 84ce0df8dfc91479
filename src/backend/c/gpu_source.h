// GPU kernels as CUDA or HIP source.
#pragma once

#include "backend/gpu/kernel.h"

namespace hasten::backend {

enum class GpuLanguage : uint8_t { Cuda, Hip };

/// One translation unit, with the kernels, their device functions, and a C function that launches each.
/// `isUnsafe` says that they were lowered without guards.
std::string emitGpuSource(llvm::ArrayRef<gpu::Kernel> kernels, GpuLanguage language, bool isUnsafe);

} // namespace hasten::backend
