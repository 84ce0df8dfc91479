// The primitives for arrays. prelude/ndarrays/primitives.py documents each of these.

#include "lower/dtype_names.h"
#include "lower/form_text.h"
#include "specialize/interpreter.h"
#include "support/fault.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::specialize {
namespace {

using ir::Element;
using numpy::Dtype;

/// The regions below this are the prelude's to give out.
constexpr int kFirstRegion = 3;

/// The narrowest of this kind that has at least this size. Null if there is none.
const Dtype* narrowest(char kind, int size) {
  const auto* found = std::ranges::find_if(
      numpy::kDtypes, [&](const Dtype& dtype) { return dtype.kind == kind && dtype.size >= size; });
  return found == std::end(numpy::kDtypes) ? nullptr : found;
}

/// The size of the narrowest float that NumPy takes to hold a value of the dtype, or each half of one.
int floatSize(const Dtype& dtype) {
  return dtype.kind == 'f' ? dtype.size : dtype.kind == 'c' ? dtype.size / 2 : std::min(2 * dtype.size, 8);
}

const Dtype* promote(const Dtype* a, const Dtype* b) {
  if (a->kind == 'b' || b->kind == 'b') return a->kind == 'b' ? b : a;
  if (a->kind == b->kind) return a->size > b->size ? a : b;
  const int size = std::max(floatSize(*a), floatSize(*b));
  if (a->kind == 'c' || b->kind == 'c') return narrowest('c', 2 * size);
  if (a->kind == 'f' || b->kind == 'f') return narrowest('f', size);
  const auto signedSize = [](const Dtype* dtype) {
    return dtype->kind == 'u' ? 2 * dtype->size : dtype->size;
  };
  const Dtype* both = narrowest('i', std::max(signedSize(a), signedSize(b)));
  return both != nullptr ? both : narrowest('f', 8);
}

/// As in "float64", "f8" and "int". Null for any other text.
const Dtype* dtypeSpelled(std::string_view text) {
  if (text == "int" || text == "int_" || text == "intp") return numpy::dtypeNamed("int64");
  if (text == "float" || text == "double") return numpy::dtypeNamed("float64");
  if (text == "complex") return numpy::dtypeNamed("complex128");
  if (text == "bool_") return numpy::dtypeNamed("bool");
  for (const Dtype& dtype : numpy::kDtypes)
    if (text == dtype.name || text == dtype.kind + std::to_string(dtype.size)) return &dtype;
  return nullptr;
}

Element elementOf(const Dtype& dtype) {
  if (dtype.kind == 'f') return dtype.size == 4 ? Element::F32 : Element::F64;
  // The ints are in the order of NumPy's numbers.
  return static_cast<Element>(dtype.number);
}

} // namespace

using ir::Op;
using ir::Range;
using ir::Rep;

struct NumpyPrimitives {
  using I = Interpreter;
  using Values = llvm::ArrayRef<Val>;
  using Handler = Val (*)(I&, Values);

  static Val answer(I& in, bool value) { return in.boolVal(in.emit_.boolConstant(value)); }
  static int64_t number(const Val& constant) { return static_cast<int64_t>(constant.type.ints.low); }

  /// A NaN unless it is a constant number.
  static double valueOf(I& in, const Val& value) {
    if (value.type.is(Kind::Int) && value.type.ints.single()) return static_cast<double>(value.type.ints.low);
    if (!value.type.is(Kind::Float) || !value.type.constant) return std::numeric_limits<double>::quiet_NaN();
    return std::bit_cast<double>(in.constants_[value.type.constant].number);
  }

  static const Dtype& dtype(I& in, const Val& name) {
    const Dtype* found = numpy::dtypeNamed(in.textOf(name));
    HASTEN_ASSERT(found != nullptr, "there is no dtype " + in.textOf(name));
    return *found;
  }

  static std::string formArgument(I& in, const Val& record, size_t index) {
    HASTEN_ASSERT(record.type.has(Kind::Record), "expected a record of NumPy's");
    return argumentsOfForm(in.constants_[record.type.record.name].text).at(index);
  }

  static Val typedRecord(I& in, Values a) {
    std::vector<std::string> arguments;
    for (const Val& part : a[1].items())
      arguments.push_back(part.type.is(Kind::Int) ? std::to_string(number(part)) : in.textOf(part));
    const std::string name = arguments.empty() ? in.textOf(a[0]) : composeForm(in.textOf(a[0]), arguments);
    return Val::ofItems(a.drop_front(2), Kind::Record, {}, in.constants_.string(name));
  }

