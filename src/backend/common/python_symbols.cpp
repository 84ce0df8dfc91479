#include "backend/common/python_symbols.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <link.h>
#include <span>

namespace hasten::backend {

// No linker has an option for this.
void weakenPythonSymbols(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false, true);
  if (!buffer) throw std::system_error(buffer.getError(), "cannot read " + path);
  std::string image((*buffer)->getBuffer());
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(image.data());
  const std::span sections(reinterpret_cast<const ElfW(Shdr)*>(&image[header->e_shoff]), header->e_shnum);
  for (const ElfW(Shdr) & section : sections) {
    if (section.sh_type != SHT_DYNSYM) continue;
    auto* first = reinterpret_cast<ElfW(Sym)*>(&image[section.sh_offset]);
    for (ElfW(Sym) & symbol : std::span(first, section.sh_size / sizeof *first)) {
      const std::string_view name = &image[sections[section.sh_link].sh_offset + symbol.st_name];
      if (symbol.st_shndx == SHN_UNDEF && (name.starts_with("Py") || name.starts_with("_Py")))
        symbol.st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol.st_info));
    }
  }
  std::error_code error;
  llvm::raw_fd_ostream file(path, error);
  if (!error) file << image, file.close(), error = file.error(), file.clear_error();
  if (error) throw std::system_error(error, "cannot write " + path);
}

} // namespace hasten::backend
