// Lists the modules and functions of a project and of the prelude, and lowers each function on first use.
#include "lower/program.h"

#include "lower/c_exports.h"
#include "lower/classes.h"
#include "lower/front_end.h"
#include "lower/lower.h"
#include "lower/outline.h"
#include "lower/payload.h"
#include "lower/plugin_models.h"
#include "lower/prelude_classes.h"
#include "lower/regions.h"
#include "lower/signatures.h"
#include "lower/standalone.h"
#include "lower/ufuncs.h"
#include "runtime/plugin_names.h"
#include "support/fault.h"
#include "support/limits.h"
#include "syntax/code_objects.h"
#include "syntax/numpy.h"
#include "syntax/vocabulary.h"

#include <algorithm>
#include <filesystem>
#include <variant>

namespace hasten {
namespace {

using syntax::Node;
using syntax::Object;
using syntax::Scope;

constexpr const char* kLibraryCause = "its being part of a library";

std::optional<SourceFunction::Kind> listedKind(const Scope& scope) {
  switch (scope.kind) {
  case Scope::Kind::Module: return SourceFunction::Kind::ModuleBody;
  case Scope::Kind::Function: return SourceFunction::Kind::Function;
  case Scope::Kind::Lambda: return SourceFunction::Kind::Lambda;
  case Scope::Kind::TypeParameters:
  case Scope::Kind::Annotations:
  case Scope::Kind::Class: return SourceFunction::Kind::ClassBody;
  case Scope::Kind::Generator: return SourceFunction::Kind::GeneratorExpression;
  case Scope::Kind::Comprehension: return std::nullopt;
  }
}

Span spanOfModule(Node root) {
  syntax::Nodes body = root.list("body");
  Span last = body.empty() ? Span{1, 0, 1, 0} : body.back().span();
  return {1, 0, last.endLine, last.endColumn};
}

void copyNames(SourceFunction& function, const Scope& scope) {
  function.globalsRead = scope.globalsRead;
  function.globalsWritten = scope.globalsWritten;
}

bool hasSameClosure(const Scope& scope, const Object& code) {
  return std::ranges::equal(code["co_freevars"].texts(), scope.free, {}, {},
                            [](auto& entry) { return entry.first; });
}

Remark remarkOn(RemarkKind kind, const syntax::Culprit& culprit) {
  Remark remark = makeRemark(kind, culprit.span, {culprit.construct});
  remark.file = culprit.module->file->path;
  return remark;
}

Remark remarkOnNesting(const syntax::SourceFile& file) {
  Remark remark = makeRemark(RemarkKind::ProgramTooLarge, {file.tooDeepAt, 0, file.tooDeepAt, 0},
                             {limits::nesting(limits::kDeepestInFile)});
  remark.file = file.path;
  return remark;
}

/// `isinstance` against an abstract base class calls the `__subclasshook__` of each subclass.
bool mayListSubclasses(const syntax::ProjectModule& module) {
  const syntax::Scopes& scopes = *module.file->scopes;
  return std::ranges::any_of(scopes.attributes,
                             [](Node node) { return node.name("attr") == "__subclasses__"; }) ||
         std::ranges::any_of(scopes.strings,
                             [](Node node) { return node.name("value") == "__subclasses__"; }) ||
         std::ranges::any_of(scopes.all,
                             [](const Scope& scope) { return scope.bound.contains("__subclasshook__"); });
}

bool hasSeenArray(const LibrarySource& source) {
  for (const ObservedSignature& signature : source.signatures)
    for (const std::string& annotation : signature.annotations)
      if (annotation.starts_with("ndarray[")) return true;
  return false;
}

bool hasUfunc(const syntax::ProjectModule& module) {
  return std::ranges::any_of(module.file->scopes->all, [&](const Scope& scope) {
    return bool(lower::ufuncDecoratorOf(module, scope));
  });
}

void addWording(Node node, std::string& text) {
  using syntax::Kind;
  text += "(" + std::string(Py_TYPE(node.object().get())->tp_name) + " ";
  if (node.is(Kind::Name, Kind::Attribute)) text += node.name(node.is(Kind::Name) ? "id" : "attr");
  if (const Object shown =
          node.is(Kind::Constant) ? Object::attempt(PyObject_ASCII(node.value("value").get())) : Object())
    text += shown.text();
  for (const Node child : node.children())
    if (child.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef))
      text += child.name("name");
    else
      addWording(child, text);
  text += ")";
}

Object parsePrelude(const std::string& source, const std::string& path) {
  Object tree = syntax::parse(source, path);
  HASTEN_ASSERT(tree, path + " has a syntax error");
  return tree;
}

class LoadedProgram final : public Program {
public:
  explicit LoadedProgram(const ProgramRequest& request)
      : project_(request.searchPath, request.projectRoots,
                 std::filesystem::path(request.preludeDirectory).parent_path()) {}

