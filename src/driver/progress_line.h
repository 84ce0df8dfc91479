#pragma once

#include "support/build_services.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace hasten::driver {

/// Once a build has taken a second, keeps one line of standard error saying what it is doing. The line is
/// erased at the end.
class ProgressLine final : public ProgressListener {
public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() override;

  void report(std::string_view activity, size_t done, size_t total) noexcept override;

private:
  void draw();

  std::mutex mutex_;
  std::condition_variable finished_;
  bool isFinished_ = false;
  std::string status_ = "starting";
  std::thread painter_;
};

} // namespace hasten::driver
