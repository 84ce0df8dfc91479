// hasten_translator BITCODE TABLE: writes each function and variable of the bitcode as a helper in C.
// It runs when Hasten is built.
#include "backend/c/translator/symbols.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/MemoryBuffer.h>

namespace hasten::backend::c {
namespace {

/// What translated code is written in, besides what support_table.cpp has.
constexpr std::string_view kVocabulary = R"c(
@ HASTEN_AT
#define HASTEN_AT(type, address, offset) (*(type*)(void*)((char*)(address) + (int64_t)(offset)))
@ HASTEN_OFFSET
#define HASTEN_OFFSET(address, offset) ((void*)((uintptr_t)(address) + (uintptr_t)(offset)))
@ HASTEN_RARELY
#define HASTEN_RARELY(condition) __builtin_expect(condition, 0)
@ hasten_memcpy
static inline void hasten_memcpy(void* to, const void* from, size_t size) {
    if (size != 0 && to != from) __builtin_memcpy(to, from, size);
}
@ hasten_memmove
static inline void hasten_memmove(void* to, const void* from, size_t size) {
    if (size != 0) __builtin_memmove(to, from, size);
}
@ hasten_memset
static inline void hasten_memset(void* to, int byte, size_t size) {
    if (size != 0) __builtin_memset(to, byte, size);
}
@ hasten_read_bytes
static inline HastenUnsignedWide hasten_read_bytes(const void* from, size_t size) {
    HastenUnsignedWide value = 0;
    __builtin_memcpy(&value, from, size);
    return value;
}
@ hasten_write_bytes
static inline void hasten_write_bytes(void* to, HastenUnsignedWide value, size_t size) {
    __builtin_memcpy(to, &value, size);
}
@ hasten_bits_of_float
static inline uint64_t hasten_bits_of_float(double value) {
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}
@ hasten_bits_of_single
static inline uint32_t hasten_bits_of_single(float value) {
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}
@ hasten_single_of_bits
static inline float hasten_single_of_bits(uint32_t bits) {
    float value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}
@ hasten_truncate
static inline int64_t hasten_truncate(double x) { return __builtin_fabs(x) < 0x1p63 ? (int64_t)x : INT64_MIN; }
@ hasten_truncate_unsigned
static inline uint64_t hasten_truncate_unsigned(double x) { return x > -1 && x < 0x1p64 ? (uint64_t)x : 0; }
@ hasten_is_of_class
/* The bits of `classes` stand for two kinds of NaN, and then for each kind of number from -inf up. */
static inline bool hasten_is_of_class(double x, uint32_t classes) {
    const double size = __builtin_fabs(x);
    const int kind = (size > 0) + (size >= __DBL_MIN__) + (size > __DBL_MAX__);
    if (x != x) return classes >> (hasten_bits_of_float(x) >> 51 & 1) & 1;
    return classes >> (__builtin_signbit(x) ? 5 - kind : 6 + kind) & 1;
}
)c";

std::string tableOf(const llvm::Module& module) {
  Symbols symbols(module);
  std::string problems;
  for (const llvm::GlobalObject& symbol : module.global_objects()) {
    const auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
    try {
      if (function && function->isIntrinsic()) continue;
      if (symbol.isDeclaration()) {
        symbols.addImport(symbol);
      } else if (function) {
        const Helper helper = translateFunction(symbols, *function);
        symbols.table += recordOf(symbols.nameOf(symbol), helper);
      } else {
        symbols.addData(llvm::cast<llvm::GlobalVariable>(symbol));
      }
    } catch (const std::runtime_error& error) {
      problems += "in " + symbol.getName().str() + ": " + error.what() + "\n";
    }
  }
  if (!problems.empty()) throw std::runtime_error(problems);
  return std::string(kVocabulary) + symbols.table + "\n";
}

} // namespace
} // namespace hasten::backend::c

int main(int count, char** words) {
  const llvm::ExitOnError require("hasten_translator: ");
  if (count != 3) require(llvm::createStringError("give the bitcode, and a file for the table"));
  llvm::LLVMContext context;
  const auto bitcode = require(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(words[1])));
  const auto module = require(llvm::parseBitcodeFile(*bitcode, context));
  require(llvm::writeToOutput(words[2], [&](llvm::raw_ostream& stream) -> llvm::Error {
    try {
      stream << hasten::backend::c::tableOf(*module);
      return llvm::Error::success();
    } catch (const std::runtime_error& error) {
      return llvm::createStringError(error.what());
    }
  }));
}
