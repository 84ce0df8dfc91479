// The processor's floating-point flags, from which NumPy makes its warnings.
#pragma once

namespace hasten::numpy {

/// The flags that `numpy.seterr` has NumPy warn of. -1 if it has to do anything else about one, or to look
/// for underflow.
int flagsToWarnOf();

} // namespace hasten::numpy
