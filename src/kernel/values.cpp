// The host's values, as the program's set-up. Those that may change are read from the device's data, so a
// kernel's code stays the same from one call to the next.
#include "kernel/gatherer.h"
#include "support/refusal.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace hasten::kernel {
namespace {

/// A list of lists that holds itself has no type.
constexpr int kDeepestValue = 64;

Form formOfDtype(const std::string& name) {
  const Form form{name == "float64" ? "float" : name};
  if (!form.isScalar()) throw Refusal("a kernel has no " + name);
  return form;
}

std::string literalOf(const Object& value, const Form& form) {
  const std::string stream = encoded(*form.tag(), value);
  if (form.head == "str") return quoted(value.text());
  if (form.head == "bool") return value.isTrue() ? "True" : "False";
  if (form.isInteger()) {
    const std::string digits =
        Object::take(PyObject_Str(Object::take(PyNumber_Long(value.get())).get())).text();
    return form.head == "int32" ? digits : builtin(form.head) + "(" + digits + ")";
  }
  double number = 0;
  std::memcpy(&number, stream.data(), sizeof number);
  if (std::isnan(number)) return std::string(kMathPrefix) + "nan";
  if (std::isinf(number)) return number < 0 ? "-1e999" : "1e999";
  return Object::take(PyObject_Repr(Object::take(PyFloat_FromDouble(number)).get())).text();
}

Form substituted(const Form& form, const std::map<std::string, Form>& bindings) {
  if (form.head == "var" && bindings.contains(form.parts[0].head)) return bindings.at(form.parts[0].head);
  Form result{form.head};
  for (const Form& part : form.parts) result.parts.push_back(substituted(part, bindings));
  return result;
}

Form partOf(const Form& declared, const std::string& head, size_t index) {
  return declared.head == head && index < declared.parts.size() ? declared.parts[index] : Form();
}

bool isSome(const Object& value) {
  return vocabularyName(typeOf(value)) == "Option" && value["is_some"].call().isTrue();
}

struct Nesting {
  static inline thread_local int depth = 0;
  Nesting() {
    if (depth == kDeepestValue) throw Refusal("the value is nested too deeply, or holds itself");
    ++depth;
  }
  Nesting(const Nesting&) = delete;
  ~Nesting() { --depth; }
};

} // namespace

Form Gatherer::formOfElements(const std::vector<Object>& items, const Form& declared) {
  if (declared.tag()) return declared;
  Form common;
  PyTypeObject* seen = nullptr;
  for (const Object& item : items) {
    if (common.isScalar() && Py_TYPE(item.get()) == seen) continue;
    const Form form = formOfValue(item, declared);
    const auto always = [](const std::string&, const std::string&) { return true; };
    if (!fits(form, common, always))
      throw Refusal("a container holds both " + common.spelled() + " and " + form.spelled());
    common = completed(common, form);
    seen = Py_TYPE(item.get());
  }
  return items.empty() ? declared : common;
}

// What is declared wins, so that a Python int can be an int64. Encoding then checks it.
Form Gatherer::formOfValue(const Object& value, const Form& declared) {
  if (declared.tag()) return declared;
  const Nesting nested;
  PyObject* raw = value.get();
  if (raw == Py_None) return {"None"};
  if (PyBool_Check(raw) || PyLong_Check(raw)) return {PyBool_Check(raw) ? "bool" : "int32"};
  if (PyFloat_Check(raw) || PyUnicode_Check(raw)) return {PyFloat_Check(raw) ? "float" : "str"};
  if (PyRange_Check(raw)) return {"range"};
  if (PyList_Check(raw) || PyAnySet_Check(raw)) {
    const std::string head = PyList_Check(raw) ? "list" : "set";
    return {head, {formOfElements(value.items(), partOf(declared, head, 0))}};
  }
  if (PyDict_Check(raw))
    return {"dict",
            {formOfElements(value.items(), partOf(declared, "dict", 0)),
             formOfElements(value["values"].call().items(), partOf(declared, "dict", 1))}};
  if (PyTuple_Check(raw)) {
    Form form{"tuple"};
    for (const Object& item : value.items())
      form.parts.push_back(formOfValue(item, partOf(declared, "tuple", form.parts.size())));
    return form;
  }
  const Object cls = typeOf(value);
  if (isCompiledClass(cls))
    return declared.head == "instance" ? declared : Form{"instance", {{classNamed(cls)}}};
  const std::string name = vocabularyName(cls);
  if (name == "Option") {
    const Form inner = partOf(declared, "Option", 0);
    return {"Option", {isSome(value) ? formOfValue(value["unwrap"].call(), inner) : inner}};
  }
  if (name == "ndarray")
    return completed(
        declared.head == "ndarray" ? declared : Form(),
        {"ndarray", {formOfDtype(value["dtype"]["name"].text()), {std::to_string(value["ndim"].toInt())}}});
  if (!name.empty() && attributeOf(value, "dtype")) return formOfDtype(value["dtype"]["name"].text());
  const bool isOwnClass = PyType_HasFeature(Py_TYPE(raw), Py_TPFLAGS_HEAPTYPE) && !PyCallable_Check(raw);
  throw Refusal("a kernel cannot use a value of type `" + typeNameOf(value) + "`" +
                (isOwnClass ? "; its class needs `@compile`" : ""));
}

