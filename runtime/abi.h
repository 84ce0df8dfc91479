// The contract between generated code, the runtime and the loader. It includes nothing of CPython or LLVM.
//
// Calls from generated code use the C convention:
//   - bool is C's bool, i64 is int64_t, f64 is double, object is PyObject*, native is HastenList*, and a
//     tagged int is HastenInt. Arguments are borrowed and results are owned.
//   - A function that can fail leaves an exception pending and returns, by its result:
//       none or bool: an int32_t below 0     object or native: null     tagged: kHastenIntError
//       i64 or f64: -1, with hasten_error_pending() telling that from a real -1
//   - `hasten_op_<text>` implements a row of src/ir/object_ops.def. Its parameters are the immediate
//     (int64_t) if the row has one; the fixed operands; then (PyObject* const*, int64_t count) for those
//     under `*`, where the slot before the first may be written, as for PY_VECTORCALL_ARGUMENTS_OFFSET.
//     With no result, a bool or one object it returns as above. With two objects it returns an int32_t
//     status and takes a PyObject** for them; with `o*` results, also their count. `next_or_null` returns
//     a status and takes a PyObject** too, since null is one of its answers.
#pragma once

#include <cstdint>

extern "C" {

/// An int that fits 63 bits, shifted left by one; or else a PyLongObject* with its low bit set.
using HastenInt = uint64_t;
constexpr HastenInt kHastenIntError = 1;

enum class HastenReference : uint32_t { Tagged, Object, Native };

/// Every cycle passes through a struct that is Cyclic, or a CyclicList. A Table is a list that releases
/// its first element first.
enum class HastenShape : uint32_t { List, Struct, Table, Cyclic, CyclicList };

/// Says where the counted references are in each element of a list, or in the fields of a struct.
struct HastenLayout {
  struct Slot {
    uint32_t offset;
    HastenReference kind;
  };
  /// May be 0, as in a list of None.
  uint32_t stride;
  uint32_t slotCount;
  const Slot* slots;
  HastenShape shape;
};

/// The start of a native instance, whose fields follow. A list starts the same way, and either passes for
/// the other where only the count and layout matter.
struct HastenStruct {
  int64_t references;
  const HastenLayout* layout;
};

/// A native list or bytearray.
struct HastenList {
  int64_t references;
  const HastenLayout* layout;
  int64_t length;
  int64_t capacity;
  char* data;
};

/// One entry from Python. Every native function takes a pointer to it and the depth of the call.
struct HastenThread {
  /// `*interrupt & interruptMask` is not zero when the interpreter wants a poll. Read it as volatile.
  const volatile uint32_t* interrupt;
  uint32_t interruptMask;
  const int32_t* recursionLimit;
  /// The interpreter's frame whose prologue made the entry.
  void* frame;
  /// Takes the place of `interrupt` in a poll that may release the GIL. Any thread may change it.
  const volatile uint32_t* volatile watched = interrupt;
};

/// Remembers where a global was found. Starts as zeros.
struct HastenGlobalCache {
  int64_t words[3];
};

/// The same for a peek, which also keeps the value that it found while `*source` was `version`.
struct HastenGlobalPeek {
  HastenGlobalCache cache;
  const uint64_t* source;
  uint64_t version;
  void* value;
  int64_t valuesKept;
};

enum class HastenOutcome : int32_t { Failed = -1, Missed = 0, Returned = 1 };

struct HastenEntry {
  /// Null for a module body that stays bytecode.
  HastenOutcome (*run)(HastenThread* thread, int64_t depth, void** result);
  bool deepStack;
};

/// The backend defines `hasten_program`, `hasten_site` and `hasten_constants`, an array with one PyObject*
/// for each constant of the IR, which the runtime fills. All are hidden.
///
/// The payload is `marshal.dumps((modules, constants, late, sites, entries, assumptions))`:
///   modules      (name, file, code or None, warns) for each source module, the main one first. Each code
///                object with an entry starts with a prologue. `warns` says that compiling the source
///                gives warnings, which the loader then has to repeat.
///   constants    one for each constant of the IR; None where `late` names it
///   late         (index, name) for a Builtin constant, (index, module index) for a Globals one
///   sites        (module index, frame name, line, column, end line, end column, error, message,
///                first line, qualified name), where `error` is the name of a builtin exception class; it and
///                `message` may be None. The last two are those of the code around the site.
///   entries      (module index, is a module body, its ufunc's inputs and outputs or 0) for each entry of the
///   IR assumptions  indices of constants
/// A library has no main module, whose row then has no code, and its payload has a seventh item:
///   bindings     (module index, name, home module index, expected, None) for each global that entries test.
///                If it is bound, it holds: the function of `home` whose code is `expected`; the builtin that
///                `expected` names; or, where that is None, the module `home`. With neither it is not bound.
///
/// The prologue of entry N mentions the constant b"\0hasten-entry:N". The runtime replaces it, in every
/// `co_consts`, with an entry object E:
///   try:
///       if -E: return +E    # -E runs native code and says if it hit; +E hands over its result
///   except:
///       ~E                  # drops the traceback entry that this prologue has just been given
///       raise
/// A module has no `return`, so there the body is in the `else` of that test. A library's module also has
/// `E @ ...` after each class: see runtime/cpython/assumed_globals.h.
/// A coroutine's native code runs on a stack of its own, and has the bytecode do each of its awaits:
///   try: N = -E             # runs up to the first await; False for a miss
///   except: ~E; raise
///   while N:
///       try:
///           while -N: N << await (+N)  # -N goes on up to the next, and says if there is one
///           return +N
///       except:
///           if ~N: raise    # notes the exception for -N to raise, unless it came from there
struct HastenProgram {
  const char* payload;
  int64_t payloadSize;
  const HastenEntry* entries;
  int64_t entryCount;
};

/// The one symbol that an artifact exports. With the GIL held it returns a PyObject*: the pair of `modules`
/// and a function that gives (native entries, Python fallbacks, guard exits). That function's `__self__` is
/// another, which collects cycles and gives the bytes of native values that remain. It returns None when a
/// Builtin constant is not the genuine one, so that the program has to run as Python; null on an error.
/// A library adds a third item, `adopt(module index, globals, translate)`, for a module that has run as plain
/// Python. Native code then expects `translate(code)` wherever it expected one of its own code objects.
void* hasten_open();
}
