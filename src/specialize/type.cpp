#include "specialize/type.h"

#include "support/fault.h"

#include <algorithm>
#include <llvm/ADT/Hashing.h>
#include <mutex>
#include <ranges>
#include <unordered_set>

namespace hasten::specialize {
namespace {

using ir::Range;
using ir::Rep;

constexpr std::array<std::string_view, Kinds::all().count()> kKindNames = {
    "nothing", "none",   "bool", "int",       "float", "char", "str",    "bytes",  "object",  "known",
    "tuple",   "record", "list", "bytearray", "dict",  "set",  "handle", "struct", "closure", "generator"};

constexpr size_t kMostChoices = 64;
/// A choice holds its `what` above this many bits of its `id`.
constexpr unsigned kIdBits = 28;

void appendParts(const Type& type, bool mayBeAbsent, llvm::SmallVectorImpl<ir::Value>& parts) {
  if (type.isUnion()) parts.push_back({Rep::Int, {0, kKindNames.size() - 1}});
  mayBeAbsent |= type.isUnion();
  for (const Kind kind : type.kinds) {
    switch (type.flattened().any(kind) ? Kind::Tuple : kind) {
    case Kind::Nothing:
    case Kind::None: break;
    case Kind::Bool: parts.push_back({Rep::Bool}); break;
    case Kind::Int:
      parts.push_back({Rep::Int, mayBeAbsent ? type.ints.join(Range::only(0)) : type.ints});
      break;
    case Kind::Float: parts.push_back({Rep::F64}); break;
    case Kind::Char: parts.push_back({Rep::Int, kCodePoints}); break;
    case Kind::Str:
    case Kind::Bytes:
    case Kind::Object:
    case Kind::Known: parts.push_back({Rep::Object}); break;
    case Kind::Tuple:
    case Kind::Record:
      for (const Type& item : type.aggregate(kind).items()) appendParts(item, mayBeAbsent, parts);
      break;
    case Kind::List:
    case Kind::ByteArray:
    case Kind::Dict:
    case Kind::Set:
    case Kind::Handle:
    case Kind::Struct:
    case Kind::Closure:
    case Kind::Generator: parts.push_back({Rep::Native}); break;
    }
  }
}

size_t memberPartCount(const Type& type, Kind kind) {
  if (kind == Kind::Nothing || kind == Kind::None) return 0;
  if (!type.flattened().any(kind)) return 1;
  size_t count = 0;
  for (const Type& item : type.aggregate(kind).items()) count += partCount(item);
  return count;
}

struct ItemsHash {
  size_t operator()(const std::vector<Type>& items) const {
    llvm::SmallVector<uint64_t, 32> words;
    for (const Type& item : items) {
      words.push_back(item.kinds.bits() | uint64_t{item.constant.index} << 32);
      words.push_back(item.known.id | uint64_t{item.data.index} << 32);
      for (const ir::Wide bound : {item.ints.low, item.ints.high})
        words.push_back(static_cast<uint64_t>(bound));
      for (const Kind kind : item.kinds& kNatives) words.push_back(item.native(kind).index);
      for (const Kind kind : item.flattened())
        words.push_back(reinterpret_cast<uintptr_t>(item.aggregate(kind).shared) +
                        item.aggregate(kind).origin.index);
    }
    return llvm::hash_combine_range(words);
  }
};

} // namespace

std::string_view nameOf(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }

Kinds kindsNamed(std::string_view names) {
  Kinds kinds;
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(' '));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    const auto* found = std::ranges::find(kKindNames, name);
    HASTEN_ASSERT(found != kKindNames.end(), "the prelude names an unknown kind: " + std::string(name));
    kinds = kinds | static_cast<Kind>(found - kKindNames.begin());
  }
  return kinds;
}

std::optional<Known> Known::either(const Known& a, const Known& b) {
  IdSet choices;
  for (const Known& known : {a, b}) {
    if (!known || known.what == What::Module || known.trust != Trust::Certain) return std::nullopt;
    const uint32_t packed = (static_cast<uint32_t>(known.what) << kIdBits) | known.id;
    choices = choices | (known.what == What::Several ? known.choices : IdSet::of({packed}));
  }
  if (choices.size() > kMostChoices) return std::nullopt;
  return Known{.what = What::Several, .choices = choices};
}

std::vector<Known> Known::each() const {
  if (what != What::Several) return {*this};
  std::vector<Known> all;
  for (const uint32_t packed : choices)
    all.push_back({.what = static_cast<What>(packed >> kIdBits), .id = packed & ((1U << kIdBits) - 1)});
  return all;
}

Aggregate Aggregate::of(std::vector<Type> items, ClassId origin, ir::ConstantId name) {
  static std::mutex mutex;
  static std::unordered_set<std::vector<Type>, ItemsHash> all;
  const std::scoped_lock lock(mutex);
  return {origin, name, &*all.insert(std::move(items)).first};
}

