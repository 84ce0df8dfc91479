#include "driver/vocabulary.h"

#include "driver/files.h"
#include "driver/host.h"
#include "runtime/vocabulary.h"

#include <algorithm>
#include <span>

namespace hasten::driver {
namespace {

bool hasWord(std::string_view text, std::string_view word) {
  const auto continuesName = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_';
  };
  for (size_t at = text.find(word, 1); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if (!continuesName(text[at - 1]) && text[at - 1] != '.' &&
        (end == text.size() || !continuesName(text[end])))
      return true;
  }
  return false;
}

} // namespace

void requireDirectives(const Report& report) {
  for (const Remark& remark : report.remarks)
    if (remark.code.ends_with("-required"))
      throw UnmetDirective(displayPath(remark.file) + ":" + std::to_string(remark.span.line) + ": " +
                               remark.message,
                           remark.help);
}

bool namesAlias(const std::string& file) {
  const std::string source = readFile(file).value_or("");
  return std::ranges::any_of(std::span(vocabulary::kModules).subspan(1),
                             [&](std::string_view alias) { return hasWord(source, alias); });
}

void loadVocabularyFor(const std::string& file) {
  const std::string source = readFile(file).value_or("");
  const auto isWantedAndAbsent = [&](std::string_view name) {
    return name.find('.') == std::string_view::npos && hasWord(source, name) &&
           py::import("_frozen_importlib_external")
               .attr("PathFinder")
               .attr("find_spec")(py::str(name))
               .isNone();
  };
  if (namesAlias(file) ||
      std::ranges::any_of(vocabulary::kPostModules, isWantedAndAbsent, &vocabulary::PostModule::name))
    py::import("hasten.vocabulary");
}

int addVocabularyModules(PyObject* module) {
  try {
    const py::Object post = py::Object::own(PyDict_New());
    for (const auto& [name, file] : vocabulary::kPostModules)
      py::check(PyDict_SetItem(post.get(), py::str(name).get(), py::str(file).get()));
    py::check(PyModule_AddObjectRef(module, "POST_MODULES", post.get()));
    const py::Object names = py::list({std::begin(vocabulary::kModules), std::end(vocabulary::kModules)});
    return PyModule_AddObjectRef(module, "VOCABULARY_MODULES", names.get());
  } catch (const py::Error& error) {
    return PyErr_SetString(PyExc_ImportError, error.what()), -1;
  }
}

} // namespace hasten::driver
