#include "support/devices.h"

#include <algorithm>
#include <elf.h>

namespace hasten {
namespace {

constexpr TargetInfo kRv32g{.triple = "riscv32-unknown-linux",
                            .machine = "riscv32",
                            .llvmTriple = "riscv32-unknown-linux",
                            .cpu = "generic-rv32",
                            .features = "+a,+m,+f,+d",
                            .abi = "ilp32d",
                            .widening = Widening::To32Bits,
                            .elfMachine = EM_RISCV,
                            .emulator = "qemu-riscv32"};

constexpr TargetInfo kRv32ima{.triple = "riscv32-unknown-linux",
                              .machine = "riscv32",
                              .llvmTriple = "riscv32-unknown-linux",
                              .cpu = "generic-rv32",
                              .features = "+a,+m",
                              .abi = "ilp32",
                              .widening = Widening::To32Bits,
                              .elfMachine = EM_RISCV,
                              .emulator = "qemu-riscv32"};

/// LLVM's `long-calls` would put absolute addresses in the code. Calls through the PLT reach as far.
constexpr TargetInfo kCortexA9{.triple = "armv7-unknown-linux-eabihf",
                               .machine = "armv7l",
                               .llvmTriple = "armv7-unknown-linux-eabihf",
                               .cpu = "cortex-a9",
                               .features = "+dsp,+fp16,+neon,+vfp3",
                               .widening = Widening::To32Bits,
                               .elfMachine = EM_ARM,
                               .emulator = "qemu-arm"};

} // namespace

std::span<const Device> knownDevices() {
  static const Device kDevices[] = {{"rv32g", kRv32g, 4},
                                    {"rv32ima", kRv32ima, 4},
                                    {"cortexa9", kCortexA9, 4},
                                    {"host", hostTarget(), sizeof(void*)}};
  return kDevices;
}

const Device* findDevice(std::string_view name) {
  const auto found = std::ranges::find(knownDevices(), name, &Device::name);
  return found == knownDevices().end() ? nullptr : &*found;
}

} // namespace hasten
