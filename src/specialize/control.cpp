#include "specialize/interpreter.h"
#include "support/fault.h"

#include <llvm/Support/SaveAndRestore.h>

namespace hasten::specialize {

using ir::Op;
using ir::Rep;

Interpreter::Interpreter(World& world, InstanceId id)
    : world_(world), program_(world.program), constants_(world.program.constants), flow_(world.flow), id_(id),
      instance_(world[id]), root_{.source = instance_.source, .context = &instance_.context},
      outlined_(world.library.contains(instance_.source)),
      runsAsPython_(!program_.functions[instance_.source].parent && world.factsOf(instance_.source).exposed),
      realCells_(instance_.realCells) {
  root_.state.bound = instance_.bound;
  if (!instance_.isEntry)
    for (const std::string& name : program_.functions[root_.source].globalsBoundFirst)
      if (const Global* global = world.globals.find(currentModule(), name))
        root_.state.bound.set(global->index);
  bareUnwind_ = emit_.addBlock(true);
  emit_.function().blocks[bareUnwind_].insts.push_back({.op = Op::Unwind});
}

Product Interpreter::run() {
  emit_.function().name =
      program_.functions[root_.source].qualifiedName + (instance_.isEntry ? ".entry" : "");
  if (instance_.cFunction != nullptr)
    runCEntry(*instance_.cFunction);
  else if (instance_.isEntry)
    runEntry();
  else
    runBody();
  product_.size = emit_.size();
  product_.code = emit_.finish();
  ir::markColdBlocks(product_.code);
  return std::move(product_);
}

void Interpreter::runBody() {
  root_.body = world_.bodyOf(root_.source);
  root_.arrivals.resize(root_.body->function.blocks.size());
  Outcomes ignored;
  explore(emit_.suspend(), ignored, [&] {
    const std::vector<Val> arguments = enterFunction();
    if (program_.functions[root_.source].isGenerator) return enterGenerator(arguments), none();
    countCall(arguments);
    bindParameters(arguments);
    arrive(root_, ir::Function::kEntry);
    return none();
  });
  runFrame(root_);
  leaveFunction();
}

std::vector<Val> Interpreter::enterFunction() {
  ir::Function& function = emit_.function();
  // Pins are released from the first on.
  std::vector<std::pair<uint32_t, uint32_t>> pinned(instance_.pins.begin(), instance_.pins.end());
  if (program_.releasesLastVariableFirst()) std::ranges::reverse(pinned);
  for (const auto& [variable, count] : pinned) {
    pins_[variable] = {function.pinCount, count};
    function.pinCount += count;
  }
  std::vector<Val> arguments;
  for (Fact& param : instance_.params) {
    const Type type = flow_.read(param);
    const Val argument{type, emit_.addParams(ir::Function::kEntry, partsOf(type))};
    // As in CPython, the callee decides when an argument dies.
    if (type.has(Kind::Object)) function.ownedParams.push_back(argument.member(Kind::Object).part());
    arguments.push_back(received(type, argument.parts));
  }
  // Kept only if the function turns out to be recursive.
  emit_.emit(Op::CheckDepth).edges.push_back({bareUnwind_});
  return arguments;
}

void Interpreter::leaveFunction() {
  Type type = flow_.current(instance_.result.type);
  // A return is blamed for what escapes as the results of a function meet.
  flow_.here = {root_.source};
  for (const Outcome& outcome : root_.returns) type = flow_.join(type, outcome.value.type);
  const bool wasRead = instance_.result.readers.contains(id_);
  type = flow_.grow(instance_.result, type);
  if (!wasRead) instance_.result.readers.erase(id_);
  const auto results = partsOf(type);
  emit_.function().results.assign(results.begin(), results.end());
  for (Outcome& outcome : root_.returns) {
    emit_.resume(std::move(outcome.path));
    const ir::ValueList parts = convert(outcome.value, type);
    if (!pins_.empty()) emit_.emit(Op::ReleasePins);
    emit_.leave(Op::Return, parts);
  }
}

void Interpreter::runFrame(Frame& frame) {
  const llvm::SaveAndRestore current(frame_, &frame);
  const Body& body = *frame.body;
  frame.values.resize(body.function.values.size());
  // Resuming a generator jumps into its loops. The rest of the interrupted round gets code of its own, which
  // ends at the header, so that every loop still has one way in.
  for (const ir::Loop& loop : body.resumedLoops()) runBlocks(llvm::ArrayRef(loop.blocks).drop_front());
  runBlocks(body.cfg.order());
}

void Interpreter::runBlocks(llvm::ArrayRef<ir::BlockId> blocks) {
  Frame& frame = *frame_;
  const Body& body = *frame.body;
  frame.loops.clear();
  for (const ir::BlockId block : blocks) {
    if (frame.arrivals[block].empty()) continue;
    frame.block = block;
    if (&frame == &root_) pads_.erase(block), waiting_.clear();
    try {
      gather(std::exchange(frame.arrivals[block], {}));
      if (const llvm::BitVector* changed = body.changedInLoop(block)) enterLoop(*changed);
      runInsts(body.function.blocks[block].insts);
    } catch (const DeadEnd&) {
      continue;
    } catch (const InternalFault& inner) {
      const int line = frame.inst != nullptr ? body.function.locations[frame.inst->location].span.line : 0;
      fault(std::string(inner.what()) + ", in " + body.function.name + ":" + std::to_string(line));
    }
  }
}

void Interpreter::runInsts(llvm::ArrayRef<ir::Inst> insts) {
  Frame& frame = *frame_;
  const Body& body = *frame.body;
  while (!insts.empty()) {
    const ir::Inst& inst = insts.consume_front();
    if (inst.op == Op::Region) {
      runRegion(inst, insts.take_front(inst.imm2));
      insts = insts.drop_front(inst.imm2);
      continue;
    }
    frame.inst = &inst;
    if (!inPrelude()) flow_.here.inst = &inst;
    if (&frame == &root_ && inst.location) emit_.locate(body.function.locations[inst.location].span);
    countStep();
    countLine(inst);
    if (usesNumpy_ && !inPrelude()) checkKeysOfRounds(inst);
    usesNumpy_ && !inPrelude() ? runLazily(inst) : runInst(inst);
    if (inPrelude()) continue;
    // Two users of one iterator have to see each other's progress.
    for (const ir::ValueId result : inst.results)
      if (body.isShared(result) && inst.op != Op::GetMethod)
        frame.values[result] = settle(frame.values[result]);
  }
}

void Interpreter::countStep() {
  // An outlined function of the prelude counts against the one that first needed it.
  const SourceFunctionId blamed = outlined_ ? instance_.cause.function : root_.source;
  flow_.budget.spend(blamed);
  if (emit_.size() > limits::kLargestInstance)
    throw OverLimit{blamed, limits::size(limits::kLargestInstance)};
  if (frameDepth_ > limits::kDeepestPrelude) throw OverLimit{blamed, limits::typeDepth()};
}

Step Interpreter::step() const {
  return {root_.inst, root_.inst != nullptr ? root_.body->loopDepth(root_.block) : 0, emit_.block()};
}

bool Interpreter::mayRepeat() const {
  return program_.functions[root_.source].parent || step().loopDepth > 0;
}

bool Interpreter::inAnnotation() const {
  return !outlined_ && root_.inst != nullptr &&
         root_.body->function.locations[root_.inst->location].inAnnotation;
}

std::vector<Val> Interpreter::operands(const ir::Inst& inst, size_t from) {
  std::vector<Val> values;
  values.reserve(inst.operands.size() - from);
  for (size_t i = from; i < inst.operands.size(); ++i) values.push_back(operand(inst, i));
  return values;
}

Interpreter::LiveState Interpreter::liveState(const Frame& frame, ir::BlockId target) {
  const llvm::BitVector& live = frame.body->liveIn(target);
  LiveState state{{}, frame.state.holding, frame.state.bound};
  state.live.reserve(live.count());
  for (const unsigned variable : live.set_bits()) state.live.push_back(frame.state.variables[variable]);
  return state;
}

void Interpreter::arrive(Frame& frame, ir::BlockId target) {
  frame.arrivals[target].push_back({emit_.suspend(), liveState(frame, target)});
}

void Interpreter::goTo(ir::BlockId target) {
  if (frame_->body->cfg.isBackEdge(frame_->block, target) && frame_->loops.contains(target))
    repeatLoop(target);
  else
    arrive(*frame_, target);
}

void Interpreter::gather(std::vector<Arrival> arrivals) {
  State& state = frame_->state;
  for (Val& variable : state.variables)
    if (!variable.type.empty()) variable = {};
  state.holding = std::move(arrivals[0].state.holding);
  state.bound = std::move(arrivals[0].state.bound);
  for (const Arrival& arrival : llvm::drop_begin(arrivals)) {
    state.holding |= arrival.state.holding;
    state.bound &= arrival.state.bound;
  }
  std::vector<unsigned> differing;
  std::vector<std::vector<Val>> columns;
  for (const auto [place, variable] : llvm::enumerate(frame_->body->liveIn(frame_->block).set_bits())) {
    Val& first = arrivals[0].state.live[place];
    const auto same = [&](const Arrival& arrival) { return arrival.state.live[place] == first; };
    if (std::ranges::all_of(llvm::drop_begin(arrivals), same)) {
      state.variables[variable] = std::move(first);
      continue;
    }
    differing.push_back(variable);
    std::vector<Val>& column = columns.emplace_back();
    for (Arrival& arrival : arrivals) column.push_back(std::move(arrival.state.live[place]));
  }
  if (arrivals.size() == 1) return emit_.resume(std::move(arrivals[0].path));
  std::vector<Path> paths;
  paths.reserve(arrivals.size());
  for (Arrival& arrival : arrivals) paths.push_back(std::move(arrival.path));
  std::vector<Val> merged = mergePaths(std::move(paths), columns);
  for (size_t i = 0; i < merged.size(); ++i) {
    state.variables[differing[i]] = std::move(merged[i]);
    nameVariable(differing[i]);
  }
}

// A header's types come from earlier passes. When the back edge brings more, the pass is repeated.
void Interpreter::enterLoop(const llvm::BitVector& changed) {
  State& state = frame_->state;
  Context::LoopMemory& memory = frame_->context->loops[frame_->block];
  LoopHeader& header = frame_->loops[frame_->block];
  for (const auto& [variable, kinds] : memory.expected)
    state.variables[variable] = probe(state.variables[variable], kinds, true);
  ir::ValueList arguments;
  for (const unsigned variable : frame_->body->liveIn(frame_->block).set_bits()) {
    const Val value = state.variables[variable] = refined(state.variables[variable]);
    HASTEN_ASSERT(!value.type.empty(), "a live variable has no value");
    if (!changed[variable]) continue;
    // What has escaped may have been replaced by a scratch container, which must not meet an object.
    if (flow_.hasEscaped(memory.variables[variable])) memory.variables[variable] = {};
    // A pass before this one may not have known that the variable needs a cell.
    if (value.type.is(Kind::Handle) && realCells_.contains(variable) && !inPrelude() &&
        !memory.variables[variable].is(Kind::Handle))
      memory.variables[variable] = {};
    Type type = flow_.join(memory.variables[variable], value.type);
    if (!inPrelude()) type = absorbed(type);
    memory.variables[variable] = header.variables[variable] = type;
    arguments.append(convert(value, type));
  }
  memory.holding |= state.holding;
  state.holding = memory.holding;

  Path before = emit_.suspend();
  Path inside = emit_.meetingPoint(&before);
  header.block = inside.block;
  emit_.resume(std::move(before));
  emit_.jump(header.block, std::move(arguments));
  emit_.resume(std::move(inside));
  for (const auto& [variable, type] : header.variables) {
    state.variables[variable] = received(type, emit_.addParams(header.block, partsOf(type)));
    nameVariable(variable);
  }
}

void Interpreter::expectBeforeLoop(const Val& object, Kinds kinds) {
  const Body& body = *root_.body;
  for (const ir::BlockId header : body.loopsAround(root_.block))
    for (const unsigned variable : body.liveIn(header).set_bits()) {
      if ((*body.changedInLoop(header))[variable] || root_.state.variables[variable] != object) continue;
      Kinds& expected = root_.context->loops[header].expected[variable];
      if (!kinds.within(std::exchange(expected, expected | kinds))) runAgain();
      return;
    }
}

void Interpreter::repeatLoop(ir::BlockId target) {
  Context::LoopMemory& memory = frame_->context->loops[target];
  const LoopHeader& header = frame_->loops[target];
  bool settled = !frame_->state.holding.test(memory.holding);
  memory.holding |= frame_->state.holding;
  for (const auto& [variable, type] : header.variables) {
    Type& remembered = memory.variables[variable];
    remembered = flow_.join(remembered, refined(frame_->state.variables[variable]).type, true);
    if (!inPrelude()) remembered = absorbed(remembered, true);
    settled &= remembered == type;
  }
  if (!settled) {
    runAgain();
    return emit_.leave(Op::Unreachable);
  }
  ir::ValueList arguments;
  for (const auto& [variable, type] : header.variables)
    arguments.append(convert(refined(frame_->state.variables[variable]), type));
  emit_.jump(header.block, std::move(arguments));
}

ir::Edge Interpreter::failure(std::string_view error, std::string_view message) {
  if (catcher_ != nullptr || outlined_) {
    if (catcher_ != nullptr && !*catcher_) *catcher_ = emit_.addBlock(true);
    if (error.empty()) return {catcher_ != nullptr ? *catcher_ : bareUnwind_};
    Path current = emit_.suspend();
    const ir::BlockId raising = emit_.addBlock(true);
    emit_.resume({raising});
    const Val cls =
        knownVal(Known::What::Builtin, constants_.builtin("builtins." + std::string(error)).index);
    callRuntime("raise_builtin", {cls, stringVal(message)});
    emit_.leave(Op::Unreachable);
    emit_.resume(std::move(current));
    return {raising};
  }
  if (root_.inst == nullptr || !ir::has(root_.inst->op, ir::Fails)) {
    HASTEN_ASSERT(error.empty(), "an operation that cannot fail raises " + std::string(error));
    return {bareUnwind_};
  }
  const ir::Inst& inst = *root_.inst;
  const ir::BlockId handler = inst.edges.front().target;
  std::vector<Arrival>& arrivals = root_.arrivals[handler];
  LiveState state = liveState(root_, handler);
  if (inst.op == Op::Reraise && inst.imm == 0) {
    arrivals.push_back({{emit_.addBlock(true)}, std::move(state)});
    return {arrivals.back().path.block};
  }

  // The site is an argument, so operations that fail in the same state share a block.
  auto& [pad, arrival] = pads_[handler];
  if (!pad || arrivals[arrival].state != state) {
    pad = emit_.addBlock(true);
    arrival = arrivals.size();
    arrivals.push_back({{pad}, std::move(state)});
    const ir::ValueList site = emit_.addParams(pad, ir::Value{Rep::Int, ir::Range::unsignedBits(31)});
    emit_.function().blocks[pad].insts.push_back({.op = Op::Traceback, .operands = site});
  }
  ir::Site site{currentModule().index, root_.body->function.locations[inst.location]};
  if (!error.empty()) {
    site.error = constants_.string(error);
    site.message = constants_.string(message);
  }
  return {pad, {emit_.intConstant(world_.site(site).index)}};
}

Val Interpreter::attempt(Code code, Code recover) {
  Outcomes outcomes;
  Path start = emit_.suspend();
  Path failed{{}, start.facts};
  {
    const llvm::SaveAndRestore catching(catcher_, &failed.block);
    explore(std::move(start), outcomes, code);
  }
  explore(std::move(failed), outcomes, recover);
  return merge(std::move(outcomes));
}

void Interpreter::propagate() { raise({}, {}); }

void Interpreter::reraise(const Val& error) {
  const ir::Edge edge = failure();
  emit_.emit(Op::Reraise, error.parts).edges.push_back(edge);
  emit_.deadEnd();
}

unsigned Interpreter::preludeLoopDepth() const {
  return preludeLoops_ + (frame_ != &root_ ? frame_->body->loopDepth(frame_->block) : 0);
}

void Interpreter::require(ir::ValueId condition, std::string_view error, std::string_view message) {
  if (emit_.truthOf(condition) != true) emit_.check(condition, failure(error, message));
}

void Interpreter::raise(std::string_view error, std::string_view message) {
  const ir::Edge edge = failure(error, message);
  emit_.jump(edge.target, edge.arguments);
  emit_.deadEnd();
}

} // namespace hasten::specialize
