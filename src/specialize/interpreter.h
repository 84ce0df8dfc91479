// One pass over an instance: abstract interpretation of its lowered code, which emits typed code as it goes.
//
// Analysis and translation are the same walk, so they cannot disagree. A pass that changes a fact it has
// relied on is queued to run again, and its code is thrown away; the code of the last pass is kept. Code
// emitted after such a change only has to be harmless, not right.
//
// Unions, tuples and records do not survive: they become their parts (see type.h). Prelude functions are
// interpreted in frames of their own, into the same typed function.
//
// The methods are defined by topic, in the files named below.
#pragma once

#include "runtime/awaited.h"
#include "specialize/emitter.h"
#include "specialize/world.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hasten::specialize {

/// How a native container is given to CPython.
enum class Handover : uint8_t {
  Itself,  ///< It escapes.
  Shallow, ///< A copy, for a callee that keeps at most the elements.
  Deep,    ///< A copy of it and of all it holds, for a callee that only reads.
};

class Interpreter {
public:
  Interpreter(World& world, InstanceId id);
  Product run();

private:
  using Values = llvm::ArrayRef<Val>;
  using Code = llvm::function_ref<Val()>;
  using Fallback = llvm::function_ref<Val(Handover)>;

  /// One way of finishing an operation.
  struct Outcome {
    Path path;
    Val value;
  };
  using Outcomes = std::vector<Outcome>;

  struct State {
    /// A dead variable has the empty type.
    std::vector<Val> variables;
    /// The variables whose pins may hold an object.
    llvm::BitVector holding;
    /// The globals that are certainly bound.
    llvm::BitVector bound;
  };

  /// A state with only the variables that are live into some block, in order.
  struct LiveState {
    std::vector<Val> live;
    llvm::BitVector holding;
    llvm::BitVector bound;
    bool operator==(const LiveState&) const = default;
  };

  struct Arrival {
    Path path;
    LiveState state;
  };

  struct LoopHeader {
    ir::BlockId block;
    /// The variables that are its parameters.
    std::map<uint32_t, Type> variables;
  };

  struct Frame {
    SourceFunctionId source;
    /// Null in an entry.
    const Body* body = nullptr;
    Context* context = nullptr;
    State state;
    Table<ir::ValueId, Val> values;
    /// For the first result of a get_method, the method's name.
    std::map<ir::ValueId, ir::ConstantId> methods;
    Table<ir::BlockId, std::vector<Arrival>> arrivals;
    std::map<ir::BlockId, LoopHeader> loops;
    Outcomes returns;
    ir::BlockId block;
    const ir::Inst* inst = nullptr;
  };

  struct Arguments {
    std::vector<Val> values;
    /// The names of the last ones: a Tuple constant, if there are any.
    ir::ConstantId keywords;
  };

  /// The parameters of a generator's instance.
  struct Resumption {
    Val self;
    Val sent;
    Val thrown;
  };

  /// A call of a coroutine function that is awaited at once, and so needs no coroutine.
  struct DirectAwait {
    Path path;
    SourceFunctionId function;
    std::vector<Val> arguments;
  };
  /// What is going to take the result of a call that is made at this depth of frames.
  struct AsyncConsumer {
    unsigned frameDepth = 0;
    /// Set for an `await`.
    std::vector<DirectAwait>* awaits = nullptr;
    bool iterates = false;
    /// An `async for` is asking its generator for an item.
    bool resumes = false;
  };

  /// The innermost model being inlined.
  struct ModelCall {
    Context* context = nullptr;
    Fallback fallback;
    ir::ConstantId keywords;
    std::string_view key;
    /// It stands for the user's operation itself, and not for one of the prelude's.
    bool isDirect = false;
  };

  /// The parallel loop that is being interpreted.
  struct Split {
    int64_t number = 0;
    /// How many calls and object uses the pass had made before it.
    size_t calls = 0;
    size_t objectUses = 0;
  };

  /// What an instruction means for the array expressions that are not evaluated yet.
  enum class Laziness : uint8_t {
    Ends,    ///< It may change an array.
    Waits,   ///< It does not, but needs its operands' values.
    Extends, ///< It does not, and takes expressions.
    Stores,  ///< It changes an array, and takes an expression for the value.
  };

  // ---- control.cpp: blocks, edges and exceptions. runInst is in instructions.cpp.
  void runBody();
  std::vector<Val> enterFunction();
  void leaveFunction();
  /// Interprets every block of the frame that is reached, and collects its returns.
  void runFrame(Frame& frame);
  void runBlocks(llvm::ArrayRef<ir::BlockId> blocks);
  void runInsts(llvm::ArrayRef<ir::Inst> insts);
  void runInst(const ir::Inst& inst);
  void countStep();
  void goTo(ir::BlockId target);
  /// Ends the path at the start of the block.
  void arrive(Frame& frame, ir::BlockId target);
  static LiveState liveState(const Frame& frame, ir::BlockId target);
  void gather(std::vector<Arrival> arrivals);
  void enterLoop(const llvm::BitVector& changed);
  /// If a variable holds the object throughout a loop, has the next pass probe it once, before that loop.
  void expectBeforeLoop(const Val& object, Kinds kinds);
  void repeatLoop(ir::BlockId header);
  /// Where the user's current operation goes when it fails. Given an error, the edge also raises that.
  ir::Edge failure(std::string_view error = {}, std::string_view message = {});
  void require(ir::ValueId condition, std::string_view error, std::string_view message);
  [[noreturn]] void raise(std::string_view error, std::string_view message);
  void runAgain() { world_.worklist.add(id_); }
  /// Runs `code`, and `recover` with the exception pending if that fails. No traceback entry is added.
  Val attempt(Code code, Code recover);
  /// Goes on with the pending exception.
  [[noreturn]] void propagate();
  /// Goes on with an exception that has been caught.
  [[noreturn]] void reraise(const Val& error);
  /// How many of the prelude's loops are running.
  unsigned preludeLoopDepth() const;
  bool inPrelude() const { return frame_ != &root_ || outlined_; }
  Step step() const;
  /// False for an operation of a module's body that is outside its loops.
  bool mayRepeat() const;
  bool inAnnotation() const;

