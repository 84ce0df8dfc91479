#include "kernel/gatherer.h"
#include "support/refusal.h"
#include "syntax/scopes.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <marshal.h>

namespace hasten::kernel {
namespace {

/// This version of the format does not depend on the identity of what it writes.
constexpr int kPlainMarshal = 2;

/// From 3.14 on a constant may be a slice, which that version cannot write.
Object withoutSlices(const Object& constant) {
  if (PySlice_Check(constant.get()))
    return Object::list({constant["start"], constant["stop"], constant["step"]});
  if (PyCode_Check(constant.get()))
    return constant["replace"].call({}, {{"co_consts", withoutSlices(constant["co_consts"])}});
  if (!PyTuple_Check(constant.get())) return constant;
  std::vector<Object> items = constant.items();
  for (Object& item : items) item = withoutSlices(item);
  return Object::tuple(items);
}

std::string spelledPlace(const WrittenPlace& place) { return place.file + ":" + std::to_string(place.line); }

/// Puts `context` before the message of a refusal.
template <class Work>
auto explaining(const std::string& context, Work work) {
  try {
    return work();
  } catch (const Refusal& refusal) {
    throw Refusal(context + ": " + refusal.what());
  } catch (const syntax::NestedTooDeeply&) {
    throw Refusal(context + ": the code is nested too deeply");
  }
}

} // namespace

std::string Gathered::identity() const {
  const syntax::WarningTrap trap;
  const Object code = syntax::compile(tree, "<kernel>");
  if (!code)
    throw Refusal(spelledPlace(entry) + ": the kernel's code is not valid outside the place where it stands");
  std::string text =
      Object::take(PyMarshal_WriteObjectToString(withoutSlices(code).get(), kPlainMarshal)).text() +
      lines.identity();
  for (const auto& [name, facts] : classes) {
    text += "\n" + name + char('0' + facts.isGeneric) + char('0' + facts.isConstructed);
    for (const auto& [field, declared] : facts.fields)
      text += " " + field + (declared.isInvariant ? "=" : ":") + declared.form.text();
  }
  return text;
}

Gatherer::Gatherer() {
  result_.services = {Object::none()};
  result_.exceptions = firmwareExceptions();
}

void Gatherer::settle() {
  for (bool hasGrown = true; std::exchange(hasGrown, false);) {
    const std::string entry = spelledPlace(result_.entry);
    for (; !waiting_.empty(); waiting_.pop_front(), hasGrown = true)
      functions_.push_back(
          explaining(entry, [&] { return translate(waiting_[0].first, waiting_[0].second, {}); }));
    const auto about = [&](const LiveClass& cls, const Mention& mention) {
      return (mention.place.empty() ? entry : mention.place) + ": `" + cls.name + "." + mention.attribute +
             "`";
    };
    // NOLINTNEXTLINE(modernize-loop-convert): taking a member adds classes and objects.
    for (size_t i = 0; i < classes_.size(); ++i)
      for (LiveClass& cls = classes_[i]; cls.mentionsSeen < mentions_.size(); hasGrown = true) {
        const Mention mention = mentions_[cls.mentionsSeen++];
        explaining(about(cls, mention), [&] { takeMember(cls, mention); });
      }
    // NOLINTNEXTLINE(modernize-loop-convert)
    for (size_t i = 0; i < objects_.size(); ++i)
      for (LiveObject& object = objects_[i]; object.mentionsSeen < object.cls->mentionsSeen;
           hasGrown = true) {
        const Mention mention = mentions_[object.mentionsSeen++];
        const std::string field = about(*object.cls, mention);
        if (!explaining(field, [&] { return embedField(object, mention.attribute); }))
          unsetFields_.emplace_back(object.cls, mention.attribute, field + " has not been set");
      }
  }
}

// Members are mentioned by name alone, so the code may mean another class's. Reading this one is then refused
// or raises. That will not do if the field would have to be written back, or if an `__init__` vouches for it.
void Gatherer::excuseUnsetFields() {
  for (const auto& [cls, field, error] : unsetFields_) {
    const bool isInitialized =
        mentioned_.contains("__init__") && markedOf(cls->cls["__init__"]).role != Role::HostOnly;
    if (assigned_.contains(field) || isInitialized) throw Refusal(error);
    result_.classes.at(cls->name).isConstructed = true;
  }
}

std::string Gatherer::argumentsSource(const Marked& entry, const Object& arguments, const Object& keywords) {
  const Object code = entry.function["__code__"];
  const std::vector<std::string> names = code["co_varnames"].texts();
  const auto sourceOf = [&](const Object& value, const std::string& name) {
    return explaining(spelledPlace(result_.entry) + ": the argument `" + name + "`", [&] {
      if (PyType_Check(value.get()) || markedOf(value).function) return sourceFor(value);
      return embed(value, declaredFormOf(entry, name), true);
    });
  };
  std::vector<std::string> sources;
  for (const Object& value : arguments.items())
    sources.push_back(sourceOf(
        value, std::cmp_less(sources.size(), code["co_argcount"].toInt()) ? names[sources.size()] : "*"));
  for (const std::string& name : keywords.texts()) {
    if (!Object::string(name)["isidentifier"].call().isTrue() ||
        Object::import("keyword")["iskeyword"].call({Object::string(name)}).isTrue())
      throw Refusal(spelledPlace(result_.entry) + ": " + quoted(name) + " cannot name an argument");
    sources.push_back(name + "=" + sourceOf(entryOf(keywords, name), name));
  }
  return llvm::join(sources, ", ");
}

Gathered Gatherer::call(const Object& function, const Object& arguments, const Object& keywords) && {
  const Marked entry = markedOf(function);
  if (entry.role != Role::Compiled) throw Refusal("only a `@kernel` or `@portable` function can be compiled");
  const Object code = entry.function["__code__"];
  result_.entry = {code["co_filename"].text(), code["co_firstlineno"].toInt()};
  const std::string place = spelledPlace(result_.entry), name = code["co_name"].text();
  nameFirmwareExceptions();

  // A method is called through its class, which `super()` in it needs.
  std::string callee;
  const std::vector<Object> given = arguments.items();
  for (const Object& cls : given.empty() ? given : typeOf(given[0])["__mro__"].items())
    for (const Object& key : cls["__dict__"].items())
      if (callee.empty() && key.isString() &&
          markedOf(entryOf(cls["__dict__"], key.text())).function.get() == entry.function.get()) {
        callee = classNamed(cls) + "." + key.text();
        entryOwner_ = cls;
        mention(key.text(), place);
      }
  if (callee.empty()) callee = functionNamed(entry);

  const Form result = explaining(place, [&] { return declaredFormOf(entry, "return"); });
  result_.hasResult = result.head != "any" && result.head != "None";
  std::string last = "hasten_result = " + callee + "(" + argumentsSource(entry, arguments, keywords) + ")\n";
  if (result.head == "any")
    last += builtin("declared") + "(hasten_result, 'None', " +
            quoted("the result of `" + name + "`, which has no annotation,") + ")\n";
  settle();
  excuseUnsetFields();
  const auto [before, after] = writebackSources(result);
  return assemble({}, before + last + after);
}

void Gatherer::nameFirmwareExceptions() {
  for (const Object& cls : std::vector(result_.exceptions))
    result_.exceptionNames[cls["__name__"].text()] = exceptionNamed(cls);
  // The runtime raises these too.
  for (PyObject* cls : {PyExc_Exception, PyExc_RecursionError, PyExc_UnboundLocalError, PyExc_StopIteration})
    exceptionNamed(Object::borrow(cls));
}

Object Gatherer::assembleClass(const LiveClass& cls) {
  const int line = result_.lines.takeLine();
  Object definition =
      statementAt("class " + cls.name + "(" + llvm::join(cls.bases, ", ") + "): pass", {line, 0, line, 0});
  std::vector<Object> body = definition["body"].items();
  for (const Definition& member : cls.methods) {
    result_.lines.place(member.statement, member.file, member.isGenerated);
    body.push_back(member.statement);
  }
  definition.set("body", Object::list(body));
  definition.set("end_lineno", Object::integer(result_.lines.lastLine()));
  return definition;
}

Gathered Gatherer::assemble(const std::vector<Definition>& own, const std::string& last) {
  std::vector<Object> body;
  const auto add = [&](const Definition& definition) {
    result_.lines.place(definition.statement, definition.file, definition.isGenerated);
    body.push_back(definition.statement);
  };
  const auto generate = [&](const std::string& text) {
    for (const Object& statement : parseStatements(text)) add({statement, "", true});
  };
  const auto numbering = [&](size_t first, size_t end) {
    std::string text;
    for (size_t id = first; id < end; ++id)
      text += builtin("number_exception") + "(" + std::to_string(id) + ", " + exceptionNames_[id] + ")\n";
    return text;
  };
  for (const LiveClass& cls : classes_) body.push_back(assembleClass(cls));
  for (const Definition& function : functions_) add(function);
  generate(numbering(0, exceptionNames_.size()) + blanks_ + values_ + stores_);
  for (const Definition& definition : own) {
    add(definition);
    if (const Node node = nodeOf(definition.statement);
        node.is(Kind::ClassDef) && ownExceptions_.contains(node.name("name"))) {
      result_.exceptions.push_back(ownExceptions_.at(node.name("name")));
      exceptionNames_.push_back(node.name("name"));
      generate(numbering(exceptionNames_.size() - 1, exceptionNames_.size()));
    }
  }
  generate(last);
  for (ClassFacts& facts : llvm::make_second_range(result_.classes))
    facts.isConstructed |= mentioned_.contains("__class__");
  result_.tree = Object::import("_ast")["Module"].call({Object::list(body), Object::list({})});
  return std::move(result_);
}

Gathered gatherCall(const Object& function, const Object& arguments, const Object& keywords) {
  return Gatherer().call(function, arguments, keywords);
}

Gathered gatherFile(const std::string& path) { return Gatherer().file(path); }

} // namespace hasten::kernel
