// What the prelude cannot say in Python. prelude/primitives.py documents each of these.

#include "specialize/copying.h"
#include "specialize/interpreter.h"
#include "support/fault.h"

#include <cmath>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace hasten::specialize {

using ir::Op;
using ir::Range;
using ir::Rep;

struct Primitives {
  using Values = llvm::ArrayRef<Val>;
  using Handler = Val (*)(Interpreter&, Values);

  static Val answer(Interpreter& in, bool value) { return in.boolVal(in.emit_.boolConstant(value)); }
  static Kinds kinds(Interpreter& in, const Val& names) { return kindsNamed(in.textOf(names)); }

  static Kinds kindsOf(Interpreter& in, Values a) { return in.kindsMeant(a[0].type, kinds(in, a[1])); }

  static Val mayHold(Interpreter& in, const Val& value, Kinds wanted) {
    return answer(in, in.flow_.anyWithin(value.type, [&](const Type& inner) {
      return inner.has(in.kindsMeant(inner, wanted)) && !inner.constant;
    }));
  }

  template <Handover How>
  static Val fallback(Interpreter& in, Values /*unused*/) {
    HASTEN_ASSERT(in.model_.fallback, "the prelude falls back outside a model");
    return in.model_.fallback(How);
  }
  template <Op Which>
  static Val intOp(Interpreter& in, Values a) {
    return in.intOp(Which, a[0], a[1]);
  }
  template <Op Which>
  static Val floatOp(Interpreter& in, Values a) {
    return in.floatOp(Which, a);
  }

  static Val record(Interpreter& in, Values a, bool lazy) {
    ClassId& id = in.model_.context->records;
    if (!id) id = in.flow_.add(Kind::Record, in.textOf(a[0]));
    in.flow_[id].lazy = lazy;
    Val made = Val::ofItems(a.drop_front(), Kind::Record, in.flow_.root(id), a[0].type.constant);
    if (made.type.depth(kAggregates) <= limits::kDeepestRecord && made.parts.size() <= limits::kWidestRecord)
      return made;
    // The next pass has CPython make it.
    in.flow_.escape(id, "is too large or too deeply nested");
    if (in.flow_.escaped(id)) throw OverLimit{in.flow_.here.function, limits::typeDepth()};
    in.emit_.deadEnd();
  }

  template <bool Rising>
  static Val counter(Interpreter& in, Values a) {
    Range span = a[1].type.ints;
    if (Rising)
      span.high = std::max(span.high, a[2].type.ints.high);
    else
      span.low = std::min(span.low, a[2].type.ints.low);
    const Val value{Type::ofInts(span), a[0].parts};
    if (span.single()) return in.intVal(span.low);
    // A new value, so that what the path knows of the old one does not narrow it again.
    return {value.type, in.emit_.emit(Op::IntRefine, a[0].parts, ir::Value{Rep::Int, span}).results};
  }

  static Val withMembers(Interpreter& in, const Val& function, std::vector<Val> items, size_t start,
                         Values more) {
    if (start == items.size()) {
      std::vector<Val> arguments{Val::ofItems(items)};
      llvm::append_range(arguments, more);
      return in.call(function, Interpreter::none(), {arguments});
    }
    const Val item = in.probe(items[start], in.mayBePythonNumber(items[start].type) ? kNumbers : Kinds());
    const llvm::SaveAndRestore defers(in.mayDefer_, in.mayDefer_ && !in.refined(item).type.isUnion());
    return in.split(item, [&](const Val& member) {
      items[start] = member;
      return withMembers(in, function, items, start + 1, more);
    });
  }

  static Val position(Interpreter& in, Values a) { return in.sanitizedIndex(guardedPosition(in, a), a[1]); }

