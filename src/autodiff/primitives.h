// The externs of prelude/grad/runtime.py that mean something to this pass.
#pragma once

#include "ir/ir.h"

namespace hasten::autodiff {

enum class Primitive : uint8_t {
  None,
  // Each of these gives its first operand.
  Constant,
  Depend,
  NoDerivative,
  Varied,
  // tellNumpyFloats removes these.
  AsNumpy,
  AsPython,
  IsNumpy,
  // These become other instructions.
  Input,
  Read,
  StandIn,
  Write,
  // These stay calls.
  Number,
  Operand,
  Apply,
  Change,
  Result,
};

Primitive primitiveNamed(std::string_view symbol);
Primitive primitiveOf(const ir::Module& module, const ir::Inst& inst);
inline bool isIdentity(Primitive primitive) {
  return primitive >= Primitive::Constant && primitive <= Primitive::Varied;
}

/// True if the program may assign to the elements of an array.
bool changesArrays(const ir::Module& module);

/// The regions of memory.load and memory.store. In the first, only the floats of an array can change.
enum Region : uint8_t { kDataRegion = 1, kAdjointRegion, kTapeRegion };

/// The words that the export sets before each call.
struct Registers {
  ir::StaticId tape, tapeLimit, input;
};

/// Leaves only calls that the runtime has.
void expandPrimitives(ir::Module& module, const Registers& registers);

} // namespace hasten::autodiff
