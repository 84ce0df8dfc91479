// A small program is one group. In a large one each module is a group, or several if it is long, and code
// from the prelude joins the first group that needs it. A group gives one hot unit and one cold unit.
//
// So that LLVM can still inline them, a hot unit gets private copies of its small callees, and of moderate
// ones that nothing else calls. Every choice and name depends on as little of the program as possible, since
// a unit is reused only while they all stay the same.
#include "backend/llvm/partition.h"

#include "backend/llvm/merging.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/xxhash.h>

#include <set>

namespace hasten::backend {
namespace {

using ir::FunctionId;

// Sizes are in instructions, of which LLVM compiles some 5,000 in a second.
constexpr size_t kSmallProgram = 8000;
/// One of several modules is divided sooner, since an edit is likely to leave most of them alone.
constexpr size_t kSmallProject = 2000;
constexpr size_t kFewModules = 3;
constexpr size_t kSmallestPiece = 5000;
/// Over twice what LLVM would inline, since simplifying shrinks a function.
constexpr size_t kAlwaysCopied = 120;
constexpr size_t kCopiedForOneCall = 500;

class Partitioner {
public:
  explicit Partitioner(PlannedProgram& program)
      : program_(program), functions_(program.module.functions), facts_(functions_.size()) {}

  std::vector<UnitPlan> run() && {
    for (const FunctionId id : functions_.ids()) facts_[id].size = instructionCount(functions_[id]);
    const bool isSplit = isLarge();
    if (isSplit)
      for (auto& [id, name] : mergeIdenticalFunctions(program_)) {
        facts_[id].group = std::move(name);
        facts_[id].isApart = true;
      }
    findCalls();
    if (isSplit) chooseGroups();
    chooseSymbols();

    for (const ir::Entry& entry : program_.module.entries)
      if (entry.function) require(entry.function);
    for (const ir::Export& exported : program_.module.exports) require(exported.function);
    for (const FunctionId id : functions_.ids())
      if (facts_[id].calls == 0 && program_.standIns[id] == id && !program_.origins[id].isPrelude)
        require(id);
    while (!required_.empty()) {
      const FunctionId id = required_.pop_back_val();
      include(unitOf(id), id);
    }
    return finish();
  }

private:
  struct Facts {
    size_t size = 0;
    /// One for each call. A fast body calls its general one.
    std::vector<FunctionId> callees;
    /// How many calls of it there are.
    size_t calls = 0;
    /// Absent until it is chosen.
    std::optional<std::string> group;
    /// No caller may inline it.
    bool isApart = false;
    /// With what it would be given copies of.
    std::optional<size_t> weight;
  };
  struct Draft {
    std::set<FunctionId> defined, exported;
  };
  using UnitName = std::pair<std::string, Tier>;

  bool isLarge() const {
    size_t total = 0;
    for (const Facts& facts : facts_) total += facts.size;
    std::set<std::string_view> modules;
    for (const Origin& origin : program_.origins) modules.insert(origin.module);
    return total > (modules.size() > kFewModules ? kSmallProject : kSmallProgram);
  }

  void findCalls() {
    for (const FunctionId id : functions_.ids()) {
      std::vector<FunctionId>& callees = facts_[id].callees = calleesOf(functions_[id]);
      for (FunctionId& callee : callees) ++facts_[callee = program_.standIns[callee]].calls;
    }
  }

  void chooseGroups() {
    std::map<std::string, std::vector<FunctionId>> modules;
    for (const FunctionId id : functions_.ids())
      if (const Origin& origin = program_.origins[id]; !origin.isPrelude && !program_.plan[id].fast)
        modules[origin.module].push_back(id);
    for (auto& [name, members] : modules) {
      std::ranges::sort(members, {}, [&](FunctionId id) { return std::pair(program_.origins[id].line, id); });
      cutIntoGroups(name.empty() ? "__main__" : name, members);
    }
    for (const FunctionId id : functions_.ids())
      if (facts_[id].isApart) passGroupDown(id);
    for (const auto& [name, members] : modules)
      for (const FunctionId id : members) passGroupDown(id);
  }

