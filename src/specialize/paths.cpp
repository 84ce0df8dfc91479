#include "specialize/interpreter.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace hasten::specialize {

void Interpreter::explore(Path path, Outcomes& outcomes, Code code) {
  if (!path) return;
  emit_.resume(std::move(path));
  try {
    Val value = code();
    if (emit_.block()) outcomes.push_back({emit_.suspend(), std::move(value)});
  } catch (const DeadEnd&) {
    return;
  }
}

Val Interpreter::merge(Outcomes outcomes) {
  if (outcomes.empty()) emit_.deadEnd();
  if (outcomes.size() == 1) {
    emit_.resume(std::move(outcomes[0].path));
    return std::move(outcomes[0].value);
  }
  std::vector<Path> paths;
  std::vector<std::vector<Val>> column(1);
  for (Outcome& outcome : outcomes) {
    paths.push_back(std::move(outcome.path));
    column[0].push_back(std::move(outcome.value));
  }
  return mergePaths(std::move(paths), column).front();
}

std::vector<Val> Interpreter::mergePaths(std::vector<Path> paths,
                                         const std::vector<std::vector<Val>>& columns) {
  const auto onPath = [&](size_t p, auto code) {
    emit_.resume(std::move(paths[p]));
    code();
    paths[p] = emit_.suspend();
  };
  std::vector<Type> types(columns.size());
  for (size_t p = 0; p < paths.size(); ++p)
    onPath(p, [&] {
      for (size_t c = 0; c < columns.size(); ++c)
        types[c] = flow_.join(types[c], refined(columns[c][p]).type);
    });
  std::vector<ir::ValueList> brought(paths.size());
  llvm::BitVector oftenObject(columns.size());
  for (size_t p = 0; p < paths.size(); ++p)
    onPath(p, [&, cold = emit_.isCold(paths[p])] {
      for (size_t c = 0; c < columns.size(); ++c) {
        const Val value = refined(columns[c][p]);
        if (!cold && value.type.has({Kind::Object, Kind::Known}) &&
            !(value.type.isUnion() && emit_.isSeldomObject(value.part())))
          oftenObject.set(c);
        brought[p].append(convert(value, types[c]));
      }
    });

  llvm::SmallVector<const Path*> pointers;
  for (const Path& path : paths) pointers.push_back(&path);
  Path meeting = emit_.meetingPoint(pointers);
  std::vector<ir::ValueList> arguments(paths.size());
  std::vector<Val> merged;
  size_t position = 0;
  for (const Type& type : types) {
    ir::ValueList parts;
    for (const ir::Value& part : partsOf(type)) {
      const ir::ValueId first = brought[0][position];
      const bool same =
          std::ranges::all_of(brought, [&](const ir::ValueList& b) { return b[position] == first; });
      parts.push_back(same ? first : emit_.addParams(meeting.block, part).front());
      for (size_t p = 0; !same && p < paths.size(); ++p) arguments[p].push_back(brought[p][position]);
      if (!same && parts.size() == 1 && type.isUnion() && !oftenObject[merged.size()])
        emit_.markSeldomObject(parts.front());
      if (!same && type.is(Kind::Bool))
        emit_.noteMerge(parts.back(), paths,
                        llvm::map_to_vector(brought, [&](const ir::ValueList& b) { return b[position]; }));
      ++position;
    }
    merged.push_back({type, std::move(parts)});
  }
  for (size_t p = 0; p < paths.size(); ++p)
    onPath(p, [&] { emit_.jump(meeting.block, std::move(arguments[p])); });
  emit_.resume(std::move(meeting));
  return merged;
}

Val Interpreter::choose(ir::ValueId condition, Code ifTrue, Code ifFalse) {
  if (const std::optional<bool> truth = emit_.truthOf(condition)) return *truth ? ifTrue() : ifFalse();
  auto [truePath, falsePath] = emit_.branch(condition);
  Outcomes outcomes;
  explore(std::move(truePath), outcomes, ifTrue);
  explore(std::move(falsePath), outcomes, ifFalse);
  return merge(std::move(outcomes));
}

