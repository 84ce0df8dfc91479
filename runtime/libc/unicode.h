// Unicode's tables, as the CPython that Hasten was built for has them. unicode_tables.py writes the data.
#pragma once

#include <cstdint>
#include <span>

namespace hasten::unicode {

/// The characters at which a property starts to hold, and stops, in turn.
using Property = std::span<const uint32_t>;
extern const Property kSpace, kDecimal, kDigit, kNumeric, kAlpha, kLower, kUpper, kTitle, kPrintable,
    kCaseIgnorable, kNameStart, kNamePart;

bool has(uint32_t point, Property property);

/// `from` and every `step`th character up to `last` move by `distance`. Up to two more may follow each.
struct CaseRun {
  uint32_t from, last;
  int32_t distance;
  uint16_t step, more[2];
};
using CaseMap = std::span<const CaseRun>;
extern const CaseMap kToLower, kToUpper, kToTitle, kToFolded;

/// For a decimal digit of any script.
int digitValue(uint32_t point);

} // namespace hasten::unicode
