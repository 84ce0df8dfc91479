// The life cycle and the event loop. There is one thread: it answers whatever has arrived, and only then
// checks a document, so a burst of edits is checked once.
#include "lsp/features.h"

#include "lsp/connection.h"
#include "lsp/report_process.h"
#include "syntax/source_file.h"

#include <poll.h>

namespace hasten::lsp {
namespace {

/// The other open documents wait for a pause in the typing.
constexpr std::chrono::milliseconds kTypingPause{150};

/// The protocol's MessageType.
enum class Urgency : uint8_t { Error = 1, Warning = 2 };

json::Value serverCapabilities(Units units) {
  constexpr int kIncrementalSync = 2;
  return json::Object{
      {"positionEncoding", units == Units::Utf8 ? "utf-8" : "utf-16"},
      {"textDocumentSync", json::Object{{"openClose", true}, {"change", kIncrementalSync}, {"save", true}}},
      {"hoverProvider", true},
      {"definitionProvider", true},
      {"referencesProvider", true},
      {"completionProvider",
       json::Object{{"triggerCharacters", json::Array{"."}}, {"resolveProvider", true}}},
      {"inlayHintProvider", true},
      {"codeActionProvider", json::Object{{"codeActionKinds", json::Array{"quickfix"}}}}};
}

std::vector<std::string> foldersOf(const Params& params) {
  std::vector<Params> uris;
  for (const Params& folder : params["workspaceFolders"].items()) uris.push_back(folder["uri"]);
  if (uris.empty() && params["rootUri"]) uris.push_back(params["rootUri"]);
  std::vector<std::string> folders;
  for (const Params& uri : uris)
    if (const std::optional<std::string> path = pathOfUri(uri.string()))
      folders.push_back(llvm::StringRef(resolvedPath(*path)).rtrim('/').str());
  return folders;
}

class Server {
public:
  explicit Server(const Host& host) : host_(host) {}

  int run() {
    while (!hasExited_) {
      if (std::optional<Message> message = connection_.next()) {
        // What is held was asked about the text as it is now.
        if (llvm::is_contained({"textDocument/didChange", "textDocument/didClose", "shutdown"},
                               message->method))
          answerHeld();
        if (shouldHold(*message))
          held_.push_back(std::move(*message));
        else
          handle(*message);
      } else if (connection_.hasEnded()) {
        break;
      } else if (!doBackgroundWork()) {
        wait();
      }
    }
    return isShutDown_ ? 0 : 1;
  }

private:
  struct Compilation {
    std::string uri;
    Text text;
    std::unique_ptr<ReportProcess> process;
  };

  void tell(const char* method, Urgency urgency, const std::string& message) {
    connection_.notify(method,
                       json::Object{{"type", static_cast<int>(urgency)}, {"message", jsonText(message)}});
  }
  void log(const std::string& message) { tell("window/logMessage", Urgency::Error, message); }

  bool isCompiling() const { return compilation_ || !toCompile_.empty(); }

  /// An editor that cannot be told to ask for hints again has to wait for them.
  bool shouldHold(const Message& message) const {
    return message.method == "textDocument/inlayHint" && message.id && !message.isCancelled &&
           !refreshesHints_ && !isShutDown_ && isCompiling();
  }

  void answerHeld() {
    for (const Message& message : std::exchange(held_, {})) handle(message);
  }

  void handle(const Message& message) {
    std::optional<RequestError> failure;
    try {
      if (message.id)
        connection_.reply(*message.id, answer(message));
      else
        takeNotice(message.method, Params(&message.params, "params"));
    } catch (const RequestError& error) {
      failure = error;
    } catch (const std::exception& error) {
      failure = RequestError(ErrorCode::InternalError, std::string("internal fault: ") + error.what());
    }
    if (failure && message.id) connection_.refuse(*message.id, *failure);
    if (failure && !message.id) log(message.method + ": " + failure->what());
    if (session_)
      for (const std::string& warning : session_->takeWarnings())
        tell("window/showMessage", Urgency::Warning, warning);
  }

  json::Value initialize(const Params& params) {
    if (session_) throw RequestError(ErrorCode::InvalidRequest, "the server is already initialized");
    const Params client = params["capabilities"], text = client["textDocument"];
    const Units units = client["general"]["positionEncodings"].lists("utf-8") ? Units::Utf8 : Units::Utf16;
    abilities_ = {.hoversInMarkdown = text["hover"]["contentFormat"].lists("markdown"),
                  .completesInMarkdown =
                      text["completion"]["completionItem"]["documentationFormat"].lists("markdown"),
                  .showsRelatedPlaces = text["publishDiagnostics"]["relatedInformation"].isTrue()};
    refreshesHints_ = client["workspace"]["inlayHint"]["refreshSupport"].isTrue();
    watchesFiles_ = client["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"].isTrue();
    session_.emplace(host_, units, foldersOf(params));
    return json::Object{{"capabilities", serverCapabilities(units)},
                        {"serverInfo", json::Object{{"name", "hasten"}, {"version", host_.version}}}};
  }

