// What the statements of a class body put in its namespace.
#include "lower/classes.h"

#include "lower/constants.h"
#include "lower/directives.h"
#include "lower/standalone.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Meaning;
using syntax::Node;
using syntax::Nodes;
using syntax::Object;
using syntax::Scope;

/// Library callables whose result is never a descriptor.
constexpr std::string_view kPlainMakers[] = {"builtins.list",
                                             "builtins.dict",
                                             "builtins.set",
                                             "builtins.frozenset",
                                             "builtins.tuple",
                                             "builtins.bytearray",
                                             "builtins.bytes",
                                             "builtins.str",
                                             "builtins.int",
                                             "builtins.float",
                                             "builtins.bool",
                                             "builtins.range",
                                             "builtins.object",
                                             "builtins.len",
                                             "builtins.sorted",
                                             "collections.deque",
                                             "collections.Counter",
                                             "collections.defaultdict",
                                             "collections.OrderedDict",
                                             "itertools.count",
                                             "array.array",
                                             "re.compile",
                                             "random.Random"};
constexpr std::string_view kPlainValues[] = {"math.pi",  "math.e",   "math.tau",
                                             "math.inf", "math.nan", "sys.maxsize"};
constexpr const char* kDescriptorMethods[] = {"__get__", "__set__", "__delete__", "__set_name__"};

/// Each item of a display takes code of its own.
constexpr size_t kLongestDisplay = 128;

bool isFunction(Node node) { return node.is(Kind::FunctionDef, Kind::AsyncFunctionDef); }

bool assignsNames(Node statement) {
  return statement.is(Kind::Assign, Kind::AnnAssign) &&
         std::ranges::all_of(syntax::targetsOf(statement), [](Node target) { return target.is(Kind::Name); });
}

std::optional<std::set<std::string>> slotsIn(const Scope& scope, Node value) {
  std::set<std::string> slots;
  for (const Node item : value.is(Kind::Tuple, Kind::List) ? value.list("elts") : Nodes{value}) {
    if (!item.isString() || item.name("value") == "__dict__") return std::nullopt;
    slots.insert(scope.mangle(item.name("value")));
  }
  return slots;
}

/// The names that something binds other than a `def` or a simple assignment at the top of the body.
std::set<std::string> irregularNames(const Scope& scope) {
  std::map<std::string, int> counts = scope.bindings;
  for (const Node statement : scope.node.list("body")) {
    if (isFunction(statement) || statement.is(Kind::ClassDef)) --counts[scope.mangle(statement.name("name"))];
    if (assignsNames(statement) && statement["value"])
      for (const Node target : syntax::targetsOf(statement)) --counts[scope.mangle(target.name("id"))];
  }
  std::set<std::string> names;
  for (const auto& [name, count] : counts)
    if (count != 0) names.insert(name);
  return names;
}

/// Calls `visit` on each node that the body itself evaluates.
void forEachInBody(Node node, llvm::function_ref<void(Node)> visit) {
  visit(node);
  Nodes children = node.children();
  if (isFunction(node) || node.is(Kind::ClassDef))
    for (const Node statement : node.list("body")) std::erase(children, statement);
  if (node.is(Kind::Lambda)) std::erase(children, node["body"]);
  for (const Node child : children) forEachInBody(child, visit);
}

} // namespace

bool ClassReader::readBody(Class& cls) {
  const Scope& scope = cls.scope;
  const std::set<std::string> irregular = irregularNames(scope);
  if (irregular.contains("__slots__") || scope.globalsRead.contains("__annotations__") ||
      scope.bound.contains("__annotations__"))
    return false;
  cls.isIrregular = !irregular.empty();
  const auto forget = [&](const std::string& name) {
    cls.shape.members[name] = {};
    cls.values.erase(name);
    cls.marked.erase(name);
  };
  for (const Node statement : scope.node.list("body")) {
    for (const std::string& name : irregular) forget(name);
    if (isFunction(statement)) {
      readMethod(cls, statement);
    } else if (statement.is(Kind::ClassDef)) {
      forget(scope.mangle(statement.name("name")));
    } else if (assignsNames(statement)) {
      const Node value = statement["value"];
      const bool annotates = statement.is(Kind::AnnAssign) && statement.value("simple").isTrue();
      for (const Node target : syntax::targetsOf(statement)) {
        const std::string name = scope.mangle(target.name("id"));
        cls.declarations.push_back({name, annotates ? statement["annotation"] : Node(), value});
        if (value && !readAssignment(cls, name, value)) return false;
      }
    } else {
      cls.isIrregular |= !statement.is(Kind::Pass, Kind::Expr, Kind::Assert);
    }
  }
  for (const std::string& name : irregular) forget(name);
  cls.mayBeMarked.insert(irregular.begin(), irregular.end());
  return true;
}

