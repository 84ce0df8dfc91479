// Reads annotations and type aliases.
#include "check/inference/analyzer.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

constexpr std::string_view kQualifiers = "ClassVar Final Required NotRequired ReadOnly";

/// The class that a name of `typing` stands for.
std::string aliasedClass(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> kAliases[] = {
      {"List", "builtins.list"},
      {"Dict", "builtins.dict"},
      {"Set", "builtins.set"},
      {"FrozenSet", "builtins.frozenset"},
      {"Tuple", "builtins.tuple"},
      {"Type", "builtins.type"},
      {"LiteralString", "builtins.str"},
      {"DefaultDict", "collections.defaultdict"},
      {"Deque", "collections.deque"},
      {"Counter", "collections.Counter"},
      {"ChainMap", "collections.ChainMap"},
      {"OrderedDict", "collections.OrderedDict"}};
  for (const auto& [alias, cls] : kAliases)
    if (alias == name) return std::string(cls);
  return "";
}

std::string markerArgument(Node node) {
  const bool isNegated = node.is(Kind::UnaryOp) && node["op"].is(Kind::USub);
  if (isNegated) node = node["operand"];
  if (!node.is(Kind::Constant)) return "?";
  const auto text = syntax::Object::attempt(PyObject_Str(node.value("value").get()));
  return text ? (isNegated ? "-" : "") + text.text() : "?";
}

} // namespace

class AnnotationReader {
public:
  AnnotationReader(Analyzer& analyzer, const AnnotationContext& context)
      : types_(analyzer), context_(context) {}

  TypeRef read(Node node) {
    const Analyzer::Nesting nesting(types_.depth);
    if (!node || nesting.exceeds()) return types_.unknown;
    TypeRef type = dispatch(node);
    if (isRecording()) types_.factsOf(*context_.scope->module).types[node] = types_.classOf(type);
    return type;
  }

private:
  bool isRecording() const { return context_.diagnostics && !context_.quoted; }

  TypeRef fail(Node node, Code code, std::string message, std::string help = "") {
    if (context_.diagnostics)
      context_.diagnostics->push_back({code, context_.scope->module->path,
                                       (context_.quoted ? context_.quoted : node).span(), std::move(message),
                                       std::move(help)});
    return types_.unknown;
  }

  TypeRef dispatch(Node node) {
    switch (node.kind()) {
    case Kind::Name:
    case Kind::Attribute: return readNamed(node, node, nullptr);
    case Kind::Subscript: {
      const Nodes items = subscriptItems(node);
      return readNamed(node, node["value"], &items);
    }
    case Kind::BinOp:
      if (!node["op"].is(Kind::BitOr)) return types_.unknown;
      return types_.unite({read(node["left"]), read(node["right"])});
    case Kind::Constant:
      if (isNone(node)) return types_.none;
      if (node.isString()) return readQuoted(node);
      if (isEllipsis(node)) return types_.unknown;
      return fail(node, Code::InvalidAnnotation, "`" + markerArgument(node) + "` is a value, not a type",
                  "write `Literal[" + markerArgument(node) + "]` to allow just this value");
    case Kind::List:
      return fail(node, Code::InvalidAnnotation, "a list is not a type",
                  "write `list[" + spellAll(node.list("elts")) + "]`");
    case Kind::Tuple:
      return fail(node, Code::InvalidAnnotation, "a tuple is not a type",
                  "write `tuple[" + spellAll(node.list("elts")) + "]`");
    case Kind::Dict: return fail(node, Code::InvalidAnnotation, "a dict is not a type", "write `dict[K, V]`");
    case Kind::BoolOp:
      return fail(node, Code::InvalidAnnotation, "`and` and `or` do not combine types",
                  "write a union with `|`, as in `int | None`");
    default: return types_.unknown;
    }
  }

  static std::string spellAll(const Nodes& items) {
    std::string text;
    for (Node item : items) text += (text.empty() ? "" : ", ") + (item.is(Kind::Name) ? spell(item) : "T");
    return text.empty() ? "T" : text;
  }

