// What a parallel loop needs of its variables and their types. lower/loop_split.cpp has read its text, and
// parallel_regions.cpp checks the code that comes out.

#include "specialize/interpreter.h"
#include "specialize/parallel_regions.h"

namespace hasten::specialize {

using ir::Op;

namespace {

/// True if some path from the block reads the variable before it assigns it. Unlike Body::liveIn, it takes a
/// variable in a cell for an ordinary one.
bool isReadFrom(const Body& body, ir::BlockId start, uint32_t variable) {
  std::set<ir::BlockId> seen{start};
  for (std::vector<ir::BlockId> work{start}; !work.empty();) {
    const ir::Block& block = body.function.blocks[work.back()];
    work.pop_back();
    for (const ir::Inst& inst : block.insts) {
      for (const ir::Edge& edge : inst.edges)
        if (seen.insert(edge.target).second) work.push_back(edge.target);
      if (body.variableOf(inst) != variable) continue;
      if (inst.op != Op::StoreLocal && inst.op != Op::StoreGlobal && inst.op != Op::ClearLocal) return true;
      break;
    }
  }
  return false;
}

} // namespace

std::string Interpreter::obstacleInVariables(const ParallelLoop& loop) {
  if (program_.isStandalone) return "a standalone program has no other";
  const Body& body = *root_.body;
  const ir::BlockId serial = body.function.blocks[root_.block].insts.back().edges[1].target;
  // That starts with `loop.begin`.
  const ir::BlockId handler = body.function.blocks[serial].insts.front().edges.front().target;
  const auto variableNamed = [&](const std::string& name) -> uint32_t {
    if (!program_.functions[root_.source].parent) return body.globals().at(constants_.string(name));
    return std::ranges::find(body.function.locals, name, &ir::Local::name) - body.function.locals.begin();
  };
  for (const std::string& name : llvm::concat<const std::string>(loop.privates, loop.totals)) {
    const uint32_t variable = variableNamed(name);
    Global* global =
        variable < body.function.locals.size() ? nullptr : world_.globals.find(currentModule(), name);
    if (global ? global->shared || global->loadedFromMemory || !keptInRegisters(*global) : inCell(variable))
      return "it assigns `" + name + "`, which other functions can see";
    const bool isTotal = llvm::is_contained(loop.totals, name);
    if (isTotal && isReadFrom(body, handler, variable))
      return "`" + name + "` is read after an exception in it";
    if (!isTotal && isReadFrom(body, serial, variable))
      return "what one round assigns to `" + name + "` is read by a later one, or after the loop";
  }
  return "";
}

void Interpreter::keepSerial(const std::string& obstacle) { product_.splits[split_.number].meet(obstacle); }

void Interpreter::checkKeysOfRounds(const ir::Inst& inst) {
  if ((inst.op != Op::GetItem && inst.op != Op::SetItem) || !inst.location) return;
  const Body& body = *root_.body;
  const Span span = body.function.locations[inst.location].span;
  const auto takesOneAxis = [&](ir::ValueId key) {
    const Op maker = body.definitionOf(key).op;
    const Type type = refined(root_.values[key]).type;
    const bool isWhole = hasRecord(type, "numpy scalar") && type.record.items()[0].is(Kind::Int) &&
                         constants_[type.record.name].text != "numpy scalar[bool]";
    return maker == Op::MakeSlice || maker == Op::Constant ||
           type.kinds.within(isWhole ? Kinds(Kind::Int) | Kind::Record : Kinds(Kind::Int));
  };
  for (auto& [number, split] : product_.splits) {
    if (!program_.functions[root_.source].parallelLoops[number].countedSubscripts.contains(span)) continue;
    const ir::Inst& key = body.definitionOf(inst.operands[1]);
    const bool isPlain = key.op == Op::MakeTuple ? std::ranges::all_of(key.operands, takesOneAxis)
                                                 : takesOneAxis(inst.operands[1]);
    if (!isPlain)
      split.meet("a subscript on line " + std::to_string(span.line) + " is not known to be an int");
  }
}

ir::ValueId Interpreter::isApart(const Val& written, const Val& other, const std::string& obstacle) {
  const auto both = [&](ir::ValueId a, ir::ValueId b) {
    return emit_.emit(Op::BoolAnd, {a, b}, ir::Value{ir::Rep::Bool}).result();
  };
  if (!mayShareElements(world_, written.type, other.type)) return emit_.boolConstant(true);
  return split(other,
               [&](const Val& member) {
                 ir::ValueId apart = emit_.boolConstant(true);
                 if (!mayShareElements(world_, written.type, member.type)) return boolVal(apart);
                 if (hasRecord(member.type, "numpy array"))
                   return callHook("numpy array.__apart__", {written, member});
                 if (hasRecord(member.type, "pointer"))
                   return callHook("pointer.__apart__", {member, written});
                 if (member.type.flattened().empty() && written.type.is(Kind::List))
                   return callRuntime("natives_are_apart", {written, member});
                 if (member.type.flattened().empty()) return keepSerial(obstacle), boolVal(apart);
                 for (const Val& item : member.items()) apart = both(apart, isApart(written, item, obstacle));
                 return boolVal(apart);
               })
      .part();
}

Val Interpreter::areApart(const ParallelLoop& loop, Values paths) {
  const auto readsAttribute = [](const Step& step) { return step.inst->op == Op::GetAttribute; };
  const auto callSteps =
      llvm::map_range(llvm::drop_begin(product_.calls, split_.calls), [](auto& call) { return call.step; });
  if (llvm::any_of(llvm::drop_begin(product_.objectUses, split_.objectUses), readsAttribute) ||
      llvm::any_of(callSteps, readsAttribute))
    keepSerial("it reads a property, or an attribute of a Python object");

  Val apart = boolVal(emit_.boolConstant(true));
  const auto also = [&](ir::ValueId condition) {
    apart = boolVal(emit_.emit(Op::BoolAnd, {apart.part(), condition}, ir::Value{ir::Rep::Bool}).result());
  };
  for (size_t index = 0; index < loop.writtenCount; ++index) {
    const Val& written = paths[index];
    const bool isArray = !written.type.isUnion() && hasRecord(written.type, "numpy array");
    const auto isPlain = [](const Type& type) {
      return type.kinds.within(kNumbers | Kind::None | Kind::List);
    };
    const auto isOther = [&](const Type& type) { return !isPlain(type) && !type.has(Kind::Tuple); };
    if (!isArray && (!written.type.is(Kind::List) || flow_.anyWithin(written.type, isOther))) {
      keepSerial("`" + loop.paths[index] + "` is not known to be an array, or a native list of numbers");
      continue;
    }
    product_.splits[split_.number].written.push_back(written.type);
    also((isArray ? callHook("numpy array.__unaliased__", written) : callRuntime("has_own_rows", written))
             .part());
    for (size_t other = index + 1; other < paths.size(); ++other)
      also(
          isApart(written, paths[other], "`" + loop.paths[other] + "` may hold `" + loop.paths[index] + "`"));
  }
  return apart;
}

void Interpreter::runParallelOp(const ir::Inst& inst) {
  const ParallelLoop& loop = program_.functions[root_.source].parallelLoops.at(inst.imm);
  if (inst.op == Op::ParallelAccepts) {
    split_ = {inst.imm, product_.calls.size(), product_.objectUses.size()};
    if (const std::string obstacle = obstacleInVariables(loop); !obstacle.empty())
      instance_.serialLoops.try_emplace(inst.imm, obstacle);
    return define(inst, boolVal(emit_.boolConstant(!instance_.serialLoops.contains(inst.imm))));
  }
  if (inst.op == Op::ParallelApart) return define(inst, areApart(loop, operands(inst)));
  emit_.emit(inst.op, {}, {}, inst.imm, inst.imm2);
  Path path = emit_.suspend();
  if (inst.op == Op::ParallelEnter) {
    product_.splits.try_emplace(inst.imm);
    beforeTeams_[inst.imm] = {root_.state, path.facts};
  } else {
    std::tie(root_.state, path.facts) = beforeTeams_.at(inst.imm);
  }
  emit_.resume(std::move(path));
}

Val Interpreter::onTeam(Code work) {
  product_.splitExpressions.push_back(step());
  // The loops' own numbers start at 0.
  const int64_t number = -std::ssize(product_.splitExpressions);
  emit_.emit(Op::ParallelEnter, {}, {}, number);
  Path start = emit_.suspend();
  const std::vector<PathFact> facts = start.facts;
  emit_.resume(std::move(start));
  const auto leave = [&](bool hasFailed) {
    emit_.emit(Op::ParallelLeave, {}, {}, number, hasFailed ? 1 : 0);
    emit_.resume({emit_.suspend().block, facts});
  };
  return attempt([&] { return work(), leave(false), none(); },
                 [&] { return leave(true), propagate(), none(); });
}

std::optional<Val> Interpreter::callTeamPrimitive(const std::string& name, Values arguments) {
  if (name == "wants_team") return boolVal(emit_.boolConstant(program_.functions[root_.source].splitsLoops));
  if (name == "on_team")
    return onTeam([&] { return call(arguments[0], none(), {arguments.drop_front().vec()}); });
  if (name == "configured_threads") return intVal(program_.threads);
  if (name == "keep_serial") return keepSerial(textOf(arguments[0])), none();
  if (name != "note_way") return std::nullopt;
  const auto slot = static_cast<int64_t>(arguments[0].type.ints.low);
  const std::string& way = textOf(arguments[1]);
  const std::string& first = product_.splits[split_.number].ways.try_emplace(slot, way).first->second;
  if (way.empty() || way != first)
    keepSerial("`" + program_.functions[root_.source].parallelLoops[split_.number].totals[slot] +
               "` and what it is given are not known to be ints, or floats of one width");
  return none();
}

} // namespace hasten::specialize
