#pragma once

#include "driver/gradients/arrays.h"

namespace hasten::driver::gradients {

void pullElementwise(Arrays& arrays, Node& node);
void pullAssignment(Arrays& arrays, Node& node);
void pullSum(Arrays& arrays, Node& node);
/// For a `reshape` that had to copy.
void pullReshaped(Arrays& arrays, Node& node);
/// Null if the function, which is not elementwise, has none.
Pullback pullbackNamed(std::string_view name);

} // namespace hasten::driver::gradients
