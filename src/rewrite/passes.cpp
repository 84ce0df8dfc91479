// Each rewrite replaces only the text around the operands that it keeps, so nested ones do not overlap, and
// every line keeps its comment. One that would delete a comment is not made.
#include "rewrite/passes.h"

#include "rewrite/rebinding.h"
#include "support/module_files.h"

namespace hasten::rewrite {
namespace {

class Passes {
public:
  Passes(const Module& module, const Modules& modules, const Rebindings& rebindings,
         const std::vector<std::string>& searchPath, std::vector<Rewrite>& rewrites)
      : module_(module), text_(module.text()), modules_(modules), rebindings_(rebindings),
        searchPath_(searchPath), rewrites_(rewrites) {}

  Edits run() {
    for (Node node : module_.nodes()) {
      if (node.is(Kind::Call)) rewriteGetattr(node);
      if (node.is(Kind::Expr)) rewriteAttributeStatement(node);
      if (node.is(Kind::Assign) && node.list("targets").size() == 1) {
        rewriteImport(node);
        rewriteNamespaceWrite(node);
      }
    }
    for (const auto& [scope, statement] : module_.scopes().imports) removeIfSpent(*scope, statement);
    return std::move(edits_);
  }

private:
  struct Operand {
    Node node;
    /// What follows it.
    std::string suffix;
    bool needsParentheses;
  };

  Nodes argumentsOf(Node call, std::string_view callee, size_t count) const {
    Nodes arguments = plainArguments(call, count);
    if (arguments.empty() || rebindings_.sureMeaningOf(module_, call["func"]) != callee) return {};
    return arguments;
  }

  /// True if writing the word in the source at `place` means that very name.
  bool isSpellable(const std::string& word, Node place) const {
    using syntax::Object;
    // Other identifiers are normalized when they are parsed.
    const bool isAscii = std::ranges::all_of(word, [](unsigned char c) { return c < 0x80; });
    return isAscii && PyUnicode_IsIdentifier(Object::string(word).get()) && word != "__debug__" &&
           !Object::import("keyword")["iskeyword"].call({Object::string(word)}).isTrue() &&
           module_.scopeOf(place).mangle(word) == word;
  }

  std::string literalName(Node constant) const {
    return constant.isString() && isSpellable(constant.name("value"), constant) ? constant.name("value") : "";
  }

  static bool isMultiline(Node node) { return node.span().line != node.span().endLine; }

  Operand asOwner(Node node, std::string suffix) const {
    // The rewritten `getattr` is an attribute, so it needs no more than the call did.
    const bool isPrimary = node.is(Kind::Name, Kind::Attribute, Kind::Call, Kind::Subscript);
    return {node, std::move(suffix), !isPrimary || isMultiline(node)};
  }

  /// Replaces all of `site` but the operands.
  bool replace(const char* pass, Node site, std::string prefix, const std::vector<Operand>& operands) {
    const Range whole = text_.rangeOf(site);
    Edits edits;
    std::string after;
    size_t from = whole.begin;
    for (const Operand& operand : operands) {
      const Range kept = text_.rangeOf(operand.node);
      edits.push_back({{from, kept.begin}, prefix + (operand.needsParentheses ? "(" : "")});
      after += edits.back().replacement + text_.of(kept);
      prefix = (operand.needsParentheses ? ")" : "") + operand.suffix;
      from = kept.end;
    }
    after += prefix;
    // As in `getattr(a, "b")if c else d`.
    if (std::isalpha(static_cast<unsigned char>(text_.utf8()[whole.end]))) prefix += ' ';
    edits.push_back({{from, whole.end}, prefix});
    for (const Edit& edit : edits)
      if (text_.of(edit.range).find('#') != std::string::npos) return false;
    edits_.insert(edits_.end(), edits.begin(), edits.end());
    rewrites_.push_back({&module_, site.span(), pass, text_.of(whole), after});
    return true;
  }

  /// The text of `f"{x=}"` and of a postponed annotation is part of what they mean.
  bool isQuoted(Node node) const {
    for (Node parent = module_.parentOf(node); !parent.is(Kind::Module);
         node = parent, parent = module_.parentOf(node)) {
      if (parent.is(Kind::JoinedStr, Kind::TemplateStr)) return true;
      for (const char* field : {"annotation", "returns"})
        if (PyObject_HasAttrString(parent.object().get(), field) && parent[field] == node) return true;
    }
    return false;
  }