  // ---- paths.cpp: splitting and merging the ways through one operation
  void explore(Path path, Outcomes& outcomes, Code code);
  Val merge(Outcomes outcomes);
  /// Joins the paths. `columns[c][p]` is what path p brings for result c.
  std::vector<Val> mergePaths(std::vector<Path> paths, const std::vector<std::vector<Val>>& columns);
  Val choose(ir::ValueId condition, Code ifTrue, Code ifFalse);
  /// Runs `code` for each member that the value can be.
  Val split(const Val& value, llvm::function_ref<Val(const Val&)> code);
  /// Runs `code` for each thing that a value of kind Known can be.
  Val splitKnown(const Val& value, llvm::function_ref<Val(const Val&)> code);
  ir::ValueId test(const Val& value, Kinds kinds);
  /// The value, less what the current path has ruled out.
  Val refined(const Val& value);
  Val restricted(const Val& value, Kinds kinds);

  // ---- values.cpp: constants and conversions
  Val constantVal(ir::ConstantId id);
  Val intVal(ir::Wide value);
  Val boolVal(ir::ValueId value);
  Val stringVal(std::string_view text) { return constantVal(constants_.string(text)); }
  Val knownVal(Known::What what, uint32_t id);
  /// The object of a builtin, a class or an enum's member. Null while its class is not defined yet.
  ir::ValueId addressOf(const Known& known);
  static Val none() { return {Type::of(Kind::None)}; }
  static Val nothing() { return {Type::of(Kind::Nothing)}; }
  static Val objectVal(ir::ValueId value) { return {Type::of(Kind::Object), {value}}; }
  /// Stands for a value that arrives in these parts. A constant gets a constant part instead.
  Val received(const Type& type, llvm::ArrayRef<ir::ValueId> parts);
  const std::string& textOf(const Val& constant) const;
  ir::ValueList convert(const Val& value, const Type& target);
  ir::ValueId box(const Val& value, Handover how = Handover::Itself);
  ir::ValueId boxMember(const Val& value, Handover how);
  /// The type that is left of a value after a trip through an object.
  Type boxedType(const Type& type) const;
  /// Recovers a value of this type, trusting that the object was made from one.
  Val unbox(ir::ValueId object, const Type& type);
  Val unboxMember(ir::ValueId object, const Type& member);
  ir::ValueId isExactly(ir::ValueId object, Kind kind);
  /// Tests the Object member for these kinds, and unboxes it when it is one.
  Val probe(const Val& value, Kinds kinds, bool confident = false);
  /// Probes where that may pay, and makes what follows a miss cold.
  Val expect(const Val& value, Kinds kinds);
  /// Makes the value fit to be stored: a lazy record moves into a handle.
  Val settle(const Val& value);
  Val keep(const Val& record);
  /// Converts the result of an entry, all of whose native values are about to die.
  ir::ValueId exported(const Val& value, const Val& memo);

  // ---- plain_data.cpp
  /// Gives an object that is plain data a class of its own.
  Val asData(const Val& object);
  /// If the operation keeps the data among its operands plain, unmarks them so that they do not escape. Gives
  /// the class of its results, if they are plain too.
  ClassId passData(ir::Op op, int64_t imm, llvm::MutableArrayRef<Val> operands);
  /// What is known of a result that is plain data.
  Val dataResult(ir::Op op, int64_t imm, Values operands, const Val& result);

  // ---- variables.cpp: locals, cells and pins
  void bindParameters(Values arguments);
  bool inCell(uint32_t variable) const;
  Val loadLocal(uint32_t variable);
  void storeLocal(uint32_t variable, const Val& value);
  void clearLocal(uint32_t variable);
  Val cellOf(uint32_t variable);
  void assign(uint32_t variable, const Val& value);
  /// Notes, for readers of generated C, that the variable's value has its name.
  void nameVariable(uint32_t variable);
  void pin(uint32_t variable, const Val& value);
  void collectPinned(const Val& value, ir::ValueList& parts);

