#include "lsp/session.h"

#include "lsp/repair.h"
#include "support/fault.h"
#include "syntax/source_file.h"

namespace hasten::lsp {
namespace {

namespace fs = std::filesystem;

/// A lone file's project may be a whole home directory.
constexpr int kMostDirectoryEntries = 20'000;

/// Breadth first, so that what is past the limit is what lies deepest.
decltype(OpenProject::files) scanFiles(const ProjectSettings& settings, const Host& host) {
  decltype(OpenProject::files) files;
  std::set<fs::path> seen(settings.sourceRoots.begin(), settings.sourceRoots.end());
  seen.insert(settings.root);
  std::deque<fs::path> directories(seen.begin(), seen.end());
  std::error_code ignored;
  for (int entries = 0; !directories.empty() && entries < kMostDirectoryEntries; directories.pop_front()) {
    std::error_code error;
    for (fs::directory_iterator walk(directories.front(), error); !error && walk != fs::end(walk);
         walk.increment(error), ++entries) {
      const fs::path& path = walk->path();
      if (isSourceName(path) && walk->is_regular_file(ignored))
        files[path] = {walk->last_write_time(ignored), walk->file_size(ignored)};
      else if (!walk->is_symlink(ignored) && walk->is_directory(ignored) && !host.isForeign(path) &&
               seen.insert(path).second)
        directories.push_back(path);
    }
  }
  return files;
}

bool isMarkedAsRoot(const fs::path& directory) {
  std::error_code ignored;
  return fs::exists(directory / "pyproject.toml", ignored) || fs::exists(directory / ".git", ignored);
}

auto comparable(const ProjectSettings& settings) {
  const check::Policy& policy = settings.policy;
  return std::tie(settings.sourceRoots, settings.problem, policy.strict, policy.everyFileIsStrict,
                  policy.deniesBoundaries, policy.implicitAny, policy.post);
}

} // namespace

std::string resolvedPath(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(path, error);
  return error ? path : resolved.string();
}

bool isSourceName(const fs::path& file) {
  const fs::path extension = file.extension();
  return extension == ".py" || extension == ".ppy" || extension == ".pyi";
}

void Session::configure(OpenProject& project, ProjectSettings settings) {
  if (!settings.problem.empty()) warnings_.push_back(settings.problem);
  project.settings = std::move(settings);
  project.workspace = std::make_unique<check::Workspace>(
      check::WorkspaceSettings{.searchPath = project.settings.sourceRoots});
  for (auto& [uri, document] : documents_)
    if (document.project == &project) document.isLoaded = false;
}

OpenProject& Session::projectFor(const std::string& directory, bool isLibrary) {
  if (isLibrary && latestProject_) return *latestProject_;
  ProjectSettings settings = host_.settingsOf(host_.root.empty() ? directory : host_.root);
  if (host_.root.empty() && !isMarkedAsRoot(settings.root))
    for (const std::string& folder : folders_)
      if (directory.starts_with(folder + "/")) settings = host_.settingsOf(folder);
  OpenProject& project = projects_[settings.root];
  if (!project.workspace) configure(project, std::move(settings));
  return *(latestProject_ = &project);
}

bool Session::rescan(OpenProject& project) {
  ProjectSettings settings = host_.settingsOf(project.settings.root);
  bool hasChanged = comparable(settings) != comparable(project.settings);
  if (hasChanged) configure(project, std::move(settings));

  const auto before = std::exchange(project.files, scanFiles(project.settings, host_));
  decltype(OpenProject::files) changes;
  std::ranges::set_symmetric_difference(before, project.files, std::inserter(changes, changes.end()));
  for (const auto& [path, stamp] : changes)
    if (!documentAt(path)) project.workspace->forget(path);
  return hasChanged || !changes.empty();
}

Document& Session::open(const std::string& uri, int version, std::string content) {
  if (documents_.contains(uri)) close(uri);
  const std::optional<std::string> file = pathOfUri(uri);
  const std::string base = !host_.root.empty() ? host_.root
                           : folders_.empty()  ? fs::current_path().string()
                                               : folders_.front();
  const std::string path =
      file ? resolvedPath(*file) : base + "/untitled-" + std::to_string(++unnamedCount_) + ".py";
  const bool isLibrary =
      llvm::StringRef(path).contains("/site-packages/") || llvm::StringRef(path).contains("/dist-packages/");
  Document document{.uri = uri,
                    .path = path,
                    .isFile = file.has_value(),
                    .isLibrary = isLibrary,
                    .version = version,
                    .text = Text(std::move(content), units_),
                    .project = &projectFor(fs::path(path).parent_path(), isLibrary)};
  return documents_.emplace(uri, std::move(document)).first->second;
}

void Session::close(const std::string& uri) {
  const Document closed = std::move(document(uri));
  documents_.erase(uri);
  closed.project->workspace->forget(closed.path);
  // The file may be open under another name too.
  for (auto& [otherUri, other] : documents_)
    if (other.path == closed.path) other.isLoaded = false;
}

Document& Session::document(const std::string& uri) {
  const auto found = documents_.find(uri);
  if (found == documents_.end()) throw RequestError(ErrorCode::InvalidParams, uri + " is not open");
  return found->second;
}

const Document* Session::documentAt(const std::string& path) const {
  for (const auto& [uri, document] : documents_)
    if (document.path == path) return &document;
  return nullptr;
}

const check::Module& Session::load(Document& document, const std::string& source) {
  check::Workspace& workspace = *document.project->workspace;
  const check::Module* module = nullptr;
  const SyntaxJudge judge = [&](const std::string& text) -> std::optional<int> {
    workspace.setText(document.path, text);
    module = workspace.open(document.path);
    HASTEN_ASSERT(module, "the workspace has lost a document");
    if (!module->syntaxError) return std::nullopt;
    return module->syntaxError->span.line;
  };
  const std::optional<int> errorLine = judge(source);
  document.syntaxError = module->syntaxError;
  document.repairedLines = errorLine ? repair(source, *errorLine, judge) : std::set<int>();
  return *module;
}

void Session::loadOthers(const Document& document) {
  for (auto& [uri, other] : documents_) {
    if (&other == &document || other.project != document.project || other.isLoaded) continue;
    load(other, other.text.source());
    other.isLoaded = true;
  }
}

const check::Module& Session::moduleWith(Document& document, const std::string& source) {
  loadOthers(document);
  document.isLoaded = false;
  return load(document, source);
}

const check::Module& Session::moduleOf(Document& document) {
  loadOthers(document);
  if (!document.isLoaded) load(document, document.text.source());
  document.isLoaded = true;
  const check::Module* module = document.project->workspace->open(document.path);
  HASTEN_ASSERT(module, "the workspace has lost a document");
  return *module;
}

Text Session::textOf(const std::string& path) const {
  if (const Document* document = documentAt(path)) return document->text;
  return Text::ofFile(syntax::readFile(path).value_or(""), units_);
}

std::string Session::uriOf(const std::string& path) const {
  const Document* document = documentAt(path);
  return document ? document->uri : uriOfPath(path);
}

json::Value Session::location(const std::string& path, const Text& text, Span span) const {
  return json::Object{{"uri", uriOf(path)}, {"range", text.range(span)}};
}

} // namespace hasten::lsp
