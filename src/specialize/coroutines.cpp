// Native code that awaits keeps its C stack meanwhile, so a coroutine is an ordinary function and awaiting
// one is a call. That needs the call and the `await` side by side. Any other coroutine is CPython's, except
// in a standalone program, where it is a struct of its arguments.
//
// An async generator is an ordinary one that can await. It is native only if an `async for` makes it.

#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

using ir::Op;

const std::string kProgress = "progress";
enum Progress : int8_t { NotAwaited, BeingAwaited, Spent };

bool handlesExceptions(const Body& body) {
  return std::ranges::any_of(body.function.blocks, [](const ir::Block& block) {
    return std::ranges::count(block.insts, Op::EnterHandler, &ir::Inst::op) != 0;
  });
}

std::optional<Awaited> awaitedBy(std::string_view hook) {
  if (hook == "async.await") return Awaited::Expression;
  if (hook == "async.await enter") return Awaited::Enter;
  return hook == "async.await exit" ? std::optional(Awaited::Exit) : std::nullopt;
}

} // namespace

bool Interpreter::runAsyncCall(const ir::Inst& inst, Code call) {
  const ir::Inst& hook = *std::next(&inst);
  if (hook.op != Op::Hook || hook.operands.size() != 1 || hook.operands[0] != inst.result()) return false;
  const std::string name = constants_[ir::ConstantId(hook.imm)].text;
  if (!awaitedBy(name) && name != "async.iterate") return false;
  define(inst, none());
  define(hook, runAsyncHook(hook, call));
  fusedHook_ = &hook;
  return true;
}

Val Interpreter::runAsyncHook(const ir::Inst& hook, Code operand) {
  const std::string name = constants_[ir::ConstantId(hook.imm)].text;
  const auto arrive = [&] { flow_.here.inst = frame_->inst = &hook; };
  if (const std::optional<Awaited> what = awaitedBy(name)) {
    product_.operations.push_back({&hook, step().loopDepth, step().block});
    return awaitCall(operand, *what, arrive);
  }
  if (name == "async.iterate")
    return asyncItems([&] {
      Val source = operand();
      return arrive(), source;
    });
  if (name == "async.context") return asyncContextMethods(operand());
  const bool isGenerator = program_.functions[root_.source].isGenerator;
  return callRuntime("coroutine_exception", {operand(), boolVal(emit_.boolConstant(isGenerator))});
}

std::optional<Val> Interpreter::callAsync(SourceFunctionId function,
                                          llvm::function_ref<std::vector<Val>()> arguments) {
  const AsyncConsumer consumer = consumer_.frameDepth == frameDepth_ ? consumer_ : AsyncConsumer();
  if (program_.functions[function].isGenerator)
    return consumer.iterates || program_.isStandalone ? makeGenerator(function, arguments) : std::nullopt;
  if (consumer.awaits != nullptr) {
    std::vector<Val> values = arguments();
    consumer.awaits->push_back({emit_.suspend(), function, std::move(values)});
    emit_.deadEnd();
  }
  std::optional<Val> coroutine = program_.isStandalone ? makeGenerator(function, arguments) : std::nullopt;
  if (coroutine) storeField(*coroutine, kProgress, intVal(NotAwaited), false);
  return coroutine;
}

Val Interpreter::awaitCall(Code call, Awaited what, llvm::function_ref<void()> atAwait) {
  std::vector<DirectAwait> direct;
  Outcomes given;
  {
    const llvm::SaveAndRestore awaiting(consumer_, {.frameDepth = frameDepth_, .awaits = &direct});
    explore(emit_.suspend(), given, call);
  }
  if (atAwait) atAwait();
  const llvm::SaveAndRestore unawaited(consumer_, {});
  Outcomes outcomes;
  for (DirectAwait& each : direct)
    explore(std::move(each.path), outcomes, [&] {
      if (program_.isStandalone || !handlesExceptions(*world_.bodyOf(each.function)))
        return callFunction(each.function, each.arguments);
      const Val before = callRuntime("closings", {});
      Val result = callFunction(each.function, each.arguments);
      return callRuntime("go_on_closing", before), result;
    });
  for (Outcome& each : given)
    explore(std::move(each.path), outcomes, [&] { return awaitValue(each.value, what); });
  return merge(std::move(outcomes));
}

Val Interpreter::awaitValue(const Val& value, Awaited what) {
  return split(value, [&](const Val& member) {
    if (program_.isStandalone && member.type.is(Kind::Generator)) return runCoroutine(member);
    const bool isModelled = member.type.has({Kind::Record, Kind::Handle});
    if (const std::string key = isModelled ? modelKey(member.type, "__await__") : ""; !key.empty())
      return callHook(key, member);
    noteCallOut();
    return callPrelude(world_.library.function("await_object"), {member, intVal(int(what))});
  });
}

