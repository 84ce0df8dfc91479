// Ints of any size.
#pragma once

#include "runtime/libc/errors.h"

#include "runtime/core/tagged.h"

namespace hasten::runtime {

/// `digits` are those of the base, in ASCII.
HastenInt intFromDigits(std::string_view digits, int base, bool isNegative);
/// Those of its absolute value, in lower case. Null, with CPython's error, for too many in base 10.
PyObject* digitsOfInt(HastenInt value, int base);
bool isNegative(HastenInt value);
/// The 32 bits of its absolute value that start at bit `32 * index`.
uint32_t wordOfInt(HastenInt value, int64_t index);

/// What a member of an IntEnum has beside its value. Its object is an int with a `width` of 1.
struct MemberLabel {
  PyObject *className, *name;
};
/// Null for any other object.
const MemberLabel* labelOf(PyObject* object);

/// CPython converts no more between an int and text, unless the base is a power of two. 0 is no limit.
extern int mostDigits;

} // namespace hasten::runtime
