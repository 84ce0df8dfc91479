// The code that a function's prologue runs: it tests the arguments against each signature in turn, calls
// the instance for the first that fits, and converts the result. If none fits, the bytecode runs.

#include "specialize/expectations.h"
#include "specialize/interpreter.h"

#include <llvm/Support/SaveAndRestore.h>

namespace hasten::specialize {
namespace {

using ir::Op;
using ir::Rep;

constexpr size_t kMostSignatures = 4;

/// What is expected of a function whose parameters have these annotations in place of their own.
Signature expectedWith(World& world, SourceFunctionId function, const std::vector<std::string>& annotations) {
  Signature signature;
  for (const auto [index, parameter] : llvm::enumerate(world.program.functions[function].parameters)) {
    const llvm::SaveAndRestore seen(parameter.annotation, annotations[index]);
    signature.push_back(expectedKinds(world, function, index));
  }
  return signature;
}

} // namespace

std::vector<Signature> Interpreter::entrySignatures() {
  FunctionFacts& facts = world_.factsOf(root_.source);
  world_.worklist.read(facts.signatureReaders);
  const std::vector<Parameter>& parameters = program_.functions[root_.source].parameters;
  Signature expected;
  for (size_t i = 0; i < parameters.size(); ++i) expected.push_back(expectedKinds(world_, root_.source, i));
  const Signature anything(parameters.size(), Kind::Object);

  std::vector<Signature> signatures(facts.signatures.begin(), facts.signatures.end());
  // Any other call has to miss, or `@jit` would never see it.
  const auto& observed = program_.functions[root_.source].observedSignatures;
  if (!observed.empty()) signatures.clear();
  for (const std::vector<std::string>& annotations : observed)
    if (Signature seen = expectedWith(world_, root_.source, annotations);
        !llvm::is_contained(signatures, seen))
      signatures.push_back(std::move(seen));
  if (observed.empty() && !facts.signatures.contains(expected) &&
      (expected != anything || signatures.empty()))
    signatures.push_back(expected);
  if (world_.plan.compileAll && !llvm::is_contained(signatures, anything)) signatures.push_back(anything);
  // A signature that tests more goes first, since one that tests less would take its calls.
  std::ranges::sort(signatures, {}, [](const Signature& s) {
    return std::pair(std::ranges::count(s, Kinds(Kind::Object)), s);
  });
  if (observed.empty() && signatures.size() > kMostSignatures)
    signatures.erase(signatures.begin() + kMostSignatures - 1, signatures.end() - 1);
  return signatures;
}

void Interpreter::tryEntry(const Signature& signature, Values objects, Outcomes& misses) {
  const auto enter = [&](Values arguments) { return enterInstance(arguments, misses), none(); };
  const std::vector<Val> tested = testArguments(objects, signature, misses);
  const auto& observed = program_.functions[root_.source].observedSignatures;
  const auto lacksArray = [](const std::vector<std::string>& annotations) {
    return std::ranges::none_of(annotations,
                                [](const std::string& seen) { return seen.starts_with("ndarray["); });
  };
  if (observed.empty() || !usesNumpy_ || std::ranges::any_of(observed, lacksArray))
    return withViews(root_.source, tested, enter), void();
  // An array of another kind has to miss, or `@jit` would never see it.
  Outcomes ignored;
  tryArrays(root_.source, tested, enter, ignored);
  misses.push_back({emit_.suspend(), none()});
}

void Interpreter::enterInstance(Values given, Outcomes& misses) {
  std::vector<Val> arguments = given.vec();
  if (world_.hasClosure(root_.source)) arguments.push_back(callRuntime("current_function", {}));
  const InstanceId callee = instanceFor(root_.source, arguments);
  if (world_[callee].rejected) return misses.push_back({emit_.suspend(), none()});

  for (size_t i = 0; i < given.size(); ++i)
    if (given[i].type.is(Kind::Object)) callRuntime("drop_argument", intVal(i));
  const auto call = [&] { return callInstance(callee, arguments); };
  if (program_.isStandalone) {
    // A device has no command line.
    if (program_.dialect == nullptr)
      storeStatics(world_.programArguments, callHook("standalone.__arguments__", {}));
    leavingUncaught(call);
    return emit_.leave(Op::Return, {emit_.boolConstant(true), emit_.zero(Rep::Object)});
  }
  const auto abandon = [&]() -> Val {
    const Val error = objectOp(Op::Catch, {});
    releaseGlobals();
    reraise(error);
  };
  const bool isModule = !program_.functions[root_.source].parent;
  const Val result = isModule ? attempt(call, abandon) : call();
  if (isModule) releaseGlobals();
  // An instance is better made by CPython than copied.
  flow_.anyWithin(result.type, [&](const Type& type) {
    if (type.has(Kind::Struct)) flow_.escape(type.native(Kind::Struct), "is returned to Python");
    if (type.has(Kind::Tuple) && type.tuple.origin && flow_[type.tuple.origin].isView)
      flow_.escape(type.tuple.origin, {});
    return false;
  });
  // One container can be reached twice only through another, and then it must stay one.
  bool isOutermost = true;
  const bool mayAlias = flow_.anyWithin(result.type, [&](const Type& type) {
    return !std::exchange(isOutermost, false) && type.has(kNatives);
  });
  const ir::ValueId object = exported(result, mayAlias ? objectOp(Op::MakeDict, {}) : none());
  emit_.leave(Op::Return, {emit_.boolConstant(true), object});
}

void Interpreter::tryUfuncLoop(const Ufunc& ufunc, Code miss) {
  auto [loop, ordinary] = emit_.branch(callRuntime("is_ufunc_loop", {}).part());
  Outcomes ignored;
  Outcomes misses;
  explore(std::move(loop), ignored, [&] {
    if (!usesNumpy_ || !ufunc.problem.empty()) return miss();
    std::vector<Val> arrays;
    for (const auto [index, dtype, rank] : llvm::enumerate(ufunc.dtypes, ufunc.ranks)) {
      const Val array = callRuntime("peek_argument", intVal(index));
      arrays.push_back(
          probedRecord("numpy array.__probe__", {array, stringVal(dtype), intVal(rank + 1)}, misses));
    }
    const Val kernel{Type::ofKnown({.what = Known::What::Function, .id = root_.source.index}),
                     callRuntime("current_function", {}).parts};
    callHook("numpy.ufunc.__loop__", {kernel, Val::ofItems(Values(arrays).take_front(ufunc.inputCount)),
                                      Val::ofItems(Values(arrays).drop_front(ufunc.inputCount)),
                                      boolVal(emit_.boolConstant(ufunc.returnsOutput))});
    return emit_.leave(Op::Return, {emit_.boolConstant(true), emit_.zero(Rep::Object)}), none();
  });
  for (Outcome& missed : misses) explore(std::move(missed.path), ignored, miss);
  emit_.resume(std::move(ordinary));
}

void Interpreter::runEntry() {
  emit_.function().results = {{Rep::Bool}, {Rep::Object}};
  const auto miss = [&] {
    return emit_.leave(Op::Return, {emit_.boolConstant(false), emit_.zero(Rep::Object)}), none();
  };
  if (program_.isStandalone) enterTask();
  for (const Assumption& assumed : instance_.tested) {
    auto [intact, changed] = emit_.branch(holds(assumed));
    Outcomes ignored;
    explore(std::move(changed), ignored, miss);
    emit_.resume(std::move(intact));
  }
  if (const std::optional<Ufunc>& ufunc = program_.functions[root_.source].ufunc) tryUfuncLoop(*ufunc, miss);
  if (program_.functions[root_.source].isMapped) tryMappedLoop(miss);
  if (!emit_.block()) return;
  std::vector<Val> objects;
  for (size_t i = 0; i < program_.functions[root_.source].parameters.size(); ++i)
    objects.push_back(callRuntime("peek_argument", intVal(i)));
  for (const Signature& signature : entrySignatures()) {
    Outcomes misses;
    Outcomes ignored;
    explore(emit_.suspend(), ignored, [&] { return tryEntry(signature, objects, misses), none(); });
    if (misses.empty()) return;
    merge(std::move(misses));
  }
  miss();
}

} // namespace hasten::specialize
