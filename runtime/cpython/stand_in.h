// Native functions have no frames, yet a callee may ask who called it: to place a warning, to fill in a log
// record, or to give a new class its `__module__`.
#pragma once

#include "runtime/cpython/program.h"
#include "runtime/cpython/worker.h"

namespace hasten::runtime {

/// A frame for one site. It is never freed, so whoever keeps its frame object keeps something valid. A site
/// needs several only in recursion and in threads.
struct Spare {
  Spare* next;
  Spare** list;
  Frame frame;
};

/// Null when the site's module has not started, or memory has run out.
Spare* makeSpare(int64_t index);

/// While it lives, the thread's newest frame is one that stands at the site. Make it before anything else in
/// an operation can run Python code, which would change `hasten_site`.
class StandIn {
public:
  explicit StandIn(int64_t site = hasten_site);
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn();

private:
  Spare* spare_ = nullptr;
  FrameLink link_;
};

inline StandIn::StandIn(int64_t site) {
  if (site < 0) return;
  if ((spare_ = worker().spares[site]))
    worker().spares[site] = spare_->next;
  else if (!(spare_ = makeSpare(site)))
    return;
  PyThreadState* thread = PyThreadState_Get();
  Frame* newest = currentFrame(thread);
  Frame* frame = &spare_->frame;
  // In the function that Python entered, it takes the place of the prologue's frame.
  const bool isSameFunction = hasFrame(thread) && frameCode(newest)->co_name == frameCode(frame)->co_name &&
                              newest->f_globals == frame->f_globals;
  link_.push(thread, frame, isSameFunction);
}

inline StandIn::~StandIn() {
  if (!spare_) return;
  link_.pop(&spare_->frame);
  spare_->next = *spare_->list;
  *spare_->list = spare_;
}

} // namespace hasten::runtime
