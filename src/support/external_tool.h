// Runs another program, such as a C compiler, with no shell between.
#pragma once

#include "support/refusal.h"

#include <filesystem>
#include <optional>
#include <vector>

namespace hasten {

/// Throws std::system_error.
void writeWholeFile(const std::string& path, std::string_view content);

/// A private directory for a tool's input and output, which is removed with its content.
class ToolFiles {
public:
  explicit ToolFiles(const std::filesystem::path& parent);
  ToolFiles(const ToolFiles&) = delete;
  ToolFiles& operator=(const ToolFiles&) = delete;
  ~ToolFiles();

  std::string pathOf(std::string_view name) const { return directory_ + "/" + std::string(name); }
  /// Gives its path.
  std::string add(std::string_view name, std::string_view content) const;

private:
  std::string directory_;
};

/// A name with no slash is looked for on the PATH.
std::optional<std::string> findTool(const std::string& name);

/// Gives the tool's standard output. Throws Refusal, with the start of its messages, if it fails.
std::string runTool(const std::vector<std::string>& command, const ToolFiles& files);

} // namespace hasten
