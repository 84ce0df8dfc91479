#include "driver/bundle.h"

#include "driver/digest.h"
#include "driver/targets.h"

#include <unistd.h>

namespace hasten::driver {
namespace {

/// An extension from a build in place would stand in for the package's source.
bool isEarlierExtension(const fs::path& file) {
  return file.filename().string().starts_with("__init__.") && file.extension() == ".so" &&
         !sourceFileAt(file.parent_path() / "__init__").empty();
}

bool overlap(const std::set<std::string>& names, const std::set<std::string>& others) {
  for (const std::string& name : names)
    for (const std::string& other : others)
      if ((name + ".").starts_with(other + ".") || (other + ".").starts_with(name + ".")) return true;
  return false;
}

bool isOccupied(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

/// The files of the builds that a new one replaces.
struct Earlier {
  fs::path directory;
  std::set<std::pair<fs::path, std::string>> files;
  /// Those that the new build has no use for.
  std::set<fs::path> obsolete;

  bool wrote(const fs::path& place) const {
    const auto found = files.lower_bound({place, ""});
    return found != files.end() && found->first == place;
  }

  bool isIntact(const fs::path& place) const {
    const std::optional<std::string> content = readFile(directory / place);
    return content && files.contains({place, digestOf(*content)});
  }

  bool willBeGone(const fs::path& place) const {
    if (obsolete.contains(place) || !isOccupied(directory / place)) return true;
    return isDirectory(directory / place) && !fs::is_symlink(directory / place) &&
           !fs::is_empty(directory / place) &&
           std::ranges::all_of(fs::directory_iterator(directory / place),
                               [&](const fs::path& inner) { return willBeGone(place / inner.filename()); });
  }

  void requireRoomFor(const fs::path& place) const {
    if (!willBeGone(place) && !isIntact(place)) refuse(place);
    for (fs::path outer = place.parent_path(); !outer.empty(); outer = outer.parent_path())
      if (!isDirectory(directory / outer) && !willBeGone(outer)) refuse(outer);
  }

  [[noreturn]] void refuse(const fs::path& place) const {
    throw Failure(displayPath(directory / place) + " is in the way, and " +
                      (wrote(place) ? "has changed since a build wrote it" : "no earlier build wrote it"),
                  "remove it, or give another directory with `-o`");
  }
};

/// Python would take a directory that is left behind for a namespace package, so the bytecode goes too.
void removeWithEmptyParents(const fs::path& directory, const fs::path& place) {
  const fs::path file = directory / place;
  fs::remove(file);
  std::error_code ignored;
  if (isSourceFile(file)) {
    const fs::path cache = file.parent_path() / "__pycache__";
    for (const fs::path& bytecode : fs::directory_iterator(cache, ignored))
      if (bytecode.extension() == ".pyc" &&
          bytecode.filename().string().starts_with(file.stem().string() + "."))
        fs::remove(bytecode, ignored);
    rmdir(cache.c_str());
  }
  for (fs::path outer = place.parent_path(); !outer.empty(); outer = outer.parent_path())
    rmdir((directory / outer).c_str());
}

} // namespace

void Bundle::add(const fs::path& place, std::string content, bool executable) {
  made_[place] = {std::move(content), executable};
}

void Bundle::addRoots(const fs::path& prefix, const ModuleFiles& roots) {
  for (const auto& [name, file] : roots) {
    const fs::path place = prefix / placeOf(name, file);
    if (isPackageFile(file))
      addDirectory(place.parent_path(), fs::path(file).parent_path());
    else
      copies_[place] = file;
  }
}

void Bundle::addDirectory(const fs::path& place, const fs::path& from) {
  addDirectory(place, from, {directory_});
}

void Bundle::addDirectory(const fs::path& place, const fs::path& from, std::set<fs::path> enclosing) {
  enclosing.insert(resolved(from));
  for (const fs::path& path : fs::directory_iterator(from)) {
    if (isFile(path) && !isEarlierExtension(path) && path.filename() != BuildRecord::kFileName)
      copies_[place / path.filename()] = path;
    else if (isDirectory(path) && !holdsNoProjectSource(path) && !enclosing.contains(resolved(path)))
      addDirectory(place / path.filename(), path, enclosing);
  }
}

void Bundle::forEachFile(const std::function<void(const fs::path&, const Made&)>& visit) const {
  for (const auto& [place, from] : copies_) {
    std::error_code absent;
    if (made_.contains(place) || fs::equivalent(from, directory_ / place, absent)) continue;
    visit(place,
          {contentOf(from), (fs::status(from).permissions() & fs::perms::owner_exec) != fs::perms::none});
  }
  for (const auto& [place, file] : made_) visit(place, file);
}

void Bundle::write(const std::set<std::string>& names, const Spares& spares) const {
  BuildRecord record(directory_);
  RecordedBuild next{.names = names};
  Earlier earlier{.directory = directory_};
  std::erase_if(record.builds, [&](const RecordedBuild& build) {
    if (!overlap(build.names, names)) return false;
    for (const auto& file : build.files)
      (spares && build.names == names && spares(file.first) ? next.files : earlier.files).insert(file);
    return true;
  });
  for (const fs::path& place : claimed_)
    earlier.files.emplace(place, digestOf(contentOf(directory_ / place)));
  std::set<fs::path> edited;
  for (const auto& [place, digest] : earlier.files)
    if (!holds(place) && isFile(directory_ / place))
      (earlier.isIntact(place) ? earlier.obsolete : edited).insert(place);

  std::set<fs::path> changing;
  forEachFile([&](const fs::path& place, const Made& file) {
    if (readFile(directory_ / place) != file.content) {
      earlier.requireRoomFor(place);
      changing.insert(place);
    } else if (!made_.contains(place) && !earlier.wrote(place)) {
      // It is the user's, and only happens to equal the copy.
      return;
    }
    next.files.emplace(place, digestOf(file.content));
  });

  // Wherever this build is interrupted, the next one knows the files of both.
  RecordedBuild& entry = record.builds.emplace_back(next);
  entry.files.insert(earlier.files.begin(), earlier.files.end());
  if (!changing.empty()) record.save();
  for (const fs::path& place : earlier.obsolete) removeWithEmptyParents(directory_, place);
  forEachFile([&](const fs::path& place, const Made& file) {
    if (changing.contains(place)) replaceFile(directory_ / place, file.content, file.executable);
  });
  entry = std::move(next);
  std::ranges::sort(record.builds, {}, &RecordedBuild::names);
  record.save();
  for (const fs::path& place : edited)
    printWarning(displayPath(directory_ / place) +
                 " is no longer part of the build, and stays because it has changed since it was written");
}

} // namespace hasten::driver
