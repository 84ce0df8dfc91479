// The operations that the LLVM backend expands in place, and the layouts of runtime/abi.h, as C.
#include "backend/c/source_unit.h"

namespace hasten::backend::c {
namespace {

static_assert(sizeof(HastenStruct) == 16 && offsetof(HastenList, data) == 32 && sizeof(HastenLayout) == 24 &&
                  offsetof(HastenThread, watched) == 32 && sizeof(HastenProgram) == 32,
              "the types below have to follow runtime/abi.h");

constexpr std::string_view kTypes = R"c(
@ HASTEN_EXTERN
#ifdef __cplusplus
#define HASTEN_EXTERN extern "C"
#else
#define HASTEN_EXTERN extern
#endif
@ PyObject
typedef void PyObject;
@ HastenInt
/* Any int: twice its value if that fits, and otherwise the address of a big int, plus 1. */
typedef int64_t HastenInt;
@ HastenWide
__extension__ typedef __int128 HastenWide;
@ HastenUnsignedWide
__extension__ typedef unsigned __int128 HastenUnsignedWide;
@ HastenReference
typedef struct HastenReference { uint32_t offset, kind; } HastenReference;
@ HastenLayout
/* Where each element of a list, or a struct, has counted references. */
typedef struct HastenLayout {
    uint32_t stride, reference_count;
    const HastenReference* references;
    uint32_t shape;
} HastenLayout;
@ HastenList
/* A list. A struct has only the first two members, and then its fields. */
typedef struct HastenList {
    long long references;
    const HastenLayout* layout;
    long long length, capacity;
    char* data;
} HastenList;
@ HastenThread
typedef struct HastenThread {
    const volatile uint32_t* interrupt;
    uint32_t interrupt_mask;
    const int32_t* recursion_limit;
    void* frame;
    const volatile uint32_t* volatile watched;
} HastenThread;
@ HastenEntry
typedef struct HastenEntry {
    int32_t (*run)(void* thread, int64_t depth, void* result);
    bool needs_deep_stack;
} HastenEntry;
@ HastenProgram
typedef struct HastenProgram {
    const char* payload;
    int64_t payload_size;
    const HastenEntry* entries;
    int64_t entry_count;
} HastenProgram;
@ HastenSlot
/* Carries a value between a function and its general body, which has ints of any size. */
union HastenSlot {
    bool truth;
    int64_t integer;
    HastenWide wide;
    double real;
    PyObject* object;
    HastenList* native;
};
@ HASTEN_FAILED
enum { HASTEN_FAILED = -1 };
@ HASTEN_RETURNED
enum { HASTEN_RETURNED = -2 };
@ HASTEN_NONE
#define HASTEN_NONE ((PyObject*)&_Py_NoneStruct)
@ HASTEN_TRUE
#define HASTEN_TRUE ((PyObject*)&_Py_TrueStruct)
@ HASTEN_FALSE
#define HASTEN_FALSE ((PyObject*)&_Py_FalseStruct)
@ HASTEN_INFINITY
#define HASTEN_INFINITY __builtin_inf()
@ HASTEN_INT_ERROR
#define HASTEN_INT_ERROR 1
@ HASTEN_WIDE
#define HASTEN_WIDE(high, low) ((HastenWide)((HastenUnsignedWide)(high) << 64 | (uint64_t)(low)))
@ HASTEN_ITEMS
#define HASTEN_ITEMS(type, list) ((type*)(void*)(list)->data)
@ HASTEN_FIELDS
#define HASTEN_FIELDS(type, value) ((type*)(void*)((char*)(value) + 16))
@ HASTEN_ARRAY
#define HASTEN_ARRAY(type, address) ((type*)(uintptr_t)(address))
)c";

constexpr std::string_view kOperations = R"c(
@ hasten_float_of_bits
static inline double hasten_float_of_bits(uint64_t bits) {
    double value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}
@ hasten_tag
static inline HastenInt hasten_tag(int64_t small) { return (HastenInt)((uint64_t)small << 1); }
@ hasten_untag
static inline int64_t hasten_untag(HastenInt small) { return small >> 1; }
@ hasten_is_big
static inline bool hasten_is_big(HastenInt value) { return value & 1; }
@ hasten_is_small
static inline bool hasten_is_small(int64_t value) { return !__builtin_add_overflow(value, value, &value); }
@ hasten_is_small128
static inline bool hasten_is_small128(HastenWide value) { return value >> 62 == 0 || value >> 62 == -1; }
@ hasten_fits_word
static inline bool hasten_fits_word(HastenWide value) { return value == (int64_t)value; }
@ hasten_int_from_wide
static inline HastenInt hasten_int_from_wide(HastenWide value) {
    return hasten_int_from_i128((int64_t)value, (int64_t)(value >> 64));
}
@ hasten_int_to_wide
static inline HastenWide hasten_int_to_wide(HastenInt value) {
    return HASTEN_WIDE(hasten_int_high_i64(value), hasten_int_to_i64(value));
}
@ hasten_new_list
static inline HastenList* hasten_new_list(const HastenLayout* layout, int64_t capacity) {
    return (HastenList*)hasten_list_new((void*)layout, capacity);
}
@ hasten_reserve
static inline bool hasten_reserve(HastenList* list, int64_t count) {
    return __builtin_expect(count <= list->capacity, 1) || hasten_list_grow(list, count) >= 0;
}
@ hasten_move_items
static inline void hasten_move_items(HastenList* list, int64_t to, int64_t from, int64_t count, int64_t size) {
    if (count > 0) __builtin_memmove(list->data + to * size, list->data + from * size, count * size);
}
@ hasten_start_struct
static inline HastenList* hasten_start_struct(void* memory, const HastenLayout* layout) {
    const struct { int64_t references; const HastenLayout* layout; } header = {1, layout};
    if (!memory) return NULL;
    __builtin_memcpy(memory, &header, sizeof header);
    __builtin_memset((char*)memory + sizeof header, 0, layout->stride);
    return (HastenList*)memory;
}
@ hasten_new_struct
static inline HastenList* hasten_new_struct(const HastenLayout* layout) {
    return hasten_start_struct(hasten_struct_allocate(16 + layout->stride), layout);
}
@ hasten_new_cyclic_struct
static inline HastenList* hasten_new_cyclic_struct(const HastenLayout* layout) {
    return hasten_start_struct(hasten_struct_allocate_cyclic((void*)layout), layout);
}
@ hasten_native_pin
static inline int64_t hasten_native_pin(HastenList* value) { return value ? (intptr_t)value | 1 : 0; }
@ hasten_is_interrupted
static inline bool hasten_is_interrupted(HastenThread* thread) {
    return __builtin_expect((*thread->interrupt & thread->interrupt_mask) != 0, 0);
}
@ hasten_is_awaited
static inline bool hasten_is_awaited(HastenThread* thread) {
    return __builtin_expect((*thread->watched & thread->interrupt_mask) != 0, 0);
}
@ hasten_is_deep
/* The runtime looks at the machine stack once in 1,024 calls. */
static inline bool hasten_is_deep(HastenThread* thread, int64_t depth) {
    return __builtin_expect(depth > *thread->recursion_limit || (depth & 1023) == 0, 0);
}
)c";

