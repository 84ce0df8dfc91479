// Puts what the walk finds into words, with a way to fix it.
#include "check/inference/walker.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

std::string subjectOf(Node value) {
  if (const auto number = integerValue(value)) return backquoted(std::to_string(*number));
  if (const std::string text = spell(value); !text.empty()) return backquoted(text);
  return value.is(Kind::AugAssign, Kind::BinOp) ? "the result" : "this";
}

std::string counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

/// The last `length` bytes of a span.
Span tailOf(Span span, size_t length) {
  return {span.endLine, std::max(0, span.endColumn - int(length)), span.endLine, span.endColumn};
}

std::vector<std::string> namesOf(const std::vector<Completion>& completions) {
  std::vector<std::string> names;
  for (const Completion& each : completions) names.push_back(each.name);
  return names;
}

/// What programmers from other languages write, and what Python has for it.
std::string_view usualName(TypeRef type, std::string_view name) {
  static constexpr std::string_view kHabits[][3] = {
      {"list", "push", "append"},       {"list", "push_back", "append"}, {"list", "add", "append"},
      {"set", "append", "add"},         {"set", "push", "add"},          {"str", "trim", "strip"},
      {"str", "toUpperCase", "upper"},  {"str", "toLowerCase", "lower"}, {"dict", "iteritems", "items"},
      {"dict", "itervalues", "values"}, {"dict", "iterkeys", "keys"},    {"list", "indexOf", "index"}};
  for (const auto& [cls, foreign, own] : kHabits)
    if (foreign == name && type->isOf("builtins." + std::string(cls))) return own;
  return {};
}

} // namespace

bool Walker::isDoubtful(TypeRef type) const {
  if (!isUntyped_ || !type->cls)
    return isUntyped_ && type->is(TypeKind::Class, TypeKind::Module, TypeKind::Function);
  return type->cls->scope->module->name != "builtins" || type->cls->name == "object" ||
         type->cls->derivesFrom("builtins.BaseException");
}

Diagnostic* Walker::report(Code code, Span span, std::string message, std::string help) {
  const uint8_t excuse = code == Code::UnresolvedImport                                 ? CatchesImport
                         : code == Code::UndefinedName || code == Code::UnboundVariable ? CatchesName
                         : code == Code::UnknownAttribute                               ? CatchesAttribute
                         : code == Code::MaybeNone ? CatchesAttribute | CatchesType
                         : code == Code::ImplicitAny || code == Code::BadReturn ? 0
                                                                                : CatchesType;
  if (!isReporting() || (caught_ & excuse)) return nullptr;
  // A comment on any line of a simple statement, or of a compound one's head, covers it.
  int first = span.line;
  int last = span.endLine;
  if (statement_) {
    const bool isCompound =
        statement_.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef, Kind::For, Kind::AsyncFor,
                      Kind::While, Kind::If, Kind::With, Kind::AsyncWith, Kind::ExceptHandler);
    first = std::min(first, statement_.span().line);
    if (!statement_.is(Kind::Match, Kind::Try, Kind::TryStar))
      last =
          std::max(last, isCompound ? statement_.list("body")[0].span().line - 1 : statement_.span().endLine);
  }
  if (types_.isIgnored(module_, first, last)) return nullptr;
  return &diagnostics_.emplace_back(
      Diagnostic{code, module_.path, span, std::move(message), std::move(help)});
}

void Walker::suggestName(Diagnostic* diagnostic, Span span, const std::string& name,
                         const std::vector<std::string>& candidates) {
  const std::string close(diagnostic ? closestName(name, candidates) : "");
  if (close.empty()) return;
  diagnostic->help = "did you mean " + backquoted(close) + "?";
  diagnostic->fix = {"Change to " + backquoted(close), {{span, close}}};
}

void Walker::reportNone(Node value, TypeRef type, const std::string& consequence) {
  const std::string text = spell(value);
  const bool isSure = type->is(TypeKind::None);
  std::string help = isSure ? "" : "keep it in a variable, and test that with `is not None` first";
  if (!isSure && referenceOf(value) && !text.empty())
    help = "test it first with " + backquoted("if " + text + " is not None:");
  if (isSure && value.is(Kind::Call))
    help =
        backquoted(lastName(value)) + " returns nothing; if it changes its object in place, use that object";
  report(Code::MaybeNone, value.span(),
         subjectOf(value) + (isSure ? " is None here, and None " : " may be None here, and None ") +
             consequence,
         isSure ? help : "its type is " + backquoted(describe(type)) + "; " + help);
}

