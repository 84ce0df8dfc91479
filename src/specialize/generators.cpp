// A native generator is a struct that holds its frame, and an instance that runs it from one yield to the
// next. That takes (generator, sent, thrown) and gives the item, or Nothing at the end. A `sent` of Nothing
// closes it, which runs none of its code: a generator that could tell is not native.

#include "specialize/interpreter.h"

namespace hasten::specialize {
namespace {

using ir::Op;

const std::string kState = "state";
const std::string kResult = "result";
/// Zeroed memory is a generator that has not started. After these come the yields.
enum Stage : int8_t { Fresh, Running, Finished, FirstYield };

std::string variableField(SourceFunctionId function, uint32_t variable) {
  return fieldOf(function, "variable " + std::to_string(variable));
}

std::string pinField(SourceFunctionId function, uint32_t variable) {
  return fieldOf(function, "pin " + std::to_string(variable));
}

} // namespace

std::optional<Val> Interpreter::makeGenerator(SourceFunctionId function,
                                              llvm::function_ref<std::vector<Val>()> arguments) {
  const ClassId id = birth(Kind::Generator, "generator", function.index);
  if (flow_.escaped(id)) return std::nullopt;
  const std::vector<Val> values = arguments();
  Val generator = newClassed(Kind::Generator, id, function);
  storeField(generator, kState, intVal(Fresh), false);
  for (size_t i = 0; i < values.size(); ++i)
    storeField(generator, argumentField(function, i), values[i], false);
  return generator;
}

Val Interpreter::startGenerator(const Val& function, const Val& source) {
  if (function.type.is(Kind::Closure)) {
    const SourceFunctionId code = classesOf(function).front();
    const auto arguments = [&] {
      std::vector<Val> values{cursorOf(source)};
      if (world_.hasClosure(code)) values.push_back(function);
      return values;
    };
    if (std::optional<Val> generator = makeGenerator(code, arguments)) return std::move(*generator);
  }
  // From 3.15 on, the generator's own code gets the iterator.
  const Val argument = program_.pythonVersion >= 315 ? source : objectOp(Op::GetIterator, source);
  return callObject(function, none(), {{argument}}, Handover::Itself);
}

Val Interpreter::resume(const Val& generator, const Val& sent, const Val& thrown) {
  return byClass(generator, [&](SourceFunctionId function) {
    if (program_.functions[function].isAsync && !consumer_.resumes) refuseWithoutCPython();
    const std::array arguments{refined(generator), settle(sent), thrown};
    return callInstance(instanceFor(function, arguments), arguments);
  });
}

ir::ValueId Interpreter::isFinished(const Val& generator) {
  return binary(Op::Compare, ir::Operator::Equal, loadField(generator, kState), intVal(Finished)).part();
}

Val Interpreter::takeResult(const Val& generator) {
  if (flow_.field(generator.type.native(), kResult).empty()) return none();
  const auto take = [&](SourceFunctionId) {
    if (flow_.fieldKinds(generator.type.native(), kResult, refined(generator).type.classes()) ==
        Kind::Nothing)
      return none();
    const Val result = loadField(generator, kResult);
    storeField(generator, kResult, nothing(), true);
    return split(result, [](const Val& member) { return member.type.is(Kind::Nothing) ? none() : member; });
  };
  return byClass(generator, take);
}

void Interpreter::enterGenerator(Values parameters) {
  generator_ = {parameters[0], parameters[1], parameters[2]};
  const Val& self = generator_->self;
  const Body& body = *root_.body;
  const ir::ValueId state = loadField(self, kState).part();
  const auto when = [&](int number, Code code) {
    const ir::ValueList both{state, emit_.intConstant(number)};
    auto [found, rest] = emit_.branch(emit_.emit(Op::IntEqual, both, ir::Value{ir::Rep::Bool}).result());
    explore(std::move(found), root_.returns, code);
    emit_.resume(std::move(rest));
  };
  const auto goOn = [&](ir::BlockId block) {
    storeField(self, kState, intVal(Running), false);
    if (generator_->sent.type.is(Kind::Nothing)) return finishGenerator(), nothing();
    arrive(root_, block);
    emit_.deadEnd();
  };
  const auto fail = [&](std::string_view error, std::string_view message) -> Val {
    ir::BlockId unwind = bareUnwind_;
    const llvm::SaveAndRestore outside(catcher_, &unwind);
    raise(error, message);
  };

  const State blank{std::vector(body.variableCount(), nothing()), llvm::BitVector(body.variableCount()),
                    instance_.bound};
  for (size_t i = 0; i < body.resumptions().size(); ++i)
    when(FirstYield + static_cast<int>(i), [&] {
      root_.state = blank;
      for (const unsigned variable : body.liveIn(body.resumptions()[i]).set_bits())
        root_.state.variables[variable] = takeField(self, variableField(root_.source, variable));
      return goOn(body.resumptions()[i]);
    });
  when(Fresh, [&] {
    if (!generator_->sent.type.is(Kind::Nothing))
      choose(identical(generator_->sent, none()).part(), none,
             [&] { return fail("TypeError", "can't send non-None value to a just-started generator"); });
    // In 3.12, one that is closed before it has started keeps its arguments.
    if (generator_->sent.type.is(Kind::Nothing) && program_.pythonVersion == 312)
      return storeField(self, kState, intVal(Finished), false), nothing();
    root_.state = blank;
    std::vector<Val> arguments;
    const size_t count = body.parameterCount + (world_.hasClosure(root_.source) ? 1 : 0);
    for (size_t i = 0; i < count; ++i) arguments.push_back(takeField(self, argumentField(root_.source, i)));
    bindParameters(arguments);
    return goOn(ir::Function::kEntry);
  });
  when(Running, [&] {
    return program_.functions[root_.source].isAsync
               ? fail("RuntimeError", "anext(): asynchronous generator is already running")
               : fail("ValueError", "generator already executing");
  });
  root_.returns.push_back({emit_.suspend(), nothing()});
}

Val Interpreter::resumed() {
  const Val& thrown = generator_->thrown;
  if (thrown.type.is(Kind::None)) return generator_->sent;
  // It would have to be raised in the generator that this one is waiting for.
  if (root_.body->delegates())
    flow_.escape(generator_->self.type.native(), "has `throw` called, and uses `yield from`");
  objectOp(Op::Reraise, thrown);
  emit_.deadEnd();
}

void Interpreter::yield(const ir::Inst& inst) {
  const Val item = settle(operand(inst, 0));
  const ir::BlockId next = inst.edges.front().target;
  const Val& self = generator_->self;
  for (const unsigned variable : root_.body->liveIn(next).set_bits())
    storeField(self, variableField(root_.source, variable), root_.state.variables[variable], false);
  const llvm::ArrayRef<ir::BlockId> all = root_.body->resumptions();
  storeField(self, kState, intVal(FirstYield + (std::ranges::find(all, next) - all.begin())), false);
  root_.returns.push_back({emit_.suspend(), item});
}

void Interpreter::returnFromGenerator(const Val& result) {
  if (!result.type.is(Kind::None)) {
    storeField(generator_->self, kResult, nothing(), false);
    storeField(generator_->self, kResult, result, false);
  }
  finishGenerator();
  root_.returns.push_back({emit_.suspend(), nothing()});
}

void Interpreter::finishGenerator() {
  storeField(generator_->self, kState, intVal(Finished), false);
  const auto count = static_cast<uint32_t>(root_.body->variableCount());
  for (uint32_t i = 0; i < count; ++i)
    pinInGenerator(program_.releasesLastVariableFirst() ? count - 1 - i : i, nothing());
}

void Interpreter::pinInGenerator(uint32_t variable, const Val& value) {
  const Val& self = generator_->self;
  const std::string name = pinField(root_.source, variable);
  const bool holds = flow_.mayFinalize(value.type);
  if (holds || !flow_.field(self.type.native(), name).empty())
    storeField(self, name, holds ? value : nothing(), true);
}

// Dropping a generator closes the one that it is waiting for. That makes no difference only if nothing else
// has that one.
Val Interpreter::beginDelegation(const ir::Inst& inst) {
  const Val source = operand(inst, 0);
  const Val cursor = cursorOf(source);
  const ir::Inst& maker = root_.body->definitionOf(inst.operands[0]);
  const bool isNew =
      (maker.op == Op::Call || maker.op == Op::StartGenerator) && !passedGenerators_.contains(&maker);
  const bool mayBeShared = passedGenerators_.contains(&inst) || (source.type.has(Kind::Generator) && !isNew);
  const bool mayClose = cursor.type.has(Kind::Struct) ||
                        (cursor.type.has(Kind::Object) && source.type.has({Kind::Object, Kind::Struct}));
  if (mayBeShared || mayClose)
    flow_.escape(generator_->self.type.native(),
                 "has a `yield from` of an iterator that other code may have");
  return cursor;
}

Val Interpreter::delegate(const Val& cursor, const Val& sent, Outcomes& exhausted) {
  return split(cursor, [&](const Val& member) {
    if (!member.type.is(Kind::Generator)) {
      if (!sent.type.is(Kind::None))
        flow_.escape(generator_->self.type.native(), "passes what it is sent to an iterator");
      return advance(member, exhausted);
    }
    const Val item = resume(member, sent, none());
    auto [done, more] = emit_.branch(test(item, Kind::Nothing));
    if (done) exhausted.push_back({std::move(done), none()});
    emit_.resume(std::move(more));
    return Val::ofItems({restricted(item, Kinds::all() - Kind::Nothing), member});
  });
}

} // namespace hasten::specialize
