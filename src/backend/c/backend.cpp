#include "backend/c/backend.h"

#include "support/refusal.h"

namespace hasten::backend {

std::string emitC(const Input&, const COptions&) { throw Refusal("the C backend is not implemented yet"); }
void buildThroughC(const Input& input, const COptions& options, const std::string&) { emitC(input, options); }

} // namespace hasten::backend
