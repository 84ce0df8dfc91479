// Turns each way to an exception into a block that records its site. Nothing can catch one, so the code that
// would make its object and its traceback is dropped. Any handler is left for requireDeviceCode to refuse.

#include "backend/gpu/lowering.h"
#include "optimize/edit.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <set>

namespace hasten::gpu {
namespace {

using ir::BlockId;
using ir::Inst;
using ir::Op;

class FailureResolver {
public:
  FailureResolver(Lowering& lowering, ir::FunctionId id)
      : lowering_(lowering), module_(lowering.module), id_(id), original_(module_.functions[id]),
        function_(module_.functions[id]), definitions_(optimize::findDefinitions(original_)) {}

  void run() {
    for (const BlockId id : original_.blocks.ids()) {
      std::vector<Inst> insts;
      for (const Inst& source : original_.blocks[id].insts) {
        if (const std::optional<FailureSite> site = isForeign(source) ? raisedFrom(source) : std::nullopt) {
          insts.push_back(optimize::jumpTo({blockFor(*site)}));
          break;
        }
        redirect(insts.emplace_back(source));
      }
      function_.blocks[id].insts = std::move(insts);
    }
    ir::removeUnreachableBlocks(function_);
  }

private:
  bool isForeign(const Inst& inst) const {
    if (inst.op == Op::Traceback) return true;
    if (inst.op == Op::CallExtern) return lowering_.meaningOf(inst).sort == Meaning::Sort::Foreign;
    const auto isReference = [&](ir::ValueId value) { return original_.repOf(value) >= ir::Rep::Object; };
    if (ir::isConstant(inst.op) || has(inst.op, ir::Terminator) || isCallOfUsers(inst)) return false;
    return llvm::any_of(inst.operands, isReference) || llvm::any_of(inst.results, isReference);
  }

  bool isCallOfUsers(const Inst& inst) const {
    return inst.op == Op::CallFunction && !lowering_.source.origins[ir::FunctionId(inst.imm)].isPrelude;
  }

  /// If the edge leads straight out of the function: the site of the first traceback on the way, if any.
  std::optional<ir::SiteId> leavesAt(const ir::Edge& start) const {
    ir::SiteId site;
    std::map<ir::ValueId, ir::ValueId> passed;
    const auto origin = [&](ir::ValueId value) { return passed.contains(value) ? passed.at(value) : value; };
    std::set<BlockId> seen;
    for (const ir::Edge* edge = &start; seen.insert(edge->target).second;) {
      const ir::Block& block = original_.blocks[edge->target];
      for (const auto [param, argument] : llvm::zip(block.params, edge->arguments))
        passed[param] = origin(argument);
      // A generator expression catches what it raises, only to pass it on.
      const auto* last = &*llvm::find_if(block.insts, [](const Inst& inst) {
        constexpr Op kPassed[] = {Op::Traceback, Op::IntRefine, Op::Catch, Op::GeneratorException};
        return !ir::isConstant(inst.op) && !llvm::is_contained(kPassed, inst.op);
      });
      for (const Inst& inst : llvm::ArrayRef(block.insts.data(), last)) {
        if (inst.op == Op::Traceback && !site)
          site = ir::SiteId(constantOf(original_, origin(inst.operands[0])));
        if (inst.op == Op::IntRefine) passed[inst.result()] = origin(inst.operands[0]);
      }
      if (last->op == Op::Unwind) return site;
      if ((last->op != Op::Jump && last->op != Op::Reraise) || last->edges.empty()) break;
      edge = &last->edges.front();
    }
    return std::nullopt;
  }

  std::optional<FailureSite> errorAlong(const ir::Edge& edge, const Inst& from) const {
    return errorOf(leavesAt(edge).value_or(ir::SiteId()), from);
  }

  std::optional<FailureSite> errorOf(ir::SiteId id, const Inst& from) const {
    if (!id || !module_.sites[id].error) return std::nullopt;
    const ir::Site& site = module_.sites[id];
    FailureSite found = lowering_.siteAt(id_, from.location, module_.constants[site.error].text,
                                         module_.constants[site.message].text);
    if (site.location.span.line != 0) found.line = site.location.span.line;
    return found;
  }

  void redirect(Inst& inst) {
    for (ir::Edge& edge : inst.edges) {
      if (const std::optional<FailureSite> site = errorAlong(edge, inst)) {
        edge = {blockFor(*site)};
      } else if (leavesAt(edge)) {
        // Narrowing decides where an int can fail.
        if (inst.op != Op::CallFunction && !has(inst.op, ir::Terminator)) return inst.edges.clear();
        if (!unwinding_) unwinding_ = function_.blocks.add({.insts = {{.op = Op::Unwind}}, .cold = true});
        edge = {unwinding_};
      }
    }
  }

