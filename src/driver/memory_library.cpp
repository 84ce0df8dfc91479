#include "driver/memory_library.h"

#include <atomic>
#include <dlfcn.h>
#include <string>
#include <sys/mman.h>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace hasten::driver {
namespace {

/// `dlopen` takes a path that it has seen for the library that it found there, and descriptors are reused. So
/// each path spells a serial number in steps that lead nowhere. Each extension with this file has its own
/// count.
std::string freshPathOf(int descriptor) {
  static std::atomic<uint64_t> serial = 0;
  std::string path = "/proc/self/";
  const auto spell = [&](uint64_t bits) {
    for (; bits != 0; bits >>= 1) path += (bits & 1) != 0 ? "./" : "/";
  };
  spell(reinterpret_cast<uintptr_t>(&serial));
  path += "fd/";
  spell(++serial);
  return path + std::to_string(descriptor);
}

} // namespace

void* openLibraryInMemory(std::string_view image) {
  const int file = memfd_create("hasten", MFD_CLOEXEC);
  const bool isWritten = file >= 0 && std::cmp_equal(write(file, image.data(), image.size()), image.size());
  const int error = errno;
  void* library = isWritten ? dlopen(freshPathOf(file).c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (file >= 0) close(file);
  if (library) return library;
  throw std::runtime_error("its code cannot be loaded: " +
                           (isWritten ? dlerror() : std::generic_category().message(error)));
}

} // namespace hasten::driver