/// $T is a signed type of $B bits, and $U its unsigned twin. $N ends the names.
constexpr std::string_view kArithmetic = R"c(
@ hasten_wrapping_add$N
static inline $T hasten_wrapping_add$N($T a, $T b) { return ($T)(($U)a + ($U)b); }
@ hasten_wrapping_sub$N
static inline $T hasten_wrapping_sub$N($T a, $T b) { return ($T)(($U)a - ($U)b); }
@ hasten_wrapping_mul$N
static inline $T hasten_wrapping_mul$N($T a, $T b) { return ($T)(($U)a * ($U)b); }
@ hasten_wrapping_shl$N
static inline $T hasten_wrapping_shl$N($T a, $T count) { return count < $B ? ($T)(($U)a << count) : 0; }
@ hasten_shr$N
static inline $T hasten_shr$N($T a, $T count) { return a >> (count < $B ? count : $B - 1); }
@ hasten_shl_overflow$N
static inline bool hasten_shl_overflow$N($T a, $T count, $T* result) {
    *result = hasten_wrapping_shl$N(a, count);
    return hasten_shr$N(*result, count) != a;
}
@ hasten_floordiv$N
static inline $T hasten_floordiv$N($T a, $T b) {
    return b == -1 ? hasten_wrapping_sub$N(0, a) : a / b - (a % b != 0 && (a < 0) != (b < 0));
}
@ hasten_floordiv_overflow$N
static inline bool hasten_floordiv_overflow$N($T a, $T b, $T* result) {
    *result = hasten_floordiv$N(a, b);
    return b == -1 && a < 0 && *result < 0;
}
@ hasten_mod$N
static inline $T hasten_mod$N($T a, $T b) {
    const $T remainder = b == -1 ? 0 : a % b;
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}
@ hasten_below$N
static inline bool hasten_below$N($T index, $T length) { return ($U)index < ($U)length; }
)c";

