// The optimization report, as JSON and as text.
#pragma once

#include "driver/job.h"

namespace hasten::driver {

std::string statusName(FunctionStatus status);
/// "native", "mixed" or "python", in its colour.
std::string paintStatus(Stream stream, FunctionStatus status);

bool covers(const FunctionReport& function, int line);
/// What is worth telling a reader about the function, in the order of the source.
std::vector<Remark> remarksOn(const FunctionReport& function, const std::vector<Remark>& all);

/// Listing every import and definition of a module would bury its data.
bool isWorthListing(const VariableReport& variable);
/// Its place and status, the signature and variables of each specialization, and then `facts`.
std::string describeFunction(const FunctionReport& function, const std::vector<std::string>& facts = {});

std::string reportToJson(const Report& report);
/// Takes only what `reportToJson` wrote.
Report reportFromJson(const std::string& json);

/// Carries out `--report-opt`, to `stream`, and `--report-opt-json`. If `job` has a profile, both list it.
void deliverReport(const Report& report, const Options& options, Stream stream, const Job* job = nullptr);

/// Says which functions stay Python because they are past a limit, and why.
void warnOfLimits(const Report& report);

} // namespace hasten::driver
