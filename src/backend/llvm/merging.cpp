#include "backend/llvm/merging.h"

#include "ir/cfg.h"

#include <llvm/ADT/StringMap.h>

namespace hasten::backend {
namespace {

using ir::FunctionId;

/// A smaller function is cheap to compile again, and may be worth inlining.
constexpr size_t kSmallestMerged = 40;
constexpr size_t kNameLength = 8;

class Merger {
public:
  explicit Merger(PlannedProgram& program) : program_(program), facts_(program.plan.size()) {}

  std::map<FunctionId, std::string> run() && {
    for (const FunctionId id : facts_.ids()) visit(id);
    for (const FunctionId id : facts_.ids())
      if (program_.standIns[id] != id) setApart(program_.standIns[id]);
    return std::move(apart_);
  }

private:
  struct Facts {
    bool isVisited = false;
    /// It and all that it calls are the prelude's, with no recursion.
    bool isSelfContained = false;
    /// Set if it may be merged: it is self-contained, and has a loop to make up for the call.
    std::string digest;
    /// The candidates that it calls.
    std::vector<FunctionId> needs;
  };

  void visit(FunctionId id) {
    if (std::exchange(facts_[id].isVisited, true) || !program_.origins[id].isPrelude) return;
    const ir::Function& function = program_.module.functions[id];
    const std::vector<FunctionId> callees = calleesOf(function);
    for (const FunctionId callee : callees) visit(callee);
    facts_[id].isSelfContained =
        llvm::all_of(callees, [&](FunctionId callee) { return facts_[callee].isSelfContained; });
    if (facts_[id].isSelfContained && program_.plan[id].tier == Tier::Hot &&
        instructionCount(function) >= kSmallestMerged && !ir::findLoops(function, ir::Cfg(function)).empty())
      findStandIn(id);
  }

  /// The function and its helpers are compared as one, since their layouts have to correspond throughout.
  void findStandIn(FunctionId id) {
    std::vector<FunctionId> members{id};
    for (size_t next = 0; next < members.size(); ++next)
      for (const FunctionId callee : calleesOf(program_.module.functions[members[next]]))
        if (facts_[callee].digest.empty() && !llvm::is_contained(members, callee)) members.push_back(callee);
    const Slice slice = sliceOf(program_, members);
    const Bindings& bindings = slice.bindings;
    facts_[id].needs.assign(bindings.functions.begin() + std::ssize(members), bindings.functions.end());
    facts_[id].digest = digestOf(slice, "");
    const Identity identity{facts_[id].digest, facts_[id].needs, bindings.constants, bindings.statics,
                            bindings.sites};
    program_.standIns[id] = firstWith_.try_emplace(identity, id).first->second;
  }

  void setApart(FunctionId id) {
    if (apart_.contains(id)) return;
    const std::string name = facts_[id].digest.substr(0, kNameLength);
    const size_t uses = ++nameUses_[name];
    apart_[id] = uses == 1 ? name : name + "." + std::to_string(uses);
    for (const FunctionId callee : facts_[id].needs) setApart(callee);
  }

  using Identity = std::tuple<std::string, std::vector<FunctionId>, std::vector<ir::ConstantId>,
                              std::vector<ir::StaticId>, std::vector<ir::SiteId>>;

  PlannedProgram& program_;
  Table<FunctionId, Facts> facts_;
  std::map<Identity, FunctionId> firstWith_;
  std::map<FunctionId, std::string> apart_;
  llvm::StringMap<size_t> nameUses_;
};

} // namespace

std::map<FunctionId, std::string> mergeIdenticalFunctions(PlannedProgram& program) {
  return Merger(program).run();
}

} // namespace hasten::backend
