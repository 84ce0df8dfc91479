#include "backend/c/writer/names.h"

#include "support/c_names.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::backend::c {
namespace {

/// Besides those of the languages: what the included headers and the helpers define.
constexpr llvm::StringRef kReservedWords[] = {"PyObject", "offsetof", "std", "unreachable"};

constexpr llvm::StringRef kReservedPrefixes[] = {"hasten_", "Hasten", "HASTEN_", "libc_",
                                                 "rt_",     "INT",    "UINT",    "PTRDIFF_",
                                                 "SIZE_",   "WCHAR_", "WINT_",   "SIG_ATOMIC_"};

} // namespace

std::string identifierFrom(std::string_view text) {
  std::string name;
  for (const unsigned char byte : text) {
    if (llvm::isAlnum(byte))
      name += static_cast<char>(byte);
    else if (byte >= 0x80)
      name += (byte >= 0xc0 ? "u" : "") + llvm::utohexstr(byte, true);
    else if (!name.empty() && !name.ends_with('_'))
      name += '_';
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

bool Names::isTaken(const std::string& name) const {
  return taken_.contains(name) || (outer_ && outer_->isTaken(name));
}

std::string Names::claim(std::string_view wanted) {
  std::string base = identifierFrom(wanted);
  if (base.empty()) base = "unnamed";
  const auto isPrefix = [&](llvm::StringRef prefix) { return (base + "_").starts_with(prefix); };
  if (llvm::isDigit(base[0]) || llvm::any_of(kReservedPrefixes, isPrefix)) base.insert(0, "py_");
  std::string name = isReservedInC(base) || llvm::is_contained(kReservedWords, base) ? base + "_" : base;
  while (isTaken(name)) name = base + "_" + std::to_string(++taken_.try_emplace(base, 1).first->second);
  reserve(name);
  return name;
}

} // namespace hasten::backend::c
