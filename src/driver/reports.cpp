#include "driver/reports.h"

#include "driver/files.h"
#include "driver/report_profile.h"
#include "support/fault.h"
#include "support/remarks.h"

#include <algorithm>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/JSON.h>
#include <map>

namespace json = llvm::json;

// LLVM finds these by the namespace of their argument.
namespace hasten {
namespace {

/// A file's name need not be UTF-8, but JSON has to be.
json::Value text(const std::string& value) { return json::isUTF8(value) ? value : json::fixUTF8(value); }

json::Object located(const std::string& file, Span span, json::Object fields) {
  fields["file"] = text(file);
  fields["line"] = span.line;
  fields["column"] = span.column;
  fields["end_line"] = span.endLine;
  fields["end_column"] = span.endColumn;
  return fields;
}

bool readLocation(json::ObjectMapper& fields, std::string& file, Span& span) {
  return fields && fields.map("file", file) && fields.map("line", span.line) &&
         fields.map("column", span.column) && fields.map("end_line", span.endLine) &&
         fields.map("end_column", span.endColumn);
}

} // namespace

static json::Value toJSON(const Remark& remark) {
  return located(remark.file, remark.span,
                 json::Object{{"code", remark.code},
                              {"function", text(remark.function)},
                              {"message", text(remark.message)},
                              {"help", text(remark.help)}});
}

static bool fromJSON(const json::Value& value, Remark& remark, json::Path path) {
  json::ObjectMapper fields(value, path);
  return readLocation(fields, remark.file, remark.span) && fields.map("code", remark.code) &&
         fields.map("function", remark.function) && fields.map("message", remark.message) &&
         fields.map("help", remark.help);
}

static json::Value toJSON(const VariableReport& variable) {
  return json::Object{{"name", text(variable.name)}, {"type", text(variable.type)}, {"form", variable.form}};
}

static bool fromJSON(const json::Value& value, VariableReport& variable, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("name", variable.name) && fields.map("type", variable.type) &&
         fields.map("form", variable.form);
}

static json::Value toJSON(const InstanceReport& instance) {
  return json::Object{{"signature", text(instance.signature)}, {"variables", instance.variables}};
}

static bool fromJSON(const json::Value& value, InstanceReport& instance, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("signature", instance.signature) && fields.map("variables", instance.variables);
}

static bool fromJSON(const json::Value& value, FunctionStatus& status, json::Path) {
  for (const FunctionStatus each : {FunctionStatus::Native, FunctionStatus::Mixed, FunctionStatus::Python}) {
    status = each;
    if (value.getAsString() == driver::statusName(each)) return true;
  }
  return false;
}

static json::Value toJSON(const FunctionReport& function) {
  return located(function.file, function.span,
                 json::Object{{"name", text(function.name)},
                              {"module", text(function.module)},
                              {"status", driver::statusName(function.status)},
                              {"reason", function.reason ? text(function.reason->message) : nullptr},
                              {"cause", function.reason},
                              {"instances", function.instances}});
}

static bool fromJSON(const json::Value& value, FunctionReport& function, json::Path path) {
  json::ObjectMapper fields(value, path);
  return readLocation(fields, function.file, function.span) && fields.map("name", function.name) &&
         fields.map("module", function.module) && fields.map("status", function.status) &&
         fields.map("cause", function.reason) && fields.map("instances", function.instances);
}

static bool fromJSON(const json::Value& value, Report& report, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("functions", report.functions) && fields.map("remarks", report.remarks) &&
         fields.mapOptional("optimizations", report.optimizations);
}

} // namespace hasten

