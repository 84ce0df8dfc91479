// What a parameter's argument is likely to be. It is only ever a reason to test for that.
#pragma once

#include "specialize/world.h"

namespace hasten::specialize {

/// For `int`, `float | None` and the like. Object for anything else.
Kinds kindsOfAnnotation(std::string_view text);

/// What `@jit` has seen the parameter given, and then what it is declared as.
std::vector<std::string> annotationsOf(const SourceFunction& function, size_t parameter);

/// The type codes that the argument is likely to have, if it is likely to be a buffer of numbers.
std::string bufferCodes(const SourceFunction& function, size_t parameter);

/// From an annotation such as `int` or `float | None`, or else Int if the function gives the parameter to
/// `range`. Object when nothing suggests a type.
Kinds expectedKinds(World& world, SourceFunctionId function, size_t parameter);

/// The dtype of T for `ptr[T]` or `const_ptr[T]`. Otherwise empty.
std::string_view pointedDtype(std::string_view annotation);

} // namespace hasten::specialize
