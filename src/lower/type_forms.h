// Reads a type expression as a form (see form_text.h), as python/hasten/vocabulary/forms.py reads its value.
#pragma once

#include "lower/form_text.h"
#include "lower/program.h"
#include "syntax/meanings.h"

namespace hasten::lower {

using ScopeIds = std::map<const syntax::Scope*, SourceFunctionId>;

struct TypeForm {
  /// How much of the type its text gives back to CPython.
  enum class Fidelity : uint8_t {
    Conversions, ///< Only what a collection does to the values that it stores.
    Behaviour,   ///< All that the vocabulary does with it.
    Exact,       ///< An equal object.
  };
  std::string text;
  Fidelity fidelity = Fidelity::Exact;

  std::string_view head() const { return headOfForm(text); }
};

class TypeForms {
public:
  /// Without a program every class is "?", and no alias is followed.
  explicit TypeForms(const syntax::Meanings& meanings, const Program* program = nullptr,
                     const ScopeIds* ids = nullptr)
      : meanings_(meanings), program_(program), ids_(ids) {}

  /// Nothing if it could be any type at all. It may also be a subscript of a typed function.
  std::optional<TypeForm> of(const syntax::ProjectModule& module, const syntax::Scope& scope,
                             syntax::Node expression);

  /// The globals, with their modules, that the annotations of fields use as numbers.
  std::set<std::pair<const syntax::ProjectModule*, std::string>> namesInFields;

private:
  using Text = std::optional<std::string>;
  struct Place {
    const syntax::ProjectModule& module;
    const syntax::Scope& scope;
  };

  Text read(const Place& place, syntax::Node expression);
  Text readName(const Place& place, syntax::Node expression);
  Text readLibraryName(const std::string& name);
  Text readSubscript(const Place& place, syntax::Node expression);
  Text readAll(const Place& place, std::string_view head, const syntax::Nodes& items);
  Text readAnnotated(const Place& place, const syntax::Nodes& items);
  Text withLength(const std::string& form, const std::string& length) const;
  std::string readNumber(const Place& place, syntax::Node expression);
  std::string readClass(const syntax::Meaning& meaning);
  std::string readField(const Place& cls, const ClassField& field);
  bool followsGlobals() const;
  std::string opaque();
  void lower(TypeForm::Fidelity fidelity);

  const syntax::Meanings& meanings_;
  const Program* program_;
  const ScopeIds* ids_;
  TypeForm::Fidelity fidelity_ = TypeForm::Fidelity::Exact;
  /// The aliases and classes that are being read.
  std::set<syntax::Node> open_;
  bool inField_ = false;
  size_t partsLeft_ = 0;
};

/// The Names within an expression, in the order of their evaluation.
syntax::Nodes namesIn(syntax::Node expression);

} // namespace hasten::lower
