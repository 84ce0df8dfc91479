// Diagnostics, and the quick fixes that come with them.
#include "lsp/features.h"

namespace hasten::lsp {
namespace {

/// Whether a diagnostic may only be a consequence of the repair.
bool isDueToRepair(const check::Diagnostic& diagnostic, const Document& document,
                   const check::Module& module) {
  const std::set<int>& repaired = document.repairedLines;
  const auto isRepaired = [&](Span span) {
    const auto first = repaired.lower_bound(span.line);
    return first != repaired.end() && *first <= std::max(span.line, span.endLine);
  };
  if (isRepaired(diagnostic.span)) return true;
  for (const syntax::Node node : llvm::reverse(nodesAround(module, diagnostic.span))) {
    if (!node.is(syntax::Kind::FunctionDef, syntax::Kind::AsyncFunctionDef)) continue;
    if (isRepaired(node.span())) return true;
    break;
  }
  using check::Code;
  if (!llvm::is_contained({Code::UndefinedName, Code::UnboundVariable, Code::UnknownAttribute, Code::BadCall},
                          diagnostic.code))
    return false;
  // A broken line may be the one that defines a name that the message has in backquotes.
  for (llvm::StringRef rest = diagnostic.message, name; (rest = rest.split('`').second, !rest.empty());) {
    std::tie(name, rest) = rest.split('`');
    name = name.substr(name.rfind('.') + 1).take_while(isNameByte);
    for (const Place place : document.text.findWord(name)) {
      const llvm::StringRef before = llvm::StringRef(document.text.line(place.line)).take_front(place.column);
      if (repaired.contains(place.line) &&
          (diagnostic.code != Code::BadCall || before.ends_with("def ") || before.ends_with("class ")))
        return true;
    }
  }
  return false;
}

check::Diagnostics diagnosticsOf(Session& session, Document& document) {
  if (document.isLibrary) return {};
  const check::Module& module = session.moduleOf(document);
  const check::Policy& policy = document.project->settings.policy;
  check::Diagnostics found = compilerErrors(document);
  check::settle(found, policy);
  llvm::append_range(found, check::checkModule(*document.project->workspace, module, policy));
  if (!document.syntaxError) return found;
  std::erase_if(found, [&](const check::Diagnostic& each) { return isDueToRepair(each, document, module); });
  found.insert(found.begin(), *document.syntaxError);
  return found;
}

int severityNumber(check::Severity severity) {
  switch (severity) {
  case check::Severity::Error: return 1;
  case check::Severity::Warning: return 2;
  case check::Severity::Remark: return 3;
  }
}

json::Value diagnosticJson(const check::Diagnostic& diagnostic, const Session& session,
                           const Document& document, const Abilities& abilities) {
  std::string message = diagnostic.message;
  json::Array related;
  for (const check::Note& note : diagnostic.notes) {
    const std::string& file = note.file.empty() ? document.path : note.file;
    if (abilities.showsRelatedPlaces)
      related.push_back(json::Object{{"location", session.location(file, session.textOf(file), note.span)},
                                     {"message", jsonText(note.message)}});
    else
      message += "\nnote: " + std::filesystem::path(file).filename().string() + ":" +
                 std::to_string(note.span.line) + ": " + note.message;
  }
  if (!diagnostic.help.empty()) message += "\nhelp: " + diagnostic.help;
  json::Object fields{{"range", document.text.range(diagnostic.span)},
                      {"severity", severityNumber(diagnostic.severity)},
                      {"code", jsonText(check::infoOf(diagnostic.code).id)},
                      {"source", "hasten"},
                      {"message", jsonText(message)}};
  if (!related.empty()) fields["relatedInformation"] = std::move(related);
  return fields;
}

json::Value editJson(const check::TextEdit& edit, const Text& text) {
  std::string replacement;
  for (const char byte : edit.text)
    replacement += byte == '\n' ? text.lineEnding() : std::string_view(&byte, 1);
  return json::Object{{"range", text.range(edit.span)}, {"newText", jsonText(replacement)}};
}

} // namespace

json::Value diagnose(Session& session, Document& document, const Abilities& abilities) {
  json::Array list;
  for (const check::Diagnostic& diagnostic : diagnosticsOf(session, document))
    list.push_back(diagnosticJson(diagnostic, session, document, abilities));
  return list;
}

json::Value quickFixes(Session& session, Document& document, const Params& range,
                       const Abilities& abilities) {
  // A cursor anywhere on the line will do, since some editors send just that.
  const int first = document.text.placeOf(range["start"]).line,
            last = document.text.placeOf(range["end"]).line;
  json::Array actions;
  for (const check::Diagnostic& diagnostic : diagnosticsOf(session, document)) {
    if (!diagnostic.fix || diagnostic.span.endLine < first || diagnostic.span.line > last) continue;
    json::Array edits;
    for (const check::TextEdit& edit : diagnostic.fix->edits) edits.push_back(editJson(edit, document.text));
    actions.push_back(
        json::Object{{"title", jsonText(diagnostic.fix->title)},
                     {"kind", "quickfix"},
                     {"diagnostics", json::Array{diagnosticJson(diagnostic, session, document, abilities)}},
                     {"edit", json::Object{{"changes", json::Object{{document.uri, std::move(edits)}}}}}});
  }
  return actions;
}

} // namespace hasten::lsp
