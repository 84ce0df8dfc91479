// Shows the specializer's report in a document that may have been edited since it was saved. A fact moves
// with its lines, and is dropped once its function has changed.
#include "lsp/features.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::lsp {
namespace {

constexpr std::string_view kModuleBody = "<module>";
constexpr size_t kLongestLabel = 80;
/// Staying Python for one of these reasons costs nothing.
constexpr std::string_view kHarmlessCauses[] = {"never-called", "too-small", "imported-body"};

class CurrentFacts {
public:
  explicit CurrentFacts(const Document& document)
      : report_(document.saved->report), lines_(matchLines(document.saved->text, document.text)) {}

  const Report& report() const { return report_; }

  /// 0 if the line has changed.
  int lineNow(int line) const {
    return line > 0 && line < static_cast<int>(lines_.size()) ? lines_[line] : 0;
  }

  bool isIntact(Span span) const {
    const int first = lineNow(span.line);
    for (int line = span.line; line <= span.endLine; ++line)
      if (lineNow(line) != first + line - span.line) return false;
    return first != 0;
  }

  bool isCurrent(const Remark& remark) const {
    return isIntact(remark.span) && llvm::all_of(report_.functions, [&](const FunctionReport& function) {
             const bool isConcerned =
                 function.name == remark.function ||
                 (function.span.line <= remark.span.line && remark.span.line <= function.span.endLine);
             return function.name == kModuleBody || !isConcerned || isIntact(function.span);
           });
  }

  /// The one whose definition now takes up these lines. With none, the module's body.
  const FunctionReport* functionAt(std::optional<Span> span) const {
    for (const FunctionReport& function : report_.functions) {
      if (function.name == kModuleBody
              ? !span
              : span && isIntact(function.span) && lineNow(function.span.line) <= span->line &&
                    lineNow(function.span.endLine) == span->endLine && function.span.column == span->column)
        return &function;
    }
    return nullptr;
  }

  /// With any line that it mentions renumbered.
  std::string messageOf(const Remark& remark) const {
    constexpr llvm::StringLiteral kMention = " line ";
    const bool isOwn = llvm::any_of(
        report_.functions, [&](const FunctionReport& function) { return function.name == remark.function; });
    llvm::StringRef rest = remark.message;
    std::string message;
    for (size_t at = 0; isOwn && (at = rest.find(kMention)) != llvm::StringRef::npos;) {
      message += rest.take_front(at + kMention.size());
      rest = rest.drop_front(at + kMention.size());
      if (int line = 0; !rest.consumeInteger(10, line))
        message += std::to_string(lineNow(line) ? lineNow(line) : line);
    }
    return message + rest.str();
  }

private:
  const Report& report_;
  std::vector<int> lines_;
};

std::string withHelp(const std::string& message, const Remark& remark) {
  return message + (remark.help.empty() ? "" : "\nhelp: " + remark.help);
}

std::string shortened(std::string label) {
  if (label.size() <= kLongestLabel) return label;
  const size_t space = label.rfind(' ', kLongestLabel);
  return label.substr(0, space) + " ...";
}

/// A function's span may start at a decorator.
int lineOfDef(const Text& text, int first, int last) {
  for (int line = first; line <= last; ++line) {
    const llvm::StringRef code = llvm::StringRef(text.line(line)).ltrim();
    if (code.starts_with("def ") || code.starts_with("async ")) return line;
  }
  return first;
}

std::vector<std::string> functionNotes(const CurrentFacts& facts, const FunctionReport& function,
                                       const std::string& name) {
  std::string status = function.status == FunctionStatus::Native  ? "Hasten: native"
                       : function.status == FunctionStatus::Mixed ? "Hasten: mixed"
                                                                  : "Hasten: stays Python";
  if (function.reason) status += ", because " + facts.messageOf(*function.reason);
  std::vector<std::string> notes = {status};
  if (function.reason && !function.reason->help.empty()) notes.push_back("help: " + function.reason->help);
  for (const InstanceReport& instance : function.instances)
    notes.push_back("Compiled as `" + name + instance.signature + "`");
  return notes;
}

std::vector<std::string> variableNotes(const FunctionReport& function, const std::string& name) {
  std::vector<std::string> forms;
  for (const InstanceReport& instance : function.instances)
    for (const VariableReport& variable : instance.variables)
      if (const std::string form = variable.form + " (`" + variable.type + "`)";
          variable.name == name && !llvm::is_contained(forms, form))
        forms.push_back(form);
  if (forms.empty() && function.status == FunctionStatus::Python && function.name != kModuleBody)
    return {"Hasten: object, because `" + function.name + "` stays Python"};
  if (forms.empty()) return {};
  return {"Hasten: " + llvm::join(forms, " or ")};
}

} // namespace

