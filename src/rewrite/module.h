// The files that are converted together, each with its text, its tree, and what its names stand for.
#pragma once

#include "rewrite/text.h"
#include "syntax/source_file.h"

#include <algorithm>
#include <filesystem>

namespace hasten::rewrite {

using syntax::Kind;
using syntax::Node;
using syntax::Nodes;
using syntax::Scope;

class Module {
public:
  /// Null if CPython does not compile the bytes, or they could not be written back exactly.
  static std::unique_ptr<Module> load(std::filesystem::path path, std::string name, const std::string& bytes);
  /// Parses the edited text, which ends the life of every Node of the old one.
  void apply(const Edits& edits);
  /// The same with new bytes. False if `load` would refuse them.
  bool replace(const std::string& bytes);
  /// Takes another tree of the same text, so as to share nodes with its owner.
  void adopt(const syntax::Object& tree);

  const Text& text() const { return text_; }
  const std::string& bytes() const { return bytes_; }
  const syntax::SourceFile& file() const { return *file_; }
  const syntax::Scopes& scopes() const { return *file_->scopes; }
  /// The top-level statements.
  const Nodes& body() const { return body_; }
  /// Every node, each before its children.
  const Nodes& nodes() const { return nodes_; }

  Node parentOf(Node node) const { return places_.at(node).parent; }
  /// The scope in which the node is evaluated.
  const Scope& scopeOf(Node node) const { return *places_.at(node).scope; }
  /// The index in `body` of the statement that holds the node.
  size_t positionOf(Node node) const { return places_.at(node).position; }
  /// True if it may be evaluated while the module is imported, other than through a call.
  bool runsAtImport(Node node) const;
  /// The scope whose variable a name is there. For a global or a builtin, that of the module.
  const Scope& homeOf(const Scope& scope, const std::string& name) const;
  /// The Name nodes that stand for a variable.
  const Nodes& usesOf(const Scope& home, const std::string& name) const;

  /// What a name or a dotted name stands for, as "importlib.import_module" or "builtins.len". It is empty
  /// unless the variable is a builtin, or has one binding, which is an import or a top-level definition.
  std::string meaningOf(Node expression) const;
  std::string meaningOf(const Scope& scope, const std::string& name) const;
  /// The absolute name of the module after `from`.
  std::string sourceOf(Node importFrom) const;
  bool isPackage() const { return path.stem() == "__init__"; }
  bool hasStarImport() const { return !starSources.empty(); }

  std::filesystem::path path;
  std::string name;
  /// False for a file that is only read, such as one that is `.ppy` already.
  bool isRewritten = true;
  /// The modules of its `from ... import *`.
  std::vector<std::string> starSources;
  /// Every identifier that it binds or reads as a variable.
  std::set<std::string> identifiers;

private:
  struct Place {
    Node parent;
    const Scope* scope;
    size_t position;
  };
  using Variable = std::pair<const Scope*, std::string>;

  explicit Module(Text text) : text_(std::move(text)) {}
  bool parse();
  void indexAll();
  void index(Node node, Place place);
  void noteImport(Node statement, const Scope& scope);

  Text text_;
  std::string bytes_;
  std::unique_ptr<syntax::SourceFile> file_;
  Nodes body_, nodes_;
  std::map<Node, Place> places_;
  std::map<Variable, std::string> meanings_;
  std::map<Variable, Nodes> uses_;
};

using Modules = std::vector<std::unique_ptr<Module>>;

const Module* findModule(const Modules& modules, const std::string& name);

inline bool isDefinition(Node node) { return node.is(Kind::FunctionDef, Kind::AsyncFunctionDef); }
inline bool isNone(Node node) { return node.is(Kind::Constant) && node.value("value").get() == Py_None; }
inline bool isDunder(std::string_view name) { return name.starts_with("__") && name.ends_with("__"); }
/// The arguments of a call that has exactly `count`, all of them plain. Otherwise none.
Nodes plainArguments(Node call, size_t count);
/// The node and all that is below it.
Nodes nodesUnder(Node node);
/// The first line of a statement, its decorators and the comments that touch it from above.
int firstLineOf(const Module& module, size_t position);

template <class Value>
bool isOneOf(const Value& value, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), value) != choices.end();
}

} // namespace hasten::rewrite
