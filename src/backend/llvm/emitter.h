// Translates one function of narrowed IR. Each emit_*.cpp file implements one group of the methods.
#pragma once

#include "backend/common/gil_points.h"
#include "backend/common/patterns.h"
#include "backend/common/settle_points.h"
#include "backend/llvm/unit.h"
#include "support/fault.h"

namespace hasten::backend {

/// Whether a C function can reach native memory.
enum class NativeAccess : uint8_t { None, Possible, NotEvenArrays };

class Emitter {
public:
  Emitter(Unit& unit, ir::FunctionId id, int32_t line);
  void run();

private:
  using Values = llvm::SmallVector<llvm::Value*, 4>;
  using Arguments = llvm::ArrayRef<llvm::Value*>;
  using Computation = llvm::function_ref<llvm::Value*()>;

  /// A machine integer and the values that it can have.
  struct Integer {
    llvm::Value* value;
    ir::Range range;
    bool nonNegative() const { return range.low >= 0; }
    unsigned bits() const { return value->getType()->getIntegerBitWidth(); }
  };
  enum class DivisionPart : bool { Quotient, Remainder };

  // ---- emit_function.cpp: values and control flow
  void prepare();
  void emitBlock(ir::BlockId id);
  void locate(int32_t line);
  void emit(const ir::Inst& inst);
  void emitBranch(const ir::Inst& inst);
  void emitScalar(const ir::Inst& inst);
  void emitExit();
  void leave(Values results, bool failed);
  llvm::Value* use(ir::ValueId id);
  Values useAll(llvm::ArrayRef<ir::ValueId> ids);
  void define(ir::ValueId id, llvm::Value* value);
  llvm::Value* materialize(const ir::Inst& inst);
  llvm::Value* objectConstant(ir::ConstantId id);
  llvm::BasicBlock* newBlock();
  void jump(const ir::Edge& edge);
  llvm::BasicBlock* destination(const ir::Edge& edge);
  /// Takes the instruction's edge when `failed`. If it has none, the process has run out of memory.
  void failIf(const ir::Inst& inst, llvm::Value* failed);
  void rarely(llvm::Value* condition, llvm::function_ref<void()> emitRare);
  /// The value of `rare` if the condition holds, and otherwise of `usual`.
  llvm::Value* choose(llvm::Value* condition, Computation rare, Computation usual);
  void branchRarely(llvm::Value* condition, llvm::BasicBlock* rare, llvm::BasicBlock* usual);
  llvm::AllocaInst* stackSlot(llvm::Type* type);
  llvm::Value* offset(llvm::Value* base, size_t bytes);
  llvm::LoadInst* loadInvariant(llvm::Type* type, llvm::Value* address);
  bool optimizing() const { return unit_.tier == Tier::Hot && !cold_; }

  // ---- emit_integers.cpp
  ir::Range rangeOf(ir::ValueId id) const { return backend::rangeOf(source_, constants_, id); }
  Integer integer(ir::ValueId id) { return {use(id), rangeOf(id)}; }
  /// An integer of any rep that is known to fit an i64.
  llvm::Value* word(ir::ValueId id);
  llvm::Value* arithmetic(const ir::Inst& inst);
  llvm::Value* taggedArithmetic(const ir::Inst& inst);
  llvm::Value* addOrMultiply(const ir::Inst& inst, Integer a, Integer b);
  llvm::Value* shiftLeft(const ir::Inst& inst, Integer a, Integer count);
  llvm::Value* clampCount(Integer count);
  llvm::Value* compare(const ir::Inst& inst);

  // ---- emit_division.cpp
  llvm::Value* floorDivision(const ir::Inst& inst, Integer a, Integer b);
  llvm::Value* divideByPositive(DivisionPart part, Integer a, Integer b);
  std::pair<llvm::Value*, llvm::Value*> truncatingDivision(DivisionPart part, Integer a, Integer b);
  llvm::Value* unsignedDivision(DivisionPart part, Integer a, Integer b);
  llvm::Value* wideByWordDivision(DivisionPart part, llvm::Value* a, llvm::Value* divisor);

  // ---- emit_conversions.cpp
  llvm::Value* convert(const ir::Inst& inst);
  /// The value fits the result, or only its low bits matter.
  llvm::Value* changeRep(Integer from, ir::Rep fromRep, ir::Rep toRep);
  llvm::Value* tag(Integer from);
  llvm::Value* untag(Integer from, llvm::Type* type);
  llvm::Value* isBig(llvm::Value* tagged);
  llvm::Value* exceeds(llvm::Value* value, int bits);
  llvm::Value* highWord(llvm::Value* wide);
  llvm::Value* joinWords(llvm::Value* low, llvm::Value* high);
  llvm::Value* toFloat(const ir::Inst& inst);
  llvm::Value* wideToFloat(llvm::Value* wide);
  llvm::Value* fromFloat(const ir::Inst& inst);

