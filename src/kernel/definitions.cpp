// The host's classes and functions, as definitions of the program.
#include "kernel/rewriter.h"
#include "support/host_exceptions.h"
#include "support/refusal.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hasten::kernel {
namespace {

/// Leaving out one of these would change what an operation gives, and not make it an error.
constexpr std::string_view kSpecialsWithDefaults[] = {"__eq__",   "__ne__",     "__hash__",
                                                      "__bool__", "__len__",    "__str__",
                                                      "__repr__", "__format__", "__contains__"};

bool isSpecial(const std::string& name) { return name.starts_with("__") && name.ends_with("__"); }

/// The likes of `object` and `Generic` give a kernel nothing.
bool isLibraryBase(const Object& cls) {
  const Object module = attributeOf(cls, "__module__");
  return module.isString() && llvm::is_contained({"builtins", "typing", "abc"}, module.text());
}

Object typeParametersOf(const Object& definition) {
  Object names = Object::take(PyDict_New());
  if (const Object parameters = definition ? attributeOf(definition, "__type_params__") : Object())
    for (const Object& parameter : parameters.items())
      PyDict_SetItem(names.get(), parameter["__name__"].get(), parameter.get());
  return names;
}

/// A class that is defined inside a function can name itself only in a string, which no global explains.
Object ownNamesOf(const Object& cls) {
  Object names = typeParametersOf(cls);
  if (cls && cls["__qualname__"].text() != cls["__name__"].text())
    PyDict_SetItem(names.get(), cls["__name__"].get(), cls.get());
  return names;
}

Namespace namespaceOf(const Object& function, const Object& owner) {
  const Object cells = typeParametersOf(function);
  const std::vector<Object> names = function["__code__"]["co_freevars"].items();
  for (const auto [index, name] : llvm::enumerate(names))
    if (const Object value = attributeOf(function["__closure__"].items()[index], "cell_contents"))
      PyDict_SetItem(cells.get(), name.get(), value.get());
  return {{cells, ownNamesOf(owner), function["__globals__"]}};
}

Node findDefinition(Node node, const std::string& name, int firstLine) {
  for (const Node child : node.children()) {
    if (child.is(Kind::Expr, Kind::Assign, Kind::Return)) continue;
    if (child.is(Kind::FunctionDef) && child.name("name") == name) {
      const Nodes decorators = child.list("decorator_list");
      if ((decorators.empty() ? child : decorators[0]).span().line == firstLine) return child;
    }
    if (const Node found = findDefinition(child, name, firstLine)) return found;
  }
  return {};
}

} // namespace

Object Namespace::find(const std::string& name) const {
  if (own.contains(name)) return {};
  for (const Object& layer : layers)
    if (Object value = entryOf(layer, name)) return value;
  return attributeOf(Object::import("builtins"), name);
}

std::string Gatherer::uniqueName(const std::string& wish) {
  const bool isUsable = Object::string(wish)["isidentifier"].call().isTrue() && !wish.starts_with("__");
  const std::string stem = isUsable ? wish : "unnamed";
  std::string name = stem;
  for (int count = 2; attributeOf(Object::import("builtins"), name) || !namesTaken_.insert(name).second;
       ++count)
    name = stem + "_" + std::to_string(count);
  return name;
}

std::string Gatherer::aliasOf(const std::string& global) { return variable(global); }

void Gatherer::mention(const std::string& attribute, const std::string& place) {
  if (mentioned_.insert(attribute).second) mentions_.push_back({attribute, place});
}

size_t Gatherer::serviceFor(const Object& function) {
  if (!function) throw Refusal("a standalone kernel has no host to call");
  result_.services.push_back(function);
  return result_.services.size() - 1;
}

