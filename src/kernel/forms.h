// The types of the kernel language. The prelude gets them as text, in the syntax of lower/form_text.h.
#pragma once

#include "lower/dialect.h"

#include <functional>
#include <optional>

namespace hasten::kernel {

/// The heads are the scalars' names, "str", "None", "range", "list", "tuple", "dict", "set", "Option" and:
///   ndarray   a scalar and a rank, either of which may be "any"
///   instance  a class's name in the program, and its type arguments
///   var       a TypeVar's name, and its constraints
///   receiver  the number of the object whose method an RPC is
///   any       whatever the value has
struct Form {
  std::string head = "any";
  std::vector<Form> parts;

  static Form parse(std::string_view text);
  std::string text() const;
  /// As the user would write it.
  std::string spelled() const;
  bool isInteger() const;
  bool isScalar() const { return isInteger() || head == "float" || head == "bool"; }
  bool isOpen() const { return head == "any" || head == "var"; }
  /// What stands for it in an RPC. Nothing if it cannot cross.
  std::optional<std::string> tag() const;
  bool operator==(const Form&) const = default;
};

/// A union has the head "either", and a value that never arrives "any".
Form formOf(const Sketch& sketch);

using Derives = std::function<bool(const std::string& cls, const std::string& base)>;
bool fits(const Form& given, const Form& wanted, const Derives& derives);

/// `declared`, with what it leaves open taken from `given`.
Form completed(const Form& declared, const Form& given);

} // namespace hasten::kernel
