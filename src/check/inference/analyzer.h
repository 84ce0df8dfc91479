// Works out, lazily, what declarations mean and how types relate. Walker follows the statements.
//
// Every answer may be Unknown, and a cycle or a limit makes it so. Unknown never causes an error.
#pragma once

#include "check/inference/flow.h"
#include "check/inference/modules.h"
#include "check/inference/trees.h"

namespace hasten::check {

struct Module::Facts {
  NodeMap<TypeRef> types;
  NodeMap<const Symbol*> symbols;
  NodeMap<std::vector<Callee>> callees;
  /// The scope in which each Name is read.
  NodeMap<const Scope*> scopes;
  std::unordered_set<Node, NodeHash> reached;
  /// The lines that have a `# type: ignore`.
  std::optional<std::set<int>> ignoredLines;
  /// What was known where each nested function was defined.
  std::map<const Scope*, inference::Flow> captured;
  Diagnostics diagnostics;
  bool isWalked = false;
  bool isChecked = false;
};

namespace inference {

/// Where a chain of imports ends: at a symbol, a module, or something without types.
struct Target {
  const Symbol* symbol = nullptr;
  const Module* module = nullptr;
  bool exists = false;
};

struct Member {
  /// Null if there is no such member.
  TypeRef type = nullptr;
  const Symbol* symbol = nullptr;
};

/// The type variables that a call has to find, and what is known of them so far.
struct Solver {
  struct Entry {
    const TypeVariable* variable;
    TypeRef lower = nullptr;
    TypeRef upper = nullptr;
  };
  std::vector<Entry> entries;
  /// The variables are in the source, as happens with a callback's parameters.
  bool isFlipped = false;
  /// Something was let through for lack of knowledge, so another overload may be the right one.
  bool hasGuessed = false;

  explicit Solver(const TypeVariables& variables = {});
  Entry* find(const TypeVariable* variable);
};

struct Argument {
  enum class Kind : uint8_t { Positional, Keyword, Items, Entries };
  /// Null for a lambda, which waits for its parameters' types. For `*a` and `**k`, that of one value.
  TypeRef type = nullptr;
  Node node = {};
  Kind kind = Kind::Positional;
  std::string name = {};
};

struct Arguments {
  std::vector<Argument> list;
  std::function<TypeRef(Node lambda, TypeRef expected)> inferLambda = {};
};

struct CallProblem {
  enum class Kind : uint8_t { NotCallable, TooMany, UnknownKeyword, Repeated, Missing, Mismatch, NoOverload };
  Kind kind;
  TypeRef callee = nullptr;
  size_t argument = 0;
  /// The one that does not match, or those that are missing.
  std::vector<Parameter> parameters = {};
};

struct CallResult {
  TypeRef type = nullptr;
  std::optional<CallProblem> problem = {};
  std::vector<Callee> callees = {};
  /// The type that each lambda among the arguments is expected to have.
  std::vector<std::pair<Node, TypeRef>> lambdas = {};
  bool neverReturns = false;
  bool hasGuessed = false;
};

/// Where an annotation stands, and who wants to hear of its faults.
struct AnnotationContext {
  const Scope* scope;
  Diagnostics* diagnostics = nullptr;
  /// The string that it was parsed from, if any.
  Node quoted = {};
};

class Analyzer : public TypeStore {
public:
  Analyzer(WorkspaceSettings given, Modules known) : settings(std::move(given)), modules(std::move(known)) {}

  /// Counts a level of recursion for as long as it lives.
  class Nesting {
  public:
    explicit Nesting(int& depth) : depth_(++depth) {}
    Nesting(const Nesting&) = delete;
    ~Nesting() { --depth_; }
    bool exceeds(int limit = 500) const { return depth_ > limit; }

  private:
    int& depth_;
  };