  // ---- namespaces.cpp: globals, builtins and modules
  Val loadGlobal(const ir::Inst& inst);
  Val loadStored(Global& global);
  Val loadBuiltin(const std::string& name);
  Val builtinVal(const std::string& name);
  Val lookUp(ir::Op op, SourceModuleId module, const std::string& name, bool mayFail);
  /// The type that an object loaded from this global has, or is guessed to have.
  bool isTakenAtItsWord(Global& global);
  Val typedAs(ir::ValueId object, Global& global);
  void storeGlobal(const ir::Inst& inst, const Val& value);
  /// True if the module's dict is where native code finds the global.
  bool isInDict(Global& global);
  void mirror(Global& global, const Val& value);
  void storePrivate(Global& global, const Val& value);
  /// Lets go of the objects that native memory holds, as the main module ends.
  void releaseGlobals();
  void deleteGlobal(const ir::Inst& inst);
  bool keptInRegisters(const Global& global) const;
  ir::StaticId boundFlag(Global& global);
  Val globalsOf(SourceModuleId module);
  Val importName(const ir::Inst& inst);
  Val projectModuleVal(ir::ValueId object, SourceModuleId module);
  /// `op` is GetAttribute or ImportFrom. Nothing if the owner is not a module that the compiler knows.
  std::optional<Val> moduleMember(ir::Op op, const Val& owner, const Val& name);
  Val projectMember(ir::Op op, const Val& owner, const Val& name);

  // ---- statics.cpp
  ir::StaticId staticFor(Statics& statics, size_t part, const ir::Value& value);
  Val loadStatics(Statics& statics);
  void storeStatics(Statics& statics, const Val& value);
  /// For a member that the class has. Null if the real class holds it.
  Statics* classVariable(ClassBody cls, const std::string& name);
  void storeClassVariable(ClassBody cls, Statics& statics, const Val& value);
  void startClassVariables(ClassBody cls);
  /// Null if the real function holds it.
  Statics* nativeDefault(SourceFunctionId function, size_t fromEnd);
  /// Gives what the real function is to hold.
  Val keepDefault(SourceFunctionId function, size_t fromEnd, const Val& value);

  // ---- calls.cpp
  void getMethod(const ir::Inst& inst);
  Arguments argumentsOf(const ir::Inst& call);
  Val callInst(const ir::Inst& inst);
  /// The builtin's name, or the key of a variant of its model that suits these arguments.
  std::string builtinModelKey(const std::string& name, const Arguments& arguments) const;
  Val call(const Val& callee, const Val& self, const Arguments& arguments);
  Val callKnown(const Val& callee, const Arguments& arguments);
  Val callGuess(const Val& callee, const Arguments& arguments);
  Val callMethod(ir::ConstantId name, const Val& self, const Arguments& arguments);
  Val callObject(const Val& callee, const Val& self, const Arguments& arguments, Handover how);
  Val callObjectMethod(const Val& receiver, const std::string& name, const Arguments& arguments,
                       Handover how);
  /// For each parameter, the positions of the arguments that it takes. Nothing if the call is an error.
  std::optional<std::vector<std::vector<size_t>>> matchArguments(const std::vector<Parameter>& parameters,
                                                                 const Arguments& arguments) const;
  std::optional<std::vector<Val>> bindArguments(SourceFunctionId function, const Val& callee,
                                                const Arguments& arguments);
  /// Nothing if CPython has to make the call.
  std::optional<Val> callSource(SourceFunctionId function, const Val& callee, const Arguments& arguments);
  /// Unboxes the arguments as the signature says. Paths on which one does not fit go to `misses`.
  std::vector<Val> testArguments(Values arguments, const Signature& signature, Outcomes& misses);
  Val callFunction(SourceFunctionId function, Values arguments);
  Val callInstance(InstanceId callee, Values arguments);
  InstanceId instanceFor(SourceFunctionId function, Values arguments);
  /// Notes that the user's operation gives a generator that it may not have just made.
  void notePassed(const Val& result);

  // ---- argument_views.cpp
  /// Calls with each view that the arguments turn out to allow, and else with them as they are.
  Val withViews(SourceFunctionId function, Values arguments, llvm::function_ref<Val(Values)> call);
  /// The same, for arrays alone. Paths on which no guess is right go on.
  void tryArrays(SourceFunctionId function, Values arguments, llvm::function_ref<Val(Values)> call,
                 Outcomes& outcomes);
  /// The same for the parameters that are declared to be pointers.
  void tryPointers(SourceFunctionId function, Values arguments, llvm::function_ref<Val(Values)> call,
                   Outcomes& outcomes);
  /// The record that a `__probe__` model makes of the first argument. Paths on which it makes none go to
  /// `misses`.
  Val probedRecord(const std::string& key, Values arguments, Outcomes& misses);
  /// The immutable class of scalars that the parameter is declared to be, if any.
  ClassBody flatClassOf(SourceFunctionId function, size_t parameter);
  Val flattened(const Val& object, ClassBody cls, ClassId id, Outcomes& misses);

  // ---- object_members.cpp
  /// True if the operation's first operand is the `self` of a method.
  bool isOnSelf(const ir::Inst& access) const;
  std::vector<SourceFunctionId> likelyMembers(const std::string& name, Classes::Role role,
                                              const ir::Inst& access);
  /// Calls the candidate that the function object turns out to be.
  Val callAmong(llvm::ArrayRef<SourceFunctionId> candidates, const Val& function, const Arguments& arguments,
                Code otherwise);
  /// `callee` and `self` are what the `get_method` of an object has given.
  Val callFoundMethod(const ir::Inst& lookup, const std::string& name, const Val& callee, const Val& self,
                      const Arguments& arguments);
  Val accessObjectAttribute(ir::Op op, Values operands, Code byCPython);

