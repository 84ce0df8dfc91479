// What a condition says of the variables in it.
#include "check/inference/walker.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

/// No class derives from it and from another builtin one, so `isinstance` can tell them apart for sure.
bool hasOwnLayout(const Class& cls) {
  return cls.isFinal || (cls.scope->module->name == "builtins" &&
                         !cls.derivesFrom("builtins.BaseException") && cls.name != "object");
}

bool isSingleton(TypeRef type) {
  return type->is(TypeKind::None) ||
         (type->is(TypeKind::Literal) && (type->cls->isEnum || type->isOf("builtins.bool")));
}

bool isPlainTest(Node node) {
  return node.is(Kind::Compare, Kind::BoolOp) || (node.is(Kind::Call) && lastName(node) == "isinstance");
}

} // namespace

const Reference* Walker::referenceOf(Node node) {
  const Analyzer::Nesting nesting(types_.depth);
  if (node.is(Kind::NamedExpr)) node = node["target"];
  if (node.is(Kind::Name)) {
    const Symbol* symbol = types_.lookUp(*scope_, node.name("id"));
    return symbol ? types_.references.of(*symbol) : nullptr;
  }
  if (!node.is(Kind::Attribute, Kind::Subscript) || nesting.exceeds()) return nullptr;
  const Reference* base = referenceOf(node["value"]);
  if (!base) return nullptr;
  if (node.is(Kind::Attribute)) return types_.references.of(*base, node.name("attr"));
  const Node key = node["slice"];
  if (const auto number = integerValue(key))
    return types_.references.of(*base, "[" + std::to_string(*number));
  if (key.isString()) return types_.references.of(*base, "['" + *stringValue(key));
  return key.is(Kind::Name, Kind::Attribute) && !spell(key).empty()
             ? types_.references.of(*base, "[=" + spell(key))
             : nullptr;
}

void Walker::narrowIn(Flow& flow, Node subject, TypeRef before, TypeRef after) {
  if (after == before) return;
  if (after->is(TypeKind::Never)) flow.weaken(Flow::State::Impossible);
  const Reference* reference = referenceOf(subject);
  if (!reference) return;
  // `if self.cache is None: self.load()` is expected to set it.
  const bool isLoadedLazily =
      after->is(TypeKind::None) && before->isLoose && (reference->base || reference->symbol->isShared);
  if (!isLoadedLazily) flow.narrow(reference, after);
}

void Walker::narrow(Node subject, TypeRef type, Split split, Branches& branches) {
  narrowIn(branches.whenTrue, subject, type, split.passing);
  narrowIn(branches.whenFalse, subject, type, split.failing);
  if (subject.is(Kind::NamedExpr)) narrow(subject["value"], type, split, branches);
}

Walker::Split Walker::byTruth(TypeRef type) {
  const auto truthOf = [&](TypeRef each) -> std::optional<bool> {
    if (each->is(TypeKind::None)) return false;
    if (each->is(TypeKind::Tuple) && !each->arguments.empty()) return true;
    if (each->is(TypeKind::Literal) && !each->isLoose && !each->cls->isEnum)
      return !each->text.empty() && !(each->isOf("builtins.int") && each->text == "0") &&
             !(each->isOf("builtins.bool") && each->text == "False");
    if (each->is(TypeKind::Function, TypeKind::Overloads, TypeKind::Module)) return true;
    if (!each->is(TypeKind::Instance) || each->cls->hasUnknownBase || each->cls->isProtocol ||
        each->isOf("builtins.object"))
      return std::nullopt;
    const bool decides = Analyzer::findMember(*each->cls, "__len__") ||
                         (Analyzer::findMember(*each->cls, "__bool__") && !each->isOf("re.Match"));
    return decides ? std::nullopt : std::optional(true);
  };
  const auto keep = [&](bool truth) {
    return types_.map(type, [&](TypeRef each) -> TypeRef {
      if (type != each && each->is(TypeKind::Instance) && each->isOf("builtins.bool"))
        return types_.literal(*each->cls, truth ? "True" : "False", false);
      return truthOf(each) == !truth ? nullptr : each;
    });
  };
  return {keep(true), keep(false)};
}

