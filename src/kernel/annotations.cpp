// From annotations to forms. One is a live object, or else syntax: a local's, a string's or a standalone
// file's.
#include "kernel/gatherer.h"
#include "support/refusal.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::kernel {
namespace {

/// The heads that an annotation may name, with how many arguments each takes. -1 is any number.
const std::map<std::string, int> kArities = {{"int32", 0},
                                             {"int64", 0},
                                             {"uint32", 0},
                                             {"uint64", 0},
                                             {"float", 0},
                                             {"bool", 0},
                                             {"str", 0},
                                             {"range", 0},
                                             {"Auto", 0},
                                             {"list", 1},
                                             {"set", 1},
                                             {"dict", 2},
                                             {"tuple", -1},
                                             {"Option", 1},
                                             {"virtual", 1},
                                             {"Literal", 1},
                                             {"ndarray", 2},
                                             {"Kernel", 1},
                                             {"KernelInvariant", 1},
                                             {"Generic", -1}};

Form formOfName(const std::string& name) {
  if (name == "int") return {"int32"};
  if (!kArities.contains(name)) throw Refusal("`" + name + "` is not a type of the kernel language");
  return {name};
}

Form applied(Form form, const std::vector<Form>& arguments) {
  if (form.head == "tuple" && arguments.empty()) return {};
  const auto arity = kArities.find(form.head);
  if (arity == kArities.end() || arity->second < 0) return llvm::append_range(form.parts, arguments), form;
  if (!arguments.empty() && arguments.size() != size_t(arity->second))
    throw Refusal("`" + form.head + "` takes " + std::to_string(arity->second) + " type arguments");
  if (!form.parts.empty()) return form;
  form.parts = arguments;
  form.parts.resize(arity->second);
  if (form.head == "Auto") return {};
  if (form.head == "virtual" || form.head == "Literal") return form.parts[0];
  if (form.head == "ndarray" && form.parts[1].isOpen()) form.parts[1] = {};
  return form;
}

Form formOfLiteral(const Object& value) { return {Object::take(PyObject_Str(value.get())).text()}; }

/// Null unless it is a name of the host's, or a member of one.
Object objectNamed(Node node, const Namespace& names) {
  if (node.is(Kind::Name)) return names.find(node.name("id"));
  const Object owner = node.is(Kind::Attribute) ? objectNamed(node["value"], names) : Object();
  return owner ? attributeOf(owner, node.name("attr")) : Object();
}

} // namespace

Form Gatherer::formOfHead(const Object& head, const Namespace& names) {
  if (head.get() == Py_None || head.get() == typeOf(Object::none()).get()) return {"None"};
  if (PyLong_Check(head.get())) return formOfLiteral(head);
  const Object typing = Object::import("typing");
  if (head.get() == typing["Any"].get() || isHostException(head)) return {};
  if (PyObject_IsInstance(head.get(), typing["TypeVar"].get()) == 1) {
    Form form{"var", {{head["__name__"].text()}}};
    for (const Object& choice : head["__constraints__"].items())
      form.parts.push_back(formOfAnnotation(choice, names));
    return form;
  }
  for (const std::string& name : {vocabularyName(head), nameWithin("builtins", head)})
    if (!name.empty()) return formOfName(name);
  if (!PyType_Check(head.get()))
    throw Refusal("`" + Object::take(PyObject_Repr(head.get())).text() +
                  "` is not a type of the kernel language");
  return {"instance", {{classNamed(head)}}};
}

Form Gatherer::formOfAnnotation(const Object& annotation, const Namespace& names) {
  if (const Object text = annotation.isString() ? annotation : attributeOf(annotation, "__forward_arg__")) {
    const Object tree = syntax::parse(text.text(), "<annotation>");
    const Nodes body = tree ? nodeOf(tree).list("body") : Nodes();
    if (body.size() != 1 || !body[0].is(Kind::Expr)) throw Refusal(quoted(text.text()) + " is not a type");
    return formOfAnnotation(body[0]["value"], names);
  }
  const Object origin = attributeOf(annotation, "__origin__");
  if (!origin) return applied(formOfHead(annotation, names), {});
  std::vector<Form> arguments;
  for (const Object& argument : annotation["__args__"].items())
    arguments.push_back(formOfAnnotation(argument, names));
  return applied(formOfHead(origin, names), arguments);
}

Form Gatherer::formOfAnnotation(Node annotation, const Namespace& names) {
  if (annotation.is(Kind::Constant)) return formOfAnnotation(annotation.value("value"), names);
  const Node head = annotation.is(Kind::Subscript) ? annotation["value"] : annotation;
  std::vector<Form> arguments;
  if (annotation.is(Kind::Subscript))
    for (const Node part :
         annotation["slice"].is(Kind::Tuple) ? annotation["slice"].list("elts") : Nodes{annotation["slice"]})
      arguments.push_back(formOfAnnotation(part, names));
  if (head.is(Kind::Name) && names.types.contains(head.name("id"))) {
    const Form& own = names.types.at(head.name("id"));
    return own.head == "instance" ? applied(own, arguments) : own;
  }
  if (const Object named = objectNamed(head, names))
    return arguments.empty() ? formOfAnnotation(named, names) : applied(formOfHead(named, names), arguments);
  if (head.is(Kind::Name) && names.hasPredefinedNames) return applied(formOfName(head.name("id")), arguments);
  throw Refusal("`" + syntax::annotationText(head) + "` is not a type that is defined here");
}

} // namespace hasten::kernel
