// One specialization of a source function, and what is remembered of it from one pass to the next.
#pragma once

#include "specialize/flow.h"

#include <list>
#include <llvm/ADT/BitVector.h>

namespace hasten::specialize {

/// What belongs to one function body at one place. The prelude is inlined as it is specialized, so each
/// call of it has a context of its own, and two uses of one builtin never share types.
struct Context {
  struct LoopMemory {
    std::map<uint32_t, Type> variables;
    llvm::BitVector holding;
    /// The objects that the loop does not change, and the numbers that it expects them to be.
    std::map<uint32_t, Kinds> expected;
  };
  std::map<ir::BlockId, LoopMemory> loops;
  /// The flow classes born here, by instruction and an ordinal within it.
  std::map<std::pair<const ir::Inst*, uint32_t>, ClassId> births;
  /// For the call of a model, the class of the records that it makes.
  ClassId records;
  /// By instruction, callee and the kinds of the arguments. One instruction can make several such calls.
  std::map<std::tuple<const ir::Inst*, SourceFunctionId, uint64_t>, std::list<Context>> calls;
  /// The classes of the native values that it was called with.
  std::vector<ClassId> arguments;
  /// The last pass that used it.
  unsigned pass = 0;
};

/// A lowered instruction, and where its code went.
struct Step {
  const ir::Inst* inst = nullptr;
  unsigned loopDepth = 0;
  ir::BlockId block;
};

/// A global of a library that is taken to be a class as its source made it, or else to be as `expected`.
struct Assumption {
  SourceModuleId module;
  std::string name;
  SourceFunctionId cls;
  /// A literal, a function's code, or `...` for any value.
  ir::ConstantId expected;
  auto operator<=>(const Assumption&) const = default;
};

/// What became of a parallel loop.
struct LoopOutcome {
  /// The first that it meets is the one to report.
  void meet(const std::string& next) {
    if (obstacle.empty()) obstacle = next;
  }

  /// As ParallelLoop::obstacle.
  std::string obstacle;
  /// How each total's terms are combined: see prelude/vocabulary/teams.py.
  std::map<int64_t, std::string> ways;
  /// The sequences that it writes.
  std::vector<Type> written;
};

/// What the last pass over an instance produced.
struct Product {
  /// Its call.function ops name instances, until the module is assembled.
  ir::Function code;
  /// As Emitter::size counts.
  size_t size = 0;
  /// Python's operations, and the calls into CPython that were made for them.
  std::vector<Step> operations;
  std::vector<Step> objectUses;
  /// In a standalone program, those that it cannot do. A dialect may give the cause.
  std::vector<std::pair<Step, std::string>> needsCPython;
  /// The operations that are native only if an object has the type that they expect.
  std::set<const ir::Inst*> guesses;
  /// Those on objects that are likely to be done in place, with no call.
  std::set<const ir::Inst*> inPlace;
  // See assumptions.cpp.
  std::set<Assumption> assumptions;
  /// It has made use of `Instance::trusts`.
  bool hasTrusted = false;
  /// Where it calls something that may be the application's.
  std::vector<Step> callsOut;
  struct Call {
    Step step;
    InstanceId callee;
  };
  std::vector<Call> calls;
  /// By their numbers: the parallel loops that the pass has tried to split.
  std::map<int64_t, LoopOutcome> splits;
  /// Where a team computes a fused expression.
  std::vector<Step> splitExpressions;
  /// The operations on arrays that are evaluated as part of a later one.
  std::set<const ir::Inst*> fused;
  /// The operations that have a sanitizer's check.
  std::set<const ir::Inst*> sanitized;
  /// Every type that each named variable is given.
  std::map<std::string, std::vector<Type>> variables;
};

struct Instance {
  SourceFunctionId source;
  /// Not the function's body, but the code that its prologue runs to choose and call an instance.
  bool isEntry = false;
  /// For an entry from C.
  const CFunction* cFunction = nullptr;
  /// Only Python leads here. Where there are native instances of classes, such code has instances of its
  /// own: a method that Python calls stores into real objects, and would make the program's structs escape.
  bool forPython = false;
  InstanceId creator;
  /// For an outlined function of the prelude: the user's operation that first needed it.
  Place cause;
  /// The types that it was made for, where its code cannot do without their native members.
  std::vector<Type> firstArguments;
  /// One for each parameter, and then the function object if it has a closure.
  std::deque<Fact> params;
  Fact result;
  /// The globals that are bound at every call.
  llvm::BitVector bound;
  /// Entering it from Python would gain nothing.
  bool rejected = false;
  /// It takes the library's functions and constants to stay as its entry found them: see assumptions.cpp.
  bool trusts = false;
  /// For an entry: what the code behind it assumes.
  std::set<Assumption> tested;

  Context context;
  /// The Cell locals that some closure really captures, and that change afterwards.
  std::set<uint32_t> realCells;
  /// How many pins each local needs.
  std::map<uint32_t, uint32_t> pins;
  /// The parallel loops that it has to run on one thread, and why.
  std::map<int64_t, std::string> serialLoops;
  /// The markers of the regions that CPython would evaluate, so that a plugin is asked first.
  std::set<const ir::Inst*> offeredRegions;
  unsigned passes = 0;
  Product product;
};

} // namespace hasten::specialize
