#include "specialize/copying.h"

#include "lower/form_text.h"
#include "runtime/plugin_names.h"

namespace hasten::specialize {
namespace {

constexpr const char* kCopyHooks[] = {"__copy__",     "__deepcopy__", "__reduce__",     "__reduce_ex__",
                                      "__getstate__", "__setstate__", "__getnewargs__", "__getnewargs_ex__"};

/// An instance in a key may be hashed by its address, which a copy does not keep.
bool hasInstanceInKey(Flow& flow, const Type& table) {
  if (table.is(Kind::Set)) return flow.holds(table, Kind::Struct);
  const Type entries = flow.field(table.native(), "entries");
  const Type entry = entries.has(Kind::List) ? flow.elements(entries.native(Kind::List)) : Type{};
  return entry.has(Kind::Tuple) && flow.holds(entry.tuple.items().front(), Kind::Struct);
}

bool needsCPython(World& world, const Type& member) {
  switch (member.kind()) {
  case Kind::Object: return !member.constant;
  case Kind::Known:
    // A module cannot be copied, and the functions of `random` are bound methods, which are.
    return std::ranges::any_of(member.known.each(), [&](const Known& known) {
      if (known.what != Known::What::Builtin) return known.what == Known::What::Module;
      const std::string& name = world.program.constants[ir::ConstantId(known.id)].text;
      return name.find("random") != std::string::npos || isBoundLate(name) ||
             name.find('.') == std::string::npos;
    });
  case Kind::Record: {
    const std::string& name = world.program.constants[member.record.name].text;
    return name != "range" && name != "complex" && name != "long_tuple";
  }
  case Kind::Handle:
    // The prelude has to refill each set, and cannot walk a heap.
    if (isCollection(headOfForm(world.flow[member.native()].what)))
      return world.flow.holds(member, Kind::Set);
    return world.flow[member.native()].what != "deque" && world.flow[member.native()].what != "array";
  case Kind::Dict:
  case Kind::Set: return hasInstanceInKey(world.flow, member);
  // The prelude has to refill each set, and cannot look for one among an instance's fields.
  case Kind::Struct: return hasCopyHook(world, member) || world.flow.holds(member, Kind::Set);
  case Kind::Closure:
  case Kind::Generator: return true;
  default: return false;
  }
}

} // namespace

bool hasCopyHook(World& world, const Type& instance) {
  for (const uint32_t cls : instance.classes(Kind::Struct))
    for (const char* hook : kCopyHooks)
      if (world.classes.find(ClassBody(cls), hook) != nullptr ||
          world.program.attributesStored.contains(hook))
        return true;
  return false;
}

bool isPlainData(World& world, const Type& type) {
  return !world.flow.anyWithin(type, [&](const Type& inner) {
    for (const Kind kind : inner.kinds)
      if (needsCPython(world, inner.only(kind))) return true;
    return false;
  });
}

} // namespace hasten::specialize
