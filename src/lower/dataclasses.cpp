// What `@dataclass` makes of a class. Where it would raise, the shape does not matter.
#include "lower/classes.h"

#include "lower/type_forms.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Node;
using Default = ClassField::Default;

std::optional<bool> truthOf(Node node) {
  if (!node.is(Kind::Constant) || !PyBool_Check(node.value("value").get())) return std::nullopt;
  return node.value("value").isTrue();
}

/// Nothing unless each is one that is known here, and is a literal.
std::optional<std::map<std::string, bool>> optionsOf(Node decorator) {
  std::map<std::string, bool> options = {{"init", true},       {"repr", true},         {"eq", true},
                                         {"order", false},     {"unsafe_hash", false}, {"frozen", false},
                                         {"match_args", true}, {"kw_only", false},     {"slots", false}};
  if (!decorator.is(Kind::Call)) return options;
  if (!decorator.list("args").empty()) return std::nullopt;
  for (const Node keyword : decorator.list("keywords")) {
    const std::optional<bool> value = truthOf(keyword["value"]);
    if (!value || !options.contains(keyword.name("arg"))) return std::nullopt;
    options[keyword.name("arg")] = *value;
  }
  return options;
}

/// Puts the field in the place of the one that it overrides, or last.
void place(std::vector<ClassField>& fields, const ClassField& field) {
  const auto found = std::ranges::find(fields, field.name, &ClassField::name);
  (found == fields.end() ? fields.emplace_back() : *found) = field;
}

} // namespace

bool ClassReader::readDataclass(Class& cls, Node decorator) {
  ClassShape& shape = cls.shape;
  const auto options = optionsOf(decorator);
  if (!options || cls.isIrregular || exposures_.rewritesFunctions || uses_.aliasesMarkers ||
      !readFields(cls, options->at("kw_only")))
    return false;
  // The generated `__hash__` looks that name up in the class's module.
  if ((options->at("frozen") || options->at("unsafe_hash")) &&
      (cls.module.file->scopes->globalLines.contains("hash") ||
       isRebound(exposures_, cls.module.name, "hash")))
    return false;
  shape.sort = Sort::Dataclass;
  cls.isDecoratedDataclass = true;
  shape.frozen = options->at("frozen");
  shape.mayThaw = uses_.thaws;

  const auto isUnknown = [&](const char* name) {
    const ClassMember* member = cls.find(name);
    return member && member->kind == MemberKind::Unknown;
  };
  if (isUnknown("__hash__") || isUnknown("__eq__")) return false;
  const auto hash = shape.members.find("__hash__");
  const bool hasOwnHash = hash != shape.members.end() &&
                          (hash->second.constant != constants_.none() || !shape.members.contains("__eq__"));
  if (options->at("unsafe_hash") || (options->at("eq") && !hasOwnHash))
    shape.members["__hash__"] = options->at("unsafe_hash") || shape.frozen
                                    ? ClassMember{MemberKind::Generated}
                                    : ClassMember{MemberKind::Constant, {}, constants_.none()};

  const auto generate = [&](const char* option, std::initializer_list<const char*> names) {
    if (!options->at(option)) return;
    for (const char* name : names) shape.members.try_emplace(name, ClassMember{MemberKind::Generated});
  };
  shape.callsPostInit =
      options->at("init") && !shape.members.contains("__init__") && cls.provider("__post_init__");
  generate("init", {"__init__"});
  generate("repr", {"__repr__"});
  generate("eq", {"__eq__"});
  generate("order", {"__lt__", "__le__", "__gt__", "__ge__"});
  if (options->at("match_args")) shape.members.try_emplace("__match_args__", matchArguments(shape.fields));
  return !options->at("slots") || addSlots(cls);
}

bool ClassReader::readFields(Class& cls, bool keywordOnly) {
  std::vector<ClassField>& fields = cls.shape.fields;
  for (const Class* ancestor : llvm::reverse(cls.inherited)) {
    for (const ClassField& field : ancestor->shape.fields) place(fields, field);
    cls.classVariables.insert(ancestor->classVariables.begin(), ancestor->classVariables.end());
  }
  for (const Declaration& declaration : cls.declarations) {
    if (!declaration.annotation) continue;
    const std::string& name = declaration.name;
    const Marker marker = markerOf(cls, declaration.annotation);
    if (marker == Marker::Unsure || std::ranges::count(cls.declarations, name, &Declaration::name) != 1 ||
        cls.scope.bindingsOf(name) != (declaration.value ? 1 : 0))
      return false;
    keywordOnly |= marker == Marker::KeywordOnly;
    if (marker == Marker::ClassVar) cls.classVariables.insert(name);
    if (marker != Marker::None) continue;
    ClassField field{.name = name,
                     .owner = cls.shape.mro.front(),
                     .keywordOnly = keywordOnly,
                     .annotation = syntax::annotationText(declaration.annotation)};
    if (isSpecial(name) || !readField(cls, field, declaration.value)) return false;
    place(fields, field);
  }
  return std::ranges::none_of(
      fields, [&](const ClassField& field) { return cls.classVariables.contains(field.name); });
}