  static Val dtypeMeant(I& in, Values a) {
    const Type& type = a[0].type;
    if (type.is(Kind::None) && a.size() == 2) return a[1];
    if (!type.isUnion() && in.hasRecord(type, "numpy dtype")) return in.stringVal(formArgument(in, a[0], 0));
    llvm::StringRef text;
    if (type.is(Kind::Str) && type.constant) text = in.textOf(a[0]);
    if (type.is(Kind::Known) && type.known.what == Known::What::Builtin)
      text = llvm::StringRef(in.constants_[ir::ConstantId(type.known.id)].text).split('.').second;
    const Dtype* found = dtypeSpelled(text);
    return in.stringVal(found != nullptr ? found->name : "");
  }

  static Val dtypeAnnotated(I& in, Values a) {
    const Type& type = a[0].type;
    llvm::StringRef name;
    if (type.is(Kind::Str) && type.constant) name = in.textOf(a[0]);
    if (type.is(Kind::Known) && type.known.what == Known::What::Builtin)
      name = llvm::StringRef(in.constants_[ir::ConstantId(type.known.id)].text).split('.').second;
    const Dtype* found = numpy::dtypeAnnotated(name);
    return in.stringVal(found != nullptr ? found->name : "");
  }

  static Val withoutObject(I& in, Values a) {
    const ClassId id = in.birth(Kind::Record, kViewOfArray);
    if (in.flow_.isOnHeap(id)) return I::nothing();
    return Val::ofItems(a[0].items(), Kind::Record, in.flow_.root(id), a[0].type.record.name);
  }

  static int64_t region(const Val& value) { return value.type.ints.single() ? number(value) : 0; }

  static Val loadNumber(I& in, Values a) {
    const Dtype& of = dtype(in, a[0]);
    const int bits = 8 * of.size;
    const Type type =
        of.kind == 'b'   ? Type::of(Kind::Bool)
        : of.kind == 'f' ? Type::of(Kind::Float)
                         : Type::ofInts(of.kind == 'u' ? Range::unsignedBits(bits) : Range::signedBits(bits));
    return {type, in.emit_
                      .emit(Op::MemoryLoad, {a[2].part(), a[3].part(), a[4].part()}, partsOf(type),
                            static_cast<int64_t>(elementOf(of)), region(a[1]))
                      .results};
  }

  static Val storeNumber(I& in, Values a) {
    in.emit_.emit(Op::MemoryStore, {a[2].part(), a[3].part(), a[4].part(), a[5].part()}, {},
                  static_cast<int64_t>(elementOf(dtype(in, a[0]))), region(a[1]));
    return I::none();
  }

  template <Op Which>
  static Val wrapping(I& in, Values a) {
    return in.wrappingOp(Which, a[0], a[1]);
  }

  static Val axisPosition(I& in, Values a) {
    const Range index = a[0].type.ints;
    const Range range = (index.low >= 0 ? index : Range::all()).meet({0, a[1].type.ints.high - 1});
    const auto raise = [&]() -> Val { in.callRuntime("raise_axis_index", a), in.emit_.deadEnd(); };
    if (range.empty()) raise();
    const ir::ValueList parts{in.confined(a[0]), a[1].part()};
    Path inside = in.emit_.suspend();
    const ir::BlockId outside = in.emit_.addBlock(true);
    I::Outcomes ignored;
    in.explore({outside, inside.facts}, ignored, raise);
    in.emit_.resume(std::move(inside));
    ir::Inst& inst = in.emit_.emit(Op::IntPosition, parts, ir::Value{Rep::Int, range});
    inst.edges.push_back({outside});
    return in.sanitizedIndex(in.received(Type::ofInts(range), ir::ValueList(inst.results)), a[1]);
  }

  static Val hasConstantSize(I& in, Values a) {
    const double size = std::abs(valueOf(in, a[0]));
    return answer(in, valueOf(in, a[1]) <= size && size <= valueOf(in, a[2]));
  }

  static Val watch(I& in, Values a) {
    const ir::ExternId callee = in.world_.library.external(SourceFunctionId(a[0].type.known.id));
    ir::ValueList parts;
    for (const Val& value : a.drop_front(2))
      parts.push_back(value.type.has({Kind::Char, Kind::Str}) ? in.box(value) : value.part());
    const ir::Edge edge = in.failure();
    in.emit_.emit(Op::FloatWatch, parts, {}, callee.index, number(a[1])).edges.push_back(edge);
    return I::none();
  }

  static Val atOrigin(I& in, Values a) {
    const ir::Inst* maker =
        number(a[0]) < 0 ? in.root_.inst : &in.root_.body->definitionOf(ir::ValueId(number(a[0])));
    const llvm::SaveAndRestore current(in.root_.inst, maker);
    return in.call(a[1], I::none(), {a.drop_front(2).vec()});
  }

