#include "lower/type_forms.h"

#include "syntax/folding.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

#include <cmath>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Meaning;
using syntax::Node;
using syntax::Nodes;
using syntax::Object;
using syntax::Scope;
using Fidelity = TypeForm::Fidelity;

constexpr std::string_view kScalars[] = {"object", "bool", "int", "float", "str", "bytes", "complex"};
constexpr std::string_view kOwnership[] = {"hasten.Owned", "hasten.Borrowed", "hasten.Mut"};
/// Each part of a form takes code of its own.
constexpr size_t kMostParts = 200;

/// The head for a generic container, under any of its names. Empty for anything else.
std::string containerNamed(const std::string& name) {
  static const std::map<std::string_view, std::string> kHeads = {
      {"builtins.list", "list"},   {"typing.List", "list"},  {"hasten.Vector", "list"},
      {"builtins.set", "set"},     {"typing.Set", "set"},    {"builtins.frozenset", "frozenset"},
      {"builtins.dict", "dict"},   {"typing.Dict", "dict"},  {"typing.FrozenSet", "frozenset"},
      {"builtins.tuple", "tuple"}, {"typing.Tuple", "tuple"}};
  if (const auto found = kHeads.find(name); found != kHeads.end()) return found->second;
  const std::string member = name.substr(name.find('.') + 1);
  return name.starts_with("hasten.") && isCollection(member) ? member : "";
}

size_t arityOf(std::string_view head) { return head == "dict" || head.ends_with("Map") ? 2 : 1; }

std::optional<std::string> widthNamed(const std::string& name) {
  for (const unsigned bits : {8U, 16U, 32U, 64U}) {
    const uint64_t highest = UINT64_MAX >> (64 - bits);
    const std::string size = std::to_string(bits);
    if (name == "hasten.u" + size) return composeForm("width", {"u" + size, "0", std::to_string(highest)});
    if (name == "hasten.i" + size)
      return composeForm("width",
                         {"i" + size, "-" + std::to_string((highest / 2) + 1), std::to_string(highest / 2)});
  }
  return std::nullopt;
}

bool isConstant(Node node, PyObject* value) {
  return node.is(Kind::Constant) && node.value("value").get() == value;
}

} // namespace

Nodes namesIn(Node expression) {
  if (expression.is(Kind::Name)) return {expression};
  Nodes names;
  for (const Node child : expression.children()) llvm::append_range(names, namesIn(child));
  return names;
}

std::optional<TypeForm> TypeForms::of(const syntax::ProjectModule& module, const Scope& scope,
                                      Node expression) {
  fidelity_ = Fidelity::Exact;
  partsLeft_ = kMostParts;
  const Text text = read({module, scope}, expression);
  return text ? std::optional(TypeForm{*text, fidelity_}) : std::nullopt;
}

// The entries of a library do not test that its aliases and constants are still the same.
bool TypeForms::followsGlobals() const { return program_ && !program_->modules[SourceModuleId(0)].isPrelude; }

// CPython gets the fields from the class itself, so nothing within one is lost.
void TypeForms::lower(Fidelity fidelity) {
  if (!inField_) fidelity_ = std::min(fidelity_, fidelity);
}

std::string TypeForms::opaque() {
  lower(Fidelity::Conversions);
  return "?";
}

TypeForms::Text TypeForms::read(const Place& place, Node expression) {
  if (partsLeft_ == 0) return std::nullopt;
  --partsLeft_;
  if (isConstant(expression, Py_None)) return "None";
  if (expression.isString()) {
    // Only the annotations of fields are ever evaluated.
    const Object tree = inField_ ? syntax::parse(expression.name("value"), "<annotation>") : Object();
    const Nodes body = tree ? Node(tree.get()).list("body") : Nodes();
    return body.size() == 1 && body[0].is(Kind::Expr) ? read(place, body[0]["value"]) : opaque();
  }
  if (expression.is(Kind::BinOp) && expression["op"].is(Kind::BitOr))
    return readAll(place, "union", {expression["left"], expression["right"]});
  if (expression.is(Kind::Subscript)) return readSubscript(place, expression);
  return expression.is(Kind::Name, Kind::Attribute) ? readName(place, expression) : std::nullopt;
}

TypeForms::Text TypeForms::readName(const Place& place, Node expression) {
  const Scope* owner = expression.is(Kind::Name) ? place.scope.owner(expression.name("id")) : nullptr;
  if (owner && owner->kind == Scope::Kind::TypeParameters) return inField_ ? "object" : opaque();
  const Meaning meaning = meanings_.of(place.module, place.scope, expression);
  if (meaning.kind == Meaning::Kind::Library) return readLibraryName(meaning.name);
  if (meaning.statement.is(Kind::ClassDef)) return readClass(meaning);
  if (!meaning.statement.is(Kind::Assign, Kind::AnnAssign, Kind::TypeAlias)) return std::nullopt;
  const syntax::Scopes& scopes = *meaning.module->file->scopes;
  const bool isTypeStatement = meaning.statement.is(Kind::TypeAlias);
  if (isTypeStatement) lower(Fidelity::Behaviour);
  const Place home{*meaning.module, isTypeStatement ? scopes.openedBy(meaning.statement) : scopes.module()};
  const Node value = meaning.statement["value"];
  if (value.is(Kind::Call)) {
    const std::string maker = meanings_.of(home.module, home.scope, value["func"]).libraryName();
    const bool makesClass = maker == "collections.namedtuple" || maker == "typing.NamedTuple";
    return makesClass || maker == "typing.TypeVar" ? Text(opaque()) : std::nullopt;
  }
  if (!followsGlobals() || !open_.insert(value).second) return std::nullopt;
  const llvm::scope_exit close([&] { open_.erase(value); });
  return read(home, value);
}

