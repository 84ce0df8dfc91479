// The exposure scan. Each reference is resolved, through the imports that may bind its first name, to a
// module and a member of it. A module that is only ever the left side of a dot stays within the scan's sight;
// any other use of it is a leak. The scan ignores control flow, so it errs toward exposure.
#include "syntax/exposure.h"

#include "runtime/vocabulary.h"
#include "syntax/frame_readers.h"

#include <algorithm>
#include <filesystem>
#include <span>

namespace hasten::syntax {
namespace {

using Origin = ImportTarget::Origin;
using Path = std::vector<std::string>;
using Names = std::span<const std::string_view>;

// A dotted name in these tables also stands for all that is under it.
constexpr std::string_view kReachesAnyModule[] = {"__main__",
                                                  "mock",
                                                  "unittest",
                                                  "doctest",
                                                  "pytest",
                                                  "timeit",
                                                  "code",
                                                  "runpy",
                                                  "pydoc",
                                                  "importlib",
                                                  "pkgutil",
                                                  "imp",
                                                  "zipimport",
                                                  "rlcompleter",
                                                  "cgitb",
                                                  "logging.config",
                                                  "sys.modules",
                                                  "builtins.__import__",
                                                  "builtins.__builtins__",
                                                  "builtins.help",
                                                  "gc.get_objects",
                                                  "gc.get_referrers",
                                                  "gc.get_referents",
                                                  "inspect.getmembers",
                                                  "inspect.getmembers_static",
                                                  "inspect.getmodule",
                                                  "inspect.getclosurevars",
                                                  "inspect.getargvalues",
                                                  "inspect.get_annotations",
                                                  "annotationlib",
                                                  "typing.get_type_hints",
                                                  "typing_extensions.get_type_hints",
                                                  "enum.global_enum",
                                                  "ctypes.pythonapi"};
// What these load can name any global of any module.
constexpr std::string_view kUnpicklers[] = {"pickle.load", "pickle.loads", "pickle.Unpickler", "shelve"};
// The copy module asks this table before it looks at an instance.
constexpr std::string_view kReducers[] = {"copyreg.pickle", "copyreg.dispatch_table"};
constexpr std::string_view kTracers[] = {"sys.settrace",
                                         "sys.setprofile",
                                         "sys.monitoring",
                                         "sys.breakpointhook",
                                         "threading.settrace",
                                         "threading.setprofile",
                                         "threading.settrace_all_threads",
                                         "threading.setprofile_all_threads",
                                         "builtins.breakpoint",
                                         "pdb",
                                         "profiling",
                                         "bdb",
                                         "trace",
                                         "cProfile",
                                         "profile",
                                         "coverage"};
constexpr std::string_view kImportMachinery[] = {
    "sys.path",    "sys.meta_path",   "sys.path_hooks",     "sys.path_importer_cache",
    "sys.modules", "site.addsitedir", "builtins.__import__"};
constexpr std::string_view kSeesOwnFrame[] = {"sys._getframe", "inspect.currentframe", "warnings.warn",
                                              "_warnings.warn"};
constexpr std::string_view kSeesAllFrames[] = {
    "inspect.stack",          "inspect.getouterframes", "traceback.print_stack", "traceback.extract_stack",
    "traceback.format_stack", "traceback.walk_stack",   "sys._current_frames",   "sys._getframemodulename"};
constexpr std::string_view kWellBehaved[] = {"numpy",  "scipy", "postyp",           "typing_extensions",
                                             "mpmath", "gmpy2", "sortedcontainers", "more_itertools"};
constexpr std::string_view kNamespaceAttributes[] = {"__globals__", "__builtins__", "f_globals", "f_locals",
                                                     "f_builtins"};
constexpr std::string_view kModuleInternals[] = {"__dict__",    "__class__",        "__setattr__",
                                                 "__delattr__", "__getattribute__", "__init__"};
constexpr std::string_view kFunctionInternals[] = {"__code__", "__defaults__", "__kwdefaults__"};
constexpr std::string_view kLoggingMethods[] = {"debug",     "info",     "warning", "warn", "error",
                                                "exception", "critical", "fatal",   "log"};
constexpr std::string_view kLoggedPositions[] = {"lineno", "funcName", "pathname", "filename", "module"};

bool isAmong(std::string_view name, Names names) { return std::ranges::find(names, name) != names.end(); }

bool isUnderAny(std::string_view name, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    return name.starts_with(prefix) && (name.size() == prefix.size() || name[prefix.size()] == '.');
  });
}

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Path split(const std::string& dotted) {
  Path path(1);
  for (char letter : dotted) letter == '.' ? void(path.emplace_back()) : path.back().push_back(letter);
  return path;
}

