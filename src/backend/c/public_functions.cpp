#include "backend/c/source_unit.h"

namespace hasten::backend::c {

std::string publicFunctions(SourceUnit& unit) {
  if (unit.isHosted()) {
    std::string text;
    for (const std::string& name : unit.input.extensionInits)
      text += "HASTEN_EXTERN PyObject* " + name + "(void) { return " +
              unit.import("hasten_init_extension", "void*", {}) + "(); }\n";
    return text;
  }
  return "int main(int count, char** words) { return hasten_main(count, words); }\n";
}

} // namespace hasten::backend::c
