// Ties the table of operations to the library's live objects, and a call's arguments to an operation's
// parameters.
#pragma once

#include "torch/operations.h"

#include <string>
#include <vector>

namespace hasten::torch {

/// A name that has to keep the library's own value.
struct Binding {
  /// A module's dict, or null for a member of the tensor's class.
  PyObject* dictionary;
  PyObject* name;
  PyObject* original;
};

struct Parameter {
  std::string_view name;
  std::string_view alias;
  /// Lives for good.
  Value* fallback = nullptr;
  bool isKeywordOnly = false;
  bool isSpread = false;
  bool mustBeDefault = false;
};

/// One way to write an operation.
struct Spelling {
  enum class Kind : uint8_t { Function, Method, Attribute };
  Kind kind;
  /// As in the table, without what follows it.
  std::string text;
  const Operation* operation;
  void* function;
  void* redispatch;
  std::vector<Parameter> parameters;
  /// The first is its own. A function is recognized by its value, under any name.
  std::vector<Binding> bindings;

  PyObject* callee() const { return bindings[0].original; }
  std::string_view name() const { return std::string_view(text).substr(text.find_last_of(".@") + 1); }
  /// Whether nothing that it depends on has been patched.
  bool isIntactFor(const Value& first) const;
};

/// `original(owner, name)` gives a module's dict or None, and the library's own value; or None if that has
/// been replaced. `literal(text)` evaluates a default. Fails with their exception.
bool bindSpellings(PyObject* original, PyObject* literal);
/// Those whose operator and object were found.
std::span<const Spelling> allSpellings();
std::span<const std::string> unboundSpellings();

/// A spelling whose parameters suit one call in a region.
struct Candidate {
  /// A node of the region, or else the parameter's default.
  struct Source {
    const Parameter* parameter;
    int node = -1;
  };
  const Spelling* spelling;
  std::vector<Source> sources;
};

/// The last of `nodes` are named by `keywords`. A method's receiver is the first. An empty `name` stands for
/// any.
std::vector<Candidate> findCandidates(Spelling::Kind kind, std::string_view name, std::span<const int> nodes,
                                      std::span<const std::string> keywords = {});

} // namespace hasten::torch
