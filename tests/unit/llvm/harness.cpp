#include "tests/unit/llvm/harness.h"

#include "ir/text.h"
#include "ir/verify.h"

#include <dlfcn.h>

namespace hasten::backend::test {

ir::Module parseModule(const std::string& text) {
  auto parsed = ir::parse(R"(hasten_ir 1
extern x0 = "hasten_test_input" (i64) -> i128 opaque thread
extern x1 = "hasten_test_output" (i128) opaque thread
extern x2 = "hasten_test_get_real" () -> f64 opaque thread
extern x3 = "hasten_test_set_real" (f64) opaque thread
)" + text);
  if (auto* error = std::get_if<ir::ParseError>(&parsed))
    throw std::runtime_error("line " + std::to_string(error->line) + ": " + error->message);
  if (auto problem = ir::verify(std::get<ir::Module>(parsed), ir::Stage::Narrowed))
    throw std::runtime_error(*problem);
  return std::get<ir::Module>(std::move(parsed));
}

LlvmOptions optionsAt(int optLevel) { return {optLevel, true, HASTEN_TEST_RUNTIME_DIR}; }

TemporaryDirectory::TemporaryDirectory() {
  std::string name = std::filesystem::temp_directory_path() / "hasten-test-XXXXXX";
  if (!mkdtemp(name.data())) throw std::runtime_error("cannot make " + name);
  path = name;
}

TemporaryDirectory::~TemporaryDirectory() { std::filesystem::remove_all(path); }

Artifact::Artifact(const std::string& text, int optLevel) {
  std::string path = directory_.path / "artifact.so";
  buildArtifact(parseModule(text), kPayload, optionsAt(optLevel), path);
  // Its own namespace keeps this process's libgcc from supplying what the artifact should not need.
  library_ = dlmopen(LM_ID_NEWLM, path.c_str(), RTLD_NOW);
  if (!library_) throw std::runtime_error(dlerror());
  program_ =
      static_cast<const HastenProgram*>(reinterpret_cast<void* (*)()>(dlsym(library_, "hasten_open"))());
}

Artifact::~Artifact() { dlclose(library_); }

HastenOutcome Artifact::run(size_t entry, Exchange& exchange) const {
  const uint32_t interrupt = 0;
  const int32_t recursionLimit = 1000;
  HastenThread thread{&interrupt, 1, &recursionLimit, &exchange};
  void* result = nullptr;
  return program_->entries[entry].run(&thread, 1, &result);
}

bool Artifact::exports(const char* symbol) const { return dlsym(library_, symbol) != nullptr; }

std::string entryText(size_t index, const std::string& body) {
  std::string number = std::to_string(index);
  return "entry " + number + " f" + number + "\nfunction f" + number + R"( = "entry" -> (bool, object) hot {
b0:
  %92: i64 = int.constant<0>
  %93: i64 = int.constant<1>
  %94: object = null
  %95: bool = bool.constant<0>
  %96: bool = bool.constant<1>
  %90: i128 = call.extern<x0> %92
  %91: i128 = call.extern<x0> %93
)" + body +
         R"(
b1:
  return %96, %94
b2:
  return %95, %94
b3:
  unwind
}
)";
}

} // namespace hasten::backend::test
