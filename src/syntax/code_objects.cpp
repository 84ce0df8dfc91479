#include "syntax/code_objects.h"

#include "support/fault.h"
#include "syntax/trees.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <opcode.h>

namespace hasten::syntax {
namespace {

/// `co_firstlineno` and `co_name`
using CodeKey = std::pair<int, std::string>;

bool mayShareLine(const Scope& scope) {
  return scope.node.is(Kind::Lambda, Kind::GeneratorExp, Kind::TypeAlias);
}

CodeKey keyOf(const Scope& scope) {
  Nodes decorators = mayShareLine(scope) || scope.kind == Scope::Kind::Annotations
                         ? Nodes()
                         : scope.node.list("decorator_list");
  return {(decorators.empty() ? scope.node : decorators[0]).span().line, scope.name()};
}

CodeKey keyOf(const Object& code) { return {code["co_firstlineno"].toInt(), code["co_name"].text()}; }

void collectNested(const Object& code, std::vector<Object>& all) {
  for (const Object& constant : code["co_consts"].items()) {
    if (!PyCode_Check(constant.get())) continue;
    all.push_back(constant);
    collectNested(constant, all);
  }
}

void setLines(Node node, int first, int last) {
  node.object().set("lineno", Object::integer(first));
  node.object().set("end_lineno", Object::integer(last));
}

/// Compiles the file with each of `crowded` moved to a line of its own, which it records in `scopes`.
Object compileSpreadOut(const SourceFile& file, const std::vector<const Scope*>& crowded,
                        std::map<CodeKey, const Scope*>& scopes) {
  std::vector<Span> spans;
  // Not the last statement's line: that may be a prologue by now.
  int line = 0;
  for (const auto& [key, scope] : scopes) line = std::max(line, scope->node.span().endLine);
  for (const Scope* scope : crowded) {
    spans.push_back(scope->node.span());
    line += 2;
    setLines(scope->node, line, line + 1);
    scopes[keyOf(*scope)] = scope;
  }
  WarningTrap trap;
  Object code = compile(file.tree, file.path);
  for (size_t i = 0; i < crowded.size(); ++i) setLines(crowded[i]->node, spans[i].line, spans[i].endLine);
  HASTEN_ASSERT(code, file.path + " no longer compiles once its lambdas are renumbered");
  return code;
}

/// `E @ (name, description)`
Object sealing(const Object& placeholder, const Prologues::Seal& seal, int line) {
  const auto node = [&](const char* type, const std::vector<Object>& fields) {
    return makeNode(type, fields, {line, 0, line, 0});
  };
  const Object ast = Object::import("_ast");
  const Object items = Object::list(
      {node("Name", {Object::string(seal.name), ast["Load"].call()}), node("Constant", {seal.description})});
  return node("Expr", {node("BinOp", {node("Constant", {placeholder}), ast["MatMult"].call(),
                                      node("Tuple", {items, ast["Load"].call()})})});
}

/// runtime/abi.h explains it.
std::vector<Object> coroutinePrologue(size_t entry, int line) {
  const Object holder = statementAt(llvm::formatv(R"(async def holder():
  try: native = -b"\0hasten-entry:{0}"
  except:
    ~b"\0hasten-entry:{0}"
    raise
  while native:
    try:
      while -native: native << await (+native)
      return +native
    except:
      if ~native: raise)",
                                                  entry),
                                    {line, 0, line, 0});
  // No program can spell this name.
  for (Nodes pending{nodeOf(holder)}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (node.is(Kind::Name)) node.object().set("id", Object::string(".native"));
    llvm::append_range(pending, node.children());
  }
  return holder["body"].items();
}

} // namespace

CodeObjects findCodeObjects(const SourceFile& file, const Object& code) {
  // Two definitions never start on one line, but lambdas, generator expressions and aliases can.
  std::map<CodeKey, const Scope*> scopes;
  std::vector<const Scope*> crowded;
  for (const Scope& scope : file.scopes->all) {
    if (!scope.parent || scope.kind == Scope::Kind::Comprehension) continue;
    // Native code never makes the module's own `__annotate__`.
    if (scope.kind == Scope::Kind::Annotations && !scope.node.is(Kind::FunctionDef, Kind::AsyncFunctionDef))
      continue;
    if (!scopes.try_emplace(keyOf(scope), &scope).second) crowded.push_back(&scope);
  }
  std::vector<Object> real;
  std::vector<Object> spreadOut;
  collectNested(code, real);
  collectNested(crowded.empty() ? code : compileSpreadOut(file, crowded, scopes), spreadOut);
  HASTEN_ASSERT(real.size() == spreadOut.size(), "CPython merged code objects of " + file.path);

  CodeObjects found{{&file.scopes->module(), code}};
  for (size_t i = 0; i < real.size(); ++i) {
    auto scope = scopes.find(keyOf(spreadOut[i]));
    if (scope != scopes.end()) found.try_emplace(scope->second, real[i]);
  }
  return found;
}

