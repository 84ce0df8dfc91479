// Infers what is not annotated, over all the modules as one call graph.
#pragma once

#include "rewrite/lattice.h"
#include "rewrite/readers.h"

namespace hasten::rewrite {

/// A place where an annotation could stand.
struct Slot {
  enum class Role : uint8_t { Parameter, Result, Variable };
  Role role;
  const Module* module;
  /// An `arg`, a definition, or the target of a variable's first assignment.
  Node node;
  /// Of a parameter or a result. Null for a lambda's.
  const check::Function* function = nullptr;
  /// Unknown if it could not be inferred.
  TypeRef type = nullptr;
  /// What `type` is derived from: the join of all that flows into it.
  TypeRef evidence = nullptr;
  int changes = 0;
  /// Something says what a parameter is given, as against what its body assigns to it.
  bool isReached = false;
  bool isMutated = false;
  /// Containers of different items are passed for it.
  bool isView = false;
};

struct Inference {
  Lattice lattice;
  /// In the order of the source.
  std::vector<Slot> slots;
  /// The index of each by its node.
  std::map<Node, size_t> places;
  /// The first targets of variables that have no slot, and get more from elsewhere than the analysis sees.
  std::set<Node> outgrown;

  const Slot* find(Node node) const { return places.contains(node) ? &slots[places.at(node)] : nullptr; }
};

/// The workspace is left assuming what was found. Without `acrossCalls`, arguments are no evidence.
Inference infer(const Program& program, const AnnotationReaders& readers, bool acrossCalls);

} // namespace hasten::rewrite
