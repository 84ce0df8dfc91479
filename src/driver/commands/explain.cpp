// `hasten explain`: presents what the compiler learned about a file, a line or a function.
#include "check/diagnostic.h"
#include "driver/commands/commands.h"
#include "driver/compiler.h"
#include "driver/effects.h"
#include "driver/excerpt.h"
#include "driver/html_page.h"
#include "driver/importers.h"
#include "driver/instruments.h"
#include "driver/reports.h"
#include "driver/syntax_errors.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <llvm/ADT/StringRef.h>
#include <map>

namespace hasten::driver {
namespace {

struct RemarkTemplate {
  std::string_view code, message, help;
};

constexpr RemarkTemplate kRemarkTemplates[] = {
#define REMARK(Name, code, message, help) {code, message, help},
#include "support/remarks.def"
#undef REMARK
};

std::string withBlanks(std::string_view text) {
  std::string result(text);
  for (size_t at = 0; (at = result.find('{', at)) != std::string::npos; ++at)
    if (at + 2 < result.size() && result[at + 2] == '}') result.replace(at, 3, "...");
  return result;
}

bool explainCode(const std::string& code) {
  std::string text;
  for (const RemarkTemplate& remark : kRemarkTemplates) {
    if (remark.code != code) continue;
    text +=
        paint(Stream::Out, Style::Warning, "remark[" + code + "]:") + " " + withBlanks(remark.message) + "\n";
    if (!remark.help.empty()) text += "  help: " + withBlanks(remark.help) + "\n";
  }
  if (const check::CodeInfo* info = check::findCode(code)) text += check::explanationOf(*info);
  print(text);
  return !text.empty();
}

std::vector<fs::path> projectSources(const fs::path& directory) {
  std::set<fs::path> files;
  for (const fs::path& root : findProject(directory).sourceRoots)
    for (const fs::path& file : pythonFilesUnder(root)) files.insert(file);
  return {files.begin(), files.end()};
}

/// Narrows a file's functions to those that the user asked about.
using FunctionFilter = std::function<void(std::vector<FunctionReport>&)>;

struct Explanation {
  /// The main file of the program that was analysed.
  fs::path program;
  /// Those that were asked about.
  std::vector<FunctionReport> functions;
  Job job;
  /// Of the whole program.
  Report report;
};

/// What compiling `program` shows of `file`. Absent when `program` has a syntax error.
std::optional<Explanation> analyse(const fs::path& program, const fs::path& file,
                                   const FunctionFilter& select, const Options& options) {
  Job job = jobForScript(program, options);
  // A page also says what the optimizer did.
  job.request.product = options.has("--html") ? CompileRequest::Product::Ir : CompileRequest::Product::Report;
  CompileResult result = invokeCompiler(job);
  if (!result.valid) return std::nullopt;
  if (program == file) warnOfBrokenModules(dependenciesOf(result), result.report);
  std::vector<FunctionReport> functions = result.report.functions;
  std::erase_if(functions, [&](const FunctionReport& function) { return !isSameFile(function.file, file); });
  std::ranges::sort(functions, {}, [](const FunctionReport& function) {
    return std::tuple(function.name != "<module>", function.span, function.name);
  });
  select(functions);
  return Explanation{program, std::move(functions), std::move(job), std::move(result.report)};
}

std::optional<Explanation> analyseInContext(const fs::path& file, const FunctionFilter& select,
                                            const Options& options) {
  return throughBestImporter(
      file, [&] { return projectSources(resolved(file).parent_path()); },
      [&](const fs::path& program) { return analyse(program, file, select, options); });
}

class Presenter {
public:
  void present(const Explanation& explanation, const fs::path& file) {
    if (!isSameFile(explanation.program, file))
      paragraph(displayPath(file) + ", as " + displayPath(explanation.program) + " uses it\n");
    EffectFinder effects(explanation.job.project);
    for (const FunctionReport& function : explanation.functions) {
      const std::vector<Remark> remarks = remarksOn(function, explanation.report.remarks);
      const bool isAllCold = function.status == FunctionStatus::Mixed && remarks.empty();
      paragraph(describeFunction(function, effects.describe(function)) +
                (isAllCold ? "  It uses CPython only outside its loops.\n" : ""));
      for (auto first = remarks.begin(); first != remarks.end();) {
        const auto last = std::find_if(first, remarks.end(), [&](const Remark& other) {
          return other.code != first->code || other.help != first->help ||
                 other.span.line != first->span.line;
        });
        paragraph(remarksAtLine({first, last}, function));
        first = last;
      }
    }
  }

private:
  /// They share one excerpt, and a piece of help is given only once.
  std::string remarksAtLine(const std::vector<Remark>& remarks, const FunctionReport& function) {
    const Remark& first = remarks.front();
    std::string text;
    std::set<std::string> messages;
    Span span = first.span;
    for (const Remark& remark : remarks) {
      if (std::pair(remark.span.endLine, remark.span.endColumn) > std::pair(span.endLine, span.endColumn)) {
        span.endLine = remark.span.endLine;
        span.endColumn = remark.span.endColumn;
      }
      if (messages.insert(remark.message).second)
        text +=
            paint(Stream::Out, Style::Warning, "remark[" + remark.code + "]:") + " " + remark.message + "\n";
    }
    const std::string& file = first.file.empty() ? function.file : first.file;
    const SourceFile& source = sources_.try_emplace(file, file).first->second;
    const bool isNewHelp = helpGiven_.insert(first.help).second;
    return text + source.excerpt(span, Stream::Out, Style::Warning, isNewHelp ? first.help : "");
  }

