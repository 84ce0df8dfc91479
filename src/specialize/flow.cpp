#include "specialize/flow.h"

#include <algorithm>

namespace hasten::specialize {
namespace {

/// A fact takes this many exact joins before its ranges are widened.
constexpr unsigned kExactUpdates = 3;

/// Replaces a member with Object, which also takes over from Known.
Type withObjectFor(const Type& type, Kinds members) {
  Type result = type.only(Kinds::all() - members - Kind::Known);
  result.kinds = result.kinds | Kind::Object;
  result.known = {};
  result.constant = {};
  return result;
}

} // namespace

ClassId Flow::add(std::string what) {
  classes_.push_back({.what = std::move(what), .birth = here});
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
  return flowClass.escaped;
}

void Flow::escape(ClassId id, std::string_view cause) {
  FlowClass& flowClass = (*this)[id];
  worklist_.read(flowClass.readers);
  if (flowClass.escaped) return;
  flowClass.escaped = true;
  flowClass.escapedAt = here;
  flowClass.escapeCause = cause;
  worklist_.changed(flowClass.readers);
}

Type Flow::read(Fact& fact) {
  worklist_.read(fact.readers);
  return current(fact.type);
}

Type Flow::current(const Type& type) {
  if (!type.has(kSequences | kAggregates)) return type;
  Type result = type;
  Kinds gone;
  for (const Kind kind : type.kinds& kSequences) {
    result.sequence(kind) = root(type.sequence(kind));
    if (escaped(type.sequence(kind))) gone = gone | kind;
  }
  for (const Kind kind : type.kinds& kAggregates) {
    const Aggregate& old = type.aggregate(kind);
    if (old.origin && escaped(old.origin)) {
      gone = gone | kind;
      continue;
    }
    std::vector<Type> items;
    for (const Type& item : old.items()) items.push_back(current(item));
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
  merged.parent = a;
  kept.scratch |= merged.scratch;
  kept.readers.merge(merged.readers);
  kept.elements.readers.merge(merged.elements.readers);
  // Code for either class has its layout built in, and an instance is chosen by its arguments' classes.
  worklist_.changed(kept.readers);
  worklist_.changed(kept.elements.readers);
  if (merged.escaped && !kept.escaped) {
    kept.escaped = true;
    kept.escapedAt = merged.escapedAt;
    kept.escapeCause = merged.escapeCause;
  }
  store(a, merged.elements.type);
  return root(a);
}

std::optional<Aggregate> Flow::joinAggregates(const Aggregate& a, const Aggregate& b, bool widen) {
  if (a == b) return a;
  if (a.name != b.name || a.items().size() != b.items().size()) {
    for (const ClassId origin : {a.origin, b.origin})
      if (origin) escape(origin, "shares a variable with one of another shape");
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
  for (const Kind kind : result.kinds& kSequences)
    result.sequence(kind) =
        both.any(kind) ? merge(a.sequence(kind), b.sequence(kind)) : owner(kind).sequence(kind);
  for (const Kind kind : result.kinds& kAggregates) {
    const std::optional<Aggregate> joined = both.any(kind)
                                                ? joinAggregates(a.aggregate(kind), b.aggregate(kind), widen)
                                                : owner(kind).aggregate(kind);
    if (joined)
      result.aggregate(kind) = *joined;
    else
      gone = gone | kind;
  }
  constexpr Kinds kNamed{Kind::Known, Kind::Object};
  result.known = owner(kNamed).known;
  const bool disagree = a.has(kNamed) && b.has(kNamed) && a.known != b.known;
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
      worklist_.changed(fact.readers);
    }
    worklist_.read(fact.readers);
    return joined;
  }
}

Type Flow::store(ClassId id, const Type& element) {
  const unsigned updates = (*this)[id].elements.updates;
  ClassId before;
  do {
    before = root(id);
    grow((*this)[id].elements, element);
  } while (root(id) != before);
  if ((*this)[id].elements.updates != updates || element.contains(Kind::List)) escapeIfRecursive(id);
  return elements(id);
}

bool Flow::reaches(const Type& type, ClassId target, std::set<ClassId>& seen) {
  if (type.has(Kind::List) && !(*this)[type.list].escaped) {
    if (root(type.list) == target) return true;
    if (seen.insert(root(type.list)).second && reaches((*this)[type.list].elements.type, target, seen))
      return true;
  }
  for (const Kind kind : type.kinds& kAggregates)
    for (const Type& item : type.aggregate(kind).items())
      if (reaches(item, target, seen)) return true;
  return false;
}

// Native memory is only reference counted, so anything that could form a cycle is left to CPython's
// collector.
void Flow::escapeIfRecursive(ClassId id) {
  std::set<ClassId> seen;
  if (reaches((*this)[id].elements.type, root(id), seen)) escape(id, "can hold lists like itself");
}

bool Flow::holds(const Type& type, Kinds kinds) {
  if (type.has(kinds) && !type.constant) return true;
  if (type.has(Kind::List) &&
      (escaped(type.list) ? kinds.any(Kind::Object) : holds(elements(type.list), kinds)))
    return true;
  for (const Kind kind : type.kinds& kAggregates)
    if (std::ranges::any_of(type.aggregate(kind).items(),
                            [&](const Type& item) { return holds(item, kinds); }))
      return true;
  return false;
}

} // namespace hasten::specialize
