// What has to be agreed about a module's functions before any of them is emitted.
#pragma once

#include "ir/ir.h"
#include "runtime/abi.h"

namespace hasten::backend {

/// Each unit holds code of one tier.
enum class Tier : uint8_t {
  Hot,  ///< Optimized.
  Cold, ///< Compiled as cheaply as possible.
};

/// What a function is to the unit at hand.
enum class Linkage : uint8_t {
  Elsewhere,
  Exported,
  Internal, ///< LLVM sees every caller.
};

enum class GilUse : uint8_t {
  Needs,    ///< It is called, and returns, with the GIL.
  Ignores,  ///< It may be called without the GIL, and never gives it up.
  Releases, ///< It may be called without the GIL, and may return without it even if it was not.
};

/// For each resume point that a function transfers to, the reps that it passes.
using Transfers = std::map<int64_t, llvm::SmallVector<ir::Rep>>;

struct FunctionPlan {
  std::string symbol;
  Tier tier = Tier::Cold;
  Linkage linkage = Linkage::Elsewhere;
  /// Returns a failure flag after its results.
  bool fails = false;
  /// It, or something that it calls, may read or write native memory.
  bool touchesNative = false;
  /// It, or something that it calls, may run Python code that could look at a traceback.
  bool exposesTraceback = false;
  GilUse gil = GilUse::Needs;
  /// The program can make cycles, so another thread may collect them while this runs.
  bool meetsCollector = false;
  /// See ir::Directives::parallel.
  bool isParallel = false;
  /// A parallel function reaches it, so other threads may be counting references to the same native values.
  bool sharesNatives = false;
  /// The runtime calls it.
  bool isEntry = false;
  /// For a general body, the fast one.
  ir::FunctionId fast;
  Transfers transfers;
};

using Plan = Table<ir::FunctionId, FunctionPlan>;

/// Without `optimize`, every function is cold. The symbols are left to `partition`.
Plan makePlan(const ir::Module& module, bool optimize);

/// One for each call, and then the general body if it has one.
std::vector<ir::FunctionId> calleesOf(const ir::Function& function);
/// Constants do not count.
size_t instructionCount(const ir::Function& function);

/// How much its `memory.stack` ops need, in whole words. A backend keeps that behind the pins.
size_t stackBytesOf(const ir::Function& function);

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
