// An annotation can suggest that an object is an array or buffer of numbers, or a frozen dataclass or named
// tuple of scalars. If a test bears that out, the callee gets an instance that reads the buffer in place, or
// that has the fields in registers. Nothing is copied that could change.

#include "specialize/array_guesses.h"
#include "specialize/expectations.h"
#include "specialize/interpreter.h"

namespace hasten::specialize {

using ir::Op;

/// Past the ordinals of all else that a call can give birth to.
constexpr uint32_t kFirstView = 1U << 30;

ClassBody Interpreter::flatClassOf(SourceFunctionId function, size_t parameter) {
  const SourceFunction& source = program_.functions[function];
  ClassBody cls = parameter == 0 ? source.parent : ClassBody();
  for (const std::string& annotation : annotationsOf(source, parameter)) {
    Global* global = world_.globals.find(source.module, annotation);
    const Known named = global != nullptr ? flow_.read(global->value).known : Known();
    cls = named.what == Known::What::Class ? ClassBody(named.id) : ClassBody();
    if (cls) break;
  }
  if (!cls || !world_.isPlainClass(cls) || !world_.hasRealInstances(cls)) return {};
  const ClassShape& shape = world_.classes.shapeOf(cls);
  const ClassMember* initializer = world_.classes.find(cls, "__init__");
  const bool onlyStoresFields = shape.frozen && !shape.mayThaw && !shape.callsPostInit &&
                                initializer != nullptr && initializer->kind == ClassMember::Kind::Generated;
  const auto isScalar = [](const ClassField& field) {
    return field.init && !kindsOfAnnotation(field.annotation).any(Kind::Object);
  };
  const bool isImmutable = onlyStoresFields || shape.sort == ClassShape::Sort::NamedTuple;
  return isImmutable && !shape.fields.empty() && std::ranges::all_of(shape.fields, isScalar) ? cls
                                                                                             : ClassBody();
}

Val Interpreter::flattened(const Val& object, ClassBody cls, ClassId id, Outcomes& misses) {
  const ClassShape& shape = world_.classes.shapeOf(cls);
  const auto miss = [&]() -> Val {
    misses.push_back({emit_.suspend(), none()});
    emit_.deadEnd();
  };
  const Val type = objectVal(addressOf({.what = Known::What::Class, .id = cls.index}));
  choose(callRuntime("has_only_fields", {object, type, intVal(shape.fields.size())}).part(), none, miss);
  std::map<std::string, Val> fields;
  std::vector<Val> items;
  for (const ClassField& field : shape.fields) {
    const Kinds kinds = kindsOfAnnotation(field.annotation);
    // An int is often given where a float is declared.
    const Signature signature{kinds.any(Kind::Float) ? kinds | Kind::Int : kinds};
    const Val stored = callRuntime("stored_field", {object, stringVal(field.name)});
    fields[field.name] = items.emplace_back(testArguments(stored, signature, misses).front());
  }
  if (shape.sort == ClassShape::Sort::NamedTuple)
    return Val::ofItems(items, Kind::Tuple, flow_.root(id), constants_.integer(cls.index));
  if (std::optional<Val> value = valueInstance(id, cls, fields)) return std::move(*value);
  flow_.escape(id, {});
  return miss();
}

Val Interpreter::probedRecord(const std::string& key, Values arguments, Outcomes& misses) {
  const Val tested = callHook(key, arguments);
  auto [fits, other] = emit_.branch(test(tested, Kind::Record));
  misses.push_back({std::move(other), none()});
  emit_.resume(std::move(fits));
  return refined(tested);
}

void Interpreter::tryPointers(SourceFunctionId function, Values arguments,
                              llvm::function_ref<Val(Values)> call, Outcomes& outcomes) {
  std::map<size_t, std::string_view> dtypes;
  for (const auto [index, parameter] : llvm::enumerate(program_.functions[function].parameters))
    if (const std::string_view dtype = pointedDtype(parameter.annotation);
        !dtype.empty() && arguments[index].type.is(Kind::Object))
      dtypes[index] = dtype;
  if (dtypes.empty() || !world_.library.model("pointer.__probe__") ||
      !program_.isStableBuiltin("hasten.native"))
    return;
  Outcomes misses;
  explore(emit_.suspend(), outcomes, [&] {
    std::vector<Val> viewed = arguments.vec();
    for (const auto& [index, dtype] : dtypes)
      viewed[index] = probedRecord("pointer.__probe__", {viewed[index], stringVal(dtype)}, misses);
    return withViews(function, viewed, call);
  });
  merge(std::move(misses));
}

void Interpreter::tryArrays(SourceFunctionId function, Values arguments, llvm::function_ref<Val(Values)> call,
                            Outcomes& outcomes) {
  const auto isUnknown = [](const Val& value) {
    return value.type.is(Kind::Object) && !value.type.known && !value.type.data && !value.type.constant;
  };
  if (!usesNumpy_ || std::ranges::none_of(arguments, isUnknown)) return;
  std::vector<std::vector<ArrayForm>> tried;
  for (std::vector<ArrayForm>& guess : guessArrays(world_, function)) {
    for (const auto [form, argument] : llvm::zip(guess, arguments))
      if (!isUnknown(argument)) form = {};
    if (std::ranges::none_of(guess, &ArrayForm::rank) || llvm::is_contained(tried, guess)) continue;
    tried.push_back(guess);
    Outcomes misses;
    explore(emit_.suspend(), outcomes, [&] {
      std::vector<Val> viewed = arguments.vec();
      for (const auto [form, argument] : llvm::zip(guess, viewed)) {
        if (form.rank != 0)
          argument = probedRecord("numpy array.__probe__",
                                  {argument, stringVal(form.dtype), intVal(form.rank)}, misses);
      }
      return call(viewed);
    });
    merge(std::move(misses));
  }
}

Val Interpreter::withViews(SourceFunctionId function, Values arguments,
                           llvm::function_ref<Val(Values)> call) {
  const size_t count = program_.functions[function].parameters.size();
  std::vector<std::string> codes(count);
  std::vector<std::pair<ClassBody, ClassId>> classes(count);
  size_t attempts = 0;
  for (size_t i = 0; i < count; ++i) {
    const Type& type = arguments[i].type;
    if (!type.is(Kind::Object) || type.known || type.data || type.buffer != 0) continue;
    codes[i] = bufferCodes(program_.functions[function], i);
    attempts = std::max(attempts, codes[i].size());
    const ClassBody cls = flatClassOf(function, i);
    if (!cls) continue;
    const bool isTuple = world_.classes.shapeOf(cls).sort == ClassShape::Sort::NamedTuple;
    // It has no name, since nothing is lost if it escapes.
    const ClassId id =
        birth(isTuple ? Kind::Tuple : Kind::Struct, "", kFirstView + (function.index << 8) + i);
    flow_[id].isView = true;
    // Then its identity matters, and only the real one will do.
    if (flow_.escaped(id) || (!isTuple && flow_.isOnHeap(id))) continue;
    classes[i] = {cls, id};
    attempts = std::max<size_t>(attempts, 1);
  }

  Outcomes outcomes;
  tryPointers(function, arguments, call, outcomes);
  tryArrays(function, arguments, call, outcomes);
  for (size_t attempt = 0; attempt < attempts; ++attempt) {
    Outcomes misses;
    explore(emit_.suspend(), outcomes, [&] {
      std::vector<Val> viewed = arguments.vec();
      for (size_t i = 0; i < count; ++i) {
        if (classes[i].first) viewed[i] = flattened(viewed[i], classes[i].first, classes[i].second, misses);
        if (codes[i].empty()) continue;
        const char code = codes[i][std::min(attempt, codes[i].size() - 1)];
        const Val found = callRuntime("buffer_code_of", viewed[i]);
        auto [fits, other] =
            emit_.branch(binary(Op::Compare, ir::Operator::Equal, found, intVal(code)).part());
        misses.push_back({std::move(other), none()});
        emit_.resume(std::move(fits));
        viewed[i].type.buffer = code;
      }
      return call(viewed);
    });
    merge(std::move(misses));
  }
  explore(emit_.suspend(), outcomes, [&] { return call(arguments); });
  return merge(std::move(outcomes));
}

} // namespace hasten::specialize
