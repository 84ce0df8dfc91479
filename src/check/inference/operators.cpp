// Operators, subscripts and iteration.
#include "check/inference/walker.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

struct OperatorInfo {
  Kind op;
  std::string_view sign;
  std::string_view method;
  std::string_view reflection;
};

constexpr OperatorInfo kOperators[] = {{Kind::Add, "+", "add", "radd"},
                                       {Kind::Sub, "-", "sub", "rsub"},
                                       {Kind::Mult, "*", "mul", "rmul"},
                                       {Kind::MatMult, "@", "matmul", "rmatmul"},
                                       {Kind::Div, "/", "truediv", "rtruediv"},
                                       {Kind::Mod, "%", "mod", "rmod"},
                                       {Kind::Pow, "**", "pow", "rpow"},
                                       {Kind::LShift, "<<", "lshift", "rlshift"},
                                       {Kind::RShift, ">>", "rshift", "rrshift"},
                                       {Kind::BitOr, "|", "or", "ror"},
                                       {Kind::BitXor, "^", "xor", "rxor"},
                                       {Kind::BitAnd, "&", "and", "rand"},
                                       {Kind::FloorDiv, "//", "floordiv", "rfloordiv"},
                                       {Kind::Lt, "<", "lt", "gt"},
                                       {Kind::LtE, "<=", "le", "ge"},
                                       {Kind::Gt, ">", "gt", "lt"},
                                       {Kind::GtE, ">=", "ge", "le"},
                                       {Kind::Eq, "==", "eq", "eq"},
                                       {Kind::NotEq, "!=", "ne", "ne"},
                                       {Kind::Invert, "~", "invert", ""},
                                       {Kind::UAdd, "+", "pos", ""},
                                       {Kind::USub, "-", "neg", ""}};

const OperatorInfo& operatorInfo(Kind op) { return *std::ranges::find(kOperators, op, &OperatorInfo::op); }

std::string specialName(std::string_view stem) { return "__" + std::string(stem) + "__"; }

bool isBuiltinValue(TypeRef type) {
  return type->is(TypeKind::None) || (type->cls && type->cls->scope->module->name == "builtins");
}

} // namespace

std::string_view operatorSign(Kind op) { return operatorInfo(op).sign; }

TypeRef Walker::forEachMember(Node node, TypeRef type, const std::string& what,
                              const std::function<TypeRef(TypeRef)>& use) {
  Types results;
  TypeRef failing = nullptr;
  for (TypeRef each : type->members()) {
    if (TypeRef result = use(each))
      results.push_back(result);
    else if (!failing || failing->is(TypeKind::None))
      failing = each;
  }
  const bool isLoose = type->is(TypeKind::Union) && type->isLoose;
  if (failing && !isLoose && failing->is(TypeKind::None)) {
    reportNone(node, type, "cannot be " + what);
    if (!results.empty() && !(caught_ & CatchesType)) narrowIn(flow_, node, type, types_.withoutNone(type));
  } else if (failing && !isLoose && !isDoubtful(failing)) {
    const std::string subject = spell(node).empty() ? "this" : backquoted(spell(node));
    const bool isCount = what == "iterated" && failing->isOf("builtins.int");
    report(Code::UnsupportedOperation, node.span(),
           subject + (type == failing ? " is " : " may be ") + backquoted(describe(failing)) +
               ", which cannot be " + what,
           isCount ? "to count up to it, write " +
                         backquoted("range(" + (spell(node).empty() ? "n" : spell(node)) + ")")
           : failing->is(TypeKind::Function)   ? "did you mean to call it?"
           : failing->isOf("typing.Coroutine") ? "did you forget `await`?"
           : type != failing                   ? "tell the cases apart with `isinstance` first"
                                               : "");
    return types_.unknown;
  }
  return results.empty() ? types_.unknown : types_.unite(results, isLoose);
}

TypeRef Walker::iterate(Node node, TypeRef iterable, bool isAsync) {
  return forEachMember(node, iterable, isAsync ? "iterated with `async for`" : "iterated",
                       [&](TypeRef each) { return types_.itemType(each, isAsync); });
}

TypeRef Walker::booleanOperation(Node node, TypeRef expected) {
  TypeRef type = nullptr;
  Branches branches = condition(node, &type, expected);
  flow_ = std::move(branches.whenTrue);
  merge(flow_, branches.whenFalse);
  return type;
}

