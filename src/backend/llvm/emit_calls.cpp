// Calls of other functions and of the runtime. runtime/abi.h gives the conventions of the latter.
#include "backend/llvm/emitter.h"
#include "runtime/abi.h"

#include <llvm/IR/ConstantRange.h>

namespace hasten::backend {
namespace {

using ir::Op;
using ir::Rep;

/// hasten_check_depth looks at the machine stack once in this many calls.
constexpr uint64_t kStackCheckPeriod = 1024;
constexpr size_t kMostPinsTested = 8;

std::optional<Rep> resultRep(const ir::Function& function, const ir::Inst& inst) {
  return inst.results.empty() ? std::nullopt : std::optional(function.repOf(inst.result()));
}

} // namespace

llvm::CallInst* Emitter::callC(const llvm::Twine& symbol, llvm::Type* result, Arguments arguments,
                               NativeAccess access) {
  llvm::SmallVector<llvm::Type*> params;
  for (llvm::Value* argument : arguments) params.push_back(argument->getType());
  llvm::CallInst* call = builder_.CreateCall(
      unit_.cFunction(symbol.str(), llvm::FunctionType::get(result, params, false)), arguments);
  for (auto [index, param] : llvm::enumerate(params))
    if (param == unit_.i1) call->addParamAttr(index, llvm::Attribute::ZExt);
  if (result == unit_.i1) call->addRetAttr(llvm::Attribute::ZExt);
  if (unit_.tier == Tier::Cold) return call;

  // This asks for the function's body, if the runtime's bitcode has one.
  call->addFnAttr(cold_ ? llvm::Attribute::Cold : llvm::Attribute::AlwaysInline);
  if (access != NativeAccess::Possible)
    call->setMetadata(llvm::LLVMContext::MD_noalias,
                      access == NativeAccess::None ? unit_.nativeScope() : unit_.bothScopes());
  return call;
}

llvm::Value* Emitter::callFallible(const ir::Inst& inst, const llvm::Twine& symbol, std::optional<Rep> result,
                                   Arguments arguments, NativeAccess access) {
  if (!result || result == Rep::Bool) {
    llvm::Value* status = callC(symbol, unit_.i32, arguments, access);
    failIf(inst, builder_.CreateICmpSLT(status, builder_.getInt32(0)));
    return result ? builder_.CreateIsNotNull(status) : nullptr;
  }
  llvm::Value* value = callC(symbol, unit_.typeOf(*result), arguments, access);
  if (result == Rep::Object || result == Rep::Native) {
    failIf(inst, builder_.CreateIsNull(value));
  } else if (result == Rep::Tagged) {
    failIf(inst, builder_.CreateICmpEQ(value, builder_.getInt64(kHastenIntError)));
  } else {
    llvm::Value* suspect =
        result == Rep::F64 ? builder_.CreateFCmpOEQ(value, llvm::ConstantFP::get(unit_.f64, -1.0))
                           : builder_.CreateICmpEQ(value, llvm::Constant::getAllOnesValue(value->getType()));
    rarely(suspect, [&] { failIf(inst, callC("hasten_error_pending", unit_.i1, {})); });
  }
  return value;
}

llvm::CallInst* Emitter::callFunction(ir::FunctionId callee, Arguments arguments) {
  llvm::CallInst* call = builder_.CreateCall(unit_.function(callee), arguments);
  call->setCallingConv(llvm::CallingConv::Fast);
  if (unit_.tier == Tier::Cold) return call;
  if (cold_) call->addFnAttr(llvm::Attribute::Cold);
  if (!unit_.plan[callee].touchesNative)
    call->setMetadata(llvm::LLVMContext::MD_noalias, unit_.nativeScope());
  return call;
}

void Emitter::emitFunctionCall(const ir::Inst& inst) {
  ir::FunctionId callee(inst.imm);
  if (unit_.plan[callee].isParallel) return emitParallelCall(inst);
  Values arguments{thread_, builder_.CreateNSWAdd(depth_, builder_.getInt64(1))};
  arguments.append(useAll(inst.operands));
  llvm::Value* call = callFunction(callee, arguments);
  auto part = [&](size_t index) {
    return call->getType()->isStructTy() ? builder_.CreateExtractValue(call, index) : call;
  };
  Values results;
  for (size_t index = 0; index < inst.results.size(); ++index) results.push_back(part(index));
  if (unit_.plan[callee].fails && !inst.edges.empty()) failIf(inst, part(results.size()));
  for (auto [id, result] : llvm::zip(inst.results, results))
    define(id, withKnownWidth(result, source_.values[id]));
}

/// LLVM has no way to give the range of one result among several, and a 32-bit machine gains much from it.
llvm::Value* Emitter::withKnownWidth(llvm::Value* value, ir::Value known) {
  if (!optimizing() || known.rep != Rep::I64 || unit_.module.getTargetTriple().isArch64Bit()) return value;
  const bool isSigned = known.range.within(ir::Range::signedBits(32));
  if (!isSigned && !known.range.within(ir::Range::unsignedBits(32))) return value;
  return builder_.CreateIntCast(builder_.CreateTrunc(value, unit_.i32), unit_.i64, isSigned);
}

void Emitter::emitExternCall(const ir::Inst& inst) {
  const ir::Extern& callee = unit_.source.externs[ir::ExternId(inst.imm)];
  if (!callee.firmwareSignature.empty()) return emitFirmwareCall(inst, callee);
  if (callee.symbol == "hasten_str_append" || callee.symbol == "hasten_bytes_append")
    unshareBeforeAppend(inst);
  Values arguments = useAll(inst.operands);
  if (callee.takesThread) arguments.insert(arguments.begin(), thread_);
  NativeAccess access = touchesNative(callee) ? NativeAccess::Possible : NativeAccess::None;
  if (callee.effects == ir::Extern::Effects::Warns) access = NativeAccess::NotEvenArrays;
  std::optional<Rep> result = resultRep(source_, inst);
  if (mayRunPython(callee)) announceSite(inst);
  if (callee.fails) {
    llvm::Value* value = callFallible(inst, callee.symbol, result, arguments, access);
    if (result) define(inst.result(), value);
    return;
  }

  llvm::CallInst* call =
      callC(callee.symbol, result ? unit_.typeOf(*result) : unit_.voidType, arguments, access);
  if (!result) return;
  if (auto range = Unit::knownRange(source_.values[inst.result()], 64)) call->addRangeRetAttr(*range);
  // Two calls that each give a reference cannot become one.
  if (callee.effects == ir::Extern::Effects::Pure && !isCounted(*result)) {
    call->addFnAttr(llvm::Attribute::WillReturn);
    // Reading memory keeps the call above the release of its arguments.
    if (callee.takesThread || llvm::any_of(callee.params, ir::isCounted))
      call->setOnlyReadsMemory();
    else
      call->setDoesNotAccessMemory();
  }
  define(inst.result(), call);
}

/// One array serves all of a function's ops, so it grows to suit the largest.
llvm::Value* Emitter::objectArray(llvm::AllocaInst*& array, size_t count) {
  auto* type = llvm::ArrayType::get(unit_.pointer, count);
  if (!array) array = stackSlot(type);
  if (array->getAllocatedType()->getArrayNumElements() < count) array->setAllocatedType(type);
  return array;
}

/// A unit numbers its sites for itself, and the runtime knows them by their numbers in the program.
llvm::Value* Emitter::siteInProgram(llvm::Value* site) {
  return loadInvariant(unit_.i64, builder_.CreateInBoundsGEP(unit_.i64, unit_.siteTable(), site));
}

llvm::Value* Emitter::siteInProgram(const ir::Inst& failing) {
  const int64_t site = siteOf(source_, constants_, failing);
  return site < 0 ? builder_.getInt64(site) : siteInProgram(builder_.getInt64(site));
}

void Emitter::announceSite(const ir::Inst& failing) {
  builder_.CreateStore(siteInProgram(failing), unit_.currentSite())
      ->setMetadata(llvm::LLVMContext::MD_noalias, unit_.bothScopes());
}

void Emitter::emitObjectOp(const ir::Inst& inst) {
  const ir::OpInfo& row = info(inst.op);
  std::string symbol = "hasten_op_" + std::string(row.text);
  Values arguments;
  if (!row.immediates.empty()) arguments.push_back(builder_.getInt64(inst.imm));
  bool variadic = row.operands.ends_with('*');
  llvm::ArrayRef<ir::ValueId> operands = inst.operands;
  size_t fixedCount = variadic ? row.operands.size() - 2 : operands.size();
  arguments.append(useAll(operands.take_front(fixedCount)));
  if (variadic) {
    llvm::ArrayRef<ir::ValueId> rest = operands.drop_front(fixedCount);
    // The callee may use the slot before the first.
    llvm::Value* array = objectArray(operandArray_, rest.size() + 1);
    for (auto [index, operand] : llvm::enumerate(rest)) {
      llvm::Value* value = use(operand);
      builder_.CreateStore(value, offset(array, (index + 1) * sizeof(void*)));
    }
    arguments.append({offset(array, sizeof(void*)), builder_.getInt64(rest.size())});
  }
  // A truth test is inlined, and never looks at the site.
  if (has(inst.op, ir::Fails) && inst.op != Op::Truth) announceSite(inst);

  if (row.results.size() > 1 || inst.op == Op::NextOrNull) {
    llvm::Value* array = objectArray(resultArray_, inst.results.size());
    arguments.push_back(array);
    if (row.results.ends_with('*')) arguments.push_back(builder_.getInt64(inst.results.size()));
    callFallible(inst, symbol, std::nullopt, arguments);
    for (auto [index, result] : llvm::enumerate(inst.results))
      define(result, builder_.CreateLoad(unit_.pointer, offset(array, index * sizeof(void*))));
    return;
  }
  std::optional<Rep> result = resultRep(source_, inst);
  llvm::Value* value = has(inst.op, ir::Fails)
                           ? callFallible(inst, symbol, result, arguments)
                           : callC(symbol, result ? unit_.typeOf(*result) : unit_.voidType, arguments);
  if (result) define(inst.result(), value);
}

void Emitter::emitGlobal(const ir::Inst& inst) {
  std::string key;
  for (ir::ValueId operand : inst.operands) {
    HASTEN_ASSERT(constants_[operand], "a global's module or name is not a constant in " + source_.name);
    key += "." + std::to_string(constants_[operand]->imm);
  }
  auto lookUp = [&](const char* symbol, llvm::Value* memory) {
    return callFallible(inst, symbol, Rep::Object, {memory, use(inst.operands[0]), use(inst.operands[1])});
  };
  if (gil_.peeks.uncounted.contains(&inst))
    return define(inst.result(), lookUp("hasten_global_peek",
                                        unit_.privateData("global_peek" + key, sizeof(HastenGlobalPeek))));
  if (inst.op == Op::LookupGlobal)
    return define(inst.result(), lookUp("hasten_global_lookup",
                                        unit_.privateData("global_cache" + key, sizeof(HastenGlobalCache))));

  llvm::Value* slot = unit_.privateData("fixed_global" + key, sizeof(void*));
  // As a number, so that the test does not keep a loop from being vectorized.
  llvm::Value* known = builder_.CreateLoad(unit_.i64, slot);
  define(inst.result(), choose(
                            builder_.CreateIsNull(known), [&] { return lookUp("hasten_global_fixed", slot); },
                            [&] { return builder_.CreateIntToPtr(known, unit_.pointer); }));
}

void Emitter::emitPoll(const ir::Inst& inst) {
  auto field = [&](llvm::Type* type, size_t at) { return loadInvariant(type, offset(thread_, at)); };
  auto read = [&](llvm::Type* type, llvm::Value* address, bool isVolatile) {
    llvm::LoadInst* load = builder_.CreateLoad(type, address, isVolatile);
    load->setMetadata(llvm::LLVMContext::MD_noalias, unit_.nativeScope());
    return load;
  };
  const bool releases = gil_.releases.contains(&inst);
  // Neither is invariant, since a coroutine can go on in another thread.
  const size_t place = releases ? offsetof(HastenThread, watched) : offsetof(HastenThread, interrupt);
  llvm::Value* word = read(unit_.pointer, offset(thread_, place), releases);
  llvm::Value* interrupt = read(unit_.i32, word, true);
  llvm::Value* wanted = builder_.CreateIsNotNull(
      builder_.CreateAnd(interrupt, field(unit_.i32, offsetof(HastenThread, interruptMask))));
  if (inst.op == Op::Poll)
    return rarely(wanted, [&] {
      if (releases)
        callFallible(inst, "hasten_poll_and_release", std::nullopt, {thread_, siteInProgram(inst)});
      else
        callFallible(inst, "hasten_poll", std::nullopt, {siteInProgram(inst)});
    });

  llvm::Value* limit = builder_.CreateSExt(
      read(unit_.i32, field(unit_.pointer, offsetof(HastenThread, recursionLimit)), false), unit_.i64);
  wanted = builder_.CreateOr(wanted, builder_.CreateICmpSGT(depth_, limit));
  wanted =
      builder_.CreateOr(wanted, builder_.CreateIsNull(builder_.CreateAnd(depth_, kStackCheckPeriod - 1)));
  const char* check = releases ? "hasten_check_depth_and_release" : "hasten_check_depth";
  rarely(wanted, [&] { callFallible(inst, check, std::nullopt, {thread_, depth_}); });
}

void Emitter::changeGil(llvm::StringRef symbol, llvm::ArrayRef<llvm::Value*> arguments) {
  // No store that a collector could see may move across it.
  callC(symbol, unit_.voidType, arguments,
        unit_.plan[id_].meetsCollector ? NativeAccess::Possible : NativeAccess::NotEvenArrays);
}

void Emitter::emitGilChanges(const ir::Inst& inst) {
  if (gil_.holds.contains(&inst)) changeGil("hasten_hold_gil", {});
  if (inst.op == Op::Jump && gil_.releases.contains(&inst)) changeGil("hasten_offer_gil", thread_);
}

void Emitter::emitLateRetain(const ir::Edge& edge) {
  const ir::ValueId peeked = gil_.peeks.lateRetains.lookup(&edge);
  if (!peeked) return;
  changeGil("hasten_hold_gil", {});
  callC("hasten_retain_object", unit_.voidType, use(peeked));
}

void Emitter::emitPin(const ir::Inst& inst) {
  if (inst.op == Op::ReleasePins) {
    if (source_.pinCount == 0) return;
    const auto release = [&] {
      callC("hasten_release_pins", unit_.voidType,
            {pins_, builder_.getInt64(source_.pinCount), builder_.getInt1(inst.imm == 1)});
    };
    if (!optimizing() || source_.pinCount > kMostPinsTested) return release();
    // A variable that may hold an object often holds a str or a number instead.
    llvm::Value* any = builder_.getInt64(0);
    for (size_t pin = 0; pin < source_.pinCount; ++pin)
      any = builder_.CreateOr(any, builder_.CreateLoad(unit_.i64, offset(pins_, pin * sizeof(uintptr_t))));
    return rarely(builder_.CreateIsNotNull(any), release);
  }
  llvm::Value* value = builder_.CreatePtrToInt(use(inst.operands[0]), unit_.i64);
  // The low bit marks a list. An empty pin stays 0.
  if (source_.repOf(inst.operands[0]) == Rep::Native)
    value = builder_.CreateOr(value, builder_.CreateZExt(builder_.CreateIsNotNull(value), unit_.i64));
  callC("hasten_set_pin", unit_.voidType, {offset(pins_, inst.imm * sizeof(uintptr_t)), value});
}

/// These count as leaving native memory alone: generated code never reads a count, and freeing a list
/// changes no live one.
void Emitter::emitCount(const ir::Inst& inst) {
  ir::ValueId operand = inst.operands[0];
  Rep rep = source_.repOf(operand);
  if (!isCounted(rep) || (constants_[operand] && constants_[operand]->op == Op::Null)) return;
  if (gil_.peeks.uncounted.contains(&inst)) return;
  if (rep == Rep::Tagged && rangeOf(operand).within(ir::Range::small())) return;
  const char* object = gil_.guardedCounts.contains(&inst) ? "object_with_gil" : "object";
  const char* native = unit_.plan[id_].sharesNatives ? "shared" : "native";
  const char* kind = rep == Rep::Object ? object : rep == Rep::Native ? native : "tagged";
  callC(llvm::Twine(inst.op == Op::Retain ? "hasten_retain_" : "hasten_release_") + kind, unit_.voidType,
        use(operand));
}

} // namespace hasten::backend
