#include "kernel/forms.h"

#include "lower/form_text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace hasten::kernel {
namespace {

/// A tag counts a tuple's fields in one byte.
constexpr size_t kMostFieldsInTag = 255;

std::vector<Form> formsOf(const std::vector<Sketch>& sketches) {
  std::vector<Form> forms;
  for (const Sketch& sketch : sketches) forms.push_back(formOf(sketch));
  return forms;
}

Form formOfRecord(const Sketch& sketch) {
  Form form = Form::parse(sketch.name);
  if (form.head == "fixed int") return form.parts.front();
  if (form.head == "option") return {"Option", formsOf(sketch.parts)};
  if (form.head != "kernel array") return {form.head};
  if (form.parts.front().head == "float64") form.parts.front().head = "float";
  return {"ndarray", form.parts};
}

} // namespace

Form Form::parse(std::string_view text) {
  Form form{std::string(headOfForm(text))};
  for (const std::string& part : argumentsOfForm(text)) form.parts.push_back(parse(part));
  return form;
}

std::string Form::text() const {
  std::vector<std::string> texts;
  for (const Form& part : parts) texts.push_back(part.text());
  return parts.empty() ? head : composeForm(head, texts);
}

std::string Form::spelled() const {
  std::vector<std::string> texts;
  for (const Form& part : parts) texts.push_back(part.spelled());
  if (head == "instance" || (head == "var" && parts.size() == 1)) return texts.front();
  if (head == "var") return llvm::join(llvm::drop_begin(texts), " or ");
  if (head == "either") return llvm::join(texts, " or ");
  if (head == "any") return "...";
  return parts.empty() ? head : head + "[" + llvm::join(texts, ", ") + "]";
}

bool Form::isInteger() const {
  return head == "int32" || head == "int64" || head == "uint32" || head == "uint64";
}

std::optional<std::string> Form::tag() const {
  static const std::map<std::string, std::string> kLetters = {
      {"int32", "i"}, {"int64", "I"}, {"uint32", "u"}, {"uint64", "U"},  {"float", "f"},
      {"bool", "b"},  {"str", "s"},   {"None", "n"},   {"receiver", "O"}};
  if (const auto letter = kLetters.find(head); letter != kLetters.end()) return letter->second;
  if (head == "ndarray") {
    unsigned rank = 0;
    if (!parts[0].isScalar() || llvm::StringRef(parts[1].head).getAsInteger(10, rank)) return std::nullopt;
    return std::string{'a', static_cast<char>(rank)} + *parts[0].tag();
  }
  if (head != "list" && (head != "tuple" || parts.size() > kMostFieldsInTag)) return std::nullopt;
  std::string whole = head == "list" ? "l" : std::string{'t', static_cast<char>(parts.size())};
  for (const Form& part : parts) {
    const std::optional<std::string> inner = part.tag();
    if (!inner) return std::nullopt;
    whole += *inner;
  }
  return whole;
}

Form formOf(const Sketch& sketch) {
  if (sketch.name == "int") return {"int32"};
  if (sketch.name == "none") return {"None"};
  if (sketch.name == "struct") return {"instance", {{sketch.text}}};
  if (sketch.name == "known" || sketch.name == "closure") return {"a function or class"};
  if (sketch.name == "object") return {"an exception, or a mix of types"};
  if (sketch.name == "union") return sketch.parts.empty() ? Form() : Form{"either", formsOf(sketch.parts)};
  if (sketch.name == "list" || sketch.name == "tuple") return {sketch.name, formsOf(sketch.parts)};
  return formOfRecord(sketch);
}

bool fits(const Form& given, const Form& wanted, const Derives& derives) {
  if (given.head == "either")
    return llvm::all_of(given.parts, [&](const Form& member) { return fits(member, wanted, derives); });
  if (given.head == "any" || wanted.head == "any") return true;
  if (wanted.head == "var")
    return wanted.parts.size() == 1 || llvm::any_of(llvm::drop_begin(wanted.parts), [&](const Form& choice) {
             return fits(given, choice, derives);
           });
  if (given.head != wanted.head) return false;
  if (given.head == "instance") return derives(given.parts[0].head, wanted.parts[0].head);
  // A sketch does not show what these hold.
  if (given.head == "dict" || given.head == "set") return true;
  return std::ranges::equal(given.parts, wanted.parts,
                            [&](const Form& a, const Form& b) { return fits(a, b, derives); });
}

Form completed(const Form& declared, const Form& given) {
  if (declared.isOpen()) return given;
  if (declared.head != given.head || declared.parts.size() != given.parts.size()) return declared;
  Form form{declared.head};
  for (const auto [a, b] : llvm::zip(declared.parts, given.parts)) form.parts.push_back(completed(a, b));
  return form;
}

} // namespace hasten::kernel
