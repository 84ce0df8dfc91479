#include "lower/c_exports.h"

#include "lower/c_types.h"
#include "runtime/vocabulary.h"
#include "support/c_names.h"
#include "support/refusal.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::lower {
namespace {

class ExportFinder {
public:
  using Node = syntax::Node;
  using Kind = syntax::Kind;
  using Module = syntax::ProjectModule;

  Program& program;
  const syntax::Project& project;
  const syntax::Meanings& meanings;
  const ScopeIds& ids;
  CLibrary& library = *program.cLibrary;
  const Module& entry = *project.found(library.entry).module;
  std::set<std::string> taken{library.lastErrorSymbol()};

  void run() {
    for (const Module& module : project.modules)
      for (const syntax::Scope& scope : module.file->scopes->all)
        if (scope.kind == syntax::Scope::Kind::Function) addIfMarked({&module, scope.node});
    if (library.abi == CLibrary::Abi::Either)
      library.abi = library.names.empty() ? CLibrary::Abi::Post : CLibrary::Abi::Marked;
    if (library.abi == CLibrary::Abi::Post) addPostExports();
    if (library.names.empty())
      throw hasten::Refusal(entry.file->path + " exports nothing: " +
                            (library.abi == CLibrary::Abi::Post
                                 ? "it has no public function; `--standalone` takes a program"
                                 : "mark a function with `@hasten.native.export`, or give `--emit-header` to "
                                   "export every public one"));
    library.functions.push_back({.role = CFunction::Role::LastError,
                                 .symbols = {library.lastErrorSymbol()},
                                 .function = program.modules[SourceModuleId(0)].body,
                                 .result = {CType::Kind::Text}});
  }

private:
  struct Definition {
    const Module* module = nullptr;
    Node node;
    std::string name() const { return node.name("name"); }
  };

  [[noreturn]] static void refuse(const Module& module, Node node, const std::string& cause) {
    throw hasten::Refusal(module.file->path + ":" + std::to_string(node.span().line) + ": " + cause);
  }
  [[noreturn]] static void refuse(const Definition& function, const std::string& cause) {
    refuse(*function.module, function.node, "`" + function.name() + "` cannot be exported: " + cause);
  }

  SourceFunctionId idOf(const Definition& function) const {
    return ids.at(&function.module->file->scopes->openedBy(function.node));
  }

  static bool isTakenByRuntime(const std::string& symbol) {
    return isInCLibrary(symbol) || symbol.starts_with("hasten_") || symbol.starts_with("Py");
  }

  void claim(const Definition& function, const std::string& symbol) {
    if (!isCIdentifier(symbol)) refuse(function, "`" + symbol + "` is no name in C");
    if (!taken.insert(symbol).second) refuse(function, "the symbol `" + symbol + "` is there already");
  }

  void addIfMarked(const Definition& function) {
    const std::optional<std::string>& symbol = program.functions[idOf(function)].exportedAs;
    if (!symbol) return;
    if (meanings.definitionOf(*function.module, function.name()) != function.node)
      refuse(function, "it has to be at the top level of its module, and its name bound only once");
    if (symbol->empty()) refuse(function, "its `name` has to be a literal");
    if (isReservedInC(*symbol) || isTakenByRuntime(*symbol))
      refuse(function, "C has `" + *symbol + "` already; give it another with `name=`");
    addName(function, *symbol, *symbol);
  }

  CName& addName(const Definition& function, const std::string& name, const std::string& symbol) {
    claim(function, symbol);
    auto call = std::ranges::find(library.functions, idOf(function), &CFunction::function);
    if (call == library.functions.end()) call = library.functions.insert(call, describe(function));
    call->symbols.push_back(symbol);
    const Node docstring = syntax::docstringOf(function.node.list("body"));
    return library.names.emplace_back(CName{
        .name = name,
        .symbol = symbol,
        .call = size_t(call - library.functions.begin()),
        .docstring =
            docstring ? syntax::Object::import("inspect")["cleandoc"].call({docstring.value("value")}).text()
                      : ""});
  }

  CFunction describe(const Definition& function) const {
    const SourceFunction& source = program.functions[idOf(function)];
    if (source.isGenerator || source.isAsync) refuse(function, "it is a generator or a coroutine");
    if (source.ufunc && !source.ufunc->problem.empty()) refuse(function, source.ufunc->problem);
    if (!std::ranges::all_of(source.parameters, isPositional))
      refuse(function, "C has only positional parameters");
    CFunction described{.function = idOf(function)};
    for (const Node parameter : syntax::parametersOf(function.node)) {
      const std::optional<CType> type = cTypeOf(meanings, *function.module, parameter["annotation"]);
      if (!type || type->kind == CType::Kind::Void || type->isNullable)
        refuse(function,
               "`" + parameter.name("arg") +
                   "` needs an annotation that C has: a real number, str, a pointer, Buffer or Array");
      described.parameters.push_back({parameter.name("arg"), *type});
    }
    const bool isGeneralized = source.ufunc && !source.ufunc->returnsOutput;
    if (isGeneralized) return addAxes(described, *source.ufunc), described;
    const std::optional<CType> result = cTypeOf(meanings, *function.module, function.node["returns"]);
    if (!result || result->kind > CType::Kind::Text)
      refuse(function, "its result needs an annotation that C has: a real number, str or None");
    described.result = *result;
    return described;
  }

