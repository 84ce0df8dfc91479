// Lists, structs, statics and arrays.
#include "backend/c/function_writer.h"

namespace hasten::backend::c {

using ir::Op;

Expr FunctionWriter::listOf(const ir::Inst& inst) {
  // Only code that never runs has a null here.
  return literalOf(inst.operands[0]) ? cast("HastenList*", atom("NULL")) : use(inst.operands[0]);
}

Expr FunctionWriter::slotOf(const ir::Inst& inst) {
  if (info(inst.op).immediates == "S") return load(atom(unit_.staticVariable(ir::StaticId(inst.imm))));
  const ir::LayoutId id(inst.imm);
  const ir::Layout& layout = unit_.module.layouts[id];
  const Exprs arguments{atom(unit_.elementType(id)), listOf(inst)};
  const std::string field = "f" + std::to_string(inst.imm2);
  if (!layout.isList()) return load(member(call("HASTEN_FIELDS", arguments), "->" + field));
  const Expr item = element(load(call("HASTEN_ITEMS", arguments)), word(inst.operands[1]));
  return load(layout.columns.size() == 1 ? item : member(item, "." + field));
}

void FunctionWriter::writeSlotOp(const ir::Inst& inst) {
  if (inst.results.empty()) return out_.evaluate(store(slotOf(inst), use(inst.operands.back())));
  const ir::Storage storage = inst.operands.empty()
                                  ? unit_.module.statics[ir::StaticId(inst.imm)]
                                  : unit_.module.layouts[ir::LayoutId(inst.imm)].columns[inst.imm2];
  const std::string type = unit_.typeOf(source_.repOf(inst.result()));
  define(inst, unit_.typeOf(storage) == type ? slotOf(inst) : cast(type, slotOf(inst)));
}

void FunctionWriter::writeListOp(const ir::Inst& inst) {
  const ir::LayoutId id(inst.imm);
  const ir::Layout& layout = unit_.module.layouts[id];
  if (inst.op == Op::ListNew) {
    Exprs arguments{atom("&" + unit_.descriptor(id))};
    if (layout.isList()) arguments.push_back(word(inst.operands[0]));
    const char* maker = layout.isList()                             ? "hasten_new_list"
                        : layout.shape == ir::Layout::Shape::Cyclic ? "hasten_new_cyclic_struct"
                                                                    : "hasten_new_struct";
    define(inst, call(maker, std::move(arguments), Effect::Writes));
    return failIf(inst, negation(use(inst.result())));
  }
  const Expr length = load(member(listOf(inst), "->length"));
  if (inst.op == Op::ListLength)
    return define(inst, changeRep(length, ir::Range::length(), ir::Rep::I64, source_.repOf(inst.result())));
  const Expr count = word(inst.operands[1]);
  if (inst.op == Op::ListSetLength) return out_.evaluate(store(length, count));
  if (inst.op == Op::ListReserve)
    return failIf(inst, negation(call("hasten_reserve", {listOf(inst), count}, Effect::Writes)));
  if (const uint32_t stride = formatOf(layout).stride; stride > 0)
    out_.evaluate(call("hasten_move_items",
                       {listOf(inst), count, word(inst.operands[2]), word(inst.operands[3]), number(stride)},
                       Effect::Writes));
}

void FunctionWriter::writeArrayAccess(const ir::Inst& inst) {
  constexpr std::array kTypes = {"uint8_t",  "int8_t",  "uint8_t",  "int16_t", "uint16_t", "int32_t",
                                 "uint32_t", "int64_t", "uint64_t", "float",   "double"};
  const std::string type = kTypes.at(inst.imm);
  const std::string held = unit_.typeOf(ir::repOfElement(static_cast<ir::Element>(inst.imm)));
  const Expr item = load(element(call("HASTEN_ARRAY", {atom("hasten_" + type), word(inst.operands[1])}),
                                 word(inst.operands[2])));
  if (inst.op == Op::MemoryLoad) return define(inst, type == held ? item : cast(held, item));
  const Expr value = use(inst.operands[3]);
  out_.evaluate(store(item, type == held ? value : cast(type, value)));
}

void FunctionWriter::writeStackMemory(const ir::Inst& inst) {
  if (!pins_) return define(inst, number(0));
  const int64_t offset = int64_t{source_.pinCount} * int64_t{sizeof(int64_t)} + inst.imm;
  const Expr start = binary(cast("char*", valueOf(pins_)), "+", number(offset));
  if (inst.imm2 > 0)
    out_.evaluate(call("__builtin_memset", {start, number(0), number(inst.imm2)}, Effect::Writes));
  define(inst, cast("intptr_t", start));
}

/// `self.text += piece` takes linear time only if the text can grow in place. So a slot that is sure to be
/// overwritten right after the append lets go of it just before.
void FunctionWriter::unshareBeforeAppend(const ir::Inst& append) {
  const ir::Inst* overwrite = findOverwrite(source_, append);
  if (!overwrite) return;
  const NodeId after = out_.addNode();
  for (const ir::Inst* inst = &append + 1; inst != overwrite; ++inst) {
    if (inst->op == Op::Check)
      out_.divertIf(negation(use(inst->operands[0])), [&] { out_.jump(after); });
    else if (onlyLocates(*inst))
      write(*inst);
  }
  RuntimeCall unshare{"hasten_text_unshare", {prefix("&", slotOf(*overwrite))}, {"void*"}};
  for (const ir::ValueId text : append.operands) unshare.add(use(text), "void*");
  out_.evaluate(finish(std::move(unshare), "void"));
  out_.jump(after);
  out_.current = after;
}

} // namespace hasten::backend::c
