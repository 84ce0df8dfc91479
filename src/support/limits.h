// The limits that docs/correctness.md states. Each counts work and not time, so builds are repeatable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace hasten::limits {

/// Statements and expressions inside one another. Both walks recurse on the C++ stack.
constexpr int kDeepestInFunction = 500;
constexpr int kDeepestInFile = 1500;
/// The values and blocks of a function's generic IR. Nested `finally` clauses multiply them.
constexpr size_t kLargestLowered = 100'000;
/// The same for one instance's typed IR, with the prelude inlined.
constexpr size_t kLargestInstance = 150'000;
/// LLVM's optimizer takes far more than linear time, so a larger instance is compiled cheaply.
constexpr size_t kLargestOptimized = 20'000;
/// Past this count a function's last instance takes every new call, as unions.
constexpr size_t kMostInstances = 24;
/// A larger tuple, or iterator or `partial` that wraps others, is better off as an object than in registers.
constexpr unsigned kDeepestTuple = 4;
constexpr size_t kWidestTuple = 32;
constexpr unsigned kDeepestRecord = 12;
constexpr size_t kWidestRecord = 256;
/// Frames of the prelude inside one another. It recurses only over the structure of types.
constexpr unsigned kDeepestPrelude = 200;
/// The instructions interpreted for one function, in all passes over all its instances.
constexpr uint64_t kMostSteps = 10'000'000;
/// Each function past a limit can hide the next, and cost one more analysis of the whole program.
constexpr int kMostRetries = 8;

// The causes that remarks give.
inline std::string nesting(int limit) { return "it nests more than " + std::to_string(limit) + " deep"; }
inline std::string size(size_t limit) { return "it needs over " + std::to_string(limit) + " instructions"; }
inline std::string typeDepth() { return "its containers or iterators are nested too deeply"; }
inline std::string retries() {
  return "over " + std::to_string(kMostRetries) + " functions, such as this one, are too large to compile";
}
inline std::string steps() {
  return "inferring its types takes over " + std::to_string(kMostSteps) + " steps";
}

} // namespace hasten::limits