TypeRef Walker::tryOperator(Kind op, bool isInPlace, const Argument& left, const Argument& right,
                            std::vector<Callee>& callees) {
  TypeRef a = left.type;
  TypeRef b = right.type;
  if (a->is(TypeKind::Never) || b->is(TypeKind::Never)) return types_.never;
  if (a->isDynamic()) return a;
  if (op == Kind::BitOr &&
      (a->is(TypeKind::Class) || b->is(TypeKind::Class) || (a->is(TypeKind::None) && b->isDynamic())))
    return types_.unknown;
  if (op == Kind::Add && a->is(TypeKind::Tuple) && b->is(TypeKind::Tuple) && !isInPlace) {
    Types items = a->arguments;
    items.insert(items.end(), b->arguments.begin(), b->arguments.end());
    return types_.tuple(std::move(items));
  }
  // The other side may be an array, which answers for itself.
  if (b->isDynamic() && !(op == Kind::Mod && a->isOf("builtins.str")) &&
      !(op == Kind::Mult && a->isOf("builtins.list")) && (isBuiltinValue(a) || !a->cls))
    return isInPlace && a->isOf("builtins.list") ? a : b;
  if (op == Kind::Mult && a->isOf("builtins.list") && (b->isDynamic() || b->isOf("builtins.int"))) return a;
  if (op == Kind::Mult && b->isOf("builtins.list") && a->isOf("builtins.int")) return b;
  if (op == Kind::Add && a->isOf("builtins.list") && b->isOf("builtins.list") && a->isLoose && isInPlace)
    return a;
  if (op == Kind::Add && a->isOf("builtins.list") && b->isOf("builtins.list") && !isInPlace)
    return a->isEmpty   ? types_.loosen(b)
           : b->isEmpty ? types_.loosen(a)
                        : container("builtins.list", {{a->arguments[0], b->arguments[0]}});

  const OperatorInfo& info = operatorInfo(op);
  const auto attempt = [&](TypeRef receiver, const std::string& method, const Argument& argument) -> TypeRef {
    CallResult result = types_.callSpecial(receiver, method, {argument});
    if (result.problem) return nullptr;
    // Only a program's own methods can have effects worth knowing.
    for (Callee& callee : result.callees)
      if (callee.function && callee.function->scope->module->origin != Module::Origin::Typeshed)
        callees.push_back(std::move(callee));
    return result.type;
  };
  TypeRef result = isInPlace ? attempt(a, specialName("i" + std::string(info.method)), right) : nullptr;
  const bool reflectsFirst = a->cls && b->cls && a->cls != b->cls && b->cls->derivesFrom(*a->cls) &&
                             b->cls->scope->find(specialName(info.reflection));
  if (!result && reflectsFirst) result = attempt(b, specialName(info.reflection), left);
  if (!result) result = attempt(a, specialName(info.method), right);
  if (!result) result = attempt(b, specialName(info.reflection), left);
  // Typeshed allows for a complex or a fractional power, which few programs mean.
  if (result && result->is(TypeKind::Any) && op == Kind::Pow && isBuiltinValue(a) && isBuiltinValue(b)) {
    TypeRef real = types_.named("builtins.float");
    return a->isOf("builtins.int") && b->isOf("builtins.int") ? types_.named("builtins.int") : real;
  }
  // An inferred container may hold more than it has so far, and tuples compare whatever their items.
  const bool isPardoned = (a->cls == b->cls && a->cls &&
                           ((a->isLoose && !a->arguments.empty()) || (b->isLoose && !b->arguments.empty()) ||
                            a->isOf("builtins.tuple")));
  return result ? result : isPardoned ? types_.unknown : nullptr;
}