  static Val guardedPosition(Interpreter& in, Values a) {
    const Range index = a[0].type.ints;
    const Range size = a[1].type.ints;
    if (index.within({0, size.low - 1})) return a[0];
    if (index.high < 0) {
      const Val fromEnd = in.intOp(Op::IntAdd, a[0], a[1]);
      in.require(in.binary(Op::Compare, ir::Operator::GreaterEqual, fromEnd, in.intVal(0)).part(),
                 "IndexError", std::string(in.textOf(a[2])));
      return in.refined(fromEnd);
    }
    const Range range = (index.low >= 0 ? index : Range::all()).meet({0, size.high - 1});
    if (range.empty()) in.raise("IndexError", std::string(in.textOf(a[2])));
    const ir::ValueList parts{in.confined(a[0]), a[1].part()};
    const ir::Edge edge = in.failure("IndexError", std::string(in.textOf(a[2])));
    ir::Inst& inst = in.emit_.emit(Op::IntPosition, parts, ir::Value{Rep::Int, range});
    inst.edges.push_back(edge);
    return in.received(Type::ofInts(range), ir::ValueList(inst.results));
  }

  static Val intToFloat(Interpreter& in, Values a) {
    const Range range = a[0].type.ints;
    if (range.single() && range.within(Range::signedBits(53))) {
      const auto bits = std::bit_cast<int64_t>(static_cast<double>(range.low));
      return in.constantVal(in.constants_.intern({ir::Constant::Kind::Float, bits}));
    }
    const ir::ValueId integer = in.confined(a[0]);
    const std::optional<ir::Edge> edge =
        range.within(Range::i64()) ? std::nullopt : std::optional(in.failure());
    ir::Inst& inst = in.emit_.emit(Op::IntToFloat, integer, ir::Value{Rep::F64});
    if (edge) inst.edges.push_back(*edge);
    return {{.kinds = Kind::Float, .notNegative = range.low >= 0}, inst.results};
  }

  static Val floatToInt(Interpreter& in, Values a) {
    const ir::Edge edge = in.failure();
    ir::Inst& inst = in.emit_.emit(Op::IntFromFloat, a[0].parts, ir::Value{Rep::Int});
    inst.edges.push_back(edge);
    return {Type::of(Kind::Int), inst.results};
  }

  static Val boolToInt(Interpreter& in, Values a) {
    if (const std::optional<bool> truth = in.emit_.truthOf(a[0].part())) return in.intVal(*truth ? 1 : 0);
    return {Type::ofInts({0, 1}),
            in.emit_.emit(Op::IntFromBool, a[0].parts, ir::Value{Rep::Int, {0, 1}}).results};
  }

  static Val stop(Interpreter& in, Values /*unused*/) {
    in.exhausted_->push_back({in.emit_.suspend(), Interpreter::none()});
    in.emit_.deadEnd();
  }

  static Val applyOrStop(Interpreter& in, Values a) {
    const auto call = [&](const Val& callee) { return in.call(callee, Interpreter::none(), {a[1].items()}); };
    const auto recover = [&] {
      return in.choose(
          in.callRuntime("catch_stop_iteration", {}).part(), [&] { return stop(in, {}); },
          [&]() -> Val { in.propagate(); });
    };
    return in.attempt([&] { return in.published(in.split(a[0], call)); }, recover);
  }

  static Val recordOrObject(Interpreter& in, Values a) {
    const ClassId id = in.birth(Kind::Record, "tuple");
    if (in.flow_[a[1].type.native()].scratch)
      in.flow_.escape(id, "can be part of a cycle that holds Python objects");
    const ClassId origin = in.flow_.escaped(id) ? ClassId() : in.flow_.root(id);
    const Val value = Val::ofItems(a[1], Kind::Record, origin, a[0].type.constant);
    return origin ? value : Interpreter::objectVal(in.box(value, Handover::Shallow));
  }

  static Val thenAlways(Interpreter& in, Values a) {
    const auto call = [&](const Val& callee) {
      return in.call(callee, Interpreter::none(), {a.drop_front(2).vec()});
    };
    Val result = in.attempt([&] { return call(a[0]); }, [&]() -> Val { call(a[1]), in.propagate(); });
    call(a[1]);
    return result;
  }