  /// The layout decides what is an array, whatever the annotations say.
  static void addAxes(CFunction& function, const Ufunc& ufunc) {
    std::vector<std::string>& known = function.coreDimensions;
    llvm::StringRef rest = ufunc.layout;
    for (const auto [index, parameter] : llvm::enumerate(function.parameters)) {
      rest = rest.split('(').second;
      llvm::SmallVector<llvm::StringRef> names;
      rest.split(')').first.split(names, ',', -1, false);
      for (const llvm::StringRef name : names) {
        parameter.axes.push_back(std::ranges::find(known, name.str()) - known.begin());
        if (parameter.axes.back() == known.size()) known.push_back(name.str());
      }
      parameter.type.kind =
          names.empty() && index < ufunc.inputCount ? CType::Kind::Number : CType::Kind::Array;
    }
  }

  /// Follows imports and aliases. It has no module unless the name means a function of the user's.
  Definition resolve(const syntax::Meaning& meaning, int stepsLeft = 32) const {
    if (!meaning.statement || meaning.module->name == vocabulary::kPostMath.name || stepsLeft == 0) return {};
    if (meaning.statement.is(Kind::FunctionDef, Kind::AsyncFunctionDef))
      return {meaning.module, meaning.statement};
    if (!meaning.statement.is(Kind::Assign, Kind::AnnAssign)) return {};
    const Module& home = *meaning.module;
    return resolve(meanings.of(home, home.file->scopes->module(), meaning.statement["value"]), stepsLeft - 1);
  }

  /// Its imports, then its functions, then its aliases. `__all__` narrows them.
  std::vector<std::pair<std::string, Node>> publicNames() const {
    std::vector<std::pair<std::string, Node>> names;
    const syntax::Nodes body = entry.file->root().list("body");
    for (const Node statement : body)
      for (const Node alias : statement.is(Kind::ImportFrom) ? statement.list("names") : syntax::Nodes())
        if (alias.name("name") == "*" && project.found(entry.sourceOf(statement)).module)
          refuse(entry, statement, "the exports have to be imported by name, and not with `*`");
        else
          names.emplace_back(syntax::nameBoundBy(alias), statement);
    for (const Node statement : body)
      if (statement.is(Kind::FunctionDef)) names.emplace_back(statement.name("name"), statement);
    for (const Node statement : body)
      for (const Node target : statement.is(Kind::Assign) ? statement.list("targets") : syntax::Nodes())
        if (target.is(Kind::Name)) names.emplace_back(target.name("id"), statement);
    const auto declared = syntax::declaredExports(*entry.file);
    std::erase_if(names, [&](const auto& each) {
      return each.first.starts_with('_') || (declared && !llvm::is_contained(*declared, each.first));
    });
    return names;
  }

  void requireUniquePublicNames() const {
    std::map<std::string, Definition> first;
    for (const Module& module : project.modules)
      for (const Node statement : module.file->root().list("body")) {
        if (!statement.is(Kind::FunctionDef) || statement.name("name").starts_with('_') ||
            module.name == vocabulary::kPostMath.name)
          continue;
        const auto [other, isNew] = first.try_emplace(statement.name("name"), Definition{&module, statement});
        if (!isNew)
          refuse(module, statement,
                 "the public function `" + other->first + "` is also defined at " +
                     other->second.module->file->path + ":" + std::to_string(other->second.node.span().line) +
                     "; rename one, or start it with `_`");
      }
  }

  void addPostExports() {
    requireUniquePublicNames();
    std::set<std::string> seen;
    std::vector<Definition> defined;
    for (const auto& [name, statement] : publicNames()) {
      if (!seen.insert(name).second) continue;
      if (statement.is(Kind::FunctionDef, Kind::ImportFrom) && !meanings.definitionOf(entry, name))
        refuse(entry, statement, "`" + name + "` cannot be exported: it is bound more than once");
      const Definition function = resolve(meanings.ofGlobal(entry, name));
      if (function.module == nullptr) continue;
      addName(function, name, "pp_" + name).aliasOf = name != function.name() ? function.name() : "";
      defined.push_back(function);
    }
    // Last, so that they give way to the symbols that are promised.
    for (const auto [name, function] : llvm::zip(llvm::reverse(library.names), llvm::reverse(defined)))
      addKernel(name, function);
  }

  void addKernel(CName& name, const Definition& function) {
    const auto sibling = std::ranges::find_if(library.names, [&](const CName& other) {
      return other.call == name.call && !other.kernelSymbol.empty();
    });
    if (sibling != library.names.end()) {
      name.kernelSymbol = sibling->kernelSymbol;
      name.loopSymbol = sibling->loopSymbol;
      return;
    }
    const std::string bare = function.name();
    const bool clashes = isReservedInC(bare) || isTakenByRuntime(bare) || taken.contains(bare);
    claim(function, name.kernelSymbol = clashes ? "__pp_" + bare : bare);
    library.functions[name.call].symbols.push_back(name.kernelSymbol);
    if (!program.functions[idOf(function)].ufunc) return;
    claim(function, name.loopSymbol = bare + "_ufunc_loop");
    CFunction loop = library.functions[name.call];
    loop.role = CFunction::Role::UfuncLoop;
    loop.symbols = {name.loopSymbol};
    library.functions.push_back(std::move(loop));
  }
};

} // namespace

void findExports(Program& program, const syntax::Project& project, const syntax::Meanings& meanings,
                 const ScopeIds& ids) {
  ExportFinder{program, project, meanings, ids}.run();
}

} // namespace hasten::lower
