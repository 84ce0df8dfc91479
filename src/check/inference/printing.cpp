#include "check/inference/printing.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

std::string literalText(TypeRef literal) {
  const bool isBytes = literal->isOf("builtins.bytes");
  if (!isBytes && !literal->isOf("builtins.str")) return literal->text;
  std::string text = isBytes ? "b\"" : "\"";
  for (const char each : literal->text) {
    const auto byte = static_cast<uint8_t>(each);
    if (each == '"' || each == '\\')
      text += {'\\', each};
    else if (each == '\n')
      text += "\\n";
    else if (byte < 0x20 || byte == 0x7F || (isBytes && byte > 0x7F))
      text += {'\\', 'x', "0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    else
      text += each;
  }
  return text + "\"";
}

/// As in "i32", for a number with the vocabulary's marker of a width.
std::string widthName(TypeRef type) {
  if (const Marker* width = type->marker("IntWidth"); width && width->arguments.size() == 2)
    return (width->arguments[1] == "True" ? "i" : "u") + width->arguments[0];
  const Marker* format = type->marker("FloatFormat");
  if (!format || format->arguments.size() != 1 ||
      !isOneOf(format->arguments[0], "float16 bfloat16 float32 float64"))
    return "";
  return (format->arguments[0][0] == 'b' ? "bf" : "f") +
         format->arguments[0].substr(format->arguments[0].size() - 2);
}

/// Without a module it writes for people, and with one it writes an annotation.
class TypePrinter {
public:
  Analyzer* analyzer = nullptr;
  const Module* module = nullptr;
  bool qualifies = false;
  bool hasFailed = false;
  Annotation annotation;

  std::string print(TypeRef type) {
    switch (type->kind) {
    case TypeKind::Unknown: return fail("Unknown");
    case TypeKind::Any: return type->marker("Dynamic") ? use("hasten", "Dynamic") : use("typing", "Any");
    case TypeKind::Never: return use("typing", "Never");
    case TypeKind::None: return "None";
    case TypeKind::Instance: return printInstance(type);
    case TypeKind::Literal:
      return type->isLoose ? name(*type->cls) : use("typing", "Literal") + "[" + value(type) + "]";
    case TypeKind::Tuple:
      return name(*type->cls) + "[" + (type->arguments.empty() ? "()" : list(type->arguments)) + "]";
    case TypeKind::Union: return printUnion(type);
    case TypeKind::Class:
      return use("builtins", "type") + "[" +
             (type->isBare ? name(*type->arguments[0]->cls) : print(type->arguments[0])) + "]";
    case TypeKind::Function: return module ? printCallable(type) : printSignature(type);
    case TypeKind::Overloads: return fail("Overload[" + list(type->arguments) + "]");
    case TypeKind::Module: return module ? use("types", "ModuleType") : "module " + type->module->name;
    case TypeKind::Guard:
      return module ? use("builtins", "bool") : type->text + "[" + print(type->arguments[0]) + "]";
    case TypeKind::Variable:
      if (!type->variable->symbol) return use("typing", "Self");
      hasFailed |= module && &type->variable->symbol->module() != module;
      return type->variable->name;
    }
    return "";
  }

private:
  std::string fail(std::string text) {
    hasFailed = true;
    return text;
  }

  std::string list(const Types& types) {
    std::string text;
    for (TypeRef type : types) text += (text.empty() ? "" : ", ") + print(type);
    return text;
  }

  std::string value(TypeRef literal) {
    return literal->cls->isEnum ? name(*literal->cls) + "." + literal->text : literalText(literal);
  }

  /// A name from a module, imported if need be.
  std::string use(const std::string& home, const std::string& word, const Symbol* meant = nullptr) {
    if (!module) return word;
    if (const Module* source = meant ? nullptr : analyzer->modules.find(*module, home).module)
      meant = analyzer->moduleMember(*source, word).symbol;
    const Symbol* present = analyzer->lookUp(module->scope(), word);
    if (!present)
      annotation.imports.insert({home, word});
    else
      hasFailed |= analyzer->follow(*present).symbol != meant;
    return word;
  }

  /// Where a program would import a class from. Empty if it is private.
  std::string publicHome(const Class& cls) {
    const std::string& home = cls.scope->module->name;
    if (cls.scope->module->origin == Module::Origin::Project) return home;
    const std::string top = home.substr(0, home.find('.'));
    for (const std::string& candidate :
         {std::string("collections.abc"), top.substr(top.starts_with('_')), home}) {
      if (candidate.starts_with('_') || candidate.find("._") != std::string::npos ||
          cls.name.starts_with('_'))
        continue;
      const Module* source = analyzer->modules.find(*module, candidate).module;
      if (source && analyzer->moduleMember(*source, cls.name).symbol == cls.symbol) return candidate;
    }
    return "";
  }

  std::string name(const Class& cls) {
    if (!module) return qualifies && cls.scope->module->name != "builtins" ? cls.fullName : cls.name;
    annotation.classes.push_back(&cls);
    if (!cls.symbol || std::ranges::any_of(cls.node.list("decorator_list"),
                                           [](Node each) { return lastName(each) == "type_check_only"; }))
      return fail(cls.name);
    if (const Class* outer = cls.symbol->scope->cls) return name(*outer) + "." + cls.name;
    if (cls.symbol->scope->parent) return fail(cls.name);
    const Symbol* present = analyzer->lookUp(module->scope(), cls.name);
    if (present && analyzer->follow(*present).symbol == cls.symbol) return cls.name;
    const std::string home = publicHome(cls);
    if (home.empty()) return fail(cls.name);
    const Symbol* imported = module->scope().find(home);
    const Module* source = imported ? analyzer->follow(*imported).module : nullptr;
    return source && source->name == home ? home + "." + cls.name : use(home, cls.name, cls.symbol);
  }

  std::string printInstance(TypeRef type) {
    if (const std::string width = widthName(type); !width.empty()) return use("hasten", width);
    std::string head = type->marker("Elements") ? use("hasten", "Buffer") : name(*type->cls);
    // For people, `list` says as much as `list[Unknown]`.
    const bool isBare = !module && std::ranges::all_of(type->arguments, [](TypeRef each) {
      return each->is(TypeKind::Unknown);
    });
    if (type->arguments.empty() || isBare) return head;
    return head + "[" + list(type->arguments) + (type->isOf("builtins.tuple") ? ", ...]" : "]");
  }

  std::string printUnion(TypeRef type) {
    std::vector<std::string> parts;
    std::string literals;
    for (TypeRef member : type->arguments) {
      if (member->is(TypeKind::Literal) && !member->isLoose) {
        literals += (literals.empty() ? "" : ", ") + value(member);
        continue;
      }
      const std::string part =
          !module && member->is(TypeKind::Function) ? "(" + print(member) + ")" : print(member);
      if (!std::ranges::count(parts, part)) parts.push_back(part);
    }
    std::string text = literals.empty() ? "" : use("typing", "Literal") + "[" + literals + "]";
    for (const std::string& part : parts) text += (text.empty() ? "" : " | ") + part;
    return text;
  }

  std::string printCallable(TypeRef type) {
    Types taken;
    bool isPlain = true;
    for (const Parameter& parameter : type->parameters) {
      isPlain &= parameter.isPositional() && !parameter.hasDefault && !parameter.type->hasUnknown;
      taken.push_back(parameter.type);
    }
    // An inferred result may be the function itself.
    const Analyzer::Nesting nesting(functionDepth_);
    if (nesting.exceeds(4) || !type->typeParameters.empty()) return fail("");
    return use("collections.abc", "Callable") + "[" + (isPlain ? "[" + list(taken) + "]" : "...") + ", " +
           print(analyzer->resultOf(type)) + "]";
  }

  std::string printSignature(TypeRef type) {
    const std::vector<Parameter>& parameters = type->parameters;
    const bool takesAnything = parameters.size() == 2 && parameters[0].collects() && !parameters[0].node &&
                               parameters[0].type->isDynamic();
    std::string text = takesAnything ? "..." : "";
    bool hasStar = false;
    for (size_t i = 0; i < parameters.size() && !takesAnything; ++i) {
      const Parameter& parameter = parameters[i];
      if (i > 0) text += ", ";
      if (parameter.kind == Parameter::Kind::KeywordOnly && !hasStar) text += "*, ";
      hasStar |= !parameter.isPositional();
      text += (parameter.kind == Parameter::Kind::Rest       ? "*"
               : parameter.kind == Parameter::Kind::Keywords ? "**"
                                                             : "") +
              parameter.name;
      const bool isObvious = parameter.type->is(TypeKind::Unknown) ||
                             (i == 0 && parameter.type->variable && !parameter.type->variable->symbol);
      if (parameter.name.empty())
        text += print(parameter.type);
      else if (!isObvious)
        text += ": " + print(parameter.type);
      if (parameter.hasDefault) text += isObvious ? "=..." : " = ...";
    }
    return "(" + text + ")" + (type->result ? " -> " + print(type->result) : "");
  }

  int functionDepth_ = 0;
};

} // namespace

std::string describe(TypeRef type) { return TypePrinter().print(type); }

std::string describeBeside(TypeRef type, TypeRef other) {
  TypePrinter printer;
  printer.qualifies = describe(type) == describe(other);
  return printer.print(type);
}

std::optional<Annotation> annotationFor(Analyzer& analyzer, TypeRef type, const Module& module) {
  TypePrinter printer;
  printer.analyzer = &analyzer;
  printer.module = &module;
  std::string text = printer.print(type);
  printer.annotation.text = std::move(text);
  return printer.hasFailed ? std::nullopt : std::optional(std::move(printer.annotation));
}

} // namespace hasten::check::inference
