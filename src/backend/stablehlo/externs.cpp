// The functions that prelude/xla/runtime.py declares, and those of C's that the rest of the prelude calls.

#include "backend/stablehlo/arrays.h"
#include "backend/stablehlo/mathematics.h"
#include "backend/stablehlo/translator.h"

#include <llvm/ADT/StringRef.h>

namespace hasten::stablehlo {
namespace {

using Sort = Item::Kind;

/// A zero stands for a member that its union is not, so no run gets here with one.
const Item& handleIn(const Item& operand) {
  if (operand.kind < Sort::Number) throw PathFails();
  return operand; // NOLINT(bugprone-return-const-ref-from-parameter)
}

const std::string& textIn(const Item& operand) {
  if (!operand.is(Sort::Text)) throw Refusal("XLA can use a str only if it is a constant");
  return operand.text;
}

Item withCells(State& state, Item argument) {
  for (Item& item : argument.items) item = withCells(state, item);
  if (!argument.is(Sort::Array)) return argument;
  Item array = newArray(state, argument.value);
  state.heap.at(array.cell).access = Cell::Access::Argument;
  return array;
}

Item emptyItem(const std::string& what) {
  return {what == "tuple"      ? Sort::Tuple
          : what == "list"     ? Sort::List
          : what == "slice"    ? Sort::Slice
          : what == "ellipsis" ? Sort::Ellipsis
                               : Sort::None};
}

/// Gives an int.
Value measured(State& state, const std::string& what, const Item& item, Value axis) {
  Graph& graph = state.graph();
  if (item.is(Sort::Either)) {
    const Value first = measured(state, what, item.items[0], axis);
    return select(item.value, first, measured(state, what, item.items[1], axis));
  }
  if (what == "is array") return graph.integer(item.is(Sort::Array));
  if (what == "index") return indexOf(state, item, "an index");
  const Type type = item.is(Sort::Array) ? typeOfArray(state, item) : tensorOf(state, item)->type;
  if (what == "ndim" || what == "size")
    return graph.integer(what == "ndim" ? std::ssize(type.shape) : sizeOf(type.shape));
  if (what == "itemsize" || what == "kind")
    return graph.integer(what == "kind" ? type.dtype.kind : type.dtype.size);
  if (!axis.integer()) throw Unsettled("an axis has to be a constant for XLA");
  if (*axis.integer() >= std::ssize(type.shape)) throw PathFails();
  return graph.integer(type.shape[*axis.integer()]);
}

/// As `bool`, `int` or `float` gives it. Any array of one element has a truth.
Value asPythonNumber(State& state, const Item& item, Dtype dtype) {
  if (item.is(Sort::Either) && !unified(state, item).is(Sort::Array)) {
    const Value first = asPythonNumber(state, item.items[0], dtype);
    return select(item.value, first, asPythonNumber(state, item.items[1], dtype));
  }
  const Value x = tensorOf(state, item);
  if (dtype.isBool() ? sizeOf(x.shape()) != 1 : x.rank() != 0) throw PathFails();
  return cast(state, reshape(x, {}), dtype, true);
}

} // namespace

Item Translator::callExtern(State& state, const std::string& symbol, const std::vector<Item>& operands) {
  const auto handle = [&](size_t index) -> const Item& { return handleIn(operands[index]); };
  const auto text = [&](size_t index) -> const std::string& { return textIn(operands[index]); };
  const auto rawsFrom = [&](size_t start) {
    Values values;
    for (const Item& operand : llvm::drop_begin(operands, start)) values.push_back(rawValue(operand));
    return values;
  };
  llvm::StringRef name = symbol;
  if (!name.consume_front("hasten_xla_")) {
    if (name == "hasten_new_function") return {};
    const auto isFloat = [](const Item& item) { return item.is(Sort::Raw) && item.value.dtype().isFloat(); };
    if (const Value result = llvm::all_of(operands, isFloat) ? mathFunction(symbol, rawsFrom(0)) : Value())
      return Item::raw(result);
    throw Untranslated("XLA has only numbers and arrays, and this needs the runtime's `" + symbol + "`");
  }

  if (name == "argument") return withCells(state, arguments_.at(*rawValue(operands[0]).integer()));
  if (name == "result") return state.statics[{}] = handle(0);
  if (name == "math" || name == "math_of_two") return Item::raw(mathFunction(text(0), rawsFrom(1)));

  if (name == "of_bool" || name == "of_int" || name == "of_float") return Item::number(rawValue(operands[0]));
  if (name == "of_text" || name == "of_dtype")
    return {.kind = name == "of_text" ? Sort::Text : Sort::Dtype, .text = text(0)};
  if (name == "empty") return emptyItem(text(0));
  if (name == "append") {
    Item longer = handle(0);
    if (longer.is(Sort::Either))
      throw Unsettled("the length of a sequence depends on a value that is not constant");
    return longer.items.push_back(handle(1)), longer;
  }
  if (name == "item") return handle(0).items.at(*rawValue(operands[1]).integer());
  if (name == "to_bool" || name == "to_int" || name == "to_float")
    return Item::raw(asPythonNumber(state, handle(0),
                                    name == "to_bool"  ? kBool
                                    : name == "to_int" ? kInt64
                                                       : kFloat64));
  if (name == "measure") return Item::raw(measured(state, text(0), handle(1), rawValue(operands[2])));
  if (name == "dtype") return {.kind = Sort::Dtype, .text = tensorOf(state, handle(0)).dtype().name()};
  if (name == "same_dtype")
    return Item::raw(
        state.graph().truth(dtypeOf(state, handle(0), kFloat64) == dtypeOf(state, handle(1), kFloat64)));

  if (name == "call") return callRoutine(state, text(0), handle(1).items, handle(2).items);
  if (name == "operate")
    return applyOperator(state, text(0), *rawValue(operands[1]).integer() != 0, handle(2).items);
  if (name == "load") return subscript(state, handle(0), handle(1));
  if (name == "store") return storeSubscript(state, handle(0), handle(1), handle(2)), Item();
  throw Untranslated("`" + symbol + "` is not translated for XLA");
}

} // namespace hasten::stablehlo
