#include "driver/memory_limit.h"

#include "driver/compiler_process.h"
#include "driver/host.h"
#include "driver/traceless.h"
#include "support/fault.h"

#include <cstring>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

bool isLimited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/// An exception that it has no memory to report ends the process, and the parent says so.
// NOLINTNEXTLINE(bugprone-exception-escape)
[[noreturn]] void compileAsChild(const Job& job, const fs::path& directory) noexcept {
  PyOS_AfterFork_Child();
  if (const std::optional<fs::path> errors = errorsFileIn(directory))
    dup2(open(errors->c_str(), O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  leaveOutcome(directory, [&] { return compileHere(job, directory); });
  _exit(0);
}

std::optional<Build> compileInFork(const Job& job, const fs::path& directory) {
  const Traceless traceless;
  PyOS_BeforeFork();
  const pid_t child = fork();
  const int error = errno;
  if (child == 0) compileAsChild(job, directory);
  PyOS_AfterFork_Parent();
  if (child < 0) throw Failure(std::string("cannot start the compiler: ") + std::strerror(error));
  try {
    return awaitOutcome(child, directory);
  } catch (const InternalFault& problem) {
    // A lack of memory can look like any fault.
    if (isSwitchedOn("HASTEN_STRICT")) throw;
    const std::string cause = problem.what();
    throw Failure("the compiler failed under the limit on memory: " + cause.substr(0, cause.find('\n')));
  }
}

} // namespace

Builder::Compiler compilerUnderMemoryLimit(const Job& job) {
  if (!isLimited(RLIMIT_AS) && !isLimited(RLIMIT_DATA)) return {};
  return [&job](const fs::path& directory) { return compileInFork(job, directory); };
}

} // namespace hasten::driver
