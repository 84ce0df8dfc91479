// All that Hasten knows of each machine that it compiles for. docs/targets.md says how to add one.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hasten {

/// How the C ABI passes and returns an integer that is narrower than a register.
enum class Widening : uint8_t {
  None,       ///< The upper bits are anything.
  To32Bits,   ///< A bool, a byte or a short is extended by its sign.
  ToRegister, ///< So is a 32-bit integer, always as if it were signed.
};

struct TargetInfo {
  /// As GNU's tools and Debian's directories spell it.
  std::string_view triple;
  /// Other names that `--target` takes, besides `llvmTriple` and `machine`.
  std::array<std::string_view, 2> spellings;
  /// What `uname -m` says there.
  std::string_view machine;

  std::string_view llvmTriple;
  /// The baseline, which every such machine has.
  std::string_view cpu;
  std::string_view features;
  std::string_view abi;
  Widening widening;

  uint16_t elfMachine;
  std::string_view dynamicLinker;
  /// Where Debian's `package` puts the start files and the C library, on another machine.
  std::string_view sysroot;
  std::string_view package;
  /// It runs the target's programs here, given `-L` and the sysroot.
  std::string_view emulator;

  bool isHost() const;
};

std::span<const TargetInfo> knownTargets();
/// This machine. On one that is not among the known, it has only what compiling for itself takes.
const TargetInfo& hostTarget();
/// The host for an empty name, and null for one that is not known.
const TargetInfo* findTarget(std::string_view name);

/// The paths of what a program for another machine is linked with.
struct SystemFiles {
  /// Only for an executable.
  std::string start;
  std::string prologue;
  /// In the order of linking.
  std::vector<std::string> libraries;
  std::string epilogue;
};

/// Looks under HASTEN_SYSROOT if that is set. Otherwise it asks the target's gcc, and then looks where Debian
/// keeps them. Throws Refusal, naming what to install.
SystemFiles findSystemFiles(const TargetInfo& target);

} // namespace hasten
