// What `check`, `convert` and the language server report. The codes are listed in codes.def.
#pragma once

#include "support/report.h"

#include <span>
#include <string_view>

namespace hasten::check {

enum class Code : uint8_t {
#define CODE(Name, ...) Name,
#include "check/codes.def"
#undef CODE
};

enum class Severity : uint8_t { Error, Warning, Remark };

/// When a code is reported, and how seriously.
enum class Level : uint8_t {
  Error,
  Lenient,  ///< An error that `--no-strict` makes a warning of.
  Strict,   ///< The same, but only a strict file (`.ppy`) is held to it.
  Unproven, ///< A warning, but in a strict file as Lenient.
  Warning,
  Remark,
};

struct CodeInfo {
  Code code;
  /// As in "E1301".
  std::string_view id;
  Level level;
  std::string_view title;
  std::string_view explanation;
  /// A program that has the fault, and the same without it.
  std::string_view faulty;
  std::string_view corrected;
};

std::span<const CodeInfo> allCodes();
const CodeInfo& infoOf(Code code);
/// Ignores case. Null for an id that is not in use.
const CodeInfo* findCode(std::string_view id);
/// What `hasten explain CODE` prints.
std::string explanationOf(const CodeInfo& info);

/// Another place that bears on a diagnostic.
struct Note {
  std::string file;
  Span span;
  std::string message;
};

/// An empty span inserts.
struct TextEdit {
  Span span;
  std::string text;
};

/// Edits to the diagnostic's own file. They do not overlap.
struct Fix {
  /// As in "Change to `pure`".
  std::string title;
  std::vector<TextEdit> edits;
};

/// `message` and `help` start in lower case, have no full stop, and put code in backquotes.
struct Diagnostic {
  Code code{};
  std::string file;
  Span span;
  std::string message;
  std::string help = {};
  std::vector<Note> notes = {};
  std::optional<Fix> fix = {};
  /// Set by `settle`.
  Severity severity = Severity::Error;
};

using Diagnostics = std::vector<Diagnostic>;

struct Policy {
  /// False under `--no-strict` or `strict = false`.
  bool strict = true;
  /// Holds a `.py` file to the rules of a `.ppy` file.
  bool everyFileIsStrict = false;
  /// `dynamic-boundaries = "deny"`.
  bool deniesBoundaries = false;
  /// `inference.implicit-any`; none if it is allowed.
  std::optional<Severity> implicitAny = Severity::Error;
  /// `--profile post`.
  bool post = false;
};

/// Gives each its severity, drops repeats and those that the policy does not ask for, and sorts by place.
/// So a check reports all that it finds, and needs no policy of its own.
void settle(Diagnostics& diagnostics, const Policy& policy);

std::string_view nameOf(Severity severity);

/// The candidate that `name` is most likely a slip for; empty if none is close.
std::string_view closestName(std::string_view name, std::span<const std::string> candidates);

} // namespace hasten::check
