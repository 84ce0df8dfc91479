// The Python backend: makes a program's syntax trees faster for CPython, where it can prove that nothing else
// changes. docs/python-backend.md has the rules.
#pragma once

#include "syntax/project.h"

namespace hasten::bytecode {

struct Changes {
  int folded = 0;
  int inlined = 0;
  int hoisted = 0;

  bool any() const { return folded + inlined + hoisted != 0; }
};

struct Optimization {
  Changes changes;
  /// What kept the whole program as it is, as in "`sys.settrace` on line 3 of main.py". Usually empty.
  std::string obstacle;
};

/// Changes the `tree` and `code` of each module. Their `scopes` are of no more use afterwards.
Optimization optimize(syntax::Project& project, int level);

} // namespace hasten::bytecode
