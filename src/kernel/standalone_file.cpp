// The standalone form: one file, which the host never runs. Its names are its own, or else predefined.
#include "kernel/rewriter.h"
#include "support/refusal.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::kernel {
namespace {

std::string lastNameOf(Node node) {
  if (node.is(Kind::Call)) return lastNameOf(node["func"]);
  if (node.is(Kind::Subscript)) return lastNameOf(node["value"]);
  return node.is(Kind::Name) ? node.name("id") : node.is(Kind::Attribute) ? node.name("attr") : "";
}

/// Importing these runs none of the user's code.
Object libraryModule(const std::string& name) {
  const std::string top = name.substr(0, name.find('.'));
  if (name != "hasten.kernel" && !llvm::is_contained({"__future__", "math", "numpy", "scipy", "typing"}, top))
    throw Refusal("a standalone kernel cannot import `" + name + "`");
  Object module = Object::attempt(PyImport_ImportModule(name.c_str()));
  if (!module) throw Refusal("`" + name + "` is not installed");
  return module;
}

void bindExports(const Object& names, const Object& module) {
  for (const std::string& name :
       (attributeOf(module, "__all__") ? module["__all__"] : module["__dict__"]).texts())
    if (const Object value = name.starts_with('_') ? Object() : attributeOf(module, name))
      PyDict_SetItemString(names.get(), name.c_str(), value.get());
}

void importInto(const Object& names, Node statement) {
  for (const Node alias : statement.list("names")) {
    const std::string name = alias.name("name");
    const Object module = libraryModule(statement.is(Kind::Import) ? name : statement.name("module"));
    if (name == "*") return bindExports(names, module);
    const Object value = statement.is(Kind::ImportFrom) ? attributeOf(module, name)
                         : alias.name("asname").empty()
                             ? Object::import(name.substr(0, name.find('.')).c_str())
                             : module;
    if (!value) throw Refusal("cannot import name '" + name + "' from '" + statement.name("module") + "'");
    PyDict_SetItemString(names.get(), syntax::nameBoundBy(alias).c_str(), value.get());
  }
}

Rewriter::Purpose purposeOf(Node definition, bool isMethod) {
  Rewriter::Purpose purpose;
  for (const Node decorator : definition.list("decorator_list")) {
    const std::string name = lastNameOf(decorator);
    if (name == "extern" || name == "rpc")
      purpose.role = name == "rpc" ? Role::Rpc : Role::Extern;
    else if (isMethod && llvm::is_contained({"staticmethod", "classmethod", "property"}, name))
      purpose.decorator = name;
    else if (isMethod && name == "setter")
      purpose.decorator = definition.name("name") + ".setter";
    else if (name != "kernel" && name != "portable")
      throw Refusal("a kernel has no decorator `" + name + "`");
  }
  purpose.hasReceiver = isMethod && purpose.decorator != "staticmethod";
  return purpose;
}

/// All of a file's type parameters share its namespace, which is enough to check that each is a type.
void noteTypeParameters(Namespace& names, Node node) {
  if (!node.is(Kind::FunctionDef, Kind::ClassDef)) return;
  for (const Node parameter : node.typeParameters())
    names.types.try_emplace(parameter.name("name"), Form{"var", {{parameter.name("name")}}});
  for (const Node inner : node.list("body")) noteTypeParameters(names, inner);
}

Object parseOrRefuse(const std::string& path) {
  const std::optional<std::string> content = syntax::readFile(path);
  if (!content) throw Refusal("cannot read " + path);
  const syntax::WarningTrap trap;
  if (Object tree = syntax::parse(*content, path); tree && syntax::compile(tree, path)) return tree;
  Py_XDECREF(PyObject_CallFunctionObjArgs(Object::import("builtins")["compile"].get(),
                                          Object::bytes(*content).get(), Object::path(path).get(),
                                          Object::string("exec").get(), nullptr));
  const Object error = takeError();
  const Object line = attributeOf(error, "lineno"), message = attributeOf(error, "msg");
  throw Refusal(path + ":" + std::to_string(line && line.isTrue() ? line.toInt() : 1) + ": " +
                Object::take(PyObject_Str((message ? message : error).get())).text());
}

} // namespace

bool Gatherer::noteType(Namespace& names, Node statement) {
  const Node target = statement.is(Kind::TypeAlias) ? statement["name"]
                      : statement.is(Kind::Assign)  ? statement.list("targets")[0]
                                                    : Node();
  if (!target.is(Kind::Name)) return false;
  const Node value = statement["value"];
  const std::string name = target.name("id"), head = lastNameOf(value);
  if (value.is(Kind::Call) && (head == "TypeVar" || head == "ConstGeneric")) {
    Form form{"var", {{name}}};
    for (const Node choice : llvm::drop_begin(value.list("args"), !value.list("args").empty()))
      if (head == "TypeVar") form.parts.push_back(formOfAnnotation(choice, names));
    return names.types[name] = form, true;
  }
  const bool namesType =
      names.types.contains(head) ||
      llvm::is_contained({"list", "tuple", "dict", "set", "ndarray", "Option", "virtual"}, head);
  if (!statement.is(Kind::TypeAlias) && !(value.is(Kind::Subscript) && namesType)) return false;
  return names.types[name] = formOfAnnotation(value, names), true;
}