  json::Value answer(const Message& message) {
    const std::string& method = message.method;
    const Params params(&message.params, "params");
    if (isShutDown_) throw RequestError(ErrorCode::InvalidRequest, "the server has been shut down");
    if (method == "initialize") return initialize(params);
    if (!session_) throw RequestError(ErrorCode::ServerNotInitialized, "`initialize` has to come first");
    if (method == "shutdown") {
      isShutDown_ = true;
      compilation_.reset();
      return nullptr;
    }
    const auto checkpoint = [&] {
      if (connection_.isCancelled(*message.id))
        throw RequestError(ErrorCode::RequestCancelled, "the request was cancelled");
    };
    checkpoint();
    Session& session = *session_;
    const auto document = [&]() -> Document& {
      return session.document(params["textDocument"]["uri"].string());
    };
    const auto place = [&] { return document().text.placeOf(params["position"]); };
    if (method == "textDocument/hover") return hover(session, document(), place(), abilities_);
    if (method == "textDocument/definition") return definition(session, document(), place());
    if (method == "textDocument/completion") return complete(session, document(), place());
    if (method == "completionItem/resolve") return resolveCompletion(session, message.params, abilities_);
    if (method == "textDocument/inlayHint") return inlayHints(document(), params["range"]);
    if (method == "textDocument/references") {
      rescan(*document().project);
      return references(session, document(), place(), params["context"]["includeDeclaration"].isTrue(),
                        checkpoint);
    }
    if (method == "textDocument/codeAction") {
      const Params only = params["context"]["only"];
      if (only && !only.lists("quickfix")) return json::Array();
      return quickFixes(session, document(), params["range"], abilities_);
    }
    throw RequestError(ErrorCode::MethodNotFound, "there is no method `" + method + "`");
  }

  void takeNotice(const std::string& method, const Params& params) {
    hasExited_ = method == "exit";
    if (!session_ || isShutDown_) return;
    const Params item = params["textDocument"];
    if (method == "initialized") {
      if (watchesFiles_) askToWatchFiles();
    } else if (method == "textDocument/didOpen") {
      Document& document =
          session_->open(item["uri"].string(), item["version"].count(), item["text"].string());
      rescan(*document.project);
      noteEdit(document);
      askForReport(document);
    } else if (method == "textDocument/didChange") {
      change(session_->document(item["uri"].string()), params);
    } else if (method == "textDocument/didSave") {
      save(session_->document(item["uri"].string()));
    } else if (method == "textDocument/didClose") {
      closeDocument(item["uri"].string());
    } else if (method == "workspace/didChangeWatchedFiles") {
      for (auto& [root, project] : session_->projects())
        if (rescan(project)) askForReports(project);
    }
  }

  void askToWatchFiles() {
    json::Array watchers;
    for (const char* pattern : {"**/*.py", "**/*.ppy", "**/*.pyi", "**/pyproject.toml"})
      watchers.push_back(json::Object{{"globPattern", pattern}});
    json::Object registration{{"id", "sources"},
                              {"method", "workspace/didChangeWatchedFiles"},
                              {"registerOptions", json::Object{{"watchers", std::move(watchers)}}}};
    connection_.request("client/registerCapability",
                        json::Object{{"registrations", json::Array{std::move(registration)}}});
  }

  void change(Document& document, const Params& params) {
    const int version = params["textDocument"]["version"].count();
    // All of the edits are made, or none.
    Text text = document.text;
    for (const Params& edit : params["contentChanges"].items()) {
      if (edit["range"])
        text.replace(edit["range"], edit["text"].string());
      else
        text = Text(edit["text"].string(), session_->units());
    }
    document.text = std::move(text);
    document.version = version;
    document.isLoaded = false;
    noteEdit(document);
  }

  void save(Document& document) {
    rescan(*document.project);
    askForReports(*document.project);
    askForReport(document);
    PyGC_Enable();
    PyGC_Collect();
    PyGC_Disable();
  }

  void closeDocument(const std::string& uri) {
    const OpenProject& project = *session_->document(uri).project;
    session_->close(uri);
    published_.erase(uri);
    edited_.erase(uri);
    affected_.erase(uri);
    std::erase(toCompile_, uri);
    if (compilation_ && compilation_->uri == uri) compilation_.reset();
    connection_.notify("textDocument/publishDiagnostics",
                       json::Object{{"uri", uri}, {"diagnostics", json::Array()}});
    noteChangeIn(project);
  }

  bool rescan(OpenProject& project) {
    const bool hasChanged = session_->rescan(project);
    if (hasChanged) noteChangeIn(project);
    return hasChanged;
  }

  void noteChangeIn(const OpenProject& project) {
    for (const auto& [uri, document] : session_->documents())
      if (document.project == &project) affected_.insert(uri);
    pauseEnd_ = Clock::now() + kTypingPause;
  }

  void noteEdit(const Document& document) {
    edited_.insert(document.uri);
    noteChangeIn(*document.project);
  }

