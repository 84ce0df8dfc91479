// A library's functions get their types from their callers, so tools look at it through the files that import
// it.
#pragma once

#include "driver/files.h"
#include "support/report.h"

#include <llvm/ADT/StringRef.h>

namespace hasten::driver {

/// Whether some line has both words. This only picks files worth compiling, so it may say yes too often.
bool mentions(const fs::path& file, llvm::StringRef keyword, llvm::StringRef word);

/// How many of the functions nothing calls, and then how many have only arguments of unknown types.
std::pair<int, int> gapsIn(const std::vector<FunctionReport>& functions);

/// The result with the fewest gaps. `through(program)` gives what compiling it shows of `file`: an optional
/// that has `functions`. `candidates()` gives the files that may import `file`.
template <class Candidates, class Through>
auto throughBestImporter(const fs::path& file, const Candidates& candidates, const Through& through) {
  constexpr int kMostImporters = 8;
  constexpr std::pair kNoGaps(0, 0);
  auto best = through(file);
  if (!best || gapsIn(best->functions) == kNoGaps) return best;
  const std::string module =
      file.stem() == "__init__" ? resolved(file).parent_path().filename() : file.stem();
  int tried = 0;
  for (const fs::path& importer : candidates()) {
    if (importer.extension() == ".pyi" || isSameFile(importer, file) || !mentions(importer, "import", module))
      continue;
    auto other = through(importer);
    // It may import another file of that name, such as a built copy.
    if (other && !other->functions.empty() && gapsIn(other->functions) < gapsIn(best->functions))
      best = std::move(other);
    if (gapsIn(best->functions) == kNoGaps || ++tried == kMostImporters) break;
  }
  return best;
}

} // namespace hasten::driver
