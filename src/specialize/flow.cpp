#include "specialize/flow.h"

#include <algorithm>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <ranges>

namespace hasten::specialize {
namespace {

/// A fact takes this many exact joins before its ranges are widened.
constexpr unsigned kExactUpdates = 3;

bool haveItemsOfOneKind(const Aggregate& a, const Aggregate& b) {
  Kinds kinds;
  for (const Type& item : llvm::concat<const Type>(a.items(), b.items())) kinds = kinds | item.kinds;
  return !kinds.any(Kind::Object) && (kinds.count() == 1 || kinds == Kinds{Kind::Char, Kind::Str});
}

} // namespace

ClassId Flow::add(Kind kind, std::string what) {
  classes_.push_back({.what = std::move(what), .kind = kind, .birth = here, .maker = worklist_.current});
  return ClassId(classes_.size() - 1);
}

ClassId Flow::root(ClassId id) {
  ClassId top = id;
  while (classes_[top.index].parent) top = classes_[top.index].parent;
  while (id != top) id = std::exchange(classes_[id.index].parent, top);
  return top;
}

bool Flow::escaped(ClassId id) {
  FlowClass& flowClass = (*this)[id];
  worklist_.read(flowClass.readers);
  if (!flowClass.escaped || flowClass.escapeNumber < visibleEscapes) return flowClass.escaped;
  worklist_.add(worklist_.current);
  return false;
}

bool Flow::hasEscaped(const Type& type) {
  for (const Kind kind : type.kinds& kNatives)
    if (escaped(type.native(kind))) return true;
  for (const Kind kind : type.kinds& kAggregates)
    for (const Type& item : type.aggregate(kind).items())
      if (hasEscaped(item)) return true;
  return false;
}

bool Flow::isOnHeap(ClassId id) {
  FlowClass& flowClass = (*this)[id];
  worklist_.read(flowClass.readers);
  if (!flowClass.heapNumber || *flowClass.heapNumber < visibleEscapes)
    return flowClass.heapNumber.has_value();
  worklist_.add(worklist_.current);
  return false;
}

void Flow::moveToHeap(ClassId id) {
  FlowClass& flowClass = (*this)[id];
  worklist_.read(flowClass.readers);
  if (flowClass.heapNumber) return;
  ++epoch;
  flowClass.heapNumber = escapeCount_++;
  worklist_.changed(flowClass.readers);
}

void Flow::escape(ClassId id, std::string_view cause) {
  FlowClass& flowClass = (*this)[id];
  worklist_.read(flowClass.readers);
  if (flowClass.escaped) return;
  ++epoch;
  flowClass.escaped = true;
  flowClass.escapeNumber = escapeCount_++;
  flowClass.escapedAt = here;
  flowClass.escapeCause = cause;
  worklist_.changed(flowClass.readers);
}

Type Flow::read(Fact& fact) {
  worklist_.read(fact.readers);
  return current(fact.type);
}

Type Flow::withObjectFor(const Type& type, Kinds members) {
  if (type.data) escape(type.data, {});
  Type result = type.only(Kinds::all() - members - Kind::Known);
  result.kinds = result.kinds | Kind::Object;
  result.known = {};
  result.data = {};
  result.buffer = 0;
  result.takesRecords = type.takesRecords;
  result.constant = {};
  return result;
}

Type Flow::current(const Type& type) {
  if (!type.has(kNatives | kAggregates) && !type.data) return type;
  Type result = type;
  if (type.data) result.data = escaped(type.data) ? ClassId() : root(type.data);
  Kinds gone;
  for (const Kind kind : type.kinds& kNatives) {
    result.native(kind) = root(type.native(kind));
    if (escaped(type.native(kind))) gone = gone | kind;
  }
  if (type.instance.shared && isOnHeap(type.native(Kind::Struct))) result.instance = {};
  for (const Kind kind : type.kinds& kAggregates) {
    const Aggregate& old = type.aggregate(kind);
    if (old.origin && escaped(old.origin)) {
      gone = gone | kind;
      continue;
    }
    std::vector<Type> items;
    for (const Type& item : old.items()) items.push_back(current(item));
    // The prelude takes a record's items to be what it put there. Whatever made this one will be run again.
    if (kind == Kind::Record ? hasEscaped(type.only(kind)) : std::ranges::any_of(items, &Type::empty)) {
      result = result.only(Kinds::all() - kind);
      continue;
    }
    result.aggregate(kind) =
        Aggregate::of(std::move(items), old.origin ? root(old.origin) : ClassId(), old.name);
  }
  return gone.empty() ? result : withObjectFor(result, gone);
}

ClassId Flow::merge(ClassId a, ClassId b) {
  a = root(a);
  b = root(b);
  if (a == b) return a;
  if (b < a) std::swap(a, b);
  FlowClass& kept = classes_[a.index];
  FlowClass& merged = classes_[b.index];
  if (kLibraryStructs.any(kept.kind) && kept.what != merged.what) {
    escape(a, "shares a variable with a " + merged.what);
    escape(b, "shares a variable with a " + kept.what);
    // Their fields are not alike, and this pass will be repeated.
    return a;
  }
  ++epoch;
  merged.parent = a;
  kept.scratch |= merged.scratch;
  kept.ragged |= merged.ragged;
  kept.isView |= merged.isView;
  kept.sharing = std::max(kept.sharing, merged.sharing);
  kept.readers.merge(merged.readers);
  kept.elements.readers.merge(merged.elements.readers);
  // Code for either class has its layout built in, and an instance is chosen by its arguments' classes.
  worklist_.changed(kept.readers);
  worklist_.changed(kept.elements.readers);
  if (merged.escaped && !kept.escaped) {
    kept.escaped = true;
    kept.escapeNumber = escapeCount_++;
    kept.escapedAt = merged.escapedAt;
    kept.escapeCause = merged.escapeCause;
  }
  if (merged.heapNumber) moveToHeap(a);
  store(a, merged.elements.type);
  for (const Field& field : merged.fields) {
    storeField(a, field.name, field.value.type, {});
    Field& into = fieldNamed(a, field.name);
    for (const auto& [number, kinds] : field.kinds) into.kinds[number] = into.kinds[number] | kinds;
  }
  return root(a);
}

std::optional<Aggregate> Flow::joinAggregates(const Aggregate& a, const Aggregate& b, bool widen) {
  if (a == b) return a;
  if (a.name != b.name || a.items().size() != b.items().size()) {
    for (const ClassId origin : {a.origin, b.origin}) {
      // A view can get its object where the two meet.
      if (!origin || (*this)[origin].what == kViewOfArray) continue;
      (*this)[origin].ragged |= !a.name && !b.name && haveItemsOfOneKind(a, b);
      escape(origin, "shares a variable with one of another shape");
    }
    return std::nullopt;
  }
  const ClassId origin = a.origin && b.origin ? merge(a.origin, b.origin) : std::min(a.origin, b.origin);
  std::vector<Type> items;
  for (size_t i = 0; i < a.items().size(); ++i) items.push_back(join(a.items()[i], b.items()[i], widen));
  return Aggregate::of(std::move(items), origin, a.name);
}

Type Flow::join(const Type& first, const Type& second, bool widen) {
  Type a = current(first);
  Type b = current(second);
  if (b.empty() || a == b) return a;
  if (a.empty()) return b;

  Type result{.kinds = a.kinds | b.kinds, .ints = widen ? a.ints.widen(b.ints) : a.ints.join(b.ints)};
  if (result.has(Kind::Str)) result.kinds = result.kinds - Kind::Char;
  const auto mayBeNegative = [](const Type& type) { return type.has(Kind::Float) && !type.notNegative; };
  result.notNegative = result.has(Kind::Float) && !mayBeNegative(a) && !mayBeNegative(b);
  const Kinds both = a.kinds & b.kinds;
  const auto owner = [&](Kinds kinds) -> const Type& { return a.has(kinds) ? a : b; };
  Kinds gone;
  for (const Kind kind : result.kinds& kClassed) result.classes(kind) = a.classes(kind) | b.classes(kind);
  for (const Kind kind : result.kinds& kNatives)
    result.native(kind) = both.any(kind) ? merge(a.native(kind), b.native(kind)) : owner(kind).native(kind);
  for (const Kind kind : result.kinds& kAggregates) {
    const std::optional<Aggregate> joined = both.any(kind)
                                                ? joinAggregates(a.aggregate(kind), b.aggregate(kind), widen)
                                                : owner(kind).aggregate(kind);
    if (joined)
      result.aggregate(kind) = *joined;
    else
      gone = gone | kind;
  }
  result.takesRecords = a.takesRecords || b.takesRecords || gone.any(Kind::Record);
  if (result.takesRecords && !gone.any(Kind::Record) && result.has(Kind::Record) &&
      (!result.record.origin || hasForeignRecord(result)))
    gone = gone | Kind::Record;
  if (!both.any(Kind::Struct)) {
    result.instance = owner(Kind::Struct).instance;
  } else if (a.instance.shared && b.instance.shared && a.classes(Kind::Struct) == b.classes(Kind::Struct)) {
    result.instance = joinAggregates(a.instance, b.instance, widen).value();
  } else {
    moveToHeap(result.native(Kind::Struct));
  }
  result.data = a.data && b.data ? merge(a.data, b.data) : (a.data ? a : b).data;
  constexpr Kinds kNamed{Kind::Known, Kind::Object};
  result.known = owner(kNamed).known;
  result.buffer = a.has(kNamed) && b.has(kNamed) && a.buffer != b.buffer ? '\0' : owner(kNamed).buffer;
  bool disagree = a.has(kNamed) && b.has(kNamed) && a.known != b.known;
  if (const std::optional<Known> either = disagree && (a.kinds & kNamed) == (b.kinds & kNamed)
                                              ? Known::either(a.known, b.known)
                                              : std::nullopt) {
    result.known = *either;
    disagree = false;
  }
  disagree |= result.data && (a.isOpaque() || b.isOpaque());
  return current(disagree || !gone.empty() ? withObjectFor(result, gone) : result);
}

Type Flow::grow(Fact& fact, const Type& type, bool mayWiden) {
  // A join can merge classes, and so grow this very fact, before it returns.
  for (;;) {
    const unsigned updates = fact.updates;
    Type joined = join(Type(fact.type), type, mayWiden && updates >= kExactUpdates);
    if (fact.updates != updates) continue;
    if (joined != current(fact.type)) {
      fact.type = joined;
      ++fact.updates;
      ++epoch;
      worklist_.changed(fact.readers);
    }
    worklist_.read(fact.readers);
    return joined;
  }
}

Type Flow::store(ClassId id, const Type& element) {
  ClassId before;
  do {
    before = root(id);
    grow((*this)[id].elements, element);
  } while (root(id) != before);
  return elements(id);
}

Type Flow::field(ClassId id, const std::string& name) {
  FlowClass& owner = (*this)[id];
  worklist_.read(owner.readers);
  const auto found = std::ranges::find(owner.fields, name, &Field::name);
  return found == owner.fields.end() ? Type{} : current(found->value.type);
}

Kinds Flow::fieldKinds(ClassId id, const std::string& name, const ClassSet& classes) {
  Kinds kinds = Kind::Nothing;
  worklist_.read((*this)[id].readers);
  for (const Field& field : (*this)[id].fields)
    for (const auto& [number, stored] : field.kinds)
      if (field.name == name && classes.contains(number)) kinds = kinds | stored;
  // What was stored may be held as something more general.
  if (kinds.any(Kind::Char)) kinds = kinds | Kind::Str;
  const Kinds boxable = kNatives | kAggregates | Kind::Known;
  return (kinds & boxable).within(field(id, name).kinds) ? kinds : kinds | Kind::Object;
}

Field& Flow::fieldNamed(ClassId id, const std::string& name) {
  std::deque<Field>& fields = (*this)[id].fields;
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? fields.emplace_back(Field{name}) : *found;
}

Type Flow::storeField(ClassId id, const std::string& name, const Type& value, const ClassSet& classes) {
  bool changed = false;
  for (ClassId before; std::exchange(before, root(id)) != root(id);) {
    Fact& fact = fieldNamed(id, name).value;
    const unsigned updates = fact.updates;
    grow(fact, value);
    changed |= fact.updates != updates;
  }
  for (const uint32_t number : classes) {
    Kinds& kinds = fieldNamed(id, name).kinds[number];
    changed |= !value.kinds.within(std::exchange(kinds, kinds | value.kinds));
  }
  // Any field's type moves the columns of the others.
  if (changed) {
    ++epoch;
    worklist_.changed((*this)[id].readers);
  }
  return field(id, name);
}

const Columns& Flow::columns(ClassId id) {
  FlowClass& owner = (*this)[id];
  if (owner.columns.epoch == epoch) return owner.columns;
  worklist_.read(owner.readers);
  Columns columns{.epoch = epoch};
  for (const ir::Value& part : partsOf(elements(id))) columns.storage.push_back(storageFor(part));
  std::vector<std::set<uint32_t>> users(columns.storage.size());
  // A struct releases its columns from the first on, and a generator's are the variables of its frame.
  const bool isReversed = owner.kind == Kind::Generator && program_.releasesLastVariableFirst();
  for (size_t i = 0; i < owner.fields.size(); ++i) {
    const Field& field = owner.fields[isReversed ? owner.fields.size() - 1 - i : i];
    const auto numbers = std::views::keys(field.kinds);
    const auto isFree = [&](size_t column) {
      return !numbers.empty() &&
             std::ranges::none_of(numbers, [&](uint32_t n) { return users[column].contains(n); });
    };
    auto& places = columns.ofField[field.name];
    for (const ir::Value& part : partsOf(current(field.value.type))) {
      size_t column = 0;
      while (column < users.size() && (columns.storage[column] != storageFor(part) || !isFree(column)))
        ++column;
      if (column == users.size()) {
        users.emplace_back();
        columns.storage.push_back(storageFor(part));
      }
      users[column].insert(numbers.begin(), numbers.end());
      places.push_back(static_cast<int64_t>(column));
    }
  }
  return owner.columns = std::move(columns);
}

// With a stack of its own, since classes can be nested to any depth.
bool Flow::anyWithin(const Type& outermost, Kinds through, llvm::function_ref<bool(const Type&)> test) {
  llvm::SmallDenseSet<uint32_t, 16> seen;
  llvm::SmallVector<Type, 4> pending{outermost};
  while (!pending.empty()) {
    const Type type = current(pending.pop_back_val());
    if (test(type)) return true;
    for (const Kind kind : type.kinds& through) {
      const ClassId id = type.native(kind);
      if (!seen.insert(id.index).second) continue;
      budget.spend((*this)[id].birth.function);
      pending.push_back(elements(id));
      for (const Field& field : (*this)[id].fields) pending.push_back(field.value.type);
    }
    for (const Kind kind : type.kinds&(hasClosedRecord(type) ? Kind::Tuple : kAggregates))
      llvm::append_range(pending, type.aggregate(kind).items());
  }
  return false;
}

bool Flow::anyWithin(const Type& type, llvm::function_ref<bool(const Type&)> test) {
  return anyWithin(type, kNatives, test);
}

bool Flow::reachesItself(ClassId id, Kinds through) {
  const Kind kind = (*this)[id].kind;
  bool isInside = false;
  const auto isItself = [&](const Type& type) {
    return std::exchange(isInside, true) && type.has(kind) && type.native(kind) == root(id);
  };
  return anyWithin(Type::ofNative(kind, id), through | kind, isItself);
}

bool Flow::escapeCyclesOfObjects() {
  bool holdKnowns = false;
  for (size_t index = 0; index < classes_.size(); ++index) {
    const ClassId id(index);
    const FlowClass& flowClass = classes_[index];
    if (flowClass.parent || flowClass.escaped || !kNatives.any(flowClass.kind)) continue;
    // A list on a cycle of structs may be the inside of a dict. If it is the user's, it follows them anyway.
    if (!reachesItself(id, flowClass.kind == Kind::List ? Kind::List : kNatives)) continue;
    here = flowClass.birth;
    if (mayFinalize(Type::ofNative(flowClass.kind, id)))
      escape(id, "can be part of a cycle that holds Python objects");
    else
      holdKnowns |= holds(Type::ofNative(flowClass.kind, id), {Kind::Known, Kind::Object});
  }
  return holdKnowns;
}

bool Flow::mayFinalize(const Type& type) {
  // A function made inside another has defaults and cells that die with it.
  const auto isNested = [&](const Known& known) {
    if (known.what != Known::What::Function) return false;
    const SourceFunction& parent = program_.functions[program_.functions[SourceFunctionId(known.id)].parent];
    return parent.kind != SourceFunction::Kind::ModuleBody && !parent.shape;
  };
  return anyWithin(type, [&](const Type& inner) {
    return inner.known && inner.known.trust == Known::Trust::Certain
               ? std::ranges::any_of(inner.known.each(), isNested)
               : inner.has(Kind::Object) && !inner.constant && !inner.data;
  });
}

bool Flow::holds(const Type& type, Kinds kinds) {
  return anyWithin(type, [&](const Type& inner) { return inner.has(kinds) && !inner.constant; });
}

} // namespace hasten::specialize