std::string Walker::adviceFor(Node value, TypeRef type, TypeRef wanted) {
  const std::string text = spell(value).empty() ? "..." : spell(value);
  const auto wants = [&](const char* cls) {
    return std::ranges::any_of(wanted->members(),
                               [&](TypeRef each) { return each->is(TypeKind::Instance) && each->isOf(cls); });
  };
  const bool isNumber = type->isOf("builtins.int") || type->isOf("builtins.float");
  if (type->isOf("builtins.float") && (wants("builtins.int") || wants("typing.SupportsIndex")))
    return value.is(Kind::BinOp, Kind::AugAssign) && value["op"].is(Kind::Div)
               ? "`/` always gives a float; use `//` to divide whole numbers"
               : "convert it with " + backquoted("int(" + text + ")") + " or " +
                     backquoted("round(" + text + ")");
  if (isNumber && wants("builtins.str")) return "convert it with " + backquoted("str(" + text + ")");
  if (type->isOf("builtins.str") && (wants("builtins.int") || wants("builtins.float")) &&
      !value.is(Kind::Constant))
    return "convert it with " + backquoted((wants("builtins.int") ? "int(" : "float(") + text + ")");
  if (type->isOf("builtins.str") && wants("builtins.bytes")) return "convert it with `.encode()`";
  if (type->isOf("builtins.bytes") && wants("builtins.str")) return "convert it with `.decode()`";
  if (type->isOf("typing.Coroutine")) return "did you forget `await`?";
  if (type->is(TypeKind::Class) && types_.isAssignable(type->arguments[0], wanted))
    return "this is the class itself; make an instance with " + backquoted(text + "(...)");
  if (type->is(TypeKind::Function) && !wanted->is(TypeKind::Function) && type->result &&
      types_.isAssignable(type->result, wanted))
    return "did you mean to call it?";
  if (type->is(TypeKind::None))
    return value.is(Kind::Call) ? backquoted(lastName(value)) + " returns nothing"
                                : "to allow None, declare " + backquoted(describe(wanted) + " | None");
  if (type->is(TypeKind::Union)) {
    TypeRef rest =
        types_.map(type, [&](TypeRef each) { return types_.isAssignable(each, wanted) ? nullptr : each; });
    if (rest != type) return "rule out " + backquoted(describe(rest)) + " first, with `isinstance`";
  }
  if (!wanted->is(TypeKind::Instance) || type->is(TypeKind::Union)) return "";
  if (wanted->isOf("typing.Iterable") && wanted->argument(0)->isOf("builtins.str") && types_.itemType(type))
    return "convert the items with " + backquoted("map(str, " + text + ")");
  if (const std::string missing = wanted->cls->isProtocol ? types_.missingMember(type, *wanted->cls) : "";
      !missing.empty())
    return backquoted(describe(type)) + " has no " + backquoted(missing) + ", which " +
           backquoted(wanted->cls->name) + " needs";
  if (type->cls == wanted->cls && types_.isAssignable(types_.loosen(type), wanted) &&
      isOneOf(type->cls->name, "list dict"))
    return "a " + backquoted(type->cls->name) +
           " can be added to, so its items must be of just that type; if it is only read, declare it as a " +
           (type->cls->name == "list" ? "`Sequence`" : "`Mapping`");
  if (isOneOf(wanted->cls->fullName, "builtins.list builtins.set builtins.tuple") && type->cls &&
      type->cls != wanted->cls && wanted->argument(0))
    if (TypeRef item = types_.itemType(type);
        item && types_.isAssignable(item, wanted->argument(0)) && !type->isOf("builtins.str"))
      return "convert it with " + backquoted(wanted->cls->name + "(" + text + ")");
  return "";
}

