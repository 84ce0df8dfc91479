// Every new content is first written beside its place. Then each old file gets a second name and the new one
// is renamed over it, so undoing a step takes one rename and no free space.
#include "rewrite/transaction.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace hasten::rewrite {
namespace {

class Transaction {
public:
  /// Ctrl-C waits until the files are in one state or the other.
  Transaction() {
    sigset_t held;
    sigemptyset(&held);
    for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &signals_);
  }
  Transaction(const Transaction&) = delete;
  ~Transaction() {
    for (const Step& step : steps_)
      for (const std::string& spare : {step.staged, step.backup})
        if (!spare.empty()) unlink(spare.c_str());
    pthread_sigmask(SIG_SETMASK, &signals_, nullptr);
  }

  void stage(const FileChange& change) {
    Step& step = steps_.emplace_back(Step{.path = change.path, .removes = !change.content});
    if (step.removes) return;
    struct stat model{};
    const bool hasModel = stat(change.model.c_str(), &model) == 0;
    const std::string name = spareName(step.path);
    const int file = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, hasModel ? 0600 : 0666);
    if (file < 0) fail(step, errno);
    step.staged = name;
    // Only the superuser may give a file away, but anyone may keep a group of theirs.
    if (hasModel && fchown(file, model.st_uid, model.st_gid) != 0)
      std::ignore = fchown(file, -1, model.st_gid);
    const bool isWritten = writeAll(file, *change.content) &&
                           (!hasModel || fchmod(file, model.st_mode & 07777) == 0) && fsync(file) == 0;
    const int error = errno;
    if (close(file) != 0 || !isWritten) fail(step, isWritten ? errno : error);
  }

  void commit() {
    for (Step& step : steps_) {
      if (perform(step)) continue;
      const int error = errno;
      fail(step, error, undo());
    }
  }

private:
  struct Step {
    std::string path;
    bool removes = false;
    /// Each is empty unless that file exists.
    std::string staged, backup;
    bool hasChanged = false;
  };

  [[noreturn]] static void fail(const Step& step, int error, const std::string& lost = {}) {
    throw std::system_error(error, std::generic_category(),
                            (lost.empty() ? "no file was changed: " : lost) +
                                (step.removes ? "cannot remove " : "cannot write ") + step.path);
  }

  static bool writeAll(int file, std::string_view rest) {
    while (!rest.empty()) {
      const ssize_t count = write(file, rest.data(), rest.size());
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) rest.remove_prefix(count);
    }
    return true;
  }

  std::string spareName(const std::filesystem::path& beside) {
    for (struct stat status{};;) {
      std::string name =
          beside.parent_path() / (".hasten-" + std::to_string(getpid()) + "-" + std::to_string(++names_));
      if (lstat(name.c_str(), &status) != 0) return name;
    }
  }

  bool perform(Step& step) {
    const char* path = step.path.c_str();
    if (struct stat status{}; lstat(path, &status) == 0 && !S_ISDIR(status.st_mode)) {
      const std::string backup = spareName(step.path);
      // With a link the path is never missing, but some file systems have none.
      if (step.removes || link(path, backup.c_str()) != 0) {
        if (rename(path, backup.c_str()) != 0) return false;
        step.hasChanged = true;
      }
      step.backup = backup;
    }
    if (step.removes) return true;
    if (rename(step.staged.c_str(), path) != 0) return false;
    step.staged.clear();
    step.hasChanged = true;
    return true;
  }

  /// Says what could not be put back.
  std::string undo() {
    std::string lost;
    for (size_t i = steps_.size(); i-- > 0;) {
      Step& step = steps_[i];
      if (!step.hasChanged) continue;
      if (step.backup.empty()) {
        if (unlink(step.path.c_str()) != 0) lost += step.path + " is left behind; ";
      } else if (rename(step.backup.c_str(), step.path.c_str()) != 0) {
        lost += "the old " + step.path + " is now " + step.backup + "; ";
      }
      step.backup.clear();
    }
    return lost;
  }

  std::vector<Step> steps_;
  int names_ = 0;
  sigset_t signals_{};
};

} // namespace

void changeAllOrNone(const std::vector<FileChange>& changes) {
  Transaction transaction;
  for (const FileChange& change : changes) transaction.stage(change);
  transaction.commit();
}

} // namespace hasten::rewrite
