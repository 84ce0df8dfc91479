#include "pipeline/dialects.h"

#include "lower/front_end.h"
#include "specialize/specialize.h"
#include "support/fault.h"
#include "support/refusal.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

namespace hasten {
namespace {

void requireNoRefusal(llvm::ArrayRef<Remark> refusals, const Dialect& lines, const WrittenPlace& entry) {
  std::vector<std::string> messages;
  for (const Remark& refusal : refusals) {
    // One that has a code is the core's, and has the program's line.
    const bool isPlaced = refusal.code.empty() && !refusal.file.empty();
    WrittenPlace place =
        isPlaced ? WrittenPlace{refusal.file, refusal.span.line} : lines.placeOf(refusal.span.line);
    if (place.isGenerated) place = entry;
    messages.push_back(place.file + ":" + std::to_string(place.line) + ": " + refusal.message +
                       (isPlaced ? refusal.help : ""));
  }
  if (!messages.empty()) throw Refusal(llvm::join(messages, "\n"));
}

/// Gives the sites and functions the lines that the user wrote them on.
std::vector<image::Place> restorePlaces(backend::Input& input, const Dialect& lines) {
  for (backend::Origin& origin : input.origins) {
    if (origin.isPrelude) continue;
    const WrittenPlace written = lines.placeOf(origin.line);
    origin = written.isGenerated ? backend::Origin() : backend::Origin{"", written.file, written.line};
  }
  for (ir::Function& function : input.module.functions)
    for (ir::Location& location : function.locations) {
      const WrittenPlace written = lines.placeOf(location.span.line);
      location.span.line = location.span.endLine = written.isGenerated ? 0 : written.line;
    }
  std::vector<image::Place> places;
  for (ir::Site& site : input.module.sites) {
    Span& span = site.location.span;
    const WrittenPlace written = lines.placeOf(span.line);
    span.line = span.endLine = written.isGenerated ? 0 : written.line;
    places.push_back({input.module.constants.string(written.isGenerated ? "" : written.file).index,
                      site.location.scope.index, uint32_t(span.line), uint32_t(span.column + 1)});
  }
  return places;
}

} // namespace

TypedProgram specializeDialect(ProgramRequest request, std::set<std::string, std::less<>> hostSymbols,
                               const WrittenPlace& entry, Phases& phases) {
  const Dialect& dialect = *request.frontEnd;
  request.isStandalone = true;
  const std::unique_ptr<Program> program = loadProgram(request);
  HASTEN_ASSERT(program, "the front end's program does not compile");
  if (program->staysPython) requireNoRefusal(*program->staysPython, dialect, entry);
  program->hostSymbols = std::move(hostSymbols);
  program->namesValues = true;
  phases.finished("read");
  auto [module, report, sources] = specialize::specialize(*program, true);
  requireNoRefusal(report.refusals, dialect, entry);
  if (module.entries.empty()) requireNoRefusal(report.remarks, dialect, entry);
  phases.finished("specialize", module, ir::Stage::Specialized);

  TypedProgram typed;
  for (const ir::FunctionId id : sources.ids())
    if (sources[id] == program->modules[SourceModuleId(0)].body && id != module.entries.at(0).function)
      typed.body = id;
  typed.input = {.module = std::move(module),
                 .origins = originsOf(*program, sources),
                 .form = backend::Form::Executable};
  typed.places = restorePlaces(typed.input, dialect);
  return typed;
}

std::string storeKeyOf(const std::string& identity) {
  return llvm::toHex(llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(identity)), true);
}

} // namespace hasten
