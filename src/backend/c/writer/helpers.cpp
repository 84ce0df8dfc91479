#include "backend/c/writer/helpers.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::backend::c {
namespace {

// No line of C starts with these.
constexpr llvm::StringRef kNameMark = "\n@ ";
constexpr llvm::StringRef kDefinitionMark = "\n@=\n";

bool isInIdentifier(char letter) { return llvm::isAlnum(letter) || letter == '_'; }

} // namespace

std::string recordOf(std::string_view name, const Helper& helper) {
  return kNameMark.str() + std::string(name) + "\n" + helper.declaration +
         (helper.definition.empty() ? "" : kDefinitionMark.str() + helper.definition);
}

void forEachIdentifier(llvm::StringRef text, llvm::function_ref<void(llvm::StringRef)> visit) {
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (text.starts_with("//")) {
      length = text.find('\n');
    } else if (text[0] == '"') {
      while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
      ++length;
    } else if (isInIdentifier(text[0])) {
      length = text.find_if_not(isInIdentifier);
      if (!llvm::isDigit(text[0])) visit(text.take_front(length));
    }
    text = text.substr(length);
  }
}

void Helpers::addTable(llvm::StringRef table) {
  for (const llvm::StringRef record : llvm::drop_begin(llvm::split(table, kNameMark))) {
    const auto [name, text] = record.split('\n');
    const auto [declaration, definition] = text.split(kDefinitionMark);
    add(name, {declaration.rtrim().str(), definition.rtrim().str()});
  }
}

std::string Helpers::declarationsFor(llvm::StringRef text) {
  std::string declarations;
  forEachIdentifier(text, [&](llvm::StringRef name) {
    const auto found = entries_.find(name);
    if (found == entries_.end() || std::exchange(found->second.isUsed, true)) return;
    const Helper& helper = found->second.helper;
    declarations += declarationsFor(helper.declaration) + helper.declaration + "\n";
    if (!helper.definition.empty()) undefined_.push_back(&helper);
  });
  return declarations;
}

std::string Helpers::definitions() {
  std::string declarations, definitions;
  for (; !undefined_.empty(); undefined_.pop_front()) {
    declarations += declarationsFor(undefined_.front()->definition);
    definitions += "\n" + undefined_.front()->definition + "\n";
  }
  return declarations + definitions;
}

} // namespace hasten::backend::c
