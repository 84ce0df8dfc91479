#include "driver/cache_entries.h"

#include "driver/digest.h"

namespace hasten::driver {
namespace {

// A build is a checksum followed by NUL-terminated fields: this format, the key, the artifact's digest,
// the report, and a path and a digest for each dependency. None of them can contain a NUL.
constexpr std::string_view kBuildFormat = "hasten manifest 1";
constexpr size_t kFixedFields = 4;
// A unit is a checksum of this format, its key and its object code, followed by that code.
constexpr std::string_view kUnitFormat = "hasten unit 1";

std::string unitChecksum(const std::string& key, std::string_view object) {
  return Hasher().add(kUnitFormat).add(key).add(object).hex();
}

} // namespace

std::string encodeBuild(const std::string& key, const Build& build) {
  std::string body;
  const auto append = [&](std::string_view field) { body.append(field).push_back('\0'); };
  append(kBuildFormat);
  append(key);
  append(build.artifact.stem().native());
  append(build.reportJson);
  for (const Dependency& dependency : build.dependencies) {
    append(dependency.path);
    append(dependency.digest);
  }
  return digestOf(body) + body;
}

std::optional<Build> decodeBuild(const std::string& key, std::string_view content) {
  if (content.size() < kDigestLength) return std::nullopt;
  std::string_view body = content.substr(kDigestLength);
  if (!content.starts_with(digestOf(body))) return std::nullopt;

  std::vector<std::string> fields;
  for (size_t end; (end = body.find('\0')) != std::string_view::npos; body.remove_prefix(end + 1))
    fields.emplace_back(body.substr(0, end));
  if (fields.size() < kFixedFields || fields[0] != kBuildFormat || fields[1] != key) return std::nullopt;
  // A dependency that is dropped here would let a stale build pass for current.
  if (!body.empty() || (fields.size() - kFixedFields) % 2 != 0) return std::nullopt;
  if (fields[2].find_first_not_of(kHexDigits) != std::string::npos) return std::nullopt;

  Build build{.reportJson = std::move(fields[3])};
  if (!fields[2].empty()) build.artifact = fields[2] + kArtifactExtension;
  for (size_t i = kFixedFields; i + 1 < fields.size(); i += 2)
    build.dependencies.push_back({.path = fields[i], .digest = fields[i + 1]});
  return build;
}

std::string encodeUnit(const std::string& key, std::string_view object) {
  return unitChecksum(key, object).append(object);
}

std::optional<std::string> decodeUnit(const std::string& key, std::string_view content) {
  if (content.size() < kDigestLength) return std::nullopt;
  const std::string_view object = content.substr(kDigestLength);
  if (!content.starts_with(unitChecksum(key, object))) return std::nullopt;
  return std::string(object);
}

} // namespace hasten::driver
