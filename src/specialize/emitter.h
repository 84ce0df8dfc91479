// Builds one typed function, and keeps track of what the tests on the current path have shown.
#pragma once

#include "specialize/type.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <map>

namespace hasten::specialize {

/// Thrown when the current path cannot go on. Whoever started the path catches it.
struct DeadEnd {};

/// What is known of one IR value on a path, beyond its declared range.
struct PathFact {
  ir::ValueId value;
  /// For a bool, 0 or 1.
  ir::Range range;
  /// For a tag.
  Kinds kinds = Kinds::all();
  /// For a value of one of kClassed. Empty when nothing is known.
  ClassSet classes;
  bool operator==(const PathFact&) const = default;
};

/// The end of an unfinished block, to be continued later.
struct Path {
  ir::BlockId block;
  std::vector<PathFact> facts;
  explicit operator bool() const { return static_cast<bool>(block); }
};

class Emitter {
public:
  Emitter();

  /// Completes the function. The emitter cannot be used afterwards.
  ir::Function finish();
  ir::Function& function() { return function_; }

  /// Its values and blocks, and the instructions that have no result.
  size_t size() const { return function_.values.size() + function_.blocks.size() + effects_; }

  ir::BlockId block() const { return path_.block; }
  ir::BlockId addBlock(bool cold = false);
  ir::ValueList addParams(ir::BlockId block, llvm::ArrayRef<ir::Value> values);
  Path suspend() { return std::exchange(path_, {}); }
  void resume(Path path) { path_ = std::move(path); }
  /// A path through a new block that knows only what all of `paths` know. It adds no edges.
  Path meetingPoint(llvm::ArrayRef<const Path*> paths);

  /// What is emitted from now on is for this part of the source.
  void locate(Span span);
  /// The reference lasts until the next instruction or block is added.
  ir::Inst& emit(ir::Op op, llvm::ArrayRef<ir::ValueId> operands = {}, llvm::ArrayRef<ir::Value> results = {},
                 int64_t imm = 0, int64_t imm2 = 0);
  void jump(ir::BlockId target, ir::ValueList arguments = {});
  /// Ends the path with a terminator that has no edges.
  void leave(ir::Op op, llvm::ArrayRef<ir::ValueId> operands = {});
  [[noreturn]] void deadEnd();
  /// Ends the path. Gives the paths where the condition is true and false; an impossible one is empty.
  std::pair<Path, Path> branch(ir::ValueId condition);
  /// Goes on only if the condition is true.
  void check(ir::ValueId condition, const ir::Edge& otherwise);

  ir::ValueId intConstant(ir::Wide value);
  ir::ValueId boolConstant(bool value);
  ir::ValueId floatConstant(int64_t bits);
  ir::ValueId constant(ir::ConstantId id);
  /// What an absent member's part holds.
  ir::ValueId zero(ir::Rep rep);

  ir::ValueId negate(ir::ValueId condition);
  /// An IntEqual or IntLess, of values known to lie in these ranges.
  ir::ValueId compare(ir::Op op, ir::ValueId a, ir::Range aRange, ir::ValueId b, ir::Range bRange);
  /// True when the tag, known to be one of `possible`, is one of `wanted`.
  ir::ValueId testTag(ir::ValueId tag, Kinds possible, Kinds wanted);
  /// The same for a struct's class, given the number in its field.
  ir::ValueId testClass(ir::ValueId instance, ir::ValueId number, const ClassSet& possible,
                        const ClassSet& wanted);
  /// `merged` is `conditions[i]` after `paths[i]`. Notes what its being true or false says of the path taken,
  /// so that a test narrows values even when a helper function or an `and` has made it.
  void noteMerge(ir::ValueId merged, llvm::ArrayRef<Path> paths, llvm::ArrayRef<ir::ValueId> conditions);
  /// Makes the path where the condition is true a cold one.
  void markRare(ir::ValueId condition);
  /// Makes cold the paths on which this tag is found to be Object's.
  void markSeldomObject(ir::ValueId tag) { seldomObject_.insert(tag.index); }
  bool isSeldomObject(ir::ValueId tag) const { return seldomObject_.contains(tag.index); }
  bool isCold(const Path& path) const { return function_.blocks[path.block].cold; }

  /// What the path and the value's declaration show.
  PathFact factAbout(ir::ValueId value) const;
  std::optional<bool> truthOf(ir::ValueId condition) const;
  void learn(PathFact fact);

private:
  /// What a bool's being true or false says of other values.
  struct Condition {
    enum class Form : uint8_t { Not, Equal, Less };
    Form form;
    ir::ValueId a, b;
    ir::Range aRange, bRange;
  };

  ir::ValueId pooled(ir::Op op, ir::Wide immediate, ir::Value value);
  ir::ValueId defineCondition(ir::Op op, llvm::ArrayRef<ir::ValueId> operands, const Condition& condition);
  ir::ValueId isAnyOf(ir::ValueId value, llvm::ArrayRef<int> numbers);
  bool isRare(ir::ValueId condition, bool truth) const;
  void assume(ir::ValueId condition, bool truth);

  ir::Function function_;
  Path path_;
  ir::LocationId location_;
  size_t effects_ = 0;
  /// Constants go at the top of the function, where they dominate every use.
  std::vector<ir::Inst> constants_;
  /// By the op and rep, and the two halves of the immediate.
  llvm::DenseMap<std::tuple<uint32_t, uint64_t, uint64_t>, ir::ValueId> pool_;
  llvm::DenseMap<uint32_t, Condition> conditions_;
  std::map<std::pair<ir::ValueId, bool>, std::vector<PathFact>> consequences_;
  llvm::DenseMap<uint32_t, bool> rareWhen_;
  llvm::DenseSet<uint32_t> seldomObject_;
};

} // namespace hasten::specialize
