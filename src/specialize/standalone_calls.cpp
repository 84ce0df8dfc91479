// The TypeError of a call whose arguments do not fit. CPython words it while compiling, for a function like
// the callee.

#include "specialize/interpreter.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::specialize {
namespace {

std::string parameterList(const std::vector<Parameter>& parameters) {
  using ParameterKind = Parameter::Kind;
  const auto listed = [&](ParameterKind kind, const std::string& before = "", const std::string& after = "") {
    std::vector<std::string> names;
    for (const Parameter& parameter : parameters)
      if (parameter.kind == kind) names.push_back(parameter.name + (parameter.hasDefault ? "=0" : ""));
    return names.empty() ? "" : before + llvm::join(names, ", ") + after + ", ";
  };
  const std::string star = listed(ParameterKind::Varargs, "*");
  return listed(ParameterKind::PositionalOnly, "", ", /") + listed(ParameterKind::Positional) + star +
         listed(ParameterKind::KeywordOnly, star.empty() ? "*, " : "") +
         listed(ParameterKind::Keywords, "**");
}

} // namespace

std::string Interpreter::complaintOfCall(const Known& callee, const std::string& arguments) {
  const SourceFunction* source = &program_.functions[SourceFunctionId(callee.id)];
  std::string name = source->qualifiedName;
  std::vector<Parameter> parameters = source->parameters;
  if (callee.what == Known::What::Class) {
    const ClassBody owner = world_.classes.ownerOf(ClassBody(callee.id), "__init__");
    name = owner ? program_.functions[owner].qualifiedName + ".__init__" : name + ".__new__";
    parameters = world_.classes.parametersOf(ClassBody(callee.id));
    parameters.insert(parameters.begin(), {"_self_", Parameter::Kind::PositionalOnly});
  }
  const std::optional<Program::Error> error =
      program_.errorOf("def f(" + parameterList(parameters) + "): pass\nf.__qualname__ = '" + name + "'\nf(" +
                       (callee.what == Known::What::Class ? "0, " : "") + arguments + ")");
  if (!error || error->type != "TypeError") refuseWithoutCPython();
  return error->message;
}

void Interpreter::rejectArguments(const Known& callee, const Arguments& arguments) {
  std::vector<std::string> given(arguments.values.size(), "0");
  if (arguments.keywords)
    for (const auto [text, name] :
         llvm::zip(llvm::reverse(given), llvm::reverse(constants_[arguments.keywords].items)))
      text = constants_[name].text + "=0";
  reject("TypeError", complaintOfCall(callee, llvm::join(given, ", ")));
}

void Interpreter::rejectCount(const Known& callee, const Val& count, size_t least) {
  for (size_t n = 0; n < least; ++n) {
    const Val isOther = binary(ir::Op::Compare, ir::Operator::NotEqual, refined(count), intVal(n));
    require(isOther.part(), "TypeError", complaintOfCall(callee, "*[0] * " + std::to_string(n)));
  }
  // There are too many, and the message ends with how many.
  const std::string sample = complaintOfCall(callee, "*[0] * 9999");
  const Val given = intOp(ir::Op::IntAdd, count, intVal(callee.what == Known::What::Class ? 1 : 0));
  callHook("standalone.__too_many__", {stringVal(sample.substr(0, sample.rfind(" but "))), given});
  emit_.deadEnd();
}

} // namespace hasten::specialize