  static Op opOf(ir::Operator which) { return ir::isComparison(which) ? Op::Compare : Op::Binary; }

  static Val operate(I& in, Values a) {
    const auto which = static_cast<ir::Operator>(number(a[0]));
    if (a.size() == 3) return in.binary(opOf(which), which, a[1], a[2]);
    return in.dispatch("__" + std::string(ir::nameOf(which)) + "__", Op::Unary, a[1], number(a[0]));
  }

  static Val operateOnObjects(I& in, Values a) {
    const std::vector<Val> operands = a[1].items();
    const Op op = operands.size() == 1 ? Op::Unary : opOf(static_cast<ir::Operator>(number(a[0])));
    return in.objectOp(op, operands, number(a[0]), Handover::Deep);
  }

  /// What `numpy.array` is likely to make of a value. With no dtype, it is no array of numbers.
  struct Literal {
    const Dtype* dtype = nullptr;
    int rank = 0;
    bool isDtypeSure = true;
    bool isRankSure = true;
  };

  static Literal literalOfRow(llvm::ArrayRef<Literal> items) {
    if (items.empty()) return {};
    Literal row = items.front();
    for (const Literal& item : items) {
      if (row.dtype == nullptr || item.dtype == nullptr || item.rank != row.rank) return {};
      row = {promote(row.dtype, item.dtype), row.rank, row.isDtypeSure && item.isDtypeSure,
             row.isRankSure && item.isRankSure};
    }
    return ++row.rank <= numpy::kMostDimensions ? row : Literal();
  }

  static Literal literalOfType(I& in, const Type& type, int depth) {
    if (type.empty() || depth > numpy::kMostDimensions) return {};
    std::vector<Literal> parts;
    if (type.isUnion()) {
      for (const Kind kind : type.kinds) parts.push_back(literalOfType(in, type.only(kind), depth));
      const Literal any = literalOfRow(parts);
      const auto agrees = [&](const Literal& part) { return part.dtype == any.dtype; };
      return {any.dtype, any.rank - 1, any.isDtypeSure && std::ranges::all_of(parts, agrees), any.isRankSure};
    }
    if (type.is(Kind::Bool) || type.is(Kind::Float)) return {dtypeSpelled(nameOf(type.kind()))};
    if (type.is(Kind::Int)) return {dtypeSpelled("int"), 0, type.ints.within(Range::i64())};
    if (type.is(Kind::Tuple)) {
      for (const Type& item : type.tuple.items()) parts.push_back(literalOfType(in, item, depth + 1));
      return literalOfRow(parts);
    }
    if (type.is(Kind::List)) {
      // An empty one gives one dimension of float64.
      const Literal row = literalOfRow(literalOfType(in, in.flow_.elements(type.native()), depth + 1));
      return {row.dtype, row.rank, row.isDtypeSure && row.dtype == dtypeSpelled("float"), row.rank == 1};
    }
    const std::string head = type.is(Kind::Record) ? in.modelPrefix(type) : "";
    if (head == "complex") return {dtypeSpelled(head)};
    if (head == "range") return {dtypeSpelled("int"), 1, false};
    if (head != "numpy scalar" && head != "numpy array") return {};
    const Dtype* held = numpy::dtypeNamed(formArgument(in, {type}, 0));
    return {held, head == "numpy array" ? std::stoi(formArgument(in, {type}, 1)) : 0,
            !in.mayBePythonNumber(type) || held->kind == 'f'};
  }

  /// A display shows that it is not empty, and what each item is.
  static Literal literalOfValue(I& in, ir::ValueId value) {
    const ir::Inst& maker = in.root_.body->definitionOf(value);
    if (maker.op != Op::MakeList || maker.operands.empty() || in.root_.body->isShared(value))
      return literalOfType(in, in.flow_.current(in.root_.values[value].type), 0);
    std::vector<Literal> items;
    for (const ir::ValueId item : maker.operands) items.push_back(literalOfValue(in, item));
    return literalOfRow(items);
  }

  static Val literalForm(I& in, Values a) {
    const ir::Inst& user = *in.root_.inst;
    const bool isFirstArgument = in.model_.isDirect && user.op == Op::Call && user.operands.size() > 3 &&
                                 a[0].type.is(Kind::List) &&
                                 in.root_.values[user.operands[3]].parts == a[0].parts;
    const Literal found =
        isFirstArgument ? literalOfValue(in, user.operands[3]) : literalOfType(in, a[0].type, 0);
    return Val::ofItems({in.stringVal(found.dtype != nullptr ? found.dtype->name : ""), in.intVal(found.rank),
                         answer(in, found.isDtypeSure), answer(in, found.isRankSure)});
  }

