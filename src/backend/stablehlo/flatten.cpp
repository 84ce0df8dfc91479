// Inlines every call. XLA has no stack, and each call may have other shapes.

#include "backend/stablehlo/flatten.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::stablehlo {
namespace {

constexpr size_t kMostFlatValues = 500'000;

class Flattener {
public:
  explicit Flattener(const ir::Module& module) : module_(module) {}

  FlatProgram run(ir::FunctionId entry) {
    const ir::BlockId start = flat_.blocks.add({});
    const ir::BlockId exit = inlineCall({.op = ir::Op::CallFunction, .imm = entry.index}, start, {});
    flat_.blocks[exit].insts.push_back({.op = ir::Op::Return});
    Table<ir::BlockId, char> isDoomed(flat_.blocks.size());
    for (bool changed = true; std::exchange(changed, false);)
      for (size_t index = flat_.blocks.size(); index-- > 0;) {
        const ir::BlockId id(index);
        const bool onlyFails = std::ranges::all_of(
            flat_.blocks[id].insts.back().edges, [&](const ir::Edge& edge) { return isDoomed[edge.target]; });
        if (id != exit && onlyFails && !isDoomed[id]) isDoomed[id] = changed = true;
      }
    return {std::move(flat_), exit, std::move(isDoomed)};
  }

private:
  /// An instruction that can fail leads to a `traceback`, and passes the site unless that has only one.
  ir::SiteId siteOf(const ir::Function& function, const ir::Inst& inst,
                    const std::map<ir::ValueId, int64_t>& constants) const {
    if (ir::has(inst.op, ir::Terminator) || inst.edges.empty()) return {};
    const ir::Block& pad = function.blocks[inst.edges[0].target];
    const auto traceback = std::ranges::find(pad.insts, ir::Op::Traceback, &ir::Inst::op);
    if (traceback == pad.insts.end()) return {};
    ir::ValueId number = traceback->operands[0];
    for (const ir::Inst& refinement : pad.insts)
      if (refinement.op == ir::Op::IntRefine && refinement.result() == number)
        number = refinement.operands[0];
    if (!pad.params.empty() && number == pad.params[0]) number = inst.edges[0].arguments[0];
    const auto site = constants.find(number);
    if (site == constants.end()) return {};
    const ir::SiteId id(site->second);
    return module_.sites[id].location.span.line != 0 ? id : ir::SiteId();
  }

  /// Ends `from` with the call, whose values are the flat function's. Gives the block that follows it.
  ir::BlockId inlineCall(const ir::Inst& call, ir::BlockId from, ir::SiteId callSite) {
    const ir::FunctionId id(call.imm);
    const ir::Function& callee = module_.functions[id];
    if (llvm::is_contained(stack_, id))
      throw SiteRefusal{callSite, "XLA cannot run a function that calls itself"};
    if (flat_.values.size() > kMostFlatValues)
      throw SiteRefusal{callSite, "the function is too large for XLA, once its calls are inlined"};
    stack_.push_back(id);
    Table<ir::ValueId, ir::ValueId> values;
    for (const ir::Value& value : callee.values) values.add(flat_.values.add(value));
    for (const auto [parameter, argument] : llvm::zip(callee.params(), call.operands))
      values[parameter] = argument;
    const auto rename = [&](ir::ValueList list) {
      for (ir::ValueId& value : list) value = values[value];
      return list;
    };
    const bool isCold = flat_.blocks[from].cold;
    Table<ir::BlockId, ir::BlockId> blocks;
    std::map<ir::ValueId, int64_t> constants;
    for (const ir::Block& block : callee.blocks) {
      blocks.add(blocks.empty() ? from : flat_.blocks.add({rename(block.params), {}, isCold || block.cold}));
      for (const ir::Inst& inst : block.insts)
        if (inst.op == ir::Op::IntConstant) constants[inst.result()] = inst.imm;
    }
    const ir::BlockId after = flat_.blocks.add({call.results, {}, isCold});

    for (const ir::BlockId original : callee.blocks.ids()) {
      ir::BlockId current = blocks[original];
      for (const ir::Inst& inst : callee.blocks[original].insts) {
        ir::Inst copy{inst.op, rename(inst.results), rename(inst.operands), inst.imm, inst.imm2};
        if (ir::has(inst.op, ir::Terminator))
          for (const ir::Edge& edge : inst.edges)
            copy.edges.push_back({blocks[edge.target], rename(edge.arguments)});
        const ir::SiteId site = siteOf(callee, inst, constants);
        copy.location = ir::LocationId(site.index);
        if (inst.op == ir::Op::CallFunction)
          current = inlineCall(copy, current, site ? site : callSite);
        else if (inst.op == ir::Op::Return)
          flat_.blocks[current].insts.push_back({.op = ir::Op::Jump, .edges = {{after, copy.operands}}});
        else
          flat_.blocks[current].insts.push_back(std::move(copy));
      }
    }
    stack_.pop_back();
    return after;
  }

  const ir::Module& module_;
  ir::Function flat_;
  std::vector<ir::FunctionId> stack_;
};

} // namespace

FlatProgram flatten(const ir::Module& module, ir::FunctionId entry) { return Flattener(module).run(entry); }

} // namespace hasten::stablehlo
