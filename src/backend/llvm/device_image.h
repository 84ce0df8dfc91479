// Programs for a device, on the runtime's bare host. runtime/device.h says what they import and export.
#pragma once

#include "backend/common/input.h"
#include "support/build_services.h"
#include "support/devices.h"

#include <set>

namespace hasten::backend {

struct DeviceOptions {
  const Device* device = nullptr;
  int optLevel = 2;
  /// That of the bare host.
  std::string runtimeDirectory;
  /// How many bytes `hasten_device_data` has room for.
  size_t dataCapacity = 0;
  /// An object file for a C program to link, and not a shared object.
  bool isRelocatable = false;
};

/// The ELF file. The input is what an executable's would be.
std::string buildForDevice(const Input& input, const DeviceOptions& options, const BuildServices& services);
/// The program's optimized LLVM IR, with the device's own pointers.
std::string emitLlvmIrForDevice(const Input& input, const DeviceOptions& options);
/// Those that the bare host defines.
std::set<std::string, std::less<>> symbolsOfBareHost(const std::string& runtimeDirectory);

/// Writes `hasten_device_data` in what buildForDevice gave.
void fillDeviceData(std::string& image, std::string_view data);

struct SourceLine {
  std::string file;
  std::string function;
  unsigned line = 0;
};

/// The user's lines at an offset from the image's base, innermost first. Throws Refusal unless it is ELF.
std::vector<SourceLine> symbolize(std::string_view image, uint64_t offset);

} // namespace hasten::backend
