// The road to StableHLO. A form is "none", "bool", "int", "float", "int[5]" or "bool[1]" for one value,
// "scalar[float32]", "array[float32,3,4]" or "tuple[...]". From a file, annotations are turned into those.

#include "backend/stablehlo/backend.h"
#include "lower/dtype_names.h"
#include "lower/form_text.h"
#include "optimize/passes.h"
#include "pipeline/functions.h"
#include "support/refusal.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten {
namespace {

using XlaParameter = stablehlo::Parameter;

int64_t numberInXlaForm(llvm::StringRef text) {
  int64_t number = 0;
  if (text.getAsInteger(10, number))
    throw Refusal("its shape has `" + text.str() + "`, and StableHLO needs a number");
  return number;
}

XlaParameter parameterOfXlaForm(const std::string& form) {
  using Kind = XlaParameter::Kind;
  const std::string head(headOfForm(form));
  const std::vector<std::string> parts = argumentsOfForm(form);
  XlaParameter parameter;
  if (head == "bool" || head == "int" || head == "float") {
    parameter = {Kind::Number, head == "bool" ? head : head + "64"};
    if (!parts.empty()) parameter.constant = numberInXlaForm(parts[0]);
  } else if ((head == "array" || head == "scalar") && !parts.empty()) {
    parameter = {head == "array" ? Kind::Array : Kind::Scalar, parts[0]};
    for (const std::string& extent : llvm::drop_begin(parts))
      if (parameter.shape.emplace_back(numberInXlaForm(extent)) < 0)
        throw Refusal("its shape has a negative extent");
  } else if (head == "tuple") {
    parameter.kind = Kind::Tuple;
    for (const std::string& item : parts) parameter.items.push_back(parameterOfXlaForm(item));
  } else if (head != "none") {
    throw Refusal("there is no form `" + form + "`");
  }
  return parameter;
}

/// What is between the first bracket or parenthesis and the last, split at its own commas.
std::vector<std::string> partsOfAnnotation(llvm::StringRef text) {
  std::vector<std::string> parts;
  int depth = 0;
  for (const char letter : text) {
    const bool opens = letter == '[' || letter == '(';
    if (letter == ']' || letter == ')') --depth;
    if ((opens && depth == 0) || (letter == ',' && depth == 1))
      parts.emplace_back();
    else if (depth > 0)
      parts.back() += letter;
    if (opens) ++depth;
  }
  std::erase(parts, "");
  return parts;
}

std::string dtypeOfAnnotation(llvm::StringRef text) {
  const llvm::StringRef name = text.trim('\'').substr(text.rfind('.') + 1);
  const numpy::Dtype* found = numpy::dtypeAnnotated(name);
  return std::string(found != nullptr ? found->name : std::string_view(name));
}

std::string xlaFormOfAnnotation(llvm::StringRef text) {
  const llvm::StringRef head = headOfForm(text);
  std::vector<std::string> parts = partsOfAnnotation(text);
  if (text == "bool" || text == "int" || text == "float" || text == "None") return text.lower();
  if (head == "tuple" && !parts.empty()) {
    for (std::string& part : parts) part = xlaFormOfAnnotation(part);
    return composeForm("tuple", parts);
  }
  // The vocabulary's widths are promises about Python's own numbers.
  if (parts.empty() && numpy::dtypeNamed(dtypeOfAnnotation(text)) != nullptr) {
    if (text.starts_with("numpy.")) return composeForm("scalar", {dtypeOfAnnotation(text)});
    if (text.starts_with("hasten.")) return text.starts_with("hasten.f") ? "float" : "int";
  }
  std::optional<std::string> dtype, shape;
  if (head == "hasten.Tensor" && parts.size() == 2) dtype = parts[0], shape = parts[1];
  if (head == "typing.Annotated" && !parts.empty()) {
    for (const llvm::StringRef mark : parts) {
      if (mark.starts_with("hasten.Shape(")) shape = mark;
      if (mark.starts_with("hasten.DType(") && !partsOfAnnotation(mark).empty())
        dtype = partsOfAnnotation(mark)[0];
    }
    if (!dtype && !shape) return xlaFormOfAnnotation(parts[0]);
  }
  if (!dtype || !shape)
    throw Refusal("it needs an annotation such as `float` or `Tensor[f32, (3, 4)]`" +
                  (text.empty() ? "" : ", and has `" + text.str() + "`"));
  parts = partsOfAnnotation(*shape);
  parts.insert(parts.begin(), dtypeOfAnnotation(*dtype));
  return composeForm("array", parts);
}

stablehlo::Translation translateForXla(extract::Extracted& function, const FunctionRequest& request,
                                       Phases& phases) {
  const std::string start = function.place.file + ":" + std::to_string(function.place.line) + ": ";
  std::vector<XlaParameter> parameters;
  for (extract::Argument& argument : function.arguments) try {
      if (request.function == nullptr) argument.form = xlaFormOfAnnotation(argument.form);
      parameters.push_back(parameterOfXlaForm(argument.form));
    } catch (const Refusal& refusal) {
      throw Refusal(start + "`" + argument.name + "` of `" + function.name +
                    "` cannot go to XLA: " + refusal.what());
    }
  TypedProgram typed = specializeFunction(function, request, phases);
  ir::Module& module = typed.input.module;
  optimize::keepLowBits(module);
  try {
    stablehlo::Translation translation = stablehlo::translate(module, typed.body, function.name, parameters);
    // A live function is about to raise the error itself.
    if (translation.alwaysFails && request.function == nullptr)
      throw Refusal(start + "`" + function.name + "` always raises, given what its annotations say");
    return translation;
  } catch (const stablehlo::SiteRefusal& refusal) {
    if (!refusal.site) throw Refusal(start + refusal.cause);
    const image::Place& place = typed.places[refusal.site.index];
    throw Refusal(module.constants[ir::ConstantId(place.file)].text + ":" + std::to_string(place.line) +
                  ": " + refusal.cause);
  }
}

} // namespace

FunctionOutput compileForXla(std::vector<extract::Extracted> functions, const FunctionRequest& request,
                             Phases& phases) {
  if (request.product != "stablehlo")
    throw Refusal("a function cannot be compiled to `" + request.product + "`");
  FunctionOutput output;
  for (extract::Extracted& function : functions) {
    const stablehlo::Translation translation = translateForXla(function, request, phases);
    output.content += (output.content.empty() ? "" : "\n// -----\n\n") + translation.text;
    output.facts += (output.facts.empty() ? "[\"" : ", \"") + translation.layout + '"';
  }
  output.facts += ']';
  return output;
}

} // namespace hasten