Val Interpreter::runCoroutine(const Val& coroutine) {
  return byClass(coroutine, [&](SourceFunctionId function) {
    const SourceFunction& source = program_.functions[function];
    if (source.isGenerator) refuseWithoutCPython();
    const Val self = refined(coroutine);
    const auto isNot = [&](Progress progress) {
      return binary(Op::Compare, ir::Operator::NotEqual, loadField(self, kProgress), intVal(progress)).part();
    };
    const auto become = [&](Progress progress) { storeField(self, kProgress, intVal(progress), true); };
    require(isNot(BeingAwaited), "RuntimeError", "coroutine is being awaited already");
    require(isNot(Spent), "RuntimeError", "cannot reuse already awaited coroutine");
    become(BeingAwaited);
    std::vector<Val> arguments;
    for (size_t i = 0; i < source.parameters.size() + (world_.hasClosure(function) ? 1 : 0); ++i)
      arguments.push_back(takeField(self, argumentField(function, i)));
    Val result = attempt([&] { return callFunction(function, arguments); },
                         [&]() -> Val { become(Spent), propagate(); });
    return become(Spent), result;
  });
}

bool Interpreter::isAsyncGenerator(const Val& value) {
  return value.type.is(Kind::Generator) &&
         std::ranges::all_of(classesOf(value), [&](SourceFunctionId function) {
           return program_.functions[function].isAsync && program_.functions[function].isGenerator;
         });
}

Val Interpreter::asyncItems(Code source) {
  const auto iterated = [&](Code make) {
    const llvm::SaveAndRestore iterating(consumer_, {.frameDepth = frameDepth_, .iterates = true});
    return make();
  };
  const auto defines = [&](const Val& value, const char* method) {
    return value.type.is(Kind::Struct) && definesMethod(value, method) == true;
  };
  const auto items = [&](const Val& iterator, bool isNative, const char* check) {
    return callHook("async.__items__", isNative || isAsyncGenerator(iterator)
                                           ? iterator
                                           : callPrelude(world_.library.function(check), iterator));
  };
  return split(iterated(source), [&](const Val& member) {
    if (!defines(member, "__aiter__")) return items(member, false, "async_iterator_of");
    return split(iterated([&] { return callClassMethod(member, "__aiter__", {}); }),
                 [&](const Val& iterator) {
                   return items(iterator, defines(iterator, "__anext__"), "checked_async_iterator");
                 });
  });
}

Val Interpreter::asyncContextMethods(const Val& manager) {
  return split(manager, [&](const Val& member) {
    if (member.type.is(Kind::Struct) && definesMethod(member, "__aenter__") == true &&
        definesMethod(member, "__aexit__") == true) {
      const std::optional<Val> enter = boundMethod(member, "__aenter__"),
                               exit = boundMethod(member, "__aexit__");
      if (enter && exit) return Val::ofItems({*enter, *exit});
    }
    return callHook("async.__context__", objectVal(box(member)));
  });
}

void Interpreter::enterTask() {
  if (flow_.read(world_.newTask.value).empty()) return;
  auto [task, program] = emit_.branch(callRuntime("is_new_task", {}).part());
  Outcomes ignored;
  explore(std::move(task), ignored, [&] {
    leavingUncaught([&] { return callHook("standalone.task.__run__", loadStatics(world_.newTask)); });
    return emit_.leave(Op::Return, {emit_.boolConstant(true), emit_.zero(ir::Rep::Object)}), none();
  });
  emit_.resume(std::move(program));
}

std::optional<Val> Interpreter::callAsyncPrimitive(const std::string& name, Values arguments) {
  if (name == "is_awaited")
    return boolVal(
        emit_.boolConstant(consumer_.awaits != nullptr && consumer_.frameDepth + 1 == frameDepth_));
  if (arguments.empty()) return std::nullopt;
  const Val& first = arguments.front();
  const auto caught = [&] { return objectOp(Op::Catch, {}); };
  if (name == "await_value") return awaitValue(first, Awaited::Expression);
  if (name == "await_next") {
    const auto recover = [&] {
      return choose(callRuntime("catch_stop_async_iteration", {}).part(), nothing,
                    [&]() -> Val { propagate(); });
    };
    return split(first, [&](const Val& iterator) {
      if (iterator.type.is(Kind::Generator)) {
        const llvm::SaveAndRestore resuming(consumer_, {.resumes = true});
        return callHook("async.__next__", iterator);
      }
      const auto next = [&] {
        return iterator.type.is(Kind::Struct)
                   ? callClassMethod(iterator, "__anext__", {})
                   : callPrelude(world_.library.function("next_awaitable"), iterator);
      };
      return attempt([&] { return Val::ofItems(awaitCall(next, Awaited::Next)); }, recover);
    });
  }
  if (name == "set_new_task") {
    // A library has no entry for a task to start at.
    if (program_.cLibrary) refuseWithoutCPython();
    return storeStatics(world_.newTask, first), none();
  }
  if (name == "finish_coroutine") {
    const auto finish = [&](SourceFunctionId function) {
      const Val self = refined(first);
      return storeField(self, fieldOf(function, "result"), runCoroutine(self), false), none();
    };
    return attempt([&] { return call(arguments[1], none(), {}), byClass(first, finish); }, caught);
  }
  if (name != "coroutine_result") return std::nullopt;
  return byClass(first, [&](SourceFunctionId function) {
    return loadField(refined(first), fieldOf(function, "result"));
  });
}

} // namespace hasten::specialize
