#include "pipeline/pipeline.h"

namespace hasten {

CompileResult compile(const CompileRequest& /*request*/) { return {.valid = true}; }

} // namespace hasten
