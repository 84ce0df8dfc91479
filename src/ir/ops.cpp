#include "ir/ops.h"

#include <array>

namespace hasten::ir {
namespace {

constexpr std::array kOps = {
#define OP(Name, text, operands, results, immediates, traits)                                                \
  OpInfo{text, operands, results, immediates, traits},
#include "ir/ops.def"
#undef OP
};

struct OperatorInfo {
  std::string_view text, symbol;
};

constexpr std::array kOperators = {
#define OPERATOR(Name, text, symbol) OperatorInfo{text, symbol},
#include "runtime/operators.def"
#undef OPERATOR
};

template <class Enum, class Rows>
std::optional<Enum> rowNamed(const Rows& rows, std::string_view text) {
  for (size_t i = 0; i < rows.size(); ++i)
    if (rows[i].text == text) return static_cast<Enum>(i);
  return std::nullopt;
}

} // namespace

const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }
std::optional<Op> opNamed(std::string_view text) { return rowNamed<Op>(kOps, text); }

std::string_view nameOf(Operator op) { return kOperators[static_cast<size_t>(op)].text; }
std::string_view symbolOf(Operator op) { return kOperators[static_cast<size_t>(op)].symbol; }
std::optional<Operator> operatorNamed(std::string_view text) { return rowNamed<Operator>(kOperators, text); }

} // namespace hasten::ir
