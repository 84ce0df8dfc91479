// Runs one pass on text IR, and picks out the parts of its output that a case is about.
#pragma once

#include "ir/verify.h"
#include "optimize/passes.h"
#include "tests/unit/ir/fixture.h"

#include <gtest/gtest.h>
#include <sstream>

namespace hasten::optimize::test {

/// The module has to be valid before the pass and after it.
template <class Pass>
ir::Module after(Pass pass, const std::string& text, ir::Stage stage = ir::Stage::Specialized) {
  ir::Module module = ir::test::parsed(text);
  EXPECT_EQ(ir::verify(module, ir::Stage::Specialized), std::nullopt);
  pass(module);
  EXPECT_EQ(ir::verify(module, stage), std::nullopt) << ir::print(module);
  return module;
}

/// The lines of a function's text that contain `part`, unindented, with " | " between them.
inline std::string linesWith(const ir::Module& module, std::string_view part, uint32_t function = 0) {
  std::istringstream text(ir::print(module, module.functions[ir::FunctionId(function)]));
  std::string found;
  for (std::string line; std::getline(text, line);)
    if (line.find(part) != std::string::npos)
      found += (found.empty() ? "" : " | ") + line.substr(line.find_first_not_of(' '));
  return found;
}

inline std::vector<ir::Inst> instsOf(const ir::Module& module, ir::Op op, uint32_t function = 0) {
  std::vector<ir::Inst> found;
  for (const ir::Block& block : module.functions[ir::FunctionId(function)].blocks)
    for (const ir::Inst& inst : block.insts)
      if (inst.op == op) found.push_back(inst);
  return found;
}

/// The names of a block's ops, in order. A retain or release also has its operand, as in "release%1".
inline std::string opsOf(const ir::Module& module, uint32_t block = 0, uint32_t function = 0) {
  std::string text;
  for (const ir::Inst& inst : module.functions[ir::FunctionId(function)].blocks[ir::BlockId(block)].insts) {
    text += (text.empty() ? "" : " ") + std::string(ir::info(inst.op).text);
    if (inst.op == ir::Op::Retain || inst.op == ir::Op::Release)
      text += "%" + std::to_string(inst.operands[0].index);
  }
  return text;
}

} // namespace hasten::optimize::test
