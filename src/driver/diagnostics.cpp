#include "driver/diagnostics.h"

#include "check/contracts/library_effects.h"
#include "driver/plugins.h"
#include <algorithm>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace hasten::driver {
namespace {

/// Of the JSON. Adding a field does not change it.
constexpr int kDiagnosticsFormat = 1;

Style styleOf(check::Severity severity) {
  switch (severity) {
  case check::Severity::Error: return Style::Error;
  case check::Severity::Warning: return Style::Warning;
  case check::Severity::Remark: break;
  }
  return Style::Note;
}

/// The lines that a fix adds or changes. None if one of its edits spans several.
std::vector<std::string> linesAfter(const check::Fix& fix, const SourceFile& source) {
  std::vector<check::TextEdit> edits = fix.edits;
  std::ranges::sort(edits, std::greater(), &check::TextEdit::span);
  std::map<int, std::string> edited;
  for (const auto& [span, text] : edits) {
    const std::string* original = source.line(span.line);
    if (!original || span.endLine != span.line || static_cast<size_t>(span.endColumn) > original->size())
      return {};
    edited.try_emplace(span.line, *original)
        .first->second.replace(span.column, span.endColumn - span.column, text);
  }
  std::vector<std::string> lines;
  for (const auto& [number, text] : edited)
    for (const llvm::StringRef line : llvm::split(text, '\n'))
      if (line != *source.line(number)) lines.push_back(line.str());
  return lines;
}

/// A file's name need not be UTF-8, but JSON has to be.
llvm::json::Value jsonText(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

} // namespace

check::Policy policyOf(const Project& project, const Options& options) {
  const std::string& implicitAny = project.tools.implicitAny;
  return {.strict = project.strict && !options.noStrict,
          .deniesBoundaries = project.tools.dynamicBoundaries == "deny",
          .implicitAny =
              implicitAny == "allow"
                  ? std::nullopt
                  : std::optional(implicitAny == "warn" ? check::Severity::Warning : check::Severity::Error),
          .post = options.subset == "post"};
}

check::WorkspaceSettings workspaceSettingsOf(const Project& project) {
  check::contracts::declarePure(pureFunctionsOfPlugins(project));
  return {.searchPath = {project.sourceRoots.begin(), project.sourceRoots.end()}};
}

void requireTypeshed(const check::Workspace& workspace) {
  if (!workspace.hasTypeshed())
    throw Failure("the standard library's types are not installed", "run `pip install typeshed_client`");
}

void DiagnosticPrinter::setContent(const std::string& path, const std::string& content) {
  sources_.insert_or_assign(path, SourceFile(path, content));
}

const SourceFile& DiagnosticPrinter::source(const std::string& path) {
  return sources_.try_emplace(path, path).first->second;
}

std::string DiagnosticPrinter::location(const std::string& path, Span span) {
  return printable(displayPath(path)) + ":" + std::to_string(std::max(span.line, 1)) + ":" +
         std::to_string(source(path).columnOf(span.line, span.column)) + ":";
}

std::string DiagnosticPrinter::text(const check::Diagnostic& diagnostic, Stream stream) {
  const Style style = styleOf(diagnostic.severity);
  const auto excerpt = [&](const std::string& path, Span span, Style carets) {
    const std::string rows = source(path).marked(span, stream, carets);
    return rows.empty() ? rows : rows + "\n";
  };
  const std::string indent(std::to_string(diagnostic.span.line).size() + 2, ' ');
  const auto advice = [&](const std::string& label, const std::string& text) {
    return indent + paint(stream, Style::Margin, "=") + " " + paint(stream, Style::Strong, label) + " " +
           printable(text) + "\n";
  };

  const std::string label =
      std::string(nameOf(diagnostic.severity)) + "[" + std::string(infoOf(diagnostic.code).id) + "]:";
  std::string text = location(diagnostic.file, diagnostic.span) + " " + paint(stream, style, label) + " " +
                     paint(stream, Style::Strong, printable(diagnostic.message)) + "\n";
  // A remark on a whole function is one of many, and its excerpt would say nothing.
  if (diagnostic.code == check::Code::IsNative || diagnostic.code == check::Code::IsMixed) return text;
  text += excerpt(diagnostic.file, diagnostic.span, style);
  if (!diagnostic.help.empty()) text += advice("help:", diagnostic.help);
  if (diagnostic.fix) {
    text += advice("fix:", diagnostic.fix->title);
    for (const std::string& line : linesAfter(*diagnostic.fix, source(diagnostic.file)))
      text += indent + paint(stream, Style::Success, "+ " + printable(line)) + "\n";
  }
  for (const check::Note& note : diagnostic.notes)
    text += location(note.file, note.span) + " " + paint(stream, Style::Note, "note:") + " " +
            printable(note.message) + "\n" + excerpt(note.file, note.span, Style::Note);
  return text;
}

std::string DiagnosticPrinter::json(const check::Diagnostics& diagnostics, size_t fileCount) {
  using llvm::json::Array, llvm::json::Object, llvm::json::Value;
  const auto placed = [&](const std::string& path, Span span, Object fields) {
    fields["file"] = jsonText(displayPath(path));
    fields["line"] = std::max(span.line, 1);
    fields["column"] = source(path).columnOf(span.line, span.column);
    fields["end_line"] = std::max(span.endLine, 1);
    fields["end_column"] = source(path).columnOf(span.endLine, span.endColumn);
    return fields;
  };
  Array entries;
  for (const check::Diagnostic& diagnostic : diagnostics) {
    Array notes, edits;
    for (const check::Note& note : diagnostic.notes)
      notes.push_back(placed(note.file, note.span, Object{{"message", jsonText(note.message)}}));
    Value fix = nullptr;
    if (diagnostic.fix) {
      for (const check::TextEdit& edit : diagnostic.fix->edits)
        edits.push_back(placed(diagnostic.file, edit.span, Object{{"text", jsonText(edit.text)}}));
      fix = Object{{"title", jsonText(diagnostic.fix->title)}, {"edits", std::move(edits)}};
    }
    entries.push_back(
        placed(diagnostic.file, diagnostic.span,
               Object{{"code", std::string(infoOf(diagnostic.code).id)},
                      {"severity", std::string(nameOf(diagnostic.severity))},
                      {"message", jsonText(diagnostic.message)},
                      {"help", diagnostic.help.empty() ? Value(nullptr) : jsonText(diagnostic.help)},
                      {"notes", std::move(notes)},
                      {"fix", std::move(fix)}}));
  }
  const auto count = [&](check::Severity severity) {
    return std::ranges::count(diagnostics, severity, &check::Diagnostic::severity);
  };
  std::string result;
  llvm::raw_string_ostream stream(result);
  llvm::json::OStream(stream, 2).value(Object{{"version", kDiagnosticsFormat},
                                              {"files", fileCount},
                                              {"errors", count(check::Severity::Error)},
                                              {"warnings", count(check::Severity::Warning)},
                                              {"diagnostics", std::move(entries)}});
  return result + "\n";
}

} // namespace hasten::driver
