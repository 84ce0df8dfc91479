#include "driver/options.h"

#include "driver/commands/commands.h"
#include "driver/files.h"
#include "driver/host.h"
#include "driver/stored_ir.h"
#include "support/devices.h"
#include "support/module_files.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringExtras.h>

namespace hasten::driver {
namespace {

using Words = std::vector<std::string>;

bool isOption(const std::string& word) { return word.size() > 1 && word[0] == '-'; }

/// `--color` of `--color=never`, and `-O` of `-O3`.
std::string optionName(const std::string& word) {
  return word.substr(0, word.starts_with("--") ? word.find('=') : 2);
}

/// A command takes the options of those that enclose it, too.
const CLI::Option* findOption(const CLI::App* command, const std::string& name) {
  for (; command; command = command->get_parent())
    if (const CLI::Option* option = command->get_option_no_throw(name)) return option;
  return nullptr;
}

const CLI::App* findSubcommand(const CLI::App& command, const std::string& name) {
  const auto found = command.get_subcommands([&](const CLI::App* each) { return each->get_name() == name; });
  return found.empty() ? nullptr : found.front();
}

Words subcommandNames(const CLI::App& command) {
  Words names;
  for (const CLI::App* each : command.get_subcommands(nullptr)) names.push_back(each->get_name());
  return names;
}

std::string pointerToHelp(const CLI::App* command) {
  std::string spelling = "--help";
  for (; command; command = command->get_parent()) spelling.insert(0, command->get_name() + " ");
  return "see " + quote(spelling);
}

/// Whether the next word is the value of the option spelled `word`.
bool takesNextWord(const CLI::App* command, const std::string& word) {
  // Short flags run together, as in `-qO 3`.
  if (!word.starts_with("--") && word.size() > 2) {
    const CLI::Option* first = findOption(command, optionName(word));
    return first && first->get_items_expected_max() == 0 && takesNextWord(command, "-" + word.substr(2));
  }
  const CLI::Option* option = findOption(command, word);
  return option && option->get_items_expected_max() > 0;
}

[[noreturn]] void refuseOption(const CLI::App* command, const std::string& word) {
  // A long option may have lost one of its dashes.
  const std::string name = word.substr(0, word.find('='));
  Words known;
  for (const CLI::App* each = command; each; each = each->get_parent())
    for (const CLI::Option* option : each->get_options())
      for (const std::string& longName : option->get_lnames()) known.push_back("--" + longName);
  const bool runsProgram = command->get_name() == "run" && !command->get_parent()->get_parent();
  const std::string advice = runsProgram ? "the program's own options go after `--`" : pointerToHelp(command);
  throw Failure("unknown option " + quote(name),
                suggest(name.starts_with("--") || name.size() == 2 ? name : "-" + name, known, advice));
}

[[noreturn]] void refuseCommand(const CLI::App& parent, const std::string& name) {
  throw Failure((parent.get_parent() ? "unknown command " : "there is no command or file ") + quote(name),
                suggest(name, subcommandNames(parent), pointerToHelp(&parent)));
}

CLI::Validator notEmpty(const std::string& option) {
  return {[option](const std::string& text) -> std::string {
            if (text.empty()) throw Failure(quote(option) + " is empty");
            return {};
          },
          ""};
}

CLI::Validator oneOf(const std::string& option, const Words& choices) {
  const auto check = [=](const std::string& value) -> std::string {
    if (std::ranges::count(choices, value) != 0) return {};
    throw Failure(quote(option) + " cannot be " + quote(value),
                  suggest(value, choices, "the choices are " + llvm::join(choices, ", ")));
  };
  return {check, ""};
}

class Parser {
public:
  Parser();
  std::optional<Options> parse(Words words);

private:
  CLI::App* addCommand(CLI::App& parent, const char* name, const char* description,
                       int (*command)(const Options&));
  void addCompilerFlags(CLI::App* command);
  void addReportFlags(CLI::App* command);
  void addBuildCommand();
  void addBindCommands();
  void addKernelCommands();
  void addSourceCommands();
  void addRewriteCommands();
  void addCacheCommands();
  void checkPrebuiltOptions() const;
  bool impliesRun(const Words& words) const;
  Words takeProgramArguments(const Words& words);

