// Ties a file's scopes to the code objects that CPython makes of them, and gives those their prologues.
#pragma once

#include "syntax/source_file.h"

namespace hasten::syntax {

/// Has the module's own, and lacks those that CPython dropped as dead code.
using CodeObjects = std::map<const Scope*, Object>;

/// `code` has the shape of what `file.tree` compiles to as it is now.
CodeObjects findCodeObjects(const SourceFile& file, const Object& code);

/// What the module's bytecode adds to `__conditional_annotations__` once it has run this annotated
/// assignment. None if its positions do not tell.
std::optional<int> annotationNumber(const Object& moduleCode, Node statement);

/// The constant that the loader replaces with this entry.
Object entryPlaceholder(size_t entry);

/// Puts the prologue of runtime/abi.h into a file's tree, and takes it out again when it is destroyed.
class Prologues {
public:
  Prologues() = default;
  Prologues(const Prologues&) = delete;
  ~Prologues();

  /// A global that a module's entry is to be shown, with a constant, after a statement of its body.
  struct Seal {
    std::string name;
    Object description;
  };
  using Seals = std::map<size_t, Seal>;

  /// `scope` is a module or a `def` that does not suspend.
  void add(const Scope& scope, size_t entry, const Seals& seals = {});

private:
  /// Each node with its real body.
  std::vector<std::pair<Object, Object>> originals_;
};

} // namespace hasten::syntax
