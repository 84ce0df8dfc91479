// What `convert` and `migrate` say of their work, as text and as JSON.
#pragma once

#include "driver/files.h"
#include "rewrite/account.h"

namespace hasten::driver {

struct ConvertedFile {
  fs::path source;
  std::string original;
  /// Its path is the destination.
  const rewrite::Module* module = nullptr;
  rewrite::Tally tally;
};

/// As in "3 annotations in 1 file", with whatever else was done.
std::string describeTallies(const std::vector<ConvertedFile>& files);
/// A line for each finding, and then the count of each class.
std::string migrationSummary(const rewrite::Account& account);
/// The document that docs/convert.md describes.
std::string migrationJson(const std::vector<ConvertedFile>& files, const rewrite::Account& account,
                          bool isWritten);

} // namespace hasten::driver
