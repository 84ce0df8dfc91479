// Where CUDA's library of mathematical functions is, as LLVM bitcode.
#pragma once

#include <filesystem>
#include <span>

namespace hasten {

/// HASTEN_LIBDEVICE if that is set, whether or not the file exists. Otherwise that of CUDA_HOME, CUDA_PATH,
/// the ptxas on PATH, CONDA_PREFIX, NVIDIA's wheels in `packageDirectories`, or the system. Empty if there is
/// none.
std::string findLibdevice(std::span<const std::string> packageDirectories = {});

} // namespace hasten
