#include "syntax/python.h"

#include "lsp/connection.h"
#include "lsp/report_process.h"

#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace hasten::lsp {
namespace {

/// The last byte that the child writes. Without one it did not finish.
constexpr char kSucceededMark = '+';
constexpr char kFailedMark = '-';

[[noreturn]] void runChild(const std::function<std::string()>& work, int output, pid_t parent) {
  PyOS_AfterFork_Child();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // Typing comes first.
  constexpr int kNiceness = 10;
  setpriority(PRIO_PROCESS, 0, kNiceness);
  std::string answer;
  try {
    answer = work() + kSucceededMark;
  } catch (const std::exception& error) {
    answer = error.what() + std::string(1, kFailedMark);
  } catch (...) {
    _exit(1);
  }
  _exit(writeAll(output, answer) ? 0 : 1);
}

} // namespace

ReportProcess::ReportProcess(const std::function<std::string()>& work) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  const pid_t parent = getpid();
  PyOS_BeforeFork();
  child_ = fork();
  const int error = errno;
  if (child_ == 0) runChild(work, ends[1], parent);
  PyOS_AfterFork_Parent();
  close(ends[1]);
  output_ = ends[0];
  if (child_ > 0) return;
  close(output_);
  throw std::system_error(error, std::generic_category(), "cannot start the compiler");
}

ReportProcess::~ReportProcess() {
  if (child_ > 0) reap();
  close(output_);
}

int ReportProcess::reap() {
  int status = 0;
  kill(child_, SIGKILL);
  while (waitpid(child_, &status, 0) < 0 && errno == EINTR) continue;
  child_ = 0;
  return status;
}

std::optional<ReportProcess::Outcome> ReportProcess::poll() {
  const bool isRunning = readAvailable(output_, received_);
  if (isRunning && Clock::now() < deadline_) return std::nullopt;
  const int status = reap();
  if (isRunning)
    return Outcome{false, "it took more than " + std::to_string(kTimeLimit.count()) + " seconds"};
  if (WIFSIGNALED(status)) return Outcome{false, std::string("it died: ") + strsignal(WTERMSIG(status))};
  if (WEXITSTATUS(status) != 0 || received_.empty()) return Outcome{false, "it gave no answer"};
  const bool hasSucceeded = received_.back() == kSucceededMark;
  received_.pop_back();
  return Outcome{hasSucceeded, std::move(received_)};
}

} // namespace hasten::lsp
