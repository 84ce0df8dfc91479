// rusage REPORT COMMAND...: runs the command, then writes its exit status, CPU seconds and peak KiB to
// REPORT. A child's peak memory starts at its parent's, so the parent has to be far smaller than a Python
// process.
#include <cstdio>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

double seconds(timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

int fail(const char* what) {
  std::perror(what);
  return 127;
}

} // namespace

int main(int argc, char** argv) {
  if (argc < 3) {
    std::fputs("usage: rusage REPORT COMMAND...\n", stderr);
    return 2;
  }
  const pid_t child = fork();
  if (child < 0) return fail("fork");
  if (child == 0) {
    execvp(argv[2], argv + 2);
    return fail(argv[2]);
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) < 0) return fail("wait4");

  std::FILE* report = std::fopen(argv[1], "w");
  if (!report) return fail(argv[1]);
  std::fprintf(report, "%d %f %ld\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
               seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss);
  return std::fclose(report) == 0 ? 0 : fail(argv[1]);
}
