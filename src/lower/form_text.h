// A form is a type in the brackets of `Vec[...]`, `check[...]` and the like, as text: "tuple[int,float]".
//
// python/hasten/vocabulary/forms.py lists the heads. "@7:module:Name" is the class whose body is function 7,
// and "?" is a type that only CPython can work with.
#pragma once

#include "lower/class_shape.h"

#include <string_view>
#include <vector>

namespace hasten {

inline std::string_view headOfForm(std::string_view form) { return form.substr(0, form.find('[')); }
std::vector<std::string> argumentsOfForm(std::string_view form);
std::string composeForm(std::string_view head, const std::vector<std::string>& arguments);
std::vector<SourceFunctionId> classesInForm(std::string_view form);

bool isCollection(std::string_view head);
/// True for `check`, `assume`, `input`, `scan` and `buffer`.
bool isTypedFunction(std::string_view head);
/// True for those of the typed functions that take the type of a number in memory, as `native.cast` does.
bool takesElement(std::string_view head);

} // namespace hasten
