// A front end's program is one module, so each piece of it gets lines of its own there.
#pragma once

#include "lower/dialect.h"
#include "syntax/python.h"

namespace hasten {

class LineMap {
public:
  /// Moves the statement, which was written in the file, to the next free lines.
  void place(const syntax::Object& statement, const std::string& file, bool isGenerated);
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

} // namespace hasten
