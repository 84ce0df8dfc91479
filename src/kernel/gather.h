// Makes one closed program of a kernel and all that it can reach: code, classes and the host's live values.
// Everything here needs the GIL, and throws Refusal.
#pragma once

#include "kernel/forms.h"
#include "kernel/trees.h"

#include <map>
#include <set>

namespace hasten::kernel {

struct DeclaredField {
  Form form;
  bool isInvariant = false;
};

struct ClassFacts {
  /// Itself and its bases, by their names in the program.
  std::set<std::string> ancestors;
  /// With those that it inherits. A host's class has only those that the code mentions.
  std::map<std::string, DeclaredField> fields;
  /// Its properties.
  std::set<std::string> settable;
  bool isException = false;
  bool isGeneric = false;
  /// It is the host's, so a field that it does not declare stays there.
  bool isLive = false;
  /// The code may make instances of its own.
  bool isConstructed = false;
};

struct Gathered {
  Object tree;
  LineMap lines;
  /// Where an error goes that belongs to no line.
  WrittenPlace entry;
  std::map<std::string, ClassFacts> classes;
  /// What the program calls each of the firmware's exceptions.
  std::map<std::string, std::string> exceptionNames;

  /// The values that may differ from one run of the same code to the next, as a stream of runtime/bare.h.
  std::string data;
  /// By their numbers.
  std::vector<Object> services, objects, exceptions;
  /// Pairs of an owner and a field's name, or of a list or array and None.
  std::vector<Object> writeback;
  bool hasResult = false;

  /// Equal for two that compile to the same code.
  std::string identity() const;
};

/// `arguments` is a tuple, and `keywords` a dict.
Gathered gatherCall(const Object& function, const Object& arguments, const Object& keywords);
/// For the standalone form.
Gathered gatherFile(const std::string& path);

} // namespace hasten::kernel