TypeRef Walker::applyOperator(Node node, Kind op, const Argument& left, const Argument& right) {
  if (left.type->members().size() * right.type->members().size() > 100) return types_.unknown;
  Types results;
  std::vector<Callee> callees;
  std::optional<std::pair<TypeRef, TypeRef>> failure;
  for (TypeRef a : left.type->members()) {
    for (TypeRef b : right.type->members()) {
      TypeRef result = tryOperator(op, node.is(Kind::AugAssign), {a, left.node}, {b, right.node}, callees);
      if (result)
        results.push_back(result);
      else if (!failure || failure->first->is(TypeKind::None) || failure->second->is(TypeKind::None))
        failure = {a, b};
    }
  }
  if (isRecording() && !callees.empty()) facts_.callees[node] = std::move(callees);
  const auto isLooseUnion = [](TypeRef type) { return type->is(TypeKind::Union) && type->isLoose; };
  const bool isLoose = isLooseUnion(left.type) || isLooseUnion(right.type);
  if (failure && !isLoose) {
    const Argument* absent = failure->first->is(TypeKind::None)    ? &left
                             : failure->second->is(TypeKind::None) ? &right
                                                                   : nullptr;
    if (!absent) {
      reportOperands(node, op, {failure->first, left.node}, {failure->second, right.node});
      return types_.unknown;
    }
    reportNone(absent->node, absent->type, "does not support " + backquoted(std::string(operatorSign(op))));
    if (!results.empty() && !(caught_ & CatchesType))
      narrowIn(flow_, absent->node, absent->type, types_.withoutNone(absent->type));
  }
  return results.empty() ? types_.unknown : types_.unite(results, isLoose);
}

TypeRef Walker::unaryOperation(Node node) {
  const Node operand = node["operand"];
  const Kind op = node["op"].kind();
  TypeRef type = evaluate(operand);
  if (op == Kind::Not) return types_.named("builtins.bool");
  if (integerValue(node)) return types_.constant(node, true);
  return forEachMember(operand, type, "used with unary " + backquoted(std::string(operatorSign(op))),
                       [&](TypeRef each) {
                         CallResult result = types_.callSpecial(each, specialName(operatorInfo(op).method));
                         if (isRecording() && !isBuiltinValue(each))
                           facts_.callees[node] = std::move(result.callees);
                         return result.type;
                       });
}

TypeRef Walker::comparison(Node node, Types& operands) {
  Node left = node["left"];
  operands = {evaluate(left)};
  const Nodes ops = node.list("ops");
  const Nodes others = node.list("comparators");
  TypeRef boolean = types_.named("builtins.bool");
  Types results;
  for (size_t i = 0; i < ops.size(); left = others[i++]) {
    TypeRef a = operands.back();
    TypeRef b = operands.emplace_back(evaluate(others[i]));
    TypeRef result = boolean;
    if (ops[i].is(Kind::In, Kind::NotIn)) {
      forEachMember(others[i], b, "searched with `in`", [&](TypeRef each) {
        return types_.specialMember(each, "__contains__").type ? each : types_.itemType(each);
      });
    } else if (ops[i].is(Kind::Eq, Kind::NotEq)) {
      // Anything can be compared for equality, but an array gives an array.
      std::vector<Callee> callees;
      if (a->isDynamic() || b->isDynamic() ||
          (b->cls && b->cls->scope->module->origin == Module::Origin::Installed))
        result = types_.unknown;
      else if (TypeRef own = a->cls && !isBuiltinValue(a)
                                 ? tryOperator(ops[i].kind(), false, {a, left}, {b, others[i]}, callees)
                                 : nullptr)
        result = own;
      if (isRecording() && !callees.empty()) facts_.callees[node] = std::move(callees);
    } else if (!ops[i].is(Kind::Is, Kind::IsNot)) {
      result = applyOperator(node, ops[i].kind(), {a, left}, {b, others[i]});
    }
    results.push_back(result);
  }
  return types_.unite(results);
}

TypeRef Walker::typedDictItem(Node key, TypeRef receiver, TypeRef index, bool isCertain) {
  if (!index->is(TypeKind::Literal) || receiver->cls->hasUnknownBase ||
      keywordOf(receiver->cls->node, "extra_items"))
    return types_.unknown;
  std::vector<std::string> names;
  for (const Field& field : types_.fieldsOf(*receiver->cls)) {
    if (field.symbol->name == index->text) return types_.fieldType(field, receiver);
    names.push_back(field.symbol->name);
  }
  if (isCertain) {
    const std::string close(closestName(index->text, names));
    report(Code::UnknownAttribute, key.span(),
           backquoted(receiver->cls->name) + " has no key " + backquoted(index->text),
           close.empty() ? "" : "did you mean " + backquoted(close) + "?");
  }
  return types_.unknown;
}

