#include "ir/spelling.h"
#include "ir/text.h"

#include <bit>
#include <charconv>

namespace hasten::ir {
namespace {

template <class Words, class Enum>
std::string spell(const Words& words, Enum value) {
  return std::string(words[static_cast<size_t>(value)]);
}

template <class IdType>
std::string name(char prefix, IdType id) {
  return prefix + std::to_string(id.index);
}

/// Shortest round-trip text, except for a NaN, whose bits matter.
std::string floatText(int64_t bits) {
  const auto value = std::bit_cast<double>(bits);
  if (value != value) return "bits " + std::to_string(bits);
  std::array<char, 32> buffer{};
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr};
}

template <class Items, class Show>
std::string commas(const Items& items, Show show) {
  std::string result;
  for (const auto& item : items) result += (result.empty() ? "" : ", ") + show(item);
  return result;
}

std::string valueText(const Value& value) {
  const bool ranged = isInteger(value.rep) && value.range != Range::all();
  return spell(spelling::kReps, value.rep) + (ranged ? " " + toString(value.range) : "");
}

std::string constantText(const Constant& constant) {
  std::string text = spell(spelling::kConstantKinds, constant.kind);
  if (constant.kind == Constant::Kind::Float)
    text += " " + floatText(constant.number);
  else if (constant.number != 0)
    text += " " + std::to_string(constant.number);
  if (!constant.text.empty()) text += " " + stringToken(constant.text);
  if (!constant.items.empty())
    text += " (" + commas(constant.items, [](auto c) { return name('c', c); }) + ")";
  return text;
}

std::string locationText(const Location& location) {
  const Span& span = location.span;
  return " at " + std::to_string(span.line) + ":" + std::to_string(span.column) + ":" +
         std::to_string(span.endLine) + ":" + std::to_string(span.endColumn) +
         (location.scope ? " " + name('c', location.scope) : "");
}

class FunctionPrinter {
public:
  FunctionPrinter(const Module& module, const Function& function) : module_(module), function_(function) {}

  std::string print(Names names) {
    out_ = stringToken(function_.name) + " -> (" + commas(function_.results, valueText) + ")";
    if (function_.hot) out_ += " hot";
    const Directives& directives = function_.directives;
    if (directives.optLevel) out_ += " opt " + std::to_string(*directives.optLevel);
    if (directives.inlining == Directives::Inlining::Always) out_ += " inline";
    if (directives.inlining == Directives::Inlining::Never) out_ += " noinline";
    if (directives.fastmath) out_ += " fastmath";
    if (directives.parallel) out_ += " parallel";
    if (directives.pinsChecks) out_ += " inline_checks";
    if (!directives.features.empty()) out_ += " features " + stringToken(directives.features);
    if (function_.pinCount != 0) out_ += " pins " + std::to_string(function_.pinCount);
    if (function_.general) out_ += " general " + name('f', function_.general);
    if (!function_.ownedParams.empty()) out_ += " owns (" + uses(function_.ownedParams) + ")";
    out_ += " {\n";
    for (const LocalId id : function_.locals.ids()) {
      const Local& local = function_.locals[id];
      out_ += "  local " + name('l', id) + " = " + spell(spelling::kLocalKinds, local.kind) + " " +
              stringToken(local.name) + "\n";
    }
    if (names == Names::Keep) printNames();
    for (const BlockId id : function_.blocks.ids()) {
      const Block& block = function_.blocks[id];
      out_ += name('b', id) + (block.params.empty() ? "" : "(" + definitions(block.params) + ")") +
              (block.cold ? " cold:\n" : ":\n");
      for (const Inst& inst : block.insts) printInst(inst);
    }
    return out_ + "}\n";
  }

private:
  static std::string uses(const ValueList& values) {
    return commas(values, [](ValueId value) { return name('%', value); });
  }

  void printNames() {
    std::map<std::string, ValueList> values;
    for (const auto& [value, name] : function_.names) values[name].push_back(value);
    for (const auto& [name, named] : values)
      out_ += "  name " + stringToken(name) + " = " + uses(named) + "\n";
  }

  std::string definitions(const ValueList& values) const {
    return commas(values, [&](ValueId v) { return name('%', v) + ": " + valueText(function_.values[v]); });
  }

  static std::string immediate(const Inst& inst, char kind, int64_t value) {
    if (const char prefix = spelling::idPrefix(kind)) return prefix + std::to_string(value);
    if (kind == 'W') return toString(inst.wideImmediate());
    if (kind == 'F') return floatText(value);
    if (kind == 'O') return std::string(nameOf(static_cast<Operator>(value)));
    return std::to_string(value);
  }

