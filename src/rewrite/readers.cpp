#include "rewrite/readers.h"

namespace hasten::rewrite {
namespace {

/// With `ppy` read as `hasten`, and a call as what it calls.
std::string decoratorName(const Module& module, Node decorator) {
  const std::string name = module.meaningOf(decorator.is(Kind::Call) ? decorator["func"] : decorator);
  return name.starts_with("ppy.") ? "hasten" + name.substr(3) : name;
}

bool ignoresAnnotations(const Module& module, Node decorator) {
  if (decorator.is(Kind::Attribute) && isOneOf(decorator.name("attr"), {"setter", "getter", "deleter"}) &&
      module.scopeOf(decorator).kind == Scope::Kind::Class)
    return true;
  return isOneOf(decoratorName(module, decorator),
                 {"builtins.staticmethod", "builtins.classmethod", "builtins.property", "abc.abstractmethod",
                  "functools.cache", "functools.lru_cache", "functools.cached_property",
                  "functools.total_ordering", "contextlib.contextmanager", "contextlib.asynccontextmanager",
                  "typing.final", "typing.override", "enum.unique", "hasten.pure", "hasten.opt",
                  "hasten.inline", "hasten.noinline", "hasten.fastmath", "hasten.dynamic", "hasten.parallel",
                  // It reads the fields, which are never annotated here.
                  "dataclasses.dataclass"});
}

std::string objectionToDecorators(const Module& module, Node definition) {
  for (Node decorator : definition.list("decorator_list"))
    if (!ignoresAnnotations(module, decorator))
      return "`@" + module.text().of(decorator.is(Kind::Call) ? decorator["func"] : decorator) +
             "` may read its annotations";
  return {};
}

bool isInReflective(const Module& module, Node node) {
  for (const Scope* scope = &module.scopeOf(node); scope->parent; scope = scope->parent)
    if (isDefinition(scope->node) || scope->node.is(Kind::ClassDef))
      for (Node decorator : scope->node.list("decorator_list"))
        if (decoratorName(module, decorator) == "hasten.reflective") return true;
  return false;
}

bool hasTypeComment(const Module& module, int firstLine, int lastLine) {
  for (int number = firstLine; number <= lastLine; ++number) {
    const std::string line = module.text().line(number);
    if (const size_t at = line.find("# type:");
        at != std::string::npos && line.find("ignore", at) == std::string::npos)
      return true;
  }
  return false;
}

/// False where the use of a function or class cannot hand it to other code.
bool isPassedOn(const Module& module, Node node) {
  Node parent = module.parentOf(node);
  if (parent.is(Kind::Call) && parent["func"] == node) return false;
  if (parent.is(Kind::Attribute))
    return isDunder(parent.name("attr")) && !isOneOf(parent.name("attr"), {"__name__", "__init__"});
  if (parent.is(Kind::Tuple)) parent = module.parentOf(parent);
  if (parent.is(Kind::Call))
    return !isOneOf(module.meaningOf(parent["func"]),
                    {"builtins.isinstance", "builtins.issubclass", "builtins.super"});
  return !parent.is(Kind::ClassDef, Kind::ExceptHandler, Kind::Raise, Kind::MatchClass, Kind::Compare);
}

} // namespace

AnnotationReaders::AnnotationReaders(const Program& program) : program_(program) {
  for (const auto& module : program.modules) {
    for (Node node : module->nodes()) scan(*module, node);
    for (Node constant : module->scopes().strings)
      if (constant.name("value") == "__annotations__" && reader_.empty()) reader_ = "__annotations__";
  }
}

void AnnotationReaders::noteImport(const std::string& name) {
  const std::string top = name.substr(0, name.find('.'));
  const syntax::Object standard = syntax::Object::import("sys")["stdlib_module_names"];
  if (!library_.empty() || top.empty() || isOneOf(top, {"hasten", "ppy", "numpy", "typing_extensions"}) ||
      PySequence_Contains(standard.get(), syntax::Object::string(top).get()) == 1)
    return;
  for (const auto& module : program_.modules)
    if (module->name == top || module->name.starts_with(top + ".")) return;
  library_ = top;
}

void AnnotationReaders::scan(const Module& module, Node node) {
  if (node.is(Kind::ImportFrom)) noteImport(module.sourceOf(node));
  if (node.is(Kind::Import))
    for (Node alias : node.list("names")) noteImport(alias.name("name"));
  if (!node.is(Kind::Name, Kind::Attribute) || !node["ctx"].is(Kind::Load)) return;
  const std::string meaning = module.meaningOf(node),
                    written = node.name(node.is(Kind::Name) ? "id" : "attr");
  const std::string name = meaning.empty() ? written : meaning.substr(meaning.rfind('.') + 1);
  if (isPassedOn(module, node)) values_.insert(name);
  // A global has no one meaning if it has a fallback, or comes with `*`.
  const bool isSignature = meaning == "inspect.signature" || module.text().of(node) == "inspect.signature" ||
                           (node.is(Kind::Name) && name == "signature" && !module.scopeOf(node).owner(name) &&
                            !meaning.starts_with(module.name + "."));
  if (reader_.empty() &&
      (isOneOf(name, {"__annotations__", "__annotate__", "get_type_hints", "get_annotations",
                      "getfullargspec", "singledispatch", "singledispatchmethod", "from_callable"}) ||
       isSignature || meaning == "builtins.help" || meaning.starts_with("pydoc.")))
    reader_ = name;
  const Node call = module.parentOf(node);
  const bool isComputed =
      meaning == "builtins.getattr" &&
      (!call.is(Kind::Call) || call.list("args").size() < 2 || !call.list("args")[1].isString());
  enumerates_ |= isComputed ||
                 isOneOf(name, {"__dict__", "getmembers", "__subclasses__", "__init_subclass__"}) ||
                 isOneOf(meaning, {"builtins.globals", "builtins.vars", "builtins.locals", "builtins.eval"});
}

std::string AnnotationReaders::objectionToClass(const Module& module, const check::Class& cls) const {
  if (std::string objection = objectionToDecorators(module, cls.node); !objection.empty()) return objection;
  program_.workspace.instance(cls);
  if (cls.metaclass &&
      !isOneOf(cls.metaclass->fullName, {"builtins.type", "abc.ABCMeta", "enum.EnumMeta", "enum.EnumType"}))
    return "the metaclass `" + cls.metaclass->name + "` may read its annotations";
  const bool hasLostMetaclass = !cls.metaclass && !cls.node.list("keywords").empty();
  const bool isForeign = std::ranges::any_of(cls.ancestors, [](TypeRef ancestor) {
    return ancestor->cls && ancestor->cls->scope->module->origin == check::Module::Origin::Installed;
  });
  return cls.hasUnknownBase || hasLostMetaclass || isForeign ? "a base of its class may read its annotations"
                                                             : "";
}

std::string AnnotationReaders::objectionTo(const Module& module, const check::Function& function) const {
  const Node node = function.node;
  if (std::string objection = objectionToDecorators(module, node); !objection.empty()) return objection;
  if (isInReflective(module, node)) return "it is inside `@reflective`";
  if (hasTypeComment(module, node.span().line,
                     std::max(node.span().line, node.list("body")[0].span().line - 1)))
    return "it has a type comment";
  if (function.owner)
    if (std::string objection = objectionToClass(module, *function.owner); !objection.empty())
      return objection;
  // An instance stands for its `__call__`, and `type(x)` for its constructor.
  const bool isImplied = isOneOf(function.name, {"__call__", "__init__", "__new__"});
  const bool escapes = isValue(function.name) || (function.owner && isValue(function.owner->name));
  if (!reader_.empty() && (escapes || isImplied || enumerates_))
    return "it may reach `" + reader_ + "`, which reads annotations";
  if (!library_.empty() && (escapes || function.name == "__call__"))
    return "it may be passed to `" + library_ + "`, which may read annotations";
  return {};
}

bool AnnotationReaders::allowsVariable(const Module& module, Node target) const {
  const Span span = module.parentOf(target).span();
  return !isInReflective(module, target) && !hasTypeComment(module, span.line, span.endLine) &&
         (module.scopeOf(target).parent || reader_.empty());
}

} // namespace hasten::rewrite
