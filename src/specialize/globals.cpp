#include "specialize/globals.h"

namespace hasten::specialize {

Globals::Globals(const Program& program, Worklist& worklist) : worklist_(worklist) {
  for (const SourceFunction& function : program.functions) {
    const SourceModule& module = program.modules[function.module];
    if (module.isPrelude) continue;
    for (const std::string& name : function.globalsWritten) {
      const auto [found, added] = globals_.try_emplace({function.module, name});
      Global& global = found->second;
      if (added) {
        global.module = function.module;
        global.name = name;
        global.index = static_cast<uint32_t>(globals_.size() - 1);
        global.deleted = module.deleted.contains(name);
      }
      global.writtenByFunctions |= function.kind != SourceFunction::Kind::ModuleBody;
      if (module.exposure != Exposure::Closed) distrust(global, "of " + module.exposureCause);
      if (program.isStandalone) {
        // There, a store to a module's attribute is seen or refused, and only imports read special names.
        global.writtenByFunctions |= module.rebound.contains(name);
        if (name == "__name__" || name == "__package__" || name == "__path__" || name == "__builtins__")
          distrust(global, "it is a special name");
        continue;
      }
      if (module.rebound.contains(name)) distrust(global, "another module assigns to it");
      // The interpreter binds some of these itself, and reads others.
      if (name.starts_with("__") && name.ends_with("__")) distrust(global, "it is a special name");
      if (function.module.index != 0) share(global, "other modules can import it");
    }
  }
}

Global* Globals::find(SourceModuleId module, std::string_view name) {
  const auto found = globals_.find({module, std::string(name)});
  if (found == globals_.end()) return nullptr;
  worklist_.read(found->second.readers);
  return &found->second;
}

std::vector<Global*> Globals::of(SourceModuleId module) {
  std::vector<Global*> all;
  for (auto next = globals_.lower_bound({module, ""}); next != globals_.end() && next->first.first == module;
       ++next)
    all.push_back(find(module, next->first.second));
  return all;
}

void Globals::set(Global& global, bool Global::* flag) {
  if (!std::exchange(global.*flag, true)) worklist_.changed(global.readers);
}

void Globals::share(Global& global, std::string cause) {
  if (!global.shared) global.sharedCause = std::move(cause);
  set(global, &Global::shared);
}

void Globals::reveal(Global& global, std::string cause) {
  share(global, std::move(cause));
  set(global, &Global::revealed);
}

void Globals::distrust(Global& global, std::string cause) {
  reveal(global, std::move(cause));
  set(global, &Global::untrusted);
}

} // namespace hasten::specialize