std::string Gatherer::sourceFor(const Object& value) {
  if (isHostException(value)) {
    for (const Object& cls : value["__mro__"].items())
      if (llvm::count_if(cls["__bases__"].items(), isHostException) > 1)
        throw Refusal("`" + cls["__name__"].text() +
                      "` derives from two exceptions, and in a kernel it can have one base");
    return exceptionNamed(value);
  }
  if (const std::string name = vocabularyName(value); !name.empty())
    return name == "float" || name == "bool" || name == "str" ? name : builtin(name);
  if (std::string name = nameWithin("builtins", value); !name.empty()) {
    // These find classes at run time.
    if (name == "type") mention("__class__", "");
    return name;
  }
  if (const std::string name = nameWithin("math", value); !name.empty()) return kMathPrefix + name;
  if (const Marked marked = markedOf(value); marked.function) return functionNamed(marked);
  if (!PyType_Check(value.get())) return embed(value, {}, false);
  std::string name = classNamed(value);
  if (!isCompiledClass(value)) throw Refusal("the class `" + name + "` needs `@compile`");
  result_.classes.at(name).isConstructed = true;
  mention("__init__", "");
  return name;
}

std::string Gatherer::exceptionNamed(const Object& cls) {
  const auto known =
      llvm::find_if(result_.exceptions, [&](const Object& other) { return other.get() == cls.get(); });
  const size_t id = known - result_.exceptions.begin();
  if (id == result_.exceptions.size()) result_.exceptions.push_back(cls);
  exceptionNames_.resize(result_.exceptions.size());
  if (exceptionNames_[id].empty()) {
    const std::string own = nameWithin("builtins", cls);
    const std::string name = isPlainException("builtins." + own) ? own : classNamed(cls);
    exceptionNames_[id] = name;
  }
  return exceptionNames_[id];
}

std::string Gatherer::classNamed(const Object& cls) {
  if (const auto known = sources_.find(cls.get()); known != sources_.end()) return known->second;
  const bool isException = isHostException(cls);
  LiveClass added{cls};
  ClassFacts facts{.isLive = true};
  for (const Object& base : cls["__bases__"].items()) {
    if (isException ? !isHostException(base) || !added.bases.empty() : isLibraryBase(base)) continue;
    added.bases.push_back(isException ? exceptionNamed(base) : classNamed(base));
    if (const auto known = result_.classes.find(added.bases.back()); known != result_.classes.end()) {
      facts.ancestors.insert(known->second.ancestors.begin(), known->second.ancestors.end());
      facts.isGeneric |= known->second.isGeneric;
    }
  }
  added.name = sources_[cls.get()] = uniqueName(cls["__name__"].text());
  facts.ancestors.insert(added.name);
  const Object parameters = attributeOf(cls, "__parameters__");
  facts.isGeneric |= parameters && parameters.isTrue();
  for (const Object& owner : cls["__mro__"].items())
    if (!isException && !isLibraryBase(owner))
      if (const Object annotations = attributeOf(owner, "__annotations__"))
        added.annotations.emplace_back(annotations, owner);
  result_.classes[added.name] = std::move(facts);
  for (const Object& key : cls["__dict__"].items())
    if (key.isString() && isSpecial(key.text()) && key.text() != "__init__" &&
        (llvm::is_contained(kSpecialsWithDefaults, key.text()) ||
         markedOf(entryOf(cls["__dict__"], key.text())).role != Role::HostOnly))
      mention(key.text(), "");
  return classes_.emplace_back(std::move(added)).name;
}

Object Gatherer::definitionOf(const Object& function) {
  const Object code = function["__code__"];
  const std::string name = code["co_name"].text(), path = code["co_filename"].text();
  const Object lines = attributeOf(function, "__hasten_lines__");
  ParsedFile& file = files_[path];
  const auto parse = [&] {
    const Object text = Object::string("")["join"].call({lines});
    const syntax::WarningTrap trap;
    file = {lines, Object::import("ast")["parse"].tryCall({text})};
  };
  const auto find = [&] {
    return file.tree ? findDefinition(nodeOf(file.tree), name, code["co_firstlineno"].toInt()) : Node();
  };
  if (lines && (!file.lines || PyObject_RichCompareBool(file.lines.get(), lines.get(), Py_EQ) != 1)) parse();
  Node found = lines ? find() : Node();
  // Rewriting changes a tree, so a second function from the same text needs another.
  if (file.taken.contains(found)) parse(), found = find();
  if (!found) throw Refusal("the source of `" + name + "` cannot be found in " + path);
  file.taken.insert(found);
  kept_.push_back(file.tree);
  return found.object();
}

