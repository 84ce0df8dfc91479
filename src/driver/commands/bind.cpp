#include "driver/bind/bindings.h"
#include "driver/commands/commands.h"
#include "driver/files.h"

#include <cstring>

namespace hasten::driver {
namespace {

std::vector<std::string> compilerFlagsOf(const Options& options) {
  std::vector<std::string> flags;
  for (const std::string& directory : options.includeDirectories) {
    if (!isDirectory(directory)) throw Failure("`-I` names " + directory + ", which is no directory");
    flags.insert(flags.end(), {"-I", fs::absolute(directory)});
  }
  for (const std::string& macro : options.macros) flags.insert(flags.end(), {"-D", macro});
  return flags;
}

} // namespace

int bindHeaderCommand(const Options& options) {
  const fs::path header = options.target;
  if (!readFile(header)) throw Failure("cannot read " + header.string() + ": " + std::strerror(errno));
  if (isSameFile(header, options.output)) throw Failure("`-o` would overwrite " + header.string());
  const Bindings bindings = readHeader(header, compilerFlagsOf(options));

  std::string library = options.boundLibrary;
  if (library.empty()) {
    library = header.stem();
    if (library.starts_with("lib") && library.size() > 3) library.erase(0, 3);
    if (!bindings.functions.empty())
      printNote("taking the library to be " + quote(library) + "; `--library` names another");
  }
  const std::string text = moduleText(bindings, header.filename(), library);
  if (options.output.empty()) {
    print(text);
    return 0;
  }
  writeFile(options.output, text);
  printProgress("wrote " + options.output + " (" + counted(bindings.functions.size(), "function") + ", " +
                counted(bindings.constants.size(), "constant") + ", " +
                std::to_string(bindings.skipped.size() + bindings.reserved.size()) + " left out)");
  return 0;
}

} // namespace hasten::driver
