#include "lsp/connection.h"

#include <array>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace hasten::lsp {
namespace {

constexpr llvm::StringLiteral kLengthHeader = "content-length:";
constexpr size_t kLongestHeader = 8192;
constexpr size_t kLongestBody = size_t(1) << 30;
constexpr int kDeepestJson = 200;

/// LLVM's parser recurses without a limit.
bool isTooDeep(llvm::StringRef body) {
  int depth = 0;
  bool inString = false;
  for (size_t at = 0; at < body.size(); ++at) {
    const char byte = body[at];
    if (byte == '"') inString = !inString;
    if (inString) at += byte == '\\';
    if (!inString && (byte == '[' || byte == '{') && ++depth > kDeepestJson) return true;
    if (!inString && (byte == ']' || byte == '}')) --depth;
  }
  return false;
}

int takeStream(int descriptor) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0) throw std::system_error(errno, std::generic_category(), "cannot use the standard streams");
  return copy;
}

} // namespace

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd stream{descriptor, POLLOUT, 0};
      poll(&stream, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool readAvailable(int descriptor, std::string& bytes) {
  std::array<char, 65536> buffer;
  for (pollfd stream{descriptor, POLLIN, 0}; poll(&stream, 1, 0) > 0;) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count <= 0) return count < 0 && (errno == EINTR || errno == EAGAIN);
    bytes.append(buffer.data(), count);
  }
  return true;
}

Connection::Connection() : input_(takeStream(STDIN_FILENO)), output_(takeStream(STDOUT_FILENO)) {
  const int nothing = open("/dev/null", O_RDWR);
  if (nothing < 0) throw std::system_error(errno, std::generic_category(), "cannot open /dev/null");
  dup2(nothing, STDIN_FILENO);
  // If standard error was closed, /dev/null has just taken its place.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  if (nothing > STDERR_FILENO) close(nothing);
}

Connection::~Connection() { closeStreams(); }

void Connection::closeStreams() {
  close(std::exchange(input_, -1));
  close(std::exchange(output_, -1));
}

std::optional<Message> Connection::next() {
  receive();
  if (queue_.empty()) return std::nullopt;
  Message message = std::move(queue_.front());
  queue_.pop_front();
  currentId_ = message.id;
  isCurrentCancelled_ = message.isCancelled;
  return message;
}

bool Connection::isCancelled(const json::Value& id) {
  receive();
  return isCurrentCancelled_ && *currentId_ == id;
}

void Connection::receive() {
  if (!hasEnded_ && !readAvailable(input_, unread_)) hasEnded_ = true;
  while (takeFrame()) continue;
}

bool Connection::takeFrame() {
  const llvm::StringRef unread = unread_;
  const llvm::StringRef front = unread.take_front(kLongestHeader);
  const size_t blankLine = std::min(front.find("\n\r\n"), front.find("\n\n"));
  if (blankLine == llvm::StringRef::npos) {
    if (front.size() < kLongestHeader) return false;
    // The second half may hold the start of a real header.
    unread_.erase(0, kLongestHeader / 2);
    return true;
  }
  const size_t bodyStart = unread.find('\n', blankLine + 1) + 1;
  // Looking for it anywhere gets us back in step after a message whose length was missing or too small.
  const llvm::StringRef header = unread.take_front(blankLine);
  const size_t field = header.rfind_insensitive(kLengthHeader);
  size_t length = 0;
  if (field == llvm::StringRef::npos ||
      header.substr(field + kLengthHeader.size()).split('\n').first.trim().getAsInteger(10, length) ||
      length > kLongestBody) {
    if (!header.trim().empty())
      refuse(nullptr, {ErrorCode::ParseError, "a message has no valid Content-Length header"});
    unread_.erase(0, bodyStart);
    return true;
  }
  if (unread.size() - bodyStart < length) return false;
  accept(unread.substr(bodyStart, length));
  unread_.erase(0, bodyStart + length);
  return true;
}

void Connection::accept(llvm::StringRef body) {
  if (isTooDeep(body)) return refuse(nullptr, {ErrorCode::ParseError, "a message is nested too deeply"});
  // Neovim sends a buffer's bytes as they are, and to drop that message would lose an edit.
  llvm::Expected<json::Value> parsed =
      json::isUTF8(body) ? json::parse(body) : json::parse(json::fixUTF8(body));
  if (!parsed)
    return refuse(nullptr,
                  {ErrorCode::ParseError, "a message is not JSON: " + llvm::toString(parsed.takeError())});
  json::Object* fields = parsed->getAsObject();
  if (fields == nullptr) return refuse(nullptr, {ErrorCode::InvalidRequest, "a message has to be an object"});

  Message message;
  const std::optional<llvm::StringRef> method = fields->getString("method");
  if (!method && (fields->get("result") || fields->get("error"))) return;
  if (const json::Value* id = fields->get("id")) {
    if (!id->getAsString() && !id->getAsNumber())
      return refuse(nullptr, {ErrorCode::InvalidRequest, "`id` has to be a number or a string"});
    message.id = *id;
  }
  if (!method)
    return refuse(message.id.value_or(nullptr), {ErrorCode::InvalidRequest, "`method` has to be a string"});
  message.method = method->str();
  if (json::Value* params = fields->get("params")) message.params = std::move(*params);
  if (message.method == "$/cancelRequest" && !message.id) return cancel(message.params);
  queue_.push_back(std::move(message));
}

void Connection::cancel(const json::Value& params) {
  const json::Object* fields = params.getAsObject();
  const json::Value* id = fields ? fields->get("id") : nullptr;
  if (id == nullptr) return;
  isCurrentCancelled_ |= currentId_ && *currentId_ == *id;
  for (Message& waiting : queue_) waiting.isCancelled |= waiting.id && *waiting.id == *id;
}

void Connection::reply(const json::Value& id, json::Value result) {
  json::Object message{{"id", id}};
  message["result"] = std::move(result);
  send(std::move(message));
}

void Connection::refuse(const json::Value& id, const RequestError& error) {
  send(json::Object{
      {"id", id},
      {"error", json::Object{{"code", static_cast<int>(error.code)}, {"message", jsonText(error.what())}}}});
}

void Connection::notify(llvm::StringRef method, json::Value params) {
  json::Object message{{"method", method}};
  message["params"] = std::move(params);
  send(std::move(message));
}

void Connection::request(llvm::StringRef method, std::optional<json::Value> params) {
  json::Object message{{"id", ++requestsSent_}, {"method", method}};
  if (params) message["params"] = std::move(*params);
  send(std::move(message));
}

void Connection::send(json::Object message) {
  message["jsonrpc"] = "2.0";
  std::string body;
  llvm::raw_string_ostream(body) << json::Value(std::move(message));
  if (!writeAll(output_, "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body))
    hasEnded_ = true;
}

} // namespace hasten::lsp
