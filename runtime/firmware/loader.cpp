#include "runtime/firmware/loader.h"

#include "runtime/firmware/exports.h"
#include "runtime/firmware/host_functions.h"
#include "runtime/firmware/link.h"
#include "runtime/firmware/vector.h"

namespace hasten::firmware {
namespace {

using Address = uintptr_t;

// The machine's number, and its relocations: base + addend, and those that are symbol + addend.
#if defined(__x86_64__)
constexpr uint32_t kMachine = 62, kRelative = 8, kAbsolute = 1, kGlobalData = 6, kJumpSlot = 7;
#elif defined(__aarch64__)
constexpr uint32_t kMachine = 183, kRelative = 1027, kAbsolute = 257, kGlobalData = 1025, kJumpSlot = 1026;
#elif defined(__arm__)
constexpr uint32_t kMachine = 40, kRelative = 23, kAbsolute = 2, kGlobalData = 21, kJumpSlot = 22;
#else
constexpr uint32_t kMachine = 243, kRelative = 3, kAbsolute = sizeof(Address) / 4, kGlobalData = kAbsolute,
                   kJumpSlot = 5;
#endif

struct FileHeader {
  char identity[16];
  uint16_t type, machine;
  uint32_t version;
  Address entry, segmentsOffset, sectionsOffset;
  uint32_t flags;
  uint16_t size, segmentSize, segmentCount;
};

#if __SIZEOF_POINTER__ == 8
constexpr char kIdentity[] = "\177ELF\2\1";
constexpr int kTypeBits = 32;
struct Segment {
  uint32_t type, flags;
  Address offset, address, physicalAddress, fileSize, memorySize, alignment;
};
struct Symbol {
  uint32_t name;
  uint8_t info, other;
  uint16_t section;
  Address value, size;
};
#else
constexpr char kIdentity[] = "\177ELF\1\1";
constexpr int kTypeBits = 8;
struct Segment {
  uint32_t type, offset, address, physicalAddress, fileSize, memorySize, flags, alignment;
};
struct Symbol {
  uint32_t name, value, size;
  uint8_t info, other;
  uint16_t section;
};
#endif

constexpr uint32_t kLoadSegment = 1, kDynamicSegment = 2;
constexpr uint8_t kWeakBinding = 2;

enum DynamicTag : uint8_t {
  kCallRelocationsSize = 2,
  kHashTable = 4,
  kNames = 5,
  kSymbols = 6,
  kRela = 7,
  kRelaSize = 8,
  kRel = 17,
  kRelSize = 18,
  kCallRelocationsKind = 20,
  kCallRelocations = 23,
  kDynamicTagCount
};

/// The address of each symbol of the image that is being loaded.
Vector<Address> symbolAddresses;

bool isSameName(const char* a, const char* b) {
  for (; *a == *b; ++a, ++b)
    if (!*a) return true;
  return false;
}

const void* findImport(const char* name) {
  const Export* lists[] = {kRtioExports, kCallExports, kMemoryExports, kArithmeticExports, kMathExports};
  for (const Export* list : lists)
    for (const Export* each = list; each->name; ++each)
      if (isSameName(each->name, name)) return each->address;
  return findHostFunction(name);
}

void bindSymbols(Image& image, const Address* dynamic) {
  const auto* symbols = reinterpret_cast<const Symbol*>(image.base + dynamic[kSymbols]);
  symbolAddresses.resize(reinterpret_cast<const uint32_t*>(image.base + dynamic[kHashTable])[1]);
  for (size_t i = 1; i < symbolAddresses.size(); ++i) {
    const Symbol& symbol = symbols[i];
    const char* name = image.base + dynamic[kNames] + symbol.name;
    const void* address = symbol.section ? image.base + symbol.value : findImport(name);
    if (!address && symbol.info >> 4 != kWeakBinding)
      fail("the kernel calls the extern `", name, "`, which the simulated device does not have");
    symbolAddresses[i] = reinterpret_cast<Address>(address);
    if (isSameName(name, "__modinit__")) image.entry = reinterpret_cast<int32_t (*)()>(symbolAddresses[i]);
  }
}

void relocate(char* base, Address table, Address size, bool hasAddends) {
  const auto* end = reinterpret_cast<const Address*>(base + table + size);
  for (const auto* entry = reinterpret_cast<const Address*>(base + table); entry < end;
       entry += 2 + hasAddends) {
    const Address type = entry[1] & ((Address{1} << kTypeBits) - 1);
    if (type == 0) continue;
    if (type != kRelative && type != kAbsolute && type != kGlobalData && type != kJumpSlot)
      fail("the kernel has a kind of relocation that the simulated device does not know");
    Address value = 0;
    if (hasAddends)
      value = entry[2];
    else if (type == kRelative || type == kAbsolute)
      memcpy(&value, base + entry[0], sizeof value);
    value += type == kRelative ? reinterpret_cast<Address>(base) : symbolAddresses[entry[1] >> kTypeBits];
    memcpy(base + entry[0], &value, sizeof value);
  }
}

} // namespace

Image load(const char* file, size_t size) {
  const auto& header = *reinterpret_cast<const FileHeader*>(file);
  if (size < sizeof header || memcmp(file, kIdentity, strlen(kIdentity)) != 0 || header.machine != kMachine)
    fail("the kernel is not an ELF file for this device");
  const auto* segments = reinterpret_cast<const Segment*>(file + header.segmentsOffset);
  const Segment* end = segments + header.segmentCount;

  Image image;
  for (const Segment* segment = segments; segment < end; ++segment)
    if (segment->type == kLoadSegment) image.size = segment->address + segment->memorySize;
  image.base = mapPages(image.size, /*isCode=*/true);
  if (!image.base) fail("the simulated device has no memory for the kernel's code and data");

  Address dynamic[kDynamicTagCount] = {};
  for (const Segment* segment = segments; segment < end; ++segment) {
    const char* content = file + segment->offset;
    if (segment->type == kLoadSegment) memcpy(image.base + segment->address, content, segment->fileSize);
    if (segment->type != kDynamicSegment) continue;
    for (const auto* entry = reinterpret_cast<const Address*>(content); entry[0]; entry += 2)
      if (entry[0] < kDynamicTagCount) dynamic[entry[0]] = entry[1];
  }
  if (dynamic[kHashTable]) bindSymbols(image, dynamic);
  if (!image.entry) fail("the kernel does not export `__modinit__`");
  relocate(image.base, dynamic[kRela], dynamic[kRelaSize], true);
  relocate(image.base, dynamic[kRel], dynamic[kRelSize], false);
  relocate(image.base, dynamic[kCallRelocations], dynamic[kCallRelocationsSize],
           dynamic[kCallRelocationsKind] == kRela);
  flushInstructions(image.base, image.size);
  return image;
}

} // namespace hasten::firmware
