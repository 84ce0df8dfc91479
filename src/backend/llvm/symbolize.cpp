// From an address in a kernel to lines of Python, by the DWARF that line_table.h describes.
#include "backend/llvm/device_image.h"
#include "support/refusal.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

namespace hasten::backend {

std::vector<SourceLine> symbolize(std::string_view image, uint64_t offset) {
  // LLVM reads the headers in place, so they have to be aligned.
  const auto aligned = llvm::MemoryBuffer::getMemBufferCopy(image);
  if (!aligned->getBuffer().starts_with(llvm::ELF::ElfMagic)) throw Refusal("this is not an ELF file");
  auto file = llvm::object::ObjectFile::createELFObjectFile(*aligned);
  if (!file) throw Refusal("this ELF file is damaged: " + llvm::toString(file.takeError()));
  if ((*file)->isRelocatableObject()) throw Refusal("this is an object file, which has no addresses yet");

  const auto context = llvm::DWARFContext::create(**file, llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                                  nullptr, "", llvm::consumeError, llvm::consumeError);
  llvm::DWARFCompileUnit* unit = context->getCompileUnitForCodeAddress(offset);
  if (!unit) return {};
  llvm::SmallVector<llvm::DWARFDie> functions;
  unit->getInlinedChainForAddress(offset, functions);
  const llvm::DIInliningInfo frames = context->getInliningInfoForAddress(
      {offset}, {llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, llvm::DINameKind::ShortName});

  std::vector<SourceLine> lines;
  for (unsigned index = 0; index < std::min<size_t>(functions.size(), frames.getNumberOfFrames()); ++index) {
    const llvm::DILineInfo& frame = frames.getFrame(index);
    if (functions[index].findRecursively(llvm::dwarf::DW_AT_artificial)) continue;
    // Code that serves several lines has none, and is put at the start of its function.
    if (frame.Line == 0)
      lines.push_back({frame.StartFileName, frame.FunctionName, frame.StartLine});
    else
      lines.push_back({frame.FileName, frame.FunctionName, frame.Line});
  }
  return lines;
}

} // namespace hasten::backend