  // ---- emit_memory.cpp
  void emitListOp(const ir::Inst& inst);
  void emitStructNew(const ir::Inst& inst);
  void emitListNew(const ir::Inst& inst);
  void emitStaticOp(const ir::Inst& inst);
  void emitArrayAccess(const ir::Inst& inst);
  llvm::Value* headerField(llvm::Value* list, size_t fieldOffset);
  llvm::Value* loadCount(llvm::Value* list, size_t fieldOffset, llvm::MDNode* tag);
  llvm::Value* elementAddress(ir::LayoutId layout, llvm::Value* list, llvm::Value* index);
  llvm::Value* loadSlot(ir::Storage storage, llvm::Value* address, llvm::MDNode* tag, ir::Value result);
  void storeSlot(ir::Storage storage, llvm::Value* address, llvm::MDNode* tag, llvm::Value* value);
  void markNative(llvm::Instruction* access, llvm::MDNode* tag);

  // ---- emit_calls.cpp
  llvm::CallInst* callC(const llvm::Twine& symbol, llvm::Type* result, Arguments arguments,
                        NativeAccess access = NativeAccess::None);
  /// Calls a function that reports failure as runtime/abi.h says, and takes the instruction's edge if it
  /// does.
  llvm::Value* callFallible(const ir::Inst& inst, const llvm::Twine& symbol, std::optional<ir::Rep> result,
                            Arguments arguments, NativeAccess access = NativeAccess::None);
  llvm::CallInst* callFunction(ir::FunctionId callee, Arguments arguments);
  void emitParallelCall(const ir::Inst& inst);
  void emitFunctionCall(const ir::Inst& inst);
  llvm::Value* withKnownWidth(llvm::Value* value, ir::Value known);
  void emitExternCall(const ir::Inst& inst);
  llvm::Value* siteInProgram(llvm::Value* site);
  llvm::Value* siteInProgram(const ir::Inst& failing);
  void announceSite(const ir::Inst& failing);
  void emitObjectOp(const ir::Inst& inst);
  llvm::Value* objectArray(llvm::AllocaInst*& array, size_t count);
  void emitGlobal(const ir::Inst& inst);
  void emitPoll(const ir::Inst& inst);
  void changeGil(llvm::StringRef symbol, llvm::ArrayRef<llvm::Value*> arguments);
  void emitGilChanges(const ir::Inst& inst);
  void emitLateRetain(const ir::Edge& edge);
  void emitPin(const ir::Inst& inst);
  void emitCount(const ir::Inst& inst);

  // ---- emit_firmware.cpp
  void emitFirmwareCall(const ir::Inst& inst, const ir::Extern& callee);

  // ---- emit_appends.cpp
  void unshareBeforeAppend(const ir::Inst& append);

  // ---- emit_transfer.cpp
  bool isGeneral() const { return static_cast<bool>(unit_.plan[id_].fast); }
  void prepareTransfers();
  void emitResume(const ir::Inst& inst);
  void emitTransfer(const ir::Inst& inst);
  void returnFromGeneral(Arguments results, bool failed);
  void emitGeneralCall();
  void dispatchResumes(llvm::SwitchInst* dispatch, ir::FunctionId sender);
  void writeBuffer(Arguments values);
  Values readBuffer(llvm::ArrayRef<ir::Rep> reps);

  Unit& unit_;
  const ir::FunctionId id_;
  const ir::Function& source_;
  llvm::Function* const function_;
  llvm::IRBuilder<> builder_;
  llvm::Value* const thread_;
  llvm::Value* const depth_;
  /// The code being emitted is rarely run.
  bool cold_ = false;

  Table<ir::BlockId, llvm::BasicBlock*> blocks_;
  /// Where each block starts: at the line that first leads to it.
  Table<ir::BlockId, int32_t> lines_;
  Table<ir::ValueId, llvm::Value*> values_;
  /// The instructions of constants, which are emitted again at each use.
  Table<ir::ValueId, const ir::Inst*> constants_;
  /// The stack slots of values that a resume point can set.
  Table<ir::ValueId, llvm::AllocaInst*> homes_;
  llvm::DenseSet<const ir::Inst*> settlePoints_;
  GilPoints gil_;
  /// The one block that returns, with a phi for each part of the return value.
  llvm::BasicBlock* exit_ = nullptr;
  llvm::Value* pins_ = nullptr;
  llvm::AllocaInst* operandArray_ = nullptr;
  llvm::AllocaInst* resultArray_ = nullptr;

  /// Carries values between the fast and general bodies.
  llvm::Value* buffer_ = nullptr;
  /// In a fast body, the resume point to go to. Its block calls the general body.
  llvm::PHINode* transferTarget_ = nullptr;
  std::vector<std::pair<const ir::Inst*, llvm::BasicBlock*>> resumes_;
};

} // namespace hasten::backend
