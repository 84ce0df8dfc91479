#include "specialize/c_signatures.h"

#include "ir/c_spelling.h"
#include "support/c_names.h"

#include <algorithm>

namespace hasten::specialize {
namespace {

ir::CValue addressOfType(std::string type, std::string name = {}) {
  return {ir::Element::I64, std::move(type), std::move(name)};
}

ir::CValue valueInC(const CType& type) {
  constexpr std::string_view kDtypes[] = {"bool",   "int8",  "uint8",  "int16",   "uint16", "int32",
                                          "uint32", "int64", "uint64", "float32", "float64"};
  if (type.kind == CType::Kind::Text) return addressOfType("const char*");
  if (type.kind == CType::Kind::Array) return addressOfType("__pp_array*");
  const auto element = ir::Element(std::ranges::find(kDtypes, type.dtype) - std::begin(kDtypes));
  if (type.kind == CType::Kind::Number) return {element};
  return addressOfType((type.kind == CType::Kind::ConstPointer ? "const " : "") + ir::spellingInC({element}) +
                       "*");
}

} // namespace

ir::Export signatureInC(const CFunction& function) {
  if (function.role == CFunction::Role::UfuncLoop)
    return {.params = {addressOfType("char**", "args"), addressOfType("const intptr_t*", "dimensions"),
                       addressOfType("const intptr_t*", "steps"), addressOfType("void*", "data")}};
  ir::Export signature;
  const auto add = [&](ir::CValue value, std::string name) {
    if (!isCIdentifier(name) || name.starts_with('_'))
      name = "argument" + std::to_string(signature.params.size() + 1);
    while (isReservedInC(name) || std::ranges::count(signature.params, name, &ir::CValue::name) != 0)
      name += '_';
    value.name = std::move(name);
    signature.params.push_back(std::move(value));
  };
  for (const CParameter& parameter : function.parameters) {
    add(valueInC(parameter.type), parameter.name);
    if (parameter.type.kind == CType::Kind::Buffer) add({ir::Element::I64}, parameter.name + "_length");
  }
  for (const std::string& dimension : function.coreDimensions) add({ir::Element::I64}, dimension);
  if (function.result.kind != CType::Kind::Void) signature.result = valueInC(function.result);
  return signature;
}

} // namespace hasten::specialize
