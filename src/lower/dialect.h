// A language that differs from Python in its types and builtins, as the specializer sees it. Its meaning is
// in the models of prelude/<name>, whose keys start with its name: see specialize/dialect.cpp.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace hasten {

/// What the compiler knows of a value.
struct Sketch {
  /// That of a kind, as in "int" or "list", or of a record. Several members, or none, make a "union".
  std::string name;
  /// A constant str's content, or the name of a class or builtin.
  std::string text;
  /// A union's members, a list's one element, or the items of a tuple or record.
  std::vector<Sketch> parts;
};

/// Where a line of the program was written.
struct WrittenPlace {
  std::string file;
  int line = 0;
  /// The front end made this code, so errors and tracebacks point at its caller.
  bool isGenerated = false;
};

class Dialect {
public:
  virtual ~Dialect() = default;

  virtual std::string name() const = 0;
  /// The builtin that an unbound global means, as in "math.pi". Empty leaves it to Python's builtins.
  virtual std::string builtinNamed(const std::string& global) const = 0;
  /// For the prelude's `ask`. Throws Refusal to have the user's operation refused.
  virtual std::string answer(const std::string& question, std::span<const Sketch> subjects) const = 0;
  /// Its instances get a layout, and code, for each set of types that their fields hold.
  virtual bool isGeneric(const std::string& cls) const = 0;
  /// All of its instances have their fields before any code can read one.
  virtual bool isAlwaysComplete(const std::string& cls) const = 0;
  virtual WrittenPlace placeOf(int line) const = 0;
};

} // namespace hasten
