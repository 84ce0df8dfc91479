// Turns one function of narrowed IR into a Routine. Each write_*.cpp file implements one group of the
// methods.
#pragma once

#include "backend/c/source_unit.h"
#include "backend/common/gil_points.h"
#include "backend/common/patterns.h"
#include "support/fault.h"

namespace hasten::backend::c {

/// Each expression that it makes for a value has that value's type in C, unless it is a literal.
class FunctionWriter {
public:
  FunctionWriter(SourceUnit& unit, ir::FunctionId id);
  virtual ~FunctionWriter() = default;
  Routine run();
  std::string returnType() const;

protected:
  using Exprs = std::vector<Expr>;

  /// A call of a function of the runtime, or of a C library.
  struct RuntimeCall {
    std::string symbol;
    Exprs arguments;
    std::vector<std::string> types;
    void add(Expr argument, std::string type);
  };

  // ---- write_control.cpp: values and control flow
  void declareParameters();
  virtual void write(const ir::Inst& inst);
  virtual std::string typeOfValue(ir::ValueId id) const { return unit_.typeOf(source_.repOf(id)); }
  void writeReturn(const ir::Inst& inst);
  void leave(bool hasFailed);
  VariableId variableOf(ir::ValueId id);
  Expr use(ir::ValueId id);
  Exprs useAll(llvm::ArrayRef<ir::ValueId> ids);
  void define(const ir::Inst& inst, Expr value) { out_.assign(variableOf(inst.result()), std::move(value)); }
  /// Null unless the value is written as a literal.
  const ir::Inst* literalOf(ir::ValueId id) const { return isResumed_[id] ? nullptr : constants_[id]; }
  Expr materialize(const ir::Inst& inst);
  Expr objectConstant(ir::ConstantId id);
  void follow(const ir::Edge& edge);
  /// Takes the instruction's edge when `failed`. If it has none, the process has run out of memory.
  void failIf(const ir::Inst& inst, Expr failed);
  VariableId addArray(std::string type, std::string name, size_t length);

  // ---- write_sites.cpp
  void findSiteParams();
  void writeTraceback(ir::ValueId site);
  void announceSite(const ir::Inst& failing);

  // ---- write_numbers.cpp
  ir::Range rangeOf(ir::ValueId id) const;
  Expr intLiteral(ir::Wide value, ir::Rep rep) const;
  int bitsOf(ir::Rep rep) const;
  /// A helper of support_table.cpp that has a version for each width.
  Expr callSized(const std::string& name, ir::Rep rep, Exprs arguments) const;
  /// An integer of any rep that is known to fit an i64.
  Expr word(ir::ValueId id) { return changeRep(use(id), rangeOf(id), source_.repOf(id), ir::Rep::I64); }
  /// The value fits the result, or only its low bits matter.
  Expr changeRep(Expr value, ir::Range range, ir::Rep from, ir::Rep to);
  void writeArithmetic(const ir::Inst& inst);
  void writeChecked(const ir::Inst& inst);
  Expr unchecked(const ir::Inst& inst);
  Expr infix(const ir::Inst& inst, std::string op);
  Expr division(const ir::Inst& inst);
  Expr compare(const ir::Inst& inst);
  void writeConversion(const ir::Inst& inst);
  void writeToFloat(const ir::Inst& inst);
  void writeFromFloat(const ir::Inst& inst);
  Expr scalar(const ir::Inst& inst);

  // ---- write_memory.cpp
  Expr listOf(const ir::Inst& inst);
  /// The slot of a list or static that the instruction names.
  Expr slotOf(const ir::Inst& inst);
  void writeListOp(const ir::Inst& inst);
  void writeSlotOp(const ir::Inst& inst);
  void writeArrayAccess(const ir::Inst& inst);
  void writeStackMemory(const ir::Inst& inst);
  void unshareBeforeAppend(const ir::Inst& append);

  // ---- write_calls.cpp
  RuntimeCall runtimeCall(std::string symbol, llvm::ArrayRef<ir::ValueId> operands = {});
  Expr finish(RuntimeCall made, const std::string& resultType, Effect effect = Effect::Writes);
  /// The same, as a value of that rep.
  Expr finish(RuntimeCall made, ir::Rep result, Effect effect = Effect::Writes);
  /// The call gives a status, and the instruction's result if it has one.
  void writeFallible(const ir::Inst& inst, RuntimeCall made);
  void writeInfallible(const ir::Inst& inst, RuntimeCall made, Effect effect = Effect::Writes);
  Expr hasFailed(RuntimeCall made);
  void writeFunctionCall(const ir::Inst& inst);
  void writeExternCall(const ir::Inst& inst);
  void writeObjectOp(const ir::Inst& inst);
  VariableId sharedArray(VariableId& array, const char* name, size_t length);
  void writeGlobal(const ir::Inst& inst);
  void writePoll(const ir::Inst& inst);
  void writeGilChanges(const ir::Inst& inst);
  void writePin(const ir::Inst& inst);
  void writeCount(const ir::Inst& inst);

  // ---- write_transfers.cpp
  bool isGeneral() const { return static_cast<bool>(unit_.plan[id_].fast); }
  Expr stateSlot(VariableId state, size_t index, ir::Rep rep) const;
  void prepareTransfers();
  void writeResume(const ir::Inst& inst);
  void writeTransfer(const ir::Inst& inst);
  void writeGeneralCall();
  void dispatchResumes(ir::FunctionId sender, bool isExhaustive);
  void writeParallelCall(const ir::Inst& inst);

  SourceUnit& unit_;
  const ir::FunctionId id_;
  const ir::Function& source_;
  const Signature& signature_;
  RoutineBuilder out_;

  Table<ir::BlockId, NodeId> nodes_;
  Table<ir::ValueId, VariableId> variables_;
  ConstantInsts constants_;
  /// A resume point can set it, so it needs a variable even if it is a constant.
  Table<ir::ValueId, uint8_t> isResumed_;
  /// Block parameters whose site is raised by the edges that pass it, and not by its `traceback`.
  Table<ir::ValueId, uint8_t> isSiteParam_;
  llvm::DenseSet<const ir::Inst*> settlePoints_;
  GilPoints gil_;

  VariableId thread_, depth_;
  /// The memory of `memory.stack` comes after the pins.
  VariableId pins_;
  /// The operands and results of object ops that have many.
  VariableId items_, parts_;
  /// Pointers to where the results go.
  std::vector<VariableId> results_;
  /// What passes between the fast and general bodies: values, and the number of a resume point.
  VariableId state_, point_;
  NodeId generalCall_;
  std::map<int64_t, std::pair<const ir::Inst*, NodeId>> resumes_;
};

} // namespace hasten::backend::c