  CLI::App app_{"Runs unchanged Python as native code. `hasten FILE` is `hasten run FILE`.", "hasten"};
  CLI::App* run_;
  CLI::App* test_;
  CLI::App* kernel_;
  Options options_;
  std::string color_ = "auto";
  std::string testBackend_ = "differential";
  bool quiet_ = false;
};

Parser::Parser() {
  app_.fallthrough();
  app_.require_subcommand(0, 1);
  app_.get_formatter()->column_width(34);
  app_.set_version_flag("--version", "hasten " + std::string(version()), "Print the version and exit");
  app_.add_flag("-q,--quiet", quiet_, "Print no warnings, notes or progress");
  app_.add_option("--color", color_, "Colour in diagnostics: auto, always or never")
      ->check(oneOf("--color", {"auto", "always", "never"}))
      ->option_text("WHEN");
  app_.add_option("-O,--opt-level", options_.optLevel, "0 to 3; overrides opt-level in [tool.hasten]")
      ->check(CLI::Range(0, 3))
      ->option_text("N");
  app_.add_flag("--no-strict", options_.noStrict,
                "Make warnings of strict mode's errors, in `check` and `lint`");

  run_ = addCommand(app_, "run", "Compile a program, or take it from the cache, and run it", runCommand);
  run_->add_option("FILE", options_.target, "The program");
  run_->add_option("-m", options_.module, "Run a module, as `python -m` does")->option_text("MODULE");
  run_->add_option("--prebuilt", options_.prebuilt, "Run what `build` wrote, and compile nothing")
      ->option_text("MANIFEST");
  run_->footer("The program gets all that follows `--`, and the words after FILE that start with no dash.");
  run_->add_option("--backend", options_.backend, "llvm, or python for optimized bytecode")
      ->check(oneOf("--backend", {"llvm", "python"}))
      ->option_text("NAME");
  CLI::Option* profile =
      run_->add_flag("--profile", options_.profiles, "Count what runs, and add that to a profile");
  run_->add_option("--profile-out", options_.profileOutput, "The profile; by default beside the program")
      ->needs(profile)
      ->option_text("FILE");
  addCompilerFlags(run_);
  profile->excludes("--pgo");
  addReportFlags(run_);

  addBuildCommand();

  CLI::App* emit = addCommand(app_, "emit", "Print a stage of the compiler as text", emitCommand);
  emit->add_option("KIND", options_.emitKind,
                   "lowered-ir, ir, linked-ir (the same), llvm-ir, c, cpp, header, cuda, hip, nvvm-ir, ptx, "
                   "stablehlo, or an installed backend's format")
      ->required();
  emit->add_option("TARGET", options_.target, "A source or .hir file, or a directory with -o")->required();
  emit->add_option("-o,--output", options_.output, "Write to this file or directory")->option_text("PATH");
  emit->add_flag("--python-extension", options_.pythonExtension, "Compile it as a library, not as a program");
  emit->add_flag("--standalone", options_.standalone, "Compile it to run without Python")
      ->excludes("--python-extension");
  emit->add_flag("--library", options_.library, "Compile it as a library for C")
      ->excludes("--python-extension", "--standalone");
  emit->add_flag("--header-only", options_.c.headerOnly,
                 "Make every C function static inline, under a guard");
  emit->add_flag("--format", options_.formats, "Lay the C, CUDA or HIP out with clang-format");
  emit->add_flag("--annotate", options_.c.annotates, "Put each line of Python in a comment above its C");
  emit->add_flag("--line-directives", options_.c.hasLineDirectives, "Write `#line` for each line of Python");
  emit->add_option("--int-width", options_.c.intWidth, "32 or 64: the ints of unsafe standalone C")
      ->check(oneOf("--int-width", {"32", "64"}))
      ->option_text("BITS");
  emit->add_option("--target", options_.triple, "Compile for another machine")
      ->check(notEmpty("--target"))
      ->option_text("TRIPLE");
  addCompilerFlags(emit);

  addBindCommands();
  addKernelCommands();
  addSourceCommands();
  addRewriteCommands();

  CLI::App* explain = addCommand(app_, "explain", "Say what is native, what is not, and why", explainCommand);
  explain->add_option("LOCATION", options_.target, "FILE, FILE:LINE, a function's name or a code")
      ->required();
  explain->add_option("--html", options_.output, "Write the source as a page, shaded by what is native")
      ->option_text("FILE");
  addCompilerFlags(explain);

  CLI::App* inspect = addCommand(app_, "inspect", "Print the program as one stage holds it", inspectCommand);
  inspect->add_option("TARGET", options_.target, "A source file")->required();
  inspect->add_option("--backend", options_.tool, "python (the default) or llvm")
      ->check(oneOf("--backend", {"python", "llvm"}))
      ->option_text("NAME");
  inspect->add_flag("--ir")->description("Print the LLVM IR");
  inspect
      ->add_option("--stage", options_.stage,
                   "analysis, ir, canonical, tensor, optimized, llvm, gpu or stablehlo")
      ->excludes("--ir", "--backend")
      ->option_text("STAGE");
  addCompilerFlags(inspect);

  test_ = addCommand(app_, "test", "Run programs under CPython and Hasten, and compare", testCommand);
  test_->add_option("PATH", options_.target, "A file or a directory; by default the working directory");
  test_
      ->add_option("--backend", testBackend_,
                   "`differential`, or `pytest` to run a test suite with the import hook")
      ->check(oneOf("--backend", {"differential", "pytest"}))
      ->option_text("NAME");
  test_->footer("Each program, or pytest, gets all that follows `--`.");
  addCompilerFlags(test_);

  addCommand(app_, "doctor", "Show the set-up and check that it compiles", doctorCommand)
      ->add_flag("-v,--verbose", options_.verbose, "Also list the package's files and the search path");
  addCacheCommands();
}

CLI::App* Parser::addCommand(CLI::App& parent, const char* name, const char* description,
                             int (*command)(const Options&)) {
  return parent.add_subcommand(name, description)->callback([this, command] { options_.command = command; });
}

void Parser::addCompilerFlags(CLI::App* command) {
  command->add_flag("--compile-all", options_.compileAll, "Compile every function that can be, gain or not");
  command
      ->add_option("--stress-exits", options_.stressExits, "Take every Nth exit from the fast integer code")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()))
      ->option_text("N");
  CLI::Option* safeguards =
      command->add_option("--safeguards", options_.safeguards, "Overflow checks: hoisted, inline or off")
          ->check(oneOf("--safeguards", {"hoisted", "inline", "off"}))
          ->option_text("MODE");
  command->add_flag_callback(
             "--unsafe", [this] { options_.safeguards = "off"; }, "Let ints wrap at 64 bits")
      ->excludes(safeguards);
  command
      ->add_option("--sanitize", options_.sanitizers, "More checks: any of bounds,overflow,pointer,alignment")
      ->option_text("KINDS");
  command->add_option("--prover", options_.prover, "off, or z3 to remove the checks that it proves needless")
      ->check(oneOf("--prover", {"off", "z3"}))
      ->option_text("NAME");
  command->add_option("--pgo", options_.profile, "Be guided by a profile of `run --profile`")
      ->option_text("FILE");
}

