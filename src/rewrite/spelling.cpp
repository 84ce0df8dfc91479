#include "rewrite/spelling.h"

namespace hasten::rewrite {
namespace {

class Speller {
public:
  Speller(const Program& program, const Inference& inference, const Module& module, Node place)
      : program_(program), inference_(inference), lattice_(inference.lattice), module_(module),
        scope_(module.scopeOf(place)), position_(module.positionOf(place)) {}

  std::optional<Spelling> run(TypeRef type) {
    result_.text = textOf(type);
    // A star import may replace any name.
    result_.isForCheckers |= module_.hasStarImport();
    return hasFailed_ ? std::nullopt : std::optional(result_);
  }

private:
  std::string fail() {
    hasFailed_ = true;
    return {};
  }

  std::string listOf(const Types& types) {
    std::string text;
    for (TypeRef type : types) text += (text.empty() ? "" : ", ") + textOf(type);
    return text;
  }

  std::string textOf(TypeRef type) {
    switch (type->kind) {
    case TypeKind::None: return "None";
    case TypeKind::Literal: return nameOf(*type->cls);
    case TypeKind::Tuple:
      return nameOf(*type->cls) + "[" + (type->arguments.empty() ? "()" : listOf(type->arguments)) + "]";
    case TypeKind::Instance:
      if (type->arguments.empty()) return nameOf(*type->cls);
      return nameOf(*type->cls) + "[" + listOf(type->arguments) +
             (type->isOf("builtins.tuple") ? ", ...]" : "]");
    case TypeKind::Class: return nameOf("builtins", "type") + "[" + textOf(type->arguments[0]) + "]";
    case TypeKind::Union: return unionOf(type->arguments);
    case TypeKind::Function: return callableOf(type);
    default: return fail();
    }
  }

  std::string unionOf(Types members) {
    if (std::erase(members, program_.workspace.none())) members.push_back(program_.workspace.none());
    std::set<std::string> seen;
    std::string text;
    for (TypeRef member : members)
      if (const std::string part = textOf(member); seen.insert(part).second)
        text += (text.empty() ? "" : " | ") + part;
    return text;
  }

  std::string callableOf(TypeRef type) {
    if (!open_.insert(type).second) return fail();
    Types parameters;
    bool isPlain = true;
    for (const check::Parameter& parameter : type->parameters) {
      const Slot* slot = inference_.find(parameter.node);
      parameters.push_back(lattice_.general(slot ? slot->type : parameter.type));
      isPlain &=
          parameter.isPositional() && !parameter.hasDefault && !parameters.back()->is(TypeKind::Unknown);
    }
    if (type->function && type->function->isAsync) return fail();
    const Slot* slot = type->function ? inference_.find(type->function->node) : nullptr;
    const TypeRef result = slot           ? slot->type
                           : type->result ? type->result
                                          : program_.workspace.returnType(*type->function);
    const std::string text = nameOf("collections.abc", "Callable") + "[" +
                             (isPlain ? "[" + listOf(parameters) + "]" : "...") + ", " +
                             textOf(lattice_.general(result)) + "]";
    open_.erase(type);
    return text;
  }