bool ClassReader::readField(Class& cls, ClassField& field, Node value) {
  if (value.is(Kind::Call) && libraryName(cls, value["func"]) == "dataclasses.field") {
    cls.shape.members.erase(field.name);
    cls.mayBeMarked.erase(field.name);
    const std::map<std::string, bool*> flags = {{"init", &field.init},
                                                {"repr", &field.repr},
                                                {"compare", &field.compare},
                                                {"kw_only", &field.keywordOnly}};
    std::optional<bool> hash;
    for (const Node keyword : value.list("keywords")) {
      const std::string option = keyword.name("arg");
      const std::optional<bool> truth = truthOf(keyword["value"]);
      if (option == "default") {
        // The names of the body may have had other values here.
        cls.values.clear();
        cls.shape.members[field.name] = memberFor(cls, field.name, keyword["value"]);
      } else if (option == "default_factory") {
        if (!readFactory(cls, field, keyword["value"])) return false;
      } else if (option == "hash" && truth) {
        hash = truth;
      } else if (flags.contains(option) && truth) {
        *flags.at(option) = *truth;
      } else if (option != "metadata") {
        return false;
      }
    }
    field.hash = hash.value_or(field.compare);
    if (!cls.shape.members.contains(field.name)) return true;
  }

  // A bare annotation takes its default from a base, or else from the metaclass.
  const ClassMember* member = cls.find(field.name);
  if (!member) return field.name != "mro" && field.name != "register";
  if (member->kind == MemberKind::Constant) {
    field.defaultKind = Default::Constant;
    field.constant = member->constant;
    return true;
  }
  field.defaultKind = Default::ClassAttribute;
  return member->kind == MemberKind::Variable && cls.provider(field.name) == &cls;
}

bool ClassReader::readFactory(Class& cls, ClassField& field, Node factory) {
  if (factory.is(Kind::Lambda)) {
    const syntax::Scope& lambda = cls.module.file->scopes->openedBy(factory);
    field.defaultKind = Default::LambdaFactory;
    field.function = ids_.at(&lambda);
    cls.described.insert(factory);
    return lambda.free.empty() && syntax::parametersOf(factory).empty();
  }
  const std::string name = factory.is(Kind::Name) ? cls.scope.mangle(factory.name("id")) : "";
  const bool isGlobal = !cls.scope.owner(name) && meanings_.definitionOf(cls.module, name);
  field.defaultKind = isGlobal ? Default::GlobalFactory : Default::BuiltinFactory;
  field.factory = isGlobal ? name : libraryName(cls, factory);
  if (factory.is(Kind::Subscript))
    if (const std::optional<TypeForm> form = TypeForms(meanings_).of(cls.module, cls.scope, factory);
        form && isCollection(form->head()))
      field.factory = "hasten." + form->text;
  return !field.factory.empty();
}

bool ClassReader::addSlots(Class& cls) {
  ClassShape& shape = cls.shape;
  // The decorator makes a second class, and which one `super()` then sees depends on the version.
  if (shape.slots || cls.scope.captured.contains("__class__")) return false;
  shape.generatesSlots = true;
  shape.slots.emplace();
  for (const ClassField& field : shape.fields) {
    if (field.defaultKind == Default::ClassAttribute && field.owner == shape.mro.front()) return false;
    shape.members.erase(field.name);
    const auto hasSlot = [&](const Class* other) {
      return other->shape.slots && other->shape.slots->contains(field.name);
    };
    if (std::ranges::none_of(cls.inherited, hasSlot)) shape.slots->insert(field.name);
  }
  return true;
}

ClassReader::Marker ClassReader::markerOf(const Class& cls, Node annotation) const {
  constexpr const char* kMarkers[] = {"ClassVar", "InitVar", "KW_ONLY"};
  if (annotation.isString()) {
    const std::string text = annotation.name("value");
    const bool mayBeMarker =
        std::ranges::any_of(kMarkers, [&](const char* marker) { return uses_.mayBeIn(text, marker); });
    return mayBeMarker ? Marker::Unsure : Marker::None;
  }
  Node head = annotation;
  while (head.is(Kind::Subscript, Kind::BinOp, Kind::Call))
    head = head[head.is(Kind::Subscript) ? "value" : head.is(Kind::BinOp) ? "left" : "func"];
  if (std::ranges::none_of(kMarkers, [&](const char* marker) { return uses_.mayName(head, marker); }))
    return Marker::None;

  // A postponed annotation counts only if its first name is bound by the time that the decorator runs.
  const Node first = head.is(Kind::Attribute) ? head["value"] : head;
  if (!first.is(Kind::Name) ||
      !meanings_.isBoundBefore(cls.module, first.name("id"), cls.scope.node.span().line))
    return Marker::Unsure;
  const std::string name = libraryName(cls, head);
  return name == "typing.ClassVar"       ? Marker::ClassVar
         : name == "dataclasses.KW_ONLY" ? Marker::KeywordOnly
                                         : Marker::Unsure;
}

ClassMember ClassReader::matchArguments(const std::vector<ClassField>& fields) {
  ir::Constant names{ir::Constant::Kind::Tuple};
  for (const ClassField& field : fields)
    if (field.init && !field.keywordOnly) names.items.push_back(constants_.string(field.name));
  return {MemberKind::Constant, {}, constants_.intern(names)};
}

} // namespace hasten::lower