void Parser::addReportFlags(CLI::App* command) {
  command->add_flag("--report-opt", options_.reportText,
                    "Print what became native, and why the rest did not");
  command->add_option("--report-opt-json", options_.reportJsonFile, "Write the same as JSON")
      ->each([](const std::string& file) {
        if (isSourceFile(file) || isSourceFile(resolved(file)))
          throw Failure("the report would replace " + file, "name a .json file");
      })
      ->option_text("FILE");
}

void Parser::addBuildCommand() {
  CLI::App* build = addCommand(app_, "build", "Compile without running", buildCommand);
  build
      ->add_option("TARGET", options_.targets,
                   "Scripts, packages, directories or dotted module names, or a .hir file")
      ->required();
  CLI::Option* warm =
      build->add_flag("--warm", options_.warm, "Only put in the cache what `run` would build");
  build->add_option("-o,--output", options_.output, "Where to write; build/hasten by default")
      ->excludes(warm)
      ->option_text("DIR");
  build->add_flag("--python-extension", options_.pythonExtension, "Write modules that import without Hasten")
      ->excludes(warm);
  build->add_flag("--ext-module", options_.extModule, "The same, but one file of the ufuncs if there are any")
      ->excludes(warm);
  build->add_option("--search-path", options_.searchPath, "Another directory of an extension's sources")
      ->allow_extra_args(false)
      ->option_text("DIR");
  build->add_option("--module-name", options_.moduleName, "Build one target under another name")
      ->excludes(warm)
      ->option_text("NAME");
  build->add_flag("--abi-suffix", options_.abiSuffix, "Put the Python version in an extension's file name");
  build->add_flag("--host-cpu", options_.hostCpu, "Use this processor's features, not the portable baseline")
      ->excludes(warm);
  build->add_flag("--standalone", options_.standalone, "Write an executable that needs no Python")
      ->excludes("--warm", "--python-extension", "--ext-module");
  for (CLI::Option* library :
       {build->add_flag("--library", options_.library, "Write a C library, its header and a pkg-config file"),
        build->add_flag("--emit-header", options_.emitsHeader,
                        "Write a C library with POST's ABI, and its header"),
        build->add_flag("--emit-manifest", options_.emitsManifest, "The same, and its manifest"),
        build->add_option("--prefix", options_.prefix, "The same, with both, installed here")
            ->option_text("DIR")})
    library->excludes("--warm", "--python-extension", "--ext-module", "--standalone");
  build->add_option("--target", options_.triple, "Compile for another machine")
      ->check(notEmpty("--target"))
      ->excludes("--warm", "--host-cpu")
      ->option_text("TRIPLE");
  build->add_option("--backend", options_.backend, "llvm, c, python, or one that is installed")
      ->option_text("NAME");
  build->add_option("--cc", options_.c.compiler, "The compiler of `--backend c`")->option_text("PROGRAM");
  build->add_option("--cflags", options_.c.flags, "More flags for it")
      ->allow_extra_args(false)
      ->option_text("FLAGS");
  build->add_flag("--keep-c", options_.keepsC, "Also write the C that it compiles");
  addCompilerFlags(build);
  warm->excludes("--compile-all", "--stress-exits", "--safeguards", "--unsafe", "--sanitize", "--prover",
                 "--pgo");
  addReportFlags(build);
}

