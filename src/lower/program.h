// A whole program, read and lowered: all that the specializer knows of the source.
#pragma once

#include "ir/ir.h"
#include "lower/c_library.h"
#include "support/profile.h"
#include "support/report.h"
#include "support/safeguards.h"

#include <map>
#include <memory>
#include <set>

namespace hasten {

class Dialect;
class FrontEnd;
namespace lower {
class Regions;
}
class PluginFinder;

using SourceModuleId = Id<struct SourceModuleTag>;

/// Who can change a binding without a `global.store` or `global.delete` that the compiler sees, or can
/// read a module's dict other than through its functions and through `module.name`.
enum class Exposure : uint8_t {
  Closed,  ///< Nobody.
  Foreign, ///< Only code outside the project: it imports a library that is not known to keep to itself.
  Dynamic, ///< The project may: through `mock`, `exec`, `globals()`, `setattr`, `module.name = ...`.
};

struct Parameter {
  enum class Kind : uint8_t { PositionalOnly, Positional, KeywordOnly, Varargs, Keywords };
  std::string name;
  Kind kind = Kind::Positional;
  bool hasDefault = false;
  /// Set when the default is a constant expression.
  ir::ConstantId constantDefault;
  /// The annotation as source text, with quotes taken off; empty when there is none.
  std::string annotation;
};

inline bool isPositional(const Parameter& parameter) { return parameter.kind <= Parameter::Kind::Positional; }

/// `@name` or `@name("constant", ...)` on a `def`.
struct Decorator {
  std::string name;
  std::vector<std::string> arguments;
};

/// A `for` that `parallel.range` or `@parallel` asks to have split among threads.
struct ParallelLoop {
  Span span;
  /// Completes "it runs on one thread, because ...". Empty if its text allows splitting it.
  std::string obstacle;
  /// The variables that a round assigns, and those that it only adds to or multiplies.
  std::vector<std::string> privates;
  std::vector<std::string> totals;
  /// What it names from outside, as in "self.grid". The first `writtenCount` are the sequences that it
  /// writes.
  std::vector<std::string> paths;
  size_t writtenCount = 0;
  /// The subscripts that store an element which no other round touches.
  std::set<Span> stores;
  /// Those in which the round's own index follows other keys. None of the keys may add or skip an axis.
  std::set<Span> countedSubscripts;
};

/// What `@vectorize` or `@guvectorize` makes of a function.
struct Ufunc {
  /// Why it cannot have a loop. If there is one, nothing else is set.
  std::string problem;
  /// Otherwise its last parameters are its outputs.
  bool returnsOutput = false;
  /// That of `@guvectorize`, with no spaces.
  std::string layout;
  size_t inputCount = 0;
  /// For each input, and then each output: its dtype, and how many core dimensions it has.
  std::vector<std::string> dtypes;
  std::vector<int> ranks;
};

/// A scope with a code object of its own. Comprehensions are lowered in place, so they are not listed.
struct SourceFunction {
  /// The scopes of type parameters and of `type` statements count as class bodies: they too stay bytecode.
  enum class Kind : uint8_t { ModuleBody, Function, Lambda, ClassBody, GeneratorExpression };
  Kind kind = Kind::Function;
  /// `co_name` and `co_qualname`.
  std::string name;
  std::string qualifiedName;
  SourceModuleId module;
  SourceFunctionId parent;
  Span span;
  /// In the order of `co_varnames`: positional, keyword-only, `*args`, `**kwargs`.
  std::vector<Parameter> parameters;
  std::string returnAnnotation;
  /// The arguments that `@jit` has seen it called with: for each signature, an annotation for each parameter.
  std::vector<std::vector<std::string>> observedSignatures;
  std::vector<Decorator> decorators;
  ir::Directives directives;
  /// What a profile has seen of this very lowered code, and whether it was among the most called.
  const FunctionProfile* profile = nullptr;
  bool isCalledOften = false;
  /// When profiling: how the names of its events start.
  std::string eventPrefix;
  /// `@native`: it is compiled whatever that gains.
  bool forcesNative = false;
  /// Where `@native(require=True)` and `@parallel(require=True)` are written.
  std::optional<Span> requiresNative;
  std::optional<Span> requiresParallel;
  /// The symbol that `@native.export` gives it. Empty if that is computed.
  std::optional<std::string> exportedAs;
  std::optional<Ufunc> ufunc;
  /// A plugin may run it over the elements of a column, as `Series.apply` does.
  bool isMapped = false;
  /// For a stub whose one decorator is `@ffi.bind` or `@native.extern`, and which alone binds its global.
  std::optional<ForeignFunction> foreign;
  /// `@parallel`
  bool splitsLoops = false;
  std::vector<ParallelLoop> parallelLoops;
  /// Calling it makes a generator.
  bool isGenerator = false;
  /// Its own code has an import statement.
  bool imports = false;
  /// Global names that its own code may load, and may store or delete. A comprehension's count as its
  /// function's. A generator expression's count only as its own, though it is also lowered in place.
  std::set<std::string> globalsRead;
  std::set<std::string> globalsWritten;
  /// Those of `globalsRead` that it reads only where `Location::inAnnotation` holds.
  std::set<std::string> globalsInAnnotations;
  /// In a standalone program: those of them that are bound for good before it is defined.
  std::vector<std::string> globalsBoundFirst;
  /// For the body of a class: nothing but its shape would be lost if it never ran.
  bool onlyBindsNames = false;
  /// For the body of a class.
  std::optional<ClassShape> shape;
  /// For a library's class with a shape: the place, in its module's body, of the statement after which it is
  /// sealed. See specialize/assumptions.cpp.
  std::optional<size_t> sealedAfter;
};

struct SourceModule {
  /// "__main__", or the dotted name that imports it.
  std::string name;
  std::string file;
  /// What a relative import starts from. For a plugin's prelude file, the name of the plugin.
  std::string package;
  SourceFunctionId body;
  /// Prelude files share one namespace, and their bodies are never run.
  bool isPrelude = false;
  Exposure exposure = Exposure::Closed;
  /// When not Closed: the construct responsible, as in "`globals()` on line 3 of main.py".
  std::string exposureCause;
  /// Globals that the project may rebind or delete from outside, even if the module is Closed.
  std::set<std::string> rebound;
  /// Those of them that it really assigns. A library's others are only not tested on entry.
  std::set<std::string> storedFromOutside;
  /// The fixed globals that `namedtuple(...)` or `NamedTuple(...)` binds. Each has a ClassBody with a shape
  /// and no code, whose `name` is the global's, whose `qualifiedName` is the type's and whose `span` is the
  /// call's.
  std::map<std::string, SourceFunctionId> namedTuples;
  /// Globals that some `del` or `except ... as` of this module unbinds.
  std::set<std::string> deleted;
  /// The dtypes that it names, as in `np.uint8`, in order.
  std::vector<std::string> namedDtypes;
  /// For a plugin's prelude file: the module that `glue` means in it.
  std::string glue;
};

/// A file that the compiler read or looked for. The cache keeps a build only while these stay the same.
struct Input {
  std::string path;
  /// Absent when there was no such file.
  std::optional<std::string> content;
};

class Program {
public:
  virtual ~Program() = default;

