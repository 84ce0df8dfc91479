// Launches a kernel on a GPU. All is done in the legacy stream, so each step waits for the one before it.
#include "driver/cuda/program.h"

namespace hasten::cuda {
namespace {

Module loadPtx(const std::string& ptx) {
  std::array<char, 8192> log{};
  std::array options{JitOption::ErrorLog, JitOption::ErrorLogSize};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  Module module = nullptr;
  const Result result = api().loadModule(&module, ptx.c_str(), options.size(), options.data(), values.data());
  std::string text = log.data();
  text.erase(text.find_last_not_of("\n ") + 1);
  check(result, "cuModuleLoadDataEx", text);
  return module;
}

/// The memory of one launch, on the device.
class Transfers {
public:
  Transfers(const Call& call, const KernelFacts& facts, Device& device)
      : words(call.words), spans_(call.spans), facts_(facts), device_(device) {
    copies_ = regionsOf(spans_, [&](const Span& span) {
      return span.place == Span::Place::Host && (facts.reads[span.argument] || facts.writes[span.argument]);
    });
    const Address block = device.reserve(device.copies, layOut(copies_));
    for (Region& region : copies_)
      upload(region.copy += block, reinterpret_cast<const void*>(region.begin), region.size());
    for (Span& span : spans_) {
      if (span.place == Span::Place::Host) words[span.word] += copyOf(copies_, span.begin) - span.begin;
      if (span.place != Span::Place::Mirror) continue;
      words[span.word] = span.begin = mirrorOf(span.memory)->bringTo(device);
      span.end += span.begin;
    }
  }

  /// Keeps what the kernel may overwrite and the host has no copy of. False if there is no room for it.
  bool save() {
    saved_ = regionsOf(spans_, [&](const Span& span) {
      return facts_.isWritten(span) && span.place != Span::Place::Host && !hasCopyOnHost(span);
    });
    Address block = 0;
    try {
      block = device_.reserve(device_.saved, layOut(saved_));
    } catch (const Error& error) {
      if (error.name != "CUDA_ERROR_OUT_OF_MEMORY") throw;
      return false;
    }
    for (Region& region : saved_) copyOnDevice(region.copy += block, region.begin, region.size());
    return true;
  }

  void undo() {
    for (const Region& region : saved_) copyOnDevice(region.begin, region.copy, region.size());
    check(api().synchronize(nullptr), "cuStreamSynchronize");
    for (const Span& span : spans_)
      if (hasCopyOnHost(span) && facts_.isWritten(span)) mirrorOf(span.memory)->forgetDeviceCopy();
  }

  void keep() {
    for (const Span& span : spans_)
      if (span.place == Span::Place::Mirror && facts_.isWritten(span))
        mirrorOf(span.memory)->noteWrittenOnDevice();
    const auto comesBack = [&](const Span& span) {
      return span.place == Span::Place::Host && facts_.isWritten(span);
    };
    for (const Region& region : regionsOf(spans_, comesBack))
      download(reinterpret_cast<void*>(region.begin), copyOf(copies_, region.begin), region.size());
  }

  Words words;

private:
  static bool hasCopyOnHost(const Span& span) {
    return span.place == Span::Place::Mirror && mirrorOf(span.memory)->isCurrentOnHost();
  }

  Spans spans_;
  const KernelFacts& facts_;
  Device& device_;
  Regions copies_, saved_;
};

class GpuProgram : public Program {
public:
  GpuProgram(const std::string& ptx, KernelFacts kernel, int ordinal) : Program(std::move(kernel)) {
    const UsingDevices lock;
    device_ = &Device::withOrdinal(ordinal);
    const Device::Current current(*device_);
    module_ = loadPtx(ptx);
    try {
      check(api().function(&function_, module_, facts.symbol.c_str()), "cuModuleGetFunction");
      check(api().functionAttribute(&mostThreads_, FunctionAttribute::MostThreads, function_),
            "cuFuncGetAttribute");
    } catch (const Error&) {
      api().unloadModule(module_);
      throw;
    }
  }

  ~GpuProgram() override {
    try {
      const UsingDevices lock;
      const Device::Current current(*device_);
      api().unloadModule(module_);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): it went with its context.
    }
  }

private:
  Outcome run(Call& call) override {
    if (std::string reason = whyTooLarge(call); !reason.empty())
      return {.kind = Outcome::Kind::Declined, .reason = std::move(reason)};
    const UsingDevices lock;
    const Device::Current current(*device_);
    call.awaitStreams();
    Transfers transfers(call, facts, *device_);
    const bool canUndo = facts.mayRetry() && transfers.save();
    const uint64_t status = execute(call, transfers.words);
    Outcome outcome;
    if (status != 0) outcome = {.kind = Outcome::Kind::Failed, .site = siteOf(status)};
    if (status != 0 && canUndo && facts.isRetried(outcome.site)) {
      outcome.kind = Outcome::Kind::Undone;
      transfers.undo();
    } else {
      transfers.keep();
    }
    device_->trim();
    return outcome;
  }

  std::string whyTooLarge(const Call& call) const {
    if (isAfterFork()) return "this process was forked from one that had started to use the GPU";
    if (std::cmp_greater(call.sizes[3] * call.sizes[4] * call.sizes[5], mostThreads_))
      return "the GPU has registers for only " + std::to_string(mostThreads_) + " of its threads in a block";
    if (std::cmp_greater(call.sizes[5], device_->facts.mostBlockDepth))
      return "a block on the GPU is at most " + std::to_string(device_->facts.mostBlockDepth) +
             " threads deep";
    return {};
  }

  /// Gives the status word.
  uint64_t execute(const Call& call, Words& words) {
    const Address statusWord = device_->statusWord();
    words.push_back(statusWord);
    llvm::SmallVector<void*, 24> parameters;
    for (uint64_t& word : words) parameters.push_back(&word);
    const auto& [x, y, z, width, height, depth] = call.sizes;
    check(api().launch(function_, x, y, z, width, height, depth, 0, nullptr, parameters.data(), nullptr),
          "cuLaunchKernel");
    uint64_t status = 0;
    // The copy waits for the kernel too, and reports its faults.
    if (facts.retries.empty())
      check(api().synchronize(nullptr), "the kernel");
    else
      check(api().download(&status, statusWord, sizeof status), "the kernel");
    if (status != 0) check(api().fill(statusWord, 0, sizeof status), "cuMemsetD8");
    return status;
  }

  Device* device_ = nullptr;
  Module module_ = nullptr;
  Function function_ = nullptr;
  int mostThreads_ = 0;
};

} // namespace

std::unique_ptr<Program> loadOnGpu(const std::string& ptx, KernelFacts facts, int ordinal) {
  return std::make_unique<GpuProgram>(ptx, std::move(facts), ordinal);
}

} // namespace hasten::cuda
