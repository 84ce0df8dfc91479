// The arithmetic that Python and NumPy share, and that is more than one operation of StableHLO's.
#pragma once

#include "backend/stablehlo/operations.h"

namespace hasten::stablehlo {

/// Both round toward negative infinity. For ints the divisor is not zero.
Value floorQuotient(Value a, Value b);
Value floorRemainder(Value a, Value b);

Value isFinite(Value x);
Value hasSignBit(Value x);

/// The function of floats that C knows by this name, as in "log1p". Null if there is none.
Value mathFunction(const std::string& name, const Values& arguments);

} // namespace hasten::stablehlo
