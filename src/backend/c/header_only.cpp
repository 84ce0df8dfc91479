// Generated code starts each declaration at the margin, which is how this tells them from statements.
#include "backend/c/header_only.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::backend::c {
namespace {

std::string withSharedLinkage(llvm::StringRef line) {
  llvm::StringRef rest = line;
  if (!rest.consume_front("static ") || rest.starts_with("inline ")) return line.str();
  const size_t end = std::min(rest.find_first_of("([=;"), rest.size() - 1);
  const llvm::StringRef head = rest.take_front(end);
  if (rest[end] == '(') return head.ends_with(" ") ? line.str() : "static inline " + rest.str();
  const bool isConstant = head.starts_with("const ") || head.contains(" const ");
  return isConstant ? line.str() : "__attribute__((weak)) " + rest.str();
}

} // namespace

std::string inlineInterface(const std::string& header) {
  std::string text;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(header).rtrim(), '\n'))
    text += (line.ends_with(");") && llvm::isAlpha(line[0]) ? "static inline " : "") + line.str() + "\n";
  return text;
}

std::string inlineCode(const SourceUnit& unit, const std::string& code) {
  std::string renamed;
  const char* copied = code.data();
  forEachIdentifier(code, [&](llvm::StringRef name) {
    if (!unit.helpers.has(name) && !llvm::is_contained(kProgramSymbols, name)) return;
    renamed.append(copied, name.data()).append(unit.input.libraryName + (name[0] == '_' ? "" : "_"));
    copied = name.data();
  });
  renamed.append(copied, code.data() + code.size());
  std::string text;
  for (const llvm::StringRef line : llvm::split(renamed, '\n')) text += withSharedLinkage(line) + "\n";
  return text;
}

} // namespace hasten::backend::c
