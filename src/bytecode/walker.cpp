#include "bytecode/walker.h"

#include "bytecode/trees.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hasten::bytecode {
namespace {

constexpr std::string_view kGenericBuiltins[] = {"builtins.list", "builtins.dict", "builtins.tuple",
                                                 "builtins.set", "builtins.frozenset"};

bool isDefinition(Node statement) {
  return statement.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef);
}

Role roleInComparison(Node comparison) {
  Role role = Role::Operand;
  for (const Node op : comparison.list("ops")) {
    if (op.is(Kind::Is, Kind::IsNot)) return Role::Kept;
    if (op.is(Kind::In, Kind::NotIn)) role = Role::Value;
  }
  return role;
}

} // namespace

/// A function cannot be called before the next statement that runs any code, so it may count on all that is
/// bound up to there.
void Walker::walkModule() {
  scope_ = &facts_.file().scopes->module();
  Nodes waiting;
  const auto walkWaiting = [&] {
    for (const Node definition : std::exchange(waiting, {})) walkDefinition(definition);
  };
  for (const Node statement : facts_.file().root().list("body")) {
    if (!isInert(statement)) {
      walkWaiting();
    } else if (isDefinition(statement)) {
      bound_.add(variableOf(*scope_, statement.name("name")));
      waiting.push_back(statement);
      continue;
    }
    walkStatement(statement);
  }
  walkWaiting();
}

bool Walker::isInertAnnotation(Node annotation) const {
  if (!annotation || annotation.is(Kind::Constant) || facts_.file().postponesAnnotations ||
      syntax::kDefersAnnotations)
    return true;
  if (annotation.is(Kind::Tuple))
    return llvm::all_of(annotation.list("elts"), [&](Node item) { return isInertAnnotation(item); });
  if (!annotation.is(Kind::Subscript)) return facts_.isAvailable(annotation, place());
  return llvm::is_contained(kGenericBuiltins, facts_.libraryNameOf(annotation["value"], *scope_)) &&
         isInertAnnotation(annotation["value"]) && isInertAnnotation(annotation["slice"]);
}

/// It neither raises nor runs code, not even the finalizer of a value that it replaces.
bool Walker::isInert(Node statement) const {
  const auto isNew = [&](const std::string& name) { return scope_->bindingsOf(name) == 1; };
  if (statement.is(Kind::Assign))
    return facts_.evaluate(statement["value"], place()).isSafe &&
           llvm::all_of(statement.list("targets"),
                        [&](Node target) { return target.is(Kind::Name) && isNew(target.name("id")); });
  if (!statement.is(Kind::FunctionDef, Kind::AsyncFunctionDef) || !isNew(statement.name("name")) ||
      !statement.list("decorator_list").empty() || !statement.typeParameters().empty())
    return false;
  const auto isLiteral = [](Node value) { return !value || value.is(Kind::Constant); };
  return llvm::all_of(statement["args"].list("defaults"), isLiteral) &&
         llvm::all_of(statement["args"].list("kw_defaults"), isLiteral) &&
         isInertAnnotation(statement["returns"]) &&
         llvm::all_of(syntax::parametersOf(statement),
                      [&](Node parameter) { return isInertAnnotation(parameter["annotation"]); });
}

void Walker::walkDefinition(Node definition) {
  llvm::SaveAndRestore level(level_);
  for (const Node decorator : definition.list("decorator_list")) {
    if (!decorator.is(Kind::Call) || decorator.list("args").size() != 1) continue;
    const Fact asked = facts_.evaluate(decorator.list("args")[0], place()).fact;
    if (facts_.isOptDirective(decorator["func"], *scope_) && asked.constant && asked.isOnly(Fact::Int))
      level_ = static_cast<int>(std::clamp(asked.low, 0.0, 3.0));
  }
  const llvm::SaveAndRestore scope(scope_, &facts_.file().scopes->openedBy(definition));
  if (definition.is(Kind::ClassDef)) {
    for (const Node statement : definition.list("body"))
      if (isDefinition(statement)) walkDefinition(statement);
    return;
  }
  // It looks at its own variables.
  if (!facts_.allowsTemporaries(*scope_)) return;
  const size_t outside = bound_.size();
  for (const Node parameter : syntax::parametersOf(definition))
    bound_.add(variableOf(*scope_, parameter.name("arg")));
  walkBlock(definition, "body");
  bound_.truncate(outside);
}

