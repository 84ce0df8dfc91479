#include "lower/outline.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::lower {
namespace {

bool isIndented(llvm::StringRef line) { return line.empty() || line.starts_with(" "); }

} // namespace

std::string outlineOf(std::string_view source) {
  std::string outline;
  bool inBody = false;
  for (const llvm::StringRef line : llvm::split(source, '\n')) {
    if (!inBody || !isIndented(line)) {
      inBody = (line.starts_with("def ") || line.starts_with(")")) && line.ends_with(":");
      outline += line;
      if (inBody) outline += " ...";
    }
    outline += '\n';
  }
  return outline;
}

std::string definitionAt(std::string_view source, unsigned line) {
  std::string definition;
  unsigned number = 0;
  for (const llvm::StringRef text : llvm::split(source, '\n')) {
    if (++number < line) continue;
    if (number > line && !isIndented(text) && !text.starts_with(")")) break;
    definition += text;
    definition += '\n';
  }
  return definition;
}

} // namespace hasten::lower