  void rewriteGetattr(Node call) {
    const Nodes arguments = argumentsOf(call, "builtins.getattr", 2);
    if (arguments.empty() || literalName(arguments[1]).empty() || isQuoted(call)) return;
    replace("literal-attributes", call, "", {asOwner(arguments[0], "." + literalName(arguments[1]))});
  }

  /// True if an earlier statement of a block around `place` binds the name.
  bool isBoundBefore(const std::string& name, Node place) const {
    const Node function = module_.scopeOf(place).node;
    for (Node node = place; node != function; node = module_.parentOf(node)) {
      const Node parent = module_.parentOf(node);
      for (const char* field : {"body", "orelse", "finalbody"}) {
        if (parent.is(Kind::IfExp, Kind::Lambda) || !PyObject_HasAttrString(parent.object().get(), field))
          continue;
        const Nodes block = parent.list(field);
        const auto end = std::ranges::find(block, node);
        if (end == block.end()) continue;
        if (parent.is(Kind::For) && block == parent.list("body") && isNamed(parent["target"], name))
          return true;
        if (std::any_of(block.begin(), end, [&](Node earlier) { return binds(earlier, name); })) return true;
      }
    }
    return isDefinition(function) && std::ranges::any_of(syntax::parametersOf(function), [&](Node parameter) {
             return parameter.name("arg") == name;
           });
  }

  static bool isNamed(Node node, const std::string& name) {
    return node.is(Kind::Name) && node.name("id") == name;
  }

  static bool binds(Node statement, const std::string& name) {
    if (isDefinition(statement) || statement.is(Kind::ClassDef)) return statement.name("name") == name;
    if (statement.is(Kind::Import, Kind::ImportFrom))
      return std::ranges::any_of(statement.list("names"),
                                 [&](Node alias) { return syntax::nameBoundBy(alias) == name; });
    return statement.is(Kind::Assign, Kind::AnnAssign) && statement["value"] &&
           std::ranges::any_of(syntax::targetsOf(statement),
                               [&](Node target) { return isNamed(target, name); });
  }

  /// True if evaluating it cannot fail, and gives the same object before and after any other code.
  bool isSettled(Node node) const {
    if (node.is(Kind::Constant)) return true;
    if (!node.is(Kind::Name)) return false;
    const Scope& scope = module_.scopeOf(node);
    const std::string name = node.name("id");
    return scope.mangle(name) == name && &module_.homeOf(scope, name) == &scope &&
           scope.kind != Scope::Kind::Class && scope.bindingsOf(name) == 1 && isBoundBefore(name, node) &&
           (scope.parent || !rebindings_.mayRebind(module_, name));
  }

  void rewriteAttributeStatement(Node statement) {
    const Node call = statement["value"];
    if (const Nodes arguments = argumentsOf(call, "builtins.delattr", 2);
        !arguments.empty() && !literalName(arguments[1]).empty())
      replace("literal-attributes", statement, "del ",
              {asOwner(arguments[0], "." + literalName(arguments[1]))});
    const Nodes arguments = argumentsOf(call, "builtins.setattr", 3);
    if (arguments.empty() || literalName(arguments[1]).empty()) return;
    // An assignment evaluates its value first, and the call its object.
    const Node value = arguments[2];
    if (!isSettled(arguments[0]) && !isSettled(value)) return;
    const bool needsParentheses =
        value.is(Kind::NamedExpr) || (isMultiline(value) && !value.is(Kind::List, Kind::Dict, Kind::Set));
    replace("literal-attributes", statement, "",
            {asOwner(arguments[0], "." + literalName(arguments[1]) + " = "), {value, "", needsParentheses}});
  }

  /// `import a.b as m` gives the attribute `b` of `a`, which the package may have bound to something else.
  bool keepsSubmodule(const std::string& package, const std::string& leaf) const {
    std::unique_ptr<Module> loaded;
    const Module* module = findModule(modules_, package);
    if (!module) {
      const ModuleLocation location = locateModule(package, searchPath_);
      if (location.file.empty()) return !location.directories.empty();
      loaded = Module::load(location.file, package, syntax::readFile(location.file).value_or(""));
      module = loaded.get();
    }
    if (!module || module->hasStarImport()) return false;
    const Scope& globals = module->scopes().module();
    return globals.bindingsOf(leaf) == 0 || (module->meaningOf(globals, leaf) == package + "." + leaf &&
                                             module->scopes().importedGlobals.contains(leaf));
  }

