// Guesses, from syntax alone, which expressions give plain numbers, so that their bytecode gets no region.
// A wrong guess costs only a fusion.
#pragma once

#include "syntax/scopes.h"

namespace hasten::lower {

class NumberGuesser {
public:
  bool isNumber(syntax::Node expression, const syntax::Scope& scope);

private:
  /// The variables to which the scope gives nothing but numbers.
  const std::set<std::string>& numbersOf(const syntax::Scope& scope);

  std::map<const syntax::Scope*, std::set<std::string>> numbers_;
};

} // namespace hasten::lower