  /// What an id stands for, to save the reader looking it up.
  std::string gloss(char kind, int64_t id) const {
    const auto index = static_cast<size_t>(id);
    if (kind == 'C' && index < module_.constants.size())
      return constantText(module_.constants[ConstantId(id)]).substr(0, 60);
    if (kind == 'L' && index < function_.locals.size())
      return stringToken(function_.locals[LocalId(id)].name);
    if (kind == 'X' && index < module_.externs.size())
      return stringToken(module_.externs[ExternId(id)].symbol);
    if (kind == 'U' && index < module_.functions.size())
      return stringToken(module_.functions[FunctionId(id)].name);
    return "";
  }

  void printInst(const Inst& inst) {
    const std::string_view kinds = info(inst.op).immediates;
    out_ += "  " + definitions(inst.results) + (inst.results.empty() ? "" : " = ");
    out_ += info(inst.op).text;
    if (kinds.empty() ? inst.imm != 0 : kinds != "#" || inst.imm != 0) {
      out_ += "<" + immediate(inst, kinds.empty() ? '#' : kinds[0], inst.imm);
      if (kinds.size() > 1) out_ += ", " + immediate(inst, kinds[1], inst.imm2);
      out_ += ">";
    }
    if (!inst.operands.empty()) out_ += " " + uses(inst.operands);
    if (!inst.edges.empty()) {
      out_ += has(inst.op, Terminator) ? " to " : " else ";
      out_ += commas(inst.edges, [](const Edge& edge) {
        return name('b', edge.target) + (edge.arguments.empty() ? "" : "(" + uses(edge.arguments) + ")");
      });
    }
    if (inst.location) out_ += locationText(function_.locations[inst.location]);
    if (const std::string note = kinds.empty() ? "" : gloss(kinds[0], inst.imm); !note.empty())
      out_ += "  ; " + note;
    out_ += "\n";
  }

  const Module& module_;
  const Function& function_;
  std::string out_;
};

std::string externText(const Extern& callee) {
  std::string text = stringToken(callee.symbol) + " (" +
                     commas(callee.params, [](Rep rep) { return spell(spelling::kReps, rep); }) + ")";
  if (callee.result) text += " -> " + valueText(*callee.result);
  return text + " " + spell(spelling::kEffects, callee.effects) + (callee.fails ? " fails" : "") +
         (callee.takesThread ? " thread" : "") + (callee.consumesFirst ? " consumes" : "");
}

std::string cValueText(const CValue& value) {
  return spell(spelling::kElements, value.element) +
         (value.pointerType.empty() ? "" : " as " + stringToken(value.pointerType)) +
         (value.name.empty() ? "" : " named " + stringToken(value.name));
}

std::string exportText(const Export& exported) {
  return stringToken(exported.symbol) + " " + name('f', exported.function) + " (" +
         commas(exported.params, cValueText) + ")" +
         (exported.result ? " -> " + cValueText(*exported.result) : "");
}

} // namespace

std::string print(const Module& module, const Function& function, Names names) {
  return FunctionPrinter(module, function).print(names);
}

std::string print(const Module& module, Names names) {
  const auto storageText = [](Storage storage) { return spell(spelling::kStorages, storage); };
  std::string out = "hasten_ir " + std::to_string(kTextVersion) + "\n";
  for (const ConstantId id : module.constants.ids())
    out += "constant " + name('c', id) + " = " + constantText(module.constants[id]) + "\n";
  for (const LayoutId id : module.layouts.ids()) {
    const Layout& layout = module.layouts[id];
    out += "layout " + name('y', id) + " = " +
           (layout.shape == Layout::Shape::List ? "" : spell(spelling::kShapes, layout.shape));
    out += "(" + commas(layout.columns, storageText) + ")\n";
  }
  for (const StaticId id : module.statics.ids())
    out += "static " + name('s', id) + " = " + storageText(module.statics[id]) + "\n";
  for (const ExternId id : module.externs.ids())
    out += "extern " + name('x', id) + " = " + externText(module.externs[id]) + "\n";
  for (const SiteId id : module.sites.ids()) {
    const Site& site = module.sites[id];
    out += "site " + name('t', id) + " = module " + std::to_string(site.module) + locationText(site.location);
    if (site.error) out += " raises " + name('c', site.error) + " " + name('c', site.message);
    out += "\n";
  }
  for (const Entry& entry : module.entries) {
    out += "entry " + std::to_string(entry.sourceFunction);
    out += (entry.function ? " " + name('f', entry.function) : "") + (entry.deepStack ? " deep\n" : "\n");
  }
  for (const Export& exported : module.exports) out += "export " + exportText(exported) + "\n";
  for (const ConstantId id : module.assumptions) out += "assume " + name('c', id) + "\n";
  for (const FunctionId id : module.functions.ids())
    out += "\nfunction " + name('f', id) + " = " + print(module, module.functions[id], names);
  return out;
}

} // namespace hasten::ir
