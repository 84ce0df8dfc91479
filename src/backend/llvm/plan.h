// What has to be agreed about a module's functions before any of them is emitted.
#pragma once

#include "ir/ir.h"
#include "runtime/abi.h"

namespace hasten::backend {

/// A program is compiled as two LLVM modules, at the same time.
enum class Tier : uint8_t {
  Hot,  ///< Optimized.
  Cold, ///< Compiled as cheaply as possible. It also holds the program's data and entries.
};

struct FunctionPlan {
  std::string symbol;
  Tier tier = Tier::Cold;
  /// Only its own tier calls it, so LLVM sees every caller.
  bool internal = false;
  /// Returns a failure flag after its results.
  bool fails = false;
  /// It, or something that it calls, may read or write native memory.
  bool touchesNative = false;
  /// It, or something that it calls, may run Python code that could look at a traceback.
  bool exposesTraceback = false;
  /// For a general body, the fast one.
  ir::FunctionId fast;
};

using Plan = Table<ir::FunctionId, FunctionPlan>;

/// Without `optimize`, every function is cold.
Plan makePlan(const ir::Module& module, bool optimize);

bool touchesNative(const ir::Extern& callee);
bool mayRunPython(const ir::Extern& callee);

/// Where the columns of a Layout lie in each element. It depends on nothing but their storage.
struct ElementFormat {
  std::vector<uint32_t> offsets;
  uint32_t stride = 0;
};

ElementFormat formatOf(const ir::Layout& layout);
/// Where each element has counted references.
std::vector<HastenLayout::Slot> slotsOf(const ir::Layout& layout);
/// In bytes. This is also the alignment.
uint32_t sizeOf(ir::Storage storage);

} // namespace hasten::backend
