#include "lsp/protocol.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::lsp {

json::Value jsonText(std::string_view text) {
  return json::isUTF8(text) ? std::string(text) : json::fixUTF8(text);
}

Params Params::operator[](llvm::StringRef key) const {
  const json::Object* object = value_ ? value_->getAsObject() : nullptr;
  return {object ? object->get(key) : nullptr, name_ + "." + key.str()};
}

std::string Params::string() const {
  const std::optional<llvm::StringRef> text = value_ ? value_->getAsString() : std::nullopt;
  if (!text) refuse("a string");
  return text->str();
}

int Params::count() const {
  const std::optional<int64_t> number = value_ ? value_->getAsInteger() : std::nullopt;
  if (!number || *number < 0) refuse("a whole number that is not negative");
  // Editors say "to the end" with the largest number that they have, and we add to what we read.
  constexpr int64_t kLargest = 1 << 30;
  return static_cast<int>(std::min(*number, kLargest));
}

std::vector<Params> Params::items() const {
  std::vector<Params> items;
  if (!*this) return items;
  const json::Array* array = value_->getAsArray();
  if (array == nullptr) refuse("a list");
  for (const json::Value& item : *array)
    items.emplace_back(&item, name_ + "[" + std::to_string(items.size()) + "]");
  return items;
}

bool Params::lists(llvm::StringRef item) const {
  const json::Array* array = value_ ? value_->getAsArray() : nullptr;
  return array && llvm::any_of(*array, [&](const json::Value& each) { return each.getAsString() == item; });
}

void Params::refuse(const char* wanted) const {
  throw RequestError(ErrorCode::InvalidParams, "`" + name_ + "` has to be " + wanted);
}

std::optional<std::string> pathOfUri(llvm::StringRef uri) {
  if (!uri.consume_front_insensitive("file:")) return std::nullopt;
  if (uri.consume_front("//")) uri.consume_front_insensitive("localhost");
  if (!uri.starts_with("/")) return std::nullopt;
  std::string path;
  for (size_t at = 0; at < uri.size(); ++at) {
    uint8_t byte = uri[at];
    if (byte == '%' && at + 2 < uri.size() && llvm::tryGetHexFromNibbles(uri[at + 1], uri[at + 2], byte))
      at += 2;
    if (byte == 0) return std::nullopt;
    path += static_cast<char>(byte);
  }
  return path;
}

std::string uriOfPath(std::string_view path) {
  std::string uri = "file://";
  for (const char byte : path) {
    if (llvm::isAlnum(byte) || llvm::StringRef("/-._~").contains(byte))
      uri += byte;
    else
      uri += "%" + llvm::toHex(llvm::StringRef(&byte, 1));
  }
  return uri;
}

} // namespace hasten::lsp
