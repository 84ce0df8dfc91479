#include "lower/ufuncs.h"

#include "lower/dtype_names.h"
#include "syntax/vocabulary.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::ProjectModule;

std::string_view decoratorName(const ProjectModule& module, const syntax::Scope& function, Node decorator) {
  const std::string name = syntax::importedName(module, *function.parent,
                                                decorator.is(Kind::Call) ? decorator["func"] : decorator);
  const std::string_view member = vocabulary::ufuncDecoratorOf(name);
  return member.empty() ? "" : member == "vectorize" ? "vectorize" : "guvectorize";
}

/// That of a number, or of an array's elements. Empty if the annotation gives none.
std::string dtypeIn(const syntax::Meanings& meanings, const ProjectModule& module, Node annotation,
                    int hops = 0) {
  constexpr int kMostHops = 16;
  if (!annotation || hops == kMostHops) return "";
  if (annotation.is(Kind::Subscript)) {
    const Node inside = annotation["slice"];
    return dtypeIn(meanings, module, inside.is(Kind::Tuple) ? inside.list("elts").at(0) : inside, hops + 1);
  }
  const syntax::Scope& globals = module.file->scopes->module();
  const syntax::Meaning meaning = meanings.of(module, globals, annotation);
  if (meaning.statement.is(Kind::Assign, Kind::AnnAssign))
    return dtypeIn(meanings, *meaning.module, meaning.statement["value"], hops + 1);
  std::string text = syntax::importedName(module, globals, annotation);
  if (text.empty() && annotation.is(Kind::Name)) text = annotation.name("id");
  if (annotation.isString()) text = annotation.name("value");
  llvm::StringRef word = text;
  if (word.contains('['))
    word = word.split('[').second.take_until([](char next) { return next == ',' || next == ']'; });
  const numpy::Dtype* dtype = numpy::dtypeAnnotated(word.substr(word.rfind('.') + 1).trim());
  return dtype != nullptr ? std::string(dtype->name) : "";
}

std::string layoutIn(Node decorator) {
  if (!decorator.is(Kind::Call)) return "";
  syntax::Nodes arguments = decorator.list("args");
  for (const Node keyword : decorator.list("keywords")) arguments.push_back(keyword["value"]);
  for (const Node argument : arguments)
    if (std::string text = argument.isString() ? argument.name("value") : "";
        text.find("->") != std::string::npos)
      return std::erase(text, ' '), text;
  return "";
}

/// How many core dimensions each operand of `(m,k),(k)` has.
void addRanks(llvm::StringRef side, std::vector<int>& ranks) {
  for (const llvm::StringRef operand : llvm::drop_begin(llvm::split(side, '(')))
    ranks.push_back(operand.starts_with(')') ? 0 : 1 + static_cast<int>(operand.split(')').first.count(',')));
}

} // namespace

Node ufuncDecoratorOf(const ProjectModule& module, const syntax::Scope& function) {
  if (!function.node.is(Kind::FunctionDef)) return {};
  for (const Node decorator : function.node.list("decorator_list"))
    if (!decoratorName(module, function, decorator).empty()) return decorator;
  return {};
}

Ufunc describeUfunc(const syntax::Meanings& meanings, const ProjectModule& module,
                    const syntax::Scope& function) {
  const Node decorator = ufuncDecoratorOf(module, function);
  const syntax::Nodes parameters = syntax::parametersOf(function.node);
  const Node arguments = function.node["args"];
  Ufunc ufunc{.returnsOutput = decoratorName(module, function, decorator) == "vectorize",
              .inputCount = parameters.size()};
  if (parameters.empty() || arguments["vararg"] || arguments["kwarg"] ||
      !arguments.list("kwonlyargs").empty())
    return {.problem = "it needs parameters, and only positional ones"};
  if (function.suspends) return {.problem = "it is a generator"};
  if (ufunc.returnsOutput) {
    ufunc.ranks.resize(parameters.size() + 1);
  } else {
    const std::string& layout = ufunc.layout = layoutIn(decorator);
    const std::string operand = R"(\(([a-z][a-z0-9_]*(,[a-z][a-z0-9_]*)*)?\))";
    const std::string side = operand + "(," + operand + ")*";
    if (!llvm::Regex("^" + side + "->" + side + "$").match(layout))
      return {.problem = "its decorator needs a layout such as \"(m,k),(k)->(m)\", as a literal"};
    addRanks(llvm::StringRef(layout).split("->").first, ufunc.ranks);
    ufunc.inputCount = ufunc.ranks.size();
    addRanks(llvm::StringRef(layout).split("->").second, ufunc.ranks);
    if (ufunc.ranks.size() != parameters.size())
      return {.problem = "it needs a parameter for each input and output of " + layout};
  }
  for (size_t i = 0; i < ufunc.ranks.size(); ++i) {
    const bool isResult = i == parameters.size();
    ufunc.dtypes.push_back(
        dtypeIn(meanings, module, isResult ? function.node["returns"] : parameters[i]["annotation"]));
    if (ufunc.dtypes.back().empty())
      return {.problem = (isResult ? "its result" : "`" + parameters[i].name("arg") + "`") +
                         " needs an annotation that names a type of number"};
  }
  return ufunc;
}

} // namespace hasten::lower
