#include "driver/privacy.h"

#include "driver/console.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

constexpr mode_t kOthersWrite = S_IWGRP | S_IWOTH;

bool isTrustedOwner(uid_t owner) {
  if (owner == geteuid() || owner == 0) return true;
  // In a user namespace, root has another number.
  struct stat top{};
  return stat("/", &top) == 0 && owner == top.st_uid;
}

/// Many systems give each user a group of the same name and a umask of 002, which lets nobody else in.
bool isPersonalGroup(gid_t id) {
  std::array<char, 4096> userText{}, groupText{};
  passwd user{}, *foundUser = nullptr;
  group members{}, *foundGroup = nullptr;
  getpwuid_r(geteuid(), &user, userText.data(), userText.size(), &foundUser);
  getgrgid_r(id, &members, groupText.data(), groupText.size(), &foundGroup);
  if (!foundUser || !foundGroup || user.pw_gid != id || std::strcmp(members.gr_name, user.pw_name) != 0)
    return false;
  for (char** member = members.gr_mem; *member; ++member)
    if (std::strcmp(*member, user.pw_name) != 0) return false;
  return true;
}

bool letsOthersReplaceEntries(const fs::path& directory, const struct stat& status) {
  if (!(status.st_mode & kOthersWrite) || status.st_mode & S_ISVTX) return false;
  // With an access control list, the group's bits stand for all whom it names.
  return status.st_mode & S_IWOTH || !isPersonalGroup(status.st_gid) ||
         getxattr(directory.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
}

[[noreturn]] void refuseDirectory(const std::string& cause, const std::string& command = {}) {
  throw NotPrivate(cause + " (" + (command.empty() ? "" : "run " + quote(command) + ", or ") +
                   "set HASTEN_CACHE_DIR to a directory of your own)");
}

/// As a shell reads it back.
std::string shellWord(const std::string& text) {
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) || std::strchr("/._-", letter);
  };
  if (std::all_of(text.begin(), text.end(), isPlain)) return text;
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

} // namespace

bool requirePrivateDirectory(const fs::path& directory) {
  // From the top down, so that nobody can swap a directory once it has passed.
  fs::path path;
  struct stat status{};
  for (const fs::path& part : directory) {
    if (!path.empty() && letsOthersReplaceEntries(path, status))
      refuseDirectory("other users can write to " + path.string() + ", and so replace the cache inside it",
                      "chmod go-w " + shellWord(path));
    path /= part;
    if (lstat(path.c_str(), &status) != 0) return false;
    if (!isTrustedOwner(status.st_uid)) refuseDirectory(path.string() + " belongs to another user");
    if (S_ISLNK(status.st_mode)) refuseDirectory(path.string() + " is a link that leads nowhere");
    if (!S_ISDIR(status.st_mode)) return false;
  }
  // The sticky bit is no help here: it would still let others add files.
  if (status.st_mode & kOthersWrite)
    refuseDirectory("other users can write to " + path.string(), "chmod go-w " + shellWord(path));
  return true;
}

std::optional<std::string> exposureOf(const fs::path& file) {
  struct stat status{};
  if (lstat(file.c_str(), &status) != 0) return std::nullopt;
  if (S_ISLNK(status.st_mode)) return "is a link";
  if (!isTrustedOwner(status.st_uid)) return "belongs to another user";
  if (S_ISREG(status.st_mode) && status.st_mode & kOthersWrite) return "can be written by other users";
  return std::nullopt;
}

void createPrivateDirectory(const fs::path& directory) {
  if (isDirectory(directory)) return;
  if (directory.has_relative_path()) createPrivateDirectory(directory.parent_path());
  // The umask applies to `mkdir`.
  if (mkdir(directory.c_str(), S_IRWXU) == 0) return void(chmod(directory.c_str(), S_IRWXU));
  const int cause = errno;
  if (isDirectory(directory)) return;
  errno = cause == EEXIST ? ENOTDIR : cause;
  throwErrno("cannot create " + directory.string());
}

void makePrivate(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) == 0)
    chmod(file.c_str(), (status.st_mode & ACCESSPERMS & ~kOthersWrite) | S_IRUSR | S_IWUSR);
}

} // namespace hasten::driver
