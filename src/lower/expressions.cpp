// Operators and displays.
#include "lower/constants.h"
#include "lower/lowerer.h"
#include "support/fault.h"

#include <algorithm>

namespace hasten::lower {

ir::Operator operatorOf(Node op) {
  using enum ir::Operator;
  switch (op.kind()) {
  case Kind::Lt: return Less;
  case Kind::LtE: return LessEqual;
  case Kind::Eq: return Equal;
  case Kind::NotEq: return NotEqual;
  case Kind::Gt: return Greater;
  case Kind::GtE: return GreaterEqual;
  case Kind::Add: return Add;
  case Kind::Sub: return Subtract;
  case Kind::Mult: return Multiply;
  case Kind::MatMult: return MatrixMultiply;
  case Kind::Div: return TrueDivide;
  case Kind::FloorDiv: return FloorDivide;
  case Kind::Mod: return Modulo;
  case Kind::Pow: return Power;
  case Kind::LShift: return ShiftLeft;
  case Kind::RShift: return ShiftRight;
  case Kind::BitAnd: return And;
  case Kind::BitOr: return Or;
  case Kind::BitXor: return Xor;
  case Kind::USub: return Negative;
  case Kind::UAdd: return Positive;
  case Kind::Invert: return Invert;
  default: fault("this node is not an operator");
  }
}

ValueId Lowerer::plainValue(Node expression) {
  const Override marked(inAnnotation_, surroundings_.file && surroundings_.types.contains(expression));
  auto nested = deeper();
  auto here = at(expression);
  if (const auto early = hoisted_.find(expression); early != hoisted_.end())
    return emitOn(early->second, Op::LoadLocal);
  if (Object folded = folder_.fold(expression)) return constant(folded);
  if (const std::string* name = surroundings_.vocabulary.nameOf(expression)) {
    // Only an unbound name could have made it fail.
    for (const Node part : namesIn(expression)) {
      const Scope* owner = scope_->owner(scope_->mangle(part.name("id")));
      if (owner && owner->kind == Scope::Kind::TypeParameters) continue;
      auto atName = at(part);
      load(part.name("id"));
    }
    return constant(constants_.builtin(*name));
  }
  // The value of a type alias.
  if (surroundings_.isStandalone && inAnnotation_ && expression.is(Kind::Subscript, Kind::BinOp))
    return constant(constants_.builtin("typing.TypeAlias"));
  switch (expression.kind()) {
  case Kind::Name:
    // Called, it reads the frame that calls it.
    if (expression.name("id") == "super" && root_.free.contains("__class__") && !localNamed("super"))
      throw Refusal{RemarkKind::InspectsFrames, span_, "super"};
    return load(expression.name("id"));
  case Kind::Attribute:
  case Kind::Subscript: {
    Place where = place(expression);
    return accessPlace(where, where.load);
  }
  case Kind::NamedExpr: {
    ValueId result = value(expression["value"]);
    assign(expression["target"], result);
    return result;
  }
  case Kind::Slice: return emit(Op::MakeSlice, sliceParts(expression));
  case Kind::BinOp: return binary(expression);
  case Kind::UnaryOp: return unary(expression);
  case Kind::BoolOp: return booleanOperation(expression);
  case Kind::Compare: return comparison(expression);
  case Kind::IfExp: return conditional(expression);
  case Kind::Call:
    return surroundings_.frontEnd ? callSeenByFrontEnd(expression) : callExpression(expression);
  case Kind::Lambda: return functionObject(expression);
  case Kind::List: return listOf(expression.list("elts"));
  case Kind::Tuple: return tupleOf(expression.list("elts"));
  case Kind::Set: return setOf(expression.list("elts"));
  case Kind::Dict: return dictOf(expression.list("keys"), expression.list("values"));
  case Kind::ListComp:
  case Kind::SetComp:
  case Kind::DictComp: return comprehension(expression);
  case Kind::GeneratorExp: return generatorExpression(expression, outermostIterable(expression));
  case Kind::Yield: return suspend(valueOrNone(expression["value"]));
  case Kind::Await: return await(value(expression["value"]));
  case Kind::YieldFrom: return yieldFrom(expression);
  case Kind::JoinedStr: return joined(values(expression.list("values")));
  case Kind::FormattedValue: return formatted(expression);
  case Kind::TemplateStr: refuse("a template string");
  default: refuse("this kind of expression");
  }
}

ValueList Lowerer::values(const Nodes& expressions) {
  ValueList results;
  for (Node expression : expressions) results.push_back(value(expression));
  return results;
}

ValueList Lowerer::sliceParts(Node slice) {
  return {valueOrNone(slice["lower"]), valueOrNone(slice["upper"]), valueOrNone(slice["step"])};
}

ValueId Lowerer::binary(Node expression) {
  if (ValueId text = percentFormat(expression)) return text;
  return emitOperator(Op::Binary, operatorOf(expression["op"]),
                      {value(expression["left"]), value(expression["right"])});
}

ValueId Lowerer::unary(Node expression) {
  ValueId operand = value(expression["operand"]);
  if (expression["op"].is(Kind::Not)) return asObject(emit(Op::BoolNot, {asBool(operand)}));
  return emitOperator(Op::Unary, operatorOf(expression["op"]), {operand});
}

// Each item that fails has to release those before it, which takes code that is quadratic in their number.
bool Lowerer::holdsTooMany(const Nodes& items) {
  constexpr size_t kMostHeld = 200;
  return items.size() > kMostHeld && !folder_.foldAll(items);
}

ValueId Lowerer::collection(const Nodes& items, Op make, Op add, Op extend) {
  auto next = std::ranges::find_if(items, [](Node item) { return item.is(Kind::Starred); });
  // Only hashing can tell when an item was added.
  if ((make == Op::MakeSet && items.size() > kMaxStackedItems) || holdsTooMany(items)) next = items.begin();
  ValueId result = emit(make, values({items.begin(), next}));
  for (; next != items.end(); ++next) {
    bool isStarred = next->is(Kind::Starred);
    emit(isStarred ? extend : add, {result, value(isStarred ? (*next)["value"] : *next)});
  }
  return result;
}

ValueId Lowerer::tupleOf(const Nodes& items) {
  return hasStarred(items) || holdsTooMany(items) ? emit(Op::ListToTuple, {listOf(items)})
                                                  : emit(Op::MakeTuple, values(items));
}

ValueId Lowerer::setOf(const Nodes& items) {
  Object folded = items.size() > 2 ? folder_.foldAll(items) : Object();
  if (!folded) return collection(items, Op::MakeSet, Op::SetAdd, Op::SetUpdate);
  ValueId result = emit(Op::MakeSet);
  emit(Op::SetUpdate, {result, frozenSet(folded)});
  return result;
}

ValueId Lowerer::frozenSet(const Object& items, bool isSearched) {
  const syntax::SourceFile* file = surroundings_.file;
  Object spelling = file ? file->firstSpelling(Object::take(PyFrozenSet_New(items.get()))) : items;
  if (!surroundings_.isStandalone || isSearched) return constant(internFrozenSet(constants_, spelling));
  ValueList members;
  for (const Object& item : spelling.items()) members.push_back(constant(item));
  return emit(Op::Hook, {emit(Op::MakeList, members)},
              constants_.string("standalone.__constant_set__").index);
}

ValueId Lowerer::plainDict(const Nodes& pairs) {
  if (pairs.size() <= kMaxStackedItems) return emit(Op::MakeDict, values(pairs));
  ValueId result = emit(Op::MakeDict);
  for (size_t i = 0; i < pairs.size(); i += 2)
    emit(Op::SetItem, {result, value(pairs[i]), value(pairs[i + 1])});
  return result;
}

ValueId Lowerer::dictOf(const Nodes& keys, const Nodes& items) {
  ValueId result;
  Nodes pairs;
  auto flush = [&] {
    if (result && pairs.empty()) return;
    ValueId part = plainDict(std::exchange(pairs, {}));
    result ? void(emit(Op::DictUpdate, {result, part})) : void(result = part);
  };
  for (size_t i = 0; i < keys.size(); ++i) {
    if (keys[i]) {
      pairs.insert(pairs.end(), {keys[i], items[i]});
      continue;
    }
    flush();
    emit(Op::DictUpdate, {result, value(items[i])});
  }
  flush();
  return result;
}

ValueId Lowerer::iterable(Node expression, bool isSearched) {
  if (!expression.is(Kind::List, Kind::Set)) return value(expression);
  Object folded = folder_.foldAll(expression.list("elts"));
  if (!folded) return value(expression);
  return expression.is(Kind::Set) ? frozenSet(folded, isSearched) : constant(folded);
}

} // namespace hasten::lower