Report compileSavedFile(const Document& document, const Host& host) {
  const auto paths = llvm::make_first_range(document.project->files);
  Report report = host.reportOn(document.path, {paths.begin(), paths.end()});
  check::Workspace& workspace = *document.project->workspace;
  workspace.forget(document.path);
  const check::Module* module = workspace.open(document.path);
  if (module == nullptr || module->syntaxError) return report;
  // They travel as remarks, under their own codes.
  for (const check::Diagnostic& error :
       host.testContracts(document.path, check::compilerContractsOf(workspace, *module)))
    if (!workspace.isIgnored(*module, error.span.line))
      report.remarks.push_back(
          {std::string(check::infoOf(error.code).id), error.file, error.span, error.message, error.help});
  return report;
}

check::Diagnostics compilerErrors(const Document& document) {
  const auto isError = [](const Remark& remark) { return check::findCode(remark.code) != nullptr; };
  if (!document.saved || llvm::none_of(document.saved->report.remarks, isError)) return {};
  const CurrentFacts facts(document);
  check::Diagnostics errors;
  for (const Remark& remark : facts.report().remarks) {
    if (!isError(remark) || !facts.isCurrent(remark)) continue;
    const Span span{facts.lineNow(remark.span.line), remark.span.column, facts.lineNow(remark.span.endLine),
                    remark.span.endColumn};
    errors.push_back({check::findCode(remark.code)->code, document.path, span, remark.message, remark.help});
  }
  return errors;
}

json::Value inlayHints(const Document& document, const Params& range) {
  const int first = document.text.placeOf(range["start"]).line,
            last = document.text.placeOf(range["end"]).line;
  if (!document.saved) return json::Array();
  const CurrentFacts facts(document);
  // One label at one place may have several reasons.
  std::map<std::pair<Place, std::string>, std::vector<std::string>> hints;
  const auto endOfLine = [&](int line) {
    return Place{line, static_cast<int>(document.text.line(line).size())};
  };

  for (const FunctionReport& function : facts.report().functions) {
    if (function.status != FunctionStatus::Python || !function.reason ||
        llvm::is_contained(kHarmlessCauses, function.reason->code))
      continue;
    const Remark& cause = *function.reason;
    const bool isBody = function.name == kModuleBody;
    if (isBody ? cause.file != function.file || !facts.isIntact(cause.span) : !facts.isIntact(function.span))
      continue;
    const int line = isBody ? facts.lineNow(cause.span.line)
                            : lineOfDef(document.text, facts.lineNow(function.span.line),
                                        facts.lineNow(function.span.endLine));
    const std::string message = facts.messageOf(cause);
    hints[{endOfLine(line), shortened("stays Python: " + message)}].push_back(withHelp(message, cause));
  }
  for (const Remark& remark : facts.report().remarks)
    if (remark.code == "boxed" && facts.isCurrent(remark))
      hints[{{facts.lineNow(remark.span.endLine), remark.span.endColumn}, "boxes"}].push_back(
          withHelp(facts.messageOf(remark), remark));

  json::Array list;
  for (const auto& [key, reasons] : hints)
    if (const auto& [place, label] = key; first <= place.line && place.line <= last)
      list.push_back(json::Object{{"position", document.text.position(place)},
                                  {"label", jsonText(label)},
                                  {"tooltip", jsonText(llvm::join(reasons, "\n\n"))},
                                  {"paddingLeft", true}});
  return list;
}

std::vector<std::string> compilerNotes(const Document& document, const check::Symbol& symbol) {
  if (!document.saved) return {};
  const CurrentFacts facts(document);
  const check::Declaration& declaration = symbol.declarations.back();
  using Kind = check::Declaration::Kind;
  if (declaration.kind == Kind::Function) {
    const FunctionReport* function = facts.functionAt(declaration.node.span());
    return function ? functionNotes(facts, *function, symbol.name) : std::vector<std::string>();
  }
  if (declaration.kind != Kind::Variable && declaration.kind != Kind::Parameter) return {};
  const check::Scope& scope = *symbol.scope;
  const FunctionReport* owner = nullptr;
  if (scope.kind == check::Scope::Kind::Function) owner = facts.functionAt(scope.node.span());
  // Any line of a module may bear on a global.
  if (scope.kind == check::Scope::Kind::Module && document.saved->text.source() == document.text.source())
    owner = facts.functionAt(std::nullopt);
  return owner ? variableNotes(*owner, symbol.name) : std::vector<std::string>();
}

} // namespace hasten::lsp
