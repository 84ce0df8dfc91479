#pragma once

#include <cstdint>

/// What a test shares with the generated code. It is the HastenThread's `frame`.
struct Exchange {
  __int128 inputs[2] = {};
  __int128 outputs[4] = {};
  double real = 0;
  int64_t outputCount = 0;
  /// Transfers to a general body since the artifact was loaded, as of the last output.
  int64_t exits = 0;
};