void Parser::addBindCommands() {
  CLI::App* bind = app_.add_subcommand("bind", "Write Python bindings for foreign code");
  bind->require_subcommand(0, 1);
  CLI::App* header =
      addCommand(*bind, "header", "Write a `hasten.ffi` module for a C header", bindHeaderCommand);
  header->add_option("FILE", options_.target, "The header")->required();
  header->add_option("-o,--output", options_.output, "Write to this file")->option_text("PATH");
  header->add_option("--library", options_.boundLibrary, "As in `z`, or a path; by default the header's name")
      ->option_text("NAME");
  header->add_option("-I", options_.includeDirectories, "Another directory of headers")
      ->allow_extra_args(false)
      ->option_text("DIR");
  header->add_option("-D", options_.macros, "Define a macro, as NAME or NAME=VALUE")
      ->allow_extra_args(false)
      ->option_text("MACRO");
}

void Parser::addKernelCommands() {
  Words devices;
  for (const Device& device : knownDevices()) devices.emplace_back(device.name);
  kernel_ = app_.add_subcommand("kernel", "Build or run a real-time kernel that stands alone");
  kernel_->require_subcommand(0, 1);
  CLI::App* build = addCommand(*kernel_, "build", "Compile it for a device", kernelBuildCommand);
  CLI::App* run = addCommand(*kernel_, "run", "Run it on the simulated device", kernelRunCommand);
  for (CLI::App* command : {build, run}) {
    command->add_option("FILE", options_.target, "A file with a function `run`")->required();
    command->add_option("--target", options_.device, llvm::join(devices, ", ") + "; host by default")
        ->check(oneOf("--target", devices))
        ->option_text("DEVICE");
  }
  build->add_option("-o,--output", options_.output, "Where to write; module.o, module.elf or standard output")
      ->option_text("PATH");
  build->add_option("--emit", options_.emitKind, "object, which is the default, elf, llvm-ir or ir")
      ->check(oneOf("--emit", {"object", "elf", "llvm-ir", "ir"}))
      ->option_text("KIND");
  run->add_option("--vcd", options_.output, "Write the events for a waveform viewer")->option_text("PATH");
  CLI::App* symbolize =
      addCommand(*kernel_, "symbolize", "Give the Python lines of addresses in it", kernelSymbolizeCommand);
  symbolize->add_option("ELF", options_.target, "What `--emit elf` or `Core.build` wrote")->required();
  symbolize->add_option("ADDRESS", options_.targets, "Hexadecimal offsets from where it was loaded")
      ->required();
}

