// Changes the user's code in place so that it can join the program. Each global name becomes that of what it
// is bound to, and each annotation a check. What is wrong becomes a call that is refused only if it is
// reached.
#pragma once

#include "kernel/gatherer.h"
#include "syntax/scopes.h"

namespace hasten::kernel {

class Rewriter {
public:
  /// `root` is a Module or a function. `className` is what a method's private names are mangled with.
  Rewriter(Gatherer& gatherer, const Namespace& names, Node root, std::string file,
           std::string className = {});

  struct Purpose {
    Role role = Role::Compiled;
    /// The host's function, whose annotations and defaults have been evaluated.
    Object live;
    bool hasReceiver = false;
    /// "staticmethod" and the like, or empty.
    std::string decorator;
  };
  void function(Node definition, const Purpose& purpose);
  /// Each gives what takes the node's place.
  Object statement(Node node);
  Object expression(Node node);

private:
  struct Signature {
    std::vector<std::pair<std::string, Form>> parameters;
    Form result;
  };
  /// What belongs to the function that is being rewritten.
  struct Frame {
    std::string name;
    Form result;
    std::map<std::string, Form> variables;
  };

  // signatures.cpp
  Signature signatureOf(Node definition, const Object& live);
  /// Gives the statements that supply those which are no literals.
  std::vector<Object> takeDefaults(Node definition, const Signature& signature, const Object& live);
  static std::string stubSource(Node definition, const Signature& signature, const Purpose& purpose,
                                size_t service);
  std::vector<Object> checkedBody(Node definition, const Signature& signature, const Purpose& purpose);
  static Object declared(const Object& value, const Form& form, const std::string& what, Span span);

  // rewriter.cpp
  void rewriteChildren(Node node);
  Object rewrite(Node node);
  /// Adds a statement for each annotated variable that the target assigns.
  void checkVariablesIn(Node target, std::vector<Object>& checks) const;
  Object annotatedAssignment(Node node);
  Object singleItems(Node with);
  Object callExpression(Node call);
  Object comprehension(Node node);
  Object attribute(Node node);
  Object name(Node node);
  /// Null unless the expression names an object of the host's, through modules and classes alone.
  Object hostValue(Node node) const;
  bool isLocal(const std::string& name) const { return scope_->owner(scope_->mangle(name)) != nullptr; }
  Object globalAt(std::string source, Span span);
  static Object refusal(const std::string& cause, Span span);

  Gatherer& gatherer_;
  const Namespace& names_;
  const std::string file_, className_;
  const syntax::Scopes scopes_;
  const syntax::Scope* scope_;
  Frame frame_;
};

} // namespace hasten::kernel
