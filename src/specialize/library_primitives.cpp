// The primitives that say what a library's objects give. prelude/primitives.py documents each of these.

#include "specialize/interpreter.h"
#include "support/fault.h"

#include <llvm/ADT/StringRef.h>

namespace hasten::specialize {
namespace {

/// The rest of the pattern after the set of characters that it starts with.
llvm::StringRef skipSet(llvm::StringRef pattern) {
  pattern.consume_front("[");
  pattern.consume_front("^");
  pattern.consume_front("]");
  while (!pattern.empty() && !pattern.consume_front("]"))
    pattern = pattern.substr(pattern[0] == '\\' ? 2 : 1);
  return pattern;
}

/// For a pattern that `re` accepts.
int countGroups(llvm::StringRef pattern) {
  int count = 0;
  while (!pattern.empty()) {
    // Whether this starts a comment depends on the flags.
    if (pattern[0] == '#' && pattern.find_first_of("()[\\") != llvm::StringRef::npos) return -1;
    if (pattern.starts_with("(?P<") || (pattern[0] == '(' && !pattern.starts_with("(?"))) ++count;
    if (pattern[0] == '[')
      pattern = skipSet(pattern);
    else if (!pattern.consume_front("(?("))
      pattern = pattern.substr(pattern[0] == '\\' ? 2 : 1);
  }
  return count;
}

} // namespace

struct LibraryPrimitives {
  using I = Interpreter;
  using Values = llvm::ArrayRef<Val>;
  using Handler = Val (*)(I&, Values);

  static Val noteAttribute(I& in, Values a) {
    std::string name = in.textOf(a[1]);
    std::ranges::replace(name, '-', '_');
    Kinds kinds = a[2].type.kinds;
    if (kinds.any(Kind::Char)) kinds = (kinds - Kind::Char) | Kind::Str;
    in.flow_.storeField(a[0].type.record.origin, name,
                        Type::of(kinds.within(kUnboxable) ? kinds : Kind::Object), {});
    return I::none();
  }

  static Val attributeKinds(I& in, Values a) {
    const Type type = in.flow_.field(a[0].type.record.origin, std::string(in.textOf(a[1])));
    std::string names;
    for (const Kind kind : type.empty() || type.has(Kind::Object) ? Kinds(Kind::Object) : type.kinds)
      names += (names.empty() ? "" : " ") + std::string(nameOf(kind));
    return in.stringVal(names);
  }

  static Val remembered(I& in, Values a) {
    std::string key;
    for (const Val& value : a) {
      const Type& type = value.type;
      const bool isInt = type.is(Kind::Int) && type.ints.single();
      HASTEN_ASSERT(isInt || type.constant || type.is(Kind::Known), "`remembered` takes only constants");
      key += isInt ? "i" + std::to_string(int64_t(type.ints.low))
             : type.constant
                 ? "c" + std::to_string(type.constant.index)
                 : "k" + std::to_string(int(type.known.what)) + "," + std::to_string(type.known.id);
    }
    const ir::StaticId slot = in.world_.library.rememberedAs(key);
    const ir::Value word{ir::Rep::Int, ir::Range::i64()};
    Val kept{Type::ofInts(word.range), in.emit_.emit(ir::Op::StaticLoad, {}, word, slot.index).results};
    const ir::ValueId isUnknown = in.binary(ir::Op::Compare, ir::Operator::Equal, kept, in.intVal(0)).part();
    in.emit_.markRare(isUnknown);
    const auto compute = [&] {
      Val found = in.callHook("plugin.__word__", in.call(a[0], I::none(), {a.drop_front().vec()}));
      in.emit_.emit(ir::Op::StaticInit, found.part(), {}, slot.index);
      return found;
    };
    return in.choose(isUnknown, compute, [&] { return kept; });
  }

  static const std::map<std::string_view, Handler>& table() {
    static const std::map<std::string_view, Handler> kTable = {
        {"as_data", [](I& in, Values a) { return in.asData(a[0]); }},
        {"is_data",
         [](I& in, Values a) {
           return in.boolVal(in.emit_.boolConstant(static_cast<bool>(a[0].type.data)));
         }},
        {"buffer_code",
         [](I& in, Values a) {
           const char code = a[0].type.is(Kind::Object) ? a[0].type.buffer : '\0';
           return in.stringVal(std::string(code != 0 ? 1 : 0, code));
         }},
        {"in_place", [](I& in, Values) { return in.product_.inPlace.insert(in.root_.inst), I::none(); }},
        {"renamed",
         [](I&, Values a) {
           return Val::ofItems(a.drop_front(2), Kind::Record, a[0].type.record.origin, a[1].type.constant);
         }},
        {"remembered", remembered},
        {"is_likely_function",
         [](I& in, Values a) {
           const Type& type = a[0].type;
           return in.boolVal(
               in.emit_.boolConstant(type.is(Kind::Object) && type.known.what == Known::What::Function));
         }},
        {"note_attribute", noteAttribute},
        {"attribute_kinds", attributeKinds},
        {"result_is_unused",
         [](I& in, Values) {
           const ir::Inst& user = *in.root_.inst;
           return in.boolVal(
               in.emit_.boolConstant(user.op == ir::Op::Call && !in.root_.body->isUsed(user.result())));
         }},
        {"group_count",
         [](I& in, Values a) { return in.intVal(a[0].type.constant ? countGroups(in.textOf(a[0])) : -1); }},
    };
    return kTable;
  }
};

std::optional<Val> Interpreter::callLibraryPrimitive(const std::string& name, Values arguments) {
  const auto found = LibraryPrimitives::table().find(name);
  if (found == LibraryPrimitives::table().end()) return std::nullopt;
  return found->second(*this, arguments);
}

} // namespace hasten::specialize
