// What a kernel can import. Each file lists its own.
#pragma once

namespace hasten::firmware {

/// One with no name ends a list.
struct Export {
  const char* name = nullptr;
  const void* address = nullptr;
};

#define HASTEN_EXPORT(name, ...) {#name, reinterpret_cast<const void*>(__VA_ARGS__)}

extern const Export kArithmeticExports[], kCallExports[], kMathExports[], kMemoryExports[], kRtioExports[];

} // namespace hasten::firmware
