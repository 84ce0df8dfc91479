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
  if (namesAlias(file)) py::import("hasten.vocabulary");
}

int addVocabularyModules(PyObject* module) {
  PyObject* names = PyList_New(0);
  int status = names ? 0 : -1;
  for (const std::string_view each : vocabulary::kModules) {
    PyObject* name = status < 0 ? nullptr : PyUnicode_FromStringAndSize(each.data(), std::ssize(each));
    status = name ? PyList_Append(names, name) : -1;
    Py_XDECREF(name);
  }
  if (status == 0) status = PyModule_AddObjectRef(module, "VOCABULARY_MODULES", names);
  Py_XDECREF(names);
  return status;
}

} // namespace hasten::driver
