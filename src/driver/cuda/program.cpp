#include "driver/cuda/program.h"

#include "runtime/grid/grid.h"

#include <algorithm>

namespace hasten::cuda {

uint64_t siteOf(uint64_t status) { return ~status & ((uint64_t{1} << grid::kSiteBits) - 1); }

Outcome Program::launch(Call& call) {
  const auto isKnown = [&](const Span& span) { return span.argument < facts.writes.size(); };
  if (!call.problem.empty() || call.words.size() != facts.words || !std::ranges::all_of(call.spans, isKnown))
    throw std::logic_error("the kernel was compiled for other arguments");
  if (std::ranges::count(call.sizes, 0U) != 0) return {};
  if (facts.casts && call.hasOddPointer)
    return {.kind = Outcome::Kind::Declined,
            .reason = "it casts a pointer whose memory is not aligned to 8 bytes"};
  return run(call);
}

} // namespace hasten::cuda
