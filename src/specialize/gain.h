// Estimates what compiling saves. Native arithmetic is far faster than bytecode, but an operation on objects
// is slower, because the interpreter caches attribute lookups and calls Python functions without C.
#pragma once

#include "specialize/call_graph.h"

namespace hasten::specialize {

class Gain {
public:
  explicit Gain(World& world);

  /// The functions, and perhaps the main module's body, that are better left as bytecode.
  std::vector<SourceFunctionId> losers();
  /// Takes out of each entry the instances that would not repay the call, and queues it.
  void rejectEntries();

private:
  /// In units of one simple bytecode operation, for one call.
  struct Estimate {
    double own = 0;
    double callees = 0;
  };

  double ownGain(InstanceId id);
  bool worthwhile(InstanceId id);
  bool loses(InstanceId id);

  World& world_;
  CallGraph graph_;
  std::map<InstanceId, Estimate> estimates_;
};

/// The calls into CPython that an instance makes on its usual paths.
std::vector<Step> usualObjectUses(World& world, const Instance& instance);

} // namespace hasten::specialize
