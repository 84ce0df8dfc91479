#include "lower/lowerer.h"

#include <algorithm>

namespace hasten::lower {
namespace {

bool isMapping(Node keyword) { return keyword.name("arg").empty(); }

bool unpacks(const Nodes& arguments, const Nodes& keywords) {
  return hasStarred(arguments) || std::ranges::any_of(keywords, isMapping);
}

} // namespace

ValueId Lowerer::callExpression(Node expression) {
  Node callee = expression["func"];
  Nodes arguments = expression.list("args");
  Nodes keywords = expression.list("keywords");
  ValueId callable;
  ValueId self;
  if (callee.is(Kind::Attribute) && !unpacks(arguments, keywords)) {
    Place method = place(callee);
    auto here = at(method.span);
    ValueList found = emitAll(Op::GetMethod, method.operands);
    callable = found[0];
    self = found[1];
  } else if (callee.is(Kind::Name) && callee.name("id") == "super" && !hasStarred(arguments)) {
    {
      auto atName = at(callee);
      callable = load("super");
    }
    if (arguments.empty() && keywords.empty()) return implicitSuper(callable);
  } else {
    callable = value(callee);
  }
  auto here = at(callSpan(expression));
  if (!self) self = none();
  if (arguments.size() == 1 && keywords.empty() && arguments[0].is(Kind::GeneratorExp))
    return callOnGenerator(callable, self, arguments[0]);
  return callWith(callable, self, {}, arguments, keywords);
}

/// What CPython compiles as a method call is marked from the method's name on.
Span Lowerer::callSpan(Node expression) {
  Node callee = expression["func"];
  Nodes arguments = expression.list("args");
  Nodes keywords = expression.list("keywords");
  size_t stacked = arguments.size() + keywords.size() + (keywords.empty() ? 0 : 1);
  if (!callee.is(Kind::Attribute) || unpacks(arguments, keywords) || stacked >= kMaxStackedItems)
    return expression.span();
  Node receiver = callee["value"];
  bool isImported =
      receiver.is(Kind::Name) && surroundings_.scopes.importedGlobals.contains(receiver.name("id"));
  return isImported ? expression.span() : startingAtName(expression.span(), callee);
}

ValueId Lowerer::callWith(ValueId callable, ValueId self, const ValueList& leading, const Nodes& arguments,
                          const Nodes& keywords) {
  if (unpacks(arguments, keywords)) {
    ValueId positional;
    if (leading.empty()) {
      bool isOneIterable = arguments.size() == 1 && arguments[0].is(Kind::Starred);
      positional = isOneIterable ? value(arguments[0]["value"]) : spread(arguments);
    } else {
      positional = emit(Op::MakeList, leading);
      emit(Op::ListExtend, {positional, listOf(arguments)});
    }
    return emit(Op::CallUnpacked, {callable, positional, keywordDict(callable, keywords)});
  }
  std::vector<std::string> names;
  for (Node keyword : keywords) names.push_back(keyword.name("arg"));
  ValueList operands{callable, self, names.empty() ? none() : stringTuple(names)};
  operands.append(leading);
  operands.append(values(arguments));
  for (Node keyword : keywords) operands.push_back(value(keyword["value"]));
  return emit(Op::Call, operands);
}

/// Unlike a display, it makes no list of tuples, which would mix the types of their items.
ValueId Lowerer::spread(const Nodes& arguments) {
  if (holdsTooMany(arguments)) return tupleOf(arguments);
  const auto isStarred = [](Node argument) { return argument.is(Kind::Starred); };
  auto next = arguments.begin();
  const auto plainRun = [&] {
    const auto first = std::exchange(next, std::find_if(next, arguments.end(), isStarred));
    return emit(Op::MakeTuple, values({first, next}));
  };
  ValueId all = plainRun();
  while (next != arguments.end()) {
    const ValueId more = isStarred(*next) ? value((*next++)["value"]) : plainRun();
    all = emit(Op::Hook, {all, more}, constants_.string("*.__spread__").index);
  }
  return all;
}

ValueId Lowerer::keywordDict(ValueId callable, const Nodes& keywords) {
  if (keywords.empty()) return none();
  if (keywords.size() == 1 && isMapping(keywords[0]))
    return emit(Op::KeywordsOf, {value(keywords[0]["value"]), callable});
  auto next = keywords.begin();
  auto namedRun = [&] {
    ValueList pairs;
    for (; next != keywords.end() && !isMapping(*next); ++next)
      pairs.append({string(next->name("arg")), value((*next)["value"])});
    return emit(Op::MakeNamespace, pairs);
  };
  ValueId result = namedRun();
  while (next != keywords.end())
    emit(Op::MergeKeywords, {result, isMapping(*next) ? value((*next++)["value"]) : namedRun(), callable});
  return result;
}

/// `super()` finds its arguments in the frame. They can be spelled out only where it would succeed.
ValueId Lowerer::implicitSuper(ValueId callable) {
  const syntax::Exposures& exposures = surroundings_.exposures;
  bool isGenuine = !localNamed("super") && !surroundings_.scopes.globalLines.contains("super") &&
                   !exposures.everything && std::ranges::none_of(exposures.rebound, [](const auto& names) {
                     return names.second.contains("super");
                   });
  const Scope* frame = kPythonVersion >= 312 ? &scope_->host() : scope_;
  const Scope* owner = scope_->owner("__class__");
  bool isInMethod = frame == &root_ && owner && owner->kind == Scope::Kind::Class;
  auto hasReceiver = [&] {
    Node arguments = root_.node["args"];
    return (!arguments.list("posonlyargs").empty() || !arguments.list("args").empty()) &&
           !root_.deleted.contains(function_.locals.front().name);
  };
  if (!isGenuine || !isInMethod || !hasReceiver())
    throw Refusal{RemarkKind::InspectsFrames, span_, "super()"};
  return call(callable, {load("__class__"), emitOn(LocalId(0), Op::LoadLocal)});
}

} // namespace hasten::lower
