// Messages to and from the editor, each behind a `Content-Length` header.
#pragma once

#include "lsp/protocol.h"

#include <deque>

namespace hasten::lsp {

/// A request, or without an `id` a notification.
struct Message {
  std::string method;
  std::optional<json::Value> id;
  json::Value params = nullptr;
  bool isCancelled = false;
};

/// What is malformed is answered here, and never reaches the server.
class Connection {
public:
  /// Takes the standard streams for itself. Whatever else reads standard input then finds it empty, and what
  /// is printed goes to standard error.
  Connection();
  Connection(const Connection&) = delete;
  ~Connection();

  /// To wait on.
  int input() const { return input_; }
  /// Nothing more will arrive, though messages may still be queued.
  bool hasEnded() const { return hasEnded_; }
  /// A forked process must not keep the editor's pipes open.
  void closeStreams();

  /// Does not wait.
  std::optional<Message> next();
  /// Whether it is the request that `next` last gave, and the editor has by now cancelled it.
  bool isCancelled(const json::Value& id);

  void reply(const json::Value& id, json::Value result);
  void refuse(const json::Value& id, const RequestError& error);
  void notify(llvm::StringRef method, json::Value params);
  /// The answer is dropped.
  void request(llvm::StringRef method, std::optional<json::Value> params);

private:
  void receive();
  bool takeFrame();
  void accept(llvm::StringRef body);
  void cancel(const json::Value& params);
  void send(json::Object message);

  int input_ = -1;
  int output_ = -1;
  bool hasEnded_ = false;
  std::string unread_;
  std::deque<Message> queue_;
  std::optional<json::Value> currentId_;
  bool isCurrentCancelled_ = false;
  int requestsSent_ = 0;
};

/// False if the other end has gone.
bool writeAll(int descriptor, std::string_view bytes);
/// Appends what can be read without waiting. False once the stream has ended.
bool readAvailable(int descriptor, std::string& bytes);

} // namespace hasten::lsp
