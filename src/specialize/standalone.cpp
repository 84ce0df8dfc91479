// Without CPython. Where a model would fall back, one of prelude/standalone may take over. An operation on
// objects that the runtime lacks either is certain to raise, and does, or else has the program refused.

#include "specialize/interpreter.h"
#include "support/fault.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::specialize {
namespace {

using ir::Op;

/// They compute and do nothing else, so the compiler may call them.
bool isHarmlessBuiltin(llvm::StringRef name) {
  constexpr llvm::StringLiteral kNames[] = {"abs",  "chr", "divmod", "float", "int",   "len",
                                            "list", "ord", "pow",    "range", "round", "sum"};
  return name.starts_with("math.") || (name.consume_front("builtins.") && llvm::is_contained(kNames, name));
}

/// The statement that does to `s`, the operands as source, what the op does. Empty if there is none whose
/// TypeError depends on their types alone.
std::string statementFor(Op op, int64_t imm, llvm::ArrayRef<std::string> s) {
  const auto symbol = [&] { return std::string(ir::symbolOf(static_cast<ir::Operator>(imm))); };
  switch (op) {
  case Op::Binary:
  case Op::Compare:
  case Op::InPlace:
    if (symbol() == "%" && s[0].ends_with('\'')) return "";
    return "a, b = " + s[0] + ", " + s[1] + "; a " + symbol() + (op == Op::InPlace ? "= b" : " b");
  case Op::Unary: return "a = " + s[0] + "; " + symbol() + "a";
  case Op::Contains: return "a = " + s[0] + "; " + s[1] + " in a";
  case Op::GetItem: return "a, b = " + s[0] + ", " + s[1] + "; a[b]";
  case Op::SetItem: return "a, b = " + s[0] + ", " + s[1] + "; a[b] = " + s[2];
  case Op::DeleteItem: return "a, b = " + s[0] + ", " + s[1] + "; del a[b]";
  case Op::SetSlice: return "a = " + s[0] + "; a[" + s[1] + ":" + s[2] + ":" + s[3] + "] = " + s[4];
  case Op::DeleteSlice: return "a = " + s[0] + "; del a[" + s[1] + ":" + s[2] + ":" + s[3] + "]";
  case Op::GetSlice: return "a = " + s[0] + "; a[" + s[1] + ":" + s[2] + ":" + s[3] + "]";
  case Op::GetAttribute:
  case Op::GetMethod: return "getattr(" + s[0] + ", " + s[1] + ")";
  case Op::SetAttribute: return "setattr(" + s[0] + ", " + s[1] + ", None)";
  case Op::GetIterator: return "iter(" + s[0] + ")";
  case Op::Unpack: return "a, *b = " + s[0];
  case Op::Call:
    return s[2] == "None" ? "a = " + s[0] + "; a(" + llvm::join(s.drop_front(3), ", ") + ")" : "";
  default: return "";
  }
}

} // namespace

void Interpreter::refuseWithoutCPython(std::string cause) {
  product_.needsCPython.emplace_back(step(), std::move(cause));
  emit_.deadEnd();
}

void Interpreter::reject(std::string_view error, const std::string& message) {
  if (program_.dialect != nullptr && !world_.library.model(program_.dialect->name() + ".__raises__"))
    refuseWithoutCPython(message);
  raise(error, message);
}

void Interpreter::requireOfHost(std::string_view symbol) {
  // A dialect's backend defines its own.
  if (program_.dialect != nullptr && symbol.starts_with("hasten_" + program_.dialect->name() + "_")) return;
  if (program_.isStandalone && symbol.starts_with("hasten_") && !program_.hostSymbols.contains(symbol))
    refuseWithoutCPython();
}

/// Some value of the same class, as source. Empty if none will do.
std::string Interpreter::sampleOf(const Val& member, bool isName) {
  const Type& type = member.type;
  if (isName) return "'" + textOf(member) + "'";
  if (type.is(Kind::Known) && type.known.what == Known::What::Builtin) {
    llvm::StringRef name = constants_[ir::ConstantId(type.known.id)].text;
    return isHarmlessBuiltin(name) ? (name.consume_front("builtins."), name.str()) : "";
  }
  return type.is(Kind::Object) ? "" : textOf(callHook("*.__sample__", member));
}

