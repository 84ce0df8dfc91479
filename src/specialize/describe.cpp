#include "specialize/describe.h"

#include "lower/form_text.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace hasten::specialize {
namespace {

using ir::Op;

/// Containers can hold their own kind.
constexpr unsigned kDeepestShown = 4;

std::string describeAt(World& world, llvm::ArrayRef<Type> types, unsigned depth);

/// A form is not how the program spells its type.
std::string abridged(const std::string& builtin) {
  return headOfForm(builtin) == builtin ? builtin : std::string(headOfForm(builtin)) + "[...]";
}

std::string describeKnown(World& world, Known known) {
  if (known.what == Known::What::Several) {
    llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> names;
    for (const Known& choice : known.each()) names.insert(describeKnown(world, choice));
    return llvm::join(names, " | ");
  }
  if (known.what == Known::What::Function)
    return "function " + world.program.functions[SourceFunctionId(known.id)].qualifiedName;
  if (known.what == Known::What::Class)
    return "class " + world.program.functions[SourceFunctionId(known.id)].name;
  if (known.what == Known::What::Member)
    return world.program.functions[world.classes.enumerator(known).first].name;
  if (known.what == Known::What::Module)
    return "module " + world.program.modules[SourceModuleId(known.id)].name;
  return abridged(world.program.constants[ir::ConstantId(known.id)].text);
}

std::string describeMember(World& world, const Type& type, Kind kind, unsigned depth) {
  if (kind == Kind::None) return "None";
  if (kind == Kind::Char) return "str";
  if (kind == Kind::Object && type.buffer != 0) return std::string("buffer['") + type.buffer + "']";
  if (kind == Kind::Known) return describeKnown(world, type.known);
  if (kind == Kind::Record) return world.program.constants[type.record.name].text;
  if (kLibraryStructs.any(kind)) return world.flow[type.native(kind)].what;
  if (kClassed.any(kind)) {
    const std::string prefix = kind == Kind::Struct ? "" : kind == Kind::Closure ? "function " : "generator ";
    std::vector<std::string> names;
    for (const uint32_t id : type.classes(kind))
      names.push_back(prefix + world.program.functions[SourceFunctionId(id)].qualifiedName);
    return llvm::join(names, " | ");
  }
  if (kind == Kind::List) {
    const Type elements = world.flow.elements(type.native(kind));
    return elements.empty() || depth >= kDeepestShown
               ? "list"
               : "list[" + describeAt(world, elements, depth + 1) + "]";
  }
  if (kind == Kind::Tuple && type.tuple.name)
    return world.program
        .functions[ClassBody(ir::parseWide(world.program.constants[type.tuple.name].text).value())]
        .qualifiedName;
  if (kind != Kind::Tuple) return std::string(nameOf(kind));
  std::vector<std::string> items;
  for (const Type& item : type.tuple.items()) items.push_back(describeAt(world, item, depth + 1));
  return "tuple[" + (items.empty() ? "()" : llvm::join(items, ", ")) + "]";
}

/// Spells a lowered value the way the source does, where that is a name or a dotted name.
class Speller {
public:
  Speller(World& world, const ir::Function& function)
      : constants_(world.program.constants), function_(function) {}

  std::string spell(ir::ValueId value) const {
    const ir::Inst* inst = definitionOf(value);
    if (inst == nullptr) return {};
    if (inst->op == Op::Constant && constants_[ir::ConstantId(inst->imm)].kind == ir::Constant::Kind::Builtin)
      return abridged(constants_[ir::ConstantId(inst->imm)].text);
    if (inst->op == Op::LoadGlobal || inst->op == Op::Constant)
      return constants_[ir::ConstantId(inst->imm)].text;
    if (inst->op == Op::GetAttribute || inst->op == Op::GetMethod) return member(*inst);
    if (inst->op != Op::LoadLocal) return {};
    const ir::Local& local = function_.locals[ir::LocalId(inst->imm)];
    return local.kind == ir::Local::Kind::Temporary ? "" : local.name;
  }

  std::string member(const ir::Inst& inst) const {
    const ir::Inst* owner = definitionOf(inst.operands[0]);
    return (owner != nullptr && owner->op == Op::Constant ? "" : spell(inst.operands[0])) + "." +
           spell(inst.operands[1]);
  }

private:
  const ir::Inst* definitionOf(ir::ValueId value) const {
    for (const ir::Block& block : function_.blocks)
      for (const ir::Inst& inst : block.insts)
        if (llvm::is_contained(inst.results, value)) return &inst;
    return nullptr;
  }

