#include "runtime/core/list.h"

void hasten_retain_native(HastenList* list) {
  if (list) ++list->references;
}

void hasten_release_native(HastenList* list) {
  if (list) hasten::runtime::release(reinterpret_cast<HastenStruct*>(list));
}

int64_t hasten_list_address(HastenList* list) { return reinterpret_cast<intptr_t>(list); }
