// The typed code between parallel.enter and parallel.leave.
#pragma once

#include "specialize/call_graph.h"

namespace hasten::specialize {

/// True if a value of type `other` may lead to an element of the array or list `written`.
bool mayShareElements(World& world, const Type& written, const Type& other);

/// Queues the instances that have a region which a team cannot run, to get an ordinary loop there instead.
/// True if there are any.
bool rejectRegions(World& world);

/// Why each parallel loop that no instance splits runs on one thread.
std::vector<Remark> remarksOnSerialLoops(World& world, SourceFunctionId function,
                                         llvm::ArrayRef<InstanceId> instances);

/// Makes each region a `parallel` function, which has the source of the one that it came from.
void outlineRegions(ir::Module& module, Table<ir::FunctionId, SourceFunctionId>& sources);

} // namespace hasten::specialize