Walker::Split Walker::byValue(TypeRef type, TypeRef value, bool isIdentity) {
  if (type->isDynamic() || type->is(TypeKind::Never)) return {type, type};
  if (!value->is(TypeKind::None, TypeKind::Literal)) {
    // It equals something that is not None.
    const bool excludesNone = !hasNone(value) && !value->isOf("builtins.object") && !type->is(TypeKind::None);
    TypeRef passing = excludesNone ? types_.withoutNone(type) : type;
    if (isIdentity && value->is(TypeKind::Class))
      return {value, types_.map(type, [&](TypeRef each) {
                return each->plain == value->plain && type != each ? nullptr : each;
              })};
    if (isIdentity && value->is(TypeKind::Instance) && type->is(TypeKind::Union)) {
      // A sentinel is the only value of its class.
      TypeRef others =
          types_.map(type, [&](TypeRef each) { return each->plain == value->plain ? nullptr : each; });
      if (others != type)
        return {value, value->isOf("builtins.object") || !hasOwnLayout(*value->cls) || value->cls->isFinal
                           ? types_.loosen(type)
                           : type};
    }
    return {passing, type};
  }
  const bool isOnly = isSingleton(value);
  Types passing, failing;
  for (TypeRef whole : type->members()) {
    const bool isExpanded = isOnly && whole->cls && whole->cls == value->cls;
    for (TypeRef each : isExpanded ? types_.expandValues(whole)->members() : Types{whole}) {
      const bool isOneValue =
          each->is(TypeKind::None) || (each->is(TypeKind::Literal) && (!each->isLoose || isOnly));
      if (isOneValue) {
        const bool isLike = each->is(TypeKind::Literal) && value->is(TypeKind::Literal) &&
                            each->cls != value->cls && !isIdentity &&
                            (each->cls->isEnum || value->cls->isEnum);
        const bool isSame = each->kind == value->kind && each->cls == value->cls && each->text == value->text;
        if (isSame || isLike) passing.push_back(each);
        if (!isSame) failing.push_back(each);
        continue;
      }
      failing.push_back(each);
      if (each->isDynamic() || each->is(TypeKind::Variable))
        passing.push_back(each);
      else if (value->is(TypeKind::None) || isIdentity)
        passing.push_back(types_.isAssignable(value, each) ? value : types_.never);
      else if (each->cls == value->cls && each->markers.empty())
        passing.push_back(types_.intern({.kind = TypeKind::Instance, .isLoose = true, .cls = each->cls}));
      else
        passing.push_back(each);
    }
  }
  return {types_.unite(passing, type->isLoose), types_.unite(failing, type->isLoose)};
}

Walker::Split Walker::byInstance(TypeRef type, TypeRef instance) {
  if (type->is(TypeKind::Never)) return {type, type};
  if (instance->is(TypeKind::None))
    return type->isDynamic() ? Split{instance, type} : byValue(type, instance, true);
  if (!instance->cls) return {instance->is(TypeKind::Variable) ? instance : types_.unknown, type};
  const Class& cls = *instance->cls;
  Types passing, failing;
  bool mayBeBoth = false;
  for (TypeRef each : type->members()) {
    TypeRef seen = each->is(TypeKind::Variable) ? nullptr : types_.asInstance(each);
    const bool isRecord = seen && seen->cls->isTypedDict && isOneOf(cls.name, "dict MutableMapping");
    if (seen && (seen->cls->derivesFrom(cls) || isRecord ||
                 (cls.isProtocol && types_.missingMember(each, cls).empty() && !seen->cls->hasUnknownBase &&
                  !seen->cls->isOpen && !each->is(TypeKind::Function)))) {
      passing.push_back(each);
      // A `float` may well be an int.
      if (type == each && each->isOf("builtins.float") && &cls == seen->cls && !each->isLoose)
        failing.push_back(types_.unknown);
      continue;
    }
    failing.push_back(each);
    if (each->isDynamic())
      passing.push_back(instance);
    else if (!seen || seen->cls->hasUnknownBase || cls.hasUnknownBase)
      passing.push_back(each->is(TypeKind::None) ? types_.never : types_.unknown);
    else if (each->is(TypeKind::None, TypeKind::Literal))
      continue;
    else if (cls.derivesFrom(*seen->cls))
      passing.push_back(
          instance->is(TypeKind::Tuple) || !instance->hasUnknown ? instance : types_.asSubclass(seen, cls));
    else if (types_.isAssignable(instance, each) && !each->is(TypeKind::Class))
      passing.push_back(
          seen->cls->isProtocol || !each->is(TypeKind::Instance) || type == each ? instance : types_.never);
    else
      mayBeBoth |=
          !(hasOwnLayout(cls) && hasOwnLayout(*seen->cls)) || each->is(TypeKind::Function, TypeKind::Class);
  }
  // A member that is of the class is more likely meant than one that could be.
  const bool isMixed =
      std::ranges::any_of(passing, [&](TypeRef each) { return !std::ranges::count(type->members(), each); });
  if (cls.fullName == "builtins.type")
    std::ranges::replace(passing, instance, types_.classOf(types_.unknown));
  TypeRef passed = types_.unite(passing, type->isLoose || isMixed);
  // A subclass of both would have the members of both.
  return {passed->is(TypeKind::Never) && mayBeBoth ? types_.unknown : passed,
          types_.unite(failing, type->isLoose)};
}

