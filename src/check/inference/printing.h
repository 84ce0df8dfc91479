// Writes types as text.
#pragma once

#include "check/inference/analyzer.h"

namespace hasten::check::inference {

std::string describe(TypeRef type);
/// Names classes with their modules where `other` has different ones of the same names.
std::string describeBeside(TypeRef type, TypeRef other);
std::optional<Annotation> annotationFor(Analyzer& analyzer, TypeRef type, const Module& module);

} // namespace hasten::check::inference
