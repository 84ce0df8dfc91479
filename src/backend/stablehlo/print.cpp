// MLIR's text for a graph. Only what the results need is written, and constants come first.

#include "backend/stablehlo/graph.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>

namespace hasten::stablehlo {
namespace {

std::string literalOf(Value constant) {
  const Dtype dtype = constant.dtype();
  if (dtype.isBool()) return *constant.integer() != 0 ? "true" : "false";
  if (dtype.isInt()) return std::to_string(*constant.integer());
  const double value = *constant.real();
  if (!std::isfinite(value))
    return "0x" + llvm::utohexstr(dtype.size == 4 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                                  : std::bit_cast<uint64_t>(value));
  char digits[32];
  std::string text(digits, std::to_chars(digits, std::end(digits), value).ptr);
  // MLIR takes a number with no point for an int.
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

class Printer {
public:
  std::string function(const Values& parameters, const Region& body) {
    findNeeded(body);
    std::vector<std::string> declared;
    for (const Value parameter : parameters) {
      names_[parameter->number] = "%arg" + std::to_string(declared.size());
      declared.push_back(nameOf(parameter) + ": " + parameter->type.text());
    }
    const std::string code = region(body, "    ", "return");
    return "  func.func public @main(" + llvm::join(declared, ", ") + ") -> (" + typesOf(body.results) +
           ") {\n" + constants_ + code + "  }\n";
  }

private:
  bool isNeeded(Value value) const { return needed_.contains(value->number); }

  /// A loop or branch gives only the results that are needed, so each of those is followed by itself.
  void findNeeded(const Region& body) {
    for (Values open = body.results; !open.empty();) {
      const Value value = open.back();
      open.pop_back();
      if (!needed_.insert(value->number).second) continue;
      if (const auto result = resultOfParameter_.find(value->number); result != resultOfParameter_.end())
        open.push_back(result->second);
      const Operation* maker = value->maker;
      if (maker == nullptr) continue;
      const size_t index = llvm::find(maker->results, value) - maker->results.begin();
      if (maker->form == Operation::Form::While) {
        for (const auto [parameter, result] : llvm::zip(maker->parameters, maker->results))
          resultOfParameter_[parameter->number] = result;
        open.insert(open.end(),
                    {maker->operands[index], maker->regions[0].results[0], maker->regions[1].results[index]});
        continue;
      }
      llvm::append_range(open, maker->operands);
      for (const Region& arm : maker->regions) open.push_back(arm.results[index]);
    }
  }

  std::string nameOf(Value value) {
    std::string& name = names_[value->number];
    if (!name.empty()) return name;
    if (value->isOpaqueOne) {
      const std::string one = name = "%one" + std::to_string(8 * value.dtype().size);
      const std::string plain = nameOf(value.graph().real(1, value.dtype()));
      constants_ +=
          "    " + one + " = stablehlo.optimization_barrier " + plain + " : " + value->type.text() + "\n";
      return one;
    }
    name = (value->bits ? "%c" + std::to_string(constantCount_++) : "%" + std::to_string(count_++));
    if (value->bits)
      constants_ += "    " + name + " = stablehlo.constant dense<" + literalOf(value) +
                    "> : " + value->type.text() + "\n";
    return name;
  }

  std::string namesOf(const Values& values) {
    std::vector<std::string> names;
    for (const Value value : values) names.push_back(nameOf(value));
    return llvm::join(names, ", ");
  }

  static std::string typesOf(const Values& values) {
    return llvm::join(llvm::map_range(values, [](Value value) { return value->type.text(); }), ", ");
  }

  std::string region(const Region& region, const std::string& indent, const char* end = "stablehlo.return") {
    std::string text;
    for (const Operation* operation : region.operations)
      if (const Values results = kept(*operation, operation->results); !results.empty()) {
        text += indent + namesOf(results) + " = ";
        text += rightSide(*operation, indent) + "\n";
      }
    if (region.results.empty()) return text + indent + end + "\n";
    return text + indent + end + " " + namesOf(region.results) + " : " + typesOf(region.results) + "\n";
  }

  /// Of values that go with the operation's results, those for the ones that are needed.
  Values kept(const Operation& operation, const Values& values) const {
    Values chosen;
    for (const auto [result, value] : llvm::zip(operation.results, values))
      if (isNeeded(result)) chosen.push_back(value);
    return chosen;
  }

  std::string rightSide(const Operation& operation, const std::string& indent) {
    using Form = Operation::Form;
    const std::string results = typesOf(kept(operation, operation.results));
    const std::string types = " : (" + typesOf(operation.operands) + ") -> ";
    const auto inner = [&](size_t index) {
      const Region& whole = operation.regions[index];
      return region({whole.operations, kept(operation, whole.results)}, indent + "  ") + indent;
    };
    std::string text = operation.name;
    if (operation.form == Form::While) {
      for (const auto [parameter, start] :
           llvm::zip(kept(operation, operation.parameters), kept(operation, operation.operands))) {
        text += (text == operation.name ? "(" : ", ") + nameOf(parameter);
        text += " = " + nameOf(start);
      }
      text += ") : " + results + "\n" + indent + "cond {\n" + region(operation.regions[0], indent + "  ");
      return text + indent + "} do {\n" + inner(1) + "}";
    }
    if (operation.form == Form::Reduce) {
      text += "(" + nameOf(operation.operands[0]);
      return text + " init: " + nameOf(operation.operands[1]) + ")" + operation.suffix + types + results;
    }
    const std::string operands = namesOf(operation.operands);
    if (operation.form == Form::If) {
      text = '"' + text + "\"(" + operands + ") ({\n" + inner(0);
      return text + "}, {\n" + inner(1) + "})" + types + "(" + results + ")";
    }
    if (operation.form == Form::Generic)
      return '"' + text + "\"(" + operands + ")" + operation.suffix + types + results;
    text += " " + operands + operation.suffix;
    if (operation.form == Form::Client) return text + " : " + results + " -> " + results;
    return text + (operation.form == Form::OneType ? " : " : types) + results;
  }

  llvm::DenseSet<size_t> needed_;
  llvm::DenseMap<size_t, Value> resultOfParameter_;
  llvm::DenseMap<size_t, std::string> names_;
  std::string constants_;
  size_t count_ = 0, constantCount_ = 0;
};

} // namespace

std::string printMain(const Values& parameters, const Region& body) {
  return Printer().function(parameters, body);
}

} // namespace hasten::stablehlo
