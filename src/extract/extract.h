// Makes one closed module of a function and all that it reaches, for a GPU, XLA or a derivative.
// python/hasten/_extracted.py answers what only the live objects know. Everything here needs the GIL, and
// throws Refusal.
#pragma once

#include "lower/line_map.h"

#include <map>

namespace hasten::extract {

using syntax::Object;

struct Argument {
  /// That of the parameter, or of the variable that is captured.
  std::string name;
  /// What the dialect's model `argument` is given.
  std::string form;
};

struct Directive {
  /// As in "cuda.kernel".
  std::string name;
  /// The `repr` of each.
  std::map<std::string, std::string> options;
};

struct Extracted {
  /// The function's name in the module, and where it was written.
  std::string name;
  WrittenPlace place;
  std::vector<Directive> directives;
  /// Its positional arguments, and then the captures.
  std::vector<Argument> arguments;
  size_t captureCount = 0;
  /// From a file: the canonical text of its result's annotation, if it has one.
  std::string resultForm;

  /// The module's statements, but for the call at its end.
  std::vector<Object> statements;
  LineMap lines;
  /// Tuples of (holder, name, value), where a holder is a dict, cell or function: what the code relies on.
  std::vector<Object> bindings;
  /// Tuples of (holder, name), for each capture.
  std::vector<Object> captures;

  /// Null if it has no directive of that name.
  const Directive* directive(std::string_view wanted) const;
  /// Equal for two that compile to the same code.
  std::string identity() const;
};

/// `formOfCapture` is None, or gives a form or None for the value of a global or of a closure's variable.
Extracted extractLive(const Object& function, const std::vector<std::string>& forms,
                      const Object& formOfCapture);

/// The file's top-level functions that have one of these directives, in order. The file is never run. A form
/// is the canonical text of an annotation, as in "hasten.native.ptr[float]", or empty where there is none.
std::vector<Extracted> extractFile(const std::string& path, const std::vector<std::string>& directives);

} // namespace hasten::extract
