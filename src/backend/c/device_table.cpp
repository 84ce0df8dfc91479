// The helpers of CUDA and HIP source. The first record of a name is the one that counts, so these come before
// the C backend's own, which serve a device as they are.
#include "backend/c/device_writer.h"
#include "runtime/grid/grid.h"

namespace hasten::backend::c {
namespace {

static_assert(grid::kSiteBits == 20 && gpu::kMostThreads == 1024 && gpu::kMostBlocks[1] == 65535,
              "the helpers below have to follow these");

constexpr std::string_view kOfCuda = R"c(
@ hasten_syncthreads
/* Unlike __syncthreads(), this lets threads meet that have called it from different places. */
static __device__ inline void hasten_syncthreads() { __barrier_sync(0); }
@ hasten_lane
static __device__ inline int64_t hasten_lane() { return hasten_thread_number() % 32; }
@ hasten_syncwarp
static __device__ inline void hasten_syncwarp() { __syncwarp(); }
@ hasten_shuffle
/* A thread keeps its own value if no running thread has the lane. */
template <class T>
static __device__ inline T hasten_shuffle(T value, int64_t lane) {
    __syncwarp(); /* A shuffle alone orders no memory. */
    const unsigned running = __ballot_sync(~0u, 1);
    const bool exists = (uint64_t)lane < 32 && (running >> lane & 1);
    return __shfl_sync(~0u, value, (int)(exists ? lane : hasten_lane()));
}
)c";

constexpr std::string_view kOfHip = R"c(
@ hasten_syncthreads
static __device__ inline void hasten_syncthreads() { __syncthreads(); }
@ hasten_lane
static __device__ inline int64_t hasten_lane() {
    if (warpSize != 64) __builtin_trap(); /* Compile with -mwavefrontsize64. */
    return hasten_thread_number() % 64;
}
@ hasten_syncwarp
static __device__ inline void hasten_syncwarp() {
    if (warpSize != 64) __builtin_trap(); /* Compile with -mwavefrontsize64. */
    __threadfence_block();
    __builtin_amdgcn_wave_barrier();
    __threadfence_block();
}
@ hasten_shuffle
/* A thread keeps its own value if no running thread has the lane. */
template <class T>
static __device__ inline T hasten_shuffle(T value, int64_t lane) {
    const uint64_t running = __ballot(1);
    const bool exists = (uint64_t)lane < 64 && (running >> lane & 1);
    return __shfl(value, (int)(exists ? lane : hasten_lane()));
}
)c";

