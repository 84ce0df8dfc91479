// What the vocabulary asks of the commands.
#pragma once

#include "driver/python.h"

#include "driver/console.h"
#include "support/report.h"

namespace hasten::driver {

/// A directive with `require=True` does not get what it asks for. Plain Python is no answer to that.
class UnmetDirective : public Failure {
public:
  using Failure::Failure;
};

/// Throws UnmetDirective for the first that the report has.
void requireDirectives(const Report& report);

/// True if the file may import the vocabulary through an alias.
bool namesAlias(const std::string& file);
/// Imports the vocabulary if so, which has the launcher put the aliases in place.
void loadVocabularyFor(const std::string& file);

/// Gives the driver's module its `VOCABULARY_MODULES`. Negative, with an exception, if that fails.
int addVocabularyModules(PyObject* module);

} // namespace hasten::driver
