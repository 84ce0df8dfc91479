#include "driver/gradients/arena.h"

#include <algorithm>
#include <new>
#include <sys/mman.h>

namespace hasten::driver::gradients {
namespace {

constexpr size_t kCacheLine = 64, kSmallestChunk = size_t{1} << 20, kAlwaysKept = size_t{256} << 20;
constexpr size_t kFewestForHugePages = size_t{4} << 20;

} // namespace

std::span<std::byte> mapPages(size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= kFewestForHugePages) madvise(start, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(start), bytes};
}

void unmapPages(std::span<std::byte> pages) {
  if (!pages.empty()) munmap(pages.data(), pages.size());
}

void offerPages(std::span<std::byte> pages) {
  if (pages.size() > kAlwaysKept) madvise(pages.data() + kAlwaysKept, pages.size() - kAlwaysKept, MADV_FREE);
}

void* Arena::allocate(size_t bytes) {
  // The spare line keeps NumPy's loops from taking neighbours to overlap, which changes their bits.
  bytes = (bytes + (2 * kCacheLine) - 1) / kCacheLine * kCacheLine;
  if (chunks_.empty() || bytes > chunks_.back().size() - used_) {
    chunks_.push_back(
        mapPages(std::max(2 * bytes, chunks_.empty() ? kSmallestChunk : 2 * chunks_.back().size())));
    used_ = 0;
  }
  used_ += bytes;
  return chunks_.back().data() + used_ - bytes;
}

void Arena::reset() {
  if (chunks_.empty()) return;
  offerPages(chunks_.back().first(used_));
  used_ = 0;
  std::for_each(chunks_.begin(), chunks_.end() - 1, unmapPages);
  chunks_.erase(chunks_.begin(), chunks_.end() - 1);
}

} // namespace hasten::driver::gradients
