#pragma once

#include <cstdint>
#include <llvm/ADT/ArrayRef.h>
#include <vector>

namespace hasten::specialize {

/// An immutable sorted set of numbers. Equal sets share their storage, so types copy and compare them
/// cheaply.
class IdSet {
public:
  IdSet() = default;
  static IdSet of(std::vector<uint32_t> ids);

  llvm::ArrayRef<uint32_t> ids() const {
    return ids_ != nullptr ? llvm::ArrayRef(*ids_) : llvm::ArrayRef<uint32_t>();
  }
  auto begin() const { return ids().begin(); }
  auto end() const { return ids().end(); }
  size_t size() const { return ids().size(); }
  bool empty() const { return ids_ == nullptr; }
  bool contains(uint32_t id) const;

  IdSet operator|(IdSet other) const;
  IdSet operator&(IdSet other) const;
  IdSet operator-(IdSet other) const;
  bool operator==(const IdSet&) const = default;

private:
  const std::vector<uint32_t>* ids_ = nullptr;
};

} // namespace hasten::specialize
