#include "specialize/expectations.h"

namespace hasten::specialize {
namespace {

using ir::Op;

Kinds kindsOfAnnotation(std::string_view text) {
  if (text.starts_with("Optional[") && text.ends_with(']')) {
    const Kinds inner = kindsOfAnnotation(text.substr(9, text.size() - 10));
    return inner.any(Kind::Object) ? inner : inner | Kind::None;
  }
  if (const size_t bar = text.find(" | "); bar != std::string_view::npos) {
    const Kinds both = kindsOfAnnotation(text.substr(0, bar)) | kindsOfAnnotation(text.substr(bar + 3));
    return both.any(Kind::Object) ? Kind::Object : both;
  }
  if (text == "None") return Kind::None;
  for (const Kind kind : {Kind::Bool, Kind::Int, Kind::Float, Kind::Str, Kind::Bytes})
    if (text == nameOf(kind)) return kind;
  return Kind::Object;
}

/// True if the local, or a sum or the like of it, is an argument of `range`.
bool boundsRange(const ir::ConstantPool& constants, const ir::Function& function, size_t local) {
  llvm::BitVector isRange(function.values.size());
  llvm::BitVector derived(function.values.size());
  const auto isDerived = [&](ir::ValueId value) { return derived[value.index]; };
  for (const ir::Block& block : function.blocks) {
    for (const ir::Inst& inst : block.insts) {
      if (inst.op == Op::LoadGlobal)
        isRange[inst.result().index] = constants[ir::ConstantId(inst.imm)].text == "range";
      if (inst.op == Op::LoadLocal) derived[inst.result().index] = std::cmp_equal(inst.imm, local);
      if (inst.op == Op::Binary) derived[inst.result().index] = std::ranges::any_of(inst.operands, isDerived);
      if (inst.op == Op::Call && isRange[inst.operands[0].index] &&
          std::ranges::any_of(inst.operands, isDerived))
        return true;
    }
  }
  return false;
}

} // namespace

Kinds expectedKinds(World& world, SourceFunctionId function, size_t parameter) {
  const Parameter& declared = world.program.functions[function].parameters[parameter];
  if (declared.kind >= Parameter::Kind::Varargs) return Kind::Object;
  const Kinds annotated = kindsOfAnnotation(declared.annotation);
  const bool counts = annotated == Kind::Object &&
                      boundsRange(world.program.constants, world.bodyOf(function)->function, parameter);
  return counts ? Kind::Int : annotated;
}

} // namespace hasten::specialize
