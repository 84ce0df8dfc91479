// What the vocabulary asks of the commands.
#pragma once

#include "driver/cache.h"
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

/// Imports the vocabulary if the file may import it through an alias, which then has to be in place already.
void loadVocabularyFor(const std::string& file);

} // namespace hasten::driver
