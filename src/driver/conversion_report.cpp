#include "driver/conversion_report.h"

#include "driver/console.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace hasten::driver {
namespace {

constexpr int kMigrationReportVersion = 1;

std::string_view nameOfClass(const rewrite::Finding& finding) {
  return rewrite::kClassificationNames[static_cast<size_t>(finding.classification)];
}

int64_t countOfClass(const rewrite::Account& account, std::string_view name) {
  return std::ranges::count(account.findings, name, nameOfClass);
}

rewrite::Tally totalOf(const std::vector<ConvertedFile>& files) {
  rewrite::Tally total;
  for (const ConvertedFile& file : files) {
    total.parameters += file.tally.parameters;
    total.results += file.tally.results;
    total.variables += file.tally.variables;
    total.hoistedClasses += file.tally.hoistedClasses;
    total.buffers += file.tally.buffers;
  }
  return total;
}

} // namespace

std::string describeTallies(const std::vector<ConvertedFile>& files) {
  const rewrite::Tally total = totalOf(files);
  std::string text = counted(total.annotations(), "annotation") + " in " + counted(files.size(), "file");
  if (total.hoistedClasses) text += ", " + counted(total.hoistedClasses, "class definition") + " moved up";
  if (total.buffers) text += ", " + counted(total.buffers, "buffer");
  return text;
}

std::string migrationSummary(const rewrite::Account& account) {
  std::string text;
  for (const rewrite::Finding& finding : account.findings)
    text += llvm::formatv("{0}:{1}: {2} [{3}] {4}\n", displayPath(finding.module->path), finding.span.line,
                          nameOfClass(finding), finding.code, finding.message);
  if (!text.empty()) text += "\n";
  for (std::string_view name : rewrite::kClassificationNames)
    text += llvm::formatv("{0,-25}{1,6}\n", name, countOfClass(account, name));
  return text + (account.strictErrors == 0
                     ? "The result passes a strict check."
                     : "A strict check finds " + counted(account.strictErrors, "error") + ".");
}

std::string migrationJson(const std::vector<ConvertedFile>& files, const rewrite::Account& account,
                          bool isWritten) {
  std::string document;
  llvm::raw_string_ostream stream(document);
  llvm::json::OStream json(stream, 2);
  auto text = [&](llvm::StringRef key, std::string_view value) {
    json.attribute(key, llvm::json::isUTF8(value) ? std::string(value) : llvm::json::fixUTF8(value));
  };
  auto counts = [&](const rewrite::Tally& tally) {
    json.attributeObject("annotations", [&] {
      json.attribute("parameters", tally.parameters);
      json.attribute("results", tally.results);
      json.attribute("variables", tally.variables);
    });
    json.attribute("hoisted_classes", tally.hoistedClasses);
    json.attribute("buffers", tally.buffers);
  };
  json.object([&] {
    json.attribute("version", kMigrationReportVersion);
    json.attribute("written", isWritten);
    json.attribute("strict_ready", account.strictErrors == 0);
    json.attribute("strict_errors", account.strictErrors);
    counts(totalOf(files));
    json.attributeObject("summary", [&] {
      for (std::string_view name : rewrite::kClassificationNames)
        json.attribute(name, countOfClass(account, name));
    });
    json.attributeArray("files", [&] {
      for (const ConvertedFile& file : files)
        json.object([&] {
          text("source", displayPath(file.source));
          text("output", displayPath(file.module->path));
          counts(file.tally);
        });
    });
    json.attributeArray("findings", [&] {
      for (const rewrite::Finding& finding : account.findings)
        json.object([&] {
          text("classification", nameOfClass(finding));
          text("file", displayPath(finding.module->path));
          json.attribute("line", finding.span.line);
          json.attribute("column", finding.span.column);
          text("code", finding.code);
          text("message", finding.message);
          text("help", finding.help);
        });
    });
  });
  return document + "\n";
}

} // namespace hasten::driver