  // ---- unpacked_calls.cpp
  /// The argument for a `**` parameter, given names and values in turn.
  Val gatherKeywords(SourceFunctionId function, uint32_t parameter, Values pairs);
  Val keywordsRecord(Values pairs);
  /// What such a record holds. None holds no keywords, and any other value gives nothing.
  std::optional<Arguments> gatheredKeywords(const Val& value);
  Val keywordsAsDict(const Arguments& keywords);
  Val keywordsOf(const Val& mapping, const Val& callee);
  std::optional<std::pair<size_t, size_t>> arityOf(const Val& callee);
  Val callWithItems(const Val& callee, const Val& iterable, std::pair<size_t, size_t> arity);
  Val callUnpacked(const ir::Inst& inst);

  // ---- closures.cpp
  Val newCell(uint32_t variable);
  Val readCell(const Val& cell);
  void writeCell(const Val& cell, const Val& value);
  /// What the function holds for its Free local, which is number `index` among those.
  Val captured(const Val& function, uint32_t variable, size_t index);
  Val makeFunction(const ir::Inst& inst);
  Val makeRealFunction(const ir::Inst& inst, std::vector<Val> values);
  Val defaultValue(SourceFunctionId function, const Val& callee, size_t parameter);

  // ---- coroutines.cpp
  /// Runs a call of the user's together with the async hook that takes its result. False if none follows it.
  bool runAsyncCall(const ir::Inst& inst, Code call);
  Val runAsyncHook(const ir::Inst& hook, Code operand);
  /// Nothing if CPython has to make the coroutine or generator.
  std::optional<Val> callAsync(SourceFunctionId function, llvm::function_ref<std::vector<Val>()> arguments);
  /// Awaits what `call` gives. `atAwait` runs between the two.
  Val awaitCall(Code call, Awaited what, llvm::function_ref<void()> atAwait = {});
  Val awaitValue(const Val& value, Awaited what);
  /// For a standalone program, in which a coroutine can be a value.
  Val runCoroutine(const Val& coroutine);
  Val asyncItems(Code source);
  Val asyncContextMethods(const Val& manager);
  bool isAsyncGenerator(const Val& value);
  /// A standalone program's entry is also where each task starts. Only the other path goes on.
  void enterTask();
  std::optional<Val> callAsyncPrimitive(const std::string& name, Values arguments);

  // ---- generators.cpp
  /// Nothing if the generators made here have escaped.
  std::optional<Val> makeGenerator(SourceFunctionId function,
                                   llvm::function_ref<std::vector<Val>()> arguments);
  Val startGenerator(const Val& function, const Val& source);
  Val resume(const Val& generator, const Val& sent, const Val& thrown);
  ir::ValueId isFinished(const Val& generator);
  /// What a generator that has just finished returned. After that, None.
  Val takeResult(const Val& generator);
  void enterGenerator(Values parameters);
  Val resumed();
  void yield(const ir::Inst& inst);
  void returnFromGenerator(const Val& result);
  void finishGenerator();
  void pinInGenerator(uint32_t variable, const Val& value);
  Val beginDelegation(const ir::Inst& inst);
  Val delegate(const Val& cursor, const Val& sent, Outcomes& exhausted);

  // ---- models.cpp: the prelude and the runtime
  /// What a model's key starts with for a value of one member, as in "list".
  std::string modelPrefix(const Type& member) const;
  /// The key of the member's own model of the method, or else of its kind's, or of "*" if `orAny`. Empty
  /// if there is none.
  std::string modelKey(const Type& member, std::string_view method, bool orAny = false) const;
  /// Tests the objects among a model's arguments for what its `__expects__` model, or its module's, names.
  Arguments expectedBy(const std::string& key, Arguments arguments);
  /// Runs the model with this key, or `fallback` if there is none or it does not take these arguments.
  Val callModel(const std::string& key, const Arguments& arguments, Fallback byCPython);
  /// What the user gets of a model's result: a scratch container becomes the object that it stood for.
  Val published(const Val& result);
  /// Calls a model that has to exist, and has nothing to fall back on.
  Val callHook(const std::string& key, Values arguments);
  Val callPrelude(SourceFunctionId function, Values arguments);
  Val inlineCall(SourceFunctionId function, Values arguments, Context& context);
  Context& contextFor(SourceFunctionId function, Values arguments);
  Val callRuntime(std::string_view name, Values arguments, bool mayFail = true);
  Val callExternal(SourceFunctionId function, Values arguments, bool mayFail);
  /// Has CPython do the operation.
  std::vector<Val> objectOp(ir::Op op, Values operands, int64_t imm, size_t resultCount, Handover how);
  Val objectOp(ir::Op op, Values operands, int64_t imm = 0, Handover how = Handover::Itself);
  /// Runs the special method of the first operand's type, or else the object op.
  Val dispatch(std::string_view method, ir::Op op, Values operands, int64_t imm = 0);

  // ---- operators.cpp
  Val binary(ir::Op op, ir::Operator which, const Val& a, const Val& b);
  Val binaryOfMembers(ir::Op op, ir::Operator which, const Val& a, const Val& b);
  std::optional<Val> scalarBinary(ir::Operator which, const Val& a, const Val& b);
  Val intOp(ir::Op op, const Val& a, const Val& b);
  Val floatOp(ir::Op op, Values operands);
  ir::ValueId confined(const Val& integer);
  Val truth(const Val& value);
  Val identical(const Val& a, const Val& b);
  Val identicalMembers(const Val& a, const Val& b);

