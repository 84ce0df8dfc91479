// Tracks which instances read which facts, so that a fact that grows sends only those back for another pass.
#pragma once

#include "support/id.h"

#include <set>

namespace hasten::specialize {

using InstanceId = Id<struct InstanceTag>;
using Readers = std::set<InstanceId>;

class Worklist {
public:
  /// The instance being specialized, if any.
  InstanceId current;

  void read(Readers& readers) const {
    if (current) readers.insert(current);
  }
  void changed(const Readers& readers) { pending_.insert(readers.begin(), readers.end()); }
  void add(InstanceId instance) { pending_.insert(instance); }
  void remove(InstanceId instance) { pending_.erase(instance); }
  /// The newest goes first, which puts callees before their callers.
  InstanceId next() const { return pending_.empty() ? InstanceId() : *pending_.rbegin(); }

private:
  std::set<InstanceId> pending_;
};

} // namespace hasten::specialize
