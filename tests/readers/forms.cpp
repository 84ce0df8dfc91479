// The text of a type form, as in `HashMap[int,tuple[int,float]]`.
#include "lower/form_text.h"
#include "tests/readers/target.h"

#include <algorithm>

namespace {

/// Its first bracket closes at its last character.
bool isWellFormed(std::string_view form) {
  int depth = 0;
  for (const char& letter : form) {
    if (letter == '[') ++depth;
    if (letter == ']' && --depth <= 0) return depth == 0 && &letter == &form.back();
  }
  return false;
}

} // namespace

void hasten::fuzz::readInput(std::string_view input) {
  const std::vector<std::string> arguments = argumentsOfForm(input);
  require(!isWellFormed(input) || composeForm(headOfForm(input), arguments) == input,
          "a form is its head and its arguments");
  require(std::ssize(classesInForm(input)) == std::ranges::count(input, '@'), "each `@` is a class");
}
