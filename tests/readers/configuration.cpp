// `[tool.hasten]`, through toml++.
#include "driver/console.h"
#include "driver/project.h"
#include "tests/readers/input_file.h"
#include "tests/readers/target.h"

void hasten::fuzz::readInput(std::string_view input) {
  try {
    const driver::Project project = driver::findProject(fileHolding(input, "pyproject.toml").parent_path());
    require(project.optLevel >= 0 && project.optLevel <= 3, "the level is one that exists");
  } catch (const driver::Failure& failure) {
    require(std::string_view(failure.what()).find("pyproject.toml:") != std::string_view::npos,
            "an error names the file and a line");
  }
}
