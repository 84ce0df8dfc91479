#pragma once

#include "specialize/world.h"

namespace hasten::specialize {

/// The instances that native execution can reach once the fixpoint has settled, and how they call each other.
class CallGraph {
public:
  explicit CallGraph(World& world);

  /// The entries that call something.
  std::vector<InstanceId> entries;
  /// Callees come before their callers, except within a cycle.
  std::vector<InstanceId> reached;
  std::set<InstanceId> recursive;

private:
  unsigned visit(World& world, InstanceId id);

  std::map<InstanceId, unsigned> number_;
  std::vector<InstanceId> open_;
};

} // namespace hasten::specialize
