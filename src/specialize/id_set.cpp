#include "specialize/id_set.h"

#include <algorithm>
#include <mutex>
#include <set>

namespace hasten::specialize {

IdSet IdSet::of(std::vector<uint32_t> ids) {
  static std::mutex mutex;
  static std::set<std::vector<uint32_t>> all;
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  IdSet set;
  const std::scoped_lock lock(mutex);
  if (!ids.empty()) set.ids_ = &*all.insert(std::move(ids)).first;
  return set;
}

bool IdSet::contains(uint32_t id) const { return std::ranges::binary_search(ids(), id); }

IdSet IdSet::operator|(IdSet other) const {
  if (empty() || other.empty() || *this == other) return empty() ? other : *this;
  std::vector<uint32_t> both = ids().vec();
  both.insert(both.end(), other.begin(), other.end());
  return of(std::move(both));
}

IdSet IdSet::operator&(IdSet other) const { return *this == other ? other : *this - (*this - other); }

IdSet IdSet::operator-(IdSet other) const {
  std::vector<uint32_t> rest;
  std::ranges::set_difference(ids(), other.ids(), std::back_inserter(rest));
  return of(std::move(rest));
}

} // namespace hasten::specialize
