// Each block has the address of its page just before it, and a large block is a page of one cell. So freeing
// needs no search, and a cell may outlive the `critical` block that it was taken in.
#include "runtime/bare/heap.h"

#include "runtime/bare.h"
#include "runtime/bare/device_words.h"
#include "runtime/libc/big_reserve.h"
#include "runtime/libc/errors.h"

#include <algorithm>

// renames.yaml drops the prefix.
extern "C" void* hasten_firmware_malloc(size_t size);
extern "C" void hasten_firmware_free(void* block);

namespace hasten::runtime {
namespace {

constexpr size_t kBlockAlignment = 16;
constexpr unsigned kCellsInPage = 31;
constexpr size_t kCriticalCellSize = 128;

/// With the address of the page, each is a multiple of the alignment. The last is for `critical` alone.
constexpr uint8_t kCellSizes[] = {24, 40, 56, 88, 136, 136};
constexpr unsigned kCriticalClass = std::size(kCellSizes) - 1, kLargeClass = kCriticalClass + 1;

struct Page {
  Page* next;
  /// What points to it, in the one list that it is in.
  Page** link;
  /// Each holds the next.
  void* freeCells;
  size_t cellSize;
  uint16_t sizeClass, liveCount;
  /// How far it is from what firmware gave.
  uint32_t padding;
};
static_assert((sizeof(Page) + sizeof(Page*)) % kBlockAlignment == 0);

Page* pagesWithRoom[kLargeClass];
Page* fullPages;
/// Large blocks that have died in a `critical` block.
Page* retiredPages;

int64_t criticalDepth;
/// The free cells of kCriticalClass, and how many of those the block has reserved.
int64_t freeCriticalCells, reservedCells;

void unlinkPage(Page* page) {
  *page->link = page->next;
  if (page->next) page->next->link = page->link;
}

void linkPage(Page* page, Page*& list) {
  page->next = list, page->link = &list;
  if (list) list->link = &page->next;
  list = page;
}

Page*& pageOf(void* block) { return static_cast<Page**>(block)[-1]; }
void*& nextFreeCell(void* cell) { return *static_cast<void**>(cell); }

void releasePage(Page* page) {
  if (page->sizeClass == kCriticalClass) freeCriticalCells -= kCellsInPage;
  unlinkPage(page);
  hasten_firmware_free(reinterpret_cast<char*>(page) - page->padding);
}

void releaseIfEmpty(Page* list) {
  while (Page* page = list) {
    list = page->next;
    if (page->liveCount == 0) releasePage(page);
  }
}

[[gnu::noinline]] Page* addPage(unsigned sizeClass, size_t cellSize, unsigned cellCount, Page*& list) {
  if (cellSize > (hasten_pointer_size == 4 ? INT32_MAX : INT64_MAX) - 2 * sizeof(Page)) return nullptr;
  const size_t stride = sizeof(Page*) + cellSize;
  auto* start =
      static_cast<char*>(hasten_firmware_malloc(kBlockAlignment + sizeof(Page) + cellCount * stride));
  if (!start) return nullptr;
  const auto padding = uint32_t(-reinterpret_cast<uintptr_t>(start) % kBlockAlignment);
  auto* page = reinterpret_cast<Page*>(start + padding);
  *page = {.cellSize = cellSize, .sizeClass = uint16_t(sizeClass), .padding = padding};
  while (cellCount-- > 0) {
    void* cell = reinterpret_cast<char*>(page + 1) + cellCount * stride + sizeof(Page*);
    pageOf(cell) = page;
    nextFreeCell(cell) = std::exchange(page->freeCells, cell);
  }
  linkPage(page, list);
  return page;
}

Page* addPageOfCells(unsigned sizeClass) {
  return addPage(sizeClass, kCellSizes[sizeClass], kCellsInPage, pagesWithRoom[sizeClass]);
}

void* takeCell(Page* page) {
  void* cell = page->freeCells;
  page->freeCells = nextFreeCell(cell);
  ++page->liveCount;
  if (!page->freeCells) unlinkPage(page), linkPage(page, fullPages);
  return cell;
}

} // namespace

int LastResort::count;

bool isCritical() { return criticalDepth != 0; }

void* heap::allocate(size_t size) {
  if (isCritical()) {
    if (size <= kCriticalCellSize && reservedCells > 0)
      return --reservedCells, --freeCriticalCells, takeCell(pagesWithRoom[kCriticalClass]);
    if (LastResort::count == 0) return nullptr;
  }
  Page* page;
  if (size > kCellSizes[kCriticalClass - 1]) {
    page = addPage(kLargeClass, size, 1, fullPages);
  } else {
    unsigned sizeClass = 0;
    while (size > kCellSizes[sizeClass]) ++sizeClass;
    page = pagesWithRoom[sizeClass] ? pagesWithRoom[sizeClass] : addPageOfCells(sizeClass);
  }
  return page ? takeCell(page) : nullptr;
}

void heap::deallocate(void* block) {
  if (!block) return;
  Page* page = pageOf(block);
  --page->liveCount;
  if (page->sizeClass == kLargeClass)
    return isCritical() ? (unlinkPage(page), linkPage(page, retiredPages)) : releasePage(page);
  Page*& list = pagesWithRoom[page->sizeClass];
  if (!page->freeCells) unlinkPage(page), linkPage(page, list);
  nextFreeCell(block) = std::exchange(page->freeCells, block);
  if (page->sizeClass == kCriticalClass) ++freeCriticalCells, reservedCells += isCritical();
  if (page->liveCount != 0 || isCritical()) return;
  // The last page with room stays, or a loop could take and release it in each round.
  if (page->sizeClass == kCriticalClass || list != page || page->next) releasePage(page);
}

void* heap::reallocate(void* block, size_t size) {
  if (!block) return allocate(size);
  const Page& page = *pageOf(block);
  if (size <= (page.sizeClass == kCriticalClass ? kCriticalCellSize : page.cellSize)) return block;
  // Text that is appended to grows by a little each time, and must not be copied each time.
  const size_t roomy = page.cellSize + page.cellSize / 8;
  void* moved = page.sizeClass == kLargeClass && size < roomy ? allocate(roomy) : nullptr;
  if (!moved && !(moved = allocate(size))) return nullptr;
  __builtin_memcpy(moved, block, std::min(size, page.cellSize));
  deallocate(block);
  return moved;
}

void heap::releaseAll() {
  for (Page*& list : pagesWithRoom)
    while (list) releasePage(list);
  while (fullPages) releasePage(fullPages);
  while (retiredPages) releasePage(retiredPages);
}

} // namespace hasten::runtime

using namespace hasten::runtime;

int32_t hasten_enter_critical(int64_t pages) {
  if (pages < 0) return raise(Error::ValueError, "critical() cannot reserve %ld pages", pages), -1;
  if (pages > INT32_MAX) return raiseNoMemory(), -1;
  // Arithmetic on big ints needs room set aside, which is kept, even when its numbers fit cells.
  if (!isCritical() && !Reserve(kCriticalCellSize * 8)) return raiseNoMemory(), -1;
  const int64_t wanted = std::max(pages * kCellsInPage, reservedCells);
  for (; freeCriticalCells < wanted; freeCriticalCells += kCellsInPage)
    if (!addPageOfCells(kCriticalClass)) {
      if (!isCritical()) releaseIfEmpty(pagesWithRoom[kCriticalClass]);
      return raiseNoMemory(), -1;
    }
  reservedCells = wanted;
  ++criticalDepth;
  return 0;
}

void hasten_leave_critical() {
  if (--criticalDepth != 0) return;
  reservedCells = 0;
  releaseIfEmpty(pagesWithRoom[kCriticalClass]);
  releaseIfEmpty(retiredPages);
}