  /// A string that is no expression is taken for prose.
  TypeRef readQuoted(Node node) {
    std::optional<Diagnostic> error;
    const syntax::Object tree = parseText("(" + *stringValue(node) + "\n)", "<annotation>", "eval", error);
    if (!tree) return types_.unknown;
    return types_.annotation(Node(tree.get())["body"], {context_.scope, context_.diagnostics,
                                                        context_.quoted ? context_.quoted : node});
  }

  Target resolveAndRecord(Node name) {
    if (isRecording()) {
      Module::Facts& facts = types_.factsOf(*context_.scope->module);
      for (Node part = name; part.is(Kind::Name, Kind::Attribute);
           part = part.is(Kind::Name) ? Node() : part["value"]) {
        const Target target = types_.resolve(*context_.scope, part, true);
        facts.symbols[part] = target.symbol;
        facts.scopes[part] = context_.scope;
        if (target.module) facts.types[part] = types_.moduleType(*target.module);
      }
    }
    return types_.resolve(*context_.scope, name, true);
  }

  TypeRef failUndefined(Node name) {
    if (!context_.diagnostics) return types_.unknown;
    const std::string text = spell(name);
    std::vector<std::string> candidates;
    for (const Completion& each : types_.namesIn(*context_.scope)) candidates.push_back(each.name);
    const std::string close(closestName(text, candidates));
    const bool isTyping =
        std::isupper(uint8_t(text[0])) && types_.modules.standard("typing")->scope().find(text);
    return fail(name, Code::UndefinedName, "`" + text + "` is not defined",
                isTyping        ? "add `from typing import " + text + "`"
                : close.empty() ? ""
                                : "did you mean `" + close + "`?");
  }

  /// `items` is null when there are no brackets.
  TypeRef readNamed(Node whole, Node name, const Nodes* items) {
    const Target target = resolveAndRecord(name);
    if (!target.exists) return failUndefined(name);
    if (target.module) {
      const std::string inner = lastName(name);
      return fail(name, Code::InvalidAnnotation, "`" + spell(name) + "` is a module, not a type",
                  target.module->scope().find(inner) ? "write `" + spell(name) + "." + inner + "`" : "");
    }
    if (!target.symbol) return readUntyped(name);
    const Symbol& symbol = *target.symbol;
    if (const std::string_view special = Analyzer::typingName(&symbol); !special.empty()) {
      if (TypeRef type = readSpecial(special, items)) return type;
      if (const std::string cls = aliasedClass(special); !cls.empty())
        return readClass(whole, *types_.findClass(cls), items);
    }
    if (const Class* cls = types_.classOfSymbol(&symbol)) return readClass(whole, *cls, items);
    if (symbol.declarations.size() == 1 && symbol.declarations[0].kind == Declaration::Kind::Function &&
        symbol.module().name == "builtins")
      return fail(name, Code::InvalidAnnotation, "`" + spell(name) + "` is a function, not a type",
                  symbol.name == "any"        ? "write `typing.Any`"
                  : symbol.name == "callable" ? "write `collections.abc.Callable`"
                                              : "");
    return readAlias(symbol, items);
  }

  /// POST's scalars are made by a call when they run, so their source does not say what they stand for.
  TypeRef readUntyped(Node name) {
    if (context_.scope->module->isStub) return types_.unknown;
    const std::string imported = types_.importedName(*context_.scope, name);
    if (!imported.starts_with("postyp.")) return types_.unknown;
    const std::string scalar = imported.substr(imported.find('.') + 1);
    const size_t digits = std::min(scalar.find_first_of("0123456789"), scalar.size());
    const std::string family = scalar.substr(0, digits);
    const std::string bits = digits < scalar.size() ? scalar.substr(digits) : "64";
    if (scalar.ends_with("Array")) return types_.unknown;
    if (isOneOf(family, "Int UInt i u"))
      return marked(types_.named("builtins.int"),
                    {"IntWidth", {bits, isOneOf(family, "Int i") ? "True" : "False"}});
    if (isOneOf(family, "Float f"))
      return marked(types_.named("builtins.float"), {"FloatFormat", {"float" + bits}});
    if (isOneOf(family, "Complex c")) return types_.named("builtins.complex");
    if (!isOneOf(family, "Bool Str Bytes")) return types_.unknown;
    return types_.named("builtins." + std::string(1, char(std::tolower(family[0]))) + family.substr(1));
  }