  /// The text of a constant str, or the name of a builtin class. Empty for anything else.
  std::string textOf(ir::ValueId value, ir::Constant::Kind kind) const {
    const Inst* made = definitions_[value];
    if (made == nullptr || made->op != Op::Constant) return "";
    const ir::Constant& constant = module_.constants[ir::ConstantId(made->imm)];
    llvm::StringRef text = constant.text;
    if (kind == ir::Constant::Kind::Builtin && !text.consume_front("builtins.")) return "";
    return constant.kind == kind ? text.str() : "";
  }

  /// A message that is computed is lost.
  std::optional<FailureSite> errorRaisedBy(const Inst& inst) const {
    if (inst.op == Op::Traceback && original_.rangeOf(inst.operands[0]).single())
      return errorOf(ir::SiteId(constantOf(original_, inst.operands[0])), inst);
    const Inst* made = inst.op == Op::Raise ? definitions_[inst.operands[0]] : &inst;
    if (made == nullptr || made->op != Op::CallExtern) return std::nullopt;
    const std::string& symbol = module_.externs[ir::ExternId(made->imm)].symbol;
    if (symbol != (inst.op == Op::Raise ? "hasten_new_exception" : "hasten_raise_builtin"))
      return std::nullopt;
    const std::string error = textOf(made->operands[0], ir::Constant::Kind::Builtin);
    ir::ValueId message = made->operands[1];
    if (const Inst* tuple = definitions_[message];
        tuple && tuple->op == Op::MakeTuple && !tuple->operands.empty())
      message = tuple->operands.back();
    if (error.empty()) return std::nullopt;
    return lowering_.siteAt(id_, inst.location, error, textOf(message, ir::Constant::Kind::Str));
  }

  /// What is raised from this instruction on, provided that some exception is, with no effect before it.
  std::optional<FailureSite> raisedFrom(const Inst& start) const {
    std::optional<FailureSite> first;
    std::set<BlockId> seen;
    for (std::vector<const Inst*> work{&start}; !work.empty();) {
      const Inst& inst = *work.back();
      work.pop_back();
      const bool hasEffect = lowering_.meaningOf(inst).sort != Meaning::Sort::Foreign &&
                             optimize::hasEffect(module_, inst) &&
                             lowering_.meaningOf(inst).operation.kind != Operation::Kind::Load;
      if (inst.op == Op::Return || inst.op == Op::EnterHandler || hasEffect || isCallOfUsers(inst))
        return std::nullopt;
      if (!first) first = errorRaisedBy(inst);
      if (!first && inst.op == Op::Jump) first = errorAlong(inst.edges[0], inst);
      for (const ir::Edge& edge : inst.edges)
        if (seen.insert(edge.target).second) work.push_back(original_.blocks[edge.target].insts.data());
      if (!has(inst.op, ir::Terminator)) work.push_back(&inst + 1);
    }
    return first;
  }

  BlockId blockFor(const FailureSite& site) {
    if (!blocks_.contains(site)) blocks_[site] = lowering_.addFailure(function_, site);
    return blocks_.at(site);
  }

  Lowering& lowering_;
  ir::Module& module_;
  const ir::FunctionId id_;
  const ir::Function original_;
  ir::Function& function_;
  const Table<ir::ValueId, const Inst*> definitions_;
  std::map<FailureSite, BlockId> blocks_;
  BlockId unwinding_;
};

/// Nothing interrupts a thread, and no function is an object. What still reads such a global is refused.
void dropHostWork(ir::Module& module) {
  for (ir::Extern& callee : module.externs)
    if (callee.symbol == "hasten_new_function") callee.effects = ir::Extern::Effects::Pure;
  for (ir::Function& function : module.functions)
    for (ir::Block& block : function.blocks)
      std::erase_if(block.insts, [](const Inst& inst) {
        constexpr Op kDropped[] = {Op::Poll,        Op::CheckDepth, Op::Pin,
                                   Op::ReleasePins, Op::StaticInit, Op::WriteGlobal};
        return llvm::is_contained(kDropped, inst.op);
      });
}

} // namespace

ir::BlockId Lowering::addFailure(ir::Function& function, const FailureSite& site) {
  const auto number = llvm::find(kernel.sites, site) - kernel.sites.begin();
  if (std::cmp_equal(number, kernel.sites.size())) kernel.sites.push_back(site);
  ir::Block block{.cold = true};
  const ir::ValueId constant = optimize::addIntConstant(function, block.insts, ir::Rep::I64, number);
  const ir::ExternId fail = declare({Operation::Kind::Fail}, "fail", {ir::Rep::I64}, std::nullopt);
  block.insts.push_back({.op = Op::CallExtern, .operands = {constant}, .imm = fail.index});
  block.insts.push_back({.op = Op::Unwind});
  return function.blocks.add(std::move(block));
}

bool Lowering::isFailure(const ir::Block& block) const {
  const auto fails = [&](const Inst& inst) {
    return meaningOf(inst).operation.kind == Operation::Kind::Fail;
  };
  return llvm::any_of(block.insts, fails);
}

void resolveFailures(Lowering& lowering) {
  dropHostWork(lowering.module);
  for (const ir::FunctionId id : lowering.module.functions.ids()) FailureResolver(lowering, id).run();
}

} // namespace hasten::gpu
