#include "lower/form_text.h"

#include <llvm/ADT/StringExtras.h>

#include <charconv>

namespace hasten {
namespace {

constexpr std::string_view kCollections[] = {"Vec",     "Deque",   "Heap",    "MaxHeap", "LinkedList",
                                             "HashMap", "HashSet", "TreeMap", "TreeSet"};
constexpr std::string_view kTypedFunctions[] = {"check", "assume", "input", "scan", "buffer"};

} // namespace

bool isCollection(std::string_view head) { return llvm::is_contained(kCollections, head); }
bool takesElement(std::string_view head) {
  constexpr std::string_view kHeads[] = {"native.alignof",     "native.cast", "native.sizeof",
                                         "native.stack_alloc", "simd.load",   "simd.splat",
                                         "cpu.vector_width"};
  return llvm::is_contained(kHeads, head);
}

bool isTypedFunction(std::string_view head) {
  return llvm::is_contained(kTypedFunctions, head) || takesElement(head);
}

std::vector<std::string> argumentsOfForm(std::string_view form) {
  std::vector<std::string> arguments;
  int depth = 0;
  for (const char letter : form) {
    if (letter == ']') --depth;
    if ((letter == '[' && depth == 0) || (letter == ',' && depth == 1))
      arguments.emplace_back();
    else if (depth > 0)
      arguments.back() += letter;
    if (letter == '[') ++depth;
  }
  return arguments;
}

std::string composeForm(std::string_view head, const std::vector<std::string>& arguments) {
  return std::string(head) + "[" + llvm::join(arguments, ",") + "]";
}

std::vector<SourceFunctionId> classesInForm(std::string_view form) {
  std::vector<SourceFunctionId> classes;
  for (size_t at = form.find('@'); at != std::string_view::npos; at = form.find('@', at + 1)) {
    uint32_t index = 0;
    std::from_chars(form.data() + at + 1, form.data() + form.size(), index);
    classes.emplace_back(index);
  }
  return classes;
}

} // namespace hasten
