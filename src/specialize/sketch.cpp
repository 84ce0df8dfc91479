#include "specialize/sketch.h"

namespace hasten::specialize {
namespace {

/// A list can hold its own kind. Beyond this depth it seems never to be filled.
constexpr unsigned kDeepestSketched = 8;

Sketch sketchAt(World& world, const Type& type, unsigned depth);

std::string textOfKnown(const Program& program, const Known& known) {
  if (known.what == Known::What::Builtin) return program.constants[ir::ConstantId(known.id)].text;
  const bool hasSource = known.what == Known::What::Class || known.what == Known::What::Function;
  return hasSource ? program.functions[SourceFunctionId(known.id)].name : "";
}

Sketch sketchOfMember(World& world, const Type& type, Kind kind, unsigned depth) {
  const ir::ConstantPool& constants = world.program.constants;
  Sketch sketch{std::string(nameOf(kind == Kind::Char ? Kind::Str : kind))};
  if (sketch.name == "str" && type.constant) sketch.text = constants[type.constant].text;
  if (kind == Kind::Known) sketch.text = textOfKnown(world.program, type.known);
  if (kind == Kind::Record) sketch.name = constants[type.record.name].text;
  if (kLibraryStructs.any(kind)) sketch.name = world.flow[type.native(kind)].what;
  if (kind == Kind::List)
    sketch.parts = {sketchAt(
        world, depth < kDeepestSketched ? world.flow.elements(type.native(kind)) : Type(), depth + 1)};
  if (kAggregates.any(kind))
    for (const Type& item : type.aggregate(kind).items())
      sketch.parts.push_back(sketchAt(world, item, depth));
  return sketch;
}

Sketch sketchAt(World& world, const Type& type, unsigned depth) {
  Sketch all{"union"};
  for (const Kind kind : type.kinds - Kind::Nothing - Kind::Struct)
    all.parts.push_back(sketchOfMember(world, type, kind, depth));
  for (const uint32_t cls : type.classes(Kind::Struct))
    all.parts.push_back({"struct", world.program.functions[ClassBody(cls)].name});
  return all.parts.size() == 1 ? all.parts.front() : all;
}

} // namespace

Sketch sketchOf(World& world, const Type& type) { return sketchAt(world, type, 0); }

} // namespace hasten::specialize
