#include "pipeline/image.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace hasten {
namespace {

using image::Tag;

template <typename T>
std::string bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string record(Tag tag, std::string_view data = {}) {
  return bytesOf(image::Record{tag, static_cast<uint32_t>(data.size())}).append(data);
}

std::string recordOf(const ir::Constant& constant) {
  using Kind = ir::Constant::Kind;
  switch (constant.kind) {
  case Kind::None: return record(Tag::None);
  case Kind::Bool: return record(Tag::Bool, constant.number != 0 ? "1" : "");
  case Kind::Int: return record(Tag::Int, constant.text);
  case Kind::Float: return record(Tag::Float, bytesOf(constant.number));
  case Kind::Str: return record(Tag::Str, constant.text);
  case Kind::Bytes: return record(Tag::Bytes, constant.text);
  case Kind::Tuple: {
    std::string numbers;
    for (const ir::ConstantId item : constant.items) numbers += bytesOf(item.index);
    return record(Tag::Tuple, numbers);
  }
  default: {
    llvm::StringRef name = constant.text;
    if (name == "math.nan") return record(Tag::Float, bytesOf(std::numeric_limits<double>::quiet_NaN()));
    return record(Tag::Builtin, name.consume_front("builtins.") ? name : "");
  }
  }
}

} // namespace

std::string makeImage(const ir::Module& module, const std::vector<image::Place>& places) {
  llvm::BitVector isUsed(module.constants.size());
  for (const ir::Function& function : module.functions)
    for (const ir::Block& block : function.blocks)
      for (const ir::Inst& inst : block.insts)
        if (inst.op == ir::Op::Constant) isUsed.set(inst.imm);
  std::string sites;
  for (const ir::SiteId id : module.sites.ids()) {
    const ir::Site& site = module.sites[id];
    if (!site.error) continue;
    isUsed.set(site.error.index).set(site.message.index);
    sites += record(Tag::Site, bytesOf(image::Site{id.index, site.error.index, site.message.index}));
  }
  for (const image::Place& place : places) {
    isUsed.set(place.file).set(place.function);
    sites += record(Tag::Place, bytesOf(place));
  }
  // The items of a constant come before it.
  for (size_t index = isUsed.size(); index-- > 0;)
    if (isUsed[index])
      for (const ir::ConstantId item : module.constants[ir::ConstantId(index)].items) isUsed.set(item.index);
  std::string image;
  for (size_t index = 0; index < isUsed.size(); ++index)
    image += isUsed[index] ? recordOf(module.constants[ir::ConstantId(index)]) : record(Tag::Unused);
  return image + sites;
}

} // namespace hasten