  // ---- names.cpp
  const Symbol* lookUp(const Scope& scope, std::string_view name, bool isForAnnotation = false);
  /// For a name that `lookUp` does not find: whether it may exist all the same.
  bool mayBeDefined(const Scope& scope, const std::string& name);
  /// Whether a star import may bring any name at all.
  bool hasUnknownStar(const Module& module);
  Target follow(const Symbol& symbol);
  Target follow(const Declaration& import);
  Target moduleMember(const Module& module, const std::string& name);
  /// What a name or dotted name refers to, with no regard to flow.
  Target resolve(const Scope& scope, Node expression, bool isForAnnotation = false);
  std::string importedName(const Scope& scope, Node expression);
  /// Its name if it belongs to `typing` or `typing_extensions`, and else empty.
  static std::string_view typingName(const Symbol* symbol);
  std::vector<Completion> namesIn(const Scope& scope);
  std::vector<Completion> namesIn(const Module& module);
  const Class* classOfSymbol(const Symbol* symbol);
  const Class* findClass(const std::string& fullName);
  Module::Facts& factsOf(const Module& module);
  bool isIgnored(const Module& module, int firstLine, int lastLine);

  // ---- declarations.cpp
  TypeRef typeOf(const Symbol& symbol);
  TypeRef typeOf(Target target);
  /// Null if no annotation gives it a type.
  TypeRef declaredType(const Symbol& symbol);
  /// What one declaration gives it. Null if the walk has not come so far.
  TypeRef assignedType(const Symbol& symbol, const Declaration& declaration);
  TypeRef signatureOf(const Function& function);
  TypeRef decoratedType(const Function& function);
  TypeRef returnType(const Function& function);
  /// What calling a Function gives, before its type parameters are solved.
  TypeRef resultOf(TypeRef signature);
  /// Gives `Self` its meaning inside a class's methods.
  TypeRef insideClass(TypeRef type, const Scope& scope);
  /// A loose container, with what later statements put into the symbol's.
  TypeRef withContents(TypeRef type, const Symbol& symbol);
  /// Walks the module or function that runs `scope`, unless that has begun.
  void analyze(const Scope& scope);
  void forgetInferences();

  // ---- annotations.cpp and aliases.cpp
  TypeRef annotation(Node node, const AnnotationContext& context);
  /// What a variable means as a type: an alias's value, or a type variable.
  TypeRef meaningOf(const Symbol& symbol);
  /// Such as "Final" or "ClassVar", if that is what the annotation starts with.
  std::string qualifierOf(Node node, const Scope& scope);
  TypeRef constant(Node node, bool isLoose);

  // ---- classes.cpp
  /// Arguments that are not given are Unknown.
  TypeRef instanceOf(const Class& cls, Types arguments = {});
  TypeRef named(const std::string& fullName, Types arguments = {});
  TypeRef ownInstance(const Class& cls);
  TypeRef classValue(const Class& cls);
  TypeRef tuple(Types items);
  /// The Instance whose members a value of this type has. Null if there is none.
  TypeRef asInstance(TypeRef type);
  /// The same, seen as one of its ancestors. Null if it does not derive from that.
  TypeRef asAncestor(TypeRef type, const Class* ancestor);
  /// A Tuple, or the one that a class derives from. Null for anything else.
  TypeRef asTuple(TypeRef type);
  /// An instance of `subclass` with the type arguments that `wide` implies.
  TypeRef asSubclass(TypeRef wide, const Class& subclass);
  std::vector<Field> fieldsOf(const Class& cls);
  TypeRef fieldType(const Field& field, TypeRef instance);
  bool isEnumMember(const Symbol& symbol);
  /// An enum or `bool` as the union of its values. Anything else stays.
  TypeRef expandValues(TypeRef type);

  // ---- members.cpp
  static const Symbol* findMember(const Class& cls, std::string_view name, const Class* after = nullptr);
  /// `type` is no union.
  Member member(TypeRef type, const std::string& name);
  /// `type(x)`, which is loose, since it may be any subclass.
  TypeRef runtimeClassOf(TypeRef type);
  /// As an operator finds it: for a class, on its metaclass.
  Member specialMember(TypeRef type, const std::string& name);
  /// Looks in `instance`, past the class `after` if that is given, and binds to `receiver`.
  Member instanceMember(TypeRef instance, TypeRef receiver, const std::string& name,
                        const Class* after = nullptr);
  Member classMember(TypeRef type, const std::string& name, const Class* after = nullptr);
  /// What may be stored in an attribute. Null if anything may.
  TypeRef storedType(TypeRef type, const std::string& name);
  std::vector<Completion> membersOf(TypeRef type);
  /// What calling a Class comes to, as a Function or Overloads.
  TypeRef constructorOf(TypeRef type);