  // ---- wrapping.cpp
  /// These give the low 64 bits, as a signed int.
  ir::ValueId lowWord(const Val& integer);
  Val wrappingOp(ir::Op op, const Val& a, const Val& b);
  /// What `--unsafe` makes of the user's operation. `exact` does it as Python would.
  Val unguarded(ir::Operator which, Values operands, Code exact);

  // ---- containers.cpp: tuples, lists and iteration
  ClassId birth(Kind kind, std::string_view what, uint32_t ordinal = 0);
  bool fitsRegisters(const Val& tuple) const;
  Val makeTuple(Values items, ir::ConstantId constant = {});
  Val makeList(Values items);
  Val newNative(Kind kind, ClassId id, const Val& capacity);
  Val newScratch(Kind kind, std::string_view what, const Val& capacity);
  /// A dict or set display.
  Val makeTable(ir::Op op, Values items);
  ir::LayoutId layoutOf(const Val& sequence);
  Val loadColumns(ir::Op op, const Val& owner, const Val& index, const Type& type,
                  llvm::ArrayRef<int64_t> columns);
  void storeColumns(const Val& owner, const Val& index, const ir::ValueList& parts, const Type& type,
                    llvm::ArrayRef<int64_t> columns, bool replace);
  Val loadElement(ir::Op op, const Val& sequence, const Val& index);
  void storeElement(const Val& sequence, const Val& index, const Val& value, bool replace);
  /// Gives a constant frozenset the record that lets the prelude see its items.
  Val searchable(const Val& container);
  Val tupleAt(const Val& tuple, const Val& index);
  std::vector<Val> unpack(const ir::Inst& inst);
  Val unpackMember(const Val& source, size_t count, int64_t star);
  /// For a value of one member. False for an object, which may be anything.
  bool isIterator(const Val& value);
  Val cursorOf(const Val& iterable);
  /// Gives (item, next cursor). Paths on which there is no item go to `exhausted`.
  Val advance(const Val& cursor, Outcomes& exhausted);
  void loopNext(const ir::Inst& inst);
  std::optional<std::string> foldModel(const ir::Inst& inst);
  Val fold(const ir::Inst& inst);

  // ---- structs.cpp
  std::vector<ClassBody> classesOf(const Val& self);
  /// Makes an instance of a class, or a closure or generator of a function.
  Val newClassed(Kind kind, ClassId id, SourceFunctionId of);
  Val loadField(const Val& self, const std::string& name);
  /// Moves the value out, and leaves nothing to release.
  Val takeField(const Val& self, const std::string& name);
  void storeField(const Val& self, const std::string& name, const Val& value, bool replace);
  /// Visits those that are set.
  void forEachField(const Val& self, llvm::function_ref<void(const std::string&, const Val&)> visit);
  Val classNumber(const Val& self);
  ir::ValueId hasClass(const Val& self, llvm::function_ref<bool(ClassBody)> wanted);
  Val byClass(const Val& self, llvm::function_ref<Val(SourceFunctionId)> code);
  /// Runs `code` for each thing that the name can mean on the struct's class, giving it one such class.
  Val byMember(const Val& self, const std::string& name, llvm::function_ref<Val(ClassBody)> code,
               ClassBody after = {});

  // ---- attributes.cpp. An owner is never a union. Nothing, or false, leaves the operation to the models.
  Val classVal(ClassBody cls, bool mayFail);
  Val classOf(const Val& self);
  /// The class of a named tuple, or of one member of an Enum. Otherwise none.
  ClassBody soleClassOf(const Val& value) const;
  std::string typeName(ClassBody cls) const;
  std::optional<Val> getAttribute(const Val& owner, const std::string& name);
  std::optional<Val> superAttribute(const Val& proxy, const std::string& name);
  std::optional<Val> classAttribute(const Val& owner, const std::string& name);
  Val loadAttribute(const Val& self, const std::string& name, bool optional = false);
  /// Of kind Nothing where reading it raises AttributeError.
  Val optionalAttribute(const Val& owner, const std::string& name);
  Val attributeFromClass(const Val& self, ClassBody cls, const std::string& name);
  [[noreturn]] void raiseNoAttribute(const Val& self, ClassBody cls, const std::string& name);
  bool alwaysHas(const Val& self, const std::string& name);
  bool setAttribute(const Val& owner, const std::string& name, const Val& value);
  void storeAttribute(const Val& self, const std::string& name, const Val& value);

  // ---- construction.cpp
  Val defineClass(const Val& builder, const Arguments& arguments);
  ClassId birthOfInstance(ClassBody cls);
  Val construct(const Val& callee, const Arguments& arguments);
  /// The arguments by the names of their fields. Nothing if the call is an error.
  std::optional<std::map<std::string, Val>> fieldArguments(ClassBody cls, const Arguments& arguments);
  Val fieldDefault(const ClassField& field);
  std::optional<Val> initializeFields(const Val& self, ClassBody owner, const Arguments& arguments);
  /// What a generated method uses of a struct of one class, packed: the values, or their names.
  Val fieldValues(const Val& self, const std::string& method, bool names);
  Val makeNamedTuple(ClassBody cls, Values items);
  std::optional<Val> namedItem(const Val& tuple, const std::string& name);
  /// `dataclasses.replace`
  std::optional<Val> replaceFields(const Arguments& arguments);
  Val replaceItems(const Val& tuple, const Arguments& arguments);

