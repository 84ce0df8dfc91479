// The passes from specialized IR to device IR, in the order that they run.
#pragma once

#include "backend/gpu/kernel.h"
#include "ir/cfg.h"

namespace hasten::gpu {

/// What an extern is while a kernel is lowered. Only a Device one is left at the end.
struct Meaning {
  enum class Sort : uint8_t {
    Foreign, ///< A function of the runtime.
    Device,
    Argument, ///< (argument, word), both constants.
    Shared,   ///< (count) -> address. So are the next two.
    Scratch,
    Local,
    SameAddress,
  };
  Sort sort = Sort::Foreign;
  Operation operation;
};

struct Lowering {
  explicit Lowering(KernelSource from);

  KernelSource source;
  Kernel kernel;
  ir::Module& module = kernel.module;
  Table<ir::ExternId, Meaning> meanings;
  /// Those that the entry reaches, with callees first.
  std::vector<ir::FunctionId> functions;

  /// Foreign for an instruction that calls no extern.
  Meaning meaningOf(const ir::Inst& inst) const;
  /// The extern for an operation, which is declared now if it is not yet.
  ir::ExternId declare(const Operation& operation, const std::string& name, std::vector<ir::Rep> params,
                       std::optional<ir::Value> result);
  /// Gives the error its file, line and function.
  FailureSite siteAt(ir::FunctionId id, ir::LocationId location, std::string error,
                     std::string message) const;
  /// Adds a block in which a thread fails.
  ir::BlockId addFailure(ir::Function& function, const FailureSite& site);
  bool isFailure(const ir::Block& block) const;
  [[noreturn]] void refuse(ir::FunctionId id, ir::LocationId location, const std::string& cause) const;
};

/// Calls `visit` on each instruction.
template <class FunctionType, class Visit>
void forEachInst(FunctionType& function, Visit visit) {
  for (auto& block : function.blocks)
    for (auto& inst : block.insts) visit(inst);
}

/// For a value whose range is one number.
inline int64_t constantOf(const ir::Function& function, ir::ValueId value) {
  return static_cast<int64_t>(function.rangeOf(value).low);
}

void readOperations(Lowering& lowering);
void resolveFailures(Lowering& lowering);
/// Also finds `functions`.
void requireDeviceCode(Lowering& lowering);
void narrowToWords(Lowering& lowering);
void buildEntry(Lowering& lowering);
void typeAddresses(Lowering& lowering);

} // namespace hasten::gpu