  bool load(const ProgramRequest& request) {
    if (!loadProject(request)) return false;
    pythonVersion = syntax::kPythonVersion;
    threads = request.threads;
    linksUfuncs = request.linksUfuncs;
    isStandalone = request.isStandalone;
    cLibrary = request.cLibrary;
    safeguards = request.safeguards;
    sanitizers = request.sanitizers;
    dialect = frontEnd_ = request.frontEnd;
    if (request.plugins) project_.findPlugins(*request.plugins);
    exposures_ = syntax::scanExposures(project_);
    // Code from outside the project is refused if it is ever reached.
    if (isStandalone) exposures_.foreign.reset();
    if (std::ranges::any_of(request.sources, hasSeenArray) || std::ranges::any_of(project_.modules, hasUfunc))
      project_.lookForNumpy();
    usesNumpy_ = !isStandalone && !(request.plugins && request.plugins->isTurnedOff("numpy")) &&
                 syntax::isStableNumpy(project_, exposures_);
    if (request.isLibrary())
      for (const LibrarySource& source : request.sources) addOutsideNames(source);
    rewritesFunctions = exposures_.rewritesFunctions;
    if (exposures_.walksStack) staysPython = remarkOn(RemarkKind::WalksStack, *exposures_.walksStack);
    if (exposures_.tracer) staysPython = remarkOn(RemarkKind::Traced, *exposures_.tracer);
    for (const syntax::ProjectModule& module : project_.modules) {
      if (module.file->tooDeepAt != 0) staysPython = remarkOnNesting(*module.file);
      addModule(module);
    }
    for (const LibrarySource& source : request.sources) addObservations(source);
    describeTypes();
    if (!staysPython) findRegions();
    addPrelude(request);
    libraryNames_ = lower::stableLibraryNames(*this, project_, exposures_);
    if (project_.isLibrary())
      sources_.bindings = lower::settleBindings(*this, project_, exposures_, vocabulary_);
    for (const auto& [path, content] : project_.inputs) inputs.push_back({path, content});
    return true;
  }

  const ir::Function* lowered(SourceFunctionId function) override {
    return std::get_if<ir::Function>(&outcome(function));
  }

  Remark whyNotLowered(SourceFunctionId function) override {
    const Remark* remark = std::get_if<Remark>(&outcome(function));
    HASTEN_ASSERT(remark, functions[function].qualifiedName + " was lowered");
    return *remark;
  }

  std::string wordingOf(SourceFunctionId function) const override {
    std::string text;
    if (const Scope* scope = sources_.scopes[function]) addWording(scope->node, text);
    return text;
  }

  SourceModuleId projectModule(std::string_view name) const override {
    const syntax::ProjectModule* module = project_.found(name).module;
    return module && !exposures_.redirectsImports ? functions[ids_.at(&module->file->scopes->module())].module
                                                  : SourceModuleId();
  }

  bool isStableBuiltin(std::string_view name) const override {
    if (numpy::owns(name)) return usesNumpy_;
    if (plugin::owns(name)) return libraryNames_.contains(name);
    auto [known, added] = stability_.try_emplace(std::string(name));
    if (added) known->second = syntax::isStableBuiltin(project_, exposures_, name);
    return known->second;
  }

  bool mayBeBuiltin(std::string_view name) const override {
    return syntax::mayBeBuiltin(exposures_, name) ||
           (dialect && !dialect->builtinNamed(std::string(name)).empty());
  }

  std::optional<Error> errorOf(const std::string& statement) const override {
    return lower::errorOf(statement);
  }

  std::string payload(const ir::Module& module) override {
    return lower::makePayload(*this, sources_, module);
  }

private:
  using Outcome = std::variant<ir::Function, Remark>;

