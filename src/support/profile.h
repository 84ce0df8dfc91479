// What runs of a program have shown. docs/profiles.md describes the file.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace hasten {

struct LineProfile {
  uint64_t count = 0;
  /// Of the processor, and without what compiled callees took.
  double seconds = 0;
};

struct FunctionProfile {
  std::string file;
  int line = 0;
  /// Of its syntax and its lowered code, which do not change with its place or its comments.
  std::string digest;
  uint64_t calls = 0;
  /// By the number of the lowered block that each ends: how often its test was true, and false.
  std::map<uint32_t, std::array<uint64_t, 2>> branches;
  /// By their distance from `line`.
  std::map<int, LineProfile> lines;
  /// For each parameter, how often it had each type.
  std::map<std::string, std::map<std::string, uint64_t>> arguments;
};

struct Profile {
  uint64_t runs = 0;
  /// By names such as "shapes:Circle.area". A name that a module has used before gets "#2" and so on.
  std::map<std::string, FunctionProfile> functions;
};

/// Profiling code names what it counts with one str: the function's name, file, line and digest, then one of
/// these and its details, all with this between.
constexpr char kEventSeparator = '\x1f';
enum class ProfileEvent : char {
  Call = 'c',
  Line = 'l',     ///< The distance.
  Return = 'r',   ///< The same, but the line only goes on after a call.
  Branch = 'b',   ///< The block, and 0 for true or 1 for false.
  Argument = 'a', ///< The parameter, and its type unless that is found at run time.
};

} // namespace hasten