Val Interpreter::split(const Val& whole, llvm::function_ref<Val(const Val&)> code) {
  const Val value = refined(whole);
  if (!value.type.isUnion()) return code(value);
  Outcomes outcomes;
  Path rest = emit_.suspend();
  Kinds left = value.type.kinds;
  for (const Kind kind : value.type.kinds) {
    if (!rest) break;
    emit_.resume(std::move(rest));
    auto [found, other] = emit_.branch(emit_.testTag(value.part(), left, kind));
    explore(std::move(found), outcomes, [&] { return code(refined(value.member(kind))); });
    rest = std::move(other);
    left = left - kind;
  }
  return merge(std::move(outcomes));
}

Val Interpreter::splitKnown(const Val& value, llvm::function_ref<Val(const Val&)> code) {
  std::vector<Known> choices = value.type.known.each();
  // Only a function has code to compare, so those go last. They sort first.
  std::ranges::reverse(choices);
  const auto isChosen = [&](const Known& known) {
    if (&known == &choices.back()) return emit_.boolConstant(true);
    if (known.what == Known::What::Function && program_.isStandalone)
      return callRuntime("is_function_number", {objectVal(value.part()), intVal(known.id)}).part();
    if (known.what == Known::What::Function) {
      const Val body = constantVal(constants_.intern({ir::Constant::Kind::Code, known.id}));
      return callRuntime("has_code", {objectVal(value.part()), body}).part();
    }
    const ir::ValueList both{value.part(), addressOf(known)};
    return emit_.emit(ir::Op::Is, both, ir::Value{ir::Rep::Bool}).result();
  };
  Outcomes outcomes;
  for (const Known& known : choices) {
    auto [found, rest] = emit_.branch(isChosen(known));
    explore(std::move(found), outcomes, [&] { return code(received(Type::ofKnown(known), value.parts)); });
    emit_.resume(std::move(rest));
  }
  return merge(std::move(outcomes));
}

ir::ValueId Interpreter::test(const Val& value, Kinds kinds) {
  if (!value.type.isUnion()) return emit_.boolConstant(value.type.has(kinds));
  return emit_.testTag(value.part(), value.type.kinds, kinds);
}

Val Interpreter::restricted(const Val& value, Kinds kinds) {
  if (value.type.kinds.within(kinds)) return value;
  Val result{value.type.only(kinds)};
  if (result.type.empty()) emit_.deadEnd();
  if (result.type.isUnion()) result.parts.push_back(value.part());
  for (const Kind kind : result.type.kinds) result.parts.append(value.member(kind).parts);
  return result;
}

Val Interpreter::refined(const Val& value) {
  if (value.type.isUnion()) {
    const Kinds possible = value.type.kinds & emit_.factAbout(value.part()).kinds;
    return possible.empty() || possible == value.type.kinds ? value : refined(restricted(value, possible));
  }
  if (value.type.is(Kind::Int)) {
    const ir::Range range = value.type.ints.meet(emit_.factAbout(value.part()).range);
    if (range.single()) return intVal(*range.single());
    return range.empty() ? value : Val{Type::ofInts(range), value.parts};
  }
  if (value.type.is(Kind::Bool))
    return boolVal(value.type.constant ? emit_.boolConstant(constants_[value.type.constant].number != 0)
                                       : value.part());
  if (value.type.isValueInstance()) return value;
  if (value.type.has(kClassed)) {
    const ClassSet possible = value.type.classes() & emit_.factAbout(value.part()).classes;
    Val narrowed = value;
    if (!possible.empty()) narrowed.type.classes(value.type.kind()) = possible;
    return narrowed;
  }
  if (value.type.has(kAggregates)) {
    std::vector<Val> items = value.items();
    for (Val& item : items) item = refined(item);
    const Aggregate& old = value.type.aggregate(value.type.kind());
    return Val::ofItems(items, value.type.kind(), old.origin, old.name);
  }
  return value;
}

} // namespace hasten::specialize