bool hasKeyword(Node call, std::string_view name) {
  return call &&
         std::ranges::any_of(call.list("keywords"), [&](Node given) { return given.name("arg") == name; });
}

/// How far above its caller a call of `warnings.warn` or `sys._getframe` looks, if that is a constant.
std::optional<int> framesSkippedBy(Node call, bool isWarning) {
  Nodes arguments = call.list("args");
  size_t position = isWarning ? 2 : 0;
  Node level = position < arguments.size() ? arguments[position] : Node();
  for (Node keyword : call.list("keywords")) {
    std::string name = keyword.name("arg");
    if (name.empty() || name == "skip_file_prefixes") return std::nullopt;
    if (name == "stacklevel") level = keyword["value"];
  }
  if (hasStarred(arguments)) return std::nullopt;
  if (!level) return 0;
  if (!level.is(Kind::Constant) || !PyLong_Check(level.value("value").get())) return std::nullopt;
  Py_ssize_t count = PyNumber_AsSsize_t(level.value("value").get(), nullptr) - (isWarning ? 1 : 0);
  return static_cast<int>(std::clamp<Py_ssize_t>(count, 0, INT_MAX));
}

class Scanner {
public:
  explicit Scanner(const Project& project) : project_(project) {}

  Exposures run() && {
    if (project_.isLibrary()) result_.foreign = {"import", &project_.modules.front(), {1, 0, 1, 0}};
    for (const ProjectModule& module : project_.modules) scanImports(module);
    for (const ProjectModule& module : project_.modules) findSetattrTargets(module);
    for (const ProjectModule& module : project_.modules) {
      for (const Reference& reference : module.file->scopes->references) scanReference(module, reference);
      for (Node attribute : module.file->scopes->attributes)
        scanAttribute(attribute.name("attr"), !attribute["ctx"].is(Kind::Load), module, attribute);
      for (Node string : module.file->scopes->strings) scanString(module, string);
    }
    for (const auto& [scope, culprit] : findFramesReadByPackages(project_)) needFrame(scope, culprit);
    result_.plugins = project_.plugins;
    if (!project_.plugins.empty())
      for (const ProjectModule& module : project_.modules) scanForPlugins(module);
    if (runsSource_ && sourceMayImport_) note(result_.everything, *runsSource_);
    // A function that is fetched from a module's dict can be called under any name.
    if (calledInSight_ && (result_.everything || !result_.dynamic.empty()))
      note(result_.walksStack, *calledInSight_);
    // Anyone may retry the import of a library, whose native code then retires.
    if (!project_.isLibrary())
      for (const auto& [module, culprit] : findRetriedImports(project_)) expose(*module, culprit);
    if (importsLogging_)
      for (const ProjectModule& module : project_.modules) scanLogging(module);
    if (result_.redirectsImports) note(result_.foreign, *result_.redirectsImports);
    if (result_.everything) {
      result_.rewritesFunctions = true;
      for (const ProjectModule& module : project_.modules)
        result_.dynamic.try_emplace(&module, *result_.everything);
    }
    if (project_.isLibrary()) giveFramesNear(project_, frameUses_, result_);
    expandStarImports(project_, result_);
    return std::move(result_);
  }

private:
  /// A variable: the scope that owns it, which is the module's for a global, and its name.
  using Variable = std::pair<const Scope*, std::string>;

