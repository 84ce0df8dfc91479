// Regions in the two forms of a function: its bytecode, and its lowered code.
#include "lower/lowerer.h"
#include "lower/regions.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

Object contentOf(const Region::Slot& slot) {
  const Object value = slot.parent.value(slot.field.c_str());
  return slot.index < 0 ? value : Object::borrow(PyList_GET_ITEM(value.get(), slot.index));
}

void fill(const Region::Slot& slot, const Object& node) noexcept {
  PyObject* name = syntax::attributeName(slot.field);
  const Object parent = slot.parent.object();
  if (slot.index < 0)
    PyObject_SetAttr(parent.get(), name, node.get());
  else if (const Object list = Object::attempt(PyObject_GetAttr(parent.get(), name)))
    PySequence_SetItem(list.get(), slot.index, node.get());
}

} // namespace

RegionEdits::RegionEdits(const Regions* regions, const syntax::SourceFile& file) {
  if (!regions) return;
  // A receiver may be a region itself, which has to come between the two.
  for (const bool receivers : {false, true})
    for (const Region& region : regions->all)
      if (region.file == &file && (region.kind == Region::Kind::Receiver) == receivers) add(region);
}

RegionEdits::~RegionEdits() {
  for (const auto& [slot, original] : llvm::reverse(originals_)) fill(slot, original);
}

Object RegionEdits::replace(const Region::Slot& slot, const Object& node) {
  Object original = originals_.emplace_back(slot, contentOf(slot)).second;
  fill(slot, node);
  return original;
}

void RegionEdits::add(const Region& region) {
  Span span = region.span;
  const auto node = [&](const char* type, const std::vector<Object>& fields = {}) {
    return syntax::makeNode(type, fields, span);
  };
  const auto plain = [](const char* type) { return Object::import("_ast")[type].call(); };
  const auto placeholder = [&] { return node("Constant", {Object::bytes(region.placeholder)}); };
  const auto onRegion = [&](const char* op) { return node("UnaryOp", {plain(op), placeholder()}); };
  if (region.kind == Region::Kind::Receiver) {
    replace(region.slot,
            node("Call", {placeholder(), Object::list({contentOf(region.slot)}), Object::list({})}));
    return;
  }
  if (region.kind == Region::Kind::Expression) {
    replace(region.slot, node("IfExp", {onRegion("USub"), onRegion("UAdd"), contentOf(region.slot)}));
    return;
  }
  std::vector<Object> statements{contentOf(region.slot)};
  Region::Slot next = region.slot;
  const Region::Slot last{next.parent, next.field, next.index + static_cast<int>(region.statementCount) - 1};
  span = Node(contentOf(last).get()).span();
  while (next.index++ != last.index) statements.push_back(replace(next, node("Pass")));
  std::vector<Object> targets;
  for (const std::string& name : region.targets)
    targets.push_back(node("Name", {Object::string(name), plain("Store")}));
  const Object target =
      targets.size() == 1 ? targets[0] : node("Tuple", {Object::list(targets), plain("Store")});
  const Object hit = node("Assign", {Object::list({target}), onRegion("UAdd")});
  span = region.span;
  // The original statements come first, so that the variables keep their order in the frame.
  replace(region.slot, node("If", {node("UnaryOp", {plain("Not"), onRegion("USub")}),
                                   Object::list(statements), Object::list({hit})}));
}

ValueId Lowerer::valueWithRegions(Node expression) {
  const auto placeholderOf = [&](const lower::Region* region) {
    return constants_.intern({ir::Constant::Kind::Bytes, 0, region->placeholder}).index;
  };
  const BlockId block = currentBlock();
  std::vector<std::pair<const lower::Region*, size_t>> markers;
  // A parallel loop has read some of the names before it started.
  if (hoisted_.empty() && !inAnnotation_)
    for (const lower::Region* region :
         surroundings_.regions->at(expression, lower::Region::Kind::Expression)) {
      markers.emplace_back(region, function_.blocks[block].insts.size());
      emit(Op::Region, {}, placeholderOf(region));
    }
  ValueId result = plainValue(expression);
  auto& insts = function_.blocks[block].insts;
  for (const auto& [region, place] : markers) {
    std::vector<std::string> loaded;
    for (const ir::Inst& inst : llvm::ArrayRef(insts).drop_front(place)) {
      if (inst.op != Op::LoadLocal && inst.op != Op::LoadGlobal) continue;
      const std::string& name = inst.op == Op::LoadLocal ? function_.locals[LocalId(inst.imm)].name
                                                         : constants_[ir::ConstantId(inst.imm)].text;
      if (!llvm::is_contained(loaded, name)) loaded.push_back(name);
    }
    // Otherwise it has been lowered in some special way, and the marker covers nothing.
    if (currentBlock() == block && loaded == region->leaves && ir::has(insts.back().op, ir::Fails) &&
        llvm::is_contained(insts.back().results, result))
      insts[place].imm2 = static_cast<int64_t>(insts.size() - place - 1);
  }
  for (const lower::Region* region : surroundings_.regions->at(expression, lower::Region::Kind::Receiver)) {
    auto here = at(expression);
    result = emit(Op::Intercept, {result}, placeholderOf(region));
  }
  return result;
}

} // namespace hasten::lower
