// A compiled kernel that has been loaded, on a GPU or into this process.
#pragma once

#include "driver/cuda/call.h"

#include <memory>

namespace hasten::cuda {

/// What the compiler found out about a kernel. The strings are flags.
struct KernelFacts {
  std::string symbol;
  /// For each argument.
  std::string reads, writes;
  /// For each site at which it can fail: whether the emulation may get further.
  std::string retries;
  size_t words = 0;
  bool casts = false;

  bool mayRetry() const { return retries.find('\1') != std::string::npos; }
  bool isRetried(uint64_t site) const { return site < retries.size() && retries[site]; }
  bool isWritten(const Span& span) const { return writes[span.argument] && !span.isReadOnly; }
};

struct Outcome {
  enum class Kind : uint8_t {
    Finished,
    Failed,
    Undone,   ///< It failed where the emulation may not, and all memory is as it was.
    Declined, ///< It never started, for the `reason`.
  };

  Kind kind = Kind::Finished;
  uint64_t site = 0;
  std::string reason;
};

/// The inverse of `grid::statusWord`.
uint64_t siteOf(uint64_t status);

class Program {
public:
  explicit Program(KernelFacts facts) : facts(std::move(facts)) {}
  Program(const Program&) = delete;
  virtual ~Program() = default;

  /// Waits for the kernel, and leaves what it wrote in the arguments. It needs the GIL, which it releases.
  Outcome launch(Call& call);

protected:
  virtual Outcome run(Call& call) = 0;

  const KernelFacts facts;
};

std::unique_ptr<Program> loadOnGpu(const std::string& ptx, KernelFacts facts, int ordinal);
std::unique_ptr<Program> loadOnCpu(std::string_view library, KernelFacts facts);

} // namespace hasten::cuda
