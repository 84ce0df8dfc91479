// Named tuples, from a class statement or from a call.
#include "lower/classes.h"

#include "lower/constants.h"

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Nodes;
using syntax::Object;

/// The strings of a display, or the first item of each of its pairs. Nothing unless all are literals.
std::optional<std::vector<std::string>> namesIn(Node display, bool hasTypes) {
  if (!display.is(Kind::List, Kind::Tuple)) return std::nullopt;
  std::vector<std::string> names;
  for (Node item : display.list("elts")) {
    if (hasTypes)
      item =
          item.is(Kind::Tuple, Kind::List) && item.list("elts").size() == 2 ? item.list("elts")[0] : Node();
    if (!item.isString()) return std::nullopt;
    names.push_back(item.name("value"));
  }
  return names;
}

std::vector<std::string> wordsOf(const Object& text) {
  return text["replace"].call({Object::string(","), Object::string(" ")})["split"].call().texts();
}

} // namespace

bool ClassReader::readNamedTuple(Class& cls) {
  ClassShape& shape = cls.shape;
  // `P.__new__.__defaults__ = ...` is an old way to give defaults.
  if (cls.isIrregular || exposures_.rewritesFunctions) return false;
  for (const Declaration& declaration : cls.declarations) {
    if (!declaration.annotation) continue;
    if (std::ranges::count(shape.fields, declaration.name, &ClassField::name) != 0) return false;
    ClassField& field = shape.fields.emplace_back(declaration.name, shape.mro.front());
    field.annotation = syntax::annotationText(declaration.annotation);
    if (const auto member = shape.members.extract(field.name)) {
      if (member.mapped().kind != MemberKind::Constant) return false;
      field.defaultKind = ClassField::Default::Constant;
      field.constant = member.mapped().constant;
    }
  }
  // The members are assigned to a class that exists already, so `__eq__` does not cost it its hash.
  shape.members.try_emplace("__match_args__", matchArguments(shape.fields));
  shape.slots.emplace();
  return std::ranges::none_of(shape.members,
                              [](auto& entry) { return entry.second.kind == MemberKind::CachedProperty; });
}

std::optional<ClassShape> ClassReader::readNamedTuple(const syntax::ProjectModule& module,
                                                      const std::string& name, Node call,
                                                      SourceFunctionId id) {
  const syntax::Scope& scope = module.file->scopes->module();
  Class cls{module, scope, {.sort = Sort::NamedTuple, .mro = {id}}};
  const bool hasTypes = libraryName(cls, call["func"]) == "typing.NamedTuple";
  const Nodes arguments = call.list("args");
  if (arguments.size() != 2 || !arguments[0].isString()) return std::nullopt;
  const auto names = !hasTypes && arguments[1].isString() ? wordsOf(arguments[1].value("value"))
                                                          : namesIn(arguments[1], hasTypes);
  if (!names) return std::nullopt;
  std::vector<ClassField>& fields = cls.shape.fields;
  for (const std::string& field : *names) fields.emplace_back(field, id);

  for (const Node keyword : call.list("keywords")) {
    if (hasTypes || keyword.name("arg") != "defaults" || !keyword["value"].is(Kind::Tuple, Kind::List))
      return std::nullopt;
    const Nodes defaults = keyword["value"].list("elts");
    if (defaults.size() > fields.size()) return std::nullopt;
    for (size_t i = 0; i < defaults.size(); ++i) {
      const Object value = fold(module, scope, defaults[i]);
      if (!value) return std::nullopt;
      ClassField& field = fields[fields.size() - defaults.size() + i];
      field.defaultKind = ClassField::Default::Constant;
      field.constant = intern(constants_, value);
    }
  }
  return readNamedTuple(cls) && applyStores(cls, {name}) ? std::optional(cls.shape) : std::nullopt;
}

} // namespace hasten::lower