constexpr std::string_view kOfThreads = R"c(
@ hasten_thread_number
static __device__ inline unsigned hasten_thread_number() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
@ hasten_thread_count
static __device__ inline unsigned hasten_thread_count() { return blockDim.x * blockDim.y * blockDim.z; }
@ hasten_clear_shared
template <class T>
static __device__ inline void hasten_clear_shared(T* memory, unsigned count) {
    for (unsigned i = hasten_thread_number(); i < count; i += hasten_thread_count()) memory[i] = 0;
}
@ hasten_clear_local
template <class T>
static __device__ inline void hasten_clear_local(T* memory, unsigned count) {
    for (unsigned i = 0; i < count; ++i) memory[i] = 0;
}
@ HastenStatus
/* 0 until a thread fails. Then the complement of the first such thread's number, with its failure in the low 20 bits. */
typedef unsigned long long HastenStatus;
@ hasten_fail
static __device__ inline void hasten_fail(HastenStatus* status, unsigned failure) {
    const uint64_t block = ((uint64_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const uint64_t thread = (block >> 33 ? (1ull << 33) - 1 : block) * 1024 + hasten_thread_number();
    atomicMax(status, ~(HastenStatus)(thread << 20 | failure));
}
@ hasten_atomic_load
template <class T>
static __device__ inline T hasten_atomic_load(const T* item) { return *(const volatile T*)item; }
@ hasten_update_narrow
/* A byte or two, through the aligned word that holds them. */
template <class T, class Change>
static __device__ inline T hasten_update_narrow(T* item, Change change) {
    unsigned* const word = (unsigned*)((char*)item - (uintptr_t)item % 4);
    const unsigned shift = (uintptr_t)item % 4 * 8, mask = ((1u << 8 * sizeof(T)) - 1) << shift;
    for (unsigned found = hasten_atomic_load(word);;) {
        const unsigned old = found, bits = (unsigned)change((T)(old >> shift)) << shift;
        found = atomicCAS(word, old, (old & ~mask) | (bits & mask));
        if (found == old) return (T)(old >> shift);
    }
}
@ hasten_narrow_atomicCAS
template <class T>
static __device__ inline T hasten_narrow_atomicCAS(T* item, int expected, int desired) {
    return hasten_update_narrow(item, [=](int old) { return old == expected ? desired : old; });
}
)c";

constexpr std::string_view kOfNumbers = R"c(
@ HASTEN_INFINITY
#define HASTEN_INFINITY HUGE_VAL
@ hasten_float_of_bits
static __device__ inline double hasten_float_of_bits(uint64_t bits) { return __longlong_as_double((long long)bits); }
@ hasten_divide_wide
/* Gives the quotient, and leaves the remainder in `rest`. */
static __device__ inline HastenUnsignedWide hasten_divide_wide(HastenUnsignedWide* rest, HastenUnsignedWide divisor) {
    HastenUnsignedWide quotient = 0, bit = 1;
    if ((*rest | divisor) >> 64 == 0) {
        quotient = (uint64_t)*rest / (uint64_t)divisor;
        *rest -= quotient * divisor;
        return quotient;
    }
    for (; divisor <= *rest >> 1; bit <<= 1) divisor <<= 1;
    for (; bit != 0; bit >>= 1, divisor >>= 1)
        if (*rest >= divisor) *rest -= divisor, quotient |= bit;
    return quotient;
}
@ hasten_magnitude
static __device__ inline HastenUnsignedWide hasten_magnitude(HastenWide value) {
    return value < 0 ? 0 - (HastenUnsignedWide)value : (HastenUnsignedWide)value;
}
@ hasten_floordiv128
static __device__ inline HastenWide hasten_floordiv128(HastenWide a, HastenWide b) {
    HastenUnsignedWide rest = hasten_magnitude(a);
    const HastenUnsignedWide quotient = hasten_divide_wide(&rest, hasten_magnitude(b));
    return (HastenWide)((a < 0) == (b < 0) ? quotient : 0 - quotient - (rest != 0));
}
@ hasten_mod128
static __device__ inline HastenWide hasten_mod128(HastenWide a, HastenWide b) {
    return (HastenWide)((HastenUnsignedWide)a - (HastenUnsignedWide)hasten_floordiv128(a, b) * (HastenUnsignedWide)b);
}
@ hasten_float_of_wide
/* The bits that are shifted out stay in the lowest one, so the value is rounded once. */
static __device__ inline double hasten_float_of_wide(HastenWide value) {
    HastenUnsignedWide rest = hasten_magnitude(value);
    int exponent = 0;
    for (; rest >> 64 != 0; ++exponent) rest = rest >> 1 | (rest & 1);
    return ldexp(value < 0 ? -(double)(uint64_t)rest : (double)(uint64_t)rest, exponent);
}
@ hasten_add_overflow
template <class A, class B, class T>
static __device__ inline bool hasten_add_overflow(A first, B second, T* result) {
    const T a = first, b = second;
    *result = (T)((HastenUnsignedWide)a + (HastenUnsignedWide)b);
    return ((a ^ *result) & (b ^ *result)) < 0;
}
@ hasten_sub_overflow
template <class A, class B, class T>
static __device__ inline bool hasten_sub_overflow(A first, B second, T* result) {
    const T a = first, b = second;
    *result = (T)((HastenUnsignedWide)a - (HastenUnsignedWide)b);
    return ((a ^ b) & (a ^ *result)) < 0;
}
@ hasten_mul_overflow
static __device__ inline bool hasten_mul_overflow(int64_t a, int64_t b, int64_t* result) {
    *result = (int64_t)((uint64_t)a * (uint64_t)b);
    return __mul64hi(a, b) != *result >> 63;
}
@ hasten_mul_overflow128
static __device__ inline bool hasten_mul_overflow128(HastenWide a, HastenWide b, HastenWide* result) {
    *result = hasten_wrapping_mul128(a, b);
    if (hasten_fits_word(a) && hasten_fits_word(b)) return false;
    return b == -1 ? a < 0 && *result < 0 : b != 0 && (hasten_floordiv128(*result, b) != a || hasten_mod128(*result, b) != 0);
}
)c";

