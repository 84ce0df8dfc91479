// The processor's optional features: what a `--host-cpu` build records, and its loader then asks for.
// It is all inline because the driver needs it too.
#pragma once

#include <cstdint>
#include <cstdio>

#if defined(__x86_64__)
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

namespace hasten::runtime {

#if defined(__x86_64__)

namespace processor {

enum Register : uint8_t { kEax, kEbx, kEcx, kEdx };
/// The bits of XCR0 by which the kernel says that it saves a feature's registers.
enum State : uint32_t { kNone = 0, kYmm = 0x6, kZmm = 0xe6, kApx = 1U << 19 };

struct Feature {
  const char* name;
  uint32_t leaf;
  uint32_t subleaf;
  Register where;
  uint8_t bit;
  State state = kNone;
};

constexpr uint32_t kExtended = 0x80000001;

/// Those that LLVM can choose instructions from by itself, under its names for them.
constexpr Feature kFeatures[] = {
    {"sse3", 1, 0, kEcx, 0},
    {"pclmul", 1, 0, kEcx, 1},
    {"ssse3", 1, 0, kEcx, 9},
    {"cx16", 1, 0, kEcx, 13},
    {"sse4.1", 1, 0, kEcx, 19},
    {"sse4.2", 1, 0, kEcx, 20},
    {"movbe", 1, 0, kEcx, 22},
    {"popcnt", 1, 0, kEcx, 23},
    {"sahf", kExtended, 0, kEcx, 0},
    {"lzcnt", kExtended, 0, kEcx, 5},
    {"sse4a", kExtended, 0, kEcx, 6},
    {"tbm", kExtended, 0, kEcx, 21},
    {"bmi", 7, 0, kEbx, 3},
    {"bmi2", 7, 0, kEbx, 8},
    {"adx", 7, 0, kEbx, 19},
    {"gfni", 7, 0, kEcx, 8},
    {"avx", 1, 0, kEcx, 28, kYmm},
    {"fma", 1, 0, kEcx, 12, kYmm},
    {"f16c", 1, 0, kEcx, 29, kYmm},
    {"xop", kExtended, 0, kEcx, 11, kYmm},
    {"fma4", kExtended, 0, kEcx, 16, kYmm},
    {"avx2", 7, 0, kEbx, 5, kYmm},
    {"vpclmulqdq", 7, 0, kEcx, 10, kYmm},
    {"avxvnni", 7, 1, kEax, 4, kYmm},
    {"avxifma", 7, 1, kEax, 23, kYmm},
    {"avxvnniint8", 7, 1, kEdx, 4, kYmm},
    {"avxneconvert", 7, 1, kEdx, 5, kYmm},
    {"avxvnniint16", 7, 1, kEdx, 10, kYmm},
    {"avx512f", 7, 0, kEbx, 16, kZmm},
    {"avx512dq", 7, 0, kEbx, 17, kZmm},
    {"avx512ifma", 7, 0, kEbx, 21, kZmm},
    {"avx512cd", 7, 0, kEbx, 28, kZmm},
    {"avx512bw", 7, 0, kEbx, 30, kZmm},
    {"avx512vl", 7, 0, kEbx, 31, kZmm},
    {"avx512vbmi", 7, 0, kEcx, 1, kZmm},
    {"avx512vbmi2", 7, 0, kEcx, 6, kZmm},
    {"avx512vnni", 7, 0, kEcx, 11, kZmm},
    {"avx512bitalg", 7, 0, kEcx, 12, kZmm},
    {"avx512vpopcntdq", 7, 0, kEcx, 14, kZmm},
    {"avx512fp16", 7, 0, kEdx, 23, kZmm},
    {"avx512bf16", 7, 1, kEax, 5, kZmm},
    {"avx10.1", 7, 1, kEdx, 19, kZmm},
    {"apxf", 7, 1, kEdx, 21, kApx},
};

/// Remembers its last answer, since a hypervisor makes each `cpuid` slow.
class Reader {
public:
  uint32_t read(uint32_t leaf, uint32_t subleaf, Register where) {
    if (leaf != leaf_ || subleaf != subleaf_) {
      for (uint32_t& word : words_) word = 0;
      __get_cpuid_count(leaf_ = leaf, subleaf_ = subleaf, &words_[kEax], &words_[kEbx], &words_[kEcx],
                        &words_[kEdx]);
    }
    return words_[where];
  }

private:
  uint32_t leaf_ = 0;
  uint32_t subleaf_ = 0;
  uint32_t words_[4] = {};
};

} // namespace processor

/// Calls `visit` with the name of each feature that this machine has.
template <typename Visit>
void forEachProcessorFeature(Visit visit) {
  using namespace processor;
  Reader reader;
  uint32_t saved = 0;
  constexpr uint32_t kHasXgetbv = 1U << 27;
  if (reader.read(1, 0, kEcx) & kHasXgetbv) asm volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  const auto isSet = [](uint32_t word, uint8_t bit) { return ((word >> bit) & 1) != 0; };
  for (const Feature& feature : kFeatures)
    if ((saved & feature.state) == feature.state &&
        isSet(reader.read(feature.leaf, feature.subleaf, feature.where), feature.bit))
      visit(feature.name);
  constexpr uint32_t kAvx10Leaf = 0x24, kAvx10Version = 0xff;
  if ((saved & kZmm) == kZmm && (reader.read(kAvx10Leaf, 0, kEbx) & kAvx10Version) >= 2) visit("avx10.2");
}

#else

template <typename Visit>
void forEachProcessorFeature(Visit visit) {
  const unsigned long words[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
  for (unsigned word = 0; word < 2; ++word) {
    for (unsigned bit = 0; bit < 8 * sizeof words[0]; ++bit) {
      char name[24];
      std::snprintf(name, sizeof name, "hwcap%u:%u", word + 1, bit);
      if ((words[word] >> bit) & 1) visit(name);
    }
  }
}

#endif

} // namespace hasten::runtime
