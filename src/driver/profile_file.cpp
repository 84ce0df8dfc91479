#include "driver/profile_file.h"

#include "driver/console.h"

#include <cstring>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MathExtras.h>

// LLVM finds these by the namespace of their argument.
namespace hasten {
namespace {

constexpr const char* kProfileFormat = "hasten-profile";
constexpr int kProfileVersion = 1;

std::string validText(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

template <class Key, class Item>
bool readNumbered(const std::map<std::string, Item>& read, std::map<Key, Item>& into) {
  for (const auto& [text, item] : read) {
    Key key{};
    if (llvm::StringRef(text).getAsInteger(10, key)) return false;
    into[key] = item;
  }
  return true;
}

} // namespace

static bool fromJSON(const llvm::json::Value& value, LineProfile& line, llvm::json::Path path) {
  llvm::json::ObjectMapper fields(value, path);
  return fields && fields.map("count", line.count) && fields.map("seconds", line.seconds);
}

static bool fromJSON(const llvm::json::Value& value, FunctionProfile& function, llvm::json::Path path) {
  llvm::json::ObjectMapper fields(value, path);
  std::map<std::string, std::vector<uint64_t>> branches;
  std::map<uint32_t, std::vector<uint64_t>> numbered;
  std::map<std::string, LineProfile> lines;
  if (!(fields && fields.map("file", function.file) && fields.map("line", function.line) &&
        fields.map("digest", function.digest) && fields.map("calls", function.calls) &&
        fields.map("arguments", function.arguments) && fields.map("branches", branches) &&
        fields.map("lines", lines)))
    return false;
  if (!readNumbered(lines, function.lines) || !readNumbered(branches, numbered))
    return path.report("a line or branch has no number"), false;
  for (const auto& [block, counts] : numbered) {
    if (counts.size() != 2) return path.report("a branch does not have two counts"), false;
    function.branches[block] = {counts[0], counts[1]};
  }
  return true;
}

static llvm::json::Value toJSON(const FunctionProfile& function) {
  llvm::json::Object branches, lines, arguments;
  for (const auto& [block, counts] : function.branches)
    branches[std::to_string(block)] = {counts[0], counts[1]};
  for (const auto& [distance, line] : function.lines)
    lines[std::to_string(distance)] = llvm::json::Object{{"count", line.count}, {"seconds", line.seconds}};
  for (const auto& [parameter, types] : function.arguments) {
    llvm::json::Object counts;
    for (const auto& [type, count] : types) counts[validText(type)] = count;
    arguments[parameter] = std::move(counts);
  }
  return llvm::json::Object{{"file", validText(function.file)}, {"line", function.line},
                            {"digest", function.digest},        {"calls", function.calls},
                            {"branches", std::move(branches)},  {"lines", std::move(lines)},
                            {"arguments", std::move(arguments)}};
}

} // namespace hasten

namespace hasten::driver {

Profile readProfile(const fs::path& file) {
  const std::string shown = displayPath(file);
  const std::optional<std::string> text = readFile(file);
  if (!text)
    throw Failure("cannot read the profile " + shown + ": " + std::strerror(errno),
                  "`run --profile` writes one");
  llvm::Expected<llvm::json::Value> document = llvm::json::parse(*text);
  if (!document) throw Failure(shown + " is not a profile: " + llvm::toString(document.takeError()));
  const llvm::json::Object* top = document->getAsObject();
  if (top == nullptr || top->getString("format") != kProfileFormat)
    throw Failure(shown + " is not a profile of Hasten's");
  if (const int64_t version = top->getInteger("version").value_or(0); version != kProfileVersion)
    throw Failure(shown + " is a profile of version " + std::to_string(version) +
                  ", and this Hasten reads version " + std::to_string(kProfileVersion));
  Profile profile;
  llvm::json::Path::Root root("profile");
  llvm::json::ObjectMapper fields(*document, root);
  if (!fields.map("runs", profile.runs) || !fields.map("functions", profile.functions))
    throw Failure(shown + " is damaged: " + llvm::toString(root.getError()));
  return profile;
}

std::string profileToJson(const Profile& profile) {
  llvm::json::Object functions;
  for (const auto& [name, function] : profile.functions) functions[validText(name)] = toJSON(function);
  return llvm::formatv("{0:1}\n", llvm::json::Value(llvm::json::Object{{"format", kProfileFormat},
                                                                       {"version", kProfileVersion},
                                                                       {"runs", profile.runs},
                                                                       {"functions", std::move(functions)}}));
}

void mergeProfile(Profile& older, const Profile& newer) {
  const auto add = [](uint64_t& total, uint64_t more) { total = llvm::SaturatingAdd(total, more); };
  add(older.runs, newer.runs);
  for (const auto& [name, function] : newer.functions) {
    FunctionProfile& total = older.functions[name];
    if (total.digest != function.digest) total = {.digest = function.digest};
    total.file = function.file;
    total.line = function.line;
    add(total.calls, function.calls);
    for (const auto& [block, counts] : function.branches)
      for (const size_t edge : {0, 1}) add(total.branches[block].at(edge), counts.at(edge));
    for (const auto& [distance, line] : function.lines) {
      add(total.lines[distance].count, line.count);
      total.lines[distance].seconds += line.seconds;
    }
    for (const auto& [parameter, types] : function.arguments)
      for (const auto& [type, count] : types) add(total.arguments[parameter][type], count);
  }
}

} // namespace hasten::driver
