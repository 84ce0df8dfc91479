#pragma once

#include <string_view>

namespace hasten::driver {

/// Gives what `dlopen` does for a shared library with this content. Throws std::runtime_error.
void* openLibraryInMemory(std::string_view image);

} // namespace hasten::driver