Walker::Split Walker::byClasses(TypeRef type, TypeRef classes) {
  if (classes->is(TypeKind::Class)) {
    TypeRef made = classes->arguments[0];
    return byInstance(type, made->isOf("types.NoneType") ? types_.none : made);
  }
  if (classes->is(TypeKind::Tuple, TypeKind::Union)) {
    Split split{types_.never, type};
    for (TypeRef each : classes->arguments) {
      const Split next = byClasses(type->isDynamic() ? type : split.failing, each);
      split = {types_.unite({split.passing, next.passing}), next.failing};
    }
    return split;
  }
  // Nobody can tell what is left, so it must not be held against the program.
  return {types_.unknown, type->is(TypeKind::Union) ? types_.loosen(type) : type};
}

void Walker::narrowByValue(Node subject, TypeRef type, Kind op, TypeRef other, Branches& branches) {
  const bool isIdentity = op == Kind::Is;
  narrow(subject, type, byValue(type, other, isIdentity), branches);
  // A tag tells the members of a union apart.
  if (subject.is(Kind::Attribute, Kind::Subscript) && other->is(TypeKind::Literal, TypeKind::None)) {
    TypeRef owner = recorded(subject["value"]);
    if (!owner->is(TypeKind::Union)) return;
    const auto keep = [&](TypeRef Split::* side) {
      return types_.map(owner, [&](TypeRef each) {
        std::vector<Callee> ignored;
        ++quiet_;
        TypeRef tag = subject.is(Kind::Attribute)
                          ? types_.member(each, subject.name("attr")).type
                          : itemOf(subject, each, types_.constant(subject["slice"], true), ignored);
        --quiet_;
        return tag && (byValue(tag, other, isIdentity).*side)->is(TypeKind::Never) ? nullptr : each;
      });
    };
    narrow(subject["value"], owner, {keep(&Split::passing), keep(&Split::failing)}, branches);
  }
}

