// A function's parameters and result, and the bodies of those that call the host or the firmware.
#include "kernel/rewriter.h"
#include "support/refusal.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hasten::kernel {

Object Rewriter::declared(const Object& value, const Form& form, const std::string& what, Span span) {
  return form.head == "any" ? value : callOn("declared", value, {form.text(), what}, span);
}

Rewriter::Signature Rewriter::signatureOf(Node definition, const Object& live) {
  const Object evaluated = live ? attributeOf(live, "__annotations__") : Object();
  const auto formOf = [&](Node written, const std::string& key) {
    const Object annotation = entryOf(evaluated, key);
    return annotation ? gatherer_.formOfAnnotation(annotation, names_)
           : written  ? gatherer_.formOfAnnotation(written, names_)
                      : Form();
  };
  Signature signature{.result = formOf(definition["returns"], "return")};
  const Node arguments = definition["args"];
  for (const Node parameter : syntax::parametersOf(definition)) {
    const bool collects = parameter == arguments["vararg"] || parameter == arguments["kwarg"];
    const std::string name = parameter.name("arg");
    signature.parameters.emplace_back(name, collects ? Form() : formOf(parameter["annotation"], name));
  }
  return signature;
}

// The body of a class never runs, so a default that takes code is supplied by the function itself.
std::vector<Object> Rewriter::takeDefaults(Node definition, const Signature& signature, const Object& live) {
  const Node arguments = definition["args"];
  const size_t positional = arguments.list("posonlyargs").size() + arguments.list("args").size();
  std::vector<Object> supplying;
  const auto take = [&](Object& written, size_t place, const Object& evaluated) {
    const auto& [name, form] = signature.parameters[place];
    const Span span = nodeOf(written).span();
    const bool isData = evaluated && !PyCallable_Check(evaluated.get());
    written = isData      ? expressionAt(gatherer_.embed(evaluated, form, false), span)
              : evaluated ? globalAt(gatherer_.sourceFor(evaluated), span)
                          : expression(nodeOf(written));
    if (nodeOf(written).is(Kind::Constant)) return;
    supplying.push_back(statementAt("if " + name + " is None: " + name + " = 0", span));
    supplying.back()["body"].items()[0].set("value", std::exchange(written, expressionAt("None", span)));
  };
  std::vector<Object> defaults = arguments.value("defaults").items();
  const std::vector<Object> given =
      live && !defaults.empty() ? live["__defaults__"].items() : std::vector<Object>();
  for (size_t i = 0; i < defaults.size(); ++i)
    take(defaults[i], positional - defaults.size() + i, i < given.size() ? given[i] : Object());
  arguments.object().set("defaults", Object::list(defaults));
  defaults = arguments.value("kw_defaults").items();
  for (size_t i = 0; i < defaults.size(); ++i)
    if (nodeOf(defaults[i]))
      take(defaults[i], positional + i,
           live ? entryOf(live["__kwdefaults__"], signature.parameters[positional + i].first) : Object());
  arguments.object().set("kw_defaults", Object::list(defaults));
  return supplying;
}

std::string Rewriter::stubSource(Node definition, const Signature& signature, const Purpose& purpose,
                                 size_t service) {
  const std::string name = definition.name("name");
  const Node arguments = definition["args"];
  if (arguments["kwarg"] || !arguments.list("kwonlyargs").empty())
    throw Refusal("`" + name + "` cannot take keyword-only arguments, since a call passes them by position");
  if (purpose.role == Role::Extern && purpose.hasReceiver) throw Refusal("an `@extern` cannot be a method");
  const Form result = signature.result.head == "any" ? Form{"None"} : signature.result;
  if (purpose.role == Role::AsyncRpc && result.head != "None")
    throw Refusal("`" + name + "` is an async RPC, and so cannot return a value");
  Form forms{"tuple"};
  std::string values;
  for (const auto& [parameter, form] : signature.parameters) {
    const bool isReceiver = purpose.hasReceiver && values.empty();
    const bool collects = arguments["vararg"] && arguments["vararg"].name("arg") == parameter;
    values += (collects ? ", *" : ", ") + parameter + (isReceiver ? std::string(".") + kNumberField : "");
    if (!collects) forms.parts.push_back(isReceiver ? Form{"receiver"} : form);
  }
  const std::string rest = quoted(forms.text()) + ", " + quoted(result.text()) + values + ")";
  if (purpose.role == Role::Extern)
    return "return " + builtin("call_extern") + "(" + quoted(name) + ", " + rest;
  return "return " + builtin("call_host") + "(" + std::to_string(service) +
         (purpose.role == Role::AsyncRpc ? ", True, " : ", False, ") + rest;
}

std::vector<Object> Rewriter::checkedBody(Node definition, const Signature& signature,
                                          const Purpose& purpose) {
  const Span whole = definition.span();
  const Span start{whole.line, whole.column, whole.line, whole.column};
  const std::string name = definition.name("name");
  std::vector<Object> body = takeDefaults(definition, signature, purpose.live);
  const llvm::SaveAndRestore inside(scope_, &scopes_.openedBy(definition));
  const llvm::SaveAndRestore frame(frame_, {name, scope_->suspends ? Form() : signature.result});
  for (const auto& [parameter, form] : signature.parameters) {
    if (form.head == "any") continue;
    frame_.variables[parameter] = form;
    const Object check = statementAt(parameter + " = " + parameter, start);
    check.set("value",
              declared(check["value"], form, "the argument `" + parameter + "` of `" + name + "`", start));
    body.push_back(check);
  }
  if (purpose.role != Role::Compiled) {
    const size_t service = purpose.role == Role::Extern ? 0 : gatherer_.serviceFor(purpose.live);
    if (purpose.hasReceiver) gatherer_.mention(kNumberField, file_);
    return body.push_back(statementAt(stubSource(definition, signature, purpose, service), start)), body;
  }
  for (const Node node : definition.list("body")) body.push_back(statement(node));
  if (frame_.result.head != "any" && frame_.result.head != "None")
    body.push_back(
        statementAt(builtin("refuse") + "(" +
                        quoted("`" + name + "` can end without returning " + frame_.result.spelled()) + ")",
                    start));
  return body;
}

void Rewriter::function(Node definition, const Purpose& purpose) {
  const Object node = definition.object();
  const Span span = definition.span();
  const Span start{span.line, span.column, span.line, span.column};
  try {
    node.set("body", Object::list(checkedBody(definition, signatureOf(definition, purpose.live), purpose)));
  } catch (const Refusal& problem) {
    const Object any = statementAt("def f(*arguments, **keywords): pass", start);
    node.set("args", any["args"]);
    node.set("body", Object::list({syntax::makeNode("Expr", {refusal(problem.what(), start)}, start)}));
  }
  for (const Node parameter : syntax::parametersOf(definition))
    parameter.object().set("annotation", Object::none());
  node.set("returns", Object::none());
  if (syntax::kPythonVersion >= 312) node.set("type_params", Object::list({}));
  std::vector<Object> decorators;
  if (!purpose.decorator.empty()) decorators.push_back(expressionAt(purpose.decorator, start));
  node.set("decorator_list", Object::list(decorators));
}

} // namespace hasten::kernel
