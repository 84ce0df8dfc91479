#include "ir/backend_rules.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <set>

namespace hasten::ir {
namespace {

/// These take room on the stack.
constexpr uint32_t kMostPins = 1 << 16;
constexpr uint64_t kMostStackBytes = 1 << 24;

std::vector<Rep> repsIn(const Function& function, const ValueList& values) {
  std::vector<Rep> reps;
  for (const ValueId value : values) reps.push_back(function.repOf(value));
  return reps;
}

std::vector<Rep> resultRepsOf(const Function& function) {
  std::vector<Rep> reps;
  for (const Value& result : function.results) reps.push_back(result.rep);
  return reps;
}

class BackendRules {
public:
  explicit BackendRules(const Module& module) : module_(module), fastBodies_(module.functions.size()) {}

  void run() {
    using Kind = Place::Kind;
    forEach(Kind::Function, module_.functions, &BackendRules::verifyFunction);
    forEach(Kind::Function, module_.functions, &BackendRules::checkSignature);
    forEach(Kind::Function, module_.functions, &BackendRules::checkBody);
    forEach(Kind::Extern, module_.externs, &BackendRules::checkExtern);
    forEach(Kind::Site, module_.sites, &BackendRules::checkSite);
    forEach(Kind::Entry, module_.entries, &BackendRules::checkEntry);
    forEach(Kind::Export, module_.exports, &BackendRules::checkExport);
    for (const ConstantId id : module_.constants.ids()) {
      place_ = {Kind::Constant, id.index};
      checkConstant(module_.constants[id]);
    }
  }

private:
  template <class Items, class Check>
  void forEach(Place::Kind kind, const Items& items, Check check) {
    for (const auto [index, item] : llvm::enumerate(items)) {
      place_ = {kind, index};
      (this->*check)(item);
    }
  }

  void require(bool condition, const char* message) const {
    if (!condition) throw Violation{message, place_};
  }

  FunctionId current() const { return FunctionId(place_.index); }

  void verifyFunction(const Function& function) const {
    std::optional<Violation> violation = findViolation(module_, function, Stage::Narrowed);
    if (!violation) return;
    violation->place.index = place_.index;
    throw std::move(*violation);
  }

  void checkSignature(const Function& function) {
    require(!llvm::is_contained(resultRepsOf(function), Rep::Int), "an int has no width");
    require(function.pinCount <= kMostPins, "it has too many pins");
    require(!function.directives.parallel || function.results.empty(), "a parallel function has results");
    const llvm::StringRef features = function.directives.features;
    require(features.empty() || llvm::all_of(llvm::split(features, ' '), isPlainSymbol),
            "these are not the names of a processor's features");
    for (const ValueId owned : function.ownedParams)
      require(llvm::is_contained(function.params(), owned), "it owns what is not a parameter");
    if (!function.general) return;
    const Function& general = module_.functions[function.general];
    require(!general.general && !std::exchange(fastBodies_[function.general], current()),
            "a general body belongs to one function, and has none of its own");
    require(repsIn(general, general.params()) == repsIn(function, function.params()) &&
                resultRepsOf(general) == resultRepsOf(function) && general.pinCount == function.pinCount,
            "its general body has another signature");
  }

  void checkBody(const Function& function) {
    definitions_.assign(function.values.size(), nullptr);
    for (const Block& block : function.blocks)
      for (const Inst& inst : block.insts)
        for (const ValueId result : inst.results) definitions_[result] = &inst;
    for (const BlockId id : function.blocks.ids())
      for (const auto [index, inst] : llvm::enumerate(function.blocks[id].insts)) {
        place_.block = id;
        place_.inst = index;
        checkInst(function, inst);
      }
  }

  void checkInst(const Function& function, const Inst& inst) const {
    const auto isMadeBy = [&](ValueId value, Op op) {
      return definitions_[value] && definitions_[value]->op == op;
    };
    switch (inst.op) {
    case Op::IntPosition:
    case Op::FloatWatch:
    case Op::ParallelEnter:
    case Op::ParallelLeave: return require(false, "this op is replaced before a backend sees it");
    case Op::CallFunction: return require(!fastBodies_[FunctionId(inst.imm)], "a general body is called");
    case Op::IntFromFloat:
      return require(function.repOf(inst.result()) != Rep::I128, "it cannot give an i128");
    case Op::IntRefine:
      return require(function.repOf(inst.result()) == function.repOf(inst.operands[0]),
                     "the result differs in width");
    case Op::FixedGlobal:
    case Op::LookupGlobal:
      return require(isMadeBy(inst.operands[0], Op::Constant) && isMadeBy(inst.operands[1], Op::Constant),
                     "a global's module and name have to be constants");
    case Op::StackMemory:
      return require(std::max<uint64_t>(inst.imm, inst.imm2) <= kMostStackBytes &&
                         function.repOf(inst.result()) == Rep::I64,
                     "it gives an i64, for a size and offset that a stack can hold");
    case Op::Traceback: return checkSites(function, inst.operands[0]);
    case Op::Transfer: return checkTransfer(function, inst);
    default: return;
    }
  }