  static Val displayLength(I& in, Values a) {
    for (const ir::ValueId operand : in.root_.inst->operands) {
      if (in.root_.values[operand].parts != a[0].parts) continue;
      const ir::Inst& maker = in.root_.body->definitionOf(operand);
      if (maker.op == Op::MakeList && !in.root_.body->isShared(operand))
        return in.intVal(maker.operands.size());
    }
    return in.intVal(-1);
  }

  static Val elementSample(I& in, Values a) {
    Val sample{in.flow_.elements(a[0].type.native())};
    for (const ir::Value& part : partsOf(sample.type)) sample.parts.push_back(in.emit_.zero(part.rep));
    return sample.type.empty() ? I::nothing() : sample;
  }

  static llvm::StringRef modelledName(I& in) {
    llvm::StringRef key = in.model_.key;
    return key.ends_with("__") ? key.rsplit('.').first : key;
  }

  static const std::map<std::string_view, Handler>& table() {
    static const std::map<std::string_view, Handler> kTable = {
        {"typed_record", typedRecord},
        {"dtype_of", [](I& in, Values a) { return in.stringVal(formArgument(in, a[0], 0)); }},
        {"ndim_of", [](I& in, Values a) { return in.intVal(std::stoi(formArgument(in, a[0], 1))); }},
        {"dtype_meant", dtypeMeant},
        {"dtype_annotated", dtypeAnnotated},
        {"has_kind",
         [](I& in, Values a) {
           return answer(in, llvm::is_contained(in.textOf(a[1]), dtype(in, a[0]).kind));
         }},
        {"item_size", [](I& in, Values a) { return in.intVal(dtype(in, a[0]).size); }},
        {"type_number", [](I& in, Values a) { return in.intVal(dtype(in, a[0]).number); }},
        {"promoted",
         [](I& in, Values a) { return in.stringVal(promote(&dtype(in, a[0]), &dtype(in, a[1]))->name); }},
        {"is_among",
         [](I& in, Values a) {
           return answer(in, llvm::is_contained(llvm::split(in.textOf(a[1]), ' '), in.textOf(a[0])));
         }},
        {"is_constant_equal",
         [](I& in, Values a) { return answer(in, valueOf(in, a[0]) == valueOf(in, a[1])); }},
        {"is_ellipsis",
         [](I& in, Values a) {
           const ir::ConstantId id = a[0].type.constant;
           return answer(in, id && in.constants_[id].kind == ir::Constant::Kind::Ellipsis);
         }},
        {"without_object", withoutObject},
        {"new_region",
         [](I& in, Values) { return in.intVal(kFirstRegion + in.birth(Kind::Record, "region").index); }},
        {"load_number", loadNumber},
        {"store_number", storeNumber},
        {"wrapping_add", wrapping<Op::IntAdd>},
        {"wrapping_subtract", wrapping<Op::IntSubtract>},
        {"wrapping_multiply", wrapping<Op::IntMultiply>},
        {"axis_position", axisPosition},
        {"has_constant_size", hasConstantSize},
        {"watch", watch},
        {"modelled_builtin", [](I& in, Values) { return in.builtinVal(modelledName(in).str()); }},
        {"modelled_name", [](I& in, Values) { return in.stringVal(modelledName(in).rsplit('.').second); }},
        {"may_defer", [](I& in, Values) { return answer(in, in.mayDefer_ && in.model_.isDirect); }},
        {"current_origin",
         [](I& in, Values) {
           return in.intVal(in.mayDefer_ && in.model_.isDirect ? int64_t{in.root_.inst->result().index} : -1);
         }},
        {"at_origin", atOrigin},
        {"literal_form", literalForm},
        {"display_length", displayLength},
        {"element_sample", elementSample},
        {"operate", operate},
        {"operate_on_objects", operateOnObjects},
        {"operate_in_place",
         [](I& in, Values a) {
           return in.objectOp(Op::InPlace, a.drop_front(), number(a[0]), Handover::Deep);
         }},
        {"fallback_given",
         [](I& in, Values a) {
           const llvm::SaveAndRestore given(in.evaluated_, a[0].part());
           return in.model_.fallback(Handover::Deep);
         }},
    };
    return kTable;
  }
};

std::optional<Val> Interpreter::callNumpyPrimitive(const std::string& name, Values arguments) {
  const auto found = NumpyPrimitives::table().find(name);
  if (found == NumpyPrimitives::table().end()) return std::nullopt;
  return found->second(*this, arguments);
}

} // namespace hasten::specialize
