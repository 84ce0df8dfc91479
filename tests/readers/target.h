// What the fuzz targets share. Each defines `readInput`, and includes this once.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace hasten::fuzz {

void readInput(std::string_view input);

inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "it does not hold that %s\n", property);
  std::abort();
}

} // namespace hasten::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hasten::fuzz::readInput({reinterpret_cast<const char*>(data), size});
  return 0;
}