  bool loadProject(const ProgramRequest& request) {
    if (request.frontEnd) return project_.loadTree(request.frontEnd->tree(), request.file);
    ModuleFiles files;
    std::map<std::string, std::string> texts;
    for (const LibrarySource& source : request.sources) {
      files[source.name] = source.file;
      if (source.text) texts[source.file] = *source.text;
    }
    if (request.cLibrary) return project_.loadImporter(request.cLibrary->entry, files, std::move(texts));
    if (!request.isLibrary()) return project_.load(request.file, request.package);
    if (!project_.loadLibrary(request.modules, files)) return false;
    const SourceFunctionId body =
        addFunction({SourceFunction::Kind::ModuleBody, "<module>", "<module>", SourceModuleId(0)}, nullptr);
    modules.add({"__main__", "", "", body, true, Exposure::Foreign, kLibraryCause});
    sources_.files.add(nullptr);
    return true;
  }

  /// A name that the file reads and nothing defines is no misspelling here.
  void addOutsideNames(const LibrarySource& source) {
    std::set<std::string> names(source.boundElsewhere.begin(), source.boundElsewhere.end());
    const syntax::Scopes& scopes = *project_.found(source.name).module->file->scopes;
    for (const Scope& scope : scopes.all)
      for (const std::string& name : scope.globalsRead)
        if (!scopes.globalLines.contains(name) && !mayBeBuiltin(name)) names.insert(name);
    exposures_.rebound[source.name].merge(names);
  }

  void addObservations(const LibrarySource& source) {
    for (const ObservedSignature& signature : source.signatures) {
      entersOnlyObserved = true;
      for (const Scope& scope : project_.found(source.name).module->file->scopes->all) {
        const Object& code = codeObjects_[&scope];
        if (!code || !listedKind(scope) || code["co_firstlineno"].toInt() != signature.line) continue;
        SourceFunction& function = functions[ids_.at(&scope)];
        if (function.qualifiedName == signature.function &&
            function.parameters.size() == signature.annotations.size())
          function.observedSignatures.push_back(signature.annotations);
      }
    }
  }

  SourceFunctionId addFunction(SourceFunction function, const Scope* scope) {
    sources_.scopes.add(scope);
    return functions.add(std::move(function));
  }

  void addModule(const syntax::ProjectModule& found) {
    const syntax::SourceFile& file = *found.file;
    SourceModule module{found.name, file.path, found.package, SourceFunctionId(functions.size())};
    if (auto cause = exposures_.dynamic.find(&found); cause != exposures_.dynamic.end()) {
      module.exposure = Exposure::Dynamic;
      module.exposureCause = cause->second.describe();
    } else if (project_.isLibrary()) {
      module.exposure = Exposure::Foreign;
      module.exposureCause = kLibraryCause;
    } else if (exposures_.foreign) {
      module.exposure = Exposure::Foreign;
      module.exposureCause = exposures_.foreign->describe();
    }
    if (auto names = exposures_.rebound.find(found.name); names != exposures_.rebound.end())
      module.rebound = module.storedFromOutside = names->second;
    // It may be loaded under another name, or run as a script.
    if (project_.isLibrary()) module.rebound.insert("__name__");
    module.deleted = file.scopes->deletedGlobals;
    module.namedDtypes = syntax::dtypesNamedIn(*file.scopes);
    SourceModuleId id = modules.add(std::move(module));
    sources_.files.add(&file);

    codeObjects_.merge(syntax::findCodeObjects(file, file.code));
    for (const Scope& scope : file.scopes->all)
      if (listedKind(scope)) addScope(id, scope, codeObjects_[&scope]);

    SourceFunction& body = functions[modules[id].body];
    for (auto [scope, statement] : file.scopes->imports) {
      functions[ids_.at(scope)].imports = true;
      auto names = exposures_.starImports.find(statement);
      if (names == exposures_.starImports.end()) continue;
      body.globalsWritten.insert(names->second.begin(), names->second.end());
    }
  }