/// What the helpers above use of the runtime. The libc host has definitions, which take the place of these.
constexpr std::string_view kRuntimeDeclarations = R"c(
@ _Py_NoneStruct
HASTEN_EXTERN struct HastenObject _Py_NoneStruct;
@ _Py_TrueStruct
HASTEN_EXTERN struct HastenObject _Py_TrueStruct;
@ _Py_FalseStruct
HASTEN_EXTERN struct HastenObject _Py_FalseStruct;
@ hasten_int_from_i128
HASTEN_EXTERN HastenInt hasten_int_from_i128(int64_t, int64_t);
@ hasten_int_to_i64
HASTEN_EXTERN int64_t hasten_int_to_i64(HastenInt);
@ hasten_int_high_i64
HASTEN_EXTERN int64_t hasten_int_high_i64(HastenInt);
@ hasten_list_new
HASTEN_EXTERN void* hasten_list_new(void*, int64_t);
@ hasten_list_grow
HASTEN_EXTERN int32_t hasten_list_grow(void*, int64_t);
@ hasten_struct_allocate
HASTEN_EXTERN void* hasten_struct_allocate(int64_t);
@ hasten_struct_allocate_cyclic
HASTEN_EXTERN void* hasten_struct_allocate_cyclic(void*);
)c";

std::string arithmeticFor(const std::map<char, std::string_view>& words) {
  std::string text;
  for (size_t at = 0; at < kArithmetic.size(); ++at)
    text += kArithmetic[at] == '$' ? words.at(kArithmetic[++at]) : kArithmetic.substr(at, 1);
  return text;
}

} // namespace

std::string supportTable() {
  std::string table = std::string(kTypes).append(kOperations).append(kRuntimeDeclarations);
  table += arithmeticFor({{'T', "int32_t"}, {'U', "uint32_t"}, {'B', "32"}, {'N', "32"}});
  table += arithmeticFor({{'T', "int64_t"}, {'U', "uint64_t"}, {'B', "64"}, {'N', ""}});
  table += arithmeticFor({{'T', "HastenWide"}, {'U', "HastenUnsignedWide"}, {'B', "128"}, {'N', "128"}});
  // For memory that has no one type, such as an array's.
  std::map<std::string, std::string> types{{"pointer", "void*"}, {"wide", "HastenUnsignedWide"}};
  for (const char* type : {"int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t",
                           "uint64_t", "float", "double"})
    types[type] = type;
  for (const auto& [name, type] : types)
    for (const auto& [kind, more] : {std::pair{"hasten_", ""}, {"hasten_loose_", ", aligned(1)"}})
      table += recordOf(kind + name,
                        {"typedef " + type + " " + kind + name + " __attribute__((may_alias" + more + "));"});
  return table;
}

} // namespace hasten::backend::c
