#include "specialize/interpreter.h"
#include "support/fault.h"

namespace hasten::specialize {
namespace {

using ir::Constant;
using ir::Op;
using ir::Range;
using ir::Rep;
using ir::ValueId;

/// The code point, if the UTF-8 text has exactly one.
std::optional<uint32_t> onlyCodePoint(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto lead = static_cast<unsigned char>(text[0]);
  const int ones = std::countl_one(lead);
  if (text.size() != static_cast<size_t>(std::max(ones, 1))) return std::nullopt;
  uint32_t point = lead & (0x7fU >> ones);
  for (const char c : text.substr(1)) point = (point << 6) | (c & 0x3f);
  return point;
}

bool sameShape(const Aggregate& a, const Aggregate& b) {
  return a.name == b.name && a.items().size() == b.items().size();
}

/// True if converting takes more than choosing among the parts that are there.
bool needsCode(const Type& from, const Type& to) {
  if (!(from.kinds - Kind::Known).within(to.kinds) || (from.has(Kind::Known) && !to.has(Kind::Known)))
    return true;
  if (from.has(Kind::Struct) && to.instance.shared && !from.instance.shared) return true;
  for (const Kind kind : from.flattened())
    if (!to.flattened().any(kind) || !sameShape(from.aggregate(kind), to.aggregate(kind)) ||
        !std::ranges::equal(from.aggregate(kind).items(), to.aggregate(kind).items(),
                            [](const Type& a, const Type& b) { return !needsCode(a, b); }))
      return true;
  return false;
}

} // namespace

Val Interpreter::intVal(ir::Wide value) {
  return {Type::ofInts(Range::only(value)), {emit_.intConstant(value)}};
}

Val Interpreter::boolVal(ValueId value) {
  const std::optional<bool> truth = emit_.truthOf(value);
  if (!truth) return {Type::of(Kind::Bool), {value}};
  const ir::ConstantId constant = constants_.intern({Constant::Kind::Bool, *truth ? 1 : 0});
  return {{.kinds = Kind::Bool, .constant = constant}, {emit_.boolConstant(*truth)}};
}

Val Interpreter::knownVal(Known::What what, uint32_t id) {
  const ValueId object =
      what == Known::What::Builtin ? emit_.constant(ir::ConstantId(id)) : emit_.zero(Rep::Object);
  return {Type::ofKnown({.what = what, .id = id}), {object}};
}

ValueId Interpreter::addressOf(const Known& known) {
  if (known.what == Known::What::Builtin) return emit_.constant(ir::ConstantId(known.id));
  const bool isMember = known.what == Known::What::Member;
  const auto find = [&] {
    const Val cls = classVal(isMember ? world_.classes.enumerator(known).first : ClassBody(known.id), true);
    return objectVal(isMember ? enumVal(known).part() : cls.part());
  };
  return attempt(find, [&] { return objectOp(Op::Catch, {}), objectVal(emit_.zero(Rep::Object)); }).part();
}

Val Interpreter::constantVal(ir::ConstantId id) {
  const auto withPart = [&](Kind kind, ValueId part) { return Val{{.kinds = kind, .constant = id}, {part}}; };
  const Constant& constant = constants_[id];
  switch (constant.kind) {
  case Constant::Kind::None: return none();
  case Constant::Kind::Bool: return boolVal(emit_.boolConstant(constant.number != 0));
  case Constant::Kind::Float: {
    Val value = withPart(Kind::Float, emit_.floatConstant(constant.number));
    value.type.notNegative = constant.number >= 0;
    return value;
  }
  case Constant::Kind::Bytes: return withPart(Kind::Bytes, emit_.constant(id));
  case Constant::Kind::Builtin: return knownVal(Known::What::Builtin, id.index);
  case Constant::Kind::Int: {
    if (const std::optional<ir::Wide> value = ir::parseWide(constant.text)) return intVal(*value);
    const Range huge = Range::atLeast(Range::kInfinity - 1);
    return unbox(emit_.constant(id), Type::ofInts(constant.text.starts_with('-') ? huge.negate() : huge));
  }
  case Constant::Kind::Str: {
    const std::optional<uint32_t> point = onlyCodePoint(constant.text);
    return point ? withPart(Kind::Char, emit_.intConstant(*point)) : withPart(Kind::Str, emit_.constant(id));
  }
  case Constant::Kind::Tuple: {
    std::vector<Val> items;
    for (const ir::ConstantId item : std::vector(constant.items)) items.push_back(constantVal(item));
    return makeTuple(items, id);
  }
  case Constant::Kind::Complex: {
    if (!world_.library.model("complex.__constant__")) break;
    const std::vector<ir::ConstantId> parts = constant.items;
    return callHook("complex.__constant__", {constantVal(parts[0]), constantVal(parts[1])});
  }
  case Constant::Kind::NotImplemented: return notImplemented();
  case Constant::Kind::Ellipsis:
  case Constant::Kind::FrozenSet:
  case Constant::Kind::Code:
  case Constant::Kind::Globals: break;
  }
  return withPart(Kind::Object, emit_.constant(id));
}

Val Interpreter::received(const Type& type, llvm::ArrayRef<ValueId> parts) {
  if (type.empty()) emit_.deadEnd();
  if (type.constant && !type.is(Kind::Object)) return constantVal(type.constant);
  if (type.is(Kind::Known) && type.known.what == Known::What::Builtin)
    return knownVal(type.known.what, type.known.id);
  return refined({type, ir::ValueList(parts)});
}

const std::string& Interpreter::textOf(const Val& constant) const {
  HASTEN_ASSERT(constant.type.constant, "expected a constant string");
  return constants_[constant.type.constant].text;
}

ir::ValueList Interpreter::convert(const Val& value, const Type& target) {
  const Type& source = value.type;
  if (source == target) return value.parts;
  if (source.isUnion() && needsCode(source, target))
    return convert(split(value, [&](const Val& member) { return Val{target, convert(member, target)}; }),
                   target);

  // From here a union keeps its tag, and each member goes to the member of the same kind.
  Val moved = value;
  if (!source.isUnion() && !source.empty()) {
    const Kind kind = source.kind();
    const bool otherShape = kAggregates.any(kind) && target.has(kind) &&
                            !sameShape(source.aggregate(kind), target.aggregate(kind));
    if (kind == Kind::Char && !target.has(kind) && target.has(Kind::Str))
      moved = {Type::of(Kind::Str),
               {source.constant ? box(value) : callRuntime("box_char", value, false).part()}};
    else if (kind == Kind::Struct && target.has(kind) &&
             source.isValueInstance() != static_cast<bool>(target.instance.shared))
      moved = {}; // Its class has just moved to the heap, and this pass will be repeated.
    else if (!target.has(kind) && mayBePythonNumber(target) && target.record.items()[0].is(kind))
      moved = Val::ofItems({value, boolVal(emit_.boolConstant(false))}, Kind::Record, {}, target.record.name);
    else if (kind == Kind::Record && program_.dialect != nullptr && (!target.has(kind) || otherShape))
      product_.needsCPython.emplace_back(step(), askDialect("mixed", value)), moved = {};
    else if (!target.has(kind) || otherShape)
      moved = objectVal(box(value));
  }
  ir::ValueList parts;
  for (const ir::Value& part : partsOf(target)) parts.push_back(emit_.zero(part.rep));
  if (target.isUnion() && !moved.type.empty())
    parts[0] = moved.type.isUnion() ? moved.part() : emit_.intConstant(static_cast<int>(moved.type.kind()));
  for (const Kind kind : moved.type.kinds & target.kinds) {
    const Val member = moved.member(kind);
    auto* out = parts.begin() + memberParts(target, kind).first;
    if (!moved.type.flattened().any(kind)) {
      std::ranges::copy(member.parts, out);
      continue;
    }
    const std::vector<Val> items = member.items();
    for (size_t i = 0; i < items.size(); ++i)
      out = std::ranges::copy(convert(items[i], target.aggregate(kind).items()[i]), out).out;
  }
  return parts;
}

ValueId Interpreter::box(const Val& value, Handover how) {
  return split(value, [&](const Val& member) { return objectVal(boxMember(member, how)); }).part();
}

ValueId Interpreter::boxMember(const Val& value, Handover how) {
  const Type& type = value.type;
  if (type.constant) return emit_.constant(type.constant);
  // This pass will be repeated with an object in its place, so anything will do for now.
  const auto escape = [&](ClassId id) { return flow_.escape(id, {}), emit_.zero(Rep::Object); };
  const Kind kind = type.kind();
  switch (kind) {
  case Kind::Nothing: return emit_.zero(Rep::Object);
  case Kind::None: return emit_.constant(constants_.none());
  case Kind::Bool: return emit_.emit(Op::FromBool, value.parts, ir::Value{Rep::Object}).result();
  case Kind::Int:
    if (type.ints.single()) return emit_.constant(constants_.integer(type.ints.low));
    return callRuntime("box_int", value).part();
  case Kind::Float: return callRuntime("box_float", value).part();
  case Kind::Char: return callRuntime("box_char", value).part();
  case Kind::Known:
    HASTEN_ASSERT(type.known.what != Known::What::Function ||
                      !world_.library.contains(SourceFunctionId(type.known.id)),
                  "a prelude function escapes");
    if (!inAnnotation() || program_.readsAnnotations) world_.expose(type.known);
    return value.part();
  case Kind::Object:
    if (type.data && how != Handover::Deep) flow_.escape(type.data, {});
    return value.part();
  case Kind::Str:
  case Kind::Bytes: return value.part();
  case Kind::Tuple:
    if (how == Handover::Itself && type.tuple.origin) return escape(type.tuple.origin);
    if (how != Handover::Deep) how = Handover::Itself;
    if (type.tuple.name) return callObject(classOf(value), none(), {value.items()}, how).part();
    return objectOp(Op::MakeTuple, value.items(), 0, how).part();
  case Kind::Record:
    if (flow_.hasForeignRecord(type)) return boxNumpy(value, how);
    if (const std::optional<Arguments> keywords = gatheredKeywords(value))
      return keywordsAsDict(*keywords).part();
    if (type.record.origin && (how == Handover::Itself || modelKey(type, "__copy__").empty()))
      return escape(type.record.origin);
    if (!modelKey(type, "__copy__").empty()) break;
    HASTEN_ASSERT(program_.isStandalone, "a " + modelPrefix(type) + " cannot be an object");
    // The path has to go on, since it may be in the middle of meeting others.
    product_.needsCPython.emplace_back(step(), "");
    return emit_.zero(Rep::Object);
  case Kind::Struct:
  case Kind::Closure:
  case Kind::Generator: return escape(type.native());
  case Kind::List:
  case Kind::ByteArray:
  case Kind::Dict:
  case Kind::Set:
  case Kind::Handle:
    if (how == Handover::Itself || modelKey(type, "__copy__").empty()) return escape(type.native());
    if (how == Handover::Deep && flow_.reachesItself(type.native(), kNatives - kClassed) &&
        !flow_.holds(type, Kind::Struct))
      return callHook("*.__copy_recursive__", value).part();
    if (how == Handover::Deep && flow_.reachesItself(type.native(), kNatives - kClassed))
      return escape(type.native());
    break;
  }
  return box(
      callHook(modelKey(type, "__copy__"), {value, boolVal(emit_.boolConstant(how == Handover::Deep))}));
}

ValueId Interpreter::exported(const Val& value, const Val& memo) {
  const auto exportMember = [&](const Val& member) {
    if (member.type.has(kNatives) && !modelKey(member.type, "__export__").empty())
      return callHook(modelKey(member.type, "__export__"), {member, memo});
    if (!member.type.is(Kind::Tuple)) return objectVal(box(member));
    std::vector<Val> items = member.items();
    for (Val& item : items) item = objectVal(exported(item, memo));
    return member.type.tuple.name ? callObject(classOf(member), none(), {items}, Handover::Itself)
                                  : objectOp(Op::MakeTuple, items);
  };
  return split(value, exportMember).part();
}

Type Interpreter::boxedType(const Type& type) const {
  if (flow_.hasForeignRecord(type) && !type.has(kNatives | Kind::Tuple)) return type;
  if (!type.has(kNatives | kAggregates)) return type;
  Type result = type.only(kUnboxable);
  result.kinds = result.kinds | Kind::Object;
  return result;
}

ValueId Interpreter::isExactly(ValueId object, Kind kind) {
  if (kind != Kind::None)
    return callRuntime("is_exact_" + std::string(nameOf(kind)), objectVal(object)).part();
  return emit_.emit(Op::Is, {object, emit_.constant(constants_.none())}, ir::Value{Rep::Bool}).result();
}

Val Interpreter::unboxMember(ValueId object, const Type& member) {
  if (member.constant || member.ints.single())
    return member.constant ? constantVal(member.constant) : intVal(member.ints.low);
  if (member.is(Kind::None)) return none();
  if (member.is(Kind::Bool)) {
    const ValueId yes = emit_.constant(constants_.intern({Constant::Kind::Bool, 1}));
    return boolVal(emit_.emit(Op::Is, {object, yes}, ir::Value{Rep::Bool}).result());
  }
  if (!member.has({Kind::Int, Kind::Float, Kind::Char})) return received(member, object);
  const Val scalar = callRuntime("unbox_" + std::string(nameOf(member.kind())), objectVal(object));
  if (member.is(Kind::Int)) emit_.function().values[scalar.part()].range = member.ints;
  return {member, scalar.parts};
}

Val Interpreter::unbox(ValueId object, const Type& type) {
  if (type.empty()) emit_.deadEnd();
  if (flow_.hasForeignRecord(type)) return unboxNumpy(object, type, true);
  if (type.isUnion() && type.has({Kind::Object, Kind::Known}))
    return probe({{.kinds = Kind::Object, .data = type.data}, {object}}, type.kinds & kUnboxable);
  if (!type.isUnion()) return type.is(Kind::Object) ? Val{type, {object}} : unboxMember(object, type);
  // The test for a float rejects NaN, so that member comes last and is not tested.
  const Kind kind = (type.kinds - Kind::Float).first();
  return choose(
      isExactly(object, kind), [&] { return unboxMember(object, type.only(kind)); },
      [&] { return unbox(object, type.only(type.kinds - kind)); });
}

Val Interpreter::probe(const Val& value, Kinds kinds, bool confident) {
  const bool mayBeNumber = mayBePythonNumber(value.type) && value.type.record.items()[0].has(kinds);
  if ((!value.type.has(Kind::Object) && !mayBeNumber) || kinds.empty()) return value;
  return split(value, [&](const Val& member) {
    if (member.type.is(Kind::Record) && mayBeNumber) {
      const std::vector<Val> items = member.items();
      const auto fromNumpy = [&] {
        return Val::ofItems({items[0], boolVal(emit_.boolConstant(true))}, Kind::Record, {},
                            member.type.record.name);
      };
      return choose(items[1].part(), fromNumpy, [&] { return items[0]; });
    }
    if (!member.type.is(Kind::Object)) return member;
    const Kind kind = kinds.first();
    const ValueId other = emit_.negate(isExactly(member.part(), kind));
    if (confident && kinds == kind) emit_.markRare(other);
    return choose(
        other, [&] { return probe(member, kinds - kind, confident); },
        [&] { return unboxMember(member.part(), Type::of(kind)); });
  });
}

Val Interpreter::expect(const Val& value, Kinds kinds) {
  // A function, a class or a member of an enum is none of these.
  if (!value.type.has(Kind::Object) || value.type.known || value.type.buffer != 0 || kinds.empty() ||
      !mayRepeat())
    return value;
  product_.guesses.insert(root_.inst);
  // A second test would seldom be reached.
  if (kinds.within(value.type.kinds) && emit_.isSeldomObject(value.part())) return value;
  if (!outlined_ && value.type.is(Kind::Object) && kinds.within(kNumbers)) expectBeforeLoop(value, kinds);
  return probe(value, kinds, true);
}

Val Interpreter::settle(const Val& value) {
  if (!value.type.has(Kind::Record) || !value.type.record.origin || !flow_[value.type.record.origin].lazy)
    return value;
  return split(value,
               [&](const Val& member) { return member.type.is(Kind::Record) ? keep(member) : member; });
}

// Its sources get handles of their own, so that their progress is not lost when a step raises.
Val Interpreter::keep(const Val& record) {
  const ClassId origin = record.type.record.origin;
  const ClassId id = birth(Kind::Handle, "kept", ~origin.index - 1);
  if (flow_.escaped(id)) flow_.escape(origin, "is kept where CPython can reach it");
  const std::function<Val(const Val&)> inside = [&](const Val& whole) {
    std::vector<Val> items = whole.items();
    for (Val& item : items)
      item = item.type.is(Kind::Tuple) && !item.type.tuple.origin ? inside(item) : settle(item);
    const Aggregate& old = whole.type.aggregate(whole.type.kind());
    return Val::ofItems(items, whole.type.kind(), old.origin, old.name);
  };
  const Val state = inside(record);
  const Val handle = newNative(Kind::Handle, id, intVal(1));
  storeField(handle, "state", state, false);
  return handle;
}

} // namespace hasten::specialize
