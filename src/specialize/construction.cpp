// Defining a class and calling it, with the `__init__` that a dataclass or a named tuple is given.

#include "lower/dialect.h"
#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

using ir::Op;
using Default = ClassField::Default;

} // namespace

Val Interpreter::defineClass(const Val& builder, const Arguments& arguments) {
  if (program_.isStandalone) return defineClassWithoutCPython(arguments);
  const Known body = arguments.values.front().type.known;
  Arguments given = arguments;
  // The bases are exposed when the class is.
  if (body.what == Known::What::Function && world_.isPlainClass(ClassBody(body.id)))
    for (Val& base : given.values)
      if (base.type.is(Kind::Known) && base.type.known.what == Known::What::Class)
        base = objectVal(base.part());
  return callObject(builder, none(), given, Handover::Itself);
}

ClassId Interpreter::birthOfInstance(ClassBody cls) {
  using Sharing = FlowClass::Sharing;
  const std::string& name = program_.functions[cls].name;
  const ClassId id = birth(Kind::Struct, name + " instance", cls.index);
  if (program_.dialect != nullptr && flow_[id].sharing == Sharing::Any)
    flow_[id].sharing = program_.dialect->isGeneric(name) ? Sharing::SameContents : Sharing::SameClasses;
  return id;
}

Val Interpreter::construct(const Val& callee, const Arguments& arguments) {
  const ClassBody cls(callee.type.known.id);
  const ClassShape& shape = world_.classes.shapeOf(cls);
  const auto byCPython = [&] { return callObject(callee, none(), arguments, Handover::Itself); };
  if (runsAsPython_ || shape.abstract) return byCPython();
  // It is the instance that is awaited, and nothing that makes it.
  const llvm::SaveAndRestore unawaited(consumer_, {});
  if (!shape.enumerators.empty() && arguments.values.size() == 1 && !arguments.keywords)
    return enumOf(cls, arguments.values[0], [&] {
      return program_.isStandalone ? callHook("standalone.enum.__call__", {callee, arguments.values[0]})
                                   : byCPython();
    });
  if (shape.sort == ClassShape::Sort::NamedTuple) {
    const auto given = fieldArguments(cls, arguments);
    std::vector<Val> items;
    for (const ClassField& field : given ? shape.fields : std::vector<ClassField>())
      items.push_back(given->contains(field.name) ? given->at(field.name) : constantVal(field.constant));
    return given ? makeNamedTuple(cls, items) : byCPython();
  }
  if (shape.sort > ClassShape::Sort::Dataclass) return byCPython();

  const ClassMember* initializer = world_.classes.find(cls, "__init__");
  const ClassId id = birthOfInstance(cls);
  if (initializer != nullptr ? !initializer->isMethod() : !arguments.values.empty()) flow_.escape(id, {});
  if (flow_.escaped(id)) return byCPython();

  if (std::optional<Val> value = makeValueInstance(id, cls, arguments)) return std::move(*value);
  flow_.moveToHeap(id);
  Val self = newClassed(Kind::Struct, id, cls);
  if (initializer != nullptr && !callMember(self, "__init__", cls, arguments).type.is(Kind::None))
    flow_.escape(id, "has an `__init__` that returns a value");
  return self;
}

std::optional<std::map<std::string, Val>> Interpreter::fieldArguments(ClassBody cls,
                                                                      const Arguments& arguments) {
  const std::vector<Parameter> parameters = world_.classes.fieldParameters(cls);
  const auto taken = matchArguments(parameters, arguments);
  if (!taken) return std::nullopt;
  std::map<std::string, Val> given;
  for (const auto [parameter, positions] : llvm::zip(parameters, *taken))
    if (!positions.empty()) given[parameter.name] = arguments.values[positions.front()];
  return given;
}

Val Interpreter::fieldDefault(const ClassField& field) {
  const SourceModuleId module = program_.functions[field.owner].module;
  const auto make = [&](const Val& factory) {
    return split(factory, [&](const Val& callee) { return call(callee, none(), {}); });
  };
  switch (field.defaultKind) {
  case Default::Constant: return constantVal(field.constant);
  case Default::BuiltinFactory: return make(builtinVal(field.factory));
  case Default::GlobalFactory: return make(loadStored(*world_.globals.find(module, field.factory)));
  case Default::LambdaFactory:
    return callSource(field.function, knownVal(Known::What::Function, field.function.index), {}).value();
  case Default::None:
  case Default::ClassAttribute: break;
  }
  if (Statics* statics = program_.isStandalone ? classVariable(field.owner, field.name) : nullptr)
    return loadStatics(*statics);
  return objectOp(Op::GetAttribute, {objectVal(classVal(field.owner, false).part()), stringVal(field.name)});
}

