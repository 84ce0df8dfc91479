#include "lower/foreign_stubs.h"

#include "lower/c_types.h"

namespace hasten::lower {
namespace {

class StubReader {
public:
  using Node = syntax::Node;
  using Kind = syntax::Kind;

  const syntax::Meanings& meanings;
  const syntax::ProjectModule& module;
  Node decorator;
  ForeignFunction stub;

  std::string makerOf(const syntax::ProjectModule& home, Node call) const {
    return call.is(Kind::Call) ? meanings.of(home, home.file->scopes->module(), call["func"]).libraryName()
                               : "";
  }

  /// Null if it is absent or None.
  Node argument(size_t position, std::string_view keyword) const {
    Node given = position < decorator.list("args").size() ? decorator.list("args")[position] : Node();
    for (const Node each : decorator.list("keywords"))
      if (each.name("arg") == keyword) given = each["value"];
    return given.is(Kind::Constant) && given.value("value").get() == Py_None ? Node() : given;
  }

  bool readTypes(Node definition) {
    for (const Node parameter : syntax::parametersOf(definition)) {
      const std::optional<CType> type = cTypeOf(meanings, module, parameter["annotation"]);
      if (!type || type->kind == CType::Kind::Void || type->kind == CType::Kind::Text ||
          type->kind == CType::Kind::Array)
        return false;
      stub.parameters.push_back(*type);
    }
    const std::optional<CType> result = cTypeOf(meanings, module, definition["returns"]);
    stub.result = result.value_or(CType());
    return result && result->kind <= CType::Kind::Number;
  }

  /// With CPython there, the stub's wrapper finds the function.
  bool readPlace(Node definition, bool isBind) {
    const Node symbol = argument(isBind ? SIZE_MAX : 0, "symbol");
    Node library = isBind ? argument(0, "lib") : argument(1, "library");
    if (isBind && library) {
      const syntax::Meaning meaning = meanings.of(module, module.file->scopes->module(), library);
      const bool isGlobal = meaning.statement.is(Kind::Assign, Kind::AnnAssign);
      const Node call = isGlobal ? meaning.statement["value"] : library;
      if (makerOf(isGlobal ? *meaning.module : module, call) != "hasten.ffi.library" ||
          call.list("args").size() != 1)
        return false;
      library = call.list("args")[0];
    }
    if ((symbol && !symbol.isString()) || (library && !library.isString())) return false;
    stub.symbol = symbol ? symbol.name("value") : definition.name("name");
    if (!library) return true;
    const syntax::Object found =
        syntax::Object::import("ctypes.util")["find_library"].call({library.value("value")});
    stub.library = found.get() == Py_None ? library.name("value") : found.text();
    return true;
  }
};

} // namespace

std::optional<ForeignFunction> describeStub(const Program& program, const syntax::Meanings& meanings,
                                            const syntax::ProjectModule& module, syntax::Node definition) {
  const syntax::Nodes decorators = definition.list("decorator_list");
  if (decorators.size() != 1 || meanings.definitionOf(module, definition.name("name")) != definition)
    return std::nullopt;
  StubReader reader{meanings, module, decorators.front()};
  const std::string maker = reader.makerOf(module, decorators.front());
  const bool isBind = maker == "hasten.ffi.bind";
  if ((!isBind && maker != "hasten.native.extern") || !reader.readTypes(definition) ||
      (program.isStandalone && !reader.readPlace(definition, isBind)))
    return std::nullopt;
  const syntax::Node pure = reader.argument(isBind ? SIZE_MAX : 2, "pure");
  reader.stub.isPure = pure.is(syntax::Kind::Constant) && pure.value("value").get() == Py_True;
  return std::move(reader.stub);
}

} // namespace hasten::lower
