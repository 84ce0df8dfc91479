// Completion. Imports are read from the tokens before the cursor. For anything else a name is put at the
// cursor, if there is none yet, and the tree of that source says what may stand there.
#include "lsp/features.h"
#include "lsp/statements.h"

#include <llvm/ADT/StringExtras.h>
#include <span>

namespace hasten::lsp {
namespace {

namespace fs = std::filesystem;
using syntax::Kind;
using syntax::Node;
using syntax::Object;

/// The protocol's numbers.
enum class ItemKind : uint8_t {
  Method = 2,
  Function = 3,
  Field = 5,
  Variable = 6,
  Class = 7,
  Module = 9,
  Keyword = 14,
  TypeParameter = 25
};

/// The order in which an editor should list them.
enum class Rank : uint8_t { Argument, Own, Library, Keyword, Private, Special };

ItemKind itemKindOf(const check::Symbol* symbol) {
  if (symbol == nullptr) return ItemKind::Module;
  const bool isMember = symbol->scope->kind == check::Scope::Kind::Class;
  switch (symbol->declarations.front().kind) {
  case check::Declaration::Kind::Function: return isMember ? ItemKind::Method : ItemKind::Function;
  case check::Declaration::Kind::Class:
  case check::Declaration::Kind::Alias: return ItemKind::Class;
  case check::Declaration::Kind::Import: return ItemKind::Module;
  case check::Declaration::Kind::TypeParameter: return ItemKind::TypeParameter;
  case check::Declaration::Kind::ImportFrom:
  case check::Declaration::Kind::Parameter:
  case check::Declaration::Kind::Variable: return isMember ? ItemKind::Field : ItemKind::Variable;
  }
}

bool isIdentifier(llvm::StringRef name) {
  return !name.empty() && !llvm::isDigit(name[0]) && llvm::all_of(name, isNameByte);
}

/// Whether the tokens end where a call's next argument starts, and an earlier one has a keyword.
bool followsKeywordArgument(std::span<const Token> tokens) {
  if (tokens.empty() || tokens.back().text != ",") return false;
  bool hasKeyword = false;
  for (size_t index = tokens.size(), depth = 0; index-- > 0;) {
    const char first = tokens[index].text[0];
    if (llvm::StringRef(")]}").contains(first)) ++depth;
    if (llvm::StringRef("([{").contains(first) && depth-- == 0) return hasKeyword && first == '(';
    hasKeyword |= depth == 0 && first == '=' && index > 0 && isIdentifier(tokens[index - 1].text) &&
                  tokens[index + 1].text != "=";
  }
  return false;
}

class Completer {
public:
  Completer(Session& session, Document& document, Place cursor)
      : session_(session), document_(document), workspace_(*document.project->workspace),
        word_(document.text.wordAt(cursor)), source_(document.text.source()) {
    for (int line = 1; line < cursor.line; ++line) offset_ += document.text.line(line).size() + 1;
    offset_ += word_.column;
    if (word_.column == word_.endColumn) {
      source_.insert(offset_, kBlank);
      word_.endColumn += kBlank.size();
    }
  }

  json::Value run() {
    const std::vector<Statement> statements = splitStatements(source_);
    const char* at = source_.data() + offset_;
    for (const Statement& statement : statements) {
      std::span<const Token> tokens = statement.tokens;
      // In a comment the cursor is in no token.
      const auto current = llvm::find_if(
          tokens, [&](const Token& token) { return token.text.data() <= at && at < token.end(); });
      if (current == tokens.end() || llvm::isDigit(current->text[0])) continue;
      const bool isInString = current->isString();
      tokens = tokens.first(current - tokens.begin());
      if (isInString || !addImports(tokens)) addFromTree(tokens, isInString);
    }
    json::Array list;
    for (auto& [name, item] : items_) list.push_back(std::move(item));
    return list;
  }

private:
  /// Stands where no letter has been typed yet.
  static constexpr std::string_view kBlank = "__blank__";

  void add(const std::string& name, ItemKind kind, Rank rank, const check::Symbol* symbol = nullptr) {
    if (name == kBlank || items_.contains(name)) return;
    if (name.starts_with('_') && rank != Rank::Argument)
      rank = name.ends_with("__") ? Rank::Special : Rank::Private;
    json::Object item{{"label", jsonText(name)},
                      {"kind", static_cast<int>(kind)},
                      {"sortText", jsonText(std::to_string(static_cast<int>(rank)) + name)}};
    if (symbol) {
      const Span span = symbol->nameSpan();
      item["data"] = json::Object{{"from", document_.uri},
                                  {"in", uriOfPath(symbol->module().path)},
                                  {"line", span.line},
                                  {"column", span.column}};
    }
    items_.emplace(name, std::move(item));
  }

