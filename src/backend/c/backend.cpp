// Puts the file together: what the program needs, the program, and then the bodies of the runtime's
// functions.
#include "backend/c/backend.h"

#include "backend/c/function_writer.h"
#include "backend/c/source_lines.h"
#include "backend/c/writer/literals.h"

namespace hasten::backend {
namespace c {
namespace {

constexpr std::string_view kIncludes = R"c(#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if __SIZEOF_POINTER__ != 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "this needs GCC or Clang, and a 64-bit little-endian machine"
#endif
#ifdef __FAST_MATH__
#error "-ffast-math would change Python's results"
#endif
)c";

constexpr std::string_view kPragmas = R"c(
/* Each float operation rounds, as Python's does. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif
)c";

std::string section(std::string_view title, const std::string& text) {
  return text.empty() ? "" : "\n/* ======== " + std::string(title) + " ======== */\n\n" + text;
}

class FileWriter {
public:
  FileWriter(const Input& input, const COptions& options) : unit_(input, options), lines_(options) {
    for (const ir::FunctionId id : unit_.plan.ids()) unwritten_[unit_.signatures[id].name] = id;
  }

  std::string run() {
    std::string closing = programRecord(unit_) + "\n" + publicFunctions(unit_);
    writeFunctionsOf(closing);
    std::string prototypes, definitions;
    for (const auto& [place, function] : functions_) {
      prototypes += function.prototype + "\n";
      definitions += "\n" + function.definition;
    }
    const std::string program = sharedVariables(unit_) + data_ + "\n" + prototypes + definitions + "\n" +
                                lines_.beginOther() + shares_ + closing;
    const std::string needed = unit_.helpers.declarationsFor(program);
    return std::string(kFirstLineOfC).append(kIncludes).append(kPragmas) +
           section("What the program uses of Hasten's runtime", needed) + section("The program", program) +
           section("Hasten's runtime", unit_.helpers.definitions());
  }

private:
  /// The user's functions come first, in the order of the source, and general bodies last.
  using Place = std::tuple<bool, bool, bool, std::string, int32_t, ir::FunctionId>;

  /// Writes those that the text mentions, and so on. Any other would be an unused static function.
  void writeFunctionsOf(const std::string& first) {
    for (std::vector<std::string> texts{first}; !texts.empty();) {
      const std::string text = std::move(texts.back());
      texts.pop_back();
      data_ += unit_.data.declarationsFor(text);
      if (const std::string shares = unit_.data.definitions(); !shares.empty())
        shares_ += texts.emplace_back(shares);
      forEachIdentifier(text, [&](llvm::StringRef name) {
        if (const auto found = unwritten_.extract(name.str())) texts.push_back(writeFunction(found.mapped()));
      });
    }
  }

  const std::string& writeFunction(ir::FunctionId id) {
    const Origin origin = unit_.originOf(id);
    const bool isGeneral = static_cast<bool>(unit_.plan[id].fast);
    const std::string opening = lines_.beginFunction(origin);
    const auto introduce = [&](int32_t line, const std::string& indent) {
      return lines_.beginStatement(line, indent);
    };
    BodyStyle style;
    if (lines_.isWanted()) style.introduce = introduce;
    FunctionWriter writer(unit_, id);
    const std::string head = "static " + writer.returnType() + " " + unit_.signatures[id].name;
    FunctionText text = finishFunction(head, writeBody(writer.run(), unit_.names, style));
    text.definition.insert(0, opening);
    if (isGeneral) text.prototype.insert(0, "__attribute__((cold, noinline)) ");
    const Place place{isGeneral, origin.file.empty(), origin.isPrelude, origin.file, origin.line, id};
    return functions_.emplace(place, std::move(text)).first->second.definition;
  }

  SourceUnit unit_;
  SourceLines lines_;
  std::map<std::string, ir::FunctionId> unwritten_;
  std::map<Place, FunctionText> functions_;
  std::string data_, shares_;
};

} // namespace
} // namespace c

std::string emitC(const Input& input, const COptions& options) { return c::FileWriter(input, options).run(); }

} // namespace hasten::backend
