#include "driver/cuda/device.h"

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <pthread.h>
#include <utility>

namespace hasten::cuda {
namespace {

DeviceHandle handleOf(int ordinal) {
  DeviceHandle handle = 0;
  check(api().device(&handle, ordinal), "cuDeviceGet");
  return handle;
}

void discard(Scratch& scratch) {
  if (const Address old = std::exchange(scratch, {}).address) check(api().release(old), "cuMemFree");
}

} // namespace

std::mutex& deviceMutex() {
  static std::mutex mutex;
  // The thread that holds it does not exist in a child.
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&mutex); });
  return mutex;
}

int deviceCount() {
  int count = 0;
  check(api().deviceCount(&count), "cuDeviceGetCount");
  return count;
}

DeviceFacts factsOfDevice(int ordinal) {
  const DeviceHandle handle = handleOf(ordinal);
  const auto attribute = [&](DeviceAttribute which) {
    int value = 0;
    check(api().deviceAttribute(&value, which, handle), "cuDeviceGetAttribute");
    return value;
  };
  std::array<char, 256> name{};
  check(api().deviceName(name.data(), name.size() - 1, handle), "cuDeviceGetName");
  DeviceFacts facts{.name = name.data(),
                    .capability = 10 * attribute(DeviceAttribute::Major) + attribute(DeviceAttribute::Minor),
                    .mostBlockDepth = attribute(DeviceAttribute::MostBlockDepth)};
  check(api().totalMemory(&facts.bytes, handle), "cuDeviceTotalMem");
  return facts;
}

Device::Device(int ordinal) : facts(factsOfDevice(ordinal)) {
  check(api().retainPrimaryContext(&context_, handleOf(ordinal)), "cuDevicePrimaryCtxRetain");
}

Device& Device::withOrdinal(int ordinal) {
  // Never destroyed, since memory may be freed while the process exits.
  static auto& devices = *new std::map<int, Device>;
  const auto found = devices.find(ordinal);
  return found != devices.end() ? found->second : devices.emplace(ordinal, Device(ordinal)).first->second;
}

Device::Current::Current(const Device& device) {
  check(api().pushContext(device.context_), "cuCtxPushCurrent");
}

Device::Current::~Current() {
  Context popped = nullptr;
  api().popContext(&popped);
}

Address Device::allocate(size_t size) {
  Address address = 0;
  if (size != 0) check(api().allocate(&address, size), "cuMemAlloc");
  return address;
}

Address Device::reserve(Scratch& scratch, size_t size) {
  constexpr size_t kGrain = 1 << 20;
  if (size > scratch.size) {
    discard(scratch);
    size = (size + kGrain - 1) / kGrain * kGrain;
    scratch = {allocate(size), size};
  }
  return scratch.address;
}

void Device::trim() {
  constexpr size_t kShareToKeep = 32;
  for (Scratch* scratch : {&copies, &saved})
    if (scratch->size > facts.bytes / kShareToKeep) discard(*scratch);
}

Address Device::statusWord() {
  if (status_ == 0) {
    const Address address = allocate(sizeof(uint64_t));
    check(api().fill(address, 0, sizeof(uint64_t)), "cuMemsetD8");
    status_ = address;
  }
  return status_;
}

void upload(Address to, const void* from, size_t size) {
  if (size != 0) check(api().upload(to, from, size), "cuMemcpyHtoD");
}

void download(void* to, Address from, size_t size) {
  if (size != 0) check(api().download(to, from, size), "cuMemcpyDtoH");
}

void copyOnDevice(Address to, Address from, size_t size) {
  if (size != 0) check(api().copy(to, from, size), "cuMemcpyDtoD");
}

} // namespace hasten::cuda
