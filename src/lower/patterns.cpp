// `match`. A pattern goes on in the current block when it matches, and to `mismatch` when it does not.
#include "lower/lowerer.h"

#include <algorithm>

namespace hasten::lower {
namespace {

bool isWildcard(Node pattern) {
  return pattern.is(Kind::MatchAs, Kind::MatchStar) && pattern.name("name").empty();
}

} // namespace

void Lowerer::matchStatement(Node node) {
  ValueId subject = value(node["subject"]);
  BlockId done = newBlock();
  for (Node alternative : node.list("cases")) {
    auto here = at(alternative["pattern"]);
    BlockId next = newBlock();
    Captures captures;
    pattern(alternative["pattern"], subject, next, captures);
    for (const auto& [name, captured] : captures) store(name, captured);
    if (Node guard = alternative["guard"]) requireCondition(guard, next);
    statements(alternative.list("body"));
    jump(done);
    continueIn(next);
  }
  fallInto(done);
}

void Lowerer::pattern(Node node, ValueId subject, BlockId mismatch, Captures& captures) {
  auto nested = deeper();
  auto here = at(node);
  switch (node.kind()) {
  case Kind::MatchValue:
    return require(asBool(emitOperator(Op::Compare, ir::Operator::Equal, {subject, value(node["value"])})),
                   mismatch);
  case Kind::MatchSingleton: return require(emit(Op::Is, {subject, constant(node.value("value"))}), mismatch);
  case Kind::MatchSequence: return sequencePattern(node, subject, mismatch, captures);
  case Kind::MatchMapping: return mappingPattern(node, subject, mismatch, captures);
  case Kind::MatchClass: return classPattern(node, subject, mismatch, captures);
  case Kind::MatchOr: return alternatives(node, subject, mismatch, captures);
  default:
    if (node.is(Kind::MatchAs) && node["pattern"]) pattern(node["pattern"], subject, mismatch, captures);
    if (!isWildcard(node)) captures.emplace_back(node.name("name"), subject);
  }
}

void Lowerer::subpatterns(const Nodes& patterns, ValueId items, BlockId mismatch, Captures& captures) {
  if (patterns.empty()) return;
  ValueList parts = unpack(items, patterns);
  for (size_t i = 0; i < patterns.size(); ++i) pattern(patterns[i], parts[i], mismatch, captures);
}

void Lowerer::requireLength(ValueId subject, ir::Operator relation, size_t length, BlockId mismatch) {
  if (relation == ir::Operator::GreaterEqual && length == 0) return;
  require(asBool(emitOperator(Op::Compare, relation, {emit(Op::Length, {subject}), integer(length)})),
          mismatch);
}

void Lowerer::sequencePattern(Node node, ValueId subject, BlockId mismatch, Captures& captures) {
  Nodes patterns = node.list("patterns");
  size_t count = patterns.size();
  size_t star = std::ranges::find(patterns, Kind::MatchStar, &Node::kind) - patterns.begin();
  bool hasStar = star < count;
  require(emit(Op::IsSequence, {subject}), mismatch);
  requireLength(subject, hasStar ? ir::Operator::GreaterEqual : ir::Operator::Equal, count - hasStar,
                mismatch);
  if (std::ranges::all_of(patterns, isWildcard)) return;
  if (!hasStar || !isWildcard(patterns[star])) return subpatterns(patterns, subject, mismatch, captures);

  // Around `*_` the items are fetched one by one, and never by a negative index.
  for (size_t i = 0; i < count; ++i) {
    if (isWildcard(patterns[i])) continue;
    ValueId index = i < star ? integer(i)
                             : emitOperator(Op::Binary, ir::Operator::Subtract,
                                            {emit(Op::Length, {subject}), integer(count - i)});
    pattern(patterns[i], emit(Op::GetItem, {subject, index}), mismatch, captures);
  }
}

void Lowerer::mappingPattern(Node node, ValueId subject, BlockId mismatch, Captures& captures) {
  Nodes patterns = node.list("patterns");
  std::string restName = node.name("rest");
  require(emit(Op::IsMapping, {subject}), mismatch);
  if (patterns.empty() && restName.empty()) return;
  requireLength(subject, ir::Operator::GreaterEqual, patterns.size(), mismatch);
  ValueList keys = values(node.list("keys"));
  ValueId found = emit(Op::MatchKeys, {subject, emit(Op::MakeTuple, keys)});
  require(emit(Op::Is, {found, none()}), mismatch, false);
  subpatterns(patterns, found, mismatch, captures);
  if (restName.empty()) return;
  ValueId rest = emit(Op::MakeDict);
  emit(Op::DictUpdate, {rest, subject});
  for (ValueId key : keys) emit(Op::DeleteItem, {rest, key});
  captures.emplace_back(restName, rest);
}

void Lowerer::classPattern(Node node, ValueId subject, BlockId mismatch, Captures& captures) {
  Nodes patterns = node.list("patterns");
  ValueId cls = value(node["cls"]);
  require(emit(Op::MayMatchClass, {subject, cls}), mismatch);
  ValueId found = emit(Op::MatchClass, {subject, cls, stringTuple(node.value("kwd_attrs").texts())},
                       static_cast<int64_t>(patterns.size()));
  require(emit(Op::Is, {found, none()}), mismatch, false);
  for (Node named : node.list("kwd_patterns")) patterns.push_back(named);
  subpatterns(patterns, found, mismatch, captures);
}

void Lowerer::alternatives(Node node, ValueId subject, BlockId mismatch, Captures& captures) {
  // Every alternative binds the same names; the first decides their order.
  std::vector<std::string> names;
  std::map<std::string, LocalId> carriers;
  BlockId matched = newBlock();
  for (Node alternative : node.list("patterns")) {
    BlockId next = newBlock();
    Captures own;
    pattern(alternative, subject, next, own);
    for (const auto& [name, captured] : own) {
      if (!carriers.contains(name)) carriers[names.emplace_back(name)] = temporary();
      emitOn(carriers[name], Op::StoreLocal, {captured});
    }
    jump(matched);
    continueIn(next);
  }
  jump(mismatch);
  continueIn(matched);
  for (const std::string& name : names) captures.emplace_back(name, emitOn(carriers[name], Op::LoadLocal));
}

} // namespace hasten::lower