  /// The names of the functions say where a piece ends, so an edit moves few of the cuts after it.
  void cutIntoGroups(const std::string& module, llvm::ArrayRef<FunctionId> members) {
    std::string group = module;
    size_t size = 0;
    for (const FunctionId id : members) {
      const ir::Function& function = functions_[id];
      if (size > 2 * kSmallestPiece || (size > kSmallestPiece && llvm::xxh3_64bits(function.name) % 4 == 0)) {
        group = module + ":" + function.name;
        size = 0;
      }
      facts_[id].group = group;
      size += facts_[id].size + (function.general ? facts_[function.general].size : 0);
    }
  }

  void passGroupDown(FunctionId caller) {
    for (const FunctionId callee : facts_[caller].callees) {
      if (facts_[callee].group) continue;
      const FunctionId fast = program_.plan[callee].fast;
      facts_[callee].group = facts_[fast ? fast : caller].group;
      passGroupDown(callee);
    }
  }

  /// The prefix keeps a user's `sin` or `llvm.x` from meaning something else.
  void chooseSymbols() {
    for (const FunctionId id : functions_.ids()) {
      if (program_.plan[id].fast) continue;
      const Origin& origin = program_.origins[id];
      const ir::Function& function = functions_[id];
      std::string name = (origin.module.empty() ? "" : origin.module + ".") + function.name;
      if (origin.isPrelude && facts_[id].group) name += "." + *facts_[id].group;
      program_.plan[id].symbol = unique("py::" + name);
      if (function.general)
        program_.plan[function.general].symbol = unique(program_.plan[id].symbol + ".general");
    }
  }

  std::string unique(std::string name) {
    // A linker would read what follows as a version.
    std::ranges::replace(name, '@', '.');
    const size_t uses = ++nameUses_[name];
    return uses == 1 ? name : unique(name + "." + std::to_string(uses));
  }

  bool isCopied(FunctionId id) {
    if (program_.plan[id].tier == Tier::Cold || facts_[id].isApart) return false;
    if (functions_[id].directives.inlining == ir::Directives::Inlining::Always) return true;
    return weightOf(id) <= (facts_[id].calls == 1 ? kCopiedForOneCall : kAlwaysCopied);
  }

  size_t weightOf(FunctionId id) {
    if (const std::optional<size_t> known = facts_[id].weight) return *known;
    // Recursion finds this.
    facts_[id].weight = kSmallProgram;
    size_t weight = facts_[id].size;
    for (const FunctionId callee : facts_[id].callees)
      if (isCopied(callee)) weight += weightOf(callee);
    facts_[id].weight = weight;
    return weight;
  }

  UnitName unitOf(FunctionId id) const { return {facts_[id].group.value_or(""), program_.plan[id].tier}; }

  void require(FunctionId id) {
    if (drafts_[unitOf(id)].exported.insert(id).second) required_.push_back(id);
  }

  void include(const UnitName& unit, FunctionId root) {
    Draft& draft = drafts_[unit];
    for (llvm::SmallVector<FunctionId> work{root}; !work.empty();) {
      const FunctionId id = work.pop_back_val();
      if (!draft.defined.insert(id).second) continue;
      for (const FunctionId callee : facts_[id].callees) {
        const bool belongs = unitOf(callee) == unit || (unit.second == Tier::Hot && isCopied(callee));
        if (belongs)
          work.push_back(callee);
        else
          require(callee);
      }
    }
  }

  std::vector<UnitPlan> finish() {
    std::vector<UnitPlan> units;
    for (const auto& [name, draft] : drafts_) {
      UnitPlan& unit = units.emplace_back(UnitPlan{
          unique((name.second == Tier::Hot ? "hot:" : "cold:") + name.first),
          name.second,
          {draft.defined.begin(), draft.defined.end()},
          {draft.exported.begin(), draft.exported.end()},
      });
      std::ranges::sort(unit.defined, {}, [&](FunctionId id) { return program_.plan[id].symbol; });
    }
    std::ranges::sort(units, std::greater(), [&](const UnitPlan& unit) {
      size_t size = 0;
      for (const FunctionId id : unit.defined) size += facts_[id].size;
      return std::tuple(unit.tier == Tier::Hot, size, unit.prefix);
    });
    return units;
  }

  PlannedProgram& program_;
  const Table<FunctionId, ir::Function>& functions_;
  Table<FunctionId, Facts> facts_;
  llvm::StringMap<size_t> nameUses_;
  std::map<UnitName, Draft> drafts_;
  llvm::SmallVector<FunctionId> required_;
};

} // namespace

std::vector<UnitPlan> partition(PlannedProgram& program) { return Partitioner(program).run(); }

} // namespace hasten::backend
