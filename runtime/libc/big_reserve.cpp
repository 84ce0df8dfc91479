#include "runtime/libc/big_reserve.h"

#include "runtime/libc/objects.h"

namespace hasten::runtime {
namespace {

/// The library counts bits in an unsigned int.
constexpr size_t kMostBits = size_t{1} << 31;
/// No operation makes more than three numbers, each of which may grow fourfold once.
constexpr size_t kCopies = 16;
constexpr size_t kSlack = 1024;
/// Nothing writes to it, so it takes only address space. A larger one is given back after its operation.
constexpr size_t kMostKept = size_t{1} << 20;

char* room;
size_t roomSize, drawn;

} // namespace

Reserve::Reserve(size_t bits) : isHeld_(bits < kMostBits) {
  const size_t size = bits / 8 * kCopies + kSlack;
  if (!isHeld_ || size <= roomSize) return;
  free(room);
  roomSize = size < kMostKept / 2 ? 2 * size : size;
  room = static_cast<char*>(malloc(roomSize));
  if (!room) roomSize = 0, isHeld_ = false;
}

Reserve::~Reserve() {
  drawn = 0;
  if (roomSize > kMostKept) free(std::exchange(room, nullptr)), roomSize = 0;
}

Reserve::operator bool() const { return isHeld_ && drawn == 0; }

void* Reserve::allocate(size_t size) {
  if (void* block = malloc(size)) return block;
  if (size > roomSize - drawn) hasten_no_memory();
  return room + std::exchange(drawn, drawn + size);
}

void Reserve::deallocate(void* block) {
  if (reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(room) >= drawn) free(block);
}

} // namespace hasten::runtime
