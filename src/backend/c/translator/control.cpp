#include "backend/c/translator/function_translator.h"
#include "backend/c/writer/literals.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ProfDataUtils.h>

namespace hasten::backend::c {
namespace {

/// In instructions.
constexpr size_t kLargestInline = 32;
/// Smaller memory is zeroed, so that no compiler suspects its padding.
constexpr uint64_t kLargestZeroed = 256;
/// One side of a branch is rare if the other's weight is this many times its own.
constexpr uint64_t kRarity = 100;
/// It serves for any weaker one, and for an access that is only volatile.
constexpr const char* kStrongestOrder = "__ATOMIC_SEQ_CST";

llvm::SmallVector<llvm::Type*> partTypes(llvm::Type* type) {
  return type->isStructTy() ? llvm::to_vector(type->subtypes()) : llvm::SmallVector<llvm::Type*>{type};
}

bool hasOddSize(const llvm::Type* type) {
  return type->isIntegerTy() && llvm::alignTo(type->getIntegerBitWidth(), 8) != heldBits(type);
}

} // namespace

Helper translateFunction(Symbols& symbols, const llvm::Function& function) {
  if (function.isVarArg()) unsupported(*function.getFunctionType());
  const bool isCold = function.hasFnAttribute(llvm::Attribute::Cold);
  const bool isInline = !isCold && !function.hasFnAttribute(llvm::Attribute::NoInline) &&
                        function.getInstructionCount() <= kLargestInline;
  const std::string head = (isInline ? "static inline " : "static ") +
                           symbols.passedTypeOf(function.getReturnType()) + " " + symbols.nameOf(function);
  const Body body = writeBody(FunctionTranslator(symbols, function).run(), Names());
  return {head + symbols.parameterList(function.getFunctionType()) +
              (isCold ? " __attribute__((cold));" : ";"),
          head + "(" + listed(body.parameters, "void") + ") {\n" + body.text + "}"};
}

Routine FunctionTranslator::run() {
  for (const llvm::Argument& argument : function_.args()) {
    const std::string name = argument.getName().split('.').first.str();
    const Expr passed = valueOf(out_.addParameter(symbols_.passedTypeOf(argument.getType()), name));
    if (argument.hasByValAttr()) {
      const uint64_t size = symbols_.layout.getTypeAllocSize(argument.getParamByValType());
      const Expr copy = allocate(size, argument.getParamAlign().valueOrOne(), name);
      out_.evaluate(call("__builtin_memcpy", {copy, passed, atom(std::to_string(size))}, Effect::Writes));
      values_[&argument] = {copy};
    } else {
      receive(argument, passed);
    }
  }
  const llvm::ReversePostOrderTraversal order(&function_);
  for (const llvm::BasicBlock* block : order) nodes_[block] = out_.addNode();
  out_.jump(nodes_.at(&function_.getEntryBlock()));
  for (const llvm::BasicBlock* block : order) {
    out_.current = nodes_.at(block);
    for (const llvm::Instruction& inst : *block) translate(inst);
  }
  return std::move(out_.routine);
}

Expr FunctionTranslator::scalarConstant(const llvm::Constant& constant) {
  llvm::Type* type = constant.getType();
  if (llvm::isa<llvm::UndefValue>(constant)) return scalarConstant(*llvm::Constant::getNullValue(type));
  if (llvm::isa<llvm::ConstantPointerNull>(constant)) return cast("void*", atom("0"));
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant))
    return integerLiteral(integer->getValue());
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
    const Expr literal = floatLiteral(real->getValue().convertToDouble());
    return type->isDoubleTy() ? literal : cast(symbols_.typeOf(type), literal);
  }
  if (const auto address = type->isPointerTy() ? symbols_.addressOf(constant) : std::nullopt) return *address;
  if (!llvm::isa<llvm::ConstantExpr>(constant)) unsupported(constant);
  return compute(llvm::cast<llvm::Operator>(constant));
}

FunctionTranslator::Parts FunctionTranslator::partsOf(const llvm::Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  Parts ofConstant;
  Parts& parts = constant ? ofConstant : values_[value];
  if (!parts.empty()) return parts;
  for (const auto [index, type] : llvm::enumerate(partTypes(value->getType()))) {
    if (constant)
      parts.push_back(
          scalarConstant(type == value->getType() ? *constant : *constant->getAggregateElement(index)));
    else
      parts.push_back(valueOf(out_.addVariable(symbols_.typeOf(type))));
  }
  return parts;
}

