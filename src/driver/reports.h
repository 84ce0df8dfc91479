// The optimization report, as JSON and as text.
#pragma once

#include "driver/options.h"
#include "support/report.h"

namespace hasten::driver {

std::string statusName(FunctionStatus status);
/// "native", "mixed" or "python", in its colour.
std::string paintStatus(Stream stream, FunctionStatus status);

bool covers(const FunctionReport& function, int line);
/// What is worth telling a reader about the function, in the order of the source.
std::vector<Remark> remarksOn(const FunctionReport& function, const std::vector<Remark>& all);

std::string reportToJson(const Report& report);
/// Takes only what `reportToJson` wrote.
Report reportFromJson(const std::string& json);

/// Carries out `--report-opt`, to `stream`, and `--report-opt-json`.
void deliverReport(const Report& report, const Options& options, Stream stream);

/// Says which functions stay Python because they are past a limit, and why.
void warnOfLimits(const Report& report);

} // namespace hasten::driver
