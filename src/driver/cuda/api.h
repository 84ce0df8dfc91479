// The part of NVIDIA's driver API that Hasten uses. It is declared here and loaded at run time, so neither
// building nor running needs CUDA. tests/gpu/declarations.cpp compares all of it with cuda.h.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace hasten::cuda {

// NOLINTBEGIN(performance-enum-size): these have the size of C's.
enum class Result : unsigned { Success = 0 };
enum class DeviceAttribute : unsigned { MostBlockDepth = 4, Major = 75, Minor = 76 };
enum class FunctionAttribute : unsigned { MostThreads = 0 };
enum class PointerAttribute : unsigned { DeviceOrdinal = 9 };
enum class JitOption : unsigned { ErrorLog = 5, ErrorLogSize = 6 };
// NOLINTEND(performance-enum-size)

using DeviceHandle = int;
using Address = unsigned long long;
using Context = struct OpaqueContext*;
using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;
using Stream = struct OpaqueStream*;

/// The stream of every launch and copy. DLPack and the array interface give it the same number.
constexpr long kLegacyStream = 1;

struct Api {
#define FUNCTION(name, publicName, symbol, ...) Result (*name)(__VA_ARGS__) = nullptr;
#include "driver/cuda/api.def"
#undef FUNCTION
};

/// A call of the driver failed, or there is no driver to call.
class Error : public std::runtime_error {
public:
  Error(std::string name, const std::string& message) : std::runtime_error(message), name(std::move(name)) {}

  /// As in "CUDA_ERROR_OUT_OF_MEMORY". Empty unless the driver gave it.
  std::string name;
};

/// Loads and initializes the driver at first. Throws Error if that failed, or was done before a fork.
const Api& api();
/// Whether this process is a child of the one that initialized the driver, which is of no use here.
bool isAfterFork();
/// The file that `api` loaded.
std::string driverFile();

/// Throws Error unless it is a success. `call` names the function, and `log` is what else it had to say.
void check(Result result, const char* call, const std::string& log = {});

} // namespace hasten::cuda
