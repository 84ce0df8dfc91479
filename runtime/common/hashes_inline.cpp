// CPython's hashes of the values that native code holds unboxed.
#include "runtime/common/hashes.h"

using namespace hasten::runtime;

int64_t hasten_hash_str(PyObject* text) {
  const int64_t cached = observe(as<PyASCIIObject>(text)->hash);
  return cached != -1 ? cached : host::hashStr(text);
}

int64_t hasten_hash_char(int64_t codePoint) {
  if (const int64_t hash = codePoint < kCachedCharHashes ? observe(charHashes[codePoint]) : 0; hash != 0)
      [[likely]]
    return hash;
  return hashCharUncached(codePoint);
}

int64_t hasten_hash_tuple_item(int64_t state, int64_t itemHash) {
  const uint64_t sum = state + itemHash * 14029467366897019727ULL;
  return static_cast<int64_t>(__builtin_rotateleft64(sum, 31) * 11400714785074694791ULL);
}

int64_t hasten_hash_tuple_end(int64_t state, int64_t length) {
  const auto hash = static_cast<int64_t>(state + (length ^ 2870177450012600261ULL ^ 3527539));
  return hash == -1 ? 1546275796 : hash;
}
