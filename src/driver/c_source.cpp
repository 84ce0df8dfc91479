#include "driver/c_source.h"

#include "driver/project.h"
#include "support/external_tool.h"

namespace hasten::driver {
namespace {

/// The range of `clang-format-N` that is tried. 14 is the first that can be given a style's file.
constexpr int kNewestFormatter = 30, kOldestFormatter = 14;

void refuseIf(bool isGiven, const std::string& flag, const std::string& use) {
  if (isGiven) throw Failure(quote(flag) + " is only for " + use);
}

std::string findFormatter() {
  if (findTool("clang-format")) return "clang-format";
  for (int version = kNewestFormatter; version >= kOldestFormatter; --version)
    if (const std::string name = "clang-format-" + std::to_string(version); findTool(name)) return name;
  throw Failure("`--format` needs clang-format, which is not on the PATH",
                "install it, or leave the flag out");
}

std::string styleFor(const fs::path& source) {
  const fs::path start = isDirectory(source) ? resolved(source) : resolved(source).parent_path();
  const fs::path root = findProject(start).root;
  for (fs::path directory = start;; directory = directory.parent_path()) {
    for (const char* name : {".clang-format", "_clang-format"})
      if (isFile(directory / name)) return "file:" + (directory / name).string();
    if (directory == root || !directory.has_relative_path())
      return "{BasedOnStyle: LLVM, IndentWidth: 4, ColumnLimit: 100}";
  }
}

std::string keptSourceOf(const Options& options, const fs::path& root) {
  fs::path target = resolved(options.targets.front());
  if (!target.has_filename() || target.stem() == "__init__") target = target.parent_path();
  fs::path file = !options.output.empty()   ? fs::path(options.output)
                  : !options.prefix.empty() ? fs::path(options.prefix)
                                            : root / "build" / "hasten";
  if (file.extension() != ".so") file /= target.filename();
  file = resolved(file.replace_extension(".c"));
  std::error_code ignored;
  if (fs::exists(file, ignored) && !readFile(file).value_or("").starts_with(backend::kFirstLineOfC))
    throw Failure(displayPath(file) + " is in the way of `--keep-c`, and is not from a build",
                  "give another path with `-o`");
  return file;
}

} // namespace

void checkCFlags(const Options& options) {
  const backend::COptions& c = options.c;
  const bool emitsSource = options.emitKind == "c" || options.emitKind == "cpp";
  const bool builds = options.emitKind.empty() && options.backend == "c";
  if (!emitsSource) {
    refuseIf(c.headerOnly, "--header-only", "`emit c` and `emit cpp`");
    refuseIf(c.annotates, "--annotate", "`emit c` and `emit cpp`");
    refuseIf(c.hasLineDirectives, "--line-directives", "`emit c` and `emit cpp`");
    refuseIf(c.intWidth != 64, "--int-width", "`emit c` and `emit cpp`");
    refuseIf(options.formats && options.emitKind != "header", "--format",
             "`emit c`, `cpp`, `header`, `cuda` and `hip`");
  }
  if ((emitsSource || builds) && !options.triple.empty())
    throw Failure("the C backend does not take `--target`",
                  "its standalone C is the same for each machine, so give that to the machine's compiler");
}

void configureC(Job& job, const Options& options) {
  CompileRequest& request = job.request;
  refuseIf(request.c.intWidth != 64 && (!options.standalone || request.program.safeguards != Safeguards::Off),
           "--int-width 32", "`--standalone` with `--unsafe`");
  if (options.keepsC) request.c.keptSource = keptSourceOf(options, job.project.root);
}

std::string formatC(const std::string& text, const fs::path& source) {
  const std::string formatter = findFormatter();
  const ToolFiles files(fs::temp_directory_path());
  try {
    return runTool({formatter, "--style=" + styleFor(source), files.add("source.cpp", text)}, files);
  } catch (const Refusal& refusal) {
    throw Failure(refusal.what());
  }
}

} // namespace hasten::driver
