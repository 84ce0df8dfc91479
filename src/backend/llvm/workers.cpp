#include "backend/llvm/workers.h"

#include <llvm/Support/Threading.h>

#include <atomic>
#include <future>
#include <vector>

namespace hasten::backend {

void forEachInParallel(size_t count, unsigned jobs, llvm::function_ref<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    try {
      for (size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  const size_t threads = std::min<size_t>(count, llvm::hardware_concurrency(jobs).compute_thread_count());
  // A future waits for its thread when it is destroyed. Where none can be started, this thread does it all.
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads)
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, drain));
  drain();
  for (std::future<void>& helper : helpers) helper.get();
}

} // namespace hasten::backend
