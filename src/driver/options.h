// The command line, parsed.
#pragma once

#include "backend/c/options.h"
#include "driver/console.h"

#include <optional>
#include <set>

namespace hasten::driver {

struct Options {
  /// One of commands/commands.h; it gives the exit status.
  int (*command)(const Options&) = nullptr;
  /// The file, directory or location that the command is about.
  std::string target;
  /// `build` takes several.
  std::vector<std::string> targets;
  /// `run -m`.
  std::optional<std::string> module;
  /// The program's `sys.argv[1:]`.
  std::vector<std::string> arguments;

  /// The long names of the command's own options that were given, as in "--output".
  std::set<std::string, std::less<>> given;
  bool has(std::string_view name) const { return given.contains(name); }

  std::optional<int> optLevel;
  bool compileAll = false;
  int stressExits = 0;
  bool noStrict = false;
  /// `--unsafe` is "off". Empty if neither it nor `--safeguards` is given.
  std::string safeguards;
  /// Each of these is empty unless it is given. They are `--sanitize`, `--prover`, `--pgo` and
  /// `--profile-out`.
  std::string sanitizers, prover, profile, profileOutput;
  /// `run --profile`.
  bool profiles = false;
  /// The `--backend` of `lint` or `inspect`.
  std::string tool;
  std::string stage;
  /// `check --profile` and `--hoist-classes`.
  std::string subset, hoisting;
  /// `test --backend pytest`.
  bool usesPytest = false;

  /// The manifest of `run --prebuilt`.
  std::optional<std::string> prebuilt;
  bool warm = false;
  bool hostCpu = false;
  bool standalone = false;
  bool pythonExtension = false;
  /// The same was asked for under this name, which prefers a module of ufuncs.
  bool extModule = false;
  std::vector<std::string> searchPath;
  bool abiSuffix = false;
  std::optional<std::string> moduleName;
  std::string backend = "llvm";
  /// `--target`.
  std::string triple;
  /// That of `kernel`.
  std::string device = "host";
  backend::COptions c;
  bool keepsC = false;
  /// `emit --format`.
  bool formats = false;

  bool library = false;
  /// POST's flags, each of which asks for a library with its ABI.
  bool emitsHeader = false;
  bool emitsManifest = false;
  std::string prefix;
  bool hasPostAbi() const { return emitsHeader || emitsManifest || !prefix.empty(); }

  /// Those of `bind header`: `--library`, `-I` and `-D`.
  std::string boundLibrary;
  std::vector<std::string> includeDirectories;
  std::vector<std::string> macros;

  bool reportText = false;
  std::string reportJsonFile;
  std::string emitKind;
  std::string output;
  bool verbose = false;
  int64_t maxAgeDays = 30;
  std::optional<int64_t> maxBytes;
};

/// Also sets up the console. Absent when `--help` or `--version` has been answered. Throws Failure.
std::optional<Options> parseCommandLine(const std::vector<std::string>& words);

} // namespace hasten::driver
