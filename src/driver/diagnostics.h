// Diagnostics as people and programs read them, and the settings that decide how serious they are.
#pragma once

#include "check/workspace.h"
#include "driver/excerpt.h"
#include "driver/options.h"
#include "driver/project.h"

#include <map>

namespace hasten::driver {

check::Policy policyOf(const Project& project, const Options& options);
check::WorkspaceSettings workspaceSettingsOf(const Project& project);
/// Throws Failure if the stubs of the standard library are not installed.
void requireTypeshed(const check::Workspace& workspace);

/// Reads each file once, when a diagnostic first needs it.
class DiagnosticPrinter {
public:
  /// Stands in for the file's bytes.
  void setContent(const std::string& path, const std::string& content);

  /// `file:line:column: error[CODE]: message`, then the excerpt, the notes, the help and the fix.
  std::string text(const check::Diagnostic& diagnostic, Stream stream);
  /// The document that docs/check.md describes.
  std::string json(const check::Diagnostics& diagnostics, size_t fileCount);

private:
  const SourceFile& source(const std::string& path);
  std::string location(const std::string& path, Span span);

  std::map<std::string, SourceFile> sources_;
};

} // namespace hasten::driver
