#include "driver/cuda/api.h"

#include <cstdlib>
#include <dlfcn.h>
#include <optional>
#include <pthread.h>

namespace hasten::cuda {
namespace {

Api functions;
bool hasForked = false;

void openDriver() {
  const char* chosen = std::getenv("HASTEN_LIBCUDA");
  // The name without a number is for linking, and may be the toolkit's stub.
  void* library = dlopen(chosen && *chosen ? chosen : "libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) throw Error("", std::string("NVIDIA's driver cannot be loaded (") + dlerror() + ")");
#define FUNCTION(name, publicName, symbol, ...)                                                              \
  functions.name = reinterpret_cast<decltype(Api::name)>(dlsym(library, #symbol));                           \
  if (!functions.name) throw Error("", "NVIDIA's driver is too old, and has no " #symbol);
#include "driver/cuda/api.def"
#undef FUNCTION
  check(functions.initialize(0), "cuInit");
  pthread_atfork(nullptr, nullptr, [] { hasForked = true; });
}

} // namespace

const Api& api() {
  static const std::optional<Error> failure = []() -> std::optional<Error> {
    try {
      openDriver();
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  }();
  if (failure) throw Error(*failure);
  if (hasForked) throw Error("", "this process was forked from one that had started to use the GPU");
  return functions;
}

bool isAfterFork() { return hasForked; }

std::string driverFile() {
  Dl_info found{};
  return dladdr(reinterpret_cast<void*>(api().initialize), &found) ? found.dli_fname : "";
}

void check(Result result, const char* call, const std::string& log) {
  if (result == Result::Success) return;
  const char *known = nullptr, *text = nullptr;
  const bool hasName = functions.errorName(result, &known) == Result::Success && known;
  const std::string name = hasName ? known : "error " + std::to_string(static_cast<unsigned>(result));
  std::string message = std::string(call) + " failed with " + name;
  if (functions.errorText(result, &text) == Result::Success && text)
    message += std::string(" (") + text + ")";
  throw Error(name, log.empty() ? message : message + ": " + log);
}

} // namespace hasten::cuda
