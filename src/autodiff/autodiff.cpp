#include "autodiff/autodiff.h"

#include "autodiff/invariant_reads.h"
#include "autodiff/numpy_floats.h"
#include "autodiff/prepare.h"
#include "autodiff/tape.h"
#include "autodiff/waiting.h"
#include "optimize/edit.h"
#include "optimize/passes.h"
#include "runtime/gradients.h"

#include <llvm/ADT/StringRef.h>

namespace hasten::autodiff {
namespace {

using namespace ir;

/// The runtime's functions that reach outside the program have one of these in their names.
constexpr std::string_view kEffects[] = {"stream", "_file", "print", "read_input", "_scan_",
                                         "random", "clock", "sleep", "_limit"};

/// The reference may run after compiled code has given up, and nothing may happen twice.
void requireNoEffects(const Module& module) {
  for (const FunctionId id : module.functions.ids())
    for (const Block& block : module.functions[id].blocks)
      for (const Inst& inst : block.insts) {
        if (inst.op != Op::CallExtern) continue;
        const llvm::StringRef symbol = module.externs[ExternId(inst.imm)].symbol;
        if (symbol != "hasten_digit_limit" &&
            llvm::any_of(kEffects, [&](std::string_view word) { return symbol.contains(word); }))
          throw Obstacle{id, "it has an effect, such as input or output"};
      }
}

void emptyBody(Function& function) {
  function.blocks = {Block{.params = function.params(), .insts = {Inst{}}}};
}

/// What only error paths called, or is now inlined, must neither be compiled nor add to what is varied.
void emptyUncalledFunctions(Module& module, FunctionId entry) {
  std::set<FunctionId> called{entry};
  for (llvm::SmallVector<FunctionId> work{entry}; !work.empty();)
    for (const Block& block : module.functions[work.pop_back_val()].blocks)
      for (const Inst& inst : block.insts)
        if (inst.op == Op::CallFunction && called.emplace(inst.imm).second) work.emplace_back(inst.imm);
  for (const FunctionId id : module.functions.ids()) {
    if (!called.contains(id)) emptyBody(module.functions[id]);
    module.functions[id].hot &= called.contains(id);
  }
}

void prepare(Module& module, FunctionId entry) {
  module.entries.clear();
  module.functions[entry].hot = true;
  optimize::simplify(module);
  llvm::for_each(module.functions, dropErrorPaths);
  optimize::simplify(module);
  inlineSmallCalls(module);
  emptyUncalledFunctions(module, entry);
  tellNumpyFloats(module);
  optimize::simplify(module);
  optimize::dropPolls(module);
  mergeRepeatedWork(module);
  requireNoEffects(module);
}

/// Leaves the forward sweeps alone, since the notes name their values.
void addSimplified(Module& module, std::vector<Function> backwards) {
  const Function empty{.blocks = {Block{.insts = {Inst{}}}}};
  auto forwards =
      std::exchange(module.functions, Table<FunctionId, Function>(module.functions.size(), empty));
  std::ranges::move(backwards, std::back_inserter(module.functions));
  optimize::simplify(module);
  std::ranges::move(forwards, module.functions.begin());
}

/// The host has to know which of its numbers need an adjoint.
void markVariables(const Subject& subject, FunctionId id) {
  Module& module = subject.module;
  for (Block& block : module.functions[id].blocks)
    for (Inst& inst : block.insts) {
      if (primitiveOf(module, inst) != Primitive::Number ||
          !subject.activity.functions[id].isVaried(inst.operands[0]))
        continue;
      Extern variable = module.externs[ExternId(inst.imm)];
      variable.symbol = "hasten_grad_variable";
      inst.imm = optimize::declare(module, variable).index;
    }
}

Function writeExport(const Subject& subject, FunctionId entry) {
  Function function{.name = "gradient", .results = {{Rep::Int, {0, 1}}}, .hot = true};
  const Writer out{subject.module, function, function.blocks.add({})};
  const Writer failed = out.in(out.newBlock(true));
  failed.call("hasten_grad_abandon", {});
  failed.add({.op = Op::Return, .operands = {failed.integer(0)}});

  const ValueId call = out.param(kWord);
  out.call("hasten_grad_begin", {call});
  const auto wordAt = [&](size_t offset) { return out.integer(int64_t(offset / sizeof(int64_t))); };
  const auto set = [&](StaticId word, size_t offset) {
    out.add({.op = Op::StaticInit,
             .operands = {out.load(Element::I64, kDataRegion, call, wordAt(offset), kWord)},
             .imm = word.index});
  };
  set(subject.registers.tape, offsetof(HastenGradCall, tape));
  set(subject.registers.tapeLimit, offsetof(HastenGradCall, tapeLimit));
  set(subject.registers.input, offsetof(HastenGradCall, input));

  const auto run = [&](FunctionId id, ValueList operands) {
    Inst inst{
        .op = Op::CallFunction, .operands = std::move(operands), .imm = id.index, .edges = {{failed.block}}};
    for (const Value& result : subject.module.functions[id].results)
      inst.results.push_back(function.values.add(result));
    out.add(inst);
    return inst.results;
  };
  if (const FunctionId backward = subject.backwardOf[entry]) {
    // Word 0 is the cell of all that is not active.
    const ValueId end = run(entry, {out.integer(1)}).back();
    out.store(Element::I64, kAdjointRegion, call, wordAt(offsetof(HastenGradCall, tapeUsed)), end);
    run(backward, {end});
  } else {
    run(entry, {});
  }
  out.add({.op = Op::Return, .operands = {out.integer(1)}});
  return function;
}

} // namespace

void differentiate(Module& module, FunctionId entry) {
  prepare(module, entry);
  const auto newWord = [&] { return module.statics.add(Storage::I64); };
  Subject subject{module, {newWord(), newWord(), newWord()}};
  for (Function& function : module.functions) subject.shapes.add(shapeForReversal(module, function));
  for (const FunctionId id : module.functions.ids())
    addStandInsForReads(module, module.functions[id], subject.shapes[id]);
  subject.activity = findActivity(module);
  subject.cells = addCells(module, subject.activity);

  std::vector<FunctionId> taped;
  for (const FunctionId id : module.functions.ids()) {
    const bool isTaped = subject.activity.functions[id].isTaped;
    subject.backwardOf.add(isTaped ? FunctionId(module.functions.size() + taped.size()) : FunctionId());
    if (isTaped) taped.push_back(id);
  }
  std::vector<Function> backwards;
  std::vector<std::vector<Note>> notes;
  for (const FunctionId id : taped) {
    Backward backward = writeBackward(subject, id);
    backwards.push_back(std::move(backward.function));
    notes.push_back(std::move(backward.notes));
  }
  addSimplified(module, std::move(backwards));
  for (const auto [id, own] : llvm::zip(taped, notes)) {
    markVariables(subject, id);
    layOutTape(subject, id, own);
  }

  module.exports = {{.symbol = kHastenGradExport,
                     .function = module.functions.add(writeExport(subject, entry)),
                     .params = {{}},
                     .result = CValue()}};
  letOperationsWait(module);
  expandPrimitives(module, subject.registers);
}

} // namespace hasten::autodiff
