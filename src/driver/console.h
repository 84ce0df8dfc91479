// What Hasten itself says: output, errors, warnings and notes.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace hasten::driver {

constexpr int kExitProblemFound = 1;
constexpr int kExitCannotRun = 2;
constexpr int kExitInternalFault = 70;

/// Ends a command with an error message.
class Failure : public std::runtime_error {
public:
  explicit Failure(const std::string& message, std::string help = {}, int status = kExitCannotRun)
      : std::runtime_error(message), help(std::move(help)), status(status) {}

  std::string help;
  int status;
};

enum class ColorChoice : uint8_t { Auto, Always, Never };
enum class Stream : uint8_t { Out, Err };
enum class Style : uint8_t { Strong, Error, Warning, Note, Success, Margin };

void configureConsole(ColorChoice color, bool quiet);
std::string paint(Stream stream, Style style, const std::string& text);

/// Throws Failure when standard output cannot take it.
void print(std::string_view text);
void printToStderr(std::string_view text);
void printError(const std::string& message, const std::string& help = {});
/// These three say nothing under `--quiet`. The first goes to standard output.
void printProgress(const std::string& line);
void printWarning(const std::string& message);
void printNote(const std::string& message);
/// True if standard error is a terminal that can redraw a line, and `--quiet` is off.
bool showsProgress();

inline std::string quote(std::string_view text) { return "`" + std::string(text) + "`"; }
/// As in "1 build" and "2 builds".
std::string counted(uint64_t count, const std::string& noun);
/// "did you mean ...?" for the nearest candidate, or `otherwise` when none is near.
std::string suggest(std::string_view word, const std::vector<std::string>& candidates,
                    const std::string& otherwise = {});

} // namespace hasten::driver