void ClassReader::readMethod(Class& cls, Node definition) {
  const std::string name = cls.scope.mangle(definition.name("name"));
  const SourceFunctionId function = ids_.at(&cls.module.file->scopes->openedBy(definition));
  ClassMember member{name == "__class_getitem__" ? MemberKind::ClassMethod : MemberKind::Method, function};
  bool isMarked = false;
  bool isUnsure = false;
  const Nodes decorators = definition.list("decorator_list");
  for (const Node decorator : llvm::reverse(decorators)) {
    const std::string library = libraryName(cls, decorator);
    const bool isBare = member.kind == MemberKind::Method;
    const auto previous = decorator.is(Kind::Attribute) && decorator["value"].is(Kind::Name)
                              ? cls.shape.members.find(cls.scope.mangle(decorator["value"].name("id")))
                              : cls.shape.members.end();
    const std::string role =
        previous != cls.shape.members.end() && previous->second.kind == MemberKind::Property
            ? decorator.name("attr")
            : "";
    if (library == "typing.override" || library == "typing.final" ||
        isDirective(meanings_, cls.module, cls.scope, decorator))
      continue;
    if (library == "typing.overload") {
      // What is left raises when it is called, until the real definition replaces it.
      member = {};
    } else if (isBare && library == "abc.abstractmethod") {
      isMarked = true;
    } else if (isBare && library == "builtins.staticmethod") {
      member.kind = MemberKind::StaticMethod;
    } else if (isBare && library == "builtins.classmethod") {
      member.kind = MemberKind::ClassMethod;
    } else if (isBare && library == "builtins.property") {
      member.kind = MemberKind::Property;
    } else if (isBare && library == "functools.cached_property" && !isMarked) {
      member.kind = MemberKind::CachedProperty;
    } else if (isBare && (role == "setter" || role == "deleter") && previous->first == name) {
      member = previous->second;
      SourceFunctionId& accessor = role == "setter" ? member.setter : member.deleter;
      isUnsure |= cls.mayBeMarked.contains(name) || (accessor && cls.marked.contains(name));
      isMarked |= cls.marked.contains(name);
      accessor = function;
      cls.described.insert(decorator["value"]);
    } else {
      member = {};
      cls.shape.methodsLeak = true;
      const std::string maker = libraryName(cls, decorator.is(Kind::Call) ? decorator["func"] : decorator);
      isUnsure |= isMarked || maker.empty() || maker.starts_with("abc.");
    }
  }
  cls.shape.members[name] = member;
  cls.values.erase(name);
  isMarked ? void(cls.marked.insert(name)) : void(cls.marked.erase(name));
  if (isUnsure || (isMarked && member.kind == MemberKind::Unknown)) cls.mayBeMarked.insert(name);
}

bool ClassReader::readAssignment(Class& cls, const std::string& name, Node value) {
  if (name == "__slots__") {
    cls.shape.slots = slotsIn(cls.scope, value);
    return cls.shape.slots.has_value();
  }
  const std::string source = value.is(Kind::Name) ? cls.scope.mangle(value.name("id")) : "";
  const auto aliased = cls.shape.members.find(source);
  ClassMember member;
  if (aliased != cls.shape.members.end() && aliased->second.function &&
      aliased->second.kind != MemberKind::CachedProperty) {
    member = aliased->second;
    cls.described.insert(value);
  } else {
    member = memberFor(cls, name, value);
  }
  const Object constant = fold(cls.module, cls.scope, value, cls.values);
  constant ? void(cls.values[name] = constant) : void(cls.values.erase(name));
  cls.marked.contains(source) ? void(cls.marked.insert(name)) : void(cls.marked.erase(name));
  if (member.kind == MemberKind::Unknown || cls.mayBeMarked.contains(source)) cls.mayBeMarked.insert(name);
  cls.shape.members[name] = member;
  return true;
}

ClassMember ClassReader::memberFor(Class& cls, const std::string& name, Node value) {
  if (const Object constant = fold(cls.module, cls.scope, value, cls.values))
    return {MemberKind::Constant, {}, intern(constants_, constant)};
  if (const std::optional<ClassMember> display = displayFor(cls, name, value)) return *display;
  const Value given = valueOf(cls.module, cls.scope, value);
  if (given == Value::Instance) cls.instances.insert(name);
  if (isStandalone && !definesDescriptors() && llvm::is_contained(evaluatedInClass(cls.scope.node), value))
    return {.kind = MemberKind::Variable, .start = ClassMember::Start::Computed};
  return {given == Value::Anything ? MemberKind::Unknown : MemberKind::Variable};
}

std::optional<ClassMember> ClassReader::displayFor(const Class& cls, const std::string& name, Node value) {
  using Start = ClassMember::Start;
  Nodes items;
  Start start = Start::Unknown;
  if (value.is(Kind::List)) {
    start = Start::List;
    items = value.list("elts");
  } else if (value.is(Kind::Dict)) {
    start = Start::Dict;
    for (const auto [key, item] : llvm::zip(value.list("keys"), value.list("values")))
      items.insert(items.end(), {key, item});
  } else if (value.is(Kind::Call) && value.children().size() == 1 &&
             libraryName(cls, value["func"]) == "builtins.set") {
    start = Start::Set;
  }
  bool isShared = false;
  for (const Node statement : cls.scope.node.list("body")) {
    isShared |=
        statement.is(Kind::Assign) && statement["value"] == value && statement.list("targets").size() > 1;
    forEachInBody(statement, [&](Node node) {
      isShared |=
          node.is(Kind::Name) && node["ctx"].is(Kind::Load) && cls.scope.mangle(node.name("id")) == name;
    });
  }
  if (start == Start::Unknown || isShared || items.size() > kLongestDisplay) return std::nullopt;
  ir::Constant tuple{ir::Constant::Kind::Tuple};
  for (const Node item : items) {
    const Object constant = item ? fold(cls.module, cls.scope, item, cls.values) : Object();
    if (!constant) return std::nullopt;
    tuple.items.push_back(intern(constants_, constant));
  }
  return ClassMember{.kind = MemberKind::Variable, .constant = constants_.intern(tuple), .start = start};
}