TypeForms::Text TypeForms::readLibraryName(const std::string& name) {
  std::string member = name.substr(name.find('.') + 1);
  if (name.starts_with("builtins.") && llvm::is_contained(kScalars, member)) return member;
  lower(Fidelity::Behaviour);
  if (name == "typing.Any" || name == "hasten.Dynamic") return "object";
  if (name == "hasten.f16" || name == "hasten.bf16" || name == "hasten.f64") return "float";
  if (name == "hasten.f32") return "single";
  if (std::optional<std::string> width = widthNamed(name)) return width;
  const std::string head = containerNamed(name);
  if (head.empty() || name == "hasten.Vector") return opaque();
  return composeForm(head == "tuple" ? "tuples" : head, std::vector<std::string>(arityOf(head), "object"));
}

TypeForms::Text TypeForms::readAll(const Place& place, std::string_view head, const Nodes& items) {
  if (head == "union") lower(Fidelity::Behaviour);
  std::vector<std::string> parts;
  for (const Node item : items) {
    const Text part = read(place, item);
    if (!part || isTypedFunction(headOfForm(*part))) return std::nullopt;
    const bool isNested = head == "union" && headOfForm(*part) == head;
    for (const std::string& each : isNested ? argumentsOfForm(*part) : std::vector{*part})
      if (head != "union" || !llvm::is_contained(parts, each)) parts.push_back(each);
  }
  // A union of one type is that type, unless it was spelled in two ways.
  if (parts.empty() || (head == "union" && parts.size() == 1 && parts[0] != "?")) return std::nullopt;
  return composeForm(head, parts);
}

TypeForms::Text TypeForms::readSubscript(const Place& place, Node expression) {
  const Meaning generic = meanings_.of(place.module, place.scope, expression["value"]);
  const std::string name = generic.libraryName();
  if (name.empty())
    return generic.statement.is(Kind::ClassDef, Kind::TypeAlias) ? Text(opaque()) : std::nullopt;
  const Node slice = expression["slice"];
  const Nodes items = slice.is(Kind::Tuple) ? slice.list("elts") : Nodes{slice};
  const std::string member = name.substr(name.find('.') + 1);
  if (name.starts_with("typing.") || (name.starts_with("hasten.") && !isCollection(member)))
    lower(Fidelity::Behaviour);

  const std::string head = containerNamed(name);
  if (head == "tuple")
    return items.size() == 2 && isConstant(items[1], Py_Ellipsis) ? readAll(place, "tuples", {items[0]})
                                                                  : readAll(place, head, items);
  if (!head.empty()) return items.size() == arityOf(head) ? readAll(place, head, items) : std::nullopt;
  if (name == "typing.Union") return readAll(place, "union", items);
  if (name == "typing.Annotated") return readAnnotated(place, items);
  if (name == "hasten.Array" && items.size() == 2) {
    const Text tuples = readAll(place, "tuples", {items[0]});
    return tuples ? withLength(*tuples, readNumber(place, items[1])) : std::nullopt;
  }
  if (name.starts_with("hasten.simd.") && takesElement(member)) {
    const Text element = items.size() == 2 ? read(place, items[0]) : std::nullopt;
    return element ? Text(composeForm(member, {*element, readNumber(place, items[1])})) : std::nullopt;
  }
  if (name == "hasten.Buffer" || (name.starts_with("hasten.") && isTypedFunction(member)))
    return readAll(place, member, {slice});
  if (llvm::is_contained(kOwnership, name)) {
    const Text owned = read(place, slice);
    return owned ? Text(composeForm("length", {*owned, opaque()})) : std::nullopt;
  }
  if (name == "typing.Optional") {
    const Text choices = read(place, slice);
    if (!choices || choices->find("None") != std::string::npos) return opaque();
    std::vector<std::string> parts =
        headOfForm(*choices) == "union" ? argumentsOfForm(*choices) : std::vector{*choices};
    parts.emplace_back("None");
    return composeForm("union", parts);
  }
  // Skipping a subscript is sound only if evaluating it does nothing else.
  const std::function<bool(Node)> hasCall = [&](Node node) {
    return node.is(Kind::Call, Kind::NamedExpr, Kind::Lambda) ||
           std::ranges::any_of(node.children(), hasCall);
  };
  return hasCall(slice) || name == "hasten.Array" ? std::nullopt : Text(opaque());
}

