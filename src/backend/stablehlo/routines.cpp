// Finds one of NumPy's functions by its name, and binds its arguments.

#include "backend/stablehlo/arrays.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::stablehlo {
namespace {

std::vector<Item> bound(const Routine& routine, const std::string& name, llvm::ArrayRef<Item> arguments,
                        llvm::ArrayRef<Item> keywords) {
  llvm::ArrayRef<Item> positional = arguments.drop_back(keywords.size());
  const llvm::ArrayRef<Item> named = arguments.take_back(keywords.size());
  std::vector<Item> values;
  std::vector<std::string> spelled;
  size_t taken = 0;
  bool fits = true, isKeywordOnly = false;
  for (llvm::StringRef parameter : llvm::split(routine.parameters, ' ')) {
    const bool isOptional = parameter.consume_back("?"), takesRest = parameter.consume_back("+");
    spelled.push_back(parameter.str());
    isKeywordOnly |= parameter == "*";
    if (parameter == "*") continue;
    const auto* keyword = std::ranges::find(keywords, parameter.str(), &Item::text);
    if (!positional.empty() && !isKeywordOnly) {
      const bool takesSeveral = takesRest && positional.size() > 1;
      values.push_back(takesSeveral ? Item{.kind = Item::Kind::Tuple, .items = positional.vec()}
                                    : positional[0]);
      positional = positional.drop_front(takesSeveral ? positional.size() : 1);
    } else if (keyword != keywords.end()) {
      values.push_back(named[keyword - keywords.begin()]);
      ++taken;
    } else {
      values.push_back({Item::Kind::None});
      fits &= isOptional;
      continue;
    }
    // There None means to flatten, and is not the default.
    if (name == "concatenate" && values.back().is(Item::Kind::None))
      throw Refusal("`concatenate` with `axis=None` is not translated for XLA");
  }
  if (!fits || !positional.empty() || taken != keywords.size())
    throw Refusal("for XLA, the parameters of `" + name + "` are (" + llvm::join(spelled, ", ") + ")");
  return values;
}

} // namespace

Item callRoutine(State& state, const std::string& name, llvm::ArrayRef<Item> arguments,
                 llvm::ArrayRef<Item> keywords) {
  for (const llvm::ArrayRef<Routine> table :
       {creationRoutines(), elementwiseRoutines(), reductionRoutines(), shapingRoutines()})
    for (const Routine& routine : table)
      if (llvm::is_contained(llvm::split(routine.names, ' '), name))
        return routine.run({state, name, bound(routine, name, arguments, keywords)});
  if (!keywords.empty()) throw Refusal("for XLA, `" + name + "` does not take `" + keywords[0].text + "`");
  if (std::optional<Item> result = callUfunc(state, name, arguments)) return std::move(*result);
  throw Refusal("`" + name + "` is not translated for XLA");
}

} // namespace hasten::stablehlo
