// One file of Python, as CPython parses and compiles it.
#pragma once

#include "syntax/scopes.h"

#include <memory>
#include <optional>

namespace hasten::syntax {

std::optional<std::string> readFile(const std::string& path);

/// The tree of a source file's bytes, or null when it has a syntax error.
Object parse(const std::string& content, const std::string& path);
/// The code object of a Module, or null when CPython rejects it.
Object compile(const Object& tree, const std::string& path);

/// Keeps warnings from being shown, or turned into errors, for as long as it lives.
class WarningTrap {
public:
  WarningTrap();
  WarningTrap(const WarningTrap&) = delete;
  ~WarningTrap();
  bool caughtAny() const { return caught_.isTrue(); }

private:
  Object manager_;
  Object caught_;
};

/// A new node of the `ast` class `type`, with these fields in order.
Object makeNode(const char* type, const std::vector<Object>& fields, Span span);

bool isFutureImport(Node statement);

/// The string that stands for an annotation under `from __future__ import annotations`.
std::string postponedAnnotation(Node annotation);
/// An annotation as source text with the quotes taken off; empty for an absent one.
std::string annotationText(Node annotation);

class SourceFile {
public:
  /// Null when the file does not compile.
  static std::unique_ptr<SourceFile> load(const std::string& content, const std::string& path);
  static std::unique_ptr<SourceFile> ofTree(const Object& tree, const std::string& path);

  /// The line at which it is nested too deeply to analyse, if it is. Its tree is then empty.
  int tooDeepAt = 0;

  Node root() const { return Node(tree.get()); }
  /// CPython makes one constant of a file's equal set displays, and the first of them decides how it
  /// iterates. Gives a tuple of that one's items.
  Object firstSpelling(const Object& frozenSet) const;

  std::string path;
  Object tree;
  /// What CPython compiles the unchanged file to.
  Object code;
  bool warns = false;
  bool postponesAnnotations = false;
  std::unique_ptr<Scopes> scopes;

private:
  std::map<std::string, Object> setSpellings_;
};

} // namespace hasten::syntax
