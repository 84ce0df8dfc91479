// Writes the functions of one GPU kernel. Control flow and numbers are the C backend's.
#pragma once

#include "backend/c/device_pointers.h"
#include "backend/c/function_writer.h"
#include "backend/c/gpu_source.h"

namespace hasten::backend::c {

/// What the functions of one kernel share.
struct DeviceUnit {
  DeviceUnit(const gpu::Kernel& kernel, GpuLanguage language);

  const gpu::Kernel& kernel;
  const GpuLanguage language;
  const Input input;
  const COptions options;
  /// A function that `takesThread` gets the status word in its place.
  SourceUnit source;
  const DevicePointers pointers;
  /// The number in the file of each of the kernel's sites.
  std::vector<size_t> siteNumbers;
  /// For a function that has been written: which of the IR's parameters it has in the source.
  Table<ir::FunctionId, std::vector<bool>> hasParameter;
};

class DeviceFunctionWriter final : private FunctionWriter {
public:
  /// Its callees have to be written first.
  DeviceFunctionWriter(DeviceUnit& device, ir::FunctionId id, const Names& outer);

  std::string resultType() const;
  /// A parameter that is never read is left out, unless `isFixed` says so of its position.
  Body finishBody(llvm::function_ref<bool(size_t)> isFixed);

private:
  using Operation = gpu::Operation;

  std::string typeOfValue(ir::ValueId id) const override;
  void write(const ir::Inst& inst) override;
  bool isEntry() const { return id_ == device_.kernel.entry; }
  std::string typeOfResult(size_t index) const;
  void nameParameters(Routine& routine) const;
  void dropUnreadParameters(Routine& routine, llvm::function_ref<bool(size_t)> isFixed);

  void writeDeviceCall(const ir::Inst& inst);
  /// Absent where the C backend's own expression will do.
  std::optional<Expr> deviceArithmetic(const ir::Inst& inst);
  void writeOperation(const ir::Inst& inst, const Operation& operation);
  void writeAllocation(const ir::Inst& inst, const Operation& operation);
  void writeAtomic(const ir::Inst& inst, const Operation& operation);
  Expr atomicUpdate(const ir::Inst& inst, const Operation& operation);
  Expr itemOf(const ir::Inst& inst, ir::Element element);
  /// The operand as a value of the element, and a value of the element as the instruction's result.
  Expr asElement(ir::ValueId id, ir::Element element);
  void defineFrom(const ir::Inst& inst, Expr value, const std::string& type);

  DeviceUnit& device_;
  Names names_;
  /// Shared and local arrays come before the routine's own variables, and their names stand for some of
  /// those.
  std::map<uint32_t, std::string> arrayNames_;
  std::map<VariableId, std::string> arrayOfVariable_;
  std::string arrays_, clearing_;
};

/// The headers of CUDA and HIP bring in hundreds of macros, so a name in capitals gets a prefix.
std::string unlikeMacros(const std::string& name);

/// The helpers of the device and of the host, as a table.
std::string deviceTable(GpuLanguage language);

} // namespace hasten::backend::c