void Parser::addSourceCommands() {
  CLI::App* check = addCommand(app_, "check", "Find errors in types and contracts", checkCommand);
  check->add_option("PATH", options_.targets, "Files or directories; by default the working directory");
  check->add_flag("--remarks")->description("Also say what is native, and why the rest is not");
  check->add_flag("--json")->description("Print the findings as JSON");
  check->add_option("--profile", options_.subset, "default, or post to hold the code to POST Python's subset")
      ->check(oneOf("--profile", {"default", "post"}))
      ->option_text("NAME");

  CLI::App* format =
      addCommand(app_, "fmt", "Format sources, with ruff or black if there is one", fmtCommand);
  format->add_option("PATH", options_.targets, "Files or directories; by default the working directory");
  format->add_flag("--check")->description("Write nothing, and fail if a file would change");

  CLI::App* lint = addCommand(app_, "lint", "Run a linter or type checker on sources", lintCommand);
  lint->add_option("PATH", options_.targets, "Files or directories; by default the working directory");
  lint->add_option("--backend", options_.tool, "auto, pyright, pylint, ruff or mypy")
      ->check(oneOf("--backend", {"auto", "pyright", "pylint", "ruff", "mypy"}))
      ->option_text("NAME");
  lint->add_flag("--all-rules")->description("Have ruff apply every rule");

  CLI::App* server = addCommand(app_, "lsp", "Serve an editor over the standard streams", lspCommand);
  server->add_option("--root", options_.target, "The project; by default the editor's")->option_text("DIR");
  server->add_flag("--stdio")->description("Says that the streams are used, as some editors insist on");
}

void Parser::addRewriteCommands() {
  CLI::App* convert = addCommand(app_, "convert", "Annotate static Python, as strict .ppy", convertCommand);
  CLI::App* migrate =
      addCommand(app_, "migrate", "Annotate any Python, and list what is left", migrateCommand);
  for (CLI::App* command : {convert, migrate}) {
    command->add_option("PATH", options_.target, "A file, or a directory as one call graph")->required();
    command->add_flag("--in-place")->description("Remove each .py that a .ppy replaces");
    command->add_flag("--keep-extension")
        ->description("Annotate each .py where it is")
        ->excludes("--in-place");
    command->add_flag("--force")->description("Overwrite a .ppy that is there");
    command->add_flag("--dry-run")->description("Print the results, and write nothing");
    command->add_flag("--diff")->description("Print the changes, and write nothing")->excludes("--dry-run");
    command->add_flag("--format")->description("Then run the project's formatter");
    command->add_flag("--promote-buffers")->description("Make buffers of numeric lists that are only read");
    command
        ->add_option("--hoist-classes", options_.hoisting,
                     "Which classes may move up: safe, aggressive or off")
        ->check(oneOf("--hoist-classes", {"safe", "aggressive", "off"}))
        ->option_text("WHICH");
  }
  migrate->add_option("--report", options_.output, "Write the whole account as JSON")->option_text("FILE");
}

void Parser::addCacheCommands() {
  const CLI::Range nonNegative(int64_t{0}, std::numeric_limits<int64_t>::max());
  CLI::App* cache = app_.add_subcommand("cache", "Inspect or trim the cache");
  cache->require_subcommand(0, 1);
  addCommand(*cache, "status", "Show where it is and what it holds", cacheStatusCommand);
  addCommand(*cache, "clean", "Remove every build", cacheCleanCommand);
  CLI::App* gc = addCommand(*cache, "gc", "Remove old builds", cacheGcCommand);
  gc->add_option("--max-age-days", options_.maxAgeDays, "Remove builds unused for this long; 30 by default")
      ->check(nonNegative)
      ->option_text("N");
  gc->add_option("--max-bytes", options_.maxBytes, "Then remove the least recently used until the rest fit")
      ->check(nonNegative)
      ->option_text("N");
  addCommand(app_, "clean", "Remove the cache", cleanCommand);
}

