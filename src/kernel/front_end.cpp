#include "kernel/front_end.h"

#include "kernel/gatherer.h"
#include "support/fault.h"
#include "support/refusal.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace hasten::kernel {
namespace {

/// How many bytes after the high word of the register `now` its low word is. Other devices have functions.
const std::map<std::string, std::string> kPinnedOffsets = {{"rv32g", "8"}, {"rv32ima", "4"}};

/// The forms of a call's arguments: those declared, and then those of any that a `*` has collected.
Form formOfArguments(const Form& declared, const Form& given) {
  Form all = declared;
  all.parts.resize(given.parts.size());
  return completed(all, given);
}

std::string tagOrRefuse(const Form& form) {
  if (std::optional<std::string> tag = form.tag()) return *tag;
  throw Refusal(form.spelled() + " cannot pass between a kernel and the host");
}

std::string tagOfCall(const Form& arguments, const Form& result) {
  std::string tag;
  for (const Form& argument : arguments.parts) tag += tagOrRefuse(argument);
  return tag + ":" + tagOrRefuse(result);
}

/// As ir::Extern::firmwareSignature.
std::string firmwareSignatureOf(const Form& arguments, const Form& result) {
  const bool hasRoom = result.head == "tuple" || result.head == "str";
  if (!hasRoom && !result.isScalar() && result.head != "None")
    throw Refusal("an `@extern` cannot return " + result.spelled());
  std::string signature = hasRoom ? "r" : "";
  for (const Form& argument : arguments.parts) {
    if (argument.head != "range" && (!argument.tag() || argument.head == "None"))
      throw Refusal("an `@extern` cannot take " + argument.spelled());
    signature += argument.isScalar() ? *argument.tag() : argument.head == "str" ? "pp" : "p";
  }
  return signature + ":" + (hasRoom ? "n" : *result.tag());
}

std::string dtypeOfSum(const Form& element) {
  return element.head == "float" ? "float64" : element.isInteger() ? element.head : "int32";
}

std::string withoutPrefixes(std::string text) {
  for (const auto& [prefix, shown] : {std::pair{kBuiltinPrefix, ""}, std::pair{kMathPrefix, "math."}})
    for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;)
      text.replace(at, std::strlen(prefix), shown);
  return text;
}

} // namespace

std::string KernelFrontEnd::builtinNamed(const std::string& global) const {
  llvm::StringRef rest = global;
  if (rest.consume_front(kBuiltinPrefix)) return "kernel." + rest.str();
  return rest.consume_front(kMathPrefix) ? "math." + rest.str() : "";
}

void KernelFrontEnd::requireFit(const Form& given, const Form& wanted, const std::string& what) const {
  const auto derives = [&](const std::string& cls, const std::string& base) {
    return gathered_.classes.at(cls).ancestors.contains(base);
  };
  // The prelude widens it.
  const Form allowed = wanted.head == "int64" ? Form{"var", {{}, {"int32"}, wanted}} : wanted;
  // An exception is an object, of which the compiler knows no class.
  const auto cls =
      wanted.head == "instance" ? gathered_.classes.find(wanted.parts[0].head) : gathered_.classes.end();
  if (cls != gathered_.classes.end() && cls->second.isException) return;
  if (!fits(given, allowed, derives))
    throw Refusal(what + " has to be " + wanted.spelled() + ", and is " + given.spelled());
}

std::string KernelFrontEnd::whyMissing(const std::string& cls, const std::string& name) const {
  const ClassFacts& facts = gathered_.classes.at(cls);
  if (name == kNumberField)
    return "an RPC needs an object of the host's, and this `" + cls + "` was made by the kernel";
  if (facts.fields.contains(name)) return "`" + cls + "." + name + "` is never set";
  return "`" + cls + "` has no attribute `" + name + "`" +
         (facts.isLive ? " in a kernel; a field has to be declared `Kernel[...]` or `KernelInvariant[...]`"
                       : "");
}

Form KernelFrontEnd::formOfField(const Sketch& owner, const std::string& name, bool isInitializing) const {
  Form form;
  for (const Sketch& cls : owner.name == "union" ? owner.parts : std::vector{owner}) {
    const ClassFacts& facts = gathered_.classes.at(cls.text);
    const auto field = facts.fields.find(name);
    if (field == facts.fields.end()) {
      if (facts.isLive && name != kNumberField && !facts.settable.contains(name))
        throw Refusal(whyMissing(cls.text, name));
      continue;
    }
    if (field->second.isInvariant && !isInitializing)
      throw Refusal("`" + cls.text + "." + name + "` is a KernelInvariant, so a kernel cannot assign it");
    form = field->second.form;
  }
  return form;
}

std::string KernelFrontEnd::answer(const std::string& question, std::span<const Sketch> subjects) const {
  const auto text = [&](size_t index) { return subjects[index].text; };
  const auto form = [&](size_t index) { return Form::parse(text(index)); };
  if (question == "fit") return requireFit(formOf(subjects[0]), form(1), text(2)), "";
  if (question == "type") return formOf(subjects[0]).spelled();
  if (question == "element dtype") return dtypeOfSum(formOf(subjects[0].parts.at(0)));
  if (question == "sign") return std::string(ir::symbolOf(ir::operatorNamed(text(0)).value()));
  if (question == "field") return formOfField(subjects[0], text(1), text(2) == "initial").text();
  if (question == "field name") return "the field `" + text(0) + "`";
  if (question == "forms") return formOfArguments(form(0), formOf(subjects[1])).text();
  if (question == "tag") return tagOrRefuse(form(0));
  if (question == "call tag") return tagOfCall(form(0), form(1));
  if (question == "signature") return firmwareSignatureOf(form(0), form(1));
  if (question == "lays out") return llvm::all_of(form(0).parts, std::mem_fn(&Form::isScalar)) ? "" : "yes";
  if (question == "exception") return gathered_.exceptionNames.at(text(0));
  if (question == "pinned") return kPinnedOffsets.contains(device_) ? kPinnedOffsets.at(device_) : "";
  if (question == "missing") return whyMissing(text(0), text(1));
  if (question == "undefined")
    return "name '" + llvm::StringRef(text(0)).rsplit('.').second.str() + "' is not defined in a kernel";
  if (question == "mixed")
    return "one variable, field or list cannot hold both " + formOf(subjects[0]).spelled() +
           " and the other type that it is given";
  if (question == "escaped")
    return "a `" + text(0) +
           "` is used in a way that needs CPython, such as being printed or put in an exception";
  HASTEN_ASSERT(question == "unsupported", "the kernel's front end cannot answer " + question);
  return withoutPrefixes(text(0)) + " is not in the kernel language, or not for these types";
}

} // namespace hasten::kernel
