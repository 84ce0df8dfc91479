// The cache's builds, with their lists of inputs, and its units.
#include "driver/cache_entries.h"
#include "driver/digest.h"
#include "tests/readers/target.h"

void hasten::fuzz::readInput(std::string_view input) {
  using namespace driver;
  const std::string key = "key";
  decodeBuild(key, input);
  decodeUnit(key, input);
  require(decodeUnit(key, encodeUnit(key, input)) == input, "a unit reads back");

  // A mutation would seldom get past the checksum.
  const std::string content = digestOf(input).append(input);
  const std::optional<Build> build = decodeBuild(key, content);
  if (!build) return;
  require(!build->artifact.has_parent_path(), "an artifact is in the cache's own directory");
  require(encodeBuild(key, *build) == content, "all of a build is understood");
}
