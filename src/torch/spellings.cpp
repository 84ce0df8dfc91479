#include "torch/spellings.h"

#include "runtime/cpython/ref.h"
#include "torch/recording.h"

namespace hasten::torch {
namespace {

using runtime::Ref;

// Regions may run while the process exits, so these are never destroyed.
[[clang::no_destroy]] std::vector<Spelling> spellings;
[[clang::no_destroy]] std::vector<std::string> unbound;

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1))
    parts.push_back(text.substr(0, end));
  parts.push_back(text);
  return parts;
}

std::optional<std::vector<Parameter>> parseParameters(std::string_view text, PyObject* literal) {
  std::vector<Parameter> parameters;
  bool isKeywordOnly = false;
  for (std::string_view word : split(text, ' ')) {
    if (word == "*") {
      isKeywordOnly = true;
      continue;
    }
    const std::vector<std::string_view> sides = split(word, '=');
    const std::vector<std::string_view> names = split(sides[0], '|');
    Parameter& parameter = parameters.emplace_back(Parameter{.name = names[0],
                                                             .alias = names.back(),
                                                             .isKeywordOnly = isKeywordOnly,
                                                             .isSpread = word.ends_with("..."),
                                                             .mustBeDefault = sides.size() == 3});
    if (sides.size() == 1) continue;
    parameter.fallback = new Value;
    if (!parameter.fallback->adopt(PyObject_CallFunction(literal, "s", std::string(sides.back()).c_str())))
      return std::nullopt;
  }
  return parameters;
}

/// Without an exception, nothing means that the name has been patched.
std::optional<Binding> findBinding(std::string_view text, PyObject* original) {
  const size_t dot = text.find_last_of(".@");
  const std::string name(text.substr(dot + 1));
  const Ref found(
      PyObject_CallFunction(original, "ss", std::string(text.substr(0, dot)).c_str(), name.c_str()));
  PyObject* dictionary = nullptr;
  PyObject* value = nullptr;
  if (!found || found.get() == Py_None || !PyArg_ParseTuple(found, "OO", &dictionary, &value))
    return std::nullopt;
  PyObject* key = PyUnicode_InternFromString(name.c_str());
  if (!key) return std::nullopt;
  return Binding{Py_XNewRef(runtime::nullIfNone(dictionary)), key, Py_NewRef(value)};
}

void addSpelling(std::string_view word, Spelling spelling, PyObject* original) {
  const std::vector<std::string_view> chain = split(word, '>');
  using enum Spelling::Kind;
  spelling.kind = word.starts_with('.') ? Method : word.starts_with('@') ? Attribute : Function;
  spelling.text = chain[0];
  for (const std::string_view link : chain)
    if (const std::optional<Binding> binding = PyErr_Occurred() ? std::nullopt : findBinding(link, original))
      spelling.bindings.push_back(*binding);
  if (spelling.bindings.size() == chain.size() && (spelling.function || spelling.operation->aten.empty()))
    spellings.push_back(std::move(spelling));
  else
    unbound.push_back(spelling.text);
}

std::optional<Candidate> match(const Spelling& spelling, std::span<const int> nodes,
                               std::span<const std::string> keywords) {
  Candidate candidate{.spelling = &spelling};
  const size_t positional = nodes.size() - keywords.size();
  size_t next = 0;
  size_t named = 0;
  for (const Parameter& parameter : spelling.parameters) {
    if (next < positional && !parameter.isKeywordOnly) {
      do candidate.sources.push_back({&parameter, nodes[next++]});
      while (parameter.isSpread && next < positional);
      continue;
    }
    const auto keyword = std::ranges::find_if(
        keywords, [&](const std::string& name) { return name == parameter.name || name == parameter.alias; });
    // The table's names for what comes first are not always the library's.
    if (keyword != keywords.end() && !parameter.isSpread && next > 0) {
      candidate.sources.push_back({&parameter, nodes[positional + (keyword - keywords.begin())]});
      ++named;
    } else if (parameter.fallback) {
      candidate.sources.push_back({&parameter});
    } else {
      return std::nullopt;
    }
  }
  if (next < positional || named < keywords.size() || candidate.sources.size() > kMostArguments)
    return std::nullopt;
  return candidate;
}

/// An instance's own dict comes before a method of its class.
bool isHiddenByInstance(PyObject* object, const Binding& method) {
  PyObject* found = nullptr;
  const bool isOfClass = _PyObject_GetMethod(object, method.name, &found) == 1;
  Py_XDECREF(found);
  return !isOfClass;
}

} // namespace

bool Spelling::isIntactFor(const Value& first) const {
  PyObject* object = first.object();
  PyTypeObject* type = object ? Py_TYPE(object) : tensorType();
  for (const Binding& binding : std::span(bindings).subspan(kind == Kind::Function ? 1 : 0)) {
    if (binding.dictionary) {
      if (PyDict_GetItemWithError(binding.dictionary, binding.name) != binding.original) return false;
      continue;
    }
    if (type->tp_getattro != PyObject_GenericGetAttr ||
        _PyType_Lookup(type, binding.name) != binding.original)
      return false;
    const bool isSpecial = PyUnicode_READ_CHAR(binding.name, 0) == '_';
    if (object && !isSpecial && kind != Kind::Attribute && isHiddenByInstance(object, binding)) return false;
  }
  return true;
}

bool bindSpellings(PyObject* original, PyObject* literal) {
  for (const Operation& operation : allOperations()) {
    std::optional<std::vector<Parameter>> parameters = parseParameters(operation.parameters, literal);
    if (!parameters) return false;
    const Spelling shared{.operation = &operation,
                          .function = operation.aten.empty()
                                          ? nullptr
                                          : findOperator(operation.aten, operation.signature.mangled),
                          .redispatch = operation.recording.invoker
                                            ? prepareRecording(operation.aten, operation.recording.mangled)
                                            : nullptr,
                          .parameters = std::move(*parameters)};
    for (const std::string_view word : split(operation.spellings, ' ')) {
      if (word.find_first_of(".@") != std::string_view::npos) {
        addSpelling(word, shared, original);
      } else {
        addSpelling("torch." + std::string(word), shared, original);
        addSpelling("." + std::string(word), shared, original);
      }
    }
    if (PyErr_Occurred()) return false;
  }
  return true;
}

std::span<const Spelling> allSpellings() { return spellings; }
std::span<const std::string> unboundSpellings() { return unbound; }

std::vector<Candidate> findCandidates(Spelling::Kind kind, std::string_view name, std::span<const int> nodes,
                                      std::span<const std::string> keywords) {
  std::vector<Candidate> candidates;
  for (const Spelling& spelling : spellings) {
    if (spelling.kind != kind || (!name.empty() && spelling.name() != name)) continue;
    if (std::optional<Candidate> candidate = match(spelling, nodes, keywords))
      candidates.push_back(std::move(*candidate));
  }
  return candidates;
}

} // namespace hasten::torch
