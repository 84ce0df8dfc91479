// Loads a kernel's ELF file. The file is the compiler's own, and is trusted.
#pragma once

#include "runtime/firmware/system.h"

namespace hasten::firmware {

struct Image {
  char* base = nullptr;
  size_t size = 0;
  int32_t (*entry)() = nullptr;
};

/// Fails if an import is missing. The file need not outlast the first question to the host.
Image load(const char* file, size_t size);

} // namespace hasten::firmware
