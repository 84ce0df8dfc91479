#include "specialize/interpreter.h"
#include "support/fault.h"

#include <llvm/Support/SaveAndRestore.h>

namespace hasten::specialize {
namespace {

using ir::Op;
using ir::Range;
using ir::Rep;

// A larger tuple is better off in memory than in registers.
constexpr size_t kMostTupleParts = 32;
constexpr unsigned kDeepestTuple = 4;

unsigned depthOf(const Type& type) {
  unsigned deepest = 0;
  if (type.has(Kind::Tuple))
    for (const Type& item : type.tuple.items()) deepest = std::max(deepest, depthOf(item) + 1);
  return deepest;
}

} // namespace

ClassId Interpreter::birth(std::string_view what, uint32_t ordinal) {
  ClassId& id = frame_->context->births[{frame_->inst, ordinal}];
  if (!id) id = flow_.add(std::string(what));
  return id;
}

Val Interpreter::makeTuple(Values unsettled, ir::ConstantId constant) {
  std::vector<Val> items;
  for (const Val& item : unsettled) items.push_back(settle(item));
  const ClassId id = birth("tuple", constant.index);
  Val tuple = Val::ofItems(items, Kind::Tuple, id);
  const bool tooLarge =
      std::max(tuple.parts.size(), items.size()) > kMostTupleParts || depthOf(tuple.type) > kDeepestTuple;
  if (tooLarge) flow_.escape(id, "is too large or too deeply nested");
  if (!flow_.escaped(id) && !tooLarge) return tuple;
  return constant ? Val{{.kinds = Kind::Object, .constant = constant}, {emit_.constant(constant)}}
                  : objectOp(Op::MakeTuple, items);
}

Val Interpreter::makeList(Values items) {
  const ClassId id = birth("list");
  if (flow_.escaped(id)) return objectOp(Op::MakeList, items);
  // The layout has to take every item before the first is stored.
  std::vector<Val> settled;
  for (const Val& item : items) flow_.store(id, settled.emplace_back(settle(item)).type);
  const Val count = intVal(items.size());
  const Val list = newNative(Kind::List, id, count);
  for (size_t i = 0; i < items.size(); ++i) storeElement(list, intVal(i), settled[i], false);
  if (!items.empty()) emit_.emit(Op::ListSetLength, {list.part(), count.part()}, {}, layoutOf(list).index);
  return list;
}

Val Interpreter::newNative(Kind kind, ClassId id, const Val& capacity) {
  if (kind == Kind::ByteArray) flow_.store(id, Type::ofInts(Range::unsignedBits(8)));
  Val sequence{Type::ofNative(kind, flow_.root(id))};
  const ir::Edge edge = failure();
  ir::Inst& inst = emit_.emit(Op::ListNew, capacity.parts, ir::Value{Rep::Native}, layoutOf(sequence).index);
  inst.edges.push_back(edge);
  sequence.parts = inst.results;
  return sequence;
}

// The prelude always gets a native list. If the class born here has escaped, callModel converts the result.
Val Interpreter::newScratchSequence(Kind kind, const Val& capacity) {
  uint32_t attempt = 0;
  while (flow_.escaped(birth(nameOf(kind), attempt))) ++attempt;
  const ClassId id = birth(nameOf(kind), attempt);
  flow_[id].scratch |= attempt > 0;
  return newNative(kind, id, capacity);
}

ir::LayoutId Interpreter::layoutOf(const Val& owner) {
  HASTEN_ASSERT(!owner.type.isUnion() && owner.type.has(kNatives), "expected a native value");
  const ClassId id = owner.type.native(owner.type.kind());
  ir::Layout layout{.shape =
                        owner.type.is(Kind::Struct) ? ir::Layout::Shape::Struct : ir::Layout::Shape::List};
  const auto addColumns = [&](const Type& type) {
    for (const ir::Value& part : partsOf(type)) layout.columns.push_back(storageFor(part));
  };
  addColumns(flow_.elements(id));
  for (const Field& field : flow_[id].fields) addColumns(flow_.field(id, field.name));
  ir::LayoutId& layoutId = flow_[id].layout;
  if (!layoutId) layoutId = world_.module.layouts.add({});
  world_.module.layouts[layoutId] = std::move(layout);
  return layoutId;
}

Val Interpreter::loadColumns(Op op, const Val& owner, const Val& index, const Type& type, int64_t first) {
  const ir::LayoutId layout = layoutOf(owner);
  // A list that has just escaped may hold itself, and the prelude would follow it for ever.
  if (inPrelude() && type.contains(Kind::List) && flow_[owner.type.native(owner.type.kind())].escaped)
    emit_.deadEnd();
  ir::ValueList parts;
  for (const ir::Value& part : partsOf(type))
    parts.push_back(emit_.emit(op, {owner.part(), index.part()}, part, layout.index, first++).result());
  return received(type, parts);
}

void Interpreter::storeColumns(const Val& owner, const Val& index, const ir::ValueList& parts,
                               const Type& type, int64_t first, bool replace) {
  const ir::LayoutId layout = layoutOf(owner);
  for (const auto [part, slot] : llvm::zip(parts, partsOf(type))) {
    if (replace && ir::isCounted(ir::repOfStorage(storageFor(slot))))
      emit_.emit(Op::ListTake, {owner.part(), index.part()}, slot, layout.index, first);
    emit_.emit(Op::ListInit, {owner.part(), index.part(), part}, {}, layout.index, first++);
  }
}

Val Interpreter::loadElement(Op op, const Val& sequence, const Val& index) {
  return loadColumns(op, sequence, index, flow_.elements(sequence.type.native(sequence.type.kind())), 0);
}

void Interpreter::storeElement(const Val& sequence, const Val& index, const Val& unsettled, bool replace) {
  const Val value = settle(unsettled);
  const ClassId id = sequence.type.native(sequence.type.kind());
  const Type type = sequence.type.is(Kind::List) ? flow_.store(id, value.type) : flow_.elements(id);
  storeColumns(sequence, index, convert(value, type), type, 0, replace);
}

Val Interpreter::tupleAt(const Val& tuple, const Val& index) {
  const std::vector<Val> items = tuple.items();
  const Range possible = index.type.ints.meet({0, static_cast<ir::Wide>(items.size()) - 1});
  Outcomes outcomes;
  for (ir::Wide i = possible.low; i <= possible.high && emit_.block(); ++i) {
    auto [found, rest] = emit_.branch(
        emit_.compare(Op::IntEqual, index.part(), {i, possible.high}, emit_.intConstant(i), Range::only(i)));
    if (found) outcomes.push_back({std::move(found), items[static_cast<size_t>(i)]});
    emit_.resume(std::move(rest));
  }
  return merge(std::move(outcomes));
}

std::vector<Val> Interpreter::unpack(const ir::Inst& inst) {
  return split(operand(inst, 0),
               [&](const Val& source) { return unpackMember(source, inst.results.size(), inst.imm); })
      .items();
}

Val Interpreter::unpackMember(const Val& source, size_t count, int64_t star) {
  const auto byCPython = [&] {
    return Val::ofItems(objectOp(Op::Unpack, source, star, count, Handover::Shallow));
  };
  if (source.type.is(Kind::Tuple) && star < 0 && source.type.tuple.items().size() == count)
    return Val::ofItems(source.items());
  if (source.type.is(Kind::None) || (source.type.is(Kind::Tuple) && star < 0)) {
    byCPython();
    emit_.deadEnd();
  }
  if (!world_.library.model(modelPrefix(source.type) + ".__cursor__")) return byCPython();
  if (star >= 0) {
    const Val after = intVal(static_cast<int64_t>(count) - star - 1);
    std::vector<Val> targets = callHook("*.__unpack_rest__", {source, intVal(star), after}).items();
    targets[star] = published(targets[star]);
    return Val::ofItems(targets);
  }

  const std::string expected = " values to unpack (expected " + std::to_string(count);
  std::vector<Val> items;
  Val cursor = cursorOf(source);
  for (;;) {
    Outcomes exhausted;
    Outcomes found;
    explore(emit_.suspend(), found, [&] { return advance(cursor, exhausted); });
    const bool complete = items.size() == count;
    Outcomes ignored;
    for (Outcome& wrong : complete ? found : exhausted)
      explore(std::move(wrong.path), ignored, [&]() -> Val {
        raise("ValueError", complete
                                ? "too many" + expected + ")"
                                : "not enough" + expected + ", got " + std::to_string(items.size()) + ")");
      });
    if (complete) return merge(std::move(exhausted)), Val::ofItems(items);
    const std::vector<Val> pair = merge(std::move(found)).items();
    items.push_back(pair[0]);
    cursor = pair[1];
  }
}

Val Interpreter::cursorOf(const Val& iterable) {
  return split(iterable, [&](const Val& member) {
    const Val cursor = dispatch("__cursor__", Op::GetIterator, member);
    if (member.type.has({Kind::None, Kind::Bool, Kind::Int, Kind::Float})) emit_.deadEnd();
    return cursor;
  });
}

Val Interpreter::advance(const Val& cursor, Outcomes& exhausted) {
  const llvm::SaveAndRestore target(exhausted_, &exhausted);
  return split(cursor, [&](const Val& member) {
    return callModel(modelPrefix(member.type) + ".__step__", {{member}}, [&](Handover) {
      const Val iterator = objectVal(box(member));
      const Val item = objectOp(Op::NextOrNull, iterator);
      const ir::ValueList pair{item.part(), emit_.zero(Rep::Object)};
      auto [done, more] = emit_.branch(emit_.emit(Op::Is, pair, ir::Value{Rep::Bool}).result());
      exhausted.push_back({std::move(done), none()});
      emit_.resume(std::move(more));
      return Val::ofItems({item, iterator});
    });
  });
}

void Interpreter::loopNext(const ir::Inst& inst) {
  const auto variable = static_cast<size_t>(inst.imm);
  Outcomes exhausted;
  Outcomes found;
  explore(emit_.suspend(), found, [&] { return advance(frame_->state.variables[variable], exhausted); });
  Outcomes ignored;
  for (Outcome& end : exhausted)
    explore(std::move(end.path), ignored, [&] { return goTo(inst.edges[1].target), none(); });
  const std::vector<Val> pair = merge(std::move(found)).items();
  define(inst, pair[0]);
  frame_->state.variables[variable] = pair[1];
}

std::optional<std::string> Interpreter::foldModel(const ir::Inst& inst) {
  const Type callee = operand(inst, 0).type;
  const Type self = operand(inst, 1).type;
  const auto method = frame_->methods.find(inst.operands[0]);
  std::string key;
  if (callee.is(Kind::Known) && callee.known.what == Known::What::Builtin)
    key = constants_[ir::ConstantId(callee.known.id)].text;
  else if (callee.is(Kind::None) && method != frame_->methods.end() && !self.isUnion())
    key = modelPrefix(self) + "." + constants_[method->second].text;
  key += ".__fold__";
  return world_.library.model(key) ? std::optional(key) : std::nullopt;
}

Val Interpreter::fold(const ir::Inst& inst) {
  if (inst.op == Op::FoldBegin) return callHook(foldModel(inst).value(), operand(inst, 1));
  const std::vector<Val> values = operands(inst);
  const std::string prefix = modelPrefix(values[0].type);
  if (inst.op == Op::FoldFeed) return callHook(prefix + ".__feed__", values);
  if (inst.op == Op::FoldEnd) return callHook(prefix + ".__result__", values);
  return world_.library.model(prefix + ".__done__") ? callHook(prefix + ".__done__", values)
                                                    : boolVal(emit_.boolConstant(false));
}

} // namespace hasten::specialize
