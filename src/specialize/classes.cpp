#include "specialize/classes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace hasten::specialize {
namespace {

/// What a function of a class body probably becomes. Shapes say only what is certain.
std::optional<Classes::Role> roleOf(const Program& program, const SourceFunction& function) {
  if (function.kind != SourceFunction::Kind::Function || !function.parent ||
      program.functions[function.parent].kind != SourceFunction::Kind::ClassBody)
    return std::nullopt;
  if (function.decorators.empty()) return Classes::Role::Method;
  const std::string& outermost = function.decorators.front().name;
  if (outermost == "property") return Classes::Role::Getter;
  return outermost.ends_with(".setter") ? std::optional(Classes::Role::Setter) : std::nullopt;
}

std::string mangled(const std::string& name, llvm::StringRef cls) {
  return name.starts_with("__") && !name.ends_with("__") ? "_" + cls.ltrim('_').str() + name : name;
}

} // namespace

Classes::Classes(const Program& program) : program_(program) {
  for (const ClassBody cls : program.functions.ids()) {
    const SourceFunction& source = program.functions[cls];
    if (const std::optional<Role> role = roleOf(program, source))
      functions_[{mangled(source.name, program.functions[source.parent].name), *role}].push_back(cls);
    if (!source.shape) continue;
    named_[{source.module, source.name}] = cls;
    for (const auto& [name, member] : source.shape->members) declared_.insert(name);
    for (const auto& [name, member] : source.shape->members)
      for (const ClassBody base : source.shape->mro)
        if (member.mayBeAbsent) shadowed_.emplace(base, name);
    for (const ClassField& field : source.shape->fields)
      declared_.insert(field.name), fields_.insert(field.name);
    firstEnumerators_[cls] = enumeratorOwners_.size();
    enumeratorOwners_.insert(enumeratorOwners_.end(), source.shape->enumerators.size(), cls);
  }
}

ClassBody Classes::named(SourceModuleId module, const std::string& name) const {
  const auto found = named_.find({module, name});
  return found == named_.end() ? ClassBody() : found->second;
}

bool Classes::mayBeField(const std::string& name) const {
  return fields_.contains(name) ||
         (program_.attributesStored.contains(name) && !functions_.contains({name, Role::Setter}));
}

std::vector<SourceFunctionId> Classes::functionsNamed(const std::string& name, Role role) const {
  const auto found = functions_.find({name, role});
  return found == functions_.end() ? std::vector<SourceFunctionId>() : found->second;
}

bool Classes::inherits(ClassBody cls, ClassBody ancestor) const {
  return llvm::is_contained(shapeOf(cls).mro, ancestor);
}

ClassBody Classes::ownerOf(ClassBody cls, const std::string& name, ClassBody after) const {
  const std::vector<ClassBody>& order = shapeOf(cls).mro;
  for (auto next = after ? llvm::find(order, after) + 1 : order.begin(); next < order.end(); ++next) {
    const ClassShape& shape = shapeOf(*next);
    if (shape.members.contains(name)) return *next;
    // A slot hides what the bases have.
    if (shape.slots && shape.slots->contains(name)) break;
  }
  return {};
}

const ClassMember* Classes::find(ClassBody cls, const std::string& name, ClassBody after) const {
  const ClassBody owner = ownerOf(cls, name, after);
  return owner ? &shapeOf(owner).members.at(name) : nullptr;
}

bool Classes::hasSlot(ClassBody cls, const std::string& name) const {
  return llvm::any_of(shapeOf(cls).mro, [&](ClassBody base) {
    return shapeOf(base).slots && shapeOf(base).slots->contains(name);
  });
}

bool Classes::allowsField(ClassBody cls, const std::string& name) const {
  if (hasSlot(cls, name)) return find(cls, name) == nullptr;
  return llvm::any_of(shapeOf(cls).mro, [&](ClassBody base) { return !shapeOf(base).slots; });
}

std::vector<Parameter> Classes::fieldParameters(ClassBody cls) const {
  std::vector<Parameter> parameters;
  for (const Parameter::Kind kind : {Parameter::Kind::Positional, Parameter::Kind::KeywordOnly})
    for (const ClassField& field : shapeOf(cls).fields)
      if (field.init && field.keywordOnly == (kind == Parameter::Kind::KeywordOnly))
        parameters.push_back({field.name, kind, field.defaultKind != ClassField::Default::None});
  return parameters;
}

std::vector<Parameter> Classes::parametersOf(ClassBody cls) const {
  if (shapeOf(cls).sort == ClassShape::Sort::NamedTuple) return fieldParameters(cls);
  const ClassMember* initializer = find(cls, "__init__");
  if (initializer == nullptr || !initializer->isMethod()) return {};
  if (!initializer->function) return fieldParameters(ownerOf(cls, "__init__"));
  const llvm::ArrayRef all = program_.functions[initializer->function].parameters;
  return all.empty() || all[0].kind > Parameter::Kind::Positional ? std::vector<Parameter>()
                                                                  : all.drop_front().vec();
}

bool Classes::isField(ClassBody cls, const std::string& name) const {
  const ClassMember* member = find(cls, name);
  return !name.starts_with("__") && allowsField(cls, name) &&
         (member == nullptr ||
          (member->kind != ClassMember::Kind::Property && member->kind != ClassMember::Kind::Unknown));
}

bool Classes::hasOneHome(ClassBody owner, const std::string& name) const {
  const ClassMember& member = shapeOf(owner).members.at(name);
  return member.kind == ClassMember::Kind::Variable && member.start != ClassMember::Start::Unknown &&
         shapeOf(owner).sort <= ClassShape::Sort::Dataclass && !shadowed_.contains({owner, name});
}

bool Classes::keepsBuiltinBehaviour(ClassBody cls) const {
  using Sort = ClassShape::Sort;
  const ClassShape& shape = shapeOf(cls);
  return shape.sort <= Sort::Dataclass ||
         llvm::all_of(llvm::make_first_range(shape.members), [&](llvm::StringRef name) {
           if (!name.consume_front("__") || !name.consume_back("__") ||
               llvm::is_contained({"repr", "str", "format", "doc", "match_args", "slots"}, name) ||
               (name == "init" && shape.sort == Sort::Exception))
             return true;
           const std::optional<ir::Operator> which = ir::operatorNamed(name);
           const bool compares = which && isComparison(*which);
           const bool isOperator = which || (name.starts_with("r") && ir::operatorNamed(name.drop_front()));
           return isOperator && (shape.sort == Sort::Enum || (shape.sort == Sort::NamedTuple && !compares));
         });
}

std::optional<Known> Classes::enumerator(ClassBody cls, const std::string& name) const {
  for (const Enumerator& enumerator : shapeOf(cls).enumerators)
    if (enumerator.name == name)
      return Known{.what = Known::What::Member, .id = firstEnumerators_.at(cls) + enumerator.canonical};
  return std::nullopt;
}

std::pair<ClassBody, const Enumerator*> Classes::enumerator(const Known& member) const {
  const ClassBody cls = enumeratorOwners_[member.id];
  return {cls, &shapeOf(cls).enumerators[member.id - firstEnumerators_.at(cls)]};
}

} // namespace hasten::specialize
