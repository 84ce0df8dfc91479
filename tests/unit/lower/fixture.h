#pragma once

#include "lower/program.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace hasten {

/// A project in a directory of its own, read by an embedded interpreter.
class ProjectTest : public testing::Test {
protected:
  void SetUp() override;
  void TearDown() override;

  void write(const std::string& name, const std::string& content) const;
  /// Loads `source` as main.py, and returns false if that gives no program.
  bool load(const std::string& source, const std::string& package = "");
  bool loadFile(const std::filesystem::path& file, const std::string& package = "");

  SourceFunctionId idOf(const std::string& qualifiedName) const;
  const SourceModule& moduleNamed(const std::string& name) const;
  /// Verifies the function. Gives its ops in block order, separated by spaces; or the code of its remark.
  std::string opsOf(SourceFunctionId function);
  std::string opsOf(const std::string& qualifiedName) { return opsOf(idOf(qualifiedName)); }

  std::filesystem::path root_;
  std::unique_ptr<Program> program_;
};

} // namespace hasten
