#pragma once

#include "backend/llvm/backend.h"
#include "runtime/abi.h"
#include "tests/unit/llvm/runtime/stand_in.h"

#include <filesystem>

namespace hasten::backend::test {

/// Parses and verifies narrowed IR. It can use the externs x0 to x3: input, output, get_real and set_real.
ir::Module parseModule(const std::string& text);

LlvmOptions optionsAt(int optLevel);

/// An empty directory that lasts as long as this object.
struct TemporaryDirectory {
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();
  std::filesystem::path path;
};

/// A module, built and loaded. Loading fails if it needs anything but libc and libm.
class Artifact {
public:
  Artifact(const std::string& text, int optLevel);
  Artifact(const Artifact&) = delete;
  ~Artifact();

  HastenOutcome run(size_t entry, Exchange& exchange) const;
  const HastenProgram& program() const { return *program_; }
  bool exports(const char* symbol) const;

  static constexpr std::string_view kPayload{"pay\0load", 8};

private:
  TemporaryDirectory directory_;
  void* library_;
  const HastenProgram* program_;
};

/// An entry that is function `index`. Its first block starts with the inputs in %90 and %91, both i128,
/// and goes on with `body`, which ends by going to b1 for Returned, b2 for Missed, or b3 for Failed.
std::string entryText(size_t index, const std::string& body);

} // namespace hasten::backend::test
