#include "backend/c/source_lines.h"

#include "backend/c/writer/literals.h"
#include "support/refusal.h"

#include <llvm/Support/MemoryBuffer.h>

namespace hasten::backend::c {

const std::vector<std::string>& SourceLines::linesOf(const std::string& file) {
  const auto [found, isNew] = files_.try_emplace(file);
  if (!isNew) return found->second;
  const auto content = llvm::MemoryBuffer::getFile(file);
  if (!content) throw Refusal("`--annotate` cannot read " + file + ": " + content.getError().message());
  llvm::StringRef text = (*content)->getBuffer();
  for (text.consume_front("\xef\xbb\xbf"); !text.empty();) {
    const llvm::StringRef line = text.take_front(text.find_first_of("\r\n"));
    found->second.push_back(line.trim().str());
    text = text.drop_front(line.size());
    if (!text.consume_front("\r\n")) text = text.substr(1);
  }
  return found->second;
}

std::string SourceLines::beginFunction(const Origin& origin) {
  const bool wasInSource = !std::exchange(file_, origin.file).empty();
  lastShown_ = 0;
  if (file_.empty()) return options_.hasLineDirectives && wasInSource ? "#line 1 \"<generated>\"\n" : "";
  std::string text = beginStatement(std::max(origin.line, 1), "");
  if (options_.hasLineDirectives) text.insert(text.size() - 1, " " + stringLiteral(file_));
  return text;
}

std::string SourceLines::beginStatement(int32_t line, const std::string& indent) {
  std::string text;
  if (file_.empty() || line <= 0) return text;
  if (options_.annotates && std::exchange(lastShown_, line) != line)
    if (const std::vector<std::string>& lines = linesOf(file_); line <= std::ssize(lines))
      text = indent + comment(std::to_string(line) + ": " + lines[line - 1]) + "\n";
  return options_.hasLineDirectives ? text + "#line " + std::to_string(line) + "\n" : text;
}

} // namespace hasten::backend::c
