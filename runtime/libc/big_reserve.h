// Without exceptions, an allocation inside the big-int library has no way to fail. So an operation first sets
// aside all that it could need. If malloc then fails, it finishes on that and its result is thrown away.
#pragma once

#include <cstddef>

namespace hasten::runtime {

/// Lasts for one operation, and outlives each number that the operation makes. They do not nest.
class Reserve {
public:
  /// `bits` is the size of the largest number that takes part.
  explicit Reserve(size_t bits);
  Reserve(const Reserve&) = delete;
  ~Reserve();

  /// False if there was no room to set aside, or if the operation has had to draw on it.
  explicit operator bool() const;

  static void* allocate(size_t size);
  static void deallocate(void* block);

private:
  bool isHeld_;
};

} // namespace hasten::runtime
