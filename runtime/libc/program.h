#pragma once

namespace hasten::runtime {

/// Fills `hasten_constants`. False if there is no memory.
bool loadProgram();

} // namespace hasten::runtime