  void rewriteImport(Node statement) {
    const Node target = statement.list("targets")[0], call = statement["value"];
    const Nodes arguments = argumentsOf(call, "importlib.import_module", 1);
    if (arguments.empty() || !arguments[0].isString() || !target.is(Kind::Name)) return;
    const std::string name = arguments[0].name("value"), variable = text_.of(target);
    for (size_t start = 0, dot = 0; dot != std::string::npos; start = dot + 1) {
      dot = name.find('.', start);
      const std::string part = name.substr(start, dot - start);
      if (!isSpellable(part, statement) || (start > 0 && !keepsSubmodule(name.substr(0, start - 1), part)))
        return;
    }
    if (!replace("static-imports", statement, "import " + name + (name == variable ? "" : " as " + variable),
                 {}))
      return;
    const Nodes parts = nodesUnder(call["func"]);
    spent_.insert(parts.back());
  }

  void removeIfSpent(const Scope& scope, Node statement) {
    const Nodes aliases = statement.list("names");
    if (spent_.empty() || aliases.size() != 1 || !text_.standsAlone(statement)) return;
    const std::string name = syntax::nameBoundBy(aliases[0]);
    // `import importlib.util` loads a module that other code may count on.
    if (aliases[0].name("name").find('.') != std::string::npos || scope.kind == Scope::Kind::Class) return;
    const Scope& home = module_.homeOf(scope, name);
    const Nodes& uses = module_.usesOf(home, name);
    if (uses.empty() || !std::ranges::all_of(uses, [&](Node use) { return spent_.contains(use); })) return;
    if (!home.parent && rebindings_.isNamedElsewhere(module_, name)) return;
    // What follows must not become the docstring.
    const Nodes block = scope.node.list("body");
    if (module_.parentOf(statement) != scope.node || block.size() < 2 ||
        (block[0] == statement && syntax::docstringOf({block[1]})))
      return;
    const Span span = statement.span();
    const Range lines{text_.startOfLine(span.line), text_.startOfLine(span.endLine + 1)};
    if (text_.of(lines).find('#') == std::string::npos) edits_.push_back({lines, ""});
  }

  void rewriteNamespaceWrite(Node statement) {
    const Node target = statement.list("targets")[0];
    if (!target.is(Kind::Subscript) || module_.scopeOf(statement).parent) return;
    const Node call = target["value"];
    if (!call.is(Kind::Call) || !call.list("args").empty() || !call.list("keywords").empty() ||
        rebindings_.sureMeaningOf(module_, call["func"]) != "builtins.globals")
      return;
    // A `global` statement may not follow an assignment in its own scope.
    const std::string name = literalName(target["slice"]);
    if (name.empty() || module_.scopes().module().declaredGlobal.contains(name)) return;
    if (!replace("module-namespace-writes", target, name, {})) return;
    rewrites_.back().before += " = ...";
    rewrites_.back().after += " = ...";
  }

  const Module& module_;
  const Text& text_;
  const Modules& modules_;
  const Rebindings& rebindings_;
  const std::vector<std::string>& searchPath_;
  std::vector<Rewrite>& rewrites_;
  Edits edits_;
  /// The uses of imported names that have gone with their calls.
  std::set<Node> spent_;
};

} // namespace

std::vector<Rewrite> runPasses(Modules& modules, const std::vector<std::string>& searchPath) {
  std::vector<Rewrite> rewrites;
  // One rewrite can remove the string that made another doubtful.
  for (size_t count = SIZE_MAX; count != rewrites.size();) {
    count = rewrites.size();
    const Rebindings rebindings(modules);
    std::vector<Edits> edits;
    for (const auto& module : modules)
      edits.push_back(module->isRewritten ? Passes(*module, modules, rebindings, searchPath, rewrites).run()
                                          : Edits());
    for (size_t i = 0; i < modules.size(); ++i) modules[i]->apply(edits[i]);
  }
  return rewrites;
}

} // namespace hasten::rewrite