void Walker::bindTarget(Node target) {
  if (target.is(Kind::Name)) bound_.add(variableOf(*scope_, target.name("id")));
  if (target.is(Kind::Tuple, Kind::List))
    for (const Node part : target.list("elts")) bindTarget(part);
}

void Walker::walkBlock(Node owner, const char* field) {
  std::vector<Object> statements;
  for (const Node statement : owner.list(field)) {
    llvm::append_range(statements, walkStatement(statement));
    statements.push_back(statement.object());
  }
  owner.object().set(field, Object::list(statements));
}

std::vector<Variable> Walker::walkBranch(Node owner, const char* field, Node target) {
  const size_t before = bound_.size();
  bindTarget(target);
  walkBlock(owner, field);
  return bound_.truncate(before);
}

std::vector<Object> Walker::walkLoop(Node loop) {
  if (!loop.is(Kind::While)) walkField(loop, "iter", Role::Value);
  enterLoop(loop);
  if (loop.is(Kind::While)) walkField(loop, "test", Role::Operand);
  walkBranch(loop, "body", loop.is(Kind::While) ? Node() : loop["target"]);
  std::vector<Object> before = leaveLoop();
  walkBranch(loop, "orelse");
  return before;
}

/// An exception may cut any of these blocks short, so nothing that they bind is sure afterwards.
void Walker::walkCompound(Node statement) {
  if (statement.is(Kind::Match)) {
    walkField(statement, "subject", Role::Value);
    for (const Node option : statement.list("cases")) walkBranch(option, "body");
    return;
  }
  walkBranch(statement, "body");
  if (statement.is(Kind::With, Kind::AsyncWith)) return;
  for (const Node handler : statement.list("handlers")) walkBranch(handler, "body");
  walkBranch(statement, "orelse");
  walkBranch(statement, "finalbody");
}

std::vector<Object> Walker::walkStatement(Node statement) {
  switch (statement.kind()) {
  case Kind::For:
  case Kind::AsyncFor:
  case Kind::While: return walkLoop(statement);
  case Kind::FunctionDef:
  case Kind::AsyncFunctionDef:
  case Kind::ClassDef:
    walkDefinition(statement);
    bound_.add(variableOf(*scope_, statement.name("name")));
    break;
  case Kind::Import:
  case Kind::ImportFrom:
    for (const Node alias : statement.list("names"))
      bound_.add(variableOf(*scope_, syntax::nameBoundBy(alias)));
    break;
  case Kind::Assign:
  case Kind::AnnAssign:
  case Kind::AugAssign:
    if (!statement["value"]) break;
    walkField(statement, "value", statement.is(Kind::AugAssign) ? Role::Operand : Role::Value);
    for (const Node target : syntax::targetsOf(statement)) walk(target, Role::Kept);
    for (const Node target : syntax::targetsOf(statement)) bindTarget(target);
    break;
  case Kind::If: {
    walkField(statement, "test", Role::Operand);
    const std::vector<Variable> ifTrue = walkBranch(statement, "body");
    for (const Variable& variable : walkBranch(statement, "orelse"))
      if (llvm::is_contained(ifTrue, variable)) bound_.add(variable);
    break;
  }
  case Kind::Return: walkField(statement, "value", Role::Value); break;
  // A string that stood alone could become a docstring.
  case Kind::Expr:
    if (statement["value"].is(Kind::Call, Kind::Await, Kind::Yield))
      walkField(statement, "value", Role::Kept);
    break;
  case Kind::With:
  case Kind::AsyncWith:
  case Kind::Try:
  case Kind::TryStar:
  case Kind::Match: walkCompound(statement); break;
  default: break;
  }
  return {};
}

