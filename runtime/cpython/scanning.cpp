// Takes tokens and lines from the front of the vocabulary's `pending` input, a bytearray. Whatever is
// unusual, or not all there yet, is left to python/hasten/vocabulary/standard_input.py.
#include "runtime/cpython/objects.h"
#include "runtime/text.h"

#include <algorithm>

namespace {

bool isBlank(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

PyObject* textBetween(const char* first, const char* last) {
  return PyUnicode_DecodeUTF8(first, last - first, "surrogateescape");
}

class Pending {
public:
  explicit Pending(PyObject* object) : bytes_(reinterpret_cast<PyByteArrayObject*>(object)) {
#ifdef Py_GIL_DISABLED
    PyCriticalSection_Begin(&section_, object);
#endif
    begin = bytes_->ob_start;
    // It cannot shrink while another thread is looking at it.
    end = bytes_->ob_exports == 0 ? begin + Py_SIZE(object) : begin;
  }
#ifdef Py_GIL_DISABLED
  ~Pending() { PyCriticalSection_End(&section_); }
#endif

  /// As `del pending[:n]` does.
  void dropUntil(const char* place) {
    Py_SET_SIZE(bytes_, Py_SIZE(bytes_) - (place - begin));
    bytes_->ob_start += place - begin;
    begin = place;
  }
  const char* firstToken() const { return std::find_if_not(begin, end, isBlank); }

  const char* begin;
  const char* end;

private:
  PyByteArrayObject* bytes_;
#ifdef Py_GIL_DISABLED
  PyCriticalSection section_;
#endif
};

} // namespace

bool hasten_has_pending_token(PyObject* pending) {
  Pending input(pending);
  input.dropUntil(input.firstToken());
  return input.begin != input.end;
}

int64_t hasten_take_pending_int(PyObject* pending) {
  constexpr ptrdiff_t kMostSafeDigits = 18;
  Pending input(pending);
  const char* at = input.firstToken();
  const bool isNegative = at != input.end && *at == '-';
  const char* digits = at += isNegative ? 1 : 0;
  int64_t number = 0;
  for (; at != input.end && *at >= '0' && *at <= '9'; ++at) number = (number * 10) + (*at - '0');
  if (at == input.end || at == digits || at - digits > kMostSafeDigits || !isBlank(*at)) return INT64_MIN;
  input.dropUntil(at);
  return isNegative ? -number : number;
}

PyObject* hasten_take_pending_token(PyObject* pending, bool decodes) {
  Pending input(pending);
  const char* first = input.firstToken();
  const char* last = std::find_if(first, input.end, isBlank);
  if (last == input.end) return Py_NewRef(Py_None);
  input.dropUntil(last);
  return decodes ? textBetween(first, last) : PyBytes_FromStringAndSize(first, last - first);
}

PyObject* hasten_take_pending_line(PyObject* pending) {
  Pending input(pending);
  const char* first = input.begin;
  const auto* last =
      first == input.end ? nullptr : static_cast<const char*>(memchr(first, '\n', input.end - first));
  if (!last) return Py_NewRef(Py_None);
  input.dropUntil(last + 1);
  if (last != first && last[-1] == '\r') --last;
  return textBetween(first, last);
}