  /// The specializer sees the whole program, so a change to one file may change the facts of any.
  void askForReports(const OpenProject& project) {
    for (const auto& [uri, document] : session_->documents())
      if (document.project == &project) askForReport(document);
  }

  /// It goes ahead of the others.
  void askForReport(const Document& document) {
    if (!document.isFile || document.isLibrary || document.path.ends_with(".pyi")) return;
    if (compilation_ && compilation_->uri == document.uri) compilation_.reset();
    std::erase(toCompile_, document.uri);
    toCompile_.push_front(document.uri);
  }

  /// Does one short thing, so that the next message waits little. False if there was nothing to do.
  bool doBackgroundWork() {
    if (isShutDown_) return false;
    try {
      if (!edited_.empty()) return publish(*edited_.begin()), true;
      if (compilation_ && finishCompilation()) return true;
      if (!compilation_ && !toCompile_.empty()) return startCompilation(), true;
      if (!held_.empty() && !isCompiling()) return answerHeld(), true;
      if (!affected_.empty() && Clock::now() >= pauseEnd_) return publish(*affected_.begin()), true;
      return false;
    } catch (const std::exception& error) {
      log(std::string("internal fault: ") + error.what());
      return true;
    }
  }

  void wait() {
    std::optional<Clock::time_point> until;
    if (!affected_.empty() && !isShutDown_) until = pauseEnd_;
    if (compilation_)
      until = std::min(until.value_or(Clock::time_point::max()), compilation_->process->deadline());
    const auto left = until ? std::chrono::ceil<std::chrono::milliseconds>(*until - Clock::now()).count() : 0;
    pollfd streams[] = {{connection_.input(), POLLIN, 0},
                        {compilation_ ? compilation_->process->output() : -1, POLLIN, 0}};
    poll(streams, std::size(streams), until ? static_cast<int>(std::max<int64_t>(left, 0)) : -1);
  }

  /// A document that was not itself edited is only told of a difference.
  void publish(const std::string& name) {
    Document& document = session_->document(name);
    const std::string& uri = document.uri;
    const bool wasEdited = edited_.erase(uri) > 0;
    affected_.erase(uri);
    json::Value diagnostics = diagnose(*session_, document, abilities_);
    if (const auto last = published_.find(uri);
        !wasEdited && last != published_.end() && last->second == diagnostics)
      return;
    published_.insert_or_assign(uri, diagnostics);
    connection_.notify(
        "textDocument/publishDiagnostics",
        json::Object{{"uri", uri}, {"version", document.version}, {"diagnostics", std::move(diagnostics)}});
  }

  void startCompilation() {
    const Document& document = session_->document(toCompile_.front());
    toCompile_.pop_front();
    const std::optional<std::string> bytes = syntax::readFile(document.path);
    if (!bytes) return;
    const auto work = [&] {
      connection_.closeStreams();
      return host_.writeReport(compileSavedFile(document, host_));
    };
    compilation_ = {document.uri, Text::ofFile(*bytes, session_->units()),
                    std::make_unique<ReportProcess>(work)};
  }

  bool finishCompilation() {
    const std::optional<ReportProcess::Outcome> outcome = compilation_->process->poll();
    if (!outcome) return false;
    Compilation finished = *std::exchange(compilation_, std::nullopt);
    Document& document = session_->document(finished.uri);
    if (!outcome->hasSucceeded) {
      document.saved.reset();
      log("the compiler has no facts about " + document.path + ": " + outcome->text);
    } else if (Report report = host_.readReport(outcome->text); !report.functions.empty()) {
      // A file that is saved with a syntax error keeps the facts that it had.
      const Text onDisk = Text::ofFile(syntax::readFile(document.path).value_or(""), session_->units());
      if (onDisk.source() == finished.text.source())
        document.saved = {std::move(finished.text), std::move(report)};
      else
        askForReport(document);
    }
    affected_.insert(document.uri);
    if (refreshesHints_) connection_.request("workspace/inlayHint/refresh", std::nullopt);
    return true;
  }

  const Host& host_;
  Connection connection_;
  std::optional<Session> session_;
  Abilities abilities_;
  bool refreshesHints_ = false;
  bool watchesFiles_ = false;
  bool isShutDown_ = false;
  bool hasExited_ = false;
  std::vector<Message> held_;

  // All of these go by the URIs of open documents.
  std::set<std::string> edited_;
  /// Something that they may import has changed.
  std::set<std::string> affected_;
  Clock::time_point pauseEnd_;
  std::map<std::string, json::Value> published_;
  std::deque<std::string> toCompile_;
  std::optional<Compilation> compilation_;
};

} // namespace

int serve(const Host& host) {
  using syntax::Object;
  // Parsing warns of such things as a bad escape, at each keystroke.
  Object::import("warnings")["simplefilter"].call({Object::string("ignore")});
  // A full collection walks every tree, and would land on some keystroke. A save makes up for it.
  PyGC_Disable();
  return Server(host).run();
}

} // namespace hasten::lsp