void Walker::narrowByComparison(Node test, const Types& operands, Branches& branches) {
  if (operands.size() != 2) return;
  const Node op = test.list("ops")[0];
  Node left = test["left"];
  Node right = test.list("comparators")[0];
  TypeRef a = operands[0];
  TypeRef b = operands[1];
  const bool isNegated = op.is(Kind::IsNot, Kind::NotEq, Kind::NotIn);
  if (isNegated) std::swap(branches.whenTrue, branches.whenFalse);
  const Nodes arguments = left.is(Kind::Call) ? left.list("args") : Nodes();
  const std::string callee = left.is(Kind::Call) ? lastName(left) : "";
  const Node classOf = callee == "type" && arguments.size() == 1                      ? arguments[0]
                       : left.is(Kind::Attribute) && left.name("attr") == "__class__" ? left["value"]
                                                                                      : Node();
  if (classOf && op.is(Kind::Is, Kind::IsNot, Kind::Eq, Kind::NotEq, Kind::In, Kind::NotIn)) {
    TypeRef type = recorded(classOf);
    const Split split = byClasses(type, b);
    // The other branch may still hold a subclass, though few programs mean that.
    narrow(classOf, type, {split.passing, split.failing->is(TypeKind::Never) ? type : split.failing},
           branches);
  } else if (callee == "len" && arguments.size() == 1) {
    TypeRef type = recorded(arguments[0]);
    const bool isExact = op.is(Kind::Eq, Kind::NotEq) && b->is(TypeKind::Literal);
    const auto keep = [&](bool isEqual) {
      return types_.map(type, [&](TypeRef each) -> TypeRef {
        if (each->is(TypeKind::Tuple) && isExact)
          return (std::to_string(each->arguments.size()) == b->text) == isEqual ? each : nullptr;
        if (each->is(TypeKind::Tuple)) return container("builtins.tuple", {each->arguments});
        return each->isOf("builtins.tuple") ? types_.loosen(each) : each;
      });
    };
    narrow(arguments[0], type, {keep(true), keep(false)}, branches);
  } else if (op.is(Kind::In, Kind::NotIn)) {
    const Nodes listed = right.is(Kind::Tuple, Kind::List, Kind::Set) ? right.list("elts") : Nodes();
    Types values = b->is(TypeKind::Tuple) ? b->arguments : Types();
    if (values.empty())
      std::ranges::transform(listed, std::back_inserter(values), [&](Node each) { return recorded(each); });
    Split split{values.empty() ? byValue(a, types_.widen(types_.itemsOfAny(b)), false).passing : types_.never,
                a};
    if (values.empty() && a->isOf("builtins.str"))
      split.passing = byValue(a, types_.literal(*a->cls, "", true), false).passing;
    for (TypeRef value : values)
      split = {types_.unite({split.passing, byValue(a, value, false).passing}),
               byValue(split.failing, value, false).failing};
    narrow(left, a, {split.passing->is(TypeKind::Never) && values.empty() ? a : split.passing, split.failing},
           branches);
    if (b->is(TypeKind::Union) && b->arguments[0]->cls && b->arguments[0]->cls->isTypedDict)
      narrow(right, b, {types_.loosen(b), types_.loosen(b)}, branches);
  } else if (op.is(Kind::Is, Kind::IsNot, Kind::Eq, Kind::NotEq)) {
    const Kind kind = op.is(Kind::Is, Kind::IsNot) ? Kind::Is : Kind::Eq;
    if (left.is(Kind::Constant)) {
      std::swap(left, right);
      std::swap(a, b);
    }
    narrowByValue(left, a, kind, b, branches);
    if (hasNone(b) && b->is(TypeKind::Union)) narrowByValue(right, b, kind, a, branches);
  }
  if (isNegated) std::swap(branches.whenTrue, branches.whenFalse);
}

void Walker::narrowByCall(Node test, Branches& branches) {
  const Nodes arguments = test.list("args");
  if (arguments.empty() || arguments[0].is(Kind::Starred)) return;
  const Node subject = arguments[0];
  TypeRef type = recorded(subject);
  TypeRef result = recorded(test);
  const std::string name = test["func"].is(Kind::Name) ? lastName(test) : "";
  if (isOneOf(name, "isinstance issubclass") && arguments.size() == 2) {
    // `A | B` and aliases of it are no classes as values.
    TypeRef classes = recorded(arguments[1]);
    if (classes->is(TypeKind::Unknown)) classes = types_.classOf(types_.annotation(arguments[1], {scope_}));
    if (classes->is(TypeKind::Class) && classes->arguments[0]->isDynamic()) classes = types_.unknown;
    if (name == "isinstance") return narrow(subject, type, byClasses(type, classes), branches);
    narrow(subject, type, {types_.unknown, type->is(TypeKind::Union) ? types_.loosen(type) : type}, branches);
  } else if (name == "callable") {
    const auto isCallable = [&](TypeRef each) {
      return each->is(TypeKind::Class) || types_.member(each, "__call__").type;
    };
    TypeRef passing = types_.map(type, [&](TypeRef each) { return isCallable(each) ? each : nullptr; });
    TypeRef failing = types_.map(
        type, [&](TypeRef each) { return isCallable(each) && !each->isDynamic() ? nullptr : each; });
    narrow(subject, type, {passing->is(TypeKind::Never) ? types_.unknown : passing, failing}, branches);
  } else if (isOneOf(name, "hasattr getattr") && arguments.size() >= 2 && arguments[1].isString()) {
    const std::string attribute = *stringValue(arguments[1]);
    TypeRef having =
        types_.map(type, [&](TypeRef each) { return types_.member(each, attribute).type ? each : nullptr; });
    TypeRef lacking =
        types_.map(type, [&](TypeRef each) { return types_.member(each, attribute).type ? nullptr : each; });
    narrow(subject, type,
           {having->is(TypeKind::Never) ? types_.unknown : having,
            lacking->is(TypeKind::Never) || name == "getattr" ? type : lacking},
           branches);
  } else if (name == "bool") {
    narrow(subject, type, byTruth(type), branches);
  } else if (result->is(TypeKind::Guard)) {
    TypeRef guarded = result->arguments[0];
    if (result->text == "TypeGuard") return narrow(subject, type, {guarded, type}, branches);
    TypeRef passing = types_.map(type, [&](TypeRef each) {
      return !each->isDynamic() && types_.isAssignable(each, guarded) ? each : nullptr;
    });
    TypeRef failing = types_.map(type, [&](TypeRef each) {
      return !each->isDynamic() && types_.isAssignable(each, guarded) ? nullptr : each;
    });
    const bool isWhole = !passing->is(TypeKind::Never) && !types_.isAssignable(guarded, failing);
    narrow(subject, type,
           {isWhole                                                               ? passing
            : type->is(TypeKind::Variable) || !types_.isAssignable(guarded, type) ? types_.unknown
                                                                                  : guarded,
            failing},
           branches);
  } else if (recorded(test["func"])->isDynamic() && !type->isDynamic()) {
    // For all that is known, it is a type guard.
    narrow(subject, type, {types_.unknown, type->is(TypeKind::Union) ? types_.loosen(type) : type}, branches);
  }
}

