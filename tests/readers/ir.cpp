// The IR's parser, then the verifier at each stage, and the printer.
#include "ir/text.h"
#include "ir/verify.h"
#include "tests/readers/target.h"

#include <algorithm>

void hasten::fuzz::readInput(std::string_view input) {
  using namespace ir;
  const auto parsed = parse(input);
  if (const auto* error = std::get_if<ParseError>(&parsed))
    return require(error->line >= 1 && error->line <= std::ranges::count(input, '\n') + 1,
                   "an error names a line of the text");
  const auto& module = std::get<Module>(parsed);
  const std::string text = print(module);
  const auto again = parse(text);
  require(std::holds_alternative<Module>(again), "what was printed parses");
  require(print(std::get<Module>(again)) == text, "it prints the same again");
  for (const Stage stage : {Stage::Lowered, Stage::Specialized, Stage::Narrowed})
    require(verify(module, stage).has_value() == verify(std::get<Module>(again), stage).has_value(),
            "printing keeps a module as valid as it was");
}
