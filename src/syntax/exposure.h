// Finds, from the source alone, what can reach a namespace or a frame behind the compiler's back.
#pragma once

#include "syntax/project.h"

namespace hasten::syntax {

/// A construct of the project, as in "sys.settrace", and where it is.
struct Culprit {
  std::string construct;
  const ProjectModule* module = nullptr;
  Span span;

  /// As in "`globals()` on line 3 of main.py".
  std::string describe() const;
};

struct Exposures {
  /// Modules whose dicts the project may read or change at will.
  std::map<const ProjectModule*, Culprit> dynamic;
  /// Set when code that the scan has not seen may do so to any module.
  std::optional<Culprit> foreign;
  /// Set when every module is dynamic, those of the standard library included.
  std::optional<Culprit> everything;
  /// Set when the project changes how imports are found.
  std::optional<Culprit> redirectsImports;
  std::optional<Culprit> tracer;
  /// Set when the project looks at the frames of callers, which can be any of its functions.
  std::optional<Culprit> walksStack;
  /// Scopes that look at their own frame.
  std::map<const Scope*, Culprit> needsFrame;
  /// For each module's name, the attributes that are assigned or deleted from outside it.
  std::map<std::string, std::set<std::string>, std::less<>> rebound;
  /// Top-level modules outside the project in which it assigns or deletes an attribute, at any depth.
  std::set<std::string, std::less<>> patched;
  /// Modules that are passed around as values, so that anything may be done to them.
  std::set<std::string, std::less<>> leaked;
  /// For each `from M import *` whose names are known, those names in order.
  std::map<Node, std::vector<std::string>> starImports;
  bool rewritesFunctions = false;
  /// The project's, for those who have only this.
  std::vector<const Plugin*> plugins;
};

Exposures scanExposures(const Project& project);

/// The modules whose import may fail, be caught and be tried again.
std::map<const ProjectModule*, Culprit> findRetriedImports(const Project& project);

/// A construct of a library that needs real frames.
struct FrameUse {
  Culprit culprit;
  /// How many callers above its own function it may look at.
  int distance = 0;
};

/// Adds to `needsFrame` the function around each use, and those that may call it by name from near enough.
void giveFramesNear(const Project& project, const std::vector<FrameUse>& uses, Exposures& exposures);

/// Fills in `starImports`, and makes the modules with any other `import *` dynamic.
void expandStarImports(const Project& project, Exposures& exposures);

/// True for a module of the standard library that the project imports unchanged, or for a member of one
/// that is a function, a type or a constant and that the project leaves alone. A class method of a C type
/// counts too, as in "builtins.dict.fromkeys".
bool isStableBuiltin(const Project& project, const Exposures& exposures, std::string_view name);
bool isRebound(const Exposures& exposures, std::string_view module, const std::string& member);
bool mayBeBuiltin(const Exposures& exposures, std::string_view name);

} // namespace hasten::syntax