/// `$` is "cuda" or "hip".
constexpr std::string_view kOfHost = R"c(
@ HastenLaunch
struct HastenLaunch {
    $Error_t error;
    HastenStatus* status;
};
@ hasten_begin
/* False if the sizes are too large, or make no threads. */
static bool hasten_begin(HastenLaunch* launch, dim3 grid, dim3 block) {
    const bool fits = grid.x <= INT32_MAX && grid.y <= 65535 && grid.z <= 65535 &&
                      (double)block.x * block.y * block.z <= 1024;
    *launch = {fits ? $Success : $ErrorInvalidConfiguration, NULL};
    return fits && grid.x && grid.y && grid.z && block.x && block.y && block.z;
}
@ hasten_add_status
static bool hasten_add_status(HastenLaunch* launch) {
    launch->error = $Malloc((void**)&launch->status, sizeof(HastenStatus));
    if (launch->error == $Success) launch->error = $Memset(launch->status, 0, sizeof(HastenStatus));
    return launch->error == $Success;
}
@ hasten_wait
static $Error_t hasten_wait(const HastenLaunch* launch) {
    const $Error_t error = launch->error != $Success ? launch->error : $GetLastError();
    return error != $Success ? error : $DeviceSynchronize();
}
@ hasten_report
static $Error_t hasten_report(const HastenLaunch* launch, const char** failure) {
    $Error_t error = hasten_wait(launch);
    HastenStatus status = 0;
    if (launch->status) {
        if (error == $Success) error = $Memcpy(&status, launch->status, sizeof status, $MemcpyDeviceToHost);
        (void)$Free(launch->status);
    }
    if (failure) *failure = status ? hasten_failures[~status & 0xfffff] : NULL;
    return status ? $ErrorAssert : error;
}
)c";

std::string replacedAll(std::string text, std::string_view old, std::string_view replacement) {
  for (size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + replacement.size()))
    text.replace(at, old.size(), replacement);
  return text;
}

} // namespace

std::string deviceTable(GpuLanguage language) {
  const bool isCuda = language == GpuLanguage::Cuda;
  std::string table = std::string(isCuda ? kOfCuda : kOfHip).append(kOfThreads).append(kOfNumbers);
  for (const auto& [name, change] : {std::pair<std::string, std::string>{"Exch", "(void)old, value"},
                                     {"Add", "old + value"},
                                     {"And", "old & value"},
                                     {"Or", "old | value"},
                                     {"Xor", "old ^ value"}})
    table +=
        recordOf("hasten_narrow_atomic" + name,
                 {"template <class T>\nstatic __device__ inline T hasten_narrow_atomic" + name +
                  "(T* item, int value) {\n    return hasten_update_narrow(item, [=](int old) { return " +
                  change + "; });\n}"});
  table += replacedAll(std::string(kOfHost), "$", isCuda ? "cuda" : "hip");
  return table + replacedAll(supportTable(), "static inline ", "static __device__ inline ");
}

} // namespace hasten::backend::c