  void describeTypes() {
    const syntax::Meanings meanings(project_, exposures_);
    types_ = lower::TypeExpressions(project_, exposures_, meanings);
    readsAnnotations = types_.areRead();
    listsSubclasses = std::ranges::any_of(project_.modules, mayListSubclasses);
    lower::ClassUses uses(project_, exposures_, meanings, types_);
    if (dialect) uses.trustUnnamedReceivers();
    attributesStored = uses.attributesStored;
    lower::ClassReader reader(exposures_, meanings, uses, ids_, constants);
    reader.isStandalone = isStandalone;
    for (const syntax::ProjectModule& module : project_.modules) {
      const syntax::Scopes& scopes = *module.file->scopes;
      for (auto& [scope, names] : types_.globalsOnlyHere(scopes))
        functions[ids_.at(scope)].globalsInAnnotations = std::move(names);
      for (const Scope& scope : scopes.all)
        if (scope.kind == Scope::Kind::Class) functions[ids_.at(&scope)].shape = reader.read(module, scope);
      if (isStandalone) noteGlobalsBoundFirst(meanings, module);
      for (const auto& [name, line] : scopes.globalLines)
        if (const Node call = lower::namedTupleCall(meanings, module, name))
          addNamedTuple(reader, module, name, call);
    }
    if (syntax::importsVocabulary(project_) || std::ranges::any_of(project_.modules, hasUfunc))
      vocabulary_ = {*this, project_, meanings, types_, ids_};
    if (cLibrary) lower::findExports(*this, project_, meanings, ids_);
    // `@jit` takes over a module that has already run.
    if (project_.isLibrary() && !entersOnlyObserved)
      for (SourceFunction& function : functions) placeSeal(function);
  }

  void findRegions() {
    regions_.emplace(project_, exposures_);
    if (!regions_->all.empty()) regions = &*regions_;
    for (const Scope* scope : regions_->mapped) {
      SourceFunction& function = functions[ids_.at(scope)];
      function.isMapped = !function.ufunc && !function.foreign;
    }
  }

  void noteGlobalsBoundFirst(const syntax::Meanings& meanings, const syntax::ProjectModule& module) {
    for (const Scope& scope : module.file->scopes->all) {
      if (!scope.parent || !listedKind(scope)) continue;
      SourceFunction& function = functions[ids_.at(&scope)];
      for (const std::string& name : function.globalsRead)
        if (meanings.isBoundBefore(module, name, function.span.line))
          function.globalsBoundFirst.push_back(name);
    }
  }

  void placeSeal(SourceFunction& cls) const {
    if (!cls.shape || modules[cls.module].exposure != Exposure::Foreign) return;
    for (const auto [place, statement] :
         llvm::enumerate(sources_.scopes[modules[cls.module].body]->node.list("body"))) {
      const bool assignsIt = statement.is(syntax::Kind::Assign, syntax::Kind::AnnAssign) &&
                             statement["value"] && statement["value"].span() == cls.span;
      if (assignsIt || (statement.is(syntax::Kind::ClassDef) && statement.span() == cls.span))
        cls.sealedAfter = place;
    }
  }

  void addNamedTuple(lower::ClassReader& reader, const syntax::ProjectModule& found, const std::string& name,
                     Node call) {
    const SourceFunctionId id(functions.size());
    std::optional<ClassShape> shape = reader.readNamedTuple(found, name, call, id);
    if (!shape) return;
    const SourceFunctionId body = ids_.at(&found.file->scopes->module());
    const SourceModuleId module = functions[body].module;
    addFunction({SourceFunction::Kind::ClassBody, name, call.list("args")[0].name("value"), module, body,
                 call.span()},
                nullptr);
    functions[id].shape = std::move(shape);
    outcomes_[id] = remarkFor(id, {RemarkKind::NotLowered, call.span(), "a named tuple's class"});
    modules[module].namedTuples[name] = id;
  }

  /// `code` is null in dead code.
  void addScope(SourceModuleId module, const Scope& scope, const Object& code) {
    SourceFunction function{*listedKind(scope), scope.name(),
                            code ? code["co_qualname"].text() : scope.name(), module};
    const Scope* parent = scope.parent;
    while (parent && !listedKind(*parent)) parent = parent->parent;
    // A child that stays bytecode is taken to rebind its parent's cells, so this one is not listed as a child
    // where it has none of them.
    if (scope.kind == Scope::Kind::Annotations && scope.free.empty())
      while (parent->parent) parent = parent->parent;
    // Lowering makes a generic function afresh in the scope around it, and drops the one that CPython makes.
    if (scope.kind == Scope::Kind::Function && parent->kind == Scope::Kind::TypeParameters &&
        parent->parent->kind == Scope::Kind::Module)
      parent = parent->parent;
    if (parent) function.parent = ids_.at(parent);
    function.span = parent ? scope.node.span() : spanOfModule(scope.node);
    function.isGenerator = scope.suspends || scope.kind == Scope::Kind::Generator;
    copyNames(function, scope);
    if (scope.kind == Scope::Kind::Function || scope.kind == Scope::Kind::Lambda) {
      syntax::Folder folder;
      lower::describeSignature(function, scope.node, scope, folder, constants);
    }
    if (scope.kind == Scope::Kind::Class) function.onlyBindsNames = lower::onlyBindsNames(scope.node);
    if (scope.kind == Scope::Kind::Function) function.decorators = lower::describeDecorators(scope.node);
    SourceFunctionId id = ids_[&scope] = addFunction(std::move(function), &scope);
    // There are hidden cells between a class and type parameters, but neither side is ever lowered.
    auto isBytecodeOnly = [](const Scope* side) {
      return side && listedKind(*side) == SourceFunction::Kind::ClassBody;
    };
    if (!code || (isBytecodeOnly(&scope) && isBytecodeOnly(parent)) || hasSameClosure(scope, code)) return;
    // CPython has corner cases of its own here. Neither side of such a closure can be native.
    for (SourceFunctionId side : {id, functions[id].parent})
      outcomes_.try_emplace(side,
                            remarkFor(side, {RemarkKind::NotLowered, functions[id].span, "this closure"}));
  }

