#include "driver/machines.h"

#include "driver/c_library.h"
#include "driver/host.h"
#include "support/refusal.h"
#include "support/target_info.h"

#include <llvm/Support/Program.h>

namespace hasten::driver {
namespace {

[[noreturn]] void refuseUnknownTarget(const std::string& name) {
  std::vector<std::string> triples;
  std::string choices;
  for (const TargetInfo& target : knownTargets())
    choices += (choices.empty() ? "the targets are " : ", ") + triples.emplace_back(target.triple);
  const TargetInfo* sameProcessor =
      name.starts_with('-') ? nullptr : findTarget(name.substr(0, name.find('-')));
  throw Failure("unknown target " + quote(name),
                sameProcessor ? suggest(std::string(sameProcessor->triple), triples, choices)
                              : suggest(name, triples, choices));
}

std::string describeForeignTarget(const TargetInfo& target) {
  try {
    const std::string emulator(target.emulator);
    return "links against " +
           fs::path(findSystemFiles(target).start).parent_path().lexically_normal().string() +
           (llvm::sys::findProgramByName(emulator) ? "; " + emulator + " can run it" : "");
  } catch (const Refusal& refusal) {
    return std::string("not usable: ") + refusal.what();
  }
}

} // namespace

std::string tripleOf(const Options& options) {
  if (options.triple.empty() || options.backend != "llvm") return options.triple;
  const TargetInfo* target = findTarget(options.triple);
  if (!target) refuseUnknownTarget(options.triple);
  const std::string triple(target->triple);
  if (!target->isHost() && !options.standalone && !buildsCLibrary(options))
    throw Failure("code that CPython loads cannot be built for " + triple +
                      ", since it is made for the layouts of the interpreter that is running",
                  "add `--standalone` or `--library`, or run Hasten on that machine");
  return triple;
}

std::string targetIdentity(const std::string& triple) {
  const TargetInfo* target = findTarget(triple);
  if (!target || target->isHost()) return triple;
  try {
    std::string identity = triple;
    std::error_code ignored;
    for (const std::string& file : findSystemFiles(*target).libraries)
      identity.append("\n").append(file).append(
          std::to_string(fs::last_write_time(file, ignored).time_since_epoch().count()));
    return identity;
  } catch (const Refusal& refusal) {
    // Whatever needs those files will say so.
    return triple + refusal.what();
  }
}

std::vector<std::string> describeTargets() {
  std::vector<std::string> lines{std::string(hostTarget().triple) + " (this machine)"};
  for (const TargetInfo& target : knownTargets())
    if (!target.isHost())
      lines.push_back(std::string(target.triple) + " (" + describeForeignTarget(target) + ")");
  return lines;
}

} // namespace hasten::driver
