// A local is normally just a name for the parts of its value. Two things need memory. A variable that changes
// after a closure has captured it lives in a cell. And one that holds an object pins it, so that the object
// dies when CPython's frame would let it go rather than at its last use.

#include "specialize/interpreter.h"

namespace hasten::specialize {

using ir::Local;
using ir::Op;

void Interpreter::bindParameters(Values arguments) {
  const Body& body = *root_.body;
  root_.state.variables.assign(body.variableCount(), {Type::of(Kind::Nothing)});
  root_.state.holding.resize(body.variableCount());
  if (outlined_) {
    std::ranges::copy(arguments, root_.state.variables.begin());
    return;
  }
  size_t freeCount = 0;
  for (const ir::LocalId id : body.function.locals.ids()) {
    if (body.function.locals[id].kind == Local::Kind::Free && !world_.hasClosure(root_.source))
      root_.state.variables[id.index] = classVal(program_.functions[root_.source].parent,
                                                 arguments.empty() || !arguments[0].type.is(Kind::Struct));
    else if (body.function.locals[id].kind == Local::Kind::Free)
      root_.state.variables[id.index] =
          split(arguments.back(), [&, index = freeCount++](const Val& function) {
            return captured(function, id.index, index);
          });
    else if (inCell(id.index))
      clearLocal(id.index);
    if (id.index < body.parameterCount) storeLocal(id.index, arguments[id.index]);
  }
}

bool Interpreter::inCell(uint32_t variable) const {
  if (inPrelude()) return false;
  if (root_.body->function.locals[ir::LocalId(variable)].kind != Local::Kind::Free)
    return realCells_.contains(variable);
  return world_.hasClosure(root_.source) && !world_.isCapturedByValue(root_.source, variable);
}

Val Interpreter::loadLocal(uint32_t variable) {
  Val& stored = frame_->state.variables[variable];
  stored = refined(stored);
  const Local& local = frame_->body->function.locals[ir::LocalId(variable)];
  // The prelude uses Nothing as a value.
  if (inPrelude() || (!stored.type.has(Kind::Nothing) && !inCell(variable))) return stored;

  const auto requireBound = [&](ir::ValueId bound) {
    // An inlined scope with a frame of its own sees the function's variables as free ones.
    const ir::Location& location = root_.body->function.locations[root_.inst->location];
    const bool inOwnFrame = constants_[location.scope].text == program_.functions[root_.source].name;
    if (local.kind == Local::Kind::Free || (local.kind == Local::Kind::Cell && !inOwnFrame))
      require(bound, "NameError",
              "cannot access free variable '" + local.name +
                  "' where it is not associated with a value in enclosing scope");
    else
      require(bound, "UnboundLocalError",
              "cannot access local variable '" + local.name + "' where it is not associated with a value");
  };
  if (inCell(variable)) {
    const Val content = readCell(stored);
    requireBound(test(content, Kinds::all() - Kind::Nothing));
    return restricted(content, Kinds::all() - Kind::Nothing);
  }
  requireBound(test(stored, Kinds::all() - Kind::Nothing));
  return stored = restricted(stored, Kinds::all() - Kind::Nothing);
}

void Interpreter::storeLocal(uint32_t variable, const Val& value) {
  const Local& local = frame_->body->function.locals[ir::LocalId(variable)];
  if (inPrelude() || local.kind == Local::Kind::Temporary) {
    frame_->state.variables[variable] = value;
  } else if (local.kind == Local::Kind::Iterator) {
    assign(variable, value);
  } else if (inCell(variable)) {
    const Val cell = frame_->state.variables[variable];
    writeCell(cell, settle(value));
    product_.variables[local.name].push_back(cell.type.is(Kind::Handle) ? value.type
                                                                        : Type::of(Kind::Object));
  } else {
    assign(variable, settle(value));
    product_.variables[local.name].push_back(value.type);
  }
}

void Interpreter::clearLocal(uint32_t variable) {
  assign(variable, inCell(variable) ? newCell(variable) : nothing());
}

Val Interpreter::cellOf(uint32_t variable) {
  if (inCell(variable) || world_.isCapturedByValue(root_.source, variable))
    return frame_->state.variables[variable];
  instance_.realCells.insert(variable);
  runAgain();
  emit_.deadEnd();
}

void Interpreter::assign(uint32_t variable, const Val& value) {
  frame_->state.variables[variable] = value;
  nameVariable(variable);
  if (!inPrelude()) pin(variable, value);
}

void Interpreter::nameVariable(uint32_t variable) {
  if (!program_.namesValues) return;
  const std::string name = frame_->body->nameOf(variable, constants_);
  if (name.empty()) return;
  // The prelude's name is better than none, until the user's code has one.
  for (const ir::ValueId part : frame_->state.variables[variable].parts)
    if (inPrelude())
      emit_.function().names.try_emplace(part, name);
    else if (namedByUser_.insert(part).second)
      emit_.function().names[part] = name;
}

void Interpreter::collectPinned(const Val& value, ir::ValueList& parts) {
  for (const Kind kind : value.type.kinds&(kAggregates | kNatives | Kind::Object | Kind::Known)) {
    const Val member = value.member(kind);
    if (flow_.hasClosedRecord(member.type)) continue;
    if (kAggregates.any(kind)) {
      // A tuple lets go of its last item first.
      const std::vector<Val> items = member.items();
      for (const Val& item : llvm::reverse(items)) collectPinned(item, parts);
    } else if (flow_.mayFinalize(member.type)) {
      parts.push_back(member.part());
    }
  }
}

void Interpreter::pin(uint32_t variable, const Val& value) {
  if (generator_) return pinInGenerator(variable, value);
  ir::ValueList parts;
  collectPinned(value, parts);
  if (parts.empty() && !root_.state.holding[variable]) return;
  root_.state.holding[variable] = !parts.empty();
  const auto found = pins_.find(variable);
  const auto [first, count] = found == pins_.end() ? std::pair(0U, 0U) : found->second;
  if (parts.size() > count) {
    instance_.pins[variable] = std::max<uint32_t>(instance_.pins[variable], parts.size());
    return runAgain();
  }
  parts.resize(count, emit_.zero(ir::Rep::Object));
  for (uint32_t i = 0; i < count; ++i) emit_.emit(Op::Pin, parts[i], {}, first + i);
}

} // namespace hasten::specialize
