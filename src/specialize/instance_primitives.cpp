// The primitives that concern the user's classes. prelude/primitives.py documents each of these.

#include "specialize/interpreter.h"

namespace hasten::specialize {

struct InstancePrimitives {
  using I = Interpreter;
  using Values = llvm::ArrayRef<Val>;
  using Handler = Val (*)(I&, Values);

  static Val answer(I& in, bool value) { return in.boolVal(in.emit_.boolConstant(value)); }
  static std::string text(I& in, const Val& constant) { return in.textOf(constant); }
  static ClassBody classIn(const Val& value) {
    return value.type.is(Kind::Known) && value.type.known.what == Known::What::Class
               ? ClassBody(value.type.known.id)
               : ClassBody();
  }

  static Val callWith(I& in, const Val& function, std::vector<Val> first, Values rest) {
    llvm::append_range(first, rest);
    return in.call(function, I::none(), {std::move(first)});
  }

  static Val hasClass(I& in, Values a) {
    const auto inherits = [&](ClassBody cls) {
      return cls && in.world_.classes.inherits(cls, classIn(a[1]));
    };
    const auto ofOne = [&](const Val& value) { return answer(in, inherits(in.soleClassOf(value))); };
    return in.split(a[0], [&](const Val& member) {
      if (member.type.is(Kind::Struct)) return in.boolVal(in.hasClass(member, inherits));
      return member.type.is(Kind::Known) ? in.splitKnown(member, ofOne) : ofOne(member);
    });
  }

  static Val goesByIdentity(I& in, Values a) {
    const auto isPlain = [&](const Known& known) {
      if (known.what != Known::What::Builtin) return true;
      const std::string& name = in.constants_[ir::ConstantId(known.id)].text;
      return name.starts_with("builtins.") && std::ranges::count(name, '.') == 1;
    };
    const bool plain = std::ranges::all_of(a[0].type.known.each(), isPlain);
    // Two methods that are bound to one instance are equal.
    const bool hasMethods = std::ranges::any_of(a[0].type.classes(Kind::Closure), [&](uint32_t id) {
      return in.program_.functions[in.program_.functions[SourceFunctionId(id)].parent].shape.has_value();
    });
    const Kinds kinds = Kinds{Kind::None, Kind::Generator} | (plain ? Kind::Known : Kinds()) |
                        (hasMethods ? Kinds() : Kind::Closure);
    return in.boolVal(in.test(a[0], kinds));
  }

  static Val onTypeError(I& in, Values a) {
    const auto handle = [&] { return callWith(in, a[2], {a[1], in.objectOp(ir::Op::Catch, {})}, {}); };
    const auto recover = [&] {
      return in.choose(in.callRuntime("is_type_error_pending", {}).part(), handle,
                       [&]() -> Val { in.propagate(); });
    };
    return in.attempt([&] { return callWith(in, a[0], {a[1]}, {}); }, recover);
  }

  static const std::map<std::string_view, Handler>& table() {
    static const std::map<std::string_view, Handler> kTable = {
        {"is_class", [](I& in, Values a) { return answer(in, classIn(a[0]) && in.isPatternClass(a[0])); }},
        {"class_of",
         [](I& in, Values a) {
           return in.split(a[0], [&](const Val& member) { return in.classOf(member); });
         }},
        {"has_class", hasClass},
        {"same_class", [](I& in, Values a) { return in.boolVal(in.haveOneClass(a[0], a[1])); }},
        {"for_class",
         [](I& in, Values a) {
           if (a[0].type.is(Kind::Known))
             return in.splitKnown(
                 a[0], [&](const Val& member) { return callWith(in, a[1], {member}, a.drop_front(2)); });
           return in.byClass(
               a[0], [&](ClassBody) { return callWith(in, a[1], {in.refined(a[0])}, a.drop_front(2)); });
         }},
        {"has_method", [](I& in, Values a) { return in.boolVal(in.hasMethod(a[0], text(in, a[1]))); }},
        {"class_has",
         [](I& in, Values a) {
           const std::string name = text(in, a[1]);
           return in.boolVal(in.hasClass(
               a[0], [&](ClassBody cls) { return in.world_.classes.find(cls, name) != nullptr; }));
         }},
        {"has_real_instances",
         [](I& in, Values a) {
           return answer(in, std::ranges::any_of(in.classesOf(a[0]), [&](ClassBody cls) {
                           return in.world_.hasRealInstances(cls);
                         }));
         }},
        {"field_values", [](I& in, Values a) { return in.fieldValues(a[0], text(in, a[1]), false); }},
        {"field_names", [](I& in, Values a) { return in.fieldValues(a[0], text(in, a[1]), true); }},
        {"for_each_field",
         [](I& in, Values a) {
           in.forEachField(a[0], [&](const std::string& name, const Val& value) {
             callWith(in, a[1], {in.stringVal(name), value}, a.drop_front(2));
           });
           return I::none();
         }},
        {"is_named_tuple",
         [](I& in, Values a) {
           return in.boolVal(in.test(a[0], a[0].type.tuple.name ? Kind::Tuple : Kinds()));
         }},
        {"optional_attribute", [](I& in, Values a) { return in.optionalAttribute(a[0], text(in, a[1])); }},
        {"has_identity", [](I& in, Values a) { return answer(in, !a[0].type.isValueInstance()); }},
        {"is_enum", [](I& in, Values a) { return answer(in, in.isEnum(a[0].type, ClassShape::Sort::Enum)); }},
        {"enum_members",
         [](I& in, Values a) {
           return Val::ofItems(classIn(a[0]) ? in.enumMembers(classIn(a[0])) : std::vector<Val>());
         }},
        {"goes_by_identity", goesByIdentity},
        {"address_of", [](I&, Values a) { return I::objectVal(a[0].part()); }},
        {"not_implemented", [](I& in, Values) { return in.notImplemented(); }},
        {"in_annotation", [](I& in, Values) { return answer(in, in.inAnnotation()); }},
        {"on_type_error", onTypeError},
    };
    return kTable;
  }
};

std::optional<Val> Interpreter::callInstancePrimitive(const std::string& name, Values arguments) {
  const auto found = InstancePrimitives::table().find(name);
  if (found == InstancePrimitives::table().end()) return std::nullopt;
  return found->second(*this, arguments);
}

} // namespace hasten::specialize