  TypeRef marked(TypeRef type, Marker marker) {
    if (type->is(TypeKind::Unknown)) return type;
    Type copy = *type;
    copy.markers.push_back(std::move(marker));
    return types_.intern(std::move(copy));
  }

  Marker readMarker(Node item) {
    const Node name = item.is(Kind::Call) ? item["func"] : item;
    const Symbol* symbol = resolveAndRecord(name).symbol;
    Marker marker;
    marker.name = !symbol                                        ? types_.importedName(*context_.scope, name)
                  : symbol->module().name.starts_with("hasten.") ? symbol->name
                                                                 : symbol->fullName();
    if (!item.is(Kind::Call)) return marker;
    std::ranges::transform(item.list("args"), std::back_inserter(marker.arguments), markerArgument);
    for (Node keyword : item.list("keywords"))
      marker.arguments.push_back(keyword.name("arg") + "=" + markerArgument(keyword["value"]));
    return marker;
  }

  Types readAll(const Nodes& items) {
    Types all;
    for (Node item : items) all.push_back(read(item));
    return all;
  }

  bool hasUnpacking(const Nodes& items) {
    return std::ranges::any_of(items, [](Node item) {
      return item.is(Kind::Starred) || (item.is(Kind::Subscript) && lastName(item["value"]) == "Unpack");
    });
  }

  /// The first item of a `Callable`, or the value of a ParamSpec.
  std::vector<Parameter> readParameters(Node node) {
    const bool isJoined = node.is(Kind::Subscript) && lastName(node["value"]) == "Concatenate";
    Nodes items = isJoined ? subscriptItems(node) : node.is(Kind::List) ? node.list("elts") : Nodes();
    Node rest = node.is(Kind::List) ? Node() : node;
    if (isJoined && !items.empty()) {
      rest = items.back();
      items.pop_back();
    }
    if (hasUnpacking(items)) return TypeStore::restParameters(types_.unknown);
    std::vector<Parameter> parameters;
    for (Node item : items) parameters.push_back({"", Parameter::Kind::PositionalOnly, read(item)});
    if (!rest) return parameters;
    TypeRef spread = read(rest);
    std::ranges::copy(TypeStore::restParameters(isParameterSpec(spread) ? spread : types_.any),
                      std::back_inserter(parameters));
    return parameters;
  }

  TypeRef readLiteral(Node item) {
    if (item.is(Kind::Constant, Kind::UnaryOp)) return types_.constant(item, false);
    const Symbol* symbol = item.is(Kind::Attribute) ? resolveAndRecord(item).symbol : nullptr;
    if (!symbol || !symbol->scope->cls) return read(item);
    types_.instanceOf(*symbol->scope->cls);
    return symbol->scope->cls->isEnum ? types_.literal(*symbol->scope->cls, symbol->name, false)
                                      : types_.unknown;
  }

