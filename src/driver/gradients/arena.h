#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hasten::driver::gradients {

/// Zeroed pages that take no memory until they are touched. Throws std::bad_alloc.
std::span<std::byte> mapPages(size_t bytes);
void unmapPages(std::span<std::byte> pages);
/// Lets the system take back all but the first of them whenever it needs to. Their content is lost.
void offerPages(std::span<std::byte> pages);

/// Memory for one call. It is kept for the next, since fresh pages cost more than the arithmetic done in
/// them.
class Arena {
public:
  void* allocate(size_t bytes);
  void reset();

private:
  std::vector<std::span<std::byte>> chunks_;
  /// Of the last chunk.
  size_t used_ = 0;
};

} // namespace hasten::driver::gradients