  static Val tryAdvance(Interpreter& in, Values a) {
    Interpreter::Outcomes outcomes;
    Interpreter::Outcomes exhausted;
    in.explore(in.emit_.suspend(), outcomes, [&] { return in.advance(a[0], exhausted); });
    for (auto& end : exhausted) outcomes.push_back({std::move(end.path), {Type::of(Kind::Nothing)}});
    return in.merge(std::move(outcomes));
  }

  static Val constantGroups(Interpreter& in, Values a) {
    llvm::SmallVector<llvm::StringRef> matches;
    std::vector<Val> groups;
    const std::string text = a[0].type.constant ? in.textOf(a[0]) : "";
    if (a[0].type.constant && llvm::Regex(in.textOf(a[1])).match(text, &matches))
      for (const llvm::StringRef group : llvm::drop_begin(matches))
        groups.push_back(in.constantVal(in.constants_.string(group)));
    return Val::ofItems(groups);
  }

  static Val leftIsDisplay(Interpreter& in, Values /*unused*/) {
    const ir::Inst& user = *in.root_.inst;
    const auto makesLeft = [&](const ir::Inst& inst) {
      return inst.op == Op::MakeList && inst.result() == user.operands[0];
    };
    return answer(in, user.op == Op::Binary &&
                          llvm::any_of(in.root_.body->function.blocks, [&](const ir::Block& block) {
                            return llvm::any_of(block.insts, makesLeft);
                          }));
  }

  static bool isConstantSet(Interpreter& in, const Val& value) {
    return value.type.constant && in.constants_[value.type.constant].kind == ir::Constant::Kind::FrozenSet;
  }

  /// Unboxes an object that is one of these constants.
  static Val oneOfConstants(Interpreter& in, const Val& object, const std::vector<ir::ConstantId>& choices) {
    const size_t count = choices.empty() ? 0 : in.constants_[choices[0]].items.size();
    const auto isTuple = [&](ir::ConstantId id) {
      return in.constants_[id].kind == ir::Constant::Kind::Tuple && in.constants_[id].items.size() == count;
    };
    if (count > 0 && std::ranges::all_of(choices, isTuple)) {
      std::vector<Val> items = in.objectOp(Op::Unpack, object, -1, count, Handover::Itself);
      for (size_t i = 0; i < count; ++i) {
        std::vector<ir::ConstantId> column;
        for (const ir::ConstantId id : choices) column.push_back(in.constants_[id].items[i]);
        items[i] = oneOfConstants(in, items[i], column);
      }
      return in.makeTuple(items);
    }
    Type type;
    for (const ir::ConstantId id : choices) {
      if (!in.constants_[id].items.empty()) return object;
      type = in.flow_.join(type, in.constantVal(id).type);
    }
    return type.kinds.within(kUnboxable) ? in.unbox(object.part(), type) : object;
  }

  static Val constantMember(Interpreter& in, Values a) {
    if (!isConstantSet(in, a[0])) return a[1];
    return oneOfConstants(in, a[1], std::vector(in.constants_[a[0].type.constant].items));
  }

  static const std::map<std::string_view, Handler>& table();
};

