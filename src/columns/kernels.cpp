#include "columns/kernels.h"

#include <cmath>
#include <cstring>
#include <type_traits>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace hasten::columns {
namespace {

using Byte = uint8_t;

template <class Out, class A, class B, auto Compute>
[[gnu::always_inline]] inline void eachElement(void* __restrict out, const void* __restrict a,
                                               const void* __restrict b, const void* __restrict c,
                                               size_t count) {
  // Left alone, the compiler goes by the widest type, and handles only a few bytes of Bools at a time.
  constexpr int kWidth = sizeof(Out) == 1 || sizeof(A) == 1 ? 32 : 8;
#pragma clang loop vectorize_width(kWidth) interleave_count(1)
  for (size_t i = 0; i < count; ++i) {
    Out& result = static_cast<Out*>(out)[i];
    const A first = static_cast<const A*>(a)[i];
    if constexpr (std::is_invocable_v<decltype(Compute), A>)
      result = static_cast<Out>(Compute(first));
    else if constexpr (std::is_invocable_v<decltype(Compute), A, B>)
      result = static_cast<Out>(Compute(first, static_cast<const B*>(b)[i]));
    else
      result = static_cast<Out>(Compute(first, static_cast<const B*>(b)[i], static_cast<const B*>(c)[i]));
  }
}

template <class Out, class A, class B, auto Compute>
void forAnyProcessor(void* out, const void* a, const void* b, const void* c, size_t count) {
  eachElement<Out, A, B, Compute>(out, a, b, c, count);
}

#ifdef __x86_64__
template <class Out, class A, class B, auto Compute>
[[gnu::target("avx2")]] void withAvx2(void* out, const void* a, const void* b, const void* c, size_t count) {
  eachElement<Out, A, B, Compute>(out, a, b, c, count);
}
#endif

template <class Out, class A, auto Compute, class B = A>
Kernel loopOf() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return withAvx2<Out, A, B, Compute>;
#endif
  return forAnyProcessor<Out, A, B, Compute>;
}

template <class T>
T quotient(T a, T b) {
  if constexpr (std::is_integral_v<T>)
    if (b == 0 || b == -1) return a * b;
  return a / b;
}

template <class T>
T flooredRemainder(T a, T b) {
  const T rest = b != 0 && b != -1 ? a % b : 0;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

template <class T>
Kernel selection() {
  return loopOf<T, Byte, [](Byte condition, T a, T b) { return condition ? a : b; }, T>();
}

template <class T>
Kernel integerKernel(Operation operation) {
  using enum Operation;
  if (operation == AddOverflows)
    return loopOf<Byte, T, [](T a, T b) { return ((a ^ (a + b)) & (b ^ (a + b))) < 0; }>();
  if (operation == SubtractOverflows)
    return loopOf<Byte, T, [](T a, T b) { return ((a ^ b) & (a ^ (a - b))) < 0; }>();
  if (operation == MultiplyOverflows)
    return loopOf<Byte, T, [](T a, T b) { return __builtin_mul_overflow(a, b, &a); }>();
  return operation == Absolute ? loopOf<T, T, [](T a) { return a < 0 ? -a : a; }>() : nullptr;
}

template <class T>
Kernel floatKernel(Operation operation) {
  if (operation == Operation::SquareRoot) return loopOf<T, T, [](T a) { return std::sqrt(a); }>();
  return operation == Operation::Absolute ? loopOf<T, T, [](T a) { return std::fabs(a); }>() : nullptr;
}

template <class T>
Kernel numberKernel(Operation operation) {
  switch (operation) {
  case Operation::Add: return loopOf<T, T, [](T a, T b) { return a + b; }>();
  case Operation::Subtract: return loopOf<T, T, [](T a, T b) { return a - b; }>();
  case Operation::Multiply: return loopOf<T, T, [](T a, T b) { return a * b; }>();
  case Operation::Divide: return loopOf<T, T, quotient<T>>();
  case Operation::Remainder:
    if constexpr (std::is_integral_v<T>) return loopOf<T, T, flooredRemainder<T>>();
    return nullptr;
  case Operation::Negate: return loopOf<T, T, [](T a) { return -a; }>();
  case Operation::Less: return loopOf<Byte, T, [](T a, T b) { return a < b; }>();
  case Operation::LessEqual: return loopOf<Byte, T, [](T a, T b) { return a <= b; }>();
  case Operation::Equal: return loopOf<Byte, T, [](T a, T b) { return a == b; }>();
  case Operation::NotEqual: return loopOf<Byte, T, [](T a, T b) { return a != b; }>();
  case Operation::Select: return selection<T>();
  default:
    if constexpr (std::is_integral_v<T>)
      return integerKernel<T>(operation);
    else
      return floatKernel<T>(operation);
  }
}

template <auto Compute>
void onBits(void* out, const void* a, const void* b, const void* c, size_t count) {
  eachElement<Byte, Byte, Byte, Compute>(out, a, b, c, bytesOf(Type::Bits, count));
}

template <auto Compute>
Kernel logicOn(Type type) {
  return type == Type::Bits ? onBits<Compute> : loopOf<Byte, Byte, Compute>();
}

Kernel truthKernel(Operation operation, Type type) {
  switch (operation) {
  case Operation::And: return logicOn<[](Byte a, Byte b) { return a & b; }>(type);
  case Operation::Or: return logicOn<[](Byte a, Byte b) { return a | b; }>(type);
  case Operation::Xor: return logicOn<[](Byte a, Byte b) { return a ^ b; }>(type);
  case Operation::Not:
    return type == Type::Bits ? onBits<[](Byte a) { return ~a; }>
                              : loopOf<Byte, Byte, [](Byte a) { return a ^ 1; }>();
  default: return nullptr;
  }
}

void packBools(void* out, const void* a, const void*, const void*, size_t count) {
  const auto* bools = static_cast<const Byte*>(a);
  auto* bits = static_cast<Byte*>(out);
  size_t i = 0;
#ifdef __SSE2__
  for (; i + 16 <= count; i += 16) {
    const __m128i sixteen = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bools + i));
    const auto packed = static_cast<uint16_t>(_mm_movemask_epi8(_mm_slli_epi16(sixteen, 7)));
    std::memcpy(bits + i / 8, &packed, sizeof packed);
  }