  void addPrelude(const ProgramRequest& request) {
    const std::filesystem::path directory = request.preludeDirectory;
    addOwnPrelude(directory);
    if (project_.plugins.empty()) return;
    addPreludeDirectory(directory / "plugins");
    for (const Plugin* plugin : project_.plugins) {
      if (plugin->usesNumpy && !usesNumpy_) continue;
      pluginConstants_[plugin->name] = preludeConstants_;
      for (SourceText& file : lower::modelsOf(*plugin, project_, *request.plugins))
        addPreludeText(file.path, std::move(file.text), plugin);
    }
  }

  void addOwnPrelude(const std::filesystem::path& directory) {
    addPreludeDirectory(directory);
    if (usesNumpy_) addPreludeDirectory(directory / "ndarrays");
    if (isStandalone) addPreludeDirectory(directory / "standalone");
    if (cLibrary) addPreludeDirectory(directory / "c_library");
    const bool hasVocabulary = syntax::importsVocabulary(project_) || cLibrary || dialect;
    // Pointers, vectors and fixed-width ints hold the same numbers as arrays.
    if (!usesNumpy_ && (hasVocabulary || !project_.plugins.empty()))
      for (const char* file : {"numbers.py", "primitives.py", "runtime.py"})
        addPreludeFile(directory / "ndarrays" / file);
    if (!hasVocabulary) return;
    if (dialect)
      return addPreludeDirectory(directory / "dialect"), addPreludeTree(directory / dialect->name());
    addPreludeDirectory(directory / "vocabulary");
    addPreludeDirectory(directory.parent_path() / "vocabulary" / "portable");
    preludeClasses_.markModels(*this);
  }

  void addPreludeTree(const std::filesystem::path& directory) {
    addPreludeDirectory(directory);
    for (const std::filesystem::path& path :
         std::set<std::filesystem::path>(std::filesystem::directory_iterator(directory), {}))
      if (std::filesystem::is_directory(path)) addPreludeTree(path);
  }

  void addPreludeDirectory(const std::filesystem::path& directory) {
    std::set<std::filesystem::path> paths;
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(directory, missing))
      if (entry.path().extension() == ".py") paths.insert(entry.path());
    for (const std::filesystem::path& path : paths) addPreludeFile(path);
  }

  void addPreludeFile(const std::filesystem::path& path) {
    addPreludeText(path, syntax::readFile(path).value_or(""), nullptr);
  }

  std::map<std::string, Object>& constantsSeenFrom(SourceModuleId file) {
    return modules[file].package.empty() ? preludeConstants_ : pluginConstants_.at(modules[file].package);
  }

