// Makes as much of a module as can be made without running it: its imports of libraries, its constants, and
// its functions with their directives. The rest of its names stay unbound.

#include "extract/extractor.h"
#include "support/refusal.h"
#include "syntax/folding.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace hasten::extract {
namespace {

class UnrunModule;
/// By path. They refer to each other, and their functions to them.
using UnrunModules = std::map<std::filesystem::path, std::unique_ptr<UnrunModule>>;

class UnrunModule {
public:
  UnrunModule(UnrunModules& all, const std::filesystem::path& path)
      : all_(all), directory_(path.parent_path()) {
    const std::optional<std::string> content = syntax::readFile(path);
    if (!content) throw Refusal(path.string() + " cannot be read");
    source_ = syntax::SourceFile::load(*content, path);
    if (!source_)
      throw Refusal(
          glue()["syntax_error_of"].call({Object::bytes(*content), Object::path(path.string())}).text());
    module_ = Object::take(PyModule_New("__unrun__"));
  }

  static UnrunModule& at(UnrunModules& all, const std::filesystem::path& path) {
    if (all.contains(path)) return *all.at(path);
    UnrunModule& made = *(all[path] = std::make_unique<UnrunModule>(all, path));
    for (const Node statement : made.source_->root().list("body")) made.take(statement);
    return made;
  }

  const std::vector<std::pair<Node, Object>>& functions() const { return functions_; }

  std::string canonicalText(Node node) const {
    if (!node) return "";
    if (node.isString()) {
      const Object inner = syntax::parse(node.value("value").text(), "<annotation>");
      const syntax::Nodes body = inner ? nodeOf(inner).list("body") : syntax::Nodes();
      if (body.size() == 1 && body[0].is(Kind::Expr)) return canonicalText(body[0]["value"]);
    }
    return spelled(node);
  }

private:
  std::string spelled(const syntax::Nodes& nodes) const {
    std::vector<std::string> texts;
    for (const Node node : nodes) texts.push_back(spelled(node));
    return llvm::join(texts, ",");
  }

  std::string spelled(Node node) const {
    if (node.is(Kind::Name) && aliases_.contains(node.name("id"))) return aliases_.at(node.name("id"));
    if (node.is(Kind::Tuple)) return "(" + spelled(node.list("elts")) + ")";
    if (node.is(Kind::Call)) return spelled(node["func"]) + "(" + spelled(node.list("args")) + ")";
    if (node.is(Kind::Subscript)) {
      const Node inside = node["slice"];
      return spelled(node["value"]) + "[" +
             (inside.is(Kind::Tuple) ? spelled(inside.list("elts")) : spelled(inside)) + "]";
    }
    const Object value = valueOf(node);
    if (value && isLiteral(value)) {
      std::string text = Object::take(PyObject_Repr(value.get())).text();
      return PyTuple_Check(value.get()) ? (std::erase(text, ' '), text) : text;
    }
    llvm::StringRef name;
    const std::string library = value ? libraryName(value) : "";
    (name = library).consume_front("builtins.");
    return name.empty() ? syntax::annotationText(node) : name.str();
  }

  /// Null unless it is a constant, or a dotted name of something that has been made.
  Object valueOf(Node node) const {
    if (node.is(Kind::Name)) {
      const std::string name = node.name("id");
      if (source_->scopes->module().bindingsOf(name) == 0 && !find(name))
        return syntax::attributeOf(Object::import("builtins"), name);
      return find(name);
    }
    if (node.is(Kind::Attribute)) {
      const Object owner = valueOf(node["value"]);
      return owner ? syntax::attributeOf(owner, node.name("attr")) : Object();
    }
    return syntax::Folder([&](const std::string& name) {
             const Object value = find(name);
             return value && isLiteral(value) ? value : Object();
           })
        .fold(node);
  }

  Object find(const std::string& name) const { return syntax::entryOf(module_["__dict__"], name); }

  void bind(const std::string& name, const Object& value) {
    if (value && source_->scopes->module().bindingsOf(name) <= 1) module_.set(name.c_str(), value);
  }

  Object imported(const std::string& name, int level = 0) {
    std::filesystem::path path = directory_;
    for (int up = 1; up < level; ++up) path /= "..";
    for (const llvm::StringRef part : llvm::split(name, '.')) path /= part.str();
    for (const char* ending : {".ppy", ".py", "/__init__.ppy", "/__init__.py"})
      if (const std::filesystem::path file = path.string() + ending; std::filesystem::is_regular_file(file))
        return at(all_, file.lexically_normal()).module_;
    const Object library =
        level == 0 ? glue()["import_library"].call({Object::string(name)}) : Object::none();
    return library.get() != Py_None ? library : Object();
  }

