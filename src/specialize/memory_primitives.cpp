// The primitives that make, read and write native memory. prelude/primitives.py documents each of these.

#include "specialize/interpreter.h"
#include "support/fault.h"

#include <llvm/ADT/Sequence.h>

namespace hasten::specialize {

using ir::Op;
using ir::Range;
using ir::Rep;

struct MemoryPrimitives {
  using I = Interpreter;
  using Values = llvm::ArrayRef<Val>;
  using Handler = Val (*)(I&, Values);

  static Val listOp(Interpreter& in, Op op, Values a) {
    ir::ValueList parts;
    for (const Val& value : a) parts.push_back(value.part());
    const std::optional<ir::Edge> edge = ir::has(op, ir::Fails) ? std::optional(in.failure()) : std::nullopt;
    const ir::LayoutId layout = in.layoutOf(a[0]);
    ir::Inst& inst = in.emit_.emit(op, parts, {}, layout.index);
    if (edge) inst.edges.push_back(*edge);
    return Interpreter::none();
  }

  static Val length(Interpreter& in, Values a) {
    const ir::LayoutId layout = in.layoutOf(a[0]);
    return {Type::ofInts(Range::length()),
            in.emit_.emit(Op::ListLength, a[0].parts, ir::Value{Rep::Int, Range::length()}, layout.index)
                .results};
  }

  /// The type of one item of a list's tuples, and its columns.
  static std::pair<Type, llvm::SmallVector<int64_t>> itemColumns(Interpreter& in, Values a) {
    const Type element = in.flow_.elements(a[0].type.native());
    if (element.empty()) in.emit_.deadEnd();
    HASTEN_ASSERT(element.is(Kind::Tuple), "expected a list of tuples");
    const auto items =
        llvm::ArrayRef(element.tuple.items()).take_front(static_cast<size_t>(a[2].type.ints.low) + 1);
    int64_t end = 0;
    for (const Type& item : items) end += static_cast<int64_t>(partCount(item));
    const int64_t first = end - static_cast<int64_t>(partCount(items.back()));
    return {items.back(), llvm::to_vector(llvm::seq(first, end))};
  }

  static Val loadItem(Interpreter& in, Values a) {
    const auto [type, columns] = itemColumns(in, a);
    return in.loadColumns(Op::ListLoad, a[0], a[1], type, columns);
  }

  static Val storeItem(Interpreter& in, Values a) {
    const Type element = in.flow_.elements(a[0].type.native());
    if (element.empty()) in.emit_.deadEnd();
    std::vector<Type> items = element.tuple.items();
    items[static_cast<size_t>(a[2].type.ints.low)] = a[3].type;
    in.flow_.store(a[0].type.native(), Type::ofAggregate(Kind::Tuple, Aggregate::of(std::move(items))));
    const auto [type, columns] = itemColumns(in, a);
    in.storeColumns(a[0], a[1], in.convert(a[3], type), type, columns, true);
    return Interpreter::none();
  }

  static Val blank(Interpreter& in, Values a) {
    const Type element = in.flow_.elements(a[0].type.native());
    ir::ValueList zeros;
    for (const ir::Value& part : partsOf(element)) zeros.push_back(in.emit_.zero(part.rep));
    const auto columns = llvm::to_vector(llvm::seq(static_cast<int64_t>(zeros.size())));
    in.storeColumns(a[0], a[1], zeros, element, columns, false);
    return Interpreter::none();
  }

  static const std::map<std::string_view, Handler>& table() {
    static const std::map<std::string_view, Handler> kTable = {
        {"new_list", [](I& in, Values a) { return in.newScratch(Kind::List, "list", a[0]); }},
        {"new_bytearray", [](I& in, Values a) { return in.newScratch(Kind::ByteArray, "bytearray", a[0]); }},
        {"new_native",
         [](I& in, Values a) {
           return in.newScratch(kindsNamed(in.textOf(a[0])).first(), std::string(in.textOf(a[1])),
                                in.intVal(1));
         }},
        {"length", length},
        {"reserve", [](I& in, Values a) { return listOp(in, Op::ListReserve, a); }},
        {"set_length", [](I& in, Values a) { return listOp(in, Op::ListSetLength, a); }},
        {"move", [](I& in, Values a) { return listOp(in, Op::ListMove, a); }},
        {"load", [](I& in, Values a) { return in.loadElement(Op::ListLoad, a[0], a[1]); }},
        {"take", [](I& in, Values a) { return in.loadElement(Op::ListTake, a[0], a[1]); }},
        {"init", [](I& in, Values a) { return in.storeElement(a[0], a[1], a[2], false), I::none(); }},
        {"store", [](I& in, Values a) { return in.storeElement(a[0], a[1], a[2], true), I::none(); }},
        {"load_item", loadItem},
        {"store_item", storeItem},
        {"blank", blank},
        {"is_never_filled",
         [](I& in, Values a) {
           return in.boolVal(in.emit_.boolConstant(in.flow_.elements(a[0].type.native()).empty()));
         }},
        {"kept", [](I& in, Values a) { return in.settle(in.published(a[0])); }},
    };
    return kTable;
  }
};

std::optional<Val> Interpreter::callMemoryPrimitive(const std::string& name, Values arguments) {
  const auto found = MemoryPrimitives::table().find(name);
  if (found == MemoryPrimitives::table().end()) return std::nullopt;
  return found->second(*this, arguments);
}

} // namespace hasten::specialize