  /// Null if the name is an ordinary class or alias.
  TypeRef readSpecial(std::string_view name, const Nodes* items) {
    if (name == "Any") return types_.any;
    if (name == "Never" || name == "NoReturn") return types_.never;
    if (name == "Self") return types_.self;
    if (name == "Callable" && (!items || items->size() != 2)) return types_.anyFunction(types_.unknown);
    if (isOneOf(name, "Generic Protocol TypeAlias Unpack Concatenate TypedDict TypeForm"))
      return types_.unknown;
    if (!items || items->empty()) return nullptr;
    const Node first = items->front();
    if (name == "Callable") return types_.function(readParameters(first), read(items->back()));
    if (name == "Optional") return types_.unite({read(first), types_.none});
    if (name == "Union") return types_.unite(readAll(*items));
    if (isOneOf(name, kQualifiers)) return read(first);
    if (name == "TypeGuard" || name == "TypeIs")
      return types_.intern({.kind = TypeKind::Guard, .arguments = {read(first)}, .text = std::string(name)});
    if (name == "Literal") {
      Types values;
      for (Node item : *items) values.push_back(readLiteral(item));
      return types_.unite(values);
    }
    if (name != "Annotated") return nullptr;
    TypeRef type = read(first);
    for (size_t i = 1; i < items->size(); ++i) type = marked(type, readMarker((*items)[i]));
    return type;
  }

  /// The vocabulary's classes that give an `Annotated` when they are subscripted. Null for any other.
  TypeRef readVocabulary(const Class& cls, const Nodes* items) {
    if (!cls.symbol || cls.symbol->module().name != "hasten.vocabulary.markers") return nullptr;
    if (!isOneOf(cls.name, "Buffer Array Tensor")) return nullptr;
    if (!items || items->empty() || cls.name == "Tensor") return types_.unknown;
    TypeRef item = read(items->front());
    if (cls.name == "Buffer") return marked(types_.named("builtins.memoryview", {item}), {"Elements", {}});
    return marked(types_.named("builtins.tuple", {item}), {"Length", {markerArgument(items->back())}});
  }

  /// Those that are left out take their defaults.
  Types readArguments(const TypeVariables& parameters, const Nodes& items) {
    const bool isVariadic =
        std::ranges::count(parameters, TypeVariable::Kind::Variadic, &TypeVariable::kind) > 0;
    const bool isSpread =
        parameters.size() == 1 && parameters[0]->kind == TypeVariable::Kind::Parameters && items.size() > 1;
    if (isVariadic || isSpread || hasUnpacking(items)) return Types(parameters.size(), types_.unknown);
    Types arguments;
    Substitution earlier;
    for (const TypeVariable* parameter : parameters) {
      const Node item = arguments.size() < items.size() ? items[arguments.size()] : Node();
      TypeRef argument =
          !item && parameter->fallback ? types_.substitute(parameter->fallback, earlier) : types_.unknown;
      if (item && parameter->kind == TypeVariable::Kind::Plain) {
        argument = read(item);
      } else if (item.is(Kind::List, Kind::Subscript)) {
        argument = types_.function(readParameters(item), types_.none);
      } else if (item && isParameterSpec(read(item))) {
        argument = read(item);
      }
      earlier.emplace_back(parameter, argument);
      arguments.push_back(argument);
    }
    return arguments;
  }

  TypeRef readClass(Node whole, const Class& cls, const Nodes* items) {
    if (TypeRef type = readVocabulary(cls, items)) return type;
    if (cls.fullName == "builtins.type")
      return types_.classOf(items && !items->empty() ? read(items->front()) : types_.any);
    if (cls.fullName == "types.NoneType") return types_.none;
    if (cls.fullName == "dataclasses.InitVar")
      return items && !items->empty() ? read(items->front()) : types_.unknown;
    if (cls.fullName == "builtins.tuple" && items) {
      if (hasUnpacking(*items)) return types_.instanceOf(cls);
      if (items->size() == 2 && isEllipsis(items->back()))
        return types_.instanceOf(cls, {read(items->front())});
      return types_.tuple(readAll(*items));
    }
    types_.prepare(cls);
    const size_t wanted = cls.typeParameters.size();
    if (items && items->size() != wanted &&
        isOneOf(cls.fullName, "builtins.list builtins.set builtins.dict builtins.frozenset")) {
      fail(whole, Code::InvalidAnnotation,
           "`" + cls.name + "` takes " + (wanted == 1 ? "1 type" : "2 types") + " in its brackets, not " +
               std::to_string(items->size()),
           wanted == 1 ? "for items of several types write a union, as in `" + cls.name + "[int | str]`"
                       : "write `dict[K, V]`");
      return types_.instanceOf(cls);
    }
    return types_.instanceOf(cls, readArguments(cls.typeParameters, items ? *items : Nodes()));
  }