  struct Use {
    const ProjectModule& module;
    const Reference& reference;
    Culprit blame(std::string construct) const {
      return {std::move(construct), &module, reference.node.span()};
    }
  };

  /// `distance` is how many callers the culprit may look at, if it walks the stack.
  void note(std::optional<Culprit>& slot, const Culprit& culprit, int distance = INT_MAX) {
    if (!project_.isLibrary() || &slot == &runsSource_) {
      if (!slot) slot = culprit;
    } else if (&slot != &result_.foreign) {
      frameUses_.push_back({culprit, &slot == &result_.walksStack ? distance : 0});
    }
  }

  static Variable variable(const ProjectModule& module, const Scope& scope, const std::string& name) {
    const Scope* owner = scope.owner(name);
    return {owner ? owner : &module.file->scopes->module(), name};
  }

  bool isWellBehaved(const std::string& top) const {
    const Plugin* plugin = project_.pluginOf(top);
    return isAmong(top, kWellBehaved) || vocabulary::isModule(top) || (plugin && plugin->keepsProgramClosed);
  }

  /// The exceptions that plugins make to their libraries' good behaviour. They go by last names alone.
  void scanForPlugins(const ProjectModule& module) {
    const Scopes& scopes = *module.file->scopes;
    const auto scan = [&](const std::string& name, const Scope* scope, Node where) {
      for (const Plugin* plugin : project_.plugins) {
        const bool readsFrame = std::ranges::count(plugin->readsFrames, name) != 0;
        if (!readsFrame && std::ranges::count(plugin->opens, name) == 0) continue;
        const Culprit culprit{name, &module, where.span()};
        note(result_.foreign, culprit);
        if (readsFrame && scope) needFrame(scope, culprit);
      }
    };
    for (const Node attribute : scopes.attributes) scan(attribute.name("attr"), nullptr, attribute);
    for (const auto& [scope, call] : scopes.methodCalls) scan(call["func"].name("attr"), scope, call);
    for (const Reference& use : scopes.references)
      if (const auto targets = aliases_.find(variable(module, *use.scope, use.path[0]));
          targets != aliases_.end())
        for (const std::string& target : targets->second) scan(split(target).back(), use.scope, use.node);
  }

  bool isOwnModule(const std::string& name) const {
    const Origin origin = project_.found(name).origin;
    return origin == Origin::Project || origin == Origin::Namespace;
  }

  void scanImports(const ProjectModule& module) {
    if (const auto& lines = module.file->scopes->globalLines;
        kPythonVersion >= 315 && lines.contains("__lazy_modules__"))
      importLazily({"__lazy_modules__", &module, {lines.at("__lazy_modules__")}});
    for (auto [scope, statement] : module.file->scopes->imports) {
      if (isLazyImport(statement)) importLazily({"lazy import", &module, statement.span()});
      for (Node alias : statement.list("names")) {
        std::string name = alias.name("name");
        std::string source = statement.is(Kind::Import) ? name : module.sourceOf(statement);
        std::string target = source;
        if (source.empty()) continue;
        if (name == "*") {
          starSources_[&module].push_back(source);
          if (mayImportUnseen(source))
            note(result_.foreign, {"from " + source + " import *", &module, statement.span()});
        } else {
          if (statement.is(Kind::ImportFrom)) target += "." + name;
          bool bindsTop = statement.is(Kind::Import) && alias.name("asname").empty();
          Variable bound = variable(module, *scope, scope->mangle(nameBoundBy(alias)));
          aliases_[bound].insert(bindsTop ? topLevelOf(target) : target);
          // It can be read back as an attribute of the class, where the scan does not follow it.
          if (bound.first->kind == Scope::Kind::Class)
            classImports_.push_back({target, &module, statement.span()});
        }
        scanImported(source, {target, &module, statement.span()});
        scanImported(target, {target, &module, statement.span()});
      }
    }
    for (const std::string& name : module.imports) bindInPackage(name);
    for (const Culprit& import : std::exchange(classImports_, {})) leak(import.construct, import);
  }

