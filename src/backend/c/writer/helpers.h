// Named pieces of C, of which a file gets only those that it mentions, and those that they mention.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <deque>
#include <string>

namespace hasten::backend::c {

/// The name of the file that has the libc host as a table of helpers, beside its bitcode.
constexpr const char* kHelperTable = "/helpers.txt";

struct Helper {
  /// What has to come before any use.
  std::string declaration;
  /// The rest, if any, which can wait until the end of the file.
  std::string definition;
};

/// A table is a sequence of these records.
std::string recordOf(std::string_view name, const Helper& helper);

/// Calls `visit` on each identifier outside literals and comments, with a part of `text` itself.
void forEachIdentifier(llvm::StringRef text, llvm::function_ref<void(llvm::StringRef)> visit);

class Helpers {
public:
  /// The first of each name is the one that counts.
  void add(llvm::StringRef name, Helper helper) { entries_.try_emplace(name, Entry{std::move(helper)}); }
  void addTable(llvm::StringRef table);
  bool has(llvm::StringRef name) const { return entries_.contains(name); }
  bool isUsed(llvm::StringRef name) const { return has(name) && entries_.at(name).isUsed; }
  auto names() const { return entries_.keys(); }

  /// The declarations that the text needs, and that have not been given yet.
  std::string declarationsFor(llvm::StringRef text);
  /// The definitions of all that has been declared, with all that they need in their turn.
  std::string definitions();

private:
  struct Entry {
    Helper helper;
    bool isUsed = false;
  };

  llvm::StringMap<Entry> entries_;
  std::deque<const Helper*> undefined_;
};

} // namespace hasten::backend::c
