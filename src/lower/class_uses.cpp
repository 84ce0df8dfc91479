// A class that is only called, read or compared stays in sight, and only the stores that name it can change
// it. Any other use leaks it, and then so can each store whose receiver is not known to be something else.
#include "lower/class_uses.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Nodes;
using syntax::Scope;

/// Assigning these changes nothing that an instance's behaviour rests on.
constexpr std::string_view kHarmless[] = {"__doc__",     "__class__",     "__dict__",   "__cause__",
                                          "__context__", "__traceback__", "__wrapped__"};
/// Attributes that give a class without naming it.
constexpr std::string_view kReflective[] = {
    "__bases__",     "__base__",       "__mro__",        "mro",        "__subclasses__",
    "__self__",      "__objclass__",   "__func__",       "__reduce__", "__reduce_ex__",
    "__thisclass__", "__self_class__", "default_factory"};
/// Functions of the library that change a class that they are given.
constexpr std::string_view kMutators[] = {"setattr",        "delattr",           "dataclass",
                                          "total_ordering", "update_wrapper",    "wraps",
                                          "deprecated",     "runtime_checkable", "update_abstractmethods"};
/// Methods of argparse and optparse that set attributes on their second argument.
constexpr std::string_view kParsers[] = {"parse_args", "parse_known_args", "parse_intermixed_args",
                                         "parse_known_intermixed_args"};
/// Builtins that neither keep nor change a class that they are given.
constexpr std::string_view kInspectors[] = {"isinstance", "issubclass", "super", "print",   "repr",
                                            "str",        "id",         "hash",  "len",     "list",
                                            "sorted",     "enumerate",  "tuple", "hasattr", "callable"};
/// These at most call their first argument.
constexpr std::string_view kCallers[] = {"collections.defaultdict", "typing.cast"};
constexpr std::string_view kLibraryBases[] = {"ABC", "ABCMeta", "Generic", "Protocol", "Enum", "IntEnum"};
constexpr std::string_view kMarkers[] = {"ClassVar", "InitVar", "KW_ONLY"};
constexpr std::string_view kTransparent[] = {"classmethod", "abstractmethod", "override", "final",
                                             "overload"};

bool isName(Node node, std::string_view name) { return node.is(Kind::Name) && node.name("id") == name; }

bool opensScope(Node node) {
  return node.is(Kind::Lambda, Kind::ListComp, Kind::SetComp, Kind::DictComp, Kind::GeneratorExp);
}

bool fillsNamespace(Node call) {
  const Nodes arguments = call.list("args");
  return call["func"].is(Kind::Attribute) && llvm::is_contained(kParsers, call["func"].name("attr")) &&
         (arguments.size() > 1 || syntax::hasStarred(arguments) ||
          std::ranges::any_of(call.list("keywords"), [](Node given) { return given.name("arg") != "args"; }));
}

/// The class in whose body a function is defined, or null.
const Scope* classAround(const Scope& function) {
  const Scope* parent = function.parent;
  if (parent->kind == Scope::Kind::TypeParameters) parent = parent->parent;
  return parent->kind == Scope::Kind::Class ? parent : nullptr;
}

} // namespace

void ClassUses::Classes::merge(const Classes& others) {
  all |= others.all;
  named.insert(others.named.begin(), others.named.end());
  families.insert(others.families.begin(), others.families.end());
}

bool ClassUses::Classes::has(const std::vector<std::string>& lineage) const {
  return all || named.contains(lineage.front()) ||
         std::ranges::any_of(lineage, [&](const std::string& name) { return families.contains(name); });
}

ClassUses::ClassUses(const syntax::Project& project, const syntax::Exposures& exposures,
                     const syntax::Meanings& meanings, const TypeExpressions& types)
    : exposures_(exposures), meanings_(meanings), types_(types) {
  for (const syntax::ProjectModule& module : project.modules) collectNames(module);
  for (const syntax::ProjectModule& module : project.modules) {
    module_ = &module;
    scan(module.file->scopes->module(), module.file->root(), Position::Harmless);
  }
  const bool checksClasses = defines("__subclasshook__") || defines("__subclasscheck__");
  // A library's application may do either.
  registers |= checksClasses || project.isLibrary();
  Classes& leaked = reaching(Position::Value);
  leaked.all |= checksClasses || defines("__instancecheck__");
  if (types.areRead()) leaked.merge(reaching(Position::Type));
  if (keepsKeys_ || defines("__getitem__") || defines("__missing__") || defines("__class_getitem__"))
    leaked.merge(reaching(Position::Key));
  for (const AttributeStore& store : stores_) file(store);
}