  void addAll(const std::vector<check::Completion>& completions) {
    for (const auto& [name, symbol] : completions) {
      // The word that is being typed may be all that defines it.
      if (symbol && symbol->declarations.size() == 1 && symbol->module().path == document_.path &&
          symbol->nameSpan() == word_)
        continue;
      const bool isOwn = !symbol || symbol->module().origin == check::Module::Origin::Project;
      add(name, itemKindOf(symbol), isOwn ? Rank::Own : Rank::Library, symbol);
    }
  }

  /// False unless the tokens start an import.
  bool addImports(std::span<const Token> tokens) {
    for (size_t index = tokens.size(); index-- > 0;)
      if (tokens[index].text == ";" || tokens[index].text == ":") {
        tokens = tokens.subspan(index + 1);
        break;
      }
    if (tokens.empty() || (tokens[0].text != "import" && tokens[0].text != "from")) return false;
    const std::string_view last = tokens.back().text;
    const auto spell = [](auto first, auto end) {
      std::string name;
      for (; first != end; ++first) name += first->text;
      return name;
    };
    const auto keyword = std::ranges::find(tokens, "import", &Token::text);
    const bool isFrom = tokens[0].text == "from";
    if (isFrom && keyword != tokens.end()) {
      if (last == "import" || last == "," || last == "(")
        addMembersOfModule(spell(tokens.begin() + 1, keyword));
    } else if (last == "." || last == "," || tokens.size() == 1) {
      auto start = tokens.end();
      while (start - 1 != tokens.begin() && start[-1].text != ",") --start;
      addSubmodules(spell(start, tokens.end()));
    } else if (last != "as") {
      add(isFrom ? "import" : "as", ItemKind::Keyword, Rank::Keyword);
    }
    return true;
  }

  void addMembersOfModule(const std::string& name) {
    const check::Module& from = session_.moduleOf(document_);
    if (const check::Module* module = workspace_.import(from, absoluteModuleName(from, name))) {
      check::Type type{.kind = check::TypeKind::Module, .module = module};
      type.plain = &type;
      addAll(workspace_.membersOf(&type));
    }
    addSubmodules(name.ends_with('.') ? name : name + ".");
  }

  /// `prefix` is empty or ends in a dot, as in "os." and "..".
  void addSubmodules(llvm::StringRef prefix) {
    const check::Module& from = session_.moduleOf(document_);
    const llvm::StringRef named = prefix.trim('.');
    std::string below = named.str();
    std::ranges::replace(below, '.', '/');
    fs::path own = fs::path(document_.path).parent_path();
    if (prefix.starts_with(".")) {
      for (size_t level = 1; level < prefix.size() - prefix.ltrim('.').size(); ++level)
        own = own.parent_path();
      return addModulesIn(own / below, Rank::Own);
    }
    for (std::error_code ignored; own != own.root_path() && fs::exists(own / "__init__.py", ignored);)
      own = own.parent_path();
    addModulesIn(own / below, Rank::Own);
    for (const std::string& root : document_.project->settings.sourceRoots)
      addModulesIn(fs::path(root) / below, Rank::Own);
    const Object sys = Object::import("sys");
    for (const Object& entry : sys["path"].items())
      if (entry.isString()) addModulesIn(fs::path(entry.text()) / below, Rank::Library);
    if (named.empty()) {
      for (const std::string& name : sys["builtin_module_names"].texts())
        add(name, ItemKind::Module, Rank::Library);
    } else if (const check::Module* package = workspace_.import(from, named.str());
               package && package->isPackage && !package->path.empty()) {
      addModulesIn(fs::path(package->path).parent_path(), Rank::Library);
    }
  }

  void addModulesIn(const fs::path& directory, Rank rank) {
    std::error_code error, ignored;
    for (fs::directory_iterator walk(directory, error); !error && walk != fs::end(walk);
         walk.increment(error)) {
      const fs::path& path = walk->path();
      const std::string file = path.filename();
      const std::string name = walk->is_directory(ignored) ? file
                               : isSourceName(path) || path.extension() == ".so"
                                   ? file.substr(0, file.find('.'))
                                   : "";
      if (isIdentifier(name) && !llvm::is_contained({"__init__", "__main__", "__pycache__"}, name) &&
          path != document_.path)
        add(name, ItemKind::Module, rank);
    }
  }

