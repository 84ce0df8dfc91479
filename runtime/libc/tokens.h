// The tokens that have more than an identity. A token's `width` says which sort it is.
#pragma once

#include "runtime/libc/objects.h"

namespace hasten::runtime {

enum TokenSort : uint8_t { kPlainToken, kLookalike, kFinalized };

struct FinalizedToken {
  PyObject base;
  /// Runs just before it is freed.
  void (*finalize)(PyObject*);
};

/// A plain token, as far as freeing it goes.
struct FunctionToken {
  PyObject base;
  int64_t number;
};

/// See hasten_new_lookalike.
struct Lookalike {
  FinalizedToken token;
  PyObject* shown;
};

/// For a token whose count has reached zero.
inline void finalizeToken(PyObject* token) {
  if (token->width != kPlainToken) as<FinalizedToken>(token)->finalize(token);
}

} // namespace hasten::runtime