  void takeImport(Node statement, Node alias) {
    const std::string name = alias.name("name"), bound = syntax::nameBoundBy(alias);
    if (statement.is(Kind::Import)) return bind(bound, imported(alias.name("asname").empty() ? bound : name));
    const std::string from = statement.name("module");
    const int level = statement.value("level").toInt();
    const Object owner = imported(from, level);
    if (name == "*") {
      if (owner)
        for (const std::string& each : glue()["public_names"].call({owner}).texts())
          bind(each, syntax::attributeOf(owner, each));
      return;
    }
    const Object member = owner ? syntax::attributeOf(owner, name) : Object();
    bind(bound, member ? member : imported(from.empty() ? name : from + "." + name, level));
  }

  void takeAssignment(Node target, Node value) {
    if (target.is(Kind::Tuple) && value.is(Kind::Tuple) &&
        target.list("elts").size() == value.list("elts").size())
      for (const auto [name, item] : llvm::zip(target.list("elts"), value.list("elts")))
        takeAssignment(name, item);
    if (!target.is(Kind::Name)) return;
    bind(target.name("id"), valueOf(value));
    if (value.is(Kind::Subscript)) aliases_[target.name("id")] = spelled(value);
  }

  /// False if it is none of the vocabulary's, so that the name may be bound to anything.
  bool applyDirective(Node decorator, const Object& function) const {
    const bool isCalled = decorator.is(Kind::Call);
    const Object directive = valueOf(isCalled ? decorator["func"] : decorator);
    if (!directive || !libraryName(directive).starts_with("hasten.")) return false;
    const Object options = Object::take(PyDict_New());
    for (const Node keyword : isCalled ? decorator.list("keywords") : syntax::Nodes())
      if (const Object value = valueOf(keyword["value"]))
        PyDict_SetItemString(options.get(), keyword.name("arg").c_str(), value.get());
    glue()["add_directive"].call({function, directive, options});
    return true;
  }

  void takeFunction(Node definition) {
    const syntax::Nodes decorators = definition.list("decorator_list");
    const int line = (decorators.empty() ? definition : decorators[0]).span().line;
    const Object function = glue()["unrun_function"].call(
        {source_->code, definition.value("name"), Object::integer(line), module_});
    if (function.get() == Py_None) return;
    std::vector<Object> defaults;
    for (const Node value : definition["args"].list("defaults")) defaults.push_back(valueOf(value));
    if (!llvm::all_of(defaults, [](const Object& value) { return bool(value); })) defaults.clear();
    function.set("__defaults__", Object::tuple(defaults));
    bool isPlain = true;
    for (const Node decorator : llvm::reverse(decorators)) isPlain &= applyDirective(decorator, function);
    functions_.emplace_back(definition, function);
    if (isPlain) bind(definition.name("name"), function);
  }

  void take(Node statement) {
    if (statement.is(Kind::FunctionDef)) takeFunction(statement);
    if (statement.is(Kind::Import, Kind::ImportFrom))
      for (const Node alias : statement.list("names")) takeImport(statement, alias);
    if (statement.is(Kind::Assign, Kind::AnnAssign) && statement["value"])
      for (const Node target : syntax::targetsOf(statement)) takeAssignment(target, statement["value"]);
  }

  UnrunModules& all_;
  const std::filesystem::path directory_;
  std::unique_ptr<syntax::SourceFile> source_;
  Object module_;
  std::vector<std::pair<Node, Object>> functions_;
  /// The canonical text of each name for a subscripted type.
  std::map<std::string, std::string> aliases_;
};

} // namespace

std::vector<Extracted> extractFile(const std::string& path, const std::vector<std::string>& directives) {
  UnrunModules all;
  const UnrunModule& module = UnrunModule::at(all, path);
  std::vector<Extracted> found;
  for (const auto& [definition, function] : module.functions()) {
    const auto isWanted = [&](const Object& each) {
      return llvm::is_contained(directives, each["name"].text());
    };
    if (llvm::none_of(glue()["directives_of"].call({function}).items(), isWanted)) continue;
    std::vector<std::string> forms;
    for (const char* group : {"posonlyargs", "args"})
      for (const Node parameter : definition["args"].list(group))
        forms.push_back(module.canonicalText(parameter["annotation"]));
    found.push_back(extractLive(function, forms, Object::none()));
    found.back().resultForm = module.canonicalText(definition["returns"]);
  }
  return found;
}

} // namespace hasten::extract
