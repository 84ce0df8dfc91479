#include "specialize/expectations.h"

#include "lower/dtype_names.h"

#include <llvm/ADT/StringRef.h>

namespace hasten::specialize {
namespace {

using ir::Op;

llvm::StringRef unqualified(llvm::StringRef name) { return name.substr(name.rfind('.') + 1); }

std::string_view bufferCodesOf(llvm::StringRef annotation) {
  static const std::map<std::string_view, std::string_view> kWidths = {
      {"f64", "d"}, {"f32", "f"}, {"i64", "q"}, {"i32", "i"}, {"u32", "I"},
      {"i16", "h"}, {"u16", "H"}, {"i8", "b"},  {"u8", "B"}};
  const auto [head, rest] = annotation.split('[');
  const llvm::StringRef type = unqualified(head.split(' ').first);
  const llvm::StringRef element = unqualified(rest.split(']').first);
  if (type == "bytearray") return "B";
  if (type != "Buffer" && type != "array" && type != "memoryview") return {};
  if (const auto width = kWidths.find(element); width != kWidths.end()) return width->second;
  if (element == "float") return type == "Buffer" ? "d" : "df";
  if (element == "int") return type == "Buffer" ? "q" : "qiB";
  return "dqiB";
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
  // As in `postyp.Float64` and `f64`. NumPy's own names are those of its scalars.
  const llvm::StringRef word = unqualified(text);
  const numpy::Dtype* dtype = word.ends_with("Array") ? nullptr : numpy::dtypeAnnotated(word);
  if (dtype != nullptr && word.rtrim('_').str() != dtype->name && dtype->kind != 'c')
    return dtype->kind == 'b' ? Kind::Bool : dtype->kind == 'f' ? Kind::Float : Kind::Int;
  return Kind::Object;
}

std::vector<std::string> annotationsOf(const SourceFunction& function, size_t parameter) {
  std::vector<std::string> annotations;
  if (function.parameters[parameter].kind >= Parameter::Kind::Varargs) return {"tuple"};
  for (const std::vector<std::string>& signature : function.observedSignatures)
    annotations.push_back(signature[parameter]);
  if (!function.parameters[parameter].annotation.empty())
    annotations.push_back(function.parameters[parameter].annotation);
  return annotations;
}

std::string bufferCodes(const SourceFunction& function, size_t parameter) {
  std::string codes;
  for (const std::string& annotation : annotationsOf(function, parameter))
    for (const char code : bufferCodesOf(annotation))
      if (!llvm::is_contained(codes, code)) codes += code;
  return codes;
}

std::string_view pointedDtype(std::string_view annotation) {
  const auto [head, rest] = llvm::StringRef(annotation).split('[');
  const numpy::Dtype* dtype = numpy::dtypeAnnotated(unqualified(rest.split(']').first));
  return (unqualified(head) == "ptr" || unqualified(head) == "const_ptr") && dtype != nullptr ? dtype->name
                                                                                              : "";
}

Kinds expectedKinds(World& world, SourceFunctionId function, size_t parameter) {
  const Parameter& declared = world.program.functions[function].parameters[parameter];
  if (declared.kind >= Parameter::Kind::Varargs) return Kind::Object;
  const Kinds annotated = kindsOfAnnotation(declared.annotation);
  const bool counts = annotated == Kind::Object &&
                      boundsRange(world.program.constants, world.bodyOf(function)->function, parameter);
  return counts ? Kind::Int : annotated;
}

} // namespace hasten::specialize
