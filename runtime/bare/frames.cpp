// An exception holds its first site. The others go to one ring, so noting them takes no allocation.
#include "runtime/bare/frames.h"

#include "runtime/bare.h"
#include "runtime/bare/stream.h"
#include "runtime/libc/program.h"

using namespace hasten::runtime;

namespace {

struct PassedFrame {
  uint32_t serial, site;
};
constexpr unsigned kRingSize = 128;
PassedFrame frameRing[kRingSize];
unsigned oldestFrame;
uint32_t lastSerial;

} // namespace

void hasten::runtime::forEachFrame(const Trace& trace, void (*visit)(int64_t site)) {
  if (trace.serial == 0) return;
  visit(trace.firstSite);
  for (unsigned age = 0; age < kRingSize; ++age)
    if (const PassedFrame frame = frameRing[(oldestFrame + age) % kRingSize]; frame.serial == trace.serial)
      visit(frame.site);
}

void hasten_traceback(int64_t site) {
  // It may have interrupted the writing of a call's arguments, which the next call must not see.
  outgoing.clear();
  hasten_release_layouts();
  raiseErrorOfSite(site);
  if (placeOf(site).line == 0) return;
  const Ref exception(hasten_op_catch());
  if (!exception) return;
  hasten_op_reraise(exception);
  Trace& trace = as<ExceptionObject>(exception)->trace;
  if (trace.serial != 0) {
    frameRing[oldestFrame++ % kRingSize] = {trace.serial, uint32_t(site)};
    return;
  }
  lastSerial += lastSerial == UINT32_MAX ? 2 : 1;
  trace.serial = lastSerial, trace.firstSite = uint32_t(site);
}
