// The manifest of `hasten build`.
#include "driver/manifest.h"
#include "tests/readers/input_file.h"
#include "tests/readers/target.h"

void hasten::fuzz::readInput(std::string_view input) {
  using driver::Manifest;
  const auto read = [](std::string_view text) { return Manifest::read(fileHolding(text, "manifest.json")); };
  Manifest manifest;
  try {
    manifest = read(input);
  } catch (const driver::Failure& failure) {
    return require(std::string_view(failure.what()).find("manifest.json") != std::string_view::npos,
                   "an error names the file");
  }
  const std::string text = manifest.toJson();
  require(read(text).toJson() == text, "a manifest reads back as it was written");
}