  // ---- value_instances.cpp
  std::optional<std::map<std::string, Val>> initialFields(ClassBody cls, const Arguments& arguments);
  /// Nothing if the instance has to be on the heap.
  std::optional<Val> makeValueInstance(ClassId id, ClassBody cls, const Arguments& arguments);
  std::optional<Val> valueInstance(ClassId id, ClassBody cls, const std::map<std::string, Val>& fields);
  Val valueField(const Val& self, const std::string& name);
  ir::ValueId addressOfNative(const Val& value);

  // ---- enums.cpp
  /// Nothing unless an operand is an enum's member that has to be unwrapped, or told from the others.
  std::optional<Val> enumBinary(ir::Op op, ir::Operator which, const Val& a, const Val& b);
  Val enumVal(const Known& member);
  std::vector<Val> enumMembers(ClassBody cls);
  std::optional<Val> enumAttribute(const Val& member, const std::string& name);
  Val enumOf(ClassBody cls, const Val& value, Code byCPython);
  bool isEnum(const Type& type, ClassShape::Sort sort) const;
  /// The int for a member of an IntEnum. Anything else is itself.
  Val asNumber(const Val& value);

  // ---- methods.cpp
  bool isSuper(const Val& value) const;
  Val makeSuper(const Val& callee, const Arguments& arguments);
  bool findsMethod(const Val& receiver, const std::string& name);
  /// For a receiver on which findsMethod has found it.
  Val callClassMethod(const Val& receiver, const std::string& name, const Arguments& arguments);
  Val callMember(const Val& receiver, const std::string& name, ClassBody cls, const Arguments& arguments);
  std::optional<Val> callAsMethod(SourceFunctionId function, const Arguments& arguments);
  std::optional<Val> callGenerated(const Val& self, const std::string& name, ClassBody owner,
                                   const Arguments& arguments);
  /// Nothing if the struct's classes disagree, or the member is not an ordinary method.
  std::optional<bool> definesMethod(const Val& self, const std::string& name);
  std::optional<Val> boundMethod(const Val& receiver, const std::string& name);
  /// Empty unless it is a record of `boundMethod`.
  std::string nameOfBound(const Val& callee) const;
  std::optional<Val> callBound(const Val& callee, const Arguments& arguments);
  std::optional<Val> methodClosure(const Val& self, SourceFunctionId function);
  std::optional<Val> callClosure(const Val& closure, SourceFunctionId function, const Arguments& arguments);
  std::vector<Val> contextMethods(const Val& manager);

  // ---- special_methods.cpp
  Val structOp(std::string_view special, ir::Op op, Values operands, int64_t imm);
  ir::ValueId hasMethod(const Val& value, const std::string& name);
  Val notImplemented();
  Val tryOperator(const Val& self, const std::string& name, const Val& other);
  ir::ValueId reflectedGoesFirst(ir::Operator which, const Val& a, const Val& b);
  ir::ValueId haveOneClass(const Val& a, const Val& b);
  /// Nothing if no class of the user's has a say. Neither operand is a union.
  std::optional<Val> instanceBinary(ir::Op op, ir::Operator which, const Val& a, const Val& b);

  // ---- patterns.cpp
  bool isPatternClass(const Val& cls) const;
  Val mayMatchClass(const Val& subject, const Val& cls);
  std::optional<std::vector<std::string>> patternNames(ClassBody cls, size_t positional, const Val& keywords);
  Val matchClass(const ir::Inst& inst);

  // ---- numpy.cpp
  /// True if it has a record with this head, as in "numpy array".
  bool hasRecord(const Type& type, std::string_view head) const;
  /// The members that the prelude means by these kinds.
  Kinds kindsMeant(const Type& type, Kinds named) const;
  /// True if it has a scalar that may stand for an int or float of Python's.
  bool mayBePythonNumber(const Type& type) const;
  /// Makes one such scalar of a scalar and a Python number like it.
  Type absorbed(const Type& type, bool widen = false);
  Val numpyOperator(ir::Op op, ir::Operator which, Values operands);
  Val numpyBinary(ir::Op op, ir::Operator which, const Val& a, const Val& b);
  /// Recovers the record of an object that was made from a value of this type, or with `isSure` false may be.
  Val unboxNumpy(ir::ValueId object, const Type& type, bool isSure);
  ir::ValueId boxNumpy(const Val& value, Handover how);

  // ---- fusion.cpp
  /// True if no operation on such a value runs the program's code.
  bool runsNoCode(const Type& type);
  Laziness lazinessOf(const ir::Inst& inst);
  Laziness lazinessOfCall(const ir::Inst& inst);
  /// Runs an instruction of the user's, after evaluating the expressions that cannot wait.
  void runLazily(const ir::Inst& inst);

  // ---- regions.cpp
  friend struct RegionRunner;
  /// `insts` are those that the marker covers.
  void runRegion(const ir::Inst& marker, llvm::ArrayRef<ir::Inst> insts);
  Val intercept(const ir::Inst& inst);
  /// For the entry of a mapped function: runs it over a column, if that is what the call is for.
  void tryMappedLoop(Code miss);

