#include "extract/front_end.h"

#include "extract/extractor.h"
#include "support/fault.h"

#include <llvm/ADT/StringRef.h>

namespace hasten::extract {

FunctionFrontEnd::FunctionFrontEnd(const Extracted& function, std::string dialect, Answers answers)
    : function_(function), dialect_(std::move(dialect)), answers_(std::move(answers)) {
  const Span span{.line = function.lines.lastLine() + 1, .endLine = function.lines.lastLine() + 1};
  std::vector<Object> arguments;
  for (size_t index = 0; index + function.captureCount < function.arguments.size(); ++index)
    arguments.push_back(callAt(".argument",
                               {constantAt(Object::integer(static_cast<long long>(index)), span),
                                constantAt(Object::string(function.arguments[index].form), span)},
                               span));
  std::vector<Object> statements = function.statements;
  statements.push_back(syntax::statementAt("0", span));
  statements.back().set("value", callAt(".result", {callAt(function.name, arguments, span)}, span));
  tree_ = Object::import("_ast")["Module"].call({Object::list(statements), Object::list({})});
}

std::string FunctionFrontEnd::builtinNamed(const std::string& global) const {
  if (global == ".refuse") return "dialect.refuse";
  if (global.starts_with('.')) return dialect_ + global;
  if (global.find('.') == std::string::npos) return "";
  // The specializer looks for the dialect's own model of these when they are called.
  return global.starts_with("math.") ? global : dialect_ + "." + global;
}

std::string FunctionFrontEnd::answer(const std::string& question, std::span<const Sketch> subjects) const {
  if (question == "undefined") {
    llvm::StringRef name = subjects[0].text;
    name.consume_front(dialect_ + ".");
    return "`" + name.rtrim('.').str() + "` cannot be compiled here";
  }
  if (question == "unsupported") return subjects[0].text + " needs CPython";
  if (question == "mixed") return "one variable cannot hold values of these different types";
  HASTEN_ASSERT(answers_, "the front end cannot answer " + question);
  return answers_(question, subjects);
}

} // namespace hasten::extract
