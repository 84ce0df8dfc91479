#include "kernel/trees.h"

#include "syntax/source_file.h"

namespace hasten::kernel {

Object callOn(const std::string& name, const Object& value, const std::vector<std::string>& texts,
              Span span) {
  using syntax::makeNode;
  const Object callee =
      makeNode("Name", {Object::string(builtin(name)), Object::import("_ast")["Load"].call()}, span);
  std::vector<Object> arguments{value};
  for (const std::string& text : texts)
    arguments.push_back(makeNode("Constant", {Object::string(text)}, span));
  return makeNode("Call", {callee, Object::list(arguments), Object::list({})}, span);
}

} // namespace hasten::kernel
