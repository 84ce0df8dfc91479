// The reader of `.hir` files with all its checks, then their printer, and the view for installed backends.
#include "pipeline/ir_file.h"
#include "pipeline/ir_view.h"
#include "tests/readers/target.h"

#include <algorithm>

void hasten::fuzz::readInput(std::string_view input) {
  const auto read = readIrFile(input);
  if (const auto* error = std::get_if<ir::ParseError>(&read))
    return require(error->line >= 1 && error->line <= std::ranges::count(input, '\n') + 1,
                   "an error names a line of the text");
  const auto& file = std::get<IrFile>(read);
  const std::string text = printIrFile(file.input, file.packaging);
  const auto again = readIrFile(text);
  require(std::holds_alternative<IrFile>(again), "what was printed can be read");
  require(printIrFile(std::get<IrFile>(again).input, std::get<IrFile>(again).packaging) == text,
          "it prints the same again");
  require(!viewOfIr(file.input, file.packaging).empty(), "it has a view");
}