void Walker::reportMismatch(Code code, Node value, TypeRef type, TypeRef wanted, const std::string& place,
                            Node declaration, const Module* home) {
  // How two generic types relate may hang on narrowing of their variables, which is not followed.
  const bool areGeneric =
      type->hasVariables && wanted->hasVariables && !type->variable && !wanted->variable && !hasNone(type);
  if (!isReporting() || areGeneric || isDoubtful(type) || isDoubtful(wanted)) return;
  const std::string start =
      place + " " + backquoted(describeBeside(wanted, type)) + ", but " + subjectOf(value);
  Diagnostic* diagnostic = nullptr;
  if (type->is(TypeKind::Union) && hasNone(type) && types_.isAssignable(types_.withoutNone(type), wanted)) {
    const std::string text = spell(value);
    diagnostic =
        report(Code::MaybeNone, value.span(), start + " may be None",
               (referenceOf(value) && !text.empty()
                    ? "test it first with " + backquoted("if " + text + " is not None:")
                    : "handle None first") +
                   (code == Code::BadCall ? "" : ", or declare " + backquoted(describe(wanted) + " | None")));
  } else {
    // Against a list of values, it is the value that matters.
    const bool showsValue = type->is(TypeKind::Literal) && wanted->members()[0]->is(TypeKind::Literal);
    std::string help = adviceFor(value, type, wanted);
    if (help.empty() && code != Code::BadCall && !showsValue && !type->hasUnknown &&
        (place.ends_with("declared as") || place.ends_with("must return")))
      help = "if both are meant, declare " + backquoted(describe(types_.unite({wanted, types_.widen(type)})));
    diagnostic =
        report(code, value.span(),
               start + " is " + backquoted(describeBeside(showsValue ? type->plain : type, wanted)), help);
  }
  if (diagnostic && declaration && home->origin == Module::Origin::Project)
    diagnostic->notes.push_back({home->path, declaration.span(), "declared here"});
}

void Walker::reportUndefined(Node node) {
  const std::string name = node.name("id");
  Diagnostic* diagnostic = report(Code::UndefinedName, node.span(), backquoted(name) + " is not defined");
  if (!diagnostic) return;
  const Function* method = host_.function;
  if (method && method->owner && method->role == Function::Role::Plain && method->scope->find("self") &&
      Analyzer::findMember(*method->owner, name)) {
    diagnostic->help = "did you mean " + backquoted("self." + name) + "?";
    diagnostic->fix = {"Change to " + backquoted("self." + name), {{node.span(), "self." + name}}};
  } else if (name.size() > 1 && types_.modules.standard(name) && std::islower(uint8_t(name[0]))) {
    diagnostic->help = "add " + backquoted("import " + name);
    const Nodes body = module_.root().list("body");
    const auto first = std::ranges::find_if(body, [&](Node each) {
      return !(each == body[0] && syntax::docstringOf(body)) &&
             !(each.is(Kind::ImportFrom) && each.name("module") == "__future__");
    });
    const Nodes decorators = first->is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef)
                                 ? first->list("decorator_list")
                                 : Nodes();
    const int line = (decorators.empty() ? *first : decorators[0]).span().line;
    diagnostic->fix = {"Import " + backquoted(name), {{{line, 0, line, 0}, "import " + name + "\n"}}};
  } else {
    suggestName(diagnostic, node.span(), name, namesOf(types_.namesIn(*scope_)));
  }
}