void Parser::checkPrebuiltOptions() const {
  for (const char* name :
       {"--opt-level", "--compile-all", "--stress-exits", "--safeguards", "--unsafe", "--sanitize",
        "--prover", "--pgo", "--profile", "--backend", "--report-opt", "--report-opt-json"})
    if (findOption(run_, name)->count() > 0)
      throw Failure(quote(name) + " cannot go with `--prebuilt`, which compiles nothing",
                    "give it to `build`");
}

bool Parser::impliesRun(const Words& words) const {
  for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    const std::string& word = words[i];
    if (!isOption(word)) {
      const bool looksLikePath = word.find_first_of("./") != std::string::npos;
      // A program of this name ran before there was such a command.
      if (word == "kernel" && (isFile(word) || isFile(word + "/__main__.py")))
        return i + 1 == words.size() || !findSubcommand(*kernel_, words[i + 1]);
      return !findSubcommand(app_, word) && (looksLikePath || isFile(word) || isDirectory(word));
    }
    if (optionName(word) == "-m") return true;
    if (takesNextWord(run_, word)) ++i;
  }
  return false;
}

/// Returns the words that are Hasten's. The others never reach CLI11, which would split `[1,2]` as a list.
Words Parser::takeProgramArguments(const Words& words) {
  Words ours;
  const CLI::App* command = &app_;
  bool sawProgram = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "--") {
      if (command != run_ && command != test_)
        throw Failure("only `run` and `test` take arguments after `--`");
      options_.arguments.insert(options_.arguments.end(), words.begin() + static_cast<ptrdiff_t>(i) + 1,
                                words.end());
      break;
    }
    if (!isOption(word) && sawProgram) {
      options_.arguments.push_back(word);
      continue;
    }
    ours.push_back(word);
    if (isOption(word)) {
      const std::string name = optionName(word);
      if (!findOption(command, name)) refuseOption(command, word);
      sawProgram |= name == "-m";
      if (takesNextWord(command, word) && i + 1 < words.size()) ours.push_back(words[++i]);
    } else if (const CLI::App* inner = findSubcommand(*command, word)) {
      command = inner;
    } else if (!subcommandNames(*command).empty()) {
      refuseCommand(*command, word);
    } else {
      sawProgram = command == run_;
    }
  }
  return ours;
}

std::optional<Options> Parser::parse(Words words) {
  if (impliesRun(words)) words.insert(words.begin(), "run");
  Words ours = takeProgramArguments(words);
  std::ranges::reverse(ours);
  try {
    app_.parse(ours);
  } catch (const CLI::CallForVersion& answer) {
    print(answer.what() + std::string("\n"));
    return std::nullopt;
  } catch (const CLI::CallForHelp&) {
    print(app_.help());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app_.get_subcommands();
    throw Failure(error.what(), pointerToHelp(chosen.empty() ? &app_ : chosen.front()));
  }
  const ColorChoice forced = color_ == "always" ? ColorChoice::Always : ColorChoice::Never;
  configureConsole(color_ == "auto" ? ColorChoice::Auto : forced, quiet_);

  if (!options_.command) {
    printToStderr(app_.help());
    throw Failure("no command given");
  }
  if (const size_t programs = run_->count("FILE") + run_->count("-m");
      run_->parsed() && programs != 1 && (programs != 0 || !options_.prebuilt))
    throw Failure("`run` needs either a FILE or `-m MODULE`", pointerToHelp(run_));
  if (options_.prebuilt) checkPrebuiltOptions();
  if (kernel_->parsed() && options_.optLevel)
    throw Failure("`--opt-level` cannot go with `kernel`, which always optimizes");
  for (const CLI::Option* option : app_.get_subcommands().front()->get_options())
    if (option->count() > 0 && !option->get_lnames().empty())
      options_.given.insert("--" + option->get_lnames().front());
  options_.pythonExtension |= options_.extModule;
  // A `.hir` file says for itself whether it is an extension.
  if (!options_.pythonExtension && std::ranges::none_of(options_.targets, isStoredIr) &&
      (options_.abiSuffix || (!options_.searchPath.empty() && !options_.library && !options_.hasPostAbi())))
    throw Failure(std::string(options_.abiSuffix ? "--abi-suffix" : "--search-path") +
                      " requires --python-extension",
                  "see `hasten build --help`");
  options_.usesPytest = testBackend_ == "pytest";
  return options_;
}

} // namespace

std::optional<Options> parseCommandLine(const Words& words) { return Parser().parse(words); }

} // namespace hasten::driver