  void addPreludeText(const std::filesystem::path& path, std::string text, const Plugin* owner) {
    SourceModuleId module(modules.size());
    preludeSources_[module] = std::move(text);
    const Object tree = parsePrelude(lower::outlineOf(preludeSources_[module]), path);
    Node root(tree.get());
    SourceFunctionId body = addFunction(
        {SourceFunction::Kind::ModuleBody, "<module>", "<module>", module, {}, spanOfModule(root)}, nullptr);
    modules.add({path.stem(), path, owner ? owner->name : "", body, true});
    if (owner) modules[module].glue = owner->glue;
    sources_.files.add(nullptr);

    std::map<std::string, Object>& named = constantsSeenFrom(module);
    syntax::Folder folder(
        [&](const std::string& name) { return named.contains(name) ? named.at(name) : Object(); });
    const auto addDefinition = [&](Node node, const std::string& name) {
      SourceFunction function{SourceFunction::Kind::Function, name, name, module, body, node.span()};
      lower::describeSignature(function, node, Scope(), folder, constants);
      function.decorators = lower::describeDecorators(node);
      function.directives.parallel =
          std::ranges::count(function.decorators, "callback", &Decorator::name) != 0;
      return addFunction(std::move(function), nullptr);
    };
    for (Node node : root.list("body")) {
      if (node.is(syntax::Kind::FunctionDef)) {
        addDefinition(node, node.name("name"));
      } else if (node.is(syntax::Kind::ClassDef)) {
        preludeClasses_.add(node, addDefinition);
      } else if (node.is(syntax::Kind::Assign, syntax::Kind::AnnAssign)) {
        Node target = node.is(syntax::Kind::Assign) ? node.list("targets")[0] : node["target"];
        Object value = folder.fold(node["value"]);
        if (!value || !target.is(syntax::Kind::Name)) continue;
        const bool isNew = named.insert_or_assign(target.name("id"), value).second;
        HASTEN_ASSERT(isNew || owner, "the prelude defines " + target.name("id") + " twice");
      }
    }
  }

  const Outcome& outcome(SourceFunctionId id) {
    if (auto known = outcomes_.find(id); known != outcomes_.end()) return known->second;
    try {
      ir::Function function = sources_.scopes[id] ? lowerOwn(id) : lowerPrelude(id);
      function.name = functions[id].qualifiedName;
      return outcomes_[id] = std::move(function);
    } catch (const lower::Refusal& refusal) {
      return outcomes_[id] = remarkFor(id, refusal);
    }
  }

  ir::Function lowerOwn(SourceFunctionId id) {
    SourceModuleId module = functions[id].module;
    const syntax::SourceFile* file = sources_.files[module];
    return lower::lowerScope({constants, module, *file->scopes, ids_, exposures_, types_, vocabulary_, file,
                              codeObjects_[sources_.scopes[id]], nullptr, isStandalone, frontEnd_, regions},
                             *sources_.scopes[id]);
  }

  ir::Function lowerPrelude(SourceFunctionId id) {
    SourceModuleId module = functions[id].module;
    if (id == modules[module].body) throw lower::Refusal{RemarkKind::NeverCalled};
    const Object tree = parsePrelude(lower::definitionAt(preludeSources_.at(module), functions[id].span.line),
                                     modules[module].file);
    const Node definition = Node(tree.get()).list("body").front();
    syntax::Scopes scopes(definition, true);
    const Scope& scope = scopes.openedBy(definition);
    copyNames(functions[id], scope);
    return lower::lowerScope({constants,
                              module,
                              scopes,
                              ids_,
                              exposures_,
                              types_,
                              vocabulary_,
                              nullptr,
                              {},
                              &constantsSeenFrom(module)},
                             scope);
  }

  Remark remarkFor(SourceFunctionId id, const lower::Refusal& refusal) const {
    Remark remark = makeRemark(refusal.kind, refusal.span, {refusal.construct});
    remark.file = modules[functions[id].module].file;
    remark.function = functions[id].qualifiedName;
    return remark;
  }

  syntax::Project project_;
  FrontEnd* frontEnd_ = nullptr;
  syntax::Exposures exposures_;
  bool usesNumpy_ = false;
  lower::TypeExpressions types_;
  lower::VocabularyUses vocabulary_;
  std::optional<lower::Regions> regions_;
  lower::Sources sources_;
  syntax::CodeObjects codeObjects_;
  std::map<const Scope*, SourceFunctionId> ids_;
  std::map<SourceModuleId, std::string> preludeSources_;
  std::map<std::string, Object> preludeConstants_;
  /// By a plugin's name: those, and its own.
  std::map<std::string, std::map<std::string, Object>> pluginConstants_;
  std::set<std::string, std::less<>> libraryNames_;
  lower::PreludeClasses preludeClasses_;
  std::map<SourceFunctionId, Outcome> outcomes_;
  mutable std::map<std::string, bool> stability_;
};

} // namespace

std::unique_ptr<Program> loadProgram(const ProgramRequest& request) {
  auto program = std::make_unique<LoadedProgram>(request);
  return program->load(request) ? std::move(program) : nullptr;
}

} // namespace hasten