void Walker::walkField(Node owner, const char* field, Role role) {
  replaceIn(owner, field, [&](Node expression) { return walk(expression, role); });
}

Object Walker::walk(Node expression, Role role) {
  if (level_ == 0) return {};
  if (role != Role::Kept) return rewrite(expression, role);
  walkParts(expression);
  return {};
}

bool Walker::mayBecomeConstant(Node expression) const {
  if (expression.is(Kind::BinOp))
    return mayBecomeConstant(expression["left"]) && mayBecomeConstant(expression["right"]);
  if (expression.is(Kind::Subscript)) return mayBecomeConstant(expression["value"]);
  if (expression.is(Kind::Name) && expression.name("id") == "__debug__") return true;
  return !expression.is(Kind::Name, Kind::Attribute) || facts_.evaluate(expression, place()).fact.constant;
}

void Walker::walkComprehension(Node comprehension) {
  const Nodes clauses = comprehension.list("generators");
  const size_t outside = bound_.size();
  const llvm::SaveAndRestore scope(scope_);
  for (const Node clause : clauses) {
    {
      const llvm::SaveAndRestore isInIterable(isInIterable_, true);
      walkField(clause, "iter", Role::Value);
    }
    scope_ = &facts_.file().scopes->openedBy(comprehension);
    bindTarget(clause["target"]);
    walkField(clause, "ifs", Role::Operand);
  }
  if (comprehension.is(Kind::DictComp)) walkField(comprehension, "key", Role::Value);
  walkField(comprehension, comprehension.is(Kind::DictComp) ? "value" : "elt", Role::Value);
  bound_.truncate(outside);
}

void Walker::walkParts(Node expression) {
  const auto walkAll = [&](Role role) {
    replaceChildren(expression, [&](Node part) { return walk(part, role); });
  };
  switch (expression.kind()) {
  case Kind::BinOp:
    // CPython would fold `(0,) * 3` to one shared tuple, and compile `"%s" % (x,)` to other code.
    if (expression["left"].is(Kind::Tuple) || expression["right"].is(Kind::Tuple)) return;
    for (const char* side : {"left", "right"}) walkField(expression, side, Role::Operand);
    return;
  case Kind::UnaryOp: return walkField(expression, "operand", Role::Operand);
  case Kind::Compare:
    for (const char* side : {"left", "comparators"})
      walkField(expression, side, roleInComparison(expression));
    return;
  case Kind::IfExp:
    walkField(expression, "test", Role::Operand);
    for (const char* arm : {"body", "orelse"}) walkField(expression, arm, Role::Value);
    return;
  case Kind::BoolOp: return walkField(expression, "values", Role::Value);
  case Kind::Subscript:
    walkField(expression, "value", Role::Value);
    return walkField(expression, "slice", Role::Value);
  case Kind::Tuple:
  case Kind::Set:
    // A tuple of constants is one object for every evaluation, and a set of them has another order.
    if (llvm::all_of(expression.list("elts"), [&](Node item) { return mayBecomeConstant(item); })) return;
    [[fallthrough]];
  case Kind::List: return walkField(expression, "elts", Role::Value);
  case Kind::Call:
    walkField(expression, "func", Role::Kept);
    walkField(expression, "args", Role::Value);
    for (const Node keyword : expression.list("keywords")) walkField(keyword, "value", Role::Value);
    return;
  case Kind::Attribute:
  case Kind::Starred:
  case Kind::NamedExpr:
  case Kind::FormattedValue:
  case Kind::Await:
  case Kind::Yield: return walkField(expression, "value", Role::Value);
  case Kind::JoinedStr: return walkAll(Role::Kept);
  case Kind::Dict:
  case Kind::Slice: return walkAll(Role::Value);
  case Kind::ListComp:
  case Kind::SetComp:
  case Kind::DictComp:
  case Kind::GeneratorExp: return walkComprehension(expression);
  default: return;
  }
}

} // namespace hasten::bytecode