const std::map<std::string_view, Primitives::Handler>& Primitives::table() {
  using I = Interpreter;
  static const std::map<std::string_view, Handler> kTable = {
      // Types
      {"is_a", [](I& in, Values a) { return in.boolVal(in.test(a[0], kindsOf(in, a))); }},
      {"may_be", [](I& in, Values a) { return answer(in, a[0].type.has(kindsOf(in, a))); }},
      {"may_hold_objects",
       [](I& in, Values a) { return mayHold(in, a[0], Kind::Object); }},
      {"may_hold", [](I& in, Values a) { return mayHold(in, a[0], kinds(in, a[1])); }},
      {"has_field",
       [](I& in, Values a) {
         return answer(in, !in.flow_.field(a[0].type.native(), std::string(in.textOf(a[1]))).empty());
       }},
      {"is_constant_set", [](I& in, Values a) { return answer(in, isConstantSet(in, a[0])); }},
      {"constant_member", constantMember},
      {"may_hold_itself",
       [](I& in, Values a) { return answer(in, in.flow_.reachesItself(a[0].type.native())); }},
      {"is_record",
       [](I& in, Values a) {
         const bool named = a[0].type.has(Kind::Record) && in.modelPrefix(a[0].type.only(Kind::Record)) == in.textOf(a[1]);
         return named ? in.boolVal(in.test(a[0], Kind::Record)) : answer(in, false);
       }},
      {"is_named",
       [](I& in, Values a) {
         for (const Kind kind : a[0].type.kinds& kLibraryStructs)
           if (in.flow_[a[0].type.native(kind)].what == in.textOf(a[1]))
             return in.boolVal(in.test(a[0], kind));
         return answer(in, false);
       }},
      {"is_constant",
       [](I& in, Values a) {
         return answer(in, a[0].type.constant || (a[0].type.is(Kind::Int) && a[0].type.ints.single()));
       }},
      {"mentions",
       [](I& in, Values a) {
         return answer(in, a[0].type.constant &&
                               llvm::StringRef(in.textOf(a[0])).contains_insensitive(in.textOf(a[1])));
       }},
      {"constant_groups", constantGroups},
      {"left_is_display", leftIsDisplay},
      {"is_function_value",
       [](I& in, Values a) {
         return answer(in, a[0].type.is(Kind::Closure) ||
                               (a[0].type.is(Kind::Known) && a[0].type.known.what == Known::What::Function));
       }},
      {"is_never_assigned",
       [](I& in, Values a) {
         // The empty name stands for one that is computed.
         const std::set<std::string>& stored = in.program_.attributesStored;
         return answer(in, in.program_.modules[SourceModuleId(0)].exposure == Exposure::Closed &&
                               !stored.contains(in.textOf(a[0])) && !stored.contains(""));
       }},
      {"has_model",
       [](I& in, Values a) {
         return in.split(a[0], [&](const Val& member) {
           return answer(in, !in.modelKey(member.type, std::string(in.textOf(a[1]))).empty());
         });
       }},
      {"has_copy_hook", [](I& in, Values a) { return answer(in, hasCopyHook(in.world_, a[0].type)); }},
      {"is_plain_data", [](I& in, Values a) { return answer(in, isPlainData(in.world_, a[0].type)); }},
      {"is_builtin",
       [](I& in, Values a) {
         const Known known = a[0].type.known;
         return answer(in, a[0].type.is(Kind::Known) && known.what == Known::What::Builtin &&
                               in.constants_[ir::ConstantId(known.id)].text == in.textOf(a[1]));
       }},
      {"library_member", [](I& in, Values a) { return in.builtinVal(std::string(in.textOf(a[0]))); }},
      {"nothing", [](I&, Values) { return Val{Type::of(Kind::Nothing)}; }},
      {"boxed", [](I& in, Values a) { return I::objectVal(in.box(a[0])); }},
      {"trust",
       [](I& in, Values a) {
         if (a[0].type.kinds.within(kinds(in, a[1]) - Kind::Object)) return a[0];
         return in.unbox(in.box(a[0], a[0].type.data ? Handover::Deep : Handover::Itself), Type::of(kinds(in, a[1])));
       }},
      {"expect", [](I& in, Values a) { return in.expect(a[0], kinds(in, a[1])); }},
      {"probe", [](I& in, Values a) { return in.probe(a[0], kinds(in, a[1])); }},
      {"python_version", [](I& in, Values) { return in.intVal(in.program_.pythonVersion); }},
      {"in_loop", [](I& in, Values) { return answer(in, in.step().loopDepth > 0); }},

      // Control
      {"fallback", fallback<Handover::Itself>},
      {"fallback_on_shallow_copies", fallback<Handover::Shallow>},
      {"fallback_on_deep_copies", fallback<Handover::Deep>},
      {"unreachable", [](I& in, Values) -> Val { in.emit_.deadEnd(); }},
      {"require",
       [](I& in, Values a) {
         in.require(a[0].part(), std::string(in.textOf(a[1])), std::string(in.textOf(a[2])));
         return I::none();
       }},
      {"sanitizes",
       [](I& in, Values a) {
         const Sanitizers& wanted = in.program_.sanitizers;
         return answer(in, in.textOf(a[0]) == "pointer" ? wanted.pointer : wanted.alignment);
       }},
      {"sanitize",
       [](I& in, Values a) {
         return in.sanitize(std::string(in.textOf(a[0])), a[1], std::string(in.textOf(a[2]))), I::none();
       }},
      {"rarely", [](I& in, Values a) { return in.emit_.markRare(a[0].part()), a[0]; }},

      // Numbers
      {"floor_divide", intOp<Op::IntFloorDivide>},
      {"modulo", intOp<Op::IntModulo>},
      {"shift_left", intOp<Op::IntShiftLeft>},
      {"shift_right", intOp<Op::IntShiftRight>},
      {"float_divide", floatOp<Op::FloatDivide>},
      {"float_negate", floatOp<Op::FloatNegate>},
      {"float_abs", floatOp<Op::FloatAbs>},
      {"float_sqrt", floatOp<Op::FloatSqrt>},
      {"float_floor", floatOp<Op::FloatFloor>},
      {"int_to_float", intToFloat},
      {"float_to_int", floatToInt},
      {"bool_to_int", boolToInt},
      {"char_to_int", [](I& in, Values a) { return in.refined({Type::ofInts(kCodePoints), a[0].parts}); }},
      {"int_to_char", [](I&, Values a) { return Val{Type::of(Kind::Char), a[0].parts}; }},
      {"rising", counter<true>},
      {"falling", counter<false>},
      {"not_negative",
       [](I&, Values a) { return Val{{.kinds = Kind::Float, .notNegative = true}, a[0].parts}; }},
      {"is_whole",
       [](I& in, Values a) {
         const double value =
             a[0].type.constant ? std::bit_cast<double>(in.constants_[a[0].type.constant].number) : 0.5;
         return answer(in, std::floor(value) == value);
       }},
      {"confine",
       [](I& in, Values a) {
         const Range range = a[0].type.ints.meet({a[1].type.ints.low, a[2].type.ints.high});
         return in.received(Type::ofInts(range), a[0].parts);
       }},
      {"position", position},
        {"with_members",
         [](I& in, Values a) { return withMembers(in, a[0], a[1].items(), 0, a.drop_front(2)); }},

      // Tuples, records and iteration
      {"keyword_names",
       [](I& in, Values) {
         std::vector<Val> names;
         if (in.model_.keywords)
           for (const ir::ConstantId name : std::vector(in.constants_[in.model_.keywords].items))
             names.push_back(in.constantVal(name));
         return Val::ofItems(names);
       }},
      {"tuple_length", [](I& in, Values a) { return in.intVal(a[0].type.tuple.items().size()); }},
      {"tuple_at", [](I& in, Values a) { return in.tupleAt(a[0], a[1]); }},
      {"tuple_join",
       [](I&, Values a) {
         std::vector<Val> items;
         for (const Val& tuple : a) llvm::append_range(items, tuple.items());
         return Val::ofItems(items);
       }},
      {"new_tuple", [](I& in, Values a) { return in.makeTuple(a[0].items()); }},
      {"record", [](I& in, Values a) { return record(in, a, false); }},
      {"iterator", [](I& in, Values a) { return record(in, a, true); }},
      {"record_or_object", recordOrObject},
      {"value_record",
       [](I&, Values a) { return Val::ofItems(a.drop_front(), Kind::Record, {}, a[0].type.constant); }},
      {"updated",
       [](I&, Values a) {
         return Val::ofItems(a.drop_front(), Kind::Record, a[0].type.record.origin, a[0].type.record.name);
       }},
      {"fields", [](I&, Values a) { return Val::ofItems(a[0].items()); }},
      {"pack", [](I&, Values a) { return Val::ofItems(a); }},
      {"cursor", [](I& in, Values a) { return in.cursorOf(a[0]); }},
      {"advance", [](I& in, Values a) { return in.advance(a[0], *in.exhausted_); }},
      {"try_advance", tryAdvance},
      {"then_always", thenAlways},
      {"poll",
       [](I& in, Values) {
         if (in.program_.isStandalone) return I::none();
         const ir::Edge edge = in.failure();
         in.emit_.emit(Op::Poll).edges.push_back(edge);
         return I::none();
       }},
      {"apply",
       [](I& in, Values a) {
         return in.published(
             in.split(a[0], [&](const Val& callee) { return in.call(callee, I::none(), {a[1].items()}); }));
       }},
      {"named_attribute", [](I& in, Values a) { return in.dispatch("__getattr__", Op::GetAttribute, a); }},
      {"apply_or_stop", applyOrStop},
      {"stop", stop},
      {"is_iterator",
       [](I& in, Values a) {
         return in.split(a[0], [&](const Val& member) { return answer(in, in.isIterator(member)); });
       }},
      {"resume", [](I& in, Values a) { return in.resume(a[0], a[1], a[2]); }},
      {"resume_is_over", [](I& in, Values a) { return in.boolVal(in.isFinished(a[0])); }},
      {"generator_result", [](I& in, Values a) { return in.takeResult(a[0]); }},
      {"reraise",
       [](I& in, Values a) -> Val {
         in.objectOp(Op::Reraise, a);
         in.emit_.deadEnd();
       }},

      // Handing values to CPython
      {"deep_copy", [](I& in, Values a) { return I::objectVal(in.box(a[0], Handover::Deep)); }},
      {"exported", [](I& in, Values a) { return I::objectVal(in.exported(a[0], a[1])); }},
      {"joined",
       [](I& in, Values a) {
         const Val text = in.objectOp(Op::JoinStrings, a[0].items());
         in.product_.objectUses.pop_back();
         return Val{Type::of(Kind::Str), text.parts};
       }},
      {"object_list", [](I& in, Values) { return in.objectOp(Op::MakeList, {}); }},
      {"object_dict", [](I& in, Values) { return in.objectOp(Op::MakeDict, {}); }},
      {"object_append", [](I& in, Values a) { return in.objectOp(Op::ListAppend, a); }},
  };
  return kTable;
}

Val Interpreter::callPrimitive(const std::string& name, Values arguments) {
  if (std::optional<Val> result = callInstancePrimitive(name, arguments)) return std::move(*result);
  if (std::optional<Val> result = callMemoryPrimitive(name, arguments)) return std::move(*result);
  if (std::optional<Val> result = callLibraryPrimitive(name, arguments)) return std::move(*result);
  const auto found = Primitives::table().find(name);
  if (found == Primitives::table().end()) {
    for (const auto call : {&Interpreter::callAsyncPrimitive, &Interpreter::callNumpyPrimitive,
                            &Interpreter::callTeamPrimitive, &Interpreter::callDialectPrimitive,
                            &Interpreter::callVocabularyPrimitive, &Interpreter::callStandalonePrimitive})
      if (std::optional<Val> result = (this->*call)(name, arguments)) return std::move(*result);
    fault("there is no primitive " + name);
  }
  return found->second(*this, arguments);
}

} // namespace hasten::specialize
