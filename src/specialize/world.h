// All that the whole-program fixpoint knows.
#pragma once

#include "specialize/body.h"
#include "specialize/captures.h"
#include "specialize/classes.h"
#include "specialize/globals.h"
#include "specialize/instance.h"
#include "specialize/library.h"

#include <unordered_map>

namespace hasten::specialize {

/// What is decided before a fixpoint starts, from what the one before it found.
struct Plan {
  bool compileAll = false;
  /// Functions, and module bodies, that are better as bytecode, and why.
  std::map<SourceFunctionId, Remark> stayPython;
  /// Those that are past a limit, and so are not even analysed.
  std::map<SourceFunctionId, Remark> tooLarge;
  /// The instructions whose tuples are held as if their length were not known, so that they can meet others.
  std::set<const ir::Inst*> longTuples;
  /// The functions of a library whose entries may lead to a callback.
  std::set<SourceFunctionId> distrustful;
};

/// The kinds that an entry from Python tests each argument for. Object accepts anything.
using Signature = std::vector<Kinds>;

struct FunctionFacts {
  /// Python may call it, with any arguments, and its bytecode may run.
  bool exposed = false;
  /// For the body of a class: Python may make instances, and call its methods.
  bool classExposed = false;
  Readers exposureReaders;
  /// An `__init__` whose stores were made without calling it.
  bool isBypassed = false;
  std::vector<InstanceId> instances;
  InstanceId entry;
  /// Those of its native calls. Python is likely to call it in the same ways.
  std::set<Signature> signatures;
  Readers signatureReaders;
  /// The types of its positional defaults, counting from the last.
  std::map<size_t, Fact> defaults;
  std::map<size_t, Statics> nativeDefaults;
  /// For the body of a class: its attributes that native code keeps.
  std::map<std::string, Statics> variables;
  std::map<std::string, Context> variableContexts;
  /// For a stub: where its C function is, once that has been looked up.
  ir::StaticId address;
};

class World {
public:
  World(Program& program, const Plan& plan);

  Program& program;
  const Plan& plan;
  /// Collects the externs, layouts, statics and sites that the instances' code names.
  ir::Module module;
  Worklist worklist;
  Flow flow{program, worklist};
  Globals globals{program, worklist};
  /// `sys.argv` of a standalone program.
  Statics programArguments;
  /// The task that a standalone program is about to start.
  Statics newTask;
  /// For its exceptions: the lists that hold each attribute.
  std::map<std::string, Fact> exceptionFields;
  Classes classes{program};
  Library library{program, module};
  std::deque<Instance> instances;

  /// Some native cycle may hold a function, a class or a module.
  bool cyclesHoldKnowns = false;
  Readers cycleReaders;
  /// What the entries remember of each test.
  std::map<Assumption, ir::StaticId> assumptionMemos;

  /// Specializes instances until no fact changes. Throws OverLimit.
  void solve();
  /// Gives a module's body its first pass now, unless it has had one. In a module that is not Closed, a
  /// global that is read before any store is seen would stay an object of which nothing is guessed.
  void analyseEarly(SourceModuleId module);
  Instance& operator[](InstanceId id) { return instances[id.index]; }
  FunctionFacts& factsOf(SourceFunctionId function) { return functions_[function]; }

  /// Null when the function cannot be lowered.
  const Body* bodyOf(SourceFunctionId function);
  /// True if native code may call it directly.
  bool isCompiled(SourceFunctionId function);
  /// False for a method that captures only its plain class, which is found by its name instead.
  bool hasClosure(SourceFunctionId function);

  // captures.cpp
  const Capture& captureOf(SourceFunctionId function, uint32_t variable);
  /// True if closures hold the value of this Cell or Free local, since it never changes once they do.
  bool isCapturedByValue(SourceFunctionId function, uint32_t variable);
  /// True if this Free local always means the function itself.
  bool isOwnName(SourceFunctionId function, uint32_t variable);

  /// True if the class has a shape, and its name means it for as long as the program runs, or an entry tests
  /// that it does.
  bool isPlainClass(ClassBody cls);
  /// True if every instance of the class has the field by the time that anything can read it.
  bool alwaysHas(ClassBody cls, const std::string& field);
  /// The stub of a C function that the global is bound to, if any. Its object is the stub's wrapper.
  SourceFunctionId stubNamed(const Global& global) const;
  /// True if one statement, run at most once, binds the global.
  bool isFixed(const Global& global);

  // exposure.cpp
  void expose(SourceFunctionId function);
  void expose(const Known& known);
  void exposeSubmodules(const std::string& package);
  // These count as reads by the current instance.
  bool isExposed(SourceFunctionId function);
  bool hasRealInstances(ClassBody cls);

  /// The instance that takes these arguments, with its parameters grown to hold them.
  InstanceId instanceFor(SourceFunctionId function, llvm::ArrayRef<Type> arguments,
                         const llvm::BitVector& bound);
  ir::SiteId site(const ir::Site& site);
  /// For a module of a standalone program. It is there from the start of its body, unless that raises.
  struct ImportFlags {
    ir::StaticId isThere, hasEnded, hasFailed;
  };
  ImportFlags importFlags(SourceModuleId id);

private:
  /// The local of the enclosing function that a Free one stands for, and the instruction that passes it on.
  std::optional<std::pair<uint32_t, const ir::Inst*>> outerVariable(SourceFunctionId function,
                                                                    uint32_t variable);
  bool isBoundInside(SourceFunctionId function, const std::string& name);
  void exposeClass(ClassBody cls);
  void exposeModule(SourceModuleId id);
  InstanceId add(SourceFunctionId function, bool isEntry);
  void addEntry(SourceFunctionId function);
  /// True for an instance of a generator, or of the prelude, whose native argument has since escaped.
  bool isObsolete(InstanceId id);
  InstanceId choose(SourceFunctionId function, llvm::ArrayRef<Type> arguments);
  void specialize(InstanceId id);

  Table<SourceFunctionId, FunctionFacts> functions_;
  Table<SourceFunctionId, std::vector<SourceFunctionId>> children_;
  std::vector<SourceFunctionId> stubs_;
  std::unordered_map<uint32_t, std::optional<Body>> bodies_;
  std::map<ClassBody, std::set<std::string>> certainFields_;
  std::map<std::pair<SourceFunctionId, uint32_t>, Capture> captures_;
  std::map<ClassBody, bool> plainClasses_;
  std::set<SourceModuleId> exposedModules_;
  std::map<ir::Site, ir::SiteId> sites_;
  std::map<SourceModuleId, ImportFlags> importFlags_;
  bool hasPlainClasses_ = false;
  unsigned nesting_ = 0;
};

} // namespace hasten::specialize
