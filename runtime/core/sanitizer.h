// Whether this runtime is for `./dev sanitize`. It then keeps no freed memory for reuse, so that
// AddressSanitizer sees the birth and death of every value.
#pragma once

#ifndef HASTEN_SANITIZE
#define HASTEN_SANITIZE 0
#endif

namespace hasten::runtime {

constexpr bool kSanitized = HASTEN_SANITIZE;

} // namespace hasten::runtime
