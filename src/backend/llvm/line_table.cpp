#include "backend/llvm/line_table.h"

#include "support/fault.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/LEB128.h>

namespace hasten::backend {
namespace {

namespace dwarf = llvm::dwarf;

/// The reader of line programs below knows this version's header.
constexpr unsigned kDwarfVersion = 4;

// Placeholders are so large that an attribute takes four bytes for one, and so far apart that a line program
// takes at least three to step between them. Any true line then fits in the same place.
constexpr int64_t kSpacing = 1 << 14;
constexpr int64_t kFirstPlaceholder = 4 * kSpacing;
constexpr int32_t kLastLine = (1 << 20) - 1;

unsigned placeholderFor(int32_t line) {
  const int64_t placeholder = kFirstPlaceholder + (line - 1) * kSpacing;
  return line == 0 || placeholder > INT32_MAX ? 0 : static_cast<unsigned>(placeholder);
}

template <class T>
T orFault(llvm::Expected<T> result) {
  if (!result) fault("cannot read a unit's object code: " + llvm::toString(result.takeError()));
  return std::move(*result);
}

class LineBinder {
public:
  explicit LineBinder(llvm::ArrayRef<int32_t> lines) : lines_(lines) {}

  void bindAttributes(const llvm::object::ObjectFile& file, llvm::MutableArrayRef<uint8_t> info) const {
    const std::unique_ptr<llvm::DWARFContext> context = llvm::DWARFContext::create(file);
    for (const auto& unit : context->compile_units()) bindEntry(unit->getUnitDIE(false), info);
  }

  void bindProgram(llvm::MutableArrayRef<uint8_t> table) const {
    constexpr size_t kHeaderLengthAt = 6, kFieldsAt = 10, kLineBaseAt = 13, kLineRangeAt = 14;
    constexpr size_t kOpcodeBaseAt = 15;
    const uint8_t opcodeBase = table[kOpcodeBaseAt];
    int64_t line = 1;
    for (uint8_t* at = &table[kFieldsAt] + read32(&table[kHeaderLengthAt]); at < table.end();) {
      const uint8_t opcode = *at++;
      unsigned size = 0;
      if (opcode >= opcodeBase) {
        line += static_cast<int8_t>(table[kLineBaseAt]) + (opcode - opcodeBase) % table[kLineRangeAt];
      } else if (opcode == dwarf::DW_LNS_extended_op) {
        const uint64_t length = llvm::decodeULEB128(at, &size);
        if (at[size] == dwarf::DW_LNE_end_sequence) line = 1;
        at += size + length;
      } else if (opcode == dwarf::DW_LNS_advance_line) {
        const int64_t from = std::exchange(line, line + llvm::decodeSLEB128(at, &size));
        at += llvm::encodeSLEB128(lineFor(line) - lineFor(from), at, size);
      } else if (opcode == dwarf::DW_LNS_fixed_advance_pc) {
        at += sizeof(uint16_t);
      } else {
        for (uint8_t operands = table[kOpcodeBaseAt + opcode]; operands > 0; --operands, at += size)
          llvm::decodeULEB128(at, &size);
      }
    }
  }

private:
  void bindEntry(const llvm::DWARFDie& entry, llvm::MutableArrayRef<uint8_t> info) const {
    for (const llvm::DWARFAttribute& attribute : entry.attributes()) {
      const bool isLine =
          attribute.Attr == dwarf::DW_AT_decl_line || attribute.Attr == dwarf::DW_AT_call_line;
      if (!isLine || attribute.Value.getForm() != dwarf::DW_FORM_data4) continue;
      uint8_t* field = &info[attribute.Offset];
      write32(field, static_cast<uint32_t>(lineFor(read32(field))));
    }
    for (const llvm::DWARFDie& child : entry.children()) bindEntry(child, info);
  }

  static uint32_t read32(const uint8_t* at) {
    return llvm::support::endian::read32(at, llvm::endianness::native);
  }
  static void write32(uint8_t* at, uint32_t value) {
    llvm::support::endian::write32(at, value, llvm::endianness::native);
  }

  int64_t lineFor(int64_t placeholder) const {
    if (placeholder < kFirstPlaceholder) return placeholder;
    const auto index = static_cast<size_t>((placeholder - kFirstPlaceholder) / kSpacing);
    HASTEN_ASSERT(index < lines_.size(), "a unit's object code has a line that its slice lacks");
    return std::min(lines_[index], kLastLine);
  }

  llvm::ArrayRef<int32_t> lines_;
};

} // namespace

void LineTable::describe(llvm::Function& function, const std::string& name, const Origin& origin) {
  if (origin.file.empty()) return;
  llvm::DIFile* file = builder_.createFile(origin.file, "");
  if (!std::exchange(isStarted_, true)) {
    module_.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
    module_.addModuleFlag(llvm::Module::Max, "Dwarf Version", kDwarfVersion);
    // With line tables only, LLVM would name just the functions that it has inlined something into.
    builder_.createCompileUnit(dwarf::DW_LANG_Python, file, "Hasten", true, "", 0, "",
                               llvm::DICompileUnit::FullDebug, 0, false, false,
                               llvm::DICompileUnit::DebugNameTableKind::None);
  }
  const unsigned line = placeholderFor(origin.line);
  function.setSubprogram(
      builder_.createFunction(file, origin.module.empty() ? name : origin.module + "." + name, "", file, line,
                              builder_.createSubroutineType(builder_.getOrCreateTypeArray({})), line,
                              origin.isPrelude ? llvm::DINode::FlagArtificial : llvm::DINode::FlagZero,
                              llvm::DISubprogram::SPFlagDefinition));
}

llvm::DILocation* LineTable::locate(const llvm::Function& function, int32_t line) {
  llvm::DISubprogram* scope = function.getSubprogram();
  return scope ? llvm::DILocation::get(function.getContext(), placeholderFor(line), 0, scope) : nullptr;
}

void LineTable::finish() {
  if (isStarted_) builder_.finalize();
}

void bindLines(std::string& object, llvm::ArrayRef<int32_t> lines) {
  if (lines.empty()) return;
  const auto file = orFault(llvm::object::ObjectFile::createObjectFile({object, "unit"}));
  const LineBinder binder(lines);
  for (const llvm::object::SectionRef& section : file->sections()) {
    const llvm::StringRef name = orFault(section.getName());
    if (name != ".debug_info" && name != ".debug_line") continue;
    const llvm::StringRef contents = orFault(section.getContents());
    const llvm::MutableArrayRef bytes(reinterpret_cast<uint8_t*>(&object[contents.data() - object.data()]),
                                      contents.size());
    if (name == ".debug_info")
      binder.bindAttributes(*file, bytes);
    else
      binder.bindProgram(bytes);
  }
}

} // namespace hasten::backend
