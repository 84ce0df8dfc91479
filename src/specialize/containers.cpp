#include "specialize/interpreter.h"
#include "support/fault.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hasten::specialize {
namespace {

using ir::Op;
using ir::Range;
using ir::Rep;

/// A call can make a tuple and a dict. No other birth has this number.
constexpr uint32_t kTableOrdinal = 1U << 31;

auto elementColumns(const Type& type) { return llvm::to_vector(llvm::seq<int64_t>(partCount(type))); }

} // namespace

ClassId Interpreter::birth(Kind kind, std::string_view what, uint32_t ordinal) {
  ClassId& id = frame_->context->births[{frame_->inst, ordinal}];
  if (!id) id = flow_.add(kind, std::string(what));
  return id;
}

bool Interpreter::fitsRegisters(const Val& tuple) const {
  // An array that became an object would lose its type, which costs far more than its parts.
  size_t width = tuple.parts.size();
  for (const Type& item : tuple.type.tuple.items())
    if (hasRecord(item, "numpy array") || hasRecord(item, "kernel array")) width -= partCount(item) - 1;
  return std::max(width, tuple.type.tuple.items().size()) <= limits::kWidestTuple &&
         tuple.type.depth(Kind::Tuple) <= limits::kDeepestTuple;
}

Val Interpreter::makeTuple(Values unsettled, ir::ConstantId constant) {
  std::vector<Val> items;
  for (const Val& item : unsettled) items.push_back(settle(item));
  if (!inPrelude() && world_.plan.longTuples.contains(root_.inst))
    return callHook("long_tuple.__new__", Val::ofItems(items));
  const ClassId id = birth(Kind::Tuple, "tuple", constant.index);
  Val tuple = Val::ofItems(items, Kind::Tuple, id);
  const bool tooLarge = !fitsRegisters(tuple);
  if (tooLarge) flow_.escape(id, "is too large or too deeply nested");
  if (!flow_.escaped(id) && !tooLarge) return tuple;
  return constant ? Val{{.kinds = Kind::Object, .constant = constant}, {emit_.constant(constant)}}
                  : objectOp(Op::MakeTuple, items);
}

