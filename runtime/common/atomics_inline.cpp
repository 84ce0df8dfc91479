// What `hasten.atomic` and `hasten.cpu` do to memory, in any host.
#include "runtime/pointers.h"

namespace {

int64_t atWidth(int64_t address, int64_t size, auto operation) {
  if (size == 8) return operation(reinterpret_cast<int64_t*>(address));
  if (size == 4) return operation(reinterpret_cast<int32_t*>(address));
  return size == 2 ? operation(reinterpret_cast<int16_t*>(address))
                   : operation(reinterpret_cast<int8_t*>(address));
}

} // namespace

void hasten_prefetch(int64_t address, bool isForWriting, int64_t locality) {
  const auto* place = reinterpret_cast<const void*>(address);
  if (isForWriting) return __builtin_prefetch(place, 1);
  switch (locality) {
  case 0: return __builtin_prefetch(place, 0, 0);
  case 1: return __builtin_prefetch(place, 0, 1);
  case 2: return __builtin_prefetch(place, 0, 2);
  default: return __builtin_prefetch(place, 0, 3);
  }
}

int64_t hasten_atomic(PyObject*, int64_t address, int64_t size, HastenAtomic operation, int64_t value) {
  return atWidth(address, size, [=]<class Int>(Int* place) __attribute__((always_inline)) -> int64_t {
    const auto operand = static_cast<Int>(value);
    switch (operation) {
    case HastenAtomic::Load: return __atomic_load_n(place, __ATOMIC_SEQ_CST);
    case HastenAtomic::Exchange: return __atomic_exchange_n(place, operand, __ATOMIC_SEQ_CST);
    case HastenAtomic::Add: return __atomic_fetch_add(place, operand, __ATOMIC_SEQ_CST);
    case HastenAtomic::Subtract: return __atomic_fetch_sub(place, operand, __ATOMIC_SEQ_CST);
    case HastenAtomic::And: return __atomic_fetch_and(place, operand, __ATOMIC_SEQ_CST);
    case HastenAtomic::Or: return __atomic_fetch_or(place, operand, __ATOMIC_SEQ_CST);
    case HastenAtomic::Xor: return __atomic_fetch_xor(place, operand, __ATOMIC_SEQ_CST);
    }
    __builtin_unreachable();
  });
}

int64_t hasten_atomic_swap(PyObject*, int64_t address, int64_t size, int64_t expected, int64_t desired) {
  return atWidth(address, size, [=]<class Int>(Int* place) -> int64_t {
    auto found = static_cast<Int>(expected);
    __atomic_compare_exchange_n(place, &found, static_cast<Int>(desired), false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
    return found;
  });
}

void hasten_atomic_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

double hasten_float_from_bits(int64_t bits, int64_t size) {
  return size == 8 ? __builtin_bit_cast(double, bits) : __builtin_bit_cast(float, static_cast<int32_t>(bits));
}

int64_t hasten_float_to_bits(double number, int64_t size) {
  return size == 8 ? __builtin_bit_cast(int64_t, number)
                   : __builtin_bit_cast(int32_t, static_cast<float>(number));
}