std::optional<Val> Interpreter::initializeFields(const Val& self, ClassBody owner,
                                                 const Arguments& arguments) {
  const ClassShape& shape = world_.classes.shapeOf(owner);
  const auto given = fieldArguments(owner, arguments);
  const auto needsPython = [&](const ClassField& field) {
    return field.defaultKind == Default::LambdaFactory &&
           (!world_.isCompiled(field.function) || program_.rewritesFunctions ||
            !matchArguments(program_.functions[field.function].parameters, {}));
  };
  if (!given || std::ranges::any_of(shape.fields, needsPython)) return std::nullopt;
  for (const ClassField& field : shape.fields) {
    if (!shape.initializes(field)) continue;
    storeAttribute(self, field.name,
                   given->contains(field.name) ? given->at(field.name) : fieldDefault(field));
  }
  if (shape.callsPostInit) {
    if (definesMethod(self, "__post_init__") != true) return std::nullopt;
    callClassMethod(self, "__post_init__", {});
  }
  return none();
}

Val Interpreter::fieldValues(const Val& self, const std::string& method, bool names) {
  const ClassBody owner =
      self.type.is(Kind::Tuple) ? soleClassOf(self) : world_.classes.ownerOf(classesOf(self).front(), method);
  std::vector<Val> values;
  for (const ClassField& field : world_.classes.shapeOf(owner).fields)
    if (method == "__repr__" ? field.repr : method == "__hash__" ? field.hash : field.compare)
      values.push_back(names ? stringVal(field.name) : getAttribute(self, field.name).value());
  return Val::ofItems(values);
}

Val Interpreter::makeNamedTuple(ClassBody cls, Values unsettled) {
  std::vector<Val> items;
  for (const Val& item : unsettled) items.push_back(settle(published(item)));
  const ClassId id = birth(Kind::Tuple, "tuple", cls.index);
  Val tuple = Val::ofItems(items, Kind::Tuple, id, constants_.integer(cls.index));
  if (!fitsRegisters(tuple)) flow_.escape(id, "is too large or too deeply nested");
  if (!flow_.escaped(id) && fitsRegisters(tuple)) return tuple;
  return callObject(classVal(cls, false), none(), {items}, Handover::Itself);
}

std::optional<Val> Interpreter::namedItem(const Val& tuple, const std::string& name) {
  for (const auto [field, item] : llvm::zip(world_.classes.shapeOf(soleClassOf(tuple)).fields, tuple.items()))
    if (field.name == name) return item;
  return std::nullopt;
}

std::optional<Val> Interpreter::replaceFields(const Arguments& arguments) {
  const std::vector<ir::ConstantId> changed =
      arguments.keywords ? constants_[arguments.keywords].items : std::vector<ir::ConstantId>();
  if (arguments.values.size() != changed.size() + 1 || !arguments.values[0].type.is(Kind::Struct))
    return std::nullopt;
  const Val& self = arguments.values[0];
  const auto isChanged = [&](const ClassField& field) {
    return llvm::is_contained(changed, constants_.string(field.name));
  };
  const auto isUsual = [&](ClassBody cls) {
    const ClassShape& shape = world_.classes.shapeOf(cls);
    return shape.sort == ClassShape::Sort::Dataclass &&
           std::ranges::none_of(shape.fields,
                                [&](const ClassField& field) { return !field.init && isChanged(field); });
  };
  if (!std::ranges::all_of(classesOf(self), isUsual)) return std::nullopt;
  return byClass(self, [&](ClassBody cls) {
    ir::Constant names{.kind = ir::Constant::Kind::Tuple, .items = changed};
    std::vector<Val> values(arguments.values.begin() + 1, arguments.values.end());
    for (const ClassField& field : world_.classes.shapeOf(cls).fields) {
      if (!field.init || isChanged(field)) continue;
      names.items.push_back(constants_.string(field.name));
      values.push_back(loadAttribute(refined(self), field.name));
    }
    return construct(classVal(cls, false),
                     {values, values.empty() ? ir::ConstantId() : constants_.intern(names)});
  });
}

Val Interpreter::replaceItems(const Val& tuple, const Arguments& arguments) {
  const ClassBody cls = soleClassOf(tuple);
  const std::vector<ClassField>& fields = world_.classes.shapeOf(cls).fields;
  const std::vector<ir::ConstantId> names =
      arguments.keywords ? constants_[arguments.keywords].items : std::vector<ir::ConstantId>();
  std::vector<Val> items = tuple.items();
  size_t replaced = 0;
  for (const auto [name, value] : llvm::zip(names, arguments.values))
    for (const auto [field, item] : llvm::zip(fields, items))
      if (field.name == constants_[name].text) item = value, ++replaced;
  return replaced == arguments.values.size()
             ? makeNamedTuple(cls, items)
             : callObjectMethod(tuple, "_replace", arguments, Handover::Itself);
}

} // namespace hasten::specialize
