#include "driver/files.h"

#include "driver/build_record.h"
#include "driver/console.h"
#include "support/module_files.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <memory>
#include <sys/stat.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

} // namespace

bool holdsNoProjectSource(const fs::path& directory) {
  const std::string name = directory.filename();
  const bool isBuiltCopy = name.ends_with(".src") && isFile(directory.parent_path() / BuildRecord::kFileName);
  return isBuiltCopy || name.starts_with('.') || name == "__pycache__" || name == "site-packages" ||
         name == "node_modules" || isFile(directory / "pyvenv.cfg") || isDirectory(directory / "conda-meta");
}

bool isSameFile(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

void throwErrno(const std::string& what) { throw std::system_error(errno, std::generic_category(), what); }

std::optional<std::string> readFile(const fs::path& path) {
  // Asking for the size first keeps us from opening a pipe, whose content can be read only once.
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) {
    errno = error.value();
    return std::nullopt;
  }
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) return std::nullopt;
  std::string content(size, '\0');
  content.resize(std::fread(content.data(), 1, size, file.get()));
  if (std::ferror(file.get())) return std::nullopt;
  return content;
}

void writeFile(const fs::path& path, std::string_view content) {
  File file(std::fopen(path.c_str(), "wbe"));
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fclose(file.release()) != 0)
    throwErrno("cannot write " + path.string());
}

void replaceFile(const fs::path& file, std::string_view content, bool executable) {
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

std::string contentOf(const fs::path& file) {
  std::optional<std::string> content = readFile(file);
  if (!content) throwErrno("cannot read " + file.string());
  return std::move(*content);
}

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool isDirectory(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::string absoluteAsPython(const std::string& path) {
  if (path.starts_with('/')) return path;
  const std::string directory = fs::current_path();
  return path.empty() || path == "." ? directory : directory + "/" + path;
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path);
  const fs::path result = fs::weakly_canonical(absolute, error);
  return error ? absolute : result;
}

std::string displayPath(const fs::path& path) {
  const fs::path relative = path.lexically_normal().lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

std::vector<fs::path> pythonFilesUnder(const fs::path& directory) {
  std::vector<fs::path> files;
  fs::recursive_directory_iterator walk(directory, fs::directory_options::skip_permission_denied);
  for (; walk != fs::end(walk); ++walk) {
    const fs::path& path = walk->path();
    if (isDirectory(path) && holdsNoProjectSource(path)) walk.disable_recursion_pending();
    if (isSourceFile(path) && isFile(path)) files.push_back(path);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> sourcesOfTarget(const std::string& target) {
  std::vector<fs::path> files =
      isDirectory(target) ? pythonFilesUnder(target) : std::vector<fs::path>{target};
  if (files.empty()) throw Failure("there is no .py file under " + target);
  for (const fs::path& file : files)
    if (!readFile(file)) throw Failure("cannot read " + file.string() + ": " + std::strerror(errno));
  return files;
}

ScratchDirectory::ScratchDirectory(const fs::path& parent) {
  std::string pattern = fs::absolute(parent) / (std::string(kPrefix) + "XXXXXX");
  if (!mkdtemp(pattern.data())) throwErrno("cannot write in " + parent.string());
  // The umask may have taken some of the owner's own rights.
  chmod(pattern.c_str(), S_IRWXU);
  path_ = pattern;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

} // namespace hasten::driver
