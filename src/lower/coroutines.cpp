// A coroutine is lowered as an ordinary function, and an `await` as an operation that returns when it is
// over. specialize/coroutines.cpp has the hooks.
#include "lower/lowerer.h"

namespace hasten::lower {

ValueId Lowerer::asyncHook(std::string_view name, const ValueList& operands) {
  return emit(Op::Hook, operands, constants_.string("async." + std::string(name)).index);
}

// Nothing may come between a call and the hook that takes its result.
ValueId Lowerer::await(ValueId awaitable, Awaited what) {
  constexpr std::array kHooks = {"await", "await enter", "await exit"};
  return asyncHook(kHooks[static_cast<size_t>(what)], {awaitable});
}

bool isAsyncLoop(Node loop) {
  return loop.is(Kind::For, Kind::AsyncFor) ? loop.is(Kind::AsyncFor) : loop.value("is_async").isTrue();
}

ValueId Lowerer::sourceOf(Node loop) {
  return isAsyncLoop(loop) ? value(loop["iter"]) : iterable(loop["iter"]);
}

ValueId Lowerer::itemsOf(Node loop, ValueId source) {
  return isAsyncLoop(loop) ? asyncHook("iterate", {source}) : source;
}

} // namespace hasten::lower
