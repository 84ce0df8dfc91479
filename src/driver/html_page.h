// The page of `explain --html`.
#pragma once

#include "driver/html_view.h"

namespace hasten::driver {

/// A whole document, which loads nothing.
std::string htmlPage(const ProgramView& view);

} // namespace hasten::driver
