#pragma once

#include <array>
#include <llvm-c/blake3.h>
#include <string>

namespace hasten::driver {

constexpr size_t kDigestLength = size_t{2} * LLVM_BLAKE3_OUT_LEN;
constexpr std::string_view kHexDigits = "0123456789abcdef";

/// BLAKE3 of a sequence of fields. Each is hashed with its length, so no two sequences run together.
class Hasher {
public:
  Hasher() { llvm_blake3_hasher_init(&state_); }

  Hasher& add(uint64_t number) {
    llvm_blake3_hasher_update(&state_, &number, sizeof number);
    return *this;
  }

  Hasher& add(std::string_view field) {
    add(field.size());
    llvm_blake3_hasher_update(&state_, field.data(), field.size());
    return *this;
  }

  std::string hex() const {
    std::array<uint8_t, LLVM_BLAKE3_OUT_LEN> digest{};
    llvm_blake3_hasher_finalize(&state_, digest.data(), digest.size());
    std::string text;
    for (const uint8_t byte : digest) text += {kHexDigits[byte >> 4], kHexDigits[byte & 15]};
    return text;
  }

private:
  llvm_blake3_hasher state_{};
};

inline std::string digestOf(std::string_view content) { return Hasher().add(content).hex(); }

} // namespace hasten::driver