  void addFromTree(std::span<const Token> before, bool isInString) {
    const std::string_view last = before.empty() || isInString ? "" : before.back().text;
    if (last == "def" || last == "class" || last == "as") return;
    std::string source = source_;
    if (followsKeywordArgument(before) && !isInString) {
      // Python allows no bare name there.
      const size_t end = offset_ + word_.endColumn - word_.column;
      if (!llvm::StringRef(source).substr(end).ltrim().starts_with("=")) source.insert(end, "=0");
    }
    const check::Module& module = session_.moduleWith(document_, source);
    const syntax::Nodes path = nodesAround(module, word_);
    const Node node = path.empty() ? Node() : path.back();
    if (node.is(Kind::Attribute) && endOf(node.span()) == endOf(word_))
      return addAll(workspace_.membersOf(workspace_.typeOf(module, node["value"])));
    if (last == "." || isOfClass(node, "arg") || (isInString && !node.is(Kind::Name))) return;

    if (path.size() > 1 && (last == "(" || last == ",")) {
      const Node parent = path[path.size() - 2];
      if (parent.is(Kind::Call) && parent["func"] != node) addArguments(module, parent);
    }
    if (isOfClass(node, "keyword")) return;
    addAll(workspace_.namesIn(module.scopeAt(word_.line, word_.column)));
    for (const std::string& keyword : Object::import("keyword")["kwlist"].texts())
      add(keyword, ItemKind::Keyword, Rank::Keyword);
  }

  void addArguments(const check::Module& module, Node call) {
    std::set<std::string> given;
    for (const Node keyword : call.list("keywords"))
      if (startOf(keyword.span()) != startOf(word_)) given.insert(keyword.name("arg"));
    const auto positional = llvm::count_if(
        call.list("args"), [&](Node argument) { return startOf(argument.span()) < startOf(word_); });
    const auto addParameters = [&](check::TypeRef callable, int implicit) {
      for (const check::TypeRef signature :
           callable->is(check::TypeKind::Overloads) ? callable->arguments : check::Types{callable}) {
        int index = 0;
        for (const check::Parameter& parameter : signature->parameters) {
          const bool isFilled = parameter.isPositional() && index++ < positional + implicit;
          const bool takesName = parameter.kind == check::Parameter::Kind::Plain ||
                                 parameter.kind == check::Parameter::Kind::KeywordOnly;
          if (takesName && !isFilled && !given.contains(parameter.name))
            add(parameter.name + "=", ItemKind::Variable, Rank::Argument);
        }
      }
    };
    for (const check::TypeRef callee : workspace_.typeOf(module, call["func"])->members()) {
      if (callee->is(check::TypeKind::Function, check::TypeKind::Overloads)) {
        addParameters(callee, 0);
      } else if (!callee->is(check::TypeKind::Class)) {
        if (const check::TypeRef method = workspace_.memberType(callee, "__call__")) addParameters(method, 0);
      } else if (const check::Class* cls = callee->arguments[0]->cls) {
        int index = 0;
        for (const check::Field& field : workspace_.fieldsOf(*cls))
          if (field.isInitialized && (field.isKeywordOnly || index++ >= positional) &&
              !given.contains(field.symbol->name))
            add(field.symbol->name + "=", ItemKind::Variable, Rank::Argument, field.symbol);
        for (const char* name : {"__init__", "__new__"})
          if (const check::Symbol* method = workspace_.findMember(*cls, name))
            addParameters(workspace_.typeOf(*method), 1);
      }
    }
  }

  Session& session_;
  Document& document_;
  check::Workspace& workspace_;
  /// The name at the cursor, in `source_`.
  Span word_;
  size_t offset_ = 0;
  std::string source_;
  std::map<std::string, json::Object> items_;
};

} // namespace

json::Value complete(Session& session, Document& document, Place place) {
  return Completer(session, document, place).run();
}

json::Value resolveCompletion(Session& session, const json::Value& item, const Abilities& abilities) {
  const Params fields(&item, "params"), data = fields["data"];
  if (!data) return item;
  Document& document = session.document(data["from"].string());
  session.moduleOf(document);
  check::Workspace& workspace = *document.project->workspace;
  const std::optional<std::string> path = pathOfUri(data["in"].string());
  const check::Module* module = path ? workspace.open(*path) : nullptr;
  if (module == nullptr) return item;
  const Text text = session.textOf(*path);
  const Meaning meaning = meaningAt(workspace, *module, text, {data["line"].count(), data["column"].count()});
  json::Object resolved = *item.getAsObject();
  if (meaning)
    resolved["documentation"] =
        documentationOf(workspace, meaning, text.spelling(meaning.span), {}, abilities.completesInMarkdown);
  return resolved;
}

} // namespace hasten::lsp
