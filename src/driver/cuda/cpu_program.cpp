// Runs a kernel's grid on the calling thread. The blocks go in the emulation's order, so that a sum of floats
// by atomics, and even a race between blocks, gives the emulation's result.
#include "driver/cuda/program.h"

#include "driver/memory_library.h"
#include "runtime/grid/grid.h"

#include <chrono>
#include <cstring>
#include <dlfcn.h>

namespace hasten::cuda {
namespace {

/// What a kernel may overwrite. Fresh pages cost more than the copy, so a thread keeps a block of modest
/// size.
class Backup {
public:
  explicit Backup(Regions regions) : regions_(std::move(regions)), size_(layOut(regions_)) {
    if (spare().size >= size_) block_ = std::exchange(spare(), {});
    if (!block_.bytes) block_ = {std::unique_ptr<char[]>(new (std::nothrow) char[size_]), size_};
    if (!exists()) return;
    for (const Region& region : regions_)
      std::memcpy(&block_.bytes[region.copy], reinterpret_cast<const void*>(region.begin), region.size());
  }
  ~Backup() {
    constexpr size_t kMostToKeep = 64 << 20;
    if (exists() && block_.size <= kMostToKeep) spare() = std::move(block_);
  }

  bool exists() const { return block_.bytes != nullptr; }
  void restore() const {
    for (const Region& region : regions_)
      std::memcpy(reinterpret_cast<void*>(region.begin), &block_.bytes[region.copy], region.size());
  }

private:
  struct Block {
    std::unique_ptr<char[]> bytes;
    size_t size = 0;
  };
  static Block& spare() {
    thread_local Block block;
    return block;
  }

  Regions regions_;
  size_t size_;
  Block block_;
};

class CpuProgram : public Program {
public:
  CpuProgram(std::string_view image, KernelFacts kernel)
      : Program(std::move(kernel)), library_(driver::openLibraryInMemory(image), dlclose),
        entry_(reinterpret_cast<decltype(entry_)>(dlsym(library_.get(), "hasten_grid_run"))) {
    if (!entry_) throw std::runtime_error("its code has no entry");
  }

private:
  Outcome run(Call& call) override {
    call.bringHome();
    std::optional<Backup> backup;
    if (facts.mayRetry())
      backup.emplace(regionsOf(call.spans, [&](const Span& span) { return facts.isWritten(span); }));
    const uint64_t status = runBlocks(call);
    if (status != 0 && facts.isRetried(siteOf(status)) && backup->exists()) {
      backup->restore();
      return {.kind = Outcome::Kind::Undone, .site = siteOf(status)};
    }
    call.sendBack(facts.writes);
    return status == 0 ? Outcome{} : Outcome{.kind = Outcome::Kind::Failed, .site = siteOf(status)};
  }

  /// It comes back for signals now and then, but not so often that waiting for the GIL would matter.
  uint64_t runBlocks(const Call& call) const {
    using Clock = std::chrono::steady_clock;
    constexpr auto kTurn = std::chrono::milliseconds(50), kShortStep = std::chrono::milliseconds(1);
    constexpr uint64_t kLongestStep = 1024;
    const uint64_t count = uint64_t{call.sizes[0]} * call.sizes[1] * call.sizes[2];
    uint64_t next = 0, step = 1;
    while (true) {
      {
        const WithoutGil running;
        const Clock::time_point start = count > 1 ? Clock::now() : Clock::time_point();
        for (Clock::time_point last = start; last - start < kTurn;) {
          const uint64_t end = std::min(count, next + step);
          const uint64_t status = entry_(call.words.data(), call.sizes.data(), std::exchange(next, end), end);
          if (status != 0 || end == count) return status;
          const Clock::time_point before = std::exchange(last, Clock::now());
          step =
              last - before < kShortStep ? std::min(4 * step, kLongestStep) : std::max<uint64_t>(step / 2, 1);
        }
      }
      if (PyErr_CheckSignals() < 0) throw py::Raised{};
    }
  }

  std::unique_ptr<void, int (*)(void*)> library_;
  decltype(&hasten_grid_run) entry_;
};

} // namespace

std::unique_ptr<Program> loadOnCpu(std::string_view library, KernelFacts facts) {
  return std::make_unique<CpuProgram>(library, std::move(facts));
}

} // namespace hasten::cuda
