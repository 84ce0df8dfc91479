// A GPU, used through its primary context, which CUDA's runtime and so CuPy and PyTorch use too.
#pragma once

#include "driver/cuda/api.h"

#include <mutex>

namespace hasten::cuda {

/// It guards every Device and Mirror. Nothing waits for it with the GIL, or calls Python while it holds it.
std::mutex& deviceMutex();

struct DeviceFacts {
  std::string name;
  /// As in 90 for sm_90.
  int capability = 0;
  size_t bytes = 0;
  int mostBlockDepth = 0;
};

int deviceCount();
/// It makes no context.
DeviceFacts factsOfDevice(int ordinal);

/// Memory that one launch uses, and that is kept for the next because allocating takes longer than launching.
struct Scratch {
  Address address = 0;
  size_t size = 0;
};

class Device {
public:
  /// It lives as long as the process.
  static Device& withOrdinal(int ordinal);

  /// Makes the device's context the thread's, and puts back whichever another library had.
  class Current {
  public:
    explicit Current(const Device& device);
    Current(const Current&) = delete;
    ~Current();
  };

  // These need the context to be current.
  Address allocate(size_t size);
  /// What it held is lost if it has to grow.
  Address reserve(Scratch& scratch, size_t size);
  /// Frees the scratch memory if it is too much to keep from other libraries.
  void trim();
  /// The kernels' status word, which is 0 between launches.
  Address statusWord();

  DeviceFacts facts;
  /// For copies of the host's memory, and for what a launch may have to undo.
  Scratch copies, saved;

private:
  explicit Device(int ordinal);

  Context context_ = nullptr;
  Address status_ = 0;
};

// These three need a context, and do nothing for a size of 0.
void upload(Address to, const void* from, size_t size);
void download(void* to, Address from, size_t size);
void copyOnDevice(Address to, Address from, size_t size);

} // namespace hasten::cuda
