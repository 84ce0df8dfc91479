#include "backend/c/writer/names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace hasten::backend::c {
namespace {

/// Keywords of C and C++, and the macros of compilers and of the headers that are included.
constexpr llvm::StringRef kReservedWords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return "
    "co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete "
    "do "
    "double dynamic_cast else enum errno explicit export extern false float for friend goto if inline int "
    "linux "
    "long main mutable namespace new noexcept not not_eq nullptr offsetof operator or or_eq private "
    "protected "
    "public register reinterpret_cast requires restrict return short signed sizeof static static_assert "
    "static_cast std struct switch template this thread_local throw true try typedef typeid typename typeof "
    "typeof_unqual union unix unreachable unsigned using virtual void volatile while xor xor_eq NULL "
    "PyObject";

constexpr llvm::StringRef kReservedPrefixes[] = {"hasten_", "Hasten", "HASTEN_", "libc_",
                                                 "rt_",     "INT",    "UINT",    "PTRDIFF_",
                                                 "SIZE_",   "WCHAR_", "WINT_",   "SIG_ATOMIC_"};

bool isReservedWord(llvm::StringRef name) {
  static const llvm::StringSet<> words(llvm::from_range, llvm::split(kReservedWords, ' '));
  return words.contains(name) || name.ends_with("_t");
}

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
  std::string name = isReservedWord(base) ? base + "_" : base;
  while (isTaken(name)) name = base + "_" + std::to_string(++taken_.try_emplace(base, 1).first->second);
  reserve(name);
  return name;
}

} // namespace hasten::backend::c
