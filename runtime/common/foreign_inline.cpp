#include "runtime/common/host.h"

#include "runtime/foreign.h"

namespace {

template <typename Result, typename... Arguments>
[[gnu::always_inline]] inline Result callAt(int64_t address, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
}

} // namespace

#define DEFINE_FOREIGN_CALL(Result, name)                                                                    \
  [[gnu::always_inline]] Result name(HASTEN_FOREIGN_PARAMETERS) {                                            \
    void* state = mayBlock ? hasten_before_blocking() : nullptr;                                             \
    const Result result =                                                                                    \
        isLong ? callAt<Result>(address, f0, f1, f2, f3, f4, f5, f6, f7, i0, i1, i2, i3, i4, i5, i6, i7, i8, \
                                i9, i10, i11)                                                                \
               : callAt<Result>(address, f0, f1, f2, f3, f4, f5, f6, f7, i0, i1, i2, i3, i4, i5);            \
    if (mayBlock) hasten_after_blocking(state);                                                              \
    return result;                                                                                           \
  }
DEFINE_FOREIGN_CALL(int64_t, hasten_call_for_int)
DEFINE_FOREIGN_CALL(double, hasten_call_for_float)
#undef DEFINE_FOREIGN_CALL

double hasten_single_to_register(double number) {
  return __builtin_bit_cast(double,
                            __builtin_bit_cast(uint32_t, static_cast<float>(number)) | ~uint64_t{0} << 32);
}

double hasten_single_from_register(double word) {
  return __builtin_bit_cast(float, static_cast<uint32_t>(__builtin_bit_cast(uint64_t, word)));
}

int64_t hasten_bytes_address(PyObject* bytes) { return reinterpret_cast<int64_t>(PyBytes_AS_STRING(bytes)); }
void hasten_keep_alive(PyObject*) {}
