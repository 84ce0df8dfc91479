#include "driver/importers.h"

#include "driver/excerpt.h"

#include <algorithm>

namespace hasten::driver {
namespace {

bool isIdentifierByte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) || byte == '_' || byte & 0x80;
}

} // namespace

bool mentions(const fs::path& file, llvm::StringRef keyword, llvm::StringRef word) {
  const std::string source = asIdentifiers(decodedSource(file));
  const auto hasWord = [](llvm::StringRef line, llvm::StringRef wanted) {
    for (size_t at = line.find(wanted); at != llvm::StringRef::npos; at = line.find(wanted, at + 1)) {
      const size_t end = at + wanted.size();
      if ((at == 0 || !isIdentifierByte(line[at - 1])) &&
          (end == line.size() || !isIdentifierByte(line[end])))
        return true;
    }
    return false;
  };
  for (llvm::StringRef rest = source, line; !rest.empty();) {
    std::tie(line, rest) = rest.split('\n');
    if (hasWord(line, keyword) && hasWord(line, word)) return true;
  }
  return false;
}

std::pair<int, int> gapsIn(const std::vector<FunctionReport>& functions) {
  const auto isTyped = [](const InstanceReport& instance) {
    return instance.signature.find(": object") == std::string::npos;
  };
  std::pair<int, int> counts;
  for (const FunctionReport& function : functions) {
    if (function.name == "<module>") continue;
    counts.first += function.reason && function.reason->code == "never-called";
    counts.second += std::ranges::none_of(function.instances, isTyped);
  }
  return counts;
}

} // namespace hasten::driver
