// An snprintf for the formats that the runtime uses. Being a template, it is chosen over the C library's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace hasten::runtime {

union Printed {
  int64_t integer;
  double real;
  const char* text;
};

/// It knows `%s %c %d %u %x %e %f`, `#`, a width that pads with zeros, and `.*`. No real is negative.
int printInto(char* buffer, size_t size, const char* format, const Printed* values);

template <typename T>
Printed asPrinted(T value) {
  if constexpr (std::is_pointer_v<T>)
    return {.text = value};
  else if constexpr (std::is_floating_point_v<T>)
    return {.real = value};
  else
    return {.integer = int64_t(value)};
}

template <typename... Values>
int snprintf(char* buffer, size_t size, const char* format, Values... values) {
  const Printed printed[] = {asPrinted(values)..., {}};
  return printInto(buffer, size, format, printed);
}

} // namespace hasten::runtime