  ir::ConstantPool constants;
  /// The first is the main module. A library's is a placeholder with no file, which counts as prelude.
  Table<SourceModuleId, SourceModule> modules;
  Table<SourceFunctionId, SourceFunction> functions;
  std::vector<Input> inputs;
  /// Set when nothing may be compiled, as under `sys.settrace` or `breakpoint()`.
  std::optional<Remark> staysPython;
  /// The project may replace a function's `__code__`, `__defaults__` or `__kwdefaults__`.
  bool rewritesFunctions = false;
  /// The attributes that the project assigns on anything, as they are spelled.
  std::set<std::string> attributesStored;
  /// The project may get at a class through an annotation or a type alias.
  bool readsAnnotations = false;
  /// The project may get from a class to others: its subclasses, or the types of its fields.
  bool listsSubclasses = false;
  // As in the ProgramRequest.
  int threads = 0;
  bool linksUfuncs = false;
  bool isStandalone = false;
  std::optional<CLibrary> cLibrary;
  Safeguards safeguards = Safeguards::Hoisted;
  Sanitizers sanitizers;
  /// Null for Python itself.
  const Dialect* dialect = nullptr;
  /// What plugins may evaluate. Null if there is nothing.
  const lower::Regions* regions = nullptr;
  /// The typed IR is to say which variables its values belong to.
  bool namesValues = false;
  /// For a standalone program: the functions that its runtime has.
  std::set<std::string, std::less<>> hostSymbols;
  /// As in 313.
  int pythonVersion = 0;
  /// The order in which a frame lets go of its variables, which their finalizers show.
  bool releasesLastVariableFirst() const { return pythonVersion >= 314; }
  /// Python enters native code only at the functions that have `observedSignatures`.
  bool entersOnlyObserved = false;