namespace hasten::driver {
namespace {

/// One line for each remark, but only one for all the operations that CPython does on a line of the source.
std::string listRemarks(const FunctionReport& function, const std::vector<Remark>& remarks) {
  std::string text;
  for (const Remark& remark : remarks) {
    const auto isAlike = [&](const Remark& other) {
      return &other == &remark || (remark.code == "object-operation" && other.code == remark.code &&
                                   other.span.line == remark.span.line);
    };
    if (&*std::ranges::find_if(remarks, isAlike) != &remark) continue;
    const auto others = std::ranges::count_if(remarks, isAlike) - 1;
    const std::string place = remark.file == function.file ? "line " : displayPath(remark.file) + ":";
    text += "            " + (remark.span.line > 0 ? place + std::to_string(remark.span.line) + ": " : "") +
            remark.message + (others > 0 ? ", with " + counted(others, "other operation") : "") + " [" +
            remark.code + "]\n";
  }
  return text;
}

/// One line for all that the optimizer did of one kind on a line of the source.
std::string listOptimizations(std::vector<Remark> done) {
  std::ranges::sort(done, {},
                    [](const Remark& each) { return std::tie(each.span.line, each.code, each.message); });
  std::string text;
  for (auto first = done.begin(); first != done.end();) {
    const auto last = std::find_if(first, done.end(), [&](const Remark& other) {
      return other.span.line != first->span.line || other.code != first->code ||
             other.message != first->message;
    });
    text += "            line " + std::to_string(std::max(first->span.line, 1)) + ": " + first->message +
            (last - first > 1 ? ", " + std::to_string(last - first) + " times" : "") + " [" + first->code +
            "]\n";
    first = last;
  }
  return text;
}

/// A generator expression's belong to the function around it.
std::map<const FunctionReport*, std::vector<Remark>> optimizationsByFunction(const Report& report) {
  std::map<const FunctionReport*, std::vector<Remark>> owned;
  for (const Remark& done : report.optimizations) {
    const auto rank = [&](const FunctionReport& function) {
      const bool isAround = function.file == done.file && covers(function, done.span.line);
      return std::tuple(isAround, function.name == done.function, function.name != "<module>", function.span);
    };
    const auto owner = std::ranges::max_element(report.functions, {}, rank);
    if (owner != report.functions.end() && owner->file == done.file) owned[&*owner].push_back(done);
  }
  return owned;
}

std::map<std::string, int> countsByCategory(const Report& report) {
  std::map<std::string, int> counts;
  for (const Remark& done : report.optimizations) ++counts[done.code];
  return counts;
}

std::string hotnessOf(const ProfiledFunction& profiled) {
  return profiled.isStale ? "stale" : profiled.isHot ? "hot" : "warm";
}

std::string profileToText(const ProfileInUse& profile, Stream stream) {
  std::string text = paint(stream, Style::Strong, "profile " + displayPath(profile.file)) + " (" +
                     counted(profile.runs, "run") + ")\n";
  for (const ProfiledFunction& profiled : profile.functions) {
    const std::string hotness = hotnessOf(profiled);
    const uint64_t calls = profiled.seen->calls;
    text += "  " + hotness + std::string(8 - hotness.size(), ' ') + profiled.key + ", " +
            withSeparators(calls) + (calls == 1 ? " call, " : " calls, ") + durationText(profiled.seconds) +
            "\n";
    if (!profiled.seen->arguments.empty()) text += "            " + argumentsText(*profiled.seen) + "\n";
  }
  return text;
}

json::Value profileToReportJson(const ProfileInUse& profile) {
  json::Array functions;
  for (const ProfiledFunction& profiled : profile.functions) {
    json::Object arguments;
    for (const auto& [name, types] : profiled.seen->arguments) {
      json::Object counts;
      for (const auto& [type, count] : types) counts[type] = count;
      arguments[name] = std::move(counts);
    }
    functions.push_back(json::Object{{"name", profiled.key},
                                     {"calls", profiled.seen->calls},
                                     {"seconds", profiled.seconds},
                                     {"hotness", hotnessOf(profiled)},
                                     {"arguments", std::move(arguments)}});
  }
  return json::Object{
      {"file", text(resolved(profile.file))}, {"runs", profile.runs}, {"functions", std::move(functions)}};
}

std::string reportToText(const Report& report, Stream stream) {
  std::map<std::string, std::string> sections;
  std::map<FunctionStatus, int> counts;
  std::map<const FunctionReport*, std::vector<Remark>> optimizations = optimizationsByFunction(report);
  for (const FunctionReport& function : report.functions) {
    ++counts[function.status];
    const std::string padding(8 - statusName(function.status).size(), ' ');
    std::string& section = sections[function.file];
    section += "  " + paintStatus(stream, function.status) + padding + function.name + "\n";
    section += listRemarks(function, remarksOn(function, report.remarks));
    section += listOptimizations(std::move(optimizations[&function]));
  }

  std::string result;
  for (const auto& [file, section] : sections)
    result += paint(stream, Style::Strong, displayPath(file)) + "\n" + section;
  if (!report.optimizations.empty()) result += paint(stream, Style::Strong, "optimizations") + "\n";
  for (const auto& [category, count] : countsByCategory(report))
    result += "  " + category + ": " + std::to_string(count) + "\n";
  return result + std::to_string(counts[FunctionStatus::Native]) + " native, " +
         std::to_string(counts[FunctionStatus::Mixed]) + " mixed, " +
         std::to_string(counts[FunctionStatus::Python]) + " python\n";
}

/// `fields` go beside the report's own.
std::string jsonWith(const Report& report, json::Object fields) {
  fields["functions"] = report.functions;
  fields["remarks"] = report.remarks;
  fields["optimizations"] = report.optimizations;
  std::string result;
  llvm::raw_string_ostream stream(result);
  json::OStream(stream, 2).value(std::move(fields));
  return result + "\n";
}

} // namespace

std::string statusName(FunctionStatus status) {
  if (status == FunctionStatus::Native) return "native";
  return status == FunctionStatus::Mixed ? "mixed" : "python";
}

std::string paintStatus(Stream stream, FunctionStatus status) {
  return paint(stream, status == FunctionStatus::Native ? Style::Success : Style::Warning,
               statusName(status));
}

bool covers(const FunctionReport& function, int line) {
  return function.name == "<module>" || (function.span.line <= line && line <= function.span.endLine);
}

std::vector<Remark> remarksOn(const FunctionReport& function, const std::vector<Remark>& all) {
  std::vector<Remark> remarks;
  // A list is remarked on where it escapes, which may be outside the function that made it.
  for (const Remark& remark : all)
    if (remark.function == function.name &&
        (remark.code == "boxed" ||
         (remark.file == function.file && (remark.span.line == 0 || covers(function, remark.span.line)))))
      remarks.push_back(remark);
  if (const std::optional<Remark>& reason = function.reason) {
    const auto isReason = [&](const Remark& other) {
      return other.span == reason->span && other.message == reason->message;
    };
    // A reason that is no remark is outside loops, so in a module's body it costs nothing.
    const bool runsOnce = function.name == "<module>" && function.status == FunctionStatus::Mixed;
    if (!runsOnce && std::ranges::none_of(remarks, isReason)) remarks.push_back(*reason);
  }
  std::ranges::sort(remarks, {},
                    [](const Remark& remark) { return std::tie(remark.file, remark.span, remark.message); });
  return remarks;
}

bool isWorthListing(const VariableReport& variable) {
  const bool isSpecial = variable.name.starts_with("__") && variable.name.ends_with("__");
  const bool isModule = variable.form == "object" && variable.type == variable.name;
  return !isSpecial && !isModule && variable.type != "function " + variable.name;
}

std::string describeFunction(const FunctionReport& function, const std::vector<std::string>& facts) {
  std::string text = paint(Stream::Out, Style::Strong, function.name) + " (" + displayPath(function.file) +
                     ":" + std::to_string(std::max(function.span.line, 1)) +
                     "): " + paintStatus(Stream::Out, function.status) + "\n";
  for (const InstanceReport& instance : function.instances) {
    if (function.name != "<module>") text += "  " + function.name + instance.signature + "\n";
    for (const VariableReport& variable : instance.variables) {
      if (!isWorthListing(variable)) continue;
      const std::string form = variable.form == variable.type ? "" : "  (" + variable.form + ")";
      text += "    " + variable.name + ": " + variable.type + form + "\n";
    }
  }
  for (const std::string& fact : facts) text += "  " + fact + "\n";
  return text;
}

std::string reportToJson(const Report& report) { return jsonWith(report, {}); }

Report reportFromJson(const std::string& text) {
  llvm::Expected<Report> report = json::parse<Report>(text);
  if (!report) fault("cannot read a report back: " + llvm::toString(report.takeError()));
  return std::move(*report);
}

void warnOfLimits(const Report& report) {
  for (const Remark& remark : report.remarks)
    if (remark.code == makeRemark(RemarkKind::SerialLoop, {}).code)
      printWarning(displayPath(remark.file) + ":" + std::to_string(remark.span.line) + ": " + remark.message);
  const std::string oneFunction = makeRemark(RemarkKind::TooLarge, {}).code;
  const std::string wholeProgram = makeRemark(RemarkKind::ProgramTooLarge, {}).code;
  for (const FunctionReport& function : report.functions) {
    if (!function.reason) continue;
    const Remark& reason = *function.reason;
    const std::string place = displayPath(reason.file) + ":" + std::to_string(reason.span.line) + ": ";
    if (reason.code == wholeProgram) return printWarning(place + reason.message);
    if (reason.code == oneFunction)
      printWarning(place + "`" + function.name + "` stays Python, since " + reason.message);
  }
}

void deliverReport(const Report& report, const Options& options, Stream stream, const Job* job) {
  if (!options.reportText && options.reportJsonFile.empty()) return;
  const std::optional<ProfileInUse> profile = job ? profileInUse(report, *job, options) : std::nullopt;
  if (options.reportText)
    (stream == Stream::Out ? print : printToStderr)((profile ? profileToText(*profile, stream) : "") +
                                                    reportToText(report, stream));
  if (options.reportJsonFile.empty()) return;
  json::Object categories;
  for (const auto& [category, count] : countsByCategory(report)) categories[category] = count;
  writeFile(options.reportJsonFile,
            jsonWith(report, json::Object{{"categories", std::move(categories)},
                                          {"profile", profile ? profileToReportJson(*profile) : nullptr}}));
}

} // namespace hasten::driver
