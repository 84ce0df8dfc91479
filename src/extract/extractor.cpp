#include "extract/extractor.h"

#include "support/refusal.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::extract {
namespace {

using syntax::attributeOf;
using syntax::makeNode;

std::string reprOf(const Object& value) { return Object::take(PyObject_Repr(value.get())).text(); }

std::vector<Directive> directivesOf(const Object& function) {
  std::vector<Directive> found;
  for (const Object& each : glue()["directives_of"].call({function}).items()) {
    found.push_back({each["name"].text()});
    for (const Object& key : Object::take(PyDict_Keys(each["options"].get())).items())
      found.back().options[key.text()] = reprOf(syntax::entryOf(each["options"], key.text()));
  }
  return found;
}

WrittenPlace placeOfFunction(const Object& function) {
  const Object code = function["__code__"];
  return {code["co_filename"].text(), code["co_firstlineno"].toInt()};
}

bool isProgramsFunction(const Object& value) {
  return PyFunction_Check(value.get()) && glue()["is_programs"].call({value}).isTrue();
}

} // namespace

Object glue() { return Object::import("hasten._extracted"); }

std::string libraryName(const Object& value) { return glue()["library_name"].call({value}).text(); }

bool isLiteral(const Object& value) {
  PyObject* object = value.get();
  if (PyTuple_CheckExact(object)) return llvm::all_of(value.items(), isLiteral);
  return object == Py_None || PyBool_Check(object) || PyLong_CheckExact(object) ||
         PyFloat_CheckExact(object) || PyComplex_CheckExact(object) || PyUnicode_CheckExact(object);
}

Object dottedName(const std::string& name, Span span) {
  return makeNode("Name", {Object::string(name), Object::import("_ast")["Load"].call()}, span);
}

Object constantAt(const Object& value, Span span) { return makeNode("Constant", {value}, span); }

Object callAt(const std::string& callee, const std::vector<Object>& arguments, Span span) {
  return makeNode("Call", {dottedName(callee, span), Object::list(arguments), Object::list({})}, span);
}

void Extractor::assume(const Binding& binding) {
  if (binding.holder && assumed_.emplace(binding.holder.get(), binding.name).second)
    result_.bindings.push_back(Object::tuple({binding.holder, Object::string(binding.name), binding.value}));
}

Object Extractor::captured(const Binding& binding, Span span) {
  if (formOfCapture_.get() == Py_None || !binding.holder) return {};
  const Object form = formOfCapture_.call({binding.value});
  if (!form.isString()) return {};
  const auto [known, isNew] =
      captured_.try_emplace({binding.holder.get(), binding.name}, result_.arguments.size());
  if (isNew) {
    result_.arguments.push_back({binding.name, form.text()});
    result_.captures.push_back(Object::tuple({binding.holder, Object::string(binding.name)}));
  }
  const Object number = Object::integer(static_cast<long long>(known->second));
  return callAt(".argument", {constantAt(number, span), constantAt(form, span)}, span);
}

Object Extractor::expressionFor(const Binding& binding, Span span) {
  const Object value = glue()["as_written"].call({binding.value});
  const std::string library = isLiteral(value) ? "" : libraryName(value);
  const bool isFunction = library.empty() && isProgramsFunction(value);
  if (library.empty() && !isFunction)
    if (Object argument = captured(binding, span)) return argument;
  assume(binding);
  if (isFunction) return dottedName(functionNamed(value), span);
  if (isLiteral(value)) return constantAt(value, span);
  if (library.starts_with("builtins.")) return dottedName(library.substr(library.find('.') + 1), span);
  if (!library.empty())
    return dottedName(library.find('.') == std::string::npos ? library + "." : library, span);
  throw Refusal("`" + binding.name + "` is of type `" + Py_TYPE(value.get())->tp_name +
                "`, and only constants and the program's functions can be used from outside the function");
}

std::string Extractor::functionNamed(const Object& function) {
  std::string& name = names_[function.get()];
  if (!name.empty()) return name;
  const Object own = function["__code__"]["co_name"];
  const std::string wish = own["isidentifier"].call().isTrue() ? own.text() : "function";
  name = wish;
  for (int number = 2; attributeOf(Object::import("builtins"), name) || !namesTaken_.insert(name).second;
       ++number)
    name = wish + "_" + std::to_string(number);
  functions_.push_back(function);
  return name;
}

std::string Extractor::aliasOf(const std::string& name) {
  aliased_.insert(name);
  return name + " itself";
}

void Extractor::translate(const Object& function, const std::string& name) {
  const WrittenPlace place = placeOfFunction(function);
  Object definition;
  try {
    definition = definitionOf(function);
    closeDefinition(*this, nodeOf(definition), function);
  } catch (const Refusal& problem) {
    throw Refusal(place.file + ":" + std::to_string(place.line) + ": " + problem.what());
  }
  definition.set("name", Object::string(name));
  result_.lines.place(definition, place.file, false);
  result_.statements.push_back(definition);
}

Extracted Extractor::extract(const Object& function, const std::vector<std::string>& forms) && {
  if (!isProgramsFunction(function))
    throw Refusal("it is a `" + std::string(Py_TYPE(function.get())->tp_name) +
                  "`, not one of the program's functions");
  result_.name = functionNamed(function);
  result_.place = placeOfFunction(function);
  result_.directives = directivesOf(function);
  const std::vector<std::string> variables = function["__code__"]["co_varnames"].texts();
  const size_t named = function["__code__"]["co_argcount"].toInt();
  for (const auto [index, form] : llvm::enumerate(forms))
    result_.arguments.push_back(
        {index < named ? variables[index] : "argument" + std::to_string(index), form});
  // The list grows meanwhile. A long chain of calls would otherwise be as deep a recursion here.
  for (size_t next = 0; next < functions_.size(); ++next) // NOLINT(modernize-loop-convert)
    translate(functions_[next], names_.at(functions_[next].get()));
  for (const std::string& name : aliased_) {
    const int line = result_.lines.takeLine();
    const Object alias = syntax::statementAt("alias = " + name, {.line = line, .endLine = line});
    alias["targets"].items()[0].set("id", Object::string(name + " itself"));
    result_.statements.push_back(alias);
  }
  result_.captureCount = result_.captures.size();
  return std::move(result_);
}

const Directive* Extracted::directive(std::string_view wanted) const {
  const auto found = std::ranges::find(directives, wanted, &Directive::name);
  return found != directives.end() ? &*found : nullptr;
}

std::string Extracted::identity() const {
  std::string text = lines.identity();
  for (const Argument& argument : arguments) text += argument.name + ":" + argument.form + '\0';
  for (const Directive& each : directives) {
    text += "@" + each.name;
    for (const auto& [key, value] : each.options) text += " " + key + "=" + value;
  }
  for (const Object& statement : statements)
    text += Object::import("ast")["dump"]
                .call({statement}, {{"include_attributes", Object::boolean(true)}})
                .text();
  return text;
}

Extracted extractLive(const Object& function, const std::vector<std::string>& forms,
                      const Object& formOfCapture) {
  return Extractor(formOfCapture).extract(glue()["as_written"].call({function}), forms);
}

} // namespace hasten::extract