Expr FunctionTranslator::whole(const llvm::Value* value) {
  return value->getType()->isStructTy() ? call(symbols_.makerOf(value->getType()), partsOf(value))
                                        : use(value);
}

void FunctionTranslator::define(const llvm::Value& value, Parts parts) {
  for (auto [variable, part] : llvm::zip_equal(partsOf(&value), parts)) out_.assign(variable.variable, part);
}

void FunctionTranslator::receive(const llvm::Value& value, Expr passed) {
  llvm::Type* type = value.getType();
  if (type->isVoidTy()) return out_.evaluate(std::move(passed));
  const std::string held = symbols_.typeOf(type);
  if (!type->isStructTy())
    return define(value, {held == symbols_.passedTypeOf(type) ? passed : cast(held, passed)});
  const VariableId fields = out_.addVariable(held);
  out_.assign(fields, std::move(passed));
  Parts parts;
  while (parts.size() < type->getStructNumElements())
    parts.push_back(member(valueOf(fields), ".f" + std::to_string(parts.size())));
  define(value, std::move(parts));
}

Expr FunctionTranslator::allocate(uint64_t size, llvm::Align alignment, llvm::StringRef name) {
  if (alignment.value() > 16) unsupported(function_);
  const bool isWide = size > kLargestZeroed || alignment.value() > 8;
  const char* type = !isWide ? "uint64_t" : size > kLargestZeroed ? "union HastenSlot" : "HastenWide";
  const auto length = static_cast<uint32_t>(llvm::divideCeil(size, isWide ? 16 : 8));
  return cast("void*", valueOf(out_.routine.variables.add(
                           {type, name.split('.').first.str(), false, std::max(length, 1U)})));
}

void FunctionTranslator::translate(const llvm::Instruction& inst) {
  using llvm::Instruction;
  switch (inst.getOpcode()) {
  case Instruction::PHI: return;
  case Instruction::Unreachable: out_.routine.nodes[out_.current].isExit = true; return;
  case Instruction::Ret:
    return inst.getNumOperands() == 0 ? out_.leave() : out_.leave(whole(inst.getOperand(0)));
  case Instruction::Br: return translateBranch(llvm::cast<llvm::BranchInst>(inst));
  case Instruction::Switch: return translateSwitch(llvm::cast<llvm::SwitchInst>(inst));
  case Instruction::Call: return translateCall(llvm::cast<llvm::CallInst>(inst));
  case Instruction::Load: return translateLoad(llvm::cast<llvm::LoadInst>(inst));
  case Instruction::Store: return translateStore(llvm::cast<llvm::StoreInst>(inst));
  case Instruction::AtomicRMW: return translateUpdate(llvm::cast<llvm::AtomicRMWInst>(inst));
  case Instruction::AtomicCmpXchg: return translateSwap(llvm::cast<llvm::AtomicCmpXchgInst>(inst));
  case Instruction::Fence:
    return out_.evaluate(call("__atomic_thread_fence", {atom(kStrongestOrder)}, Effect::Writes));
  case Instruction::Freeze: return define(inst, partsOf(inst.getOperand(0)));
  case Instruction::ExtractValue:
    return define(inst,
                  {partsOf(inst.getOperand(0)).at(llvm::cast<llvm::ExtractValueInst>(inst).getIndices()[0])});
  case Instruction::InsertValue: {
    Parts parts = partsOf(inst.getOperand(0));
    parts.at(llvm::cast<llvm::InsertValueInst>(inst).getIndices()[0]) = use(inst.getOperand(1));
    return define(inst, std::move(parts));
  }
  case Instruction::Select: {
    const Expr condition = use(inst.getOperand(0));
    Parts parts;
    for (const auto [a, b] : llvm::zip_equal(partsOf(inst.getOperand(1)), partsOf(inst.getOperand(2))))
      parts.push_back(b.is("false")  ? binary(condition, "&&", a)
                      : a.is("true") ? binary(condition, "||", b)
                                     : conditional(condition, a, b));
    if (inst.getType()->isIntegerTy() && !inst.getType()->isIntegerTy(1))
      parts = {fitted(parts[0], inst.getType())};
    return define(inst, std::move(parts));
  }
  case Instruction::Alloca: {
    const auto& memory = llvm::cast<llvm::AllocaInst>(inst);
    if (!memory.isStaticAlloca()) unsupported(inst);
    values_[&inst] = {
        allocate(*memory.getAllocationSize(symbols_.layout), memory.getAlign(), inst.getName())};
    return;
  }
  default: return define(inst, {compute(llvm::cast<llvm::Operator>(inst))});
  }
}

