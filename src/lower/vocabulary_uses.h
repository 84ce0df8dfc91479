// Finds where a project uses the vocabulary in ways that lowering treats specially.
#pragma once

#include "lower/loop_split.h"
#include "lower/type_expressions.h"
#include "lower/type_forms.h"

namespace hasten::lower {

class VocabularyUses {
public:
  VocabularyUses() = default;
  /// Needs the shapes of the classes. Gives each function its directives, and its markers their plain types.
  VocabularyUses(Program& program, const syntax::Project& project, const syntax::Meanings& meanings,
                 const TypeExpressions& types, const ScopeIds& ids);

  bool isDirective(syntax::Node decorator) const { return directives_.contains(decorator); }
  /// True for a `@vectorize` or `@guvectorize` that gives the function back: see Program::linksUfuncs.
  /// In a standalone program, that of a stub does too.
  bool isLinked(syntax::Node decorator) const { return linked_.contains(decorator); }
  /// The builtin that stands for the expression, as in "hasten.Vec[int]". Null if none does.
  const std::string* nameOf(syntax::Node expression) const {
    const auto found = names_.find(expression);
    return found == names_.end() ? nullptr : &found->second;
  }
  /// Null unless the loop is to be split among threads.
  const LoopSplit* splitOf(syntax::Node loop) const {
    const auto found = splits_.find(loop);
    return found == splits_.end() ? nullptr : &found->second;
  }

private:
  class Finder;
  std::set<syntax::Node> directives_;
  std::set<syntax::Node> linked_;
  std::map<syntax::Node, std::string> names_;
  std::map<syntax::Node, LoopSplit> splits_;
};

} // namespace hasten::lower