  /// `import *` imports the submodules that a package's `__all__` names.
  bool mayImportUnseen(const std::string& source) const {
    const ImportTarget& package = project_.found(source);
    return package.module && !package.directories.empty() &&
           package.module->file->scopes->globalLines.contains("__all__") &&
           !declaredExports(*package.module->file);
  }

  /// Importing a submodule makes it a global of its package.
  void bindInPackage(const std::string& name) {
    const size_t dot = name.rfind('.');
    if (dot == std::string::npos) return;
    const std::string package = name.substr(0, dot);
    const std::string leaf = name.substr(dot + 1);
    result_.rebound[package].insert(leaf);
    if (const ProjectModule* own = project_.found(package).module)
      aliases_[{&own->file->scopes->module(), leaf}].insert(name);
  }

  /// Reading any global may then run a module's body and rebind the name, in no order that the source shows.
  void importLazily(const Culprit& culprit) { note(result_.everything, culprit); }

  void findSetattrTargets(const ProjectModule& module) {
    for (const Reference& reference : module.file->scopes->references) {
      if (!reference.call || (reference.path.back() != "setattr" && reference.path.back() != "delattr"))
        continue;
      if (Nodes arguments = reference.call.list("args"); !arguments.empty())
        setattrTargets_.insert(arguments[0]);
    }
  }

  void scanImported(const std::string& name, const Culprit& culprit) {
    std::string top = topLevelOf(name);
    Origin origin = project_.found(name).origin;
    const bool isOwn = isOwnModule(top);
    if (!isOwn) scanLibraryName(name, culprit);
    importsLogging_ |= top == "logging";
    bool isMember = origin == Origin::Missing && top != name;
    bool isKnown = origin == Origin::Project || origin == Origin::Namespace || origin == Origin::Standard ||
                   (!isOwn && isWellBehaved(top));
    if (!isKnown && !isMember) note(result_.foreign, {"import " + name, culprit.module, culprit.span});
    if (isMember && project_.found(top).origin == Origin::Missing && !isWellBehaved(top))
      note(result_.foreign, {"import " + top, culprit.module, culprit.span});
  }

  /// What merely naming a library's module or member gives away.
  void scanLibraryName(const std::string& name, const Culprit& culprit) {
    if (isUnderAny(name, kReachesAnyModule)) note(result_.everything, culprit);
    if (name == "sys.set_lazy_imports") {
      importLazily(culprit);
      for (const ProjectModule& module : project_.modules) needFrame(&module.file->scopes->module(), culprit);
    }
    if (isUnderAny(name, kUnpicklers) || isUnderAny(name, kReducers)) note(result_.foreign, culprit);
    if (isUnderAny(name, kTracers)) note(result_.tracer, culprit);
    if (isUnderAny(name, kImportMachinery)) note(result_.redirectsImports, culprit);
  }

  void scanReference(const ProjectModule& module, const Reference& reference) {
    const std::string& name = reference.path[0];
    Use use{module, reference};
    Variable named = variable(module, *reference.scope, name);
    bool isGlobal = named.first->kind == Scope::Kind::Module;
    if (isGlobal && (name == "__path__" || (name == "__package__" && reference.writes)))
      note(result_.redirectsImports, use.blame(name));
    if (reference.writes && reference.path.size() == 1) return;

    Path rest(reference.path.begin() + 1, reference.path.end());
    if (named.first->kind == Scope::Kind::Class) named.first = &module.file->scopes->module();
    followed_.clear();
    followVariable(use, module, named, rest);
    if (isGlobal && mayBeBuiltin(use)) followPath(use, "builtins", reference.path);
  }

