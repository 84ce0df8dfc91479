#include "driver/bundle.h"

#include "driver/targets.h"

namespace hasten::driver {
namespace {

bool isAtOrUnder(const fs::path& path, const fs::path& directory) {
  return std::ranges::mismatch(directory, path).in1 == directory.end();
}

/// An extension from a build in place would stand in for the package's source.
bool isEarlierExtension(const fs::path& file) {
  return file.filename().string().starts_with("__init__.") && file.extension() == ".so" &&
         !sourceFileAt(file.parent_path() / "__init__").empty();
}

void replace(const fs::path& file, const std::string& content, bool executable) {
  fs::create_directories(file.parent_path());
  const ScratchDirectory scratch(file.parent_path());
  const fs::path draft = scratch.path() / "draft";
  writeFile(draft, content);
  if (executable) {
    // Whoever may read it, by the umask, may run it.
    const auto readers = static_cast<unsigned>(fs::status(draft).permissions()) & 0444U;
    fs::permissions(draft, static_cast<fs::perms>(readers >> 2), fs::perm_options::add);
  }
  if (std::rename(draft.c_str(), file.c_str()) != 0) throwErrno("cannot write " + file.string());
}

} // namespace

std::string contentOf(const fs::path& file) {
  std::optional<std::string> content = readFile(file);
  if (!content) throwErrno("cannot read " + file.string());
  return std::move(*content);
}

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
    if (isFile(path) && !isEarlierExtension(path))
      copies_[place / path.filename()] = path;
    else if (isDirectory(path) && !holdsNoProjectSource(path) && !enclosing.contains(resolved(path)))
      addDirectory(place / path.filename(), path, enclosing);
  }
}

template <class Visit>
void Bundle::forEachChange(const fs::path& under, Visit visit) const {
  const auto offer = [&](const fs::path& place, const Made& file) {
    if (readFile(directory_ / place) != file.content) visit(directory_ / place, file);
  };
  for (const auto& [place, from] : copies_) {
    std::error_code absent;
    if (!isAtOrUnder(place, under) || made_.contains(place) ||
        fs::equivalent(from, directory_ / place, absent))
      continue;
    offer(place,
          {contentOf(from), (fs::status(from).permissions() & fs::perms::owner_exec) != fs::perms::none});
  }
  for (const auto& [place, file] : made_)
    if (isAtOrUnder(place, under)) offer(place, file);
}

void Bundle::protect(const fs::path& place) const {
  forEachChange(place, [](const fs::path& file, const Made&) {
    if (fs::exists(file))
      throw Failure(displayPath(file) + " is in the way, and no earlier build wrote it",
                    "remove it, or give another directory with `-o`");
  });
}

void Bundle::prune(const fs::path& place) const {
  if (!isDirectory(directory_ / place)) return;
  std::vector<fs::path> strays;
  for (const fs::path& file : fs::recursive_directory_iterator(directory_ / place)) {
    const fs::path found = file.lexically_relative(directory_);
    if (isSourceFile(file) && !copies_.contains(found) && !made_.contains(found)) strays.push_back(file);
  }
  for (const fs::path& file : strays) fs::remove(file);
}

void Bundle::write() const {
  forEachChange({},
                [](const fs::path& path, const Made& file) { replace(path, file.content, file.executable); });
}

} // namespace hasten::driver
