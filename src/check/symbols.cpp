#include "check/symbols.h"

#include <algorithm>

namespace hasten::check {
namespace {

bool spanCovers(Span span, int line, int column) {
  const std::pair place(line, column);
  return std::pair(span.line, span.column) <= place && place <= std::pair(span.endLine, span.endColumn);
}

/// Where `name` first stands as a word in the file, from the start of `within`.
Span findWord(const std::string& text, Span within, const std::string& name) {
  size_t start = 0;
  for (int line = 1; line < within.line && start != std::string::npos; ++line)
    if ((start = text.find('\n', start)) != std::string::npos) ++start;
  if (start == std::string::npos) return within;
  const auto isPart = [&](size_t at) {
    return at < text.size() && (std::isalnum(uint8_t(text[at])) || text[at] == '_');
  };
  const size_t end = text.find('\n', start);
  for (size_t at = start + within.column; (at = text.find(name, at)) < end; ++at) {
    if ((at > 0 && isPart(at - 1)) || isPart(at + name.size())) continue;
    const int column = static_cast<int>(at - start);
    return {within.line, column, within.line, column + static_cast<int>(name.size())};
  }
  return within;
}

} // namespace

bool Type::isOf(std::string_view fullName) const { return cls && cls->fullName == fullName; }

const Marker* Type::marker(std::string_view name) const {
  const auto found = std::ranges::find(markers, name, &Marker::name);
  return found == markers.end() ? nullptr : &*found;
}

const Module& Symbol::module() const { return *scope->module; }

std::string Symbol::fullName() const {
  std::string path = name;
  for (const Scope* outer = scope; outer; outer = outer->parent) {
    if (outer->cls) path = outer->cls->name + "." + path;
    if (outer->function) path = outer->function->name + "." + path;
  }
  return module().name + "." + path;
}

Span Symbol::nameSpan(size_t declaration) const {
  const Declaration& place = declarations[declaration];
  const Span whole = place.node.span();
  const int length = static_cast<int>(name.size());
  const bool isRenamed =
      (place.kind == Declaration::Kind::Import || place.kind == Declaration::Kind::ImportFrom) &&
      !place.node.name("asname").empty();
  if (isRenamed || place.node.is(syntax::Kind::Attribute, syntax::Kind::MatchAs))
    return {whole.endLine, std::max(0, whole.endColumn - length), whole.endLine, whole.endColumn};
  return place.node.is(syntax::Kind::Name) ? whole : findWord(module().text, whole, name);
}

const Symbol* Scope::find(std::string_view name) const {
  const auto found = symbols.find(name);
  return found == symbols.end() ? nullptr : &found->second;
}

bool Class::derivesFrom(const Class& other) const {
  return this == &other || std::ranges::any_of(ancestors, [&](TypeRef each) { return each->cls == &other; });
}

bool Class::derivesFrom(std::string_view otherFullName) const {
  return std::ranges::any_of(ancestors, [&](TypeRef each) { return each->isOf(otherFullName); });
}

const Scope* Module::openedBy(Node node) const {
  const auto found = opened.find(node);
  return found == opened.end() ? nullptr : found->second;
}

const Scope& Module::scopeAt(int line, int column) const {
  const Scope* innermost = &scope();
  for (const Scope& each : scopes)
    if (each.parent && spanCovers(each.node.span(), line, column)) innermost = &each;
  return *innermost;
}

} // namespace hasten::check