  std::string nameOf(const check::Class& cls) {
    const check::Scope& home = *cls.symbol->scope;
    if (home.kind == check::Scope::Kind::Class) {
      result_.isForCheckers = true;
      return nameOf(*home.cls) + "." + cls.name;
    }
    if (home.kind != check::Scope::Kind::Module || scope_.mangle(cls.name) != cls.name) return fail();
    if (const Module* owner = program_.sourceOf(*home.module)) {
      if (owner->scopes().module().bindingsOf(cls.name) != 1) return fail();
      // A decorator or a metaclass decides what `|` and `[]` do with it.
      result_.isForCheckers |= (!cls.node.list("decorator_list").empty() && !cls.isDataclass) ||
                               (cls.metaclass && !cls.isEnum &&
                                !isOneOf(cls.metaclass->fullName, {"builtins.type", "abc.ABCMeta"})) ||
                               cls.hasUnknownBase || !cls.typeParameters.empty();
      if (owner != &module_) return nameOf(owner->name, cls.name, false);
      if (module_.meaningOf(scope_, cls.name) != module_.name + "." + cls.name) return fail();
      result_.isForCheckers |= !module_.parentOf(cls.node).is(Kind::Module);
      result_.classes.insert(module_.positionOf(cls.node));
      return cls.name;
    }
    std::string source = home.module->name;
    if (source == "typing" &&
        isOneOf(cls.name, {"Iterator", "AsyncIterator", "Iterable", "Sequence", "MutableSequence", "Mapping",
                           "MutableMapping", "Collection", "KeysView", "ValuesView", "ItemsView"}))
      source = "collections.abc";
    if (source == "_io") source = "io";
    // Typeshed has classes and modules that do not exist at run time.
    if (cls.name.starts_with('_') || source.starts_with('_') || source.find("._") != std::string::npos ||
        (source == "builtins" &&
         !PyObject_HasAttrString(syntax::Object::import("builtins").get(), cls.name.c_str())))
      return fail();
    // Elsewhere a stub's class may be a function at run time, or not take `[]`.
    const bool isSound =
        source == "builtins"
            ? cls.typeParameters.empty() || isOneOf(cls.name, {"list", "dict", "set", "frozenset", "tuple"})
            : isOneOf(source, {"collections", "collections.abc", "typing", "datetime", "decimal", "fractions",
                               "pathlib", "random", "re"});
    result_.isForCheckers |= !isSound;
    return nameOf(source, cls.name, isSound);
  }

  /// Through the module's own imports if it can, and otherwise through a new one.
  std::string nameOf(const std::string& source, const std::string& name, bool isSound = true) {
    const std::string wanted = source + "." + name;
    if (source == "builtins") {
      if (module_.meaningOf(scope_, name) == wanted) return name;
      return prefixFor("builtins") + "." + name;
    }
    for (const auto& [scope, statement] : module_.scopes().imports) {
      if (scope->parent) continue;
      for (Node alias : statement.list("names")) {
        const std::string bound = syntax::nameBoundBy(alias), meaning = module_.meaningOf(scope_, bound);
        const bool isDirect = meaning == wanted ||
                              (source == "collections.abc" && meaning == "typing." + name) ||
                              isReexport(alias, meaning, wanted);
        if (!isDirect && meaning != source) continue;
        // In a cycle of imports, a module may not have defined the class yet.
        result_.isForCheckers |= !module_.parentOf(statement).is(Kind::Module) ||
                                 module_.positionOf(statement) > position_ || (!isDirect && !isSound) ||
                                 scope_.mangle(bound) != bound;
        return isDirect ? bound : bound + "." + name;
      }
    }
    if (!isFreeName(program_.modules, module_, name, wanted)) return prefixFor(source) + "." + name;
    if (source == "__main__" || source.find_first_of("- ") != std::string::npos) return fail();
    const std::string top = source.substr(0, source.find('.'));
    const bool isForCheckers = !isOneOf(top, {"collections", "typing"}) || findModule(program_.modules, top);
    result_.isForCheckers |= isForCheckers;
    return bind({source, name, isForCheckers}, name);
  }

  bool isReexport(Node alias, const std::string& meaning, const std::string& wanted) const {
    const check::Symbol* symbol = meaning.empty() ? nullptr : program_.symbolOf(module_, alias);
    return symbol && symbol->fullName() == wanted;
  }

  /// For a name that the module uses for something else.
  std::string prefixFor(const std::string& source) {
    result_.isForCheckers = true;
    const std::string top = source.substr(0, source.find('.'));
    if (module_.meaningOf(scope_, top) == source) return source;
    if (!isFreeName(program_.modules, module_, top, top)) return fail();
    return bind({source, "", true}, source);
  }

  std::string bind(const Import& import, const std::string& name) {
    if (!canAddImports(module_) || (import.isForCheckers && !canGuardImports(program_.modules, module_)))
      return fail();
    result_.imports.insert(import);
    return name;
  }

  const Program& program_;
  const Inference& inference_;
  const Lattice& lattice_;
  const Module& module_;
  const Scope& scope_;
  const size_t position_;
  Spelling result_;
  std::set<TypeRef> open_;
  bool hasFailed_ = false;
};

} // namespace

std::optional<Spelling> spell(TypeRef type, const Program& program, const Inference& inference,
                              const Module& module, Node place) {
  return Speller(program, inference, module, place).run(type);
}

} // namespace hasten::rewrite