  /// Through the parameters of blocks, the value comes only from the numbers of sites.
  void checkSites(const Function& function, ValueId value) const {
    std::set<ValueId> seen{value};
    for (std::vector<ValueId> work{value}; !work.empty();) {
      const ValueId next = work.back();
      work.pop_back();
      if (const Inst* made = definitions_[next]) {
        require(made->op == Op::IntConstant && made->wideImmediate() >= 0 &&
                    made->wideImmediate() < Wide(module_.sites.size()),
                "its operand is not the number of a site");
        continue;
      }
      require(!llvm::is_contained(function.params(), next), "its operand is not the number of a site");
      for (const Block& block : function.blocks)
        for (const Inst& inst : block.insts)
          for (const Edge& edge : inst.edges)
            for (const auto [param, argument] :
                 llvm::zip(function.blocks[edge.target].params, edge.arguments))
              if (param == next && seen.insert(argument).second) work.push_back(argument);
    }
  }

  void checkTransfer(const Function& function, const Inst& transfer) const {
    const FunctionId otherId = function.general ? function.general : fastBodies_[current()];
    require(bool(otherId), "there is no other body to transfer to");
    const Function& other = module_.functions[otherId];
    const auto converts = [](Rep from, Rep to) { return from == to || (isInteger(from) && isInteger(to)); };
    size_t matches = 0;
    for (const Block& block : other.blocks)
      for (const Inst& resume : block.insts)
        if (resume.op == Op::Resume && resume.imm == transfer.imm) {
          require(std::ranges::equal(repsIn(function, transfer.operands), repsIn(other, resume.operands),
                                     converts),
                  "its values are not those of the resume point");
          ++matches;
        }
    require(matches == 1, "the other body needs one resume point of this number");
  }

  void checkConstant(const Constant& constant) const {
    if (constant.kind != Constant::Kind::Int) return;
    llvm::StringRef digits = constant.text;
    digits.consume_front("-");
    require(digits.consume_front("0x") && !digits.empty() && llvm::all_of(digits, llvm::isHexDigit),
            "an int is written as `hex` gives it");
  }

  void checkExtern(const Extern& callee) const {
    require(isPlainSymbol(callee.symbol), "this is not the name of a C function");
  }

  void checkSite(const Site& site) const {
    const auto isText = [&](ConstantId id) { return module_.constants[id].kind == Constant::Kind::Str; };
    require(!site.error || (isText(site.error) && isText(site.message)),
            "its error and message have to be strings");
  }

  const Function& entered(FunctionId id) const {
    require(id.index < module_.functions.size(), "no such function");
    require(!fastBodies_[id], "a general body is called");
    return module_.functions[id];
  }

  void checkEntry(const Entry& entry) const {
    if (!entry.function) return;
    const Function& function = entered(entry.function);
    require(function.params().empty() && resultRepsOf(function) == std::vector{Rep::Bool, Rep::Object},
            "an entry's function has to be () -> (bool, object)");
  }

  bool carries(Rep rep, const CValue& value) const {
    const auto isInType = [](char letter) {
      return llvm::isAlnum(letter) || llvm::StringRef("_* ").contains(letter);
    };
    require(llvm::all_of(value.pointerType, isInType), "this is not a type of C");
    require(value.name.empty() || isPlainSymbol(value.name), "this is not a name of C");
    return rep == repOfElement(value.element);
  }

  void checkExport(const Export& exported) {
    require(isPlainSymbol(exported.symbol), "this is not the name of a C function");
    require(symbols_.insert(exported.symbol).second, "this symbol is exported twice");
    const Function& function = entered(exported.function);
    const auto matches = [&](Rep rep, const CValue& value) { return carries(rep, value); };
    require(std::ranges::equal(repsIn(function, function.params()), exported.params, matches) &&
                std::ranges::equal(
                    resultRepsOf(function),
                    exported.result ? llvm::ArrayRef(*exported.result) : llvm::ArrayRef<CValue>(), matches),
            "its function has another signature");
  }

  const Module& module_;
  Place place_;
  /// For each general body.
  Table<FunctionId, FunctionId> fastBodies_;
  /// Those of the function in hand. A parameter has none.
  Table<ValueId, const Inst*> definitions_;
  std::set<std::string> symbols_;
};

} // namespace

bool isPlainSymbol(std::string_view name) {
  return !name.empty() && !llvm::isDigit(name[0]) &&
         llvm::all_of(name, [](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
}

std::optional<Violation> checkForBackends(const Module& module) {
  try {
    BackendRules(module).run();
  } catch (Violation& violation) {
    return std::move(violation);
  }
  return std::nullopt;
}

} // namespace hasten::ir