void ClassUses::collectNames(const syntax::ProjectModule& module) {
  const syntax::Scopes& scopes = *module.file->scopes;
  for (const auto& [scope, statement] : scopes.imports)
    for (const Node alias : statement.list("names"))
      if (!alias.name("asname").empty()) originals_.emplace(alias.name("asname"), alias.name("name"));
  for (const Scope& scope : scopes.all) {
    if (scope.kind != Scope::Kind::Class) continue;
    classNames_.insert(scope.name());
    defined_.insert(scope.bound.begin(), scope.bound.end());
  }
  for (const auto& [name, line] : scopes.globalLines)
    if (namedTupleCall(meanings_, module, name)) classNames_.insert(name);
}

std::vector<std::string> ClassUses::spellings(Node expression) const {
  if (!expression.is(Kind::Name, Kind::Attribute)) return {};
  std::vector<std::string> names{expression.name(expression.is(Kind::Name) ? "id" : "attr")};
  for (size_t i = 0; i < names.size(); ++i)
    for (const auto& [alias, original] : llvm::make_range(originals_.equal_range(names[i])))
      if (!llvm::is_contained(names, original)) names.push_back(original);
  return names;
}

bool ClassUses::mayName(Node expression, std::string_view original) const {
  return llvm::is_contained(spellings(expression), original);
}

bool ClassUses::mayBeIn(std::string_view text, std::string_view original) const {
  const auto isIn = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  return isIn(original) || std::ranges::any_of(originals_, [&](auto& entry) {
           return entry.second == original && isIn(entry.first);
         });
}

ClassUses::Variable ClassUses::variable(const Scope& scope, const std::string& name) const {
  const Scope* owner = scope.owner(scope.mangle(name));
  if (!owner)
    for (owner = &scope; owner->parent;) owner = owner->parent;
  return {owner, scope.mangle(name)};
}

/// The method whose first parameter the expression is, or null.
const Scope* ClassUses::methodReceiving(const Scope& scope, Node expression) const {
  if (!expression.is(Kind::Name)) return nullptr;
  const Scope* owner = variable(scope, expression.name("id")).first;
  if (owner->kind != Scope::Kind::Function || !classAround(*owner)) return nullptr;
  Nodes positional = owner->node["args"].list("posonlyargs");
  if (positional.empty()) positional = owner->node["args"].list("args");
  return !positional.empty() && positional[0].name("arg") == expression.name("id") ? owner : nullptr;
}

bool ClassUses::takesClass(const Scope& method) const {
  const std::string name = method.name();
  return name == "__init_subclass__" || name == "__class_getitem__" || name == "__new__" ||
         std::ranges::any_of(method.node.list("decorator_list"),
                             [&](Node decorator) { return mayName(decorator, "classmethod"); });
}

bool ClassUses::isOwnClass(const Scope& scope, Node expression) const {
  const Scope* method = methodReceiving(scope, expression);
  return method && takesClass(*method) && method->bindingsOf(expression.name("id")) == 1;
}

/// The class of which the expression is sure to be an instance, or null. It needs the whole scan.
const Scope* ClassUses::classOfSelf(const Scope& scope, Node expression) const {
  const Scope* method = methodReceiving(scope, expression);
  if (!method || takesClass(*method) || method->bindingsOf(expression.name("id")) != 1 ||
      unbound_.contains(method->name()) ||
      std::ranges::any_of(method->node.list("decorator_list"),
                          [&](Node decorator) { return mayName(decorator, "staticmethod"); }))
    return nullptr;
  return classAround(*method);
}

/// The classes that an expression gives without their having leaked first.
ClassUses::Classes ClassUses::classesIn(const Scope& scope, Node expression) const {
  // `Box[int]` passes its attributes on to `Box`.
  if (expression.is(Kind::Subscript)) return classesIn(scope, expression["value"]);
  if (expression.is(Kind::Call)) return {mayName(expression["func"], "type")};
  Classes classes;
  for (const std::string& name : spellings(expression)) {
    classes.all |=
        name == "__class__" || (!classNames_.contains(name) && llvm::is_contained(kLibraryBases, name));
    if (classNames_.contains(name)) classes.named.insert(name);
  }
  if (const Scope* method = methodReceiving(scope, expression); method && takesClass(*method))
    classes.families.insert(classAround(*method)->name());
  return classes;
}

