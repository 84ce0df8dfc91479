// A GPU kernel as device IR: narrowed IR that needs no runtime.
//
// Values are bool, i64, i128, f64 and `native`. A native is the address at which some memory starts: a
// parameter's, or one of `memories`. It is never counted or moved, since each access has an index beside it.
//
// The only ops are jump, branch, check, return, unwind, unreachable, null, native.same, the bool, int and
// float ops (but int.position and float.watch), call.function and call.extern. There is no recursion. An
// extern never fails, and `operations` says what it does.
//
// A thread fails by a block that holds only a site's number, a call of Fail and `unwind`. A call of a
// function that can unwind has an edge to a block that only unwinds. When the entry unwinds, the thread has
// ended.
#pragma once

#include "backend/common/origins.h"
#include "backend/gpu/forms.h"

namespace hasten::gpu {

enum class Space : uint8_t {
  Shared, ///< One for each block. A backend zeroes it, and has all threads meet, before the entry starts.
  Local,  ///< One for each thread, zeroed by each Allocate.
};

struct Memory {
  Space space = Space::Shared;
  ir::Element element = ir::Element::F64;
  /// It may be 0. The memory is aligned to 8 bytes whatever its element.
  uint64_t count = 0;

  /// In whole words.
  uint64_t bytes() const { return ((count * sizeOf(element)) + 7) & ~uint64_t{7}; }
};

/// What an extern does. Below, `p` is an address, `i` an index that is in bounds, and `v` a value of the
/// element: a bool, an f64 (rounded when it is stored as an F32), or an i64 (cut when it is stored, and only
/// the bits of a U64).
struct Operation {
  enum class Kind : uint8_t {
    ThreadId, ///< () -> i64, along axis `number`. So are the next three.
    BlockId,
    BlockDim,
    GridDim,
    Lane,        ///< () -> i64: the thread's number in its block, with x fastest, modulo the warp's size.
    SyncThreads, ///< (): waits for the threads of the block that have not ended, at this call or another.
    SyncWarp,    ///< (): the same for the warp.
    /// (v, lane) -> v: a SyncWarp that gives that lane's v. It gives the thread's own if the lane is outside
    /// the warp, or has ended or never existed. The element is I32, I64, F32 or F64.
    Shuffle,
    Allocate,    ///< () -> p of memories[number]. Only the entry has these.
    Load,        ///< (p, i) -> v
    Store,       ///< (p, i, v)
    AtomicLoad,  ///< (p, i) -> v. Each atomic has an `order`, and the scope of the device.
    AtomicStore, ///< (p, i, v)
    Exchange,    ///< (p, i, v) -> the old v. So are the next four, and they wrap.
    FetchAdd,    ///< For an F32, v is one already.
    FetchAnd,
    FetchOr,
    FetchXor,
    CompareExchange, ///< (p, i, expected, desired) -> the old v. Only for ints: floats go by their bits.
    Fence,           ///< ()
    ToSingle,        ///< (f64) -> f64: rounds to an F32.
    IntToSingle,     ///< (i64) -> f64: rounds an I64 or a U64 to an F32, once.
    ToBits,          ///< (f64) -> i64: the bits of an F64, or those of an F32 as an I32.
    FromBits,        ///< The inverse.
    Math, ///< The function of C's <math.h> that the symbol names, on f64s. `scalbln` takes an i64 too.
    Fail, ///< (site): an unsigned atomic maximum of the status word with `statusWord`.
  };
  enum class Order : uint8_t { Relaxed, Acquire, Release, AcquireRelease, Sequential };

  Kind kind = Kind::Math;
  /// That of an atomic is an int of 8 to 64 bits. FetchAdd also takes F32 and F64.
  ir::Element element = ir::Element::I64;
  uint32_t number = 0;
  Order order = Order::Sequential;

  bool waits() const { return kind >= Kind::SyncThreads && kind <= Kind::Shuffle; }
  bool isAtomic() const { return kind >= Kind::AtomicLoad && kind <= Kind::CompareExchange; }
  bool accessesMemory() const { return kind == Kind::Load || kind == Kind::Store || isAtomic(); }
  bool writes() const { return accessesMemory() && kind != Kind::Load && kind != Kind::AtomicLoad; }
};

/// The message of a failure that Python would not have. prelude/gpu has it too.
constexpr const char* kPast64Bits = "an int needs more than 64 bits, which a GPU kernel does not have";

/// Where a thread can fail, and what Python raises there.
struct FailureSite {
  /// The name of a builtin exception.
  std::string error;
  std::string message;
  std::string file;
  int line = 0;
  std::string function;
  auto operator<=>(const FailureSite&) const = default;
};

struct Argument {
  /// The parameter's name, or the captured variable's.
  std::string name;
  std::string form;
  /// `wordsOf(form)`
  std::vector<Word> words;
  /// Whether any path may read, or write, memory that it points to.
  bool isRead = false, isWritten = false;
};

struct Kernel {
  /// Only `functions` and `externs` are filled. Callees come before their callers, and all are used.
  ir::Module module;
  /// The last function. It has no results, and a parameter for each word of each argument, in order.
  ir::FunctionId entry;
  /// The name in PTX: the function's, made an identifier that nothing else has.
  std::string symbol;
  /// Its file and line, for messages.
  std::string place;
  Table<ir::ExternId, Operation> operations;
  std::vector<Argument> arguments;
  std::vector<Memory> memories;
  std::vector<FailureSite> sites;
  int warpSize = 32;
  /// Floats may be contracted and reassociated. The directives of each function say so too.
  bool fastmath = false;
  /// It may use an argument's memory for larger elements than it was given with.
  bool casts = false;
  /// It is a `tile.kernel`.
  bool isTiled = false;

  bool waits() const;
  uint64_t bytesOf(Space space) const;
};

// The ranges in the IR rely on these, which are CUDA's limits. A launch has to keep within them.
constexpr int kMostThreads = 1024;
constexpr int64_t kMostBlocks[] = {2147483647, 65535, 65535};

// On a GPU the kernel takes each word as 8 bytes, a bool as 0 or 1, and then the address of the status word,
// a uint64 that starts as 0. runtime/grid/grid.h has its format, and the entry of the library for the CPU.

struct KernelSource {
  std::string name;
  /// Specialized in the dialect "gpu".
  ir::Module module;
  /// The body of the extracted module.
  ir::FunctionId body;
  /// The arguments, and then the captures.
  std::vector<Argument> arguments;
  /// Where each function was written, and where the kernel was.
  backend::Origins origins;
  backend::Origin origin;
  int warpSize = 32;
  /// Guards are dropped, and ints wrap at 64 bits.
  bool isUnsafe = false;
  bool fastmath = false;
};

/// Throws Refusal, whose message starts with the file and line, for what a GPU cannot do.
Kernel lowerKernel(KernelSource source);

/// The IR's text, after comments that list the arguments, memories and sites.
std::string print(const Kernel& kernel);

/// What a launch needs to know, as JSON:
///   {"version": 1, "symbol": "saxpy", "warp": 32, "waits": false, "casts": false, "shared_bytes": 0,
///    "local_bytes": 0,
///    "arguments": [{"name": "x", "form": "ptr[float64]", "words": 2, "reads": true, "writes": false}],
///    "sites": [{"error": "IndexError", "message": "...", "file": "k.py", "line": 7, "function": "saxpy",
///               "retry": false}]}
/// `retry` marks what the emulation would get through: kPast64Bits, and a power that is complex.
std::string factsOf(const Kernel& kernel);

} // namespace hasten::gpu
