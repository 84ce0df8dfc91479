#pragma once

#include <llvm/ADT/StringMap.h>

#include <string>

namespace hasten::backend::c {

/// Any text as letters, digits and single underscores. It may be empty, or start with a digit.
std::string identifierFrom(std::string_view text);

/// The identifiers of one scope.
class Names {
public:
  explicit Names(const Names* outer = nullptr) : outer_(outer) {}

  /// An unused identifier that resembles `wanted`, and means nothing to C, C++ or Hasten's helpers.
  std::string claim(std::string_view wanted);
  void reserve(std::string_view name) { taken_.try_emplace(name, 1); }

private:
  bool isTaken(const std::string& name) const;

  const Names* outer_;
  /// With the last number that has been put after each.
  llvm::StringMap<unsigned> taken_;
};

} // namespace hasten::backend::c