void FunctionTranslator::follow(const llvm::BasicBlock* from, const llvm::BasicBlock* to) {
  std::vector<std::pair<VariableId, Expr>> copies;
  for (const llvm::PHINode& phi : to->phis())
    for (auto [variable, value] : llvm::zip_equal(partsOf(&phi), partsOf(phi.getIncomingValueForBlock(from))))
      copies.emplace_back(variable.variable, value);
  out_.assignAll(std::move(copies));
  out_.jump(nodes_.at(to));
}

void FunctionTranslator::translateBranch(const llvm::BranchInst& inst) {
  if (inst.isUnconditional()) return follow(inst.getParent(), inst.getSuccessor(0));
  uint64_t weights[2] = {1, 1};
  llvm::extractBranchWeights(inst, weights[0], weights[1]);
  const unsigned side = weights[1] < weights[0];
  Expr condition = side == 0 ? use(inst.getCondition()) : negation(use(inst.getCondition()));
  if (weights[side] * kRarity <= weights[1 - side]) condition = call("HASTEN_RARELY", {condition});
  out_.divertIf(std::move(condition), [&] { follow(inst.getParent(), inst.getSuccessor(side)); });
  follow(inst.getParent(), inst.getSuccessor(1 - side));
}

/// As tests, of which compilers make a table again.
void FunctionTranslator::translateSwitch(const llvm::SwitchInst& inst) {
  llvm::MapVector<const llvm::BasicBlock*, Expr> conditions;
  for (const auto& each : inst.cases()) {
    const Expr test = compareIntegers(llvm::CmpInst::ICMP_EQ, inst.getCondition(), each.getCaseValue());
    if (const auto [found, isNew] = conditions.try_emplace(each.getCaseSuccessor(), test); !isNew)
      found->second = binary(found->second, "||", test);
  }
  for (const auto& [target, condition] : conditions)
    out_.divertIf(condition, [&] { follow(inst.getParent(), target); });
  follow(inst.getParent(), inst.getDefaultDest());
}

void FunctionTranslator::translateCall(const llvm::CallInst& inst) {
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&inst))
    return translateIntrinsic(*intrinsic);
  const llvm::Function* known = inst.getCalledFunction();
  if (inst.isInlineAsm() || (inst.hasByValArgument() && known && known->isDeclaration())) unsupported(inst);
  const std::string type =
      symbols_.passedTypeOf(inst.getType()) + " (*)" + symbols_.parameterList(inst.getFunctionType());
  Parts arguments;
  for (const llvm::Value* argument : inst.args()) arguments.push_back(whole(argument));
  receive(inst, call(known ? atom(symbols_.nameOf(*known)) : cast(type, use(inst.getCalledOperand())),
                     std::move(arguments), Effect::Writes));
}

Expr FunctionTranslator::offsetOf(const llvm::GEPOperator& address) {
  llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> terms;
  llvm::APInt fixed(64, 0);
  if (!address.collectOffset(symbols_.layout, 64, terms, fixed)) unsupported(address);
  std::optional<Expr> sum;
  for (const auto& [index, scale] : terms) {
    Expr term = index->getType()->isIntegerTy(64) ? use(index) : cast("uint64_t", asSigned(index));
    if (!scale.isOne()) term = binary(term, "*", integerLiteral(scale));
    sum = sum ? binary(*sum, "+", term) : term;
  }
  if (!sum) return number(fixed.getSExtValue());
  return fixed.isZero() ? *sum : binary(*sum, fixed.isNegative() ? "-" : "+", integerLiteral(fixed.abs()));
}

