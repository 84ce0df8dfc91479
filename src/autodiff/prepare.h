// What is done to a program before it is differentiated.
#pragma once

#include "ir/ir.h"

namespace hasten::autodiff {

/// Makes each exception leave the function at once, even one that it would catch. Afterwards a block either
/// can reach a return or is a dead end, and every side edge leads to a dead end.
void dropErrorPaths(ir::Function& function);

/// A callee's parameters go on the tape at each call, where its caller's loop may never change them.
/// Needs: callees before their callers.
void inlineSmallCalls(ir::Module& module);

/// Within each block, does once what is written twice, such as `u[i]`. Each load costs a word of the tape.
void mergeRepeatedWork(ir::Module& module);

} // namespace hasten::autodiff
