// Each record is an array, in the order in which python/hasten/backends/_reader.py unpacks it.
#include "pipeline/ir_view.h"

#include "ir/spelling.h"
#include "pipeline/ir_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace hasten {
namespace {

namespace spelling = ir::spelling;
using llvm::json::Array;
using Json = llvm::json::Value;

template <class Words, class Enum>
Json wordOf(const Words& words, Enum value) {
  return llvm::StringRef(words[static_cast<size_t>(value)]);
}

/// For what need not be UTF-8.
Json hexOf(const std::string& bytes) { return llvm::toHex(bytes); }

template <class Tag>
Json jsonOf(Id<Tag> id) {
  return id ? Json(id.index) : nullptr;
}

Json jsonOf(ir::Rep rep) { return wordOf(spelling::kReps, rep); }
Json jsonOf(ir::Storage storage) { return wordOf(spelling::kStorages, storage); }

Json jsonOf(const ir::Value& value) {
  const auto bound = [&](ir::Wide limit) {
    const bool isOpen =
        !isInteger(value.rep) || limit == ir::Range::kInfinity || limit == -ir::Range::kInfinity;
    return isOpen ? Json(nullptr) : ir::toString(limit);
  };
  return Array{jsonOf(value.rep), bound(value.range.low), bound(value.range.high)};
}

Json jsonOf(const ir::Location& location) {
  const Span& span = location.span;
  return Array{span.line, span.column, span.endLine, span.endColumn, jsonOf(location.scope)};
}

Json jsonOf(const ir::CValue& value) {
  return Array{wordOf(spelling::kElements, value.element), value.pointerType, value.name};
}

template <class Items, class Convert>
Json arrayOf(const Items& items, Convert convert) {
  Array array;
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

template <class Items>
Json arrayOf(const Items& items) {
  return arrayOf(items, [](const auto& item) { return jsonOf(item); });
}

Json immediatesOf(const ir::Inst& inst) {
  const std::string_view kinds = info(inst.op).immediates;
  Array immediates;
  for (const auto [kind, number] : llvm::zip(kinds, std::array{inst.imm, inst.imm2}))
    immediates.push_back(Array{std::string(1, kind), kind == 'W'   ? Json(ir::toString(inst.wideImmediate()))
                                                     : kind == 'O' ? std::string(nameOf(ir::Operator(number)))
                                                                   : Json(number)});
  return immediates;
}

Json bodyRecord(const ir::Function& function) {
  const auto edgeOf = [](const ir::Edge& edge) { return Array{edge.target.index, arrayOf(edge.arguments)}; };
  const auto instOf = [&](const ir::Inst& inst) {
    return Array{llvm::StringRef(info(inst.op).text),
                 arrayOf(inst.results),
                 arrayOf(inst.operands),
                 immediatesOf(inst),
                 arrayOf(inst.edges, edgeOf),
                 inst.location ? jsonOf(function.locations[inst.location]) : nullptr};
  };
  return arrayOf(function.blocks, [&](const ir::Block& block) {
    return Array{arrayOf(block.params), block.cold, arrayOf(block.insts, instOf)};
  });
}

Json functionRecord(const backend::Input& input, ir::FunctionId id) {
  const ir::Function& function = input.module.functions[id];
  const backend::Origin origin = id.index < input.origins.size() ? input.origins[id] : backend::Origin();
  return Array{
      hexOf(function.name),
      Array{hexOf(origin.module), hexOf(origin.file), origin.line, origin.isPrelude},
      arrayOf(function.values),
      arrayOf(function.names, [](const auto& name) { return Array{name.first.index, hexOf(name.second)}; }),
      arrayOf(function.results),
      arrayOf(function.ownedParams),
      jsonOf(function.general),
      function.hot,
      function.directives.parallel,
      bodyRecord(function)};
}

Json constantRecord(const ir::Constant& constant) {
  return Array{wordOf(spelling::kConstantKinds, constant.kind), constant.number, hexOf(constant.text),
               arrayOf(constant.items)};
}

Json layoutRecord(const ir::Layout& layout) {
  return Array{wordOf(spelling::kShapes, layout.shape), arrayOf(layout.columns)};
}

Json externRecord(const ir::Extern& callee) {
  return Array{callee.symbol,
               arrayOf(callee.params),
               callee.result ? jsonOf(callee.result->rep) : nullptr,
               wordOf(spelling::kEffects, callee.effects),
               callee.fails,
               callee.takesThread,
               callee.consumesFirst};
}

Json siteRecord(const ir::Site& site) {
  return Array{site.location.span.line, jsonOf(site.error), jsonOf(site.message)};
}

Json exportRecord(const ir::Export& exported) {
  return Array{exported.symbol, exported.function.index, arrayOf(exported.params),
               exported.result ? jsonOf(*exported.result) : nullptr};
}

} // namespace

std::string viewOfIr(const backend::Input& input, const Packaging& packaging) {
  const ir::Module& module = input.module;
  const Json view = llvm::json::Object{
      {"text", printIrFile(input, packaging, Seal::Without)},
      {"name", hexOf(packaging.name)},
      {"form", wordOf(kFormNames, input.form)},
      {"header", hexOf(input.header)},
      {"payload", hexOf(input.payload)},
      {"constants", arrayOf(module.constants.ids(),
                            [&](ir::ConstantId id) { return constantRecord(module.constants[id]); })},
      {"layouts", arrayOf(module.layouts, layoutRecord)},
      {"statics", arrayOf(module.statics)},
      {"externs", arrayOf(module.externs, externRecord)},
      {"sites", arrayOf(module.sites, siteRecord)},
      {"entries", arrayOf(module.entries, [](const ir::Entry& entry) { return jsonOf(entry.function); })},
      {"exports", arrayOf(module.exports, exportRecord)},
      {"functions",
       arrayOf(module.functions.ids(), [&](ir::FunctionId id) { return functionRecord(input, id); })}};
  std::string text;
  llvm::raw_string_ostream(text) << view;
  return text;
}

} // namespace hasten