  // ---- relations.cpp
  bool isAssignable(TypeRef source, TypeRef target);
  bool isAssignable(TypeRef source, TypeRef target, Solver& solver);
  /// The first member of a protocol that `source` lacks. Empty if there is none.
  std::string missingMember(TypeRef source, const Class& protocol);
  Substitution solution(const Solver& solver);

  // ---- calls.cpp
  CallResult call(TypeRef callee, const Arguments& arguments);
  /// Its type is null if there is no such method. `receiver` is no union.
  CallResult callSpecial(TypeRef receiver, const std::string& name, std::vector<Argument> arguments = {});
  /// These are null if the type, which is no union, does not support it.
  TypeRef itemType(TypeRef iterable, bool isAsync = false);
  TypeRef awaitedType(TypeRef awaitable);
  /// Unknown for the members that cannot be iterated.
  TypeRef itemsOfAny(TypeRef iterable);

  const WorkspaceSettings settings;
  Modules modules;
  References references;
  NodeMap<TypeRef> assumptions;
  int depth = 0;

private:
  friend class AnnotationReader;

  const Symbol* starImported(const Module& module, std::string_view name);
  bool isExported(const Module& module, std::string_view name, const Symbol& symbol);

  TypeRef functionsType(const Symbol& symbol);
  TypeRef inferVariable(const Symbol& symbol, bool& isFinal);
  std::vector<Parameter> parametersOf(const Function& function);
  TypeVariables outerVariables(const Function& function);

  TypeRef defineVariable(const Symbol& symbol, std::string_view maker);

  void prepare(const Class& cls);
  void findTypeParameters(const Class& cls);
  void completeClass(const Class& cls);
  void readBase(const Class& cls, Node base, Types& bases);
  void readDecorators(const Class& cls);

  TypeRef specialize(TypeRef type, TypeRef instance, const Class& owner, TypeRef selfType);
  TypeRef bindReceiver(TypeRef type, TypeRef receiver);
  /// `receiver` is null for an access through the class.
  TypeRef accessed(const Symbol& symbol, TypeRef instance, TypeRef receiver, TypeRef selfType);
  TypeRef constructorFrom(const Symbol& method, TypeRef made, const TypeVariables& open);
  TypeRef constructorFromFields(const Class& cls, TypeRef made, const TypeVariables& open);

  bool solveLower(Solver::Entry& entry, TypeRef source, Solver& solver);
  bool fitsUnion(TypeRef source, TypeRef target, Solver& solver);
  bool fitsInstance(TypeRef source, TypeRef target, Solver& solver);
  bool fitsArguments(TypeRef source, TypeRef target, bool isLoose, Solver& solver);
  bool fitsProtocol(TypeRef source, TypeRef target, Solver& solver);
  bool fitsFunction(TypeRef source, TypeRef target, Solver& solver);
  bool fitsSignature(TypeRef source, TypeRef target, Solver& solver);
  bool fitsBackwards(TypeRef source, TypeRef target, Solver& solver);
  const std::vector<std::string>& protocolMembers(const Class& protocol);

  CallResult callSignature(TypeRef signature, const Arguments& arguments);
  CallResult callOverloads(TypeRef overloads, const Arguments& arguments, int& expansions);

  std::deque<TypeVariable> variables_;
  std::unordered_map<std::string, const Class*> classes_;
  std::map<const Module*, std::optional<std::set<std::string, std::less<>>>> exports_;
  std::vector<const Module*> searchedStars_;
  std::vector<const Declaration*> followedImports_;
  std::set<const Class*> withParameters_;
  std::vector<const Class*> waitingClasses_;
  int preparing_ = 0;
  int analyzing_ = 0;
  int relating_ = 0;
  int calling_ = 0;
  /// Only what typeshed declares, which no inference changes.
  std::map<std::pair<TypeRef, std::string>, Member> members_;
  std::map<TypeRef, TypeRef> constructors_;
  std::map<const Class*, std::vector<std::string>> protocolMembers_;
  std::map<std::pair<TypeRef, TypeRef>, bool> conformances_;
  std::vector<std::pair<TypeRef, TypeRef>> assumedConformances_;
};

} // namespace inference
} // namespace hasten::check
