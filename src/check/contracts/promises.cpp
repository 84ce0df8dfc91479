// Holds functions to `pure`, and their parameters to `Borrowed` and `Mut`.
#include "check/contracts/effects.h"

namespace hasten::check::contracts {
namespace {

/// Longer chains show their ends.
constexpr size_t kLongestChain = 6;

std::string describeVariable(const Symbol& symbol, const Function& function) {
  const Declaration::Kind kind = symbol.declarations.front().kind;
  const char* role = symbol.scope == function.scope              ? "the argument "
                     : kind == Declaration::Kind::Class          ? "the class "
                     : kind == Declaration::Kind::Import         ? "the module "
                     : symbol.scope->kind == Scope::Kind::Module ? "the global "
                                                                 : "the outer variable ";
  return role + inQuotes(symbol.name);
}

/// As in "calls `g`, which calls `h`, which ".
std::string callsLeadingTo(const Effect& effect) {
  const std::vector<Step>& chain = effect.chain;
  const auto nameAt = [&](size_t i) { return inQuotes(displayName(*chain[i].function)); };
  if (chain.size() > kLongestChain)
    return "calls " + nameAt(1) + ", which leads through " + std::to_string(chain.size() - 3) +
           " more functions to " + nameAt(chain.size() - 1) + ", which ";
  std::string text;
  for (size_t i = 1; i < chain.size(); ++i) text += "calls " + nameAt(i) + ", which ";
  return text;
}

void noteChain(Diagnostic& diagnostic, const Effect& effect, const std::string& lastAction) {
  const std::vector<Step>& chain = effect.chain;
  for (size_t i = chain.size() > kLongestChain ? chain.size() - 1 : 1; i < chain.size(); ++i) {
    const std::string action =
        i + 1 < chain.size() ? "calls " + inQuotes(displayName(*chain[i + 1].function)) : lastAction;
    diagnostic.notes.push_back({chain[i].function->scope->module->path, chain[i].span,
                                inQuotes(displayName(*chain[i].function)) + " " + action + " here"});
  }
}

struct Impurity {
  std::string action, inNote, help;
};

std::optional<Impurity> impurityOf(const Effect& effect, const Function& function) {
  const Symbol* variable = effect.root.symbol;
  switch (effect.kind) {
  case Effect::Kind::Outside:
    return Impurity{effect.action, "does that", "let the caller do that, or remove `pure`"};
  case Effect::Kind::Unknown:
    return Impurity{"calls " + effect.action + ", whose effects are not known", "calls " + effect.action,
                    "give the value a type if it has none, or else let the caller make the call"};
  case Effect::Kind::Rebinds:
    return Impurity{"assigns " + describeVariable(*variable, function), "assigns it",
                    "return the new value instead, or remove `pure`"};
  case Effect::Kind::Changes:
    // An instance that is being made is the caller's own allocation.
    if (isAmong(function.name, "__init__ __post_init__") && function.owner &&
        variable->scope == function.scope &&
        variable->declarations.front().node == syntax::parametersOf(function.node)[0])
      break;
    return Impurity{(effect.root.depth > 0 ? "changes part of " : "changes ") +
                        describeVariable(*variable, function),
                    "changes it", "work on a copy and return that, or remove `pure`"};
  case Effect::Kind::Keeps:
  case Effect::Kind::Returns:
  case Effect::Kind::Lends:
  case Effect::Kind::Gives: break;
  }
  return std::nullopt;
}

class PromiseChecker {
public:
  explicit PromiseChecker(Outline& outline) : outline_(outline), effects_(outline.workspace) {}

  void check(const Function& function) {
    if (isPure(function))
      for (const Effect& effect : effects_.of(function).effects) checkPurity(function, effect);
    for (const Node parameter : syntax::parametersOf(function.node)) {
      const TypeRef type = declaredTypeOf(outline_.workspace, function, parameter);
      const Marker* ownership = type ? markerOf(type, "Ownership") : nullptr;
      if (!ownership || ownership->arguments.empty() || ownership->arguments[0] == "Owned") continue;
      for (const Effect& effect : effects_.of(function).effects)
        if (effect.root.symbol == variableOf(function, parameter))
          checkBorrow(function, parameter, ownership->arguments[0], effect);
    }
  }

private:
  bool isPure(const Function& function) const {
    const auto isMarked = [&](Node definition) {
      return static_cast<bool>(
          decoratorNamed(outline_.workspace, outline_.module, definition, "hasten.pure"));
    };
    return function.scope->module == &outline_.module &&
           (isMarked(function.node) || (function.owner && isMarked(function.owner->node)));
  }

