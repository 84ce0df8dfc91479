// One LLVM module under construction: the types, symbols and alias information that its functions share.
#pragma once

#include "backend/llvm/partition.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace hasten::backend {

/// The kinds of native memory in the lists of one layout, as TBAA tags. No two layouts overlap.
struct ListAliasing {
  llvm::MDNode* whole;
  llvm::MDNode* length;
  llvm::MDNode* capacity;
  llvm::MDNode* data;
  llvm::MDNode* elements;
  std::vector<llvm::MDNode*> columns;
};

class Unit {
public:
  /// The module's name is the prefix of the unit's UnitPlan.
  Unit(const ir::Module& source, const Plan& plan, Tier tier, llvm::Module& module);

  const ir::Module& source;
  const Plan& plan;
  const Tier tier;
  llvm::Module& module;
  llvm::LLVMContext& context;
  llvm::IntegerType *const i1, *const i8, *const i32, *const i64, *const i128;
  llvm::Type *const f64, *const voidType;
  llvm::PointerType* const pointer;

  llvm::Type* typeOf(ir::Rep rep) const;
  llvm::Type* typeOf(ir::Storage storage) const;
  /// Nothing when the value is not a machine integer, or its range says no more than `bits` bits do.
  static std::optional<llvm::ConstantRange> knownRange(ir::Value value, unsigned bits);

  /// Declares on first use. A function takes (thread, depth, params...). It returns its results and then
  /// any failure flag, in a struct if there are several. For a general body, see emit_transfer.cpp.
  llvm::Function* function(ir::FunctionId id);
  /// A function of the runtime, of libm or of CPython.
  llvm::FunctionCallee cFunction(llvm::StringRef symbol, llvm::FunctionType* type);
  void setCommonAttributes(llvm::Function& function) const;

  /// Declares memory that emitProgram defines.
  llvm::GlobalVariable* sharedData(const std::string& symbol, llvm::Type* type);
  llvm::GlobalVariable* currentSite();
  llvm::GlobalVariable* constantSlot(ir::ConstantId id);
  llvm::GlobalVariable* staticSlot(ir::StaticId id);
  /// An i64 for each of the unit's sites: its number in the program.
  llvm::GlobalVariable* siteTable();
  /// Zeroed memory of this unit's own, the same for each use of a symbol.
  llvm::GlobalVariable* privateData(const std::string& symbol, size_t size);
  llvm::GlobalVariable* privateConstant(const std::string& symbol, llvm::Constant* contents);
  llvm::Constant* cpythonObject(llvm::StringRef symbol);
  /// A HastenLayout.
  llvm::GlobalVariable* layoutDescriptor(ir::LayoutId id);

  const ListAliasing& aliasing(ir::LayoutId id);
  llvm::MDNode* aliasing(ir::StaticId id);
  /// Covers every access to native memory, so that a call can say that it makes none.
  llvm::MDNode* nativeScope() const { return nativeScope_; }
  /// The same for arrays, which Python can reach.
  llvm::MDNode* arrayScope() const { return arrayScope_; }
  llvm::MDNode* bothScopes() const { return llvm::MDNode::concatenate(nativeScope_, arrayScope_); }
  llvm::MDNode* regionAliasing(int64_t region);

private:
  llvm::FunctionType* signature(ir::FunctionId id) const;
  void describeRanges(llvm::Function& function, ir::FunctionId id) const;

  llvm::MDNode* nativeScope_;
  llvm::MDNode* arrayScope_;
  llvm::MDNode* aliasRoot_;
  std::map<ir::LayoutId, ListAliasing> listAliasing_;
};

/// The symbols by which a unit knows the program's data.
std::string constantSymbol(const std::string& prefix, size_t index);
std::string staticSymbol(const std::string& prefix, size_t index);
std::string siteTableSymbol(const std::string& prefix);

/// Defines the functions that are not elsewhere.
void emitFunctions(Unit& unit, const Origins& origins);
/// Defines what the runtime calls for each entry that the unit exports. There it is optimized with the rest.
void emitEntryWrappers(Unit& unit);
/// Defines the C function for each export, in a unit whose source is the whole program.
void emitExports(Unit& unit);
/// Defines `hasten_program`, the table of entries and the data, in a unit whose source is the whole program.
/// Each of the other units is given the symbols that its bindings call for.
void emitProgram(Unit& unit, std::string_view payload, llvm::ArrayRef<UnitPlan> others,
                 llvm::ArrayRef<Bindings> bindings);
/// Defines `hasten_device_data` as zeros, in a section of its own.
void emitDeviceData(Unit& unit, size_t size);

} // namespace hasten::backend