  void paragraph(const std::string& text) { print((std::exchange(started_, true) ? "\n" : "") + text); }

  std::map<std::string, SourceFile> sources_;
  std::set<std::string> helpGiven_;
  bool started_ = false;
};

void writePage(const Explanation& explanation, const std::string& file, const Options& options) {
  for (const FunctionReport& function : explanation.report.functions)
    if (function.name == "<module>" && isSameFile(function.file, options.output))
      throw Failure("`--html` would overwrite " + options.output);
  const Report& report = explanation.report;
  warnOfStaleProfile(report, explanation.job.request);
  writeFile(options.output, htmlPage(viewOfProgram(report, file, explanation.program,
                                                   profileInUse(report, explanation.job, options))));
  printProgress("wrote " + options.output);
}

int explainFile(const std::string& file, std::optional<int> line, const Options& options) {
  if (isDirectory(file)) throw Failure(file + " is a directory", "name a file, or a function");
  sourcesOfTarget(file);
  const FunctionFilter innermost = [line](std::vector<FunctionReport>& functions) {
    if (!line) return;
    std::erase_if(functions, [&](const FunctionReport& function) { return !covers(function, *line); });
    // They are in the order in which they start, so an inner one comes after those around it.
    if (!functions.empty()) functions.erase(functions.begin(), functions.end() - 1);
  };
  const std::optional<Explanation> explanation = analyseInContext(file, innermost, options);
  if (!explanation) {
    printSyntaxError(jobForScript(file, options));
    return kExitProblemFound;
  }
  if (const size_t lines = SourceFile(file).lineCount();
      line && (*line < 1 || static_cast<size_t>(*line) > lines))
    throw Failure(file + " has no line " + std::to_string(*line), "it has " + counted(lines, "line"));
  if (options.has("--html"))
    writePage(*explanation, file, options);
  else
    Presenter().present(*explanation, file);
  return 0;
}

/// `name` may be any tail of `package.module.Class.function`, with or without the `<locals>`.
bool isNamed(const FunctionReport& function, const fs::path& file, const std::string& name) {
  const fs::path module = file.stem() == "__init__" ? file.parent_path() : file.parent_path() / file.stem();
  std::string full = module.string() + "." + function.name;
  std::ranges::replace(full, '/', '.');
  if (full.ends_with("." + name)) return true;
  constexpr std::string_view kLocals = ".<locals>";
  for (size_t at; (at = full.find(kLocals)) != std::string::npos;) full.erase(at, kLocals.size());
  return full.ends_with("." + name);
}

int explainName(const std::string& name, const Options& options) {
  Presenter presenter;
  int status = 0;
  bool found = false;
  const std::string ownName = name.substr(name.rfind('.') + 1);
  for (const fs::path& file : projectSources(fs::current_path())) {
    if (ownName.empty() || !mentions(file, "def", ownName)) continue;
    const FunctionFilter named = [&](std::vector<FunctionReport>& functions) {
      std::erase_if(functions,
                    [&](const FunctionReport& function) { return !isNamed(function, file, name); });
    };
    if (const std::optional<Explanation> explanation = analyseInContext(file, named, options)) {
      presenter.present(*explanation, file);
      found |= !explanation->functions.empty();
    } else {
      printSyntaxError(jobForScript(file, options));
      status = kExitProblemFound;
    }
  }
  if (found || status != 0) return status;
  std::vector<std::string> codes;
  for (const RemarkTemplate& remark : kRemarkTemplates) codes.emplace_back(remark.code);
  for (const check::CodeInfo& info : check::allCodes()) codes.emplace_back(info.id);
  throw Failure(
      "there is no file, function or remark called " + quote(name),
      suggest(name, codes,
              "functions are looked for in the project at " + findProject(fs::current_path()).root.string()));
}

} // namespace

int explainCommand(const Options& options) {
  const std::string& location = options.target;
  if (options.has("--html")) {
    // With the two names the wrong way round, the page would replace the program.
    if (const fs::path extension = fs::path(options.output).extension();
        extension == ".py" || extension == ".ppy")
      throw Failure("`--html` names the page to write, and " + options.output + " is Python source",
                    "write `hasten explain --html PAGE.html FILE`");
    if (!isFile(location) && !location.ends_with(".py"))
      throw Failure("`--html` explains a whole file, and " + quote(location) + " is not one");
  }
  if (isFile(location) || options.has("--html")) return explainFile(location, std::nullopt, options);
  if (const size_t colon = location.rfind(':'); colon != std::string::npos) {
    int line = 0;
    const char* last = location.data() + location.size();
    const auto [end, error] = std::from_chars(location.data() + colon + 1, last, line);
    if (error != std::errc() || end != last)
      throw Failure(quote(location) + " does not end in a line number");
    return explainFile(location.substr(0, colon), line, options);
  }
  if (location.ends_with(".py") || location.find('/') != std::string::npos)
    return explainFile(location, std::nullopt, options);
  return explainCode(location) ? 0 : explainName(asIdentifiers(location), options);
}

} // namespace hasten::driver