void ClassUses::scan(const Scope& scope, Node node, Position position) {
  if (types_.contains(node)) position = Position::Type;
  const bool isRead = node.is(Kind::Call) ||
                      (node.is(Kind::Name, Kind::Attribute, Kind::Subscript) && node["ctx"].is(Kind::Load));
  if (isRead && position >= Position::Key) reaching(position).merge(classesIn(scope, node));
  switch (node.kind()) {
  case Kind::FunctionDef:
  case Kind::AsyncFunctionDef:
  case Kind::ClassDef: return scanDefinition(scope, node);
  case Kind::Name: return scanName(scope, node, position);
  case Kind::Attribute: return scanAttribute(scope, node, position);
  case Kind::Call:
    if (position == Position::Decorator) return scanChildren(scope, node, position);
    return scanCall(scope, node);
  case Kind::Assign:
  case Kind::AnnAssign:
  case Kind::AugAssign: return scanAssignment(scope, node);
  case Kind::Constant:
    if (node.isString()) {
      const std::string text = node.name("value");
      reaching(Position::Value).all |= text == "__class__" || llvm::is_contained(kReflective, text);
      registers |= text == "register";
    }
    return;
  default: scanChildren(opensScope(node) ? module_->file->scopes->openedBy(node) : scope, node, position);
  }
}

void ClassUses::scanChildren(const Scope& scope, Node node, Position position) {
  const auto positionOf = [&](Node child) {
    switch (node.kind()) {
    case Kind::Tuple:
    case Kind::List: return position;
    case Kind::Compare:
    case Kind::FormattedValue: return Position::Harmless;
    case Kind::Call: return child == node["func"] ? position : Position::Value;
    case Kind::MatchClass: return child == node["cls"] ? Position::Harmless : Position::Value;
    case Kind::For:
      return child == node["iter"] && !child.is(Kind::Tuple, Kind::List) ? Position::Harmless
                                                                         : Position::Value;
    case Kind::BinOp: return node["op"].is(Kind::BitOr) ? Position::Type : Position::Value;
    case Kind::Subscript:
      if (child == node["value"] && position == Position::Type) return position;
      if (child == node["value"])
        return child.is(Kind::Name, Kind::Attribute) ? Position::Harmless : Position::Value;
      return node["ctx"].is(Kind::Load) ? Position::Key : Position::Value;
    default: return Position::Value;
    }
  };
  for (const Node child : node.children()) scan(scope, child, positionOf(child));
}

void ClassUses::scanDefinition(const Scope& scope, Node definition) {
  const Scope& inner = module_->file->scopes->openedBy(definition);
  const Nodes decorators = definition.list("decorator_list");
  for (const Node decorator : decorators) scan(scope, decorator, Position::Decorator);
  for (const Node parameter : definition.typeParameters()) scan(scope, parameter, Position::Value);
  if (definition.is(Kind::ClassDef)) {
    for (const Node base : definition.list("bases")) scan(scope, base, Position::Harmless);
    for (const Node keyword : definition.list("keywords"))
      scan(scope, keyword["value"],
           keyword.name("arg") == "metaclass" ? Position::Harmless : Position::Value);
  } else {
    scan(scope, definition["args"], Position::Value);
    if (definition["returns"]) scan(scope, definition["returns"], Position::Value);
    if (decorators.empty()) ++freshBindings_[variable(scope, definition.name("name"))];
    const auto isTransparent = [&](Node decorator) {
      return std::ranges::any_of(kTransparent,
                                 [&](std::string_view name) { return mayName(decorator, name); });
    };
    // The class goes to a wrapper, or to a function that is not seen to be a method.
    if (takesClass(inner) && !classAround(inner))
      reaching(Position::Value).all = true;
    else if (takesClass(inner) &&
             (!std::ranges::all_of(decorators, isTransparent) ||
              (definition["args"].list("args").empty() && definition["args"].list("posonlyargs").empty())))
      reaching(Position::Value).families.insert(classAround(inner)->name());
  }
  for (const Node statement : definition.list("body")) scan(inner, statement, Position::Value);
}