Gatherer::Definition Gatherer::translate(const Marked& marked, const std::string& name, const Object& owner) {
  const Object definition = definitionOf(marked.function);
  const std::string file = marked.function["__code__"]["co_filename"].text();
  const Namespace names = namespaceOf(marked.function, owner);
  if (marked.descriptor == "classmethod") mention("__class__", "");
  Rewriter(*this, names, nodeOf(definition), file, owner ? owner["__name__"].text() : "")
      .function(nodeOf(definition), {marked.role, marked.function,
                                     owner && marked.descriptor != "staticmethod", marked.descriptor});
  definition.set("name", Object::string(name));
  return {definition, file, marked.role != Role::Compiled};
}

std::string Gatherer::functionNamed(const Marked& marked) {
  if (const auto known = sources_.find(marked.function.get()); known != sources_.end()) return known->second;
  const std::string own = marked.function["__name__"].text();
  if (marked.role == Role::HostOnly)
    throw Refusal("`" + own + "` runs only on the host; mark it `@kernel`, `@portable` or `@rpc`");
  std::string name = sources_[marked.function.get()] = uniqueName(own);
  kept_.push_back(marked.function);
  // A long chain of calls would otherwise be as deep a recursion here.
  waiting_.emplace_back(marked, name);
  return name;
}

Form Gatherer::declaredFormOf(const Marked& entry, const std::string& name) {
  const Object annotation = entryOf(attributeOf(entry.function, "__annotations__"), name);
  return annotation ? formOfAnnotation(annotation, namespaceOf(entry.function, entryOwner_)) : Form();
}

void Gatherer::takeField(const LiveClass& cls, const std::string& name) {
  for (const auto& [annotations, owner] : cls.annotations) {
    const Object annotation = entryOf(annotations, name);
    if (!annotation) continue;
    // Any other annotation may be of a type that only the host has.
    const Object origin = attributeOf(annotation, "__origin__");
    const std::string head = annotation.isString() ? annotation.text().substr(0, annotation.text().find('['))
                             : origin              ? vocabularyName(origin)
                                                   : "";
    if (!head.ends_with("Kernel") && !head.ends_with("KernelInvariant")) return;
    const Object module = entryOf(Object::import("sys")["modules"], owner["__module__"].text());
    const Form form = formOfAnnotation(
        annotation, {{ownNamesOf(owner), module ? attributeOf(module, "__dict__") : Object()}});
    if (form.head == "Kernel" || form.head == "KernelInvariant")
      result_.classes.at(cls.name).fields[name] = {form.parts[0], form.head == "KernelInvariant"};
    // Instances may differ in what `Auto` means.
    result_.classes.at(cls.name).isGeneric |= form.text().find("any") != std::string::npos;
    return;
  }
}

void Gatherer::takeMember(LiveClass& cls, const Mention& mention) {
  const std::string& name = mention.attribute;
  takeField(cls, name);
  if (const Object found = attributeOf(cls.cls, name); found && markedOf(found).descriptor == "property")
    result_.classes.at(cls.name).settable.insert(name);
  const Object member = entryOf(cls.cls["__dict__"], name);
  const Marked marked = member ? markedOf(member) : Marked();
  if (!marked.function || (marked.role == Role::HostOnly && isHostException(cls.cls))) return;
  if (marked.role == Role::HostOnly) {
    // It still hides what a base has.
    const std::string cause =
        "`" + cls.name + "." + name + "` runs only on the host; mark it `@kernel`, `@portable` or `@rpc`";
    const std::string decorator = marked.descriptor == "property" ? "@property\n" : "";
    cls.methods.push_back({statementAt(decorator + "def " + name + "(*arguments, **keywords): " +
                                           builtin("refuse") + "(" + quoted(cause) + ")",
                                       {1, 0, 1, 0}),
                           "", true});
    return;
  }
  cls.methods.push_back(translate(marked, name, cls.cls));
  Marked setter = marked.descriptor == "property" ? markedOf(member["fset"]) : Marked();
  setter.descriptor = name + ".setter";
  if (setter.role != Role::HostOnly) cls.methods.push_back(translate(setter, name, cls.cls));
}

} // namespace hasten::kernel
