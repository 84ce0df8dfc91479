#include "lower/c_types.h"

#include "lower/dtype_names.h"
#include "syntax/vocabulary.h"

namespace hasten::lower {
namespace {

class CTypeReader {
public:
  using Node = syntax::Node;
  using Kind = syntax::Kind;
  using Module = syntax::ProjectModule;

  const syntax::Meanings& meanings;
  /// Aliases can go round in a circle.
  int stepsLeft = 32;

  std::optional<CType> read(const Module& module, Node annotation) {
    if (!annotation || --stepsLeft < 0) return std::nullopt;
    if (annotation.isString()) return readQuoted(module, annotation.name("value"));
    if (annotation.is(Kind::Constant))
      return annotation.value("value").get() == Py_None ? std::optional(CType()) : std::nullopt;
    if (annotation.is(Kind::Subscript)) return readSubscript(module, annotation);
    const syntax::Meaning meaning = meanings.of(module, module.file->scopes->module(), annotation);
    if (meaning.statement.is(Kind::Assign, Kind::AnnAssign, Kind::TypeAlias))
      return read(*meaning.module, meaning.statement["value"]);
    if (meaning.statement) return std::nullopt;
    const std::string word = lastWordOf(nameOf(module, annotation));
    if (word == "str" || word == "Str") return CType{CType::Kind::Text};
    const numpy::Dtype* dtype = numpy::dtypeAnnotated(word);
    if (dtype == nullptr) return std::nullopt;
    return checked(
        {word.ends_with("Array") ? CType::Kind::Array : CType::Kind::Number, std::string(dtype->name)});
  }

private:
  static std::string lastWordOf(const std::string& name) { return name.substr(name.rfind('.') + 1); }

  static std::string nameOf(const Module& module, Node node) {
    const std::string imported = syntax::importedName(module, module.file->scopes->module(), node);
    return imported.empty() && node.is(Kind::Name) ? node.name("id") : imported;
  }

  /// C's own complex numbers and half floats are passed differently on each machine.
  static std::optional<CType> checked(const CType& type) {
    const bool isPlain = !type.dtype.starts_with("complex") && type.dtype != "float16";
    return isPlain || type.kind == CType::Kind::Array ? std::optional(type) : std::nullopt;
  }

  std::optional<CType> readQuoted(const Module& module, const std::string& text) {
    const syntax::Object tree = syntax::parse(text, "<annotation>");
    const syntax::Nodes body = tree ? Node(tree.get()).list("body") : syntax::Nodes();
    return body.size() == 1 && body[0].is(Kind::Expr) ? read(module, body[0]["value"]) : std::nullopt;
  }

  std::optional<CType> readAnnotated(const Module& module, const syntax::Nodes& items) {
    std::optional<CType> type = read(module, items.front());
    for (const Node item : llvm::drop_begin(items)) {
      if (!type || item.is(Kind::Constant)) continue;
      // Anything else may be a `LengthOf` in disguise.
      const std::string maker = item.is(Kind::Call) ? nameOf(module, item["func"]) : "";
      if (!vocabulary::owns(maker)) return std::nullopt;
      if (lastWordOf(maker) != "LengthOf") continue;
      if (item.list("args").size() != 1 || !item.list("args")[0].isString()) return std::nullopt;
      type->lengthOf = item.list("args")[0].name("value");
    }
    return type;
  }

  std::optional<CType> readSubscript(const Module& module, Node annotation) {
    const std::string name = nameOf(module, annotation["value"]);
    const std::string head = lastWordOf(name);
    const Node inside = annotation["slice"];
    if (inside.is(Kind::Tuple) && inside.list("elts").empty()) return std::nullopt;
    const Node first = inside.is(Kind::Tuple) ? inside.list("elts").front() : inside;
    if (head == "Annotated" && inside.is(Kind::Tuple)) return readAnnotated(module, inside.list("elts"));
    if (head == "nullable") {
      std::optional<CType> pointer = read(module, first);
      if (!pointer || (pointer->kind != CType::Kind::Pointer && pointer->kind != CType::Kind::ConstPointer))
        return std::nullopt;
      pointer->isNullable = true;
      return pointer;
    }
    if (head == "Owned" || head == "Borrowed" || head == "Mut") return read(module, first);

    const numpy::Dtype* dtype = numpy::dtypeAnnotated(lastWordOf(nameOf(module, first)));
    const std::optional<CType> element =
        dtype != nullptr ? CType{CType::Kind::Number, std::string(dtype->name)} : read(module, first);
    if (!element || element->kind != CType::Kind::Number) return std::nullopt;
    if (head == "ptr") return checked({CType::Kind::Pointer, element->dtype});
    if (head == "const_ptr") return checked({CType::Kind::ConstPointer, element->dtype});
    if (head == "Buffer") return checked({CType::Kind::Buffer, element->dtype});
    // The vocabulary's `Array` is a tuple.
    if (head != "Array" || vocabulary::owns(name)) return std::nullopt;
    return CType{CType::Kind::Array, element->dtype};
  }
};

} // namespace

std::optional<CType> cTypeOf(const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                             syntax::Node annotation) {
  return CTypeReader{meanings}.read(module, annotation);
}

} // namespace hasten::lower
