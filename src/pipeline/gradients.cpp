#include "pipeline/functions.h"
#include "support/refusal.h"

namespace hasten {

FunctionOutput compileGradient(std::vector<extract::Extracted>, const FunctionRequest& request, Phases&) {
  throw Refusal("a function cannot be compiled to `" + request.product + "`");
}

} // namespace hasten
