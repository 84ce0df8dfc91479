#include "ir/spelling.h"
#include "ir/text.h"

#include <bit>
#include <charconv>

namespace hasten::ir {
namespace {

/// Far above any real function, and small enough that one table of this size is harmless.
constexpr uint32_t kMostIds = 1 << 22;

class Parser : Tokens {
public:
  Parser(std::string_view text, Surroundings* surroundings)
      : Tokens(text), surroundings_(surroundings), valuesLeft_(kMostIds + text.size() * 4) {}

  Module parseModule() {
    while (accept("\n")) {
    }
    expect("hasten_ir");
    if (const Wide version = number(); version != kTextVersion)
      fail("this is version " + toString(version) + " of the IR, and only " + toString(kTextVersion) +
           " is known");
    for (endLine(); !atEnd(); endLine()) parseDeclaration();
    return std::move(module_);
  }

private:
  void mark(const Place& place) {
    if (surroundings_) surroundings_->lines[place] = line();
  }

  int64_t floatBits() {
    if (accept("bits")) return numberOf<int64_t>();
    double value = 0;
    const auto [end, error] = std::from_chars(peek().begin(), peek().end(), value);
    if (error != std::errc() || end != peek().end()) expected("a float");
    take();
    return std::bit_cast<int64_t>(value);
  }

  std::optional<uint32_t> peekId(char prefix) const {
    const std::optional<Wide> index = peek().starts_with(prefix) ? parseWide(peek().substr(1)) : std::nullopt;
    return index && *index >= 0 && *index < kMostIds ? std::optional<uint32_t>(*index) : std::nullopt;
  }

  uint32_t id(char prefix) {
    const std::optional<uint32_t> index = peekId(prefix);
    if (!index) expected(std::string("a name like `") + prefix + "0`");
    take();
    return *index;
  }

  ConstantId constantId() {
    if (peekId('c') >= module_.constants.size()) fail("`" + std::string(peek()) + "` is not defined");
    return ConstantId(id('c'));
  }

  /// Tables are written in order.
  void nextId(char prefix, size_t count) { expect(prefix + std::to_string(count)); }

  void define(char prefix, size_t count) {
    nextId(prefix, count);
    expect("=");
  }

  Storage storage() { return word<Storage>(spelling::kStorages, "a storage"); }
  Rep rep() { return word<Rep>(spelling::kReps, "a rep"); }

  template <class ParseItem>
  void commas(ParseItem parseItem) {
    for (parseItem(); accept(",");) parseItem();
  }

  template <class ParseItem>
  void parenthesized(ParseItem parseItem) {
    expect("(");
    if (peek() != ")") commas(parseItem);
    expect(")");
  }

  Value value() {
    Value result{rep()};
    if (accept("[")) {
      if (!accept("-inf")) result.range.low = number();
      expect(",");
      if (!accept("inf")) result.range.high = number();
      expect("]");
    }
    return result;
  }

  Location location() {
    Location result;
    Span& span = result.span;
    for (int32_t* field : {&span.line, &span.column, &span.endLine, &span.endColumn}) {
      if (field != &span.line) expect(":");
      *field = numberOf<int32_t>();
    }
    if (peekId('c')) result.scope = constantId();
    return result;
  }

  void parseDeclaration() {
    if (surroundings_ && surroundings_->readLine(*this)) return;
    if (accept("constant")) return parseConstant();
    if (accept("export")) return parseExport();
    if (accept("extern")) return parseExtern();
    if (accept("site")) return parseSite();
    if (accept("function")) return parseFunction();
    if (accept("assume")) return module_.assumptions.push_back(constantId());
    if (accept("layout")) {
      define('y', module_.layouts.size());
      Layout& layout = module_.layouts.emplace_back();
      if (peek() != "(") layout.shape = word<Layout::Shape>(spelling::kShapes, "a shape");
      parenthesized([&] { layout.columns.push_back(storage()); });
    } else if (accept("static")) {
      define('s', module_.statics.size());
      module_.statics.add(storage());
    } else if (accept("entry")) {
      mark({Place::Kind::Entry, module_.entries.size()});
      Entry& entry = module_.entries.emplace_back(Entry{numberOf<uint32_t>()});
      if (peekId('f')) entry.function = FunctionId(id('f'));
      entry.deepStack = accept("deep");
    } else {
      expected("a declaration");
    }
  }

  void parseConstant() {
    const size_t count = module_.constants.size();
    mark({Place::Kind::Constant, count});
    define('c', count);
    Constant constant{word<Constant::Kind>(spelling::kConstantKinds, "a kind of constant")};
    if (constant.kind == Constant::Kind::Float)
      constant.number = floatBits();
    else if (parseWide(peek()))
      constant.number = numberOf<int64_t>();
    if (peek().starts_with('"')) constant.text = string();
    if (peek() == "(") parenthesized([&] { constant.items.push_back(constantId()); });
    if (module_.constants.intern(constant).index != count) fail("this constant is defined twice");
  }

  void parseExtern() {
    mark({Place::Kind::Extern, module_.externs.size()});
    define('x', module_.externs.size());
    Extern& callee = module_.externs.emplace_back(Extern{string()});
    parenthesized([&] { callee.params.push_back(rep()); });
    if (accept("->")) callee.result = value();
    callee.effects = word<Extern::Effects>(spelling::kEffects, "its effects");
    callee.fails = accept("fails");
    callee.takesThread = accept("thread");
    callee.consumesFirst = accept("consumes");
  }

