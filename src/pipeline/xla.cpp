#include "pipeline/functions.h"
#include "support/refusal.h"

namespace hasten {

FunctionOutput compileForXla(std::vector<extract::Extracted>, const FunctionRequest& request, Phases&) {
  throw Refusal("a function cannot be compiled to `" + request.product + "`");
}

} // namespace hasten
