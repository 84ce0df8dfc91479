#include "specialize/array_guesses.h"

#include "lower/dtype_names.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::specialize {
namespace {

using ir::Op;

/// What is known or suggested of one parameter.
struct Evidence {
  ArrayForm declared;
  bool isArray = false;
  int leastRank = 0;
  /// Its elements are subscripts or bounds of a range.
  bool holdsIndexes = false;
};

/// Reads "ndarray[float64,2]", "npt.NDArray[np.int32]", "Array[Float64, Shape[3, None]]" and the like.
Evidence evidenceIn(llvm::StringRef annotation) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(annotation, words, "[](),.'\"| ");
  const llvm::StringRef head = annotation.split('[').first.trim().split(' ').first;
  const llvm::StringRef type = head.substr(head.rfind('.') + 1);
  const auto namesNdarray = [](llvm::StringRef word) { return word.equals_insensitive("ndarray"); };
  Evidence evidence{.isArray = type.ends_with("Array") || namesNdarray(type) ||
                               (type == "Optional" && llvm::any_of(words, namesNdarray))};
  if (!evidence.isArray) return evidence;
  // A shape is written as `Shape[3, None]` or as `tuple[int, int]`, and `@jit` gives a plain number.
  bool inShape = false;
  for (const llvm::StringRef word : words) {
    int number = 0;
    const bool isNumber = llvm::to_integer(word, number);
    if (inShape && (isNumber || word == "int" || word == "None"))
      ++evidence.declared.rank;
    else if (isNumber && type == "ndarray")
      evidence.declared.rank = number;
    else if (const numpy::Dtype* dtype = numpy::dtypeAnnotated(word))
      evidence.declared.dtype = dtype->name;
    if (!isNumber && word != "int" && word != "None")
      inShape = word == "Shape" || word.equals_insensitive("tuple");
  }
  if (annotation.contains("...") || evidence.declared.rank > numpy::kMostDimensions)
    evidence.declared.rank = 0;
  return evidence;
}

/// NumPy's functions that give an array of the same rank as their first argument.
constexpr llvm::StringLiteral kSameRank[] = {"array",      "asarray",   "ascontiguousarray", "copy",
                                             "empty_like", "full_like", "ones_like",         "zeros_like"};

/// Follows each parameter through subscripts, loops, copies, `.shape` and variables.
class UseReader {
public:
  UseReader(World& world, const Body& body, std::vector<Evidence>& evidence, bool namesNumpy)
      : constants_(world.program.constants), body_(body), evidence_(evidence), namesNumpy_(namesNumpy) {}

  void run() {
    for (const ir::BlockId id : body_.cfg.order())
      for (const ir::Inst& inst : body_.function.blocks[id].insts) read(inst);
  }

private:
  struct Source {
    size_t parameter;
    /// How many indexes have been applied to it.
    int depth = 0;
    bool isShape = false;
  };

  const Source* sourceOf(ir::ValueId value) const {
    const auto found = values_.find(value);
    return found == values_.end() ? nullptr : &found->second;
  }

  const ir::Constant* constantOf(ir::ValueId value) const {
    const ir::Inst& inst = body_.definitionOf(value);
    return inst.op == Op::Constant ? &constants_[ir::ConstantId(inst.imm)] : nullptr;
  }

  void needRank(const Source& source, int rank) {
    Evidence& evidence = evidence_[source.parameter];
    evidence.isArray = true;
    evidence.leastRank = std::max(evidence.leastRank, rank);
  }

  void useAsIndex(ir::ValueId value) {
    if (const Source* source = sourceOf(value); source != nullptr && source->depth > 0 && !source->isShape)
      evidence_[source->parameter].holdsIndexes = true;
  }

