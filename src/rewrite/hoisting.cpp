// In either mode, the class and the statements that it passes have no global in common that one of them
// binds. In the safe mode none of them runs any code either, so the only trace is the order of the module's
// dict.
#include "rewrite/hoisting.h"

#include <numeric>

namespace hasten::rewrite {

StatementOrder::StatementOrder(const Module& module, Hoisting hoisting)
    : module_(module), hoisting_(hoisting), order_(module.body().size()) {
  std::iota(order_.begin(), order_.end(), 0);
  if (hoisting == Hoisting::Safe)
    for (const char* reader : {"globals", "vars", "dir", "locals"})
      if (!module.usesOf(module.scopes().module(), reader).empty()) hoisting_ = Hoisting::Off;
}

std::pair<std::set<std::string>, std::set<std::string>> StatementOrder::namesOf(size_t position) const {
  std::set<std::string> read, bound;
  for (Node node : nodesUnder(module_.body()[position])) {
    if (!module_.runsAtImport(node)) continue;
    const bool isGlobal = !module_.scopeOf(node).parent;
    if (node.is(Kind::Name) && (isGlobal || node["ctx"].is(Kind::Load)))
      (node["ctx"].is(Kind::Load) ? read : bound).insert(node.name("id"));
    if (isGlobal && (isDefinition(node) || node.is(Kind::ClassDef))) bound.insert(node.name("name"));
    // The annotations that are about to be written may need whatever it binds.
    if (node.is(Kind::Import, Kind::ImportFrom)) bound.insert("*");
  }
  return {read, bound};
}

bool StatementOrder::isInert(size_t position) const {
  auto isBuiltin = [&](Node node) { return module_.meaningOf(node).starts_with("builtins."); };
  auto isPlainDecorator = [&](Node node) {
    return isOneOf(module_.meaningOf(node),
                   {"builtins.staticmethod", "builtins.classmethod", "builtins.property"});
  };
  return std::ranges::all_of(nodesUnder(module_.body()[position]), [&](Node node) {
    if (!module_.runsAtImport(node)) return true;
    if (isDefinition(node)) return std::ranges::all_of(node.list("decorator_list"), isPlainDecorator);
    // A base of the program's own may have `__init_subclass__`, and lists its subclasses in order.
    if (node.is(Kind::ClassDef))
      return node.list("decorator_list").empty() && node.list("keywords").empty() &&
             std::ranges::all_of(node.list("bases"), isBuiltin);
    // A value in a class may have `__set_name__`.
    if (node.is(Kind::Assign, Kind::AnnAssign))
      return std::ranges::all_of(syntax::targetsOf(node),
                                 [](Node target) { return target.is(Kind::Name); }) &&
             !node["value"].is(Kind::Name);
    if (node.is(Kind::Subscript)) return isBuiltin(node["value"]);
    if (node.is(Kind::BinOp))
      return node["op"].is(Kind::BitOr) && (isBuiltin(node["left"]) || !node["left"].is(Kind::Name));
    if (node.is(Kind::UnaryOp)) return node["operand"].is(Kind::Constant);
    if (node.is(Kind::Dict)) return node.list("keys").empty();
    return node.is(Kind::Expr, Kind::Pass, Kind::Constant, Kind::Name, Kind::Tuple, Kind::List, Kind::Lambda,
                   Kind::BitOr, Kind::USub, Kind::Other);
  });
}

void StatementOrder::hoist(size_t cls, size_t user) {
  const size_t from = rankOf(cls), to = rankOf(user);
  const bool isSafe = hoisting_ == Hoisting::Safe;
  if (hoisting_ == Hoisting::Off || from <= to || (isSafe && !isInert(cls))) return;
  if (module_.body()[user].span().column != 0) return;
  const auto [read, bound] = namesOf(cls);
  auto meets = [](const std::set<std::string>& some, const std::set<std::string>& others) {
    return std::ranges::any_of(some, [&](const std::string& name) { return others.contains(name); });
  };
  for (size_t rank = to; rank < from; ++rank) {
    const auto [otherRead, otherBound] = namesOf(order_[rank]);
    if (meets(read, otherBound) || meets(bound, otherRead) || meets(bound, otherBound) ||
        otherBound.contains("*") || (isSafe && !isInert(order_[rank])))
      return;
  }
  // A new annotation in the class may name what it has passed, and is then quoted.
  std::rotate(order_.begin() + to, order_.begin() + from, order_.begin() + from + 1);
  moved_.insert(cls);
}

Edits StatementOrder::edits() const {
  const Text& text = module_.text();
  const std::string newline = text.newline();
  Edits edits;
  std::string carried;
  for (size_t position : order_) {
    if (!moved_.contains(position) && carried.empty()) continue;
    int first = firstLineOf(module_, position);
    const size_t start = text.startOfLine(first);
    if (!moved_.contains(position)) {
      edits.push_back({{start, start}, std::exchange(carried, {})});
      continue;
    }
    // Indented comments after its last statement are part of the class.
    int last = module_.body()[position].span().endLine;
    for (int line = last + 1; line <= text.lineCount(); ++line) {
      if (text.isBlank(line)) continue;
      if (!text.line(line).starts_with(' ') && !text.line(line).starts_with('\t')) break;
      last = line;
    }
    const size_t end = text.startOfLine(last + 1);
    carried += text.of(Range{start, end});
    if (!carried.ends_with('\n') && !carried.ends_with('\r')) carried += newline;
    carried += newline + newline;
    while (first > 1 && text.isBlank(first - 1)) --first;
    edits.push_back({{text.startOfLine(first), end}, ""});
  }
  return edits;
}

} // namespace hasten::rewrite
