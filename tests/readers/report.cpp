// The report that the cache keeps with a build.
#include "driver/reports.h"
#include "support/fault.h"
#include "tests/readers/target.h"

void hasten::fuzz::readInput(std::string_view input) {
  using namespace driver;
  Report report;
  try {
    report = reportFromJson(std::string(input));
  } catch (const InternalFault&) {
    return;
  }
  for (const FunctionReport& function : report.functions) remarksOn(function, report.remarks);
  const std::string text = reportToJson(report);
  require(reportToJson(reportFromJson(text)) == text, "a report reads back as it was written");
}
