#include "support/target_info.h"

#include <algorithm>
#include <elf.h>
#include <llvm/Config/llvm-config.h>

namespace hasten {
namespace {

constexpr TargetInfo kTargets[] = {
    {.triple = "x86_64-linux-gnu",
     .spellings = {"amd64", "x86_64-pc-linux-gnu"},
     .machine = "x86_64",
     .llvmTriple = "x86_64-unknown-linux-gnu",
     .cpu = "x86-64",
     .widening = Widening::To32Bits,
     .elfMachine = EM_X86_64,
     .dynamicLinker = "/lib64/ld-linux-x86-64.so.2",
     .sysroot = "/usr/x86_64-linux-gnu",
     .package = "libc6-dev-amd64-cross",
     .emulator = "qemu-x86_64"},
    {.triple = "aarch64-linux-gnu",
     .spellings = {"arm64", "arm64-linux-gnu"},
     .machine = "aarch64",
     .llvmTriple = "aarch64-unknown-linux-gnu",
     .cpu = "generic",
     .features = "+neon",
     .widening = Widening::None,
     .elfMachine = EM_AARCH64,
     .dynamicLinker = "/lib/ld-linux-aarch64.so.1",
     .sysroot = "/usr/aarch64-linux-gnu",
     .package = "libc6-dev-arm64-cross",
     .emulator = "qemu-aarch64"},
    {.triple = "riscv64-linux-gnu",
     .spellings = {"riscv64gc-unknown-linux-gnu"},
     .machine = "riscv64",
     .llvmTriple = "riscv64-unknown-linux-gnu",
     .cpu = "generic-rv64",
     .features = "+m,+a,+f,+d,+c,+zicsr,+zifencei",
     .abi = "lp64d",
     .widening = Widening::ToRegister,
     .elfMachine = EM_RISCV,
     .dynamicLinker = "/lib/ld-linux-riscv64-lp64d.so.1",
     .sysroot = "/usr/riscv64-linux-gnu",
     .package = "libc6-dev-riscv64-cross",
     .emulator = "qemu-riscv64"},
};

constexpr std::string_view kHostTriple = LLVM_HOST_TRIPLE;
constexpr TargetInfo kOtherHost{.triple = kHostTriple,
                                .machine = kHostTriple.substr(0, kHostTriple.find('-')),
                                .llvmTriple = kHostTriple,
                                .cpu = "generic",
                                .widening = Widening::To32Bits};

} // namespace

bool TargetInfo::isHost() const { return this == &hostTarget(); }

std::span<const TargetInfo> knownTargets() { return kTargets; }

const TargetInfo& hostTarget() {
  const TargetInfo* found = std::ranges::find(kTargets, kOtherHost.machine, &TargetInfo::machine);
  return found == std::end(kTargets) ? kOtherHost : *found;
}

const TargetInfo* findTarget(std::string_view name) {
  if (name.empty() || name == kHostTriple) return &hostTarget();
  for (const TargetInfo& target : kTargets)
    if (name == target.triple || name == target.llvmTriple || name == target.machine ||
        std::ranges::count(target.spellings, name) != 0)
      return &target;
  return nullptr;
}

} // namespace hasten
