// The device's own pointers and sizes. This code is built once, with 64-bit pointers, and the backend keeps
// each of those in 8 bytes on any device. So what firmware reads or writes goes through these, and never a
// struct.
#pragma once

#include "runtime/device.h"

#include <string_view>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, readability-redundant-declaration)
extern "C" {
/// These two are the backend's.
[[gnu::visibility("hidden")]] extern const int64_t hasten_pointer_size;
[[gnu::visibility("hidden")]] extern const char hasten_device_data[];

[[gnu::weak]] extern const HastenDeviceException* hasten_device_exception;
[[gnu::weak]] void hasten_report_frame(const HastenSlice* file, const HastenSlice* function, uint32_t line);
[[gnu::weak]] void __nac3_raise(const HastenDeviceException* exception);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, readability-redundant-declaration)

namespace hasten::runtime {

inline unsigned wordSize() { return unsigned(hasten_pointer_size); }

inline uint64_t wordAt(const void* start, size_t index = 0) {
  return wordSize() == 4 ? static_cast<const uint32_t*>(start)[index]
                         : static_cast<const uint64_t*>(start)[index];
}

inline void setWord(void* start, size_t index, uint64_t word) {
  if (wordSize() == 4)
    static_cast<uint32_t*>(start)[index] = uint32_t(word);
  else
    static_cast<uint64_t*>(start)[index] = word;
}

inline const char* pointerAt(const void* start, size_t index = 0) {
  return reinterpret_cast<const char*>(wordAt(start, index));
}

inline void setPointer(void* start, size_t index, const void* pointer) {
  setWord(start, index, reinterpret_cast<uintptr_t>(pointer));
}

inline std::string_view sliceAt(const void* start) { return {pointerAt(start), wordAt(start, 1)}; }

inline void setSlice(void* start, std::string_view text) {
  setPointer(start, 0, text.data());
  setWord(start, 1, text.size());
}

/// A HastenSlice, as the device has it.
class DeviceSlice {
public:
  explicit DeviceSlice(std::string_view text) { setSlice(words_, text); }
  const HastenSlice* get() const { return reinterpret_cast<const HastenSlice*>(words_); }

private:
  uint64_t words_[2];
};

} // namespace hasten::runtime