#endif
  std::memset(bits + i / 8, 0, bytesOf(Type::Bits, count - i));
  for (; i < count; ++i) bits[i / 8] |= bools[i] << (i % 8);
}

struct Spreads {
  Byte of[256][8] = {};
  constexpr Spreads() {
    for (int bits = 0; bits < 256; ++bits)
      for (int place = 0; place < 8; ++place) of[bits][place] = (bits >> place) & 1;
  }
};

void unpackBits(void* out, const void* a, const void*, const void*, size_t count) {
  static constexpr Spreads kSpreads;
  const auto* bits = static_cast<const Byte*>(a);
  auto* bools = static_cast<Byte*>(out);
  for (size_t i = 0; i < count / 8; ++i) std::memcpy(bools + 8 * i, kSpreads.of[bits[i]], 8);
  if (count % 8 != 0) std::memcpy(bools + count / 8 * 8, kSpreads.of[bits[count / 8]], count % 8);
}

template <class From>
Kernel conversionFrom(Type to) {
  constexpr auto kSame = [](From a) { return a; };
  if (isFloat(to)) return to == Type::Float32 ? loopOf<float, From, kSame>() : loopOf<double, From, kSame>();
  if constexpr (std::is_integral_v<From>)
    if (isInteger(to))
      return to == Type::Int32 ? loopOf<int32_t, From, kSame>() : loopOf<int64_t, From, kSame>();
  return nullptr;
}

} // namespace

Kernel kernelFor(Operation operation, Type type) {
  switch (type) {
  case Type::Bits:
  case Type::Bool: return truthKernel(operation, type);
  case Type::Int32: return numberKernel<int32_t>(operation);
  case Type::Int64: return numberKernel<int64_t>(operation);
  case Type::Float32: return numberKernel<float>(operation);
  case Type::Float64: return numberKernel<double>(operation);
  }
}

Kernel conversion(Type from, Type to) {
  switch (from) {
  case Type::Bits: return to == Type::Bool ? unpackBits : nullptr;
  case Type::Bool:
    if (to == Type::Bool) return loopOf<Byte, Byte, [](Byte a) { return a != 0; }>();
    return to == Type::Bits ? packBools : conversionFrom<Byte>(to);
  case Type::Int32: return conversionFrom<int32_t>(to);
  case Type::Int64: return conversionFrom<int64_t>(to);
  case Type::Float32: return conversionFrom<float>(to);
  case Type::Float64: return conversionFrom<double>(to);
  }
}

} // namespace hasten::columns
