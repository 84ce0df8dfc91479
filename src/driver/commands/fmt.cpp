// `hasten fmt`. Every file is formatted before any is written, so that a formatter's failure changes nothing.
#include "driver/commands/commands.h"
#include "driver/formatting.h"

#include <map>
#include <unistd.h>

namespace hasten::driver {
namespace {

/// By a rename, so that a full disk leaves the old text.
void rewrite(const fs::path& file, const std::string& content) {
  const ScratchDirectory scratch(file.parent_path());
  const fs::path draft = scratch.path() / "draft";
  writeFile(draft, content);
  fs::permissions(draft, fs::status(file).permissions());
  fs::rename(draft, file);
}

} // namespace

int fmtCommand(const Options& options) {
  // A link stays a link, and a file that is named twice is formatted once.
  std::set<fs::path> files;
  for (const std::string& target : options.targets.empty() ? std::vector<std::string>{"."} : options.targets)
    for (const fs::path& file : sourcesOfTarget(target)) files.insert(resolved(file));

  std::map<fs::path, Project> projects;
  std::map<fs::path, std::string> changes;
  size_t broken = 0;
  for (const fs::path& file : files) {
    const fs::path directory = file.parent_path();
    if (!projects.contains(directory)) projects[directory] = findProject(directory);
    const std::string content = contentOf(file);
    try {
      if (std::string result = formatSource(content, file, projects[directory]); result != content)
        changes[file] = std::move(result);
    } catch (const Failure& failure) {
      if (failure.status != kExitProblemFound) throw;
      printError(failure.what());
      ++broken;
    }
  }

  const bool onlyChecks = options.has("--check");
  for (const auto& [file, content] : changes)
    if (!onlyChecks && access(file.c_str(), W_OK) != 0) throwErrno("cannot write " + displayPath(file));
  for (const auto& [file, content] : changes) {
    if (onlyChecks) {
      print("would format " + displayPath(file) + "\n");
    } else {
      rewrite(file, content);
      printProgress("formatted " + displayPath(file));
    }
  }
  printProgress(std::to_string(changes.size()) + " of " + counted(files.size(), "file") +
                (onlyChecks ? " would change" : " changed"));
  return broken != 0 || (onlyChecks && !changes.empty()) ? kExitProblemFound : 0;
}

} // namespace hasten::driver
