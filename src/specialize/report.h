// Turns the fixpoint's facts into the report that `explain` and `--report-opt-json` show.
#pragma once

#include "specialize/call_graph.h"

namespace hasten::specialize {

Report makeReport(World& world, const CallGraph& graph);
/// For a program of which nothing may be compiled.
Report reportAllPython(const Program& program, const Remark& reason);
/// Points at the operation that most keeps the function from gaining.
Remark whyNoGain(World& world, SourceFunctionId function);

} // namespace hasten::specialize
