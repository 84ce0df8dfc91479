// The tests of text that only this host has to make for itself.
#include "runtime/common/character_classes.h"
#include "runtime/standalone_library.h"

using namespace hasten::runtime;
using namespace hasten::unicode;

bool hasten_text_is_titled(PyObject* object) {
  const Characters text(object);
  bool hasCased = false, isInWord = false;
  for (int64_t i = 0; i < text.length; ++i) {
    const Py_UCS4 point = text[i];
    const bool starts = text.isBytes ? isAsciiUpper(point) : has(point, kUpper) || has(point, kTitle);
    const bool continues = !starts && (text.isBytes ? isAsciiLower(point) : has(point, kLower));
    if (isInWord ? starts : continues) return false;
    isInWord = starts || continues;
    hasCased |= isInWord;
  }
  return hasCased;
}

bool hasten_str_is_printable(PyObject* object) {
  const Characters text(object);
  for (int64_t i = 0; i < text.length; ++i)
    if (!has(text[i], kPrintable)) return false;
  return true;
}

bool hasten_str_is_identifier(PyObject* object) {
  const Characters text(object);
  for (int64_t i = 0; i < text.length; ++i)
    if (!has(text[i], i == 0 ? kNameStart : kNamePart)) return false;
  return text.length > 0;
}