Walker::Branches Walker::condition(Node test, TypeRef* type, TypeRef expected) {
  const Analyzer::Nesting nesting(types_.depth);
  isLost_ |= nesting.exceeds();
  TypeRef ignored = nullptr;
  TypeRef& result = type ? *type : ignored;
  result = types_.unknown;
  if (isLost_) return {flow_, flow_};
  Branches branches;
  if (test.is(Kind::UnaryOp) && test["op"].is(Kind::Not)) {
    branches = condition(test["operand"]);
    std::swap(branches.whenTrue, branches.whenFalse);
    result = types_.named("builtins.bool");
  } else if (test.is(Kind::BoolOp)) {
    const bool isAnd = test["op"].is(Kind::And);
    const Nodes values = test.list("values");
    const Flow::State start = flow_.state;
    Flow decided = Flow::ended();
    Types results;
    for (Node value : values) {
      const bool isPossible = flow_.state == start;
      TypeRef part = nullptr;
      Branches next = condition(value, &part, expected);
      if (isPossible)
        results.push_back(value == values.back() ? part
                          : isAnd                ? byTruth(part).failing
                                                 : byTruth(part).passing);
      merge(decided, isAnd ? next.whenFalse : next.whenTrue);
      flow_ = std::move(isAnd ? next.whenTrue : next.whenFalse);
    }
    branches = isAnd ? Branches{flow_, std::move(decided)} : Branches{std::move(decided), flow_};
    // In `ok and value or fallback`, the first operand's own value is seldom meant.
    result = types_.unite(results, isAnd);
  } else if (test.is(Kind::Compare)) {
    Types operands;
    result = comparison(test, operands);
    branches = {flow_, flow_};
    narrowByComparison(test, operands, branches);
  } else {
    result = evaluate(test, expected);
    const Symbol* flag =
        test.is(Kind::Name) && !isAlone_ && quiet_ < 3 ? types_.lookUp(*scope_, test.name("id")) : nullptr;
    if (flag && flag->scope->function && flag->scope == scope_ && flag->declarations.size() == 1 &&
        isPlainTest(flag->declarations[0].value)) {
      // `found = x is not None` and then `if found:`
      const Flow before = flow_;
      ++quiet_;
      branches = condition(flag->declarations[0].value);
      --quiet_;
      branches.whenTrue.state = branches.whenFalse.state = before.state;
      for (Flow* flow : {&branches.whenTrue, &branches.whenFalse})
        for (Flow::Entry& entry : flow->entries)
          if (entry.second == types_.never)
            entry.second = before.find(entry.first) ? before.find(entry.first)->second : types_.unknown;
    } else {
      branches = {flow_, flow_};
    }
    const Node inner = test.is(Kind::NamedExpr) ? test["value"] : test;
    if (inner.is(Kind::Call)) narrowByCall(inner, branches);
    if (test.is(Kind::Constant))
      (test.value("value").isTrue() ? branches.whenFalse : branches.whenTrue).weaken(Flow::State::Ended);
    else
      narrow(test, result, byTruth(result), branches);
  }
  if (const auto truth = test.is(Kind::BoolOp, Kind::UnaryOp) ? std::nullopt : staticTruth(test))
    (*truth ? branches.whenFalse : branches.whenTrue).weaken(Flow::State::Ended);
  (isRecording() ? facts_.types : unrecorded_)[test] = result;
  return branches;
}

} // namespace hasten::check::inference
