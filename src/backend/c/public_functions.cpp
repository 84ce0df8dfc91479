#include "backend/c/source_unit.h"
#include "ir/c_spelling.h"

namespace hasten::backend::c {
namespace {

Expr converted(Expr value, const std::string& from, const std::string& to) {
  if (from.ends_with('*') || to.ends_with('*')) value = cast("intptr_t", std::move(value));
  return from == to ? value : cast(to, std::move(value));
}

/// See ir::Export. The header has declared it, so it has C's linkage in C++ too.
std::string exportWrapper(SourceUnit& unit, const ir::Export& exported) {
  const ir::Function& function = unit.module.functions[exported.function];
  const Signature& signature = unit.signatures[exported.function];
  const std::string type = exported.result ? ir::spellingInC(*exported.result) : "void";
  RoutineBuilder out;
  const auto giveZero = [&] { exported.result ? out.leave(number(0)) : out.leave(); };

  const VariableId thread = out.addVariable("HastenThread*", "thread");
  std::vector<Expr> arguments = unit.contextFor(exported.function, valueOf(thread), number(0));
  for (const auto [param, id] : llvm::zip_equal(exported.params, function.params()))
    arguments.push_back(converted(valueOf(out.addParameter(ir::spellingInC(param), param.name)),
                                  ir::spellingInC(param), unit.typeOf(function.repOf(id))));
  out.assign(thread, cast("HastenThread*", call("hasten_enter_library", {}, Effect::Writes)));
  out.divertIf(negation(valueOf(thread)), giveZero);

  const std::string held = exported.result ? unit.typeOf(function.results[0].rep) : "";
  const VariableId result = exported.result ? out.addVariable(held, "result") : VariableId();
  const VariableId hasFailed = out.addVariable("bool", "has_failed");
  if (exported.result && !signature.returnsResult) arguments.push_back(output(result));
  const Expr made = call(signature.name, std::move(arguments), Effect::Writes);
  const bool fails = unit.plan[exported.function].fails;
  out.assign(fails ? hasFailed : result, fails ? negation(made) : made);
  const Expr failure = fails ? valueOf(hasFailed) : truth(false);
  out.evaluate(call("hasten_leave_library", {failure}, Effect::Writes));
  if (exported.result)
    out.divertIf(negation(failure), [&] { out.leave(converted(valueOf(result), held, type)); });
  giveZero();
  const std::string head = (unit.options.headerOnly ? "static " : "") + type + " " + exported.symbol;
  return finishFunction(head, writeBody(std::move(out.routine), unit.names)).definition;
}

} // namespace

std::string publicFunctions(SourceUnit& unit) {
  std::string text;
  if (unit.input.form == Form::Executable)
    text = "\nint main(int count, char** words) { return hasten_main(count, words); }\n";
  for (const std::string& name : unit.input.extensionInits)
    text += "\nHASTEN_EXTERN PyObject* " + name + "(void) { return " +
            unit.import("hasten_init_extension", "void*", {}) + "(); }\n";
  for (const ir::Export& exported : unit.module.exports) text += "\n" + exportWrapper(unit, exported);
  return text;
}

} // namespace hasten::backend::c