/// For a Name, and for the last part of an Attribute.
void ClassUses::scanName(const Scope& scope, Node node, Position position) {
  if (!node["ctx"].is(Kind::Load) || position == Position::Decorator) return;
  if (node.is(Kind::Name) && scope.kind == Scope::Kind::Class && position == Position::Value)
    unbound_.insert(node.name("id"));
  for (const std::string& name : spellings(node)) {
    const bool isBuiltin = name == "type" || name == "classmethod" || name == "exec" || name == "eval";
    if (isBuiltin) {
      // Attributes and variables often have these names.
      const bool isOther = node.is(Kind::Name)
                               ? scope.owner(node.name("id")) != nullptr ||
                                     (module_->file->scopes->module().bindingsOf(node.name("id")) != 0 &&
                                      !module_->file->scopes->importedGlobals.contains(node.name("id")))
                               : !mayName(node["value"], "builtins");
      if (isOther || (name == "type" && position != Position::Value)) continue;
      reaching(Position::Value).all = true;
    }
    if (name == "exec" || name == "eval" || llvm::is_contained(kMutators, name))
      stores_.push_back({module_, &scope});
    aliasesMarkers |= position != Position::Type && llvm::is_contained(kMarkers, name);
    keepsKeys_ |= name == "defaultdict";
  }
}

void ClassUses::scanAttribute(const Scope& scope, Node node, Position position) {
  const std::string name = node.name("attr");
  const Node receiver = node["value"];
  if (!node["ctx"].is(Kind::Load)) {
    stores_.push_back({module_, &scope, receiver, name, {}, false, node["ctx"].is(Kind::Del)});
  } else if (name == "__setattr__" || name == "__delattr__") {
    // That of `object` refuses a class.
    const bool isObjects =
        isName(receiver, "object") || (receiver.is(Kind::Call) && isName(receiver["func"], "super"));
    thaws |= isObjects;
    if (!isObjects) stores_.push_back({module_, &scope});
  } else if (name == "register") {
    noteRegistration(scope, receiver);
  } else if (position == Position::Value && !classesIn(scope, receiver).isEmpty()) {
    unbound_.insert(name);
  }
  reaching(Position::Value).all |= llvm::is_contained(kReflective, name);
  scanName(scope, node, position);
  scan(scope, receiver, receiver.is(Kind::Tuple, Kind::List) ? Position::Value : Position::Harmless);
}

/// Registering a class with `Sequence` or `Mapping` changes which patterns its instances match.
void ClassUses::noteRegistration(const Scope& scope, Node registry) {
  const syntax::Meaning meaning = meanings_.of(*module_, scope, registry);
  if (meaning.kind == syntax::Meaning::Kind::Module || meaning.statement.is(Kind::FunctionDef)) return;
  registers = true;
  if (meaning.kind == syntax::Meaning::Kind::Library ||
      (!meaning.statement.is(Kind::ClassDef) && !defines("register")))
    stores_.push_back({module_, &scope});
}

void ClassUses::scanCall(const Scope& scope, Node call) {
  const Node callee = call["func"];
  const Nodes arguments = call.list("args");
  const std::string library = meanings_.of(*module_, scope, callee).libraryName();
  const bool deletes = library == "builtins.delattr";
  const bool stores = (deletes || library == "builtins.setattr") && arguments.size() == (deletes ? 2 : 3) &&
                      !syntax::hasStarred(arguments);
  if (stores)
    stores_.push_back({module_, &scope, arguments[0],
                       arguments[1].isString() ? arguments[1].name("value") : "",
                       deletes ? Node() : arguments[2], false, deletes});
  else
    scan(scope, callee, Position::Harmless);
  if (fillsNamespace(call)) stores_.push_back({module_, &scope});

  if (callee.is(Kind::Attribute) && !arguments.empty()) {
    // `Base.method(self)` is sound, unlike `Base.method(other)` and `kind.method(kind)`.
    const Scope* method = methodReceiving(scope, arguments[0]);
    const bool givesSelf = method && !takesClass(*method);
    const bool givesReceiver =
        arguments[0].is(Kind::Name) && isName(callee["value"], arguments[0].name("id"));
    if (!givesSelf && (givesReceiver || !classesIn(scope, callee["value"]).isEmpty()))
      unbound_.insert(callee.name("attr"));
  }
  const bool inspects = library.starts_with("builtins.") &&
                        llvm::is_contained(kInspectors, library.substr(library.find('.') + 1));
  const bool tests = library == "builtins.isinstance" || library == "builtins.issubclass";
  const bool sparesFirst = stores || llvm::is_contained(kCallers, library);
  for (const Node argument : arguments) {
    const bool isSpared = inspects || (sparesFirst && argument == arguments[0]);
    scan(scope, argument,
         tests || (isSpared && !argument.is(Kind::Tuple, Kind::List)) ? Position::Harmless : Position::Value);
  }
  for (const Node keyword : call.list("keywords")) {
    const bool isFactory = library == "dataclasses.field" && keyword.name("arg") == "default_factory";
    scan(scope, keyword["value"], isFactory ? Position::Harmless : Position::Value);
  }
}

