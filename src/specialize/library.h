// The prelude, indexed: its functions by name, and its models by what they stand for.
#pragma once

#include "lower/program.h"

#include <llvm/ADT/StringSet.h>

namespace hasten::specialize {

class Library {
public:
  Library(Program& program, ir::Module& module);

  SourceFunctionId function(std::string_view name) const { return functions_.lookup(name); }
  /// What a name means in a file of the prelude. A plugin's own functions hide the others.
  SourceFunctionId functionSeenFrom(SourceModuleId module, const std::string& name) const;
  /// The function marked `@model(key)`, as in "builtins.len" or "list.__getitem__".
  SourceFunctionId model(std::string_view key) const { return models_.lookup(key); }
  /// True if a model stands for this name of NumPy or of a plugin's library, or for anything under it.
  bool knows(std::string_view name) const { return modelledNames_.contains(name); }
  bool fuses(SourceFunctionId function) const { return decorator(function, "fusing") != nullptr; }
  bool contains(SourceFunctionId function) const;
  bool isPrimitive(SourceFunctionId function) const { return decorator(function, "primitive") != nullptr; }
  bool isOutlined(SourceFunctionId function) const { return decorator(function, "outline") != nullptr; }
  /// For a function marked `@runtime`, its declaration in the module.
  ir::ExternId external(SourceFunctionId function);
  /// The word behind the primitive `remembered`.
  ir::StaticId rememberedAs(std::string_view key);

private:
  const Decorator* decorator(SourceFunctionId function, std::string_view name) const;

  Program& program_;
  ir::Module& module_;
  llvm::StringMap<SourceFunctionId> functions_;
  llvm::StringMap<SourceFunctionId> models_;
  llvm::StringSet<> modelledNames_;
  llvm::StringMap<ir::StaticId> remembered_;
  std::map<SourceFunctionId, ir::ExternId> externs_;
};

} // namespace hasten::specialize
