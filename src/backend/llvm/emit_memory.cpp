// Lists, statics and arrays. Every access says which kind of native memory it touches, which is what lets
// LLVM hoist loads out of loops and vectorize them.
#include "backend/llvm/emitter.h"
#include "backend/llvm/list_header.h"
#include "backend/llvm/stack_structs.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/MDBuilder.h>

namespace hasten::backend {

using ir::Op;
using ir::Storage;

void Emitter::markNative(llvm::Instruction* access, llvm::MDNode* tag) {
  if (unit_.tier == Tier::Cold) return;
  access->setMetadata(llvm::LLVMContext::MD_tbaa, tag);
  access->setMetadata(llvm::LLVMContext::MD_alias_scope, unit_.nativeScope());
}

llvm::Value* Emitter::loadSlot(Storage storage, llvm::Value* address, llvm::MDNode* tag, ir::Value result) {
  llvm::LoadInst* load = builder_.CreateLoad(unit_.typeOf(storage), address);
  markNative(load, tag);
  if (storage == Storage::Bool) result = {ir::Rep::I64, {0, 1}};
  if (auto range = Unit::knownRange(result, 8 * sizeOf(storage)))
    load->setMetadata(llvm::LLVMContext::MD_range,
                      llvm::MDBuilder(unit_.context).createRange(range->getLower(), range->getUpper()));
  switch (storage) {
  case Storage::Bool: return builder_.CreateIsNotNull(load);
  case Storage::U8: return builder_.CreateZExt(load, unit_.i64);
  case Storage::I32: return builder_.CreateSExt(load, unit_.i64);
  case Storage::U64: return builder_.CreateZExt(load, unit_.i128);
  default: return load;
  }
}

void Emitter::storeSlot(Storage storage, llvm::Value* address, llvm::MDNode* tag, llvm::Value* value) {
  if (sizeOf(storage) < 8 || storage == Storage::U64)
    value = builder_.CreateZExtOrTrunc(value, unit_.typeOf(storage));
  HASTEN_ASSERT(value->getType() == unit_.typeOf(storage),
                "a value does not suit its slot in " + source_.name);
  markNative(builder_.CreateStore(value, address), tag);
}

llvm::Value* Emitter::headerField(llvm::Value* list, size_t fieldOffset) {
  return offset(optimizing() ? markListHeader(builder_, list) : list, fieldOffset);
}

llvm::Value* Emitter::loadCount(llvm::Value* list, size_t fieldOffset, llvm::MDNode* tag) {
  ir::Range range = fieldOffset == offsetof(HastenList, length) ? ir::Range::length() : ir::Range::atLeast(0);
  return loadSlot(Storage::I64, headerField(list, fieldOffset), tag, {ir::Rep::I64, range});
}

llvm::Value* Emitter::elementAddress(ir::LayoutId layout, llvm::Value* list, llvm::Value* index) {
  if (!unit_.source.layouts[layout].isList()) return offset(list, sizeof(HastenStruct));
  llvm::Value* data = loadSlot(Storage::Native, headerField(list, offsetof(HastenList, data)),
                               unit_.aliasing(layout).data, {ir::Rep::Native});
  auto* element = llvm::ArrayType::get(unit_.i8, formatOf(unit_.source.layouts[layout]).stride);
  return builder_.CreateGEP(element, data, index, "",
                            llvm::GEPNoWrapFlags::inBounds() | llvm::GEPNoWrapFlags::noUnsignedWrap());
}

void Emitter::emitStructNew(const ir::Inst& inst) {
  ir::LayoutId id(inst.imm);
  const ir::Layout& layout = unit_.source.layouts[id];
  llvm::Value* descriptor = unit_.layoutDescriptor(id);
  const ElementFormat format = formatOf(layout);
  const uint64_t size = sizeof(HastenStruct) + format.stride;
  llvm::CallInst* object =
      layout.shape == ir::Layout::Shape::Cyclic
          ? callC("hasten_struct_allocate_cyclic", unit_.pointer, descriptor, NativeAccess::Possible)
          : callC("hasten_struct_allocate", unit_.pointer, builder_.getInt64(size));
  if (unit_.tier == Tier::Hot) markStructAllocation(*object, size, slotsOf(layout));
  failIf(inst, builder_.CreateIsNull(object));
  builder_.CreateStore(builder_.getInt64(1), offset(object, offsetof(HastenStruct, references)));
  builder_.CreateStore(descriptor, offset(object, offsetof(HastenStruct, layout)));
  // Field by field, so that LLVM forwards each zero to a load, and drops it when the field is written.
  for (auto [storage, at] : llvm::zip(layout.columns, format.offsets))
    builder_.CreateStore(llvm::Constant::getNullValue(unit_.typeOf(storage)),
                         offset(object, sizeof(HastenStruct) + at));
  define(inst.result(), object);
}

void Emitter::emitListNew(const ir::Inst& inst) {
  ir::LayoutId layout(inst.imm);
  if (!unit_.source.layouts[layout].isList()) return emitStructNew(inst);
  const bool mayCollect = unit_.source.layouts[layout].shape == ir::Layout::Shape::CyclicList;
  llvm::CallInst* list =
      callC("hasten_list_new", unit_.pointer, {unit_.layoutDescriptor(layout), word(inst.operands[0])},
            mayCollect ? NativeAccess::Possible : NativeAccess::None);
  // It changes no existing list. Inlined, its stores to the new one would wrongly claim the same.
  list->removeFnAttr(llvm::Attribute::AlwaysInline);
  failIf(inst, builder_.CreateIsNull(list));
  // So that LLVM knows the length.
  if (optimizing())
    storeSlot(Storage::I64, headerField(list, offsetof(HastenList, length)), unit_.aliasing(layout).length,
              builder_.getInt64(0));
  define(inst.result(), list);
}

void Emitter::emitListOp(const ir::Inst& inst) {
  ir::LayoutId layoutId(inst.imm);
  const ir::Layout& layout = unit_.source.layouts[layoutId];
  const ListAliasing& tags = unit_.aliasing(layoutId);
  llvm::Value* list = use(inst.operands[0]);
  if (inst.op == Op::ListLength) {
    Integer length{loadCount(list, offsetof(HastenList, length), tags.length), ir::Range::length()};
    return define(inst.result(), changeRep(length, ir::Rep::I64, source_.repOf(inst.result())));
  }

  llvm::Value* position = word(inst.operands[1]);
  if (inst.op == Op::ListSetLength)
    return storeSlot(Storage::I64, headerField(list, offsetof(HastenList, length)), tags.length, position);
  if (inst.op == Op::ListReserve) {
    llvm::Value* capacity = loadCount(list, offsetof(HastenList, capacity), tags.capacity);
    return rarely(builder_.CreateICmpSGT(position, capacity), [&] {
      llvm::CallInst* status = callC("hasten_list_grow", unit_.i32, {list, position}, NativeAccess::Possible);
      markNative(status, tags.whole);
      failIf(inst, builder_.CreateIsNeg(status));
    });
  }

  ElementFormat format = formatOf(layout);
  llvm::Value* element = elementAddress(layoutId, list, position);
  if (inst.op == Op::ListMove) {
    llvm::Value* from = elementAddress(layoutId, list, word(inst.operands[2]));
    llvm::Value* size = builder_.CreateNUWMul(word(inst.operands[3]), builder_.getInt64(format.stride));
    return markNative(builder_.CreateMemMove(element, {}, from, {}, size), tags.elements);
  }
  Storage storage = layout.columns[inst.imm2];
  llvm::Value* slot = offset(element, format.offsets[inst.imm2]);
  if (inst.op == Op::ListInit)
    return storeSlot(storage, slot, tags.columns[inst.imm2], use(inst.operands[2]));
  define(inst.result(), loadSlot(storage, slot, tags.columns[inst.imm2], source_.values[inst.result()]));
}

void Emitter::emitStaticOp(const ir::Inst& inst) {
  ir::StaticId id(inst.imm);
  Storage storage = unit_.source.statics[id];
  llvm::Value* slot = unit_.staticSlot(id);
  llvm::MDNode* tag = unit_.aliasing(id);
  if (inst.op == Op::StaticInit) return storeSlot(storage, slot, tag, use(inst.operands[0]));
  define(inst.result(), loadSlot(storage, slot, tag, source_.values[inst.result()]));
  // LLVM may read a static early, and then the header of the list in it, so that must not dangle.
  if (inst.op == Op::StaticTake && storage == Storage::Native)
    storeSlot(storage, slot, tag, llvm::ConstantPointerNull::get(unit_.pointer));
}

void Emitter::emitArrayAccess(const ir::Inst& inst) {
  using ir::Element;
  const auto element = static_cast<Element>(inst.imm);
  const bool isFloat = element >= Element::F32;
  llvm::Type* type = element == Element::F32    ? builder_.getFloatTy()
                     : element == Element::F64  ? unit_.f64
                     : element == Element::Bool ? unit_.i8
                                                : builder_.getIntNTy(8 << (inst.imm - 1) / 2);
  llvm::Value* start = builder_.CreateIntToPtr(word(inst.operands[1]), unit_.pointer);
  llvm::Value* address = builder_.CreateInBoundsGEP(type, start, word(inst.operands[2]));
  const auto mark = [&](llvm::Instruction* access) {
    if (unit_.tier == Tier::Cold) return;
    access->setMetadata(llvm::LLVMContext::MD_tbaa, unit_.regionAliasing(inst.imm2));
    access->setMetadata(llvm::LLVMContext::MD_alias_scope, unit_.arrayScope());
  };
  if (inst.op == Op::MemoryStore) {
    llvm::Value* value = use(inst.operands[3]);
    value = isFloat ? builder_.CreateFPTrunc(value, type) : builder_.CreateZExtOrTrunc(value, type);
    return mark(builder_.CreateStore(value, address));
  }
  llvm::LoadInst* load = builder_.CreateLoad(type, address);
  mark(load);
  llvm::Type* wide = unit_.typeOf(ir::repOfElement(element));
  const bool isSigned = inst.imm % 2 == 1;
  define(inst.result(), element == Element::Bool ? builder_.CreateIsNotNull(load)
                        : isFloat                ? builder_.CreateFPExt(load, wide)
                                                 : builder_.CreateIntCast(load, wide, isSigned));
}

} // namespace hasten::backend
