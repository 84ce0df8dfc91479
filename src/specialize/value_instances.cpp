// A small instance is held as its fields, as a tuple is, for as long as nothing changes it or asks for its
// identity. When something does, its flow class moves to the heap, and the passes that used it are repeated.

#include "specialize/initializers.h"
#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

/// Beyond this, copying one costs more than sharing it.
constexpr size_t kMostParts = 6;

} // namespace

/// What `__init__` would store, if that is all that it does.
std::optional<std::map<std::string, Val>> Interpreter::initialFields(ClassBody cls,
                                                                     const Arguments& arguments) {
  const ClassMember* initializer = world_.classes.find(cls, "__init__");
  if (initializer == nullptr || program_.rewritesFunctions) return std::nullopt;
  if (!initializer->function) {
    const ClassBody owner = world_.classes.ownerOf(cls, "__init__");
    const ClassShape& shape = world_.classes.shapeOf(owner);
    auto given = shape.callsPostInit ? std::nullopt : fieldArguments(owner, arguments);
    for (const ClassField& field : shape.fields) {
      if (!given || given->contains(field.name) || !shape.initializes(field)) continue;
      if (field.defaultKind != ClassField::Default::Constant) return std::nullopt;
      (*given)[field.name] = constantVal(field.constant);
    }
    return given;
  }

  const SourceFunctionId function = initializer->function;
  const auto isUsual = [](const Parameter& p) {
    return p.kind < Parameter::Kind::Varargs && (!p.hasDefault || p.constantDefault);
  };
  if (!world_.isCompiled(function) || !std::ranges::all_of(program_.functions[function].parameters, isUsual))
    return std::nullopt;
  const auto copies = copiedParameters(*world_.bodyOf(function), constants_);
  Arguments all = arguments;
  all.values.insert(all.values.begin(), none());
  const auto bound = copies ? bindArguments(function, {}, all) : std::nullopt;
  if (!bound) return std::nullopt;
  std::map<std::string, Val> fields;
  for (const auto& [name, parameter] : *copies) fields[name] = (*bound)[parameter];
  return fields;
}

std::optional<Val> Interpreter::makeValueInstance(ClassId id, ClassBody cls, const Arguments& arguments) {
  const auto fields = flow_.isOnHeap(id) ? std::nullopt : initialFields(cls, arguments);
  std::optional<Val> self = fields ? valueInstance(id, cls, *fields) : std::nullopt;
  if (const SourceFunctionId initializer =
          self ? world_.classes.find(cls, "__init__")->function : SourceFunctionId())
    world_.factsOf(initializer).isBypassed = true;
  return self;
}

std::optional<Val> Interpreter::valueInstance(ClassId id, ClassBody cls,
                                              const std::map<std::string, Val>& fields) {
  const auto fits = [&](const auto& field) {
    return refined(field.second).type.kinds.within(kUnboxable) && world_.classes.isField(cls, field.first);
  };
  if (fields.empty() || !std::ranges::all_of(fields, fits)) return std::nullopt;
  const ClassSet classes = ClassSet::of({cls.index});
  ir::Constant names{ir::Constant::Kind::Tuple};
  std::vector<Val> items;
  for (const auto& [name, value] : fields) {
    names.items.push_back(constants_.string(name));
    flow_.storeField(id, name, items.emplace_back(refined(value)).type, classes);
  }
  Val self = Val::ofItems(items, Kind::Struct, {}, constants_.intern(names));
  if (self.parts.size() > kMostParts) return std::nullopt;
  self.type.native(Kind::Struct) = flow_.root(id);
  self.type.classes(Kind::Struct) = classes;
  return self;
}

Val Interpreter::valueField(const Val& self, const std::string& name) {
  const ir::ConstantId wanted = constants_.string(name);
  for (const auto [field, item] : llvm::zip(constants_[self.type.instance.name].items, self.items()))
    if (field == wanted) return item;
  // Something has just stored it, so this pass will be repeated.
  emit_.deadEnd();
}

ir::ValueId Interpreter::addressOfNative(const Val& value) {
  if (!value.type.isValueInstance()) return value.part();
  flow_.moveToHeap(value.type.native());
  return emit_.zero(ir::Rep::Native);
}

} // namespace hasten::specialize
