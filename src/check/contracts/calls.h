// Which of the project's functions a call runs, and what each parameter is given.
#pragma once

#include "check/contracts/outline.h"

namespace hasten::check::contracts {

struct Target {
  const Function* function = nullptr;
  /// Its first parameter is not among the call's arguments.
  bool hasReceiver = false;
  bool constructs = false;
};

/// Looks through decorators that hide a signature. It also takes an operator or a subscript.
std::vector<Target> targetsOfCall(Workspace& workspace, const Module& module, Node call);

struct Argument {
  /// The `arg` that takes it.
  Node parameter;
  Node value;
  /// It is one item of `*rest` or `**keywords`.
  bool isCollected = false;
};

/// Leaves out what is unpacked, and the positional arguments after that.
std::vector<Argument> argumentsOf(const Target& target, Node call);
/// The variable that an `arg` of the function binds.
const Symbol* variableOf(const Function& function, Node parameter);
/// Null if the `arg` has no annotation.
TypeRef declaredTypeOf(Workspace& workspace, const Function& function, Node parameter);
/// With its class, as in "Stack.push".
std::string displayName(const Function& function);

} // namespace hasten::check::contracts
