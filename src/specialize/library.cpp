#include "specialize/library.h"

#include "runtime/plugin_names.h"
#include "specialize/type.h"
#include "support/fault.h"

#include <algorithm>

namespace hasten::specialize {
namespace {

using ir::Range;
using ir::Rep;

/// The annotations that a `@runtime` function may use. prelude/runtime.py defines the names.
ir::Value valueFor(const std::string& annotation) {
  static const std::map<std::string_view, ir::Value> kValues = {{"bool", {Rep::Bool}},
                                                                {"float", {Rep::F64}},
                                                                {"int", {Rep::Tagged}},
                                                                {"I64", {Rep::I64, Range::i64()}},
                                                                {"Size", {Rep::I64, Range::unsignedBits(63)}},
                                                                {"Length", {Rep::I64, Range::length()}},
                                                                {"CodePoint", {Rep::I64, kCodePoints}},
                                                                {"Byte", {Rep::I64, Range::unsignedBits(8)}},
                                                                {"Object", {Rep::Object}},
                                                                {"str", {Rep::Object}},
                                                                {"bytes", {Rep::Object}},
                                                                {"Native", {Rep::Native}}};
  const auto found = kValues.find(annotation);
  HASTEN_ASSERT(found != kValues.end(), "the runtime cannot pass a `" + annotation + "`");
  return found->second;
}

} // namespace

Library::Library(Program& program, ir::Module& module) : program_(program), module_(module) {
  for (const SourceFunctionId id : program.functions.ids()) {
    const SourceFunction& source = program.functions[id];
    if (!contains(id) || source.parent != program.modules[source.module].body) continue;
    const std::string& owner = program.modules[source.module].package;
    HASTEN_ASSERT(functions_.try_emplace(owner.empty() ? source.name : owner + "." + source.name, id).second,
                  "the prelude defines " + source.name + " twice");
    for (const Decorator& mark : source.decorators)
      if (mark.name == "model")
        for (const std::string& key : mark.arguments) {
          const bool isLibrarys = !owner.empty() && program.isStableBuiltin(plugin::memberNamed(key));
          HASTEN_ASSERT(models_.try_emplace(isLibrarys ? plugin::memberNamed(key) : key, id).second,
                        "the prelude models " + key + " twice");
        }
  }
  for (llvm::StringRef name : models_.keys()) {
    if (!isBoundLate(name) || !name.contains('.')) continue;
    modelledNames_.insert(name.split('.').first);
    for (; name.contains('.'); name = name.rsplit('.').first)
      if (!name.ends_with("__")) modelledNames_.insert(name);
  }
}

SourceFunctionId Library::functionSeenFrom(SourceModuleId module, const std::string& name) const {
  const std::string& owner = program_.modules[module].package;
  const SourceFunctionId own = owner.empty() ? SourceFunctionId() : function(owner + "." + name);
  return own ? own : function(name);
}

ir::StaticId Library::rememberedAs(std::string_view key) {
  ir::StaticId& slot = remembered_[key];
  return slot ? slot : slot = module_.statics.add(ir::Storage::I64);
}

bool Library::contains(SourceFunctionId function) const {
  return program_.modules[program_.functions[function].module].isPrelude;
}

const Decorator* Library::decorator(SourceFunctionId function, std::string_view name) const {
  const std::vector<Decorator>& all = program_.functions[function].decorators;
  const auto found = std::ranges::find(all, name, &Decorator::name);
  return found == all.end() ? nullptr : &*found;
}

ir::ExternId Library::external(SourceFunctionId function) {
  const Decorator* mark = decorator(function, "runtime");
  if (mark == nullptr) return {};
  ir::ExternId& id = externs_[function];
  if (id) return id;

  const auto flagged = [&](std::string_view flag) {
    return std::ranges::find(mark->arguments, flag) != mark->arguments.end();
  };
  const SourceFunction& source = program_.functions[function];
  ir::Extern callee{.symbol = mark->arguments.front(),
                    .fails = flagged("fails"),
                    .takesThread = flagged("thread"),
                    .consumesFirst = flagged("consumes")};
  if (flagged("pure")) callee.effects = ir::Extern::Effects::Pure;
  if (flagged("native")) callee.effects = ir::Extern::Effects::Native;
  if (flagged("warns")) callee.effects = ir::Extern::Effects::Warns;
  for (const Parameter& parameter : source.parameters)
    callee.params.push_back(valueFor(parameter.annotation).rep);
  if (source.returnAnnotation != "None") callee.result = valueFor(source.returnAnnotation);
  return id = module_.externs.add(std::move(callee));
}

} // namespace hasten::specialize
