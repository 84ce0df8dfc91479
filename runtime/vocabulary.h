// The names that the vocabulary goes by. The compiler, the driver and the loader all read this one table.
#pragma once

#include <string>
#include <string_view>

namespace hasten::vocabulary {

/// Each names a module and a table under `[tool]`. The first is Hasten's own, and the rest are aliases.
constexpr std::string_view kModules[] = {"hasten", "ppy"};

/// POST Python's modules, and the files under python/hasten/vocabulary that stand in for them.
struct PostModule {
  std::string_view name;
  std::string_view file;
};
constexpr PostModule kPostMath{"postpyc.math", "post/mathematics.py"};
constexpr PostModule kPostModules[] = {
    {"postyp", "post/annotations.py"}, {"postpyc", "ufuncs.py"}, {"postpyc.ufunc", "ufuncs.py"}, kPostMath};

/// `VERSION` in python/hasten/vocabulary.
constexpr int kVersion = 5;

/// The length of the module's name in a dotted name, if that is one of kModules. Otherwise 0.
constexpr size_t moduleLength(std::string_view name) {
  for (const std::string_view module : kModules)
    if (name.starts_with(module) && (name.size() == module.size() || name[module.size()] == '.'))
      return module.size();
  return 0;
}

/// True for one of kModules, and for a dotted name under one.
constexpr bool owns(std::string_view name) { return moduleLength(name) != 0; }
constexpr bool isModule(std::string_view name) { return owns(name) && moduleLength(name) == name.size(); }

/// "vectorize" or "guvectorize" for a dotted name of one of them, under any module that has it. Otherwise
/// empty.
constexpr std::string_view ufuncDecoratorOf(std::string_view name) {
  const std::string_view module = name.substr(0, name.rfind('.'));
  const std::string_view member = name.substr(name.rfind('.') + 1);
  bool isKnown = isModule(module);
  for (const PostModule& post : kPostModules) isKnown |= post.name == module && post.file == "ufuncs.py";
  return isKnown && (member == "vectorize" || member == "guvectorize") ? member : "";
}

/// "hasten.Vec" for "ppy.Vec". A name that it does not own stays as it is.
inline std::string canonical(const std::string& name) {
  return owns(name) ? std::string(kModules[0]) + name.substr(moduleLength(name)) : name;
}

} // namespace hasten::vocabulary