  void parseSite() {
    mark({Place::Kind::Site, module_.sites.size()});
    define('t', module_.sites.size());
    expect("module");
    Site& site = module_.sites.emplace_back(Site{numberOf<uint32_t>()});
    expect("at");
    site.location = location();
    if (accept("raises")) {
      site.error = constantId();
      site.message = constantId();
    }
  }

  CValue cValue() {
    CValue result{word<Element>(spelling::kElements, "a type of number")};
    if (accept("as")) result.pointerType = string();
    if (accept("named")) result.name = string();
    return result;
  }

  void parseExport() {
    mark({Place::Kind::Export, module_.exports.size()});
    Export& exported = module_.exports.emplace_back(Export{string()});
    exported.function = FunctionId(id('f'));
    parenthesized([&] { exported.params.push_back(cValue()); });
    if (accept("->")) exported.result = cValue();
  }

  void parseFunction() {
    mark({Place::Kind::Function, module_.functions.size()});
    define('f', module_.functions.size());
    Function& function = module_.functions.emplace_back();
    function.name = string();
    expect("->");
    parenthesized([&] { function.results.push_back(value()); });
    function.hot = accept("hot");
    Directives& directives = function.directives;
    if (accept("opt")) directives.optLevel = word<int>(spelling::kOptLevels, "a level from 0 to 3");
    if (accept("inline")) directives.inlining = Directives::Inlining::Always;
    if (accept("noinline")) directives.inlining = Directives::Inlining::Never;
    directives.fastmath = accept("fastmath");
    directives.parallel = accept("parallel");
    directives.pinsChecks = accept("inline_checks");
    if (accept("features")) directives.features = string();
    if (accept("pins")) function.pinCount = numberOf<uint32_t>();
    if (accept("general")) function.general = FunctionId(id('f'));
    if (accept("owns")) parenthesized([&] { function.ownedParams.push_back(use(function)); });
    expect("{");
    for (endLine(); accept("local"); endLine()) {
      define('l', function.locals.size());
      const auto kind = word<Local::Kind>(spelling::kLocalKinds, "a kind of local");
      function.locals.add({string(), kind});
    }
    for (; accept("name"); endLine()) {
      std::string name = string();
      expect("=");
      commas([&] { function.names[use(function)] = name; });
    }
    while (!accept("}")) parseBlock(function);
  }

  ValueId use(Function& function) {
    const ValueId value(id('%'));
    if (value.index < function.values.size()) return value;
    const size_t added = value.index + 1 - function.values.size();
    if (added > valuesLeft_) fail("the values are numbered too sparsely");
    valuesLeft_ -= added;
    function.values.resize(value.index + 1);
    return value;
  }

  ValueId definition(Function& function) {
    const ValueId defined = use(function);
    expect(":");
    function.values[defined] = value();
    return defined;
  }

  void parseBlock(Function& function) {
    Place place{Place::Kind::Function, module_.functions.size() - 1, BlockId(function.blocks.size())};
    mark(place);
    nextId('b', function.blocks.size());
    Block& block = function.blocks.emplace_back();
    if (peek() == "(") parenthesized([&] { block.params.push_back(definition(function)); });
    block.cold = accept("cold");
    expect(":");
    for (endLine(); peek() != "}" && !peekId('b'); endLine()) {
      place.inst = block.insts.size();
      mark(place);
      block.insts.push_back(parseInst(function));
    }
  }

  void parseImmediate(Inst& inst, char kind, int64_t& slot) {
    if (const char prefix = spelling::idPrefix(kind)) {
      slot = id(prefix);
    } else if (kind == 'W') {
      inst.setWideImmediate(number());
    } else if (kind == 'F') {
      slot = floatBits();
    } else if (kind == 'O') {
      const std::optional<Operator> op = operatorNamed(peek());
      if (!op) expected("an operator");
      take();
      slot = static_cast<int64_t>(*op);
    } else {
      slot = numberOf<int64_t>();
    }
  }

  Inst parseInst(Function& function) {
    Inst inst;
    if (peekId('%')) {
      commas([&] { inst.results.push_back(definition(function)); });
      expect("=");
    }
    const std::optional<Op> op = opNamed(peek());
    if (!op) expected("an op");
    take();
    inst.op = *op;
    if (accept("<")) {
      const std::string_view kinds = info(*op).immediates;
      parseImmediate(inst, kinds.empty() ? '#' : kinds[0], inst.imm);
      if (kinds.size() > 1 && accept(",")) parseImmediate(inst, kinds[1], inst.imm2);
      expect(">");
    }
    if (peekId('%')) commas([&] { inst.operands.push_back(use(function)); });
    if (accept("to") || accept("else")) {
      commas([&] {
        Edge& edge = inst.edges.emplace_back(Edge{BlockId(id('b'))});
        if (peek() == "(") parenthesized([&] { edge.arguments.push_back(use(function)); });
      });
    }
    if (accept("at")) inst.location = function.locations.add(location());
    return inst;
  }

  Module module_;
  Surroundings* surroundings_;
  /// Each number that is skipped takes memory too, so a short text could otherwise ask for any amount.
  size_t valuesLeft_;
};

} // namespace

std::variant<Module, ParseError> parse(std::string_view text, Surroundings* surroundings) {
  try {
    return Parser(text, surroundings).parseModule();
  } catch (ParseError& error) {
    return std::move(error);
  }
}

} // namespace hasten::ir