  TypeRef readAlias(const Symbol& symbol, const Nodes* items) {
    TypeRef meaning = types_.meaningOf(symbol);
    if (symbol.name == "Dynamic" && symbol.module().name.starts_with("hasten."))
      return marked(meaning, {"Dynamic", {}});
    const Declaration& declaration = symbol.declarations[0];
    if (meaning->variable && meaning->variable->symbol == &symbol) return meaning;
    if (declaration.kind == Declaration::Kind::Variable &&
        declaration.value.is(Kind::Name, Kind::Attribute) && symbol.declarations.size() == 1) {
      // `Alias = list` takes what `list` takes.
      const Symbol* original = types_.resolve(*declaration.scope, declaration.value, true).symbol;
      const Analyzer::Nesting nesting(types_.depth);
      if (!original || original == &symbol || nesting.exceeds()) return meaning;
      if (TypeRef type = readSpecial(Analyzer::typingName(original), items)) return type;
      if (const Class* cls = types_.classOfSymbol(original); cls && items)
        return readClass(items->empty() ? declaration.value : items->front(), *cls, items);
      if (items) return readAlias(*original, items);
      return meaning;
    }
    TypeVariables parameters;
    if (declaration.kind == Declaration::Kind::Alias)
      for (Node parameter : declaration.statement.typeParameters())
        types_.collectVariables(types_.meaningOf(*symbol.module().bound.at(parameter)), parameters);
    else
      types_.collectVariables(meaning, parameters);
    const Types arguments = readArguments(parameters, items ? *items : Nodes());
    Substitution values;
    for (size_t i = 0; i < parameters.size(); ++i) values.emplace_back(parameters[i], arguments[i]);
    return types_.substitute(meaning, values);
  }

  Analyzer& types_;
  const AnnotationContext& context_;
};

TypeRef Analyzer::annotation(Node node, const AnnotationContext& context) {
  return AnnotationReader(*this, context).read(node);
}

std::string Analyzer::qualifierOf(Node node, const Scope& scope) {
  if (node.isString()) return stringValue(node)->starts_with("ClassVar") ? "ClassVar" : "";
  const Node name = node.is(Kind::Subscript) ? node["value"] : node;
  const std::string word = lastName(name);
  if (!isOneOf(word, kQualifiers) && !isOneOf(word, "TypeAlias KW_ONLY InitVar") &&
      !word.ends_with("TypeAlias"))
    return "";
  const Symbol* symbol = resolve(scope, name, true).symbol;
  return symbol ? symbol->name : word;
}

TypeRef Analyzer::constant(Node node, bool isLoose) {
  const auto literalOf = [&](const char* cls, std::string text) {
    return literal(*named(cls)->cls, std::move(text), isLoose);
  };
  if (const auto number = integerValue(node)) return literalOf("builtins.int", std::to_string(*number));
  if (!node.is(Kind::Constant)) return unknown;
  const syntax::Object object = node.value("value");
  PyObject* value = object.get();
  if (value == Py_None) return none;
  if (PyBool_Check(value)) return literalOf("builtins.bool", value == Py_True ? "True" : "False");
  if (PyUnicode_Check(value)) return literalOf("builtins.str", object.text());
  if (PyBytes_Check(value)) return literalOf("builtins.bytes", object.text());
  if (PyLong_Check(value)) return named("builtins.int");
  if (PyFloat_Check(value)) return named("builtins.float");
  return PyComplex_Check(value) ? named("builtins.complex") : unknown;
}

} // namespace hasten::check::inference
