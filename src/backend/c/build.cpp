// Compiles and links the C with the user's compiler.
#include "backend/c/backend.h"
#include "backend/common/python_symbols.h"
#include "support/external_tool.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace hasten::backend {
namespace {

using Words = std::vector<std::string>;

/// At white space, with a shell's quotes and backslashes. Nothing is expanded.
Words splitIntoWords(const std::string& text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

Words compilerCommand(const COptions& options) {
  const char* variable = std::getenv("CC");
  const std::string given = !options.compiler.empty() ? options.compiler : variable ? variable : "";
  Words words = findTool(given) ? Words{given} : splitIntoWords(given);
  if (words.empty()) words = {"cc"};
  if (!findTool(words[0]))
    throw Refusal("cannot find the C compiler `" + words[0] + "`; install one, or name it with `--cc`");
  return words;
}

Words linkerFlags(const Input& input, const COptions& options, const ToolFiles& files) {
  if (input.form == Form::Executable) return {};
  Words flags{"-shared", "-fPIC", "-pthread"};
  const auto pass = [&](const std::string& flag) { flags.insert(flags.end(), {"-Xlinker", flag}); };
  if (input.form == Form::Library) {
    pass("--soname=lib" + input.libraryName + ".so");
    return flags;
  }
  std::string shown = "hasten_open;";
  for (const std::string& name : input.extensionInits) shown += name + ";";
  pass("--version-script=" + files.add("exports.map", "{ global: " + shown + " local: *; };"));
  for (const char* flag : {"--undefined=hasten_open", "--gc-sections", "-zrelro", "-znow"}) pass(flag);
  flags.push_back(std::filesystem::absolute(options.runtimeDirectory + kRuntimeArchive));
  return flags;
}

} // namespace

void buildThroughC(const Input& input, const COptions& options, const std::string& path) {
  Words command = compilerCommand(options);
  const std::string text = emitC(input, options);
  const ToolFiles files(std::filesystem::absolute(path).parent_path());
  std::string source = options.keptSource;
  if (source.empty()) {
    source = files.add("program.c", text);
  } else {
    std::filesystem::create_directories(std::filesystem::path(source).parent_path());
    writeWholeFile(source, text);
  }
  const std::string output = files.pathOf("output");
  command.insert(command.end(),
                 {"-O" + std::to_string(options.optLevel), "-fno-math-errno", source, "-o", output});
#ifdef __x86_64__
  if (options.hostCpu) command.emplace_back("-march=native");
#else
  if (options.hostCpu) command.emplace_back("-mcpu=native");
#endif
  llvm::append_range(command, linkerFlags(input, options, files));
  // After ours, so that they win, and after the source, which a library has to follow.
  for (const std::string& flags : options.flags) llvm::append_range(command, splitIntoWords(flags));
  command.emplace_back("-lm");
  runTool(command, files);
  if (!std::filesystem::is_regular_file(output)) throw Refusal("`" + command[0] + "` has written no output");
  if (!input.extensionInits.empty()) weakenPythonSymbols(output);
  std::filesystem::rename(output, path);
}

} // namespace hasten::backend
