// Looking characters up, and changing their case.
#include "runtime/libc/writer.h"

#include <algorithm>

namespace hasten::unicode {

bool has(uint32_t point, Property property) {
  return (std::ranges::upper_bound(property, point) - property.begin()) % 2 == 1;
}

// Each script's digits are in order, and where scripts adjoin each has ten.
int digitValue(uint32_t point) {
  return int((point - *(std::ranges::upper_bound(kDecimal, point) - 1)) % 10);
}

} // namespace hasten::unicode

namespace hasten::runtime {
namespace {

using namespace unicode;

bool isCased(Py_UCS4 point) { return has(point, kLower) || has(point, kUpper) || has(point, kTitle); }

void putMapped(Writer& result, Py_UCS4 point, CaseMap map) {
  const auto run = std::ranges::lower_bound(map, point, {}, &CaseRun::last);
  if (run == map.end() || point < run->from || (point - run->from) % run->step != 0) return result.put(point);
  result.put(point + run->distance);
  for (const uint16_t more : run->more)
    if (more != 0) result.put(more);
}

bool hasCasedNeighbour(const Characters& text, int64_t at, int direction) {
  for (at += direction; at >= 0 && at < text.length; at += direction)
    if (!has(text[at], kCaseIgnorable)) return isCased(text[at]);
  return false;
}

void putLowered(Writer& result, const Characters& text, int64_t at) {
  constexpr Py_UCS4 kSigma = 0x3a3, kFinalSigma = 0x3c2;
  if (text[at] == kSigma && hasCasedNeighbour(text, at, -1) && !hasCasedNeighbour(text, at, 1))
    return result.put(kFinalSigma);
  putMapped(result, text[at], kToLower);
}

} // namespace

PyObject* host::strInCase(PyObject* object, HastenCase wanted) {
  const Characters text(object);
  Writer result;
  for (int64_t i = 0; i < text.length; ++i) {
    const bool swaps = wanted == HastenCase::SwapCase;
    const bool startsWord = wanted == HastenCase::Capitalize ? i == 0 : i == 0 || !isCased(text[i - 1]);
    if (wanted == HastenCase::CaseFold)
      putMapped(result, text[i], kToFolded);
    else if (wanted == HastenCase::Upper || (swaps && has(text[i], kLower)))
      putMapped(result, text[i], kToUpper);
    else if (swaps && !has(text[i], kUpper))
      result.put(text[i]);
    else if (!swaps && wanted != HastenCase::Lower && startsWord)
      putMapped(result, text[i], kToTitle);
    else
      putLowered(result, text, i);
  }
  return result.finish();
}

} // namespace hasten::runtime
