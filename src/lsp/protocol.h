// The pieces of JSON-RPC and of the protocol that every feature uses.
#pragma once

#include <llvm/Support/JSON.h>
#include <stdexcept>

namespace hasten::lsp {

namespace json = llvm::json;

enum class ErrorCode : int32_t {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
  RequestCancelled = -32800,
};

/// Becomes the answer to a request, or a line in the editor's log for a notification.
class RequestError : public std::runtime_error {
public:
  RequestError(ErrorCode code, const std::string& message) : std::runtime_error(message), code(code) {}
  ErrorCode code;
};

/// An owning string. A file's name or content need not be UTF-8, but JSON has to be.
json::Value jsonText(std::string_view text);

/// A part of a message, which may be absent. Reading it as what it is not throws a RequestError that names
/// it.
class Params {
public:
  Params(const json::Value* value, std::string name) : value_(value), name_(std::move(name)) {}

  /// False for null too.
  explicit operator bool() const { return value_ != nullptr && value_->kind() != json::Value::Null; }
  Params operator[](llvm::StringRef key) const;

  std::string string() const;
  /// One that is not negative.
  int count() const;
  /// None if it is absent.
  std::vector<Params> items() const;
  bool isTrue() const { return value_ != nullptr && value_->getAsBoolean() == true; }
  /// Whether it is a list with this string in it.
  bool lists(llvm::StringRef item) const;

private:
  [[noreturn]] void refuse(const char* wanted) const;

  const json::Value* value_;
  std::string name_;
};

/// Absent unless it is a `file:` URI of this machine.
std::optional<std::string> pathOfUri(llvm::StringRef uri);
std::string uriOfPath(std::string_view path);

} // namespace hasten::lsp