  void checkPurity(const Function& function, const Effect& effect) {
    // A pure callee in this file has the error, and once is enough.
    for (size_t i = 1; i < effect.chain.size(); ++i)
      if (isPure(*effect.chain[i].function)) return;
    const std::optional<Impurity> impurity = impurityOf(effect, function);
    if (!impurity) return;
    const std::string message = inQuotes(displayName(function)) + " is marked `pure`, but " +
                                callsLeadingTo(effect) + impurity->action;
    const Code code = effect.kind == Effect::Kind::Unknown ? Code::UnprovenPurity : Code::Impure;
    noteChain(outline_.report(code, effect.chain.front().span, message, impurity->help), effect,
              impurity->inNote);
  }

  void checkBorrow(const Function& function, Node parameter, const std::string& mode, const Effect& effect) {
    for (size_t i = 1; i < effect.chain.size(); ++i)
      if (effect.chain[i].function == &function) return;
    const std::string name = inQuotes(parameter.name("arg"));
    const auto report = [&](Code code, const std::string& action, std::string help) {
      // One call can both lend a value and change it.
      const Span span = effect.chain.front().span;
      if (!reported_.emplace(code, span, parameter).second) return;
      const std::string message = name + " is " + inQuotes(mode) + ", but " +
                                  inQuotes(displayName(function)) + " " + callsLeadingTo(effect) + action;
      Diagnostic& diagnostic = outline_.report(code, span, message, std::move(help));
      noteChain(diagnostic, effect, "does that");
      diagnostic.notes.push_back(
          {outline_.module.path, parameter["annotation"].span(), name + " is declared here"});
    };
    const std::string orOwn = " a copy, or declare " + name + " `Owned`";
    const std::string orMut = "work on a copy, or declare " + name + " `Mut`";
    if (effect.kind == Effect::Kind::Returns) {
      report(Code::BorrowReturned, effect.action + " it", "give" + orOwn);
    } else if (effect.kind == Effect::Kind::Keeps) {
      report(Code::BorrowStored, "stores it in " + effect.action, "store" + orOwn);
    } else if (effect.kind == Effect::Kind::Gives) {
      report(Code::BorrowStored, "passes it as " + effect.action + ", which is `Owned`", "pass" + orOwn);
    } else if (effect.kind == Effect::Kind::Changes && mode == "Borrowed") {
      report(Code::BorrowWritten, effect.root.depth > 0 ? "changes part of it" : "changes it", orMut);
    } else if (effect.kind == Effect::Kind::Lends && mode == "Borrowed") {
      report(Code::BorrowWritten, "passes it as " + effect.action + ", which is `Mut`", orMut);
    }
  }

  Outline& outline_;
  Effects effects_;
  std::set<std::tuple<Code, Span, Node>> reported_;
};

} // namespace

void checkEffects(Outline& outline) {
  PromiseChecker checker(outline);
  for (const Site& site : outline.sites)
    if (site.node.is(Kind::FunctionDef, Kind::AsyncFunctionDef))
      checker.check(*outline.module.openedBy(site.node)->function);
}

} // namespace hasten::check::contracts

namespace hasten::check {

std::vector<FunctionEffects> effectsOf(Workspace& workspace, const Module& module) {
  contracts::Effects effects(workspace);
  std::vector<FunctionEffects> result;
  for (const Function& function : module.functions) {
    std::vector<std::string>& texts = result.emplace_back(FunctionEffects{&function}).effects;
    std::set<std::string> actions;
    for (const contracts::Effect& effect : effects.of(function).effects)
      if (const auto impurity = contracts::impurityOf(effect, function);
          impurity && actions.insert(impurity->action).second)
        texts.push_back(contracts::callsLeadingTo(effect) + impurity->action + ", on line " +
                        std::to_string(effect.chain.front().span.line));
  }
  return result;
}

} // namespace hasten::check
