// Clang computes each macro, as the initializer of a variable on a line of its own after the header.
#include "driver/python.h"

#include "driver/bind/macros.h"
#include "driver/files.h"

#include <cmath>
#include <llvm/ADT/STLExtras.h>
#include <set>

namespace hasten::driver {
namespace {

using clang::api;

constexpr std::string_view kProbePrefix = "hasten_value_of_";
/// Their values depend on where they are used.
constexpr std::string_view kVaryingMacros[] = {"__LINE__", "__COUNTER__", "__INCLUDE_LEVEL__"};

/// Tells which macros can be expanded without disturbing the lines around them.
class Containment {
public:
  explicit Containment(const clang::ParsedFile& parsed) : parsed_(parsed) {
    for (const clang::Cursor cursor : parsed.declarations())
      if (cursor.kind == clang::CursorKind::Macro) macros_[clang::nameOf(cursor)] = cursor;
  }

  bool holds(const std::string& name) const {
    std::set<std::string> seen{name};
    for (std::vector<std::string> work{name}; !work.empty();) {
      const auto macro = macros_.find(work.back());
      work.pop_back();
      if (macro == macros_.end()) continue;
      int depth = 0;
      for (const auto& [kind, token] : parsed_.tokensOf(macro->second)) {
        depth += (token == "(") - (token == ")");
        if (depth < 0 || token.find_first_of(";{}[]\"") != std::string::npos ||
            llvm::is_contained(kVaryingMacros, token))
          return false;
        if (seen.insert(token).second) work.push_back(token);
      }
      if (depth != 0) return false;
    }
    return true;
  }

private:
  const clang::ParsedFile& parsed_;
  std::map<std::string, clang::Cursor> macros_;
};

std::string floatLiteral(double value) {
  const std::string text = py::Object::own(PyFloat_FromDouble(value)).repr();
  return std::isfinite(value) ? text : "float(\"" + text + "\")";
}

std::optional<Bindings::Constant> valueOf(const std::string& name, clang::Cursor variable) {
  const clang::Type type = api().canonical(api().typeOf(variable));
  // Clang would round a wider number, or give a pointer's.
  if (api().sizeOf(type) > 8 || type.kind == clang::TypeKind::Pointer) return std::nullopt;
  const std::unique_ptr<clang::EvaluationState, void (*)(clang::Evaluation)> result(api().evaluate(variable),
                                                                                    api().disposeEvaluation);
  if (!result) return std::nullopt;
  const clang::Evaluated kind = api().evaluationKind(result.get());
  if (kind == clang::Evaluated::Float) return {{name, "float", floatLiteral(api().asDouble(result.get()))}};
  if (kind != clang::Evaluated::Int) return std::nullopt;
  return {{name, "int",
           api().isUnsigned(result.get()) ? std::to_string(api().asUnsigned(result.get()))
                                          : std::to_string(api().asSigned(result.get()))}};
}

} // namespace

std::map<std::string, Bindings::Constant> numericMacros(const std::vector<std::string>& names,
                                                        const clang::ParsedFile& parsed,
                                                        const std::string& header,
                                                        const std::vector<std::string>& flags) {
  const Containment containment(parsed);
  // The header may end with a backslash, and may be included again by one of its parts.
  std::string source = contentOf(header) + "\n\n#if __INCLUDE_LEVEL__ == 0\n";
  for (const std::string& name : names)
    if (containment.holds(name))
      source += "static const __typeof__((" + name + ")) " + std::string(kProbePrefix) + name + " = (" +
                name + ");\n";
  const clang::ParsedFile probes(header, flags, source + "#endif\n");
  std::set<unsigned> brokenLines;
  for (const clang::ParsedFile::Error& error : probes.errors()) brokenLines.insert(error.position.line);

  std::map<std::string, Bindings::Constant> constants;
  for (const clang::Cursor cursor : probes.declarations()) {
    if (cursor.kind != clang::CursorKind::Variable) continue;
    const std::string variable = clang::nameOf(cursor);
    const unsigned line = clang::positionOf(api().locationOf(cursor)).line;
    if (brokenLines.contains(line) || !variable.starts_with(kProbePrefix)) continue;
    const std::string name = variable.substr(kProbePrefix.size());
    if (const std::optional<Bindings::Constant> constant = valueOf(name, cursor)) constants[name] = *constant;
  }
  return constants;
}

} // namespace hasten::driver
