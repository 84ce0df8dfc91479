#include "support/c_names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <dlfcn.h>
#include <gnu/lib-names.h>

namespace hasten {

bool isCIdentifier(std::string_view name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name, [](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
}

bool isReservedInC(std::string_view name) {
  constexpr llvm::StringLiteral kWords =
      "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return "
      "co_yield compl concept const const_cast consteval constexpr constinit continue decltype default "
      "delete do "
      "double dynamic_cast else enum explicit export extern false float for friend goto if inline int long "
      "mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
      "reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct "
      "switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union "
      "unsigned using virtual void volatile while xor xor_eq "
      "EOF I INFINITY NAN NULL assert complex errno linux main stderr stdin stdout unix";
  return llvm::is_contained(llvm::split(kWords, ' '), llvm::StringRef(name)) || name.ends_with("_t") ||
         name.starts_with("__") || (name.size() > 1 && name[0] == '_' && llvm::isUpper(name[1]));
}

bool isInCLibrary(std::string_view name) {
  // libm needs the C library, so this looks in both.
  static void* const library = dlopen(LIBM_SO, RTLD_LAZY);
  return library != nullptr && dlsym(library, std::string(name).c_str()) != nullptr;
}

} // namespace hasten
