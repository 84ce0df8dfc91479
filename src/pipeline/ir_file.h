// The `.hir` file: all of a backend's input, as text. docs/ir.md describes it.
#pragma once

#include "backend/common/input.h"
#include "ir/text.h"
#include "pipeline/packaging.h"

namespace hasten {

/// Names what stored IR takes for granted about the runtime: runtime/abi.h, the hosted payload, and the type
/// and meaning of each function that IR can call. Adding or removing a function leaves it as it is, since
/// those are looked up by name. So a function that has to change can take a new name, and only the files that
/// call it are refused.
constexpr int kRuntimeContract = 1;

constexpr std::array<std::string_view, 3> kFormNames = {"hosted", "executable", "library"};

struct IrFile {
  backend::Input input;
  Packaging packaging;
  /// It ends with a digest, so it is as Hasten wrote it.
  bool isSealed = false;
  std::map<ir::Place, int> lines;
};

enum class Seal : uint8_t { Without, With };

std::string printIrFile(const backend::Input& input, const Packaging& packaging, Seal seal = Seal::With);
/// What it gives has been verified.
std::variant<IrFile, ir::ParseError> readIrFile(std::string_view text);

} // namespace hasten