void Walker::reportMissingAttribute(Node node, TypeRef receiver, TypeRef lacking) {
  const std::string name = node.name("attr");
  TypeRef instance = lacking->is(TypeKind::Module)
                         ? nullptr
                         : types_.asInstance(lacking->is(TypeKind::Class) ? lacking->arguments[0] : lacking);
  if (!isReporting() || isDunder(name) || module_.foreignAttributes.contains(name)) return;
  if (isDoubtful(lacking) &&
      (name.size() < 5 || closestName(name, namesOf(types_.membersOf(lacking))).empty()))
    return;
  for (TypeRef ancestor : instance ? instance->cls->ancestors : Types()) {
    const Module& home = *ancestor->cls->scope->module;
    // It may be set from outside, exist on another platform, or be private to a stub or through mangling.
    const bool isPlain = home.name == "builtins" || home.name == "typing";
    if (home.foreignAttributes.contains(name) || home.absentNames.contains(name) ||
        (home.foreignAttributes.contains("*") && !isPlain))
      return;
    if (name.starts_with('_') && ((home.isStub && !isPlain) || name.find("__") != std::string::npos)) return;
  }
  // A base class or a mixin may rely on what its subclasses define.
  const Function* method = host_.function;
  if (instance && instance->cls->scope->module->origin == Module::Origin::Project) {
    const bool isOwn = method && method->owner == instance->cls && isOneOf(spell(node["value"]), "self cls");
    const std::string& cls = instance->cls->name;
    if (isOwn && (cls.find("Mixin") != std::string::npos || cls.find("MixIn") != std::string::npos ||
                  cls.find("Base") != std::string::npos || cls.find("Abstract") != std::string::npos))
      return;
    for (const Class& other : instance->cls->scope->module->classes) {
      if (!isOwn && !receiver->isLoose) break;
      types_.instanceOf(other);
      if (other.derivesFrom(*instance->cls) && (Analyzer::findMember(other, name) || other.hasUnknownBase))
        return;
    }
  }

  const Span span = tailOf(node.span(), name.size());
  const std::string owner = lacking->is(TypeKind::Module) ? "module " + backquoted(lacking->module->name)
                                                          : backquoted(describe(lacking));
  const bool isPartial = std::ranges::any_of(
      receiver->members(), [&](TypeRef each) { return types_.member(each, name).type != nullptr; });
  if (isPartial) {
    report(Code::UnknownAttribute, span,
           subjectOf(node["value"]) + " may be " + owner + ", which has no attribute " + backquoted(name),
           "its type is " + backquoted(describe(receiver)) +
               "; tell the cases apart with `isinstance` first");
    return;
  }
  Diagnostic* diagnostic =
      report(Code::UnknownAttribute, span, owner + " has no attribute " + backquoted(name));
  if (!diagnostic) return;
  if (const std::string usual(usualName(lacking, name)); !usual.empty()) {
    diagnostic->help = "did you mean " + backquoted(usual) + "?";
    diagnostic->fix = {"Change to " + backquoted(usual), {{span, usual}}};
  } else if (isOneOf(name, "length size len") && types_.member(lacking, "__len__").type) {
    diagnostic->help =
        "write " + backquoted("len(" + (spell(node["value"]).empty() ? "..." : spell(node["value"])) + ")");
  } else if (lacking->isOf("typing.Coroutine")) {
    diagnostic->help = "did you forget `await`?";
  } else {
    suggestName(diagnostic, span, name, namesOf(types_.membersOf(lacking)));
  }
}

void Walker::reportOperands(Node node, Kind op, const Argument& left, const Argument& right) {
  const auto isNumber = [](TypeRef type) {
    return type->isOf("builtins.int") || type->isOf("builtins.float");
  };
  if (isDoubtful(left.type) || isDoubtful(right.type)) return;
  std::string help;
  for (const auto& [text, number] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    if (text->type->isOf("builtins.str") && isNumber(number->type))
      help =
          op == Kind::Add
              ? "convert the number with " +
                    backquoted("str(" + (spell(number->node).empty() ? "..." : spell(number->node)) + ")") +
                    ", or use an f-string"
              : "convert the text with `int(...)` or `float(...)`";
    if (text->type->is(TypeKind::Function)) help = "did you mean to call " + subjectOf(text->node) + "?";
  }
  if (op == Kind::Add && left.type->isOf("builtins.list") && help.empty())
    help = "to add one item, put it in brackets or use `append`";
  if (recorded(left.node)->is(TypeKind::Union) || recorded(right.node)->is(TypeKind::Union))
    help = "tell the cases apart with `isinstance` first";
  report(Code::UnsupportedOperation, node.span(),
         backquoted(std::string(operatorSign(op)) + (node.is(Kind::AugAssign) ? "=" : "")) +
             " is not supported between " + backquoted(describe(left.type)) + " and " +
             backquoted(describe(right.type)),
         help);
}

