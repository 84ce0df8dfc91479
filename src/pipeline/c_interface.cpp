#include "pipeline/c_interface.h"

#include "ir/c_spelling.h"
#include "specialize/c_signatures.h"
#include "support/target_info.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace hasten {
namespace {

constexpr int kLibraryManifestVersion = 1;
constexpr int kPostAbiVersion = 1;

constexpr std::string_view kArrayStruct = R"(#ifndef PP_ARRAY_DEFINED
#define PP_ARRAY_DEFINED
/* An element is at (char*)data + offset_bytes + the sum of each index times its stride, which is in bytes. */
typedef struct __pp_array {
    void* data;
    int64_t ndim;
    const int64_t* shape;
    const int64_t* strides;
    int64_t offset_bytes;
} __pp_array;
#endif

)";

std::string validText(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

/// Nothing in it can end the comment, open another, or make a trigraph.
std::string commentOf(const std::string& text) {
  std::string comment = "/* ";
  for (const char letter : validText(text)) {
    const char last = comment.back();
    if ((last == '*' && letter == '/') || (last == '/' && letter == '*') || (last == '?' && letter == '?'))
      comment += ' ';
    comment += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return comment + " */\n";
}

std::string prototypeOf(const CFunction& function, const std::string& symbol) {
  const ir::Export signature = specialize::signatureInC(function);
  std::vector<std::string> params;
  for (const ir::CValue& param : signature.params)
    params.push_back(ir::spellingInC(param) + " " + param.name);
  return (signature.result ? ir::spellingInC(*signature.result) : "void") + " " + symbol + "(" +
         (params.empty() ? "void" : llvm::join(params, ", ")) + ");\n";
}

std::string layoutOf(const SourceFunction& source) {
  if (!source.ufunc->returnsOutput) return source.ufunc->layout;
  return llvm::join(std::vector<std::string>(source.parameters.size(), "()"), ",") + "->()";
}

std::string headerOf(const Program& program) {
  const CLibrary& library = *program.cLibrary;
  const bool isPost = library.abi == CLibrary::Abi::Post;
  const std::string guard = (isPost ? "PP_" : "HASTEN_") + llvm::StringRef(library.name).upper() + "_H";
  std::string text = commentOf("The C interface of " + library.name + ", written by Hasten.") + "#ifndef " +
                     guard + "\n#define " + guard +
                     "\n\n#include <stdbool.h>\n#include <stdint.h>\n\n"
                     "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
  std::string declarations;
  for (const CName& name : library.names) {
    const SourceFunction& source = program.functions[library.functions[name.call].function];
    const llvm::StringRef summary = llvm::StringRef(name.docstring).trim().split('\n').first.trim();
    declarations += commentOf(program.modules[source.module].name + "." + source.name +
                              (summary.empty() ? "" : ": " + summary.str())) +
                    prototypeOf(library.functions[name.call], name.symbol) + "\n";
  }
  for (const CFunction& function : library.functions)
    if (function.role == CFunction::Role::UfuncLoop)
      declarations += commentOf("The ufunc loop " + layoutOf(program.functions[function.function])) +
                      prototypeOf(function, function.symbols.front()) + "\n";
  if (isPost || declarations.find("__pp_array*") != std::string::npos) text += kArrayStruct;
  return text + declarations +
         commentOf(
             "NULL if this thread's last call returned. If it raised, and so gave zero: \"Type: message\".") +
         prototypeOf(library.functions.back(), library.lastErrorSymbol()) +
         "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}

llvm::json::Value textOrNull(const std::string& text) {
  return text.empty() ? llvm::json::Value(nullptr) : llvm::json::Value(validText(text));
}

/// As postyp names it.
std::string longNameOf(const CType& type) {
  if (type.dtype.empty()) return type.kind == CType::Kind::Text ? "Str" : "";
  std::string name = type.dtype;
  for (size_t place = 0; place < (name.starts_with('u') ? 2 : 1); ++place)
    name[place] = llvm::toUpper(name[place]);
  return name;
}

void writeParameters(llvm::json::OStream& json, const CFunction& function) {
  const std::vector<ir::CValue> params = specialize::signatureInC(function).params;
  auto next = params.begin();
  const auto write = [&](const CType& type, bool isCoreDimension) {
    json.object([&] {
      json.attribute("name", next->name);
      json.attribute("dtype", longNameOf(type));
      json.attribute("is_array", type.kind == CType::Kind::Array);
      json.attribute("is_core_dim", isCoreDimension);
      json.attribute("c_type", ir::spellingInC(*next++));
    });
  };
  const CType count{CType::Kind::Number, "int64"};
  for (const CParameter& parameter : function.parameters) {
    write(parameter.type, false);
    if (parameter.type.kind == CType::Kind::Buffer) write(count, false);
  }
  while (next != params.end()) write(count, true);
}

void writeExport(llvm::json::OStream& json, const Program& program, const CName& name) {
  const CFunction& function = program.cLibrary->functions[name.call];
  const SourceFunction& source = program.functions[function.function];
  const std::string& module = program.modules[source.module].name;
  json.attribute("name", name.name);
  json.attribute("c_symbol", name.symbol);
  json.attribute("kernel_symbol", textOrNull(name.kernelSymbol));
  json.attribute("module", validText(module.substr(module.rfind('.') + 1)));
  json.attribute("kind", !name.aliasOf.empty() ? "alias" : source.ufunc ? "ufunc" : "function");
  json.attribute("alias_of", textOrNull(name.aliasOf));
  json.attributeArray("params", [&] { writeParameters(json, function); });
  json.attribute("return_dtype", textOrNull(longNameOf(function.result)));
  if (name.loopSymbol.empty())
    json.attribute("ufunc", nullptr);
  else
    json.attribute("ufunc",
                   llvm::json::Object{{"loop_symbol", name.loopSymbol}, {"signature", layoutOf(source)}});
  json.attribute("doc", textOrNull(name.docstring));
}

std::string manifestOf(const Program& program, const std::string& triple) {
  const CLibrary& library = *program.cLibrary;
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream json(stream, 2);
  json.object([&] {
    json.attribute("hasten_library", kLibraryManifestVersion);
    if (library.abi == CLibrary::Abi::Post) json.attribute("post_abi", kPostAbiVersion);
    json.attribute("artifact", library.name);
    json.attribute("target", triple.empty() ? std::string(hostTarget().triple) : triple);
    json.attribute("last_error", library.lastErrorSymbol());
    json.attributeArray("exports", [&] {
      for (const CName& name : library.names) json.object([&] { writeExport(json, program, name); });
    });
  });
  return text + "\n";
}

} // namespace

CInterface describeForC(const Program& program, const std::string& triple) {
  return {headerOf(program), manifestOf(program, triple)};
}

} // namespace hasten
