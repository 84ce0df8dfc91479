// Puts the file together: what the program needs, the program, and then the bodies of the runtime's
// functions.
#include "backend/c/backend.h"

#include "backend/c/function_writer.h"
#include "backend/c/header_only.h"
#include "backend/c/int_width.h"
#include "backend/c/source_lines.h"
#include "backend/c/unchecked_loops.h"
#include "support/refusal.h"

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
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off")
/* GCC does not see that a test of an object's kind keeps a small static one from being read as a larger. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif
)c";

constexpr std::string_view kEndOfPragmas = R"c(
#ifdef __clang__
#pragma STDC FP_CONTRACT DEFAULT
#else
#pragma GCC diagnostic pop
#pragma GCC pop_options
#endif
)c";

class FileWriter {
public:
  FileWriter(const Input& input, const COptions& options) : unit_(input, options), lines_(options) {
    unit_.loadHelpers();
    for (const ir::FunctionId id : unit_.plan.ids()) unwritten_[unit_.signatures[id].name] = id;
  }

  std::string run() {
    std::string closing = programRecord(unit_) + publicFunctions(unit_);
    writeFunctionsOf(closing);
    std::string prototypes, definitions;
    for (const auto& [place, function] : functions_) {
      prototypes += function.prototype + "\n";
      definitions += "\n" + function.definition;
    }
    const std::string program = sharedVariables(unit_) + data_ + "\n" + prototypes + definitions + "\n" +
                                lines_.beginOther() + shares_ + closing;
    const std::string needed = unit_.helpers.declarationsFor(program);
    const std::string code = section("What the program uses of Hasten's runtime", needed) +
                             section("The program", program) +
                             section("Hasten's runtime", unit_.helpers.definitions());
    const std::string& header = unit_.input.header;
    std::string text(kFirstLineOfC);
    if (!unit_.options.headerOnly)
      return text.append(kIncludes)
          .append(section("The interface", header))
          .append(kPragmas)
          .append(code)
          .append(kEndOfPragmas);
    const std::string guard = "HASTEN_INLINE_" + unit_.input.libraryName;
    text += "#ifndef " + guard + "\n#define " + guard + "\n\n";
    text.append(kIncludes).append(section("The interface", inlineInterface(header))).append(kPragmas);
    return text.append(inlineCode(unit_, code)).append(kEndOfPragmas).append("\n#endif\n");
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
    if (unit_.options.intWidth == 32) requireScalars(unit_, id);
    const std::string opening = lines_.beginFunction(origin);
    const auto introduce = [&](int32_t line, const std::string& indent) {
      return lines_.beginStatement(line, indent);
    };
    BodyStyle style;
    if (lines_.isWanted()) style.introduce = introduce;
    FunctionWriter writer(unit_, id);
    const auto inlining = unit_.module.functions[id].directives.inlining;
    const std::string head = (inlining == ir::Directives::Inlining::Always ? "static inline " : "static ") +
                             writer.returnType() + " " + unit_.signatures[id].name;
    FunctionText text = finishFunction(head, writeBody(writer.run(), unit_.names, style));
    text.definition.insert(0, opening);
    // GCC does not let a function be both `inline` and `noinline`.
    if ((isGeneral || inlining == ir::Directives::Inlining::Never) && !unit_.options.headerOnly)
      text.prototype.insert(text.prototype.size() - 1,
                            isGeneral ? " __attribute__((cold, noinline))" : " __attribute__((noinline))");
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

std::string emitC(const Input& input, const COptions& options) {
  if (options.headerOnly && input.form != Form::Library)
    throw Refusal("`--header-only` is only for a C library");
  if (options.intWidth != 64 && input.form != Form::Executable)
    throw Refusal("`--int-width 32` is only for `--standalone`");
  if (input.form == Form::Hosted || options.optLevel < 2) return c::FileWriter(input, options).run();
  Input faster = input;
  c::addUncheckedLoops(faster.module);
  return c::FileWriter(faster, options).run();
}

} // namespace hasten::backend