void ClassUses::scanAssignment(const Scope& scope, Node statement) {
  const Node value = statement["value"];
  const bool augments = statement.is(Kind::AugAssign);
  if (statement.is(Kind::AnnAssign)) scan(scope, statement["annotation"], Position::Type);
  if (!value) return;
  for (const Node target : syntax::targetsOf(statement)) {
    const size_t first = stores_.size();
    scan(scope, target, Position::Value);
    if (target.is(Kind::Attribute)) {
      stores_[first].value = value;
      stores_[first].augments = augments;
    } else if (target.is(Kind::Name) && !augments && value.is(Kind::Call) && !defines("__new__")) {
      const Node made = meanings_.of(*module_, scope, value["func"]).statement;
      if (made.is(Kind::ClassDef) && made.list("keywords").empty())
        ++freshBindings_[variable(scope, target.name("id"))];
    }
  }
  scan(scope, value, Position::Value);
}

bool ClassUses::isNoClass(const AttributeStore& store) const {
  if (!store.receiver.is(Kind::Name)) return false;
  if (classOfSelf(*store.scope, store.receiver)) return true;
  const Variable named = variable(*store.scope, store.receiver.name("id"));
  if (!named.first->parent &&
      (exposures_.dynamic.contains(store.module) || isRebound(exposures_, store.module->name, named.second)))
    return false;
  const auto fresh = freshBindings_.find(named);
  return fresh != freshBindings_.end() && fresh->second == named.first->bindingsOf(named.second);
}

void ClassUses::file(const AttributeStore& store) {
  attributesStored.insert(store.name);
  if (llvm::is_contained(kHarmless, store.name) || isNoClass(store)) return;
  storesAnything |= store.name.empty();
  const Scope& scope = *store.scope;
  const Node receiver = store.receiver;
  Classes classes = classesIn(scope, receiver);
  const syntax::Meaning meaning = meanings_.of(*store.module, scope, receiver);
  if (meaning.statement.is(Kind::ClassDef)) classes.named.insert(meaning.name);
  bool isCertain = isOwnClass(scope, receiver) || meaning.statement.is(Kind::ClassDef) ||
                   meaning.kind == syntax::Meaning::Kind::Module;

  // `type(self)` and `self.__class__`
  Node instance;
  if (receiver.is(Kind::Attribute) && receiver.name("attr") == "__class__") instance = receiver["value"];
  if (receiver.is(Kind::Call) && classes.all && receiver.list("args").size() == 1)
    instance = receiver.list("args")[0];
  if (const Scope* cls = classOfSelf(scope, instance)) {
    classes = {.families = {cls->name()}};
    isCertain = true;
  }

  if (classes.all) onAll_.push_back(&store);
  for (const std::string& name : classes.named) onNamed_.emplace(name, &store);
  for (const std::string& name : classes.families) onFamily_.emplace(name, &store);
  if (!isCertain) onLeaked_.push_back(&store);
}

std::vector<const AttributeStore*> ClassUses::storesOn(const std::vector<std::string>& lineage,
                                                       bool hasDescriptors) const {
  std::vector<const AttributeStore*> stores = onAll_;
  const auto addFrom = [&](const auto& index, const std::string& name) {
    llvm::append_range(stores, llvm::make_second_range(llvm::make_range(index.equal_range(name))));
  };
  addFrom(onNamed_, lineage.front());
  for (const std::string& name : lineage) addFrom(onFamily_, name);
  // A descriptor is told the class that it is found on.
  if (reaching_.at(Position::Value).has(lineage) ||
      (hasDescriptors && (defines("__get__") || defines("__set_name__"))))
    llvm::append_range(stores, onLeaked_);
  return stores;
}

syntax::Node namedTupleCall(const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                            const std::string& name) {
  const Node statement = meanings.definitionOf(module, name);
  if (!statement.is(Kind::Assign, Kind::AnnAssign) || syntax::targetsOf(statement).size() != 1 ||
      !statement["value"].is(Kind::Call))
    return {};
  const std::string callee =
      meanings.of(module, module.file->scopes->module(), statement["value"]["func"]).libraryName();
  return callee == "collections.namedtuple" || callee == "typing.NamedTuple" ? statement["value"] : Node();
}

} // namespace hasten::lower
