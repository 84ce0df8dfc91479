// Boost.Multiprecision's integer, set up to need no C++ library and to give the same code for any processor.
#pragma once

#include "runtime/libc/big_reserve.h"

// Boost includes <iostream>, whose static constructor is in libstdc++ before version 13.
#include <istream>
#include <ostream>
#define _GLIBCXX_IOSTREAM 1 // NOLINT(bugprone-reserved-identifier)

// Callers have already ruled out what it would throw for, such as a divisor of zero.
#include <boost/throw_exception.hpp>
#undef BOOST_THROW_EXCEPTION
#define BOOST_THROW_EXCEPTION(exception) abort()

// Some releases add with x86's intrinsics if they find that header.
#if __has_include(<boost/multiprecision/cpp_int/intel_intrinsics.hpp>)
#define BOOST_MP_INTEL_INTRINSICS_HPP
#endif

#include <boost/multiprecision/cpp_int.hpp>

namespace hasten::runtime {

// NOLINTBEGIN(readability-identifier-naming): the standard chooses these names.
template <typename T>
struct LimbAllocator {
  using value_type = T;
  static T* allocate(size_t count) { return static_cast<T*>(Reserve::allocate(count * sizeof(T))); }
  static void deallocate(T* block, size_t) { Reserve::deallocate(block); }
};
// NOLINTEND(readability-identifier-naming)

using Limb = boost::multiprecision::limb_type;
constexpr int kLimbBits = 64;
static_assert(sizeof(Limb) * 8 == kLimbBits);

/// A sign and a magnitude. Up to four limbs take no allocation.
using BigNumber =
    boost::multiprecision::cpp_int_backend<4 * kLimbBits, 0, boost::multiprecision::signed_magnitude,
                                           boost::multiprecision::unchecked, LimbAllocator<Limb>>;

} // namespace hasten::runtime
