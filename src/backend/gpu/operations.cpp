// Gives each extern that prelude/gpu calls its meaning, its effects and the range of its result. The prelude
// names one as in "fetch_add[int32,relaxed]", with an element, an order or an axis in the brackets.

#include "backend/gpu/lowering.h"
#include "lower/form_text.h"
#include "optimize/edit.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hasten::gpu {
namespace {

using Sort = Meaning::Sort;

/// In the order of Operation::Kind, Meaning::Sort from Argument on, and Operation::Order.
constexpr std::string_view kKindNames[] = {
    "thread_id",        "block_id", "block_dim", "grid_dim",      "lane",     "sync_threads",
    "sync_warp",        "shuffle",  "allocate",  "load",          "store",    "atomic_load",
    "atomic_store",     "exchange", "fetch_add", "fetch_and",     "fetch_or", "fetch_xor",
    "compare_exchange", "fence",    "to_single", "int_to_single", "to_bits",  "from_bits"};
constexpr std::string_view kSortNames[] = {"argument", "shared", "scratch", "local", "same"};
constexpr std::string_view kOrderNames[] = {"relaxed", "acquire", "release", "acq_rel", "seq_cst"};

/// Those that libdevice and HIP have too.
constexpr std::string_view kMathFunctions[] = {
    "acos",      "acosh", "asin",    "asinh", "atan",  "atan2", "atanh",     "cbrt",
    "copysign",  "cos",   "cosh",    "erf",   "erfc",  "exp",   "exp2",      "expm1",
    "fma",       "fmod",  "log",     "log10", "log1p", "log2",  "nextafter", "pow",
    "remainder", "rint",  "scalbln", "sin",   "sinh",  "tan",   "tanh"};

template <class Enum>
std::optional<Enum> enumNamed(llvm::ArrayRef<std::string_view> names, std::string_view name, int first = 0) {
  const auto* found = llvm::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(Enum(first + (found - names.begin())));
}

Meaning meaningOfExtern(const ir::Extern& callee) {
  if (llvm::is_contained(kMathFunctions, callee.symbol)) return {Sort::Device};
  if (callee.symbol == "hasten_round_to_single") return {Sort::Device, {Operation::Kind::ToSingle}};
  if (callee.firmwareSignature.empty()) return {};
  Meaning meaning{
      enumNamed<Sort>(kSortNames, headOfForm(callee.symbol), int(Sort::Argument)).value_or(Sort::Device)};
  Operation& operation = meaning.operation;
  operation.kind =
      enumNamed<Operation::Kind>(kKindNames, headOfForm(callee.symbol)).value_or(Operation::Kind::Allocate);
  for (const std::string& detail : argumentsOfForm(callee.symbol)) {
    operation.element = elementNamed(detail).value_or(operation.element);
    operation.order = enumNamed<Operation::Order>(kOrderNames, detail).value_or(operation.order);
    if (detail.size() == 1) operation.number = detail[0] - 'x';
  }
  return meaning;
}

ir::Range rangeOfResult(const Operation& operation, int warpSize) {
  using enum Operation::Kind;
  switch (operation.kind) {
  case ThreadId: return {0, kMostThreads - 1};
  case BlockDim: return {1, kMostThreads};
  case BlockId: return {0, kMostBlocks[operation.number] - 1};
  case GridDim: return {1, kMostBlocks[operation.number]};
  case Lane: return {0, warpSize - 1};
  default: break;
  }
  const bool givesElement = operation.accessesMemory() || operation.kind == Shuffle;
  return givesElement ? wordsOf(nameOf(operation.element))[0].range : ir::Range::i64();
}

bool isPureOperation(const Operation& operation) {
  using enum Operation::Kind;
  return operation.kind <= Lane || (operation.kind >= ToSingle && operation.kind <= Math);
}

} // namespace

ir::ExternId Lowering::declare(const Operation& operation, const std::string& name,
                               std::vector<ir::Rep> params, std::optional<ir::Value> result) {
  using Effects = ir::Extern::Effects;
  const ir::ExternId id =
      optimize::declare(module, {"hasten_gpu_" + name, std::move(params), result,
                                 isPureOperation(operation) ? Effects::Pure : Effects::Native});
  if (id.index == meanings.size()) meanings.add({Sort::Device, operation});
  return id;
}

void readOperations(Lowering& lowering) {
  using Effects = ir::Extern::Effects;
  for (ir::Extern& callee : lowering.module.externs) {
    const auto [sort, operation] = lowering.meanings.emplace_back(meaningOfExtern(callee));
    if (sort == Sort::Foreign || operation.kind == Operation::Kind::Math) continue;
    if (!std::exchange(callee.firmwareSignature, "").empty()) {
      std::vector<std::string> parts = argumentsOfForm(callee.symbol);
      parts.emplace(parts.begin(), headOfForm(callee.symbol));
      callee.symbol = "hasten_gpu_" + llvm::join(parts, "_");
    }
    // A thread numbers its shared memory by what it has asked for, used or not.
    const bool isPure = sort == Sort::Device ? isPureOperation(operation) : sort != Sort::Shared;
    callee.effects = isPure && sort != Sort::Local ? Effects::Pure : Effects::Native;
    if (sort == Sort::Device && callee.result && callee.result->rep == ir::Rep::I64)
      callee.result->range = rangeOfResult(operation, lowering.kernel.warpSize);
  }
  for (ir::Function& function : lowering.module.functions)
    forEachInst(function, [&](ir::Inst& inst) {
      const Sort sort = lowering.meaningOf(inst).sort;
      if (sort == Sort::Foreign || inst.results.empty() || function.repOf(inst.result()) != ir::Rep::Int)
        return;
      function.values[inst.result()].range =
          sort == Sort::Argument ? lowering.kernel.arguments.at(constantOf(function, inst.operands[0]))
                                       .words.at(constantOf(function, inst.operands[1]))
                                       .range
                                 : lowering.module.externs[ir::ExternId(inst.imm)].result->range;
    });
}

} // namespace hasten::gpu
