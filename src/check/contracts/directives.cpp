// Misspelt directives, their arguments, and decorators that hide what a function is.
#include "check/contracts/outline.h"
#include "syntax/vocabulary.h"

namespace hasten::check::contracts {
namespace {

struct DirectiveRule {
  std::string_view name;
  std::string_view options = {};
  /// That of each option.
  std::string_view type = {};
};

/// As in python/hasten/vocabulary/directives.py.
constexpr DirectiveRule kDirectiveRules[] = {
    {"pure"},
    {"native", "require", "bool"},
    {"native.export", "name", "str"},
    {"jit", "threshold max_specializations", "int"},
    {"specialize"},
    {"parallel", "require", "bool"},
    {"inline"},
    {"noinline"},
    {"fastmath"},
    {"dynamic"},
    {"jax"},
    {"reflective"},
    {"opt", "level", "int"},
};

void suggestName(Diagnostic& diagnostic, const std::string& written,
                 const std::vector<std::string>& candidates, Span span) {
  const std::string meant(closestName(written, candidates));
  if (meant.empty()) return;
  diagnostic.help = "did you mean " + inQuotes(meant) + "?";
  diagnostic.fix = Fix{"Change to " + inQuotes(meant), {{span, meant}}};
}

void checkLevel(Outline& outline, Node decorator) {
  const Nodes arguments = decorator.is(Kind::Call) ? decorator.list("args") : Nodes();
  const Node level = arguments.empty() ? keywordOf(decorator, "level") : arguments[0];
  if (!decorator.is(Kind::Call) || arguments.size() + decorator.list("keywords").size() != 1) {
    outline.report(Code::BadDirective, decorator.span(), "`opt` takes one level, from 0 to 3",
                   "write `opt(3)`");
    return;
  }
  const bool isNegative = level.is(Kind::UnaryOp) && level["op"].is(Kind::USub) &&
                          level["operand"].is(Kind::Constant) && level["operand"].value("value").isTrue();
  if (!level.is(Kind::Constant) && !isNegative) return;
  if (isNegative ||
      !isAmong(syntax::Object::take(PyObject_Repr(level.value("value").get())).text(), "0 1 2 3"))
    outline.report(Code::BadDirective, level.span(), "the level of `opt` must be 0, 1, 2 or 3");
}

void checkOptions(Outline& outline, Node call, const DirectiveRule& rule) {
  const std::vector<std::string> options = wordsOf(rule.options);
  std::string accepted;
  for (const std::string& option : options)
    accepted += (accepted.empty() ? "it takes " : " and ") + inQuotes(option + "=");
  if (options.empty()) accepted = "it takes no arguments";
  const Nodes arguments = call.list("args");
  if (!arguments.empty() && rule.name != "opt" && !syntax::hasStarred(arguments))
    outline.report(Code::BadDirective, arguments[0].span(),
                   inQuotes(rule.name) + " takes no positional argument", accepted);
  for (const Node keyword : call.list("keywords")) {
    const std::string name = keyword.name("arg");
    const Node value = keyword["value"];
    if (name.empty()) continue;
    if (!isAmong(name, rule.options)) {
      const Span whole = keyword.span();
      const Span span{whole.line, whole.column, whole.line, whole.column + static_cast<int>(name.size())};
      suggestName(outline.report(Code::BadDirective, span,
                                 inQuotes(rule.name) + " has no option " + inQuotes(name), accepted),
                  name, options, span);
    } else if (value.is(Kind::Constant) && rule.name != "opt") {
      const std::string_view type = Py_TYPE(value.value("value").get())->tp_name;
      if (type != rule.type && type != "NoneType" && !(type == "bool" && rule.type == "int"))
        outline.report(Code::BadDirective, value.span(),
                       inQuotes(name) + " of " + inQuotes(rule.name) + " must be " + inQuotes(rule.type) +
                           ", not " + inQuotes(type));
    }
  }
}

/// `member` is what follows "hasten.".
void checkDirective(Outline& outline, Node decorator, const std::string& member) {
  const auto rule = std::ranges::find(kDirectiveRules, member, &DirectiveRule::name);
  if (rule != std::end(kDirectiveRules)) {
    if (member == "opt") checkLevel(outline, decorator);
    if (decorator.is(Kind::Call)) checkOptions(outline, decorator, *rule);
    return;
  }
  const Node head = headOf(decorator);
  std::vector<std::string> candidates{"export", "extern"};
  if (member.find('.') == std::string::npos) {
    if (std::ranges::count(syntax::vocabularyNames(), member) != 0) return;
    candidates = {"vectorize", "guvectorize"};
    for (const DirectiveRule& known : kDirectiveRules) candidates.emplace_back(known.name);
  } else if (!member.starts_with("native.") || member == "native.extern") {
    return;
  }
  // A misspelt import is reported where it is.
  if (!head.is(Kind::Attribute)) return;
  suggestName(outline.report(Code::UnknownDirective, head.span(),
                             inQuotes(dottedText(head)) + " is not a directive",
                             "docs/vocabulary.md lists the directives"),
              head.name("attr"), candidates, attributeSpan(head));
}

void checkDecorator(Outline& outline, Node definition, Node head, const std::string& imported) {
  const Function* function =
      head.is(Kind::Name, Kind::Attribute) ? functionOf(outline.symbolOf(head)) : nullptr;
  const std::string subject =
      "nothing says what " + inQuotes(dottedText(head)) + " makes of " + inQuotes(definition.name("name"));
  if (function && hasBodies(*function->scope->module)) {
    if (function->node["returns"]) return;
    outline
        .report(Code::UnknownDecorator, head.span(), subject,
                "annotate its result, or mark " + inQuotes(definition.name("name")) + " `dynamic`")
        .notes.push_back({function->scope->module->path, nameSpanOf(*function), "it is defined here"});
    return;
  }
  const std::string package = imported.substr(0, imported.find('.'));
  if (package.empty() || package == "postpyc" || outline.workspace.import(outline.module, package)) return;
  outline.report(Code::UnknownDecorator, head.span(), subject,
                 "install stubs for " + inQuotes(package) + ", or mark " + inQuotes(definition.name("name")) +
                     " `dynamic`");
}

} // namespace

void checkDirectives(Outline& outline) {
  for (const Site& site : outline.sites) {
    if (!site.node.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef)) continue;
    std::set<std::string> inlining;
    for (const Node decorator : site.node.list("decorator_list")) {
      const std::string name = outline.nameOf(headOf(decorator));
      if (name.starts_with("hasten.")) {
        checkDirective(outline, decorator, name.substr(name.find('.') + 1));
      } else if (!site.inBoundary) {
        checkDecorator(outline, site.node, headOf(decorator), name);
      }
      if (isAmong(name, "hasten.inline hasten.noinline") && inlining.insert(name).second &&
          inlining.size() == 2)
        outline.report(Code::BadDirective, decorator.span(), "`inline` and `noinline` contradict each other",
                       "remove one of them");
    }
  }
}

} // namespace hasten::check::contracts
