// Making and moving pieces of syntax. The program is one module, so each piece gets lines of its own in it.
#pragma once

#include "kernel/host.h"
#include "lower/dialect.h"
#include "syntax/node.h"

namespace hasten::kernel {

using syntax::Kind;
using syntax::Node;
using syntax::Nodes;

inline Node nodeOf(const Object& object) { return Node(object.get()); }

/// For text that the compiler has written.
std::vector<Object> parseStatements(const std::string& text);
/// These give each of their nodes the span.
Object statementAt(const std::string& text, Span span);
Object expressionAt(const std::string& text, Span span);
/// A call of the builtin on the value, and then on constant strings.
Object callOn(const std::string& name, const Object& value, const std::vector<std::string>& texts, Span span);

class LineMap {
public:
  /// Moves the statement, which was written in the file, to the next free lines.
  void place(const Object& statement, const std::string& file, bool isGenerated);
  /// Takes the next line for generated code.
  int takeLine() { return ++lastLine_; }
  int lastLine() const { return lastLine_; }
  WrittenPlace placeOf(int line) const;
  /// Equal for equal maps.
  std::string identity() const;

private:
  struct Run {
    int first, last;
    WrittenPlace start;
  };
  std::vector<Run> runs_;
  int lastLine_ = 0;
};

} // namespace hasten::kernel
