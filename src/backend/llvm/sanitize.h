#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace hasten::backend {

/// In a tree configured with HASTEN_SANITIZE, adds AddressSanitizer's checks. It comes after the optimizer,
/// so that it checks the accesses that the optimizer has moved or widened.
void sanitizeIfConfigured(llvm::Module& module);

} // namespace hasten::backend
