// Device IR through LLVM: for NVIDIA's GPUs, and for the CPU.
#pragma once

#include "backend/gpu/kernel.h"

#include <span>

namespace hasten::backend {

struct PtxOptions {
  /// As in "sm_90".
  std::string architecture;
  /// The path of libdevice's bitcode, or empty. Only some of `math` needs it.
  std::string libdevice;
  /// No launch has more in a block. The fewer, the more registers each may have.
  int mostThreads = gpu::kMostThreads;
  /// Gives the optimized LLVM IR in place of PTX.
  bool stopsAtIr = false;
};

/// One module with an entry for each kernel. Throws Refusal.
std::string emitPtx(std::span<const gpu::Kernel> kernels, const PtxOptions& options);

/// The contents of a shared library for this machine, as runtime/grid/grid.h describes it.
std::string buildGridLibrary(const gpu::Kernel& kernel, const std::string& runtimeDirectory);

} // namespace hasten::backend