  static bool mayBeBuiltin(const Use& use) {
    const auto& lines = use.module.file->scopes->globalLines;
    auto bound = lines.find(use.reference.path[0]);
    return bound == lines.end() || use.module.file->scopes->deletedGlobals.contains(bound->first) ||
           (!use.reference.scope->parent && use.reference.node.span().line <= bound->second);
  }

  /// Follows `named.rest` into whatever imports may have bound the variable to.
  void followVariable(const Use& use, const ProjectModule& home, const Variable& named, const Path& rest) {
    if (!followed_.emplace(named, rest).second) return;
    auto follow = [&](const std::string& target) {
      // An import finds a module of the project by its whole name, whatever its package's globals are.
      const size_t dot = isOwnModule(topLevelOf(target)) ? target.rfind('.') : target.find('.');
      Path path = dot == std::string::npos ? Path() : split(target.substr(dot + 1));
      path.insert(path.end(), rest.begin(), rest.end());
      followPath(use, target.substr(0, dot), path);
    };
    if (auto targets = aliases_.find(named); targets != aliases_.end())
      for (const std::string& target : targets->second) follow(target);
    auto sources = starSources_.find(&home);
    if (sources != starSources_.end() && named.first->kind == Scope::Kind::Module)
      for (const std::string& source : sources->second) follow(source + "." + named.second);
  }

  void followPath(const Use& use, const std::string& module, const Path& path) {
    if (path.empty()) return leak(module, use.blame(module));
    const ImportTarget& target = project_.found(module);
    const std::string& member = path[0];
    std::string name = module + "." + member;
    Path rest(path.begin() + 1, path.end());
    const bool isOwn = isOwnModule(module);

    if (!isOwn) scanLibraryName(name, use.blame(module == "builtins" ? member : name));
    if (!isOwn && (use.reference.writes || setattrTargets_.contains(use.reference.node)))
      result_.patched.insert(topLevelOf(module));
    if (isAmong(member, kModuleInternals)) return leak(module, use.blame(name));
    if (isOwn && member == "__path__") note(result_.redirectsImports, use.blame(name));
    if (rest.empty() && use.reference.writes) {
      result_.rebound[module].insert(member);
      if (name == "builtins.__build_class__") note(result_.tracer, use.blame(name));
      return;
    }
    if (member == "__all__") result_.rebound[module].insert(member);
    if (target.module)
      followVariable(use, *target.module, {&target.module->file->scopes->module(), member}, rest);
    if (project_.found(name).origin != Origin::Missing) return followPath(use, name, rest);
    if (isOwn) return;
    // As in `os.sys` and `os.path.sys`.
    auto core = std::ranges::find_if(path, [](auto& part) { return part == "sys" || part == "builtins"; });
    if (module != "builtins" && core != path.end()) return followPath(use, *core, Path(core + 1, path.end()));
    if (!rest.empty()) scanLibraryName(name + "." + rest[0], use.blame(name + "." + rest[0]));
    module == "builtins" ? scanBuiltin(use, member) : scanLibraryMember(use, name);
  }

  void scanBuiltin(const Use& use, const std::string& name) {
    Node call = use.reference.call;
    // Under another name it can be called from any method, and looks in that one's frame.
    if (name == "super" && !call)
      for (const ProjectModule& module : project_.modules)
        for (const Scope& scope : module.file->scopes->all)
          if (scope.free.contains("__class__")) needFrame(&scope, use.blame(name));
    Nodes arguments = call ? call.list("args") : Nodes();
    bool runsSource = name == "eval" || name == "exec";
    bool readsLocals = name == "locals" ||
                       ((name == "vars" || name == "dir") && (arguments.empty() || hasStarred(arguments)));
    if (!runsSource && !readsLocals && name != "globals") return;
    Culprit culprit = use.blame(name + "()");
    // Under another name it can be called from any function.
    if (!call) {
      note(result_.walksStack, culprit);
      note(result_.everything, culprit);
    }
    needFrame(use, culprit);
    if (runsSource) note(runsSource_, culprit);
    // Text from elsewhere can import any module, and globals that turn out to be None are this module's.
    const bool isInSight = !arguments.empty() && arguments[0].isString() &&
                           (arguments.size() == 1 || arguments[1].is(Kind::Dict, Kind::Constant));
    if (runsSource && !isInSight) note(result_.foreign, culprit);
    bool hasOwnGlobals = arguments.size() >= 2 && !hasStarred(arguments) && !arguments[1].is(Kind::Constant);
    if (runsSource ? !hasOwnGlobals : name == "globals" || !use.reference.scope->host().parent)
      expose(use.module, culprit);
  }

