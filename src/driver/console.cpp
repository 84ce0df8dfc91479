#include "driver/console.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <llvm/ADT/StringRef.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

ColorChoice colorChoice = ColorChoice::Auto;
bool onlyErrors = false;

bool usesColor(Stream stream) {
  if (colorChoice != ColorChoice::Auto) return colorChoice == ColorChoice::Always;
  if (!llvm::StringRef(std::getenv("NO_COLOR")).empty() || llvm::StringRef(std::getenv("TERM")) == "dumb")
    return false;
  return isatty(stream == Stream::Out ? STDOUT_FILENO : STDERR_FILENO) != 0;
}

void say(Style style, const std::string& label, const std::string& message) {
  printToStderr("hasten: " + paint(Stream::Err, style, label + ":") + " " + message + "\n");
}

} // namespace

void configureConsole(ColorChoice color, bool quiet) {
  colorChoice = color;
  onlyErrors = quiet;
}

std::string paint(Stream stream, Style style, const std::string& text) {
  static constexpr std::array kCodes = {"1", "1;31", "1;33", "1;36", "1;32", "1;34"};
  if (!usesColor(stream)) return text;
  return std::string("\033[") + kCodes[static_cast<size_t>(style)] + "m" + text + "\033[0m";
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  // A reader that has had enough, such as `head`, deserves no complaint.
  if (errno == EPIPE) std::_Exit(kExitCannotRun);
  throw Failure(std::string("cannot write to standard output: ") + std::strerror(errno));
}

void printToStderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void printError(const std::string& message, const std::string& help) {
  say(Style::Error, "error", message);
  if (!help.empty()) printToStderr("  " + paint(Stream::Err, Style::Note, "help:") + " " + help + "\n");
}

void printProgress(const std::string& line) {
  if (!onlyErrors) print(line + "\n");
}

void printWarning(const std::string& message) {
  if (!onlyErrors) say(Style::Warning, "warning", message);
}

void printNote(const std::string& message) {
  if (!onlyErrors) say(Style::Note, "note", message);
}

bool showsProgress() {
  // A job in the background must not write over the shell's prompt.
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return !onlyErrors && isatty(STDERR_FILENO) != 0 && llvm::StringRef(std::getenv("TERM")) != "dumb" &&
         (foreground == -1 || foreground == getpgrp());
}

std::string counted(uint64_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string suggest(std::string_view word, const std::vector<std::string>& candidates,
                    const std::string& otherwise) {
  // A short word is near every other.
  if (word.size() < 2) return otherwise;
  const std::string* nearest = nullptr;
  size_t least = (word.size() == 2 ? 1 : std::max<size_t>(2, word.size() / 3)) + 1;
  for (const std::string& candidate : candidates) {
    const size_t distance = word.size() > 2 && candidate.starts_with(word)
                                ? 1
                                : llvm::StringRef(word).edit_distance_insensitive(candidate);
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest ? "did you mean " + quote(*nearest) + "?" : otherwise;
}

} // namespace hasten::driver