void Gatherer::takeOwnBases(Node definition, const Namespace& names, ClassFacts& facts) {
  std::vector<Object> bases;
  for (const Node written : definition.list("bases")) {
    std::string name = lastNameOf(written);
    facts.isGeneric |= name == "Generic";
    if (name == "Generic" || name == "object") continue;
    Object exception = ownExceptions_.contains(name) ? ownExceptions_.at(name) : names.find(name);
    if (names.own.contains(name) && result_.classes.contains(name)) {
      const ClassFacts& base = result_.classes.at(name);
      facts.ancestors.insert(base.ancestors.begin(), base.ancestors.end());
      facts.fields.insert(base.fields.begin(), base.fields.end());
      facts.isGeneric |= base.isGeneric;
    } else if (exception && isHostException(exception)) {
      name = exceptionNamed(exception);
    } else {
      throw Refusal("`" + name + "` is neither an earlier class of this file nor an exception");
    }
    bases.push_back(expressionAt(name, written.span()));
    if (exception)
      ownExceptions_[definition.name("name")] = Object::take(
          PyErr_NewException(("__main__." + definition.name("name")).c_str(), exception.get(), nullptr));
  }
  definition.object().set("bases", Object::list(bases));
}

void Gatherer::takeOwnClass(Node definition, const Namespace& names, Rewriter& rewriter) {
  ClassFacts facts{.ancestors = {definition.name("name")},
                   .isGeneric = !definition.typeParameters().empty(),
                   .isConstructed = true};
  for (const Node decorator : definition.list("decorator_list"))
    if (lastNameOf(decorator) != "compile")
      throw Refusal("a kernel has no decorator `" + lastNameOf(decorator) + "`");
  takeOwnBases(definition, names, facts);
  facts.isException = ownExceptions_.contains(definition.name("name"));
  std::vector<Object> body{statementAt("pass", definition.span())};
  for (const Node member : definition.list("body")) {
    if (member.is(Kind::FunctionDef)) {
      rewriter.function(member, purposeOf(member, true));
      body.push_back(member.object());
    } else if (member.is(Kind::AnnAssign) && member["target"].is(Kind::Name)) {
      const Form form = formOfAnnotation(member["annotation"], names);
      const bool isWrapped = form.head == "Kernel" || form.head == "KernelInvariant";
      facts.fields[member["target"].name("id")] = {isWrapped ? form.parts[0] : form,
                                                   form.head == "KernelInvariant"};
      if (member["value"])
        body.push_back(syntax::makeNode(
            "Assign", {Object::list({member.value("target")}), rewriter.expression(member["value"])},
            member.span()));
    } else {
      body.push_back(rewriter.statement(member));
    }
  }
  definition.object().set("body", Object::list(body));
  definition.object().set("decorator_list", Object::list({}));
  if (syntax::kPythonVersion >= 312) definition.object().set("type_params", Object::list({}));
  result_.classes[definition.name("name")] = std::move(facts);
}

Gathered Gatherer::file(const std::string& path) && {
  const Object tree = parseOrRefuse(path);
  const Nodes body = nodeOf(tree).list("body");
  const Object imported = Object::take(Py_BuildValue("{ss}", "__name__", "kernel"));
  bindExports(imported, Object::import("hasten.kernel"));
  Namespace names{.layers = {imported}, .hasPredefinedNames = true};
  result_.entry = {path, 1};
  std::vector<Definition> own;
  int line = 1;
  try {
    const syntax::Scopes scopes(nodeOf(tree), true);
    for (const std::string& name : llvm::make_first_range(scopes.globalLines))
      if (!scopes.importedGlobals.contains(name)) names.own.insert(name);
    namesTaken_ = names.own;
    if (!names.own.contains("run")) throw Refusal("the file has no function `run`");
    result_.entry.line = scopes.globalLines.at("run");
    nameFirmwareExceptions();
    for (const Node node : body) {
      noteTypeParameters(names, node);
      if (node.is(Kind::ClassDef)) names.types[node.name("name")] = {"instance", {{node.name("name")}}};
    }
    Nodes code;
    for (const Node node : body) {
      line = node.span().line;
      if (node.is(Kind::Import, Kind::ImportFrom))
        importInto(imported, node);
      else if (!noteType(names, node))
        code.push_back(node);
    }
    Rewriter rewriter(*this, names, nodeOf(tree), path);
    for (const Node node : code) {
      line = node.span().line;
      const Rewriter::Purpose purpose =
          node.is(Kind::FunctionDef) ? purposeOf(node, false) : Rewriter::Purpose();
      if (node.is(Kind::FunctionDef)) rewriter.function(node, purpose);
      if (node.is(Kind::ClassDef)) takeOwnClass(node, names, rewriter);
      own.push_back({node.is(Kind::FunctionDef, Kind::ClassDef) ? node.object() : rewriter.statement(node),
                     path, purpose.role != Role::Compiled});
    }
  } catch (const Refusal& refusal) {
    throw Refusal(path + ":" + std::to_string(line) + ": " + refusal.what());
  } catch (const syntax::NestedTooDeeply& nested) {
    throw Refusal(path + ":" + std::to_string(nested.line) + ": the code is nested too deeply");
  }
  settle();
  return assemble(own, builtin("finish") + "(run())");
}

} // namespace hasten::kernel