void Walker::reportCall(Node call, const CallProblem& problem, const Arguments& arguments) {
  if (!isReporting()) return;
  const std::string bare = lastName(call).empty() ? "the function" : backquoted(lastName(call));
  const Argument* argument =
      problem.argument < arguments.list.size() ? &arguments.list[problem.argument] : nullptr;
  const std::string usage = "its signature is " + backquoted(lastName(call) + describe(problem.callee));
  const Function* function = problem.callee->function;
  Diagnostic* diagnostic = nullptr;
  switch (problem.kind) {
  case CallProblem::Kind::NotCallable:
    report(Code::NotCallable, call["func"].span(),
           subjectOf(call["func"]) + " is " + backquoted(describe(problem.callee)) +
               ", which cannot be called",
           problem.callee->module && problem.callee->module->scope().find(lastName(call))
               ? "did you mean " + backquoted(spell(call["func"]) + "." + lastName(call)) + "?"
           : call.children().size() == 1 ? "remove the parentheses"
                                         : "");
    return;
  case CallProblem::Kind::Mismatch: {
    if (isUntyped_ && function && function->scope->module->isStub &&
        function->scope->module->name != "builtins")
      return;
    const Parameter& parameter = problem.parameters[0];
    const bool isNamed =
        !parameter.name.empty() && !parameter.collects() &&
        !(parameter.kind == Parameter::Kind::PositionalOnly && function && function->scope->module->isStub);
    const std::string which = isNamed                  ? "parameter " + backquoted(parameter.name)
                              : argument->name.empty() ? "argument " + std::to_string(problem.argument + 1)
                                                       : "argument " + backquoted(argument->name);
    return reportMismatch(Code::BadCall, argument->node,
                          argument->type ? argument->type : recorded(argument->node), parameter.type,
                          which + " of " + bare + " must be", function ? parameter.node : Node(),
                          function ? function->scope->module : nullptr);
  }
  case CallProblem::Kind::TooMany: {
    const size_t taken = std::ranges::count_if(problem.callee->parameters, &Parameter::isPositional);
    const size_t given = std::ranges::count(arguments.list, Argument::Kind::Positional, &Argument::kind);
    const bool hasOptional = taken > 0 && problem.callee->parameters[taken - 1].hasDefault;
    diagnostic =
        report(Code::BadCall, argument->node.span(),
               bare + " takes " + (hasOptional ? "at most " : "") + counted(taken, "positional argument") +
                   ", but " + std::to_string(given) + (given == 1 ? " is given" : " are given"),
               usage);
    break;
  }
  case CallProblem::Kind::Missing: {
    std::string names;
    for (const Parameter& parameter : problem.parameters)
      names += (names.empty() ? "" : ", ") +
               backquoted(parameter.name.empty() ? describe(parameter.type) : parameter.name);
    diagnostic = report(Code::BadCall, call.span(),
                        "the call of " + bare + " lacks " +
                            (problem.parameters.size() == 1 ? "an argument for " : "arguments for ") + names,
                        usage);
    break;
  }
  case CallProblem::Kind::Repeated:
  case CallProblem::Kind::UnknownKeyword: {
    const Nodes keywords = call.list("keywords");
    const Span whole =
        std::ranges::find(keywords, argument->node, [](Node keyword) { return keyword["value"]; })->span();
    const Span span{whole.line, whole.column, whole.line, whole.column + int(argument->name.size())};
    const bool isRepeated = problem.kind == CallProblem::Kind::Repeated;
    const bool exists = std::ranges::count(problem.callee->parameters, argument->name, &Parameter::name) > 0;
    diagnostic = report(Code::BadCall, span,
                        isRepeated ? bare + " is given " + backquoted(argument->name) + " twice"
                        : exists   ? bare + " takes " + backquoted(argument->name) + " only by position"
                                   : bare + " has no parameter " + backquoted(argument->name),
                        usage);
    std::vector<std::string> names;
    for (const Parameter& parameter : problem.callee->parameters) names.push_back(parameter.name);
    if (!exists) suggestName(diagnostic, span, argument->name, names);
    break;
  }
  case CallProblem::Kind::NoOverload: {
    if (isUntyped_) return;
    std::string given;
    for (size_t i = 0; i < arguments.list.size(); ++i) {
      const Argument& each = arguments.list[i];
      if (each.type && hasNone(each.type) && each.type->is(TypeKind::Union)) {
        Arguments tested = arguments;
        tested.list[i].type = types_.withoutNone(each.type);
        if (!types_.call(problem.callee, tested).problem)
          return reportNone(each.node, each.type, "is not accepted by " + bare);
      }
      given += (i == 0 ? "" : ", ") + (each.name.empty() ? "" : each.name + "=") +
               describe(each.type ? each.type : recorded(each.node));
    }
    std::string forms;
    const Types& signatures = problem.callee->arguments;
    for (size_t i = 0; i < std::min<size_t>(signatures.size(), 3); ++i)
      forms +=
          (i == 0 ? "" : " or ") + backquoted(describe(types_.function(signatures[i]->parameters, nullptr)));
    report(Code::BadCall, call.span(), "no form of " + bare + " takes " + backquoted("(" + given + ")"),
           "it takes " + forms + (signatures.size() > 3 ? ", among others" : ""));
    return;
  }
  }
  if (diagnostic && function && function->scope->module->origin == Module::Origin::Project &&
      function->symbol)
    diagnostic->notes.push_back(
        {function->scope->module->path, function->symbol->nameSpan(), "defined here"});
}

} // namespace hasten::check::inference