std::optional<int> annotationNumber([[maybe_unused]] const Object& moduleCode,
                                    [[maybe_unused]] Node statement) {
#if PY_VERSION_HEX >= 0x030E0000
  // The statement ends in SET_ADD, just after the instruction that loads the number.
  const std::string units = moduleCode["co_code"].text();
  const std::vector<Object> positions = moduleCode["co_positions"].call().items();
  const Span span = statement.span();
  const auto byte = [&](size_t unit, size_t part) { return static_cast<uint8_t>(units[2 * unit + part]); };
  const auto isHere = [&](size_t unit) {
    const std::vector<Object> position = positions[unit].items();
    return PyLong_Check(position[2].get()) && position[0].toInt() == span.line &&
           position[2].toInt() == span.column;
  };
  for (size_t unit = 2; unit < positions.size(); ++unit) {
    if (byte(unit, 0) != SET_ADD || !isHere(unit)) continue;
    if (byte(unit - 1, 0) == LOAD_SMALL_INT) return byte(unit - 1, 1);
    if (byte(unit - 1, 0) != LOAD_CONST) continue;
    size_t index = 0;
    for (size_t i = 0; i == 0 || byte(unit - 1 - i, 0) == EXTENDED_ARG; ++i)
      index |= size_t{byte(unit - 1 - i, 1)} << 8 * i;
    return moduleCode["co_consts"].items().at(index).toInt();
  }
#endif
  return std::nullopt;
}

Object entryPlaceholder(size_t entry) {
  return Object::bytes(std::string(1, '\0') + "hasten-entry:" + std::to_string(entry));
}

Prologues::~Prologues() {
  for (const auto& [node, body] : originals_) PyObject_SetAttrString(node.get(), "body", body.get());
}

void Prologues::add(const Scope& scope, size_t entry, const Seals& seals) {
  bool isModule = scope.kind == Scope::Kind::Module;
  HASTEN_ASSERT(isModule || (scope.kind == Scope::Kind::Function && !scope.yields),
                "`" + scope.name() + "` cannot have a prologue");
  Object original = scope.node.value("body");
  Nodes statements = scope.node.list("body");
  size_t kept = docstringOf(statements) ? 1 : 0;
  while (kept < statements.size() && isFutureImport(statements[kept])) ++kept;

  // On the line that runs first anyway, a function's prologue is no stop of its own for a debugger.
  const auto first = std::find_if(statements.begin() + static_cast<ptrdiff_t>(kept), statements.end(),
                                  [](Node statement) { return !statement.is(Kind::Global, Kind::Nonlocal); });
  int line = isModule ? 1 : (first == statements.end() ? scope.node : *first).span().line;
  auto node = [&](const char* type, const std::vector<Object>& fields = {}) {
    return makeNode(type, fields, {line, 0, line, 0});
  };
  const Object placeholder = entryPlaceholder(entry);
  auto onEntry = [&](const char* op) {
    return node("UnaryOp", {Object::import("_ast")[op].call(), node("Constant", {placeholder})});
  };
  Object empty = Object::list({});
  Object hit = isModule ? Object::list({node("Expr", {onEntry("UAdd")}), node("Break")})
                        : Object::list({node("Return", {onEntry("UAdd")})});
  Object failed = Object::list({node("Expr", {onEntry("Invert")}), node("Raise")});
  Object prologue = node(
      "Try", {Object::list({node("If", {onEntry("USub"), hit, empty})}),
              Object::list({node("ExceptHandler", {Object::none(), Object::none(), failed})}), empty, empty});

  std::vector<Object> body = original.items();
  for (const auto& [place, seal] : llvm::reverse(seals))
    body.insert(body.begin() + static_cast<ptrdiff_t>(place) + 1,
                sealing(placeholder, seal, statements[place].span().line));
  std::vector<Object> rest(body.begin() + static_cast<ptrdiff_t>(kept), body.end());
  body.resize(kept);
  const std::vector<Object> start = scope.awaits ? coroutinePrologue(entry, line) : std::vector{prologue};
  rest.insert(rest.begin(), start.begin(), start.end());
  if (isModule) {
    // A module cannot return, so a hit breaks out of a loop that runs once.
    if (!statements.empty()) line = statements.back().span().line;
    rest.push_back(node("Break"));
    line = 1;
    rest = {node("While", {node("Constant", {Object::boolean(true)}), Object::list(rest), empty})};
  }
  body.insert(body.end(), rest.begin(), rest.end());
  originals_.emplace_back(scope.node.object(), original);
  scope.node.object().set("body", Object::list(body));
}

} // namespace hasten::syntax