  const ir::ConstantPool& constants_;
  const ir::Function& function_;
};

std::string named(const std::string& phrase, const std::string& name, const std::string& otherwise) {
  return name.empty() ? otherwise : phrase + " `" + name + "`";
}

std::string describeAt(World& world, llvm::ArrayRef<Type> types, unsigned depth) {
  std::vector<std::string> members;
  for (const Type& stale : types) {
    const Type type = world.flow.current(stale);
    for (const Kind kind : type.kinds - Kind::Nothing)
      if (std::string text = describeMember(world, type, kind, depth); !llvm::is_contained(members, text))
        members.push_back(std::move(text));
  }
  if (std::erase(members, "None") != 0) members.emplace_back("None");
  return members.empty() ? "Never" : llvm::join(members, " | ");
}

} // namespace

std::string describe(World& world, llvm::ArrayRef<Type> types) { return describeAt(world, types, 0); }

std::string formOf(World& world, llvm::ArrayRef<Type> types) {
  const auto any = [&](Kinds kinds) {
    return std::ranges::any_of(types,
                               [&](const Type& type) { return world.flow.current(type).contains(kinds); });
  };
  if (any(kNatives)) return "native";
  return any({Kind::Object, Kind::Known, Kind::Str, Kind::Bytes}) ? "object" : "scalar";
}

std::string describe(World& world, const Place& place) {
  if (place.inst == nullptr)
    return "the boundary of `" + world.program.functions[place.function].qualifiedName + "`";
  const ir::Inst& inst = *place.inst;
  const Speller speller(world, world.bodyOf(place.function)->function);
  switch (inst.op) {
  case Op::Call:
  case Op::CallUnpacked:
  case Op::FoldBegin:
    if (speller.spell(inst.operands[0]) == "builtins.__build_class__") return "this class";
    return named("the call of", speller.spell(inst.operands[0]), "a call");
  case Op::GetAttribute:
  case Op::SetAttribute:
  case Op::DeleteAttribute:
  case Op::GetMethod: return "the attribute `" + speller.member(inst) + "`";
  case Op::Binary:
  case Op::InPlace:
  case Op::Compare:
  case Op::Unary:
    return "the operator `" + std::string(ir::symbolOf(static_cast<ir::Operator>(inst.imm))) +
           (inst.op == Op::InPlace ? "=`" : "`");
  case Op::GetItem:
  case Op::SetItem:
  case Op::DeleteItem:
  case Op::GetSlice:
  case Op::SetSlice:
  case Op::DeleteSlice: return named("the subscript of", speller.spell(inst.operands[0]), "a subscript");
  case Op::LoadGlobal:
  case Op::StoreGlobal:
  case Op::DeleteGlobal: return "the global `" + world.program.constants[ir::ConstantId(inst.imm)].text + "`";
  case Op::LoadLocal:
  case Op::StoreLocal:
    return "the captured variable `" +
           world.bodyOf(place.function)->function.locals[ir::LocalId(inst.imm)].name + "`";
  case Op::LoopBegin:
  case Op::LoopNext:
  case Op::GetIterator: return "the iteration";
  case Op::Contains: return "the operator `in`";
  case Op::Is: return "the operator `is`";
  case Op::Truth: return "the truth test";
  case Op::Format:
  case Op::JoinStrings: return "the f-string";
  case Op::ImportName:
  case Op::ImportFrom: return "the import";
  case Op::MakeFunction: return "making a function";
  case Op::MakeTuple: return "making a tuple";
  case Op::MakeList:
  case Op::ListAppend:
  case Op::ListExtend: return "making a list";
  case Op::MakeDict: return "making a dict";
  case Op::MakeSet:
  case Op::SetAdd: return "making a set";
  case Op::Hook:
    if (const std::string key = world.program.constants[ir::ConstantId(inst.imm)].text;
        key.starts_with("async."))
      return key == "async.iterate" ? "the `async for`"
             : key == "async.await" ? "the `await`"
                                    : "the `async with`";
    [[fallthrough]];
  case Op::Unpack: return "the unpacking";
  default: return "this statement";
  }
}

Span spanOf(World& world, const Place& place) {
  if (place.inst == nullptr || !place.inst->location) return world.program.functions[place.function].span;
  return world.bodyOf(place.function)->function.locations[place.inst->location].span;
}

} // namespace hasten::specialize
