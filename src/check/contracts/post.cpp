// POST Python's subset: the constructs that it leaves out, and its rules for modules.
#include "check/contracts/calls.h"

namespace hasten::check::contracts {
namespace {

struct Exclusion {
  Kind kind;
  Code code;
  /// It is the keyword too, so its length is what to mark.
  std::string_view spelling;
  std::string_view help;
};

constexpr Exclusion kExclusions[] = {
    {Kind::Global, Code::PostGlobal, "global", "take the value as a parameter, and return the new one"},
    {Kind::Nonlocal, Code::PostNonlocal, "nonlocal", "take the value as a parameter, and return the new one"},
    {Kind::AsyncFunctionDef, Code::PostAsyncDef, "async def", "use a plain `def`"},
    {Kind::Await, Code::PostAwait, "await", "call a plain function"},
    {Kind::AsyncFor, Code::PostAsyncFor, "async for", "use a plain `for`"},
    {Kind::AsyncWith, Code::PostAsyncWith, "async with", "use a plain `with`"},
    {Kind::Delete, Code::PostDelete, "del", "remove the statement"},
    {Kind::Yield, Code::PostYield, "yield", "fill an array instead"},
    {Kind::YieldFrom, Code::PostYieldFrom, "yield from", "fill an array instead"},
    {Kind::Lambda, Code::PostLambda, "lambda", "use an annotated `def`"},
};

void exclude(Outline& outline, Code code, Span span, const std::string& what, std::string_view help) {
  outline.report(code, span, "POST Python has no " + what, std::string(help));
}

void checkPostSignature(Outline& outline, const Function& function) {
  const Node signature = function.node["args"];
  const Nodes parameters = syntax::parametersOf(function.node);
  const bool hasReceiver = function.owner && !decoratorNamed(outline.workspace, outline.module, function.node,
                                                             "builtins.staticmethod");
  for (const Node parameter : parameters) {
    const std::string name = parameter.name("arg");
    if (parameter == signature["vararg"]) {
      exclude(outline, Code::PostRestParameter, parameter.span(), inQuotes("*" + name), "take an array");
    } else if (parameter == signature["kwarg"]) {
      exclude(outline, Code::PostKeywordsParameter, parameter.span(), inQuotes("**" + name),
              "name each parameter");
    } else if (!parameter["annotation"] && !(hasReceiver && parameter == parameters[0])) {
      outline.report(Code::PostUntypedParameter, parameter.span(),
                     "the parameter " + inQuotes(name) + " has no type", "annotate it");
    }
  }
  if (!function.node["returns"])
    outline.report(Code::PostUntypedReturn, nameSpanOf(function),
                   "the result of " + inQuotes(displayName(function)) + " has no type",
                   "add `->` and a type, or `-> None`");
}

void checkPostCall(Outline& outline, Node call) {
  const Node head = call["func"];
  const std::string name = outline.nameOf(head), shown = inQuotes(dottedText(head));
  const std::string builtin = name.starts_with("builtins.") ? name.substr(name.find('.') + 1) : "";
  const Nodes arguments = call.list("args");
  if (isAmong(builtin, "eval exec compile globals locals vars dir breakpoint"))
    exclude(outline, Code::PostIntrospection, head.span(), shown,
            "leave that to the Python code that calls this");
  if (isAmong(builtin, "getattr setattr delattr hasattr"))
    exclude(outline, Code::PostReflection, head.span(), shown, "write the attribute after a dot");
  if (builtin == "__import__")
    exclude(outline, Code::PostDynamicImport, head.span(), shown, "use an `import` statement");
  if (builtin == "type" && arguments.size() == 3)
    exclude(outline, Code::PostDynamicClass, call.span(), "`type` with three arguments",
            "use a `class` statement");
  for (const Node argument : arguments)
    if (argument.is(Kind::Starred))
      exclude(outline, Code::PostSplat, argument.span(), "`*` in a call", "pass each argument");
  for (const Node keyword : call.list("keywords"))
    if (keyword.name("arg").empty())
      exclude(outline, Code::PostSplat, keyword.span(), "`**` in a call", "pass each argument");

  const Function* callee =
      head.is(Kind::Name, Kind::Attribute) ? functionOf(outline.symbolOf(head)) : nullptr;
  if (!callee || callee->owner || !callee->name.starts_with('_')) return;
  if (const Module& home = *callee->scope->module; hasBodies(home) && &home != &outline.module)
    outline
        .report(Code::PostPrivateCall, head.span(),
                inQuotes(callee->name) + " is private to " + inQuotes(home.name), "take the `_` off its name")
        .notes.push_back({home.path, nameSpanOf(*callee), "it is defined here"});
}

void checkPostClass(Outline& outline, Node definition) {
  if (const Nodes bases = definition.list("bases"); bases.size() > 1)
    exclude(outline, Code::PostMultipleBases, bases[1].span(), "class with several bases",
            "hold the others in fields");
  for (const Node keyword : definition.list("keywords"))
    if (keyword.name("arg") == "metaclass")
      exclude(outline, Code::PostMetaclass, keyword.span(), "metaclasses", "remove it");
}

/// The project's modules that an import statement runs, less the packages around them.
std::vector<const Module*> importedBy(Workspace& workspace, const Module& module, Node statement) {
  std::vector<const Module*> modules;
  const bool isFrom = statement.is(Kind::ImportFrom) && !statement.value("level").isTrue();
  for (const Node alias : isFrom || statement.is(Kind::Import) ? statement.list("names") : Nodes()) {
    const Module* found =
        workspace.import(module, (isFrom ? statement.name("module") + "." : "") + alias.name("name"));
    if (!found && isFrom) found = workspace.import(module, statement.name("module"));
    if (found && hasBodies(*found)) modules.push_back(found);
  }
  return modules;
}

/// Each module that the statement leads to, with the one that imports it.
std::map<const Module*, const Module*> reachedFrom(Outline& outline, Node statement) {
  std::map<const Module*, const Module*> importers;
  std::deque<const Module*> pending;
  const auto follow = [&](const Module& importer, Node import) {
    for (const Module* module : importedBy(outline.workspace, importer, import))
      if (importers.try_emplace(module, &importer).second && module != &outline.module)
        pending.push_back(module);
  };
  follow(outline.module, statement);
  for (; !pending.empty(); pending.pop_front())
    for (const Node inner : pending.front()->root().list("body")) follow(*pending.front(), inner);
  return importers;
}

void checkPostModules(Outline& outline) {
  const Module& self = outline.module;
  std::map<std::string, const Module*> program;
  for (const Node statement : self.root().list("body")) {
    const std::map<const Module*, const Module*> importers = reachedFrom(outline, statement);
    for (const auto& [module, importer] : importers)
      if (module != &self && !module->isPackage) program.emplace(module->path, module);
    if (!importers.contains(&self)) continue;
    std::string cycle = inQuotes(self.name);
    for (const Module* module = importers.at(&self); module != &self; module = importers.at(module))
      cycle.insert(0, inQuotes(module->name) + ", which imports ");
    outline.report(Code::PostImportCycle, statement.span(), inQuotes(self.name) + " imports " + cycle,
                   "move what they share to a module of its own");
  }
  for (const auto& [name, symbol] : self.scope().symbols) {
    const Function* own = name.starts_with('_') ? nullptr : functionOf(&symbol);
    for (const auto& [path, module] : program)
      if (const Function* other = own ? functionOf(module->scope().find(name)) : nullptr)
        outline
            .report(Code::PostNameClash, nameSpanOf(*own),
                    inQuotes(name) + " is also a public function of " + inQuotes(module->name),
                    "rename one of them, or start its name with `_`")
            .notes.push_back({path, nameSpanOf(*other), "the other is defined here"});
  }
}

} // namespace

void checkPostSubset(Outline& outline) {
  for (const Site& site : outline.sites) {
    const Node node = site.node;
    if (const auto found = std::ranges::find(kExclusions, node.kind(), &Exclusion::kind);
        found != std::end(kExclusions)) {
      const Span whole = node.span();
      exclude(outline, found->code,
              {whole.line, whole.column, whole.line, whole.column + static_cast<int>(found->spelling.size())},
              inQuotes(found->spelling), found->help);
    }
    if (node.is(Kind::FunctionDef, Kind::AsyncFunctionDef))
      checkPostSignature(outline, *outline.module.openedBy(node)->function);
    if (node.is(Kind::ClassDef)) checkPostClass(outline, node);
    if (node.is(Kind::Call)) checkPostCall(outline, node);
    if (node.is(Kind::ExceptHandler) && site.parent.is(Kind::TryStar))
      exclude(outline, Code::PostExceptStar, node.span(), "`except*`", "use a plain `except`");
    if (node.is(Kind::ImportFrom) && node.value("level").isTrue())
      exclude(outline, Code::PostRelativeImport, node.span(), "relative imports",
              "write the module's whole name");
  }
  checkPostModules(outline);
}

} // namespace hasten::check::contracts