Val Interpreter::makeList(Values items) {
  const ClassId id = birth(Kind::List, "list");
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

// The prelude always gets a native value. If the class born here has escaped, callModel converts the result.
Val Interpreter::newScratch(Kind kind, std::string_view what, const Val& capacity) {
  // One instruction can be given several names.
  uint32_t attempt = 0;
  bool scratch = false;
  for (;; ++attempt) {
    const ClassId id = birth(kind, what, attempt);
    if (flow_[id].kind != kind || (kLibraryStructs.any(kind) && flow_[id].what != what)) continue;
    if (!flow_.escaped(id)) {
      flow_[id].scratch |= scratch;
      return newNative(kind, id, capacity);
    }
    scratch = true;
  }
}

Val Interpreter::makeTable(Op op, Values items) {
  const bool isDict = op == Op::MakeDict;
  const std::string maker = isDict ? "dict.__new__" : "set.__new__";
  // Once the table has escaped, there is no need to build a scratch one.
  ClassId& id = frame_->context->births[{frame_->inst, kTableOrdinal}];
  if (!world_.library.model(maker) || (id && flow_.escaped(id))) return objectOp(op, items);
  const Val table = callHook(maker, intVal(items.size() / (isDict ? 2 : 1)));
  if (table.type.has(kNatives)) id = table.type.native();
  for (; !items.empty(); items = items.drop_front(isDict ? 2 : 1)) {
    if (isDict)
      dispatch("__setitem__", Op::SetItem, {table, items[0], items[1]});
    else
      dispatch("__display_add__", Op::SetAdd, {table, items[0]});
  }
  return table;
}

ir::LayoutId Interpreter::layoutOf(const Val& owner) {
  HASTEN_ASSERT(!owner.type.isUnion() && owner.type.has(kNatives), "expected a native value");
  const ClassId id = owner.type.native();
  ir::LayoutId& layoutId = flow_[id].layout;
  if (!layoutId) layoutId = world_.module.layouts.add({});
  world_.module.layouts[layoutId] = {flow_.columns(id).storage, owner.type.has(kSequences)
                                                                    ? ir::Layout::Shape::List
                                                                    : ir::Layout::Shape::Struct};
  return layoutId;
}

Val Interpreter::loadColumns(Op op, const Val& owner, const Val& index, const Type& type,
                             llvm::ArrayRef<int64_t> columns) {
  const ir::LayoutId layout = layoutOf(owner);
  ir::ValueList parts;
  for (const auto [part, column] : llvm::zip(partsOf(type), columns))
    parts.push_back(emit_.emit(op, {owner.part(), index.part()}, part, layout.index, column).result());
  return received(type, parts);
}

void Interpreter::storeColumns(const Val& owner, const Val& index, const ir::ValueList& parts,
                               const Type& type, llvm::ArrayRef<int64_t> columns, bool replace) {
  const ir::LayoutId layout = layoutOf(owner);
  for (const auto [part, slot, column] : llvm::zip(parts, partsOf(type), columns)) {
    if (replace && ir::isCounted(ir::repOfStorage(storageFor(slot))))
      emit_.emit(Op::ListTake, {owner.part(), index.part()}, slot, layout.index, column);
    emit_.emit(Op::ListInit, {owner.part(), index.part(), part}, {}, layout.index, column);
  }
}

Val Interpreter::loadElement(Op op, const Val& sequence, const Val& index) {
  const Type type = flow_.elements(sequence.type.native());
  return loadColumns(op, sequence, index, type, elementColumns(type));
}

void Interpreter::storeElement(const Val& sequence, const Val& index, const Val& unsettled, bool replace) {
  const Val value = settle(published(unsettled));
  const ClassId id = sequence.type.native();
  const Type type = sequence.type.is(Kind::ByteArray) ? flow_.elements(id) : flow_.store(id, value.type);
  storeColumns(sequence, index, convert(value, type), type, elementColumns(type), replace);
}

Val Interpreter::searchable(const Val& container) {
  const ir::ConstantId id = container.type.constant;
  if (!id || constants_[id].kind != ir::Constant::Kind::FrozenSet ||
      constants_[id].items.size() > limits::kWidestTuple ||
      !world_.library.model("constant_set.__contains__"))
    return container;
  std::vector<Val> items;
  for (const ir::ConstantId item : std::vector(constants_[id].items)) items.push_back(constantVal(item));
  return Val::ofItems({container, Val::ofItems(items)}, Kind::Record, {}, constants_.string("constant_set"));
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
  if (source.type.is(Kind::None) || (source.type.is(Kind::Tuple) && star < 0 && !program_.isStandalone)) {
    byCPython();
    emit_.deadEnd();
  }
  // Among functions and classes only an enum can be unpacked, and its `list` is CPython's.
  if (const Known& known = source.type.known;
      source.type.is(Kind::Known) &&
      (known.what != Known::What::Class || world_.classes.shapeOf(ClassBody(known.id)).enumerators.empty() ||
       (star >= 0 && !program_.isStandalone)))
    return byCPython();
  if (modelKey(source.type, "__cursor__").empty() && !isIterator(source) &&
      !(source.type.is(Kind::Struct) && definesMethod(source, "__iter__") == true))
    return byCPython();
  if (star >= 0) {
    const Val after = intVal(static_cast<int64_t>(count) - star - 1);
    return callHook("*.__unpack_rest__", {source, intVal(star), after});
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
        if (complete && program_.pythonVersion >= 314)
          callHook("*.__unpack_excess__", {source, intVal(static_cast<int64_t>(count))});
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

bool Interpreter::isIterator(const Val& value) {
  if (value.type.is(Kind::Struct)) return definesMethod(value, "__next__") == true;
  return value.type.has({Kind::Record, Kind::Handle, Kind::Generator}) &&
         !modelKey(value.type, "__step__").empty();
}

Val Interpreter::cursorOf(const Val& iterable) {
  return split(iterable, [&](const Val& member) {
    if (isAsyncGenerator(member))
      flow_.escape(member.type.native(), "is async, and is given to a plain loop");
    if (!member.type.is(Kind::Struct) && isIterator(member)) return member;
    const Val cursor = dispatch("__cursor__", Op::GetIterator, member);
    if (member.type.has({Kind::None, Kind::Bool, Kind::Int, Kind::Float})) emit_.deadEnd();
    return cursor;
  });
}

Val Interpreter::advance(const Val& cursor, Outcomes& exhausted) {
  const llvm::SaveAndRestore target(exhausted_, &exhausted);
  return split(cursor, [&](const Val& member) {
    return callModel(modelKey(member.type, "__step__"), {{member}}, [&](Handover) {
      const Val iterator = member.type.data ? member : objectVal(box(member));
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
  explore(emit_.suspend(), found, [&] {
    const Val cursor = frame_->state.variables[variable];
    return inst.op == Op::LoopNext ? advance(cursor, exhausted)
                                   : delegate(cursor, operand(inst, 0), exhausted);
  });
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
    key = modelKey(self, std::string(constants_[method->second].text));
  if (std::string own = dialectKey(key); !own.empty()) key = std::move(own);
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