Val Interpreter::objectOpWithoutCPython(Op op, Values operands, int64_t imm) {
  std::vector<std::string> samples;
  for (const auto [index, operand] : llvm::enumerate(operands)) {
    if (refined(operand).type.isUnion())
      return split(operand, [&](const Val& member) {
        std::vector<Val> chosen = operands.vec();
        chosen[index] = member;
        return objectOpWithoutCPython(op, chosen, imm);
      });
    const bool isName =
        index == 1 && (op == Op::GetAttribute || op == Op::GetMethod || op == Op::SetAttribute);
    samples.push_back(isName && !operand.type.constant ? "" : sampleOf(refined(operand), isName));
  }
  const std::string statement = llvm::is_contained(samples, "") ? "" : statementFor(op, imm, samples);
  const std::optional<Program::Error> error = statement.empty() ? std::nullopt : program_.errorOf(statement);
  if (error && (error->type == "TypeError" || error->type == "AttributeError"))
    reject(error->type, error->message);
  refuseWithoutCPython();
}

void Interpreter::requireOfHost(Op op, Values operands, int64_t imm) {
  if (program_.isStandalone && !program_.hostSymbols.contains("hasten_op_" + std::string(ir::info(op).text)))
    objectOpWithoutCPython(op, operands, imm);
}

// Its one argument is the code of the body.
Val Interpreter::defineClassWithoutCPython(const Arguments& arguments) {
  const ClassBody cls(constants_[arguments.values[0].type.constant].number);
  const SourceFunction& source = program_.functions[cls];
  if (!source.onlyBindsNames || !world_.isPlainClass(cls)) refuseWithoutCPython();
  if (source.shape->sort == ClassShape::Sort::Exception) return defineExceptionClass(cls);
  const auto objectFor = [&](const Enumerator& enumerator) {
    if (source.shape->sort != ClassShape::Sort::IntEnum) return callRuntime("new_token", {});
    // The host shows such a member itself.
    const auto isOwn = [&](const char* name) { return source.shape->members.contains(name); };
    const Val value = constantVal(enumerator.value);
    if (isOwn("__str__") || isOwn("__repr__") || isOwn("__format__") ||
        !value.type.ints.within(ir::Range::small()))
      refuseWithoutCPython();
    return callRuntime("new_int_member", {stringVal(source.name), stringVal(enumerator.name), value});
  };
  // enumVal finds them under these names.
  for (const auto [index, enumerator] : llvm::enumerate(source.shape->enumerators))
    if (enumerator.canonical == index)
      objectOp(Op::WriteGlobal,
               {globalsOf(source.module),
                objectVal(emit_.constant(constants_.string(source.name + "." + enumerator.name))),
                objectFor(enumerator)});
  return callRuntime("new_token", {});
}

std::optional<Val> Interpreter::callStandalonePrimitive(const std::string& name, Values arguments) {
  if (name == "is_standalone") return boolVal(emit_.boolConstant(program_.isStandalone));
  if (name == "is_exception_class") return boolVal(emit_.boolConstant(isExceptionClass(arguments[0])));
  if (name == "program_arguments") return loadStatics(world_.programArguments);
  if (name == "keep_method_default")
    return keepDefault(SourceFunctionId(arguments[0].type.ints.low), arguments[1].type.ints.low,
                       settle(arguments[2])),
           none();
  if (name == "keep_class_attribute") {
    const ClassBody cls(arguments[0].type.ints.low);
    const std::string attribute = textOf(arguments[1]);
    const ClassMember* member = world_.classes.find(cls, attribute);
    if (member != nullptr && member->start == ClassMember::Start::Computed)
      if (Statics* statics = classVariable(cls, attribute)) storeClassVariable(cls, *statics, arguments[2]);
    return none();
  }
  if (name == "enum_number") return asNumber(arguments[0]);
  if (name == "named_members") {
    const ClassBody cls(arguments[0].type.known.id);
    std::vector<Val> pairs;
    for (const Enumerator& each : world_.classes.shapeOf(cls).enumerators)
      pairs.push_back(
          Val::ofItems({stringVal(each.name), enumVal(world_.classes.enumerator(cls, each.name).value())}));
    return Val::ofItems(pairs);
  }
  if (name == "replaced_name") return stringVal(llvm::StringRef(model_.key).rsplit('.').second);
  if (name == "builtin_name") {
    const Known& known = arguments[0].type.known;
    llvm::StringRef text =
        known.what == Known::What::Builtin ? llvm::StringRef(constants_[ir::ConstantId(known.id)].text) : "";
    return stringVal(text.consume_front("builtins.") ? text : "");
  }
  if (name != "error_of") return std::nullopt;
  std::string statement;
  for (const Val& part : arguments) statement += textOf(part);
  const Program::Error error = program_.errorOf(statement).value_or(Program::Error());
  return Val::ofItems({stringVal(error.type), stringVal(error.message)});
}

} // namespace hasten::specialize
