// For the readers that take a file.
#pragma once

#include "driver/files.h"

namespace hasten::fuzz {

/// It is alone in a directory that lasts as long as the process.
inline driver::fs::path fileHolding(std::string_view content, const char* name) {
  static const driver::ScratchDirectory scratch;
  driver::fs::path file = scratch.path() / name;
  // Truncating a file makes some file systems write it to the disk.
  driver::fs::remove(file);
  driver::writeFile(file, content);
  return file;
}

} // namespace hasten::fuzz
