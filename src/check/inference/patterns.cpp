// `match` statements.
#include "check/inference/walker.h"

#include <algorithm>

namespace hasten::check::inference {

void Walker::capture(Node pattern, TypeRef type) {
  const auto bound = module_.bound.find(pattern);
  if (bound == module_.bound.end()) return;
  if (isRecording()) facts_.types[pattern] = type;
  bound->second->assigned[pattern] = type;
  bindDefinition(pattern, type);
}

void Walker::matchStatement(Node node) {
  const Node subject = node["subject"];
  TypeRef whole = evaluate(subject);
  TypeRef left = whole;
  Flow joined = Flow::ended();
  for (Node arm : node.list("cases")) {
    Flow unmatched = flow_;
    const Node test = arm["pattern"];
    const Split split = pattern(test, left);
    narrowIn(flow_, subject, whole, split.passing);
    // The items of a tuple that is written out, and the owner of a tag, are narrowed in ways not followed
    // here.
    for (Node part : subject.is(Kind::Tuple)                        ? subject.list("elts")
                     : subject.is(Kind::Attribute, Kind::Subscript) ? Nodes{subject["value"]}
                                                                    : Nodes())
      if (TypeRef type = recorded(part); subject.is(Kind::Tuple) || type->is(TypeKind::Union))
        narrowIn(flow_, part, type, types_.unknown);
    if (const Node guard = arm["guard"]) {
      Branches branches = condition(guard);
      flow_ = std::move(branches.whenTrue);
      merge(unmatched, branches.whenFalse);
    } else {
      left = split.failing;
      narrowIn(unmatched, subject, whole, left);
      if (test.is(Kind::MatchAs) && !test["pattern"]) unmatched.weaken(Flow::State::Ended);
    }
    block(arm.list("body"));
    merge(joined, flow_);
    flow_ = std::move(unmatched);
  }
  // Only where the values are listed is it sure that some are left.
  const bool areListed = std::ranges::all_of(left->members(), [](TypeRef each) {
    return each->is(TypeKind::Literal, TypeKind::None) || each->isOf("builtins.int") ||
           each->isOf("builtins.str");
  });
  if (!areListed && declaredResult_ && joined.state == Flow::State::Ended)
    flow_.weaken(Flow::State::Impossible);
  merge(flow_, joined);
}

Walker::Split Walker::sequencePattern(Node node, TypeRef subject) {
  const Nodes items = node.list("patterns");
  const size_t star = std::ranges::find(items, Kind::MatchStar, &Node::kind) - items.begin();
  std::vector<Types> columns(items.size());
  const Class* sequence = types_.findClass("typing.Sequence");
  TypeRef passing = types_.map(subject, [&](TypeRef each) -> TypeRef {
    TypeRef fixed = types_.asTuple(each);
    if (fixed && star == items.size()) {
      if (fixed->arguments.size() != items.size()) return nullptr;
      for (size_t i = 0; i < items.size(); ++i) columns[i].push_back(fixed->arguments[i]);
      return each;
    }
    const bool isSequence = each->cls && each->cls->derivesFrom(*sequence);
    if (each->is(TypeKind::None) || (each->cls && each->cls->scope->module->name == "builtins" &&
                                     !isOneOf(each->cls->name, "list tuple range memoryview object")))
      return nullptr;
    for (Types& column : columns)
      column.push_back(isSequence ? types_.loosen(types_.itemsOfAny(each)) : types_.unknown);
    return isSequence ? each : types_.unknown;
  });
  for (size_t i = 0; i < items.size(); ++i) {
    if (i == star)
      capture(items[i], container("builtins.list", {columns[i]}));
    else
      pattern(items[i], types_.unite(columns[i], true));
  }
  return {passing, subject->is(TypeKind::Union) ? types_.loosen(subject) : subject};
}

Walker::Split Walker::classPattern(Node node, TypeRef subject) {
  Split split = byClasses(subject, evaluate(node["cls"]));
  const Nodes positional = node.list("patterns");
  Nodes patterns = positional;
  std::ranges::copy(node.list("kwd_patterns"), std::back_inserter(patterns));
  std::vector<std::string> names(positional.size());
  std::ranges::move(node.value("kwd_attrs").texts(), std::back_inserter(names));
  const Class* cls = split.passing->cls;
  if (cls && !Analyzer::findMember(*cls, "__match_args__")) {
    std::vector<Field> fields = types_.fieldsOf(*cls);
    std::erase_if(fields, [](const Field& field) { return field.isKeywordOnly || !field.isInitialized; });
    for (size_t i = 0; i < std::min(fields.size(), positional.size()); ++i) names[i] = fields[i].symbol->name;
  }
  for (size_t i = 0; i < patterns.size(); ++i) {
    // `int(n)` captures the subject itself.
    const bool isWhole = i < positional.size() && cls && cls->scope->module->name == "builtins";
    TypeRef part = isWhole                    ? split.passing
                   : cls && !names[i].empty() ? types_.member(split.passing, names[i]).type
                                              : nullptr;
    if (!pattern(patterns[i], part ? part : types_.unknown).failing->is(TypeKind::Never))
      split.failing = subject->is(TypeKind::Union) ? types_.loosen(subject) : subject;
  }
  return split;
}

Walker::Split Walker::pattern(Node node, TypeRef subject) {
  const Analyzer::Nesting nesting(types_.depth);
  isLost_ |= nesting.exceeds();
  if (isLost_) return {subject, subject};
  switch (node.kind()) {
  case Kind::MatchValue: return byValue(subject, evaluate(node["value"]), false);
  case Kind::MatchSingleton: {
    const syntax::Object value = node.value("value");
    if (value.get() == Py_None) return byValue(subject, types_.none, true);
    return byValue(
        subject,
        types_.literal(*types_.named("builtins.bool")->cls, value.isTrue() ? "True" : "False", false), true);
  }
  case Kind::MatchAs: {
    const Split split = node["pattern"] ? pattern(node["pattern"], subject) : Split{subject, types_.never};
    capture(node, split.passing);
    return split;
  }
  case Kind::MatchOr: {
    Split split{types_.never, subject};
    const Flow before = flow_;
    Flow joined = Flow::ended();
    for (Node choice : node.list("patterns")) {
      flow_ = before;
      const Split next = pattern(choice, split.failing);
      split = {types_.unite({split.passing, next.passing}), next.failing};
      merge(joined, flow_);
    }
    flow_ = std::move(joined);
    return split;
  }
  case Kind::MatchSequence: return sequencePattern(node, subject);
  case Kind::MatchClass: return classPattern(node, subject);
  default: {
    TypeRef mapping = subject->isOf("builtins.dict") ? subject : nullptr;
    for (Node key : node.list("keys")) evaluate(key);
    for (Node value : node.list("patterns")) pattern(value, mapping ? mapping->arguments[1] : types_.unknown);
    capture(node, mapping ? mapping : types_.named("builtins.dict"));
    return {mapping ? mapping : types_.unknown,
            subject->is(TypeKind::Union) ? types_.loosen(subject) : subject};
  }
  }
}

} // namespace hasten::check::inference
