// Finds the numeric lists that could be `array.array`s without the program being able to tell.
#pragma once

#include "rewrite/inference.h"

namespace hasten::rewrite {

struct BufferPlan {
  struct Place {
    const Module* module;
    Node node;
    bool holdsFloats;
  };
  /// The `arg`s that become `Buffer[T]`, and the expressions that make the lists for them.
  std::vector<Place> parameters, values;
};

BufferPlan planBuffers(const Program& program, const Inference& inference, const AnnotationReaders& readers);

} // namespace hasten::rewrite