std::string Gatherer::variable(const std::string& source) {
  std::string name = "hasten_value_" + std::to_string(variableCount_++);
  values_ += name + " = " + source + "\n";
  return name;
}

std::string Gatherer::fromData(const Object& value, const Form& form) {
  result_.data += encoded(*form.tag(), value);
  const std::string read = builtin("read") + "(" + quoted(form.text()) + ")";
  return variable(form.isScalar() ? read : sharedFunction("", "return " + read) + "()");
}

std::string Gatherer::sharedFunction(const std::string& parameters, const std::string& body) {
  const auto [known, isNew] =
      sharedFunctions_.try_emplace(body, "hasten_shared_" + std::to_string(sharedFunctions_.size()));
  if (isNew)
    functions_.push_back(
        {statementAt("def " + known->second + "(" + parameters + "): " + body, {1, 0, 1, 0}), "", true});
  return known->second;
}

/// False if one of the lists inside the value is known already or is there twice, or if it has an array.
bool Gatherer::noteInnerLists(const Object& value, const std::string& source,
                              std::map<PyObject*, std::string>& found) {
  const bool isTuple = PyTuple_Check(value.get());
  if (!isTuple && !PyList_Check(value.get())) return !PySequence_Check(value.get()) || value.isString();
  if (!isTuple && (sources_.contains(value.get()) || !found.emplace(value.get(), source).second))
    return false;
  const std::vector<Object> items = value.items();
  for (const auto [index, item] : llvm::enumerate(items)) {
    // A list is homogeneous.
    if (!isTuple && !PySequence_Check(item.get())) break;
    if (!noteInnerLists(item, source + "[" + std::to_string(index) + "]", found)) return false;
  }
  return true;
}

std::string Gatherer::embedList(const Object& list, const Form& form) {
  std::map<PyObject*, std::string> inner;
  std::string name;
  if (form.tag() && (list.items().empty() || noteInnerLists(list, "", inner))) {
    name = fromData(list, form);
    for (const auto& [object, path] : inner) {
      sources_[object] = name + path;
      kept_.push_back(Object::borrow(object));
    }
  } else {
    std::string items;
    for (const Object& item : list.items()) items += embed(item, form.parts[0], true) + ", ";
    name = variable("[" + items + "]");
  }
  if (form.tag()) lists_.push_back({list, Object::none(), name, form});
  return name;
}

// The declaration gives those of the class that it names, and each class those of its bases.
void Gatherer::bindTypeParameters(LiveObject& object, const Form& form) {
  const auto bind = [&](const Object& cls, const Form& applied) {
    const Object parameters = attributeOf(cls, "__parameters__");
    const std::map<std::string, Form> outer = object.bindings;
    if (parameters && applied.head == "instance")
      for (const auto [parameter, argument] : llvm::zip(parameters.items(), llvm::drop_begin(applied.parts)))
        if (const Form given = substituted(argument, outer); !given.isOpen())
          object.bindings[parameter["__name__"].text()] = given;
  };
  if (const Object alias = attributeOf(object.value, "__orig_class__"))
    bind(object.cls->cls, formOfAnnotation(alias, {}));
  for (const Object& cls : object.cls->cls["__mro__"].items()) {
    if (sources_.contains(cls.get()) && sources_.at(cls.get()) == form.parts[0].head) bind(cls, form);
    const Object bases = entryOf(cls["__dict__"], "__orig_bases__");
    for (const Object& base : bases ? bases.items() : std::vector<Object>())
      if (const Object origin = attributeOf(base, "__origin__"); origin && isCompiledClass(origin))
        bind(origin, formOfAnnotation(base, {}));
  }
}

