#pragma once

#include <llvm/ADT/SmallVector.h>

namespace hasten {

/// LLVM's does not declare that moving it throws nothing, so a growing `std::vector` would copy whatever
/// holds one.
template <class T, unsigned N>
class SmallList : public llvm::SmallVector<T, N> {
  using Base = llvm::SmallVector<T, N>;

public:
  using Base::Base;
  SmallList(const SmallList&) = default;
  SmallList(SmallList&& other) noexcept : Base(static_cast<Base&&>(other)) {}
  SmallList& operator=(const SmallList&) = default;
  SmallList& operator=(SmallList&& other) noexcept {
    Base::operator=(static_cast<Base&&>(other));
    return *this;
  }
};

} // namespace hasten
