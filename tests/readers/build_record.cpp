// The record of what `hasten build` wrote, which decides what the next build removes.
#include "driver/build_record.h"
#include "driver/console.h"
#include "tests/readers/input_file.h"
#include "tests/readers/target.h"

void hasten::fuzz::readInput(std::string_view input) {
  using namespace driver;
  const fs::path directory = fileHolding(input, BuildRecord::kFileName).parent_path();
  std::vector<RecordedBuild> builds;
  try {
    const BuildRecord record(directory);
    builds = record.builds;
    record.save();
  } catch (const Failure&) {
    return;
  }
  const BuildRecord again(directory);
  require(again.builds.size() == builds.size(), "saving keeps every build");
  for (size_t i = 0; i < builds.size(); ++i) {
    require(again.builds[i].names == builds[i].names && again.builds[i].files == builds[i].files,
            "a build reads back as it was saved");
    for (const auto& [place, digest] : builds[i].files) {
      // The system stops reading a path at a NUL.
      const fs::path seen = fs::path((directory / place).c_str()).lexically_normal();
      require(seen.native().starts_with((directory / "").native()),
              "a recorded file is inside the directory");
    }
  }
}
