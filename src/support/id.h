#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace hasten {

/// An index into one kind of table. `Tag` keeps a BlockId from passing for a ValueId.
template <class Tag>
struct Id {
  static constexpr uint32_t kNone = ~uint32_t{0};
  uint32_t index = kNone;

  constexpr Id() = default;
  template <class Integer>
  constexpr explicit Id(Integer position) : index(static_cast<uint32_t>(position)) {}
  constexpr explicit operator bool() const { return index != kNone; }
  constexpr auto operator<=>(const Id&) const = default;
};

/// The ids from 0 up to a count, for use in a range-based for.
template <class IdType>
struct IdRange {
  struct Iterator {
    uint32_t index;
    IdType operator*() const { return IdType(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };
  uint32_t count;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
};

/// A vector indexed by one id type. Adding an element invalidates references to the others.
template <class IdType, class T>
class Table : public std::vector<T> {
public:
  using std::vector<T>::vector;
  decltype(auto) operator[](IdType id) { return std::vector<T>::operator[](id.index); }
  decltype(auto) operator[](IdType id) const { return std::vector<T>::operator[](id.index); }
  IdType add(T element) {
    this->push_back(std::move(element));
    return IdType(this->size() - 1);
  }
  IdRange<IdType> ids() const { return {static_cast<uint32_t>(this->size())}; }
};

} // namespace hasten