TypeForms::Text TypeForms::readAnnotated(const Place& place, const Nodes& items) {
  Text form = items.size() < 2 ? std::nullopt : read(place, items[0]);
  if (!form) return form;
  for (const Node item : llvm::drop_begin(items)) {
    if (item.is(Kind::Constant)) continue;
    if (!item.is(Kind::Call) || !item.list("keywords").empty()) return std::nullopt;
    const std::string name = meanings_.of(place.module, place.scope, item["func"]).libraryName();
    const Nodes given = item.list("args");
    const auto isSimple = [](Node node) { return node.is(Kind::Name) || namesIn(node).empty(); };
    const size_t wanted = name == "hasten.Range" ? 2 : 1;
    if ((name != "hasten.Range" && name != "hasten.Length") || given.size() != wanted ||
        !std::ranges::all_of(given, isSimple))
      return std::nullopt;
    std::vector<std::string> parts{*form};
    for (const Node bound : given) parts.push_back(readNumber(place, bound));
    form = wanted == 2 ? composeForm("range", parts) : withLength(parts[0], parts[1]);
    if (!form) return form;
  }
  return form;
}

// An array's length decides what a collection does to the values that it stores.
TypeForms::Text TypeForms::withLength(const std::string& form, const std::string& length) const {
  if (headOfForm(form) == "tuples" && length == "?" && !inField_) return std::nullopt;
  return composeForm("length", {form, length});
}

std::string TypeForms::readNumber(const Place& place, Node expression) {
  const Object value =
      syntax::Folder([&](const std::string& name) {
        const Meaning meaning = place.scope.owner(name) ? Meaning() : meanings_.ofGlobal(place.module, name);
        const bool isFixed = followsGlobals() && meaning.statement.is(Kind::Assign, Kind::AnnAssign);
        return isFixed ? syntax::Folder().fold(meaning.statement["value"]) : Object();
      }).fold(expression);
  if (inField_)
    for (const Node name : namesIn(expression)) namesInFields.emplace(&place.module, name.name("id"));
  const bool isNumber =
      value && (PyLong_CheckExact(value.get()) ||
                (PyFloat_CheckExact(value.get()) && std::isfinite(PyFloat_AsDouble(value.get()))));
  const Object text = isNumber ? Object::attempt(PyObject_Repr(value.get())) : Object();
  return text ? text.text() : opaque();
}

std::string TypeForms::readClass(const Meaning& meaning) {
  if (!program_) return opaque();
  const Scope& scope = meaning.module->file->scopes->openedBy(meaning.statement);
  const SourceFunctionId id = ids_->at(&scope);
  const SourceFunction& cls = program_->functions[id];
  const SourceModule& module = program_->modules[cls.module];
  if (!cls.shape || cls.shape->virtualSubclasses || module.exposure != Exposure::Closed) return opaque();
  lower(Fidelity::Behaviour);
  std::vector<std::string> parts{"@" + std::to_string(id.index) + ":" + module.name + ":" + cls.name};
  const bool isNamedTuple = cls.shape->sort == ClassShape::Sort::NamedTuple;
  if (cls.shape->sort != ClassShape::Sort::Dataclass && !isNamedTuple) return composeForm("class", parts);
  if (!open_.insert(meaning.statement).second) return composeForm("class", {parts[0], "?"});
  const llvm::scope_exit close([&] { open_.erase(meaning.statement); });

  const auto initializer = cls.shape->members.find("__init__");
  bool takesFieldsInOrder = isNamedTuple || (initializer != cls.shape->members.end() &&
                                             initializer->second.kind == ClassMember::Kind::Generated);
  for (const ClassField& field : cls.shape->fields) {
    takesFieldsInOrder &= field.init && !field.keywordOnly;
    parts.insert(parts.end(), {field.name, readField({*meaning.module, scope}, field)});
  }
  if (!takesFieldsInOrder) parts.emplace_back("?");
  return composeForm("dataclass", parts);
}

std::string TypeForms::readField(const Place& cls, const ClassField& field) {
  const llvm::SaveAndRestore inside(inField_, true);
  if (ids_->at(&cls.scope) == field.owner) {
    for (const Node statement : cls.scope.node.list("body"))
      if (statement.is(Kind::AnnAssign) && statement["target"].is(Kind::Name) &&
          cls.scope.mangle(statement["target"].name("id")) == field.name)
        return read(cls, statement["annotation"]).value_or("?");
    return "?";
  }
  for (const Node base : cls.scope.node.list("bases")) {
    const Meaning meaning = meanings_.of(cls.module, *cls.scope.parent, base);
    if (!meaning.statement.is(Kind::ClassDef)) continue;
    const Scope& scope = meaning.module->file->scopes->openedBy(meaning.statement);
    const std::optional<ClassShape>& shape = program_->functions[ids_->at(&scope)].shape;
    if (shape && llvm::is_contained(shape->mro, field.owner))
      return readField({*meaning.module, scope}, field);
  }
  return "?";
}

} // namespace hasten::lower
