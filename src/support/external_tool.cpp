#include "support/external_tool.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

namespace hasten {
namespace {

constexpr size_t kMostLinesOfMessages = 20;

std::string contentOrNothing(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

} // namespace

void writeWholeFile(const std::string& path, std::string_view content) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  const bool isWritten = file && std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (!file || std::fclose(file) != 0 || !isWritten)
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

ToolFiles::ToolFiles(const std::filesystem::path& parent) : directory_(parent / "hasten-tool-XXXXXX") {
  if (!mkdtemp(directory_.data()))
    throw std::system_error(errno, std::generic_category(), "cannot write in " + parent.string());
}

ToolFiles::~ToolFiles() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

std::string ToolFiles::add(std::string_view name, std::string_view content) const {
  writeWholeFile(pathOf(name), content);
  return pathOf(name);
}

std::optional<std::string> findTool(const std::string& name) {
  if (name.empty()) return std::nullopt;
  const auto path = llvm::sys::findProgramByName(name);
  return path && llvm::sys::fs::can_execute(*path) ? std::optional(*path) : std::nullopt;
}

std::string runTool(const std::vector<std::string>& command, const ToolFiles& files) {
  const std::string output = files.add("stdout", ""), messages = files.add("stderr", "");
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  std::string problem;
  const int status = llvm::sys::ExecuteAndWait(findTool(command[0]).value_or(command[0]), words, std::nullopt,
                                               {"", output, messages}, 0, 0, &problem);
  if (status == 0) return contentOrNothing(output);
  std::string text = "`" + command[0] + "` failed";
  text += problem.empty() ? " with status " + std::to_string(status) : ": " + problem;
  const std::string said = contentOrNothing(messages);
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::SplitString(said, lines, "\n");
  for (const llvm::StringRef line : llvm::ArrayRef(lines).take_front(kMostLinesOfMessages))
    text += "\n  " + line.str();
  throw Refusal(text);
}

} // namespace hasten
