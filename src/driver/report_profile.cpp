#include "driver/report_profile.h"

#include "support/hotness.h"
#include "support/remarks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hasten::driver {
namespace {

std::map<std::string, const FunctionReport*> functionsByKey(const Report& report) {
  std::map<std::string, const FunctionReport*> functions;
  std::map<std::string, int> uses;
  for (const FunctionReport& function : report.functions) {
    const std::string name = function.module + ":" + function.name;
    const int use = ++uses[name];
    functions[use == 1 ? name : name + "#" + std::to_string(use)] = &function;
  }
  return functions;
}

bool hasChanged(const ProfiledFunction& profiled, const Report& report) {
  const std::string stale = makeRemark(RemarkKind::StaleProfile, {}).code;
  const llvm::StringRef name = llvm::StringRef(profiled.key).split(':').second.split('#').first;
  return llvm::any_of(report.remarks, [&](const Remark& remark) {
    if (remark.code != stale || remark.function != name) return false;
    if (profiled.function)
      return remark.file == profiled.function->file && remark.span == profiled.function->span;
    return fs::path(remark.file).filename() == fs::path(profiled.seen->file).filename();
  });
}

} // namespace

std::optional<ProfileInUse> profileInUse(const Report& report, const Job& job, const Options& options) {
  const Profile* profile = job.request.program.profile.get();
  if (!profile) return std::nullopt;
  ProfileInUse use{options.has("--pgo") ? fs::path(options.profile) : job.project.tools.profile,
                   profile->runs};
  const std::map<std::string, const FunctionReport*> functions = functionsByKey(report);
  const uint64_t mostCalls = mostCallsIn(*profile);
  for (const auto& [key, seen] : profile->functions) {
    ProfiledFunction profiled{.key = key, .seen = &seen, .isHot = isCalledOften(seen, mostCalls)};
    if (const auto found = functions.find(key); found != functions.end()) profiled.function = found->second;
    profiled.isStale = hasChanged(profiled, report);
    for (const LineProfile& line : llvm::make_second_range(seen.lines)) profiled.seconds += line.seconds;
    use.functions.push_back(std::move(profiled));
  }
  std::ranges::sort(use.functions, {}, [](const ProfiledFunction& each) {
    return std::tuple(-each.seconds, ~each.seen->calls, std::string_view(each.key));
  });
  return use;
}

std::string withSeparators(uint64_t count) { return llvm::formatv("{0:N}", count); }

std::string durationText(double seconds) {
  return seconds < 1 ? llvm::formatv("{0:F0} ms", seconds * 1000).str()
                     : llvm::formatv("{0:F2} s", seconds).str();
}

std::string argumentsText(const FunctionProfile& seen) {
  std::vector<std::string> parameters;
  for (const auto& [name, counts] : seen.arguments) {
    std::vector<std::string> types;
    for (const auto& [type, count] : counts)
      types.push_back(counts.size() == 1 ? type : type + " (" + withSeparators(count) + ")");
    parameters.push_back(name + ": " + llvm::join(types, ", "));
  }
  return llvm::join(parameters, "; ");
}

} // namespace hasten::driver