Type Type::of(Kinds kinds) {
  return {.kinds = kinds, .ints = kinds.any(Kind::Int) ? Range::all() : Range::none()};
}

Type Type::ofInts(Range range) { return range.empty() ? Type{} : Type{.kinds = Kind::Int, .ints = range}; }

Type Type::ofKnown(Known known) {
  return {.kinds = known.trust == Known::Trust::Certain ? Kind::Known : Kind::Object, .known = known};
}

Type Type::ofNative(Kind kind, ClassId id) {
  Type type = of(kind);
  type.native(kind) = id;
  return type;
}

Type Type::ofAggregate(Kind kind, Aggregate aggregate) {
  Type type = of(kind);
  type.aggregate(kind) = aggregate;
  return type;
}

Type Type::only(Kinds keep) const {
  if (kinds.within(keep)) return *this;
  Type result{.kinds = kinds & keep};
  if (result.has({Kind::Known, Kind::Object})) result.known = known;
  if (result.has(Kind::Object))
    result.data = data, result.buffer = buffer, result.takesRecords = takesRecords;
  if (result.has(Kind::Int)) result.ints = ints;
  for (const Kind kind : result.kinds& kClassed) result.classes(kind) = classes(kind);
  result.notNegative = notNegative && result.has(Kind::Float);
  for (const Kind kind : result.kinds& kNatives) result.native(kind) = native(kind);
  for (const Kind kind : result.kinds& flattened()) result.aggregate(kind) = aggregate(kind);
  return result;
}

bool Type::contains(Kinds some) const {
  if (has(some)) return true;
  for (const Kind kind : kinds& kAggregates)
    for (const Type& item : aggregate(kind).items())
      if (item.contains(some)) return true;
  return false;
}

unsigned Type::depth(Kinds aggregates) const {
  unsigned deepest = 0;
  for (const Kind kind : kinds& aggregates)
    for (const Type& item : aggregate(kind).items()) deepest = std::max(deepest, item.depth(aggregates) + 1);
  return deepest;
}

llvm::SmallVector<ir::Value, 4> partsOf(const Type& type) {
  llvm::SmallVector<ir::Value, 4> parts;
  appendParts(type, false, parts);
  return parts;
}

size_t partCount(const Type& type) {
  size_t count = type.isUnion() ? 1 : 0;
  for (const Kind kind : type.kinds) count += memberPartCount(type, kind);
  return count;
}

std::pair<size_t, size_t> memberParts(const Type& type, Kind kind) {
  size_t start = type.isUnion() ? 1 : 0;
  for (const Kind earlier : type.kinds)
    if (earlier < kind) start += memberPartCount(type, earlier);
  return {start, memberPartCount(type, kind)};
}

ir::Storage storageFor(const ir::Value& part) {
  using ir::Storage;
  if (part.rep == Rep::Bool) return Storage::Bool;
  if (part.rep == Rep::F64) return Storage::F64;
  if (part.rep == Rep::Object) return Storage::Object;
  if (part.rep == Rep::Native) return Storage::Native;
  if (part.range.within(Range::unsignedBits(8))) return Storage::U8;
  if (part.range.within(Range::signedBits(32))) return Storage::I32;
  if (part.range.within(Range::i64())) return Storage::I64;
  return part.range.within(Range::unsignedBits(64)) ? Storage::U64 : Storage::Tagged;
}

Val Val::member(Kind kind) const {
  HASTEN_ASSERT(type.has(kind), "expected a value of kind " + std::string(nameOf(kind)));
  const auto [start, count] = memberParts(type, kind);
  return {type.only(kind), ir::ValueList(llvm::ArrayRef<ir::ValueId>(parts).slice(start, count))};
}

std::vector<Val> Val::items() const {
  HASTEN_ASSERT(!type.isUnion() && !type.flattened().empty(), "expected a tuple or record");
  std::vector<Val> items;
  items.reserve(type.aggregate(type.kind()).items().size());
  llvm::ArrayRef<ir::ValueId> rest = parts;
  for (const Type& item : type.aggregate(type.kind()).items()) {
    items.push_back({item, ir::ValueList(rest.take_front(partCount(item)))});
    rest = rest.drop_front(items.back().parts.size());
  }
  return items;
}

Val Val::ofItems(llvm::ArrayRef<Val> items, Kind kind, ClassId origin, ir::ConstantId name) {
  std::vector<Type> types;
  types.reserve(items.size());
  ir::ValueList parts;
  for (const Val& item : items) {
    types.push_back(item.type);
    parts.append(item.parts);
  }
  return {Type::ofAggregate(kind, Aggregate::of(std::move(types), origin, name)), std::move(parts)};
}

} // namespace hasten::specialize
