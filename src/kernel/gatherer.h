// The state of gathering. A member of a class is taken only once the code mentions its name, and may mention
// more. The methods are defined by topic, in the files named below.
#pragma once

#include "kernel/gather.h"

#include <deque>

namespace hasten::kernel {

/// What the global names of some code mean.
struct Namespace {
  /// Mappings, of which the first that has a name wins. The builtins come after them.
  std::vector<Object> layers;
  /// For the standalone form: the names that the file binds, and those of them that are types.
  std::set<std::string> own;
  std::map<std::string, Form> types;
  bool hasPredefinedNames = false;

  /// Null for an own name too.
  Object find(const std::string& name) const;
};

/// The number of a host's object is in this field.
constexpr const char* kNumberField = "hasten_number";

class Gatherer {
public:
  Gatherer();

  // ---- gather.cpp
  Gathered call(const Object& function, const Object& arguments, const Object& keywords) &&;
  // ---- standalone_file.cpp
  Gathered file(const std::string& path) &&;

  // ---- annotations.cpp
  Form formOfAnnotation(const Object& annotation, const Namespace& names);
  Form formOfAnnotation(Node annotation, const Namespace& names);

  // ---- definitions.cpp
  /// Source for what a global is bound to.
  std::string sourceFor(const Object& value);
  /// The class's name in the program.
  std::string classNamed(const Object& cls);
  /// Another name for a global, which no local hides.
  std::string aliasOf(const std::string& global);
  /// `place` starts the message of any error in taking it.
  void mention(const std::string& attribute, const std::string& place);
  void noteAssigned(const std::string& attribute) { assigned_.insert(attribute); }
  size_t serviceFor(const Object& function);

  // ---- values.cpp
  /// Source for the value. Unless it `mayChange`, its numbers and strings are literals.
  std::string embed(const Object& value, const Form& declared, bool mayChange);

private:
  struct Definition {
    Object statement;
    std::string file;
    bool isGenerated = false;
  };
  struct LiveClass {
    Object cls;
    std::string name;
    std::vector<std::string> bases;
    std::vector<Definition> methods;
    /// Those of its whole order of lookup, with the class that has each.
    std::vector<std::pair<Object, Object>> annotations;
    size_t mentionsSeen = 0;
  };
  struct LiveObject {
    Object value;
    LiveClass* cls;
    std::string name;
    /// What its class's TypeVars stand for.
    std::map<std::string, Form> bindings;
    /// The fields that are written back.
    std::map<std::string, Form> changeable;
    size_t mentionsSeen = 0;
  };
  struct Mention {
    std::string attribute, place;
  };
  /// The trees of one file that have not been taken yet.
  struct ParsedFile {
    Object lines, tree;
    std::set<Node> taken;
  };

  // gather.cpp
  /// Takes what has been mentioned, until that mentions nothing more.
  void settle();
  void excuseUnsetFields();
  std::string argumentsSource(const Marked& entry, const Object& arguments, const Object& keywords);
  /// `own` are the statements of a standalone file, which come after all of the host's.
  Gathered assemble(const std::vector<Definition>& own, const std::string& last);
  Object assembleClass(const LiveClass& cls);
  void nameFirmwareExceptions();

  // writeback.cpp
  /// Gives the code that goes before the call, and the code that follows it.
  std::pair<std::string, std::string> writebackSources(const Form& result);

  // standalone_file.cpp
  /// False unless the statement only defines a type.
  bool noteType(Namespace& names, Node statement);
  void takeOwnBases(Node definition, const Namespace& names, ClassFacts& facts);
  void takeOwnClass(Node definition, const Namespace& names, class Rewriter& rewriter);

  // annotations.cpp
  Form formOfHead(const Object& head, const Namespace& names);

  // definitions.cpp
  std::string uniqueName(const std::string& wish);
  std::string exceptionNamed(const Object& cls);
  std::string functionNamed(const Marked& marked);
  Object definitionOf(const Object& function);
  Definition translate(const Marked& marked, const std::string& name, const Object& owner);
  /// For a parameter of the kernel that is called, or "return".
  Form declaredFormOf(const Marked& entry, const std::string& name);
  void takeMember(LiveClass& cls, const Mention& mention);
  void takeField(const LiveClass& cls, const std::string& name);

  // values.cpp
  Form formOfValue(const Object& value, const Form& declared);
  Form formOfElements(const std::vector<Object>& items, const Form& declared);
  std::string variable(const std::string& source);
  /// The name of a function with this body, which all who ask for that one share.
  std::string sharedFunction(const std::string& parameters, const std::string& body);
  std::string fromData(const Object& value, const Form& form);
  bool noteInnerLists(const Object& value, const std::string& source,
                      std::map<PyObject*, std::string>& found);
  std::string embedList(const Object& list, const Form& form);
  std::string embedInstance(const Object& value, const Form& form);
  void bindTypeParameters(LiveObject& object, const Form& form);
  /// False if the object lacks one that it declares.
  bool embedField(LiveObject& object, const std::string& name);

  Gathered result_;
  /// The class whose method is called, if it is one.
  Object entryOwner_;
  std::set<std::string> namesTaken_;
  /// By identity: the program's source for each class, function, list and object. `kept_` keeps them alive.
  std::map<PyObject*, std::string> sources_;
  std::vector<Object> kept_;
  std::map<std::string, ParsedFile> files_;
  /// Each comes after its bases.
  std::deque<LiveClass> classes_;
  std::deque<LiveObject> objects_;
  std::vector<Definition> functions_;
  /// The functions that have been given a name, and are yet to be translated.
  std::deque<std::pair<Marked, std::string>> waiting_;
  std::vector<Mention> mentions_;
  std::set<std::string> mentioned_;
  /// The program's name for each of `result_.exceptions`.
  std::vector<std::string> exceptionNames_;
  /// For each exception class of a standalone file, one that stands for it on the host.
  std::map<std::string, Object> ownExceptions_;
  /// The set-up runs in this order, so that objects can refer to each other.
  std::string blanks_, values_, stores_;
  size_t variableCount_ = 0;
  std::map<std::string, std::string> sharedFunctions_;
  /// The attributes that some code assigns, and the errors for the fields that objects declare and lack.
  std::set<std::string> assigned_;
  std::vector<std::tuple<LiveClass*, std::string, std::string>> unsetFields_;
  struct WrittenBack {
    Object owner, field;
    std::string source;
    Form form;
  };
  std::vector<WrittenBack> lists_;
};

} // namespace hasten::kernel
