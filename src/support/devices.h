// The machines that run a program with no operating system. docs/kernel-targets.md describes them.
#pragma once

#include "support/target_info.h"

namespace hasten {

struct Device {
  /// As in "rv32g", or "host".
  std::string_view name;
  const TargetInfo& machine;
  unsigned pointerSize;
};

std::span<const Device> knownDevices();
/// Null for a name that is not known.
const Device* findDevice(std::string_view name);

} // namespace hasten