  /// How many axes the key takes, and how many of those it removes.
  std::pair<int, int> axesOf(ir::ValueId key) {
    const ir::Inst& maker = body_.definitionOf(key);
    const ir::Constant* constant = constantOf(key);
    if (constant != nullptr && constant->kind == ir::Constant::Kind::Tuple)
      return {constant->items.size(), constant->items.size()};
    if (constant != nullptr && constant->kind != ir::Constant::Kind::Int) return {0, 0};
    // That is likely to be `np.newaxis`.
    if (maker.op == Op::GetAttribute && constantOf(maker.operands[1])->text == "newaxis") return {0, 0};
    if (maker.op == Op::MakeSlice) return {1, 0};
    useAsIndex(key);
    if (maker.op != Op::MakeTuple) return {1, 1};
    std::pair<int, int> total;
    for (const ir::ValueId item : maker.operands) {
      const auto [taken, removed] = axesOf(item);
      total = {total.first + taken, total.second + removed};
    }
    return total;
  }

  void readSubscript(const ir::Inst& inst) {
    const bool isSlice = inst.op == Op::GetSlice || inst.op == Op::SetSlice;
    const auto [taken, removed] = isSlice ? std::pair(1, 0) : axesOf(inst.operands[1]);
    const Source* source = sourceOf(inst.operands[0]);
    if (source == nullptr || taken == 0) return;
    if (!source->isShape) {
      needRank(*source, source->depth + taken);
      if (!inst.results.empty()) values_[inst.result()] = {source->parameter, source->depth + removed};
    } else if (const ir::Constant* axis = isSlice ? nullptr : constantOf(inst.operands[1])) {
      needRank(*source,
               source->depth + 1 +
                   static_cast<int>(std::clamp<ir::Wide>(ir::parseWide(axis->text).value_or(0), 0, 8)));
    }
  }

  void readCall(const ir::Inst& inst) {
    // The operands are the callee, its receiver, the keywords' names and the arguments.
    constexpr size_t kFirstArgument = 3;
    const auto arguments = llvm::ArrayRef<ir::ValueId>(inst.operands).drop_front(kFirstArgument);
    const ir::Inst& callee = body_.definitionOf(inst.operands[0]);
    const Source* first = arguments.empty() ? nullptr : sourceOf(arguments[0]);
    if (callee.op == Op::LoadGlobal) {
      const std::string& name = constants_[ir::ConstantId(callee.imm)].text;
      if (name == "range") std::ranges::for_each(arguments, std::bind_front(&UseReader::useAsIndex, this));
      if (name == "enumerate" || name == "zip" || name == "reversed")
        for (const ir::ValueId argument : arguments) iterated(sourceOf(argument));
    } else if (callee.op == Op::GetMethod) {
      const std::string& name = constantOf(callee.operands[1])->text;
      if (const Source* receiver = sourceOf(callee.operands[0])) {
        if (name == "copy" || name == "astype") values_[inst.result()] = *receiver;
      } else if (first != nullptr && llvm::is_contained(kSameRank, name)) {
        values_[inst.result()] = *first;
      }
    }
  }

  /// What its items are. Any list is iterated, so that suggests an array only where NumPy is named too.
  std::optional<Source> iterated(const Source* source) {
    if (source == nullptr || source->isShape || !namesNumpy_) return std::nullopt;
    needRank(*source, source->depth + 1);
    return Source{source->parameter, source->depth + 1};
  }

  void read(const ir::Inst& inst) {
    const Source* first = inst.operands.empty() ? nullptr : sourceOf(inst.operands[0]);
    switch (inst.op) {
    case Op::LoadLocal:
      if (std::cmp_less(inst.imm, evidence_.size()))
        values_[inst.result()] = {static_cast<size_t>(inst.imm)};
      else if (variables_.contains(inst.imm))
        values_[inst.result()] = variables_.at(inst.imm);
      return;
    case Op::StoreLocal:
      if (first != nullptr) variables_[inst.imm] = *first;
      return;
    case Op::GetItem:
    case Op::SetItem:
    case Op::GetSlice:
    case Op::SetSlice: return readSubscript(inst);
    case Op::GetAttribute:
      if (first != nullptr && constantOf(inst.operands[1])->text == "T") values_[inst.result()] = *first;
      if (first == nullptr || constantOf(inst.operands[1])->text != "shape") return;
      needRank(*first, first->depth + 1);
      values_[inst.result()] = {first->parameter, first->depth, true};
      return;
    case Op::Unpack:
      if (first != nullptr && first->isShape)
        needRank(*first, first->depth + static_cast<int>(inst.results.size()));
      return;
    case Op::LoopBegin:
      if (const std::optional<Source> item = iterated(first)) variables_[inst.imm] = *item;
      return;
    case Op::LoopNext:
      if (variables_.contains(inst.imm)) values_[inst.result()] = variables_.at(inst.imm);
      return;
    case Op::Call: return readCall(inst);
    default: return;
    }
  }