  void scanLibraryMember(const Use& use, const std::string& name) {
    Node call = use.reference.call;
    Culprit culprit = use.blame(name);
    if (isAmong(name, kSeesAllFrames) || hasKeyword(call, "capture_locals"))
      note(result_.walksStack, culprit);
    // A copy of a function would run its prologue with other globals.
    if (call && (name == "types.FunctionType" || name == "types.LambdaType"))
      note(result_.walksStack, culprit);
    // These evaluate string annotations in the function's globals.
    if ((name == "inspect.signature" && hasKeyword(call, "eval_str")) ||
        (name.starts_with("functools.singledispatch") && use.module.file->postponesAnnotations))
      expose(use.module, culprit);
    if (!isAmong(name, kSeesOwnFrame)) return;
    needFrame(use, culprit);
    std::optional<int> distance =
        call ? framesSkippedBy(call, name.ends_with("warnings.warn")) : std::nullopt;
    if (distance == 0) return;
    if (project_.isLibrary() || distance != 1 || !giveFramesToCallers(*use.reference.scope, culprit))
      note(result_.walksStack, culprit, distance.value_or(INT_MAX));
  }

  /// False unless `function` is only ever called by its own name, so that all its callers are in sight.
  bool giveFramesToCallers(const Scope& function, const Culprit& culprit) {
    if (function.kind != Scope::Kind::Function || function.suspends || !function.className.empty() ||
        !function.node.list("decorator_list").empty())
      return false;
    std::string name = function.name();
    if (name.starts_with("__")) return false;
    for (const ProjectModule& module : project_.modules) {
      for (auto [scope, statement] : module.file->scopes->imports)
        for (Node alias : statement.list("names"))
          if (alias.name("name") == name && nameBoundBy(alias) != name) return false;
      for (const Reference& reference : module.file->scopes->references) {
        if (std::ranges::count(reference.path, name) == 0) continue;
        if (!reference.call || reference.path.back() != name) return false;
        needFrame(reference.scope, culprit);
      }
    }
    calledInSight_ = culprit;
    return true;
  }

  void needFrame(const Use& use, const Culprit& culprit) { needFrame(use.reference.scope, culprit); }

  void needFrame(const Scope* scope, const Culprit& culprit) {
    // A generator expression may be lowered in place, as part of the scope around it.
    while (scope->kind == Scope::Kind::Comprehension || scope->kind == Scope::Kind::Generator)
      scope = scope->parent;
    result_.needsFrame.try_emplace(scope, culprit);
  }

  /// Whoever has a module's dict also has the modules that it imports. `sys` and `builtins` are left out, or
  /// one `globals()` would spoil the whole program. So is the vocabulary, whose patching that way is not
  /// seen.
  void expose(const ProjectModule& module, const Culprit& culprit) {
    if (!result_.dynamic.try_emplace(&module, culprit).second) return;
    for (const std::string& name : module.imports)
      if (name != "sys" && name != "builtins" && (!vocabulary::owns(name) || project_.found(name).module))
        leak(name, culprit);
  }

  void leak(const std::string& name, const Culprit& culprit) {
    // Anyone can get at the modules of a library, whose entries test what they rely on.
    if (project_.isLibrary() || !result_.leaked.insert(name).second) return;
    if (name == "sys" || name == "builtins") note(result_.everything, culprit);
    if (const ProjectModule* module = project_.found(name).module) expose(*module, culprit);
    for (const ProjectModule& module : project_.modules)
      if (module.name.starts_with(name + ".")) leak(module.name, culprit);
  }

