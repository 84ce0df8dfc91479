// The passes. Each changes a module's tree in place, and counts what it did.
#pragma once

#include "bytecode/module_facts.h"
#include "bytecode/optimizer.h"

namespace hasten::bytecode {

void foldAndInline(ModuleFacts& facts, int level, Changes& changes);
void hoistInvariants(ModuleFacts& facts, int level, Changes& changes);

} // namespace hasten::bytecode
