#include "backend/gpu/forms.h"

#include "lower/dtype_names.h"
#include "lower/form_text.h"
#include "support/refusal.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace hasten::gpu {
namespace {

using ir::Element;
using ir::Range;
using ir::Rep;

/// In the order of ir::Element.
constexpr std::string_view kElementNames[] = {"bool",   "int8",  "uint8",  "int16",   "uint16", "int32",
                                              "uint32", "int64", "uint64", "float32", "float64"};
constexpr unsigned kMostAxes = 8;

Word wordOfNumber(Element element) {
  if (element == Element::Bool || element >= Element::F32) return {.rep = ir::repOfElement(element)};
  const int bits = 8 * static_cast<int>(sizeOf(element));
  const bool isUnsigned = nameOf(element).starts_with('u') && bits < 64;
  return {.range = isUnsigned ? Range::unsignedBits(bits) : Range::signedBits(bits)};
}

/// Nothing unless the form is one of memory.
std::optional<std::vector<Word>> wordsOfMemory(std::string_view head, Element element,
                                               llvm::ArrayRef<std::string> details) {
  const auto take = [&](std::string_view flag) {
    if (details.empty() || details.back() != flag) return false;
    return details = details.drop_back(), true;
  };
  take("const");
  std::vector<Word> words{{.rep = Rep::Native, .element = element}};
  if (head == "array") {
    const bool isStrided = take("strided");
    unsigned rank = 0;
    if (details.size() != 1 || llvm::StringRef(details[0]).getAsInteger(10, rank) || rank > kMostAxes)
      return std::nullopt;
    for (unsigned axis = 0; axis < rank; ++axis)
      words.push_back({.suffix = "_shape" + std::to_string(axis), .range = Range::length()});
    for (unsigned axis = 0; isStrided && axis < rank; ++axis)
      words.push_back({.suffix = "_stride" + std::to_string(axis), .range = Range::signedBits(49)});
    return words;
  }
  words.push_back({.suffix = "_size", .range = Range::length()});
  if (head == "ptr" && take("offset")) words.push_back({.suffix = "_index"});
  const bool isKnown = head == "ptr" || head == "buffer" || head == "view" || head == "bytes";
  return isKnown && details.empty() ? std::optional(words) : std::nullopt;
}

/// As in "float" and "hasten.u8". Empty for anything else.
std::string dtypeOfAnnotation(llvm::StringRef annotation) {
  annotation.consume_front("hasten.") || annotation.consume_front("numpy.");
  const numpy::Dtype* dtype = numpy::dtypeAnnotated(annotation);
  return dtype != nullptr && elementNamed(dtype->name) ? std::string(dtype->name) : "";
}

} // namespace

std::optional<Element> elementNamed(std::string_view dtype) {
  const auto* found = llvm::find(kElementNames, dtype);
  if (found == std::end(kElementNames)) return std::nullopt;
  return static_cast<Element>(found - std::begin(kElementNames));
}

std::string_view nameOf(Element element) { return kElementNames[static_cast<size_t>(element)]; }

unsigned sizeOf(Element element) {
  constexpr unsigned kSizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return kSizes[static_cast<size_t>(element)];
}

std::vector<Word> wordsOf(std::string_view form) {
  const std::string_view head = headOfForm(form);
  const std::vector<std::string> parts = argumentsOfForm(form);
  if (form == "none") return {};
  if (form == "float") return {wordOfNumber(Element::F64)};
  if (const std::optional<Element> element = elementNamed(form); element && *element < Element::F32)
    return {wordOfNumber(*element)};
  if (!parts.empty() && composeForm(head, parts) == form) {
    if (head == "tuple") {
      std::vector<Word> words;
      for (const auto [index, part] : llvm::enumerate(parts))
        for (Word& word : wordsOf(part)) {
          word.suffix = "_" + std::to_string(index) + word.suffix;
          words.push_back(std::move(word));
        }
      return words;
    }
    if (const std::optional<Element> element = elementNamed(parts[0])) {
      if (head == "scalar" && parts.size() == 1) return {wordOfNumber(*element)};
      if (auto words = wordsOfMemory(head, *element, llvm::ArrayRef(parts).drop_front())) return *words;
    }
  }
  throw Refusal("a GPU kernel cannot take a `" + std::string(form) + "`");
}

std::string formOfAnnotation(std::string_view annotation) {
  const std::string_view head = headOfForm(annotation);
  std::vector<std::string> parts = argumentsOfForm(annotation);
  if (annotation == "None") return "none";
  if (parts.empty()) {
    const std::string dtype = dtypeOfAnnotation(annotation);
    if (dtype.empty()) return "";
    return annotation.starts_with("numpy.") ? "scalar[" + dtype + "]"
           : dtype.starts_with('f')         ? "float"
                                            : dtype;
  }
  if (head == "typing.Annotated" || head == "hasten.Mut" || head == "hasten.Borrowed" ||
      head == "hasten.Owned")
    return formOfAnnotation(parts[0]);
  if (head == "tuple") {
    for (std::string& part : parts) part = formOfAnnotation(part);
    return llvm::is_contained(parts, "") ? "" : composeForm("tuple", parts);
  }
  const std::string dtype = dtypeOfAnnotation(parts[0]);
  if (dtype.empty()) return "";
  if (head == "hasten.native.ptr") return "ptr[" + dtype + "]";
  if (head == "hasten.native.const_ptr") return "ptr[" + dtype + ",const]";
  if (head == "hasten.Buffer") return "buffer[" + dtype + "]";
  if (head != "hasten.Tensor" || parts.size() < 2) return "";
  // Each extent in the parentheses is a part of its own.
  const size_t rank = parts.size() - 1 - (parts.back() == ")" || parts.back() == "()" ? 1 : 0);
  return "array[" + dtype + "," + std::to_string(rank) + "]";
}

} // namespace hasten::gpu