  // ---- parallel_loops.cpp
  void runParallelOp(const ir::Inst& inst);
  /// What the loop's variables show, whatever their types. Empty if they allow splitting it.
  std::string obstacleInVariables(const ParallelLoop& loop);
  /// A condition: true if no element of `written` can be reached through `other`.
  ir::ValueId isApart(const Val& written, const Val& other, const std::string& obstacle);
  Val areApart(const ParallelLoop& loop, Values paths);
  /// Keeps a parallel loop on one thread if a key may not stand for the one axis that its text suggests.
  void checkKeysOfRounds(const ir::Inst& inst);
  /// The instance is specialized again with the current loop on one thread, once the types have settled.
  void keepSerial(const std::string& obstacle);
  /// For the prelude's own work, which needs none of those checks.
  Val onTeam(Code work);
  std::optional<Val> callTeamPrimitive(const std::string& name, Values arguments);

  // ---- standalone.cpp
  /// Notes that the program cannot be built, and ends the path.
  [[noreturn]] void refuseWithoutCPython(std::string cause = {});
  /// For an operation whose types make it fail. A dialect refuses it, and Python raises.
  [[noreturn]] void reject(std::string_view error, const std::string& message);
  /// Refuses a standalone program whose runtime lacks the function.
  void requireOfHost(std::string_view symbol);
  void requireOfHost(ir::Op op, Values operands, int64_t imm);
  std::string sampleOf(const Val& member, bool isName);
  Val objectOpWithoutCPython(ir::Op op, Values operands, int64_t imm);
  Val defineClassWithoutCPython(const Arguments& arguments);
  std::optional<Val> callStandalonePrimitive(const std::string& name, Values arguments);

  // ---- standalone_calls.cpp. The callee is a function, or a class with an `__init__` or with fields.
  /// `arguments` is source.
  std::string complaintOfCall(const Known& callee, const std::string& arguments);
  [[noreturn]] void rejectArguments(const Known& callee, const Arguments& arguments);
  /// For a count of positional arguments that is below `least`, or too large.
  [[noreturn]] void rejectCount(const Known& callee, const Val& count, size_t least);

  // ---- standalone_exceptions.cpp. An `object` or a `self` here is of kind Object.
  /// False unless the program is standalone.
  bool isExceptionClass(const Val& value) const;
  std::vector<ClassBody> exceptionClassesWith(const std::string& member);
  Val defineExceptionClass(ClassBody cls);
  /// Runs `code` for each class with the member that the object can be an instance of.
  Val byExceptionClass(const Val& object, const std::string& member, llvm::function_ref<Val(ClassBody)> code,
                       Code otherwise);
  Val callExceptionMethod(SourceFunctionId method, const Val& self, Arguments arguments);
  /// The positional ones, as an object.
  Val exceptionArguments(const Arguments& arguments);
  Val makeException(const Val& cls, const Arguments& arguments);
  /// What `raise` makes of its operand: it calls a class.
  Val raisable(const Val& value);
  Val callBuiltinExceptionMethod(const std::string& name, const Val& self, const Arguments& arguments);
  Val callExceptionSuper(const Val& proxy, const std::string& name, const Arguments& arguments);
  /// The two results of a `get_method`.
  std::optional<Val> exceptionMethod(const Val& receiver, const std::string& name);
  [[noreturn]] void raiseNoMember(const Val& object, const std::string& name);
  std::optional<Val> exceptionAttribute(const Val& object, const std::string& name);
  void setExceptionAttribute(const Val& object, const std::string& name, const Val& value);
  /// For a call of the runtime that shows an object: takes the user's `__str__` or `__repr__` into account.
  std::optional<Val> ownExceptionText(SourceFunctionId function, Values arguments);
  /// Leaves its `str` with the exception, since the runtime cannot call the user's `__str__`.
  Val noteOwnText(const Val& exception);
  /// Runs the code of an entry. An exception that leaves it has the text for its last line.
  Val leavingUncaught(Code code);

  // ---- standalone_modules.cpp
  Val importWithoutCPython(const std::string& name);
  /// Runs its packages' bodies and then its own, unless they have been run.
  Val runModule(SourceModuleId id);
  ir::ValueId loadFlag(ir::StaticId flag);
  Val moduleToken(SourceModuleId id);
  Val memberWithoutCPython(ir::Op op, SourceModuleId id, const std::string& name);
  /// For a private global.
  Val loadIfBound(Global& global, Code otherwise);
  void setMemberWithoutCPython(SourceModuleId id, const std::string& name, const Val& value);

  // ---- instruments.cpp
  bool isProfiled() const;
  Val eventName(ProfileEvent event, llvm::ArrayRef<std::string> details = {});
  std::string typeInProfile(const Type& member) const;
  void countCall(Values arguments);
  /// Before each instruction.
  void countLine(const ir::Inst& inst);
  void runBranch(const ir::Inst& inst);
  /// Raises SanitizerFailure if `isWrong`.
  void sanitize(std::string_view kind, const Val& isWrong, std::string_view problem);
  /// Each gives what it has checked.
  Val sanitizedIndex(const Val& index, const Val& size);
  Val sanitizedArithmetic(ir::Operator which, Values operands, const Val& result, Code exact);

  // ---- dialect.cpp
  /// The key of the dialect's model of the name, if it has one and the code is the user's. Otherwise empty.
  std::string dialectKey(std::string_view name) const;
  /// False leaves the instruction its usual meaning.
  bool runInDialect(const ir::Inst& inst);
  Val dialectOperator(const ir::Inst& inst, Values operands);
  /// For a global that nothing binds.
  std::optional<Val> dialectBuiltin(const std::string& global);
  std::string askDialect(const std::string& question, Values subjects);
  Val callFirmware(const std::string& symbol, const std::string& signature, Values arguments);
  std::optional<Val> callDialectPrimitive(const std::string& name, Values arguments);

