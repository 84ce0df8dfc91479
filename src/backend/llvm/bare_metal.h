// What makes a module fit a device, whether it is generated code or the runtime's bare host.
#pragma once

#include "backend/llvm/narrow_pointers.h"
#include "support/devices.h"

#include <memory>

namespace llvm {
class LLVMContext;
class TargetMachine;
} // namespace llvm

namespace hasten::backend {

/// All that a kernel shows to firmware, and what its object file shows besides.
constexpr const char* kKernelEntry = "__modinit__";
constexpr const char* kStandaloneEntry = "run";
constexpr const char* kDeviceData = "hasten_device_data";
constexpr const char* kDeviceDataSection = ".hasten_data";

/// Comes before any pass. It leaves the device's pointers, and no thread-local variable or unwind table.
void fitToDevice(llvm::Module& module, const Device& device, PointerUse use);

/// The whole bare host, optimized for `machine`.
std::unique_ptr<llvm::Module> translateBareHost(const std::string& directory, const Device& device,
                                                llvm::LLVMContext& context, llvm::TargetMachine& machine);

/// Its object code, which is made when Hasten is built.
inline std::string pathOfBareHost(const std::string& directory, const Device& device) {
  return directory + "/" + std::string(device.name) + ".o";
}

} // namespace hasten::backend