std::string Gatherer::embedInstance(const Object& value, const Form& form) {
  const Object cls = typeOf(value);
  const std::string className = classNamed(cls);
  LiveObject object{value, &*llvm::find_if(classes_, [&](const LiveClass& c) { return c.name == className; }),
                    "hasten_object_" + std::to_string(objects_.size())};
  bindTypeParameters(object, form);
  blanks_ += object.name + " = " + builtin("blank") + "(" + className + ")\n";
  result_.objects.push_back(value);
  return objects_.emplace_back(std::move(object)).name;
}

std::string Gatherer::embed(const Object& value, const Form& declared, bool mayChange) {
  if (const auto known = sources_.find(value.get()); known != sources_.end()) return known->second;
  const Form form = formOfValue(value, declared);
  const auto require = [&](bool isRight) {
    if (!isRight) throw Refusal("a value of type `" + typeNameOf(value) + "` is not " + form.spelled());
  };
  if (form.head == "None") return require(value.get() == Py_None), "None";
  if (form.isScalar() || form.head == "str")
    return mayChange ? fromData(value, form) : literalOf(value, form);
  if (form.head == "Option")
    return isSome(value)
               ? builtin("Some") + "(" + embed(value["unwrap"].call(), form.parts[0], mayChange) + ")"
               : builtin("none");
  std::string items;
  if (form.head == "range") {
    for (const char* part : {"start", "stop", "step"})
      items += embed(value[part], {"int32"}, mayChange) + ", ";
    return "range(" + items + ")";
  }
  if (form.head == "tuple") {
    require(PyTuple_Check(value.get()) && value.items().size() == form.parts.size());
    for (const auto [item, part] : llvm::zip(value.items(), form.parts))
      items += embed(item, part, mayChange) + ", ";
    return "(" + items + ")";
  }

  std::string name;
  if (form.head == "instance") {
    name = embedInstance(value, form);
  } else if (form.head == "list") {
    require(PyList_Check(value.get()));
    name = embedList(value, form);
  } else if (form.head == "ndarray") {
    require(vocabularyName(typeOf(value)) == "ndarray");
    name = fromData(value, form);
    if (value["flags"]["writeable"].isTrue()) lists_.push_back({value, Object::none(), name, form});
  } else {
    for (const Object& key : value.items()) {
      items += embed(key, form.parts[0], mayChange);
      if (form.head == "dict")
        items +=
            ": " + embed(Object::take(PyObject_GetItem(value.get(), key.get())), form.parts[1], mayChange);
      items += ", ";
    }
    name = variable(items.empty() ? form.head + "()" : "{" + items + "}");
  }
  kept_.push_back(value);
  return sources_[value.get()] = name;
}

bool Gatherer::embedField(LiveObject& object, const std::string& name) {
  const auto store = [&](const std::string& source) {
    stores_ += object.name + "." + name + " = " + source + "\n";
  };
  if (name == kNumberField) return store(object.name.substr(object.name.rfind('_') + 1)), true;
  const std::map<std::string, DeclaredField>& fields = result_.classes.at(object.cls->name).fields;
  const auto field = fields.find(name);
  if (field == fields.end()) {
    if (const Object member = attributeOf(object.cls->cls, name);
        member && markedOf(member).role != Role::HostOnly &&
        entryOf(attributeOf(object.value, "__dict__"), name))
      throw Refusal("an instance hides this method with an attribute of its own");
    return true;
  }
  const Object value = attributeOf(object.value, name);
  if (!value) return false;
  const Form declared = substituted(field->second.form, object.bindings);
  store(embed(value, declared, !field->second.isInvariant));
  if (const Form form = formOfValue(value, declared); !field->second.isInvariant && form.tag())
    object.changeable[name] = form;
  return true;
}

} // namespace hasten::kernel
