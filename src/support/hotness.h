// Which of a profile's functions count as hot.
#pragma once

#include "support/profile.h"

#include <algorithm>

namespace hasten {

inline uint64_t mostCallsIn(const Profile& profile) {
  uint64_t most = 0;
  for (const auto& [name, function] : profile.functions) most = std::max(most, function.calls);
  return most;
}

inline bool isCalledOften(const FunctionProfile& function, uint64_t mostCalls) {
  constexpr uint64_t kDivisor = 20;
  return function.calls >= 2 && function.calls >= mostCalls / kDivisor;
}

} // namespace hasten
