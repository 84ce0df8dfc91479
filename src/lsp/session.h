// The documents that the editor has open, and the analysis of the projects that they are in.
#pragma once

#include "check/workspace.h"
#include "lsp/server.h"
#include "lsp/text.h"

#include <filesystem>

namespace hasten::lsp {

struct OpenProject {
  ProjectSettings settings;
  std::unique_ptr<check::Workspace> workspace;
  /// Its source files, as they were on disk at the last look.
  std::map<std::string, std::pair<std::filesystem::file_time_type, uintmax_t>> files;
};

/// The specializer's facts about a file.
struct SavedReport {
  /// What it read, which the document may have moved on from.
  Text text;
  Report report;
};

struct Document {
  std::string uri;
  /// With links resolved. One is made up for a document that is not a file.
  std::string path;
  bool isFile = true;
  /// Part of an installed package, which the user has only come to read.
  bool isLibrary = false;
  int version = 0;
  Text text;
  OpenProject* project = nullptr;

  /// The workspace has the text as it is now, repaired if need be, and the next two fields describe it.
  bool isLoaded = false;
  std::optional<check::Diagnostic> syntaxError;
  std::set<int> repairedLines;

  std::optional<SavedReport> saved;
};

class Session {
public:
  /// `folders` are those that the editor has open.
  Session(const Host& host, Units units, std::vector<std::string> folders)
      : host_(host), units_(units), folders_(std::move(folders)) {}

  Document& open(const std::string& uri, int version, std::string content);
  void close(const std::string& uri);
  /// Throws a RequestError unless it is open.
  Document& document(const std::string& uri);
  /// By URI.
  std::map<std::string, Document>& documents() { return documents_; }

  /// Takes in what has changed on disk, the configuration included. True if anything has.
  bool rescan(OpenProject& project);
  std::map<std::string, OpenProject>& projects() { return projects_; }
  /// What the user has to be told once, such as an error in the configuration.
  std::vector<std::string> takeWarnings() { return std::exchange(warnings_, {}); }

  /// Brings the workspace up to date with every document. The result lives until the next edit.
  const check::Module& moduleOf(Document& document);
  /// The same with other source in the document's place, until the next call of either.
  const check::Module& moduleWith(Document& document, const std::string& source);

  /// As the editor shows it, or would.
  Text textOf(const std::string& path) const;
  std::string uriOf(const std::string& path) const;
  json::Value location(const std::string& path, const Text& text, Span span) const;
  Units units() const { return units_; }

private:
  OpenProject& projectFor(const std::string& directory, bool isLibrary);
  void configure(OpenProject& project, ProjectSettings settings);
  const Document* documentAt(const std::string& path) const;
  const check::Module& load(Document& document, const std::string& source);
  void loadOthers(const Document& document);

  const Host& host_;
  Units units_;
  std::vector<std::string> folders_;
  /// By root.
  std::map<std::string, OpenProject> projects_;
  OpenProject* latestProject_ = nullptr;
  std::map<std::string, Document> documents_;
  std::vector<std::string> warnings_;
  int unnamedCount_ = 0;
};

std::string resolvedPath(const std::string& path);
bool isSourceName(const std::filesystem::path& file);

} // namespace hasten::lsp
