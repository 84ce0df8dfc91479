// What the runtime reads: see HastenProgram in runtime/abi.h.
#include "backend/c/source_unit.h"
#include "backend/c/writer/literals.h"
#include "runtime/core/per_thread.h"

namespace hasten::backend::c {
namespace {

/// The runtime is in the same file, or is linked to it.
std::string definedForRuntime(const SourceUnit& unit, const std::string& variable,
                              const std::string& value = "") {
  return (unit.isHosted() ? "HASTEN_EXTERN " + variable + ";\n" : "static ") + variable + value + ";\n";
}

std::string entryWrapper(SourceUnit& unit, ir::FunctionId id, const std::string& name) {
  RoutineBuilder out;
  const VariableId thread = out.addParameter("void*", "thread");
  const VariableId depth = out.addParameter("int64_t", "depth");
  const VariableId result = out.addParameter("void*", "result");
  const VariableId hasRun = out.addVariable("bool", "has_run");
  std::vector<Expr> arguments = unit.contextFor(id, cast("HastenThread*", valueOf(thread)), valueOf(depth));
  arguments.insert(arguments.end(), {output(hasRun), cast("PyObject**", valueOf(result))});
  const Expr made = call(unit.signatures[id].name, std::move(arguments), Effect::Writes);
  if (unit.plan[id].fails)
    out.divertIf(negation(made), [&] { out.leave(atom("HASTEN_FAILED")); });
  else
    out.evaluate(made);
  static_assert(HastenOutcome::Failed == HastenOutcome{-1} && HastenOutcome::Returned == HastenOutcome{true});
  out.leave(valueOf(hasRun));
  return finishFunction("static int32_t " + name, writeBody(std::move(out.routine), unit.names)).definition;
}

} // namespace

std::string sharedVariables(const SourceUnit& unit) {
  const size_t count = std::max<size_t>(unit.module.constants.size(), 1);
  std::string text = definedForRuntime(unit, "PyObject* hasten_constants[" + std::to_string(count) + "]");
  if (unit.isHosted())
    text += definedForRuntime(unit, runtime::kFreeThreaded ? "__thread int64_t hasten_site"
                                                           : "int64_t hasten_site");
  return text;
}

std::string programRecord(SourceUnit& unit) {
  std::string text, rows;
  for (const ir::Entry& entry : unit.module.entries) {
    std::string run = "NULL";
    if (entry.function) {
      run = unit.claim("run_" + unit.signatures[entry.function].name);
      text += entryWrapper(unit, entry.function, run) + "\n";
    }
    rows += "    {" + run + ", " + truth(entry.deepStack).text + "},\n";
  }
  if (!rows.empty()) text += "static const HastenEntry hasten_entries[] = {\n" + rows + "};\n";
  text += comment(unit.isHosted() ? "The bytecode and the constants." : "The constants.") + "\n";
  text += "static const char hasten_payload[] =" + longStringLiteral(unit.input.payload) + ";\n";
  const std::string fields =
      listed({"hasten_payload", "sizeof hasten_payload - 1", rows.empty() ? "NULL" : "hasten_entries",
              std::to_string(unit.module.entries.size())});
  return text + definedForRuntime(unit, "const HastenProgram hasten_program", " = {" + fields + "}");
}

} // namespace hasten::backend::c
