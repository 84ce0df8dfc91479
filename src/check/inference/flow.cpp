#include "check/inference/flow.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

size_t numberOf(const Flow::Entry& entry) { return entry.first->number; }

bool isVariableOf(const Reference& reference, const Scope& host) {
  return !reference.base && &hostOf(*reference.symbol->scope) == &host;
}

} // namespace

const Reference* References::of(const Symbol& symbol) {
  return &variables_.try_emplace(&symbol, Reference{&symbol, nullptr, variables_.size() + paths_.size()})
              .first->second;
}

const Reference* References::of(const Reference& base, std::string step) {
  const Reference path{base.symbol, &base, variables_.size() + paths_.size()};
  return &paths_.try_emplace({&base, std::move(step)}, path).first->second;
}

const Scope& hostOf(const Scope& scope) {
  const Scope* host = &scope;
  while (host->parent && host->kind != Scope::Kind::Function) host = host->parent;
  return *host;
}

const Flow::Entry* Flow::find(const Reference* reference) const {
  if (!reference) return nullptr;
  const auto found = std::ranges::lower_bound(entries, reference->number, {}, numberOf);
  return found != entries.end() && found->first == reference ? &*found : nullptr;
}

void Flow::narrow(const Reference* reference, TypeRef type) {
  const auto found = std::ranges::lower_bound(entries, reference->number, {}, numberOf);
  if (found != entries.end() && found->first == reference)
    found->second = type;
  else
    entries.emplace(found, reference, type);
}

void Flow::forget(const Reference* reference) {
  // A path is numbered after its base.
  const auto first = std::ranges::lower_bound(entries, reference->number, {}, numberOf);
  const auto isFromIt = [&](const Entry& entry) {
    const Reference* step = entry.first;
    while (step && step != reference) step = step->base;
    return step != nullptr;
  };
  entries.erase(std::remove_if(first, entries.end(), isFromIt), entries.end());
}

void Flow::adopt(const Flow& other, const Scope& host) {
  for (const auto& [reference, type] : other.entries)
    if (!find(reference) && isVariableOf(*reference, host)) narrow(reference, type);
}

void Flow::merge(const Flow& other, const Scope& host, TypeStore& store) {
  if (state < other.state) {
    if (other.state == State::Impossible) adopt(other, host);
    return;
  }
  if (state > other.state) {
    const Flow weaker = std::exchange(*this, other);
    if (weaker.state == State::Impossible) adopt(weaker, host);
    return;
  }
  if (entries == other.entries) return;
  std::vector<Entry> merged;
  for (const auto& [reference, type] : entries) {
    const Entry* theirs = other.find(reference);
    if (!theirs) {
      if (isVariableOf(*reference, host)) merged.emplace_back(reference, type);
    } else if (type == theirs->second) {
      merged.emplace_back(reference, type);
    } else if (!type || !theirs->second) {
      merged.emplace_back(reference, store.unknown);
    } else if (type->is(TypeKind::Any) || theirs->second->is(TypeKind::Any)) {
      merged.emplace_back(reference, type->is(TypeKind::Any) ? type : theirs->second);
    } else {
      // A variable that is reused for another type is usually read under the same condition again.
      TypeRef both = store.unite({type, theirs->second});
      const bool isReused = !reference->base && !reference->symbol->declared &&
                            reference->symbol->declarations.size() > 1 && both->is(TypeKind::Union) &&
                            both->arguments.size() > 1U + hasNone(both);
      merged.emplace_back(reference, isReused ? store.loosen(both) : both);
    }
  }
  entries = std::move(merged);
  adopt(other, host);
}

} // namespace hasten::check::inference
