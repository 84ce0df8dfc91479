// What is known of variables, and of their attributes and items, at one point of a function.
#pragma once

#include "check/inference/type_store.h"

namespace hasten::check::inference {

/// A variable, or a path from one such as `self.next` or `row[0]`.
struct Reference {
  const Symbol* symbol;
  /// Null for the variable itself.
  const Reference* base;
  /// References are ordered by it, so that no result depends on addresses.
  size_t number;
};

class References {
public:
  const Reference* of(const Symbol& symbol);
  const Reference* of(const Reference& base, std::string step);

private:
  std::unordered_map<const Symbol*, Reference> variables_;
  std::map<std::pair<const Reference*, std::string>, Reference> paths_;
};

/// The module or function whose statements run those of `scope`.
const Scope& hostOf(const Scope& scope);

struct Flow {
  /// Impossible is where the types say that control never comes, and Ended where the statements do.
  /// Both are still walked, in silence, so that their expressions have types.
  enum class State : uint8_t { Live, Impossible, Ended };
  State state = State::Live;
  /// A variable of the running function that has no entry is unbound on every path. With a null type, it is
  /// bound by a definition or an import, and its symbol has the type.
  using Entry = std::pair<const Reference*, TypeRef>;
  std::vector<Entry> entries;

  static Flow ended() { return {State::Ended, {}}; }
  bool isLive() const { return state == State::Live; }
  void weaken(State to) { state = std::max(state, to); }
  const Entry* find(const Reference* reference) const;
  void narrow(const Reference* reference, TypeRef type);
  /// Drops the reference, and every path from it.
  void forget(const Reference* reference);
  /// Takes the variables of `host` that only `other` binds.
  void adopt(const Flow& other, const Scope& host);
  /// Becomes what holds when control may also come from `other`.
  void merge(const Flow& other, const Scope& host, TypeStore& store);
};

} // namespace hasten::check::inference
