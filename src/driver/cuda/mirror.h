// The memory of `device_alloc`. It has a copy on a device and one on the host, each made when it is first
// used and brought up to date only when the other has been written.
//
// To Python it is a buffer, so pointers and compiled code need know nothing of it. While a view of it exists
// the host's copy may be used unseen, and a launch treats it as any other memory of the host.
#pragma once

#include "driver/cuda/interpreter.h"

#include <atomic>

namespace hasten::cuda {

class Mirror {
public:
  explicit Mirror(size_t size) : size_(size) {}
  Mirror(const Mirror&) = delete;
  ~Mirror();

  size_t size() const { return size_; }
  bool isViewed() const { return views_ > 0; }
  void dropView() { --views_; }

  // The rest needs the devices' lock.
  bool isCurrentOnHost() const { return isCurrentOnHost_; }
  void* addView(bool mayWrite);
  /// The device's context has to be current, for this and the next.
  Address bringTo(Device& device);
  void noteWrittenOnDevice();
  /// Only while the host's copy is current.
  void forgetDeviceCopy() { isCurrentOnDevice_ = false; }

private:
  void bringHome();
  void freeDeviceCopy();

  size_t size_;
  /// Null stands for zeros.
  void* host_ = nullptr;
  Device* device_ = nullptr;
  Address address_ = 0;
  bool isCurrentOnHost_ = true, isCurrentOnDevice_ = false;
  std::atomic<long> views_ = 0;
};

/// Adds the type `DeviceMemory`.
int addDeviceMemory(PyObject* module);
/// Null unless it is a `DeviceMemory`.
Mirror* mirrorOf(PyObject* object);

} // namespace hasten::cuda
