// The record is not JSON because a file's name need not be UTF-8:
//
//   hasten-build-record 1
//   build
//   name "module app"
//   file "app/__init__.py" DIGEST
#include "driver/build_record.h"

#include "driver/console.h"

#include <algorithm>
#include <fcntl.h>
#include <iomanip>
#include <sstream>
#include <sys/file.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

constexpr std::string_view kHeader = "hasten-build-record 1\n";

bool staysInside(const fs::path& place) {
  // The system would end the path at a NUL, which may come just after two dots.
  return place.is_relative() && place.has_filename() && std::ranges::count(place, "..") == 0 &&
         place.native().find('\0') == std::string::npos;
}

std::optional<std::vector<RecordedBuild>> parse(const std::string& text) {
  if (!text.starts_with(kHeader)) return std::nullopt;
  std::vector<RecordedBuild> builds;
  std::istringstream words(text.substr(kHeader.size()));
  for (std::string kind, value, digest; words >> kind;) {
    if (kind == "build") {
      builds.emplace_back();
      continue;
    }
    if (builds.empty() || !(words >> std::quoted(value))) return std::nullopt;
    if (kind == "name")
      builds.back().names.insert(value);
    else if (kind == "file" && staysInside(value) && words >> digest)
      builds.back().files.emplace(value, digest);
    else
      return std::nullopt;
  }
  return builds;
}

} // namespace

BuildRecord::Lock::Lock(const fs::path& directory) {
  fs::create_directories(directory);
  descriptor = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) throwErrno("cannot write in " + directory.string());
  // A file system without locks still serves one build at a time.
  flock(descriptor, LOCK_EX);
}

BuildRecord::Lock::~Lock() { close(descriptor); }

BuildRecord::BuildRecord(const fs::path& directory) : lock_(directory), file_(directory / kFileName) {
  if (!fs::exists(file_)) return;
  std::optional<std::vector<RecordedBuild>> parsed = parse(contentOf(file_));
  if (!parsed)
    throw Failure(displayPath(file_) + " is damaged, or comes from another version of Hasten",
                  "remove it with what was built there, or give another directory with `-o`");
  builds = std::move(*parsed);
}

void BuildRecord::save() const {
  std::ostringstream text;
  text << kHeader;
  for (const RecordedBuild& build : builds) {
    text << "build\n";
    for (const std::string& name : build.names) text << "name " << std::quoted(name) << '\n';
    for (const auto& [place, digest] : build.files)
      text << "file " << std::quoted(place.native()) << ' ' << digest << '\n';
  }
  if (readFile(file_) != text.str()) replaceFile(file_, text.str(), false);
}

} // namespace hasten::driver
