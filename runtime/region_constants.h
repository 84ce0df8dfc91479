// How the compiler describes a region to the runtime.
#pragma once

#include <string_view>

namespace hasten::region {

/// A bytes constant that starts with this goes on with `marshal.dumps((evaluator, libraries, names, nodes,
/// outputs, line, column))`, and the loader replaces it with a region object R. `names` has (name, is local)
/// for each leaf. docs/regions.md has the form of `nodes` and `outputs`, and both are None for a receiver.
///
///   +R if -R else original    -R reads the leaves from the frame, and says if the plugin has given a result
///   R(receiver).apply(f)      gives the receiver, or the plugin's stand-in for it
constexpr std::string_view kPrefix{"\0hasten-region:", 15};

constexpr size_t kMostNodes = 200;

enum Field { kEvaluator, kLibraries, kNames, kNodes, kOutputs, kLine, kColumn, kFieldCount };

/// An entry's `run_loop` takes, for a mapped function: the address of the values, that of their kinds, how
/// many there are, whether they are floats or ints, and a list for the results of kind Other.
constexpr int kMappedOperands = 5;

/// What has taken the place of a value.
enum class Mapped : char { Pending, Float, Int, Bool, Other };

} // namespace hasten::region