  void scanAttribute(const std::string& name, bool writes, const ProjectModule& module, Node where) {
    auto culprit = [&] { return Culprit{name, &module, where.span()}; };
    if (isAmong(name, kNamespaceAttributes)) note(result_.everything, culprit());
    if (name == "f_back" || name == "f_locals" || (writes && name == "cell_contents"))
      note(result_.walksStack, culprit());
    if (name == "f_trace") note(result_.tracer, culprit());
    // The keyword defaults are a dict, so reading them is enough to change them.
    if (isAmong(name, kFunctionInternals) && (writes || name == "__kwdefaults__"))
      result_.rewritesFunctions = true;
    logsPositions_ |= name == "funcName" || name == "pathname" || name == "findCaller";
  }

  /// A program that has the name of a module's file, or can make it, may write that file before importing it.
  bool mayNameOwnModule(std::string_view text) const {
    if (!text.ends_with(".py") || project_.isLibrary()) return false;
    text.remove_suffix(3);
    text.remove_prefix(text.rfind('/') + 1);
    return std::any_of(project_.modules.begin() + 1, project_.modules.end(),
                       [&](const ProjectModule& module) {
                         return std::filesystem::path(module.file->path).stem().native().ends_with(text);
                       });
  }

  void scanString(const ProjectModule& module, Node string) {
    std::string text = string.name("value");
    scanAttribute(text, true, module, string);
    if (mentions(text, "__main__")) note(result_.everything, {"__main__", &module, string.span()});
    if (text == "__build_class__") note(result_.tracer, {text, &module, string.span()});
    sourceMayImport_ |= mentions(text, "import") || mentions(text, "builtins") || mentions(text, "sys.");
    if (mayNameOwnModule(text)) note(result_.redirectsImports, {text, &module, string.span()});
    if (!importsLogging_) return;
    for (std::string_view field : kLoggedPositions)
      for (const char* opening : {"%(", "{", "$"})
        logsPositions_ |= mentions(text, opening + std::string(field));
  }

  /// A log record names the frame that made it. A logger can be handed to a module that imports nothing.
  void scanLogging(const ProjectModule& module) {
    for (auto [scope, call] : module.file->scopes->methodCalls) {
      std::string method = call["func"].name("attr");
      if (!isAmong(method, kLoggingMethods)) continue;
      Node receiver = call["func"]["value"];
      if (receiver.is(Kind::Name) && receiver.name("id") == "math") continue;
      Culprit culprit{"logging." + method, &module, call.span()};
      if (logsPositions_) needFrame(scope, culprit);
      if (hasKeyword(call, "stack_info") || (logsPositions_ && hasKeyword(call, "stacklevel")))
        note(result_.walksStack, culprit);
    }
  }

  const Project& project_;
  Exposures result_;
  /// The dotted names that imports bind each variable to.
  std::map<Variable, std::set<std::string>> aliases_;
  std::map<const ProjectModule*, std::vector<std::string>> starSources_;
  /// Where the current reference has led already.
  std::set<std::pair<Variable, Path>> followed_;
  std::vector<Culprit> classImports_;
  std::set<Node> setattrTargets_;
  std::optional<Culprit> runsSource_;
  std::vector<FrameUse> frameUses_;
  /// Set when the callers of some function were found by its name.
  std::optional<Culprit> calledInSight_;
  bool sourceMayImport_ = false;
  bool importsLogging_ = false;
  bool logsPositions_ = false;
};

} // namespace

std::string Culprit::describe() const {
  return "`" + construct + "` on line " + std::to_string(span.line) + " of " +
         std::filesystem::path(module->file->path).filename().string();
}

Exposures scanExposures(const Project& project) { return Scanner(project).run(); }

} // namespace hasten::syntax
