#include "lower/outline.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::lower {
namespace {

constexpr size_t kNowhere = llvm::StringRef::npos;

/// kNowhere for an empty line, which so belongs to any body.
size_t indentationOf(llvm::StringRef line) { return line.find_first_not_of(' '); }

} // namespace

std::string outlineOf(std::string_view source) {
  std::string outline;
  size_t margin = kNowhere;
  bool inBody = false;
  for (const llvm::StringRef line : llvm::split(source, '\n')) {
    const size_t indentation = indentationOf(line);
    if (!inBody || indentation <= margin) {
      const llvm::StringRef text = line.substr(indentation);
      if (text.starts_with("def ")) margin = indentation;
      inBody =
          indentation == margin && (text.starts_with("def ") || text.starts_with(")")) && text.ends_with(":");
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
  size_t margin = 0;
  for (const llvm::StringRef text : llvm::split(source, '\n')) {
    if (++number < line) continue;
    if (number == line) margin = indentationOf(text);
    if (number > line && indentationOf(text) <= margin && !text.ltrim().starts_with(")")) break;
    definition += text.substr(margin);
    definition += '\n';
  }
  return definition;
}

} // namespace hasten::lower
