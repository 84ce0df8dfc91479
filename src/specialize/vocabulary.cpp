// Calls of the vocabulary, and the primitives on forms. prelude/primitives.py documents each of those.

#include "lower/form_text.h"
#include "specialize/interpreter.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::specialize {
namespace {

constexpr std::string_view kPrefix = "hasten.";

} // namespace

// The model of "hasten.Vec[int]" is that of "hasten.Vec", and its first argument is "Vec[int]".
Val Interpreter::callVocabulary(const std::string& name, const Arguments& arguments, Fallback fallback) {
  const auto isPlain = [&](ClassBody cls) { return world_.isPlainClass(cls); };
  if (!name.starts_with(kPrefix) || !std::ranges::all_of(classesInForm(name), isPlain))
    return fallback(Handover::Itself);
  Arguments all = arguments;
  all.values.insert(all.values.begin(), stringVal(name.substr(kPrefix.size())));
  return callModel(std::string(headOfForm(name)), all, fallback);
}

std::optional<Val> Interpreter::callVocabularyPrimitive(const std::string& name, Values arguments) {
  const Val& first = arguments.front();
  const auto partOf = [&](const std::string& text) {
    if (text.starts_with('@')) return classVal(classesInForm(text).front(), true);
    if (!text.starts_with('-') && !llvm::isDigit(text.front())) return stringVal(text);
    if (text.find_first_of(".e") == std::string::npos)
      return constantVal(constants_.intern({.kind = ir::Constant::Kind::Int, .text = text}));
    double number = 0;
    llvm::StringRef(text).getAsDouble(number);
    return constantVal(constants_.intern({ir::Constant::Kind::Float, std::bit_cast<int64_t>(number)}));
  };

  if (name == "head_of") return stringVal(std::string(headOfForm(textOf(first))));
  if (name == "handle_name") return stringVal(flow_[first.type.native(Kind::Handle)].what);
  if (name == "vocabulary_member") return builtinVal(std::string(kPrefix) + textOf(first));
  if (name == "arguments_of") {
    std::vector<Val> parts;
    for (const std::string& text : argumentsOfForm(textOf(first))) parts.push_back(partOf(text));
    return Val::ofItems(parts);
  }
  if (name == "composed_form") {
    std::vector<std::string> parts;
    for (const Val& part : arguments[1].items()) parts.push_back(textOf(part));
    return stringVal(composeForm(textOf(first), parts));
  }
  if (name != "vocabulary_form") return std::nullopt;
  const bool isBuiltin = first.type.is(Kind::Known) && first.type.known.what == Known::What::Builtin;
  const std::string text = isBuiltin ? constants_[ir::ConstantId(first.type.known.id)].text : "";
  return stringVal(text.starts_with(kPrefix) ? text.substr(kPrefix.size()) : "");
}

} // namespace hasten::specialize
