#pragma once

#include "ir/ir.h"
#include "syntax/python.h"

#include <functional>
#include <map>

namespace hasten::lower {

using ir::BlockId;
using ir::LocalId;
using ir::Op;
using ir::ValueId;
using ir::ValueList;

/// Gives a variable another value until the end of the C++ scope.
template <class T>
class [[nodiscard]] Override {
public:
  Override(T& variable, std::type_identity_t<T> value)
      : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  Override(const Override&) = delete;
  ~Override() { variable_ = std::move(saved_); }

private:
  T& variable_;
  T saved_;
};

using Action = std::function<void()>;

/// Appends instructions to a lowered function. Each gets the current location, and each that can fail gets
/// an edge to the current handler.
class Builder {
protected:
  Builder(ir::ConstantPool& constants, const std::string& frameName, Span span);

  /// For an op whose row in ops.def fixes the number of its results, `extraResults` is 0.
  ValueList emitAll(Op op, const ValueList& operands, int64_t imm = 0, size_t extraResults = 0);
  /// Gives the first result, if there is one.
  ValueId emit(Op op, const ValueList& operands = {}, int64_t imm = 0);
  ValueId emitOn(LocalId local, Op op, const ValueList& operands = {}) {
    return emit(op, operands, local.index);
  }
  ValueId emitOperator(Op op, ir::Operator which, const ValueList& operands) {
    return emit(op, operands, static_cast<int64_t>(which));
  }
  ValueId call(ValueId callable, const ValueList& arguments);

  ValueId constant(ir::ConstantId id) { return emit(Op::Constant, {}, id.index); }
  ValueId constant(const syntax::Object& value);
  ValueId none() { return constant(constants_.none()); }
  ValueId string(std::string_view text) { return constant(constants_.string(text)); }
  ValueId integer(size_t number) { return constant(syntax::Object::integer(static_cast<long long>(number))); }
  ValueId stringTuple(const std::vector<std::string>& texts);

  LocalId temporary() { return function_.locals.add({"", ir::Local::Kind::Temporary}); }
  LocalId iterator() { return function_.locals.add({"", ir::Local::Kind::Iterator}); }

  BlockId newBlock();
  /// A cold block that runs `body`, which has to end it. The current block stays current.
  BlockId newHandler(const Action& body);
  BlockId currentBlock() const { return current_; }
  void continueIn(BlockId block) { current_ = block; }
  /// False where no edge so far leads from the entry.
  bool isReachable() const { return reached_[current_]; }

  // After any of these the current block is a new one that nothing reaches.
  void terminate(Op op, const ValueList& operands = {}, std::initializer_list<BlockId> targets = {});
  void jump(BlockId target);
  void branch(ValueId test, BlockId ifTrue, BlockId ifFalse) {
    terminate(Op::Branch, {test}, {ifTrue, ifFalse});
  }
  /// Emits one of the ops that always fail.
  void raise(Op op, const ValueList& operands, int64_t imm = 0);

  /// Jumps to `target` and goes on there.
  void fallInto(BlockId target);
  /// Goes on only if `test` is as `expected`, and otherwise to `other`.
  void require(ValueId test, BlockId other, bool expected = true);
  ir::Inst& lastInst() { return function_.blocks[current_].insts.back(); }
  /// Adds an edge to the last instruction.
  void addEdge(BlockId target);
  ValueId nextItem(LocalId iterator, BlockId exhausted);

  /// Drops the blocks that nothing reaches, and hands the function over.
  ir::Function finish();

  ir::ConstantPool& constants_;
  ir::Function function_;
  BlockId handler_;
  Span span_;
  /// The name of the frame that a traceback would show.
  ir::ConstantId frame_;
  bool inAnnotation_ = false;

private:
  BlockId current_;
  Table<BlockId, uint8_t> reached_;
  std::map<ir::Location, ir::LocationId> locationIds_;
};

} // namespace hasten::lower
