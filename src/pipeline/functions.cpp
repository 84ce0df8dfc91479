#include "pipeline/functions.h"

#include "backend/llvm/backend.h"
#include "ir/text.h"
#include "pipeline/definitions.h"
#include "support/refusal.h"

namespace hasten {
namespace {

struct FunctionRoad {
  std::string_view dialect;
  /// What marks its functions in a file.
  std::vector<std::string> directives;
  FunctionOutput (*compile)(std::vector<extract::Extracted>, const FunctionRequest&, Phases&);
};

FunctionRoad roadOf(const std::string& dialect) {
  for (FunctionRoad road :
       {FunctionRoad{"gpu", {"cuda.kernel", "hip.kernel", "tile.kernel"}, compileForGpu},
        FunctionRoad{"xla", {"xla.jit"}, compileForXla}, FunctionRoad{"grad", {}, compileGradient}})
    if (road.dialect == dialect) return road;
  throw Refusal("there is no dialect `" + dialect + "`");
}

std::string keyOfFunctions(llvm::ArrayRef<extract::Extracted> functions, const FunctionRequest& request) {
  std::string identity = request.dialect + " " + request.product + " " +
                         std::to_string(int(request.safeguards)) + (request.file.empty() ? " live" : " file");
  for (const auto& [name, value] : request.options) identity += '\0' + name + "=" + value;
  for (const extract::Extracted& function : functions)
    identity += '\0' + function.resultForm + function.identity();
  return storeKeyOf(identity);
}

FunctionOutput compileOrFind(std::vector<extract::Extracted> functions, const FunctionRequest& request,
                             Phases& phases) {
  UnitStore* store = request.services.store;
  const std::string key = keyOfFunctions(functions, request);
  // JSON has no zero byte.
  if (const std::optional<std::string> kept = store != nullptr ? store->find(key) : std::nullopt) {
    const size_t end = kept->find('\0');
    return {kept->substr(end + 1), kept->substr(0, end)};
  }
  FunctionOutput output = roadOf(request.dialect).compile(std::move(functions), request, phases);
  if (store != nullptr) store->keep(key, output.facts + '\0' + output.content);
  phases.finished("backend");
  return output;
}

} // namespace

TypedProgram specializeFunction(const extract::Extracted& function, const FunctionRequest& request,
                                Phases& phases, extract::Answers answers) {
  extract::FunctionFrontEnd frontEnd(function, request.dialect, std::move(answers));
  ProgramRequest program{
      .file = "<function>", .preludeDirectory = request.preludeDirectory, .frontEnd = &frontEnd};
  program.safeguards = request.safeguards;
  TypedProgram typed = specializeDialect(
      program, backend::symbolsOfRuntime(request.runtimeDirectory + "/libc"), function.place, phases);
  dropDefinitions(typed.input.module);
  phases.finished("definitions", typed.input.module, ir::Stage::Specialized, true);
  return typed;
}

FunctionResult compileFunction(const FunctionRequest& request) {
  using syntax::Object;
  FunctionResult result;
  Phases phases(result.timings, false);
  std::vector<extract::Extracted> functions =
      request.function == nullptr
          ? extract::extractFile(request.file, roadOf(request.dialect).directives)
          : std::vector{extract::extractLive(Object::borrow(request.function), request.forms,
                                             Object::borrow(request.formOfCapture))};
  if (functions.empty()) return result;
  for (const extract::Extracted& function : functions)
    result.functions.emplace_back(function.name, function.place.line);
  const Object bindings = Object::list(functions[0].bindings), captures = Object::list(functions[0].captures);
  phases.finished("extract");
  if (request.product == "specialized-ir")
    result.output.content =
        ir::print(specializeFunction(functions[0], request, phases).input.module, ir::Names::Keep);
  else
    result.output = compileOrFind(std::move(functions), request, phases);
  if (request.function != nullptr) {
    result.bindings = Py_NewRef(bindings.get());
    result.captures = Py_NewRef(captures.get());
  }
  return result;
}

} // namespace hasten