Expr FunctionTranslator::placeOf(const llvm::Value* pointer, llvm::Type* type, llvm::Align alignment,
                                 uint64_t offset) {
  Expr distance = atom(std::to_string(offset));
  const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer);
  if (step && offset == 0 && step->isInBounds() && (step->hasOneUse() || step->hasAllConstantIndices())) {
    distance = offsetOf(llvm::cast<llvm::GEPOperator>(*step));
    pointer = step->getPointerOperand();
  }
  const std::string name = type->isPointerTy()      ? "pointer"
                           : type->isIntegerTy(1)   ? "uint8_t"
                           : type->isIntegerTy(128) ? "wide"
                                                    : symbols_.typeOf(type);
  const bool isAligned = commonAlignment(alignment, offset).value() >= symbols_.layout.getTypeStoreSize(type);
  return load(
      call("HASTEN_AT", {atom((isAligned ? "hasten_" : "hasten_loose_") + name), use(pointer), distance}));
}

Expr FunctionTranslator::callAtomic(std::string builtin, const llvm::Value* pointer, llvm::Type* type,
                                    Parts values) {
  if (!type->isIntOrPtrTy() || hasOddSize(type)) unsupported(*type);
  values.insert(values.begin(), cast(symbols_.typeOf(type) + "*", use(pointer)));
  values.push_back(atom(kStrongestOrder));
  return call(std::move(builtin), std::move(values), Effect::Writes);
}

void FunctionTranslator::translateUpdate(const llvm::AtomicRMWInst& inst) {
  const std::string name = llvm::AtomicRMWInst::getOperationName(inst.getOperation()).str();
  if (!llvm::is_contained({"xchg", "add", "sub", "and", "or", "xor"}, name)) unsupported(inst);
  define(inst, {callAtomic(name == "xchg" ? "__atomic_exchange_n" : "__atomic_fetch_" + name,
                           inst.getPointerOperand(), inst.getType(), {use(inst.getValOperand())})});
}

void FunctionTranslator::translateSwap(const llvm::AtomicCmpXchgInst& inst) {
  llvm::Type* type = inst.getCompareOperand()->getType();
  if (!type->isIntegerTy() || hasOddSize(type)) unsupported(inst);
  const Parts parts = partsOf(&inst);
  const Expr place = cast(symbols_.typeOf(type) + "*", use(inst.getPointerOperand()));
  const Expr expected = cast(symbols_.typeOf(type), use(inst.getCompareOperand()));
  // It has the strongest order too, and gives what it found.
  out_.assign(parts[0].variable, call("__sync_val_compare_and_swap",
                                      {place, expected, use(inst.getNewValOperand())}, Effect::Writes));
  out_.assign(parts[1].variable, comparison(parts[0], "==", expected));
}

void FunctionTranslator::translateLoad(const llvm::LoadInst& inst) {
  llvm::Type* type = inst.getType();
  if (!inst.isSimple())
    return define(inst, {callAtomic("__atomic_load_n", inst.getPointerOperand(), type, {})});
  if (hasOddSize(type)) {
    const Expr size = atom(std::to_string(symbols_.layout.getTypeStoreSize(type)));
    return define(
        inst,
        {fitted(call("hasten_read_bytes", {use(inst.getPointerOperand()), size}, Effect::Reads), type)});
  }
  Parts parts;
  for (llvm::Type* part : partTypes(type)) {
    auto* fields = llvm::dyn_cast<llvm::StructType>(type);
    const uint64_t offset =
        fields ? symbols_.layout.getStructLayout(fields)->getElementOffset(parts.size()) : 0;
    const Expr place = placeOf(inst.getPointerOperand(), part, inst.getAlign(), offset);
    parts.push_back(part->isIntegerTy(1) ? fitted(place, part) : place);
  }
  define(inst, std::move(parts));
}

void FunctionTranslator::translateStore(const llvm::StoreInst& inst) {
  llvm::Type* type = inst.getValueOperand()->getType();
  if (type->isStructTy()) unsupported(inst);
  const Expr value = use(inst.getValueOperand());
  if (!inst.isSimple())
    return out_.evaluate(callAtomic("__atomic_store_n", inst.getPointerOperand(), type, {value}));
  const Expr size = atom(std::to_string(symbols_.layout.getTypeStoreSize(type)));
  out_.evaluate(hasOddSize(type)
                    ? call("hasten_write_bytes", {use(inst.getPointerOperand()), value, size}, Effect::Writes)
                    : store(placeOf(inst.getPointerOperand(), type, inst.getAlign()), value));
}

} // namespace hasten::backend::c
