// Runs the specializer in a child process, so that its time, its memory and its faults stay out of the
// server.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <sys/types.h>

namespace hasten::lsp {

using Clock = std::chrono::steady_clock;

class ReportProcess {
public:
  static constexpr std::chrono::seconds kTimeLimit{120};

  struct Outcome {
    bool hasSucceeded = false;
    /// What `work` gave, or else what went wrong.
    std::string text;
  };

  /// Forks, and calls `work` in the child. Throws std::system_error.
  explicit ReportProcess(const std::function<std::string()>& work);
  ReportProcess(const ReportProcess&) = delete;
  /// Ends the child if it is still running.
  ~ReportProcess();

  /// To wait on, until the deadline at the latest.
  int output() const { return output_; }
  Clock::time_point deadline() const { return deadline_; }
  /// Absent while it is running. Does not wait.
  std::optional<Outcome> poll();

private:
  int reap();

  pid_t child_ = 0;
  int output_ = -1;
  Clock::time_point deadline_ = Clock::now() + kTimeLimit;
  std::string received_;
};

} // namespace hasten::lsp
