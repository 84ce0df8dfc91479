// Names, attributes, displays, comprehensions and lambdas.
#include "check/inference/walker.h"

#include <algorithm>

namespace hasten::check::inference {

TypeRef Walker::recorded(Node node) const {
  const NodeMap<TypeRef>& types = isRecording() ? facts_.types : unrecorded_;
  const auto found = types.find(node);
  return found == types.end() ? types_.unknown : found->second;
}

TypeRef Walker::evaluate(Node node, TypeRef expected) {
  if (!node) return types_.unknown;
  const Analyzer::Nesting nesting(types_.depth);
  isLost_ |= nesting.exceeds();
  if (isLost_) return types_.unknown;
  TypeRef type = dispatch(node, expected);
  if (isUntyped_ && type->is(TypeKind::Union)) type = types_.loosen(type);
  return (isRecording() ? facts_.types : unrecorded_)[node] = type;
}

TypeRef Walker::dispatch(Node node, TypeRef expected) {
  switch (node.kind()) {
  case Kind::Name: return name(node);
  case Kind::Constant: return types_.constant(node, true);
  case Kind::Attribute: {
    if (TypeRef inherited = superAttribute(node)) return inherited;
    return attribute(node, evaluate(node["value"]));
  }
  case Kind::Subscript: return subscript(node, evaluate(node["value"]));
  case Kind::Call: return call(node);
  case Kind::BinOp: {
    TypeRef left = evaluate(node["left"]);
    return applyOperator(node, node["op"].kind(), {left, node["left"]},
                         {evaluate(node["right"]), node["right"]});
  }
  case Kind::UnaryOp: return unaryOperation(node);
  case Kind::Compare: {
    Types operands;
    return comparison(node, operands);
  }
  case Kind::BoolOp: return booleanOperation(node, expected);
  case Kind::IfExp: {
    Branches branches = condition(node["test"]);
    const Flow::State before = std::min(branches.whenTrue.state, branches.whenFalse.state);
    Types results;
    for (auto [flow, field] :
         {std::pair(&branches.whenTrue, "body"), std::pair(&branches.whenFalse, "orelse")}) {
      flow_ = std::move(*flow);
      const bool isPossible = flow_.state == before;
      TypeRef type = evaluate(node[field], expected);
      if (isPossible) results.push_back(type);
      *flow = std::move(flow_);
    }
    flow_ = std::move(branches.whenTrue);
    merge(flow_, branches.whenFalse);
    return types_.unite(results);
  }
  case Kind::NamedExpr: {
    TypeRef type = evaluate(node["value"], expected);
    assign(node["target"], type, node["value"]);
    return type;
  }
  case Kind::List:
  case Kind::Set: return display(node, expected);
  case Kind::Tuple: return tupleDisplay(node, expected);
  case Kind::Dict: return dictDisplay(node, expected);
  case Kind::ListComp:
  case Kind::SetComp:
  case Kind::DictComp:
  case Kind::GeneratorExp: return comprehension(node, expected);
  case Kind::Lambda: return lambda(node, expected);
  case Kind::Yield:
  case Kind::YieldFrom: return yield(node);
  case Kind::Await: {
    TypeRef result = forEachMember(node["value"], evaluate(node["value"]), "awaited",
                                   [&](TypeRef each) { return types_.awaitedType(each); });
    if (result->is(TypeKind::Never)) flow_.weaken(Flow::State::Impossible);
    return result;
  }
  case Kind::Slice:
    for (const char* field : {"lower", "upper", "step"}) evaluate(node[field]);
    return types_.loosen(types_.named("builtins.slice", Types(3, types_.never)));
  default:
    for (Node child : node.children())
      if (!child.is(Kind::Load, Kind::Store)) evaluate(child);
    return node.is(Kind::JoinedStr) ? types_.named("builtins.str") : types_.unknown;
  }
}

TypeRef Walker::name(Node node) {
  const std::string id = node.name("id");
  const Symbol* symbol = types_.lookUp(*scope_, id);
  const Flow::Entry* entry = symbol ? flow_.find(types_.references.of(*symbol)) : nullptr;
  if (symbol && symbol->scope->cls && !entry && (!isAlone_ || symbol->isResolving)) {
    // A class body looks further out for what it has not bound yet.
    symbol = types_.lookUp(*symbol->scope->parent, id);
    if (!symbol && module_.isStub) return types_.unknown;
    entry = symbol ? flow_.find(types_.references.of(*symbol)) : nullptr;
  }
  if (isRecording()) {
    facts_.symbols[node] = symbol;
    facts_.scopes[node] = scope_;
  }
  if (!symbol) {
    if (!types_.mayBeDefined(*scope_, id)) reportUndefined(node);
    return isOneOf(id, "__name__ __file__ __qualname__") ? types_.named("builtins.str") : types_.unknown;
  }
  if (entry) return entry->second ? entry->second : types_.typeOf(*symbol);
  if (&symbol->module() != &module_ && (types_.hasUnknownStar(module_) || id == "NotImplemented"))
    return types_.unknown;
  if (isAlone_ || &hostOf(*symbol->scope) != &host_ || symbol->scope->kind == Scope::Kind::TypeParameters) {
    TypeRef type = types_.typeOf(*symbol);
    // A closure's variable may have been narrowed by the time that it runs.
    return symbol->scope->parent && type->is(TypeKind::Union) ? types_.loosen(type) : type;
  }

  if (!symbol->scope->parent) {
    const Symbol* builtin = types_.lookUp(types_.modules.builtins().scope(), id);
    if (builtin || !module_.starImports.empty() || module_.isStub || types_.mayBeDefined(*scope_, id))
      return types_.unknown;
  }
  if (symbol->isShared || lambdaDepth_ > 0 || module_.absentNames.contains(id)) return types_.unknown;
  ++unboundReads_;
  const Symbol* outer = symbol->scope->function ? types_.lookUp(*symbol->scope->parent, id) : nullptr;
  if (outer && &outer->module() != &module_) outer = nullptr;
  Diagnostic* unbound =
      report(Code::UnboundVariable, node.span(), backquoted(id) + " is used before it is assigned",
             !outer || outer->scope->cls
                 ? "assign it first"
                 : "assigning it makes it local to " + backquoted(symbol->scope->function->name) +
                       "; to use the outer one, add " +
                       backquoted((outer->scope->parent ? "nonlocal " : "global ") + id));
  if (unbound && symbol->declarations[0].node != node)
    unbound->notes.push_back({module_.path, symbol->nameSpan(), "it is assigned here"});
  return types_.never;
}

TypeRef Walker::attribute(Node node, TypeRef receiver) {
  const std::string name = node.name("attr");
  const Flow::Entry* entry = flow_.entries.empty() ? nullptr : flow_.find(referenceOf(node));
  TypeRef narrowed = entry ? entry->second : nullptr;
  Types found;
  TypeRef lacking = nullptr;
  const Symbol* symbol = nullptr;
  for (TypeRef each : receiver->members()) {
    // Its own type is not needed, and may be what this walk is working out.
    const Symbol* own =
        narrowed && each->is(TypeKind::Instance) ? Analyzer::findMember(*each->cls, name) : nullptr;
    const Member member = own ? Member{narrowed, own} : types_.member(each, name);
    if (member.type)
      found.push_back(member.type);
    else if (!lacking || lacking->is(TypeKind::None))
      lacking = each;
    if (!symbol) symbol = member.symbol;
  }
  if (isRecording()) facts_.symbols[node] = symbol;
  if (narrowed) return narrowed;
  const bool isLoose = receiver->is(TypeKind::Union) && receiver->isLoose;
  if (lacking && !isLoose) {
    if (lacking->is(TypeKind::None))
      reportNone(node["value"], receiver, "has no attribute " + backquoted(name));
    else
      reportMissingAttribute(node, receiver, lacking);
    if (!lacking->is(TypeKind::None)) return types_.unknown;
  }
  // One report is enough: had it been None, the program would have stopped here.
  if (lacking && lacking->is(TypeKind::None) && !found.empty() && !(caught_ & CatchesAttribute))
    narrowIn(flow_, node["value"], receiver, types_.withoutNone(receiver));
  return found.empty() ? types_.unknown : types_.unite(found, isLoose);
}

TypeRef Walker::expectedArgument(TypeRef expected, const std::string& cls, size_t index) {
  for (TypeRef each : expected ? expected->members() : Types()) {
    if (!each->is(TypeKind::Instance)) continue;
    TypeRef argument = types_.asSubclass(each, *types_.findClass(cls))->argument(index);
    if (argument && !argument->isDynamic()) return argument;
  }
  return nullptr;
}

TypeRef Walker::container(const std::string& cls, const std::vector<Types>& columns) {
  Type made{.kind = TypeKind::Instance,
            .isLoose = true,
            .isEmpty = columns[0].empty(),
            .cls = types_.named(cls)->cls};
  for (const Types& column : columns) {
    Types items;
    for (TypeRef item : column)
      if (item = types_.widen(item); items.empty() || items.back() != item) items.push_back(item);
    TypeRef argument = items.empty() ? types_.unknown : types_.unite(items, true);
    // `[None] * n` only makes room.
    made.isEmpty |= argument->is(TypeKind::None);
    made.arguments.push_back(argument->is(TypeKind::None) ? types_.unknown : argument);
  }
  return types_.intern(std::move(made));
}

TypeRef Walker::display(Node node, TypeRef expected) {
  const std::string cls = node.is(Kind::List) ? "builtins.list" : "builtins.set";
  TypeRef wanted = expectedArgument(expected, cls, 0);
  const bool isStrict =
      wanted && !expected->is(TypeKind::Union) && !wanted->hasVariables && !expected->isLoose;
  Types items;
  for (Node item : node.list("elts")) {
    TypeRef type =
        item.is(Kind::Starred) ? iterate(item["value"], evaluate(item["value"])) : evaluate(item, wanted);
    if (isStrict && !types_.isAssignable(type, wanted)) {
      reportMismatch(Code::TypeMismatch, item, type, wanted,
                     "an item of " + backquoted(describe(expected)) + " must be");
      type = wanted;
    }
    items.push_back(type);
  }
  return container(cls, {items});
}

TypeRef Walker::tupleDisplay(Node node, TypeRef expected) {
  const Nodes items = node.list("elts");
  Types types;
  bool isFixed = items.size() < 64;
  for (Node item : items) {
    if (!item.is(Kind::Starred)) {
      types.push_back(evaluate(
          item, expected && expected->is(TypeKind::Tuple) ? expected->argument(types.size()) : nullptr));
      continue;
    }
    TypeRef spread = evaluate(item["value"]);
    if (TypeRef fixed = types_.asTuple(spread)) {
      types.insert(types.end(), fixed->arguments.begin(), fixed->arguments.end());
    } else {
      isFixed = false;
      types.push_back(iterate(item["value"], spread));
    }
  }
  return isFixed ? types_.tuple(std::move(types)) : container("builtins.tuple", {types});
}

TypeRef Walker::typedDictDisplay(Node node, TypeRef expected) {
  const Nodes keys = node.list("keys");
  const Nodes values = node.list("values");
  std::vector<Field> missing = types_.fieldsOf(*expected->cls);
  std::erase_if(missing, [](const Field& field) { return field.hasDefault; });
  for (size_t i = 0; i < keys.size(); ++i) {
    TypeRef key = evaluate(keys[i]);
    TypeRef wanted = keys[i] ? typedDictItem(keys[i], expected, key, true) : types_.unknown;
    TypeRef type = evaluate(values[i], wanted);
    if (!types_.isAssignable(type, wanted))
      reportMismatch(Code::TypeMismatch, values[i], type, wanted,
                     "key " + backquoted(key->text) + " of " + backquoted(expected->cls->name) + " holds");
    std::erase_if(missing, [&](const Field& field) {
      return wanted->is(TypeKind::Unknown) || field.symbol->name == key->text;
    });
  }
  if (!missing.empty())
    report(Code::TypeMismatch, node.span(),
           backquoted(expected->cls->name) + " needs the key " + backquoted(missing[0].symbol->name),
           "add it, or declare it `NotRequired`");
  return expected;
}

TypeRef Walker::dictDisplay(Node node, TypeRef expected) {
  if (TypeRef only = expected ? types_.withoutNone(expected) : nullptr;
      only && only->is(TypeKind::Instance) && only->cls->isTypedDict)
    return typedDictDisplay(node, only);
  const Nodes keys = node.list("keys");
  const Nodes values = node.list("values");
  const TypeRef wanted[] = {expectedArgument(expected, "builtins.dict", 0),
                            expectedArgument(expected, "builtins.dict", 1)};
  std::vector<Types> columns(2);
  for (size_t i = 0; i < keys.size(); ++i) {
    if (!keys[i]) {
      TypeRef mapping = types_.asAncestor(evaluate(values[i]), types_.findClass("typing.Mapping"));
      for (size_t side : {0, 1})
        columns[side].push_back(mapping && !mapping->arguments[side]->isOf("builtins.object")
                                    ? mapping->arguments[side]
                                    : types_.unknown);
      continue;
    }
    for (size_t side : {0, 1}) {
      const Node item = side == 0 ? keys[i] : values[i];
      TypeRef type = evaluate(item, wanted[side]);
      if (wanted[side] && !expected->is(TypeKind::Union) && !expected->isLoose &&
          !wanted[side]->hasVariables && !types_.isAssignable(type, wanted[side])) {
        reportMismatch(Code::TypeMismatch, item, type, wanted[side],
                       (side == 0 ? "a key of " : "a value of ") + backquoted(describe(expected)) +
                           " must be");
        type = wanted[side];
      }
      columns[side].push_back(type);
    }
  }
  return container("builtins.dict", columns);
}

TypeRef Walker::comprehension(Node node, TypeRef expected) {
  const Scope* inner = module_.openedBy(node);
  if (!inner) return types_.unknown;
  const Scope* outer = scope_;
  const Nodes clauses = node.list("generators");
  TypeRef first = evaluate(clauses[0]["iter"]);
  Flow before = flow_;
  bool isAsync = false;
  // A generator runs later, and a later round may see what a `:=` has bound.
  const Analyzer::Nesting deferred(lambdaDepth_);
  for (Node clause : clauses) {
    const bool awaits = clause.value("is_async").isTrue();
    isAsync |= awaits;
    TypeRef item = iterate(clause["iter"], clause == clauses[0] ? first : evaluate(clause["iter"]), awaits);
    scope_ = inner;
    assign(clause["target"], item);
    for (Node test : clause.list("ifs")) flow_ = condition(test).whenTrue;
  }
  const std::string cls = node.is(Kind::DictComp)  ? "builtins.dict"
                          : node.is(Kind::SetComp) ? "builtins.set"
                                                   : "builtins.list";
  std::vector<Types> columns;
  for (const char* field : node.is(Kind::DictComp) ? std::vector{"key", "value"} : std::vector{"elt"})
    columns.push_back({evaluate(node[field], expectedArgument(expected, cls, columns.size()))});
  scope_ = outer;
  std::erase_if(flow_.entries, [&](const Flow::Entry& entry) { return entry.first->symbol->scope == inner; });
  merge(before, flow_);
  flow_ = std::move(before);
  if (!node.is(Kind::GeneratorExp)) return container(cls, columns);
  if (isAsync || node["elt"].is(Kind::Await))
    return isAsync ? types_.named("typing.AsyncGenerator", {types_.widen(columns[0][0]), types_.none})
                   : types_.unknown;
  return types_.named("typing.Generator", {types_.widen(columns[0][0]), types_.none, types_.none});
}

TypeRef Walker::lambda(Node node, TypeRef expected) {
  const Scope* inner = module_.openedBy(node);
  // Each level may be tried against several overloads.
  if (!inner || (quiet_ > 2 && lambdaDepth_ > 2)) return types_.anyFunction(types_.unknown);
  TypeRef wanted = nullptr;
  for (TypeRef each : expected ? expected->members() : Types())
    if (each->is(TypeKind::Function)) wanted = wanted ? types_.anyFunction(types_.unknown) : each;
  for (const char* field : {"defaults", "kw_defaults"})
    for (Node value : node["args"].list(field)) evaluate(value);

  Flow before = flow_;
  // It may run after any of these has been assigned again.
  for (Flow::Entry& entry : flow_.entries)
    if (entry.second && !entry.first->base && entry.first->symbol->declarations.size() > 1 &&
        hasNone(entry.second))
      entry.second = entry.second->is(TypeKind::None) ? types_.unknown : types_.loosen(entry.second);
  std::vector<Parameter> parameters = declaredParameters(node);
  for (size_t i = 0; i < parameters.size(); ++i) {
    Parameter& parameter = parameters[i];
    const bool isGiven = wanted && i < wanted->parameters.size() && wanted->parameters[i].isPositional() &&
                         parameter.isPositional();
    parameter.type = isGiven ? wanted->parameters[i].type : types_.unknown;
    if (const auto assumed = types_.assumptions.find(parameter.node); assumed != types_.assumptions.end())
      parameter.type = assumed->second;
    if (isRecording()) facts_.types[parameter.node] = parameter.type;
    bindDefinition(parameter.node, parameter.collects() ? types_.unknown : parameter.type);
    if (isRecording()) module_.bound.at(parameter.node)->assigned[parameter.node] = parameter.type;
  }
  const Analyzer::Nesting deferred(lambdaDepth_);
  const Scope* outer = std::exchange(scope_, inner);
  TypeRef result = evaluate(node["body"], wanted ? wanted->result : nullptr);
  scope_ = outer;
  flow_ = std::move(before);
  // A callback that is to give None may give anything, which is dropped.
  if (wanted && wanted->result && wanted->result->is(TypeKind::None)) result = types_.none;
  return types_.function(std::move(parameters),
                         result->is(TypeKind::Never) ? types_.unknown : types_.widen(result));
}

TypeRef Walker::yield(Node node) {
  const Node value = node["value"];
  const Function* function = scope_->function;
  TypeRef declared = function && declaredResult_ && declaredResult_->is(TypeKind::Instance) &&
                             declaredResult_->cls->scope->module->name == "typing"
                         ? declaredResult_
                         : nullptr;
  TypeRef wanted = declared ? declared->argument(0) : nullptr;
  TypeRef given = value ? evaluate(value, node.is(Kind::Yield) ? wanted : nullptr) : types_.none;
  TypeRef item = node.is(Kind::Yield) ? given : iterate(value, given);
  if (function) yielded_.push_back(item);
  if (wanted && value && !types_.isAssignable(item, wanted))
    reportMismatch(Code::BadReturn, node.is(Kind::Yield) ? value : node, item, wanted,
                   backquoted(function->name) + " must yield", function->node["returns"], &module_);
  TypeRef result = node.is(Kind::Yield)              ? (declared ? declared->argument(1) : nullptr)
                   : given->isOf("typing.Generator") ? given->argument(2)
                                                     : nullptr;
  return result ? result : types_.unknown;
}

} // namespace hasten::check::inference
