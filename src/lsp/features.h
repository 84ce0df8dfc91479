// What the editor can ask about a document. Each function gives the JSON of the protocol's answer.
#pragma once

#include "lsp/meaning.h"
#include "lsp/session.h"

namespace hasten::lsp {

/// What the editor has said that it can show.
struct Abilities {
  bool hoversInMarkdown = false;
  bool completesInMarkdown = false;
  bool showsRelatedPlaces = false;
};

json::Value diagnose(Session& session, Document& document, const Abilities& abilities);
json::Value quickFixes(Session& session, Document& document, const Params& range, const Abilities& abilities);

json::Value hover(Session& session, Document& document, Place place, const Abilities& abilities);
/// The declaration and docstring of what a name means, as MarkupContent. `notes` are paragraphs between them.
json::Value documentationOf(check::Workspace& workspace, const Meaning& meaning, std::string_view name,
                            const std::vector<std::string>& notes, bool isMarkdown);

json::Value definition(Session& session, Document& document, Place place);
/// Calls `checkpoint`, which may throw, before each file.
json::Value references(Session& session, Document& document, Place place, bool includesDeclarations,
                       const std::function<void()>& checkpoint);

json::Value complete(Session& session, Document& document, Place place);
/// Adds the documentation to an item that `complete` gave.
json::Value resolveCompletion(Session& session, const json::Value& item, const Abilities& abilities);

/// For a child process: it loads the compiler, and leaves the workspace with the file as it is on disk.
Report compileSavedFile(const Document& document, const Host& host);
/// The errors that only the compiler finds, not yet settled.
check::Diagnostics compilerErrors(const Document& document);
json::Value inlayHints(const Document& document, const Params& range);
/// What the specializer found of a function or variable, as paragraphs.
std::vector<std::string> compilerNotes(const Document& document, const check::Symbol& symbol);

} // namespace hasten::lsp
