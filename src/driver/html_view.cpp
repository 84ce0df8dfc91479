#include "driver/html_view.h"

#include "driver/reports.h"
#include "support/remarks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace hasten::driver {
namespace {

bool isModuleBody(const FunctionReport& function) { return function.name == "<module>"; }

/// False for a reason that leaves nothing to gain, such as that nothing calls the function.
bool isProblem(const Remark& remark) {
  return llvm::none_of(std::array{RemarkKind::NeverCalled, RemarkKind::TooSmall, RemarkKind::ImportedBody,
                                  RemarkKind::StaleProfile},
                       [&](RemarkKind kind) { return makeRemark(kind, {}).code == remark.code; });
}

bool isLineOf(const ModuleView& module, int line) { return line >= 1 && line <= module.source.lineCount(); }

ModuleView viewOfModule(const FunctionReport& body, const Report& report) {
  ModuleView module{body.file, HighlightedSource(body.file), {{&body}}};
  for (const FunctionReport& function : report.functions) {
    if (function.module != body.module || isModuleBody(function) || !isLineOf(module, function.span.line))
      continue;
    int first = function.span.line;
    while (llvm::StringRef(module.source.text(first - 1)).ltrim().starts_with("@")) --first;
    module.functions.push_back({&function, isLambda(function) ? function.span.line : first});
  }
  std::ranges::sort(module.functions, {},
                    [](const FunctionView& each) { return std::pair(each.firstLine, each.report->span); });
  module.lines.resize(module.source.lineCount() + 1);
  for (size_t index = 1; index < module.functions.size(); ++index) {
    const FunctionView& function = module.functions[index];
    // A lambda is a small part of its lines.
    if (isLambda(*function.report)) continue;
    for (int line = function.firstLine; line <= function.report->span.endLine && isLineOf(module, line);
         ++line)
      module.lines[line].function = index;
  }
  return module;
}

LineView* lineOfRemark(ProgramView& view, const Remark& remark) {
  const auto module = std::ranges::find(view.modules, remark.file, &ModuleView::file);
  const int line = std::max(remark.span.line, 1);
  return module != view.modules.end() && isLineOf(*module, line) ? &module->lines[line] : nullptr;
}

void addOnce(std::vector<Remark>& remarks, const Remark& remark) {
  const auto isSame = [&](const Remark& other) {
    return other.span == remark.span && other.message == remark.message;
  };
  if (llvm::none_of(remarks, isSame)) remarks.push_back(remark);
}

int deepestLoopOf(const ModuleView& module, size_t function) {
  int depth = 0;
  for (int line = 1; line <= module.source.lineCount(); ++line)
    if (module.lines[line].function == function) depth = std::max(depth, module.source.loopDepth(line));
  return depth;
}

/// Causes come before the operations that follow from them, and a method's call stands for its lookup too.
void tidyProblems(std::vector<Remark>& problems) {
  const std::string operation = makeRemark(RemarkKind::ObjectOperation, {}).code;
  std::set<std::string> messages;
  for (const Remark& remark : problems) messages.insert(remark.message);
  std::erase_if(problems, [&](const Remark& remark) {
    llvm::StringRef rest = remark.message;
    return rest.consume_front("the attribute ") && messages.contains("the call of " + rest.str());
  });
  std::ranges::sort(problems, {}, [&](const Remark& remark) {
    return std::tuple(remark.code == operation, remark.code, remark.help, remark.span, remark.message);
  });
}

void placeRemarks(ProgramView& view, const Report& report) {
  const auto place = [&](const Remark& remark) {
    if (LineView* line = lineOfRemark(view, remark); line && isProblem(remark))
      addOnce(line->problems, remark);
  };
  std::ranges::for_each(report.remarks, place);
  const std::string noGain = makeRemark(RemarkKind::NoGain, {}).code;
  for (const ModuleView& module : view.modules)
    for (const FunctionView& function : module.functions)
      for (const Remark& reason : remarksOn(*function.report, {}))
        // A module's body runs once.
        if (!isModuleBody(*function.report) || reason.code != noGain || deepestLoopOf(module, 0) > 0)
          place(reason);
  for (ModuleView& module : view.modules)
    for (LineView& line : module.lines) tidyProblems(line.problems);
  for (const Remark& done : report.optimizations)
    if (LineView* line = lineOfRemark(view, done)) addOnce(line->optimizations, done);
}

/// A new comment leaves a function's digest alone but moves its lines, which shows if a count lands where
/// the function has no code.
bool addLines(ModuleView& module, size_t index, const FunctionProfile& seen, int start) {
  const FunctionReport& function = *module.functions[index].report;
  const auto fits = [&](int distance) {
    const int64_t wide = int64_t{start} + distance;
    if (wide < 1 || wide > module.source.lineCount()) return false;
    const int line = static_cast<int>(wide);
    const FunctionView& inner = module.functions[module.lines[line].function];
    // The code around a function runs its decorators and defaults, but not the end of its body.
    const bool isInAnother = module.lines[line].function > index && line == inner.report->span.endLine &&
                             line != inner.report->span.line;
    return module.source.hasCode(line) && line >= module.functions[index].firstLine &&
           (isModuleBody(function) || line <= function.span.endLine) && !isInAnother;
  };
  if (!llvm::all_of(llvm::make_first_range(seen.lines), fits)) return false;
  for (const auto& [distance, counted] : seen.lines) {
    LineProfile& line = module.lines[start + distance].seen;
    // A lambda or generator expression shares its line.
    line.count = std::max(line.count, counted.count);
    line.seconds += counted.seconds;
  }
  return true;
}

void placeFunction(ModuleView& module, size_t index, const ProfileInUse& profile) {
  FunctionView& function = module.functions[index];
  const auto own = std::ranges::find(profile.functions, function.report, &ProfiledFunction::function);
  if (own == profile.functions.end()) return;
  function.isStale = own->isStale;
  if (function.isStale) return;
  const FunctionProfile& seen = *own->seen;
  const int start = function.report->span.line;
  function.seen = &seen;
  function.seconds = own->seconds;
  function.hasShifted = !addLines(module, index, seen, start);

  // The report counts a generator expression as a part of the function that has it.
  const std::string inside =
      function.report->module + ":" + (index == 0 ? "" : function.report->name + ".<locals>.");
  for (const ProfiledFunction& other : profile.functions) {
    if (other.function || other.isStale || !other.key.starts_with(inside + "<genexpr>")) continue;
    const int64_t line = int64_t{start} + other.seen->line - seen.line;
    if (line < 1 || line > module.source.lineCount() || !covers(*function.report, static_cast<int>(line)))
      continue;
    function.seconds += other.seconds;
    if (!function.hasShifted) addLines(module, index, *other.seen, static_cast<int>(line));
  }
}

Finding findingAt(const ProgramView& view, size_t index, int number) {
  const ModuleView& module = view.modules[index];
  const LineView& line = module.lines[number];
  Finding finding{index, number, false, line.seen.seconds, module.source.loopDepth(number)};
  const FunctionView& function = module.functions[line.function];
  const std::optional<Remark>& reason = function.report->reason;
  if (function.report->status != FunctionStatus::Python || !reason || !isProblem(*reason) ||
      reason->file != module.file || std::max(reason->span.line, 1) != number)
    return finding;
  finding.concernsFunction = true;
  finding.seconds = std::max(finding.seconds, function.seconds);
  finding.loopDepth = deepestLoopOf(module, line.function);
  return finding;
}

void rankFindings(ProgramView& view) {
  for (const auto [index, module] : llvm::enumerate(view.modules))
    for (int line = 1; line <= module.source.lineCount(); ++line)
      if (!module.lines[line].problems.empty()) view.findings.push_back(findingAt(view, index, line));
  std::ranges::sort(view.findings, std::greater(), [&](const Finding& finding) {
    const uint64_t count = view.modules[finding.module].lines[finding.line].seen.count;
    return std::tuple(finding.seconds, count, finding.loopDepth, finding.concernsFunction, ~finding.module,
                      -finding.line);
  });
}

} // namespace

ProgramView viewOfProgram(const Report& report, const fs::path& file, const fs::path& main,
                          std::optional<ProfileInUse> profile) {
  ProgramView view{.profile = std::move(profile)};
  const fs::path first = resolved(file);
  if (resolved(main) != first) view.user = main;
  // A main file that imports itself is two modules.
  for (const FunctionReport& function : report.functions)
    if (isModuleBody(function) && std::ranges::count(view.modules, function.file, &ModuleView::file) == 0)
      view.modules.push_back(viewOfModule(function, report));
  std::ranges::sort(view.modules, {}, [&](const ModuleView& module) {
    return std::pair(resolved(module.file) != first, module.file);
  });
  placeRemarks(view, report);
  if (view.profile)
    for (ModuleView& module : view.modules)
      for (size_t index = 0; index < module.functions.size(); ++index) {
        placeFunction(module, index, *view.profile);
        view.seconds += module.functions[index].seconds;
      }
  rankFindings(view);
  return view;
}

} // namespace hasten::driver