  const ir::ConstantPool& constants_;
  const Body& body_;
  std::vector<Evidence>& evidence_;
  const bool namesNumpy_;
  std::map<ir::ValueId, Source> values_;
  std::map<int64_t, Source> variables_;
};

/// The dtypes to try for data and for indexes, and the rank to try where nothing shows one.
struct Attempt {
  const char* data;
  const char* indexes;
  int rank;
};
constexpr Attempt kAttempts[] = {{"float64", "int64", 1},
                                 {"float64", "int32", 1},
                                 {"float64", "int64", 2},
                                 {"int64", "int64", 1},
                                 {"float32", "int32", 1}};
constexpr size_t kMostNamedDtypes = 2;

std::vector<Attempt> attemptsIn(const SourceModule& module) {
  std::vector<Attempt> attempts(std::begin(kAttempts), std::end(kAttempts));
  for (const std::string& dtype : module.namedDtypes)
    if (attempts.size() < std::size(kAttempts) + kMostNamedDtypes &&
        std::ranges::none_of(attempts, [&](const Attempt& attempt) { return attempt.data == dtype; }))
      attempts.push_back({dtype.c_str(), "int64", 1});
  return attempts;
}

} // namespace

std::vector<std::vector<ArrayForm>> guessArrays(World& world, SourceFunctionId function) {
  const SourceFunction& source = world.program.functions[function];
  std::vector<std::vector<ArrayForm>> guesses;
  const auto add = [&](std::vector<ArrayForm> guess) {
    if (std::ranges::any_of(guess, &ArrayForm::rank) && !llvm::is_contained(guesses, guess))
      guesses.push_back(std::move(guess));
  };
  if (!world.program.isStableBuiltin("numpy")) return guesses;
  for (const std::vector<std::string>& signature : source.observedSignatures) {
    std::vector<ArrayForm> guess;
    for (const std::string& annotation : signature) {
      const ArrayForm seen = evidenceIn(annotation).declared;
      guess.push_back(seen.dtype.empty() ? ArrayForm() : seen);
    }
    add(std::move(guess));
  }
  if (!source.observedSignatures.empty()) return guesses;

  std::vector<Evidence> evidence;
  for (const Parameter& parameter : source.parameters) evidence.push_back(evidenceIn(parameter.annotation));
  const std::vector<Evidence> annotated = evidence;
  UseReader(world, *world.bodyOf(function), evidence,
            source.globalsRead.contains("np") || source.globalsRead.contains("numpy"))
      .run();
  for (const Attempt& attempt : attemptsIn(world.program.modules[source.module])) {
    std::vector<ArrayForm> guess(evidence.size());
    for (const auto [form, found, stated, parameter] :
         llvm::zip(guess, evidence, annotated, source.parameters)) {
      const bool isOtherwise = !stated.isArray && !parameter.annotation.empty();
      if (!found.isArray || isOtherwise || parameter.kind >= Parameter::Kind::Varargs) continue;
      form = found.declared;
      if (form.dtype.empty()) form.dtype = found.holdsIndexes ? attempt.indexes : attempt.data;
      if (form.rank == 0)
        form.rank = found.leastRank > 0 ? std::min(found.leastRank, numpy::kMostDimensions) : attempt.rank;
    }
    add(std::move(guess));
  }
  return guesses;
}

int likelyRank(World& world, SourceFunctionId function, size_t parameter) {
  std::vector<Evidence> evidence;
  for (const Parameter& each : world.program.functions[function].parameters)
    evidence.push_back(evidenceIn(each.annotation));
  if (const Body* body = world.bodyOf(function)) UseReader(world, *body, evidence, true).run();
  const Evidence& found = evidence[parameter];
  return found.declared.rank != 0 ? found.declared.rank
                                  : std::clamp(found.leastRank, 1, numpy::kMostDimensions);
}

} // namespace hasten::specialize