  bool isLibrary() const { return modules[SourceModuleId(0)].file.empty(); }

  /// Lowers on first use. Null when the function has to stay bytecode; `whyNotLowered` then says why.
  /// The pointer stays valid.
  virtual const ir::Function* lowered(SourceFunctionId function) = 0;
  virtual Remark whyNotLowered(SourceFunctionId function) = 0;

  /// Its syntax without places, and without the bodies of the definitions in it. Empty in the prelude.
  virtual std::string wordingOf(SourceFunctionId function) const = 0;

  /// What `import name` gives, for an absolute dotted name: a module of the project, or none.
  virtual SourceModuleId projectModule(std::string_view name) const = 0;
  /// True if `name` is a member of a C module of the standard library ("builtins.len", "math.pi"), or such
  /// a module ("math"), and the project neither shadows nor may rebind it. For NumPy, and for a library
  /// as runtime/plugin_names.h spells it, it is true of every name or of none.
  virtual bool isStableBuiltin(std::string_view name) const = 0;
  /// False only if looking the name up in the builtins is sure to fail.
  virtual bool mayBeBuiltin(std::string_view name) const = 0;

  struct Error {
    std::string type, message;
  };
  /// What CPython raises for a statement that the compiler has written, in which `math` is bound.
  virtual std::optional<Error> errorOf(const std::string& statement) const = 0;

  /// The bytes from which the runtime makes the code objects, constants and tracebacks of `module`.
  /// runtime/abi.h gives the format.
  virtual std::string payload(const ir::Module& module) = 0;
};

/// One way in which a function has been called.
struct ObservedSignature {
  /// `co_qualname` and `co_firstlineno`.
  std::string function;
  int line = 0;
  /// In the order of `co_varnames`, as in "int" or "list[float]".
  std::vector<std::string> annotations;
};

/// A module of a library that is given by its file, because no import has to be able to find it.
struct LibrarySource {
  std::string name;
  std::string file;
  /// Globals that its namespace has from elsewhere, as a notebook's has from other cells.
  std::vector<std::string> boundElsewhere;
  std::vector<ObservedSignature> signatures;
  /// In a C library: what to compile in place of the file's content.
  std::optional<std::string> text;
};

/// A program has a `file`. A library has `modules` or `sources` instead: they are compiled as one linked
/// program that any code may import, call and patch, and what else they import stays interpreted.
struct ProgramRequest {
  /// The main module's file, as `co_filename` should read.
  std::string file;
  /// Its `__package__`, under `run -m`.
  std::string package;
  /// The `sys.path` that it will run with.
  std::vector<std::string> searchPath;
  /// A module found under one of these directories, outside any installed packages, is the project's.
  std::vector<std::string> projectRoots;
  std::string preludeDirectory;
  /// Dotted names, found on `searchPath` even among installed packages. A package brings its submodules.
  std::vector<std::string> modules;
  std::vector<LibrarySource> sources;
  /// How many threads a parallel loop uses. With 0 the machine decides.
  int threads = 0;
  /// The library is for a module of ufuncs. Inside it, their names mean the plain functions.
  bool linksUfuncs = false;
  /// The program will run without CPython.
  bool isStandalone = false;
  /// It is standalone, and C calls it. `file` is its entry module's, and `sources` are found before any
  /// others.
  std::optional<CLibrary> cLibrary;
  Safeguards safeguards = Safeguards::Hoisted;
  Sanitizers sanitizers;
  /// The code is to count what it does.
  bool isProfiled = false;
  std::shared_ptr<const Profile> profile;
  /// It gives a standalone program, in place of `file`.
  FrontEnd* frontEnd = nullptr;
  /// Null for a build that uses no plugin.
  PluginFinder* plugins = nullptr;

  bool isLibrary() const { return !cLibrary && (!modules.empty() || !sources.empty()); }
};

/// Null when the main module does not compile, which CPython will report when it runs it; or when a module
/// that a library names is missing or does not compile. A package's submodule that does not is left out.
/// Needs the GIL, as do the result's methods.
std::unique_ptr<Program> loadProgram(const ProgramRequest& request);

} // namespace hasten
