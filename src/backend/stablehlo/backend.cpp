#include "backend/stablehlo/backend.h"

#include "backend/stablehlo/arrays.h"
#include "backend/stablehlo/translator.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace hasten::stablehlo {
namespace {

/// The version of what a module says about its results.
constexpr int kLayoutVersion = 1;

Item declareParameter(Graph& graph, const Parameter& parameter, Values& tensors) {
  using Sort = Parameter::Kind;
  Item item{parameter.kind == Sort::Tuple ? Item::Kind::Tuple : Item::Kind::None};
  for (const Parameter& each : parameter.items) item.items.push_back(declareParameter(graph, each, tensors));
  if (parameter.kind == Sort::Tuple || parameter.kind == Sort::None) return item;
  const Value tensor = tensors.emplace_back(graph.fresh({Dtype::named(parameter.dtype), parameter.shape}));
  if (parameter.kind == Sort::Number)
    return Item::number(parameter.constant ? graph.integer(*parameter.constant, tensor.dtype()) : tensor);
  return {parameter.kind == Sort::Array ? Item::Kind::Array : Item::Kind::Scalar, tensor};
}

class ResultWriter {
public:
  ResultWriter(State& state, const Values& parameters) : state_(state), parameters_(parameters) {}

  Values results;
  std::vector<std::string> words;

  void write(const Item& item) {
    switch (item.kind) {
    case Item::Kind::Absent:
    case Item::Kind::None: return words.push_back("none");
    case Item::Kind::Number: return give("number", item.value);
    case Item::Kind::Scalar: return give("scalar", item.value);
    case Item::Kind::Array: return writeArray(item);
    case Item::Kind::Either: give("either", item.value); break;
    case Item::Kind::Tuple:
    case Item::Kind::List:
      words.push_back((item.is(Item::Kind::List) ? "list " : "tuple ") + std::to_string(item.items.size()));
      break;
    default: throw Refusal("XLA cannot return " + describe(state_, item));
    }
    for (const Item& each : item.items) write(each);
  }

private:
  void give(const char* word, Value value) {
    words.emplace_back(word);
    results.push_back(value);
  }

  void writeArray(const Item& array) {
    const Value contents = tensorOf(state_, array);
    const auto parameter = llvm::find(parameters_, contents);
    if (array.view.empty() && state_.heap.at(array.cell).access == Cell::Access::Argument &&
        parameter != parameters_.end())
      return words.push_back("argument " + std::to_string(parameter - parameters_.begin()));
    if (const auto earlier = llvm::find(arrays_, array); earlier != arrays_.end())
      return words.push_back("again " + std::to_string(earlier - arrays_.begin()));
    arrays_.push_back(array);
    give("array", contents);
  }

  State& state_;
  const Values& parameters_;
  std::vector<Item> arrays_;
};

/// As MLIR writes a symbol.
std::string symbolFor(const std::string& name) {
  if (llvm::all_of(name, [](char letter) { return llvm::isAlnum(letter) || letter == '_'; })) return name;
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printEscapedString(name, stream);
  return '"' + escaped + '"';
}

} // namespace

Translation translate(const ir::Module& module, ir::FunctionId body, const std::string& name,
                      const std::vector<Parameter>& parameters) {
  const FlatProgram program = flatten(module, body);
  Graph graph;
  Values tensors;
  Region region;
  std::string layout;
  bool alwaysFails = false;
  try {
    std::vector<Item> arguments;
    for (const Parameter& parameter : parameters)
      arguments.push_back(declareParameter(graph, parameter, tensors));
    graph.within(region, [&] {
      State end = Translator(module, program, std::move(arguments)).run(graph);
      ResultWriter writer(end, tensors);
      alwaysFails = end.isValid.integer() == 0;
      const bool isChecked = end.isValid.integer() != 1;
      if (isChecked) writer.words.emplace_back("checked");
      writer.write(end.statics[{}]);
      if (isChecked) writer.results.push_back(end.isValid);
      region.results = std::move(writer.results);
      layout = llvm::join(writer.words, " ");
    });
  } catch (const Refusal& refusal) {
    throw SiteRefusal{{}, refusal.what()};
  }
  return {"module @" + symbolFor(name) + " attributes {hasten.version = " + std::to_string(kLayoutVersion) +
              ", hasten.result = \"" + layout + "\"} {\n" + printMain(tensors, region) + "}\n",
          layout, alwaysFails};
}

} // namespace hasten::stablehlo