  // ---- foreign_calls.cpp
  std::optional<Val> callForeign(SourceFunctionId stub, const Val& callee, const Arguments& arguments);
  /// 0 if it cannot be found.
  Val foreignAddress(SourceFunctionId stub, const Val& callee);

  // ---- c_entries.cpp
  void runCEntry(const CFunction& function);
  Val cParameter(ir::Element element);
  std::vector<Val> argumentsFromC(const CFunction& function, Values given);
  /// The function that the export's name is bound to, once the modules have run.
  Val exportedCallee(const CFunction& function);
  Val runUfuncLoopFromC(const CFunction& function, Values given);

  // ---- vocabulary.cpp
  Val callVocabulary(const std::string& name, const Arguments& arguments, Fallback fallback);
  std::optional<Val> callVocabularyPrimitive(const std::string& name, Values arguments);

  // ---- primitives.cpp, and the files of more of them
  friend struct Primitives;
  friend struct InstancePrimitives;
  friend struct LibraryPrimitives;
  friend struct MemoryPrimitives;
  friend struct NumpyPrimitives;
  std::optional<Val> callNumpyPrimitive(const std::string& name, Values arguments);
  std::optional<Val> callLibraryPrimitive(const std::string& name, Values arguments);
  std::optional<Val> callInstancePrimitive(const std::string& name, Values arguments);
  std::optional<Val> callMemoryPrimitive(const std::string& name, Values arguments);
  Val callPrimitive(const std::string& name, Values arguments);

  // ---- assumptions.cpp: what an entry into a library tests, so that the code behind it need not
  void noteLiteral(Global& global, const Val& value);
  std::optional<Val> assumedLiteral(const Global& global);
  /// For the value of a global that only code outside the project can have changed.
  std::optional<Val> assumedKnown(const Global& global, const Known& known, ir::ValueId object);
  /// True if the global, which holds this unless it is unbound, may be taken to be bound.
  bool assumeBound(const Global& global, const Known& known);
  void assumeClass(SourceModuleId module, const std::string& name, ClassBody cls);
  /// Before a call that may run the application's code.
  void noteCallOut();
  ir::ValueId holds(const Assumption& assumed);

  // ---- entry.cpp
  void runEntry();
  std::vector<Signature> entrySignatures();
  void tryEntry(const Signature& signature, Values objects, Outcomes& misses);
  /// For the entry of a ufunc's function: runs its loop, if that is what the call is for.
  void tryUfuncLoop(const Ufunc& ufunc, Code miss);
  /// Runs the instance for these arguments, and returns to Python.
  void enterInstance(Values given, Outcomes& misses);

  // Shorthands for the current frame.
  Val operand(const ir::Inst& inst, size_t index) { return refined(frame_->values[inst.operands[index]]); }
  std::vector<Val> operands(const ir::Inst& inst, size_t from = 0);
  void define(const ir::Inst& inst, Val value) { frame_->values[inst.result()] = std::move(value); }
  SourceModuleId currentModule() const { return program_.functions[root_.source].module; }

  World& world_;
  Program& program_;
  ir::ConstantPool& constants_;
  Flow& flow_;
  InstanceId id_;
  Instance& instance_;
  Emitter emit_;
  Product product_;
  /// The user's function. Every other frame is the prelude's.
  Frame root_;
  Frame* frame_ = &root_;
  /// The root frame is the prelude's too.
  bool outlined_;
  /// A module's body that is only analysed: its bytecode runs, and so Python makes each of its calls.
  bool runsAsPython_;
  unsigned frameDepth_ = 0;
  /// How many loops of the prelude's frames around the current one are running.
  unsigned preludeLoops_ = 0;
  /// Where failures go within `attempt`, once one has needed it.
  ir::BlockId* catcher_ = nullptr;
  ModelCall model_;
  std::optional<Resumption> generator_;
  AsyncConsumer consumer_;
  /// The async hook that has run with the call before it.
  const ir::Inst* fusedHook_ = nullptr;
  std::set<const ir::Inst*> passedGenerators_;
  Outcomes* exhausted_ = nullptr;
  /// Each local's first pin, and how many it has in this pass.
  std::map<uint32_t, std::pair<uint32_t, uint32_t>> pins_;
  /// The cells that are real in this pass.
  std::set<uint32_t> realCells_;
  std::set<ir::ValueId> namedByUser_;
  /// For each handler, the last block that adds a traceback entry on the way there, and its arrival.
  std::map<ir::BlockId, std::pair<ir::BlockId, size_t>> pads_;
  const bool usesNumpy_ = program_.isStableBuiltin("numpy");
  /// The values of the current block that are array expressions.
  std::vector<ir::ValueId> waiting_;
  /// The current instruction may give another.
  bool mayDefer_ = false;
  /// The object that an expression has just been evaluated to, while CPython is given it.
  ir::ValueId evaluated_;
  Split split_;
  /// By the number of each parallel loop: what held as its team started, which is all that holds afterwards.
  std::map<int64_t, std::pair<State, std::vector<PathFact>>> beforeTeams_;
  /// When profiling: the line that was counted last, and how many calls the pass had made by then.
  int countedLine_ = 0;
  size_t countedCalls_ = 0;
  /// Unwinds without adding to the traceback.
  ir::BlockId bareUnwind_;
};

} // namespace hasten::specialize