TypeRef Walker::itemOf(Node node, TypeRef receiver, TypeRef index, std::vector<Callee>& callees) {
  const Node key = node["slice"];
  const bool isCertain = recorded(node["value"]) == receiver;
  if (receiver->cls && receiver->cls->isTypedDict) return typedDictItem(key, receiver, index, isCertain);
  if (TypeRef fixed = types_.asTuple(receiver)) {
    const auto size = std::ssize(fixed->arguments);
    if (index->is(TypeKind::Literal) && index->isOf("builtins.int")) {
      const long long position = std::stoll(index->text);
      if (position >= -size && position < size)
        return fixed->arguments[position < 0 ? position + size : position];
      if (isCertain && receiver->plain == receiver && size > 0)
        report(Code::UnsupportedOperation, key.span(),
               "index " + index->text + " is out of range for " + backquoted(describe(receiver)),
               "it has " + std::to_string(size) + (size == 1 ? " item" : " items"));
      return types_.unknown;
    }
    if (key.is(Kind::Slice) && !key["step"]) {
      const auto bound = [&](Node given, long long absent) {
        return given ? integerValue(given) : std::optional(absent);
      };
      const auto clamp = [&](long long at) {
        return std::clamp<long long>(at < 0 ? at + size : at, 0, size);
      };
      if (const auto low = bound(key["lower"], 0), high = bound(key["upper"], size); low && high)
        return types_.tuple({fixed->arguments.begin() + clamp(*low),
                             fixed->arguments.begin() + std::max(clamp(*low), clamp(*high))});
    }
    if (key.is(Kind::Slice)) return container("builtins.tuple", {fixed->arguments});
  }
  if (receiver->is(TypeKind::Class) &&
      !(receiver->arguments[0]->cls && receiver->arguments[0]->cls->isEnum)) {
    const Class* cls = receiver->arguments[0]->cls;
    TypeRef meaning = cls && (receiver->isBare || cls->name == "Buffer") ? types_.annotation(node, {scope_})
                                                                         : types_.unknown;
    return meaning->is(TypeKind::Instance, TypeKind::Tuple) ? types_.classOf(meaning) : types_.unknown;
  }
  if (TypeRef function = typedFunction(node, receiver)) return function;
  // The vocabulary's own methods take `Any` where they mean an index or a slice.
  if (key.is(Kind::Slice) &&
      (receiver->isOf("builtins.list") || (receiver->cls && receiver->cls->name == "Vec")))
    return receiver;

  CallResult result = types_.callSpecial(receiver, "__getitem__", {{index, key}});
  if (!isBuiltinValue(receiver)) std::ranges::move(result.callees, std::back_inserter(callees));
  if (!result.problem) return result.type;
  // Looking up a key of another type only finds nothing.
  const bool isMapping = types_.asAncestor(receiver, types_.findClass("typing.Mapping")) != nullptr;
  if ((isMapping && (receiver->isLoose || index->is(TypeKind::Union))) ||
      recorded(node["value"])->members().size() > 1)
    return types_.unknown;
  if (hasNone(index) &&
      !types_.callSpecial(receiver, "__getitem__", {{types_.withoutNone(index), key}}).problem)
    reportNone(key, index, "is no index");
  else
    report(Code::UnsupportedOperation, key.span(),
           backquoted(describe(receiver)) + " cannot be indexed by " + backquoted(describe(index)),
           index->isOf("builtins.float") ? "use `//` in place of `/`, or convert it with `int(...)`" : "");
  return types_.unknown;
}

TypeRef Walker::subscript(Node node, TypeRef receiver) {
  // The brackets of a generic class or a special form hold types, which may be strings or not be defined yet.
  const Node owner = node["value"];
  const bool holdsTypes = receiver->is(TypeKind::Class)
                              ? receiver->isBare
                              : receiver->is(TypeKind::Unknown) &&
                                    !Analyzer::typingName(types_.resolve(*scope_, owner).symbol).empty();
  const uint8_t outerCaught =
      std::exchange(caught_, holdsTypes ? caught_ | CatchesType | CatchesAttribute : caught_);
  TypeRef index = evaluate(node["slice"]);
  caught_ = outerCaught;
  std::vector<Callee> callees;
  TypeRef item = forEachMember(owner, receiver, "indexed",
                               [&](TypeRef each) { return itemOf(node, each, index, callees); });
  if (isRecording() && !callees.empty()) facts_.callees[node] = std::move(callees);
  const Flow::Entry* entry = item->is(TypeKind::Never) ? nullptr : flow_.find(referenceOf(node));
  return entry ? entry->second : item;
}

} // namespace hasten::check::inference
