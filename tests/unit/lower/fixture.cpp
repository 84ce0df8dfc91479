#include "fixture.h"

#include "ir/verify.h"
#include "syntax/python.h"

#include <fstream>

namespace hasten {
namespace {

void startInterpreter() {
  if (Py_IsInitialized()) return;
  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config.site_import = 0;
  PyConfig_SetBytesString(&config, &config.executable, HASTEN_PYTHON);
  PyStatus status = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  if (PyStatus_Exception(status)) Py_ExitStatusException(status);
}

} // namespace

void ProjectTest::SetUp() {
  startInterpreter();
  std::string pattern = std::filesystem::temp_directory_path() / "hasten-XXXXXX";
  ASSERT_NE(mkdtemp(pattern.data()), nullptr);
  root_ = pattern;
}

void ProjectTest::TearDown() { std::filesystem::remove_all(root_); }

void ProjectTest::write(const std::string& name, const std::string& content) const {
  std::filesystem::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << content;
}

bool ProjectTest::load(const std::string& source, const std::string& package) {
  write("main.py", source);
  return loadFile(root_ / "main.py", package);
}

bool ProjectTest::loadFile(const std::filesystem::path& file, const std::string& package) {
  std::vector<std::string> path = syntax::Object::import("sys")["path"].texts();
  path.insert(path.begin(), {file.parent_path(), root_ / "site-packages"});
  program_ = loadProgram({file, package, path, {file.parent_path()}, root_ / "own/prelude"});
  return program_ != nullptr;
}

SourceFunctionId ProjectTest::idOf(const std::string& qualifiedName) const {
  for (SourceFunctionId id : program_->functions.ids())
    if (program_->functions[id].qualifiedName == qualifiedName) return id;
  throw std::out_of_range("no function " + qualifiedName);
}

const SourceModule& ProjectTest::moduleNamed(const std::string& name) const {
  for (const SourceModule& module : program_->modules)
    if (module.name == name) return module;
  throw std::out_of_range("no module " + name);
}

std::string ProjectTest::opsOf(SourceFunctionId function) {
  const ir::Function* lowered = program_->lowered(function);
  if (!lowered) return program_->whyNotLowered(function).code;
  EXPECT_EQ(ir::verify({program_->constants}, *lowered, ir::Stage::Lowered), std::nullopt);
  std::string ops;
  for (const ir::Block& block : lowered->blocks)
    for (const ir::Inst& inst : block.insts)
      if (inst.op != ir::Op::Constant) ops += (ops.empty() ? "" : " ") + std::string(ir::info(inst.op).text);
  return ops;
}

} // namespace hasten
