// Exceptions without CPython. Each is an object of the libc host. It knows the number of its class, by which
// methods are chosen here, and keeps each attribute in a native list of one element. All the lists for one
// name are of one flow class, so attributes have types.

#include "specialize/interpreter.h"
#include "support/host_exceptions.h"

namespace hasten::specialize {

bool Interpreter::isExceptionClass(const Val& value) const {
  const auto isOne = [&](const Known& known) {
    if (known.what == Known::What::Builtin)
      return isPlainException(constants_[ir::ConstantId(known.id)].text);
    return known.what == Known::What::Class &&
           world_.classes.shapeOf(ClassBody(known.id)).sort == ClassShape::Sort::Exception;
  };
  return program_.isStandalone && value.type.is(Kind::Known) &&
         std::ranges::all_of(value.type.known.each(), isOne);
}

std::vector<ClassBody> Interpreter::exceptionClassesWith(const std::string& member) {
  std::vector<ClassBody> found;
  for (const ClassBody cls : program_.functions.ids())
    if (const std::optional<ClassShape>& shape = program_.functions[cls].shape;
        shape && shape->sort == ClassShape::Sort::Exception && world_.isPlainClass(cls) &&
        world_.classes.find(cls, member) != nullptr)
      found.push_back(cls);
  return found;
}

Val Interpreter::defineExceptionClass(ClassBody cls) {
  const SourceFunction& source = program_.functions[cls];
  const ClassShape& shape = *source.shape;
  // The host gives a class the ways of OSError wherever that is among its bases, and none those of
  // SyntaxError.
  const std::string bases = "import builtins; a = " + shape.builtinBase +
                            "; b = " + (shape.secondBase.empty() ? "a" : shape.secondBase);
  if (program_.errorOf(
          bases + "; assert SyntaxError not in (a, b) and (issubclass(b, a) or not issubclass(b, OSError))"))
    refuseWithoutCPython();
  const Val base = shape.mro.size() > 1 ? classVal(shape.mro[1], true) : builtinVal(shape.builtinBase);
  const auto defines = [&](const char* name) {
    return boolVal(emit_.boolConstant(world_.classes.find(cls, name) != nullptr));
  };
  const std::string prefix = source.module.index == 0 ? "" : program_.modules[source.module].name + ".";
  return callRuntime("new_exception_class", {stringVal(source.name), stringVal(prefix), base,
                                             shape.secondBase.empty() ? none() : builtinVal(shape.secondBase),
                                             intVal(cls.index), defines("__str__"), defines("__repr__")});
}

Val Interpreter::byExceptionClass(const Val& object, const std::string& member,
                                  llvm::function_ref<Val(ClassBody)> code, Code otherwise) {
  const std::vector<ClassBody> classes = exceptionClassesWith(member);
  if (classes.empty()) return otherwise();
  const Val number = callRuntime("exception_class_number", object);
  Outcomes outcomes;
  for (const ClassBody cls : classes) {
    auto [found, rest] =
        emit_.branch(binary(ir::Op::Compare, ir::Operator::Equal, number, intVal(cls.index)).part());
    explore(std::move(found), outcomes, [&] { return code(cls); });
    emit_.resume(std::move(rest));
  }
  explore(emit_.suspend(), outcomes, otherwise);
  return merge(std::move(outcomes));
}

Val Interpreter::callExceptionMethod(SourceFunctionId method, const Val& self, Arguments arguments) {
  arguments.values.insert(arguments.values.begin(), self);
  std::optional<Val> result = method ? callAsMethod(method, arguments) : std::nullopt;
  if (!result) refuseWithoutCPython();
  return std::move(*result);
}

Val Interpreter::exceptionArguments(const Arguments& arguments) {
  const size_t named = arguments.keywords ? constants_[arguments.keywords].items.size() : 0;
  for (const Val& value : Values(arguments.values).drop_back(named))
    if (refined(value).type.has(Kind::Object) && !exceptionClassesWith("__str__").empty()) {
      const Val object = objectVal(refined(value).member(Kind::Object).part());
      const auto note = [&] {
        return byExceptionClass(object, "__str__", [&](ClassBody) { return noteOwnText(object); }, none);
      };
      choose(test(value, Kind::Object), note, none);
    }
  return objectOp(ir::Op::MakeTuple, Values(arguments.values).drop_back(named), 0, Handover::Deep);
}

Val Interpreter::makeException(const Val& cls, const Arguments& arguments) {
  const Known& known = cls.type.known;
  const ClassMember* initializer =
      known.what == Known::What::Class ? world_.classes.find(ClassBody(known.id), "__init__") : nullptr;
  if (initializer == nullptr && arguments.keywords) refuseWithoutCPython();
  if (known.what == Known::What::Builtin && arguments.values.size() != 1 &&
      constants_[ir::ConstantId(known.id)].text == "builtins.SyntaxError")
    refuseWithoutCPython();
  // An `__init__` mostly replaces these, so an instance among them is not worth a refusal.
  Arguments first = arguments;
  const auto isInstance = [](const Type& type) {
    return type.has({Kind::Struct, Kind::Closure, Kind::Generator}) || type.tuple.name;
  };
  for (Val& value : first.values)
    if (initializer != nullptr && flow_.anyWithin(value.type, isInstance))
      value = callRuntime("new_token", {});
  Val exception = callRuntime(initializer != nullptr ? "new_bare_exception" : "new_exception",
                              {cls, exceptionArguments(first)});
  if (initializer != nullptr &&
      !callExceptionMethod(initializer->function, exception, arguments).type.is(Kind::None))
    refuseWithoutCPython();
  return exception;
}

Val Interpreter::raisable(const Val& value) {
  return split(value, [&](const Val& member) {
    if (!member.type.is(Kind::Known)) return member;
    if (!isExceptionClass(member)) refuseWithoutCPython();
    return splitKnown(member, [&](const Val& cls) { return makeException(cls, {}); });
  });
}

Val Interpreter::callBuiltinExceptionMethod(const std::string& name, const Val& self,
                                            const Arguments& arguments) {
  if (name.ends_with("__init__") && !arguments.keywords)
    return callRuntime(name == "builtins.BaseException.__init__" ? "set_exception_arguments"
                                                                 : "initialize_exception",
                       {self, exceptionArguments(arguments)});
  if ((name != "__str__" && name != "__repr__") || !arguments.values.empty()) refuseWithoutCPython();
  return callRuntime("builtin_exception_text", {self, boolVal(emit_.boolConstant(name == "__repr__"))});
}

Val Interpreter::callExceptionSuper(const Val& proxy, const std::string& name, const Arguments& arguments) {
  const std::vector<Val> items = proxy.items();
  const ClassBody cls(items[0].type.known.id);
  const ClassMember* member = world_.classes.find(cls, name, cls);
  if (member == nullptr) return callBuiltinExceptionMethod(name, items[1], arguments);
  if (member->kind != ClassMember::Kind::Method) refuseWithoutCPython();
  return callExceptionMethod(member->function, items[1], arguments);
}

std::optional<Val> Interpreter::exceptionMethod(const Val& receiver, const std::string& name) {
  if (!program_.isStandalone) return std::nullopt;
  // As in `Exception.__init__(self, message)`.
  if (isExceptionClass(receiver) && name == "__init__" && !findsMethod(receiver, name)) {
    const Known& known = receiver.type.known;
    const bool onlyStores = known.what == Known::What::Builtin &&
                            program_.errorOf("import builtins; assert issubclass(" +
                                             constants_[ir::ConstantId(known.id)].text + ", OSError)");
    const char* method = onlyStores ? "builtins.BaseException.__init__" : "builtins.OSError.__init__";
    return Val::ofItems({knownVal(Known::What::Builtin, constants_.builtin(method).index), none()});
  }
  if (!receiver.type.is(Kind::Object) || exceptionClassesWith(name).empty()) return std::nullopt;
  const auto check = [&](ClassBody cls) {
    if (world_.classes.find(cls, name)->kind != ClassMember::Kind::Method ||
        !flow_.read(world_.exceptionFields[name]).empty())
      refuseWithoutCPython();
    return none();
  };
  // A missing method is an error before the arguments are evaluated.
  byExceptionClass(receiver, name, check, [&]() -> Val { raiseNoMember(receiver, name); });
  return Val::ofItems({none(), receiver});
}

void Interpreter::raiseNoMember(const Val& object, const std::string& name) {
  callRuntime("raise_no_member", {object, stringVal(name)});
  emit_.deadEnd();
}

std::optional<Val> Interpreter::exceptionAttribute(const Val& object, const std::string& name) {
  const Type holders = flow_.read(world_.exceptionFields[name]);
  if (holders.empty() && exceptionClassesWith(name).empty()) return std::nullopt;
  const auto ofClass = [&](ClassBody cls) {
    const ClassMember& member = *world_.classes.find(cls, name);
    if (member.kind == ClassMember::Kind::Constant) return constantVal(member.constant);
    if (member.kind != ClassMember::Kind::Property) refuseWithoutCPython();
    return callExceptionMethod(member.function, object, {});
  };
  const auto fromClass = [&] {
    return byExceptionClass(object, name, ofClass, [&] {
      return callHook("standalone.exception.__missing__", {object, stringVal(name)});
    });
  };
  if (holders.empty()) return fromClass();
  if (!holders.is(Kind::List)) refuseWithoutCPython();
  const std::array<Val, 2> field{object, stringVal(name)};
  const auto fromField = [&] {
    return loadElement(ir::Op::ListLoad, {holders, callRuntime("exception_field", field).parts}, intVal(0));
  };
  return choose(callRuntime("has_exception_field", field).part(), fromField, fromClass);
}

void Interpreter::setExceptionAttribute(const Val& object, const std::string& name, const Val& value) {
  const auto intercepts = [&](ClassBody cls) {
    return world_.classes.find(cls, name)->kind != ClassMember::Kind::Constant;
  };
  if (name == "args" || name.starts_with("__") || std::ranges::any_of(exceptionClassesWith(name), intercepts))
    refuseWithoutCPython();
  const Val holder = makeList(settle(value));
  if (!flow_.grow(world_.exceptionFields[name], holder.type).is(Kind::List)) refuseWithoutCPython();
  callRuntime("set_exception_field", {object, stringVal(name), holder});
  callHook("standalone.exception.__stored__", {object, stringVal(name), value});
}

std::optional<Val> Interpreter::ownExceptionText(SourceFunctionId function, Values arguments) {
  const std::string& called = program_.functions[function].name;
  const bool isRepr = called == "object_repr";
  if ((!isRepr && called != "object_str" && called != "object_format") ||
      !arguments[0].type.has(Kind::Object))
    return std::nullopt;
  const std::string name = isRepr ? "__repr__" : "__str__";
  if (exceptionClassesWith(name).empty()) return std::nullopt;
  const Val object = objectVal(box(arguments[0]));
  const auto own = [&](ClassBody cls) {
    if (called == "object_format")
      require(emit_.negate(truth(arguments[1]).part()), "TypeError",
              "unsupported format string passed to " + program_.functions[cls].name + ".__format__");
    const Val text = callExceptionMethod(world_.classes.find(cls, name)->function, object, {});
    if (!text.type.kinds.within({Kind::Char, Kind::Str})) refuseWithoutCPython();
    return unbox(box(text), Type::of(Kind::Str));
  };
  return byExceptionClass(object, name, own, [&] { return callExternal(function, arguments, true); });
}

Val Interpreter::noteOwnText(const Val& exception) {
  const Val text =
      attempt([&] { return callPrelude(world_.library.function("object_str"), exception); },
              [&] { return objectOp(ir::Op::Catch, {}), stringVal("<exception str() failed>"); });
  return callRuntime("set_exception_text", {exception, text});
}

Val Interpreter::leavingUncaught(Code code) {
  return attempt(code, [&]() -> Val {
    if (exceptionClassesWith("__str__").empty()) propagate();
    const Val error = objectOp(ir::Op::Catch, {});
    noteOwnText(error);
    reraise(error);
  });
}

} // namespace hasten::specialize