bool ClassReader::leaksMethods(const Class& cls) const {
  const Nodes body = cls.scope.node.list("body");
  std::set<std::string> functions;
  for (const Node statement : body)
    if (isFunction(statement)) functions.insert(cls.scope.mangle(statement.name("name")));
  for (const Declaration& declaration : cls.declarations)
    if (cls.described.contains(declaration.value)) functions.insert(declaration.name);

  bool leaks = std::ranges::any_of(functions, [&](const std::string& name) {
    const auto member = cls.shape.members.find(name);
    return member == cls.shape.members.end() || !member->second.function;
  });
  for (const Node statement : body)
    forEachInBody(statement, [&](Node node) {
      const bool mentions = node.is(Kind::Name) && node["ctx"].is(Kind::Load) &&
                            functions.contains(cls.scope.mangle(node.name("id")));
      leaks |= (isFunction(node) && node != statement) ||
               ((mentions || node.is(Kind::Lambda)) && !cls.described.contains(node));
    });
  return leaks;
}

/// Sees through `locals` and through the globals of the module that are fixed to constants.
Object ClassReader::fold(const syntax::ProjectModule& module, const Scope& scope, Node expression,
                         const std::map<std::string, Object>& locals) {
  return syntax::Folder([&](const std::string& spelled) -> Object {
           const std::string name = scope.mangle(spelled);
           if (scope.owner(name)) return locals.contains(name) ? locals.at(name) : Object();
           const Meaning meaning = meanings_.ofGlobal(module, name);
           if (!meaning.statement.is(Kind::Assign, Kind::AnnAssign)) return {};
           const auto [found, added] = foldedGlobals_.try_emplace(meaning.statement);
           if (added)
             found->second =
                 fold(*meaning.module, meaning.module->file->scopes->module(), meaning.statement["value"]);
           return found->second;
         })
      .fold(expression);
}

ClassReader::Value ClassReader::valueOf(const syntax::ProjectModule& module, const Scope& scope,
                                        Node expression) {
  const auto isBuiltin = [&](Node part) { return valueOf(module, scope, part) == Value::Builtin; };
  switch (expression.kind()) {
  case Kind::Constant:
  case Kind::JoinedStr:
  case Kind::Tuple:
  case Kind::List:
  case Kind::Set:
  case Kind::Dict:
  case Kind::ListComp:
  case Kind::SetComp:
  case Kind::DictComp: return Value::Builtin;
  case Kind::UnaryOp: return isBuiltin(expression["operand"]) ? Value::Builtin : Value::Anything;
  case Kind::BinOp:
    return isBuiltin(expression["left"]) && isBuiltin(expression["right"]) ? Value::Builtin : Value::Anything;
  case Kind::IfExp:
    return std::min(valueOf(module, scope, expression["body"]), valueOf(module, scope, expression["orelse"]));
  case Kind::Call: return valueOfCall(module, scope, expression);
  case Kind::Name:
  case Kind::Attribute: break;
  default: return Value::Anything;
  }

  const Meaning meaning = meanings_.of(module, scope, expression);
  if (llvm::is_contained(kPlainValues, meaning.libraryName())) return Value::Builtin;
  if (meaning.statement.is(Kind::Assign, Kind::AnnAssign)) {
    const auto [found, added] = globalValues_.try_emplace(meaning.statement, Value::Anything);
    if (added)
      found->second =
          valueOf(*meaning.module, meaning.module->file->scopes->module(), meaning.statement["value"]);
    return found->second;
  }
  const Class* owner =
      expression.is(Kind::Attribute) ? classOf(meanings_.of(module, scope, expression["value"])) : nullptr;
  const bool isEnumerator =
      owner && std::ranges::count(owner->shape.enumerators, expression.name("attr"), &Enumerator::name) != 0;
  return isEnumerator && !definesDescriptors() ? Value::Instance : Value::Anything;
}

ClassReader::Value ClassReader::valueOfCall(const syntax::ProjectModule& module, const Scope& scope,
                                            Node call) {
  const Meaning callee = meanings_.of(module, scope, call["func"]);
  if (llvm::is_contained(kPlainMakers, callee.libraryName())) return Value::Builtin;
  return !definesDescriptors() && classOf(callee) ? Value::Instance : Value::Anything;
}

bool ClassReader::definesDescriptors() const {
  return std::ranges::any_of(kDescriptorMethods, [&](const char* name) { return uses_.defines(name); });
}

} // namespace hasten::lower
