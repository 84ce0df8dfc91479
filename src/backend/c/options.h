// What a user can ask of the C backend.
#pragma once

#include <string>
#include <vector>

namespace hasten::backend {

constexpr std::string_view kFirstLineOfC = "/* Written by Hasten. */\n";

struct COptions {
  bool isCpp = false;
  bool headerOnly = false;
  /// Put each line of Python in a comment above its code.
  bool annotates = false;
  bool hasLineDirectives = false;
  int intWidth = 64;

  /// Empty for the default.
  std::string compiler;
  std::vector<std::string> flags;
  /// Where `--keep-c` wants the source. Empty without it.
  std::string keptSource;

  /// Holds the runtime's files for the input's host.
  std::string runtimeDirectory;
  int optLevel = 2;
  bool hostCpu = false;
};

} // namespace hasten::backend
